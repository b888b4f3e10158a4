apiVersion: v1
kind: Pod
metadata:
  {{- include "tickyard.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  {{- include "tickyard.pod" (list . "matchmaker") | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: Never
  activeDeadlineSeconds: 300
  containers:
    - name: bots
      args:
        - loadtest
        - {{ printf "--url=%s" (include "tickyard.gatewayURL" .) | quote }}
        - {{ printf "--queue=%s" .Values.loadtest.queue | quote }}
        - --players=2
        - --duration=15s
      {{- include "tickyard.container" (list . "matchmaker") | nindent 6 }}
