{{- if include "memwarden.servesWebhooks" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "memwarden.metadata" (list . "webhook-service") | nindent 2 }}
spec:
  selector:
    {{- include "memwarden.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook, protocol: TCP}

{{- if eq .Values.certificates.source "helm" }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "memwarden.metadata" (list . "tls-helm") | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- include "memwarden.generatedCertificate" . | nindent 2 }}

{{- else if eq .Values.certificates.source "cert-manager" }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "memwarden.metadata" (list . "serving-cert") | nindent 2 }}
spec:
  secretName: {{ include "memwarden.certificateSecret" . }}
  dnsNames: [{{ include "memwarden.webhookHost" . }}]
  commonName: memwarden-operator
  {{- with .Values.certificates.issuerRef }}
  issuerRef:
    {{- toYaml . | nindent 4 }}
  {{- else }}
  issuerRef: {kind: Issuer, name: {{ include "memwarden.name" . }}-authority}
---
# A self-signed serving certificate would change the caBundle at each renewal, a minute before the
# kubelet hands it to the pods. An authority of its own outlasts renewals.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "memwarden.metadata" (list . "authority") | nindent 2 }}
spec:
  ca:
    secretName: {{ include "memwarden.name" . }}-authority
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "memwarden.metadata" (list . "authority") | nindent 2 }}
spec:
  isCA: true
  commonName: memwarden
  duration: 87600h
  secretName: {{ include "memwarden.name" . }}-authority
  issuerRef: {kind: Issuer, name: {{ include "memwarden.name" . }}-selfsigned-issuer}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "memwarden.metadata" (list . "selfsigned-issuer") | nindent 2 }}
spec:
  selfSigned: {}
  {{- end }}
{{- end }}
{{- end }}
