//! What a restore must put right in the objects that a design or a template gives it: the names that
//! they were given in play, and the references of copies of placed actors.

use foldhash::HashMap;

use super::changes::checked_name;
use super::file::{Flag, Role};
use super::link::{Fate, Linker, Template};
use super::origin;
use crate::heap::{CopyMap, ObjectFlags};
use crate::serial::NoteKind;
use crate::world::{Level, World, actor};
use crate::{Error, ObjectId, Result};

impl Linker<'_> {
    /// Notes an inherited object, or one that was saved unnamed, if it may have another name now.
    #[inline]
    pub(super) fn check_name(&mut self, entry: u32, id: ObjectId) {
        let heap = &*self.changes.heap;
        // One that has come back is without its name if another had taken that.
        let may_lack_name = !self.changes.returned.is_empty() && !heap.has_stored_name(id);
        if heap.flags(id).contains(ObjectFlags::WAS_RENAMED)
            || self.file.has(entry, Flag::Renamed)
            || may_lack_name
        {
            self.to_rename.push((entry, id));
            self.changes.yielding.insert(id);
        }
    }

    /// Gives each of those the name that the save has for it, or else that of its design.
    pub(super) fn rename_inherited(&mut self) -> Result<()> {
        let file = self.file;
        for (entry, id) in std::mem::take(&mut self.to_rename) {
            let is_inherited = file.role(entry) == Role::Inherited;
            let saved = file.name(entry).filter(|_| file.has(entry, Flag::Renamed));
            let saved = saved.map(|name| checked_name(name, &mut self.loader)).transpose()?;
            let heap = &*self.changes.heap;
            let designed =
                heap.template_of(id).filter(|_| is_inherited).and_then(|it| heap.raw_name(it));
            let owner = heap.raw_outer(id);
            let stays = |holder: ObjectId| {
                let key = (file.outer(entry).unwrap_or_default(), heap.raw_key(holder));
                match self.restored.has_slot_of(holder) {
                    true => !self.changes.yielding.contains(&holder),
                    false => !self.changes.yields(holder) && !self.destroyed.contains(&key),
                }
            };
            let mut names = saved.into_iter().chain(designed);
            let name = names.find(|&name| !heap.child(owner, name).is_some_and(stays));
            if let Some(saved) = saved.filter(|&it| Some(it) != name) {
                let words = || {
                    let path = heap.path_of(id);
                    Error::other(format_args!("`{path}` is not renamed, since `{saved}` is taken"))
                };
                self.loader.notes.add(NoteKind::Missing, "a name", words)?;
            }
            self.changes.rename(id, name);
        }
        Ok(())
    }

    /// A copy of a placed actor is made from the design's, whose references lead to other actors of the
    /// design. Points them at those that play.
    pub(super) fn lead_copies_into_play(&mut self) -> Result<()> {
        let (file, heap) = (self.file, &mut *self.changes.heap);
        let design_of = |template: &Option<Template>| match template {
            Some(Template::Found(id)) => heap.cast::<Level>(heap.raw_outer(*id)).map(|it| it.id()),
            _ => None,
        };
        let designs: Vec<_> = self.templates.iter().map(design_of).collect();
        if designs.iter().all(Option::is_none) {
            return Ok(());
        }
        let mut loaded = HashMap::default();
        let root = self.restored.iter().next().and_then(|it| heap.typed_outer::<World>(it));
        let others = root.into_iter().flat_map(|it| heap[it].levels()).map(|it| it.id());
        for level in self.restored.iter().chain(others) {
            if let Some(design) = heap.cast::<Level>(level).and(origin::template_of(heap, level)) {
                loaded.entry((heap.raw_outer(level), design)).or_insert(level);
            }
        }
        for (entry, link) in (0..).zip(&self.loader.links) {
            let is_copy = file.role(entry) == Role::Added
                && self.fates[entry as usize] == Fate::Made
                && !file.has(entry, Flag::UsesDesign);
            let copy = link.object().filter(|_| is_copy).and_then(|it| heap.cast(it.0));
            let Some((copy, design)) = copy.zip(designs[file.sort(entry)]) else { continue };
            let home = heap.raw_outer(ObjectId::from(copy));
            let own = Some(home).filter(|&it| origin::template_of(heap, it) == Some(design));
            let Some(level) = own.or(loaded.get(&(heap.raw_outer(home), design)).copied()) else {
                continue;
            };
            let map = CopyMap::between(heap, design, level);
            let parts = actor::gather(heap, copy).into_iter().map(ObjectId::from);
            for id in Vec::from_iter(parts.chain([copy.into()])) {
                let targets = origin::targets_in(heap, id, design).into_iter();
                let pairs = targets.map(|it| (it, map.copy_of(heap, it).unwrap_or_default()));
                let pairs: HashMap<_, _> = pairs.collect();
                heap.remap_object(id, &mut |it, _| *it = *pairs.get(it).unwrap_or(it))?;
            }
        }
        Ok(())
    }
}
