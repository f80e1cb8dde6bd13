//! Rules about a manifest's text. The `document` module checks them while it reads.

use super::rules;

rules! {
    /// kubectl can't read this document, so nothing in it reaches the cluster.
    YAML_SYNTAX = Fatal "yaml-syntax" {
        summary: "The text is not valid YAML or JSON",
        remedy: "Mend the syntax at this position. Indent with spaces, and quote text that begins with a symbol.",
        examples: Text(
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata: {name: cache\n",
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata: {name: cache}\n",
        ),
    }

    /// Depending on the tool, the document is refused or the first value is lost without a word.
    DUPLICATE_KEY = Fatal "duplicate-key" {
        summary: "A mapping has the same key twice",
        remedy: "Remove one of the two, or merge their contents.",
        examples: Text(
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: cache\n  name: sessions\n",
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: sessions\n",
        ),
    }

    /// Other kinds are skipped, so a slip in one of these two fields would hide the whole resource
    /// from every check, and the cluster would refuse it.
    NEAR_MISS = Fatal "near-miss" {
        summary: "The apiVersion or kind is almost one of ours",
        remedy: "Use apiVersion memcached.c5c3.io/v1beta1, and kind Memcached or MemcachedHealthCheck.",
        examples: Text(
            "apiVersion: memcached.c5c3.io/v1\nkind: Memcached\nmetadata:\n  name: cache\n",
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: cache\n",
        ),
    }

    /// Input is limited in size, in depth and in how far aliases expand, so that a hostile file
    /// can't exhaust the memory of whatever checks it.
    INPUT_LIMIT = Fatal "input-limit" {
        summary: "The input is too large, too deep, or expands too far",
        remedy: "Split the file, or use fewer nested aliases.",
        examples: Text(
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: cache\nstatus:\n  \
             a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n  \
             b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n  \
             c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n  \
             d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]\n  \
             e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]\n  \
             f: [*e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]\n",
            "apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: cache\n",
        ),
    }
}
