//! The seam by which state that lives outside objects joins a save game.

use std::fmt;
use std::sync::LazyLock;

use super::file::Objects;
use crate::reflect::{Class, Type, UStruct, Value, type_of};
use crate::store::Bitmap;
use crate::{Error, ErrorKind, Heap, ObjectId, Result};

/// State that a system keeps for objects outside their properties, such as timers, as a struct that
/// save games hold. Register it with [`saved_state!`](crate::saved_state).
///
/// Each value is attached to an object, and goes where that does: it is saved with the object, is
/// streamed out and in with its level, and is kept while its type or its object is missing. Its
/// references are saved as those of a marked property are.
///
/// ```
/// use std::collections::HashMap;
///
/// use uobject::prelude::*;
/// use uobject::world::{RestoredObjects, RestoredState, SavedState, Saving};
/// use uobject::{Extension, Result};
///
/// #[derive(Default)]
/// struct Cooldowns(HashMap<ObjectId, f32>);
///
/// impl Extension for Cooldowns {}
///
/// #[ustruct]
/// struct Cooldown {
///     #[uproperty]
///     seconds: f32,
/// }
///
/// impl SavedState for Cooldown {
///     fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
///         for (&owner, &seconds) in heap.extension::<Cooldowns>().into_iter().flat_map(|it| &it.0) {
///             if saving.contains(owner) {
///                 saving.attach(owner, Cooldown { seconds });
///             }
///         }
///         Ok(())
///     }
///
///     fn restore(heap: &mut Heap, objects: &RestoredObjects, states: Vec<RestoredState<Self>>) {
///         let Cooldowns(all) = heap.extension_mut();
///         all.retain(|&owner, _| !objects.contains(owner));
///         all.extend(states.into_iter().map(|it| (it.owner, it.state.seconds)));
///     }
/// }
///
/// uobject::saved_state!(Cooldown);
///
/// let mut heap = Heap::new();
/// let world = heap.add(World::default());
/// let wizard = world.spawn_actor::<Actor>(&mut heap)?;
/// heap.extension_mut::<Cooldowns>().0.insert(wizard.into(), 2.5);
/// let save = heap.save_with(world, &SaveOptions::new(Format::Binary).save_game())?;
///
/// let mut heap = Heap::new();
/// let world = heap.load::<World>(&save)?.root;
/// let wizard = heap[world].actors()[0];
/// assert_eq!(heap.extension_mut::<Cooldowns>().0[&wizard.into()], 2.5);
/// # Result::<()>::Ok(())
/// ```
pub trait SavedState: UStruct {
    /// A `transient` class whose objects a save game holds all the same, since this saves their state.
    const SAVES_CLASS: Option<&'static Class> = None;

    /// Attaches a value to each object of `saving` that has such state. If the values lead to more
    /// objects, it runs again for those.
    ///
    /// # Errors
    ///
    /// If the whole save must fail. To go on without some state, use [`Saving::skip`].
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()>;

    /// Checks a value that has been read, before anything in the world has changed. It returns the
    /// [variables](Saving::attach_with) that it has today, with their defaults, and the saved ones of
    /// those names are read into them.
    ///
    /// # Errors
    ///
    /// If it cannot be restored. It is then left out, and the error is a loss in the report.
    fn prepare(&self, _heap: &Heap, _owner: ObjectId) -> Result<Vec<(String, Value)>> {
        Ok(Vec::new())
    }

    /// Replaces the state of `objects` with `states`.
    ///
    /// It runs in every restore, also with no values: after the objects have their properties, and
    /// before any `post_load` or `begin_play`.
    fn restore(heap: &mut Heap, objects: &RestoredObjects, states: Vec<RestoredState<Self>>);

    /// Replaces each handle that the system's state holds with what `new_handle` gives for it.
    ///
    /// It runs before [`restore`](Self::restore) if objects come back with new handles, as those of a
    /// level that is streamed in do. State that refers to no object but its owner needs none.
    fn reconnect(_heap: &mut Heap, _new_handle: &dyn Fn(ObjectId) -> ObjectId) {}
}

type Variables = Vec<(String, Value)>;

/// A [`SavedState`] that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RestoredState<T> {
    /// The object that it was attached to.
    pub owner: ObjectId,
    /// The value.
    pub state: T,
    /// What [`SavedState::prepare`] has returned, with the saved values.
    pub variables: Vec<(String, Value)>,
}

/// Registers a type that implements [`SavedState`](crate::world::SavedState), for every heap.
#[macro_export]
macro_rules! saved_state {
    ($state:ty) => {
        $crate::__submit!($crate::world::SavedStateEntry::of::<$state>());
    };
}

/// A [`SavedState`] with its type erased.
#[doc(hidden)]
pub struct SavedStateEntry {
    pub(super) ty: fn() -> &'static Type,
    class: Option<&'static Class>,
    pub(super) save: fn(&Heap, &mut Saving<'_>) -> Result<()>,
    pub(super) prepare: fn(&Value, &Heap, ObjectId) -> Result<Variables>,
    pub(super) restore: fn(&mut Heap, &RestoredObjects, Vec<RestoredState<Value>>),
    pub(super) reconnect: fn(&mut Heap, &dyn Fn(ObjectId) -> ObjectId),
}

inventory::collect!(SavedStateEntry);

impl SavedStateEntry {
    #[must_use]
    pub const fn of<T: SavedState>() -> Self {
        Self {
            ty: type_of::<T>,
            class: T::SAVES_CLASS,
            save: T::save,
            reconnect: T::reconnect,
            prepare: |state, heap, owner| {
                state.downcast_ref::<T>().map_or(Ok(Vec::new()), |state| state.prepare(heap, owner))
            },
            restore: |heap, objects, states| {
                let typed = |RestoredState::<Value> { owner, state, variables }| {
                    Some(RestoredState { owner, state: state.take::<T>().ok()?, variables })
                };
                T::restore(heap, objects, states.into_iter().filter_map(typed).collect());
            },
        }
    }

