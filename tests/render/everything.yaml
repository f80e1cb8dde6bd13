apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: sessions
  namespace: shop
  uid: 5b3f2f0e-6f0c-4f55-9d53-0d6c1c1f7a10
  annotations:
    memcached.c5c3.io/restart-trigger: "2"
spec:
  image: memcached:1.6.45
  resources:
    requests: {cpu: "0.25", memory: 0.75Gi}
    limits: {memory: 805306368}
  memcached: {maxMemoryMB: 512, maxConnections: 2048, threads: 8, maxItemSize: 2m, verbosity: 2, extraArgs: [-o, modern]}
  highAvailability:
    antiAffinityPreset: hard
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector: {matchLabels: {app.kubernetes.io/instance: sessions}}
    podDisruptionBudget: {enabled: true, maxUnavailable: 25%}
    gracefulShutdown: {enabled: true}
  monitoring:
    enabled: true
    exporterResources: {requests: {cpu: 10m}}
    serviceMonitor:
      additionalLabels: {release: prometheus, app.kubernetes.io/name: loses}
  security:
    podSecurityContext: {runAsUser: 11211}
    containerSecurityContext: {readOnlyRootFilesystem: true}
    sasl: {enabled: true, credentialsSecretRef: {name: users}}
    tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: sessions-tls}}
    networkPolicy: {enabled: true, allowedSources: [{podSelector: {}}]}
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 6}
  service:
    annotations: {example.com/owner: shop}
  nodeSelector: {pool: cache}
  tolerations: [{key: cache, operator: Exists}]
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
  imagePullSecrets: [{name: registry}]
  priorityClassName: high
  podLabels: {team: shop}
  podAnnotations: {example.com/note: text}
