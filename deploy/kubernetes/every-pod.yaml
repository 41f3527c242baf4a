apiVersion: apps/v1
kind: Deployment
metadata: { name: every-pod }
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: onedoor
          image: onedoor
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 2Gi }
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: nats, mountPath: /nats, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: onedoor-config } }
        - { name: nats, secret: { secretName: onedoor-nats, optional: true } }
        - { name: tmp, emptyDir: {} }
