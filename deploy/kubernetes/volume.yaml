# The vault and the encoders. The storage class must honour flock between nodes, as NFSv4 and CephFS do.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sourcebook
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
