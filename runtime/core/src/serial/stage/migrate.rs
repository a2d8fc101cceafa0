//! Reading the overrides of an object once its base is complete, because `migrate` hooks need that.

use std::sync::Arc;

use foldhash::HashMap;

use super::File;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Extension, Heap, Override, copy_at, differing_fields, path_text};
use crate::reflect::{Copying, ObjectId, Struct, Value};
use crate::serial::loader::{Inherited, Link, Loader, Scope, without_kept};
use crate::serial::node::{Fields, Node};
use crate::serial::table::Omitted;
use crate::serial::unknown::copy_node;

/// What the file of a package had for an object that was migrated. Its references are paths.
struct OldRecord {
    fields: Fields<'static>,
    has_only_overrides: bool,
}

/// They are for the descendants that are loaded later.
#[derive(Default)]
struct OldRecords(HashMap<ObjectId, Arc<OldRecord>>);

impl Extension for OldRecords {
    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|Self(records), heap| records.retain(|&id, _| heap.exists(id)));
    }
}

/// An object whose overrides have not been migrated yet.
pub(super) struct Unmigrated {
    pub(super) scopes: Vec<Scope>,
    pub(super) saved_as: Option<&'static Struct>,
}

fn templates(heap: &Heap, id: ObjectId) -> impl Iterator<Item = ObjectId> {
    std::iter::successors(heap.template_of(id), |&it| heap.template_of(it))
}

/// The old records that `id` inherits `scope` from, nearest first, if all are known.
fn old_records(heap: &Heap, id: ObjectId, scope: Scope) -> Option<Vec<Arc<OldRecord>>> {
    let (OldRecords(known), mut found) = (heap.extension()?, Vec::new());
    let is_in_scope = |it: &Override| match scope {
        Scope::Object => true,
        Scope::Property(property) => it.path[0] == property,
    };
    for template in templates(heap, id) {
        match known.get(&template) {
            Some(record) => {
                found.push(Arc::clone(record));
                if !record.has_only_overrides {
                    return Some(found);
                }
            }
            None if heap.overrides_of(template).iter().any(is_in_scope) => break,
            None => {}
        }
    }
    None
}

/// The values of a new object of the class of `id`, made from `template`.
fn new_values(heap: &mut Heap, id: ObjectId, template: Option<ObjectId>) -> Result<Value> {
    let class = heap.class_of(id);
    let (mut values, defaults) =
        (Value::default_of(class.ty()), heap.default_object_of(class).id());
    for (source, mode) in [(Some(defaults), Copying::Properties), (template, Copying::Duplicate)] {
        if let Some(from) = source.and_then(|it| heap.object(it)) {
            let from = from.as_struct().and_then(|fields| fields.upcast(class)).unwrap_or(from);
            values.as_mut().copy_fields(from, mode)?;
        }
    }
    Ok(values)
}

/// Refuses an override into which a hook has put an inherited reference to an object beside a base.
/// The object should have its own counterpart there, which does not exist yet.
fn check_references(heap: &Heap, id: ObjectId, own: &Value, overrides: &[Override]) -> Result<()> {
    let mut own_targets = foldhash::HashSet::default();
    own.as_ref().for_each_handle(&mut |target, _| _ = own_targets.insert(target));
    for Override { path, .. } in overrides {
        let mut is_of_base = false;
        heap.value_at(id, path).into_iter().for_each(|value| {
            value.for_each_handle(&mut |target, _| {
                let holds_it = |it| it == target || heap.is_inside(target, it);
                is_of_base |= !own_targets.contains(&target) && templates(heap, id).any(holds_it);
            });
        });
        if is_of_base {
            let message = "a `migrate` hook joins an override with a reference to a part of the base; \
                           with the old program, override both or neither";
            return Err(Error::new(ErrorKind::DataLoss, message).in_field(path_text(path)));
        }
    }
    Ok(())
}

