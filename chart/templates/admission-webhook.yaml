{{- if eq .Values.admission.mode "webhook" }}
{{- $name := include "memwarden.name" . }}
{{- $injected := eq .Values.certificates.source "cert-manager" }}
{{- range $verb, $phase := dict "mutate" "mutating" "validate" "validating" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ title $phase }}WebhookConfiguration
metadata:
  {{- include "memwarden.clusterMetadata" (list $ (printf "%s-webhook-configuration" $phase)) | nindent 2 }}
  {{- if $injected }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $name }}-serving-cert
  {{- end }}
webhooks:
  {{- range ($.Files.Get "files/kinds.yaml" | fromYaml).kinds }}
  - name: {{ substr 0 1 $verb }}{{ lower .kind }}-v1beta1.kb.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $.Values.admission.failurePolicy }}
    timeoutSeconds: {{ $.Values.admission.timeoutSeconds }}
    {{- if eq $verb "mutate" }}
    reinvocationPolicy: IfNeeded
    {{- end }}
    clientConfig:
      service:
        name: {{ $name }}-webhook-service
        namespace: {{ $.Release.Namespace | quote }}
        path: /{{ $verb }}-{{ replace "." "-" .group }}-v1beta1-{{ lower .kind }}
      {{- if not $injected }}
      caBundle: {{ include "memwarden.caBundle" $ }}
      {{- end }}
    rules:
      {{- include "memwarden.admissionRule" . | nindent 6 }}
    {{- include "memwarden.watchedNamespaces" $ | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
