# Artifact Hub's description of the Kubewarden policy. A test keeps it in step with
# policy/metadata.yml.
version: 0.1.0
name: memwarden
displayName: Memwarden
createdAt: "2026-12-25T00:00:00Z"
description: Fills in the defaults of Memcached resources, and refuses those that could not run
license: Apache-2.0
containersImages:
  - name: policy
    image: registry.example.com/memwarden/policy:v0.1.0
keywords: [memcached, cache, defaults, validation]
annotations:
  kubewarden/mutation: "true"
  kubewarden/resources: Memcached, MemcachedHealthCheck
  kubewarden/rules: |
    - apiGroups: [memcached.c5c3.io]
      apiVersions: ["*"]
      resources: [memcacheds, memcachedhealthchecks]
      operations: [CREATE, UPDATE]
