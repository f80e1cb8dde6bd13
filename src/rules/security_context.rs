//! The security contexts of the pod and its containers.

use std::collections::BTreeSet;

use super::shape::check_limits;
use super::{Report, rules};
use crate::memcached::Setting;
use crate::schema::Node;
use crate::syntax::is_digits;
use crate::view::View;

rules! {
    /// The API server refuses ids outside 31 bits, a profile that contradicts its type, privileges
    /// without escalation, and settings that need the host's network or a user namespace. The kubelet
    /// refuses a sysctl that belongs to the whole node.
    SECURITY_CONTEXT = Fatal "security-context" {
        summary: "A security context is invalid",
        remedy: "Change or remove the field, as the message says.",
        examples: Spec(
            "{security: {containerSecurityContext: {privileged: true, allowPrivilegeEscalation: false}}}",
            "{security: {containerSecurityContext: {allowPrivilegeEscalation: false}}}",
        ),
    }

    /// Kubernetes 1.34 refuses this value unless a feature gate is on. Lower this rule if your
    /// cluster accepts it.
    FEATURE_GATE = Error "feature-gate" {
        summary: "A value needs a feature gate",
        remedy: "Remove the field.",
        examples: Spec(
            "{security: {podSecurityContext: {seLinuxChangePolicy: MountOption}}}",
            "{security: {podSecurityContext: {seLinuxChangePolicy: Recursive}}}",
        ),
    }

    /// As root, memcached exits unless `-u` names a user of the image that it can change to. And the
    /// kubelet starts no root container under `runAsNonRoot`.
    ROOT_USER = Fatal "root-user" {
        summary: "memcached would be started as root",
        remedy: "Set runAsUser to 11211, the official image's user.",
        examples: Spec("{security: {containerSecurityContext: {runAsUser: 0}}}", "{security: {containerSecurityContext: {runAsUser: 11211}}}"),
    }

    /// The official memcached and exporter images name their user, and the kubelet can't tell from a
    /// name that it isn't root, so it doesn't start them. OpenShift assigns a number by itself.
    NON_ROOT_WITHOUT_USER = Warning "non-root-without-user" {
        summary: "runAsNonRoot is set without a numeric user",
        remedy: "Set runAsUser to 11211, unless your platform assigns one.",
        examples: Spec(
            "{security: {podSecurityContext: {runAsNonRoot: true}}}",
            "{security: {podSecurityContext: {runAsNonRoot: true, runAsUser: 11211}}}",
        ),
    }

    /// A kubelet refuses a pod with a sysctl outside Kubernetes' safe set, unless it was started with
    /// `--allowed-unsafe-sysctls`.
    UNSAFE_SYSCTL = Warning "unsafe-sysctl" {
        summary: "A sysctl needs the kubelet's permission",
        remedy: "Remove the sysctl, or allow it on the nodes.",
        examples: Spec(
            "{security: {podSecurityContext: {sysctls: [{name: net.core.somaxconn, value: '4096'}]}}}",
            "{security: {podSecurityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: '60'}]}}}",
        ),
    }
}

/// The id of `memcache` in the official image.
const IMAGE_USER: i64 = 11211;

/// The container's value of a field that both contexts have, or else the pod's.
pub(super) fn effective<'a>(security: &Node<'a>, field: &'static str) -> Node<'a> {
    let own = security.get("containerSecurityContext").get(field);
    if own.is_set() {
        own
    } else {
        security.get("podSecurityContext").get(field)
    }
}

pub(super) fn is_relative_path(path: &str) -> bool {
    !path.starts_with('/') && !path.split('/').any(|part| part == "..")
}

pub(super) fn check(cache: &View, report: &mut Report) {
    let security = cache.spec.get("security");
    let (pod, container) = (
        security.get("podSecurityContext"),
        security.get("containerSecurityContext"),
    );
    if !pod.is_set() && !container.is_set() {
        return;
    }
    for context in [&pod, &container]
        .into_iter()
        .filter(|context| context.is_set())
    {
        check_limits(&SECURITY_CONTEXT, context, report);
        check_profile(
            &context.get("seccompProfile"),
            is_relative_path,
            "a relative path without '..'",
            report,
        );
        let is_name = |name: &str| name.trim() == name && name.len() < 4096;
        check_profile(
            &context.get("appArmorProfile"),
            is_name,
            "a name without white space around it",
            report,
        );
        check_windows(&context.get("windowsOptions"), report);
    }
    check_pod(&pod, report);
    check_container(&container, report);
    check_user(cache, &security, report);
}

