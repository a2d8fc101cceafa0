//! The heap: every object's home, and the only way to reach one.

mod access;
mod barrier;
mod census;
mod change;
mod collect;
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
mod instances;
mod instancing;
mod keep;
mod membership;
mod naming;
mod package;
mod panics;
mod property;
mod remap;
mod roots;
mod side_table;
mod slots;
mod soft;
mod subobject;
#[cfg(test)]
mod tests;
mod transplant;

use std::fmt;

pub use access::{DisjointHandles, Objects};
pub use change::{ChangeCause, PropertyChange};
pub use create::NewObject;
pub(crate) use create::check_is_instantiable;
pub(crate) use extension::Extension;
pub(crate) use generated::{ObjectName, is_generated_name};
pub(crate) use hooks::Hook;
pub use hooks::{HookEntry, HooksOf, ObjectHooks};
pub(crate) use membership::OuterRule;
pub(crate) use naming::check_object_name;
pub(crate) use package::check_package_name;
pub use package::{DataAsset, DataAssetMethods, Package, PackageMethods};
pub(crate) use panics::FirstPanic;
pub(crate) use side_table::SideTable;
pub(crate) use transplant::{Counterparts, Lineage, is_inline};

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
pub struct Heap {
    store: Store,
    gc: Gc,
    destruction: destroy::Destruction,
    schedule: defer::Schedule,
    listeners: barrier::Listeners,
    extensions: extension::Extensions,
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
            extensions: extension::Extensions::default(),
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
