//! Completing the save game whose objects have been chosen, and writing it.

use foldhash::HashMap;

use super::capture::Capture;
use super::class::ClassInfo;
use super::file::{Draft, Flag, Objects, Role, SaveFile};
use super::index::KeptIndex;
use super::kept::{self, Excerpt, NO_LIMITS};
use super::origin;
use super::state::{Attached, SavedStateEntry, Saving};
use crate::heap::{Attachment, SubobjectKey};
use crate::reflect::{Hold, Numbering, ValueRef};
use crate::serial::limits::Budget;
use crate::serial::walk::Graph;
use crate::serial::{NoteKind, SavedFile};
use crate::store::Bitmap;
use crate::world::{KeptState, ended};
use crate::{Heap, Object, ObjectId, Result};

/// A finished save game. If it is of a level that is streamed out, also the handle of each entry, and
/// the objects that are saved with the level.
type Captured = (SavedFile, Vec<ObjectId>, Vec<ObjectId>);

impl<'h> Capture<'h> {
    /// Asks every [`SavedState`](super::SavedState) about each object, once.
    fn attach_state(&mut self) -> Result<()> {
        let (mut first, mut all_skipped) = (0, Vec::new());
        while first < self.objects.draft.len() {
            let (attached, skipped) = Default::default();
            let mut saving = Saving { objects: &self.objects, first, attached, skipped };
            SavedStateEntry::all().iter().try_for_each(|it| (it.save)(self.heap, &mut saving))?;
            let Saving { mut attached, skipped, .. } = saving;
            first = self.objects.draft.len();
            all_skipped.extend(skipped.into_iter().map(|it| (self.objects.saved_entry(it.0), it)));
            // A system may list its state in the order of a hash map.
            attached.sort_by_key(|it| it.owner);
            for Attached { owner, value, .. } in &attached {
                self.find_references(*owner, value.as_ref())?;
            }
            self.attached.append(&mut attached);
            self.drain()?;
        }
        for (entry, (owner, why)) in all_skipped {
            // An owner that has joined the save since has been asked about again.
            if self.objects.saved_entry(owner) == entry {
                let subject = why.message().to_owned();
                let locate = || why.in_object(self.heap.path_of(owner));
                self.notes.add(NoteKind::NotSaved, subject, locate)?;
            }
        }
        Ok(())
    }

