//! The small languages inside string fields. They are parsed by hand, since a fresh wasm
//! instance would have to compile a regular expression for every request.

pub(crate) mod cidr;
pub(crate) mod duration;
pub(crate) mod image;
pub(crate) mod item_size;
pub(crate) mod names;

/// The spelling that a string must have.
pub(crate) struct Syntax {
    /// Says what is wrong with a string, as the end of a sentence about it: "must be ...".
    pub check: fn(&str) -> Result<(), &'static str>,
    /// The same check as a regular expression, where the CRD enforces it.
    pub pattern: &'static str,
    /// What the author of a refused string probably meant.
    pub repair: fn(&str) -> Option<Repair>,
}

pub(crate) enum Repair {
    Certain(String),
    Guess(String),
}

impl Syntax {
    const fn new(check: fn(&str) -> Result<(), &'static str>) -> Syntax {
        Syntax {
            check,
            pattern: "",
            repair: trimmed,
        }
    }

    pub(crate) fn accepts(&self, text: &str) -> bool {
        (self.check)(text).is_ok()
    }
}

fn trimmed(text: &str) -> Option<Repair> {
    Some(Repair::Certain(text.trim().to_owned())).filter(|_| !text.trim().is_empty())
}

fn ensure(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits at the start of `text`, and the rest.
pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The number in a percentage such as `40%`.
pub(crate) fn percentage(text: &str) -> Option<i64> {
    let digits = text.strip_suffix('%').filter(|digits| is_digits(digits))?;
    Some(digits.parse().unwrap_or(i64::MAX))
}
