//! Which pods a health check evicts.
