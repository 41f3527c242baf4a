apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: onedoor }
spec:
  tls: [{ hosts: [onedoor.example.com], secretName: onedoor-tls }]
  rules:
    - host: onedoor.example.com
      http:
        paths:
          - { path: /slack, pathType: Prefix, backend: { service: { name: ingress-slack, port: { name: http } } } }
          - { path: /gchat, pathType: Prefix, backend: { service: { name: ingress-gchat, port: { name: http } } } }
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { name: http } } } }
