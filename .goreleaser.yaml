version: 2
project_name: arena

builds:
  - main: ./cmd/arena
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/arena/arena/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - "*.md"
      - docs
      - examples
      - src: internal/text/page/assets/uplot/LICENSE
        dst: LICENSE.uPlot
      - src: internal/text/page/assets/morphdom/LICENSE
        dst: LICENSE.morphdom

checksum:
  name_template: checksums.txt
