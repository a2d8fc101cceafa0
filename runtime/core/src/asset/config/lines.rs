//! Splits INI text into lines, with their comments and continuations, and reads each.

use super::operators::Operator;
use crate::error::{Error, ErrorKind, Result};
use crate::serial::Limits;
use crate::serial::limits::Budget;
use crate::serial::literal::syntax;
use crate::serial::text::line_start;

/// Starts the comment in which a saved line states its versions.
const VERSIONS_COMMENT: &str = "// $version=";

/// A `Key=value` line.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) operator: Operator,
    pub(super) key: String,
    pub(super) index: Option<usize>,
    pub(super) value: String,
    /// What was taken off the end of the line, with the space before it.
    pub(super) comment: String,
    /// What a line that a save wrote says of its class, such as `$version=0`.
    pub(super) versions: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    /// A comment, or an empty line.
    Comment,
    Section(String),
    Setting(Setting),
    Unknown,
}

/// A line, with those that continue it.
#[derive(Clone, Debug)]
pub(super) struct Line {
    /// As it is in the file, with its line break.
    pub(super) raw: String,
    pub(super) number: usize,
    pub(super) content: Content,
    /// Whether it ends in a backslash that found nothing to join.
    pub(super) continues: bool,
}

fn is_comment(line: &str) -> bool {
    line.starts_with([';', '#']) || line.starts_with("//")
}

/// The bytes of `text` that are outside quotes, with their offsets.
pub(super) fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quotes = Quotes::default();
    text.bytes().enumerate().filter(move |&(_, byte)| !quotes.take(byte))
}

/// `text` without the braces that let a value span lines.
pub(super) fn without_braces(text: &str) -> String {
    let (mut out, mut start) = (String::new(), 0);
    for (at, _) in unquoted(text).filter(|(_, byte)| matches!(byte, b'{' | b'}')) {
        out.push_str(&text[start..at]);
        start = at + 1;
    }
    (out + &text[start..]).trim().to_owned()
}

#[derive(Default)]
struct Quotes {
    is_open: bool,
    is_escaped: bool,
}

impl Quotes {
    /// Whether the next byte leaves a quote open.
    fn take(&mut self, byte: u8) -> bool {
        self.is_open ^= byte == b'"' && !self.is_escaped;
        self.is_escaped = byte == b'\\' && !self.is_escaped;
        self.is_open
    }
}

/// What the text of a line has opened so far, and not closed.
#[derive(Default)]
struct Unclosed {
    quotes: Quotes,
    parentheses: usize,
    braces: usize,
    /// Whether the value starts as a literal does, unlike free text that happens to have a `(`.
    is_literal: bool,
}

impl Unclosed {
    fn new(line: &str) -> Self {
        let value = line.split_once('=').map_or("", |(_, value)| value.trim_start());
        let head = value.trim_start_matches(|c: char| c.is_alphanumeric() || "_/.".contains(c));
        let is_literal = head.starts_with('(') || value.starts_with(['"', '{']);
        Self { is_literal, ..Self::default() }
    }

    /// Splits a comment off the end of a line. `;` and `#` need a space on both sides, so that `a;b`
    /// and `#ff0000` stay values. So do `http://a//b` and `//server`.
    fn split_comment<'a>(&mut self, line: &'a str) -> (&'a str, &'a str) {
        let (bytes, mut is_address) = (line.as_bytes(), false);
        for (at, &byte) in bytes.iter().enumerate() {
            let (before, after) = (&bytes[..at], &bytes[at + 1..]);
            match (byte, before.last(), after.first()) {
                _ if self.quotes.take(byte) => {}
                (b'(', ..) => self.parentheses += 1,
                (b')', ..) => self.parentheses = self.parentheses.saturating_sub(1),
                (b'{', ..) if self.is_literal => self.braces += 1,
                (b'}', ..) => self.braces = self.braces.saturating_sub(1),
                (b' ' | b'\t', ..) => is_address = false,
                (b'/', Some(b':' | b'='), Some(b'/'))
                    if after.get(1).is_some_and(|next| !next.is_ascii_whitespace()) =>
                {
                    is_address = true;
                }
                (b'/', _, Some(b'/')) if is_address => {}
                (b'/', _, Some(b'/')) | (b';' | b'#', Some(b' ' | b'\t'), Some(b' ' | b'\t')) => {
                    return line.split_at(line[..at].trim_end().len());
                }
                _ => {}
            }
        }
        (line, "")
    }

    /// Whether `line` asks to be continued. Otherwise a backslash after a word ends a Windows folder.
    fn continues(&self, line: &str) -> bool {
        let is_open = if self.quotes.is_open {
            self.quotes.is_escaped
        } else {
            self.parentheses > 0 || self.braces > 0
        };
        line.strip_suffix('\\').is_some_and(|before| {
            self.is_literal && is_open || before.ends_with([' ', '\t', ',', '('])
        })
    }

    /// Whether `next` can be the rest of the line, and has no meaning by itself.
    fn takes(&self, next: &str) -> bool {
        match Content::parse(next, "", 0) {
            _ if self.quotes.is_open => !next.is_empty(),
            Ok(Content::Comment | Content::Section(_)) => false,
            Ok(Content::Setting(_)) => self.parentheses > 0,
            Ok(Content::Unknown) | Err(_) => true,
        }
    }
}

