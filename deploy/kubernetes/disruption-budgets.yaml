# Draining nodes takes one replica of a service at a time.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec: { maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { service: web } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: ingress-slack }
spec:
  { maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { service: ingress-slack } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: ingress-gchat }
spec:
  { maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { service: ingress-gchat } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: coordinator }
spec:
  { maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { service: coordinator } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: runner }
spec: { maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { service: runner } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: scheduler }
spec: { maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { service: scheduler } } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: channel-provisioner }
spec:
  {
    maxUnavailable: 1,
    unhealthyPodEvictionPolicy: AlwaysAllow,
    selector: { matchLabels: { service: channel-provisioner } },
  }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: outbox }
spec: { maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { service: outbox } } }
