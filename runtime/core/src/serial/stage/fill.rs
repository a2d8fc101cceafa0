//! The second step of staging: reading each object's values.

use foldhash::HashSet;

use super::link::Unlinked;
use super::migrate::Unmigrated;
use super::{Bodies, File};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Heap, Override};
use crate::reflect::{
    Class, Copying, Numbering, Object, ObjectId, UClass, Value, ValueMut, ValueRef,
};
use crate::serial::layout::{Filter, Layout};
use crate::serial::loader::{Access, Found, Link, Loader};
use crate::serial::node::{Node, excerpt, key};
use crate::serial::table::{Omitted, package_part};
use crate::serial::unknown::UnknownObject;

/// What the objects of one class and archetype start from.
struct Start {
    class: &'static Class,
    archetype: ObjectId,
    is_template: bool,
    /// The archetype's properties are not those of the Rust default.
    differs: bool,
    holds_handles: bool,
    /// A default value. It is filled while the heap is only read, and then changes places with the
    /// object's own default value, so one serves every object.
    buffer: Value,
}

impl Start {
    fn new(heap: &mut Heap, class: &'static Class, template: Option<ObjectId>) -> Result<Self> {
        if let Some(template) = template {
            let found = heap.resolve(template).ok_or_else(|| heap.invalid_handle(template));
            found
                .and_then(|found| class.expect_a(found))
                .map_err(|error| error.context("the template cannot be used"))?;
        }
        let defaults = heap.default_object_of(class).into();
        let mut start = Self {
            class,
            archetype: template.unwrap_or(defaults),
            is_template: template.is_some(),
            differs: true,
            holds_handles: false,
            buffer: Value::default_of(class.ty()),
        };
        let mut values = Value::default_of(class.ty());
        start.apply(heap, values.as_mut())?;
        start.differs = values != start.buffer;
        heap.for_each_target(values.as_ref(), &mut |_, _| start.holds_handles = true);
        Ok(start)
    }

    /// Gives a default value the archetype's properties.
    fn apply(&self, heap: &Heap, mut into: ValueMut<'_>) -> Result<()> {
        let defaults = heap.existing_default_object(self.class).and_then(|id| heap.object(id));
        defaults.map_or(Ok(()), |defaults| into.copy_fields(defaults, Copying::Properties))?;
        let template = heap.object(self.archetype).filter(|_| self.is_template);
        let mode = heap.copying_from(self.archetype);
        template.map_or(Ok(()), |template| into.copy_fields(template, mode))
    }
}

/// Gives each saved property of `into` the value that it has in `from`.
fn reset(mut into: ValueMut<'_>, from: ValueRef<'_>, filter: Filter) -> Result<()> {
    let Some(body) = into.ty().as_struct() else { return into.copy_from(from) };
    let mut fields = Layout::of(body).fields(filter).iter();
    fields.try_for_each(|field| {
        reset(field.place.of_mut(into.reborrow()), field.place.of(from), filter)
    })
}

