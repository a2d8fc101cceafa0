//! The third step of staging: linking objects to their templates, and giving them what they inherit.
//!
//! Filling has given such an object the defaults of its class and its overrides. It is linked together
//! with its inherited children, and only when its template is complete, whichever file that is in.

use foldhash::{HashMap, HashSet};

use super::File;
use super::migrate::Unmigrated;
use super::rollback::Previous;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Heap, ObjectFlags, Override};
use crate::reflect::{Class, ClassFlags, Object, ObjectId};
use crate::serial::NoteKind;
use crate::serial::loader::Link;
use crate::serial::node::{excerpt, key};
use crate::serial::table::Base;
use crate::serial::unknown::MissingBase;

/// An object that has been filled, and is not linked yet.
pub(super) struct Unlinked {
    pub(super) id: ObjectId,
    pub(super) overrides: Vec<Override>,
    pub(super) has_fallback: bool,
    pub(super) unmigrated: Option<Unmigrated>,
}

/// By file and object, the classes that objects take from templates which have changed theirs.
pub(super) type NewClasses = HashMap<(usize, u32), &'static Class>;

/// An object with a base of its own, then those inside it that inherit through it, Outers first.
struct Tree {
    file: usize,
    objects: Vec<u32>,
}

/// What has become of the template of an object.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Found(ObjectId),
    /// It may come back, so the link is kept.
    Missing,
    /// It was a subobject, and its owner does not have it any more.
    Removed,
}

/// Links the objects of one load.
pub(super) struct Linker<'a, 'f> {
    pub(super) heap: &'a mut Heap,
    pub(super) files: &'a mut [File<'f>],
    pub(super) made: &'a mut Vec<ObjectId>,
    pub(super) previous: &'a mut Vec<Previous>,
    pub(super) classes: &'a mut NewClasses,
}

/// For each object, how many of itself and its children are or hold one that is not linked.
#[derive(Default)]
struct Incomplete(HashMap<ObjectId, usize>);

impl Incomplete {
    fn add(&mut self, heap: &Heap, id: ObjectId) {
        for id in std::iter::once(id).chain(heap.outers(id)) {
            let count = self.0.entry(id).or_default();
            *count += 1;
            if *count > 1 {
                break;
            }
        }
    }

    fn remove(&mut self, heap: &Heap, id: ObjectId, mut completed: impl FnMut(ObjectId)) {
        for id in std::iter::once(id).chain(heap.outers(id)) {
            let Some(count) = self.0.get_mut(&id) else { break };
            *count -= 1;
            if *count > 0 {
                break;
            }
            self.0.remove(&id);
            completed(id);
        }
    }
}

