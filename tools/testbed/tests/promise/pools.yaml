# What the differential test builds resources from.

# Valid values for parts of the spec. Together they cover every field, and a test holds them to that.
parts:
  replicas: [0, 1, 3, 64]
  resources:
    - {requests: {cpu: 100m, memory: 1Gi}, limits: {cpu: 1, memory: 2Gi}}
    - {requests: {cpu: "0.5", example.com/gpu: 1}, limits: {example.com/gpu: 1, ephemeral-storage: 1G}, claims: []}
    - {requests: {cpu: 1, hugepages-2Mi: 4Mi}, limits: {hugepages-2Mi: 4Mi, memory: 4294967296}}
  memcached.maxMemoryMB: [16, 39, 64, 1024]
  memcached.maxConnections: [25, 26, 27, 28, 29, 30, 31, 32, 50, 163, 164, 1024, 4096]
  memcached.threads: [1, 2, 3, 4, 5, 8, 11, 21, 32]
  memcached.maxItemSize: [512k, 1m, 1536k, 2m, 8m, 9m, 32m, 256k, 1000k, 4097m]
  memcached.verbosity: [0, 1, 2]
  highAvailability.antiAffinityPreset: [soft, hard]
  highAvailability.topologySpreadConstraints:
    - - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 2, labelSelector: {matchLabels: {team: a}}}
      - {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
    - - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        nodeAffinityPolicy: Honor
        nodeTaintsPolicy: Ignore
        matchLabelKeys: [pod-template-hash]
        labelSelector: &selector
          matchLabels: {app.kubernetes.io/name: memcached}
          matchExpressions: [{key: tier, operator: NotIn, values: [web]}, {key: team, operator: Exists}]
  highAvailability.podDisruptionBudget:
    - {enabled: true, minAvailable: 0}
    - {enabled: true, minAvailable: 50%}
    - {enabled: true, maxUnavailable: 1}
    - {enabled: false, minAvailable: 1, maxUnavailable: 1}
  highAvailability.gracefulShutdown:
    - {enabled: true}
    - {enabled: true, preStopDelaySeconds: 300, terminationGracePeriodSeconds: 600}
  monitoring:
    - {enabled: true}
    - {enabled: true, serviceMonitor: {}}
    - enabled: true
      exporterImage: registry.example:5000/exporter
      exporterResources: {requests: {cpu: 10m}, limits: {memory: 64Mi}, claims: []}
      serviceMonitor: {additionalLabels: {release: a}, interval: 1m30s, scrapeTimeout: 500ms}
  security.podSecurityContext:
    - {runAsUser: 11211, runAsGroup: 11211, runAsNonRoot: true, fsGroup: 1, fsGroupChangePolicy: Always}
    - {supplementalGroups: [1, 2], supplementalGroupsPolicy: Strict, seLinuxChangePolicy: Recursive}
    - {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "60"}, {name: net/core/somaxconn, value: "1"}]}
    - {runAsUser: 0}
    - &common
      seccompProfile: {type: Localhost, localhostProfile: profiles/cache.json}
      appArmorProfile: {type: Localhost, localhostProfile: cache}
      seLinuxOptions: {user: u, role: r, type: t, level: s0}
      windowsOptions: {gmsaCredentialSpecName: a, gmsaCredentialSpec: b, runAsUserName: 'SHOP\cache', hostProcess: false}
  security.containerSecurityContext:
    - {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL], add: [IPC_LOCK]}}
    - {runAsUser: 1000, runAsGroup: 0, runAsNonRoot: true, procMount: Default, seccompProfile: {type: RuntimeDefault}}
    - {privileged: true, allowPrivilegeEscalation: true, appArmorProfile: {type: Unconfined}}
    - *common
  security.sasl: [{enabled: true, credentialsSecretRef: {name: users}}]
  security.tls:
    - {enabled: true, certificateSecretRef: {name: tls}}
    - {enabled: true, certificateSecretRef: {name: tls}, enableClientCert: true}
    - {enabled: true, certificateSecretRef: {name: tls}, allowPlaintext: true}
  security.networkPolicy:
    - {enabled: true}
    - {enabled: true, allowedSources: [{podSelector: *selector}, {namespaceSelector: *selector, podSelector: {}}]}
    - {enabled: true, allowedSources: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}, {ipBlock: {cidr: "::/0"}}]}
  autoscaling:
    - {enabled: true, maxReplicas: 5}
    - enabled: true
      minReplicas: 2
      maxReplicas: 2
      behavior:
        scaleUp: &rules
          stabilizationWindowSeconds: 3600
          selectPolicy: Min
          tolerance: 50m
          policies: [{type: Pods, value: 1, periodSeconds: 1800}, {type: Percent, value: 500, periodSeconds: 1}]
        scaleDown: *rules
    - {enabled: true, maxReplicas: 3, metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}]}
    - enabled: true
      maxReplicas: 3
      metrics:
        - {type: Resource, resource: {name: cpu, target: &utilization {type: Utilization, averageUtilization: 150, value: 1}}}
        - {type: ContainerResource, containerResource: {name: cpu, container: memcached, target: *utilization}}
        - {type: ContainerResource, containerResource: {name: memory, container: memcached, target: {type: AverageValue, averageValue: 1}}}
    - enabled: true
      maxReplicas: 100
      metrics:
        - {type: Pods, pods: {metric: &metric {name: hits, selector: *selector}, target: &all {type: Value, value: 1, averageValue: 1k, averageUtilization: 1}}}
        - {type: Object, object: {metric: *metric, target: *all, describedObject: {apiVersion: apps/v1, kind: Deployment, name: shop}}}
        - {type: External, external: {metric: *metric, target: {type: Value, value: 500m, averageUtilization: 1}}}
        - {type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 30}}}
  service.annotations:
    - {Example.com/note: any text}
    - {service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: Auto}
  nodeSelector: [{pool: cache, example.com/ssd: ""}]
  tolerations:
    - [{operator: Exists}, {key: a, value: b}]
    - [{key: example.com/a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 30}]
  nodeAffinity:
    - requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - &term
            matchExpressions: [{key: pool, operator: In, values: [a, b]}, {key: cores, operator: Gt, values: ["8"]}]
            matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
    - preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: *term}]
  imagePullSecrets: [[{name: registry}, {name: mirror.example}]]
  priorityClassName: [system-cluster-critical]
  podLabels: [{team: a, app.kubernetes.io/name: memcached}]
  podAnnotations:
    - {example.com/note: text, controller.kubernetes.io/pod-deletion-cost: "-5"}
    - {container.apparmor.security.beta.kubernetes.io/memcached: localhost/cache}
    - {seccomp.security.alpha.kubernetes.io/pod: runtime/default, container.seccomp.security.alpha.kubernetes.io/memcached: runtime/default}

