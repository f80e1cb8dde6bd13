//! Why a cache misbehaves.
