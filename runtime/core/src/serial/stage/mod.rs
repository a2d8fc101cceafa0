//! Loading objects: they are made and filled where nothing can see them, and then published whole.
//!
//! No hook and no collection runs while the heap is borrowed here, so a staged object is private
//! although it has a slot. A failure or a panic frees every one of them again.

mod archetypes;
mod fill;
mod imports;
mod keep;
mod link;
mod migrate;
mod place;
mod publish;
mod relink;
mod rollback;
mod unknown;

use std::cell::OnceCell;
use std::sync::Arc;

pub(crate) use archetypes::{Origin, subobject_property};
use foldhash::{HashMap, HashSet};
use imports::{Import, Imports};
use link::{Linker, NewClasses, Unlinked};

use super::limits::Budget;
use super::loader::{Access, Fitted, Loader};
use super::node::Node;
use super::table::Table;
use super::unknown::Unknown;
use super::{Archive, LoadOptions, Redirects, Report};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Extension, Heap, SubobjectKey};
use crate::name::Name;
use crate::reflect::{Class, ObjectId, Value, ValueMut};

/// A parsed file, in any format.
pub(crate) trait Document {
    fn table(&self) -> &Table;

    /// The object that the file is of, if its root value is a reference to one.
    fn root(&self) -> Result<Option<u32>>;

    fn bodies(&self) -> Box<dyn Bodies + '_>;

    /// Whether its values mean the same without their types, and so can be kept as unknown data.
    fn has_trees(&self) -> bool {
        false
    }

    /// The values of an object, if it [has trees](Self::has_trees).
    fn tree(&self, _object: usize, _budget: &mut Budget) -> Result<Node<'_>> {
        Ok(Node::Null)
    }

    fn as_archive(&self) -> Option<&Archive<'_>> {
        None
    }

    /// The names of the properties that a delta gives for an object.
    fn given(&self, _object: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The places that an object of text has marked as overridden, with commas between them.
    fn marks(&self, _object: usize) -> &str {
        ""
    }

    /// What an object of text is a delta against, if its table may not say.
    fn origin(&self, _object: usize) -> Option<Origin<'_>> {
        None
    }

    /// The name that an object has here, if it is a default subobject that the file calls otherwise.
    fn subobject_name(&self, _object: usize, _outer: &'static Class) -> Option<&'static str> {
        None
    }

    /// Whether a full path in the file never means one of its own objects, even if that takes the
    /// path. They may be loaded into the transient package.
    fn paths_lead_outside(&self, _is_transient: bool) -> bool {
        false
    }

    /// Reports the parts of the file that belong to no value.
    fn report_skipped(&self, _loader: &mut Loader<'_>) -> Result<()> {
        Ok(())
    }
}

/// Reads the values of a [`Document`].
pub(crate) trait Bodies {
    /// Reads the root value for `None`, and otherwise one object's values.
    fn read(
        &mut self,
        object: Option<usize>,
        into: ValueMut<'_>,
        loader: &mut Loader<'_>,
    ) -> Fitted;
}

/// Supplies the packages that files import.
pub(crate) trait Resolver: Send + Sync {
    /// The file of a package that is not resident, or `None` if there is no such package.
    fn open(&self, heap: &Heap, package: &str) -> Result<Option<Arc<Archive<'static>>>>;

    /// Says that a package from [`open`](Self::open) is published, and has run its hooks.
    fn loaded(&self, heap: &mut Heap, package: ObjectId, name: &str, report: &Report);

    /// Whether a package of this name can have a file.
    fn is_mounted(&self, heap: &Heap, package: &str) -> bool;

    /// The path by which files name `object`, if its package has been unloaded since.
    fn unloaded_path<'h>(&self, heap: &'h Heap, object: ObjectId) -> Option<&'h str>;
}

/// What every load of a heap uses.
#[derive(Default)]
struct Settings {
    redirects: Arc<Redirects>,
    resolver: Option<Arc<dyn Resolver>>,
}

impl Extension for Settings {
    const NAME: &'static str = "load settings";
}

/// What a load is for.
pub(crate) enum Goal<'a> {
    /// The file's root object, which must be of this class.
    Object(&'static Class),
    /// The file's root value, which is stored here on success.
    Value(ValueMut<'a>),
}

impl Goal<'_> {
    pub(crate) fn reborrow(&mut self) -> Goal<'_> {
        match self {
            Self::Object(class) => Goal::Object(class),
            Self::Value(value) => Goal::Value(value.reborrow()),
        }
    }
}

