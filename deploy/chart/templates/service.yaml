apiVersion: v1
kind: Service
metadata:
  {{- include "hookline.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "hookline.selector" . | nindent 4 }}
  ports:
    - name: web
      port: {{ include "hookline.servicePort" . }}
      targetPort: web
      appProtocol: {{ include "hookline.scheme" . }}
