backup: {enabled: true, claim: backups}
extraObjects:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: backups}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
