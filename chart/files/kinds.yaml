kinds:
- {group: memcached.c5c3.io, kind: Memcached, plural: memcacheds, versions: [v1alpha1, v1beta1]}
- {group: memcached.c5c3.io, kind: MemcachedHealthCheck, plural: memcachedhealthchecks, versions: [v1beta1]}
