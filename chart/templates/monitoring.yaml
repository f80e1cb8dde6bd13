{{- if include "memwarden.servesMetrics" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "memwarden.metadata" (list . "metrics-service") | nindent 2 }}
    app.kubernetes.io/component: metrics
spec:
  selector:
    {{- include "memwarden.selector" . | nindent 4 }}
  ports:
    {{- range $name, $port := omit (include "memwarden.ports" . | fromYaml) "webhook" }}
    - {name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}, protocol: TCP}
    {{- end }}
{{- end }}

{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "memwarden.name" . }}-metrics-monitor
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "memwarden.labels" . | fromYaml) (.Values.serviceMonitor.additionalLabels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "memwarden.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    # Checking a scraper's token takes the API server. This port answers without it.
    - port: probes
      interval: {{ .Values.serviceMonitor.interval }}
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # Keeps a cache's namespace in the label of that name.
      honorLabels: true
      metricRelabelings:
        - action: drop
          sourceLabels: [__name__]
          regex: memcached_operator_(available|start_failures_total|leader|warning)
      {{- if .Values.metrics.secure }}
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # Each pod signs its own certificate at start.
      tlsConfig:
        insecureSkipVerify: true
      {{- end }}
{{- end }}
