//! The spelling of `maxItemSize`.

use super::{Repair, Syntax, ensure, is_digits, split_digits};

pub(crate) const ITEM_SIZE: Syntax = Syntax {
    check: |text| {
        let fits = text.strip_suffix(['k', 'm']).is_some_and(is_digits);
        ensure(
            fits,
            "must be a whole number followed by k or m, such as 512k or 2m",
        )
    },
    pattern: "^[0-9]+(k|m)$",
    repair: |text| {
        let (digits, unit) = split_digits(text.trim());
        match unit.to_ascii_lowercase().as_str() {
            "k" | "ki" | "kb" | "kib" => Some(Repair::Certain(format!("{digits}k"))),
            "m" | "mi" | "mb" | "mib" => Some(Repair::Certain(format!("{digits}m"))),
            _ => None,
        }
    },
};
