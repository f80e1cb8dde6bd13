# An exporter beside each pod, and a ServiceMonitor for the Prometheus Operator.
apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: cache
spec:
  replicas: 2
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
    limits:
      memory: 128Mi
  monitoring:
    enabled: true
    exporterResources:
      requests:
        cpu: 10m
        memory: 32Mi
      limits:
        memory: 64Mi
    serviceMonitor:
      additionalLabels:
        release: prometheus # what your Prometheus selects ServiceMonitors by
