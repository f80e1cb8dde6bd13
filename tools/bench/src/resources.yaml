apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: NAME
spec:
  replicas: 1
---
apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: NAME
  labels:
    team: checkout
spec:
  replicas: 3
  memcached:
    maxMemoryMB: 256
  resources:
    requests:
      cpu: 250m
      memory: 384Mi
    limits:
      memory: 384Mi
  highAvailability:
    podDisruptionBudget:
      enabled: true
      maxUnavailable: 1
  monitoring:
    enabled: true
    serviceMonitor:
      interval: 30s
---
apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: NAME
  labels:
    team: checkout
spec:
  image: memcached:1.6.38
  memcached:
    maxMemoryMB: 1024
    maxConnections: 2048
    threads: 4
    maxItemSize: 2m
    extraArgs: ["-o", "idle_timeout=600"]
  resources:
    requests:
      cpu: 500m
      memory: 1536Mi
    limits:
      memory: 1536Mi
  autoscaling:
    enabled: true
    minReplicas: 3
    maxReplicas: 6
  highAvailability:
    antiAffinityPreset: soft
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/instance: NAME
    podDisruptionBudget:
      enabled: true
      maxUnavailable: 1
    gracefulShutdown:
      enabled: true
  monitoring:
    enabled: true
    exporterResources:
      requests:
        cpu: 50m
        memory: 32Mi
    serviceMonitor:
      additionalLabels:
        release: prometheus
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
    tls:
      enabled: true
      certificateSecretRef:
        name: NAME
    networkPolicy:
      enabled: true
      allowedSources:
        - podSelector:
            matchLabels:
              app: checkout
  service:
    annotations:
      example.com/owner: checkout
