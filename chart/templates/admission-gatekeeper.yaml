{{- if eq .Values.admission.mode "gatekeeper" }}
{{- $gatekeeper := .Values.admission.gatekeeper }}
{{- $kind := include "memwarden.constraintKind" . }}
apiVersion: externaldata.gatekeeper.sh/v1beta1
kind: Provider
metadata:
  {{- include "memwarden.clusterMetadata" (list . "provider") | nindent 2 }}
spec:
  url: https://{{ include "memwarden.webhookHost" . }}:443/gatekeeper
  timeout: {{ $gatekeeper.timeoutSeconds }}
  caBundle: {{ include "memwarden.caBundle" . }}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: {{ lower $kind }}
  labels:
    {{- include "memwarden.labels" . | nindent 4 }}
spec:
  crd:
    spec:
      names:
        kind: {{ $kind }}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            provider:
              type: string
              description: The Provider that leads to the operator.
            report:
              type: string
              enum: [errors, warnings]
              description: Which findings count as violations.
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        {{- .Files.Get "files/gatekeeper.rego" | trim | nindent 8 }}

{{- if include "memwarden.constraintsServed" . }}
{{- range $report, $action := dict "errors" $gatekeeper.enforcementAction "warnings" "warn" }}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: {{ $kind }}
metadata:
  {{- include "memwarden.clusterMetadata" (list $ $report) | nindent 2 }}
spec:
  enforcementAction: {{ $action }}
  parameters:
    provider: {{ include "memwarden.name" $ }}-provider
    report: {{ $report }}
  match:
    kinds:
      {{- range ($.Files.Get "files/kinds.yaml" | fromYaml).kinds }}
      - {apiGroups: [{{ .group }}], kinds: [{{ .kind }}]}
      {{- end }}
    {{- with $.Values.watchNamespaces }}
    namespaces: {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
