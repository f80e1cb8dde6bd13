//! The NetworkPolicy.

use super::shape::check_limits;
use super::{Report, rules, selectors};
use crate::schema::Node;
use crate::syntax::cidr::Cidr;
use crate::view::View;

rules! {
    /// A source is an `ipBlock`, or else one or both of the selectors. The API server refuses an
    /// empty one, an address without a prefix length, and an exception outside its block.
    NETWORK_PEER = Fatal "network-peer" {
        summary: "An allowed source is invalid",
        remedy: "Give a podSelector, a namespaceSelector or an ipBlock. `podSelector: {}` means every pod in the namespace.",
        examples: Spec(
            "{security: {networkPolicy: {enabled: true, allowedSources: [{ipBlock: {cidr: 192.0.2.7}}]}}}",
            "{security: {networkPolicy: {enabled: true, allowedSources: [{ipBlock: {cidr: 192.0.2.7/32}}]}}}",
        ),
    }
}

pub(super) fn check(cache: &View, report: &mut Report) {
    if let Some(policy) = cache.spec.at("security.networkPolicy").if_enabled() {
        policy
            .get("allowedSources")
            .items()
            .for_each(|peer| check_peer(&peer, report));
    }
}

fn check_peer(peer: &Node, report: &mut Report) {
    check_limits(&NETWORK_PEER, peer, report);
    let (selectors, block) = (
        [peer.get("podSelector"), peer.get("namespaceSelector")],
        peer.get("ipBlock"),
    );
    for selector in &selectors {
        selectors::check_expressions(&NETWORK_PEER, selector, report);
    }
    match (selectors.iter().any(Node::is_set), block.is_set()) {
        (false, false) => {
            report.required(
                &NETWORK_PEER,
                peer,
                "a source needs a podSelector, a namespaceSelector or an ipBlock",
            );
        }
        (true, true) => {
            report.forbidden(
                &NETWORK_PEER,
                &block,
                "an ipBlock needs an entry of its own, without selectors",
            );
        }
        _ => {}
    }

    let range = |node: &Node| node.text().and_then(Cidr::parse);
    let Some(outer) = range(&block.get("cidr")) else {
        return;
    };
    for exception in block.get("except").items() {
        if range(&exception).is_some_and(|inner| !outer.strictly_contains(inner)) {
            report
                .invalid(
                    &NETWORK_PEER,
                    &exception,
                    "must be a smaller range inside cidr",
                )
                .offer_to_remove();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn peers_follow_the_api_server() {
        let peer = trial(
            "{security: {networkPolicy: {enabled: true, allowedSources: [$]}}}",
            "spec.security.networkPolicy.allowedSources[0]",
        );
        peer.accepts("{podSelector: {}, namespaceSelector: {matchLabels: {team: a}}}");
        peer.accepts("{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}");
        for (bad, path) in [
            ("{podSelector: null}", ""),
            ("{podSelector: {}, ipBlock: {cidr: '::/0'}}", ".ipBlock"),
            (
                "{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}",
                ".ipBlock.except[0]",
            ),
            (
                "{podSelector: {matchLabels: {app: a b}}}",
                ".podSelector.matchLabels.app",
            ),
            (
                "{podSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}}",
                ".podSelector.matchExpressions[0].values",
            ),
        ] {
            peer.finds(bad, &NETWORK_PEER, path);
        }
    }
}
