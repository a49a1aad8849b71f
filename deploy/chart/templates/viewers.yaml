{{- $name := printf "%s-viewer" (include "hookline.clusterName" .) }}
{{- $account := printf "%s-viewer" (include "hookline.name" .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "hookline.labels" . | nindent 4 }}
rules:
  - apiGroups: [hookline.dev]
    resources: [dashboards]
    verbs: [get]
---
# Its tokens open the dashboard and nothing else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hookline.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "hookline.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects: {{ prepend .Values.viewers (dict "kind" "ServiceAccount" "name" $account "namespace" .Release.Namespace) | toJson }}
