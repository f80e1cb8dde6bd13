//! The exporter and the ServiceMonitor.

use super::shape::check_limits;
use super::{Report, metadata, rules};
use crate::memcached::{Listener, Server, Transport};
use crate::resource::{EXPORTER_LOOPBACK_PORT, MEMCACHED_PORT, selector_labels};
use crate::schema::Node;
use crate::syntax::duration;
use crate::view::View;

rules! {
    /// The ServiceMonitor's schema takes whole numbers with the units y, w, d, h, m, s and ms, from
    /// large to small.
    SCRAPE_DURATION = Fatal "scrape-duration" {
        summary: "A scrape interval or timeout is not a Prometheus duration",
        remedy: "Add a unit, as in 30s or 1m30s.",
        examples: Spec(
            "{monitoring: {enabled: true, serviceMonitor: {interval: '30'}}}",
            "{monitoring: {enabled: true, serviceMonitor: {interval: 30s}}}",
        ),
    }

    /// The Prometheus Operator skips such a ServiceMonitor, so the cache is never scraped. The
    /// timeout is 10s unless it is set.
    SCRAPE_TIMEOUT = Error "scrape-timeout" {
        summary: "The scrape timeout exceeds the interval",
        remedy: "Lower scrapeTimeout, or raise interval.",
        examples: Spec(
            "{monitoring: {enabled: true, serviceMonitor: {interval: 5s}}}",
            "{monitoring: {enabled: true, serviceMonitor: {interval: 5s, scrapeTimeout: 5s}}}",
        ),
    }

    /// A ServiceMonitor is made only while monitoring is enabled.
    SERVICE_MONITOR_UNUSED = Warning "service-monitor-unused" {
        summary: "serviceMonitor is set, and monitoring is off",
        remedy: "Set monitoring.enabled, or remove serviceMonitor.",
        examples: Spec("{monitoring: {serviceMonitor: {}}}", "{monitoring: {enabled: true, serviceMonitor: {}}}"),
    }

    /// The exporter sends a plain `stats` in the text protocol, and has no way to log in. A server
    /// that demands a login or the binary protocol doesn't answer it, and `memcached_up` stays 0.
    EXPORTER_LOCKED_OUT = Warning "exporter-locked-out" {
        summary: "The exporter can't read the server's statistics",
        remedy: "Remove what the message names, or switch monitoring off. Client certificates and a network policy guard a cache without locking the exporter out.",
        examples: Spec(
            "{monitoring: {enabled: true}, security: {sasl: {enabled: true, credentialsSecretRef: {name: users}}}}",
            "{monitoring: {enabled: true}, security: {tls: {enabled: true, enableClientCert: true, certificateSecretRef: {name: cache-tls}}}}",
        ),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    let monitoring = cache.spec.get("monitoring");
    let (enabled, monitor) = (monitoring.get("enabled"), monitoring.get("serviceMonitor"));
    if enabled.is_true() {
        check_monitor(cache, &monitor, report);
        if let Some(detail) = obstacle(&cache.server) {
            report.warn(&EXPORTER_LOCKED_OUT, &enabled, detail);
        }
    } else if monitor.is_set() && !enabled.is_malformed() {
        let detail = "no ServiceMonitor is made while monitoring is off; set monitoring.enabled";
        report
            .warn(&SERVICE_MONITOR_UNUSED, &monitor, detail)
            .offer_at(enabled.path(), true.into())
            .offer_to_remove();
    }
}

fn check_monitor(cache: &View, monitor: &Node, report: &mut Report) {
    let labels = monitor.get("additionalLabels");
    check_limits(&metadata::LABELS, &labels, report);
    for (key, own) in selector_labels(&cache.name) {
        if labels.get(key).text().is_some_and(|value| value != own) {
            metadata::overridden(&labels.get(key), report);
        }
    }

    let (interval, timeout) = (monitor.get("interval"), monitor.get("scrapeTimeout"));
    check_limits(&SCRAPE_DURATION, &interval, report);
    check_limits(&SCRAPE_DURATION, &timeout, report);
    if let (Some(every), Some(within)) = (interval.text(), timeout.text())
        && duration::prometheus(within) > duration::prometheus(every)
    {
        let detail = format!("scrapeTimeout ({within}) must not exceed interval ({every})");
        report
            .invalid(&SCRAPE_TIMEOUT, &timeout, &detail)
            .offer(every.into())
            .offer_at(interval.path(), within.into());
    }
}

fn obstacle(server: &Server) -> Option<&'static str> {
    if server.has("auth-file") || server.has("enable-sasl") {
        return Some(
            "the exporter can't log in, so it will report the cache as down; use client certificates in place of sasl",
        );
    }
    let port = if server.features.tls {
        EXPORTER_LOOPBACK_PORT
    } else {
        MEMCACHED_PORT
    };
    let is_mute =
        |listener: Listener| listener.binary_only || listener.transport != Transport::Plaintext;
    let is_local = |listener: &Listener| {
        listener.port == i64::from(port) && (server.features.tls || listener.is_public())
    };
    let is_shut = server.sound_listeners().find(is_local).is_some_and(is_mute);
    is_shut.then_some("the exporter speaks only plain text, so it will report the cache as down; remove the argument that excludes it")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn the_monitor_must_suit_prometheus() {
        let monitor = trial(
            "{monitoring: {enabled: true, serviceMonitor: $}}",
            "spec.monitoring.serviceMonitor",
        );
        monitor.accepts("{interval: 1m, scrapeTimeout: 60s}");
        monitor.accepts("{interval: '', scrapeTimeout: ''}");
        monitor.finds("{scrapeTimeout: 1.5s}", &SCRAPE_DURATION, ".scrapeTimeout");
        monitor.finds("{scrapeTimeout: 30s1ms}", &SCRAPE_TIMEOUT, ".scrapeTimeout");
        let name = "{additionalLabels: {app.kubernetes.io/name: a}}";
        monitor.finds(
            name,
            &metadata::OVERRIDDEN,
            ".additionalLabels[app.kubernetes.io/name]",
        );
    }

    #[test]
    fn the_exporter_needs_the_text_protocol() {
        let protocol = trial(
            "{monitoring: {enabled: true}, memcached: {extraArgs: [-B, $]}}",
            "spec.monitoring.enabled",
        );
        protocol.accepts("ascii");
        protocol.finds("binary", &EXPORTER_LOCKED_OUT, "");
    }
}
