# Needs the Secret `sourcebook` and a PostgreSQL server: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [api.yaml, worker.yaml, volume.yaml]
patches:
  - path: pod.yaml
    target: {kind: Deployment}
labels:
  - pairs: {app.kubernetes.io/name: sourcebook}
    includeSelectors: true
images:
  - name: sourcebook
    newName: registry.example.com/sourcebook # where you pushed the image
    newTag: 0.1.0
configMapGenerator:
  - name: sourcebook
    literals:
      - SOURCEBOOK_SOURCES=web
      - SOURCEBOOK_CONCURRENCY=2
      - SOURCEBOOK_DRAIN_SECONDS=120 # below the grace period in pod.yaml
      - SOURCEBOOK_ENCODER_THREADS=2 # or they would use every core of the node
