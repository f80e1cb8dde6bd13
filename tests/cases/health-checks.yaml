# MemcachedHealthCheck resources, in the format of verdicts.yaml. Model-labelled.

- case: only-the-cache
  kind: MemcachedHealthCheck
  verdict: clean
  evidence: the API contract
  spec: {memcachedName: cache}

- case: no-startup-limit
  kind: MemcachedHealthCheck
  verdict: clean
  evidence: the API contract
  spec: {memcachedName: cache, podStartupTimeout: 0, maxUnhealthy: 40%, selector: {}}

- case: no-cache
  kind: MemcachedHealthCheck
  verdict: reject
  path: spec.memcachedName
  evidence: the schema
  spec: {}

- case: unquoted-false
  kind: MemcachedHealthCheck
  verdict: reject
  path: spec.unhealthyConditions[0].status
  evidence: the schema
  spec: {memcachedName: cache, unhealthyConditions: [{type: Ready, status: False, timeout: 5m}]}

- case: timeout-without-unit
  kind: MemcachedHealthCheck
  verdict: reject
  path: spec.unhealthyPodConditions[0].timeout
  evidence: the API contract
  spec: {memcachedName: cache, unhealthyPodConditions: [{type: Ready, status: 'False', timeout: 300}]}

- case: startup-limit-too-short
  kind: MemcachedHealthCheck
  verdict: reject
  path: spec.podStartupTimeout
  evidence: the API contract
  spec: {memcachedName: cache, podStartupTimeout: 10s}

- case: percentage-that-rounds-to-nothing
  kind: MemcachedHealthCheck
  verdict: warn
  path: spec.maxUnhealthy
  evidence: 1% of 64 replicas rounds down to 0
  spec: {memcachedName: cache, maxUnhealthy: 1%}
