//! Graphs that stop short of what a save holds, for the clipboard and for files that people edit.

use super::{Graph, Walk, outers};
use crate::error::Result;
use crate::heap::{Heap, ObjectFlags, path_text};
use crate::name::Name;
use crate::reflect::{Class, Hold, Object, ObjectId};
use crate::serial::table::package_part;
use crate::serial::{Format, SaveOptions};

impl<'h> Graph<'h> {
    /// A graph with no objects, in which every reference goes by path.
    pub(crate) fn by_path(heap: &'h Heap) -> Self {
        Self { heap: Some(heap), shares: true, ..Self::empty(&Format::Text.into()) }
    }

    /// `roots` and what they own, with the number of distinct roots. Anything else goes by path.
    pub(crate) fn of_copies(heap: &'h Heap, roots: &[ObjectId]) -> Result<(Self, usize)> {
        let mut graph = Self::by_path(heap);
        for &root in roots {
            let class = Self::check_root(heap, root)?;
            if graph.number(root).is_none() {
                graph.add(root, class);
            }
        }
        let count = graph.objects.len();
        Ok((Walk::new(graph, heap, &SaveOptions::new(Format::Text)).run(None)?, count))
    }

    /// The object that a soft reference names, if a load will copy it and so give it another path.
    pub(crate) fn copied_at(&self, path: Name) -> Option<ObjectId> {
        let (heap, &(first, _)) = self.heap.zip(self.objects.first())?;
        let is_in =
            |package| heap.raw_name(package).is_some_and(|it| it == package_part(path.as_str()));
        // A package that is saved whole keeps the paths of what is in it.
        let is_part_of_home = !self.home.is_null() && first != self.home;
        if !(self.shares
            || self.is_game
            || is_in(heap.transient)
            || (is_part_of_home && is_in(self.home)))
        {
            return None;
        }
        heap.find::<Object>(path).map(ObjectId::from).filter(|&id| self.number(id).is_some())
    }

    /// On the clipboard, the path of an object's template, which may be empty, and those of its marks.
    pub(crate) fn copied_link(&self, object: usize) -> Option<(String, Vec<String>)> {
        let (heap, id) = (self.heap(), self.objects[object].0);
        let template = heap.template_of(id).filter(|&it| !heap.is_unlisted(it));
        let marks =
            heap.marks_of(id).iter().filter(|it| it.list.is_none()).map(|it| path_text(&it.path));
        self.shares
            .then(|| (template.map(|it| heap.path_of(it)).unwrap_or_default(), marks.collect()))
    }

    /// The class of an object that a reference is written for.
    pub(crate) fn class_of(&self, id: ObjectId) -> &'static Class {
        self.heap().resolve(id).unwrap_or(<crate::Object as crate::UClass>::CLASS)
    }
}

impl Walk<'_> {
    #[inline]
    pub(super) fn meet_held(&mut self, id: ObjectId, hold: Hold) {
        if self.graph.filter.text { self.meet_in_text(id, hold) } else { self.meet(id) }
    }

    /// Meets a reference in object text, which holds the target of an `export` property wherever
    /// that lives.
    fn meet_in_text(&mut self, id: ObjectId, hold: Hold) {
        let class = self.heap.resolve(id).filter(|class| super::is_saved(class));
        let Some(class) = class.filter(|_| self.graph.number(id).is_none()) else { return };
        let is_inside = || outers(self.heap, id).any(|outer| self.graph.number(outer).is_some());
        let is_fixed =
            self.heap.flags(id).intersects(ObjectFlags::PACKAGE | ObjectFlags::DEFAULT_OBJECT);
        if !is_fixed && (hold == Hold::Instanced || (self.graph.shares && is_inside())) {
            self.graph.add(id, class);
        } else {
            self.meet(id);
        }
    }
}
