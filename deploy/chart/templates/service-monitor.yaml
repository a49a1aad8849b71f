{{- if .Values.serviceMonitor.enabled }}
{{- $token := printf "%s-scrape-token" (include "hookline.name" .) }}
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: {{ $token }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hookline.labels" . | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: {{ include "hookline.name" . }}-viewer
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "hookline.metadata" . | nindent 2 }}
    {{- range $key, $value := .Values.serviceMonitor.labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "hookline.selector" . | nindent 6 }}
  endpoints:
    - port: web
      scheme: {{ include "hookline.scheme" . }}
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ $token }}, key: token}
      {{- if .Values.tls.enabled }}
      tlsConfig:
        serverName: {{ include "hookline.host" . }}
        ca:
          secret: {name: {{ include "hookline.tlsSecret" . | quote }}, key: ca.crt}
      {{- end }}
{{- end }}
