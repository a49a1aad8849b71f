{{- $name := include "hookline.clusterName" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "hookline.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "hookline.labels" . | nindent 4 }}
rules:
  {{- range $group, $resources := dict
    "" (list "namespaces" "nodes" "services" "pods" "events")
    "admissionregistration.k8s.io" (list "validatingwebhookconfigurations" "mutatingwebhookconfigurations")
    "apiextensions.k8s.io" (list "customresourcedefinitions")
    "apiregistration.k8s.io" (list "apiservices")
    "apps" (list "deployments" "replicasets" "statefulsets" "daemonsets")
    "discovery.k8s.io" (list "endpointslices")
    "networking.k8s.io" (list "networkpolicies")
    "policy" (list "poddisruptionbudgets") }}
  - apiGroups: [{{ quote $group }}]
    resources: {{ toJson $resources }}
    verbs: [list, watch]
  {{- end }}
  # For sign-in. These are questions: nothing is stored.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- if .Values.rights.apiServerMetrics }}
  - nonResourceURLs: [/metrics]
    verbs: [get]
  {{- end }}
  {{- if .Values.rights.controlPlanePath }}
  - apiGroups: [""]
    resources: [pods/proxy]
    verbs: [get]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "hookline.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  {{- include "hookline.account" . | nindent 2 }}
