//! One INI file, kept line by line so that it can be written back with nothing else changed.

use crate::error::{Error, ErrorKind, Result};
use crate::serial::Limits;
use crate::serial::limits::Budget;
use crate::serial::text::encoding::{self, FileEncoding};
use crate::serial::text::{line_start, syntax};

/// What a line does to its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    /// No sign.
    Set,
    /// `+`
    AddUnique,
    /// `.`
    Add,
    /// `-`
    Remove,
    /// `!`
    Clear,
    /// `@`
    KeyBy,
}

/// A `Key=value` line.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) operator: Operator,
    pub(super) key: String,
    pub(super) index: Option<usize>,
    pub(super) value: String,
    /// Whether a comment was taken off the end of the line.
    pub(super) has_comment: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    /// A comment, or an empty line.
    Remark,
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
}

impl Line {
    /// The key as the file spells it.
    pub(super) fn key(&self) -> Option<&str> {
        if let Content::Setting(setting) = &self.content { Some(&setting.key) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ini {
    pub(super) lines: Vec<Line>,
    pub(super) spelling: FileEncoding,
}

fn is_comment(line: &str) -> bool {
    line.starts_with([';', '#']) || line.starts_with("//")
}

/// What the text of a line has opened so far, and not closed.
#[derive(Default)]
struct Open {
    quote: bool,
    parentheses: usize,
}

impl Open {
    /// Splits a comment off the end of a line. Its sign must have a space on both sides and stand
    /// outside quotes, so that `a;b`, `#ff0000` and `http://` stay values.
    fn split_comment<'a>(&mut self, line: &'a str) -> (&'a str, &'a str) {
        let mut escaped = false;
        for (at, byte) in line.bytes().enumerate() {
            self.quote ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            match byte {
                _ if self.quote => {}
                b'(' => self.parentheses += 1,
                b')' => self.parentheses = self.parentheses.saturating_sub(1),
                b' ' | b'\t' => {
                    let rest = &line[at + 1..];
                    let after = rest.strip_prefix([';', '#']).or_else(|| rest.strip_prefix("//"));
                    if after.is_some_and(|after| after.starts_with([' ', '\t'])) {
                        return line.split_at(line[..at].trim_end().len());
                    }
                }
                _ => {}
            }
        }
        (line, "")
    }

    /// Whether `next` can be the rest of the line, and has no meaning by itself.
    fn takes(&self, next: &str) -> bool {
        match Content::parse(next, 0) {
            _ if self.quote => !next.is_empty(),
            Ok(Content::Remark | Content::Section(_)) => false,
            Ok(Content::Setting(_)) => self.parentheses > 0,
            Ok(Content::Unknown) | Err(_) => true,
        }
    }
}

fn split_comment(line: &str) -> (&str, &str) {
    Open::default().split_comment(line)
}

/// Whether `line` asks to be continued. A backslash right after a word ends a Windows folder.
fn ends_in_backslash(line: &str) -> bool {
    line.strip_suffix('\\').is_some_and(|before| before.ends_with([' ', '\t', ',', '(']))
}

impl Content {
    fn parse(line: &str, number: usize) -> Result<Self> {
        if line.is_empty() || is_comment(line) {
            return Ok(Self::Remark);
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
        let (line, comment) = split_comment(line);
        let operator = match line.as_bytes()[0] {
            b'+' => Operator::AddUnique,
            b'.' => Operator::Add,
            b'-' => Operator::Remove,
            b'!' => Operator::Clear,
            b'@' => Operator::KeyBy,
            _ => Operator::Set,
        };
        let line = if operator == Operator::Set { line } else { &line[1..] };
        let parts = line.split_once('=').or((operator == Operator::Clear).then_some((line, "")));
        Ok(match parts.map(|(key, value)| (syntax::indexed(key.trim()), value.trim())) {
            None | Some((("", _), _)) => Self::Unknown,
            Some(((key, index), value)) => {
                let (key, value, has_comment) = (key.into(), value.into(), !comment.is_empty());
                Self::Setting(Setting { operator, key, index, value, has_comment })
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

impl Ini {
    pub(super) fn parse(bytes: &[u8], limits: Limits) -> Result<Self> {
        let (text, spelling) = encoding::decode(bytes, None, &limits)?;
        Ok(Self { lines: Self::lines_of(&text, limits)?, spelling })
    }

    fn lines_of(text: &str, limits: Limits) -> Result<Vec<Line>> {
        let (mut lines, mut budget) = (Vec::new(), Budget::new(limits));
        let mut physical = (1..).zip(physical_lines(text)).peekable();
        while let Some((number, first)) = physical.next() {
            let mut raw = first.to_owned();
            let mut joined = first.trim_start_matches('\u{feff}').trim().to_owned();
            let (mut open, mut scanned) = (Open::default(), 0);
            let has_value = !is_comment(&joined) && !joined.starts_with('[');
            while has_value
                && ends_in_backslash(&joined)
                && open.split_comment(&joined[scanned..]).1.is_empty()
                && let Some((_, next)) = physical.next_if(|(_, next)| open.takes(next.trim()))
            {
                raw.push_str(next);
                joined.pop();
                scanned = joined.len();
                joined.push_str(next.trim());
            }
            budget.allocate(1, size_of::<Line>() + 2 * raw.len())?;
            lines.push(Line { raw, number, content: Content::parse(joined.trim_end(), number)? });
        }
        Ok(lines)
    }

    pub(super) fn text(&self) -> String {
        self.lines.iter().map(|line| line.raw.as_str()).collect()
    }

    /// Each line with the section that it is in, which is empty before the first.
    pub(super) fn in_sections(&self) -> impl Iterator<Item = (&str, &Line)> {
        self.lines.iter().scan("", |section, line| {
            if let Content::Section(name) = &line.content {
                *section = name;
            }
            Some((*section, line))
        })
    }

    /// Puts `new` lines in place of the settings that `is_key` picks in the sections that
    /// `is_section` picks. If there are none, they go at the end of the section, and if there is no
    /// section, under `[title]` at the end of the file.
    pub(super) fn replace(
        &mut self,
        title: &str,
        is_section: &dyn Fn(&str) -> bool,
        is_key: &dyn Fn(&str) -> bool,
        new: &[String],
    ) -> Result<()> {
        let first = self.lines.first().map_or("", |line| &line.raw);
        let line_break = ["\r\n", "\r"].into_iter().find(|it| first.ends_with(it)).unwrap_or("\n");
        let (mut old, mut section_end, mut inside) = (Vec::new(), None, false);
        for (place, line) in self.lines.iter().enumerate() {
            match &line.content {
                Content::Section(name) => inside = is_section(name),
                Content::Setting(setting) if inside && is_key(&setting.key) => old.push(place),
                Content::Remark => continue,
                _ => {}
            }
            section_end = inside.then_some(place).or(section_end);
        }

        let mut raws: Vec<String> = self.lines.iter().map(|line| line.raw.clone()).collect();
        let mut block = new.join(line_break) + if new.is_empty() { "" } else { line_break };
        for &place in &old {
            // A comment at the end of a line outlives the line.
            let line = std::mem::take(&mut raws[place]);
            let comment = split_comment(line.trim_end()).1;
            if let ([only], true) = (new, old.last() == Some(&place)) {
                let indent = &line[..line.len() - line.trim_start().len()];
                block = format!("{indent}{only}{comment}{line_break}");
            } else if !comment.is_empty() {
                raws[place] = format!("{}{line_break}", comment.trim_start());
            }
        }
        let after = old.last().copied().or(section_end);
        if after.is_none() && !new.is_empty() {
            let is_spaced = raws.last().is_none_or(|last| last.trim().is_empty());
            block =
                format!("{}[{title}]{line_break}{block}", if is_spaced { "" } else { line_break });
        }
        // A line that ends in a backslash must not run into the one that now follows it.
        let above = old.iter().map(|place| place - 1).chain(after.filter(|_| !block.is_empty()));
        for place in above {
            let (raw, line) = (&mut raws[place], &self.lines[place]);
            let has_value = matches!(line.content, Content::Setting(_) | Content::Unknown);
            if has_value && old.binary_search(&place).is_err() && ends_in_backslash(raw.trim_end())
            {
                let breaks = if raw.ends_with(['\n', '\r']) { 1 } else { 2 };
                raw.push_str(&line_break.repeat(breaks));
            }
        }
        let end = after.map_or(raws.len(), |place| place + 1);
        let mut text = raws[..end].concat();
        if !block.is_empty() && !text.is_empty() && !text.ends_with(['\n', '\r']) {
            text.push_str(line_break);
        }
        text.extend([block, raws[end..].concat()]);
        self.lines = Self::lines_of(&text, Limits::new())?;
        Ok(())
    }
}
