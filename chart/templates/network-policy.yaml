{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- /* Open to any source: no engine can name the API server or a kubelet as one on every cluster. */}}
{{- $ports := include "memwarden.ports" . | fromYaml | values | sortAlpha }}

{{- if eq $policy.engine "kubernetes" }}
{{- if not $policy.apiServer.ipBlocks }}
{{- fail "networkPolicy.engine=kubernetes needs networkPolicy.apiServer.ipBlocks, or the operator could not reach the API server. Take the addresses and the port from: kubectl get endpointslice kubernetes --namespace default" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "memwarden.metadata" (list . "controller-manager") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "memwarden.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        {{- range $ports }}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
  egress:
    - to:
        {{- range $policy.apiServer.ipBlocks }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
      ports:
        - {protocol: TCP, port: {{ $policy.apiServer.port }}}
    {{- with $policy.dnsNamespace }}
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    {{- end }}

{{- else if eq $policy.engine "calico" }}
apiVersion: projectcalico.org/v3
kind: NetworkPolicy
metadata:
  {{- include "memwarden.metadata" (list . "controller-manager") | nindent 2 }}
spec:
  {{- $terms := list }}
  {{- range $key, $value := include "memwarden.selector" . | fromYaml }}
  {{- $terms = append $terms (printf "%s == '%s'" $key $value) }}
  {{- end }}
  selector: {{ join " && " $terms | quote }}
  types: [Ingress, Egress]
  ingress:
    - action: Allow
      protocol: TCP
      destination:
        ports: [{{ join ", " $ports }}]
  egress:
    - action: Allow
      destination:
        services: {name: kubernetes, namespace: default}
    {{- if $policy.dnsNamespace }}
    {{- range list "UDP" "TCP" }}
    - action: Allow
      protocol: {{ . }}
      destination:
        namespaceSelector: projectcalico.org/name == '{{ $policy.dnsNamespace }}'
        ports: [53]
    {{- end }}
    {{- end }}

{{- else if eq $policy.engine "cilium" }}
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  {{- include "memwarden.metadata" (list . "controller-manager") | nindent 2 }}
spec:
  endpointSelector:
    matchLabels:
      {{- include "memwarden.selector" . | nindent 6 }}
  ingress:
    - fromEntities: [all]
      toPorts:
        - ports:
            {{- range $ports }}
            - {protocol: TCP, port: {{ quote . }}}
            {{- end }}
  egress:
    - toEntities: [kube-apiserver]
    {{- with $policy.dnsNamespace }}
    - toEndpoints:
        - matchLabels: {"k8s:io.kubernetes.pod.namespace": {{ quote . }}}
      toPorts:
        - ports:
            - {protocol: ANY, port: "53"}
    {{- end }}

{{- else }}
apiVersion: policy.networking.k8s.io/v1alpha2
kind: ClusterNetworkPolicy
metadata:
  {{- include "memwarden.clusterMetadata" (list . "controller-manager") | nindent 2 }}
spec:
  tier: Admin
  priority: {{ $policy.priority }}
  subject:
    pods:
      namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
      podSelector:
        matchLabels:
          {{- include "memwarden.selector" . | nindent 10 }}
  # Unlike the other engines, this one denies only what it is told to.
  ingress:
    - name: own-ports
      action: Accept
      from: [{namespaces: {}}]
      protocols:
        {{- range $ports }}
        - tcp: {destinationPort: {number: {{ . }}}}
        {{- end }}
    - name: the-rest
      action: Deny
      from: [{namespaces: {}}]
  egress:
    - name: api-server
      action: Accept
      to:
        {{- with $policy.apiServer.ipBlocks }}
        - networks: {{ toJson . }}
        {{- else }}
        - nodes:
            matchExpressions:
              - {key: node-role.kubernetes.io/control-plane, operator: Exists}
        {{- end }}
      protocols:
        - tcp: {destinationPort: {number: {{ $policy.apiServer.port }}}}
    {{- with $policy.dnsNamespace }}
    - name: dns
      action: Accept
      to:
        - namespaces:
            matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}
      protocols:
        - udp: {destinationPort: {number: 53}}
        - tcp: {destinationPort: {number: 53}}
    {{- end }}
    - name: the-rest
      action: Deny
      to: [{namespaces: {}}, {networks: [0.0.0.0/0, "::/0"]}]
{{- end }}
{{- end }}
