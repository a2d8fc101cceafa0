//! The graph walk: which objects a save holds, and in what order. Every format uses it.
//!
//! Objects wait in a queue, so the length of a chain never reaches the stack.

mod fingerprint;
mod game;
pub(crate) mod in_play;
mod links;
mod memory;
mod numbers;
mod order;
mod owned;
mod reach;
mod table;
mod unknown;
mod visit;

use std::collections::VecDeque;

use foldhash::HashMap;

use super::layout::Filter;
use super::overrides::Baseline;
use super::table::Omitted;
use super::{Format, Limits, SaveOptions};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::{Heap, ObjectFlags};
use crate::reflect::{Class, ClassFlags, Hold, Numbering, ObjectId, ValueRef};
use fingerprint::Fingerprints;
use numbers::Numbers;
pub(crate) use order::Pair;
use unknown::SavedUnknown;
use visit::Visitor;

/// How a reference is written.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Null,
    /// A place in [`Graph::objects`].
    Object(u32),
    /// The path of an object in another package.
    Path(String),
}

/// The objects of one save.
pub(crate) struct Graph<'h> {
    heap: Option<&'h Heap>,
    pub(crate) filter: Filter,
    pub(crate) limits: Limits,
    pub(crate) omitted: Omitted,
    template: Option<ObjectId>,
    /// Each object with its class, in the order of the file.
    pub(crate) objects: Vec<(ObjectId, &'static Class)>,
    /// The targets of the strong references that go by path. They may repeat.
    pub(crate) imports: Vec<ObjectId>,
    pub(crate) unknown: SavedUnknown,
    links: links::Links,
    numbers: Numbers,
    /// The root's package; null for the transient one.
    home: ObjectId,
    /// Whether the first object is what is saved, and not just something that a value points at.
    pub(crate) rooted: bool,
    /// Whether every object that is not owned goes by path, as on the clipboard.
    shares: bool,
    /// Whether it is [of a game](Self::of_game).
    is_game: bool,
    /// In a game, the entries that dead handles stand for.
    pub(crate) absent: HashMap<ObjectId, u32>,
    /// In the save game of a plain object, the paths that they stand for, once one is met.
    absent_paths: std::cell::OnceCell<HashMap<ObjectId, String>>,
    /// Lasts until the file of a heap's save is written.
    numbering: Option<Numbering>,
    /// What [`count_parts`](Self::count_parts) has counted.
    large_bytes: std::cell::Cell<usize>,
}

pub(super) fn is_saved(class: &Class) -> bool {
    !class.flags().intersects(ClassFlags::TRANSIENT | ClassFlags::DEPRECATED)
}

/// The object and then each of its Outers, short of the transient package.
fn outers(heap: &Heap, id: ObjectId) -> impl Iterator<Item = ObjectId> {
    std::iter::successors(Some(id), |&id| Some(heap.raw_outer(id)).filter(|outer| !outer.is_null()))
}

/// The named package that `top`, which has no Outer, is; or else null.
fn as_package(heap: &Heap, top: ObjectId) -> ObjectId {
    if heap.flags(top).contains(ObjectFlags::PACKAGE) { top } else { ObjectId::NULL }
}

fn package_of(heap: &Heap, id: ObjectId) -> ObjectId {
    as_package(heap, outers(heap, id).last().unwrap_or(id))
}

impl<'h> Graph<'h> {
    /// The graph of a plain value that is saved with no heap.
    pub(crate) fn empty(options: &SaveOptions) -> Self {
        let (text, omitted) = (options.format == Format::Text, options.omitted);
        Self {
            heap: None,
            filter: Filter { text, save_game: omitted.contains(Omitted::SAVE_GAME) },
            limits: options.limits,
            omitted,
            template: options.template,
            objects: Vec::new(),
            imports: Vec::new(),
            unknown: SavedUnknown::default(),
            links: links::Links::new(options.format),
            numbers: Numbers::default(),
            home: ObjectId::NULL,
            rooted: false,
            shares: false,
            is_game: false,
            absent: HashMap::default(),
            absent_paths: std::cell::OnceCell::new(),
            numbering: None,
            large_bytes: 0.into(),
        }
    }

