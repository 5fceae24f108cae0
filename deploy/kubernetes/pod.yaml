# What the API's and the workers' pods have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 150
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        # Many drivers ignore this for a ReadWriteMany volume. See docs/deployment.md.
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sourcebook
          image: sourcebook
          envFrom:
            - configMapRef: {name: sourcebook}
            - secretRef: {name: sourcebook}
          ports:
            - {name: http, containerPort: 8000}
          # Generous, since a start may wait five minutes for another pod's migration.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 3
            failureThreshold: 120
          # Not /healthz: a restart does not bring the database back.
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: state, mountPath: /state}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: sourcebook}
        # Indexes, which each pod rebuilds for itself. They are SQLite files, so they must not be on a network volume.
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
