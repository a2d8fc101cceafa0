//! Turns the bytes of a file that people edit into text, and back.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use memchr::memchr;

use crate::error::{Error, ErrorKind, Position, Result};
use crate::serial::report::Notes;
use crate::serial::{Limits, NoteKind};

/// How a file spells its characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spelling {
    encoding: &'static Encoding,
    has_mark: bool,
    /// What the bytes, or some of them, look like, where nothing states it and that is not the usual.
    guess: Option<&'static Encoding>,
}

impl Default for Spelling {
    fn default() -> Self {
        Self { encoding: UTF_8, has_mark: false, guess: None }
    }
}

fn guess_code_page(bytes: &[u8]) -> &'static Encoding {
    // The detector needs more text than a small table has, and kana are proof enough.
    let is_kana = |letter| ('\u{3041}'..='\u{30ff}').contains(&letter);
    let japanese = SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes);
    if japanese.is_some_and(|text| text.matches(is_kana).nth(1).is_some()) {
        return SHIFT_JIS;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// How many characters of `bytes` are UTF-8 beyond ASCII, and how many bytes are not UTF-8.
fn count_utf8(bytes: &[u8]) -> (usize, usize) {
    bytes.utf8_chunks().fold((0, 0), |(valid, stray), chunk| {
        let wide = chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        (valid + wide, stray + chunk.invalid().len())
    })
}

impl Spelling {
    fn of(bytes: &[u8], stated: Option<&'static Encoding>) -> Self {
        let plain = |encoding| Self { encoding, ..Self::default() };
        match (Encoding::for_bom(bytes), stated, bytes) {
            (Some((encoding, _)), ..) => Self { has_mark: true, ..plain(encoding) },
            (_, Some(encoding), _) => plain(encoding),
            (.., [1..=255, 0, _, 0, ..]) => plain(UTF_16LE),
            (.., [0, 1..=255, 0, _, ..]) => plain(UTF_16BE),
            _ if Encoding::utf8_valid_up_to(bytes) == bytes.len() => plain(UTF_8),
            _ => {
                // A code page seldom spells valid UTF-8 by chance. This is UTF-8 with stray bytes, and
                // decoding it as such points at the first.
                let (valid, stray) = count_utf8(bytes);
                if valid >= stray {
                    return plain(UTF_8);
                }
                let guess = guess_code_page(bytes);
                // A few accents cannot tell the Latin code pages apart, so the commonest stands.
                let latin = ["1250", "1252", "1254", "1257", "1258", "8859-2", "8859-4", "8859-13"];
                let is_latin = latin.iter().any(|page| guess.name().ends_with(page));
                let encoding = if is_latin { WINDOWS_1252 } else { guess };
                let unusual = Some(guess).filter(|&guess| guess != WINDOWS_1252);
                Self { guess: unusual.or((valid > 0).then_some(UTF_8)), ..plain(encoding) }
            }
        }
    }

    /// Says so if the encoding is in doubt.
    pub(crate) fn report(self, notes: &mut Notes) -> Result<()> {
        let Some(guess) = self.guess else { return Ok(()) };
        let (read, guess) = (self.encoding.name(), guess.name());
        let part = if self.guess == Some(UTF_8) { "partly " } else { "" };
        let doubt =
            if read == guess { String::new() } else { format!(", but may be {part}{guess}") };
        let message = format!(
            "the file is not Unicode, and was read as {read}{doubt}; if its letters come out \
             wrong, save it as UTF-8"
        );
        notes.add(NoteKind::Converted, "encoding", || Error::other(message))
    }

    /// `text` in this spelling, or in UTF-8 if this one lacks some of its characters.
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let text = format!("{}{text}", if self.has_mark { "\u{feff}" } else { "" });
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let order = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            let mut bytes = Vec::with_capacity(2 * text.len());
            text.encode_utf16().for_each(|unit| bytes.extend_from_slice(&order(unit)));
            bytes
        } else {
            match self.encoding.encode(&text) {
                (bytes, _, false) => bytes.into_owned(),
                (_, _, true) => format!("\u{feff}{text}").into_bytes(),
            }
        }
    }
}

/// The text of a file. A byte order mark overrides the `stated` encoding.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    stated: Option<&'static Encoding>,
    limits: &Limits,
) -> Result<(Cow<'a, str>, Spelling)> {
    limits.check_size(bytes.len())?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        let message = "this is a workbook or an archive, not text; export the sheet as CSV";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let spelling = Spelling::of(bytes, stated);
    let (text, damaged) = spelling.encoding.decode_with_bom_removal(bytes);
    let stray = if damaged { text.find('\u{fffd}') } else { memchr(0, text.as_bytes()) };
    if let Some(at) = stray {
        let encoding = spelling.encoding.name();
        let message =
            format!("this is a NUL, or is not {encoding}; remove it, or save the file as UTF-8");
        let position = Position::in_text(text.as_bytes(), at);
        return Err(Error::new(ErrorKind::Syntax, message).at(position));
    }
    Ok((text, spelling))
}

/// `text` with `\n` at the end of every line.
pub(crate) fn unix_lines(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    }
}
