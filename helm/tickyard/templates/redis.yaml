{{- if not .Values.redis.external.secret }}
{{- $it := list . "redis" }}
{{- $redis := .Values.redis }}
# One server, with no disruption budget: matches play on while it moves.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "tickyard.name" . }}-redis
  {{- include "tickyard.template" $it | nindent 2 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: redis
          image: {{ $redis.image | quote }}
          command: [redis-server]
          args:
            - --requirepass
            - $(REDIS_PASSWORD)
            - --dir
            - /data
            - --appendonly
            - {{ ternary "yes" "no" $redis.persistence.enabled | quote }}
            - --save
            - ""
            - --maxmemory
            - {{ $redis.maxMemory | quote }}
            - --maxmemory-policy
            - noeviction
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          env:
            {{- include "tickyard.secretEnv" (list . "REDIS_PASSWORD") | nindent 12 }}
          ports:
            - {name: redis, containerPort: 6379}
          startupProbe:
            tcpSocket: {port: redis}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            tcpSocket: {port: redis}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml $redis.resources | nindent 12 }}
          {{- include "tickyard.confined" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  {{- if $redis.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ $redis.persistence.size }}}}
        {{- include "tickyard.list" (list "storageClassName" $redis.persistence.storageClass) | nindent 8 }}
  {{- else }}
      volumes:
        - {name: data, emptyDir: {}}
  {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  selector:
    {{- include "tickyard.labels" $it | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
{{- end }}
