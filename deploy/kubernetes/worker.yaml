apiVersion: apps/v1
kind: Deployment
metadata:
  name: sourcebook-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: sourcebook
          args: [sourcebook, worker, --host, 0.0.0.0, --port, "8000"]
