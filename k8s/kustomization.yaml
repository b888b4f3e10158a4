# The chart's defaults as plain manifests: kubectl apply -k k8s
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tickyard
images:
  - name: localhost/tickyard
    newName: localhost/tickyard # what `tickyard image` pushed
    newTag: dev
resources:
  - namespace.yaml
  - prepare.yaml
  - redis.yaml
  - nats.yaml
  - gateway.yaml
  - matchmaker.yaml
  - roomd.yaml
  - scaler.yaml
  - admin.yaml
  - policies.yaml
