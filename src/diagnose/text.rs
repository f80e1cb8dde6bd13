//! Putting other people's text into a message safely.

/// The text on one line of at most `limit` bytes, with whatever could steer a terminal escaped.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::new();
    for c in text.trim().chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if matches!(c, '\n' | '\t') {
            line.push(' ');
        } else if c.is_control() || reorders {
            line.extend(c.escape_unicode());
        } else {
            line.push(c);
        }
        if line.len() > limit {
            line.truncate(line.floor_char_boundary(limit.saturating_sub(3)));
            line.push_str("...");
            break;
        }
    }
    line
}

/// The text as one word of a shell command.
pub(super) fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._/:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// `a`, `a and b`, or `a, b and c`.
pub(super) fn and_list(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words: Vec<_> = words.into_iter().collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
