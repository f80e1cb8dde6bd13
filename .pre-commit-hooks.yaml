- id: memwarden
  name: memwarden check
  description: Reports what admission would say about Memcached manifests
  entry: memwarden check
  language: system
  types_or: [yaml, json]
  require_serial: true

- id: memwarden-fix
  name: memwarden fix
  description: Applies the safe fixes to Memcached manifests, and reports what is left
  entry: memwarden fix
  language: system
  types_or: [yaml, json]
  require_serial: true
