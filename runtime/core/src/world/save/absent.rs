//! The entries of a restore that get no object: some are kept as data, and the rest are dropped.

use foldhash::HashMap;

use super::class::ClassInfo;
use super::file::{Role, child_path, damaged};
use super::kept;
use super::link::{Fate, KeptGroup, Linker};
use crate::heap::SubobjectKey;
use crate::serial::NoteKind;
use crate::world::{Level, World};
use crate::{Error, ObjectId, Result};

impl Linker<'_> {
    /// Links an entry that is only referred to, and has no object. Its world may keep one as data.
    pub(super) fn link_absent(&mut self, entry: u32) -> Result<()> {
        let file = self.file;
        if self.absent_by_key.is_none() {
            let root = file.root.and_then(|it| self.object(it));
            // A restore of a whole world replaces what that keeps.
            let root = root.filter(|&it| kept::holder_of(self.changes.heap, it) != Some(it));
            let all = root.map(|it| kept::absent_objects(self.changes.heap, it)).transpose()?;
            let by_key = all.into_iter().flatten().map(|(id, it)| ((it.outer, it.key), id));
            self.absent_by_key = Some(by_key.collect());
        }
        let found = file.outer(entry).and_then(|outer| {
            let id = self.absent_by_key.as_ref()?.get(&(self.handle_of(outer), file.key(entry)))?;
            let path = self.path_of(outer).zip(file.name(entry));
            Some((*id, path.map(|(outer, name)| child_path(&outer, name))))
        });
        let Some((id, path)) = found else { return self.drop_entry(entry) };
        self.note_absent(entry, id, path);
        Ok(())
    }

    /// Pairs the handle that each entry's object had before the restore with its new one, where it was
    /// kept as data or is so now. References that the save does not hold still have the old.
    pub(super) fn follow_absent_handles(&mut self) -> Result<()> {
        let (file, heap) = (self.file, &*self.changes.heap);
        let Some(root) = self.options.existing else { return Ok(()) };
        let holders = kept::holders_around(heap, root);
        let mut tops =
            holders.iter().flat_map(|&it| kept::kept_by(heap, it)).flat_map(|it| &it.tops);
        if self.kept.is_empty() && !tops.any(|it| self.restored.has_slot_of(it.1.into())) {
            return Ok(());
        }
        // A level is known by its name.
        let identity = |outer, name: Option<&str>, key| {
            let name = name.filter(|_| heap.cast::<World>(outer).is_some());
            (outer, name.map_or(key, SubobjectKey::from_name))
        };
        let absent = kept::absent_objects(heap, root)?.into_iter();
        let absent = absent.map(|(id, it)| (identity(it.outer, it.name.as_deref(), it.key), id));
        let mut absent: HashMap<_, _> = absent.collect();
        let mut previous = vec![ObjectId::NULL; file.roles.len()];
        for &entry in &file.order {
            let (fate, name, new) =
                (self.fates[entry as usize], file.name(entry), self.handle_of(entry));
            if fate == Fate::Found {
                previous[entry as usize] = new;
                continue;
            }
            let outer = file.outer(entry).map_or(ObjectId::NULL, |it| previous[it as usize]);
            let live = match fate {
                _ if outer.is_null() || new.is_null() => continue,
                Fate::Kept(_) if file.role(entry) == Role::StreamedOut => {
                    name.and_then(|name| heap.find_child(outer, name)).map(ObjectId::from)
                }
                Fate::Kept(group) if self.kept[group as usize].level.is_some() => {
                    heap.keyed_child(outer, file.key(entry))
                }
                _ => None,
            };
            let live = live.filter(|&it| !self.restored.has_slot_of(it));
            let live = live.filter(|&it| ClassInfo::of_object(heap, it).is_saved);
            if let Some(level) = live.and_then(|it| heap.cast::<Level>(it)) {
                let destroyed = heap[level].placed_actors.iter().filter(|it| !heap.is_valid(it.1));
                absent.extend(destroyed.map(|&(key, id)| ((level.id(), key), id)));
            }
            let old = live.or_else(|| absent.get(&identity(outer, name, file.key(entry))).copied());
            if let Some(old) = old.filter(|it| !it.is_null()) {
                previous[entry as usize] = old;
                self.changes.returned.extend((old != new).then_some((old, new)));
            }
        }
        Ok(())
    }

    pub(super) fn drop_entry(&mut self, entry: u32) -> Result<()> {
        let (kind, words) = match self.file.role(entry) {
            Role::Outside => {
                (NoteKind::Missing, "is not in the game now, so references to it are null")
            }
            Role::Destroyed => return Ok(()),
            _ => (
                NoteKind::UnresolvedReference,
                "was left out, since its Outer is not in the game now",
            ),
        };
        let words = || Error::other(format_args!("{} {words}", self.file.label(entry)));
        self.loader.notes.add(kind, "an object", words).map(|()| self.loader.notes.settle(false))
    }

    /// Reports an entry that can have no object, and keeps it if there is a world to do that.
    #[cold]
    pub(super) fn keep(&mut self, entry: u32, kind: NoteKind, why: Error) -> Result<()> {
        let (file, heap) = (self.file, &*self.changes.heap);
        let owner = file.outer(entry).or(file.root).and_then(|it| self.object(it));
        let holder =
            owner.and_then(|it| kept::holder_of(heap, it)).filter(|_| file.root != Some(entry));
        let fate = if holder.is_some() { "is kept as unknown data" } else { "was skipped" };
        let subject = why.message().to_owned();
        self.loader.notes.add(kind, subject, || {
            let why = why.context(format_args!("{} {fate}", file.label(entry)));
            owner.into_iter().fold(why, |why, owner| why.in_object(heap.path_of(owner)))
        })?;
        self.loader.notes.settle(holder.is_some());
        let Some(holder) = holder else { return Ok(()) };
        let known = self.kept.iter().position(|it| it.holder == holder && it.level.is_none());
        let group = known.unwrap_or_else(|| {
            self.kept.push(KeptGroup { holder, level: None, entries: Vec::new() });
            self.kept.len() - 1
        });
        self.keep_in(entry, group as u32)
    }

    pub(super) fn keep_level(&mut self, entry: u32, world: ObjectId) -> Result<()> {
        if self.changes.heap.cast::<World>(world).is_none() || self.file.name(entry).is_none() {
            return Err(damaged("a level that is streamed out has no world or no name"));
        }
        self.kept.push(KeptGroup { holder: world, level: Some(entry), entries: Vec::new() });
        self.keep_in(entry, self.kept.len() as u32 - 1)
    }

    pub(super) fn keep_in(&mut self, entry: u32, group: u32) -> Result<()> {
        let file = self.file;
        self.fates[entry as usize] = Fate::Kept(group);
        self.kept[group as usize].entries.push(entry);
        if matches!(file.role(entry), Role::Destroyed | Role::Attached) {
            return Ok(());
        }
        let given = self.handles.and_then(|it| it.get(entry as usize)).filter(|it| !it.is_null());
        let handle = given.map_or_else(|| kept::dead_handle(self.changes.heap), |it| it.id());
        let path = file.name(entry).zip(file.outer(entry));
        let path = path.and_then(|(name, outer)| Some(child_path(&self.path_of(outer)?, name)));
        self.loader.budget.allocate(1, path.as_ref().map_or(0, String::len) + 64)?;
        self.note_absent(entry, handle, path);
        Ok(())
    }

    pub(super) fn note_absent(&mut self, entry: u32, handle: ObjectId, path: Option<String>) {
        self.loader.absent.get_or_insert_default().insert(entry, (handle, path));
    }

    fn absent(&self, entry: u32) -> Option<&(ObjectId, Option<String>)> {
        self.loader.absent.as_ref()?.get(&entry)
    }

    /// What references to the entry hold.
    pub(super) fn handle_of(&self, entry: u32) -> ObjectId {
        self.object(entry).or_else(|| self.absent(entry).map(|it| it.0)).unwrap_or_default()
    }

    pub(super) fn path_of(&self, entry: u32) -> Option<String> {
        let live = self.object(entry).map(|id| self.changes.heap.path_of(id));
        live.or_else(|| self.absent(entry)?.1.clone())
    }
}
