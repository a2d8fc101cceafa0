//! Writes a value as a literal.

use std::fmt::Write;

use crate::error::Result;
use crate::reflect::{Binding, EnumRef, Kind, MapRef, Number, ObjectId, Property};
use crate::reflect::{TextIdentity, ValueRef, View};
use crate::serial::layout::{Layout, Payload, Style, decimal};
use crate::serial::literal::{localized, native, number, syntax, tags, verbatim};
use crate::serial::overrides::Baseline;
use crate::serial::unknown::refuse_stand_in;
use crate::serial::walk::{Graph, Target};

pub(crate) struct LiteralWriter<'a> {
    pub(crate) graph: &'a Graph<'a>,
    /// The relative path of an object of the graph.
    pub(crate) path_of: &'a dyn Fn(u32) -> String,
    pub(crate) style: Style,
    pub(crate) out: String,
}

impl<'a> LiteralWriter<'a> {
    /// A writer for a graph that holds no objects.
    pub(crate) fn new(graph: &'a Graph<'a>) -> Self {
        Self {
            graph,
            path_of: &|_| unreachable!("the graph has no objects"),
            style: Style::Plain,
            out: String::new(),
        }
    }

    /// What `write` writes.
    pub(crate) fn capture(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<String> {
        self.out.clear();
        write(self).map(|()| std::mem::take(&mut self.out))
    }

    /// A value that stands alone, where a string needs no quotes.
    pub(crate) fn top(&mut self, value: ValueRef<'_>) -> Result<()> {
        let is_safe = |text: &str| {
            text.trim_matches(verbatim::is_padding) == text
                && !text.starts_with('"')
                && !verbatim::is_literal(text)
                && !text.contains(char::is_control)
        };
        match value.view() {
            View::String(text) if is_safe(text) => self.out.push_str(text),
            View::Name(name) | View::Soft(name)
                if is_safe(name.as_str()) && !name.as_str().contains('\'') =>
            {
                self.out.push_str(name.as_str());
            }
            _ => self.value(value, 0)?,
        }
        Ok(())
    }

    /// A value that fills a cell of a table.
    pub(crate) fn cell(&mut self, value: ValueRef<'_>) -> Result<()> {
        match value.view() {
            _ if let Some(digits) = native::guid_digits(value) => self.out.push_str(&digits),
            // Unreal takes the whole cell as it is.
            view @ (View::String(_) | View::Name(_)) if self.style == Style::Unreal => {
                self.out.extend(view.as_str());
            }
            View::Text(text)
                if self.style == Style::Unreal
                    && *text.identity() == TextIdentity::None
                    && !localized::is_macro(text.as_str()) =>
            {
                self.out.push_str(text.as_str());
            }
            View::Char(letter) => verbatim::write(letter.encode_utf8(&mut [0; 4]), &mut self.out),
            View::String(text) => verbatim::write(text, &mut self.out),
            View::Name(name) => verbatim::write(name.as_str(), &mut self.out),
            View::Text(text) if *text.identity() == TextIdentity::None => {
                verbatim::write(text.as_str(), &mut self.out);
            }
            View::Option(None) => {}
            View::Option(Some(inner)) => {
                // A spreadsheet would take `(5)` for minus five.
                let start = self.out.len();
                self.cell(inner)?;
                let bare = &self.out[start..];
                if syntax::is_none(bare)
                    || bare.starts_with('(')
                    || matches!(inner.view(), View::Option(_))
                {
                    self.out.truncate(start);
                    self.value(value, 0)?;
                }
            }
            View::Object(_) | View::Weak(_) | View::Soft(_) | View::Class(_) => {
                let quoted = Self::new(self.graph).capture(|writer| writer.value(value, 0))?;
                self.out.push_str(&syntax::string(&quoted));
            }
            _ if self.style == Style::Unreal && value.unboxed().ty().is_gameplay_tag() => {
                self.value(value, 0)?;
            }
            View::Adapted(repr) => {
                value.check_repr(&repr).and_then(|()| self.cell(repr.as_ref()))?
            }
            _ => self.value(value, 0)?,
        }
        Ok(())
    }

    /// A value that is nested `depth` deep.
    pub(crate) fn value(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        if let Some(digits) = native::guid_digits(value) {
            self.out.push_str(&digits);
            return Ok(());
        }
        let view = value.view();
        self.graph.count_parts(value.ty(), &view);
        if let Some(levels) = tags::write(value, self.style == Style::Unreal, &mut self.out) {
            return self.graph.limits.deeper(depth + levels - 1).map(drop);
        }
        match view {
            View::Option(inner) => self.list(&mut inner.into_iter(), depth),
            View::List(list) => self.list(&mut list.iter(), depth),
            View::Tuple(tuple) => self.list(&mut tuple.iter(), depth),
            View::Set(set) => {
                self.list(&mut self.graph.entries(set.0).into_iter().map(|it| it.0), depth)
            }
            View::Map(map) => self.map(map, depth),
            View::Struct(_) => self.record(value.unboxed(), None, depth),
            View::Enum(body) => self.variant(body, depth),
            View::InstancedStruct(Some(payload)) => self.payload(payload, depth),
            View::InstancedStructContainer(all) => {
                self.elements(&mut all.iter(), depth, Self::payload)
            }
            View::Adapted(repr) => {
                value.check_repr(&repr)?;
                let Some(digits) = decimal(value, &repr) else {
                    return self.value(repr.as_ref(), depth);
                };
                self.out.push_str(digits);
                Ok(())
            }
            view => self.leaf(&view, depth),
        }
    }

    fn leaf(&mut self, view: &View<'_>, depth: usize) -> Result<()> {
        match *view {
            View::Bool(value) => self.out.push_str(if value { "True" } else { "False" }),
            View::Char(letter) => syntax::quote(letter.encode_utf8(&mut [0; 4]), &mut self.out),
            // With no exponent, at which Unreal's reader of numbers stops.
            View::Number(Number::F32(value)) if self.style == Style::Unreal => {
                _ = write!(self.out, "{value}")
            }
            View::Number(Number::F64(value)) if self.style == Style::Unreal => {
                _ = write!(self.out, "{value}")
            }
            View::Number(value) => number::write(value, &mut self.out),
            View::String(text) => syntax::quote(text, &mut self.out),
            View::Name(name) => syntax::quote(name.as_str(), &mut self.out),
            View::Text(text) => {
                // A reader counts the parentheses of a macro as a level.
                if *text.identity() != TextIdentity::None {
                    self.graph.limits.deeper(depth)?;
                }
                localized::write(text, &mut self.out);
            }
            View::Object(id) => self.reference(id, false)?,
            View::Weak(id) => self.reference(id, true)?,
            View::Soft(path) if let Some(id) = self.graph.copied_at(path) => {
                self.reference(id, true)?
            }
            View::Soft(path) if !path.is_none() => syntax::quote(path.as_str(), &mut self.out),
            View::Class(Some(class)) => syntax::quote(&class.path(), &mut self.out),
            View::Delegate(binding) => match self.binding(binding)? {
                Some(text) => syntax::quote(&text, &mut self.out),
                None => self.out.push_str("None"),
            },
            View::MulticastDelegate(bindings) => {
                let bound =
                    bindings.iter().filter_map(|&binding| self.binding(binding).transpose());
                let bound = bound.collect::<Result<Vec<_>>>()?;
                self.list(&mut bound.iter().map(ValueRef::new), depth)?;
            }
            _ => self.out.push_str("None"),
        }
        Ok(())
    }

    fn path(&self, id: ObjectId, weak: bool) -> Result<Option<String>> {
        Ok(match self.graph.target(id, weak)? {
            Target::Null => None,
            Target::Object(number) => Some((self.path_of)(number)),
            Target::Path(path) => Some(path),
        })
    }

    fn reference(&mut self, id: ObjectId, weak: bool) -> Result<()> {
        match self.path(id, weak)? {
            Some(path) => {
                let class = self.graph.class_of(id).path();
                syntax::quote(&format!("{class}'{path}'"), &mut self.out);
            }
            None => self.out.push_str("None"),
        }
        Ok(())
    }

    fn binding(&self, binding: Binding) -> Result<Option<String>> {
        Ok(self.path(binding.target, true)?.map(|path| format!("{path}.{}", binding.function)))
    }

    /// Writes `( .. )` around what `item` writes for each of `items`.
    fn group<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        depth: usize,
        mut item: impl FnMut(&mut Self, T, usize) -> Result<()>,
    ) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        self.out.push('(');
        for (index, each) in items.enumerate() {
            self.out.push_str(if index == 0 { "" } else { "," });
            item(self, each, depth)?;
        }
        self.out.push(')');
        Ok(())
    }

    pub(crate) fn list(
        &mut self,
        items: &mut dyn Iterator<Item = ValueRef<'_>>,
        depth: usize,
    ) -> Result<()> {
        self.elements(items, depth, Self::value)
    }

    fn elements(
        &mut self,
        items: &mut dyn Iterator<Item = ValueRef<'_>>,
        depth: usize,
        write: fn(&mut Self, ValueRef<'_>, usize) -> Result<()>,
    ) -> Result<()> {
        self.group(items.enumerate(), depth, |this, (index, item), depth| {
            write(this, item, depth).map_err(|error| error.in_element(index))
        })
    }

    fn map(&mut self, map: MapRef<'_>, depth: usize) -> Result<()> {
        self.group(self.graph.entries(map).into_iter(), depth, |this, (key, value), depth| {
            let written = this.group([key, value].into_iter(), depth, Self::value);
            written.map_err(|error| error.in_element(key.as_path_key()))
        })
    }

    fn payload(&mut self, payload: ValueRef<'_>, depth: usize) -> Result<()> {
        refuse_stand_in(payload)?;
        match payload.ty().as_struct().expect("a payload is a struct").path() {
            // The arguments of a generic struct may have commas and parentheses.
            path if path.contains('<') => syntax::quote(&path, &mut self.out),
            path => self.out.push_str(&path),
        }
        self.record(payload, None, depth)
    }

    /// `name=value`, without the fields of a struct that `baseline` has too.
    pub(crate) fn field(
        &mut self,
        property: &'static Property,
        value: ValueRef<'_>,
        baseline: Option<&Baseline<'_>>,
        depth: usize,
    ) -> Result<()> {
        let name = self.style.name(property);
        if self.style == Style::Unreal
            && let (Kind::Array(_), View::List(array)) = (value.ty().kind(), value.view())
            && !array.is_empty()
        {
            // Unreal assigns the elements of a fixed array one by one.
            return array.iter().enumerate().try_for_each(|(index, element)| {
                _ = write!(self.out, "{}{name}[{index}]=", if index == 0 { "" } else { "," });
                self.value(element, depth)
                    .map_err(|it| it.in_element(index).in_field(property.name()))
            });
        }
        self.out.extend([&name, "="]);
        let written = match baseline.and_then(|baseline| baseline.inside(property)) {
            Some(inner) => self.record(value, Some(&inner), depth),
            None => self.value(value, depth),
        };
        written.map_err(|error| error.in_field(property.name()))
    }

    fn record(
        &mut self,
        value: ValueRef<'_>,
        baseline: Option<&Baseline<'_>>,
        depth: usize,
    ) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        let body = value.ty().as_struct().expect("the caller found a struct");
        self.out.push('(');
        let start = self.out.len();
        for (key, version) in self.style.versions(body) {
            _ = write!(self.out, "{key}={version},");
        }
        for field in Layout::of(body).fields(self.graph.filter) {
            let part = field.place.of(value);
            if !baseline.is_some_and(|baseline| baseline.omits(field.property, part)) {
                self.field(field.property, part, baseline, depth)?;
                self.out.push(',');
            }
        }
        self.out.truncate(start.max(self.out.len() - 1));
        self.out.push(')');
        Ok(())
    }

    fn variant(&mut self, body: EnumRef<'_>, depth: usize) -> Result<()> {
        self.out.push_str(body.variant().name());
        match Payload::of(body.variant()) {
            Payload::None => Ok(()),
            Payload::Single | Payload::Tuple => self.list(&mut body.fields().map(|it| it.1), depth),
            Payload::Named => {
                let filter = self.graph.filter;
                let saved = body.fields().filter(|(field, _)| filter.allows(field));
                self.group(saved, depth, |this, (field, part), depth| {
                    this.field(field, part, None, depth)
                })
            }
        }
    }
}
