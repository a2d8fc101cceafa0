//! What people leave in JSON that they edit: comments, and a comma after the last item.

use std::borrow::Cow;

/// The length of the comment that `bytes` start with.
fn comment_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'/', b'/', ..] => {
            Some(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()))
        }
        // One that is never closed is left in part, for the reader to refuse.
        [b'/', b'*', rest @ ..] => Some(rest.windows(2).position(|pair| pair == b"*/")? + 4),
        _ => None,
    }
}

/// Whether `text` starts as a JSON table does. A title such as `[Weapons]` may start a CSV file, so
/// the first bracket is not enough.
pub(super) fn looks_like_json(text: &str) -> bool {
    let start = strict(&text[..text.floor_char_boundary(1 << 14)]);
    let mut signs = start.chars().filter(|c| !c.is_whitespace());
    matches!(
        (signs.next(), signs.next()),
        (Some('['), Some('{' | ']')) | (Some('{'), Some('"' | '}'))
    )
}

/// `text` with spaces in place of comments and trailing commas, so that every position stays.
pub(super) fn strict(text: &str) -> Cow<'_, str> {
    let (bytes, mut blanks) = (text.as_bytes(), Vec::new());
    let (mut at, mut comma) = (0, None);
    while let Some(&byte) = bytes.get(at) {
        let mut length = 1;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {}
            b',' => comma = Some(at),
            b']' | b'}' => blanks.extend(comma.take().map(|comma| comma..comma + 1)),
            b'/' => {
                let Some(comment) = comment_length(&bytes[at..]) else { break };
                blanks.push(at..at + comment);
                length = comment;
            }
            b'"' => {
                let Some(end) = crate::serial::literal::syntax::closing_quote(bytes, at) else {
                    break;
                };
                (length, comma) = (end + 1 - at, None);
            }
            _ => comma = None,
        }
        at += length;
    }
    if blanks.is_empty() {
        return text.into();
    }
    let mut bytes = bytes.to_vec();
    for blank in blanks {
        for byte in &mut bytes[blank] {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
    }
    String::from_utf8(bytes).expect("only whole characters were replaced").into()
}
