# Every service, on a NATS cluster and a Postgres that you run. docs/deploy.md lists the secrets to make first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: onedoor
labels:
  - { pairs: { app.kubernetes.io/name: onedoor }, includeSelectors: true }
images:
  - { name: onedoor, newName: onedoor, newTag: 0.1.0 }
configMapGenerator:
  - name: onedoor-config
    files: [config/onedoor.yaml, config/echo.mjs]
resources:
  - kubernetes/apply.yaml
  - kubernetes/routes.yaml
  - kubernetes/disruption-budgets.yaml
  - kubernetes/web.yaml
  - kubernetes/ingress-slack.yaml
  - kubernetes/ingress-gchat.yaml
  - kubernetes/coordinator.yaml
  - kubernetes/runner.yaml
  - kubernetes/scheduler.yaml
  - kubernetes/channel-provisioner.yaml
  - kubernetes/outbox.yaml
patches:
  - { path: kubernetes/every-pod.yaml, target: { kind: Deployment|Job } }
  - { path: kubernetes/every-service.yaml, target: { kind: Deployment } }
