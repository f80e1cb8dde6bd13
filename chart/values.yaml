# To Helm, a key without a value removes the default. Leave a key out to keep its default.

# The prefix of every object's name. A second release needs another, another namespace, and
# crds.install=false, since the first one owns the CRDs.
fullnameOverride: memcached-operator

image:
  # No registry serves this name: push your own build and name it here.
  repository: memwarden-operator
  # The chart's appVersion if empty.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica reconciles, and all answer webhooks. Two or more get a disruption budget.
replicaCount: 1

# The namespaces to serve, with a Role in each instead of a ClusterRole. Empty means all.
watchNamespaces: []

# Rule severities and guardrails, for the operator and whichever admission mode is chosen.
settings: {}
#  rules:
#    RULE: error | warning | "off"
#  guardrails:
#    maxReplicas: 10

admission:
  # webhook, kubewarden, gatekeeper or none. The operator validates stored resources in any mode.
  mode: webhook
  # Gatekeeper has its own failure policy, and needs a timeout below that of its webhook.
  failurePolicy: Fail
  timeoutSeconds: 10
  kubewarden:
    # Where you pushed policy.wasm: registry://HOST/PATH:TAG
    module: ""
    policyServer: default
  gatekeeper:
    enforcementAction: deny
    timeoutSeconds: 2

# The serving certificate, in the modes webhook and gatekeeper.
certificates:
  # helm: made at installation and kept on upgrades. cert-manager: issued by it. secret: your own.
  source: helm
  # For cert-manager: {name, kind}. Empty means an authority of the chart's own.
  issuerRef: {}
  # For secret: a kubernetes.io/tls Secret for NAME-webhook-service.NAMESPACE.svc.
  secretName: ""
  # The authority in PEM. Needed for secret, and for cert-manager in the mode gatekeeper.
  caBundle: ""

crds:
  # They are upgraded with the release, and stay when it is uninstalled.
  install: true

rbac:
  create: true
  # Health checks and two diagnoses read nodes, which takes a ClusterRole.
  # true, false, or auto: unless watchNamespaces is set.
  readNodes: auto

serviceAccount:
  create: true
  # NAME-controller-manager if empty.
  name: ""
  annotations: {}

metrics:
  # Serves all metrics on port 8443. Those about availability are always on the probe port.
  enabled: false
  # HTTPS, for callers that may get the URL /metrics. Checking them takes a ClusterRole.
  secure: true

# For the Prometheus operator. It switches metrics on.
serviceMonitor:
  enabled: false
  interval: 30s
  additionalLabels: {}

# A PrometheusRule. It needs the ServiceMonitor.
alerts:
  enabled: false
  additionalLabels: {}
  # Where your people read docs/runbook.md. Each alert links to its heading there.
  runbookUrl: docs/runbook.md

# Limits the operator to its own ports, the API server and DNS.
networkPolicy:
  enabled: false
  # kubernetes, calico, cilium or clusterNetworkPolicy.
  engine: kubernetes
  # For kubernetes, and for clusterNetworkPolicy, which without ipBlocks admits the control plane's
  # nodes (in its experimental channel). Policies apply after the Service is resolved, so take
  # both from: kubectl get endpointslice kubernetes --namespace default
  apiServer:
    ipBlocks: []
    port: 6443
  # Where the cluster's DNS runs. Empty allows none, which is enough where
  # KUBERNETES_SERVICE_HOST is an address.
  dnsNamespace: kube-system
  # For clusterNetworkPolicy: its place in the tier Admin. Lower comes first.
  priority: 100

# debug, info or error.
logLevel: info
extraArgs: []
extraEnv: []

# The operator's memory grows with the number of caches and with nothing else. The request covers
# its peak with 100 caches (docs/benchmarks.md), and the limit leaves room for many more.
resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 128Mi

# These meet the Pod Security Standard restricted. The image's user is 65532.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
