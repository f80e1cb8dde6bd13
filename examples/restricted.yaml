# For a namespace that enforces the restricted Pod Security Standard.
apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata:
  name: cache
spec:
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 128Mi
  security:
    podSecurityContext:
      runAsNonRoot: true
      runAsUser: 11211 # the image's user; leave it out on OpenShift
      seccompProfile:
        type: RuntimeDefault
    containerSecurityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop:
          - ALL
