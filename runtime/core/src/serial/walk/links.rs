//! The part of the walk that decides which objects of a package are written as a link and overrides.
//!
//! An inherited child that overrides nothing is left out, since the load makes it again. So a base
//! can gain and lose children without a change to the files of its descendants.

use foldhash::{HashMap, HashSet};

use super::visit::Visitor;
use super::{Graph, Walk};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Attachment, Heap, ObjectFlags, Override, inline_objects, is_instanced};
use crate::reflect::{Hold, ObjectId};
use crate::serial::Format;
use crate::serial::layout::{Layout, find_saved_handles};
use crate::serial::strings::Interner;
use crate::serial::table::{Base, Omitted};

/// A [`Base`], before the file has its numbers and strings.
#[derive(Clone, PartialEq)]
enum Source {
    Class,
    Outer,
    Template(ObjectId),
    /// A template that the load did not find.
    Missing(String),
}

/// How one object inherits.
pub(crate) struct Link {
    source: Source,
    pub(super) own_class: bool,
    pub(crate) overrides: Vec<Override>,
    /// It would outlive its template, which is a subobject that the base may drop while this file is
    /// not loaded. So the file has all its values too.
    pub(crate) has_fallback: bool,
}

/// The links of one save.
#[derive(Default)]
pub(super) struct Links {
    /// `None` for an object that is written in full.
    decided: HashMap<ObjectId, Option<Link>>,
    /// The inline objects in the overrides so far.
    in_overrides: HashSet<ObjectId>,
    /// The inherited children that have been searched for overrides.
    searched: HashSet<ObjectId>,
    /// How many objects have been searched for weak references to inherited children.
    weakly_searched: usize,
    is_for_merging: bool,
}

impl Links {
    pub(super) fn new(format: Format) -> Self {
        Self { is_for_merging: format == Format::Json, ..Self::default() }
    }

    #[inline]
    pub(super) fn get(&self, id: ObjectId) -> Option<&Link> {
        if self.decided.is_empty() { None } else { self.decided.get(&id)?.as_ref() }
    }

    fn is_inherited(&self, id: ObjectId) -> bool {
        self.get(id).is_some_and(|link| link.source == Source::Outer)
    }
}

impl<'h> Graph<'h> {
    /// The link of an object of the file, unless it is written in full.
    #[inline]
    pub(crate) fn link(&self, object: usize) -> Option<&Link> {
        self.links.get(self.objects[object].0)
    }

