//! What worlds, assets and default objects must tell undo, which they cannot import.

use super::{Heap, Listener, Watch};
use crate::reflect::{ObjectId, ObjectPtr, Property, UClass};

/// How the open transactions hear of changes.
#[derive(Clone, Copy)]
pub(crate) struct Recorder {
    /// The listener that saves an object before its first write.
    pub(crate) listener: Watch,
    /// Hears of each [append](Heap::append_to) in place of that listener.
    pub(crate) after_append: fn(&mut Heap, ObjectId, &'static Property),
}

#[derive(Default)]
pub(super) struct Recording {
    /// Each open transaction, outermost first, with the objects that it has made.
    open: Vec<(Recorder, Listener)>,
    /// The listener with which the undo history hears of writes outside its steps.
    history: Option<Watch>,
}

impl Heap {
    pub(crate) fn begin_recording(&mut self, recorder: Recorder) {
        let creation = Listener::of_creation(self);
        self.recording.open.push((recorder, creation));
    }

    /// Closes the innermost transaction. The result knows what that has [made](Listener::created).
    pub(crate) fn end_recording(&mut self) -> Option<Listener> {
        self.recording.open.pop().map(|(_, creation)| creation)
    }

    pub(crate) fn set_history_listener(&mut self, listener: Watch) {
        self.recording.history = Some(listener);
    }

    /// Whether a transaction is open, and the object is older than the innermost.
    pub(crate) fn predates_transaction(&self, id: ObjectId) -> bool {
        self.recording.open.last().is_some_and(|(_, creation)| !creation.has_changed(self, id))
    }

    fn recorder(&self) -> Option<Recorder> {
        self.recording.open.last().map(|&(recorder, _)| recorder)
    }

    /// Runs code that builds something on demand, such as a default object. An open transaction
    /// treats the objects that it makes as if they had always been there.
    pub(crate) fn outside_undo<R>(&mut self, build: impl FnOnce(&mut Self) -> R) -> R {
        let creation = self.recorder().map(|_| Listener::of_creation(self));
        let result = build(self);
        if let Some(creation) = creation {
            self.exempt_from_undo(&creation.created(self));
        }
        result
    }

    /// The same for a package that has just been loaded as an import, and all that is inside it.
    pub(crate) fn keep_package_outside_undo(&mut self, package: ObjectId) {
        if let Some((_, outermost)) = self.recording.open.first() {
            let mut members = outermost.created(self);
            members.retain(|&id| id == package || self.is_inside(id, package));
            self.exempt_from_undo(&members);
        }
    }

    fn exempt_from_undo(&mut self, objects: &[ObjectId]) {
        let open = std::mem::take(&mut self.recording.open);
        for (recorder, creation) in &open {
            for &id in objects {
                creation.unwatch(self, id);
                self.watch(id, recorder.listener);
            }
        }
        self.recording.open = open;
    }

    /// As a write through `heap[object]`, where `push` adds one element to the end of the list
    /// `property`, and changes nothing else that undo records.
    #[inline]
    pub(crate) fn append_to<T: UClass, R>(
        &mut self,
        object: ObjectPtr<T>,
        property: &str,
        push: impl FnOnce(&mut T) -> R,
    ) -> R {
        let Some(recorder) = self.recorder() else { return push(&mut self[object]) };
        let result = self.write_unheard(object, [Some(recorder.listener)], push);
        // Each subclass has its own description of the property, and records go by that.
        let property = self.class_of(object).property(property).expect("the class has it");
        (recorder.after_append)(self, object.id(), property);
        result
    }

    /// As a write through `heap[object]`, where `write` changes nothing that undo records.
    pub(crate) fn write_unrecorded<T: UClass, R>(
        &mut self,
        object: ObjectPtr<T>,
        write: impl FnOnce(&mut T) -> R,
    ) -> R {
        let listeners = [self.recorder().map(|it| it.listener), self.recording.history];
        self.write_unheard(object, listeners, write)
    }

    fn write_unheard<T: UClass, R, const N: usize>(
        &mut self,
        object: ObjectPtr<T>,
        listeners: [Option<Watch>; N],
        write: impl FnOnce(&mut T) -> R,
    ) -> R {
        let armed = listeners.map(|it| it.filter(|&it| self.unwatch(object.id(), it)));
        let result = write(&mut self[object]);
        armed.into_iter().flatten().for_each(|listener| self.watch(object.id(), listener));
        result
    }
}