    /// The class of `root`, if it can be saved.
    fn check_root(heap: &Heap, root: ObjectId) -> Result<&'static Class> {
        let class = heap.resolve(root).ok_or_else(|| heap.invalid_handle(root))?;
        if !is_saved(class) || root == heap.transient {
            let message = format!(
                "this `{class}` is transient or deprecated, so it is never saved; save another \
                 object, or remove the specifier from its class"
            );
            return Err(Error::new(ErrorKind::NotAllowed, message).in_object(heap.path_of(root)));
        }
        Ok(class)
    }

    /// `root` and all that it strongly reaches.
    pub(crate) fn of_object(heap: &'h Heap, root: ObjectId, options: &SaveOptions) -> Result<Self> {
        let class = Self::check_root(heap, root)?;
        if let Some(template) = options.template {
            let found = heap.resolve(template).ok_or_else(|| heap.invalid_handle(template));
            let fits = found.and_then(|found| class.expect_a(found));
            fits.map_err(|error| error.context("the template cannot be used"))?;
        }
        let home = package_of(heap, root);
        let mut graph = Self { heap: Some(heap), home, rooted: true, ..Self::empty(options) };
        graph.add(root, class);
        Walk::new(graph, heap, options).run(None)
    }

    /// All that a plain value strongly reaches.
    pub(crate) fn of_value(
        heap: &'h Heap,
        value: ValueRef<'h>,
        options: &SaveOptions,
    ) -> Result<Self> {
        Walk::new(Self { heap: Some(heap), ..Self::empty(options) }, heap, options).run(Some(value))
    }

    #[inline]
    pub(crate) fn add(&mut self, id: ObjectId, class: &'static Class) {
        self.numbers.set(id, self.objects.len() as u32);
        self.objects.push((id, class));
    }

    /// The place of an object in the file.
    #[inline]
    pub(crate) fn number(&self, id: ObjectId) -> Option<u32> {
        let number = self.numbers.get(id)?;
        (self.objects.get(number as usize)?.0 == id).then_some(number)
    }

    fn heap(&self) -> &'h Heap {
        self.heap.expect("a graph with objects has a heap")
    }

    /// The fields of an object of the file.
    #[inline]
    pub(crate) fn values(&self, object: usize) -> ValueRef<'h> {
        self.heap().object(self.objects[object].0).expect("the heap is borrowed")
    }

    /// Names an object of the file in an error.
    pub(crate) fn blame(&self, object: usize, error: Error) -> Error {
        let Some(&(id, _)) = self.objects.get(object) else { return error };
        error.in_object(self.heap().path_of(id))
    }

    /// The template of an object of the file.
    fn template_of(&self, object: usize) -> Option<ObjectId> {
        self.template.filter(|_| self.rooted && object == 0)
    }

    /// In a delta that is no package, the default subobject that one of the file's stands for.
    fn subobject_archetype(&self, object: usize) -> Option<ObjectId> {
        /// Classes nest less deeply, and a chain of objects that only have such keys may be long.
        const DEEPEST: usize = 32;
        if !self.omitted.contains(Omitted::DELTA) || self.filter.text || self.is_package() {
            return None;
        }
        let (heap, mut top, mut keys) = (self.heap(), object, Vec::new());
        while let Some(owner) =
            heap.owner_of_subobject(self.objects[top].0).and_then(|it| self.number(it))
            && !(self.rooted && top == 0)
        {
            keys.push((heap.raw_key(self.objects[top].0), self.objects[top].1));
            top = Some(owner as usize).filter(|_| keys.len() < DEEPEST)?;
        }
        let start =
            self.template_of(top).or_else(|| heap.existing_default_object(self.objects[top].1));
        keys.into_iter().try_rfold(start.filter(|_| top != object)?, |outer, (key, class)| {
            heap.keyed_child(outer, key)
                .filter(|&it| class.is_a(heap.class_of(it)) && self.number(it).is_none())
        })
    }

    /// What an object's values are compared with, if it is a delta or a link.
    #[inline]
    pub(crate) fn baseline(&self, object: usize) -> Option<Baseline<'_>> {
        match self.link(object) {
            Some(link) => Some(Baseline::of_link(&link.overrides)),
            None => self.delta_baseline(object),
        }
    }

    #[inline]
    fn delta_baseline(&self, object: usize) -> Option<Baseline<'h>> {
        let (id, class) = self.objects[object];
        let template = || self.template_of(object).or_else(|| self.subobject_archetype(object));
        let delta = self.omitted.contains(Omitted::DELTA);
        delta.then(|| Baseline::of(self.heap(), id, class, template()))
    }

    /// Whether an object that is not the root, and lies in `package`, goes by path.
    fn is_foreign(&self, id: ObjectId, package: ObjectId) -> bool {
        let fixed = ObjectFlags::PACKAGE | ObjectFlags::DEFAULT_OBJECT;
        self.shares
            || self.heap().flags(id).intersects(fixed)
            || !(package.is_null() || package == self.home)
    }

    /// How to write a reference. A weak one is null unless its target is saved or has a lasting path.
    #[inline]
    pub(crate) fn target(&self, id: ObjectId, weak: bool) -> Result<Target> {
        if id.is_null() {
            return Ok(Target::Null);
        }
        self.number(id).map_or_else(|| self.outside(id, weak), |number| Ok(Target::Object(number)))
    }

    /// A package goes on naming what it imports from one that has been unloaded.
    fn unloaded_path(&self, id: ObjectId) -> Option<&'h str> {
        self.heap.filter(|_| !self.home.is_null())?.unloaded_path(id)
    }

    fn outside(&self, id: ObjectId, weak: bool) -> Result<Target> {
        let Some(heap) = self.heap else {
            let message = "only a heap can save a reference to an object; use `heap.save_value`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        if let Some(&entry) = self.absent.get(&id) {
            return Ok(Target::Object(entry));
        }
        if let Some(path) = self.unloaded_path(id) {
            return Ok(Target::Path(path.to_owned()));
        }
        if let Some(path) = self.path_in_play(id) {
            return Ok(Target::Path(path));
        }
        if !heap.resolve(id).is_some_and(|class| self.shares || is_saved(class)) {
            return Ok(Target::Null);
        }
        let package = package_of(heap, id);
        if self.is_foreign(id, package) || (weak && !package.is_null()) {
            return Ok(Target::Path(heap.path_of(id)));
        }
        if weak || self.is_game {
            return Ok(Target::Null);
        }
        let message = "an adapter gave a reference that it did not give a moment ago; make its \
                       `to_repr` depend on the value alone";
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// Whether this is the file of a package, which stores keys. Object text never does.
    pub(crate) fn is_package(&self) -> bool {
        self.rooted && self.objects[0].0 == self.home && !self.filter.text
    }
}

