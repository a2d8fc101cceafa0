//! The last step of staging: the objects become visible, and their hooks run.

use foldhash::HashSet;

use super::link::{Linker, NewClasses};
use super::rollback::{Previous, Rollback, Running, swap_fields};
use super::{File, Staging};
use crate::error::Result;
use crate::heap::{Heap, Hook, ObjectFlags, OuterRule, hooks::ClassHooks};
use crate::reflect::{Class, ObjectId, PropertyFlags};
use crate::serial::layout::{Filter, Layout};
use crate::serial::table::Omitted;

impl Staging<'_> {
    /// Publishes `files` in `order`, all or none. It gives `false` if it has added to `classes` instead.
    pub(super) fn publish(
        mut self,
        files: &mut [File<'_>],
        order: &[usize],
        classes: &mut NewClasses,
    ) -> Result<bool> {
        let running = self.heap.extension_mut::<Running>();
        running.depth += 1;
        let mut rollback = Rollback {
            first_nested: running.nested.len(),
            made: std::mem::take(&mut self.made),
            displaced: std::mem::take(&mut self.displaced),
            previous: Vec::new(),
            attachments: Vec::new(),
            has_run_hooks: false,
            is_finished: false,
            heap: self.heap,
        };
        files.iter_mut().for_each(|it| it.attach_unknown(rollback.heap, &mut rollback.attachments));
        // Committing runs those of the children that it makes.
        rollback.has_run_hooks = true;
        order.iter().for_each(|&at| files[at].commit(rollback.heap, &mut rollback.previous));
        rollback.has_run_hooks = false;
        files[0].link_pasted(rollback.heap)?;
        let Rollback { heap, made, previous, .. } = &mut rollback;
        if (Linker { heap, files, made, previous, classes }).run(&HashSet::default())? {
            return Ok(false);
        }
        rollback.has_run_hooks = true;
        order.iter().for_each(|&at| files[at].finish_links(rollback.heap));
        order.iter().for_each(|&at| files[at].initialize(rollback.heap));
        order.iter().for_each(|&at| files[at].post_load(rollback.heap));
        files.iter().for_each(|file| file.accept_loaded_values(rollback.heap));
        rollback.is_finished = true;
        let live = Vec::from_iter(rollback.previous.iter().map(|it| (it.id, &it.values)));
        if live.iter().any(|it| rollback.heap.may_have_instances(it.0)) {
            let loaded: HashSet<_> = files.iter().flat_map(File::objects).map(|it| it.0).collect();
            rollback.heap.propagate_values(&live, &|id| loaded.contains(&id));
        }
        rollback.heap.move_instances(&files[0].replaced, true);
        Ok(true)
    }
}

