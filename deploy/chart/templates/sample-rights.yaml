{{- if .Values.sample.manifest }}
{{- if not .Values.sample.rules }}{{ fail "sample.rules must give the rights that writing sample.manifest needs." }}{{ end }}
{{- $namespace := dig "metadata" "namespace" "" .Values.sample.manifest }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" (printf "%s-sample" (include "hookline.clusterName" .)) "labels" (include "hookline.labels" . | fromYaml) }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules: {{ toJson .Values.sample.rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $metadata.name }}}
subjects:
  {{- include "hookline.account" . | nindent 2 }}
{{- end }}