    /// Gives entries to the targets of weak and soft references, and returns those of the soft ones.
    fn meet_non_owning(&mut self) -> Result<Bitmap> {
        let (heap, graph) = (self.heap, &self.objects.graph);
        let (mut weak, mut soft) = (Vec::new(), Vec::new());
        let mut look = |value: ValueRef<'_>| {
            let handle = &mut |id, hold| {
                weak.extend((hold == Hold::Weak && graph.number(id).is_none()).then_some(id));
            };
            let path = &mut |path| soft.extend(heap.find::<Object>(path).map(ObjectId::from));
            value.for_each_reference(handle, path);
        };
        for &entry in &self.with_non_owning {
            let (class, values) = (graph.objects[entry as usize].1, graph.values(entry as usize));
            ClassInfo::of(class).non_owning.iter().for_each(|place| look(place.of(values)));
        }
        self.attached.iter().for_each(|it| look(it.value.as_ref()));
        for (_, unknown) in &self.unknown {
            unknown.for_each_handle(&mut |id, _| weak.push(id));
        }
        weak.extend(soft.iter().filter(|&&id| graph.number(id).is_none()));
        // Sets and maps have given them in no order.
        weak.retain(|&id| heap.is_valid(id));
        weak.sort_by_cached_key(|&id| (heap.raw_key(id), heap.raw_key(heap.raw_outer(id))));
        weak.into_iter().try_for_each(|id| self.meet(0, id, Hold::Weak))?;
        let mut targets = Bitmap::default();
        for id in soft.into_iter().flat_map(|id| std::iter::once(id).chain(heap.outers(id))) {
            self.objects.graph.number(id).into_iter().for_each(|entry| _ = targets.insert(entry));
        }
        Ok(targets)
    }

    fn add_flags(&mut self) {
        let (heap, Objects { graph, draft }) = (self.heap, &mut self.objects);
        for ((entry, &(id, _)), role) in (0..).zip(&graph.objects).zip(&draft.roles) {
            let flag = match role {
                Role::Inherited if origin::is_renamed(heap, id) => Flag::Renamed,
                Role::Added if origin::uses_design(heap, id) => Flag::UsesDesign,
                _ => continue,
            };
            draft.flags.insert((flag, entry));
        }
    }

    /// An inherited object has its name from today's design, unless it was renamed. Otherwise the saved
    /// one matters only to soft references, while the object is absent.
    fn add_names(&mut self, soft_targets: &Bitmap) {
        let (heap, Objects { graph, draft }) = (self.heap, &mut self.objects);
        let entries =
            (0..).zip(&graph.objects).filter(|&(entry, _)| match draft.roles[entry as usize] {
                Role::Outside => !self.is_streaming,
                Role::Inherited => {
                    self.is_streaming
                        || soft_targets.contains(entry)
                        || draft.flags.contains(&(Flag::Renamed, entry))
                }
                _ => true,
            });
        heap.for_each_name(entries.map(|(entry, it)| (entry, it.0)), |entry, name| {
            draft.table.set_name(entry, &name.text());
        });
    }

    /// What is kept inside the objects that are saved, each with its top entries.
    fn kept_state(&self) -> Vec<(&'h KeptState, Vec<u32>)> {
        let (heap, graph) = (self.heap, &self.objects.graph);
        let (holders, mut all) = (kept::holders_around(heap, graph.objects[0].0), Vec::new());
        for holder in holders {
            let kept = kept::kept_by(heap, holder);
            match self.is_streaming {
                true => all.extend(KeptIndex::of(heap, holder).unknown.iter().map(|&at| &kept[at])),
                false => all.extend(kept),
            }
        }
        let with_tops = all.into_iter().map(|kept| {
            let is_saved = |owner: ObjectId| {
                let is_loaded = !kept.level.is_none() && heap.child(owner, kept.level).is_some();
                self.objects.saved_entry(owner).is_some() && !is_loaded
            };
            (
                kept,
                Vec::from_iter(kept.tops.iter().filter(|it| is_saved(it.1.into())).map(|it| it.0)),
            )
        });
        with_tops.filter(|(_, tops)| !tops.is_empty()).collect()
    }

    pub(super) fn finish(self) -> Result<Captured> {
        if !self.is_streaming {
            ended::note_saved(self.heap, &self.slots);
        }
        let kept = self.kept_state();
        let archives = kept.iter().map(|it| it.0.archive()).collect::<Result<Vec<_>>>()?;
        let open = |archive| SaveFile::open(archive, &mut Budget::new(NO_LIMITS));
        let files = archives.iter().map(open).collect::<Result<Vec<_>>>()?;
        let excerpts = (kept.iter().zip(&files))
            .map(|((kept, tops), file)| Ok((*kept, Excerpt::of_subtrees(file, tops)?)));
        let this: Capture<'_> = self;
        this.write(excerpts.collect::<Result<_>>()?)
    }

    fn write(mut self, kept: Vec<(&'h KeptState, Excerpt<'h>)>) -> Result<Captured> {
        // A level comes back in the same run, in which the ids that a numbering replaces still hold.
        let _numbering = (!self.is_streaming).then(Numbering::begin);
        for (kept, excerpt) in &kept {
            self.pending
                .extend(excerpt.needs.iter().map(|&it| (0, kept.handle(it), Hold::Instanced)));
        }
        self.drain()?;
        self.attach_state()?;
        let soft_targets = self.meet_non_owning()?;
        self.add_flags();
        self.add_names(&soft_targets);
        let contents = self.saved().take_while(|_| self.is_streaming).collect();

        let Self { heap, objects: Objects { mut graph, mut draft }, attached, .. } = self;
        let (root, live) = (graph.objects[0].0, draft.len());
        let mut sorts = HashMap::default();
        let mut state = 0;
        for Attached { owner, variable, value } in &attached {
            let ty = value.ty();
            let path = || ty.as_struct().map_or_else(|| ty.to_string(), |body| body.path());
            let sort = *sorts.entry(ty).or_insert_with(|| draft.table.typed_sort(&path(), None));
            if let Some(name) = variable {
                let entry =
                    draft.push(Role::Attached, sort, Some(state), SubobjectKey::from_name(name));
                draft.table.set_name(entry, name);
            } else {
                let key = SubobjectKey::from_bits(draft.len().into());
                state = draft.push(Role::Attached, sort, Some(*owner), key);
            }
        }
        for (outer, key) in self.destroyed {
            draft.push_untyped(Role::Destroyed, (super::OBJECT, None), Some(outer), key, None);
        }
        let mut handles = Vec::new();
        if self.is_streaming {
            handles.extend(graph.objects.iter().map(|it| it.0));
            handles.resize(draft.len() as usize, ObjectId::NULL);
        }
        let absent =
            kept.iter().flat_map(|(kept, it)| it.entries.iter().map(|&it| kept.handle(it)));
        let mut absent: Vec<_> = absent.collect();
        let own = absent.len();
        if self.is_streaming {
            // The level may refer to actors of others that are out, and will be in again.
            let known = &KeptIndex::of(heap, heap.raw_outer(root)).handles;
            let dead = dead_handles(heap, root, &graph, &kept, &attached, &absent);
            absent.extend(dead.into_iter().filter(|id| known.contains(id)));
        } else if kept::holder_of(heap, root) != Some(root) {
            let targets = dead_handles(heap, root, &graph, &kept, &attached, &absent);
            add_absent_targets(heap, &targets, &mut graph, &mut draft)?;
        }
        graph.absent.extend(absent.iter().copied().zip(draft.len()..).filter(|it| !it.0.is_null()));

        let has_unknown = !self.unknown.is_empty() || kept.iter().any(|it| it.0.level.is_none());
        for (entry, unknown) in &self.unknown {
            draft.set_untyped(*entry, unknown.values(&graph, *entry as usize)?);
        }
        let world_path = origin::world_path(heap, root);
        for (kept, excerpt) in kept {
            let outside = |entry| graph.entry_of(kept.handle(entry));
            let free_key = |outer, key: SubobjectKey| {
                let keys =
                    (0..).map(|step| SubobjectKey::from_bits(key.to_bits().wrapping_add(step)));
                let mut free =
                    keys.filter(|&key| heap.keyed_child(kept.handle(outer), key).is_none());
                free.next().expect("an Outer has fewer children than there are keys")
            };
            excerpt.append_to(&mut draft, &world_path, &outside, &free_key);
        }
        absent[own..].iter().for_each(|_| _ = kept::push_handle(&mut draft, None));
        handles.extend(absent.into_iter().filter(|_| self.is_streaming));

        let typed = |entry: u32, role| match entry.checked_sub(live) {
            None if role == Role::Outside => None,
            None => Some(graph.values(entry as usize)),
            Some(at) => attached.get(at as usize).map(|it| it.value.as_ref()),
        };
        let bytes = draft.write(&graph, Some(0), &world_path, &typed, self.options.format)?;
        let (imports, report, lost_unknown) =
            (graph.imports, self.notes.finish(), self.lost_unknown);
        Ok((SavedFile { bytes, imports, report, has_unknown, lost_unknown }, handles, contents))
    }
}

