//! Moving instances to the object that a load has put in the place of their template.

use foldhash::{HashMap, HashSet};

use super::following::Followed;
use crate::Result;
use crate::heap::{CopyMap, Heap, ObjectFlags, Purpose};
use crate::reflect::{ClassFlags, Flow, Handles, Hold, ObjectId, PropertyFlags, View};

/// An object, and the one that takes its place.
type Pair = (ObjectId, ObjectId);

impl Heap {
    /// Gives the instances of each old template the new one, with their overrides. An instance that
    /// is content and had the class of its template is replaced by one of the new class. Returns those.
    ///
    /// With `moves_references`, the references to the old templates go over as well.
    pub(crate) fn replace_templates(
        &mut self,
        pairs: &[Pair],
        moves_references: bool,
    ) -> Vec<Pair> {
        if pairs.is_empty() {
            return Vec::new();
        }
        self.defer_collection(|heap| {
            let (since, mut pending) = (heap.link_clock(), pairs.to_vec());
            let (mut relinked, mut replaced) = (Vec::new(), Vec::new());
            while let Some((old, new)) = pending.pop() {
                for id in heap.possible_instances(old) {
                    if heap.template_of(id) != Some(old) || id == new {
                        continue;
                    }
                    let moved = if heap.takes_class(id, old, new) {
                        heap.remake(id, new).map(|made| {
                            pending.push((id, made));
                            replaced.push((id, made));
                        })
                    } else if heap.can_stand_for(id, new) || heap.can_stand_for(new, id) {
                        relinked.push(id);
                        heap.relink(id, new)
                    } else {
                        Ok(())
                    };
                    if let Err(error) = moved {
                        let error = error.in_object(heap.path_of(id));
                        log::error!("an instance cannot follow its template: {error}");
                    }
                }
            }
            let moved = pairs.iter().filter(|_| moves_references).chain(&replaced);
            heap.move_all_references(&Vec::from_iter(moved.copied()));
            for &(old, new) in &replaced {
                let (outer, name, key) =
                    (heap.raw_outer(old), heap.raw_name(old), heap.raw_key(old));
                heap.mark_as_garbage(old);
                heap.place(new, outer, name);
                heap.take_key(new, key);
                relinked.push(new);
            }
            heap.tell_of_following(since, Followed::Templates(&relinked));
            replaced
        })
    }

    /// An object in play keeps its class, since the program has its handle.
    fn takes_class(&self, id: ObjectId, old: ObjectId, new: ObjectId) -> bool {
        let (own, class) = (self.class_of(id), self.class_of(new));
        own == self.class_of(old)
            && own != class
            && !class.flags().contains(ClassFlags::ABSTRACT)
            && (self.is_template(id) || self.is_in_named_package(id))
            && self.check_outer(class, self.outer(id).map_or(self.transient, Into::into)).is_ok()
    }

    /// Makes an instance of `template` beside `old`, with the overrides of that.
    fn remake(&mut self, old: ObjectId, template: ObjectId) -> Result<ObjectId> {
        let (class, outer) = (self.class_of(template), self.outer(old));
        self.default_object_of(class);
        let made =
            self.instantiate(template, class, outer.map_or(self.transient, Into::into), None)?;
        let new = made[0].copy;
        let flags = self.flags(old) & (ObjectFlags::TEMPLATE | ObjectFlags::WAS_LOADED);
        self.set_flags(new, flags, true);
        self.initialize_copies(&made, Purpose::Instance);
        self.carry_overrides(old, new)?;
        // These are saved, but no template gives them.
        let unshared = class.properties().iter().filter(|it| !it.is_copied());
        for property in unshared.filter(|it| !it.flags().contains(PropertyFlags::TRANSIENT)) {
            let value = self.object(old).and_then(|it| it.field(property.name()));
            if let Some(value) = value.filter(|it| it.ty() == property.ty()) {
                self.write_at(new, &[property], value.unboxed().to_value())?;
            }
        }
        if self.attachment(old).is_some() {
            self.copy_attachment((old, new), false, &CopyMap::between(self, old, new));
        }
        Ok(new)
    }

    /// Points the references to each old object, and to what is inside it, at their counterparts. One
    /// whose type does not take the new class stays as it is.
    fn move_all_references(&mut self, pairs: &[Pair]) {
        if pairs.is_empty() {
            return;
        }
        let maps: HashMap<_, _> =
            pairs.iter().map(|&(old, new)| (old, CopyMap::between(self, old, new))).collect();
        let map_of = |heap: &Self, id| {
            std::iter::once(id).chain(heap.outers(id)).find_map(|it| maps.get(&it))
        };
        for holder in self.all_ids() {
            let Some(values) = self.object(holder).filter(|_| map_of(self, holder).is_none())
            else {
                continue;
            };
            let (mut moved, mut misfits) = (HashMap::default(), HashSet::default());
            values.for_each_handle(&mut |id, _| {
                moved.extend(map_of(self, id).and_then(|it| Some((id, it.copy_of(self, id)?))));
            });
            if moved.is_empty() {
                continue;
            }
            values.visit::<Handles>(&mut |visit| {
                if let View::Object(id) | View::Weak(id) = visit.value().view()
                    && let Some(class) = moved.get(&id).and_then(|&it| self.resolve(it))
                    && visit.value().ty().check_target(class).is_err()
                {
                    misfits.insert(id);
                }
                Flow::Enter
            });
            moved.retain(|id, _| !misfits.contains(id));
            let mut visit =
                |id: &mut ObjectId, _: Hold| *id = moved.get(id).copied().unwrap_or(*id);
            // An adapter that refuses its new references keeps the old.
            _ = self.without_snapshot(holder, |heap| heap.remap_object(holder, &mut visit));
        }
    }

    fn relink(&mut self, instance: ObjectId, template: ObjectId) -> Result<()> {
        let (mut pending, mut tree, mut displaced) =
            (vec![(instance, template)], Vec::new(), Vec::new());
        while let Some((id, template)) = pending.pop() {
            for child in self.inline_in(id).into_iter().filter(|&it| self.is_inherited_child(it)) {
                match self.keyed_child(template, self.raw_key(child)) {
                    Some(it) if self.resolve(it) == self.resolve(child) => {
                        pending.push((child, it))
                    }
                    Some(_) => displaced.push((id, self.raw_key(child), child)),
                    None => {}
                }
            }
            let values = self.object(id).map(|it| it.to_value());
            tree.extend(values.map(|values| (id, template, self.overrides_of(id), values)));
        }
        tree.iter().for_each(|&(id, template, ..)| self.set_template(id, template));
        for (id, _, overrides, _) in &mut tree {
            self.set_marks(*id, std::mem::take(overrides));
            let made = self.inherit(*id)?;
            let hooks = Vec::from_iter(made.iter().rev().copied());
            self.post_init_keeping(&hooks, &made, &|_, _, property| property.is_copied());
        }
        for (owner, key, old) in displaced {
            if let Some(new) = self.keyed_child(owner, key).filter(|&it| it != old) {
                self.carry_overrides(old, new)?;
            }
        }
        self.propagate_values(&Vec::from_iter(tree.iter().map(|it| (it.0, &it.3))), &|_| false);
        Ok(())
    }
}
