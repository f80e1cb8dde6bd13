//! Numbers as C reads them, which is mostly by ignoring what follows.

use crate::syntax::split_digits;

pub(super) fn trim_start(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

fn is_space(letter: char) -> bool {
    matches!(letter, ' ' | '\t'..='\r')
}

/// The integer at the start of `text`, if there is one, and the rest.
pub(super) fn strtol(text: &str) -> (Option<i64>, &str) {
    let text = trim_start(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, rest) = split_digits(unsigned);
    let magnitude = (!digits.is_empty()).then(|| digits.parse().unwrap_or(i64::MAX));
    (
        magnitude.map(|number| {
            if text.starts_with('-') {
                -number
            } else {
                number
            }
        }),
        rest,
    )
}

/// Zero without digits, and wrapped at 32 bits.
pub(crate) fn atoi(text: &str) -> i64 {
    i64::from(strtol(text).0.unwrap_or(0) as i32)
}

/// An integer that doesn't overflow, and ends the text or is followed by white space.
pub(crate) fn strict_int(text: &str) -> Option<i64> {
    let (number, rest) = strtol(text);
    number
        .filter(|number| number.abs() < i64::MAX && (rest.is_empty() || rest.starts_with(is_space)))
}

/// The decimal number at the start of `text`, if there is one, and the rest.
pub(super) fn strtod(text: &str) -> (Option<f64>, &str) {
    let text = trim_start(text);
    let longest = text
        .bytes()
        .take(64)
        .take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte))
        .count();
    let found = (1..=longest)
        .rev()
        .find_map(|end| Some((text[..end].parse().ok()?, &text[end..])));
    found.map_or((None, text), |(number, rest)| (Some(number), rest))
}

pub(crate) fn atof(text: &str) -> f64 {
    strtod(text).0.unwrap_or(0.0)
}
