{{- define "hookline.name" -}}
{{- contains "hookline" .Release.Name | ternary .Release.Name (printf "%s-hookline" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{/* Cluster-wide objects carry the namespace, so that two releases of one name do not collide. */}}
{{- define "hookline.clusterName" -}}
{{- eq .Release.Namespace "hookline" | ternary (include "hookline.name" .) (printf "%s-%s" .Release.Namespace (include "hookline.name" .)) }}
{{- end }}

{{- define "hookline.selector" -}}
app.kubernetes.io/name: hookline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "hookline.labels" -}}
{{ include "hookline.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "hookline.metadata" -}}
name: {{ include "hookline.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "hookline.labels" . | nindent 2 }}
{{- end }}

{{- define "hookline.host" -}}
{{ include "hookline.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "hookline.scheme" -}}
{{ .Values.tls.enabled | ternary "https" "http" }}
{{- end }}

{{- define "hookline.servicePort" -}}
{{ .Values.tls.enabled | ternary 443 80 }}
{{- end }}

{{- define "hookline.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (printf "%s-tls" (include "hookline.name" .)) }}
{{- end }}

{{- define "hookline.account" -}}
- kind: ServiceAccount
  name: {{ include "hookline.name" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{- define "hookline.settings" -}}
{{- $settings := dict "port" 8443 "localPort" 7380 "reviewTarget" .Values.reviews.targets }}
{{- if .Values.reviews.all }}{{ $_ := set $settings "review" true }}{{ end }}
{{- if .Values.tls.enabled }}{{ $_ := merge $settings (dict "tlsCert" "/etc/tls/tls.crt" "tlsKey" "/etc/tls/tls.key") }}{{ end }}
{{- if .Values.sample.manifest }}{{ $_ := set $settings "sample" "sample.yaml" }}{{ end }}
{{- $defaults := .Values.ingress.enabled | ternary (dict "publicUrl" (printf "https://%s" .Values.ingress.host)) dict -}}
settings.yaml: |
  {{- merge $settings .Values.settings $defaults | toYaml | nindent 2 }}
{{- with .Values.sample.manifest }}
sample.yaml: |
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
