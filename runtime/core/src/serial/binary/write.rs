//! Writes typed values in binary, by a plan for each type.

use std::rc::Rc;

use foldhash::HashMap;

use super::frame::{self, Index};
use super::schema::{Basic, link};
use super::shapes::Shapes;
use super::tagged::Output;
use crate::error::{Error, Result};
use crate::reflect::codec::wire::{put_count, put_i128, put_u128, put_uint, zigzag};
use crate::reflect::codec::{Place, Run};
use crate::reflect::{EnumRef, Kind, MapRef, Number, ObjectId, Type, ValueRef, View};
use crate::serial::emit::Emitter;
use crate::serial::layout::{Filter, Layout, Payload};
use crate::serial::node::{Body, Node};
use crate::serial::sink::Forecast;
use crate::serial::strings::Interner;
use crate::serial::table::{Omitted, Table};
use crate::serial::walk::{Graph, Target};

/// Writes a file whose root value is `root`.
pub(crate) fn write(graph: &Graph<'_>, root: ValueRef<'_>) -> Result<Vec<u8>> {
    let shapes = Shapes::new(graph.filter);
    let mut writer = ValueWriter { graph, out: Output::new(), shapes, plans: HashMap::default() };
    let root_shape = writer.shapes.of(root.ty(), &mut writer.out.strings);
    writer.value(root, 0)?;
    let table = graph.table(&mut writer.out.strings);
    let mut ends = Vec::with_capacity(table.objects.len() + 1);
    ends.push(writer.out.bytes.len());

    // Sorts are numbered as their first objects come.
    let (mut sort_shapes, mut sort_plans) = (Vec::new(), Vec::new());
    let is_delta = table.omitted.contains(Omitted::DELTA);
    let mut forecast = Forecast::new(table.objects.len());
    for (object, entry) in table.objects.iter().enumerate() {
        forecast.at(object, &mut writer.out);
        if is_delta {
            Emitter::new(graph, &mut writer.out).object(object)?;
        } else if graph.unknown.of(object).is_some()
            || graph.link(object).is_some()
            || !graph.marks(object).is_empty()
        {
            if entry.sort as usize == sort_plans.len() {
                sort_shapes.push(Basic::Tagged.id());
                sort_plans.push(Rc::default());
            }
            Emitter::new(graph, &mut writer.out).object(object)?;
        } else {
            let values = graph.values(object);
            if entry.sort as usize == sort_plans.len() {
                sort_shapes.push(writer.shapes.of(values.ty(), &mut writer.out.strings));
                sort_plans.push(writer.plan(values.ty()));
            }
            let written = writer.run(&sort_plans[entry.sort as usize], values, 0);
            written.map_err(|error| graph.blame(object, error))?;
        }
        ends.push(writer.out.bytes.len());
    }
    sort_shapes.resize(table.sorts.len(), Basic::Tagged.id());
    let ValueWriter { out, shapes, .. } = writer;
    let table = Table { strings: out.strings.strings, imports: out.imports, ..table };
    Ok(frame::finish(
        out.bytes,
        &table,
        &Index { schema: shapes.schema, root_shape, sort_shapes, ends },
    ))
}

