//! Users' text in messages, and guesses at what a misspelling meant.

use serde_json::Value;

/// Text beyond this many characters is cut, so that one value can't flood a message.
const LONGEST: usize = 120;

/// `text` on one line, without control characters.
pub(crate) fn escaped(text: &str) -> String {
    let mut line = String::with_capacity(text.len().min(LONGEST));
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == LONGEST => return line + "...",
            '\'' => line.push(character),
            _ => line.extend(character.escape_debug()),
        }
    }
    line
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// A value as the API server shows it after `Invalid value:`.
pub(crate) fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(_) => quoted("array"),
        Value::Object(_) => quoted("object"),
        scalar => scalar.to_string(),
    }
}

/// `"a", "b", "c"`
pub(crate) fn quoted_list(words: &[&str]) -> String {
    let words = words
        .iter()
        .filter(|word| !word.is_empty())
        .map(|word| quoted(word));
    words.collect::<Vec<_>>().join(", ")
}

/// Whether two words differ only in case and in `-` or `_`, so that one certainly means the other.
pub(crate) fn same_word(a: &str, b: &str) -> bool {
    folded(a) == folded(b)
}

/// The candidate that `word` most likely misspells.
pub(crate) fn closest<'c>(word: &str, candidates: &[&'c str]) -> Option<&'c str> {
    if word.len() > LONGEST {
        return None;
    }
    let word = folded(word);
    let tolerated = (word.len() / 3).max(1);
    let scored = candidates
        .iter()
        .filter(|known| !known.is_empty())
        .filter_map(|&known| {
            let other = folded(known);
            let distance = strsim::osa_distance(&word, &other);
            let is_part = word.len().min(other.len()) >= 4
                && (other.contains(&word) || word.contains(&other));
            (distance <= tolerated || is_part).then_some((distance, known))
        });
    scored
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, known)| known)
}

/// `; did you mean "x"?`, or nothing.
pub(crate) fn did_you_mean(guess: Option<&str>) -> String {
    guess
        .map(|guess| format!("; did you mean {}?", quoted(guess)))
        .unwrap_or_default()
}

fn folded(word: &str) -> String {
    let letters = word.chars().filter(|letter| !matches!(letter, '-' | '_'));
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_are_close_or_absent() {
        let fields = ["replicas", "maxMemoryMB", "threads", "tls"];
        for (word, guess) in [
            ("replcias", Some("replicas")),
            ("max_memory_mb", Some("maxMemoryMB")),
            ("memory", Some("maxMemoryMB")),
            ("tsl", Some("tls")),
            ("colour", None),
        ] {
            assert_eq!(closest(word, &fields), guess, "{word}");
        }
    }

    #[test]
    fn quoted_text_is_one_short_line() {
        assert_eq!(
            quoted("é'\"\n\u{1b}[0m\u{9b}"),
            r#""é'\"\n\u{1b}[0m\u{9b}""#
        );
        assert_eq!(quoted(&"x".repeat(9999)).len(), LONGEST + 5);
    }
}
