# A pod from which to fetch a backup, as docs/deploying.md shows. Give it to kubectl, not to Helm.
apiVersion: v1
kind: Pod
metadata:
  name: backup-reader
spec:
  automountServiceAccountToken: false
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532 # the owner of the files
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: reader
      image: docker.io/library/busybox:1.37
      command: [sleep, "3600"]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: backups, mountPath: /backups, readOnly: true}
  volumes:
    - name: backups
      persistentVolumeClaim:
        claimName: backups # the value of backup.claim
