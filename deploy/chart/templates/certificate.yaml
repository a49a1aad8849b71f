{{- if and .Values.tls.enabled (not .Values.tls.existingSecret) }}
{{- $name := include "hookline.tlsSecret" . }}
{{- $host := include "hookline.host" . }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hookline.labels" . | nindent 4 }}
data:
  {{- /* An upgrade keeps the certificate that clients have come to trust. */}}
  {{- with (lookup "v1" "Secret" .Release.Namespace $name).data }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  {{- $ca := genCA "hookline-ca" 3650 }}
  {{- $certificate := genSignedCert $host nil (list $host (printf "%s.cluster.local" $host)) 3650 $ca }}
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $certificate.Cert }}
  tls.key: {{ b64enc $certificate.Key }}
  {{- end }}
{{- end }}
