//! The first step of staging: giving each object of a file its slot, Outer, name and key.
//!
//! Only packages store keys, from version 2 on. In any other file, an object with an Outer gets the key
//! of its name, or else of its number. Publishing may then give it that of an object which it replaces.

use super::{Displaced, File, Staging};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{
    Heap, ObjectFlags, ObjectName, Package, SubobjectKey, check_is_instantiable, check_object_name,
};
use crate::name::Name;
use crate::reflect::{Class, ObjectId, UClass, Value};
use crate::serial::loader::{Link, Skipped};
use crate::serial::node::excerpt;
use crate::serial::table::Entry;
use crate::serial::unknown::UnknownObject;

const STAND_IN: &Class = UnknownObject::CLASS;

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
    /// `new_class` gives the class of an object whose template has changed its own.
    pub(super) fn place_objects(
        &mut self,
        staging: &mut Staging<'_>,
        expected: Option<&'static Class>,
        new_class: &dyn Fn(u32) -> Option<&'static Class>,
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
        self.has_keys = !table.details.is_empty() && table.package().is_some();
        let top = self.top_outer(staging.heap)?;
        let is_named = |id| staging.heap.package_of(id) != Some(staging.heap.transient());
        self.needs_names = is_named(top)
            || self.options.existing.is_some_and(is_named)
            || classes.iter().any(|class| matches!(class, Ok(class) if *class == Package::CLASS));
        self.loader.budget.allocate(table.objects.len(), 64)?;
        self.loader.links = vec![Link::Skipped(0); table.objects.len()];
        staging.made.reserve(table.objects.len());
        // Where the children of each skipped object go.
        let mut outers = Vec::new();
        let unnamed =
            SubobjectKey::from_name(&format!("{} {}", table.objects.len(), table.omitted.bits()));
        for object in table.outers_first()? {
            let entry = table.objects[object as usize];
            let outer = entry.outer.map_or(top, |outer| match self.loader.links[outer as usize] {
                Link::Object(id, _) => id,
                Link::Skipped(skipped) => outers[skipped as usize],
            });
            let is_child =
                entry.outer.is_some_and(|it| self.loader.links[it as usize].object().is_some());
            let (mut class, mut usable) =
                (&classes[entry.sort as usize], &usable[entry.sort as usize]);
            let inherited = new_class(object).map(Ok);
            if let Some(inherited) = &inherited {
                self.new_classes.insert(object, class.as_ref().ok().copied());
                (class, usable) = (inherited, inherited);
            }
            let link = match (usable, class) {
                (_, Ok(class)) if self.root == Some(object) => {
                    self.place_root(staging, entry, class, outer)
                }
                _ if let Some(why) =
                    self.reason_to_stand_in(staging.heap, object, class, outer) =>
                {
                    let link = match is_child {
                        true => self.place_child(staging, object, STAND_IN, outer, unnamed),
                        false => self.place_top(staging, entry, STAND_IN, outer),
                    };
                    outers.push(outer);
                    link.and_then(|link| self.add_stand_in(object, link, &why))
                }
                (Ok(class), _) if is_child => {
                    self.place_child(staging, object, class, outer, unnamed)
                }
                (Ok(class), _) => self.place_top(staging, entry, class, outer),
                (Err(reason), _) => {
                    outers.push(outer);
                    self.skip(entry, reason)
                }
            };
            self.loader.links[object as usize] =
                link.map_err(|error| error.in_object(self.label(entry)))?;
        }
        for (object, detail) in table.details.iter().enumerate() {
            let Some((id, _)) = self.loader.links[object].object() else { continue };
            if let Some(key) = detail.key.filter(|_| table.objects[object].outer.is_none()) {
                staging.heap.init_key(id, key);
            }
            if detail.is_template && !self.existing.contains(&id) {
                staging.heap.set_flags(id, ObjectFlags::TEMPLATE, true);
            }
        }
        if self.needs_names {
            // Names are made up last, so that they are none of the file's.
            for &id in &staging.made {
                if !staging.heap.has_stored_name(id) {
                    staging.heap.place_new(id, staging.heap.raw_outer(id), None);
                }
            }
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

    pub(super) fn skip(&mut self, entry: Entry, reason: &Error) -> Result<Link> {
        self.loader.budget.allocate(1, 512 + reason.message().len())?;
        let reason = reason.clone().context(format_args!("{} was skipped", self.label(entry)));
        self.loader.skipped.push(Skipped { reason, reported: false, is_held: false });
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
            return self.place_top(staging, entry, class, outer);
        };
        heap.check_name_is_free(outer, check_object_name(name.as_str())?, ObjectId::NULL)?;
        let id = self.make(staging, class, outer, Some(name))?;
        staging.heap.init_key_from_name(id);
        Ok(Link::Object(id, class))
    }

    /// Places an object whose Outer is not from the file. It keeps its name if that is free.
    #[inline]
    fn place_top(
        &mut self,
        staging: &mut Staging<'_>,
        entry: Entry,
        class: &'static Class,
        outer: ObjectId,
    ) -> Result<Link> {
        let name = self.saved_name(entry)?.map(check_saved_name).transpose()?.filter(|&name| {
            staging.heap.child(outer, name).is_none()
                && (entry.outer.is_some() || staging.heap.may_bring_name(outer, class, name))
        });
        let id = self.make(staging, class, outer, name)?;
        if name.is_some() {
            staging.heap.init_key_from_name(id);
        }
        Ok(Link::Object(id, class))
    }

    /// Places an object in its Outer from the file, or finds the live one that it is loaded into.
    /// The keys of unnamed objects count on from `unnamed`.
    fn place_child(
        &mut self,
        staging: &mut Staging<'_>,
        object: u32,
        class: &'static Class,
        outer: ObjectId,
        unnamed: SubobjectKey,
    ) -> Result<Link> {
        let name = self.own_name(staging.heap, object, outer)?.map(check_saved_name).transpose()?;
        let by_number = SubobjectKey::from_bits(unnamed.to_bits().wrapping_add(object.into()));
        let stored = self.document.table().detail(object as usize).key;
        let mut key =
            stored.or(name.map(|it| SubobjectKey::from_name(it.as_str()))).unwrap_or(by_number);
        let is_in_live = self.existing.contains(&outer);
        if is_in_live && self.has_keys {
            return self.place_by_key(staging, class, outer, name, key);
        }
        let live =
            name.filter(|_| is_in_live).and_then(|it| self.live_child(staging.heap, outer, it));
        if let Some(live) = live {
            let heap = &mut *staging.heap;
            // Outside packages, renaming a child takes it out of the load's reach.
            let is_meant = self.needs_names || heap.raw_name(live) == name;
            let fits = is_meant && heap.resolve(live) == Some(class);
            key = heap.raw_key(live);
            if !fits || heap.stored_name(live) != name.map(ObjectName::Interned) {
                staging.displaced.push(Displaced::of(heap, live));
                if is_meant {
                    heap.place(live, outer, name.filter(|_| fits));
                }
            }
            if fits {
                self.existing.insert(live);
                return Ok(Link::Object(live, class));
            }
        }
        name.map_or(Ok(()), |name| staging.heap.check_name_is_free(outer, name, ObjectId::NULL))?;
        let id = self.make(staging, class, outer, name)?;
        match live {
            Some(_) => staging.heap.take_key(id, key),
            // A person may have copied an entry, key and all.
            None if is_in_live || self.has_keys || stored.is_some() => {
                staging.heap.init_key_if_free(id, key)
            }
            None => staging.heap.init_key(id, key),
        }
        Ok(Link::Object(id, class))
    }

    /// Places an object of a package in a live Outer. It is the child with its key, or else the one
    /// with its name, unless the file has that one's key too.
    fn place_by_key(
        &mut self,
        staging: &mut Staging<'_>,
        class: &'static Class,
        outer: ObjectId,
        name: Option<Name>,
        key: SubobjectKey,
    ) -> Result<Link> {
        let (heap, table) = (&mut *staging.heap, self.document.table());
        let keys = || (0..table.objects.len()).filter_map(|object| table.key_of(object)).collect();
        let is_unclaimed = |it: &ObjectId| !self.existing.contains(it) && !self.joined.contains(it);
        let same_name = name.and_then(|name| heap.child(outer, name)).filter(is_unclaimed);
        let is_unknown =
            |&it: &ObjectId| !self.name_keys.get_or_init(keys).contains(&heap.raw_key(it));
        let holder = heap.keyed_child(outer, key);
        let old = holder.filter(is_unclaimed).or_else(|| same_name.filter(is_unknown));
        let is_key_free = holder.is_none_or(|it| is_unclaimed(&it));
        let live = old.filter(|&it| heap.resolve(it) == Some(class));
        if let Some(same_name) = same_name.filter(|&it| Some(it) != live) {
            staging.displaced.push(Displaced::of(heap, same_name));
            heap.place(same_name, outer, None);
        }
        name.map_or(Ok(()), |it| heap.check_name_is_free(outer, it, live.unwrap_or_default()))?;
        let is_in_place =
            |it| heap.raw_key(it) == key && heap.stored_name(it) == name.map(ObjectName::Interned);
        if let Some(live) = live.filter(|&it| is_in_place(it)) {
            self.existing.insert(live);
            return Ok(Link::Object(live, class));
        }
        staging.displaced.extend(old.map(|old| Displaced::of(heap, old)));
        let id = match live {
            Some(live) => {
                heap.place(live, outer, name);
                self.existing.insert(live);
                live
            }
            None => self.make(staging, class, outer, name)?,
        };
        // The instances of an inline object follow the change of its owner.
        let is_inline = |old: &ObjectId| staging.heap.inline_in(outer).contains(old);
        self.replaced.extend(old.filter(|old| *old != id && !is_inline(old)).map(|old| (old, id)));
        if is_key_free {
            staging.heap.take_key(id, key);
        }
        Ok(Link::Object(id, class))
    }

    /// The child of a live Outer that the file means by `name`: the one that has that name, or else
    /// its key, if the file does not know that child by the name that it has now.
    fn live_child(&self, heap: &Heap, outer: ObjectId, name: Name) -> Option<ObjectId> {
        let table = self.document.table();
        let name_keys = || {
            let names = table.objects.iter().filter_map(|it| it.name);
            names.map(|name| SubobjectKey::from_name(&table.strings[name])).collect()
        };
        let renamed = || {
            let child = heap.keyed_child(outer, SubobjectKey::from_name(name.as_str()))?;
            let now = SubobjectKey::from_name(&heap.stored_name(child)?.text());
            (!self.name_keys.get_or_init(name_keys).contains(&now)).then_some(child)
        };
        let child = heap.child(outer, name).or_else(renamed);
        child.filter(|it| !self.existing.contains(it) && !self.joined.contains(it))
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
        if name.is_some() {
            heap.place(id, outer, name);
            self.joined.extend(self.existing.contains(&outer).then_some(id));
        }
        Ok(id)
    }
}
