//! Reads the outline of object text: which objects there are, and which lines belong to each.

use std::borrow::Cow;

use crate::error::{Error, ErrorKind, Position, Result};
use crate::serial::limits::Budget;
use crate::serial::literal::scope::Scope;
use crate::serial::literal::syntax::{self, Assignment};
use crate::serial::node::{Operation, excerpt};
use crate::serial::table::Omitted;

/// The attributes that say why a text leaves properties out.
pub(super) const FLAGS: [(&str, Omitted); 2] =
    [("Delta", Omitted::DELTA), ("SaveGame", Omitted::SAVE_GAME)];
/// The attribute by which a block says that it states the version of every type that has one.
pub(super) const VERSIONED: &str = "Versioned";
/// The key of the line, outside all blocks, that holds a plain value. Unreal has no such line, so it
/// also stands for [`VERSIONED`].
pub(super) const VALUE: &str = "Value";

/// The start of a line, counted from 1.
pub(crate) fn line_start(line: usize) -> Position {
    Position::Text { line, column: 1 }
}

/// One object. Unreal declares a child in one block and fills it in another: this is both.
#[derive(Debug, Default)]
pub(crate) struct Block<'a> {
    pub(crate) class: Option<Cow<'a, str>>,
    pub(crate) name: Option<Cow<'a, str>>,
    /// The path of the object that the values are a delta against.
    pub(crate) archetype: Option<Cow<'a, str>>,
    /// The path of the object's template, and the places that it has marked as overridden.
    pub(crate) template: Option<Cow<'a, str>>,
    pub(crate) overridden: Cow<'a, str>,
    /// Where the object was when it was copied.
    pub(crate) export_path: Option<Cow<'a, str>>,
    pub(crate) outer: Option<u32>,
    pub(crate) line: usize,
    /// Whether it, or a block around it, says [`VERSIONED`].
    pub(crate) is_versioned: bool,
    /// Each `Field=literal`, with its line.
    pub(crate) fields: Vec<(usize, Assignment<'a>)>,
    /// The fields of its Outer that point at it, in Unreal's text.
    pub(crate) held_by: Vec<&'a str>,
}

/// The objects of a text, each after its Outer.
#[derive(Debug, Default)]
pub(crate) struct Outline<'a> {
    pub(crate) blocks: Vec<Block<'a>>,
    pub(crate) scope: Scope,
    /// The blocks that say `Root=True`.
    pub(crate) roots: Vec<u32>,
    pub(crate) value: Option<&'a str>,
    pub(crate) omitted: Omitted,
    pub(crate) skipped: Vec<Skip<'a>>,
}

/// A line, a block or an attribute that means nothing here.
#[derive(Debug)]
pub(crate) struct Skip<'a> {
    pub(crate) what: &'static str,
    pub(crate) text: &'a str,
    pub(crate) line: usize,
}

/// Whether `text` is object text, and not one literal.
pub(super) fn has_blocks(text: &str) -> bool {
    text.lines().any(|line| after(line.trim(), "Begin").is_some())
}

/// A `Begin` that has not ended.
struct OpenBlock<'a> {
    word: &'a str,
    line: usize,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Object(u32),
    /// `Begin Map` and `Begin Level`, which only hold objects.
    Wrapper,
    Skipped,
}

fn syntax_error(message: impl Into<String>, line: usize) -> Error {
    Error::new(ErrorKind::Syntax, message).at(line_start(line))
}

/// The word after `keyword`, and the rest of the line.
fn after<'a>(line: &'a str, keyword: &str) -> Option<(&'a str, &'a str)> {
    let (first, rest) = line.split_once([' ', '\t']).filter(|_| line.len() > keyword.len())?;
    let rest = first.eq_ignore_ascii_case(keyword).then(|| rest.trim_start())?;
    let (word, rest) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
    word.chars().all(char::is_alphabetic).then_some((word, rest))
}

/// The `Key=value` pairs of a `Begin` line, which spaces separate.
fn attributes(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (key, tail) = rest.split_once('=')?;
        let (tail, mut quoted, mut in_path) = (tail.trim_start(), false, false);
        let end = tail.find(|c: char| {
            quoted ^= c == '"';
            in_path ^= c == '\'' && !quoted;
            c.is_whitespace() && !quoted && !in_path
        });
        let value;
        (value, rest) = tail.split_at(end.unwrap_or(tail.len()));
        Some((key.trim(), value))
    })
}