/// Who holds the references that are being visited: an object's number, or `None` for a plain value.
type Holder = Option<u32>;

/// Entries whose keys hold references. They have no order of their own, so they wait until all that
/// has one is numbered.
struct Waiting<'h> {
    entries: Vec<Pair<'h>>,
    holder: Holder,
    hold: Hold,
    depth: usize,
    /// They have been sent to the back of the queue once already.
    postponed: bool,
}

struct Walk<'h> {
    graph: Graph<'h>,
    heap: &'h Heap,
    holder: Holder,
    /// How many objects have been visited, and how many have had their Outers looked at.
    visited: usize,
    placed: usize,
    waiting: VecDeque<Waiting<'h>>,
    fingerprints: Fingerprints,
    /// The package of each Outer that has been climbed through.
    packages: HashMap<ObjectId, ObjectId>,
    /// Objects that were found to have no Outer in the file.
    orphans: foldhash::HashSet<ObjectId>,
    /// The last class met that is saved, since neighbours tend to share one.
    saved_class: Option<&'static Class>,
    ownership: Option<owned::Ownership>,
    /// Objects may be written as links. A save game has only some of their overrides.
    has_links: bool,
}

impl<'h> Walk<'h> {
    fn new(mut graph: Graph<'h>, heap: &'h Heap, options: &SaveOptions) -> Self {
        graph.numbering = Some(Numbering::begin());
        Self {
            has_links: graph.is_package() && !graph.filter.save_game,
            graph,
            heap,
            holder: None,
            visited: 0,
            placed: 0,
            waiting: VecDeque::new(),
            fingerprints: Fingerprints::default(),
            packages: HashMap::default(),
            orphans: foldhash::HashSet::default(),
            saved_class: None,
            ownership: options.only_owned.then(owned::Ownership::default),
        }
    }