impl File<'_> {
    /// Keeps the record of an object that has been migrated, or is about to be.
    #[cold]
    pub(super) fn keep_old_record(
        &self,
        loader: &mut Loader<'_>,
        (object, id): (usize, ObjectId),
    ) -> Result<()> {
        let (record, table) =
            (self.document.tree(object, &mut loader.budget)?, self.document.table());
        let mut by_path = |node: &Node<'_>| {
            Ok(match *node {
                Node::Import(ref path) => Node::Import(path.to_string().into()),
                Node::Object(at) => {
                    let target = loader.links.get(at as usize).copied().and_then(Link::object);
                    let path = target.zip(loader.heap()).map(|(it, heap)| heap.path_of(it.0));
                    path.map_or(Node::Null, |path| Node::Import(path.into()))
                }
                _ => Node::Null,
            })
        };
        if let Node::Record(fields) = copy_node(&record, &mut by_path)? {
            let has_only_overrides =
                table.detail(object).base.is_some() || table.omitted.contains(Omitted::DELTA);
            let record = Arc::new(OldRecord { fields, has_only_overrides });
            loader.heap_mut().extension_mut::<OldRecords>().0.insert(id, record);
        }
        Ok(())
    }

    /// Gives an object that has its template the values of its overrides, and returns those.
    #[cold]
    pub(super) fn migrate(
        &mut self,
        heap: &mut Heap,
        object: (usize, ObjectId),
        is_base_missing: bool,
        Unmigrated { scopes, saved_as }: Unmigrated,
    ) -> Result<Vec<Override>> {
        self.with_heap(heap, |this, loader| {
            let (mark, path) = (loader.notes.mark(), loader.heap_mut().path_of(object.1));
            loader.notes.settle(false);
            loader.saved_as = saved_as;
            let result = this.read_migrated(loader, object, is_base_missing, &scopes);
            loader.hooks.reads.clear();
            loader.notes.locate(mark, result, |error| error.in_object(&path))
        })
    }

    fn read_migrated(
        &self,
        loader: &mut Loader<'_>,
        (object, id): (usize, ObjectId),
        is_base_missing: bool,
        scopes: &[Scope],
    ) -> Result<Vec<Override>> {
        let (record, heap) = (self.document.tree(object, &mut loader.budget)?, loader.heap_mut());
        let Node::Record(saved) = &record else { unreachable!("it has scopes") };
        let (class, template) = (heap.class_of(id), heap.template_of(id));
        let (defaults, present) = (new_values(heap, id, None)?, new_values(heap, id, template)?);
        let present = (!is_base_missing).then_some(&present);
        // Without the hooks, and without the removed fields that have come back.
        let plain = loader.read_overrides(&Node::Record(without_kept(saved)), &defaults, false)?;
        let (mut values, mut results) = (plain.clone(), Vec::new());
        for &scope in scopes {
            let records = old_records(loader.heap_mut(), id, scope).filter(|_| !is_base_missing);
            let records = records.unwrap_or_default();
            let saved_by_bases = records.iter().map(|it| loader.within(scope, class, &it.fields));
            let inherited = Inherited { saved: saved_by_bases.collect(), present };
            let own = loader.within(scope, class, saved);
            let Some(result) = loader.migrate_overrides(&own, &defaults, &inherited)? else {
                continue;
            };
            match scope {
                Scope::Object => values = result.values.clone(),
                Scope::Property(it) => copy_at(values.as_mut(), result.values.as_ref(), &[it]),
            }
            results.push(result);
        }

        // Now that it is known which fields the hooks read, this gives the notes.
        let losses = loader.notes.losses;
        let revived = loader.read_overrides(&record, &defaults, true)?;
        let has_losses = loader.notes.losses.since(losses).all > 0;
        for path in differing_fields(revived.as_ref(), plain.as_ref()) {
            copy_at(values.as_mut(), revived.as_ref(), &path);
        }
        loader.is_in_overrides = true;
        let unknown = loader.keep_unknown(self.document, object, values.as_ref(), None);
        loader.is_in_overrides = false;
        let unplaced = unknown?.and_then(|it| it.unplaced);

        let class_defaults = loader.heap_mut().default_object_of(class).id();
        let (mut overrides, lost) =
            loader.overrides(&record, class_defaults, values.as_ref(), has_losses)?;
        let converted = differing_fields(values.as_ref(), plain.as_ref());
        for path in results.into_iter().flat_map(|it| it.overridden) {
            let new = Override::whole(&path);
            let is_lost = lost.iter().any(|it| new.overlaps(it))
                && !converted.iter().any(|it| new.overlaps(it));
            if !is_lost && !overrides.iter().any(|it| it.overlaps(&path)) {
                overrides.push(new);
            }
        }
        let heap = loader.heap_mut();
        super::rollback::swap_fields(heap, id, &mut values);
        if unplaced.is_some() {
            heap.change_unknown(id, |it| it.unplaced = unplaced);
        }
        check_references(heap, id, &plain, &overrides).map(|()| overrides)
    }
}
