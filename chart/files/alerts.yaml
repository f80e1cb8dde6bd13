# The template puts the release's job matcher in place of JOB, and adds each runbook_url.
rules:
  - alert: MemcachedOperatorDown
    expr: absent(up{JOB, endpoint="probes"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No pod of the memcached operator answers
      description: Caches keep serving, but changes to them are not carried out and may be refused.
  - alert: MemcachedOperatorUnavailable
    expr: memcached_operator_available{JOB} == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: The memcached operator runs but can't work
      description: GET /operator on the probe port of {{ $labels.pod }} names the cause.
  - alert: MemcachedOperatorWarning
    expr: memcached_operator_warning{JOB} == 1
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: The memcached operator works with a gap
      description: GET /operator on the probe port of {{ $labels.pod }} explains the gap in {{ $labels.topic }}.
  - alert: MemcachedReconcileErrors
    # A cache that fails is retried with backoff, so the window must be longer than the longest pause.
    expr: >-
      sum by (namespace, name) (increase(memcached_operator_reconcile_total{JOB, result="error"}[10m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A cache keeps failing to reconcile
      description: Changes to {{ $labels.namespace }}/{{ $labels.name }} are not carried out.
  - alert: MemcachedReplicasNotReady
    expr: >-
      max by (namespace, name) (memcached_operator_instance_replicas_ready{JOB})
      < max by (namespace, name) (memcached_operator_instance_replicas_desired{JOB})
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A cache has fewer ready pods than it should
      description: Run memwarden doctor {{ $labels.name }} -n {{ $labels.namespace }} for the cause.
