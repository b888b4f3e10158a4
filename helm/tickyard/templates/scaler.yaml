{{- define "tickyard.scalerEnv" }}
- name: NAMESPACE
  valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
{{- include "tickyard.commonEnv" . }}
{{- end }}

{{- if .Values.scaler.enabled }}
{{- $it := list . "scaler" }}
{{- $scaler := .Values.scaler }}
{{- $name := include "tickyard.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  replicas: {{ $scaler.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  {{- include "tickyard.template" $it | nindent 2 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      {{- include "tickyard.spread" $it | nindent 6 }}
      serviceAccountName: {{ $name }}-scaler
      containers:
        - name: scaler
          command: [tickyard-scaler]
          args:
            - --ops-listen=:9090
            - --namespace=$(NAMESPACE)
            - --deployment={{ $name }}-roomd
            - --min-pods={{ int $scaler.minPods }}
            - --max-pods={{ int $scaler.maxPods }}
            - --buffer={{ int $scaler.buffer }}
            - --cool-down={{ $scaler.coolDown }}
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          {{- include "tickyard.env" $it | nindent 10 }}
          ports:
            - {name: ops, containerPort: 9090}
          {{- include "tickyard.ops" . | nindent 10 }}
          {{- include "tickyard.container" $it | nindent 10 }}
          {{- include "tickyard.list" (list "volumeMounts" .Values.extraVolumeMounts) | nindent 10 }}
      {{- include "tickyard.list" (list "volumes" .Values.extraVolumes) | nindent 6 }}
---
{{ include "tickyard.budget" $it }}
---
{{ include "tickyard.account" $it }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
rules:
  - {apiGroups: [apps], resources: [deployments], resourceNames: [{{ $name }}-roomd], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [{{ $name }}-roomd], verbs: [update]}
  - {apiGroups: [""], resources: [pods], verbs: [list, patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]} # create cannot be limited to a name
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}-roomd-scaler], verbs: [get, update]}
---
{{ include "tickyard.binding" $it }}
{{- end }}
