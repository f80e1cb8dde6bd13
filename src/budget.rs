//! How much memory a cache's process needs beyond its items.

use serde::Serialize;
use serde_json::Value;

use crate::memcached::{KIB, MIB};
use crate::view::View;
use crate::{Kind, apply_defaults};

/// The memory of one memcached container, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MemoryBudget {
    /// The memory for items: `maxMemoryMB`, or `-m` in `extraArgs`.
    pub cache: i64,
    /// With less than this above the cache, the limit is an error.
    pub minimum_overhead: i64,
    /// With less than this, it is a warning.
    pub recommended_overhead: i64,
    /// The container's limit.
    pub limit: Option<i64>,
}

/// The memory budget of a `Memcached`, unless its cache size is malformed.
pub fn memory_budget(object: &Value) -> Option<MemoryBudget> {
    let mut object = Some(object)
        .filter(|object| Kind::of(object) == Some(Kind::Memcached))?
        .clone();
    apply_defaults(&mut object, None);
    MemoryBudget::of(&View::new(&object))
}

impl MemoryBudget {
    /// The recommendation covers the resident memory that was measured under load: slab pages and
    /// the hash table grow with the cache, and buffers with the connections.
    pub(crate) fn of(cache: &View) -> Option<MemoryBudget> {
        let server = &cache.server;
        let size = server.cache_size()?;
        let per_connection = if server.has("enable-ssl") {
            18 * KIB
        } else {
            5 * KIB
        };
        let connections = server.int("conn-limit").unwrap_or(0) * per_connection;
        let hash_table = server.int("hashpower").map_or(0, |power| 8 << power);
        let needed = 32 * MIB + (size / 8).max(hash_table) + connections;
        Some(MemoryBudget {
            cache: size,
            minimum_overhead: 32 * MIB,
            recommended_overhead: ((needed + MIB - 1) / MIB * MIB).max(64 * MIB),
            limit: cache
                .spec
                .at("resources.limits.memory")
                .quantity()
                .map(|limit| limit.value()),
        })
    }
}
