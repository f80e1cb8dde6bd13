{{- if eq .Values.admission.mode "kubewarden" }}
{{- $kubewarden := .Values.admission.kubewarden }}
{{- /*
Kubewarden doesn't call a mutating policy again after other mutators, so a second one has the last
word. Guardrails belong to it alone: they must judge the final object.
*/}}
{{- $given := .Values.settings | default dict }}
{{- $settings := dict
  "default" (omit $given "guardrails")
  "validate" (merge (dict "validateOnly" true) $given)
}}
{{- range $job, $own := $settings }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  {{- include "memwarden.clusterMetadata" (list $ $job) | nindent 2 }}
spec:
  module: {{ required "admission.mode=kubewarden needs admission.kubewarden.module, where you pushed policy.wasm" $kubewarden.module | quote }}
  policyServer: {{ $kubewarden.policyServer | quote }}
  mutating: {{ eq $job "default" }}
  backgroundAudit: {{ eq $job "validate" }}
  failurePolicy: {{ $.Values.admission.failurePolicy }}
  timeoutSeconds: {{ $.Values.admission.timeoutSeconds }}
  settings:
    {{- toYaml $own | nindent 4 }}
  rules:
    {{- range ($.Files.Get "files/kinds.yaml" | fromYaml).kinds }}
    {{- include "memwarden.admissionRule" . | nindent 4 }}
    {{- end }}
  {{- include "memwarden.watchedNamespaces" $ | nindent 2 }}
{{- end }}
{{- end }}
