apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodes
spec:
  replicas: 2
  selector:
    matchLabels: { app: nodes }
  template:
    metadata:
      labels: { app: nodes }
    spec:
      terminationGracePeriodSeconds: 3660 # the longest match is an hour; a node with none exits sooner
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: node
          image: arena
          args:
            - node
            - --nats=nats://nats:4222
            - --name=$(POD)
            - --http=:8080
            - --max-rooms=500
          env:
            - name: NATS_TOKEN
              valueFrom: { secretKeyRef: { name: nats, key: token } }
            - name: GOMAXPROCS
              valueFrom: { resourceFieldRef: { resource: requests.cpu } }
            - name: POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
          livenessProbe: # not /healthz, since a restart does not mend an outage of NATS
            tcpSocket: { port: http }
          resources:
            requests: { cpu: "1", memory: 256Mi }
            limits: { memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
