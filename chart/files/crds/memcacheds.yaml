# Generated from the core by operator/tests/chart/generated.rs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memcacheds.memcached.c5c3.io
spec:
  group: memcached.c5c3.io
  names:
    kind: Memcached
    listKind: MemcachedList
    plural: memcacheds
    singular: memcached
  scope: Namespaced
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Replicas
          type: integer
          jsonPath: .spec.replicas
        - name: Ready
          type: integer
          jsonPath: .status.readyReplicas
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Problem
          type: string
          jsonPath: .status.problems[0].reason
      schema:
        openAPIV3Schema:
          type: object
          description: "A memcached cache: its pods, its Service and what guards and watches them."
          properties:
            apiVersion:
              type: string
              description: The API group and version.
            kind:
              type: string
              description: The kind of resource.
            metadata:
              type: object
            spec:
              type: object
              description: What you want.
              properties:
                image:
                  type: string
                  default: memcached:1.6
                  description: The memcached image.
                autoscaling:
                  type: object
                  description: A HorizontalPodAutoscaler in place of a fixed number of pods.
                  properties:
                    enabled:
                      type: boolean
                      description: Let a HorizontalPodAutoscaler choose the number of pods.
                    behavior:
                      type: object
                      description: How fast to scale. If absent, pods are removed only after five quiet minutes.
                      properties:
                        scaleDown:
                          type: object
                          description: How fast pods are removed, and their items with them.
                          properties:
                            policies:
                              type: array
                              description: Limits on the rate of change.
                              items:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    description: The unit of the value.
                                  periodSeconds:
                                    type: integer
                                    description: The length of the period.
                                    format: int32
                                  value:
                                    type: integer
                                    description: The largest change in one period.
                                    format: int32
                                required:
                                  - type
                                  - value
                                  - periodSeconds
                            selectPolicy:
                              type: string
                              description: Which of several policies wins.
                            stabilizationWindowSeconds:
                              type: integer
                              description: How long a need must last before it is acted on.
                              format: int32
                            tolerance:
                              anyOf:
                                - type: integer
                                - type: string
                              description: How far a metric may stray from its target, such as `50m` for 5%.
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                        scaleUp:
                          type: object
                          description: How fast pods are added.
                          properties:
                            policies:
                              type: array
                              description: Limits on the rate of change.
                              items:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    description: The unit of the value.
                                  periodSeconds:
                                    type: integer
                                    description: The length of the period.
                                    format: int32
                                  value:
                                    type: integer
                                    description: The largest change in one period.
                                    format: int32
                                required:
                                  - type
                                  - value
                                  - periodSeconds
                            selectPolicy:
                              type: string
                              description: Which of several policies wins.
                            stabilizationWindowSeconds:
                              type: integer
                              description: How long a need must last before it is acted on.
                              format: int32
                            tolerance:
                              anyOf:
                                - type: integer
                                - type: string
                              description: How far a metric may stray from its target, such as `50m` for 5%.
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                    maxReplicas:
                      type: integer
                      description: The most pods.
                      format: int32
                      minimum: 1
                    metrics:
                      type: array
                      description: What to scale on. CPU at 80% of its request if empty.
                      items:
                        type: object
                        properties:
                          type:
                            type: string
                            description: Which one of the other fields describes the metric.
                          containerResource:
                            type: object
                            description: CPU or memory of one container.
                            properties:
                              name:
                                type: string
                                description: "`cpu` or `memory`."
                              container:
                                type: string
                                description: "`memcached` or `exporter`."
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - name
                              - container
                              - target
                          external:
                            type: object
                            description: A metric from outside the cluster.
                            properties:
                              metric:
                                type: object
                                description: The metric.
                                properties:
                                  name:
                                    type: string
                                    description: Its name.
                                  selector:
                                    type: object
                                    description: Narrows it by its labels.
                                    properties:
                                      matchExpressions:
                                        type: array
                                        description: Conditions on labels that must all hold.
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                              description: The label.
                                            operator:
                                              type: string
                                              description: How it is compared.
                                            values:
                                              type: array
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                          required:
                                            - key
                                            - operator
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must all be present.
                                    x-kubernetes-map-type: atomic
                                required:
                                  - name
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - metric
                              - target
                          object:
                            type: object
                            description: A custom metric of another object.
                            properties:
                              describedObject:
                                type: object
                                description: The object that the metric describes.
                                properties:
                                  apiVersion:
                                    type: string
                                    description: Its API version.
                                  kind:
                                    type: string
                                    description: Its kind.
                                  name:
                                    type: string
                                    description: Its name.
                                required:
                                  - kind
                                  - name
                              metric:
                                type: object
                                description: The metric.
                                properties:
                                  name:
                                    type: string
                                    description: Its name.
                                  selector:
                                    type: object
                                    description: Narrows it by its labels.
                                    properties:
                                      matchExpressions:
                                        type: array
                                        description: Conditions on labels that must all hold.
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                              description: The label.
                                            operator:
                                              type: string
                                              description: How it is compared.
                                            values:
                                              type: array
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                          required:
                                            - key
                                            - operator
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must all be present.
                                    x-kubernetes-map-type: atomic
                                required:
                                  - name
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - describedObject
                              - metric
                              - target
                          pods:
                            type: object
                            description: A custom metric of each pod.
                            properties:
                              metric:
                                type: object
                                description: The metric.
                                properties:
                                  name:
                                    type: string
                                    description: Its name.
                                  selector:
                                    type: object
                                    description: Narrows it by its labels.
                                    properties:
                                      matchExpressions:
                                        type: array
                                        description: Conditions on labels that must all hold.
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                              description: The label.
                                            operator:
                                              type: string
                                              description: How it is compared.
                                            values:
                                              type: array
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                          required:
                                            - key
                                            - operator
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must all be present.
                                    x-kubernetes-map-type: atomic
                                required:
                                  - name
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - metric
                              - target
                          resource:
                            type: object
                            description: CPU or memory, summed over a pod's containers.
                            properties:
                              name:
                                type: string
                                description: "`cpu` or `memory`."
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - name
                              - target
                        required:
                          - type
                    minReplicas:
                      type: integer
                      description: The fewest pods. One if absent.
                      format: int32
                      minimum: 1
                highAvailability:
                  type: object
                  description: How the cache survives the loss of a node, and maintenance.
                  properties:
                    antiAffinityPreset:
                      type: string
                      default: soft
                      description: "`soft` prefers a node of its own for each pod, and `hard` requires one."
                      enum:
                        - soft
                        - hard
                    gracefulShutdown:
                      type: object
                      description: A pause before a pod stops, in which clients move away from it.
                      properties:
                        enabled:
                          type: boolean
                          description: Keep serving for a while after a pod is told to stop.
                        preStopDelaySeconds:
                          type: integer
                          default: 10
                          description: How long it keeps serving.
                          format: int32
                          maximum: 300
                          minimum: 1
                        terminationGracePeriodSeconds:
                          type: integer
                          default: 30
                          description: When it is killed. This must be longer than the delay.
                          format: int64
                          maximum: 600
                          minimum: 1
                    podDisruptionBudget:
                      type: object
                      description: How many pods a node drain may take at once.
                      properties:
                        enabled:
                          type: boolean
                          description: Create a PodDisruptionBudget. It takes one of minAvailable and maxUnavailable.
                        maxUnavailable:
                          anyOf:
                            - type: integer
                            - type: string
                          description: The pods that may be away, as a number or a percentage.
                          x-kubernetes-int-or-string: true
                        minAvailable:
                          anyOf:
                            - type: integer
                            - type: string
                          description: The pods that must stay, as a number or a percentage.
                          x-kubernetes-int-or-string: true
                    topologySpreadConstraints:
                      type: array
                      description: How evenly the pods are spread over zones or nodes.
                      items:
                        type: object
                        properties:
                          labelSelector:
                            type: object
                            description: The pods that are counted. It should select this cache's.
                            properties:
                              matchExpressions:
                                type: array
                                description: Conditions on labels that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The label.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The values for In and NotIn.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Labels that must all be present.
                            x-kubernetes-map-type: atomic
                          matchLabelKeys:
                            type: array
                            description: Count only pods that share these labels with the new one.
                            items:
                              type: string
                          maxSkew:
                            type: integer
                            description: How many more pods one domain may have than another.
                            format: int32
                          minDomains:
                            type: integer
                            description: The fewest domains to spread over. Only with DoNotSchedule.
                            format: int32
                          nodeAffinityPolicy:
                            type: string
                            description: Whether nodes outside the pod's affinity are left out of the count.
                          nodeTaintsPolicy:
                            type: string
                            description: Whether nodes with taints that aren't tolerated are left out.
                          topologyKey:
                            type: string
                            description: The node label that names a domain, such as `topology.kubernetes.io/zone`.
                          whenUnsatisfiable:
                            type: string
                            description: Whether a pod that would exceed the skew waits or is placed anyway.
                        required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                imagePullSecrets:
                  type: array
                  description: Secrets with credentials for a private registry.
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The name of a Secret in the same namespace.
                memcached:
                  type: object
                  description: The server's own settings.
                  properties:
                    extraArgs:
                      type: array
                      description: More arguments, one to an item. They come last, and so override the fields above.
                      items:
                        type: string
                    maxConnections:
                      type: integer
                      default: 1024
                      description: Open connections in each pod (-c). Every thread takes five of them for itself.
                      format: int32
                      maximum: 65536
                      minimum: 1
                    maxItemSize:
                      type: string
                      default: 1m
                      description: "The largest item (-I): a multiple of 512k, and at most half of maxMemoryMB."
                      pattern: ^[0-9]+(k|m)$
                    maxMemoryMB:
                      type: integer
                      default: 64
                      description: Memory for items in each pod, in MiB (-m). The process needs more than this.
                      format: int32
                      maximum: 65536
                      minimum: 16
                    threads:
                      type: integer
                      default: 4
                      description: Worker threads (-t).
                      format: int32
                      maximum: 128
                      minimum: 1
                    verbosity:
                      type: integer
                      default: 0
                      description: 1 logs errors and warnings (-v), and 2 every command too (-vv).
                      format: int32
                      maximum: 2
                      minimum: 0
                monitoring:
                  type: object
                  description: Prometheus metrics.
                  properties:
                    enabled:
                      type: boolean
                      description: Run memcached_exporter beside memcached.
                    exporterImage:
                      type: string
                      default: prom/memcached-exporter:v0.15.4
                      description: The exporter's image.
                    exporterResources:
                      type: object
                      description: CPU and memory for the exporter's container.
                      properties:
                        claims:
                          type: array
                          description: Dynamic resource claims. A cache's pod has none to name.
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                description: The name of a claim of the pod.
                              request:
                                type: string
                                description: One request of that claim.
                            required:
                              - name
                        limits:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: What the container may use at most. Above its memory limit it is killed.
                        requests:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: "What the scheduler reserves, such as `cpu: 100m` and `memory: 128Mi`."
                    serviceMonitor:
                      type: object
                      description: A ServiceMonitor for the Prometheus Operator. It is made if this is present, even empty.
                      properties:
                        additionalLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: The labels by which your Prometheus selects ServiceMonitors.
                        interval:
                          type: string
                          default: 30s
                          description: The time between scrapes.
                        scrapeTimeout:
                          type: string
                          default: 10s
                          description: How long a scrape may take. It can't exceed the interval.
                nodeAffinity:
                  type: object
                  description: Nodes that the pods require or prefer.
                  properties:
                    preferredDuringSchedulingIgnoredDuringExecution:
                      type: array
                      description: The nodes that the scheduler tries first.
                      items:
                        type: object
                        properties:
                          preference:
                            type: object
                            description: The nodes to prefer.
                            properties:
                              matchExpressions:
                                type: array
                                description: Conditions on a node's labels that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's label.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The values for In and NotIn, or one integer for Gt and Lt.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                              matchFields:
                                type: array
                                description: Conditions on a node's name that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's field.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The name of one node.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                          weight:
                            type: integer
                            description: How much a match counts.
                            format: int32
                        required:
                          - weight
                          - preference
                    requiredDuringSchedulingIgnoredDuringExecution:
                      type: object
                      description: The nodes that a pod may run on.
                      properties:
                        nodeSelectorTerms:
                          type: array
                          description: A node must match one of these.
                          items:
                            type: object
                            properties:
                              matchExpressions:
                                type: array
                                description: Conditions on a node's labels that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's label.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The values for In and NotIn, or one integer for Gt and Lt.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                              matchFields:
                                type: array
                                description: Conditions on a node's name that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's field.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The name of one node.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                      required:
                        - nodeSelectorTerms
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                  description: Labels that a node must have to run a pod.
                podAnnotations:
                  type: object
                  additionalProperties:
                    type: string
                  description: More annotations for the pods.
                podLabels:
                  type: object
                  additionalProperties:
                    type: string
                  description: More labels for the pods.
                priorityClassName:
                  type: string
                  description: The PriorityClass of the pods.
                replicas:
                  type: integer
                  description: The number of pods. Leave it out with autoscaling.
                  format: int32
                  maximum: 64
                  minimum: 0
                resources:
                  type: object
                  description: CPU and memory for the memcached container.
                  properties:
                    claims:
                      type: array
                      description: Dynamic resource claims. A cache's pod has none to name.
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of a claim of the pod.
                          request:
                            type: string
                            description: One request of that claim.
                        required:
                          - name
                    limits:
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: What the container may use at most. Above its memory limit it is killed.
                    requests:
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: "What the scheduler reserves, such as `cpu: 100m` and `memory: 128Mi`."
                security:
                  type: object
                  description: Logins, encryption, network access and the rights of the processes.
                  properties:
                    containerSecurityContext:
                      type: object
                      description: The security context of both containers. It overrides the pod's.
                      properties:
                        allowPrivilegeEscalation:
                          type: boolean
                          description: Whether a process can gain more rights than its parent.
                        appArmorProfile:
                          type: object
                          description: The AppArmor profile.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        capabilities:
                          type: object
                          description: Linux capabilities.
                          properties:
                            add:
                              type: array
                              description: Capabilities to grant.
                              items:
                                type: string
                            drop:
                              type: array
                              description: Capabilities to take away, or ALL.
                              items:
                                type: string
                        privileged:
                          type: boolean
                          description: Run with every right of the host.
                        procMount:
                          type: string
                          description: How much of /proc is visible.
                        readOnlyRootFilesystem:
                          type: boolean
                          description: Mount the image read-only.
                        runAsGroup:
                          type: integer
                          description: The group id.
                          format: int64
                        runAsNonRoot:
                          type: boolean
                          description: Refuse to start as root. Set runAsUser with it.
                        runAsUser:
                          type: integer
                          description: The user id. The official image's is 11211.
                          format: int64
                        seLinuxOptions:
                          type: object
                          description: The SELinux label.
                          properties:
                            type:
                              type: string
                              description: The SELinux type.
                            level:
                              type: string
                              description: The SELinux level.
                            role:
                              type: string
                              description: The SELinux role.
                            user:
                              type: string
                              description: The SELinux user.
                        seccompProfile:
                          type: object
                          description: The filter on system calls.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        windowsOptions:
                          type: object
                          description: Settings for Windows nodes.
                          properties:
                            gmsaCredentialSpec:
                              type: string
                              description: The content of that spec.
                            gmsaCredentialSpecName:
                              type: string
                              description: The name of a GMSA credential spec.
                            hostProcess:
                              type: boolean
                              description: Run on the host. It needs the host's network, which a cache doesn't use.
                            runAsUserName:
                              type: string
                              description: The Windows user.
                    networkPolicy:
                      type: object
                      description: Who may connect.
                      properties:
                        enabled:
                          type: boolean
                          description: Create a NetworkPolicy that opens only the cache's ports.
                        allowedSources:
                          type: array
                          description: The clients, Prometheus among them. An empty list admits everyone.
                          items:
                            type: object
                            properties:
                              ipBlock:
                                type: object
                                description: Addresses. It can't share an entry with the selectors.
                                properties:
                                  cidr:
                                    type: string
                                    description: A range of addresses, such as `10.0.0.0/16`.
                                  except:
                                    type: array
                                    description: Smaller ranges inside it that stay shut out.
                                    items:
                                      type: string
                                required:
                                  - cidr
                              namespaceSelector:
                                type: object
                                description: Namespaces. Empty means all.
                                properties:
                                  matchExpressions:
                                    type: array
                                    description: Conditions on labels that must all hold.
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          type: string
                                          description: The label.
                                        operator:
                                          type: string
                                          description: How it is compared.
                                        values:
                                          type: array
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                      required:
                                        - key
                                        - operator
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must all be present.
                                x-kubernetes-map-type: atomic
                              podSelector:
                                type: object
                                description: Pods, in the cache's namespace unless namespaceSelector is set. Empty means all.
                                properties:
                                  matchExpressions:
                                    type: array
                                    description: Conditions on labels that must all hold.
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          type: string
                                          description: The label.
                                        operator:
                                          type: string
                                          description: How it is compared.
                                        values:
                                          type: array
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                      required:
                                        - key
                                        - operator
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must all be present.
                                x-kubernetes-map-type: atomic
                    podSecurityContext:
                      type: object
                      description: The security context of the pod.
                      properties:
                        appArmorProfile:
                          type: object
                          description: The AppArmor profile.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        fsGroup:
                          type: integer
                          description: The group that owns mounted volumes.
                          format: int64
                        fsGroupChangePolicy:
                          type: string
                          description: When volumes are given to that group.
                        runAsGroup:
                          type: integer
                          description: The group id.
                          format: int64
                        runAsNonRoot:
                          type: boolean
                          description: Refuse to start as root. Set runAsUser with it.
                        runAsUser:
                          type: integer
                          description: The user id. The official image's is 11211.
                          format: int64
                        seLinuxChangePolicy:
                          type: string
                          description: How volumes get the SELinux label.
                        seLinuxOptions:
                          type: object
                          description: The SELinux label.
                          properties:
                            type:
                              type: string
                              description: The SELinux type.
                            level:
                              type: string
                              description: The SELinux level.
                            role:
                              type: string
                              description: The SELinux role.
                            user:
                              type: string
                              description: The SELinux user.
                        seccompProfile:
                          type: object
                          description: The filter on system calls.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        supplementalGroups:
                          type: array
                          description: More groups for the processes.
                          items:
                            type: integer
                            format: int64
                        supplementalGroupsPolicy:
                          type: string
                          description: Whether the image's groups are added.
                        sysctls:
                          type: array
                          description: Kernel parameters for the pod.
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                description: The kernel parameter.
                              value:
                                type: string
                                description: Its value.
                            required:
                              - name
                              - value
                        windowsOptions:
                          type: object
                          description: Settings for Windows nodes.
                          properties:
                            gmsaCredentialSpec:
                              type: string
                              description: The content of that spec.
                            gmsaCredentialSpecName:
                              type: string
                              description: The name of a GMSA credential spec.
                            hostProcess:
                              type: boolean
                              description: Run on the host. It needs the host's network, which a cache doesn't use.
                            runAsUserName:
                              type: string
                              description: The Windows user.
                    sasl:
                      type: object
                      description: A login for clients, in memcached's text protocol (-Y).
                      properties:
                        enabled:
                          type: boolean
                          description: Demand a login.
                        credentialsSecretRef:
                          type: object
                          description: A Secret whose key `password-file` has a line `user:password` for each user.
                          properties:
                            name:
                              type: string
                              description: The name of a Secret in the same namespace.
                    tls:
                      type: object
                      description: Encryption.
                      properties:
                        enabled:
                          type: boolean
                          description: Serve TLS on ports 11211 and 11212.
                        allowPlaintext:
                          type: boolean
                          description: Serve plaintext on port 11211, while clients move to TLS on 11212.
                        certificateSecretRef:
                          type: object
                          description: A Secret with `tls.crt` and `tls.key`, and for client certificates `ca.crt`.
                          properties:
                            name:
                              type: string
                              description: The name of a Secret in the same namespace.
                        enableClientCert:
                          type: boolean
                          description: Refuse clients that have no certificate signed by `ca.crt`.
                service:
                  type: object
                  description: The headless Service in front of the pods.
                  properties:
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations for the Service.
                tolerations:
                  type: array
                  description: Taints of nodes that the pods put up with.
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The taint's key. With Exists, no key means every taint.
                      effect:
                        type: string
                        description: The taint's effect. Every effect if absent.
                      operator:
                        type: string
                        description: Whether the taint's value must match. Equal if absent.
                      tolerationSeconds:
                        type: integer
                        description: How long a pod stays on a node with a NoExecute taint.
                        format: int64
                      value:
                        type: string
                        description: The taint's value, for Equal.
            status:
              type: object
              description: What the operator last saw.
              properties:
                conditions:
                  type: array
                  description: Available, Progressing, Degraded and Ready.
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                      message:
                        type: string
                        description: Why, for people.
                      observedGeneration:
                        type: integer
                        description: The generation that it describes.
                        format: int64
                      reason:
                        type: string
                        description: Why, as one word.
                      status:
                        type: string
                        description: Whether it holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                  format: int64
                problems:
                  type: array
                  description: What keeps the cache from working.
                  items:
                    type: object
                    properties:
                      fix:
                        type: string
                        description: What to do.
                      message:
                        type: string
                        description: The evidence.
                      reason:
                        type: string
                        description: The cause, as one stable word.
                    required:
                      - reason
                      - message
                      - fix
                readyReplicas:
                  type: integer
                  description: The number of ready pods.
                  format: int32
                serverList:
                  type: array
                  description: The address for clients, while the cache is ready.
                  items:
                    type: string
      served: true
      storage: false
      subresources:
        status: {}
    - name: v1beta1
      additionalPrinterColumns:
        - name: Replicas
          type: integer
          jsonPath: .spec.replicas
        - name: Ready
          type: integer
          jsonPath: .status.readyReplicas
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Problem
          type: string
          jsonPath: .status.problems[0].reason
      schema:
        openAPIV3Schema:
          type: object
          description: "A memcached cache: its pods, its Service and what guards and watches them."
          properties:
            apiVersion:
              type: string
              description: The API group and version.
            kind:
              type: string
              description: The kind of resource.
            metadata:
              type: object
            spec:
              type: object
              description: What you want.
              properties:
                image:
                  type: string
                  default: memcached:1.6
                  description: The memcached image.
                autoscaling:
                  type: object
                  description: A HorizontalPodAutoscaler in place of a fixed number of pods.
                  properties:
                    enabled:
                      type: boolean
                      description: Let a HorizontalPodAutoscaler choose the number of pods.
                    behavior:
                      type: object
                      description: How fast to scale. If absent, pods are removed only after five quiet minutes.
                      properties:
                        scaleDown:
                          type: object
                          description: How fast pods are removed, and their items with them.
                          properties:
                            policies:
                              type: array
                              description: Limits on the rate of change.
                              items:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    description: The unit of the value.
                                  periodSeconds:
                                    type: integer
                                    description: The length of the period.
                                    format: int32
                                  value:
                                    type: integer
                                    description: The largest change in one period.
                                    format: int32
                                required:
                                  - type
                                  - value
                                  - periodSeconds
                            selectPolicy:
                              type: string
                              description: Which of several policies wins.
                            stabilizationWindowSeconds:
                              type: integer
                              description: How long a need must last before it is acted on.
                              format: int32
                            tolerance:
                              anyOf:
                                - type: integer
                                - type: string
                              description: How far a metric may stray from its target, such as `50m` for 5%.
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                        scaleUp:
                          type: object
                          description: How fast pods are added.
                          properties:
                            policies:
                              type: array
                              description: Limits on the rate of change.
                              items:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    description: The unit of the value.
                                  periodSeconds:
                                    type: integer
                                    description: The length of the period.
                                    format: int32
                                  value:
                                    type: integer
                                    description: The largest change in one period.
                                    format: int32
                                required:
                                  - type
                                  - value
                                  - periodSeconds
                            selectPolicy:
                              type: string
                              description: Which of several policies wins.
                            stabilizationWindowSeconds:
                              type: integer
                              description: How long a need must last before it is acted on.
                              format: int32
                            tolerance:
                              anyOf:
                                - type: integer
                                - type: string
                              description: How far a metric may stray from its target, such as `50m` for 5%.
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                    maxReplicas:
                      type: integer
                      description: The most pods.
                      format: int32
                      minimum: 1
                    metrics:
                      type: array
                      description: What to scale on. CPU at 80% of its request if empty.
                      items:
                        type: object
                        properties:
                          type:
                            type: string
                            description: Which one of the other fields describes the metric.
                          containerResource:
                            type: object
                            description: CPU or memory of one container.
                            properties:
                              name:
                                type: string
                                description: "`cpu` or `memory`."
                              container:
                                type: string
                                description: "`memcached` or `exporter`."
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - name
                              - container
                              - target
                          external:
                            type: object
                            description: A metric from outside the cluster.
                            properties:
                              metric:
                                type: object
                                description: The metric.
                                properties:
                                  name:
                                    type: string
                                    description: Its name.
                                  selector:
                                    type: object
                                    description: Narrows it by its labels.
                                    properties:
                                      matchExpressions:
                                        type: array
                                        description: Conditions on labels that must all hold.
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                              description: The label.
                                            operator:
                                              type: string
                                              description: How it is compared.
                                            values:
                                              type: array
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                          required:
                                            - key
                                            - operator
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must all be present.
                                    x-kubernetes-map-type: atomic
                                required:
                                  - name
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - metric
                              - target
                          object:
                            type: object
                            description: A custom metric of another object.
                            properties:
                              describedObject:
                                type: object
                                description: The object that the metric describes.
                                properties:
                                  apiVersion:
                                    type: string
                                    description: Its API version.
                                  kind:
                                    type: string
                                    description: Its kind.
                                  name:
                                    type: string
                                    description: Its name.
                                required:
                                  - kind
                                  - name
                              metric:
                                type: object
                                description: The metric.
                                properties:
                                  name:
                                    type: string
                                    description: Its name.
                                  selector:
                                    type: object
                                    description: Narrows it by its labels.
                                    properties:
                                      matchExpressions:
                                        type: array
                                        description: Conditions on labels that must all hold.
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                              description: The label.
                                            operator:
                                              type: string
                                              description: How it is compared.
                                            values:
                                              type: array
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                          required:
                                            - key
                                            - operator
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must all be present.
                                    x-kubernetes-map-type: atomic
                                required:
                                  - name
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - describedObject
                              - metric
                              - target
                          pods:
                            type: object
                            description: A custom metric of each pod.
                            properties:
                              metric:
                                type: object
                                description: The metric.
                                properties:
                                  name:
                                    type: string
                                    description: Its name.
                                  selector:
                                    type: object
                                    description: Narrows it by its labels.
                                    properties:
                                      matchExpressions:
                                        type: array
                                        description: Conditions on labels that must all hold.
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                              description: The label.
                                            operator:
                                              type: string
                                              description: How it is compared.
                                            values:
                                              type: array
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                          required:
                                            - key
                                            - operator
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must all be present.
                                    x-kubernetes-map-type: atomic
                                required:
                                  - name
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - metric
                              - target
                          resource:
                            type: object
                            description: CPU or memory, summed over a pod's containers.
                            properties:
                              name:
                                type: string
                                description: "`cpu` or `memory`."
                              target:
                                type: object
                                description: The level that the autoscaler steers towards.
                                properties:
                                  type:
                                    type: string
                                    description: Which one of the other fields is the target.
                                  averageUtilization:
                                    type: integer
                                    description: A percentage of the request, averaged over the pods.
                                    format: int32
                                  averageValue:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for each pod.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  value:
                                    anyOf:
                                      - type: integer
                                      - type: string
                                    description: A value for the whole cache.
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                required:
                                  - type
                            required:
                              - name
                              - target
                        required:
                          - type
                    minReplicas:
                      type: integer
                      description: The fewest pods. One if absent.
                      format: int32
                      minimum: 1
                highAvailability:
                  type: object
                  description: How the cache survives the loss of a node, and maintenance.
                  properties:
                    antiAffinityPreset:
                      type: string
                      default: soft
                      description: "`soft` prefers a node of its own for each pod, and `hard` requires one."
                      enum:
                        - soft
                        - hard
                    gracefulShutdown:
                      type: object
                      description: A pause before a pod stops, in which clients move away from it.
                      properties:
                        enabled:
                          type: boolean
                          description: Keep serving for a while after a pod is told to stop.
                        preStopDelaySeconds:
                          type: integer
                          default: 10
                          description: How long it keeps serving.
                          format: int32
                          maximum: 300
                          minimum: 1
                        terminationGracePeriodSeconds:
                          type: integer
                          default: 30
                          description: When it is killed. This must be longer than the delay.
                          format: int64
                          maximum: 600
                          minimum: 1
                    podDisruptionBudget:
                      type: object
                      description: How many pods a node drain may take at once.
                      properties:
                        enabled:
                          type: boolean
                          description: Create a PodDisruptionBudget. It takes one of minAvailable and maxUnavailable.
                        maxUnavailable:
                          anyOf:
                            - type: integer
                            - type: string
                          description: The pods that may be away, as a number or a percentage.
                          x-kubernetes-int-or-string: true
                        minAvailable:
                          anyOf:
                            - type: integer
                            - type: string
                          description: The pods that must stay, as a number or a percentage.
                          x-kubernetes-int-or-string: true
                    topologySpreadConstraints:
                      type: array
                      description: How evenly the pods are spread over zones or nodes.
                      items:
                        type: object
                        properties:
                          labelSelector:
                            type: object
                            description: The pods that are counted. It should select this cache's.
                            properties:
                              matchExpressions:
                                type: array
                                description: Conditions on labels that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The label.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The values for In and NotIn.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Labels that must all be present.
                            x-kubernetes-map-type: atomic
                          matchLabelKeys:
                            type: array
                            description: Count only pods that share these labels with the new one.
                            items:
                              type: string
                          maxSkew:
                            type: integer
                            description: How many more pods one domain may have than another.
                            format: int32
                          minDomains:
                            type: integer
                            description: The fewest domains to spread over. Only with DoNotSchedule.
                            format: int32
                          nodeAffinityPolicy:
                            type: string
                            description: Whether nodes outside the pod's affinity are left out of the count.
                          nodeTaintsPolicy:
                            type: string
                            description: Whether nodes with taints that aren't tolerated are left out.
                          topologyKey:
                            type: string
                            description: The node label that names a domain, such as `topology.kubernetes.io/zone`.
                          whenUnsatisfiable:
                            type: string
                            description: Whether a pod that would exceed the skew waits or is placed anyway.
                        required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                imagePullSecrets:
                  type: array
                  description: Secrets with credentials for a private registry.
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The name of a Secret in the same namespace.
                memcached:
                  type: object
                  description: The server's own settings.
                  properties:
                    extraArgs:
                      type: array
                      description: More arguments, one to an item. They come last, and so override the fields above.
                      items:
                        type: string
                    maxConnections:
                      type: integer
                      default: 1024
                      description: Open connections in each pod (-c). Every thread takes five of them for itself.
                      format: int32
                      maximum: 65536
                      minimum: 1
                    maxItemSize:
                      type: string
                      default: 1m
                      description: "The largest item (-I): a multiple of 512k, and at most half of maxMemoryMB."
                      pattern: ^[0-9]+(k|m)$
                    maxMemoryMB:
                      type: integer
                      default: 64
                      description: Memory for items in each pod, in MiB (-m). The process needs more than this.
                      format: int32
                      maximum: 65536
                      minimum: 16
                    threads:
                      type: integer
                      default: 4
                      description: Worker threads (-t).
                      format: int32
                      maximum: 128
                      minimum: 1
                    verbosity:
                      type: integer
                      default: 0
                      description: 1 logs errors and warnings (-v), and 2 every command too (-vv).
                      format: int32
                      maximum: 2
                      minimum: 0
                monitoring:
                  type: object
                  description: Prometheus metrics.
                  properties:
                    enabled:
                      type: boolean
                      description: Run memcached_exporter beside memcached.
                    exporterImage:
                      type: string
                      default: prom/memcached-exporter:v0.15.4
                      description: The exporter's image.
                    exporterResources:
                      type: object
                      description: CPU and memory for the exporter's container.
                      properties:
                        claims:
                          type: array
                          description: Dynamic resource claims. A cache's pod has none to name.
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                description: The name of a claim of the pod.
                              request:
                                type: string
                                description: One request of that claim.
                            required:
                              - name
                        limits:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: What the container may use at most. Above its memory limit it is killed.
                        requests:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: "What the scheduler reserves, such as `cpu: 100m` and `memory: 128Mi`."
                    serviceMonitor:
                      type: object
                      description: A ServiceMonitor for the Prometheus Operator. It is made if this is present, even empty.
                      properties:
                        additionalLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: The labels by which your Prometheus selects ServiceMonitors.
                        interval:
                          type: string
                          default: 30s
                          description: The time between scrapes.
                        scrapeTimeout:
                          type: string
                          default: 10s
                          description: How long a scrape may take. It can't exceed the interval.
                nodeAffinity:
                  type: object
                  description: Nodes that the pods require or prefer.
                  properties:
                    preferredDuringSchedulingIgnoredDuringExecution:
                      type: array
                      description: The nodes that the scheduler tries first.
                      items:
                        type: object
                        properties:
                          preference:
                            type: object
                            description: The nodes to prefer.
                            properties:
                              matchExpressions:
                                type: array
                                description: Conditions on a node's labels that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's label.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The values for In and NotIn, or one integer for Gt and Lt.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                              matchFields:
                                type: array
                                description: Conditions on a node's name that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's field.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The name of one node.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                          weight:
                            type: integer
                            description: How much a match counts.
                            format: int32
                        required:
                          - weight
                          - preference
                    requiredDuringSchedulingIgnoredDuringExecution:
                      type: object
                      description: The nodes that a pod may run on.
                      properties:
                        nodeSelectorTerms:
                          type: array
                          description: A node must match one of these.
                          items:
                            type: object
                            properties:
                              matchExpressions:
                                type: array
                                description: Conditions on a node's labels that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's label.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The values for In and NotIn, or one integer for Gt and Lt.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                              matchFields:
                                type: array
                                description: Conditions on a node's name that must all hold.
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      description: The node's field.
                                    operator:
                                      type: string
                                      description: How it is compared.
                                    values:
                                      type: array
                                      description: The name of one node.
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                      required:
                        - nodeSelectorTerms
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                  description: Labels that a node must have to run a pod.
                podAnnotations:
                  type: object
                  additionalProperties:
                    type: string
                  description: More annotations for the pods.
                podLabels:
                  type: object
                  additionalProperties:
                    type: string
                  description: More labels for the pods.
                priorityClassName:
                  type: string
                  description: The PriorityClass of the pods.
                replicas:
                  type: integer
                  description: The number of pods. Leave it out with autoscaling.
                  format: int32
                  maximum: 64
                  minimum: 0
                resources:
                  type: object
                  description: CPU and memory for the memcached container.
                  properties:
                    claims:
                      type: array
                      description: Dynamic resource claims. A cache's pod has none to name.
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of a claim of the pod.
                          request:
                            type: string
                            description: One request of that claim.
                        required:
                          - name
                    limits:
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: What the container may use at most. Above its memory limit it is killed.
                    requests:
                      type: object
                      additionalProperties:
                        anyOf:
                          - type: integer
                          - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: "What the scheduler reserves, such as `cpu: 100m` and `memory: 128Mi`."
                security:
                  type: object
                  description: Logins, encryption, network access and the rights of the processes.
                  properties:
                    containerSecurityContext:
                      type: object
                      description: The security context of both containers. It overrides the pod's.
                      properties:
                        allowPrivilegeEscalation:
                          type: boolean
                          description: Whether a process can gain more rights than its parent.
                        appArmorProfile:
                          type: object
                          description: The AppArmor profile.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        capabilities:
                          type: object
                          description: Linux capabilities.
                          properties:
                            add:
                              type: array
                              description: Capabilities to grant.
                              items:
                                type: string
                            drop:
                              type: array
                              description: Capabilities to take away, or ALL.
                              items:
                                type: string
                        privileged:
                          type: boolean
                          description: Run with every right of the host.
                        procMount:
                          type: string
                          description: How much of /proc is visible.
                        readOnlyRootFilesystem:
                          type: boolean
                          description: Mount the image read-only.
                        runAsGroup:
                          type: integer
                          description: The group id.
                          format: int64
                        runAsNonRoot:
                          type: boolean
                          description: Refuse to start as root. Set runAsUser with it.
                        runAsUser:
                          type: integer
                          description: The user id. The official image's is 11211.
                          format: int64
                        seLinuxOptions:
                          type: object
                          description: The SELinux label.
                          properties:
                            type:
                              type: string
                              description: The SELinux type.
                            level:
                              type: string
                              description: The SELinux level.
                            role:
                              type: string
                              description: The SELinux role.
                            user:
                              type: string
                              description: The SELinux user.
                        seccompProfile:
                          type: object
                          description: The filter on system calls.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        windowsOptions:
                          type: object
                          description: Settings for Windows nodes.
                          properties:
                            gmsaCredentialSpec:
                              type: string
                              description: The content of that spec.
                            gmsaCredentialSpecName:
                              type: string
                              description: The name of a GMSA credential spec.
                            hostProcess:
                              type: boolean
                              description: Run on the host. It needs the host's network, which a cache doesn't use.
                            runAsUserName:
                              type: string
                              description: The Windows user.
                    networkPolicy:
                      type: object
                      description: Who may connect.
                      properties:
                        enabled:
                          type: boolean
                          description: Create a NetworkPolicy that opens only the cache's ports.
                        allowedSources:
                          type: array
                          description: The clients, Prometheus among them. An empty list admits everyone.
                          items:
                            type: object
                            properties:
                              ipBlock:
                                type: object
                                description: Addresses. It can't share an entry with the selectors.
                                properties:
                                  cidr:
                                    type: string
                                    description: A range of addresses, such as `10.0.0.0/16`.
                                  except:
                                    type: array
                                    description: Smaller ranges inside it that stay shut out.
                                    items:
                                      type: string
                                required:
                                  - cidr
                              namespaceSelector:
                                type: object
                                description: Namespaces. Empty means all.
                                properties:
                                  matchExpressions:
                                    type: array
                                    description: Conditions on labels that must all hold.
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          type: string
                                          description: The label.
                                        operator:
                                          type: string
                                          description: How it is compared.
                                        values:
                                          type: array
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                      required:
                                        - key
                                        - operator
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must all be present.
                                x-kubernetes-map-type: atomic
                              podSelector:
                                type: object
                                description: Pods, in the cache's namespace unless namespaceSelector is set. Empty means all.
                                properties:
                                  matchExpressions:
                                    type: array
                                    description: Conditions on labels that must all hold.
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          type: string
                                          description: The label.
                                        operator:
                                          type: string
                                          description: How it is compared.
                                        values:
                                          type: array
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                      required:
                                        - key
                                        - operator
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must all be present.
                                x-kubernetes-map-type: atomic
                    podSecurityContext:
                      type: object
                      description: The security context of the pod.
                      properties:
                        appArmorProfile:
                          type: object
                          description: The AppArmor profile.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        fsGroup:
                          type: integer
                          description: The group that owns mounted volumes.
                          format: int64
                        fsGroupChangePolicy:
                          type: string
                          description: When volumes are given to that group.
                        runAsGroup:
                          type: integer
                          description: The group id.
                          format: int64
                        runAsNonRoot:
                          type: boolean
                          description: Refuse to start as root. Set runAsUser with it.
                        runAsUser:
                          type: integer
                          description: The user id. The official image's is 11211.
                          format: int64
                        seLinuxChangePolicy:
                          type: string
                          description: How volumes get the SELinux label.
                        seLinuxOptions:
                          type: object
                          description: The SELinux label.
                          properties:
                            type:
                              type: string
                              description: The SELinux type.
                            level:
                              type: string
                              description: The SELinux level.
                            role:
                              type: string
                              description: The SELinux role.
                            user:
                              type: string
                              description: The SELinux user.
                        seccompProfile:
                          type: object
                          description: The filter on system calls.
                          properties:
                            type:
                              type: string
                              description: Where the profile comes from.
                            localhostProfile:
                              type: string
                              description: The profile on the node, for Localhost.
                          required:
                            - type
                        supplementalGroups:
                          type: array
                          description: More groups for the processes.
                          items:
                            type: integer
                            format: int64
                        supplementalGroupsPolicy:
                          type: string
                          description: Whether the image's groups are added.
                        sysctls:
                          type: array
                          description: Kernel parameters for the pod.
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                description: The kernel parameter.
                              value:
                                type: string
                                description: Its value.
                            required:
                              - name
                              - value
                        windowsOptions:
                          type: object
                          description: Settings for Windows nodes.
                          properties:
                            gmsaCredentialSpec:
                              type: string
                              description: The content of that spec.
                            gmsaCredentialSpecName:
                              type: string
                              description: The name of a GMSA credential spec.
                            hostProcess:
                              type: boolean
                              description: Run on the host. It needs the host's network, which a cache doesn't use.
                            runAsUserName:
                              type: string
                              description: The Windows user.
                    sasl:
                      type: object
                      description: A login for clients, in memcached's text protocol (-Y).
                      properties:
                        enabled:
                          type: boolean
                          description: Demand a login.
                        credentialsSecretRef:
                          type: object
                          description: A Secret whose key `password-file` has a line `user:password` for each user.
                          properties:
                            name:
                              type: string
                              description: The name of a Secret in the same namespace.
                    tls:
                      type: object
                      description: Encryption.
                      properties:
                        enabled:
                          type: boolean
                          description: Serve TLS on ports 11211 and 11212.
                        allowPlaintext:
                          type: boolean
                          description: Serve plaintext on port 11211, while clients move to TLS on 11212.
                        certificateSecretRef:
                          type: object
                          description: A Secret with `tls.crt` and `tls.key`, and for client certificates `ca.crt`.
                          properties:
                            name:
                              type: string
                              description: The name of a Secret in the same namespace.
                        enableClientCert:
                          type: boolean
                          description: Refuse clients that have no certificate signed by `ca.crt`.
                service:
                  type: object
                  description: The headless Service in front of the pods.
                  properties:
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations for the Service.
                tolerations:
                  type: array
                  description: Taints of nodes that the pods put up with.
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The taint's key. With Exists, no key means every taint.
                      effect:
                        type: string
                        description: The taint's effect. Every effect if absent.
                      operator:
                        type: string
                        description: Whether the taint's value must match. Equal if absent.
                      tolerationSeconds:
                        type: integer
                        description: How long a pod stays on a node with a NoExecute taint.
                        format: int64
                      value:
                        type: string
                        description: The taint's value, for Equal.
            status:
              type: object
              description: What the operator last saw.
              properties:
                conditions:
                  type: array
                  description: Available, Progressing, Degraded and Ready.
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                      message:
                        type: string
                        description: Why, for people.
                      observedGeneration:
                        type: integer
                        description: The generation that it describes.
                        format: int64
                      reason:
                        type: string
                        description: Why, as one word.
                      status:
                        type: string
                        description: Whether it holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                  format: int64
                problems:
                  type: array
                  description: What keeps the cache from working.
                  items:
                    type: object
                    properties:
                      fix:
                        type: string
                        description: What to do.
                      message:
                        type: string
                        description: The evidence.
                      reason:
                        type: string
                        description: The cause, as one stable word.
                    required:
                      - reason
                      - message
                      - fix
                readyReplicas:
                  type: integer
                  description: The number of ready pods.
                  format: int32
                serverList:
                  type: array
                  description: The address for clients, while the cache is ready.
                  items:
                    type: string
      served: true
      storage: true
      subresources:
        status: {}