impl File<'_> {
    /// Whether one of its templates lies in another file of the load that has no values yet.
    pub(super) fn waits_for(&self, heap: &Heap, unfilled: &HashSet<ObjectId>) -> bool {
        let table = self.document.table();
        table.sorts.iter().filter_map(|sort| sort.template).any(|path| {
            let template =
                heap.find::<Object>(self.loader.redirects.object_path(&table.strings[path]));
            let package =
                template.and_then(|template| heap.package_of(template)).map(ObjectId::from);
            package.is_some_and(|package| package != self.root_id() && unfilled.contains(&package))
        })
    }

    /// Whether it refers to an object that another file of the load may be yet to inherit.
    pub(super) fn needs_inherited(&self, heap: &Heap, packages: &HashSet<ObjectId>) -> bool {
        let table = self.document.table();
        let templates = table.sorts.iter().filter_map(|sort| Some((sort.template?, true)));
        table.imports.iter().map(|&path| (path, false)).chain(templates).any(
            |(path, is_template)| {
                let path = self.loader.redirects.object_path(&table.strings[path]);
                let package = heap.find::<Object>(package_part(&path)).map(ObjectId::from);
                package.is_some_and(|it| it != self.root_id() && packages.contains(&it))
                    && (is_template || heap.find::<Object>(&*path).is_none())
            },
        )
    }

    pub(super) fn template_of(
        &self,
        loader: &mut Loader<'_>,
        object: usize,
    ) -> Result<Option<ObjectId>> {
        let table = self.document.table();
        let given = self.options.template.filter(|_| self.root == Some(object as u32));
        let (None, Some(path)) = (given, table.sort_of(object).template) else { return Ok(given) };
        let path = self.loader.redirects.object_path(&table.strings[path]);
        let message = match loader.find_outside(&path)? {
            Some(template) => return Ok(Some(template)),
            None if path.is_empty() => "a template that has no lasting path".to_owned(),
            None => format!("`{}`, which was not found", excerpt(&path)),
        };
        let message = format!(
            "the values are a delta against {message}; supply it with `LoadOptions::template`"
        );
        Err(Error::new(ErrorKind::NotFound, message))
    }

    pub(super) fn with_heap<R>(
        &mut self,
        heap: &mut Heap,
        work: impl FnOnce(&mut Self, &mut Loader<'_>) -> R,
    ) -> R {
        let idle = Loader::new(self.options, self.loader.redirects, Access::None);
        let result;
        (self.loader, result) =
            std::mem::replace(&mut self.loader, idle).lend(heap, |loader| work(self, loader));
        result
    }

    pub(super) fn fill_objects(&mut self, heap: &mut Heap) -> Result<()> {
        let _numbering = Numbering::begin();
        self.with_heap(heap, |this, loader| {
            let document = this.document;
            let (table, mut bodies) = (document.table(), document.bodies());
            // One for each sort, and the last for the root, whose class and template may be its own.
            let mut starts: Vec<Option<Start>> = (0..=table.sorts.len()).map(|_| None).collect();
            // What a save game leaves out of a default subobject is for its owner's class to say.
            let is_save_game = table.omitted == Omitted::SAVE_GAME;
            let archetypes = this.find_archetypes(loader);
            for (object, entry) in table.objects.iter().enumerate() {
                let Link::Object(id, class) = loader.links[object] else { continue };
                if class == UnknownObject::CLASS && document.has_trees() {
                    this.unknown.push((id, loader.keep_object(document, object)?));
                    continue;
                }
                let is_root = this.root == Some(object as u32);
                loader.saved_as = this
                    .root_saved_as
                    .filter(|_| is_root)
                    .or(this.new_classes.get(&(object as u32)).copied().flatten())
                    .map(|class| &**class);
                let archetype = (is_save_game && !is_root && entry.name.is_some())
                    .then(|| loader.heap_mut().subobject_archetype(id))
                    .flatten();
                let archetype = archetypes.get(object).copied().flatten().or(archetype);
                let mut own = None;
                let start = match archetype {
                    Some(_) => &mut own,
                    None if this.new_classes.contains_key(&(object as u32)) => &mut own,
                    None if is_root => &mut starts[table.sorts.len()],
                    None => &mut starts[entry.sort as usize],
                };
                let mark = loader.notes.mark();
                let filled = match start {
                    Some(start) => Ok(start),
                    None => {
                        this.start(loader, object, class, archetype).map(|new| start.insert(new))
                    }
                };
                let filled =
                    filled.and_then(|start| this.fill(loader, &mut *bodies, object, id, start));
                if filled.is_err() || loader.notes.mark() != mark {
                    let path = loader.heap_mut().path_of(id);
                    loader.notes.locate(mark, filled, |error| error.in_object(&path))?;
                    loader.budget.allocate(loader.notes.mark() - mark, path.len())?;
                }
            }
            Ok(())
        })
    }

    fn start(
        &self,
        loader: &mut Loader<'_>,
        object: usize,
        class: &'static Class,
        archetype: Option<ObjectId>,
    ) -> Result<Start> {
        loader.budget.allocate(2, class.ty().layout().size())?;
        let template = self.template_of(loader, object)?.or(archetype);
        Start::new(loader.heap_mut(), class, template)
    }

    /// The values that an object starts from, unless they are the Rust default.
    fn first_values(
        &self,
        heap: &Heap,
        live: Option<ObjectId>,
        resets: bool,
        start: &Start,
    ) -> Result<Value> {
        let mut archetype = Value::default_of(start.class.ty());
        start.apply(heap, archetype.as_mut())?;
        let Some(mut values) = live.and_then(|id| heap.object(id)).map(Value::from) else {
            return Ok(archetype);
        };
        if resets {
            let save_game = self.document.table().omitted.contains(Omitted::SAVE_GAME);
            reset(values.as_mut(), archetype.as_ref(), Filter { text: false, save_game })?;
        }
        Ok(values)
    }

    #[inline]
    fn fill(
        &mut self,
        loader: &mut Loader<'_>,
        bodies: &mut dyn Bodies,
        object: usize,
        id: ObjectId,
        start: &mut Start,
    ) -> Result<()> {
        let is_linked = self.has_keys && self.document.table().detail(object).base.is_some();
        let is_delta = is_linked || self.document.table().omitted.contains(Omitted::DELTA);
        let is_live = !self.existing.is_empty() && self.existing.contains(&id);
        let resets = !is_live || is_delta || self.options.reset_missing;
        let first = || self.first_values(loader.heap_mut(), is_live.then_some(id), resets, start);
        let mut own = (start.differs || is_live).then(first).transpose()?;
        let values = own.as_mut().unwrap_or(&mut start.buffer);
        let record =
            is_linked.then(|| self.document.tree(object, &mut loader.budget)).transpose()?;
        let scopes = match &record {
            Some(Node::Record(saved)) => loader.scopes(start.class, saved)?,
            _ => Vec::new(),
        };
        let (losses, migrations) = (loader.notes.losses, loader.hooks.count);
        loader.is_in_overrides = is_linked;
        let mut read = |loader: &mut Loader<'_>| match &record {
            Some(record) => loader.assign(record, values.as_mut()).map(drop),
            None => bodies.read(Some(object), values.as_mut(), loader).map(drop),
        };
        // Where hooks must wait for the base, so do the notes.
        let read = if scopes.is_empty() { read(loader) } else { loader.aside(&mut read).map(drop) };
        loader.is_in_overrides = false;
        read?;
        if loader.hooks.count != migrations && loader.is_package {
            self.keep_old_record(loader, (object, id))?;
        }
        let has_losses = loader.notes.losses.since(losses).all > 0;
        self.keep_unplaced(loader, (object, id), values.as_ref(), is_live, resets)?;
        self.marks.extend(loader.marks.drain(..).map(|path| (id, path)));
        if let Some(record) = record {
            let (overrides, _) =
                loader.overrides(&record, start.archetype, values.as_ref(), has_losses)?;
            let has_fallback = record.field(key::INHERITED).is_some();
            let unmigrated =
                (!scopes.is_empty()).then_some(Unmigrated { scopes, saved_as: loader.saved_as });
            self.unlinked
                .insert(object as u32, Unlinked { id, overrides, has_fallback, unmigrated });
            self.linked.extend(start.holds_handles.then_some((id, start.archetype)));
        } else if is_delta {
            let overridden = self.overridden(loader, object, values.as_ref(), start.archetype)?;
            self.overrides.extend((is_live || !overridden.is_empty()).then_some((id, overridden)));
        }
        if resets && !is_linked && (start.is_template || start.holds_handles) {
            self.instances.push((id, start.archetype, start.holds_handles));
        }
        if !is_live {
            return loader
                .heap_mut()
                .object_mut(id)
                .expect("it was just staged")
                .swap(values.as_mut());
        }
        self.updates.extend(own.map(|values| (id, values)));
        Ok(())
    }

    /// The properties that a delta gives although they equal the archetype's.
    fn overridden(
        &self,
        loader: &mut Loader<'_>,
        object: usize,
        values: ValueRef<'_>,
        archetype: ObjectId,
    ) -> Result<Vec<Override>> {
        let values = values.as_struct().expect("an object's values are a struct");
        let (body, mut names) = (values.struct_type(), Vec::new());
        for name in self.document.given(object)? {
            if let Found::Property(index) =
                loader.find_field(body.ty(), body.properties(), &name)?
            {
                let property = &body.properties()[index];
                let inherited = loader
                    .heap_mut()
                    .object(archetype)
                    .and_then(|it| it.as_struct()?.get(property));
                names.extend(
                    (values.get(property) == inherited).then(|| Override::whole(&[property])),
                );
            }
        }
        Ok(names)
    }

    pub(super) fn fill_root(&mut self, heap: &mut Heap, into: ValueMut<'_>) -> Result<()> {
        let _numbering = Numbering::begin();
        self.with_heap(heap, |this, loader| {
            let fitted = this.document.bodies().read(None, into, loader);
            loader.expect_fit(fitted)
        })
    }

    /// Reports each skipped object that no note names yet.
    pub(super) fn report_unreached(&mut self) -> Result<()> {
        // Those of a plain value have no owner to stay with.
        self.loader.notes.settle(false);
        let are_held = self.hold_unreached();
        for skipped in 0..self.loader.skipped.len() {
            if !self.loader.skipped[skipped].reported {
                self.loader.report_skipped(skipped)?;
            }
        }
        self.loader.notes.settle(are_held);
        self.document.report_skipped(&mut self.loader)
    }
}
