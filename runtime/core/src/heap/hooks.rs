//! Code that a class runs at the turning points of its objects' lives.

use std::marker::PhantomData;

use foldhash::HashMap;
use once_cell::sync::Lazy;

use super::{FirstPanic, Heap, PropertyChange};
use crate::gc::Collector;
use crate::reflect::{Class, ObjectId, ObjectPtr, Sizer, UClass};
use crate::store::{ClassTraits, ObjectMut, ObjectRef, PAGE_SLOTS};

/// Hooks of a class. Put `#[uclass]` on the `impl`, and write only those that you need.
///
/// The runtime calls the hook of every level of the hierarchy, base first to build and derived first
/// to destroy, so a hook never calls its parent's. A collection that a hook asks for waits until the
/// operation that ran the hook is over.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// struct Socket {
///     open: bool,
/// }
///
/// #[uclass]
/// impl ObjectHooks for Socket {
///     fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
///         heap[this].open = true;
///     }
///
///     fn begin_destroy(&mut self) {
///         self.open = false;
///     }
/// }
///
/// let mut heap = Heap::new();
/// let socket = heap.add(Socket::default());
/// assert!(heap[socket].open);
/// ```
#[allow(unused_variables)]
pub trait ObjectHooks: UClass + RegisteredHooks {
    /// The object has come to be, and has its values and its subobjects.
    ///
    /// This also runs on duplicates, instances of templates and loaded objects, since they too need
    /// their transient and unreflected state set up. There it cannot change what was copied or loaded:
    /// whatever it writes to the other properties of any object of the same copy or file is undone as
    /// it returns. So `health = max_health` here fills a new object, and leaves a saved one as it was.
    /// To change loaded values, use [`post_load`](Self::post_load).
    ///
    /// It does not run on class default objects or their subobjects.
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {}

    /// The object, and every other in its file, has been loaded. It also runs on copies, after
    /// [`post_duplicate`](Self::post_duplicate).
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {}

    /// The object is a copy, and every other copy of the same duplication exists.
    fn post_duplicate(this: ObjectPtr<Self>, heap: &mut Heap) {}

    /// A property has been edited, or an edit undone or redone.
    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {}

    /// Reports references that are not in properties, such as those in `#[uproperty(skip)]` fields.
    ///
    /// It runs on the thread that collects, maybe several times in a cycle. A class that has it stays
    /// out of clusters and the permanent pool.
    fn add_referenced_objects(&self, collector: &mut Collector) {}

    /// The bytes that this level of the object owns and its fields' types do not show, such as a
    /// texture on the GPU or the buffers inside a struct that is not reflected.
    ///
    /// [`Heap::tick_gc`] asks after the object is made or written, so that large garbage is collected
    /// soon. It should be quick, and may be rough.
    fn resource_size(&self) -> usize {
        0
    }

    /// The object is dead: start to release what it holds. This runs on all the dead of a cycle
    /// before any `finish_destroy`.
    ///
    /// Class default objects and their subobjects get the destruction hooks too, though they have
    /// had no [`post_init`](Self::post_init). So do not rely on state that it sets.
    fn begin_destroy(&mut self) {}

    /// Whether what `begin_destroy` started is over. It is polled until every level says so.
    fn is_ready_for_finish_destroy(&self) -> bool {
        true
    }

    /// The last hook. `Drop` follows.
    fn finish_destroy(&mut self) {}

    /// Whether [`Heap::create_cluster`] may start from this object. The most derived answer counts.
    fn can_be_cluster_root(&self) -> bool {
        false
    }

    /// Whether this object may join a cluster. The most derived answer counts.
    fn can_be_in_cluster(&self) -> bool {
        true
    }
}

/// The hooks that take just the object and the heap.
/// What `#[uclass]` adds to an impl of [`ObjectHooks`].
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "this impl of `ObjectHooks` lacks `#[uclass]`",
    label = "the heap would never call the hooks of `{Self}`",
    note = "add `#[uclass]` above the `impl`"
)]
pub trait RegisteredHooks {
    /// The hooks that are written.
    const NAMES: &'static [&'static str];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "they are the names of the hooks")]
pub(crate) enum Hook {
    PostInit,
    PostLoad,
    PostDuplicate,
}