impl File<'_> {
    fn base(&self, object: u32) -> Option<Base> {
        self.document.table().detail(object as usize).base
    }

    fn outer(&self, object: u32) -> Option<u32> {
        self.document.table().objects[object as usize].outer
    }

    fn trees(&self, file: usize) -> Result<Vec<Tree>> {
        let (mut trees, mut tree_of) = (Vec::<Tree>::new(), HashMap::default());
        let order = if self.unlinked.is_empty() {
            Vec::new()
        } else {
            self.document.table().outers_first()?
        };
        for object in order.into_iter().filter(|object| self.unlinked.contains_key(object)) {
            let outer = self.outer(object).filter(|_| self.base(object) == Some(Base::Outer));
            let tree = outer.and_then(|outer| tree_of.get(&outer).copied()).unwrap_or(trees.len());
            if tree == trees.len() {
                trees.push(Tree { file, objects: Vec::new() });
            }
            trees[tree].objects.push(object);
            tree_of.insert(object, tree);
        }
        Ok(trees)
    }

    /// The template that the file names for an object, if there is one now. Otherwise the innermost
    /// Outer that it would have, which may be yet to inherit it.
    fn named_template(&self, heap: &Heap, object: u32) -> Result<ObjectId, Option<ObjectId>> {
        match self.base(object) {
            Some(Base::Object(template)) => {
                self.loader.links[template as usize].object().map(|it| it.0).ok_or(None)
            }
            Some(Base::Import(path)) => {
                let path = self.loader.redirects.object_path(&self.document.table().strings[path]);
                let find = |path: &str| heap.find::<Object>(path).map(ObjectId::from);
                let ends = path.match_indices([':', '.']).skip(1);
                let outer = || ends.map_while(|(end, _)| find(&path[..end])).last();
                Some(&*path).filter(|it| it.starts_with('/')).and_then(find).ok_or_else(outer)
            }
            _ => Err(None),
        }
    }

    pub(super) fn note(
        &mut self,
        heap: &Heap,
        id: ObjectId,
        kind: NoteKind,
        message: &str,
    ) -> Result<()> {
        self.loader.budget.allocate(1, message.len())?;
        self.loader.notes.settle(false);
        let detail = || Error::new(ErrorKind::NotFound, message).in_object(heap.path_of(id));
        self.loader.notes.add(kind, message, detail).map(|()| self.loader.notes.settle(true))
    }

    /// Gives an object the values that the file has for the loss of its template.
    fn read_fallback(&mut self, heap: &mut Heap, object: u32, id: ObjectId) -> Result<()> {
        let Some(mut values) = heap.object(id).map(|it| it.to_value()) else { return Ok(()) };
        self.with_heap(heap, |this, loader| {
            let record = this.document.tree(object as usize, &mut loader.budget)?;
            record.field(key::INHERITED).map(|it| loader.assign(it, values.as_mut())).transpose()
        })?;
        heap.object_mut(id).map_or(Ok(()), |mut it| it.swap(values.as_mut()))
    }

    /// Takes out the inherited children whose templates were removed, and all that is inside them.
    fn drop_removed(&mut self, heap: &mut Heap, mut removed: HashSet<u32>) -> Result<()> {
        for object in self.document.table().outers_first()? {
            if self.outer(object).is_some_and(|outer| removed.contains(&outer)) {
                removed.insert(object);
            }
            if let Some((id, _)) =
                self.loader.links[object as usize].object().filter(|_| removed.contains(&object))
            {
                self.loader.links[object as usize] = Link::Skipped(0);
                self.removed.push(id);
                heap.place(id, heap.raw_outer(id), None);
            }
        }
        Ok(())
    }
}

impl Linker<'_, '_> {
    /// Links all that can be. `unready` has the roots of the files whose values are not in the heap
    /// yet; with none, this is the last call. Says whether an object needs another class.
    pub(super) fn run(mut self, unready: &HashSet<ObjectId>) -> Result<bool> {
        let (mut trees, mut incomplete) = (Vec::new(), Incomplete::default());
        for (at, file) in self.files.iter().enumerate() {
            file.unlinked.values().for_each(|it| incomplete.add(self.heap, it.id));
            if !unready.contains(&file.root_id()) {
                trees.extend(file.trees(at)?);
            }
        }
        trees.reverse();
        let mut waiting = HashMap::<ObjectId, Vec<Tree>>::default();
        let (mut new_classes, mut removed) =
            (HashMap::default(), HashMap::<_, HashSet<_>>::default());
        while let Some(tree) = trees.pop() {
            let template = self.files[tree.file].named_template(self.heap, tree.objects[0]);
            let is_named =
                matches!(self.files[tree.file].base(tree.objects[0]), Some(Base::Import(_)));
            let nearest = template.map_or_else(|outer| outer, Some);
            if let Some(blocker) = nearest.filter(|it| incomplete.0.contains_key(it)) {
                waiting.entry(blocker).or_default().push(tree);
                continue;
            }
            let is_early = |it| unready.contains(&self.heap.package_id(it));
            if !unready.is_empty() && template.map_or(is_named, is_early) {
                continue;
            }
            let ids =
                Vec::from_iter(tree.objects.iter().map(|it| self.files[tree.file].unlinked[it].id));
            self.link_tree(
                &tree,
                template,
                &mut new_classes,
                removed.entry(tree.file).or_default(),
            )?;
            for id in ids {
                incomplete.remove(self.heap, id, |done| {
                    trees.extend(waiting.remove(&done).into_iter().flatten())
                });
            }
        }
        let ring = waiting.values().flatten().map(|it| (it.file, it.objects[0])).min();
        if let Some((file, object)) = ring.filter(|_| unready.is_empty()) {
            let message = "this object inherits from templates that form a cycle; give one of them another template";
            let path = self.heap.path_of(self.files[file].unlinked[&object].id);
            return Err(Error::new(ErrorKind::Corrupt, message).in_object(path));
        }
        for (file, removed) in removed.into_iter().filter(|it| !it.1.is_empty()) {
            self.files[file].drop_removed(self.heap, removed)?;
        }
        Ok(!new_classes.is_empty())
    }

