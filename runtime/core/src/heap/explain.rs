//! Asking the heap what it holds, and why.

use super::{Heap, hooks};
use crate::gc::{self, ClassCount, ClusterStats, Collector, Graph};
use crate::gc::{Reference, ReferenceChain, Reporters, Root};
use crate::reflect::ObjectId;

impl Heap {
    /// A shortest chain of references from a root to the object, or `None` if
    /// [`collect`](Self::collect) would free it.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Bag {
    ///     #[uproperty]
    ///     items: Vec<ObjectPtr<Bag>>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let pouch = heap.add(Bag::default());
    /// let sack = heap.add(Bag { items: vec![pouch] });
    /// assert!(heap.why_alive(pouch).is_none());
    ///
    /// heap.add_to_root(sack);
    /// let chain = heap.why_alive(pouch).unwrap().to_string();
    /// assert!(chain.starts_with("the root set") && chain.contains("items[0]"));
    /// ```
    #[must_use]
    pub fn why_alive(&self, object: impl Into<ObjectId>) -> Option<ReferenceChain> {
        self.graph().why_alive(object.into(), &|id| self.describe(id))
    }

    /// Every root and object that holds a strong reference to this one, reachable or not.
    #[must_use]
    pub fn referencers(&self, object: impl Into<ObjectId>) -> Vec<Reference> {
        self.graph().referencers(object.into(), &|id| self.describe(id))
    }

    /// The objects and bytes of each class that has any, most bytes first.
    #[must_use]
    pub fn class_counts(&self) -> Vec<ClassCount> {
        gc::class_counts(&self.store, &self.gc.sizes, super::hooks::measure)
    }

    /// Each cluster with what it keeps alive, those that keep the most without need first.
    #[must_use]
    pub fn cluster_stats(&self) -> Vec<ClusterStats> {
        self.graph().cluster_stats(&|id| self.object_bytes(id), &|id| self.describe(id))
    }

    /// The roots, the objects and their strong references, in Graphviz's DOT language.
    #[must_use]
    pub fn to_graphviz(&self) -> String {
        self.graph().to_graphviz(&|id| self.describe(id))
    }

    fn graph(&self) -> Graph<'_> {
        self.graph_with(&mut |_| {})
    }

    /// The graph with the roots that a collection was given.
    pub(crate) fn graph_with(&self, given: &mut dyn FnMut(&mut Collector)) -> Graph<'_> {
        let roots = &mut |collector: &mut Collector| {
            self.extensions.explain_roots(self, collector);
            collector.begin(|| Root::Runtime("caller"));
            given(collector);
        };
        let mut reporters = Reporters { roots, object: hooks::add_referenced_objects };
        Graph::new(&self.store, &self.gc, &mut reporters)
    }

    /// An object's class and path, for people to read.
    pub(crate) fn describe(&self, id: ObjectId) -> String {
        format!("{} {}", self.class_of(id), self.path_of(id))
    }
}
