# Sends the config's definitions. It removes itself, so that the next "kubectl apply" runs it again.
apiVersion: batch/v1
kind: Job
metadata: { name: apply }
spec:
  ttlSecondsAfterFinished: 30
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: onedoor
          args: [apply]
          envFrom:
            - secretRef: { name: onedoor }
            - secretRef: { name: onedoor-common, optional: true }