impl File<'_> {
    fn finish_links(&mut self, heap: &mut Heap) {
        for id in self.removed.drain(..) {
            if self.existing.remove(&id) { heap.mark_as_garbage(id) } else { heap.discard(id) }
        }
        // What is not inherited, such as a transient property, may still hold a child of the defaults.
        for (id, defaults) in self.linked.drain(..) {
            if let Err(error) = heap.instance_from(id, defaults, &|_, _| true) {
                log::error!(target: "uobject::serial", "{}", error.in_object(heap.path_of(id)));
            }
        }
    }

    /// Stores what was held back, and gives each object its own copies of what its archetype owns.
    fn commit(&mut self, heap: &mut Heap, previous: &mut Vec<Previous>) {
        let first = previous.len();
        for (id, mut values) in self.updates.drain(..) {
            swap_fields(heap, id, &mut values);
            let mut keys = Vec::new();
            values.as_ref().for_each_handle(&mut |child, _| {
                keys.extend((heap.raw_outer(child) == id).then(|| (child, heap.raw_key(child))));
            });
            previous.push(Previous { id, values, inheritance: heap.inheritance(id), keys });
        }
        self.instances.iter().for_each(|&(id, archetype, _)| heap.set_template(id, archetype));
        if self.has_keys {
            let details = self.loader.links.iter().zip(&self.document.table().details);
            let details = details.filter_map(|(link, detail)| Some((link.object()?.0, detail)));
            heap.set_list_orders(details.clone().filter_map(|(id, it)| Some((id, it.order?))));
            for (id, detail) in details.filter(|(id, _)| self.existing.contains(id)) {
                heap.set_flags(id, ObjectFlags::TEMPLATE, detail.is_template);
                if detail.base.is_none() && self.options.reset_missing {
                    heap.set_marks(id, Vec::new());
                    if heap.saved_template(id, self.root_id()).is_some() {
                        heap.set_template(id, ObjectId::NULL);
                    }
                }
            }
        } else {
            self.match_keys(heap, &previous[first..]);
        }
        let is_loaded = |heap: &Heap, child| {
            let is_in_file = self.existing.contains(&child) || self.joined.contains(&child);
            is_in_file || !self.existing.contains(&heap.raw_outer(child))
        };
        for &(id, archetype, holds_handles) in &self.instances {
            // It fails only for a child that the archetype's own class could not have made.
            if holds_handles && let Err(error) = heap.instance_from(id, archetype, &is_loaded) {
                log::error!(target: "uobject::serial", "{}", error.in_object(heap.path_of(id)));
            }
        }
        self.overrides.drain(..).for_each(|(id, marks)| heap.set_marks(id, marks));
        // The value of a field that is gone has had its note.
        self.marks
            .drain(..)
            .for_each(|(id, path)| _ = heap.set_overridden(id, path.as_str(), true));
    }

    /// The file has no keys, so a new object takes that of the one which it stands in for: in the
    /// archetype of its owner, or among the unnamed children that a live owner had.
    fn match_keys(&self, heap: &mut Heap, previous: &[Previous]) {
        // An owner's archetype has the last word on all that is inside it.
        for &(id, archetype, holds_handles) in self.instances.iter().rev() {
            if holds_handles && !self.existing.contains(&id) {
                let matches = heap.match_descendants(vec![(archetype, id)]);
                heap.take_matched_keys(id, &matches[1..]);
                for &(template, child) in &matches[1..] {
                    let fits = heap.resolve(template) == heap.resolve(child);
                    if fits && heap.has_base(id) && heap.is_inside(child, id) {
                        heap.set_template(child, template);
                    }
                }
            }
        }
        for Previous { id, values, .. } in previous {
            let Some(loaded) = heap.object(*id) else { continue };
            let mut matches = heap.match_by_position(values.as_ref(), loaded, false);
            matches
                .retain(|&(old, new)| !self.existing.contains(&old) && !heap.has_stored_name(new));
            heap.take_matched_keys(*id, &heap.match_descendants(matches));
        }
    }

    /// The objects that were loaded, children before the objects that first pointed at them.
    pub(super) fn objects(&self) -> impl Iterator<Item = (ObjectId, &'static Class)> {
        let in_file = self.loader.links.iter().filter_map(|link| link.object());
        in_file.chain(self.inherited.iter().copied()).rev()
    }

    fn initialize(&self, heap: &mut Heap) {
        let is_due = |(id, class): &(ObjectId, &Class)| {
            !class.is_known_plain() && !self.existing.contains(id)
        };
        self.objects().filter(is_due).for_each(|(id, _)| heap.add_default_subobjects(id));
        let order: Vec<_> = self.objects().filter(is_due).map(|(id, _)| id).collect();
        if order.iter().any(|&id| heap.has_post_init(id)) {
            let loaded: Vec<_> = self.objects().map(|(id, _)| id).collect();
            let save_game = self.document.table().omitted.contains(Omitted::SAVE_GAME);
            heap.post_init_keeping(&order, &loaded, &|_, body, property| match save_game {
                true => {
                    let saved = Layout::of(body).fields(Filter { text: false, save_game });
                    saved.iter().any(|field| field.property.name() == property.name())
                }
                false => !property.flags().contains(PropertyFlags::TRANSIENT),
            });
        }
    }

    fn post_load(&self, heap: &mut Heap) {
        self.existing.iter().for_each(|&id| heap.set_flags(id, ObjectFlags::RELOADING, true));
        // Hooks run from the last object to the first, which would reverse the Outer's list.
        if let Some(outer) = self.options.outer.filter(|_| self.existing.is_empty()) {
            for (id, class) in self.loader.links.iter().filter_map(|link| link.object()) {
                if let Some(rule) = OuterRule::of(class).filter(|_| heap.raw_outer(id) == outer) {
                    (rule.loaded)(heap, id);
                }
            }
        }
        let mut without_hook = None;
        for (id, class) in self.objects() {
            if without_hook != Some(class) && ClassHooks::of(class).has(Hook::PostLoad) {
                heap.run_hook(Hook::PostLoad, id);
            } else {
                without_hook = Some(class);
            }
        }
        self.existing.iter().for_each(|&id| heap.set_flags(id, ObjectFlags::RELOADING, false));
    }
}
