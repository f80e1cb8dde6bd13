//! The image and the resources of each container.

use quantity_parser::Quantity;

use super::shape::check_limits;
use super::{Report, rules};
use crate::schema::Node;
use crate::syntax::names;
use crate::text;
use crate::view::View;

rules! {
    /// The API server takes any text for an image. The kubelet doesn't, and the pod waits for ever
    /// in InvalidImageName.
    IMAGE = Fatal "image-reference" {
        summary: "An image reference is malformed",
        remedy: "Write it as [REGISTRY/]REPOSITORY[:TAG][@DIGEST], with the repository in lower case.",
        examples: Spec("{image: 'Memcached:1.6'}", "{image: 'memcached:1.6'}"),
    }

    /// A container can ask for `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, and resources
    /// with a domain such as `example.com/gpu`. A cache's pod has no claims to refer to.
    RESOURCE_NAME = Fatal "resource-name" {
        summary: "A container asks for a resource that can't exist",
        remedy: "Correct the resource's name, or remove it.",
        examples: Spec("{resources: {limits: {mem: 256Mi}}}", "{resources: {limits: {memory: 256Mi}}}"),
    }

    /// A request may not exceed its limit, and nothing may be negative. Huge pages and extended
    /// resources come in whole units, and their requests must equal their limits.
    RESOURCE_AMOUNT = Fatal "resource-amount" {
        summary: "A request or a limit has an impossible amount",
        remedy: "Change the amount as the message says.",
        examples: Spec(
            "{resources: {requests: {cpu: 1}, limits: {cpu: 500m}}}",
            "{resources: {requests: {cpu: 500m}, limits: {cpu: 1}}}",
        ),
    }
}

const STANDARD: &[&str] = &["cpu", "memory", "ephemeral-storage"];
const HUGE_PAGES: &str = "hugepages-";

pub(super) fn check(cache: &View, report: &mut Report) {
    check_limits(&IMAGE, &cache.spec.get("image"), report);
    check_resources(&cache.spec.get("resources"), report);

    let Some(monitoring) = cache.spec.get("monitoring").if_enabled() else {
        return;
    };
    check_limits(&IMAGE, &monitoring.get("exporterImage"), report);
    check_resources(&monitoring.get("exporterResources"), report);
}

fn check_resources(resources: &Node, report: &mut Report) {
    if !resources.is_set() {
        return;
    }
    let (requests, limits) = (resources.get("requests"), resources.get("limits"));
    let has = |name| requests.get(name).is_set() || limits.get(name).is_set();
    for (list, (name, amount)) in [&limits, &requests]
        .into_iter()
        .flat_map(|list| list.entries().map(move |entry| (list, entry)))
        .filter(|(_, (_, amount))| amount.is_set())
    {
        if let Err(complaint) = check_name(name) {
            let finding = report
                .invalid_as(&RESOURCE_NAME, &amount, &name.into(), &complaint)
                .at_key();
            if let Some(&known) = STANDARD.iter().find(|known| text::same_word(name, known)) {
                finding.rename_to(known, list.misspells_once(known));
            }
        } else if let Some(Err(complaint)) =
            stored(&amount).map(|quantity| check_amount(name, quantity))
        {
            report.invalid(&RESOURCE_AMOUNT, &amount, complaint);
        } else if name.starts_with(HUGE_PAGES) && !has("cpu") && !has("memory") {
            report.forbidden(
                &RESOURCE_AMOUNT,
                &amount,
                "huge pages need a request or a limit for cpu or memory",
            );
        }
    }
    for (name, request) in requests
        .entries()
        .filter(|(name, _)| check_name(name).is_ok())
    {
        let (Some(requested), limit) = (stored(&request), limits.get(name)) else {
            continue;
        };
        let must_equal = is_extended(name) || name.starts_with(HUGE_PAGES);
        let relation = match stored(&limit) {
            None if must_equal && !limit.is_set() => {
                let finding = report.required(
                    &RESOURCE_AMOUNT,
                    &limit,
                    "this resource needs a limit equal to its request",
                );
                finding.offer(requested.to_string().into());
                continue;
            }
            Some(most) if must_equal && requested != most => {
                format!("must equal its limit of {most}")
            }
            Some(most) if requested > most => format!("must not exceed its limit of {most}"),
            _ => continue,
        };
        report
            .invalid(&RESOURCE_AMOUNT, &request, &relation)
            .help("Lower the request, or raise the limit.".to_owned())
            .offer(limit.raw().cloned().unwrap_or_default())
            .offer_at(limit.path(), request.raw().cloned().unwrap_or_default());
    }
    for claim in resources.get("claims").items() {
        report
            .forbidden(
                &RESOURCE_NAME,
                &claim,
                "a cache's pod has no resource claims to refer to",
            )
            .offer_to_remove();
    }
}

