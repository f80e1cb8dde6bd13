apiVersion: v1
kind: Service
metadata:
  name: cache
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
  selector:
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
  labels:
    app.kubernetes.io/instance: cache
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
    app.kubernetes.io/version: "1.6"
spec:
  replicas: 1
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
