//! Strings at compile time.

use super::each;

pub(super) const fn same(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    if a.len() != b.len() {
        return false;
    }
    let mut at = 0;
    while at < a.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len()
}

/// The first segment of a module path.
pub(super) const fn crate_of(module: &str) -> &str {
    let mut at = 0;
    while at < module.len() && module.as_bytes()[at] != b':' {
        at += 1;
    }
    module.split_at(at).0
}

/// Whether `word` is one of the NUL-ended `words`.
pub(super) const fn has_word(mut words: &str, word: &str) -> bool {
    let mut at = 0;
    while at < words.len() {
        if words.as_bytes()[at] == 0 {
            if same(words.split_at(at).0, word) {
                return true;
            }
            (words, at) = (words.split_at(at + 1).1, 0);
        } else {
            at += 1;
        }
    }
    false
}

/// The number of edits between two names, without regard to case.
pub(super) const fn distance(a: &str, b: &str) -> usize {
    const LONGEST: usize = 64;
    let b = b.as_bytes();
    if b.len() >= LONGEST {
        return usize::MAX;
    }
    let (mut row, mut at) = ([0; LONGEST], 0);
    while at <= b.len() {
        row[at] = at;
        at += 1;
    }
    each!(letter in a.as_bytes() => {
        let (mut diagonal, mut at) = (row[0], 0);
        row[0] += 1;
        while at < b.len() {
            let replace = diagonal + !letter.eq_ignore_ascii_case(&b[at]) as usize;
            diagonal = row[at + 1];
            let add_or_drop = 1 + if row[at] < diagonal { row[at] } else { diagonal };
            row[at + 1] = if replace < add_or_drop { replace } else { add_or_drop };
            at += 1;
        }
    });
    row[b.len()]
}

/// Panics with `wording` unless the need `is_met`. In it, `{T}` stands for `ty`.
#[track_caller]
pub const fn expect(is_met: bool, wording: &str, ty: &str) {
    if !is_met {
        fail(wording, &[ty]);
    }
}

/// Panics with `message`, in which `{0}` to `{9}` stand for the arguments. A constant's panic cannot
/// format.
#[track_caller]
pub(super) const fn fail(message: &str, arguments: &[&str]) -> ! {
    let (mut buffer, mut length, mut rest) = ([0; 1024], 0, message.as_bytes());
    while !rest.is_empty() {
        let part;
        (part, rest) = match rest {
            [b'{', b'T', b'}', rest @ ..] => (arguments[0].as_bytes(), rest),
            [b'{', digit, b'}', rest @ ..] => {
                (arguments[(*digit - b'0') as usize].as_bytes(), rest)
            }
            _ => rest.split_at(1),
        };
        if length + part.len() <= buffer.len() {
            buffer.split_at_mut(length).1.split_at_mut(part.len()).0.copy_from_slice(part);
            length += part.len();
        }
    }
    match str::from_utf8(buffer.split_at(length).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}
