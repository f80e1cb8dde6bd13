//! Kubernetes quantities, such as `512Mi` or `250m`, in exact arithmetic.
//!
//! ```
//! use quantity_parser::Quantity;
//!
//! let limit: Quantity = "0.5Gi".parse()?;
//! assert_eq!(limit.to_string(), "512Mi");
//! assert_eq!(limit.value(), 536_870_912);
//! assert!(limit > "500M".parse()?);
//! # Ok::<(), quantity_parser::ParseError>(())
//! ```
//!
//! As in Kubernetes, anything finer than `1n` is rounded away from zero, and a value with a
//! binary suffix is capped at 2^63 - 1. Nothing allocates, and parsing takes linear time.
//!
//! The differences from Kubernetes are all far outside of real use:
//!
//! - A number needs a digit, as it does in a CRD's schema. Kubernetes reads a bare `Mi` as zero.
//! - An exponent that doesn't fit 32 bits is refused. Kubernetes lets it wrap around.
//! - `1000E` prints as `1e21`. Kubernetes has no suffix for it, and prints `1`.
//! - A value is rounded up to 38 significant digits, which is exact below 10^29.

#![forbid(unsafe_code)]

mod parse;
mod print;

use std::cmp::Ordering;

pub use parse::ParseError;

/// The suffixes for 10^-9, 10^-6, ... 10^18.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// The suffixes for 2^0, 2^10, ... 2^60.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// The power of ten of the finest unit.
const NANO: i64 = -9;

/// An exact amount, and the notation that it prints in. Comparison looks at the amount alone.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    /// The magnitude is `digits` x 10^`exponent`. It has no trailing zero, and zero has exponent
    /// 0 and no sign, so that each amount has one representation.
    digits: u128,
    exponent: i64,
    negative: bool,
    notation: Notation,
    spelling: Option<print::Spelling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    Binary,
    Decimal,
    Exponent,
}

impl Quantity {
    /// A number of bytes that prints with the largest binary suffix that is exact.
    pub fn binary(bytes: i64) -> Self {
        Self::new(bytes < 0, bytes.unsigned_abs().into(), 0, Notation::Binary)
    }

    /// The amount in whole units, rounded away from zero and saturating.
    pub fn value(self) -> i64 {
        let bound = if self.negative { i64::MIN } else { i64::MAX };
        self.signed_units(0).try_into().unwrap_or(bound)
    }

    /// The amount in thousandths, rounded away from zero and saturating.
    pub fn milli_value(self) -> i128 {
        self.signed_units(-3)
    }

    /// Whether the amount is below zero.
    pub fn is_negative(self) -> bool {
        self.negative
    }

    /// Whether the amount is zero.
    pub fn is_zero(self) -> bool {
        self.digits == 0
    }

    /// Rounds away from zero to thousandths, as the API server does to a container's resources.
    #[must_use]
    pub fn round_up_to_milli(self) -> Self {
        if self.exponent >= -3 {
            return self;
        }
        Self::new(self.negative, self.units(-3), -3, self.notation)
    }

    fn new(negative: bool, mut digits: u128, mut exponent: i64, notation: Notation) -> Self {
        while digits != 0 && digits.is_multiple_of(10) {
            digits /= 10;
            exponent += 1;
        }
        Self {
            digits,
            exponent: if digits == 0 { 0 } else { exponent },
            negative: negative && digits != 0,
            notation,
            spelling: None,
        }
    }

    /// The magnitude in units of 10^`unit`, rounded up and saturating.
    fn units(self, unit: i64) -> u128 {
        let shift = self.exponent - unit;
        let factor = 10u128.saturating_pow(shift.unsigned_abs().min(39) as u32);
        if shift < 0 {
            self.digits.div_ceil(factor)
        } else {
            self.digits.saturating_mul(factor)
        }
    }

    fn signed_units(self, unit: i64) -> i128 {
        if self.negative {
            0i128.saturating_sub_unsigned(self.units(unit))
        } else {
            0i128.saturating_add_unsigned(self.units(unit))
        }
    }
}

impl From<i64> for Quantity {
    /// A whole number that prints with a decimal suffix.
    fn from(value: i64) -> Self {
        Self::new(value < 0, value.unsigned_abs().into(), 0, Notation::Decimal)
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        // In the finer of the two units only the other side can saturate, and then it is larger.
        let unit = self.exponent.min(other.exponent);
        let magnitudes = self.units(unit).cmp(&other.units(unit));
        match (self.negative, other.negative) {
            (false, false) => magnitudes,
            (true, true) => magnitudes.reverse(),
            (false, true) => Ordering::Greater,
            (true, false) => Ordering::Less,
        }
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Quantity {}