/// The changes to the heap so far, which are undone unless they are published.
struct Staging<'h> {
    heap: &'h mut Heap,
    made: Vec<ObjectId>,
    displaced: Vec<Displaced>,
}

/// The name and key that a live object had before the load changed them.
struct Displaced {
    id: ObjectId,
    name: Option<Name>,
    key: SubobjectKey,
}

impl Displaced {
    fn of(heap: &Heap, id: ObjectId) -> Self {
        Self { id, name: heap.raw_name(id), key: heap.raw_key(id) }
    }

    fn restore(&self, heap: &mut Heap) {
        heap.place(self.id, heap.raw_outer(self.id), self.name);
        heap.take_key(self.id, self.key);
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        self.made.iter().rev().for_each(|&id| self.heap.discard(id));
        self.displaced.iter().rev().for_each(|it| it.restore(self.heap));
    }
}

/// One file of a load.
struct File<'a> {
    document: &'a dyn Document,
    options: &'a LoadOptions,
    root: Option<u32>,
    /// The class that the file gives for its root, if that is loaded into an object of another.
    root_saved_as: Option<&'static Class>,
    /// Objects may land in a named package, where each has a name.
    needs_names: bool,
    /// The file says which key each object has.
    has_keys: bool,
    /// It is lent the heap only while this file's values are read.
    loader: Loader<'a>,
    /// The objects that were already live.
    existing: HashSet<ObjectId>,
    /// New objects with names inside those.
    joined: HashSet<ObjectId>,
    /// The keys of all objects of the file, found only if a live object has been renamed.
    name_keys: OnceCell<HashSet<SubobjectKey>>,
    /// New values for the live ones, which are stored only on publishing.
    updates: Vec<(ObjectId, Value)>,
    /// Objects with a template, or whose archetype holds references: each with that archetype, and
    /// whether it holds any.
    instances: Vec<(ObjectId, ObjectId, bool)>,
    overrides: Vec<(ObjectId, Vec<crate::heap::Override>)>,
    /// The places that are marked as overridden in objects with no base.
    marks: Vec<(ObjectId, String)>,
    /// By their numbers, the objects that are yet to get their inherited values.
    unlinked: HashMap<u32, Unlinked>,
    /// Those that have been so, and whose class default object holds references: each with that.
    linked: Vec<(ObjectId, ObjectId)>,
    /// The inherited children that the file leaves out, owners first.
    inherited: Vec<(ObjectId, &'static Class)>,
    /// Live objects, each with the object of another class that takes its place.
    replaced: Vec<(ObjectId, ObjectId)>,
    /// Objects of the file that stood for children which their base has lost.
    removed: Vec<ObjectId>,
    /// The objects that have taken another class from their templates, each with the file's if that is known.
    new_classes: HashMap<u32, Option<&'static Class>>,
    /// What is attached on publishing.
    unknown: Vec<(ObjectId, Unknown)>,
}

impl<'a> File<'a> {
    fn new(document: &'a dyn Document, options: &'a LoadOptions, redirects: &'a Redirects) -> Self {
        let (existing, joined, updates, instances, overrides) = Default::default();
        let loader = Loader::new(options, redirects, Access::None);
        Self {
            document,
            options,
            root: None,
            root_saved_as: None,
            needs_names: false,
            has_keys: false,
            loader,
            existing,
            joined,
            name_keys: OnceCell::new(),
            updates,
            instances,
            overrides,
            marks: Vec::new(),
            unlinked: HashMap::default(),
            linked: Vec::new(),
            inherited: Vec::new(),
            removed: Vec::new(),
            replaced: Vec::new(),
            new_classes: HashMap::default(),
            unknown: Vec::new(),
        }
    }

    fn root_id(&self) -> ObjectId {
        self.root
            .and_then(|root| self.loader.links[root as usize].object())
            .map_or(ObjectId::NULL, |root| root.0)
    }
}

