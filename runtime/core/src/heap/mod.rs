//! The heap: every object's home, and the only way to reach one.

mod access;
mod attachment;
mod barrier;
mod change;
mod collect;
mod copy_map;
mod create;
mod defaults;
mod defer;
mod destroy;
mod duplicate;
mod explain;
mod extension;
mod freeze;
mod generated;
pub(crate) mod hooks;
mod inherit;
mod instancing;
mod instantiable;
mod keep;
mod key;
mod listener;
mod membership;
mod naming;
mod package;
mod panics;
mod property;
mod recording;
mod remap;
mod roots;
mod side_table;
mod slots;
mod soft;
mod subobject;
mod tag_list;
#[cfg(test)]
mod tests;
mod unkeyed;

use std::fmt;

pub use access::{DisjointHandles, Objects};
pub(crate) use attachment::Attachment;
pub(crate) use barrier::Location;
pub use change::{ChangeCause, PropertyChange};
pub use copy_map::CopyMap;
pub use create::NewObject;
pub use extension::Extension;
pub(crate) use generated::{ObjectName, is_generated_name};
pub(crate) use hooks::Hook;
pub use hooks::{HookEntry, HooksOf, ObjectHooks};
pub(crate) use inherit::{
    BaseChange, FieldPath, Followed, Inheritance, ListOverride, Override, Reach, Replacement,
    copy_at, differing_fields, equal_objects, field_path, inline_elements, inline_objects,
    is_instanced, path_text,
};
pub(crate) use instancing::{Purpose, is_inline};
pub(crate) use instantiable::check_is_instantiable;
pub use key::SubobjectKey;
pub use listener::{HeapEvent, Listener};
pub(crate) use membership::OuterRule;
pub(crate) use naming::check_object_name;
pub(crate) use package::check_package_name;
pub use package::{DataAsset, DataAssetMethods, Package, PackageMethods};
pub(crate) use panics::FirstPanic;
pub(crate) use recording::Recorder;
pub(crate) use side_table::SideTable;
pub use tag_list::GameplayTagList;

use crate::gc::Gc;
use crate::reflect::ObjectId;
use crate::store::Store;
pub(crate) use crate::store::{ObjectFlags, Watch};

