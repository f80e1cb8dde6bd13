{{- /* A role of the operator and its binding. Takes root, suffix, rules, and a namespace or none. */}}
{{- define "memwarden.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $metadata := include "memwarden.clusterMetadata" (list .root .suffix) }}
{{- with .namespace }}{{ $metadata = printf "namespace: %q\n%s" . $metadata }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- $metadata | nindent 2 }}
rules:
  {{- include .rules .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "memwarden.name" .root }}-{{ .suffix }}
subjects:
  - kind: ServiceAccount
    name: {{ include "memwarden.serviceAccount" .root | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{- define "memwarden.rules.manager" -}}
- apiGroups: [memcached.c5c3.io]
  resources: [memcacheds, memcachedhealthchecks]
  verbs: [list, watch]
- apiGroups: [memcached.c5c3.io]
  resources: [memcacheds/status, memcachedhealthchecks/status]
  verbs: [patch]
# For blockOwnerDeletion in owner references, where the API server enforces it.
- apiGroups: [memcached.c5c3.io]
  resources: [memcacheds/finalizers]
  verbs: [update]
# These two go only with their cache, by garbage collection.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch, create, update]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch, create, update]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
# A health check follows a pod's owners up to its cache, and only then evicts it.
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
{{- end }}

{{- define "memwarden.rules.leaderElection" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [d4f3c8a2.c5c3.io]
  verbs: [get, update]
# A create can't be limited by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
{{- end }}

{{- define "memwarden.rules.nodes" -}}
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, list, watch]
{{- end }}

{{- define "memwarden.rules.metricsAuth" -}}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}

{{- if .Values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "memwarden.serviceAccount" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "memwarden.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- if .Values.rbac.create }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "memwarden.grant" (dict "root" $ "suffix" "manager" "rules" "memwarden.rules.manager" "namespace" .) }}
{{- end }}
{{- include "memwarden.grant" (dict "root" . "suffix" "leader-election" "rules" "memwarden.rules.leaderElection" "namespace" .Release.Namespace) }}

{{- $readNodes := toString .Values.rbac.readNodes }}
{{- if or (eq $readNodes "true") (and (eq $readNodes "auto") (not .Values.watchNamespaces)) }}
{{- include "memwarden.grant" (dict "root" . "suffix" "nodes" "rules" "memwarden.rules.nodes") }}
{{- end }}

{{- if and (include "memwarden.servesMetrics" .) .Values.metrics.secure }}
{{- include "memwarden.grant" (dict "root" . "suffix" "metrics-auth" "rules" "memwarden.rules.metricsAuth") }}
---
# Bind this to whoever scrapes the metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "memwarden.clusterMetadata" (list . "metrics-reader") | nindent 2 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
{{- end }}
