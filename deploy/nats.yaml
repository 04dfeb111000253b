apiVersion: v1
kind: ConfigMap
metadata:
  name: nats
data:
  nats.conf: |
    port: 4222
    http_port: 8222
    authorization { token: $NATS_TOKEN }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nats
spec:
  replicas: 1 # two would not form a cluster
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: nats }
  template:
    metadata:
      labels: { app: nats }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - name: config
          configMap: { name: nats }
      containers:
        - name: nats
          image: nats:2.11-alpine
          command: [nats-server]
          args:
            - --config=/etc/nats/nats.conf
          env:
            - name: NATS_TOKEN
              valueFrom: { secretKeyRef: { name: nats, key: token } }
          volumeMounts:
            - { name: config, mountPath: /etc/nats, readOnly: true }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: http, containerPort: 8222 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: { app: nats }
  ports:
    - { name: client, port: 4222, targetPort: client }
---
# A worker runs whatever it is sent, so only this namespace may reach NATS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app: nats }
  ingress:
    - from:
        - podSelector: {}
      ports:
        - port: client
