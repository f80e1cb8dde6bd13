//! Durations, in Prometheus' spelling and in Go's.

use std::time::Duration;

use super::{Repair, Syntax, ensure, is_digits, split_digits};

pub(crate) const PROMETHEUS: Syntax = Syntax {
    repair: |text| is_digits(text).then(|| Repair::Guess(format!("{text}s"))),
    ..Syntax::new(|text| {
        let message = "must be a duration in whole units from large to small, such as 30s or 1m30s";
        ensure(prometheus(text).is_some(), message)
    })
};

const SECOND: u64 = 1_000_000_000;
const DAY: u64 = 86_400 * SECOND;

/// Both languages count nanoseconds in 63 bits.
fn bounded(nanoseconds: u128) -> Option<Duration> {
    i64::try_from(nanoseconds)
        .ok()
        .map(|nanoseconds| Duration::from_nanos(nanoseconds.unsigned_abs()))
}

fn split_unit(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|next: char| next.is_ascii_digit() || next == '.')
            .unwrap_or(text.len()),
    )
}

pub(crate) fn prometheus(mut text: &str) -> Option<Duration> {
    if matches!(text, "" | "0") {
        return (text == "0").then_some(Duration::ZERO);
    }
    // Searching on through one iterator admits each unit once, and in this order.
    let mut units = [
        ("y", 365 * DAY),
        ("w", 7 * DAY),
        ("d", DAY),
        ("h", 3600 * SECOND),
        ("m", 60 * SECOND),
        ("s", SECOND),
        ("ms", SECOND / 1000),
    ]
    .into_iter();
    let mut total = 0;
    while !text.is_empty() {
        let (digits, rest) = split_digits(text);
        let (unit, rest) = split_unit(rest);
        let (_, scale) = units.find(|&(name, _)| name == unit)?;
        total += u128::from(digits.parse::<u64>().ok()?) * u128::from(scale);
        text = rest;
    }
    bounded(total)
}

/// Go's durations, which Kubernetes uses: `90s`, `1.5h`, `1m30s`. None is negative here.
pub(crate) mod go {
    use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::{Duration, SECOND, bounded, split_digits, split_unit};

    pub(crate) fn parse(mut text: &str) -> Option<Duration> {
        if matches!(text, "" | "0") {
            return (text == "0").then_some(Duration::ZERO);
        }
        let mut total = 0u128;
        while !text.is_empty() {
            let (whole, rest) = split_digits(text);
            let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
            let (unit, rest) = split_unit(rest);
            let scale = match unit {
                "ns" => 1,
                "us" | "µs" | "μs" => 1000,
                "ms" => SECOND / 1000,
                "s" => SECOND,
                "m" => 60 * SECOND,
                "h" => 3600 * SECOND,
                _ => return None,
            };
            // Further digits are below a nanosecond in every unit.
            let fraction = &fraction[..fraction.len().min(15)];
            let scaled = format!("{whole}{fraction}")
                .parse::<u128>()
                .ok()?
                .checked_mul(scale.into())?;
            total = total.checked_add(scaled / 10u128.pow(fraction.len() as u32))?;
            text = rest;
        }
        bounded(total)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Duration, D::Error> {
        let text = match IntOrString::deserialize(deserializer)? {
            IntOrString::Int(number) => number.to_string(),
            IntOrString::String(text) => text,
        };
        parse(&text).ok_or_else(|| {
            de::Error::invalid_value(de::Unexpected::Str(&text), &"a duration such as 300s")
        })
    }

    pub(crate) fn serialize<S: Serializer>(
        duration: &Duration,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        // Debug prints a decimal number and one of the units that `parse` reads.
        serializer.collect_str(&format_args!("{duration:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_reads_its_own_spelling() {
        for (text, in_prometheus, in_go) in [
            ("0", Some(0), Some(0)),
            ("1m30s", Some(90_000), Some(90_000)),
            ("250ms", Some(250), Some(250)),
            ("1d", Some(86_400_000), None),
            ("1.5s", None, Some(1500)),
            ("30s1m", None, Some(90_000)),
            ("1s1s", None, Some(2000)),
            ("", None, None),
            ("30", None, None),
            ("s", None, None),
            (".s", None, None),
            ("-1s", None, None),
            ("30S", None, None),
            ("9999999999h", None, None),
        ] {
            assert_eq!(
                prometheus(text),
                in_prometheus.map(Duration::from_millis),
                "{text}"
            );
            assert_eq!(go::parse(text), in_go.map(Duration::from_millis), "{text}");
        }
    }
}