impl<'a> Outline<'a> {
    pub(crate) fn parse(text: &'a str, budget: &mut Budget) -> Result<Self> {
        let (mut outline, mut open) = (Self::default(), Vec::<OpenBlock<'_>>::new());
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            let inside = open.last().map_or(Role::Wrapper, |open| open.role);
            if line.is_empty() || line.starts_with(';') || line.starts_with("//") {
            } else if let Some((word, rest)) = after(line, "Begin") {
                budget.limits.deeper(open.len()).map_err(|error| error.at(line_start(number)))?;
                let is = |known: [&str; 2]| known.iter().any(|it| word.eq_ignore_ascii_case(it));
                let role = if inside == Role::Skipped {
                    Role::Skipped
                } else if is(["Object", "Actor"]) {
                    budget.allocate(1, size_of::<Block<'_>>() + 2 * line.len())?;
                    Role::Object(outline.begin(inside, rest, number, budget)?)
                } else if is(["Map", "Level"]) && inside == Role::Wrapper {
                    Role::Wrapper
                } else {
                    outline.skip("block", line, number, budget)?;
                    Role::Skipped
                };
                open.push(OpenBlock { word, line: number, role });
            } else if let Some((word, _)) = after(line, "End") {
                if !open.pop().is_some_and(|open| open.word.eq_ignore_ascii_case(word)) {
                    let word = excerpt(word);
                    let message = format!("this `End {word}` has no `Begin {word}` to match it");
                    return Err(syntax_error(message, number));
                }
            } else {
                match (inside, Assignment::parse_line(line)) {
                    (Role::Skipped, _) => {}
                    (Role::Object(block), Some(field)) => {
                        budget.allocate(2, size_of::<(usize, Assignment<'_>)>())?;
                        outline.blocks[block as usize].fields.push((number, field));
                    }
                    (Role::Wrapper, Some(field))
                        if field.name == VALUE
                            && field.operation == Operation::Set
                            && outline.value.is_none() =>
                    {
                        outline.value = Some(field.value);
                    }
                    _ if open.is_empty() && line.starts_with("```") => {
                        return Err(syntax_error(
                            "a code fence is not object text; remove it",
                            number,
                        ));
                    }
                    _ => outline.skip("line", line, number, budget)?,
                }
            }
        }
        if let Some(OpenBlock { word, line, .. }) = open.pop() {
            let word = excerpt(word);
            let message =
                format!("this `Begin {word}` has no `End {word}`; is the text cut short?");
            return Err(syntax_error(message, line));
        }
        outline.find_holders();
        Ok(outline)
    }

    fn find_holders(&mut self) {
        let mut is_due = vec![false; self.blocks.len()];
        let children = self.blocks.iter().filter(|block| !block.is_versioned);
        children.filter_map(|block| block.outer).for_each(|outer| is_due[outer as usize] = true);
        for outer in (0..self.blocks.len()).filter(|&outer| is_due[outer]) {
            let from = Some(outer as u32);
            for place in 0..self.blocks[outer].fields.len() {
                let Assignment { name, operation, value } = self.blocks[outer].fields[place].1;
                if operation == Operation::Set
                    && let Some(path) = syntax::object_path(value)
                    && let Some(child) = self.scope.resolve(from, &path)
                    && self.blocks[child as usize].outer == from
                {
                    self.blocks[child as usize].held_by.push(name);
                }
            }
        }
    }

    fn skip(
        &mut self,
        what: &'static str,
        text: &'a str,
        line: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        budget
            .allocate(1, size_of::<Skip<'_>>())
            .map(|()| self.skipped.push(Skip { what, text, line }))
    }

    /// Declares an object, or finds the one that an earlier block declared.
    fn begin(
        &mut self,
        inside: Role,
        rest: &'a str,
        line: usize,
        budget: &mut Budget,
    ) -> Result<u32> {
        let outer = if let Role::Object(outer) = inside { Some(outer) } else { None };
        let is_versioned = outer.is_some_and(|outer| self.blocks[outer as usize].is_versioned);
        let (mut block, mut is_root) =
            (Block { outer, line, is_versioned, ..Block::default() }, false);
        for (key, value) in attributes(rest) {
            let is_on = value.eq_ignore_ascii_case("true");
            match &*key.to_ascii_lowercase() {
                "class" => block.class = syntax::object_path(value),
                "name" => block.name = Some(syntax::string(value)).filter(|name| !name.is_empty()),
                "archetype" => block.archetype = syntax::object_path(value),
                "template" => block.template = syntax::object_path(value),
                "overridden" => block.overridden = syntax::string(value),
                "root" => is_root = is_on,
                _ if key.eq_ignore_ascii_case(VERSIONED) => block.is_versioned = is_on,
                "exportpath" => {
                    block.export_path = syntax::object_path(value);
                    let class = value.trim_start_matches('"').split_once('\'');
                    let is_new = |name: &Cow<'_, str>| self.scope.child(outer, name).is_none();
                    if block.class.is_none() && block.name.as_ref().is_some_and(is_new) {
                        block.class = class.map(|(class, _)| class.into());
                    }
                }
                _ => match FLAGS.iter().find(|(name, _)| *name == key) {
                    Some(&(_, flag)) => self.omitted.set(flag, is_on),
                    None => self.skip("attribute", key, line, budget)?,
                },
            }
        }
        // Siblings at the top may come from different places, and so share a name.
        let known = block.name.as_ref().and_then(|name| self.scope.child(outer, name));
        if let Some(known) = known.filter(|_| outer.is_some() || block.class.is_none()) {
            let first = &self.blocks[known as usize];
            if block.class.is_some() && block.class != first.class {
                let name = excerpt(block.name.as_deref().unwrap_or_default());
                let message =
                    format!("`{name}` has another class on line {}; rename one", first.line);
                return Err(syntax_error(message, line));
            }
            return Ok(known);
        }
        let index = self.blocks.len() as u32;
        self.scope.outers.push(outer);
        if let Some(name) = &block.name {
            self.scope.claim(index, name);
        }
        if let Some(path) = &block.export_path {
            self.scope.exported.insert(path.to_lowercase(), index);
        }
        self.roots.extend(is_root.then_some(index));
        self.blocks.push(block);
        Ok(index)
    }
}
