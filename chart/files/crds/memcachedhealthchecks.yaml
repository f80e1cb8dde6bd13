# Generated from the core by operator/tests/chart/generated.rs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memcachedhealthchecks.memcached.c5c3.io
spec:
  group: memcached.c5c3.io
  names:
    kind: MemcachedHealthCheck
    listKind: MemcachedHealthCheckList
    plural: memcachedhealthchecks
    singular: memcachedhealthcheck
  scope: Namespaced
  versions:
    - name: v1beta1
      additionalPrinterColumns:
        - name: Memcached
          type: string
          jsonPath: .spec.memcachedName
        - name: MaxUnhealthy
          type: string
          jsonPath: .spec.maxUnhealthy
        - name: ExpectedPods
          type: integer
          jsonPath: .status.expectedPods
        - name: CurrentHealthy
          type: integer
          jsonPath: .status.currentHealthy
        - name: RemediationsAllowed
          type: integer
          jsonPath: .status.remediationsAllowed
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Evicts the pods of a cache that are unhealthy, or whose node is.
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
                maxUnhealthy:
                  anyOf:
                    - type: integer
                    - type: string
                  default: 100%
                  description: With more unhealthy pods than this, none is evicted. A number, or a percentage that is rounded down.
                  x-kubernetes-int-or-string: true
                memcachedName:
                  type: string
                  description: The cache whose pods are checked, in the same namespace. It can't be changed.
                  x-kubernetes-validations:
                    - message: field is immutable
                      rule: self == oldSelf
                podStartupTimeout:
                  anyOf:
                    - type: integer
                    - type: string
                  default: 10m
                  description: "How long a new pod has to become ready: at least 30s, or 0 for no limit."
                  x-kubernetes-int-or-string: true
                selector:
                  type: object
                  description: Narrows the check to some of that cache's pods.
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
                unhealthyConditions:
                  type: array
                  default:
                    - type: Ready
                      status: Unknown
                      timeout: 60s
                    - type: Ready
                      status: "False"
                      timeout: 60s
                  description: Conditions of a pod's node that make the pod unhealthy.
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: The condition's type, such as `Ready` or `KernelDeadlock`.
                      status:
                        type: string
                        description: The unhealthy status. In YAML, "True" and "False" need their quotes.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      timeout:
                        anyOf:
                          - type: integer
                          - type: string
                        description: How long it must have lasted, such as `300s` or `5m`.
                        x-kubernetes-int-or-string: true
                    required:
                      - type
                      - status
                      - timeout
                unhealthyPodConditions:
                  type: array
                  description: Conditions of a pod that make it unhealthy.
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: The condition's type, such as `Ready` or `KernelDeadlock`.
                      status:
                        type: string
                        description: The unhealthy status. In YAML, "True" and "False" need their quotes.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      timeout:
                        anyOf:
                          - type: integer
                          - type: string
                        description: How long it must have lasted, such as `300s` or `5m`.
                        x-kubernetes-int-or-string: true
                    required:
                      - type
                      - status
                      - timeout
              required:
                - memcachedName
            status:
              type: object
              description: What the operator last saw.
              properties:
                conditions:
                  type: array
                  description: RemediationAllowed.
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
                currentHealthy:
                  type: integer
                  description: The number of healthy ones.
                  format: int32
                evictions:
                  type: array
                  description: Recent evictions, from which the check knows when to back off.
                  items:
                    type: object
                    properties:
                      attempt:
                        type: integer
                        description: Its number in a row of evictions that haven't helped.
                        format: int32
                      node:
                        type: string
                        description: Its node.
                      pod:
                        type: string
                        description: The evicted pod.
                      replacement:
                        type: string
                        description: The pod that replaced it.
                      time:
                        type: string
                        description: When it was evicted.
                expectedPods:
                  type: integer
                  description: The number of pods that are checked.
                  format: int32
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                  format: int64
                remediationsAllowed:
                  type: integer
                  description: How many more may be unhealthy before evictions stop.
                  format: int32
                targets:
                  type: array
                  description: The names of the pods that are checked.
                  items:
                    type: string
          required:
            - spec
      served: true
      storage: true
      subresources:
        status: {}
