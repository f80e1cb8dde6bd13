apiVersion: memcached.c5c3.io/v1alpha1
kind: Memcached
metadata:
  name: cache
