//! Taking objects that seldom change out of marking: clusters and the permanent pool.

use super::{Heap, hooks};
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Object, ObjectId, ObjectPtr};

impl Heap {
    /// Makes one unit of reachability from `root` and the objects that it reaches, so that marking
    /// need not visit them. It returns their number, or 0 if no cluster was made because they are
    /// fewer than `min_cluster_size` or `create_clusters` is off.
    ///
    /// A cluster is not a root: one reachable member keeps all, and with none all are collected.
    /// Writing to a member, or marking it as garbage, dissolves the cluster and is always safe.
    ///
    /// The search stops at packages, rooted and permanent objects, other clusters, classes with
    /// `add_referenced_objects`, and objects whose `can_be_in_cluster` says no.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Layer {}
    ///
    /// #[uclass]
    /// struct Material {
    ///     #[uproperty]
    ///     layers: Vec<ObjectPtr<Layer>>,
    /// }
    ///
    /// #[uclass]
    /// impl ObjectHooks for Material {
    ///     fn can_be_cluster_root(&self) -> bool {
    ///         true
    ///     }
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let layers = (0..9).map(|_| heap.add(Layer::default())).collect();
    /// let material = heap.add(Material { layers });
    /// assert_eq!(heap.create_cluster(material)?, 10);
    /// # Ok::<(), uobject::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `root` is not valid, its `can_be_cluster_root` says no, it is in a cluster or the permanent
    /// pool already, or its class has `add_referenced_objects`.
    pub fn create_cluster(&mut self, root: impl Into<ObjectId>) -> Result<usize> {
        let id = root.into();
        let object = self.store.object(id, false).ok_or_else(|| self.invalid_handle(id))?;
        let obstacle = if !hooks::can_be_cluster_root(object) {
            "its class does not allow it; return true from `ObjectHooks::can_be_cluster_root`"
        } else if self.gc.clusters.of(id.index()).is_some() {
            "it is in a cluster already; call `dissolve_cluster` first"
        } else if self.is_permanent(id) {
            "it is in the permanent pool, which is not scanned anyway"
        } else if !self.gc.can_freeze(&self.store, id) {
            "its `add_referenced_objects` must run in every cycle; hold those references in properties"
        } else if !self.gc.settings.create_clusters {
            return Ok(0);
        } else {
            return Ok(self.gc.create_cluster(&mut self.store, id, hooks::can_be_in_cluster));
        };
        let message = format!("{} cannot be a cluster's root: {obstacle}", self.describe(id));
        Err(Error::new(ErrorKind::NotAllowed, message))
    }

    /// The root of the cluster that the object is in, if it is in one.
    #[must_use]
    pub fn cluster_root(&self, member: impl Into<ObjectId>) -> Option<ObjectPtr<Object>> {
        let id = member.into();
        let cluster = self.gc.clusters.of(id.index()).filter(|_| self.store.is_valid(id))?;
        Some(cluster.root().into())
    }

    /// Makes ordinary objects of the cluster that this one is in. Returns whether it was in one.
    pub fn dissolve_cluster(&mut self, member: impl Into<ObjectId>) -> bool {
        let id = member.into();
        self.store.is_valid(id) && self.gc.clusters.dissolve(&mut self.store, id.index())
    }

    /// Moves an object and all that it reaches into the permanent pool, and returns how many joined.
    ///
    /// Pooled objects are roots that marking does not visit. They may still be written: one that
    /// refers to something outside the pool is scanned for as long as it does. Only
    /// [`mark_as_garbage`](Self::mark_as_garbage) takes an object out again.
    ///
    /// An object whose class has `add_referenced_objects` never joins, and the search stops there.
    pub fn make_permanent(&mut self, object: impl Into<ObjectId>) -> usize {
        self.gc.make_permanent(&mut self.store, vec![object.into()])
    }

    /// As [`make_permanent`](Self::make_permanent) for every valid object, reachable or not. Call it
    /// when start-up is over, after a collection.
    pub fn make_all_permanent(&mut self) -> usize {
        let all = self.all_ids();
        self.gc.make_permanent(&mut self.store, all)
    }

    /// Whether the object is in the permanent pool.
    #[must_use]
    pub fn is_permanent(&self, object: impl Into<ObjectId>) -> bool {
        let id = object.into();
        self.store.is_valid(id) && self.gc.pool.members.contains(id.index())
    }
}