    /// `new_classes` has the objects so far that the next attempt makes with another class.
    fn link_tree(
        &mut self,
        tree: &Tree,
        template: Result<ObjectId, Option<ObjectId>>,
        new_classes: &mut HashMap<ObjectId, &'static Class>,
        removed: &mut HashSet<u32>,
    ) -> Result<()> {
        let (mut outcomes, mut members) = (HashMap::default(), Vec::new());
        for &object in &tree.objects {
            let (heap, file) = (&mut *self.heap, &mut self.files[tree.file]);
            let member = file.unlinked.remove(&object).expect("a tree has unlinked objects");
            let (id, class) = (member.id, heap.class_of(member.id));
            let mut outcome = match file.base(object) {
                Some(Base::Class) => Outcome::Found(heap.default_object_of(class).id()),
                Some(Base::Outer) => {
                    let outer = file.outer(object).and_then(|outer| outcomes.get(&outer).copied());
                    let archetype =
                        || heap.archetype_of(heap.raw_outer(id)).map(|it| Outcome::Found(it.id()));
                    match outer.or_else(archetype).unwrap_or(Outcome::Removed) {
                        Outcome::Found(outer) => inherited_from(heap, outer, id),
                        other => other,
                    }
                }
                _ => match template {
                    Ok(template) => Outcome::Found(template),
                    Err(Some(_)) if member.has_fallback => Outcome::Removed,
                    Err(_) => Outcome::Missing,
                },
            };
            if let Outcome::Found(template) = outcome {
                let wanted = new_classes.get(&template).copied().unwrap_or(heap.class_of(template));
                if heap.is_stand_in(template) {
                    outcome = Outcome::Missing;
                } else if wanted != class
                    && !file.document.table().detail(object as usize).own_class
                    && !wanted.flags().contains(ClassFlags::ABSTRACT)
                {
                    // A class that has been tried already is not tried again, so the attempts end.
                    if self.classes.insert((tree.file, object), wanted) != Some(wanted) {
                        new_classes.insert(id, wanted);
                    }
                } else if !(class.is_a(wanted) || wanted.is_a(class)) {
                    outcome = Outcome::Missing;
                }
            }
            let template =
                if let Outcome::Found(template) = outcome { template } else { ObjectId::NULL };
            heap.set_template(id, template);
            outcomes.insert(object, outcome);
            members.push((object, member, outcome));
        }
        // This attempt is given up, and goes on only to find the other classes.
        if !new_classes.is_empty() {
            return Ok(());
        }
        for (object, mut member, outcome) in members {
            let (file, id) = (tree.file, member.id);
            let has_values = member.unmigrated.is_some() || !member.overrides.is_empty();
            if let Some(unmigrated) =
                member.unmigrated.take().filter(|_| outcome != Outcome::Removed)
            {
                let is_missing =
                    !matches!(outcome, Outcome::Found(it) if self.heap.missing_base(it).is_none());
                let object = (object as usize, id);
                member.overrides =
                    self.files[file].migrate(self.heap, object, is_missing, unmigrated)?;
            }
            match outcome {
                Outcome::Found(template) if self.heap.missing_base(template).is_none() => {
                    self.inherit(file, id, member.overrides)
                }
                Outcome::Found(_) | Outcome::Missing => {
                    self.keep_link(file, object, member, object == tree.objects[0])
                }
                Outcome::Removed if member.has_fallback => {
                    self.files[file].read_fallback(self.heap, object, id)
                }
                Outcome::Removed if !has_values && self.heap.unknown(id).is_none() => {
                    removed.insert(object);
                    Ok(())
                }
                Outcome::Removed => {
                    removed.insert(object);
                    let message =
                        "the base no longer has this object, so its overrides are dropped";
                    self.files[file].note(self.heap, id, NoteKind::Missing, message)
                }
            }
            .map_err(|error| {
                if error.object().is_some() {
                    error
                } else {
                    error.in_object(self.heap.path_of(id))
                }
            })?;
        }
        Ok(())
    }

