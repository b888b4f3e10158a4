{{- if (.Values.backup).enabled }}
{{- $it := list . "backup" }}
{{- $backup := .Values.backup }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  schedule: {{ $backup.schedule | quote }}
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 3600 # a Job that hangs would hold back all later ones
      template:
        metadata:
          labels:
            {{- include "tickyard.labels" $it | nindent 12 }}
        spec:
          {{- include "tickyard.pod" $it | nindent 10 }}
          automountServiceAccountToken: false
          restartPolicy: Never
          # The export runs first, so that one which fails deletes no older backup.
          initContainers:
            - name: export
              args:
                - ctl
                - export
                - /backups/new.jsonl
                - --url=http://{{ include "tickyard.name" . }}-admin:{{ .Values.admin.service.port }}
                {{- include "tickyard.extraArgs" $it | indent 16 }}
              env:
                {{- include "tickyard.secretEnv" (list . "TICKYARD_ADMIN_READ_TOKEN") | nindent 16 }}
              {{- include "tickyard.container" $it | nindent 14 }}
              volumeMounts: {{- append .Values.extraVolumeMounts (dict "name" "backups" "mountPath" "/backups") | toYaml | nindent 16 }}
          containers:
            - name: rotate
              image: {{ include "tickyard.shellImage" . | quote }}
              command: [sh, -c, {{ .Files.Get "files/rotate-backups.sh" | quote }}, rotate-backups.sh]
              args: [/backups, {{ int $backup.keep | quote }}]
              resources: {{- toYaml $backup.resources | nindent 16 }}
              {{- include "tickyard.confined" . | nindent 14 }}
              volumeMounts:
                - {name: backups, mountPath: /backups}
          volumes: {{- append .Values.extraVolumes (dict "name" "backups" "persistentVolumeClaim" (dict "claimName" $backup.claim)) | toYaml | nindent 12 }}
{{- end }}
