//! Finding the objects that derive from a template or a class default.

use foldhash::HashMap;

use super::{Extension, Heap};
use crate::reflect::ObjectId;

/// By template, the objects that were made from it. Some may have died, or have another by now.
#[derive(Default)]
struct Instances {
    by_template: HashMap<ObjectId, Vec<ObjectId>>,
    /// Dead templates go when there are this many, so they cost constant time each.
    prune_at: usize,
}

impl Extension for Instances {
    const NAME: &'static str = "instances of templates";
}

impl Heap {
    /// Notes that `id` has been made from `template`.
    pub(super) fn list_instance(&mut self, id: ObjectId, template: ObjectId) {
        // Most objects come from these, and their class finds them at no cost to creation.
        if self.is_unlisted(template) {
            return;
        }
        let mut index = std::mem::take(self.extension_mut::<Instances>());
        if index.by_template.len() >= index.prune_at {
            index.by_template.retain(|&template, _| self.exists(template));
            index.prune_at = (index.by_template.len() * 2).max(64);
            index.by_template.shrink_to(index.prune_at);
        }
        let known = index.by_template.entry(template).or_default();
        if known.len() == known.capacity() {
            known.retain(|&id| self.exists(id));
            known.reserve(known.len());
        }
        known.push(id);
        *self.extension_mut() = index;
    }

    /// Every object that may have `archetype` as its own, and some that have not. Those of a class
    /// default object include all objects of its class.
    pub(crate) fn possible_instances(&self, archetype: ObjectId) -> Vec<ObjectId> {
        let Some(class) = self.resolve(archetype) else { return Vec::new() };
        if self.is_unlisted(archetype) {
            return self.store.valid_ids(class).collect();
        }
        let listed = self.extension::<Instances>().and_then(|it| it.by_template.get(&archetype));
        let mut found = listed.cloned().unwrap_or_default();
        // A default subobject without a template goes by its key.
        if let Some(outer) = self.owner_of_subobject(archetype) {
            let owners = self.possible_instances(outer).into_iter();
            found.extend(owners.filter_map(|it| self.keyed_child(it, self.raw_key(archetype))));
        }
        found
    }
}