/// Gives entries to the objects outside the save that it refers to, and that are streamed out or unknown.
fn add_absent_targets(
    heap: &Heap,
    targets: &[ObjectId],
    graph: &mut Graph<'_>,
    draft: &mut Draft<'_>,
) -> Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    let all = kept::absent_objects(heap, graph.objects[0].0)?;
    // Handles differ between runs, and equal games must give equal bytes.
    let mut targets = targets.to_vec();
    targets.sort_by_cached_key(|id| {
        let chain = std::iter::successors(all.get(id), |it| all.get(&it.outer));
        Vec::from_iter(chain.map(|it| it.key))
    });
    for target in targets {
        let (mut chain, mut above) = (Vec::new(), target);
        while let Some(object) = all.get(&above).filter(|_| graph.entry_of(above).is_none()) {
            chain.push((above, object));
            above = object.outer;
        }
        let Some(mut outer) = graph.entry_of(above) else { continue };
        for (id, object) in chain.into_iter().rev() {
            outer = draft.push_untyped(
                Role::Outside,
                (super::OBJECT, None),
                Some(outer),
                object.key,
                None,
            );
            object.name.iter().for_each(|name| draft.table.set_name(outer, name));
            graph.absent.insert(id, outer);
        }
    }
    Ok(())
}

/// The dead handles in the save of `root` that may stand for entries which its world keeps, but for `own`.
fn dead_handles(
    heap: &Heap,
    root: ObjectId,
    graph: &Graph<'_>,
    excerpts: &[(&KeptState, Excerpt<'_>)],
    attached: &[Attached],
    own: &[ObjectId],
) -> Vec<ObjectId> {
    let kept = kept::holder_of(heap, root).map(|it| kept::kept_by(heap, it)).unwrap_or_default();
    let mut dead = foldhash::HashSet::default();
    if !kept.is_empty() {
        let mut note = |id, _| dead.extend((!heap.is_valid(id)).then_some(id));
        for (entry, &(_, class)) in graph.objects.iter().enumerate() {
            let ClassInfo { strong, non_owning, .. } = ClassInfo::of(class);
            let places = strong.iter().chain(non_owning);
            places.for_each(|place| place.of(graph.values(entry)).for_each_handle(&mut note));
        }
        attached.iter().for_each(|it| it.value.as_ref().for_each_handle(&mut note));
        for (kept, excerpt) in excerpts {
            excerpt.needs.iter().for_each(|&entry| note(kept.handle(entry), Hold::Strong));
        }
    }
    own.iter().chain([&ObjectId::NULL]).for_each(|id| _ = dead.remove(id));
    Vec::from_iter(dead)
}
