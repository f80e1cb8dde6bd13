apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sessions
  namespace: shop
  labels:
    app.kubernetes.io/instance: sessions
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
  ownerReferences:
    - apiVersion: memcached.c5c3.io/v1beta1
      kind: Memcached
      name: sessions
      blockOwnerDeletion: true
      controller: true
      uid: 5b3f2f0e-6f0c-4f55-9d53-0d6c1c1f7a10
spec:
  ingress:
    - from:
        - podSelector: {}
      ports:
        - port: 11211
          protocol: TCP
        - port: 11212
          protocol: TCP
        - port: 9150
          protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: sessions
      app.kubernetes.io/managed-by: memcached-operator
      app.kubernetes.io/name: memcached
  policyTypes:
    - Ingress
---
apiVersion: v1
kind: Service
metadata:
  name: sessions
  namespace: shop
  annotations:
    example.com/owner: shop
  labels:
    app.kubernetes.io/instance: sessions
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
  ownerReferences:
    - apiVersion: memcached.c5c3.io/v1beta1
      kind: Memcached
      name: sessions
      blockOwnerDeletion: true
      controller: true
      uid: 5b3f2f0e-6f0c-4f55-9d53-0d6c1c1f7a10
spec:
  clusterIP: None
  ports:
    - name: memcached
      port: 11211
      protocol: TCP
      targetPort: memcached
    - name: memcached-tls
      port: 11212
      protocol: TCP
      targetPort: memcached-tls
    - name: metrics
      port: 9150
      protocol: TCP
      targetPort: metrics
  selector:
    app.kubernetes.io/instance: sessions
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sessions
  namespace: shop
  labels:
    app.kubernetes.io/instance: sessions
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
    app.kubernetes.io/version: "1.6.45"
  ownerReferences:
    - apiVersion: memcached.c5c3.io/v1beta1
      kind: Memcached
      name: sessions
      blockOwnerDeletion: true
      controller: true
      uid: 5b3f2f0e-6f0c-4f55-9d53-0d6c1c1f7a10
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: sessions
      app.kubernetes.io/managed-by: memcached-operator
      app.kubernetes.io/name: memcached
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 1
  template:
    metadata:
      annotations:
        example.com/note: text
        memcached.c5c3.io/restart-trigger: "2"
        memcached.c5c3.io/secret-hash: 0123abcd
      labels:
        app.kubernetes.io/instance: sessions
        app.kubernetes.io/managed-by: memcached-operator
        app.kubernetes.io/name: memcached
        app.kubernetes.io/version: "1.6.45"
        team: shop
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - preference:
                matchExpressions:
                  - key: ssd
                    operator: Exists
              weight: 1
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/instance: sessions
                  app.kubernetes.io/name: memcached
              topologyKey: kubernetes.io/hostname
      containers:
        - name: memcached
          image: memcached:1.6.45
          args:
            - -m
            - "512"
            - -c
            - "2048"
            - -t
            - "8"
            - -I
            - 2m
            - -vv
            - -Y
            - /etc/memcached/sasl/password-file
            - -Z
            - -o
            - ssl_chain_cert=/etc/memcached/tls/tls.crt
            - -o
            - ssl_key=/etc/memcached/tls/tls.key
            - -o
            - ssl_ca_cert=/etc/memcached/tls/ca.crt
            - -o
            - ssl_verify_mode=2
            - -l
            - "*:11211,*:11212,notls:127.0.0.1:11213"
            - -o
            - modern
          lifecycle:
            preStop:
              exec:
                command:
                  - sleep
                  - "10"
          livenessProbe:
            initialDelaySeconds: 10
            periodSeconds: 10
            tcpSocket:
              port: memcached
          ports:
            - name: memcached
              containerPort: 11211
              protocol: TCP
            - name: memcached-tls
              containerPort: 11212
              protocol: TCP
          readinessProbe:
            initialDelaySeconds: 5
            periodSeconds: 5
            tcpSocket:
              port: memcached
          resources:
            limits:
              memory: "805306368"
            requests:
              cpu: 250m
              memory: 768Mi
          securityContext:
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: sasl-credentials
              mountPath: /etc/memcached/sasl
              readOnly: true
            - name: tls-certificates
              mountPath: /etc/memcached/tls
              readOnly: true
        - name: exporter
          image: prom/memcached-exporter:v0.15.4
          args:
            - --memcached.address=127.0.0.1:11213
          ports:
            - name: metrics
              containerPort: 9150
              protocol: TCP
          resources:
            requests:
              cpu: 10m
          securityContext:
            readOnlyRootFilesystem: true
      imagePullSecrets:
        - name: registry
      nodeSelector:
        pool: cache
      priorityClassName: high
      securityContext:
        runAsUser: 11211
      terminationGracePeriodSeconds: 30
      tolerations:
        - key: cache
          operator: Exists
      topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/instance: sessions
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
      volumes:
        - name: sasl-credentials
          secret:
            items:
              - key: password-file
                path: password-file
            secretName: users
        - name: tls-certificates
          secret:
            items:
              - key: tls.crt
                path: tls.crt
              - key: tls.key
                path: tls.key
              - key: ca.crt
                path: ca.crt
            secretName: sessions-tls
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sessions
  namespace: shop
  labels:
    app.kubernetes.io/instance: sessions
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
  ownerReferences:
    - apiVersion: memcached.c5c3.io/v1beta1
      kind: Memcached
      name: sessions
      blockOwnerDeletion: true
      controller: true
      uid: 5b3f2f0e-6f0c-4f55-9d53-0d6c1c1f7a10
spec:
  maxUnavailable: 25%
  selector:
    matchLabels:
      app.kubernetes.io/instance: sessions
      app.kubernetes.io/managed-by: memcached-operator
      app.kubernetes.io/name: memcached
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sessions
  namespace: shop
  labels:
    app.kubernetes.io/instance: sessions
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
  ownerReferences:
    - apiVersion: memcached.c5c3.io/v1beta1
      kind: Memcached
      name: sessions
      blockOwnerDeletion: true
      controller: true
      uid: 5b3f2f0e-6f0c-4f55-9d53-0d6c1c1f7a10
spec:
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 300
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
  minReplicas: 2
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: sessions
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sessions
  namespace: shop
  labels:
    app.kubernetes.io/instance: sessions
    app.kubernetes.io/managed-by: memcached-operator
    app.kubernetes.io/name: memcached
    release: prometheus
  ownerReferences:
    - apiVersion: memcached.c5c3.io/v1beta1
      kind: Memcached
      name: sessions
      blockOwnerDeletion: true
      controller: true
      uid: 5b3f2f0e-6f0c-4f55-9d53-0d6c1c1f7a10
spec:
  endpoints:
    - interval: 30s
      port: metrics
      scrapeTimeout: 10s
  namespaceSelector:
    matchNames:
      - shop
  selector:
    matchLabels:
      app.kubernetes.io/instance: sessions
      app.kubernetes.io/managed-by: memcached-operator
      app.kubernetes.io/name: memcached