    fn inherit(&mut self, file: usize, id: ObjectId, overrides: Vec<Override>) -> Result<()> {
        let (heap, file) = (&mut *self.heap, &mut self.files[file]);
        let mut pending = vec![(id, overrides)];
        while let Some((id, overrides)) = pending.pop() {
            heap.set_marks(id, overrides);
            let mut made = heap.inherit(id)?;
            made.extend(heap.inherit_unknown(id)?);
            self.made.extend(&made);
            for &made in &made {
                heap.set_flags(made, ObjectFlags::WAS_LOADED, true);
                file.inherited.push((made, heap.class_of(made)));
            }
            // Templates that nest each other many times over would fill any memory.
            let size = made.iter().map(|&it| 64 + heap.class_of(it).ty().layout().size()).sum();
            file.loader.budget.allocate(1, size)?;
            if !file.existing.contains(&id) {
                continue;
            }
            // A live child that the file leaves out overrides nothing any more.
            file.joined.extend(made);
            let mut children = Vec::new();
            heap.object(id)
                .into_iter()
                .for_each(|it| it.for_each_handle(&mut |child, _| children.push(child)));
            for child in children {
                let is_left_out = heap.raw_outer(child) == id && !file.joined.contains(&child);
                if is_left_out && heap.is_inherited_child(child) && file.existing.insert(child) {
                    self.previous.extend(Previous::of(heap, child));
                    file.inherited.push((child, heap.class_of(child)));
                    pending.push((child, Vec::new()));
                }
            }
        }
        Ok(())
    }

    /// Lets an object inherit what there is while a template above it is missing, and keeps what its
    /// file said.
    fn keep_link(&mut self, at: usize, object: u32, member: Unlinked, is_top: bool) -> Result<()> {
        let Unlinked { id, overrides: saved, has_fallback, .. } = member;
        let template = self.heap.template_of(id);
        if has_fallback && template.is_none() {
            self.files[at].read_fallback(self.heap, object, id)?;
        } else {
            // Where there is no payload for an override to lie in, that stays whole.
            let (mut marks, base) = (saved.clone(), self.heap.archetype_of(id).unwrap_or_default());
            for mark in &mut marks {
                let is_lacking =
                    |&at: &usize| self.heap.value_at(base.id(), &mark.path[..=at]).is_none();
                if let Some(at) = (1..mark.path.len()).find(is_lacking) {
                    *mark = Override::whole(&mark.path[..at]);
                }
            }
            marks.dedup();
            self.inherit(at, id, marks)?;
        }
        let (heap, file) = (&mut *self.heap, &mut self.files[at]);
        let table = file.document.table();
        let path = match file.base(object) {
            Some(Base::Import(path)) => Some(table.strings[path].into()),
            Some(Base::Object(template)) => {
                file.loader.links[template as usize].object().map(|it| heap.path_of(it.0).into())
            }
            _ => None,
        };
        if let Some(template) = template.filter(|_| is_top) {
            let message = format!(
                "a template of `{}` is missing, so values that come from that are too",
                heap.path_of(template)
            );
            file.note(heap, id, NoteKind::UnresolvedReference, &message)?;
        } else if is_top {
            let message = format!(
                "the template `{}` is missing or of an unrelated class, so the object has only its \
                 overrides; mount or restore that package, or add a redirect, and reload this one",
                excerpt(path.as_deref().unwrap_or("of its Outer"))
            );
            file.note(heap, id, NoteKind::UnresolvedReference, &message)?;
        }
        let values = heap.object(id).expect("it is being loaded").to_value();
        let (loaded, own_class) =
            ((values, heap.marks_of(id).to_vec()), table.detail(object as usize).own_class);
        // Only the base could say where such a child belongs. It waits with its Outer, and has no hooks.
        if template.is_none()
            && path.is_none()
            && !has_fallback
            && heap.owner_of_subobject(id).is_none()
        {
            heap.change_unknown(heap.raw_outer(id), |it| it.stand_ins.push(id));
            file.loader.links[object as usize] = Link::Skipped(0);
        }
        heap.set_missing_base(
            id,
            MissingBase {
                is_linked: template.is_some(),
                path,
                own_class,
                has_fallback,
                saved,
                loaded,
            },
        );
        Ok(())
    }
}

/// Looks for the child of `archetype` that `id` stands for.
fn inherited_from(heap: &Heap, archetype: ObjectId, id: ObjectId) -> Outcome {
    let key = heap.raw_key(id);
    // An inline object of the base may have another Outer.
    let held = || heap.inline_in(archetype).into_iter().find(|&it| heap.raw_key(it) == key);
    let is_waiting =
        |child| heap.unknown(archetype).is_some_and(|it| it.stand_ins.contains(&child));
    match heap.keyed_child(archetype, key).or_else(held) {
        Some(child) if !is_waiting(child) => Outcome::Found(child),
        None if heap.missing_base(archetype).is_none() => Outcome::Removed,
        _ => Outcome::Missing,
    }
}
