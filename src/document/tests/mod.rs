mod checking;
mod editing;
mod fixing;
mod quick;
mod reading;
mod scribe;

use crate::{Path, Segment};

/// The first lines of a resource.
const HEAD: &str =
    "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata: {name: cache}\n";

fn path(dotted: &str) -> Path {
    let segment = |step: &str| {
        step.parse()
            .map_or_else(|_| Segment::Key(step.into()), Segment::Index)
    };
    dotted.split('.').map(segment).collect()
}