/// Holds objects, and collects those that nothing reaches.
///
/// There is no global heap: every access takes one, and Rust's borrow rules on it are the only ones.
/// Nothing is collected until [`collect`](Self::collect), [`collect_step`](Self::collect_step) or
/// [`tick_gc`](Self::tick_gc) is called. Dropping the heap destroys every object, hooks included.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// pub struct Node {
///     #[uproperty]
///     pub next: ObjectPtr<Node>,
/// }
///
/// let mut heap = Heap::new();
/// let tail = heap.add(Node::default());
/// let head = heap.add(Node { next: tail });
/// heap.add_to_root(head);
/// heap.collect();
/// assert!(heap.is_valid(tail));
///
/// heap[head].next = ObjectPtr::null();
/// heap.collect();
/// assert!(!heap.is_valid(tail));
/// ```
///
/// # Methods by topic
///
/// | To | Start from |
/// |---|---|
/// | Make objects | [`add`](Self::add), [`add_in`](Self::add_in), [`new_object`](Self::new_object), [`create`](Self::create), [`duplicate`](Self::duplicate), [`default_object`](Self::default_object) |
/// | Reach them | `heap[p]`, [`get`](Self::get), [`get_mut`](Self::get_mut), [`get_disjoint_mut`](Self::get_disjoint_mut), [`cast`](Self::cast), [`is_valid`](Self::is_valid), [`objects`](Self::objects) |
/// | Name and find them | [`name_of`](Self::name_of), [`path_of`](Self::path_of), [`outer`](Self::outer), [`rename`](Self::rename), [`reparent`](Self::reparent), [`find`](Self::find), [`key_of`](Self::key_of), [`child_by_key`](Self::child_by_key) |
/// | Use properties by path | [`property`](Self::property), [`set_property`](Self::set_property), [`object`](Self::object), [`object_mut`](Self::object_mut) |
/// | Keep them alive, or end them | [`add_to_root`](Self::add_to_root), [`pin`](Self::pin), [`root`](Self::root), [`add_gc_object`](Self::add_gc_object), [`mark_as_garbage`](Self::mark_as_garbage) |
/// | Collect | [`tick_gc`](Self::tick_gc), [`collect`](Self::collect), [`collect_step`](Self::collect_step), [`gc_settings_mut`](Self::gc_settings_mut), [`create_cluster`](Self::create_cluster), [`make_permanent`](Self::make_permanent) |
/// | Find a leak | [`why_alive`](Self::why_alive), [`referencers`](Self::referencers), [`class_counts`](Self::class_counts), [`cluster_stats`](Self::cluster_stats), [`to_graphviz`](Self::to_graphviz) |
/// | Call functions | [`call`](Self::call), [`exec`](Self::exec), [`bind`](Self::bind), [`broadcast`](Self::broadcast), [`world_of`](Self::world_of) |
/// | Save and load | [`save`](Self::save), [`load`](Self::load), [`save_file`](Self::save_file), [`load_file`](Self::load_file), [`redirects_mut`](Self::redirects_mut) |
/// | Work with packages | [`mount`](Self::mount), [`new_package`](Self::new_package), [`add_asset`](Self::add_asset), [`load_object`](Self::load_object), [`load_async`](Self::load_async), [`save_dirty_packages`](Self::save_dirty_packages), [`reload_changed_packages`](Self::reload_changed_packages) |
/// | Read and write Unreal's text | [`copy_objects`](Self::copy_objects), [`paste_objects`](Self::paste_objects), [`import_table`](Self::import_table), [`export_table`](Self::export_table), [`load_config`](Self::load_config), [`save_config`](Self::save_config) |
/// | Edit and undo | [`edit_property`](Self::edit_property), [`edit`](Self::edit), [`field`](Self::field), [`transact`](Self::transact), [`undo`](Self::undo), [`redo`](Self::redo) |
/// | Work with prefabs | [`NewObject::from_template`], [`archetype_of`](Self::archetype_of), [`overrides`](Self::overrides), [`is_overridden`](Self::is_overridden), [`set_overridden`](Self::set_overridden), [`value_source`](Self::value_source) |
/// | Build a system of your own | [`Listener`], [`created_by`](Self::created_by), [`extension_mut`](Self::extension_mut), [`defer_collection`](Self::defer_collection) |
pub struct Heap {
    store: Store,
    gc: Gc,
    destruction: destroy::Destruction,
    schedule: defer::Schedule,
    listeners: barrier::Listeners,
    recording: recording::Recording,
    extensions: extension::Extensions,
    keys: key::Keys,
    links: inherit::Links,
    /// The package that a null Outer stands for.
    pub(crate) transient: ObjectId,
}

impl Heap {
    /// An empty heap with the default [`GcSettings`](crate::GcSettings).
    ///
    /// # Panics
    ///
    /// If the program's annotated types fail [start-up validation](crate::reflect::Registry::validate).
    #[must_use]
    #[track_caller]
    pub fn new() -> Self {
        if let Err(error) = crate::registry().validate() {
            panic!("{error}");
        }
        let mut heap = Self {
            store: Store::new(|class| hooks::ClassHooks::of(class).traits()),
            gc: Gc::default(),
            destruction: destroy::Destruction::default(),
            schedule: defer::Schedule::default(),
            listeners: barrier::Listeners::default(),
            recording: recording::Recording::default(),
            extensions: extension::Extensions::default(),
            keys: key::Keys::default(),
            links: inherit::Links::default(),
            transient: ObjectId::NULL,
        };
        heap.extension_mut::<naming::Names>();
        heap.make_transient_package();
        heap
    }
}

impl Default for Heap {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heap").field("len", &self.len()).finish_non_exhaustive()
    }
}