    /// The marks of an object that has no base. Those of any other show in what its record leaves out.
    #[inline]
    pub(crate) fn marks(&self, object: usize) -> &'h [Override] {
        let (heap, id) = (self.heap(), self.objects[object].0);
        let marks = heap.marks_of(id);
        let is_whole =
            || self.omitted.is_empty() && !self.filter.text && self.links.get(id).is_none();
        if !marks.is_empty() && is_whole() && !heap.has_base(id) { marks } else { &[] }
    }

    pub(super) fn base(&self, link: &Link, strings: &mut Interner) -> Base {
        match &link.source {
            Source::Class => Base::Class,
            Source::Outer => Base::Outer,
            Source::Missing(path) => Base::Import(strings.intern(path)),
            &Source::Template(id) => match (self.number(id), self.unloaded_path(id)) {
                (Some(number), _) => Base::Object(number),
                (None, Some(path)) => Base::Import(strings.intern(path)),
                (None, None) => Base::Import(strings.intern(&self.heap().path_of(id))),
            },
        }
    }

    /// Decides for `id`, and first for those of its Outers that are still open.
    fn decide(&mut self, id: ObjectId) {
        let is_open = |it: &ObjectId| *it != self.home && !self.links.decided.contains_key(it);
        for id in
            Vec::from_iter(super::outers(self.heap(), id).take_while(is_open)).into_iter().rev()
        {
            let link = self.new_link(id);
            for Override { path, list } in link.iter().flat_map(|link| &link.overrides) {
                let value = self.heap().value_at(id, path).filter(|_| list.is_none());
                self.links.in_overrides.extend(
                    value.into_iter().flat_map(|it| inline_objects(it, is_instanced(path))),
                );
            }
            self.links.decided.insert(id, link);
        }
    }

    fn new_link(&self, id: ObjectId) -> Option<Link> {
        let (heap, class) = (self.heap(), self.heap().resolve(id)?);
        let missing = heap.missing_base(id);
        if let Some(missing) = missing.filter(|it| !it.is_linked) {
            let source =
                missing.path.as_deref().map_or(Source::Outer, |it| Source::Missing(it.into()));
            let (own_class, has_fallback) = (missing.own_class, missing.has_fallback);
            return Some(Link {
                source,
                own_class,
                overrides: missing.overrides(heap, id),
                has_fallback,
            });
        }
        let archetype = heap.existing_archetype(id).filter(|_| !heap.is_stand_in(id))?;
        let outer = self.links.get(heap.raw_outer(id));
        let (source, has_fallback) = if let Some(outer) =
            outer.filter(|_| heap.is_inherited_child(id))
        {
            let is_pinned =
                self.links.in_overrides.contains(&id) && heap.owner_of_subobject(id).is_none();
            (Source::Outer, outer.has_fallback || is_pinned)
        } else if let Some(template) = heap.saved_template(id, self.home) {
            let is_asset = heap.is_package(heap.raw_outer(template)) || is_template(heap, template);
            (Source::Template(template), !is_asset)
        } else if heap.existing_default_object(class) == Some(archetype)
            && (heap.has_base(id) || self.omitted.contains(Omitted::DELTA))
        {
            (Source::Class, false)
        } else {
            return None;
        };
        let mut overrides = heap.overrides_of(id);
        // What is saved but never copied comes from the class, whatever the template.
        let defaults = heap.existing_default_object(class);
        for field in
            Layout::of(class).fields(self.filter).iter().filter(|it| !it.property.is_copied())
        {
            let path = [field.property];
            if defaults.and_then(|it| heap.value_at(it, &path)) != heap.value_at(id, &path) {
                overrides.push(Override::whole(&path));
            }
        }
        if let Some(missing) = missing {
            overrides = missing.overrides(heap, id);
        }
        overrides.retain(|it| it.path.iter().all(|property| self.filter.allows(property)));
        Some(Link {
            source,
            own_class: heap.resolve(archetype) != Some(class),
            overrides,
            has_fallback,
        })
    }

    /// Whether a load would make an inherited child just as it is.
    fn can_leave_out(&self, id: ObjectId) -> bool {
        let heap = self.heap();
        // Two branches could not both add the entry of a default subobject. Its owner's class says
        // that it is there, so to write it makes the file no more dependent on the base.
        let mut inherited = super::outers(heap, id).take_while(|&it| self.links.is_inherited(it));
        if self.links.is_for_merging && inherited.all(|it| heap.owner_of_subobject(it).is_some()) {
            return false;
        }
        let name = heap.existing_archetype(id).and_then(|it| heap.stored_name(it));
        self.links
            .get(id)
            .is_some_and(|it| it.overrides.is_empty() && !it.own_class && !it.has_fallback)
            && name.map_or_else(
                || heap.given_name(id).is_none(),
                |name| heap.stored_name(id) == Some(name),
            )
            && !is_template(heap, id)
            && heap.unknown(id).is_none_or(|unknown| unknown.is_inherited())
    }
}

/// Whether the object itself was made as a template.
pub(super) fn is_template(heap: &Heap, id: ObjectId) -> bool {
    heap.flags(id) & (ObjectFlags::TEMPLATE | ObjectFlags::UNLISTED) == ObjectFlags::TEMPLATE
}

