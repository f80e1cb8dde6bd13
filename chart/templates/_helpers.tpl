{{- define "memwarden.name" -}}
{{ .Values.fullnameOverride }}
{{- end }}

{{- define "memwarden.selector" -}}
app.kubernetes.io/name: memcached-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "memwarden.labels" -}}
{{ include "memwarden.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The name and labels of a cluster-scoped object. Takes (list $ SUFFIX). */}}
{{- define "memwarden.clusterMetadata" -}}
name: {{ include "memwarden.name" (first .) }}-{{ last . }}
labels:
  {{- include "memwarden.labels" (first .) | nindent 2 }}
{{- end }}

{{/* The same, in the release's namespace. It ends inside the labels, so that more can follow. */}}
{{- define "memwarden.metadata" -}}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "memwarden.clusterMetadata" . }}
{{- end }}

{{- define "memwarden.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (printf "%s-controller-manager" (include "memwarden.name" .)) }}
{{- end }}

{{/* Not empty if the operator's webhook server runs. */}}
{{- define "memwarden.servesWebhooks" -}}
{{ if has .Values.admission.mode (list "webhook" "gatekeeper") }}true{{ end }}
{{- end }}

{{/* Not empty if the operator's metrics server runs. */}}
{{- define "memwarden.servesMetrics" -}}
{{ if or .Values.metrics.enabled .Values.serviceMonitor.enabled }}true{{ end }}
{{- end }}

{{/* The container's ports by name, as YAML. */}}
{{- define "memwarden.ports" -}}
probes: 8081
{{- if include "memwarden.servesMetrics" . }}
metrics: 8443
{{- end }}
{{- if include "memwarden.servesWebhooks" . }}
webhook: 9443
{{- end }}
{{- end }}

{{- define "memwarden.webhookHost" -}}
{{ include "memwarden.name" . }}-webhook-service.{{ .Release.Namespace }}.svc
{{- end }}

{{/* Each source has a Secret of its own, so that changing the source meets no foreign object. */}}
{{- define "memwarden.certificateSecret" -}}
{{- if eq .Values.certificates.source "secret" -}}
{{ required "certificates.source=secret needs certificates.secretName" .Values.certificates.secretName }}
{{- else -}}
{{ include "memwarden.name" . }}-tls-{{ .Values.certificates.source }}
{{- end }}
{{- end }}

{{/*
The data of the Secret for certificates.source=helm, as YAML. It is remembered in the root context,
since every template must see the same one.
*/}}
{{- define "memwarden.generatedCertificate" -}}
{{- if not (hasKey . "certificate") }}
  {{- $data := (lookup "v1" "Secret" .Release.Namespace (include "memwarden.certificateSecret" .)).data }}
  {{- if not $data }}
    {{- $host := include "memwarden.webhookHost" . }}
    {{- $authority := genCA "memwarden" 3650 }}
    {{- $issued := genSignedCertWithKey "memwarden-operator" nil (list $host) 3650 $authority (genPrivateKey "ecdsa") }}
    {{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $issued.Cert) "tls.key" (b64enc $issued.Key) }}
  {{- end }}
  {{- $_ := set . "certificate" $data }}
{{- end }}
{{- toYaml .certificate }}
{{- end }}

{{- define "memwarden.caBundle" -}}
{{- if eq .Values.certificates.source "helm" -}}
{{ get (include "memwarden.generatedCertificate" . | fromYaml) "ca.crt" }}
{{- else -}}
{{ required (printf "certificates.source=%s with admission.mode=%s needs certificates.caBundle" .Values.certificates.source .Values.admission.mode) .Values.certificates.caBundle | b64enc }}
{{- end }}
{{- end }}

{{/* What admission must see of one entry of files/kinds.yaml. */}}
{{- define "memwarden.admissionRule" -}}
- apiGroups: [{{ .group }}]
  apiVersions: {{ toJson .versions }}
  resources: [{{ .plural }}]
  operations: [CREATE, UPDATE]
{{- end }}

{{- define "memwarden.watchedNamespaces" -}}
{{- with .Values.watchNamespaces -}}
namespaceSelector:
  matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
{{- end }}
{{- end }}

{{/* MemcachedOperatorCheck, unless the release has another name. */}}
{{- define "memwarden.constraintKind" -}}
{{ include "memwarden.name" . | replace "-" " " | title | nospace }}Check
{{- end }}

{{/* Gatekeeper makes the constraints' CRD from the template, so a first installation can't hold them. */}}
{{- define "memwarden.constraintsServed" -}}
{{ if .Capabilities.APIVersions.Has (printf "constraints.gatekeeper.sh/v1beta1/%s" (include "memwarden.constraintKind" .)) }}true{{ end }}
{{- end }}