/// Makes and fills the objects of every file, of which the first is the main one. It returns the
/// order of the files, or `None` if it has added to `classes` and must start again.
fn stage(
    staging: &mut Staging<'_>,
    files: &mut [File<'_>],
    class: Option<&'static Class>,
    value: Option<ValueMut<'_>>,
    classes: &mut NewClasses,
) -> Result<Option<Vec<usize>>> {
    let package = Some(<crate::heap::Package as crate::reflect::UClass>::CLASS);
    for (at, file) in files.iter_mut().enumerate() {
        let new_class = |object| classes.get(&(at, object)).copied();
        file.place_objects(staging, if at == 0 { class } else { package }, &new_class)?;
    }
    // A template must have its values before anything starts from them.
    let mut order = Vec::new();
    let has_bases =
        |file: &&File<'_>| file.document.table().details.iter().any(|it| it.base.is_some());
    let inheriting: HashSet<_> = files.iter().filter(has_bases).map(File::root_id).collect();
    let mut pending: Vec<usize> = (0..files.len()).rev().collect();
    while !pending.is_empty() {
        let unfilled: HashSet<_> = pending.iter().map(|&at| files[at].root_id()).collect();
        let (mut waiting, mut ready): (Vec<usize>, Vec<usize>) =
            pending.iter().partition(|&&at| files[at].waits_for(staging.heap, &unfilled));
        if ready.is_empty() {
            return Err(Error::new(
                ErrorKind::Corrupt,
                "the templates of these packages form a ring; save one in full",
            ));
        }
        // Linking is best left to the end, when all else is in place. But a reference needs its target.
        let needs = |at: usize, packages: &HashSet<_>| {
            !packages.is_empty() && files[at].needs_inherited(staging.heap, packages)
        };
        let later = &inheriting & &unfilled;
        let (held, free): (Vec<usize>, Vec<usize>) =
            ready.iter().partition(|&&at| needs(at, &later));
        if free.is_empty() {
            waiting.extend(ready.split_off(1));
        } else {
            waiting.extend(held);
            ready = free;
        }
        if ready.iter().any(|&at| needs(at, &inheriting)) {
            let live = files.iter().filter(|it| !it.existing.is_empty()).map(File::root_id);
            let unready = unfilled.iter().copied().chain(live).collect();
            let (heap, made) = (&mut *staging.heap, &mut staging.made);
            if (Linker { heap, files, made, previous: &mut Vec::new(), classes }).run(&unready)? {
                return Ok(None);
            }
        }
        ready.iter().try_for_each(|&at| files[at].fill_objects(staging.heap))?;
        order.extend(ready);
        pending = waiting;
    }
    value.map_or(Ok(()), |value| files[0].fill_root(staging.heap, value))?;
    files.iter_mut().try_for_each(File::report_unreached)?;
    Ok(Some(order))
}

impl Heap {
    /// The redirects that apply to every load into this heap.
    pub fn redirects_mut(&mut self) -> &mut Redirects {
        Arc::make_mut(&mut self.extension_mut::<Settings>().redirects)
    }

    /// The heap's redirects, with those of `options` on top.
    pub(crate) fn redirects_for(&self, options: &LoadOptions) -> Arc<Redirects> {
        let mut all =
            self.extension::<Settings>().map(|it| Arc::clone(&it.redirects)).unwrap_or_default();
        if !options.redirects.is_empty() {
            Arc::make_mut(&mut all).merge(&options.redirects);
        }
        all
    }

    /// Sets the resolver of loads that name none.
    pub(crate) fn set_resolver(&mut self, resolver: Arc<dyn Resolver>) {
        self.extension_mut::<Settings>().resolver = Some(resolver);
    }

    /// The path that a package's file has for an object whose own package is not loaded.
    pub(crate) fn unloaded_path(&self, object: ObjectId) -> Option<&str> {
        let resolver = || self.extension::<Settings>()?.resolver.as_ref();
        self.placeholder_path(object).or_else(|| resolver()?.unloaded_path(self, object))
    }

    /// The template of an object of the package `home`, if the file of that can link to it.
    pub(crate) fn saved_template(&self, object: ObjectId, home: ObjectId) -> Option<ObjectId> {
        let template = self.template_of(object).filter(|&it| !self.is_unlisted(it))?;
        let package = self.package_id(template);
        let resolver = self.extension::<Settings>().and_then(|it| it.resolver.as_ref());
        let is_saved = package == home
            || self.unloaded_path(template).is_some()
            || self.is_valid(package)
                && !self.is_unlisted(package)
                && resolver.is_some_and(|it| it.is_mounted(self, self.name_of(package).as_str()));
        (is_saved && super::walk::is_saved(self.class_of(template))).then_some(template)
    }

    /// Loads a file and the packages that it needs, all or none. The id is null for [`Goal::Value`].
    pub(crate) fn load_document(
        &mut self,
        document: &dyn Document,
        mut goal: Goal<'_>,
        options: &LoadOptions,
        resolver: Option<&dyn Resolver>,
    ) -> Result<(ObjectId, Report)> {
        let fallback = self.extension::<Settings>().and_then(|settings| settings.resolver.clone());
        let redirects = &*self.redirects_for(options);
        let resolver = resolver.or(fallback.as_deref());
        let mut imports =
            Imports { resolver, redirects, options, asked: HashSet::default(), found: Vec::new() };
        let (root, report) = self.defer_collection(|heap| {
            // A package that is being loaded is what imports of its own name mean.
            let table = document.table();
            let root = if let Goal::Object(_) = goal { document.root()? } else { None };
            let saved = table.objects.get(root.unwrap_or(0) as usize).and_then(|root| root.name);
            let saved = saved.map(|name| &table.strings[name]);
            if let Some(name) = options.name.map(Name::as_str).or(saved) {
                imports.asked.insert(name.to_lowercase());
            }
            imports.follow(heap, table.needs().into_iter().map(str::to_owned).collect())?;
            let mut classes = NewClasses::default();
            loop {
                let found = std::mem::take(&mut imports.found);
                let attempt = Attempt { document, options, redirects, imports: &found, resolver };
                let loaded = attempt.run(heap, &mut goal, &mut classes, &mut |heap, paths| {
                    imports.follow(heap, paths)
                })?;
                match loaded {
                    Some(loaded) => return Ok::<_, Error>(loaded),
                    None => {
                        let mut more = std::mem::replace(&mut imports.found, found);
                        imports.found.append(&mut more);
                    }
                }
            }
        })?;
        self.run_deferred_collection(|roots| match &goal {
            Goal::Object(_) => roots.add_id(root),
            Goal::Value(value) => roots.add_reflected(value.as_ref()),
        });
        Ok((root, report))
    }
}

/// One try at loading a set of files.
struct Attempt<'a> {
    document: &'a dyn Document,
    options: &'a LoadOptions,
    redirects: &'a Redirects,
    imports: &'a [Import],
    resolver: Option<&'a dyn Resolver>,
}

