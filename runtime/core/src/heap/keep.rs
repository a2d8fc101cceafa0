//! Running `post_init` on copied and loaded objects without losing what was copied or loaded.
//!
//! A hook may write to any of them, such as its own subobjects. Each is watched, so only those that
//! are written to are saved and put back.

use super::hooks::ClassHooks;
use super::instancing::{Copied, Purpose};
use super::{Extension, Heap, Hook, Watch};
use crate::reflect::{ObjectId, Property, Struct, StructMut, Value, ValueMut};

/// The properties that objects had before the hooks in progress wrote to them.
#[derive(Default)]
struct Kept(Vec<(ObjectId, Vec<Value>)>);

impl Extension for Kept {}

fn keep(heap: &mut Heap, id: ObjectId) {
    if let Some(object) = heap.object_even_if_garbage(id).and_then(|object| object.as_struct()) {
        let values = object.fields().map(|(_, value)| value.to_value()).collect();
        heap.extension_mut::<Kept>().0.push((id, values));
    }
}

/// Whether a property of an object, or of a struct in it, has a value that was copied or loaded.
type IsKept<'a> = &'a dyn Fn(ObjectId, &'static Struct, &'static Property) -> bool;

/// Puts back the fields of `now` that are kept, from `before`, which has a value for every one.
fn put_back(
    id: ObjectId,
    now: StructMut<'_>,
    before: &mut dyn Iterator<Item = ValueMut<'_>>,
    is_kept: IsKept<'_>,
) {
    let body = now.struct_type();
    for ((property, mut now), mut before) in now.fields().zip(before) {
        if !is_kept(id, body, property) || now.as_ref() == before.as_ref() {
            continue;
        }
        match now.reborrow().as_struct().zip(before.reborrow().as_struct()) {
            Some((now, before)) => put_back(id, now, &mut before.fields().map(|it| it.1), is_kept),
            None => now.swap(before).expect("the two are one property"),
        }
    }
}

/// Ends the watch, also when a hook panics.
struct Watching<'a> {
    heap: &'a mut Heap,
    objects: &'a [ObjectId],
    listener: Watch,
    /// A hook may duplicate or load in its turn, and the earlier entries are then not ours.
    start: usize,
}

impl Watching<'_> {
    fn put_back(&mut self, is_kept: IsKept<'_>) {
        while self.heap.extension_mut::<Kept>().0.len() > self.start {
            let Some((id, mut values)) = self.heap.extension_mut::<Kept>().0.pop() else { break };
            let object = self.heap.object_mut_even_if_garbage(id).and_then(ValueMut::as_struct);
            let Some(object) = object else { continue };
            put_back(id, object, &mut values.iter_mut().map(Value::as_mut), is_kept);
            self.heap.watch(id, self.listener);
        }
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        self.objects.iter().for_each(|&id| _ = self.heap.unwatch(id, self.listener));
        self.heap.extension_mut::<Kept>().0.truncate(self.start);
    }
}

impl Heap {
    pub(crate) fn has_post_init(&self, id: ObjectId) -> bool {
        self.resolve(id).is_some_and(|class| {
            !class.is_known_plain() && ClassHooks::of(class).has(Hook::PostInit)
        })
    }

    /// As [`Self::initialize`], for objects that must keep what was copied into them. Duplicates run
    /// their other hooks too.
    pub(super) fn initialize_copies(&mut self, made: &[Copied], purpose: Purpose) {
        let copies = made.iter().map(|it| it.copy);
        if purpose != Purpose::Duplicate && made.iter().all(|it| self.is_unlisted(it.source)) {
            return self.initialize(copies);
        }
        copies.clone().for_each(|id| self.add_default_subobjects(id));
        if copies.clone().any(|id| self.has_post_init(id)) {
            let (top, top_class) = (made[0], self.class_of(made[0].source));
            // A property that was not copied has a fresh child, which is for `post_init` to set up.
            let is_kept =
                |it: &&Copied| !self.is_unlisted(it.source) || self.is_unlisted(top.source);
            let kept = Vec::from_iter(made.iter().filter(is_kept).map(|it| it.copy));
            let order = Vec::from_iter(copies.clone().rev());
            self.post_init_keeping(&order, &kept, &|id, body, property| {
                // The first may be made from a template of a base class.
                let is_lacking = id == top.copy
                    && body.as_class().is_some()
                    && top_class.exact_property(property.name()).is_none();
                !is_lacking && property.is_copied()
            });
        }
        if purpose == Purpose::Duplicate {
            for hook in [Hook::PostDuplicate, Hook::PostLoad] {
                copies.clone().rev().for_each(|id| self.run_hook(hook, id));
            }
        }
    }

    /// Runs `post_init` on each of `order`. After each, undoes what it wrote to the properties of
    /// `kept`, where `is_kept` says so.
    pub(crate) fn post_init_keeping(
        &mut self,
        order: &[ObjectId],
        kept: &[ObjectId],
        is_kept: IsKept<'_>,
    ) {
        let Some(first) = order.iter().position(|&id| self.has_post_init(id)) else { return };
        let listener = self.listener_calling(keep);
        kept.iter().for_each(|&id| self.watch(id, listener));
        let start = self.extension_mut::<Kept>().0.len();
        let mut watching = Watching { heap: self, objects: kept, listener, start };
        for &id in &order[first..] {
            if watching.heap.has_post_init(id) {
                watching.heap.run_post_init(id);
                watching.put_back(is_kept);
            }
        }
    }
}
