//! Running `post_init` on copied and loaded objects without losing what was copied or loaded.
//!
//! A hook may write to any of them, such as its own subobjects. Each is watched, so only those that
//! are written to are saved and put back.

use super::hooks::ClassHooks;
use super::{Extension, Heap, Hook, Watch};
use crate::reflect::{ObjectId, Property, Struct, StructMut, Value, ValueMut};

/// The properties that objects had before the hooks in progress wrote to them.
#[derive(Default)]
struct Kept(Vec<(ObjectId, Vec<Value>)>);

impl Extension for Kept {
    const NAME: &'static str = "loaded values";
}

fn keep(heap: &mut Heap, id: ObjectId) {
    if let Some(object) = heap.object_even_if_garbage(id).and_then(|object| object.as_struct()) {
        let values = object.fields().map(|(_, value)| value.to_value()).collect();
        heap.extension_mut::<Kept>().0.push((id, values));
    }
}

/// Whether a property of a struct or class has a value that was copied or loaded.
type IsKept<'a> = &'a dyn Fn(&'static Struct, &'static Property) -> bool;

/// Puts back the fields of `now` that are kept, from `before`, which has a value for every one.
fn put_back(
    now: StructMut<'_>,
    before: &mut dyn Iterator<Item = ValueMut<'_>>,
    is_kept: IsKept<'_>,
) {
    let body = now.struct_type();
    for ((property, mut now), mut before) in now.fields().zip(before) {
        if !is_kept(body, property) || now.as_ref() == before.as_ref() {
            continue;
        }
        match now.reborrow().as_struct().zip(before.reborrow().as_struct()) {
            Some((now, before)) => put_back(now, &mut before.fields().map(|it| it.1), is_kept),
            None => now.swap(before).expect("the two are one property"),
        }
    }
}

/// Ends the watch, also when a hook panics.
struct Watching<'a> {
    heap: &'a mut Heap,
    objects: &'a [ObjectId],
    /// A hook may duplicate or load in its turn, and the earlier entries are then not ours.
    start: usize,
}

impl Watching<'_> {
    fn put_back(&mut self, is_kept: IsKept<'_>) {
        while self.heap.extension_mut::<Kept>().0.len() > self.start {
            let Some((id, mut values)) = self.heap.extension_mut::<Kept>().0.pop() else { break };
            let object = self.heap.object_mut_even_if_garbage(id).and_then(ValueMut::as_struct);
            let Some(object) = object else { continue };
            put_back(object, &mut values.iter_mut().map(Value::as_mut), is_kept);
            self.heap.watch(id, Watch::Init);
        }
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        self.objects.iter().for_each(|&id| self.heap.unwatch(id, Watch::Init));
        self.heap.extension_mut::<Kept>().0.truncate(self.start);
    }
}

impl Heap {
    pub(crate) fn has_post_init(&self, id: ObjectId) -> bool {
        self.resolve(id).is_some_and(|class| {
            !class.is_known_plain() && ClassHooks::of(class).has(Hook::PostInit)
        })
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
        self.on_write(Watch::Init, keep);
        kept.iter().for_each(|&id| self.watch(id, Watch::Init));
        let start = self.extension_mut::<Kept>().0.len();
        let mut watching = Watching { heap: self, objects: kept, start };
        for &id in &order[first..] {
            if watching.heap.has_post_init(id) {
                watching.heap.run_hook(Hook::PostInit, id);
                watching.put_back(is_kept);
            }
        }
    }
}
