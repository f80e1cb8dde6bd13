# Both policies load the same module. Set `module` to where you pushed dist/policy.wasm.

# Fills in defaults, and refuses what could not run.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: memwarden-default
spec:
  module: registry://registry.example.com/memwarden/policy:v0.1.0
  mutating: true
  # The second policy reports on stored resources; this one would only repeat it.
  backgroundAudit: false
  failurePolicy: Fail
  rules:
    - apiGroups: [memcached.c5c3.io]
      apiVersions: ["*"]
      resources: [memcacheds, memcachedhealthchecks]
      operations: [CREATE, UPDATE]
  # If you lower a rule's severity, do so in both policies.
  settings: {}
---
# Has the last word, after every mutating webhook has had its turn. Guardrails belong here, so that
# they judge the final object: after another webhook has pointed the image at your mirror, say.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: memwarden-validate
spec:
  module: registry://registry.example.com/memwarden/policy:v0.1.0
  mutating: false
  backgroundAudit: true
  failurePolicy: Fail
  rules:
    - apiGroups: [memcached.c5c3.io]
      apiVersions: ["*"]
      resources: [memcacheds, memcachedhealthchecks]
      operations: [CREATE, UPDATE]
  settings:
    validateOnly: true
    # guardrails:
    #   allowedRegistries: [registry.example.com]
    #   requirePinnedImages: true
    #   maxReplicas: 10
    #   maxTotalMemory: 16Gi
    #   requireMemoryLimit: true
    #   requireNetworkPolicy: true
    #   requireTls: true