/// Writes a file with this table, whose strings are those of `strings`.
pub(crate) fn write_entries<'a>(
    graph: &Graph<'_>,
    table: Table,
    strings: Interner,
    root: &Node<'_>,
    body: &dyn Fn(usize) -> Body<'a>,
) -> Result<Vec<u8>> {
    /// Actors refer to each other at random, so the number of each target misses the cache. The misses of
    /// this many objects overlap.
    const BATCH: usize = 64;
    let shapes = Shapes::new(graph.filter);
    let mut writer = ValueWriter { graph, out: Output::new(), shapes, plans: HashMap::default() };
    writer.out.strings = strings;
    root.emit(&mut writer.out);
    let mut ends = Vec::with_capacity(table.objects.len() + 1);
    ends.push(writer.out.bytes.len());

    let root_shape = Basic::Tagged.id();
    let mut sort_shapes = vec![root_shape; table.sorts.len()];
    let mut sort_plans: Vec<Option<Rc<WritePlan>>> = vec![None; table.sorts.len()];
    let mut forecast = Forecast::new(table.objects.len());
    let (mut bodies, mut targets) = (Vec::with_capacity(BATCH), Vec::new());
    for (entries, first) in table.objects.chunks(BATCH).zip((0..).step_by(BATCH)) {
        bodies.extend((first..first + entries.len()).map(body));
        for (entry, body) in entries.iter().zip(&bodies) {
            if let (Body::Typed(values), Some(plan)) = (body, &sort_plans[entry.sort as usize]) {
                plan.add_targets(*values, &mut targets);
            }
        }
        graph.prefetch_numbers(&targets);
        targets.clear();
        for ((object, entry), body) in (first..).zip(entries).zip(bodies.drain(..)) {
            forecast.at(object, &mut writer.out);
            match (body, entry.sort as usize) {
                (Body::Untyped(node), _) => node.emit(&mut writer.out),
                (Body::Typed(values), sort) => {
                    let plan = sort_plans[sort].get_or_insert_with(|| {
                        sort_shapes[sort] = writer.shapes.of(values.ty(), &mut writer.out.strings);
                        writer.plan(values.ty())
                    });
                    writer.run(plan, values, 0).map_err(|error| graph.blame(object, error))?;
                }
            }
            ends.push(writer.out.bytes.len());
        }
    }
    let ValueWriter { out, shapes, .. } = writer;
    let table = Table { strings: out.strings.strings, imports: out.imports, ..table };
    let index = Index { schema: shapes.schema, root_shape, sort_shapes, ends };
    Ok(frame::finish(out.bytes, &table, &index))
}

/// How to write one type. Structs and tuples inside it are flattened into it.
#[derive(Default)]
struct WritePlan {
    steps: Vec<WriteStep>,
    /// How deep the flattened parts nest.
    depth: usize,
}

enum WriteStep {
    Run(Run),
    /// A struct or tuple with no parts.
    Filler,
    /// Anything else, with its depth and property path in the plan's type.
    Part(Place, usize, String),
}

/// A property path inside a plan, one step longer.
pub(super) fn join(path: &str, name: impl std::fmt::Display) -> String {
    if path.is_empty() { name.to_string() } else { format!("{path}.{name}") }
}

impl WritePlan {
    /// Appends the targets of the plain pointers in `value`.
    #[inline]
    fn add_targets(&self, value: ValueRef<'_>, targets: &mut Vec<ObjectId>) {
        for step in &self.steps {
            if let WriteStep::Part(place, ..) = step {
                targets.extend(place.object(value).filter(|id| !id.is_null()));
            }
        }
    }

    fn add(&mut self, root: &'static Type, place: Place, path: &str, depth: usize, filter: Filter) {
        let parts: Vec<(usize, String)> = match place.ty().kind() {
            Kind::Struct(body) => {
                let fields = Layout::of(body).fields(filter).iter();
                fields.map(|field| (field.index, join(path, field.property.name()))).collect()
            }
            Kind::Tuple(parts) => {
                (0..parts.len()).map(|index| (index, join(path, index))).collect()
            }
            kind if Run::takes(place.ty()) => {
                self.depth = self
                    .depth
                    .max(depth + usize::from(matches!(kind, Kind::List(_) | Kind::Array(_))));
                if !matches!(self.steps.last(), Some(WriteStep::Run(_))) {
                    self.steps.push(WriteStep::Run(Run::new(root)));
                }
                if let Some(WriteStep::Run(run)) = self.steps.last_mut() {
                    run.push(place);
                }
                return;
            }
            _ => return self.steps.push(WriteStep::Part(place, depth, path.to_owned())),
        };
        self.depth = self.depth.max(depth + 1);
        if parts.is_empty() {
            self.steps.push(WriteStep::Filler);
        }
        for (index, path) in parts {
            self.add(root, place.part(index), &path, depth + 1, filter);
        }
    }
}

