{{/* The optional fields of a Service's spec. It takes (list $ COMPONENT). */}}
{{- define "tickyard.serviceFields" -}}
{{- $service := (get (first .).Values (last .)).service }}
{{- range $field := list "loadBalancerClass" "loadBalancerIP" "loadBalancerSourceRanges" }}
{{- if and (get $service $field) (ne $service.type "LoadBalancer") }}
{{- fail (printf "%s.service.%s needs the type LoadBalancer" (last $) $field) }}
{{- end }}
{{- end }}
{{- if and $service.nodePort (eq $service.type "ClusterIP") }}
{{- fail (printf "%s.service.nodePort needs the type LoadBalancer or NodePort" (last .)) }}
{{- end }}
{{- range $field, $value := pick $service "loadBalancerClass" "loadBalancerIP" "loadBalancerSourceRanges" "ipFamilyPolicy" "ipFamilies" }}
{{- if $value }}
{{- toYaml (dict $field $value) | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
