{{- if not .Values.nats.external.secret }}
{{- $it := list . "nats" }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
data:
  nats.conf: |
    port: 4222
    http_port: 8222
    authorization { user: tickyard, password: $QUOTED_PASSWORD }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  replicas: 1
  {{- include "tickyard.template" $it | nindent 2 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: nats
          image: {{ .Values.nats.image | quote }}
          args:
            - --config=/etc/tickyard/nats.conf
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          env:
            {{- include "tickyard.secretEnv" (list . "NATS_PASSWORD") | nindent 12 }}
            # NATS parses a variable, and would take one that starts with a digit for a number.
            - {name: QUOTED_PASSWORD, value: "'$(NATS_PASSWORD)'"}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: monitor, containerPort: 8222}
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .Values.nats.resources | nindent 12 }}
          {{- include "tickyard.confined" . | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /etc/tickyard}
      volumes:
        - name: config
          configMap: {name: {{ include "tickyard.name" . }}-nats}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  selector:
    {{- include "tickyard.labels" $it | nindent 4 }}
  ports:
    - {name: nats, port: 4222, targetPort: nats}
{{- end }}