/// The versions that `comment` states, and the rest of it.
fn split_versions(comment: &str) -> (Option<&str>, String) {
    let Some(at) = comment.find(VERSIONS_COMMENT) else { return (None, comment.to_owned()) };
    let versions = &comment[at + "// ".len()..];
    let (versions, rest) = versions.split_at(versions.find([' ', '\t']).unwrap_or(versions.len()));
    (Some(versions), format!("{}{rest}", comment[..at].trim_end()))
}

impl Content {
    fn parse(line: &str, comment: &str, number: usize) -> Result<Self> {
        if line.is_empty() || is_comment(line) {
            return Ok(Self::Comment);
        }
        if let Some(rest) = line.strip_prefix('[') {
            let name = rest.split_once(']');
            let name = name.filter(|(_, rest)| rest.is_empty() || is_comment(rest.trim_start()));
            // To skip it would give its keys to the section before.
            return name.map(|(name, _)| Self::Section(name.trim().to_owned())).ok_or_else(|| {
                let message = "a section is written `[Name]`, alone on its line";
                Error::new(ErrorKind::Syntax, message).at(line_start(number))
            });
        }
        // Unreal's mark for its packager.
        let line = line.strip_prefix('~').unwrap_or(line);
        let operator = match line.bytes().next() {
            Some(b'+') => Operator::AddUnique,
            Some(b'.') => Operator::Add,
            Some(b'-') => Operator::Remove,
            Some(b'!' | b'^') => Operator::Clear,
            Some(b'@' | b'*') => Operator::KeyBy,
            _ => Operator::Set,
        };
        let line = if operator == Operator::Set { line } else { &line[1..] };
        let parts = line.split_once('=').or((operator == Operator::Clear).then_some((line, "")));
        Ok(match parts.map(|(key, value)| (syntax::indexed(key.trim()), value.trim())) {
            None | Some((("", _), _)) => Self::Unknown,
            Some(((key, index), value)) => {
                let (versions, comment) = split_versions(comment);
                let (key, value, versions) = (key.into(), value.into(), versions.map(Into::into));
                Self::Setting(Setting { operator, key, index, value, comment, versions })
            }
        })
    }
}

/// The lines of `text` with their breaks, which may be `\n`, `\r\n` or `\r`.
fn physical_lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match text.find(['\n', '\r']) {
            Some(at) => at + if text[at..].starts_with("\r\n") { 2 } else { 1 },
            None => text.len(),
        };
        let line;
        (line, text) = text.split_at(end);
        Some(line).filter(|line| !line.is_empty())
    })
}

pub(super) fn parse(text: &str, limits: Limits) -> Result<Vec<Line>> {
    let (mut lines, mut budget) = (Vec::new(), Budget::new(limits));
    let mut physical = (1..).zip(physical_lines(text)).peekable();
    while let Some((number, first)) = physical.next() {
        let (mut raw, mut piece) = (first.to_owned(), first.trim_start_matches('\u{feff}').trim());
        let (mut joined, mut comment, mut continues) = (String::new(), "", false);
        let (mut open, mut has_braces) = (Unclosed::new(piece), false);
        if is_comment(piece) || piece.starts_with('[') {
            joined.push_str(piece);
        } else {
            loop {
                (piece, comment) = open.split_comment(piece);
                joined.push_str(piece);
                continues = comment.is_empty() && open.continues(piece);
                let is_in_braces = open.braces > 0;
                let takes = |next: &str| is_in_braces || continues && open.takes(next.trim());
                let Some((_, next)) = physical.next_if(|(_, next)| takes(next)) else { break };
                raw.push_str(next);
                if continues {
                    joined.pop();
                    open.quotes.is_escaped = false;
                }
                // A line break parts two words.
                if !joined.ends_with([' ', '\t', ',', '(']) {
                    joined.push(' ');
                }
                has_braces |= is_in_braces;
                piece = next.trim();
                if !open.quotes.is_open && is_comment(piece) {
                    piece = "";
                }
            }
        }
        if open.braces > 0 {
            let message = "this `{` is never closed; add a `}`, or put the text in quotes";
            return Err(Error::new(ErrorKind::Syntax, message).at(line_start(number)));
        }
        let joined = if has_braces { without_braces(&joined) } else { joined };
        budget.allocate(size_of::<Line>() + 2 * raw.len(), 1)?;
        let content = Content::parse(joined.trim_end(), comment, number)?;
        lines.push(Line { raw, number, content, continues });
    }
    Ok(lines)
}