impl Attempt<'_> {
    /// Gives `None`, with nothing changed, if `finds_more` opens packages for paths that were wanted.
    ///
    /// That happens when a reference that was saved as soft is now hard: no table lists it. It also gives
    /// `None` if it has added to `classes`.
    fn run(
        &self,
        heap: &mut Heap,
        goal: &mut Goal<'_>,
        classes: &mut NewClasses,
        finds_more: &mut dyn FnMut(&mut Heap, Vec<String>) -> Result<bool>,
    ) -> Result<Option<(ObjectId, Report)>> {
        let mut files = vec![File::new(self.document, self.options, self.redirects)];
        for import in self.imports {
            files.push(File::new(&*import.archive, &import.options, self.redirects));
        }
        let (class, mut value) = match goal {
            Goal::Object(class) => (Some(*class), None),
            Goal::Value(value) => (None, Some(value.as_ref().to_value())),
        };
        let mut staging = Staging { heap, made: Vec::new(), displaced: Vec::new() };
        let staged =
            stage(&mut staging, &mut files, class, value.as_mut().map(Value::as_mut), classes);
        let mut wanted = Vec::new();
        files.iter_mut().for_each(|file| wanted.append(&mut file.loader.wanted));
        if finds_more(staging.heap, wanted)? {
            return Ok(None);
        }
        if !staged?.map_or(Ok(false), |order| staging.publish(&mut files, &order, classes))? {
            return Ok(None);
        }
        if let (Goal::Value(into), Some(value)) = (goal, value) {
            into.replace(value)?;
        }
        let mut results = files.into_iter().map(|file| (file.root_id(), file.loader.finish()));
        let main = results.next().expect("the main file is first");
        main.1.log();
        for ((package, report), import) in results.zip(self.imports) {
            report.log();
            self.resolver.expect("only a resolver opens imports").loaded(
                heap,
                package,
                &import.name,
                &report,
            );
        }
        Ok(Some(main))
    }
}
