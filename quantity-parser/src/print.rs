//! Printing a quantity as Kubernetes does.

use std::fmt::{self, Write};

use crate::{BINARY_SUFFIXES, DECIMAL_SUFFIXES, NANO, Notation, Quantity};

/// A short text held inline, which keeps [`Quantity`] `Copy`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spelling {
    bytes: [u8; 32],
    length: u8,
}

impl Spelling {
    pub(crate) fn new(text: &str) -> Option<Self> {
        let mut bytes = [0; 32];
        bytes
            .get_mut(..text.len())?
            .copy_from_slice(text.as_bytes());
        let length = text.len() as u8;
        Some(Self { bytes, length })
    }
}

impl fmt::Display for Quantity {
    /// Prints a whole number with the largest suffix of its notation that loses nothing.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Spelling { bytes, length }) = self.spelling {
            let mut text = bytes.into_iter().take(length.into());
            return text.try_for_each(|byte| f.write_char(byte.into()));
        }
        if self.negative {
            f.write_char('-')?;
        }
        if self.notation == Notation::Binary && self.exponent >= 0 && self.units(0) >= 1024 {
            let bytes = self.units(0);
            let step = bytes.trailing_zeros() as usize / 10;
            return write!(f, "{}{}", bytes >> (10 * step), BINARY_SUFFIXES[step]);
        }
        let zeros = self.exponent.rem_euclid(3);
        let power = self.exponent - zeros;
        write!(f, "{}{}", self.digits, ["", "0", "00"][zeros as usize])?;
        let suffix = usize::try_from((power - NANO) / 3)
            .ok()
            .and_then(|index| DECIMAL_SUFFIXES.get(index));
        match suffix {
            Some(suffix) if self.notation != Notation::Exponent || power == 0 => {
                f.write_str(suffix)
            }
            _ => write!(f, "e{power}"),
        }
    }
}
