{{- $ports := include "memwarden.ports" . | fromYaml }}
{{- $image := .Values.image }}
{{- $settings := .Values.settings | default dict }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "memwarden.metadata" (list . "controller-manager") | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "memwarden.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $own := merge (include "memwarden.labels" . | fromYaml) (dict "control-plane" "controller-manager") }}
        {{- merge $own (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- /* The operator reads its settings once, so a change must restart it. */}}
        {{- $own = dict "checksum/settings" (toJson $settings | sha256sum) }}
        {{- merge $own (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "memwarden.serviceAccount" . | quote }}
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "memwarden.selector" . | nindent 14 }}
      containers:
        - name: manager
          {{- if $image.digest }}
          image: {{ printf "%s@%s" $image.repository $image.digest | quote }}
          {{- else }}
          image: {{ printf "%s:%v" $image.repository ($image.tag | default .Chart.AppVersion) | quote }}
          {{- end }}
          imagePullPolicy: {{ $image.pullPolicy }}
          args:
            - --leader-elect
            - --health-probe-bind-address=:{{ $ports.probes }}
            - --settings=/etc/memwarden/settings/settings.json
            - --zap-log-level={{ .Values.logLevel }}
            {{- with .Values.watchNamespaces }}
            - --watch-namespaces={{ join "," . }}
            {{- end }}
            {{- with $ports.metrics }}
            - --metrics-bind-address=:{{ . }}
            - --metrics-secure={{ $.Values.metrics.secure }}
            {{- end }}
            {{- with $ports.webhook }}
            - --webhook-bind-address=:{{ . }}
            - --webhook-cert-path=/etc/memwarden/certificate
            {{- else }}
            - --enable-webhooks=false
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            {{- range $name, $port := $ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}, protocol: TCP}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if and $ports.webhook (semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version) }}
          # Keeps the webhooks answering until the pod has left their Service.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: settings, mountPath: /etc/memwarden/settings, readOnly: true}
            {{- if $ports.webhook }}
            - {name: certificate, mountPath: /etc/memwarden/certificate, readOnly: true}
            {{- end }}
      volumes:
        - name: settings
          configMap:
            name: {{ include "memwarden.name" . }}-settings
        {{- if $ports.webhook }}
        - name: certificate
          secret:
            secretName: {{ include "memwarden.certificateSecret" . | quote }}
        {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "memwarden.metadata" (list . "settings") | nindent 2 }}
data:
  settings.json: {{ toJson $settings | quote }}
{{- if gt (int .Values.replicaCount) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "memwarden.metadata" (list . "controller-manager") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "memwarden.selector" . | nindent 6 }}
{{- end }}
