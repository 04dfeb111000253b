apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  replicas: 1 # rooms and seats belong to one process, so a second replica would not share them
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: server }
  template:
    metadata:
      labels: { app: server }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          image: arena
          args:
            - serve
            - --nats=nats://nats:4222
            - --listen=:7777
            - --http=:8080
          env:
            - name: NATS_TOKEN
              valueFrom: { secretKeyRef: { name: nats, key: token } }
            - name: GOMAXPROCS
              valueFrom: { resourceFieldRef: { resource: requests.cpu } }
          ports:
            - { name: http, containerPort: 8080 }
            - { name: game, containerPort: 7777 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: server
spec:
  selector: { app: server }
  ports:
    - { name: game, port: 7777, targetPort: game }
    - { name: http, port: 8080, targetPort: http }
