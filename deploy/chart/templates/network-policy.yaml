{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "hookline.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "hookline.selector" . | nindent 6 }}
  # Egress stays open: a webhook may be on any address and port.
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.from }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: web}]
  {{- end }}
{{- end }}
