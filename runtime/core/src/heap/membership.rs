//! Classes whose Outer keeps a list of them, as a level does of its actors.

use super::subobject::Recipe;
use super::{Extension, FirstPanic, Heap, Hook};
use crate::Result;
use crate::reflect::{Class, ObjectId};

/// How such a list is kept true when an object is made in an Outer, or is moved.
pub(crate) struct OuterRule {
    /// It applies to this class and its subclasses.
    pub(crate) class: &'static Class,
    /// Checks that an object may come into the Outer. It is given the object, unless that is new.
    pub(crate) check: fn(&Heap, Option<ObjectId>, ObjectId) -> Result<()>,
    /// Runs once the object is there, with its former Outer if it had one.
    pub(crate) entered: fn(&mut Heap, ObjectId, Option<ObjectId>),
    /// Runs on each object that a load has put directly into the Outer, in the order of the file.
    pub(crate) loaded: fn(&mut Heap, ObjectId),
}

inventory::collect!(OuterRule);

impl OuterRule {
    pub(crate) fn of(class: &'static Class) -> Option<&'static Self> {
        if class.is_known_plain() { None } else { Recipe::of(class).outer_rule }
    }

    /// The rule of `class`, once it has allowed the object into `outer`.
    pub(super) fn checked(
        heap: &Heap,
        class: &'static Class,
        moved: Option<ObjectId>,
        outer: ObjectId,
    ) -> Result<Option<&'static Self>> {
        Self::of(class).map(|rule| (rule.check)(heap, moved, outer).map(|()| rule)).transpose()
    }
}

/// The objects with an [`OuterRule`] whose `post_init` is running.
#[derive(Default)]
struct Initializing(Vec<ObjectId>);

impl Extension for Initializing {}

impl Heap {
    /// Runs `relocate`, and tells the object's rule if that has given it another Outer.
    pub(super) fn joining(
        &mut self,
        id: ObjectId,
        relocate: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let from = self.raw_outer(id);
        relocate(self)?;
        if let Some(rule) = OuterRule::of(self.class_of(id)).filter(|_| self.raw_outer(id) != from)
        {
            (rule.entered)(self, id, Some(from));
        }
        Ok(())
    }

    pub(super) fn run_post_init(&mut self, id: ObjectId) {
        if !self.has_post_init(id) {
            return;
        }
        if self.class_even_if_garbage(id).and_then(OuterRule::of).is_none() {
            return self.run_hook(Hook::PostInit, id);
        }
        self.extension_mut::<Initializing>().0.push(id);
        FirstPanic::scope(|panics| {
            panics.catch(|| self.run_hook(Hook::PostInit, id));
            self.extension_mut::<Initializing>().0.pop();
        });
    }

    /// Whether the object has an [`OuterRule`], and its `post_init` is running.
    pub(crate) fn is_in_post_init(&self, id: ObjectId) -> bool {
        self.extension::<Initializing>().is_some_and(|running| running.0.contains(&id))
    }
}
