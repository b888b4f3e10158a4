{{- if .Values.loadtest.enabled }}
{{- $it := list . "loadtest" }}
{{- $test := .Values.loadtest }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job cannot be changed, so other settings make another. */}}
  name: {{ include "tickyard.name" . }}-loadtest-{{ list $test .Values.image (include "tickyard.image" .) (include "tickyard.gatewayURL" .) | toJson | sha256sum | trunc 6 }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tickyard.labels" $it | nindent 4 }}
spec:
  parallelism: {{ $test.pods }}
  completions: {{ $test.pods }}
  completionMode: Indexed
  backoffLimitPerIndex: 0 # one pod's failure leaves the others to report
  template:
    metadata:
      labels:
        {{- include "tickyard.labels" $it | nindent 8 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      automountServiceAccountToken: false
      restartPolicy: Never
      containers:
        - name: loadtest
          args:
            - loadtest
            - --json
            - {{ printf "--url=%s" (include "tickyard.gatewayURL" .) | quote }}
            - {{ printf "--queue=%s" $test.queue | quote }}
            - --players={{ int $test.players }}
            - --ramp={{ $test.ramp }}
            - --duration={{ $test.duration }}
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          {{- include "tickyard.container" $it | nindent 10 }}
{{- end }}