/// The amount as the API server compares it.
fn stored(amount: &Node) -> Option<Quantity> {
    amount.quantity().map(Quantity::round_up_to_milli)
}

fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    if STANDARD.contains(&name) {
        return Ok(());
    }
    (names::LABEL_KEY.check)(name).map_err(|complaint| format!("a resource's name {complaint}"))?;
    if !name.contains('/') && !name.starts_with(HUGE_PAGES) {
        let guess = text::closest(name, STANDARD).or_else(|| {
            STANDARD
                .iter()
                .copied()
                .find(|known| known.starts_with(name))
        });
        return Err(format!(
            "must be a standard resource, or have a domain{}",
            text::did_you_mean(guess)
        ));
    }
    // Quotas put "requests." before the name.
    if is_extended(name)
        && (name.starts_with("requests.") || !names::LABEL_KEY.accepts(&format!("requests.{name}")))
    {
        return Err("must be the name of an extended resource".to_owned());
    }
    Ok(())
}

fn check_amount(name: &str, amount: Quantity) -> Result<(), &'static str> {
    let is_whole = |quantity: Quantity| quantity.milli_value() % 1000 == 0;
    let fills_pages = |size: &str| {
        let page = size
            .parse::<Quantity>()
            .ok()
            .filter(|&page| page.value() > 0 && is_whole(page));
        page.is_some_and(|page| amount.value() % page.value() == 0)
    };
    match name.strip_prefix(HUGE_PAGES) {
        _ if amount.is_negative() => Err("must not be negative"),
        Some(size) if !fills_pages(size) => Err("must be a multiple of the page size in its name"),
        _ if is_extended(name) && !is_whole(amount) => Err("must be a whole number"),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::trial;

    #[test]
    fn a_fix_says_whether_it_changes_the_request_or_the_limit() {
        let spec = "{resources: {requests: {cpu: $}, limits: {cpu: 1}}}";
        let finding = trial(spec, "spec.resources.requests.cpu").finds("2", &RESOURCE_AMOUNT, "");
        let titles: Vec<_> = finding.fixes.iter().map(|fix| &fix.title).collect();
        assert_eq!(titles, ["Set requests.cpu to 1", "Set limits.cpu to 2"]);
    }

    #[test]
    fn resources_follow_the_api_server() {
        let resources = trial("{resources: $}", "spec.resources");
        resources.accepts(
            "{requests: {cpu: 1000m}, limits: {cpu: 1, example.com/gpu: 2, hugepages-2Mi: 4Mi}}",
        );
        resources.accepts(
            "{requests: {cpu: 900u, kubernetes.io/a: 500m}, limits: {cpu: 100u}, claims: []}",
        );
        for (part, rule, path) in [
            ("{requests: {CPU: 1}}", &RESOURCE_NAME, ".requests.CPU"),
            (
                "{limits: {requests.example.com/a: 1}}",
                &RESOURCE_NAME,
                ".limits[requests.example.com/a]",
            ),
            ("{claims: [{name: a}]}", &RESOURCE_NAME, ".claims[0]"),
            ("{requests: {cpu: -1}}", &RESOURCE_AMOUNT, ".requests.cpu"),
            (
                "{requests: {memory: 1Gi}, limits: {memory: 1G}}",
                &RESOURCE_AMOUNT,
                ".requests.memory",
            ),
            (
                "{limits: {example.com/gpu: 500m}}",
                &RESOURCE_AMOUNT,
                ".limits[example.com/gpu]",
            ),
            (
                "{requests: {example.com/gpu: 1}}",
                &RESOURCE_AMOUNT,
                ".limits[example.com/gpu]",
            ),
            (
                "{limits: {hugepages-2Mi: 2Mi}}",
                &RESOURCE_AMOUNT,
                ".limits.hugepages-2Mi",
            ),
            (
                "{limits: {cpu: 1, hugepages-2Mi: 3Mi}}",
                &RESOURCE_AMOUNT,
                ".limits.hugepages-2Mi",
            ),
        ] {
            resources.finds(part, rule, path);
        }
    }

    #[test]
    fn the_exporter_is_checked_only_while_it_runs() {
        let monitoring = trial("{monitoring: $}", "spec.monitoring");
        monitoring.accepts("{exporterImage: '', exporterResources: {limits: {mem: 1}}}");
        monitoring.finds(
            "{enabled: true, exporterImage: ''}",
            &IMAGE,
            ".exporterImage",
        );
        monitoring.fixes(
            "{enabled: true, exporterImage: 'a:1 '}",
            "{enabled: true, exporterImage: 'a:1'}",
        );
    }
}
