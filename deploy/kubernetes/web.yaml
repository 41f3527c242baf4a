apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { service: web } }
  template:
    metadata: { labels: { service: web } }
    spec:
      containers:
        - name: onedoor
          args: [serve, web, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
          # Requests still arrive until the proxy has heard that this pod is going.
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
          env:
            - { name: NATS_URL, valueFrom: { secretKeyRef: { name: onedoor, key: NATS_URL } } }
            - { name: DATABASE_URL, valueFrom: { secretKeyRef: { name: onedoor, key: DATABASE_URL } } }
            - { name: ONEDOOR_SECRET, valueFrom: { secretKeyRef: { name: onedoor, key: ONEDOOR_SECRET } } }
          envFrom:
            - secretRef: { name: onedoor-common, optional: true }
            - secretRef: { name: onedoor-web, optional: true }
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { service: web }
  ports: [{ name: http, port: 80, targetPort: http }]
