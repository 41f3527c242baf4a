apiVersion: apps/v1
kind: Deployment
metadata: { name: every-service }
spec:
  strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }
  template:
    metadata:
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      # The pod's first process then reaps what a runner's workers leave behind.
      shareProcessNamespace: true
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/name: onedoor } }
          matchLabelKeys: [service]
      containers:
        - name: onedoor
          ports:
            - { name: http, containerPort: 4400 }
            - { name: metrics, containerPort: 9464 }
          # The port opens once NATS has been reached.
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 10, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 2, timeoutSeconds: 2 }