    /// Sorted, so that nothing depends on the order of linking.
    pub(super) fn all() -> &'static [&'static Self] {
        static ALL: LazyLock<Vec<&SavedStateEntry>> = LazyLock::new(|| {
            let mut all = Vec::from_iter(inventory::iter::<SavedStateEntry>());
            all.sort_unstable_by_key(|it| (it.ty)().as_struct().map(|body| body.path()));
            all
        });
        &ALL
    }

    pub(super) fn saves_class(&self, class: &Class) -> bool {
        self.class.is_some_and(|saved| class.is_a(saved))
    }
}

/// A [`SavedState`], or one of its variables, which follow it.
pub(super) struct Attached {
    pub(super) owner: u32,
    pub(super) variable: Option<String>,
    pub(super) value: Value,
}

/// The objects that [`SavedState::save`] is asked about, and what it attaches to them.
pub struct Saving<'a> {
    pub(super) objects: &'a Objects<'a>,
    /// The entries before this one have been asked about.
    pub(super) first: u32,
    pub(super) attached: Vec<Attached>,
    pub(super) skipped: Vec<(ObjectId, Error)>,
}

impl Saving<'_> {
    fn entry(&self, object: ObjectId) -> Option<u32> {
        self.objects.saved_entry(object).filter(|&entry| entry >= self.first)
    }

    /// The objects that may have state in a table of all `owners`, each once. For a small save of a large
    /// game, such as that of a level, they are its own, so that it need not read the table.
    pub(super) fn among(
        &self,
        owners: &mut dyn ExactSizeIterator<Item = ObjectId>,
    ) -> Vec<ObjectId> {
        let saved = &self.objects.graph.objects;
        if saved.len() < owners.len() {
            saved.iter().map(|it| it.0).collect()
        } else {
            owners.collect()
        }
    }

    /// Whether the state of this object is wanted now.
    #[must_use]
    pub fn contains(&self, object: impl Into<ObjectId>) -> bool {
        self.entry(object.into()).is_some()
    }

    /// Saves `state` with `owner`. The values of one owner keep their order.
    ///
    /// # Panics
    ///
    /// If this does not [contain](Self::contains) the owner.
    #[track_caller]
    pub fn attach<T: SavedState>(&mut self, owner: impl Into<ObjectId>, state: T) {
        self.attach_with(owner, state, Vec::new());
    }

    /// As [`attach`](Self::attach), with named values whose types are known only at run time, such as
    /// a script's variables.
    ///
    /// # Panics
    ///
    /// As `attach` does.
    #[track_caller]
    pub fn attach_with<T: SavedState>(
        &mut self,
        owner: impl Into<ObjectId>,
        state: T,
        variables: Vec<(String, Value)>,
    ) {
        let entry = self.entry(owner.into());
        let owner = entry.expect("this object is not being saved; ask `contains` first");
        self.attached.push(Attached { owner, variable: None, value: Value::new(state) });
        let named = |(name, value)| Attached { owner, variable: Some(name), value };
        self.attached.extend(variables.into_iter().map(named));
    }

    /// Reports that some state of `owner` cannot be saved, and why.
    pub fn skip(&mut self, owner: impl Into<ObjectId>, why: impl fmt::Display) {
        self.skipped.push((owner.into(), Error::new(ErrorKind::Unsupported, why.to_string())));
    }
}

impl fmt::Debug for Saving<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saving").finish_non_exhaustive()
    }
}

/// The objects that have been given their values by one restore.
#[derive(Default)]
pub struct RestoredObjects {
    ids: Vec<ObjectId>,
    pub(super) slots: Bitmap,
    /// Built on demand, since a handle with one of `slots` may be a stale one.
    exact: std::sync::OnceLock<foldhash::HashSet<ObjectId>>,
}

impl RestoredObjects {
    /// Returns false if the object was there already.
    #[inline]
    pub(super) fn insert(&mut self, id: ObjectId) -> bool {
        self.ids.push(id);
        self.slots.insert(id.index())
    }

    /// As [`Self::contains`], for an object that exists.
    #[inline]
    pub(super) fn has_slot_of(&self, id: ObjectId) -> bool {
        self.slots.contains(id.index())
    }

    /// Whether the object is one of them.
    #[must_use]
    pub fn contains(&self, object: impl Into<ObjectId>) -> bool {
        let id = object.into();
        self.has_slot_of(id) && self.exact.get_or_init(|| self.iter().collect()).contains(&id)
    }

    /// All of them, each after its Outer.
    pub fn iter(&self) -> impl Iterator<Item = ObjectId> {
        self.ids.iter().copied()
    }
}

impl fmt::Debug for RestoredObjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.ids).finish()
    }
}
