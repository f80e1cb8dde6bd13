# Three pods on separate nodes, spread over zones, of which a drain takes one at a time.
apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: cache
spec:
  replicas: 3
  memcached:
    maxMemoryMB: 512
  resources:
    requests:
      cpu: 250m
      memory: 640Mi
    limits:
      memory: 640Mi # the cache, and room for the process
  highAvailability:
    antiAffinityPreset: hard
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: memcached
        matchLabelKeys:
          - app.kubernetes.io/instance # only this cache's pods
    podDisruptionBudget:
      enabled: true
      maxUnavailable: 1
    gracefulShutdown:
      enabled: true
