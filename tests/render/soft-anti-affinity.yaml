apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: cache
  namespace: shop
spec:
  replicas: 3
  highAvailability:
    podDisruptionBudget: {enabled: true, minAvailable: 2}
  monitoring: {enabled: true}
  security:
    networkPolicy: {enabled: true}
