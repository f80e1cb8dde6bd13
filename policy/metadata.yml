# The build embeds this file in the module, so there is no need for `kwctl annotate`.
rules:
  - apiGroups: [memcached.c5c3.io]
    apiVersions: ["*"]
    resources: [memcacheds, memcachedhealthchecks]
    operations: [CREATE, UPDATE]
mutating: true
backgroundAudit: true
executionMode: kubewarden-wapc
policyType: kubernetes
contextAwareResources: []
hostCapabilities: []
annotations:
  io.artifacthub.displayName: Memwarden
  io.artifacthub.keywords: memcached, cache, defaults, validation
  io.artifacthub.resources: Memcached, MemcachedHealthCheck
  io.kubewarden.policy.title: memwarden
  io.kubewarden.policy.version: 0.1.0
  io.kubewarden.policy.description: Fills in the defaults of Memcached resources, and refuses those that could not run
  io.kubewarden.policy.license: Apache-2.0
  # The module is not published. Set this to where you push it.
  io.kubewarden.policy.ociUrl: registry.example.com/memwarden/policy
  io.kubewarden.policy.category: Resource validation
  io.kubewarden.policy.severity: medium
