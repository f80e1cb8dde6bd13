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
    pub(crate) fn of(cache: &View) -> Option<MemoryBudget> {
        let size = cache.server.cache_size()?;
        Some(MemoryBudget {
            cache: size,
            minimum_overhead: 32 * MIB,
            recommended_overhead: recommended_overhead(cache, size),
            limit: cache
                .spec
                .at("resources.limits.memory")
                .quantity()
                .map(|limit| limit.value()),
        })
    }

    /// The largest size in MiB, up to today's, that leaves its recommended overhead below `limit`.
    pub(crate) fn largest_size(&self, cache: &View, limit: i64) -> i64 {
        let fits = |size| size + recommended_overhead(cache, size) <= limit;
        let (mut largest, mut too_large) = (0, self.cache / MIB + 1);
        while largest + 1 < too_large {
            let middle = largest.midpoint(too_large);
            if fits(middle * MIB) {
                largest = middle;
            } else {
                too_large = middle;
            }
        }
        largest
    }
}

/// Covers the resident memory that was measured under load: slab pages and the hash table grow
/// with the cache's `size`, and buffers with the connections.
fn recommended_overhead(cache: &View, size: i64) -> i64 {
    let server = &cache.server;
    let per_connection = if server.has("enable-ssl") {
        18 * KIB
    } else {
        5 * KIB
    };
    let connections = server.int("conn-limit").unwrap_or(0) * per_connection;
    let hash_table = server.int("hashpower").map_or(0, |power| 8 << power);
    let needed = 32 * MIB + (size / 8).max(hash_table) + connections;
    ((needed + MIB - 1) / MIB * MIB).max(64 * MIB)
}
