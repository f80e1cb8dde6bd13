# What `cargo xtask demo` sends through the policy. `accepted` is what each scene is meant to show.
- title: A minimal resource gets its defaults
  accepted: true
  object:
    apiVersion: memcached.c5c3.io/v1beta1
    kind: Memcached
    metadata: {name: sessions}
    spec: {replicas: 3}

- title: What runs but will hurt is admitted, with a warning
  accepted: true
  object:
    apiVersion: memcached.c5c3.io/v1beta1
    kind: Memcached
    metadata: {name: tight}
    spec:
      memcached: {maxMemoryMB: 4096}
      resources: {limits: {memory: 4128Mi}}

- title: What could not run is refused, with every error at once
  accepted: false
  object:
    apiVersion: memcached.c5c3.io/v1beta1
    kind: Memcached
    metadata: {name: broken}
    spec:
      replicas: 2
      resources: {limits: {memory: 64Mi}}
      highAvailability: {podDisruptionBudget: {enabled: true, minAvailable: 2}}
      security: {tls: {enabled: true}}

- title: So is an argument that would make memcached exit
  accepted: false
  object:
    apiVersion: memcached.c5c3.io/v1beta1
    kind: Memcached
    metadata: {name: big-items}
    spec:
      memcached: {maxMemoryMB: 64, maxItemSize: 48m}

- title: An administrator can add guardrails
  accepted: false
  settings:
    guardrails: {allowedRegistries: [registry.example.com], maxReplicas: 10}
  object:
    apiVersion: memcached.c5c3.io/v1beta1
    kind: Memcached
    metadata: {name: greedy}
    spec: {replicas: 40}
