# From the top of the checkout: docker build -f deploy/Dockerfile -t arena .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /arena ./cmd/arena

# Little more than the authorities' certificates, which wss:// and tls:// need.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /arena /arena
USER 65532:65532
ENTRYPOINT ["/arena"]
