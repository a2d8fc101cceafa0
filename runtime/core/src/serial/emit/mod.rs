//! Writes a typed value in the document model.

mod literal;
mod overrides;
mod unknown;

use std::borrow::Cow;

pub(crate) use literal::LiteralWriter;

use super::layout::{Layout, Payload, Style, decimal, is_text_key};
use super::literal::{native, verbatim};
use super::node::{escape_key, key};
use super::overrides::Baseline;
use super::sink::{Forecast, Sink};
use super::walk::{Graph, Target};
use crate::error::Result;
use crate::reflect::{Binding, EnumRef, Kind, MapRef, Number, ObjectId};
use crate::reflect::{Text, TextIdentity, ValueRef, View};

pub(crate) struct Emitter<'a> {
    graph: &'a Graph<'a>,
    sink: &'a mut dyn Sink,
    /// Any other than `Plain` is for a table, whose JSON holds Unreal's literals in strings.
    style: Style,
}

fn key_text(key: ValueRef<'_>) -> Cow<'_, str> {
    match key.view() {
        View::Char(letter) => letter.to_string().into(),
        View::Number(number) => number.to_string().into(),
        View::Enum(body) => body.variant().name().into(),
        View::Adapted(repr) => key_text(repr.as_ref()).into_owned().into(),
        view => view.as_str().expect("the type was found to be a text key").into(),
    }
}

/// Whether the JSON of `value` cannot be taken for an empty `Option`, or for the literal of one.
fn is_never_null(value: ValueRef<'_>) -> bool {
    match value.ty().stand_in().kind() {
        _ if native::is_uuid(value.unboxed().ty()) => false,
        Kind::Name if value.unboxed().downcast_ref() == Some(&crate::GameplayTag::NONE) => false,
        Kind::Bool | Kind::Char | Kind::Number(_) | Kind::String | Kind::Name | Kind::Text => true,
        Kind::Array(_) | Kind::List(_) | Kind::Tuple(_) | Kind::Set(_) | Kind::Struct(_) => true,
        Kind::Enum(body) => body.variant("None").is_none() && body.variant("Null").is_none(),
        _ => false,
    }
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(graph: &'a Graph<'a>, sink: &'a mut dyn Sink) -> Self {
        Self { graph, sink, style: Style::Plain }
    }

    pub(crate) fn for_table(graph: &'a Graph<'a>, sink: &'a mut dyn Sink, style: Style) -> Self {
        Self { graph, sink, style }
    }

    /// A row of a table, after the key and the text that name it.
    pub(crate) fn row(&mut self, row: ValueRef<'_>, name: (&str, &str)) -> Result<()> {
        self.record(row, Some(name), None, 1)
    }

    /// The values of one of the graph's objects.
    pub(crate) fn object(&mut self, object: usize) -> Result<()> {
        match self.graph.unknown.of(object) {
            Some(unknown) => unknown.values(self.graph, object).map(|it| it.emit(self.sink)),
            None => self.known_values(object),
        }
    }

    /// The same, without its unknown data.
    pub(crate) fn known_values(&mut self, object: usize) -> Result<()> {
        let values = self.graph.values(object);
        let written = match self.graph.baseline(object) {
            Some(baseline) if self.graph.link(object).is_some_and(|link| link.has_fallback) => {
                self.open_record(values, None, Some(&baseline), 0).and_then(|depth| {
                    self.sink.key(key::INHERITED);
                    self.value(values, depth).map(|()| self.sink.end_record())
                })
            }
            Some(baseline) => self.record(values, None, Some(&baseline), 0),
            None if self.graph.marks(object).is_empty() => self.value(values, 0),
            None => self.with_marks(values, self.graph.marks(object)),
        };
        written.map_err(|error| self.graph.blame(object, error))
    }

    /// A value that is nested `depth` deep.
    pub(crate) fn value(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        if self.style != Style::Plain {
            return self.in_table(value, depth);
        }
        let levels_left = self.graph.limits.depth.saturating_sub(depth);
        if self.sink.whole(value, self.graph.filter, levels_left) {
            return Ok(());
        }
        self.in_pieces(value, depth)
    }

    /// A value in a table, where a string is read as a cell is.
    #[inline(never)]
    fn in_table(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let is_for_unreal = self.style == Style::Unreal;
        let literal = match value.view() {
            // Unreal reads these only from their literals.
            View::InstancedStruct(_) if is_for_unreal => self.cell(value)?,
            _ if is_for_unreal && native::is_uuid(value.unboxed().ty()) => self.cell(value)?,
            View::Set(set) if is_for_unreal && set.0.map_type().key().is_gameplay_tag() => {
                self.cell(value)?
            }
            // JSON keeps a string's spaces, so fewer need quotes than in a cell.
            view @ (View::String(_) | View::Name(_))
                if view.as_str().is_some_and(verbatim::is_misread) =>
            {
                self.cell(value)?
            }
            View::Option(Some(inner)) if is_never_null(inner) => return self.value(inner, depth),
            View::Option(Some(_)) => self.literals().capture(|it| it.value(value, depth))?,
            View::Map(map) if !self.is_record(map) => self.cell(value)?,
            View::Text(_) | View::Enum(_) | View::InstancedStructContainer(_) | View::Class(_) => {
                self.cell(value)?
            }
            View::Object(_) | View::Weak(_) | View::Soft(_) => self.cell(value)?,
            View::Delegate(_) | View::MulticastDelegate(_) => self.cell(value)?,
            _ => return self.in_pieces(value, depth),
        };
        self.sink.str(&literal);
        Ok(())
    }

    fn literals(&self) -> LiteralWriter<'a> {
        let mut literals = LiteralWriter::new(self.graph);
        literals.style = self.style;
        literals
    }

    fn cell(&self, value: ValueRef<'_>) -> Result<String> {
        self.literals().capture(|it| it.cell(value))
    }

    #[inline(never)]
    fn in_pieces(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let view = value.view();
        self.graph.count_parts(value.ty(), &view);
        match view {
            View::Option(Some(inner)) => self.some(inner, depth),
            View::List(list) => self.list(&mut list.iter(), depth),
            View::Tuple(tuple) => self.list(&mut tuple.iter(), depth),
            View::Set(set) => {
                self.list(&mut self.graph.entries(set.0).into_iter().map(|it| it.0), depth)
            }
            View::Map(map) => self.map(map, depth),
            View::Struct(_) => self.record(value.unboxed(), None, None, depth),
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
                self.sink.number(digits);
                Ok(())
            }
            view => self.leaf(&view, depth),
        }
    }

    /// A value that holds no other reflected value.
    fn leaf(&mut self, view: &View<'_>, depth: usize) -> Result<()> {
        match *view {
            View::Bool(value) => self.sink.bool(value),
            View::Char(letter) => self.sink.str(letter.encode_utf8(&mut [0; 4])),
            View::Number(number) => self.number(number),
            View::String(text) => self.sink.str(text),
            View::Name(name) => self.sink.str(name.as_str()),
            View::Text(text) => self.text(text, depth)?,
            View::Object(id) => self.reference(id, false)?,
            View::Weak(id) => self.reference(id, true)?,
            View::Soft(path) if let Some(id) = self.graph.copied_at(path) => {
                self.reference(id, true)?;
            }
            View::Soft(path) if !path.is_none() => self.sink.str(path.as_str()),
            View::Class(Some(class)) => self.sink.str(&class.path()),
            View::Delegate(binding) if self.is_bound(binding)? => self.binding(binding, depth)?,
            View::MulticastDelegate(bindings) => self.bindings(bindings, depth)?,
            _ => self.sink.null(),
        }
        Ok(())
    }

    fn number(&mut self, number: Number) {
        match number {
            Number::F32(number) => self.sink.f32(number),
            Number::F64(number) => self.sink.f64(number),
            Number::I128(_) | Number::U128(_) => self.sink.number(&number.to_string()),
            Number::I8(_) | Number::I16(_) | Number::I32(_) | Number::I64(_) | Number::Isize(_) => {
                self.sink.int(number.to_i128().unwrap_or_default() as i64)
            }
            _ => self.sink.uint(number.to_i128().unwrap_or_default() as u64),
        }
    }

    fn text(&mut self, text: &Text, depth: usize) -> Result<()> {
        if *text.identity() == TextIdentity::None {
            self.sink.str(text.as_str());
            return Ok(());
        }
        self.graph.limits.deeper(depth)?;
        self.sink.begin_record();
        let mut field = |name: &str, value: &str| {
            self.sink.key(name);
            self.sink.str(value);
        };
        field("source", text.as_str());
        match text.identity() {
            TextIdentity::Localized { namespace, key } => {
                field("namespace", namespace);
                field("key", key);
            }
            TextIdentity::Table { table, key } => {
                field("table", table);
                field("key", key);
            }
            TextIdentity::Invariant | TextIdentity::None => {
                self.sink.key("invariant");
                self.sink.bool(true);
            }
        }
        self.sink.end_record();
        Ok(())
    }

    fn reference(&mut self, id: ObjectId, weak: bool) -> Result<()> {
        match self.graph.target(id, weak)? {
            Target::Null => self.sink.null(),
            Target::Object(number) => self.sink.object(number),
            Target::Path(path) if weak => self.sink.str(&path),
            Target::Path(path) => self.sink.import(&path),
        }
        Ok(())
    }

    fn is_bound(&self, binding: Binding) -> Result<bool> {
        Ok(self.graph.target(binding.target, true)? != Target::Null)
    }

    fn binding(&mut self, binding: Binding, depth: usize) -> Result<()> {
        self.graph.limits.deeper(depth)?;
        self.sink.begin_record();
        self.sink.key("target");
        self.reference(binding.target, true)?;
        self.sink.key("function");
        self.sink.str(binding.function.as_str());
        self.sink.end_record();
        Ok(())
    }

    fn bindings(&mut self, bindings: &[Binding], depth: usize) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        self.sink.begin_list();
        for &binding in bindings {
            if self.is_bound(binding)? {
                self.sink.item();
                self.binding(binding, depth)?;
            }
        }
        self.sink.end_list();
        Ok(())
    }

    /// Whether `value` is written as null, or as the wrapper of one.
    fn looks_empty(&self, value: ValueRef<'_>) -> bool {
        match value.view() {
            View::Option(inner) => inner.is_none_or(|inner| self.looks_empty(inner)),
            View::Object(id) => matches!(self.graph.target(id, false), Ok(Target::Null)),
            View::Weak(id) => matches!(self.graph.target(id, true), Ok(Target::Null)),
            View::Delegate(binding) => matches!(self.is_bound(binding), Ok(false)),
            View::Soft(path) => path.is_none(),
            View::Class(None) | View::InstancedStruct(None) => true,
            View::Adapted(repr) => self.looks_empty(repr.as_ref()),
            _ => false,
        }
    }

    fn some(&mut self, inner: ValueRef<'_>, depth: usize) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        if !self.looks_empty(inner) {
            return self.value(inner, depth);
        }
        self.sink.begin_record();
        self.sink.key(key::SOME);
        self.value(inner, depth)?;
        self.sink.end_record();
        Ok(())
    }

    fn list(&mut self, items: &mut dyn Iterator<Item = ValueRef<'_>>, depth: usize) -> Result<()> {
        self.elements(items, depth, Self::value)
    }

    fn elements(
        &mut self,
        items: &mut dyn Iterator<Item = ValueRef<'_>>,
        depth: usize,
        write: impl Fn(&mut Self, ValueRef<'_>, usize) -> Result<()>,
    ) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        self.sink.begin_list();
        let mut forecast = Forecast::new(items.size_hint().0);
        for (index, item) in items.enumerate() {
            forecast.at(index, self.sink);
            self.sink.item();
            write(self, item, depth).map_err(|error| error.in_element(index))?;
        }
        self.sink.end_list();
        Ok(())
    }

    fn payload(&mut self, payload: ValueRef<'_>, depth: usize) -> Result<()> {
        if super::unknown::is_stand_in(payload) {
            return self.stand_in(payload, depth);
        }
        let path = payload.ty().as_struct().expect("a payload is a struct").path();
        self.record(payload, Some((key::TYPE, &path)), None, depth)
    }

    fn is_record(&self, map: MapRef<'_>) -> bool {
        self.style == Style::Unreal || is_text_key(map.map_type().key())
    }

    fn map(&mut self, map: MapRef<'_>, depth: usize) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        let is_record = self.is_record(map);
        if is_record {
            self.sink.begin_record()
        } else {
            self.sink.begin_list()
        }
        for (key, value) in self.graph.entries(map) {
            let written = if is_record {
                let is_for_unreal = self.style == Style::Unreal;
                let text =
                    if is_for_unreal { self.cell(key)?.into() } else { escape_key(key_text(key)) };
                self.sink.key(&text);
                self.value(value, depth)
            } else {
                self.sink.item();
                self.list(&mut [key, value].into_iter(), depth)
            };
            written.map_err(|error| error.in_element(key.as_path_key()))?;
        }
        if is_record {
            self.sink.end_record()
        } else {
            self.sink.end_list()
        }
        Ok(())
    }

    /// A struct, after a `first` field that says which type or row it is, and without
    /// the fields that `baseline` has too.
    fn record(
        &mut self,
        value: ValueRef<'_>,
        first: Option<(&str, &str)>,
        baseline: Option<&Baseline<'_>>,
        depth: usize,
    ) -> Result<()> {
        self.open_record(value, first, baseline, depth).map(|_| self.sink.end_record())
    }

    /// All of a [`record`](Self::record) but its end. It returns the depth of the fields.
    #[inline]
    fn open_record(
        &mut self,
        value: ValueRef<'_>,
        first: Option<(&str, &str)>,
        baseline: Option<&Baseline<'_>>,
        depth: usize,
    ) -> Result<usize> {
        let depth = self.graph.limits.deeper(depth)?;
        let body = value.ty().as_struct().expect("the caller found a struct");

        self.sink.begin_record();
        if let Some((key, text)) = first {
            self.sink.key(key);
            self.sink.str(text);
            if baseline.is_some() {
                self.sink.key(key::PARTIAL);
                self.sink.bool(true);
            }
        }
        for (key, version) in self.style.versions(body) {
            self.sink.key(key);
            self.sink.uint(version.into());
        }
        for field in Layout::of(body).fields(self.graph.filter) {
            let (property, part) = (field.property, field.place.of(value));
            let name = self.style.name(property);
            // Unreal has one field for a row's name and for a property that is called the same.
            let is_row_name = self.style == Style::Unreal
                && first.is_some_and(|(key, _)| name.eq_ignore_ascii_case(key));
            if is_row_name || baseline.is_some_and(|baseline| baseline.omits(property, part)) {
                continue;
            }
            self.sink.key(&name);
            let written = match baseline {
                Some(baseline) => self.overridden(property, part, baseline, depth),
                None => self.value(part, depth),
            };
            written.map_err(|error| error.in_field(property.name()))?;
        }
        Ok(depth)
    }

    fn variant(&mut self, body: EnumRef<'_>, depth: usize) -> Result<()> {
        let (name, payload) = (body.variant().name(), Payload::of(body.variant()));
        if payload == Payload::None {
            self.sink.str(name);
            return Ok(());
        }
        let depth = self.graph.limits.deeper(depth)?;
        self.sink.begin_record();
        self.sink.key(name);
        match payload {
            Payload::Named => self.named_fields(body, depth)?,
            Payload::Tuple => self.list(&mut body.fields().map(|(_, part)| part), depth)?,
            _ => {
                let (_, part) = body.fields().next().expect("the payload is one field");
                self.value(part, depth).map_err(|error| error.in_field("0"))?;
            }
        }
        self.sink.end_record();
        Ok(())
    }

    fn named_fields(&mut self, body: EnumRef<'_>, depth: usize) -> Result<()> {
        let (depth, filter) = (self.graph.limits.deeper(depth)?, self.graph.filter);
        self.sink.begin_record();
        for (field, part) in body.fields().filter(|(field, _)| filter.allows(field)) {
            self.sink.key(field.name());
            self.value(part, depth).map_err(|error| error.in_field(field.name()))?;
        }
        self.sink.end_record();
        Ok(())
    }
}