fn check_profile(profile: &Node, is_valid: fn(&str) -> bool, valid: &str, report: &mut Report) {
    if !profile.is_set() {
        return;
    }
    let name = profile.get("localhostProfile");
    match (profile.get("type").text(), name.text()) {
        (Some("Localhost"), None | Some("")) => {
            report.required(
                &SECURITY_CONTEXT,
                &name,
                "the type Localhost needs a profile",
            );
        }
        (Some("Localhost"), Some(text)) if !is_valid(text) => {
            report.invalid(&SECURITY_CONTEXT, &name, &format!("must be {valid}"));
        }
        (Some("RuntimeDefault" | "Unconfined"), Some(_)) => {
            report
                .forbidden(&SECURITY_CONTEXT, &name, "this needs the type Localhost")
                .offer_to_remove();
        }
        _ => {}
    }
}

fn check_windows(options: &Node, report: &mut Report) {
    let (host_process, credentials) = (
        options.get("hostProcess"),
        options.get("gmsaCredentialSpec"),
    );
    if host_process.is_true() {
        report
            .forbidden(
                &SECURITY_CONTEXT,
                &host_process,
                "this needs the host's network, which a cache doesn't use",
            )
            .offer_to_remove();
    }
    if credentials
        .text()
        .is_some_and(|text| !(1..=64 * 1024).contains(&text.len()))
    {
        report.invalid(
            &SECURITY_CONTEXT,
            &credentials,
            "must have from 1 byte to 64KiB",
        );
    }
}

fn check_pod(pod: &Node, report: &mut Report) {
    const SAFE_IPV4: &[&str] = &[
        "ip_local_port_range",
        "ip_local_reserved_ports",
        "ip_unprivileged_port_start",
        "ping_group_range",
        "tcp_fin_timeout",
        "tcp_keepalive_intvl",
        "tcp_keepalive_probes",
        "tcp_keepalive_time",
        "tcp_rmem",
        "tcp_syncookies",
        "tcp_wmem",
    ];
    /// How the sysctls begin that Linux keeps apart for each namespace.
    const OF_A_POD: &[&str] = &[
        "net.",
        "fs.mqueue.",
        "kernel.shm",
        "kernel.msg",
        "kernel.sem",
        "kernel.domainname",
        "user.",
    ];
    let mut seen = BTreeSet::new();
    for sysctl in pod.get("sysctls").items() {
        let field = sysctl.get("name");
        let Some(name) = field.text() else { continue };
        let dotted = name.replace('/', ".");
        if !seen.insert(name) {
            report.duplicate(&SECURITY_CONTEXT, &field, name);
        } else if !OF_A_POD.iter().any(|start| dotted.starts_with(start)) {
            let detail = "this belongs to the whole node, so no kubelet lets a pod set it";
            report
                .invalid(&SECURITY_CONTEXT, &field, detail)
                .offer_removal(sysctl.path());
        } else if dotted != "kernel.shm_rmid_forced"
            && !dotted
                .strip_prefix("net.ipv4.")
                .is_some_and(|rest| SAFE_IPV4.contains(&rest))
        {
            report.warn(&UNSAFE_SYSCTL, &field, "a kubelet refuses this unless --allowed-unsafe-sysctls lists it; allow or remove it");
        }
    }
    let policy = pod.get("seLinuxChangePolicy");
    if policy.text() == Some("MountOption") {
        report
            .invalid(
                &FEATURE_GATE,
                &policy,
                "this needs the feature gate SELinuxMount",
            )
            .offer_to_remove();
    }
}

fn has_capability(container: &Node, list: &'static str, names: &[&str]) -> bool {
    container
        .get("capabilities")
        .get(list)
        .items()
        .any(|item| item.text().is_some_and(|name| names.contains(&name)))
}

fn check_container(container: &Node, report: &mut Report) {
    let (escalation, privileged) = (
        container.get("allowPrivilegeEscalation"),
        container.get("privileged"),
    );
    if escalation.bool() == Some(false) && privileged.is_true() {
        let finding = report.invalid(
            &SECURITY_CONTEXT,
            &escalation,
            "a privileged container can always escalate",
        );
        finding
            .help("Remove privileged. memcached needs no privileges.".to_owned())
            .offer_removal(privileged.path());
    } else if escalation.bool() == Some(false)
        && has_capability(container, "add", &["CAP_SYS_ADMIN"])
    {
        report.invalid(
            &SECURITY_CONTEXT,
            &escalation,
            "a container with CAP_SYS_ADMIN can always escalate",
        );
    }
    let mount = container.get("procMount");
    if mount.text() == Some("Unmasked") {
        report
            .invalid(
                &SECURITY_CONTEXT,
                &mount,
                "this needs a user namespace, which a cache's pod doesn't have",
            )
            .offer_to_remove();
    }
}

