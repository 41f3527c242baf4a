apiVersion: apps/v1
kind: Deployment
metadata: { name: scheduler }
spec:
  # One leads, and one stands by.
  replicas: 2
  selector: { matchLabels: { service: scheduler } }
  template:
    metadata: { labels: { service: scheduler } }
    spec:
      containers:
        - name: onedoor
          args: [serve, scheduler, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
          env:
            - { name: NATS_URL, valueFrom: { secretKeyRef: { name: onedoor, key: NATS_URL } } }
            - { name: DATABASE_URL, valueFrom: { secretKeyRef: { name: onedoor, key: DATABASE_URL } } }
            - { name: ONEDOOR_SECRET, valueFrom: { secretKeyRef: { name: onedoor, key: ONEDOOR_SECRET } } }
          envFrom:
            - secretRef: { name: onedoor-common, optional: true }
            - secretRef: { name: onedoor-platforms, optional: true }