# What a slip puts in place of a valid value, or of a key.
integers: [-1, 0, 1, 2, 3, 65, 100, 101, 1801, 3601, 2147483647, 2147483648]
quantities: [-1, 0, 1, 0.5, "0.5", 1m, 100u, 1500m, 3Mi, 3Gi, 1e3, "1e3", 1GB, Mi, "", 8E]
texts: [
  "", " ", a, A, a b, "a ", -a, a.b, a_b, a/b, a/b/c, /a, a/../b, "..", a%b, é, 1a, "0", "2", "+2", "007", 0%, 100%, 101%, 1.5%,
  aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,
  30s, 1d, 1.5s, 1s1m, 10.0.0.0/8, 10.1.2.3/16, 010.0.0.0/08, 10.0.0.0/33, 10.0.0.1, "2001:db8::/32", cpu, memory, hugepages-1Gi,
  hugepages-x, example.com/gpu, kubernetes.io/a, requests.example.com/a, team, tier, zone, exporter, CAP_SYS_ADMIN, 'a\b\c', '\a',
  unconfined, localhost/, kubernetes.io/config.mirror, scheduler.alpha.kubernetes.io/tolerations,
  container.apparmor.security.beta.kubernetes.io/exporter, service.beta.kubernetes.io/load-balancer-source-ranges,
]

