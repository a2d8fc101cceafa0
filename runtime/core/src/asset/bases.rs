//! What the changes of a base mean for the packages of its descendants.
//!
//! A file has the overrides of such an object, so following its base is no unsaved change.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::contents::{Contents, structure_of};
use super::package_files::{MEMBERS, PackageFile, PackageFiles, watch};
use crate::Name;
use crate::heap::{Followed, Heap, ObjectFlags};
use crate::reflect::ObjectId;
use crate::serial::layout::find_saved_handles;

/// Whether the file of `package` has the object as a link, and if so whether it surely has none of
/// the values that the object inherits.
fn saved_link(heap: &Heap, mut id: ObjectId, package: ObjectId) -> Option<bool> {
    if !heap.is_valid(id) {
        return Some(false);
    }
    // An object that may outlive its template has all its values in the file.
    let mut is_lean = heap.missing_base(id).is_none();
    while heap.is_inherited_child(id) {
        id = heap.raw_outer(id);
        let mut whole = heap.marks_of(id).iter().filter(|it| it.list.is_none());
        is_lean &= whole
            .all(|it| heap.value_at(id, &it.path).is_none_or(|it| !it.ty().can_hold_handles()));
    }
    let Some(template) = heap.saved_template(id, package) else {
        let has_class_as_base = heap.existing_archetype(id).is_some_and(|it| heap.is_unlisted(it));
        return (has_class_as_base && heap.has_base(id)).then_some(false);
    };
    let is_asset = heap.is_package(heap.raw_outer(template))
        || heap.flags(template).contains(ObjectFlags::TEMPLATE);
    Some(is_lean && is_asset)
}

/// The objects inside `id` that it reaches, and that `file` does not know.
fn new_children(heap: &Heap, file: &PackageFile, id: ObjectId) -> HashSet<ObjectId> {
    let (mut pending, mut found, mut new) = (vec![id], Vec::new(), HashSet::default());
    while let Some(holder) = pending.pop() {
        heap.object(holder).into_iter().for_each(|it| find_saved_handles(it, &mut found));
        let is_new = |&it: &ObjectId| heap.is_inside(it, id) && !file.holds(it) && new.insert(it);
        pending.extend(found.drain(..).map(|it| it.0).filter(is_new));
    }
    new
}

/// Takes back the writes to a package that were made `since`, and that have only followed a base.
fn forget_writes(heap: &mut Heap, package: ObjectId, since: u64, followed: Followed<'_>) -> bool {
    let Some(file) = heap.loaded_file(package) else { return false };
    let (mut forgotten, mut gained, mut may_differ) = (HashSet::default(), Vec::new(), false);
    let mut starts = [0; 2];
    for (kind, suspects) in file.suspects.iter().enumerate() {
        let recent = suspects.iter().rev().take_while(|id| file.before[id].last_written >= since);
        starts[kind] = suspects.len() - recent.clone().count();
        for &id in recent.filter(|id| file.before[id].first_written >= since) {
            let is_same = match followed {
                Followed::Templates(_) => Some(false),
                Followed::Values(_, has_followed) if kind == MEMBERS && has_followed(heap, id) => {
                    let before = &file.before[&id];
                    let is_same = before.location == heap.location(id)
                        && before.structure == structure_of(heap, id);
                    gained.extend(
                        (!is_same).then(|| new_children(heap, file, id)).into_iter().flatten(),
                    );
                    saved_link(heap, id, package).map(|is_lean| is_lean && is_same)
                }
                Followed::Values(..) => None,
            };
            forgotten.extend(is_same.map(|_| id));
            may_differ |= is_same == Some(false);
        }
    }
    forgotten.iter().chain(&gained).for_each(|&id| watch(heap, id));
    let file = heap.extension_mut::<PackageFiles>().packages.get_mut(&package);
    let file = file.expect("it has just been found");
    for (suspects, start) in file.suspects.iter_mut().zip(starts) {
        let recent = suspects.split_off(start);
        suspects.extend(recent.into_iter().filter(|id| !forgotten.contains(id)));
    }
    let removed = forgotten.iter().filter_map(|id| file.before.remove(id));
    file.borrowed -= removed.filter(|it| it.values.is_some()).count();
    file.gained.extend(gained);
    if may_differ {
        file.differs_by_following = Some(OnceLock::new());
    }
    !forgotten.is_empty()
}

pub(super) fn note_following(heap: &mut Heap, since: u64, followed: Followed<'_>) {
    let relinked = match followed {
        Followed::Values(packages, _) => {
            return packages.iter().for_each(|&it| _ = forget_writes(heap, it, since, followed));
        }
        Followed::Templates(relinked) => relinked,
    };
    let mut packages = heap.extension_mut::<PackageFiles>().written.clone();
    packages.retain(|&package| forget_writes(heap, package, since, followed));
    packages.extend(relinked.iter().map(|&id| heap.package_id(id)));
    for package in packages {
        let Some(file) = heap.loaded_file(package) else { continue };
        let Contents { members, imports, .. } = Contents::of(heap, package);
        let gained = Vec::from_iter(members.into_keys().filter(|&id| !file.holds(id)));
        gained.iter().for_each(|&id| watch(heap, id));
        let file = heap.extension_mut::<PackageFiles>().packages.get_mut(&package);
        file.expect("it has just been found").gained.extend(gained);
        heap.add_imports(package, &imports);
    }
}

impl Heap {
    /// Gives a package that has just been loaded the instances of its earlier, unloaded copies.
    pub(super) fn adopt_instances(&mut self, package: ObjectId, name: Name) {
        let Some(files) = self.extension::<PackageFiles>() else { return };
        let mut pairs = Vec::new();
        for &old in
            files.by_name.get(&name).into_iter().flatten().filter(|&&it| self.is_garbage(it))
        {
            let members = files.packages[&old].members.keys().chain(&files.packages[&old].gained);
            for &id in members.filter(|&&id| self.is_valid(id) && self.package_id(id) == old) {
                let path = std::iter::once(id).chain(self.outers(id)).take_while(|&it| it != old);
                let mut keys = Vec::from_iter(path.map(|it| self.raw_key(it))).into_iter();
                let new = keys.try_rfold(package, |outer, key| self.keyed_child(outer, key));
                let new = new.filter(|_| self.may_have_instances(id));
                pairs.extend(new.map(|new| (self.outers(id).count(), id, new)));
            }
        }
        // An owner comes first, and takes its inherited children along.
        pairs.sort_unstable_by(|a, b| b.cmp(a));
        self.move_instances(&Vec::from_iter(pairs.into_iter().map(|it| (it.1, it.2))), false);
    }
}
