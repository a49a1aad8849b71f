apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "hookline.metadata" . | nindent 2 }}
data:
  {{- include "hookline.settings" . | nindent 2 }}