type Build = fn(ObjectId, &mut Heap);
type Edit = fn(ObjectId, &mut Heap, &PropertyChange);
type Report = fn(ObjectRef<'_>, &mut Collector);
type Size = fn(ObjectRef<'_>) -> usize;
type Destroy = fn(ObjectMut<'_>);
type Ask = fn(ObjectRef<'_>) -> bool;

/// The hooks that one class overrides itself.
#[doc(hidden)]
pub struct HookEntry {
    class: &'static Class,
    build: [Option<Build>; 3],
    post_edit_change: Option<Edit>,
    add_referenced_objects: Option<Report>,
    resource_size: Option<Size>,
    begin_destroy: Option<Destroy>,
    is_ready_for_finish_destroy: Option<Ask>,
    finish_destroy: Option<Destroy>,
    can_be_cluster_root: Option<Ask>,
    can_be_in_cluster: Option<Ask>,
}

inventory::collect!(HookEntry);

/// Builds a [`HookEntry`]. The macro calls the method named after each hook that is written.
#[doc(hidden)]
#[must_use]
pub struct HooksOf<T>(HookEntry, PhantomData<T>);

macro_rules! setters {
    ($($name:ident: $field:ident $([$at:expr])? = $shim:expr;)*) => {$(
        pub const fn $name(mut self) -> Self {
            self.0.$field $([$at as usize])? = Some($shim);
            self
        }
    )*};
}

impl<T: ObjectHooks> HooksOf<T> {
    #[allow(clippy::new_without_default, reason = "it is used only in constants")]
    pub const fn new() -> Self {
        let entry = HookEntry {
            class: T::CLASS,
            build: [None; 3],
            post_edit_change: None,
            add_referenced_objects: None,
            resource_size: None,
            begin_destroy: None,
            is_ready_for_finish_destroy: None,
            finish_destroy: None,
            can_be_cluster_root: None,
            can_be_in_cluster: None,
        };
        Self(entry, PhantomData)
    }

    #[must_use]
    pub const fn entry(self) -> HookEntry {
        self.0
    }

    setters! {
        post_init: build[Hook::PostInit] = |id, heap| T::post_init(ObjectPtr::from_id(id), heap);
        post_load: build[Hook::PostLoad] = |id, heap| T::post_load(ObjectPtr::from_id(id), heap);
        post_duplicate: build[Hook::PostDuplicate] =
            |id, heap| T::post_duplicate(ObjectPtr::from_id(id), heap);
        post_edit_change: post_edit_change =
            |id, heap, change| T::post_edit_change(ObjectPtr::from_id(id), heap, change);
        add_referenced_objects: add_referenced_objects = |object, collector| {
            if let Some(this) = object.downcast() {
                T::add_referenced_objects(this, collector);
            }
        };
        resource_size: resource_size = |object| object.downcast().map_or(0, T::resource_size);
        begin_destroy: begin_destroy = |object| object.downcast().map_or((), T::begin_destroy);
        is_ready_for_finish_destroy: is_ready_for_finish_destroy =
            |object| object.downcast().is_none_or(T::is_ready_for_finish_destroy);
        finish_destroy: finish_destroy = |object| object.downcast().map_or((), T::finish_destroy);
        can_be_cluster_root: can_be_cluster_root =
            |object| object.downcast().is_some_and(T::can_be_cluster_root);
        can_be_in_cluster: can_be_in_cluster =
            |object| object.downcast().is_some_and(T::can_be_in_cluster);
    }
}

/// The hooks of a class and its ancestors.
pub(crate) struct ClassHooks {
    /// Base first, and only the levels that have hooks.
    levels: Box<[&'static HookEntry]>,
    has_build: [bool; 3],
    owns_memory: bool,
}

impl ClassHooks {
    #[inline]
    pub(crate) fn of(class: &'static Class) -> &'static Self {
        class.cached(|| Self::new(class))
    }

    #[cold]
    fn new(class: &'static Class) -> Self {
        static ENTRIES: Lazy<HashMap<&'static Class, &'static HookEntry>> = Lazy::new(|| {
            inventory::iter::<HookEntry>().map(|entry| (entry.class, entry)).collect()
        });
        let mut levels: Box<[_]> =
            class.ancestry().filter_map(|level| ENTRIES.get(level).copied()).collect();
        levels.reverse();
        let has_build =
            std::array::from_fn(|hook| levels.iter().any(|level| level.build[hook].is_some()));
        let owns_memory =
            class.can_own_memory() || levels.iter().any(|it| it.resource_size.is_some());
        Self { levels, has_build, owns_memory }
    }

    #[inline]
    pub(crate) fn has(&self, hook: Hook) -> bool {
        self.has_build[hook as usize]
    }

    /// The `hook` of each level whose class `is_chosen`, base first.
    pub(crate) fn of_levels(
        &self,
        hook: Hook,
        is_chosen: impl Fn(&'static Class) -> bool,
    ) -> impl Iterator<Item = Build> {
        self.each(move |level| level.build[hook as usize].filter(|_| is_chosen(level.class)))
    }

    /// One hook of each level that has it, base first.
    fn each<F>(
        &self,
        hook: impl Fn(&HookEntry) -> Option<F>,
    ) -> impl DoubleEndedIterator<Item = F> {
        self.levels.iter().filter_map(move |level| hook(level))
    }

    pub(super) fn traits(&self) -> ClassTraits {
        let mut traits = ClassTraits::empty();
        traits.set(ClassTraits::OWNS_MEMORY, self.owns_memory);
        for level in &self.levels {
            if level.add_referenced_objects.is_some() {
                traits |= ClassTraits::REPORTS_REFERENCES;
            }
            if level.begin_destroy.or(level.finish_destroy).is_some()
                || level.is_ready_for_finish_destroy.is_some()
            {
                traits |= ClassTraits::HAS_DESTROY_HOOKS;
            }
        }
        traits
    }
}

pub(super) fn add_referenced_objects(object: ObjectRef<'_>, collector: &mut Collector) {
    let hooks = ClassHooks::of(object.class()).each(|level| level.add_referenced_objects);
    hooks.for_each(|hook| hook(object, collector));
}

/// Adds what the object owns outside its slot.
pub(super) fn measure(object: ObjectRef<'_>, sizer: &mut Sizer) {
    sizer.add(object.value());
    let hooks = ClassHooks::of(object.class()).each(|level| level.resource_size);
    hooks.for_each(|hook| sizer.add_reported(hook(object)));
}

/// The object will not come to this stage again, so a panic waits until every level has had its turn.
fn destroy(mut object: ObjectMut<'_>, stage: impl Fn(&HookEntry) -> Option<Destroy>) {
    let hooks = ClassHooks::of(object.shared().class()).each(stage).rev();
    FirstPanic::scope(|panics| hooks.for_each(|hook| _ = panics.catch(|| hook(object.reborrow()))));
}

pub(super) fn begin_destroy(object: ObjectMut<'_>) {
    destroy(object, |level| level.begin_destroy);
}

pub(super) fn is_ready_for_finish_destroy(object: ObjectRef<'_>) -> bool {
    let hooks = ClassHooks::of(object.class()).each(|level| level.is_ready_for_finish_destroy);
    hooks.rev().all(|hook| hook(object))
}

pub(super) fn finish_destroy(object: ObjectMut<'_>) {
    destroy(object, |level| level.finish_destroy);
}

pub(super) fn can_be_cluster_root(object: ObjectRef<'_>) -> bool {
    let mut hooks = ClassHooks::of(object.class()).each(|level| level.can_be_cluster_root);
    hooks.next_back().is_some_and(|hook| hook(object))
}

pub(super) fn can_be_in_cluster(object: ObjectRef<'_>) -> bool {
    let mut hooks = ClassHooks::of(object.class()).each(|level| level.can_be_in_cluster);
    hooks.next_back().is_none_or(|hook| hook(object))
}

impl Heap {
    /// The memory that an object takes: its slot, the buffers of its fields, and its
    /// [`resource_size`](ObjectHooks::resource_size). It is zero once the object has been collected.
    ///
    /// ```
    /// # use uobject::prelude::*;
    /// #[uclass]
    /// struct Sound {
    ///     #[uproperty]
    ///     samples: Vec<i16>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let sound = heap.add(Sound { samples: vec![0; 48_000] });
    /// assert!(heap.object_bytes(sound) > 96_000);
    /// ```
    #[must_use]
    pub fn object_bytes(&self, object: impl Into<ObjectId>) -> usize {
        let id = object.into();
        let Some(object) = self.store.object(id, true) else { return 0 };
        let mut sizer = Sizer::exact();
        sizer.add_bytes(self.store.page_weight(id.index() as usize / PAGE_SLOTS));
        measure(object, &mut sizer);
        sizer.bytes()
    }

    /// Runs the hook of every level, with collection deferred.
    pub(crate) fn run_hook(&mut self, hook: Hook, id: ObjectId) {
        let Some(hooks) = self.class_even_if_garbage(id).map(ClassHooks::of) else { return };
        if hooks.has(hook) {
            let hooks = hooks.each(|level| level.build[hook as usize]);
            self.defer_collection(|heap| hooks.for_each(|hook| hook(id, heap)));
        }
    }

    /// As [`Self::run_hook`].
    pub(crate) fn run_post_edit_change(&mut self, id: ObjectId, change: &PropertyChange) {
        let Some(hooks) = self.class_even_if_garbage(id).map(ClassHooks::of) else { return };
        let hooks = hooks.each(|level| level.post_edit_change);
        self.defer_collection(|heap| hooks.for_each(|hook| hook(id, heap, change)));
    }

    pub(super) fn has_post_edit_change(&self, id: ObjectId) -> bool {
        let hooks = self.class_even_if_garbage(id).map(ClassHooks::of);
        hooks.is_some_and(|it| it.each(|level| level.post_edit_change).next().is_some())
    }
}
