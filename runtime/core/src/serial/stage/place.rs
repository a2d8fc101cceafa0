//! The first step of staging: giving each object of a file its slot, Outer and name.

use foldhash::HashSet;

use super::{File, Staging};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Heap, ObjectFlags, Package, check_is_instantiable, check_object_name};
use crate::name::Name;
use crate::reflect::{Class, ObjectId, UClass, Value};
use crate::serial::loader::{Link, Skipped};
use crate::serial::node::excerpt;
use crate::serial::table::Entry;

/// Unreal lets the name of a subobject have spaces, and an object from there keeps them.
fn check_saved_name(name: Name) -> Result<Name> {
    match name.as_str() {
        text if text.contains(' ') && text.trim() == text => {
            check_object_name(&text.replace(' ', "_")).map(|_| name)
        }
        text => check_object_name(text),
    }
}

impl File<'_> {
    /// `expected` is the class that the root must have; `None` if the file is read as a value.
    pub(super) fn place_objects(
        &mut self,
        staging: &mut Staging<'_>,
        expected: Option<&'static Class>,
    ) -> Result<()> {
        let table = self.document.table();
        let classes = table.sorts.iter().map(|sort| {
            let found =
                self.loader.find_type_in(Some(staging.heap), &table.strings[sort.class], true)?;
            Ok(found.map(|body| body.as_class().expect("a class was asked for")))
        });
        let classes = classes.collect::<Result<Vec<_>>>()?;
        if let Some(expected) = expected {
            let root = self.document.root()?.ok_or_else(|| {
                let message =
                    "the file holds a plain value, not an object; use `load_value` or `from_bytes`";
                Error::new(ErrorKind::TypeMismatch, message)
            })?;
            let class = classes[table.objects[root as usize].sort as usize].clone()?;
            class
                .expect_a(expected)
                .map_err(|error| error.context("the file's root does not fit"))?;
            self.root = Some(root);
        }
        let usable = |class: &Result<&'static Class>| {
            class.clone().and_then(|it| check_is_instantiable(it).map(|()| it))
        };
        let usable: Vec<_> = classes.iter().map(usable).collect();
        let top = self.top_outer(staging.heap)?;
        let is_named = |id| staging.heap.package_of(id) != Some(staging.heap.transient());
        self.needs_names = is_named(top)
            || self.options.existing.is_some_and(is_named)
            || classes.iter().any(|class| matches!(class, Ok(class) if *class == Package::CLASS));
        self.loader.budget.allocate(table.objects.len(), 64)?;
        self.loader.links = vec![Link::Skipped(0); table.objects.len()];
        staging.made.reserve(table.objects.len());
        // Where the children of each skipped object go, and the objects whose names were made up.
        let (mut stand_ins, mut generated) = (Vec::new(), HashSet::default());
        for object in table.outers_first()? {
            let entry = table.objects[object as usize];
            let outer = entry.outer.map_or(top, |outer| match self.loader.links[outer as usize] {
                Link::Object(id, _) => id,
                Link::Skipped(skipped) => stand_ins[skipped as usize],
            });
            let link = match (&usable[entry.sort as usize], &classes[entry.sort as usize]) {
                (_, Ok(class)) if self.root == Some(object) => {
                    self.place_root(staging, entry, class, outer, &mut generated)
                }
                (Ok(class), _) => self.own_name(staging.heap, object, outer).and_then(|name| {
                    self.place_other(staging, entry, name, class, outer, &mut generated)
                }),
                (Err(reason), _) => {
                    stand_ins.push(outer);
                    self.skip(entry, reason)
                }
            };
            self.loader.links[object as usize] =
                link.map_err(|error| error.in_object(self.label(entry)))?;
        }
        if self.document.paths_lead_outside(!self.needs_names) {
            self.loader.pasted = staging.made.iter().copied().collect();
        }
        if self.needs_names {
            // Only now, so that the names that were made up above are the same at each load.
            self.objects()
                .for_each(|(id, _)| staging.heap.set_flags(id, ObjectFlags::WAS_LOADED, true));
        }
        Ok(())
    }

    /// What messages call an object that has no path.
    pub(super) fn label(&self, entry: Entry) -> String {
        let table = self.document.table();
        match entry.name {
            Some(name) => excerpt(&table.strings[name]).into_owned(),
            None => format!(
                "an unnamed `{}`",
                excerpt(&table.strings[table.sorts[entry.sort as usize].class])
            ),
        }
    }

    /// The Outer of the objects that have none in the file.
    fn top_outer(&self, heap: &Heap) -> Result<ObjectId> {
        let of_existing =
            self.options.existing.and_then(|existing| heap.outer(existing)).map(ObjectId::from);
        let outer = self.options.outer.or(of_existing).unwrap_or(heap.transient);
        heap.resolve(outer)
            .map(|_| outer)
            .ok_or_else(|| heap.invalid_handle(outer).context("the Outer is not valid"))
    }

    fn skip(&mut self, entry: Entry, reason: &Error) -> Result<Link> {
        self.loader.budget.allocate(1, 512 + reason.message().len())?;
        let reason = reason.clone().context(format_args!("{} was skipped", self.label(entry)));
        self.loader.skipped.push(Skipped { reason, reported: false });
        Ok(Link::Skipped(self.loader.skipped.len() as u32 - 1))
    }

    fn saved_name(&mut self, entry: Entry) -> Result<Option<Name>> {
        let strings = &self.document.table().strings;
        entry.name.map(|name| self.loader.budget.name(&strings[name])).transpose()
    }

    /// The name of an object that is not the root.
    #[inline]
    fn own_name(&mut self, heap: &Heap, object: u32, outer: ObjectId) -> Result<Option<Name>> {
        let entry = self.document.table().objects[object as usize];
        let subobject = entry.name.and(entry.outer).and_then(|outer| {
            let (_, class) = self.loader.links[outer as usize].object()?;
            self.document.subobject_name(object as usize, class).map(Name::new)
        });
        let is_free = |&name: &Name| {
            let is_live = |it| self.existing.contains(&outer) && !self.joined.contains(&it);
            heap.child(outer, name).is_none_or(|it| is_live(it) && !self.existing.contains(&it))
        };
        subobject.filter(is_free).map_or_else(|| self.saved_name(entry), |name| Ok(Some(name)))
    }

    fn place_root(
        &mut self,
        staging: &mut Staging<'_>,
        entry: Entry,
        class: &'static Class,
        outer: ObjectId,
        generated: &mut HashSet<ObjectId>,
    ) -> Result<Link> {
        let heap = &mut *staging.heap;
        self.loader.is_package = class == Package::CLASS;
        if let Some(id) = self.options.existing {
            let live = heap.resolve(id).ok_or_else(|| heap.invalid_handle(id))?;
            if !class.is_a(live) {
                live.expect_a(class)
                    .map_err(|error| error.context("the existing object does not fit the file"))?;
            }
            self.existing.insert(id);
            self.root_saved_as = (class != live).then_some(class);
            return Ok(Link::Object(id, live));
        }
        if class == Package::CLASS {
            // Names ignore case, and the file's spelling outlasts that of whoever asks for it.
            let name = match (self.options.name, self.saved_name(entry)?) {
                (Some(given), saved) if saved != Some(given) => {
                    self.loader.renamed_package = saved.map(|saved| (saved, given));
                    Some(given)
                }
                (_, saved) => saved,
            };
            let id =
                heap.new_loaded_package(name.unwrap_or_default().as_str()).map_err(|error| {
                    match error.kind() {
                        ErrorKind::NameTaken => error.context(
                            "to reload a package, use `LoadOptions::existing`; to copy it, `name`",
                        ),
                        _ => error,
                    }
                })?;
            staging.made.push(id.into());
            return Ok(Link::Object(id.into(), class));
        }
        check_is_instantiable(class)?;
        let Some(name) = self.options.name else {
            let name = self.saved_name(entry)?;
            return self.place_other(staging, entry, name, class, outer, generated);
        };
        heap.check_name_is_free(outer, check_object_name(name.as_str())?, ObjectId::NULL)?;
        self.make(staging, class, outer, Some(name)).map(|id| Link::Object(id, class))
    }

    fn place_other(
        &mut self,
        staging: &mut Staging<'_>,
        entry: Entry,
        name: Option<Name>,
        class: &'static Class,
        outer: ObjectId,
        generated: &mut HashSet<ObjectId>,
    ) -> Result<Link> {
        let mut name = name.map(check_saved_name).transpose()?;
        if self.needs_names && entry.outer.is_none() {
            name = name.filter(|&name| staging.heap.may_bring_name(outer, class, name));
        }
        let holder = name.and_then(|name| Some((staging.heap.child(outer, name)?, name)));
        let mut evicted = None;
        if let Some((holder, taken)) = holder {
            let is_live = self.existing.contains(&outer)
                && !self.existing.contains(&holder)
                && !self.joined.contains(&holder);
            if generated.remove(&holder) {
                evicted = Some(holder);
            } else if entry
                .outer
                .is_none_or(|outer| self.loader.links[outer as usize].object().is_none())
            {
                name = None;
            } else if !is_live {
                staging.heap.check_name_is_free(outer, taken, ObjectId::NULL)?;
            } else if staging.heap.resolve(holder) == Some(class) {
                self.existing.insert(holder);
                return Ok(Link::Object(holder, class));
            } else {
                staging.displaced.push((holder, outer, taken));
                evicted = Some(holder);
            }
        }
        let id = self.make(staging, class, outer, name)?;
        if name.is_some() && self.existing.contains(&outer) {
            self.joined.insert(id);
        }
        if let Some(evicted) = evicted {
            staging.heap.place(evicted, outer, None);
            generated.insert(evicted);
        }
        if name.is_none() && self.needs_names && staging.heap.has_stored_name(id) {
            generated.insert(id);
        }
        Ok(Link::Object(id, class))
    }

    #[inline]
    fn make(
        &mut self,
        staging: &mut Staging<'_>,
        class: &'static Class,
        outer: ObjectId,
        name: Option<Name>,
    ) -> Result<ObjectId> {
        let heap = &mut *staging.heap;
        if !class.is_known_plain() {
            heap.check_outer(class, outer)?;
        }
        self.loader.budget.allocate(1, class.ty().layout().size())?;
        let id = heap.insert_value(Value::default_of(class.ty()), outer);
        staging.made.push(id);
        if name.is_some() || self.needs_names {
            heap.place_new(id, outer, name);
        }
        Ok(id)
    }
}
