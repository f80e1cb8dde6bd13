# Generated from the core by operator/tests/chart/generated.rs.
kinds:
  - kind: Memcached
    group: memcached.c5c3.io
    plural: memcacheds
    versions:
      - v1alpha1
      - v1beta1
  - kind: MemcachedHealthCheck
    group: memcached.c5c3.io
    plural: memcachedhealthchecks
    versions:
      - v1beta1
