# The children of the cache in takeover.rs, as the Go operator v0.4.0 creates them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
  labels: &versioned
    app.kubernetes.io/name: memcached
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/version: "1.6"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: memcached
      app.kubernetes.io/instance: cache
      app.kubernetes.io/managed-by: memcached-operator
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template:
    metadata:
      labels: *versioned
      annotations:
        memcached.c5c3.io/restart-trigger: monday
        memcached.c5c3.io/secret-hash: c9e472dc9c156c850a23dc8c10a85cb4baa8a542d3bdd315fa2fe65413f3d4d0
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: memcached, app.kubernetes.io/instance: cache}
      terminationGracePeriodSeconds: 30
      securityContext: {runAsUser: 11211}
      containers:
        - name: memcached
          image: memcached:1.6
          args: ["-m", "64", "-c", "1024", "-t", "4", "-I", "1m", "-v", "-Y", /etc/memcached/sasl/password-file, "-o", modern]
          resources: {requests: {cpu: 100m}, limits: {memory: 256Mi}}
          ports: [{name: memcached, containerPort: 11211, protocol: TCP}]
          livenessProbe: {tcpSocket: {port: memcached}, initialDelaySeconds: 10, periodSeconds: 10}
          readinessProbe: {tcpSocket: {port: memcached}, initialDelaySeconds: 5, periodSeconds: 5}
          lifecycle: {preStop: {exec: {command: [sleep, "10"]}}}
          volumeMounts: [{name: sasl-credentials, mountPath: /etc/memcached/sasl, readOnly: true}]
        - name: exporter
          image: prom/memcached-exporter:v0.15.4
          ports: [{name: metrics, containerPort: 9150, protocol: TCP}]
      volumes:
        - name: sasl-credentials
          secret: {secretName: login, items: [{key: password-file, path: password-file}]}
---
apiVersion: v1
kind: Service
metadata:
  name: cache
  annotations: {team: shop}
  labels: &labels
    app.kubernetes.io/name: memcached
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
spec:
  clusterIP: None
  selector: *labels
  ports:
    - {name: memcached, port: 11211, targetPort: memcached, protocol: TCP}
    - {name: metrics, port: 9150, targetPort: metrics, protocol: TCP}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cache
  labels: &labels
    app.kubernetes.io/name: memcached
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
spec:
  minAvailable: 1
  selector: {matchLabels: *labels}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cache
  labels: &labels
    app.kubernetes.io/name: memcached
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
spec:
  podSelector: {matchLabels: *labels}
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: 11211}, {protocol: TCP, port: 9150}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: cache
  labels:
    app.kubernetes.io/name: memcached
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    release: main
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: memcached
      app.kubernetes.io/instance: cache
      app.kubernetes.io/managed-by: memcached-operator
  namespaceSelector: {matchNames: [NAMESPACE]}
  endpoints: [{port: metrics, interval: 30s, scrapeTimeout: 10s}]
