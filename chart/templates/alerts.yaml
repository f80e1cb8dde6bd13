{{- if .Values.alerts.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "alerts.enabled needs serviceMonitor.enabled, whose series the alerts read" }}
{{- end }}
{{- $job := printf "job=\"%s-metrics-service\"" (include "memwarden.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "memwarden.name" . }}-alerts
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "memwarden.labels" . | fromYaml) (.Values.alerts.additionalLabels | default dict) | toYaml | nindent 4 }}
spec:
  groups:
    - name: memcached-operator
      rules:
        {{- range (.Files.Get "files/alerts.yaml" | replace "JOB" $job | fromYaml).rules }}
        {{- $_ := set .annotations "runbook_url" (printf "%s#%s" $.Values.alerts.runbookUrl (lower .alert)) }}
        {{- list . | toYaml | nindent 8 }}
        {{- end }}
{{- end }}
