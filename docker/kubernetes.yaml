# Two replicas of the endpoint, and two workers. This example has not been run on a cluster.
# It needs the image of docker/Dockerfile, a PostgreSQL, a Temporal server and a bucket. Before you apply it:
#
#   PAGEKEEL_HOME=keys pagekeel keys public > endpoint.jwks
#   kubectl create secret generic pagekeel-keys --from-file=keys/keys.json
#   kubectl create secret generic pagekeel --from-literal=JOBS_URL=postgres://... --from-literal=JOBS_TOKEN=...
#   kubectl create secret generic pagekeel-bucket --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
#   kubectl create configmap pagekeel --from-file=docker/pagekeel.yaml --from-file=endpoint.jwks
apiVersion: apps/v1
kind: Deployment
metadata: {name: pagekeel-endpoint}
spec:
  replicas: 2
  selector: {matchLabels: {app: pagekeel-endpoint}}
  template:
    metadata: {labels: {app: pagekeel-endpoint}}
    spec:
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: endpoint
          image: pagekeel
          args: [serve, --config, /etc/pagekeel/pagekeel.yaml]
          env: [{name: PAGEKEEL_HOME, value: /keys}]
          envFrom: [{secretRef: {name: pagekeel}}]
          ports: [{name: mcp, containerPort: 8765}, {name: metrics, containerPort: 9465}]
          startupProbe: {httpGet: {path: /livez, port: mcp}, periodSeconds: 2, failureThreshold: 30}
          livenessProbe: {httpGet: {path: /livez, port: mcp}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /healthz, port: mcp}, timeoutSeconds: 5}
          # The Service stops sending calls here before SIGTERM has them refused.
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
          resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 1Gi}}
          volumeMounts:
            - {name: config, mountPath: /etc/pagekeel}
            - {name: keys, mountPath: /keys/keys.json, subPath: keys.json}
      volumes:
        - {name: config, configMap: {name: pagekeel}}
        - {name: keys, secret: {secretName: pagekeel-keys, defaultMode: 0440}}
---
apiVersion: v1
kind: Service
metadata: {name: endpoint}
spec:
  selector: {app: pagekeel-endpoint}
  ports: [{name: mcp, port: 8765, targetPort: mcp}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: pagekeel-worker}
spec:
  replicas: 2
  selector: {matchLabels: {app: pagekeel-worker}}
  template:
    metadata: {labels: {app: pagekeel-worker}}
    spec:
      securityContext: {runAsNonRoot: true}
      containers:
        - name: worker
          image: pagekeel
          args: [worker, --config, /etc/pagekeel/pagekeel.yaml]
          env:
            - {name: PAGEKEEL_HOME, value: /data/.pagekeel}
            - {name: TEMPORAL_ADDRESS, value: "temporal-frontend:7233"}
            - {name: AWS_REGION, value: us-east-1}
            - {name: JOBS_TOKEN, valueFrom: {secretKeyRef: {name: pagekeel, key: JOBS_TOKEN}}}
          envFrom: [{secretRef: {name: pagekeel-bucket}}]
          ports: [{name: metrics, containerPort: 9464}]
          readinessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 10}
          resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 1Gi}}
          volumeMounts:
            - {name: config, mountPath: /etc/pagekeel}
            - {name: config, mountPath: /data/endpoint.jwks, subPath: endpoint.jwks}
      volumes:
        - {name: config, configMap: {name: pagekeel}}
