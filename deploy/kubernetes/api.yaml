apiVersion: apps/v1
kind: Deployment
metadata:
  name: sourcebook-api
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/component: api}
    spec:
      containers:
        - name: sourcebook
          args: [sourcebook, serve, --host, 0.0.0.0, --port, "8000"]
          env:
            - {name: SOURCEBOOK_CONCURRENCY, value: "0"} # it only queues runs
          lifecycle:
            preStop: # the Service goes on sending requests for a moment
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata:
  name: sourcebook
spec:
  selector: {app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sourcebook-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: api}
