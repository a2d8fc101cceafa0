//! Opening a file whose format is not stated.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::json::Scanner;
use super::layout::unboxed;
use super::limits::Budget;
use super::node::Node;
use super::stage::Document;
use super::{Archive, Format, LoadOptions, text};
use crate::error::Result;
use crate::reflect::{Kind, Type};

impl Format {
    /// The format that `bytes` claim to be in, judged by how they start.
    #[must_use]
    pub fn detect(bytes: &[u8]) -> Self {
        let text = unmarked(bytes);
        let text = text.trim_ascii_start();
        // Either half of the magic number will do, so that damage to it is reported as damage.
        if bytes.is_empty() || bytes[0] == 0x89 || bytes[1..].starts_with(b"UOB\r") {
            Self::Binary
        } else if text.is_empty() || starts_as_scalar(text) || starts_as_list_or_record(text) {
            Self::Json
        } else {
            Self::Text
        }
    }
}

/// `bytes` in UTF-8, without a byte order mark. Damage is left for the reader to report.
fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

fn starts_as_scalar(text: &[u8]) -> bool {
    matches!(text, [b'"' | b'-' | b'0'..=b'9', ..])
        || [&b"true"[..], b"false", b"null"].iter().any(|word| text.starts_with(word))
}

/// It also takes JSON below a comment, so that its error names the cause.
fn starts_as_list_or_record(mut text: &[u8]) -> bool {
    while text.starts_with(b"//") {
        text = text[memchr::memchr(b'\n', text).unwrap_or(text.len())..].trim_ascii_start();
    }
    matches!(text, [b'{' | b'[', ..])
}

/// Calls `read` with the document that `bytes` are. `ty` is the type of a plain value.
pub(super) fn with_document<R>(
    bytes: &[u8],
    ty: Option<&Type>,
    options: &LoadOptions,
    read: &mut dyn FnMut(&dyn Document) -> Result<R>,
) -> Result<R> {
    let is_text = match Format::detect(bytes) {
        Format::Json => ty.is_some_and(|ty| is_literal(bytes, ty, options)),
        format => format == Format::Text,
    };
    if is_text {
        return text::with_document(bytes, options, &mut |document| read(document));
    }
    read(&Archive::parse(bytes, options.limits)?)
}

/// Whether text that starts as JSON does is a literal of `ty`, such as `1.f` or `"Class'Path'"`.
fn is_literal(bytes: &[u8], ty: &Type, options: &LoadOptions) -> bool {
    let bytes = unmarked(bytes);
    let bytes = bytes.trim_ascii_start();
    if !starts_as_scalar(bytes) {
        return false;
    }
    let Ok(text) = str::from_utf8(bytes) else { return true };
    let mut scanner = Scanner::new(text, 0, None);
    match scanner.node(0, &mut Budget::new(options.limits)) {
        Ok(scalar) if scanner.end().is_ok() => only_text_reads(&scalar, ty),
        _ => true,
    }
}

/// Whether a scalar that is valid in both formats needs the rules of text to become a `ty`.
fn only_text_reads(scalar: &Node<'_>, ty: &Type) -> bool {
    match (unboxed(ty).kind(), scalar) {
        (Kind::Option(option), _) => only_text_reads(scalar, option.inner()),
        // A GUID may be all digits.
        (Kind::Adapted(_), Node::Number(digits)) if digits.len() == 32 => true,
        (Kind::Adapted(adapted), _) => only_text_reads(scalar, adapted.repr()),
        (Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_) | Kind::Soft(_), Node::Str(_))
        | (
            Kind::Class(_) | Kind::SoftClass(_) | Kind::Delegate(_) | Kind::Struct(_),
            Node::Str(_),
        ) => true,
        _ => false,
    }
}
