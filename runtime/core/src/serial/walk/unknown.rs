//! The part of the walk that finds which unknown data a save writes back, and what that refers to.

use foldhash::HashMap;

use super::visit::Visitor;
use super::{Graph, Target, Walk};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::Attachment;
use crate::reflect::Hold;
use crate::serial::node::Node;
use crate::serial::strings::Interner;
use crate::serial::table::{Base, Detail, Sort, Table};
use crate::serial::unknown::{Kept, SavedBase, Source, UNCLEAR, Unknown, Unplaced, field_of};

/// The unknown data of one save.
#[derive(Default)]
pub(crate) struct SavedUnknown {
    /// By the numbers of its owners.
    by_object: HashMap<usize, Unknown>,
    /// Why some is left out, though nothing has replaced it.
    pub(crate) lost: Option<Error>,
}

impl SavedUnknown {
    #[inline]
    pub(crate) fn of(&self, object: usize) -> Option<&Unknown> {
        if self.by_object.is_empty() { None } else { self.by_object.get(&object) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_object.is_empty()
    }
}

impl Walk<'_> {
    #[cold]
    pub(super) fn visit_unknown(&mut self, object: usize, unknown: &Unknown) -> Result<()> {
        let (values, filter, mut unclear) = (self.graph.values(object), self.graph.filter, 0);
        let mut unknown = unknown.current(values, &mut unclear);
        let has_base = self.name_base(object, &mut unknown);
        let lost = if filter.text && !unknown.is_empty() {
            Some("object text cannot hold its unknown data; save as `Binary` or `Json`")
        } else if !has_base {
            Some(
                "its class is unknown, and this file cannot hold its link to what it inherits from",
            )
        } else {
            (unclear > 0).then_some(UNCLEAR)
        };
        if let (Some(message), None) = (lost, &self.graph.unknown.lost) {
            let error = self.graph.blame(object, Error::new(ErrorKind::DataLoss, message));
            log::warn!(target: "uobject::serial", "{error}");
            self.graph.unknown.lost = Some(error);
        }
        if filter.text {
            return Ok(());
        }
        let baseline = self.graph.baseline(object);
        let is_linked = self.graph.link(object).is_some();
        let template =
            baseline.as_ref().filter(|_| is_linked || self.graph.template_of(object).is_some());
        unknown.select(values, filter, template);
        // A delta writes a property that has unknown data even if the rest of it is inherited.
        if let (Some(baseline), Some(Unplaced::Fields(fields))) = (&baseline, &unknown.unplaced) {
            let parts = fields.parts.iter().filter_map(|(it, _)| Some((it, field_of(values, it)?)));
            let parts =
                parts.filter(|&(it, part)| !is_linked || baseline.omits(it, part)).map(|it| it.1);
            Vec::from_iter(parts)
                .into_iter()
                .try_for_each(|part| self.visit(part, Hold::Strong, 1))?;
        }
        let mut targets = Vec::new();
        unknown.for_each_handle(&mut |id, hold| {
            targets.extend((hold != Hold::Weak).then_some((id, hold)))
        });
        targets.into_iter().try_for_each(|(id, hold)| self.reference(id, hold))?;
        if !unknown.is_empty() {
            self.graph.unknown.by_object.insert(object, unknown);
        }
        Ok(())
    }

    /// A stand-in that inherits has only its overrides, and nobody can tell the rest. Where its saved
    /// link would not lead to that, it names its own template. Says whether its values can be found.
    fn name_base(&self, object: usize, unknown: &mut Unknown) -> bool {
        let Some(saved) = unknown.object.as_mut().filter(|it| it.base.is_some()) else {
            return true;
        };
        let (heap, id) = (self.heap, self.graph.objects[object].0);
        let (outer, is_instance) = (heap.raw_outer(id), saved.values.source == Source::Template);
        let is_package = self.graph.is_package();
        let holds = match saved.base {
            Some(SavedBase::Outer) if heap.is_stand_in(outer) => is_package || !is_instance,
            Some(SavedBase::Outer) => !is_instance && self.graph.links.get(outer).is_some(),
            Some(SavedBase::Class) => is_package || !is_instance,
            _ => is_package,
        };
        if holds {
            return true;
        }
        let Some(template) = heap.saved_template(id, self.graph.home) else { return false };
        // Only a package has links. Any other file has a delta, which cannot add to a list.
        saved.base = is_package.then(|| SavedBase::Template(Kept::reference_to(template)));
        saved.template = (!is_package).then(|| heap.path_of(template).into());
        if is_instance {
            saved.values.clear();
            unknown.stand_ins.clear();
        }
        is_package || is_instance
    }
}

impl Graph<'_> {
    /// Gives stand-ins the entries that their files had. The owners of unknown data get sorts of
    /// their own, since no shape describes them.
    pub(super) fn enter_unknown(&self, table: &mut Table, strings: &mut Interner) {
        let (old, mut sorts) = (std::mem::take(&mut table.sorts), HashMap::default());
        for object in 0..table.objects.len() {
            let (mut sort, unknown) =
                (old[table.objects[object].sort as usize], self.unknown.of(object));
            if let Some(saved) = unknown.and_then(|it| it.object.as_ref()) {
                let template = saved.template.as_ref().map(|path| strings.intern(path));
                sort = Sort { class: strings.intern(&saved.class), template };
                let base = saved.base.as_ref().and_then(|it| self.saved_base(it, strings));
                let own_class = saved.own_class;
                if base.is_some() || !table.details.is_empty() {
                    table.details.resize(table.objects.len(), Detail::default());
                    table.details[object] = Detail { base, own_class, ..table.details[object] };
                }
            }
            table.objects[object].sort = *sorts
                .entry((
                    sort,
                    unknown.is_some()
                        || self.link(object).is_some()
                        || !self.marks(object).is_empty(),
                ))
                .or_insert_with(|| {
                    table.sorts.push(sort);
                    table.sorts.len() as u32 - 1
                });
        }
    }

    /// A kept value as this file holds it.
    pub(crate) fn kept_node(&self, kept: &Kept) -> Result<Node<'static>> {
        kept.to_node(&|id| {
            Ok(match self.target(id, kept.is_weak)? {
                Target::Null => Node::Null,
                Target::Object(number) => Node::Object(number),
                Target::Path(path) if kept.is_weak => Node::Str(path.into()),
                Target::Path(path) => Node::Import(path.into()),
            })
        })
    }

    fn saved_base(&self, base: &SavedBase, strings: &mut Interner) -> Option<Base> {
        match base {
            SavedBase::Class => Some(Base::Class),
            SavedBase::Outer => Some(Base::Outer),
            SavedBase::Template(reference) => match self.kept_node(reference).ok()? {
                Node::Object(number) => Some(Base::Object(number)),
                Node::Import(path) => Some(Base::Import(strings.intern(&path))),
                _ => None,
            },
        }
    }
}
