apiVersion: v2
name: memwarden
description: Runs memcached on Kubernetes from Memcached resources
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [memcached, cache, operator]
