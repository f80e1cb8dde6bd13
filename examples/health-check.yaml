# Evicts a pod of "cache" once its node has been unwell for five minutes.
apiVersion: memcached.c5c3.io/v1beta1
kind: MemcachedHealthCheck
metadata:
  name: cache-unhealthy-5m
spec:
  memcachedName: cache
  maxUnhealthy: 40% # with more than this, the fault is wider than a pod
  unhealthyConditions:
    - type: Ready
      status: Unknown
      timeout: 300s
    - type: Ready
      status: "False"
      timeout: 300s
