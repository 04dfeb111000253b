apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: arena
resources:
  - namespace.yaml
  - nats.yaml
  - workers.yaml
  - run.yaml
  - server.yaml # leave these two out to test a server of your own
  - nodes.yaml
images:
  - name: arena
    newName: registry.example.com/arena # where you pushed the image
    newTag: "1" # a new one for each build, so that all pods run the same version
