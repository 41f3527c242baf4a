apiVersion: apps/v1
kind: Deployment
metadata: { name: runner }
spec:
  selector: { matchLabels: { service: runner } }
  template:
    metadata: { labels: { service: runner } }
    spec:
      containers:
        - name: onedoor
          args: [serve, runner, --host=0.0.0.0, --port=4400, --metrics-host=0.0.0.0, --metrics-port=9464]
          env:
            - { name: NATS_URL, valueFrom: { secretKeyRef: { name: onedoor, key: NATS_URL } } }
            - { name: DATABASE_URL, valueFrom: { secretKeyRef: { name: onedoor, key: DATABASE_URL } } }
            - { name: ONEDOOR_SECRET, valueFrom: { secretKeyRef: { name: onedoor, key: ONEDOOR_SECRET } } }
          envFrom:
            - secretRef: { name: onedoor-common, optional: true }
            - secretRef: { name: onedoor-platforms, optional: true }
            - secretRef: { name: onedoor-runner, optional: true }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: runner }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: runner }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: AverageValue, averageValue: 600m } }
