//! Reading a large value in *stretches* of a bounded number of elements, between which a step of
//! marking may end.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::schema::{Link, Schema, Shape};
use super::{Batch, HandlePass, Tracer, elements};
use crate::reflect::list::RawSlice;
use crate::reflect::{MapRef, ObjectId, Order, Value, ValueRef, View};

/// Elements that hold no containers are read this many at a time.
const BLOCK: usize = super::LONG.div_ceil(4);

/// Containers that are nested deeper than this are read whole, which bounds the use of the stack.
const DEEPEST: usize = 32;

/// A hash map can be entered only at its start. So that passing over entries costs a bounded multiple
/// of reading them, a stretch reads one more for each so many that it passed.
const SKIPS_PER_READ: usize = 16;

/// A bit for each slot, which is set while references to it are of interest.
#[derive(Clone, Copy)]
pub(crate) struct Unmarked<'a>(pub(crate) &'a [AtomicU64]);

impl Unmarked<'_> {
    #[inline(always)]
    pub(super) fn keep(self, id: ObjectId, out: &mut Vec<ObjectId>) {
        let (word, bit) = (id.index() as usize / 64, id.index() % 64);
        if self.0.get(word).is_some_and(|word| word.load(Relaxed) >> bit & 1 != 0) {
            out.push(id);
        }
    }
}

/// A place in a value. It holds no pointers, so it stays harmless whatever happens to the value, but
/// only a value that does not change is sure to be read completely.
#[derive(Default)]
pub(crate) struct Cursor {
    /// The index at each level of nesting, innermost first.
    indices: Vec<usize>,
    /// The key at each level that is a sorted map.
    keys: Vec<Value>,
    skips: usize,
    fuel: isize,
    splits_hash_maps: bool,
}

impl Cursor {
    /// A cursor that never stops.
    pub(crate) fn whole() -> Self {
        Self { fuel: isize::MAX, ..Self::default() }
    }

    fn never_stops(&self) -> bool {
        self.fuel > isize::MAX / 2
    }

    /// Allows a stretch of about `elements`. Without `splits_hash_maps`, a stretch that starts in one
    /// goes on to the end.
    pub(crate) fn allow(&mut self, elements: usize, splits_hash_maps: bool) {
        (self.fuel, self.splits_hash_maps) = (elements as isize, splits_hash_maps);
    }

    /// How many entries of hash maps the next stretch must pass over.
    pub(crate) fn skips(&self) -> usize {
        self.skips
    }

    /// Appends the references of the next stretch that are `unmarked`, and perhaps some others.
    /// Returns whether the value is finished.
    pub(crate) fn read(
        &mut self,
        value: ValueRef<'_>,
        unmarked: Unmarked<'_>,
        out: &mut Vec<ObjectId>,
    ) -> bool {
        self.stretch(unmarked, out, |reader| reader.value(value))
    }

    /// As [`Self::read`], for the values of a column.
    pub(crate) fn read_column(
        &mut self,
        column: &crate::reflect::Column,
        unmarked: Unmarked<'_>,
        out: &mut Vec<ObjectId>,
    ) -> bool {
        let (stride, schema) = (column.ty().layout().size(), Schema::of(column.ty()));
        // SAFETY: the column is borrowed, and holds values of the schema's type.
        self.stretch(unmarked, out, |reader| unsafe { reader.run(column.run(), stride, schema) })
    }

    fn stretch(
        &mut self,
        unmarked: Unmarked<'_>,
        out: &mut Vec<ObjectId>,
        read: impl FnOnce(&mut CursorReader<'_>) -> Progress,
    ) -> bool {
        let cursor = Self { skips: 0, ..std::mem::take(self) };
        let mut reader = CursorReader { cursor, unmarked, out, depth: 0 };
        let is_finished = read(&mut reader).is_continue();
        *self = reader.cursor;
        if is_finished {
            self.indices.clear();
            self.keys.clear();
        }
        is_finished
    }
}

/// `Break` says that the stretch is over. Each level records its index on the way out.
type Progress = ControlFlow<()>;

/// Each unsafe method needs its addresses to hold values of the given schema or shape, which do not
/// change during the call.
struct CursorReader<'a> {
    cursor: Cursor,
    unmarked: Unmarked<'a>,
    out: &'a mut Vec<ObjectId>,
    depth: usize,
}

