{{- /* What the schema cannot say: values that are wrong only together. */}}
{{- with .Values }}
{{- if kindIs "float64" .image.tag }}
{{- fail "image.tag was read as a number, which loses digits; put it in quotes" }}
{{- end }}
{{- if regexMatch ":[^/]*$" .image.repository }}
{{- fail (printf "image.repository is %s; put what follows the colon in image.tag" .image.repository) }}
{{- end }}
{{- if gt (int .scaler.minPods) (int .scaler.maxPods) }}
{{- fail (printf "scaler.minPods is %v, above scaler.maxPods, which is %v" .scaler.minPods .scaler.maxPods) }}
{{- end }}
{{- if and .scaler.enabled (ge (int .scaler.buffer) (mul .scaler.maxPods .roomd.maxPlayers)) }}
{{- fail (printf "scaler.buffer is %v seats, but %v pods of %v seats could never have that many free; lower it, or raise scaler.maxPods" .scaler.buffer .scaler.maxPods .roomd.maxPlayers) }}
{{- end }}
{{- if gt (int .gateway.autoscaling.minReplicas) (int .gateway.autoscaling.maxReplicas) }}
{{- fail (printf "gateway.autoscaling.minReplicas is %v, above maxReplicas, which is %v" .gateway.autoscaling.minReplicas .gateway.autoscaling.maxReplicas) }}
{{- end }}
{{- if ge (int .roomd.udpPorts.first) (int .roomd.udpPorts.last) }}
{{- fail (printf "roomd.udpPorts is %v to %v; last must be above first, since a rollout runs an old and a new pod on one node" .roomd.udpPorts.first .roomd.udpPorts.last) }}
{{- end }}
{{- if and .roomd.publicIPs (not .roomd.hostNetwork) }}
{{- fail "roomd.publicIPs needs roomd.hostNetwork; without it, give players a TURN server in gateway.turn" }}
{{- end }}
{{- if and .roomd.replays.bucket (not .roomd.replays.secret) (not .roomd.replays.role) }}
{{- fail "roomd.replays.bucket needs roomd.replays.secret, a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or roomd.replays.role" }}
{{- end }}
{{- if and .roomd.replays.secret .roomd.replays.role }}
{{- fail "the keys in roomd.replays.secret would be used in place of roomd.replays.role; keep one" }}
{{- end }}
{{- if and (.backup).enabled (not (.backup).claim) }}
{{- fail "backup.enabled needs backup.claim, the name of a PersistentVolumeClaim for the files" }}
{{- end }}
{{- if and (.backup).enabled (not .admin.enabled) }}
{{- fail "backup.enabled needs admin.enabled, since a backup is read through the admin API" }}
{{- end }}
{{- if and .roomd.raiseSocketBuffers (not .roomd.hostNetwork) }}
{{- fail "roomd.raiseSocketBuffers needs roomd.hostNetwork; without it, set net.core.rmem_max and net.core.wmem_max in the nodes' own configuration" }}
{{- end }}
{{- if and .ingress.enabled (not .ingress.host) }}
{{- fail "ingress.enabled needs ingress.host" }}
{{- end }}
{{- if and .ingress.enabled (not .gateway.trustedProxies) }}
{{- fail "behind an Ingress all players would share its address and its limits; put its network in gateway.trustedProxies" }}
{{- end }}
{{- if and .ingress.enabled (eq .gateway.service.type "LoadBalancer") }}
{{- fail "with an Ingress, a LoadBalancer would be a second way in, without its TLS; set gateway.service.type to ClusterIP" }}
{{- end }}
{{- if and .gateway.service.externalTrafficPolicy (eq .gateway.service.type "ClusterIP") }}
{{- fail "gateway.service.externalTrafficPolicy needs the type LoadBalancer or NodePort" }}
{{- end }}
{{- if and .loadtest.enabled (gt (int .loadtest.players) 2000) (not .gateway.unlimited) }}
{{- fail "a gateway takes 2000 players from one address, and loadtest.players is more; put the pods' network in gateway.unlimited" }}
{{- end }}
{{- end }}
{{- include "tickyard.checkRegions" . }}