fn check_user(cache: &View, security: &Node, report: &mut Report) {
    let (user, non_root) = (
        effective(security, "runAsUser"),
        effective(security, "runAsNonRoot"),
    );
    if non_root.is_true() && !user.is_set() {
        let detail = format!(
            "the kubelet won't start an image whose user is a name; set runAsUser: {IMAGE_USER}"
        );
        report
            .warn(&NON_ROOT_WITHOUT_USER, &non_root, &detail)
            .offer_at(user.path(), IMAGE_USER.into());
    }
    if user.int() != Some(0) {
        return;
    }

    /// The users that the official image has in both its Debian and its Alpine build, or in one.
    const USERS: &[&str] = &[
        "memcache", "nobody", "daemon", "bin", "sys", "sync", "games", "lp", "mail", "news",
        "uucp", "www-data", "guest",
    ];
    let container = security.get("containerSecurityContext");
    let keeps = |name| {
        !has_capability(&container, "drop", &["ALL", name])
            || has_capability(&container, "add", &["ALL", name])
    };
    let can_switch = container.get("privileged").is_true() || (keeps("SETUID") && keeps("SETGID"));
    let detail = match cache
        .server
        .last("user")
        .and_then(Setting::text)
        .unwrap_or_default()
    {
        _ if non_root.is_true() => "runAsNonRoot forbids root",
        "" => "memcached refuses to run as root",
        "root" => return,
        name if is_digits(name) || (cache.server.is_official() && !USERS.contains(&name)) => {
            "as root, memcached needs -u to name a user of the image, such as memcache"
        }
        _ if !can_switch => {
            "memcached can't change to the user of -u without the capabilities SETUID and SETGID"
        }
        _ => return,
    };
    report
        .invalid(&ROOT_USER, &user, detail)
        .offer(IMAGE_USER.into());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn contexts_follow_the_api_server() {
        let pod = trial(
            "{security: {podSecurityContext: $}}",
            "spec.security.podSecurityContext",
        );
        pod.accepts("{fsGroup: 0, supplementalGroups: [2147483647], seccompProfile: {type: Localhost, localhostProfile: a/b.json}}");
        for (bad, path) in [
            ("{runAsUser: -1}", ".runAsUser"),
            (
                "{supplementalGroups: [2147483648]}",
                ".supplementalGroups[0]",
            ),
            ("{fsGroupChangePolicy: Never}", ".fsGroupChangePolicy"),
            (
                "{seccompProfile: {type: Localhost, localhostProfile: /a}}",
                ".seccompProfile.localhostProfile",
            ),
            (
                "{appArmorProfile: {type: Localhost}}",
                ".appArmorProfile.localhostProfile",
            ),
            (
                "{windowsOptions: {hostProcess: true}}",
                ".windowsOptions.hostProcess",
            ),
            (
                "{sysctls: [{name: net.ipv4.tcp_rmem, value: a}, {name: net.ipv4.tcp_rmem, value: b}]}",
                ".sysctls[1].name",
            ),
            (
                "{sysctls: [{name: vm.overcommit_memory, value: '1'}]}",
                ".sysctls[0].name",
            ),
        ] {
            pod.finds(bad, &SECURITY_CONTEXT, path);
        }
    }

    #[test]
    fn the_containers_user_overrides_the_pods() {
        let container = trial(
            "{security: {podSecurityContext: {runAsUser: 0}, containerSecurityContext: $}}",
            "spec.security",
        );
        container.accepts("{runAsUser: 1000, runAsNonRoot: true}");
        container.finds("{}", &ROOT_USER, ".podSecurityContext.runAsUser");
    }

    #[test]
    fn root_needs_a_user_to_change_to() {
        const AT: &str = "spec.security.containerSecurityContext.runAsUser";
        let user = trial(
            "{memcached: {extraArgs: [-u, $]}, security: {containerSecurityContext: {runAsUser: 0}}}",
            AT,
        );
        user.accepts("memcache");
        user.finds("'11211'", &ROOT_USER, "");
        user.finds("memcached", &ROOT_USER, "");
        let context = trial(
            "{memcached: {extraArgs: [-u, nobody]}, security: {containerSecurityContext: {runAsUser: 0, $}}}",
            AT,
        );
        context.accepts("capabilities: {drop: [ALL], add: [SETUID, SETGID]}");
        context.finds("capabilities: {drop: [ALL]}", &ROOT_USER, "");
        context.finds("runAsNonRoot: true", &ROOT_USER, "");
    }
}