# Flags by letter and long name, each with values good and bad. One without values takes none.
flags:
  - [m, memory-limit, ["2", "20", "128", "128mb", 1g, abc, "0"]]
  - [c, conn-limit, ["27", "99", "2000", "0"]]
  - [t, threads, ["1", "6", "70", "0", "300"]]
  - [I, max-item-size, [2m, 2M, 512K, "1048576", "1000", 1g, "5m ", 64m, 2048m]]
  - [p, port, ["11211", "11311", "0", "70000"]]
  - [U, udp-port, ["0", "11211", "5000"]]
  - [l, listen, [0.0.0.0, "*", "*:11211,*:11212", 127.0.0.1, "0.0.0.0,::", "0.0.0.0;127.0.0.1:99", "*,127.0.0.1", "0.0.0.0,*", 192.0.2.1,
      "notls:*", "mtls:*", "btls:*", "proto[ascii]:*", "tag[a]:*", "tag[waytoolong]:*", "*:x", "*:11213", ""]]
  - [B, protocol, [auto, ascii, binary, text]]
  - [u, user, ["11211", root]]
  - [f, slab-growth-factor, ["1.1", "2", "1", x]]
  - ["n", slab-min-size, ["1", "200", "0"]]
  - [R, max-reqs-per-event, ["40", "0"]]
  - [b, listen-backlog, ["16", x]]
  - ["N", napi-ids, ["0", "200"]]
  - [P, pidfile, [/dev/shm/pid, /nowhere/pid]]
  - [e, memory-file, [/dev/shm/memory, /nowhere/memory]]
  - [a, unix-mask, ["0700"]]
  - [s, unix-socket, [/dev/shm/socket]]
  - ["Y", auth-file, [/etc/memcached/sasl/password-file, /nowhere/users]]
  - [Z, enable-ssl]
  - [v, verbose]
  - [L, enable-largepages]
  - [M, disable-evictions]
  - [A, enable-shutdown]
  - [C, disable-cas]
  - [F, disable-flush-all]
  - [X, disable-dumping]
  - [W, disable-watch]
  - [d, daemon]
  - [h, help]
  - [V, version]
  - [x, max-memory]
options: [
  modern, no_modern, "modern,", "modern,,track_sizes", "modern, track_sizes", modern=1, "", lru_crawlr, maxconns_fast, no_hashexpand, track_sizes,
  slab_reassign, no_slab_reassign, slab_automove, slab_automove=1, slab_automove=3, no_slab_automove, lru_crawler, no_lru_crawler, lru_maintainer,
  no_lru_maintainer, inline_ascii_resp, no_chunked_items, no_drop_privileges, resp_obj_mem_limit=x, hashpower, hashpower=11, hashpower=12,
  hashpower=13, hashpower=15, hashpower=20, hashpower=33, hash_algorithm=xxh3, hash_algorithm=md5, slab_automove_ratio=0.5, slab_automove_ratio=2,
  slab_automove_window=2, slab_automove_window=30, slab_automove_freeratio=0.1, slab_automove_freeratio=x, slab_sizes=100-200-4000, slab_sizes=200-100,
  slab_sizes=10-200, slab_chunk_max=1024, slab_chunk_max=262144, slab_chunk_max=1000, slab_chunk_max=16, tail_repair_time=9, tail_repair_time=10, lru_crawler_sleep=100,
  lru_crawler_sleep=-1, lru_crawler_tocrawl=5, lru_crawler_tocrawl=5x, watcher_logbuf_size=512, worker_logbuf_size=128, worker_logbuf_size=32, read_buf_mem_limit=64,
  read_buf_mem_limit=-1, hot_lru_pct=40, hot_lru_pct=41, warm_lru_pct=10, warm_lru_pct=80, hot_max_factor=0.5, warm_max_factor=0, temporary_ttl=30,
  idle_timeout=60, idle_timeout, ssl_verify_mode=0, ssl_verify_mode=4, ssl_min_version=2, ssl_min_version=9, ssl_session_cache, ssl_wbuf_size=32, 
  ssl_keyformat=1, ssl_keyformat=2, ssl_ciphers=HIGH, ssl_ciphers=strong,
  ssl_ciphers=TLSv1.3, ssl_ciphers=ECDHE-RSA-AES128-GCM, "ssl_ciphers=EECDH+AESGCM:!aNULL", lru_crawler_tocrawl=99999999999999999999,
  "ext_path=/dev/shm/store:512m:default", "ext_path=/dev/shm/store:512m:compact", ssl_key=/etc/memcached/tls/tls.crt, ssl_ca_cert=/etc/memcached/tls/ca.crt,
  "ext_path=/dev/shm/store:512m", "ext_path=/dev/shm/store", "ext_path=/nowhere/store:1g", "ext_path=/dev/shm/store:1g,ext_wbuf_size=6",
  "ext_path=/dev/shm/store:1g,ext_page_size=16,ext_wbuf_size=8,ext_threads=2", ext_item_size=512, ext_max_frag=0.9, ext_threads=x,
]
strays: [foo, "", "-", "--", "-v -v", "-M ", "-m 128 -c 99", --verbose=3, --disable-cas=1, --mem=1, "-D:", -R]