struct ValueWriter<'a> {
    graph: &'a Graph<'a>,
    out: Output,
    shapes: Shapes,
    plans: HashMap<*const Type, Rc<WritePlan>>,
}

impl ValueWriter<'_> {
    fn plan(&mut self, ty: &'static Type) -> Rc<WritePlan> {
        Rc::clone(self.plans.entry(ty).or_insert_with(|| {
            let mut plan = WritePlan::default();
            plan.add(ty, Place::whole(ty), "", 0, self.graph.filter);
            Rc::new(plan)
        }))
    }

    fn value(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let plan = self.plan(value.ty());
        self.run(&plan, value, depth)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(&mut self, plan: &WritePlan, value: ValueRef<'_>, depth: usize) -> Result<()> {
        if plan.depth > 0 {
            self.graph.limits.deeper(depth + plan.depth - 1)?;
        }
        for step in &plan.steps {
            match step {
                WriteStep::Run(run) => run.write(value, &mut self.out.bytes),
                WriteStep::Filler => self.out.bytes.push(0),
                WriteStep::Part(place, ..) if place.object(value) == Some(ObjectId::NULL) => {
                    self.out.put_link(0, 0);
                }
                WriteStep::Part(place, ..)
                    if let Some(number) =
                        place.object(value).and_then(|id| self.graph.number(id)) =>
                {
                    self.out.put_link(link::OBJECT, number);
                }
                WriteStep::Part(place, inner, path) => {
                    self.part(place.of(value), depth + inner)
                        .map_err(|error| error.in_field(path))?;
                }
            }
        }
        Ok(())
    }

    fn part(&mut self, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let kind = value.ty().kind();
        if let Kind::Box(_) = kind {
            return self.value(value.unboxed(), depth);
        }
        let view = value.view();
        self.graph.count_parts(value.ty(), &view);
        match view {
            View::Object(id) => self.reference(id, false),
            View::Weak(id) => self.reference(id, true),
            View::Option(inner) => self.option(inner, depth),
            View::List(list) => {
                match kind {
                    Kind::List(_) => put_count(&mut self.out.bytes, list.len()),
                    _ if list.is_empty() => self.out.bytes.push(0),
                    _ => {}
                }
                self.each(list.element_type(), list.iter(), depth)
            }
            View::Set(set) => self.set(set.0, depth),
            View::Map(map) => self.map(map, depth),
            View::Enum(body) => self.variant(body, depth),
            View::InstancedStruct(payload) => self.payload(payload, depth),
            View::InstancedStructContainer(all) => self.payloads(all.len(), &mut all.iter(), depth),
            View::Adapted(repr) if !matches!(kind, Kind::Adapted(it) if it.is_decimal()) => {
                value.check_repr(&repr)?;
                self.value(repr.as_ref(), depth)
            }
            view => self.leaf(&view, value, depth),
        }
    }

    fn leaf(&mut self, view: &View<'_>, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let out = &mut self.out;
        match *view {
            View::Name(name) => {
                put_uint(&mut out.bytes, out.strings.intern(name.as_str()).0.into())
            }
            View::Number(Number::U128(number)) => put_u128(&mut out.bytes, number),
            View::Number(Number::I128(number)) => put_i128(&mut out.bytes, number),
            View::Number(Number::Usize(number)) => put_count(&mut out.bytes, number),
            View::Number(Number::Isize(number)) => put_uint(&mut out.bytes, zigzag(number as i64)),
            _ => return Emitter::new(self.graph, out).value(value, depth),
        }
        Ok(())
    }

    #[inline]
    fn reference(&mut self, id: ObjectId, weak: bool) -> Result<()> {
        match self.graph.target(id, weak)? {
            Target::Null => self.out.put_link(0, 0),
            Target::Object(number) => self.out.put_link(link::OBJECT, number),
            Target::Path(path) if weak => {
                let path = self.out.strings.intern(&path);
                self.out.put_link(link::PATH, path.0);
            }
            Target::Path(path) => self.out.put_import(&path),
        }
        Ok(())
    }

    fn option(&mut self, inner: Option<ValueRef<'_>>, depth: usize) -> Result<()> {
        self.out.bytes.push(inner.is_some().into());
        inner.map_or(Ok(()), |inner| self.value(inner, self.graph.limits.deeper(depth)?))
    }

    fn each<'v>(
        &mut self,
        ty: &'static Type,
        items: impl ExactSizeIterator<Item = ValueRef<'v>>,
        depth: usize,
    ) -> Result<()> {
        let (plan, depth) = (self.plan(ty), self.graph.limits.deeper(depth)?);
        let mut forecast = Forecast::new(items.len());
        for (index, item) in items.enumerate() {
            forecast.at(index, &mut self.out);
            self.run(&plan, item, depth).map_err(|error| error.in_element(index))?;
        }
        Ok(())
    }

    fn set(&mut self, set: MapRef<'_>, depth: usize) -> Result<()> {
        let entries = self.graph.entries(set);
        put_count(&mut self.out.bytes, entries.len());
        self.each(set.map_type().key(), entries.into_iter().map(|(key, _)| key), depth)
    }

    fn map(&mut self, map: MapRef<'_>, depth: usize) -> Result<()> {
        let depth = self.graph.limits.deeper(self.graph.limits.deeper(depth)?)?;
        let (keys, values) = (self.plan(map.map_type().key()), self.plan(map.map_type().value()));
        let entries = self.graph.entries(map);
        put_count(&mut self.out.bytes, entries.len());
        for (key, value) in entries {
            let locate = |error: Error| error.in_element(key.as_path_key());
            self.run(&keys, key, depth).map_err(locate)?;
            self.run(&values, value, depth).map_err(locate)?;
        }
        Ok(())
    }

    fn variant(&mut self, body: EnumRef<'_>, depth: usize) -> Result<()> {
        put_count(&mut self.out.bytes, body.variant().index());
        let (payload, limits, filter) =
            (Payload::of(body.variant()), &self.graph.limits, self.graph.filter);
        let depth = match payload {
            Payload::None => return Ok(()),
            Payload::Single => limits.deeper(depth)?,
            Payload::Tuple | Payload::Named => limits.deeper(limits.deeper(depth)?)?,
        };
        let start = self.out.bytes.len();
        for (field, part) in body.fields().filter(|(field, _)| payload.saves(field, filter)) {
            self.value(part, depth).map_err(|error| error.in_field(field.name()))?;
        }
        if self.out.bytes.len() == start {
            self.out.bytes.push(0);
        }
        Ok(())
    }

    fn payload(&mut self, payload: Option<ValueRef<'_>>, depth: usize) -> Result<()> {
        if let Some(stand_in) = payload.filter(|&it| crate::serial::unknown::is_stand_in(it)) {
            put_uint(&mut self.out.bytes, Basic::Instanced as u64);
            return Emitter::new(self.graph, &mut self.out).stand_in(stand_in, depth);
        }
        let shape =
            payload.map_or(0, |payload| self.shapes.of(payload.ty(), &mut self.out.strings).0);
        put_uint(&mut self.out.bytes, shape.into());
        payload.map_or(Ok(()), |payload| self.value(payload, depth))
    }

    fn payloads(
        &mut self,
        count: usize,
        payloads: &mut dyn Iterator<Item = ValueRef<'_>>,
        depth: usize,
    ) -> Result<()> {
        let depth = self.graph.limits.deeper(depth)?;
        put_count(&mut self.out.bytes, count);
        for (index, payload) in payloads.enumerate() {
            self.payload(Some(payload), depth).map_err(|error| error.in_element(index))?;
        }
        Ok(())
    }
}
