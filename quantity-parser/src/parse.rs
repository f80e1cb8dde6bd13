//! Reading a quantity from text.

use std::str::FromStr;

use crate::print::Spelling;
use crate::{BINARY_SUFFIXES, DECIMAL_SUFFIXES, NANO, Notation, Quantity};

/// Why a text is not a quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The text doesn't start with a number.
    #[error("a quantity starts with a number, as in 512Mi or 250m")]
    MissingNumber,
    /// What follows the number is neither a known suffix nor an exponent.
    #[error(
        "the suffix must be one of Ki, Mi, Gi, Ti, Pi, Ei, n, u, m, k, M, G, T, P, E, \
         or an exponent such as e3"
    )]
    UnknownSuffix,
    /// The exponent doesn't fit 32 bits.
    #[error("the exponent is out of range")]
    ExponentOutOfRange,
}

/// A quantity's text, taken apart.
struct Parts<'a> {
    negative: bool,
    /// The digits before the point, without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    notation: Notation,
    /// A power of two in binary notation, and of ten otherwise.
    power: i64,
}

impl FromStr for Quantity {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let parts = Parts::split(text)?;
        let mut quantity = match parts.notation {
            Notation::Binary => parts.binary(),
            Notation::Decimal | Notation::Exponent => parts.decimal(),
        };
        if parts.passes_for_canonical() {
            quantity.spelling = Spelling::new(text);
        }
        Ok(quantity)
    }
}

impl<'a> Parts<'a> {
    fn split(text: &'a str) -> Result<Self, ParseError> {
        let (whole, rest) = leading_digits(without_sign(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), leading_digits);
        if whole.is_empty() && fraction.is_empty() {
            return Err(ParseError::MissingNumber);
        }
        let (notation, power) = read_suffix(suffix)?;
        Ok(Self {
            negative: text.starts_with('-'),
            whole: whole.trim_start_matches('0'),
            fraction,
            notation,
            power,
        })
    }

    fn decimal(&self) -> Quantity {
        const FULL: u128 = 10u128.pow(37);
        let mut digits = 0;
        // The power of ten of the last digit taken.
        let mut exponent = self.power + self.whole.len() as i64;
        let mut dropped = false;
        for digit in values(self.whole).chain(values(self.fraction)) {
            if exponent > NANO && digits < FULL {
                digits = digits * 10 + digit;
                exponent -= 1;
            } else {
                dropped |= digit != 0;
            }
        }
        let digits = digits + u128::from(dropped);
        Quantity::new(self.negative, digits, exponent.max(NANO), self.notation)
    }

    fn binary(&self) -> Quantity {
        const ONE: u128 = 10u128.pow(9);
        let factor = 1u128 << self.power;
        let whole = values(self.whole).fold(0u128, |sum, digit| {
            sum.saturating_mul(10).saturating_add(digit)
        });
        // Long multiplication from the last digit, so that a fraction of any length is exact.
        let (mut fraction, mut dropped) = (0, false);
        for digit in values(self.fraction).rev() {
            let product = digit * factor * ONE + fraction;
            dropped |= !product.is_multiple_of(10);
            fraction = product / 10;
        }
        let nanos = whole
            .saturating_mul(factor * ONE)
            .saturating_add(fraction + u128::from(dropped))
            .min(i64::MAX as u128 * ONE);
        Quantity::new(self.negative, nanos, NANO, Notation::Binary)
    }

    /// Whether Kubernetes keeps this text instead of printing the amount anew. Its quick test for
    /// the canonical form also lets `+1` and `1.500` through, and it stores them that way.
    fn passes_for_canonical(&self) -> bool {
        let length = (self.whole.len() + self.fraction.len()) as i64;
        let last_three = || {
            let digits = values(self.whole).chain(values(self.fraction)).rev();
            digits.zip([1, 10, 100]).map(|(d, w)| d * w).sum::<u128>()
        };
        if self.notation == Notation::Binary {
            self.fraction.is_empty()
                && length + self.power * 3 / 10 <= 14
                && !last_three().is_multiple_of(8)
        } else {
            let scale = self.power - self.fraction.len() as i64;
            !self.whole.is_empty()
                && length <= 18
                && scale >= NANO
                && scale % 3 == 0
                && last_three() != 0
        }
    }
}

fn read_suffix(suffix: &str) -> Result<(Notation, i64), ParseError> {
    if let Some(index) = DECIMAL_SUFFIXES.iter().position(|known| *known == suffix) {
        return Ok((Notation::Decimal, NANO + 3 * index as i64));
    }
    if let Some(index) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
        return Ok((Notation::Binary, 10 * index as i64));
    }
    let exponent = suffix
        .strip_prefix(['e', 'E'])
        .ok_or(ParseError::UnknownSuffix)?;
    let (digits, rest) = leading_digits(without_sign(exponent));
    if digits.is_empty() || !rest.is_empty() {
        return Err(ParseError::UnknownSuffix);
    }
    match exponent.parse::<i32>() {
        Ok(power) => Ok((Notation::Exponent, power.into())),
        Err(_) => Err(ParseError::ExponentOutOfRange),
    }
}

fn without_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn values(digits: &str) -> impl DoubleEndedIterator<Item = u128> {
    digits.bytes().map(|digit| u128::from(digit - b'0'))
}
