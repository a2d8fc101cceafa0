//! One INI file, kept line by line so that it can be written back with nothing else changed.

use std::borrow::Cow;

use foldhash::HashMap;

use super::lines::{self, Content, Line};
use crate::error::Result;
use crate::reflect::Type;
use crate::serial::Limits;
use crate::serial::text::encoding::{self, EncodingOption, FileEncoding};

#[derive(Clone, Debug, Default)]
pub(super) struct Ini {
    pub(super) lines: Vec<Line>,
    pub(super) encoding: FileEncoding,
    /// The encoding that was stated for it.
    pub(super) label: Option<String>,
}

/// New lines, by the index of the line that they replace.
pub(super) type Rewrites = HashMap<usize, Vec<String>>;

fn decode<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
    limits: Limits,
) -> Result<(Cow<'a, str>, FileEncoding)> {
    encoding::decode(bytes, Some(EncodingOption { name: "Config::set_encoding", label }), &limits)
}

impl Ini {
    /// `label` is the encoding that the user has stated.
    pub(super) fn parse(bytes: &[u8], label: Option<&str>, limits: Limits) -> Result<Self> {
        let (text, encoding) = decode(bytes, label, limits)?;
        Ok(Self { lines: lines::parse(&text, limits)?, encoding, label: label.map(Into::into) })
    }

    /// `line` with an escape for each character that the file's encoding lacks.
    fn escape(&self, line: &str) -> String {
        let fits = |letter: &str| {
            decode(&self.encoding.encode(letter), self.label.as_deref(), Limits::new())
                .is_ok_and(|(text, encoding)| text == letter && encoding == self.encoding)
        };
        let first_quote = line.find('"').unwrap_or(usize::MAX);
        let escape = |(at, letter): (usize, char)| match &line[at..at + letter.len_utf8()] {
            // Outside quotes an escape means nothing, and the file becomes UTF-8 instead.
            text if letter.is_ascii() || at < first_quote || fits(text) => text.to_owned(),
            _ => match u32::from(letter) {
                code @ ..=0xffff => format!("\\u{code:04X}"),
                code => format!("\\U{code:08X}"),
            },
        };
        line.char_indices().map(escape).collect()
    }

    fn line_break(&self) -> &'static str {
        let first = self.lines.first().map_or("", |line| &line.raw);
        ["\r\n", "\r"].into_iter().find(|it| first.ends_with(it)).unwrap_or("\n")
    }

    /// Replaces the lines at some indices. The new ones keep the numbers that those have in the file.
    pub(super) fn rewrite(&mut self, rewrites: &Rewrites) -> Result<()> {
        let line_break = self.line_break();
        for (index, old) in std::mem::take(&mut self.lines).into_iter().enumerate() {
            let Some(new) = rewrites.get(&index) else {
                self.lines.push(old);
                continue;
            };
            let text: String = new.iter().map(|line| self.escape(line) + line_break).collect();
            let new = lines::parse(&text, Limits::new())?;
            self.lines.extend(new.into_iter().map(|line| Line { number: old.number, ..line }));
        }
        Ok(())
    }

    pub(super) fn text(&self) -> String {
        self.lines.iter().map(|line| line.raw.as_str()).collect()
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text()).to_vec()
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
        ty: &Type,
    ) -> Result<()> {
        let line_break = self.line_break();
        let new: Vec<_> = new.iter().map(|line| self.escape(line)).collect();
        let (mut old, mut section_end, mut inside) = (Vec::new(), None, false);
        for (index, line) in self.lines.iter().enumerate() {
            match &line.content {
                Content::Section(name) => inside = is_section(name),
                Content::Setting(setting) if inside && is_key(&setting.key) => old.push(index),
                Content::Comment => continue,
                _ => {}
            }
            section_end = inside.then_some(index).or(section_end);
        }

        let mut raws: Vec<String> = self.lines.iter().map(|line| line.raw.clone()).collect();
        let mut block = new.join(line_break) + if new.is_empty() { "" } else { line_break };
        for &index in &old {
            // A comment at the end of a line outlives the line.
            let line = std::mem::take(&mut raws[index]);
            let Content::Setting(setting) = &self.lines[index].content else { continue };
            let comment = [setting.split_comment(ty).1, &setting.comment].concat();
            if let ([only], true) = (&new[..], old.last() == Some(&index)) {
                let indent = &line[..line.len() - line.trim_start().len()];
                let space =
                    if comment.is_empty() || comment.starts_with([' ', '\t']) { "" } else { " " };
                block = format!("{indent}{only}{space}{comment}{line_break}");
            } else if !comment.is_empty() {
                raws[index] = format!("{}{line_break}", comment.trim_start());
            }
        }
        let after = old.last().copied().or(section_end);
        if after.is_none() && !new.is_empty() {
            let is_spaced = raws.last().is_none_or(|last| last.trim().is_empty());
            block =
                format!("{}[{title}]{line_break}{block}", if is_spaced { "" } else { line_break });
        }
        // A line that ends in a backslash must not run into the one that now follows it.
        let above = old.iter().map(|index| index - 1).chain(after.filter(|_| !block.is_empty()));
        for index in above {
            let (raw, line) = (&mut raws[index], &self.lines[index]);
            if line.continues && old.binary_search(&index).is_err() {
                let breaks = if raw.ends_with(['\n', '\r']) { 1 } else { 2 };
                raw.push_str(&line_break.repeat(breaks));
            }
        }
        let end = after.map_or(raws.len(), |index| index + 1);
        let mut text = raws[..end].concat();
        if !block.is_empty() && !text.is_empty() && !text.ends_with(['\n', '\r']) {
            text.push_str(line_break);
        }
        text.extend([block, raws[end..].concat()]);
        self.lines = lines::parse(&text, Limits::new())?;
        Ok(())
    }
}