impl Walk<'_> {
    /// Decides how an object is written. If that is as a link, queues what it needs, and says so.
    pub(super) fn visit_link(&mut self, id: ObjectId) -> Result<bool> {
        self.graph.decide(id);
        let (heap, Some(link)) = (self.heap, self.graph.links.get(id)) else { return Ok(false) };
        if let Source::Template(template) = link.source {
            if heap.may_have_instances(id)
                && (heap.is_inside(id, template) || heap.depends_on(template, id))
            {
                let message = format!(
                    "this object is part of its own template `{}`, so no load could make either; move it out",
                    heap.path_of(template)
                );
                return Err(Error::new(ErrorKind::NotAllowed, message));
            }
            self.meet(template);
        }
        let link = self.graph.links.get(id).expect("it has been found");
        // An override names what it has added, while the rest of its list is the base's.
        let mut parts = Vec::new();
        for Override { path, list } in link.overrides.iter().filter(|_| !link.has_fallback) {
            parts.push((
                path.clone(),
                list.as_ref().map(|it| Vec::from_iter(it.added.iter().map(|it| it.0))),
            ));
        }
        if link.has_fallback {
            self.visit_object(heap.object(id).expect("it is being saved"), None)?;
        }
        for (path, added) in parts {
            let hold = if is_instanced(&path) { Hold::Instanced } else { Hold::Strong };
            let visited = match added {
                Some(added) => added.into_iter().try_for_each(|id| self.reference(id, hold)),
                None => {
                    heap.value_at(id, &path).map_or(Ok(()), |it| self.visit(it, hold, path.len()))
                }
            };
            visited
                .map_err(|error| path.iter().rfold(error, |error, it| error.in_field(it.name())))?;
        }
        let (mut pending, mut found, mut written) = (vec![id], Vec::new(), Vec::new());
        while let Some(holder) = pending.pop() {
            heap.object(holder).into_iter().for_each(|it| find_saved_handles(it, &mut found));
            found.extend(
                heap.unknown(holder).into_iter().flat_map(|it| &it.stand_ins).map(|&it| (it, true)),
            );
            for (child, _) in found.drain(..).filter(|it| it.1) {
                if self.is_inherited(child) && self.graph.links.searched.insert(child) {
                    written.extend((!self.graph.can_leave_out(child)).then_some(child));
                    pending.push(child);
                }
            }
        }
        self.meet_by_key(written);
        Ok(true)
    }

    fn is_inherited(&mut self, id: ObjectId) -> bool {
        self.heap.is_valid(id) && self.package_of(id) == self.graph.home && {
            self.graph.decide(id);
            self.graph.links.is_inherited(id)
        }
    }

    /// The order of inherited children is their base's, and must not show in the file.
    fn meet_by_key(&mut self, mut children: Vec<ObjectId>) {
        let heap = self.heap;
        children.sort_by_cached_key(|&id| {
            Vec::from_iter(
                super::outers(heap, id)
                    .take_while(|&it| it != self.graph.home)
                    .map(|it| heap.raw_key(it)),
            )
        });
        children.into_iter().for_each(|id| self.meet(id));
    }

    /// Queues the inherited children that only weak references name. Says whether there were any.
    pub(super) fn meet_weak_targets(&mut self) -> bool {
        let (count, mut found) = (self.graph.objects.len(), Vec::new());
        if self.graph.links.searched.is_empty() {
            return false;
        }
        for object in std::mem::replace(&mut self.graph.links.weakly_searched, count)..count {
            let id = self.graph.objects[object].0;
            match self.graph.link(object).filter(|link| !link.has_fallback) {
                Some(link) => {
                    let values =
                        link.overrides.iter().filter_map(|it| self.heap.value_at(id, &it.path));
                    values.for_each(|value| find_saved_handles(value, &mut found));
                }
                None => find_saved_handles(self.graph.values(object), &mut found),
            }
            if let Some(unknown) = self.graph.unknown.of(object) {
                unknown.for_each_handle(&mut |id, hold| found.push((id, hold != Hold::Weak)));
            }
        }
        let weak =
            found.into_iter().filter(|it| !it.1 && self.graph.links.searched.contains(&it.0));
        self.meet_by_key(weak.map(|it| it.0).collect());
        self.graph.objects.len() > count
    }
}
