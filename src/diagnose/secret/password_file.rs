//! What memcached makes of the file behind `-Y`.

use super::Flaw;
use crate::Cache;

const MAX_USERS: usize = 8;
/// memcached reads a line and its newline into a buffer of 256 bytes, with a NUL at the end.
const MAX_LINE: usize = 254;
/// Older releases read one byte too few of a file with one line, and turn away an empty name or
/// password, and a password with a space.
const TOLERANT_RELEASE: [u16; 3] = [1, 6, 32];

/// The first mistake that every release trips over, and the first that only old ones do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct PasswordFile {
    always: Option<Mistake>,
    when_old: Option<Mistake>,
}

/// The numbers are lines, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mistake {
    Empty,
    NotPlainText,
    NoColon(usize),
    TooLong(usize),
    SpaceInUser(usize),
    TooManyUsers,
    NoFinalNewline,
    LoneCrlf,
    OddLogin(usize),
}

impl PasswordFile {
    pub(super) fn new(content: &[u8]) -> Self {
        let lines: Vec<_> = content
            .split_inclusive(|byte| *byte == b'\n')
            .take(MAX_USERS + 1)
            .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
            .collect();
        let mut fatal = None;
        let mut file = Self::default();
        for (number, line) in (1..=MAX_USERS).zip(&lines) {
            let Some(colon) = line.iter().position(|byte| *byte == b':') else {
                fatal.get_or_insert(Mistake::NoColon(number));
                continue;
            };
            let (user, password) = (&line[..colon], &line[colon + 1..]);
            // One byte too many only loses the lines that follow.
            if line.len() > MAX_LINE + usize::from(number == lines.len()) {
                file.always.get_or_insert(Mistake::TooLong(number));
            } else if user.contains(&b' ') {
                file.always.get_or_insert(Mistake::SpaceInUser(number));
            } else if user.is_empty() || matches!(password, b"" | b"\r") || password.contains(&b' ')
            {
                file.when_old.get_or_insert(Mistake::OddLogin(number));
            }
        }
        if content.is_empty() {
            fatal = Some(Mistake::Empty);
        } else if content.contains(&0) || content.starts_with("\u{feff}".as_bytes()) {
            fatal = Some(Mistake::NotPlainText);
        } else if lines
            .get(MAX_USERS)
            .is_some_and(|line| line.contains(&b':'))
        {
            file.always.get_or_insert(Mistake::TooManyUsers);
        } else if lines.len() == 1 && !content.ends_with(b"\n") {
            file.when_old.get_or_insert(Mistake::NoFinalNewline);
        } else if lines.len() == 1 && content.ends_with(b"\r\n") {
            file.when_old = Some(Mistake::LoneCrlf);
        }
        file.always = fatal.or(file.always);
        file
    }

    pub(super) fn flaw(self, cache: &Cache) -> Option<Flaw> {
        let is_old = !cache.memcached_is_at_least(TOLERANT_RELEASE);
        let mistake = self.always.or(self.when_old.filter(|_| is_old))?;
        let rewrite = "Write one user:password on each line and end it with a newline. Leave out \
                       blank lines and comments.";
        let (text, fix) = match mistake {
            Mistake::Empty => ("is empty".to_owned(), rewrite),
            Mistake::NotPlainText => (
                "has a byte-order mark or NUL bytes".to_owned(),
                "Save it as UTF-8 without a byte-order mark.",
            ),
            Mistake::NoColon(line) => (
                format!("has no colon on line {line}, so memcached refuses to start"),
                rewrite,
            ),
            Mistake::TooLong(line) => (
                format!("has more than {MAX_LINE} bytes on line {line}, so memcached loses users"),
                "Shorten that password.",
            ),
            Mistake::SpaceInUser(line) => (
                format!("has a space in the user name on line {line}, so that user can't log in"),
                "Use a name without spaces, and leave out comments.",
            ),
            Mistake::TooManyUsers => (
                format!("has more than {MAX_USERS} users, and memcached ignores the rest"),
                "Keep at most eight lines.",
            ),
            Mistake::NoFinalNewline => (
                "has no final newline, so memcached before 1.6.32 drops the password's last \
                 character"
                    .to_owned(),
                "End the line with a newline, or use a newer image.",
            ),
            Mistake::LoneCrlf => (
                "is one line that ends in CRLF, so this old memcached refuses to start".to_owned(),
                "End the line with a plain newline, or use a newer image.",
            ),
            Mistake::OddLogin(line) => (
                format!(
                    "has an empty field or a space on line {line}, which this old \
                     memcached never accepts"
                ),
                "Give each user a name, and a password without spaces.",
            ),
        };
        let fatal = matches!(
            mistake,
            Mistake::Empty | Mistake::NotPlainText | Mistake::NoColon(_) | Mistake::LoneCrlf
        );
        Some(Flaw { text, fix, fatal })
    }
}
