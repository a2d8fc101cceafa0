//! Opening a file whose format is not stated.

use super::json::Scanner;
use super::limits::Budget;
use super::node::Node;
use super::stage::Document;
use super::{Archive, Format, LoadOptions, Report, text};
use crate::error::Result;
use crate::reflect::{Kind, Type};

/// Calls `read` with the document that `bytes` are. `ty` is the type of a plain value.
pub(super) fn with_document(
    bytes: &[u8],
    ty: Option<&Type>,
    options: &LoadOptions,
    read: &mut dyn FnMut(&dyn Document) -> Result<Report>,
) -> Result<Report> {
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
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    if let [] | [b'{' | b'[', ..] = bytes {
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
    match (ty.kind(), scalar) {
        (Kind::Box(inner), _) => only_text_reads(scalar, inner),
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
