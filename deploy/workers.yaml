apiVersion: apps/v1
kind: Deployment
metadata:
  name: workers
spec:
  replicas: 3
  selector:
    matchLabels: { app: workers }
  template:
    metadata:
      labels: { app: workers }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: workers }
      containers:
        - name: worker
          image: arena
          args:
            - worker
            - --nats=nats://nats:4222
            - --name=$(POD)
            - --http=:8080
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
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
