//! Turns the bytes of a file that people edit into text, and back.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use memchr::memchr;

use crate::error::{Error, ErrorKind, Position, Result};
use crate::serial::Limits;

/// How a file was encoded, so that it can be written back in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileEncoding {
    encoding: &'static Encoding,
    has_mark: bool,
}

impl Default for FileEncoding {
    fn default() -> Self {
        Self { encoding: UTF_8, has_mark: false }
    }
}

impl FileEncoding {
    /// `text` in this encoding, or in UTF-8 behind a mark if this one lacks some of its characters.
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let text = format!("{}{text}", if self.has_mark { "\u{feff}" } else { "" });
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let order = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            text.encode_utf16().flat_map(order).collect()
        } else {
            match self.encoding.encode(&text) {
                (bytes, _, false) => bytes.into_owned(),
                (_, _, true) => format!("\u{feff}{text}").into_bytes(),
            }
        }
    }
}

/// The option by which a user states the encoding of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EncodingOption<'a> {
    /// For errors, such as `TableOptions::encoding`.
    pub(crate) name: &'static str,
    /// What it is set to, such as `windows-1250`.
    pub(crate) label: Option<&'a str>,
}

fn for_label(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let message =
            format!("no encoding is called `{label}`; use a label such as `windows-1250`");
        Error::new(ErrorKind::NotFound, message)
    })
}

/// The text in the bytes of a file: UTF-8, or what its byte order mark says.
///
/// # Errors
///
/// With a line and a column if it is not such text, and if it is larger than `limits` allow.
pub fn decode_text(bytes: &[u8], limits: Limits) -> Result<Cow<'_, str>> {
    decode(bytes, None, &limits).map(|(text, _)| text)
}

/// The text of a file: as its byte order mark says, else as `option` says, else UTF-8.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    option: Option<EncodingOption<'_>>,
    limits: &Limits,
) -> Result<(Cow<'a, str>, FileEncoding)> {
    limits.check_size(bytes.len())?;
    let stated = option.and_then(|option| option.label).map_or(Ok(UTF_8), for_label)?;
    let (text, encoding, is_damaged) = stated.decode(bytes);
    // UTF-16 without a mark may be valid UTF-8, but it is full of NULs.
    if is_damaged || memchr(0, text.as_bytes()).is_some() {
        return Err(not_text(bytes, encoding, text.len(), option));
    }
    Ok((text, FileEncoding { encoding, has_mark: Encoding::for_bom(bytes).is_some() }))
}

#[cold]
fn not_text(
    bytes: &[u8],
    encoding: &'static Encoding,
    length: usize,
    option: Option<EncodingOption<'_>>,
) -> Error {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        let message = "this is a workbook or an archive, not text; export the sheet as CSV";
        return Error::new(ErrorKind::Unsupported, message);
    }
    // This decoder stops at the first fault. It needs room for one more character.
    let mut valid = String::with_capacity(length + 4);
    let _ = encoding.new_decoder().decode_to_string_without_replacement(bytes, &mut valid, true);
    let means = option.map_or("a byte order mark".to_owned(), |it| format!("`{}`", it.name));
    let message = format!(
        "this is not {} text; save it as UTF-8, or state its encoding with {means}",
        encoding.name()
    );
    let at = valid.find('\0').unwrap_or(valid.len());
    Error::new(ErrorKind::Syntax, message).at(Position::in_text(valid.as_bytes(), at))
}

/// `text` with `\n` at the end of every line.
pub(crate) fn unix_lines(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    }
}
