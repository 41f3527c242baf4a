apiVersion: apps/v1
kind: Deployment
metadata: { name: coordinator }
spec:
  # One leads, and one stands by.
  replicas: 2
  selector: { matchLabels: { service: coordinator } }
  template:
    metadata: { labels: { service: coordinator } }
    spec:
      containers:
        - name: onedoor
          args: [serve, coordinator, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
          env:
            - { name: NATS_URL, valueFrom: { secretKeyRef: { name: onedoor, key: NATS_URL } } }
            - { name: DATABASE_URL, valueFrom: { secretKeyRef: { name: onedoor, key: DATABASE_URL } } }
          envFrom:
            - secretRef: { name: onedoor-common, optional: true }
