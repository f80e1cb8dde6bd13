//! Whether the replacement of a pod could run. It comes from the same ReplicaSet, whatever a
//! rollout is doing to others, so the pods of that set are the evidence.

use super::status::Restriction;
use super::symptom::Symptom;
use super::{Clock, Pod, Snapshot};
use crate::diagnose::Reason;
use crate::resource::HealthCheckSpec;

/// Says so if a replacement for `pod` could not run.
pub(super) fn would_fail(
    pod: &Pod,
    spec: &HealthCheckSpec,
    snapshot: &Snapshot,
    clock: &mut Clock,
) -> Option<Restriction> {
    let peers =
        || (snapshot.own_pods()).filter(|peer| peer.owner == pod.owner && peer.deadline.is_none());
    let is_on_sick_node = |peer| !Symptom::of_node(peer, spec, snapshot).is_empty();
    let would_recur = |peer, reason| match reason {
        // A pod that runs may only have the image from its node's store. So that is no reason to
        // replace a pod that fails to pull it on a sound node, nor to give up the only one that runs.
        Reason::ImagePullFailed => {
            peer == pod && !is_on_sick_node(peer)
                || !peers().any(|other| other != pod && other != peer && other.is_ready())
        }
        // What a sick node reports may be its own doing, or long out of date.
        Reason::InvalidArguments | Reason::ContainerNotCreated => {
            !is_on_sick_node(peer) && !peers().any(Pod::is_ready)
        }
        // Another pod's want of a node says nothing about the room that this one leaves.
        _ => peer == pod,
    };
    let of_peers = peers()
        .flat_map(|peer| peer.obstacles.iter().map(move |obstacle| (peer, *obstacle)))
        .filter(|&(peer, (reason, _))| would_recur(peer, reason))
        .filter(|(_, (_, until))| until.is_none_or(|until| !clock.has_reached(until)))
        .map(|(_, (reason, _))| reason);
    let of_cache = (snapshot.cache.as_ref()?.obstacles.iter())
        .filter(|obstacle| pod.is_subject_to(obstacle))
        .map(|obstacle| obstacle.reason);
    let reason = of_peers.chain(of_cache).next()?;
    let message = format!(
        "Pod {} is not evicted, since its replacement would meet {reason}. The cache's \
         status.problems has the fix",
        pod.name()
    );
    Some(Restriction::new("ReplacementWouldFail", message))
}
