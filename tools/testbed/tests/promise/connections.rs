//! The fewest connections that the core admits are the fewest with which memcached serves.

use memwarden_core::{Settings, admit};
use testbed::yaml;

use crate::generate::cache;
use crate::pod::{installed_image, isolated};
use crate::serving::serves;

/// Each takes descriptors in another way.
const SPECS: &str = "
- memcached: {threads: 1}
- memcached: {threads: 4}
- memcached: {threads: 21}
- memcached: {extraArgs: [-l, 0.0.0.0]}
- memcached: {extraArgs: [-U, '11211']}
- memcached: {extraArgs: [-U, '11211', -l, '0.0.0.0,::']}
- memcached: {extraArgs: [-e, /dev/shm/memory]}
- memcached: {extraArgs: [-o, 'ext_path=/dev/shm/store:512m']}
- security: {sasl: {enabled: true, credentialsSecretRef: {name: users}}}
- security: {tls: {enabled: true, certificateSecretRef: {name: tls}}}
  monitoring: {enabled: true}
";

#[test]
fn the_fewest_admitted_serve_and_one_fewer_do_not() {
    isolated(|| {
        let image = installed_image();
        for spec in yaml(SPECS)[0].as_array().unwrap() {
            let with = |connections: u32| {
                let mut spec = spec.clone();
                spec["image"] = image.as_str().into();
                spec["memcached"]["maxConnections"] = connections.into();
                cache("cache", spec)
            };
            let is_admitted = |connections: &u32| {
                let verdict = admit(&mut with(*connections), None, &Settings::default());
                verdict.refusal().is_none()
            };
            let fewest = (1..200).find(is_admitted).unwrap();
            assert_eq!(serves(&with(fewest), true), Ok(()), "{fewest}: {spec}");
            assert_ne!(serves(&with(fewest - 1), false), Ok(()), "{fewest}: {spec}");
        }
    });
}
