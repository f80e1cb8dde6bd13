apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cache
  namespace: shop
  labels:
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
spec:
  ingress:
    - ports:
        - port: 11211
          protocol: TCP
        - port: 9150
          protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: cache
      app.kubernetes.io/managed-by: memcached-operator
      app.kubernetes.io/name: memcached
  policyTypes:
    - Ingress
---
apiVersion: v1
kind: Service
metadata:
  name: cache
  namespace: shop
  labels:
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
spec:
  clusterIP: None
  ports:
    - name: memcached
      port: 11211
      protocol: TCP
      targetPort: memcached
    - name: metrics
      port: 9150
      protocol: TCP
      targetPort: metrics
  selector:
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
  namespace: shop
  labels:
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
    app.kubernetes.io/version: "1.6"
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/instance: cache
      app.kubernetes.io/managed-by: memcached-operator
      app.kubernetes.io/name: memcached
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: cache
        app.kubernetes.io/managed-by: memcached-operator
        app.kubernetes.io/name: memcached
        app.kubernetes.io/version: "1.6"
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: cache
                    app.kubernetes.io/name: memcached
                topologyKey: kubernetes.io/hostname
              weight: 100
      containers:
        - name: memcached
          image: memcached:1.6
          args:
            - -m
            - "64"
            - -c
            - "1024"
            - -t
            - "4"
            - -I
            - 1m
          livenessProbe:
            initialDelaySeconds: 10
            periodSeconds: 10
            tcpSocket:
              port: memcached
          ports:
            - name: memcached
              containerPort: 11211
              protocol: TCP
          readinessProbe:
            initialDelaySeconds: 5
            periodSeconds: 5
            tcpSocket:
              port: memcached
        - name: exporter
          image: prom/memcached-exporter:v0.15.4
          ports:
            - name: metrics
              containerPort: 9150
              protocol: TCP
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cache
  namespace: shop
  labels:
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app.kubernetes.io/instance: cache
      app.kubernetes.io/managed-by: memcached-operator
      app.kubernetes.io/name: memcached
  unhealthyPodEvictionPolicy: AlwaysAllow
