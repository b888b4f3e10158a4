{{/* These templates take $. A release that reuses an older chart's values has none for regions. */}}

{{/* The records store's variables, for the services that connect to it. Pods and the scaler do not. */}}
{{- define "tickyard.recordsEnv" -}}
{{- $records := .Values.recordsRedis }}
{{- with ($records).secret }}
- name: TICKYARD_RECORDS_REDIS
  valueFrom:
    secretKeyRef: {name: {{ . | quote }}, key: {{ $records.key | default "url" | quote }}}
{{- end }}
{{- if (($records).tls).secret }}
- {name: TICKYARD_RECORDS_REDIS_CA, value: /etc/tickyard/records/ca.crt}
{{- if $records.tls.clientCertificate }}
- {name: TICKYARD_RECORDS_REDIS_CERT, value: /etc/tickyard/records/tls.crt}
- {name: TICKYARD_RECORDS_REDIS_KEY, value: /etc/tickyard/records/tls.key}
{{- end }}
{{- end }}
{{- end }}

{{/* Those services' mounts and volumes, as the lists mounts and volumes in YAML. */}}
{{- define "tickyard.recordsVolumes" -}}
{{- $mounts := .Values.extraVolumeMounts }}
{{- $volumes := .Values.extraVolumes }}
{{- with ((.Values.recordsRedis).tls).secret }}
{{- $mounts = append $mounts (dict "name" "records-tls" "mountPath" "/etc/tickyard/records") }}
{{- $volumes = append $volumes (dict "name" "records-tls" "secret" (dict "secretName" .)) }}
{{- end }}
{{- toYaml (dict "mounts" $mounts "volumes" $volumes) }}
{{- end }}

{{/* The text of tickyard.yaml, which is config with the list of regions. Text stays as it was written. */}}
{{- define "tickyard.configText" -}}
{{- $config := .Values.config }}
{{- ternary $config (toYaml $config) (kindIs "string" $config) }}
{{- with .Values.regions }}
{{ toYaml (dict "regions" .) }}
{{- end }}
{{- end }}

{{/* It fails for values that do not make a region. */}}
{{- define "tickyard.checkRegions" -}}
{{- with .Values }}
{{- $inConfig := (ternary (toString .config) (toYaml .config) (kindIs "string" .config) | fromYaml).regions }}
{{- $names := list }}
{{- range .regions | default (ternary $inConfig list (kindIs "slice" $inConfig)) }}
{{- $name := ternary . dict (kindIs "map" .) | dig "name" "" }}
{{- if has $name $names }}
{{- fail (printf "two regions are named %s; rename one of them" $name) }}
{{- end }}
{{- $names = append $names $name }}
{{- end }}
{{- if and .regions (not .config) }}
{{- fail "regions is added to the configuration, so it needs config too; give it with --set-file config=tickyard.yaml" }}
{{- end }}
{{- if and .regions $inConfig }}
{{- fail "both regions and config have a list of regions; keep one" }}
{{- end }}
{{- if and .regions (not (include "tickyard.configText" $ | fromYaml).regions) }}
{{- fail "regions cannot be added to the end of config, which is not YAML in block style; put the list in config instead" }}
{{- end }}
{{- if and $names (not .region) }}
{{- fail (printf "region is empty; set it to the one that this release is: %s" (join ", " $names)) }}
{{- end }}
{{- if and $names (not (has .region $names)) }}
{{- fail (printf "region is %s, which is missing from the list of regions: %s" .region (join ", " $names)) }}
{{- end }}
{{- if gt (len $names) 1 }}
{{- if not .existingSecret }}
{{- fail "all regions need the same TICKYARD_SECRET, and the chart would make a new one; set existingSecret, if need be to the Secret that an earlier install made" }}
{{- end }}
{{- if not (or (.recordsRedis).secret .redis.external.secret) }}
{{- fail "the regions need one Redis that all can reach; set recordsRedis.secret to a Secret with its URL" }}
{{- end }}
{{- if not .admin.enabled }}
{{- fail "each region needs admin.enabled, or it could not be steered from the others, and no erasure could finish" }}
{{- end }}
{{- end }}
{{- $tls := (.recordsRedis).tls }}
{{- if and ($tls).secret (not .recordsRedis.secret) }}
{{- fail "recordsRedis.tls.secret needs recordsRedis.secret, a Secret with the store's rediss:// URL" }}
{{- end }}
{{- if and ($tls).clientCertificate (not $tls.secret) }}
{{- fail "recordsRedis.tls.clientCertificate needs recordsRedis.tls.secret, a Secret with ca.crt, tls.crt and tls.key" }}
{{- end }}
{{- end }}
{{- end }}
