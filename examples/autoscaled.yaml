# Two to eight pods, by CPU use.
apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: cache
spec:
  memcached:
    maxMemoryMB: 256
  resources:
    requests:
      cpu: 250m # the autoscaler aims at 80% of this
      memory: 384Mi
    limits:
      memory: 384Mi
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 8
  highAvailability:
    podDisruptionBudget:
      enabled: true
      maxUnavailable: 1
