//! What a package's file holds and imports, and a hash of what is saved of one object.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::{HashMap, HashSet};

use crate::heap::{Heap, ObjectFlags};
use crate::reflect::{ClassFlags, MapRef, Number, ObjectId, ValueRef, View};
use crate::serial::layout::{Filter, Layout, Payload};

/// Calls `visit` with each saved value directly inside `view`, which is the view of `value`.
fn for_each_part(value: ValueRef<'_>, view: &View<'_>, visit: &mut dyn FnMut(ValueRef<'_>)) {
    let filter = Filter::default();
    match view {
        View::Option(inner) | View::InstancedStruct(inner) => inner.iter().copied().for_each(visit),
        View::List(list) => list.iter().for_each(visit),
        View::Tuple(tuple) => tuple.iter().for_each(visit),
        View::InstancedStructContainer(all) => all.iter().for_each(visit),
        View::Set(set) => set.iter().for_each(visit),
        View::Map(map) => map.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
        View::Struct(body) => {
            let fields = Layout::of(body.struct_type()).fields(filter);
            fields.iter().for_each(|field| visit(field.place.of(value.unboxed())));
        }
        View::Enum(body) => {
            let payload = Payload::of(body.variant());
            let saved = body.fields().filter(|(field, _)| payload.saves(field, filter));
            saved.for_each(|(_, part)| visit(part));
        }
        View::Adapted(repr) => visit(repr.as_ref()),
        _ => {}
    }
}

/// Adds each handle in the saved parts of `value`, with whether it is strong.
fn find_handles(value: ValueRef<'_>, found: &mut Vec<(ObjectId, bool)>) {
    if !value.ty().can_hold_handles() {
        return;
    }
    match value.view() {
        View::Object(id) => found.push((id, true)),
        View::Weak(id) => found.push((id, false)),
        View::Delegate(binding) => found.push((binding.target(), false)),
        View::MulticastDelegate(all) => found.extend(all.iter().map(|it| (it.target(), false))),
        view => for_each_part(value, &view, &mut |part| find_handles(part, found)),
    }
}

fn hash_value(value: ValueRef<'_>, state: &mut DefaultHasher) {
    let view = value.view();
    match &view {
        View::Bool(it) => it.hash(state),
        View::Char(it) => it.hash(state),
        View::Number(Number::U128(it)) => it.hash(state),
        View::Number(it) => (it.to_f64().to_bits(), it.to_i128()).hash(state),
        View::String(it) => it.hash(state),
        View::Name(it) | View::Soft(it) => it.as_str().hash(state),
        View::Text(it) => (it.as_str(), format!("{:?}", it.identity())).hash(state),
        View::Object(id) | View::Weak(id) => id.hash(state),
        View::Class(it) => it.hash(state),
        View::Delegate(it) => (it.target, it.function).hash(state),
        View::MulticastDelegate(all) => {
            all.iter().for_each(|it| (it.target, it.function).hash(state));
        }
        View::Set(set) if is_hashed(set.0) => return hash_unordered(set.0, state),
        View::Map(map) if is_hashed(*map) => return hash_unordered(*map, state),
        View::Struct(body) => body.struct_type().ty().hash(state),
        View::Enum(body) => body.variant().index().hash(state),
        _ => {}
    }
    let mut count = 0_usize;
    for_each_part(value, &view, &mut |part| {
        hash_value(part, state);
        count += 1;
    });
    count.hash(state);
}

fn is_hashed(map: MapRef<'_>) -> bool {
    matches!(map.map_type().order(), crate::reflect::Order::Hashed)
}

fn hash_unordered(map: MapRef<'_>, state: &mut DefaultHasher) {
    let hashes = map.iter().map(|(key, value)| {
        let mut entry = DefaultHasher::new();
        [key, value].into_iter().for_each(|part| hash_value(part, &mut entry));
        entry.finish()
    });
    hashes.fold(0, u64::wrapping_add).hash(state);
}

/// A hash of the saved values of an object, in which a reference counts by its identity.
pub(super) fn hash_of(heap: &Heap, id: ObjectId) -> u64 {
    let mut state = DefaultHasher::new();
    if let Some(object) = heap.object(id) {
        hash_value(object, &mut state);
        for property in heap.class_of(id).properties() {
            heap.is_overridden(id, property.name()).hash(&mut state);
        }
    }
    state.finish()
}

/// The objects that the file of a package names.
#[derive(Default)]
pub(super) struct Contents {
    /// What it holds, with whether that is inside the package and not only embedded.
    pub(super) members: HashMap<ObjectId, bool>,
    /// The objects of other named packages that it refers to, strongly or weakly.
    pub(super) imports: Vec<ObjectId>,
    /// Garbage that it refers to. The file has null there, which is wrong once undo revives it.
    pub(super) garbage: Vec<ObjectId>,
}

impl Contents {
    /// What a save of `package` would write now.
    pub(super) fn of(heap: &Heap, package: ObjectId) -> Self {
        let mut contents = Self::default();
        contents.add(heap, package, package);
        contents
    }

    /// Adds `object`, which is inside `package`, and all that it reaches.
    pub(super) fn add(&mut self, heap: &Heap, package: ObjectId, object: ObjectId) {
        let (mut pending, mut found, mut seen) = (vec![object], Vec::new(), HashSet::default());
        self.members.insert(object, true);
        while let Some(object) = pending.pop() {
            heap.object(object).into_iter().for_each(|it| find_handles(it, &mut found));
            if self.members[&object] {
                found.push((heap.raw_outer(object), true));
            }
            for (target, is_strong) in found.drain(..) {
                if heap.unloaded_path(target).is_some() {
                    self.imports.extend(seen.insert(target).then_some(target));
                    continue;
                }
                self.garbage.extend(heap.is_garbage(target).then_some(target));
                let unsaved = ClassFlags::TRANSIENT | ClassFlags::DEPRECATED;
                if heap.resolve(target).is_none_or(|class| class.flags().intersects(unsaved))
                    || self.members.contains_key(&target)
                    || heap.flags(target).contains(ObjectFlags::UNLISTED)
                {
                    continue;
                }
                let top = heap.package_id(target);
                if top == package || top == heap.transient {
                    if is_strong {
                        self.members.insert(target, top == package);
                        pending.push(target);
                    }
                } else if !heap.flags(top).contains(ObjectFlags::UNLISTED) && seen.insert(target) {
                    self.imports.push(target);
                }
            }
        }
    }
}
