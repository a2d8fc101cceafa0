//! Writes a typed value in the document model.

use std::borrow::Cow;

use super::layout::{Layout, Payload, is_text_key};
use super::node::{escape_key, key};
use super::overrides::Baseline;
use super::sink::{Forecast, Sink};
use super::walk::{Graph, Target};
use crate::error::Result;
use crate::reflect::{Binding, EnumRef, MapRef, Number, ObjectId};
use crate::reflect::{Text, TextIdentity, ValueRef, View};

pub(crate) struct Emitter<'a> {
    graph: &'a Graph<'a>,
    sink: &'a mut dyn Sink,
}

pub(crate) fn key_text(key: ValueRef<'_>) -> Cow<'_, str> {
    match key.view() {
        View::Char(letter) => letter.to_string().into(),
        View::Number(number) => number.to_string().into(),
        View::Enum(body) => body.variant().name().into(),
        View::Adapted(repr) => key_text(repr.as_ref()).into_owned().into(),
        view => view.as_str().expect("the type was found to be a text key").into(),
    }
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(graph: &'a Graph<'a>, sink: &'a mut dyn Sink) -> Self {
        Self { graph, sink }
    }

    /// The values of one of the graph's objects.
    pub(crate) fn object(&mut self, object: usize) -> Result<()> {
        let values = self.graph.values(object);
        let written = match self.graph.baseline(object) {
            Some(baseline) => self.record(values, false, Some(&baseline), 0),
            None => self.value(values, 0),
        };
        written.map_err(|error| self.graph.blame(object, error))
    }

    /// A value that is nested `depth` deep.
    pub(crate) fn value(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let room = self.graph.limits.depth.saturating_sub(depth);
        if self.sink.whole(value, self.graph.filter, room) {
            return Ok(());
        }
        self.in_pieces(value, depth)
    }

    #[inline(never)]
    fn in_pieces(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let view = value.view();
        self.graph.count_parts(value.ty(), &view);
        match view {
            View::Option(Some(inner)) => self.some(inner, depth),
            View::List(list) => self.list(&mut list.iter(), depth),
            View::Tuple(tuple) => self.list(&mut tuple.iter(), depth),
            View::Set(set) => self.set(set.0, depth),
            View::Map(map) => self.map(map, depth),
            View::Struct(_) => self.record(value.unboxed(), false, None, depth),
            View::Enum(body) => self.variant(body, depth),
            View::InstancedStruct(Some(payload)) => self.record(payload, true, None, depth),
            View::InstancedStructContainer(all) => self.payloads(&mut all.iter(), depth),
            View::Adapted(repr) => {
                value.check_repr(&repr)?;
                self.value(repr.as_ref(), depth)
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
            Number::I8(number) => self.sink.int(number.into()),
            Number::I16(number) => self.sink.int(number.into()),
            Number::I32(number) => self.sink.int(number.into()),
            Number::I64(number) => self.sink.int(number),
            Number::Isize(number) => self.sink.int(number as i64),
            Number::U8(number) => self.sink.uint(number.into()),
            Number::U16(number) => self.sink.uint(number.into()),
            Number::U32(number) => self.sink.uint(number.into()),
            Number::U64(number) => self.sink.uint(number),
            Number::Usize(number) => self.sink.uint(number as u64),
            Number::F32(number) => self.sink.f32(number),
            Number::F64(number) => self.sink.f64(number),
            Number::I128(_) | Number::U128(_) => self.sink.number(&number.to_string()),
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
        let depth = self.graph.limits.deeper(depth)?;
        self.sink.begin_list();
        let mut forecast = Forecast::new(items.size_hint().0);
        for (index, item) in items.enumerate() {
            forecast.at(index, self.sink);
            self.sink.item();
            self.value(item, depth).map_err(|error| error.in_element(index))?;
        }
        self.sink.end_list();
        Ok(())
    }

    fn set(&mut self, set: MapRef<'_>, depth: usize) -> Result<()> {
        self.list(&mut self.graph.entries(set).into_iter().map(|(key, _)| key), depth)
    }

    fn payloads(
        &mut self,
        payloads: &mut dyn Iterator<Item = ValueRef<'_>>,
        depth: usize,
    ) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        self.sink.begin_list();
        for (index, payload) in payloads.enumerate() {
            self.sink.item();
            self.record(payload, true, None, depth).map_err(|error| error.in_element(index))?;
        }
        self.sink.end_list();
        Ok(())
    }

    fn map(&mut self, map: MapRef<'_>, depth: usize) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        let is_record = is_text_key(map.map_type().key());
        if is_record {
            self.sink.begin_record()
        } else {
            self.sink.begin_list()
        }
        for (key, value) in self.graph.entries(map) {
            let written = if is_record {
                self.sink.key(&escape_key(key_text(key)));
                self.value(value, depth)
            } else {
                self.sink.item();
                self.list(&mut [key, value].into_iter(), depth)
            };
            written.map_err(|error| error.in_element(format_args!("{key:?}")))?;
        }
        if is_record {
            self.sink.end_record()
        } else {
            self.sink.end_list()
        }
        Ok(())
    }

    /// A struct, with its type if it is `tagged`, and without the fields that `baseline` has too.
    fn record(
        &mut self,
        value: ValueRef<'_>,
        tagged: bool,
        baseline: Option<&Baseline<'_>>,
        depth: usize,
    ) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        let body = value.ty().as_struct().expect("the caller found a struct");
        let layout = Layout::of(body);
        self.sink.begin_record();
        if tagged {
            self.sink.key(key::TYPE);
            self.sink.str(&body.path());
        }
        for level in &layout.levels {
            self.sink.key(&level.key);
            self.sink.uint(level.version.into());
        }
        for field in layout.fields(self.graph.filter) {
            let (property, part) = (field.property, field.place.of(value));
            if baseline.is_some_and(|baseline| baseline.omits(property, part)) {
                continue;
            }
            self.sink.key(property.name());
            let written = match baseline.and_then(|baseline| baseline.inside(property)) {
                Some(inner) => self.record(part, false, Some(&inner), depth),
                None => self.value(part, depth),
            };
            written.map_err(|error| error.in_field(property.name()))?;
        }
        self.sink.end_record();
        Ok(())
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
