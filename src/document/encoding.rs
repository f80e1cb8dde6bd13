//! Bytes to text and back.

use super::error::InputError;
use super::limits::{MAX_INPUT_BYTES, too_large};
use super::position::{BOM, Position};

/// How a file stores its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// UTF-8.
    Utf8,
    /// Little-endian UTF-16, which Windows PowerShell writes.
    Utf16Le,
    /// Big-endian UTF-16.
    Utf16Be,
}

impl Encoding {
    /// The inverse of [`decode`].
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.as_bytes().to_vec(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Decodes UTF-8 or UTF-16. A byte-order mark stays in the text, where every function of this
/// module passes over it, so that [`Encoding::encode`] gives back the same bytes.
pub fn decode(bytes: Vec<u8>) -> Result<(String, Encoding), InputError> {
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(InputError::new(
            too_large("input", MAX_INPUT_BYTES),
            Position::START,
        ));
    }
    // Without a mark, the zero byte of a first ASCII character tells the byte order.
    match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            Err(stopped_after("", "the text is UTF-32: save it as UTF-8"))
        }
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => {
            Ok((utf16(&bytes, u16::from_le_bytes)?, Encoding::Utf16Le))
        }
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => {
            Ok((utf16(&bytes, u16::from_be_bytes)?, Encoding::Utf16Be))
        }
        _ => Ok((utf8(bytes)?, Encoding::Utf8)),
    }
}

fn utf8(bytes: Vec<u8>) -> Result<String, InputError> {
    String::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let message = format!(
            "byte {:#04x} is not valid UTF-8: save the text as UTF-8",
            rest[0]
        );
        stopped_after(&String::from_utf8_lossy(valid), &message)
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, InputError> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(c) => text.push(c),
            Err(_) => return Err(stopped_after(&text, "the text is not valid UTF-16")),
        }
    }
    if !odd.is_empty() {
        return Err(stopped_after(
            &text,
            "the UTF-16 text ends in the middle of a character",
        ));
    }
    Ok(text)
}

fn stopped_after(text: &str, message: &str) -> InputError {
    InputError::new(message, Position::START.after(text.trim_start_matches(BOM)))
}
