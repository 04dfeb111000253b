apiVersion: batch/v1
kind: Job
metadata:
  name: run
spec:
  suspend: true # until the rest is ready
  backoffLimit: 0 # a FAIL is an answer, and a second try could hide it
  activeDeadlineSeconds: 900
  template:
    metadata:
      labels: { app: run }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: run
          image: arena
          args:
            - bots
            - --nats=nats://nats:4222
            - --workers=3
            - --addr=server:7777
            - --count=3000
            - --duration=2m
          env:
            - name: NATS_TOKEN
              valueFrom: { secretKeyRef: { name: nats, key: token } }
          resources:
            requests: { cpu: "500m", memory: 512Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