    fn run(mut self, value: Option<ValueRef<'h>>) -> Result<Graph<'h>> {
        if let Some(value) = value {
            self.visit(value, Hold::Strong, 0)?;
        }
        loop {
            self.drain()?;
            if let Some(waiting) = self.waiting.pop_front() {
                self.resume(waiting)?;
            } else if self.placed < self.graph.objects.len() {
                self.add_outers();
            } else if !self.meet_weak_targets() {
                break;
            }
        }
        self.ownership.map_or(Ok(()), |ownership| ownership.check(&self.graph, value))?;
        Ok(self.graph)
    }

    /// Visits every object in the queue, and all that those reach in a known order.
    fn drain(&mut self) -> Result<()> {
        while self.visited < self.graph.objects.len() {
            let object = self.visited;
            (self.holder, self.visited) = (Some(object as u32), object + 1);
            let visited =
                match self.has_links.then(|| self.visit_link(self.graph.objects[object].0)) {
                    None | Some(Ok(false)) => self
                        .visit_object(self.graph.values(object), self.graph.delta_baseline(object)),
                    Some(visited) => visited.map(drop),
                };
            visited.map_err(|error| self.graph.blame(object, error))?;
            if let Some(unknown) = self.heap.unknown(self.graph.objects[object].0) {
                self.visit_unknown(object, unknown)?;
            }
        }
        Ok(())
    }

    fn resume(&mut self, mut waiting: Waiting<'h>) -> Result<()> {
        let mut later = Vec::new();
        for group in self.fingerprints.sort(&self.graph, std::mem::take(&mut waiting.entries)) {
            // What is numbered meanwhile may tell them apart.
            if group.len() > 1 && !waiting.postponed {
                later.extend(group);
                continue;
            }
            for (key, value) in group {
                self.holder = waiting.holder;
                self.visit(key, waiting.hold, waiting.depth)?;
                self.visit(value, waiting.hold, waiting.depth)?;
                self.drain()?;
            }
        }
        if !later.is_empty() {
            self.waiting.push_back(Waiting { entries: later, postponed: true, ..waiting });
        }
        Ok(())
    }

    /// Adds the Outers that link a saved object to a saved ancestor, or that `within` demands.
    fn add_outers(&mut self) {
        let heap = self.heap;
        for object in std::mem::replace(&mut self.placed, self.graph.objects.len())..self.placed {
            let (id, class) = self.graph.objects[object];
            let outer = heap.raw_outer(id);
            if outer.is_null() || self.graph.number(outer).is_some() {
                continue;
            }
            let is_open =
                |id: &ObjectId| self.graph.number(*id).is_none() && !self.orphans.contains(id);
            let between: Vec<_> = outers(heap, outer).take_while(is_open).collect();
            let above = between.last().map_or(outer, |top| heap.raw_outer(*top));
            self.holder = Some(object as u32);
            if self.graph.number(above).is_some() {
                between.into_iter().for_each(|id| self.meet_held(id, Hold::Strong));
                continue;
            }
            self.orphans.extend(between);
            if class.within().is_some() && !(self.graph.rooted && object == 0) {
                self.meet(outer);
            }
        }
    }

    fn package_of(&mut self, id: ObjectId) -> ObjectId {
        let outer = self.heap.raw_outer(id);
        if outer.is_null() {
            return ObjectId::NULL;
        }
        let climbed = outers(self.heap, outer).take_while(|id| !self.packages.contains_key(id));
        let climbed: Vec<_> = climbed.collect();
        let top = climbed.last().copied();
        let known = self.packages.get(&top.map_or(outer, |top| self.heap.raw_outer(top))).copied();
        let package = known.unwrap_or_else(|| as_package(self.heap, top.unwrap_or(outer)));
        self.packages.extend(climbed.into_iter().map(|id| (id, package)));
        package
    }

    /// Queues the target of a strong reference, if it belongs in the file and is new.
    fn meet(&mut self, id: ObjectId) {
        if id.is_null() || self.graph.number(id).is_some() {
            return;
        }
        let Some(class) = self.heap.resolve(id) else { return };
        if self.saved_class != Some(class) && !is_saved(class) {
            return;
        }
        self.saved_class = Some(class);
        let package = self.package_of(id);
        if self.graph.is_foreign(id, package) {
            self.graph.imports.push(id);
        } else if self.graph.path_in_play(id).is_none() {
            if let Some(ownership) = &mut self.ownership {
                ownership.found(self.graph.objects.len(), self.holder);
            }
            self.graph.add(id, class);
        }
    }
}

impl<'h> Visitor<'h> for Walk<'h> {
    fn graph(&self) -> &Graph<'h> {
        &self.graph
    }

    #[inline]
    fn reference(&mut self, id: ObjectId, hold: Hold) -> Result<()> {
        self.meet_held(id, hold);
        if let (Some(ownership), Hold::Instanced) = (&mut self.ownership, hold) {
            self.graph.number(id).into_iter().for_each(|owned| ownership.owns(self.holder, owned));
        }
        Ok(())
    }

    fn unordered(&mut self, entries: Vec<Pair<'h>>, hold: Hold, depth: usize) -> Result<()> {
        self.fingerprints.note_members(&self.graph, &entries);
        self.waiting.push_back(Waiting {
            entries,
            holder: self.holder,
            hold,
            depth,
            postponed: false,
        });
        Ok(())
    }
}
