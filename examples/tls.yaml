# Only pods of this namespace that have a client certificate get in.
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
  security:
    tls:
      enabled: true
      enableClientCert: true
      certificateSecretRef:
        name: cache-tls # with tls.crt, tls.key and ca.crt, as cert-manager writes them
    networkPolicy:
      enabled: true
      allowedSources:
        - podSelector: {}