impl CursorReader<'_> {
    /// Reads the items of one level, from where the last stretch stopped.
    #[inline(always)]
    fn each(&mut self, len: usize, mut read: impl FnMut(&mut Self, usize) -> Progress) -> Progress {
        for index in self.cursor.indices.pop().unwrap_or(0)..len {
            if self.cursor.fuel <= 0 || read(self, index).is_break() {
                self.cursor.indices.push(index);
                return Break(());
            }
            self.cursor.fuel -= 1;
        }
        Continue(())
    }

    fn value(&mut self, value: ValueRef<'_>) -> Progress {
        // SAFETY: the schema is that of the value's type.
        unsafe { self.fields(value.address(), Schema::of(value.ty())) }
    }

    #[inline(always)]
    unsafe fn handles(&mut self, values: impl Iterator<Item = *const u8> + Clone, schema: &Schema) {
        let (unmarked, out) = (self.unmarked, &mut *self.out);
        for &offset in &schema.handles {
            for value in values.clone() {
                // SAFETY: the schema says that a handle is there.
                unmarked.keep(unsafe { value.add(offset).cast::<ObjectId>().read() }, out);
            }
        }
    }

    /// Reads values whose schema [is shallow](Self::is_shallow), field by field.
    #[inline(always)]
    unsafe fn shallow(&mut self, values: impl Iterator<Item = *const u8> + Clone, schema: &Schema) {
        // SAFETY: each arm reads the representation that its shape stands for, and pairs what it finds
        // inside with the schema of that inner type.
        unsafe {
            self.handles(values.clone(), schema);
            for &(offset, read) in &schema.vectors {
                let vectors =
                    values.clone().map(|value| super::as_handles(read(value.add(offset))));
                vectors.clone().for_each(|handles| super::prefetch(handles.as_ptr()));
                vectors.for_each(|handles| self.keep_all(handles));
            }
            for part in &schema.parts {
                let fields = values.clone().map(|value| value.add(part.offset));
                match &part.shape {
                    Shape::Option(option, link) => {
                        let contents = fields.map(|field| (option.get)(field));
                        self.handles(contents.filter(|it| !it.is_null()), link.schema());
                    }
                    Shape::Enum(body, variants) => fields.for_each(|field| {
                        self.handles(
                            [field].into_iter(),
                            &variants[body.variant_at(field).index()],
                        );
                    }),
                    _ => unreachable!("the schema is shallow"),
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn fields(&mut self, at: *const u8, schema: &'static Schema) -> Progress {
        let Schema { vectors, parts, .. } = schema;
        // SAFETY: the schema says what is at each offset, and how to read each `Vec` of handles.
        unsafe {
            self.handles([at].into_iter(), schema);
            if is_flat(schema) {
                return Continue(());
            }
            self.each(vectors.len() + parts.len(), |this, index| match vectors.get(index) {
                Some(&(offset, read)) => this.vector(super::as_handles(read(at.add(offset)))),
                None => {
                    let part = &parts[index - vectors.len()];
                    this.part(at.add(part.offset), &part.shape)
                }
            })
        }
    }

    #[inline(always)]
    fn keep_all(&mut self, handles: &[ObjectId]) {
        let (unmarked, out) = (self.unmarked, &mut *self.out);
        handles.iter().for_each(|&id| unmarked.keep(id, out));
    }

    #[inline(always)]
    fn vector(&mut self, handles: &[ObjectId]) -> Progress {
        self.each(handles.len().div_ceil(BLOCK), |this, block| {
            let block = &handles[block * BLOCK..handles.len().min((block + 1) * BLOCK)];
            // Marking tests each of a stretch's references anyway, and does so without a branch.
            match this.cursor.never_stops() {
                true => this.keep_all(block),
                false => this.out.extend_from_slice(block),
            }
            this.cursor.fuel -= block.len() as isize;
            Continue(())
        })
    }

    unsafe fn run(
        &mut self,
        (first, len): RawSlice,
        stride: usize,
        schema: &'static Schema,
    ) -> Progress {
        let element = move |index: usize| first.cast_const().wrapping_add(index * stride);
        if !self.is_shallow(schema) {
            // SAFETY: the index is inside the run.
            return self.each(len, |this, index| unsafe { this.fields(element(index), schema) });
        }
        self.each(len.div_ceil(BLOCK), |this, block| {
            let block = block * BLOCK..len.min((block + 1) * BLOCK);
            this.cursor.fuel -= block.len() as isize;
            // SAFETY: the block is inside the run.
            unsafe { this.shallow(block.map(element), schema) };
            Continue(())
        })
    }

    unsafe fn part(&mut self, field: *const u8, shape: &'static Shape) -> Progress {
        if self.depth == DEEPEST {
            let mut tracer = Tracer::default();
            tracer.parts.push((field, shape));
            tracer.finish(self.out);
            return Continue(());
        }
        self.depth += 1;
        // SAFETY: the caller vouches for the field.
        let flow = unsafe { self.open(field, shape) };
        self.depth -= 1;
        flow
    }

    unsafe fn open(&mut self, field: *const u8, shape: &'static Shape) -> Progress {
        // SAFETY: each arm reads the representation that its shape stands for, and pairs what it finds
        // inside with the schema of that inner type.
        unsafe {
            match shape {
                Shape::Option(option, link) => match (option.get)(field) {
                    content if content.is_null() => Continue(()),
                    content => self.fields(content, link.schema()),
                },
                Shape::Box(link) => self.fields(field.cast::<*const u8>().read(), link.schema()),
                Shape::List(..) | Shape::Array(..) => {
                    let Some((runs, link)) = elements(field, shape) else { return Continue(()) };
                    let stride = link.ty.layout().size();
                    self.each(runs.len(), |this, run| this.run(runs[run], stride, link.schema()))
                }
                Shape::Enum(body, variants) => {
                    self.fields(field, &variants[body.variant_at(field).index()])
                }
                Shape::Map(ty, keys, values) => {
                    self.map(MapRef::from_raw(field, ty), [keys, values])
                }
                Shape::Viewed(ty) => self.viewed(ValueRef::from_raw(field, ty)),
            }
        }
    }

    fn viewed(&mut self, value: ValueRef<'_>) -> Progress {
        match value.view() {
            View::InstancedStruct(Some(payload)) => self.value(payload),
            View::InstancedStructContainer(all) => self.each(all.len(), |this, index| {
                all.value(index).map_or(Continue(()), |payload| this.value(payload))
            }),
            // To stop inside it would mean making the stand-in again.
            View::Adapted(repr) => {
                let cursor = std::mem::replace(&mut self.cursor, Cursor::whole());
                let flow = self.value(repr.as_ref());
                self.cursor = cursor;
                flow
            }
            _ => Continue(()),
        }
    }

    fn map(&mut self, map: MapRef<'_>, links: [&Link; 2]) -> Progress {
        let is_sorted = map.map_type().order() == Order::Sorted && map.map.finds_key_quickly();
        let cursor = &mut self.cursor;
        let mut index = cursor.indices.pop().unwrap_or(0);
        let key = if is_sorted { cursor.keys.pop() } else { None };
        if index >= map.len() {
            return Continue(());
        }
        if !is_sorted && index > 0 {
            let more =
                if cursor.splits_hash_maps { index / SKIPS_PER_READ } else { usize::MAX / 2 };
            cursor.fuel = cursor.fuel.saturating_add_unsigned(more);
        }
        let schemas = links.map(Link::schema);
        if index == 0 && self.cursor.never_stops() && self.run_passes(map, links) {
            return Continue(());
        }
        let are_shallow = schemas.into_iter().all(|schema| self.is_shallow(schema));
        map.map.read_batches(index, key.as_ref().map(Value::as_ref), &mut |batch| {
            // `AnyMap` is a safe trait, so the schemas must not rest on its word.
            assert!(batch.types == links.map(|link| link.ty));
            // SAFETY: the batch holds entries of its types, for which these are the schemas.
            let Break(stop) = (unsafe { self.batch(batch, schemas, are_shallow) }) else {
                index += batch.entries.len();
                return Continue(());
            };
            self.cursor.indices.push(index + stop);
            if is_sorted {
                // SAFETY: the batch holds entries of its types.
                let key = unsafe { ValueRef::from_raw(batch.entries[stop][0], links[0].ty) };
                self.cursor.keys.push(key.to_value());
            } else {
                self.cursor.skips += index + stop;
            }
            Break(())
        })
    }

    /// Reads a whole map whose entries have just one or two handles. Returns whether it could.
    fn run_passes(&mut self, map: MapRef<'_>, links: [&Link; 2]) -> bool {
        let [keys, values] = links.map(Link::schema);
        if !is_flat(keys) || !is_flat(values) || keys.handles.len() + values.handles.len() > 2 {
            return false;
        }
        let (types, unmarked) = (links.map(|link| link.ty), self.unmarked);
        [keys, values].into_iter().enumerate().all(|(side, schema)| {
            schema.handles.iter().all(|&offset| {
                map.map.run_pass(HandlePass { types, side, offset, unmarked, out: self.out })
            })
        })
    }

    /// Breaks with the entry to go on from.
    unsafe fn batch(
        &mut self,
        batch: &Batch<'_>,
        schemas: [&'static Schema; 2],
        are_shallow: bool,
    ) -> ControlFlow<usize> {
        let entries = batch.entries;
        if are_shallow && self.cursor.fuel > 0 {
            for (side, schema) in schemas.into_iter().enumerate() {
                // SAFETY: the caller vouches for the entries.
                unsafe { self.shallow(entries.iter().map(move |entry| entry[side]), schema) };
            }
            self.cursor.fuel -= entries.len() as isize;
            return Continue(());
        }
        entries.iter().enumerate().try_for_each(|(index, entry)| {
            if self.cursor.fuel <= 0 {
                return Break(index);
            }
            // SAFETY: the caller vouches for the entries.
            self.each(2, |this, side| unsafe { this.fields(entry[side], schemas[side]) })
                .map_break(|()| index)
        })
    }

    /// Whether no stretch needs to end inside a value: it has only handles, options and enums of
    /// handles, and if the cursor never stops, `Vec`s of handles.
    fn is_shallow(&self, schema: &Schema) -> bool {
        // A value that an earlier stretch stopped in must be entered by the same levels.
        (schema.vectors.is_empty() || (self.cursor.never_stops() && self.cursor.indices.is_empty()))
            && schema.parts.iter().all(|part| match &part.shape {
                Shape::Option(_, link) => is_flat(link.schema()),
                Shape::Enum(_, variants) => variants.iter().all(is_flat),
                _ => false,
            })
    }
}

fn is_flat(schema: &Schema) -> bool {
    schema.vectors.is_empty() && schema.parts.is_empty()
}
