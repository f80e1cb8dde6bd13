# Every section of the resource, with one error and one warning to report.
apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: sessions
  namespace: shop
  labels:
    team: checkout
spec:
  image: memcached:1.6.45
  resources:
    requests:
      cpu: 500m
      memory: 1088Mi
    limits:
      cpu: "2"
      memory: 1088Mi # tight
  memcached:
    maxMemoryMB: 1024
    maxConnections: 4096
    threads: 4
    maxItemSize: 2m
    verbosity: 0
    extraArgs: ["-o", "idle_timeout=600", "-R", "40"]
  highAvailability:
    antiAffinityPreset: soft
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/instance: sessions
    podDisruptionBudget:
      enabled: true
      maxUnavailable: 1
    gracefulShutdown:
      enabled: true
      preStopDelaySeconds: 30
      terminationGracePeriodSeconds: 30 # too short
  monitoring:
    enabled: true
    exporterResources:
      requests: { cpu: 10m, memory: 32Mi }
      limits: { memory: 64Mi }
    serviceMonitor:
      additionalLabels:
        release: prometheus
      interval: 30s
      scrapeTimeout: 10s
  security:
    podSecurityContext:
      runAsNonRoot: true
      runAsUser: 11211
      seccompProfile:
        type: RuntimeDefault
    containerSecurityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    sasl:
      enabled: false
    tls:
      enabled: true
      enableClientCert: true
      certificateSecretRef:
        name: sessions-tls
    networkPolicy:
      enabled: true
      allowedSources:
        - podSelector:
            matchLabels:
              app: checkout
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
  autoscaling:
    enabled: true
    minReplicas: 3
    maxReplicas: 9
    metrics:
      - type: Resource
        resource:
          name: cpu
          target:
            type: Utilization
            averageUtilization: 70
    behavior:
      scaleDown:
        stabilizationWindowSeconds: 600
  service:
    annotations:
      example.com/owner: checkout
  nodeSelector:
    kubernetes.io/os: linux
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - { key: pool, operator: In, values: [memory] }
  tolerations:
    - { key: dedicated, operator: Equal, value: cache, effect: NoSchedule }
  imagePullSecrets:
    - name: registry
  priorityClassName: high
  podLabels:
    tier: cache
  podAnnotations:
    example.com/owner: checkout
