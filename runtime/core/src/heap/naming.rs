//! Names, Outers and paths.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::generated::{Numbers, ObjectName, split};
use super::{Extension, Heap, ObjectFlags, OuterRule, SideTable};
use crate::reflect::{Class, Object, ObjectId, ObjectPtr, UClass};
use crate::{Error, ErrorKind, Name, Result};

/// Locked, because `name_of` names an unnamed object through a shared borrow of the heap.
#[derive(Default)]
pub(super) struct Names(Mutex<Index>);

impl Extension for Names {}

/// A null Outer stands for the transient package here, and for the Outer that packages lack. The
/// two cannot clash, since only a package's name has a slash.
#[derive(Default)]
struct Index {
    /// The objects whose names are interned. Those with generated names are in `numbers`.
    children: SideTable<(ObjectId, Name), ObjectId>,
    numbers: Numbers,
    /// Where the Outer chains of deep objects end. Any move empties it.
    tops: SideTable<ObjectId, ObjectId>,
}

/// What an object stores for a generated name. One that is given on demand is not stored, so that
/// asking for a name does not change what is saved.
const GENERATED: Name = Name::NONE;

impl Index {
    fn interned_child(&self, heap: &Heap, outer: ObjectId, name: Name) -> Option<ObjectId> {
        let id = self.children.get(&(outer, name))?;
        let is_current =
            heap.is_valid(id) && heap.raw_outer(id) == outer && heap.name_slot(id) == Some(name);
        is_current.then_some(id)
    }

    fn child(&self, heap: &Heap, outer: ObjectId, name: Name) -> Option<ObjectId> {
        let interned = self.interned_child(heap, outer, name);
        interned.or_else(|| self.numbers.find(heap, outer, name.as_str()))
    }

    fn child_by_text(&self, heap: &Heap, outer: ObjectId, name: &str) -> Option<ObjectId> {
        let interned = Name::existing(name).and_then(|it| self.interned_child(heap, outer, it));
        interned.or_else(|| self.numbers.find(heap, outer, name))
    }

    fn list(&mut self, heap: &Heap, outer: ObjectId, name: Name, id: ObjectId) {
        self.children.insert((outer, name), id, |_, id| heap.exists(id));
        self.numbers.reserve(heap, outer, name);
    }

    fn generate(&mut self, heap: &Heap, id: ObjectId, class: &'static Class) -> ObjectName {
        let outer = heap.raw_outer(id);
        loop {
            let number = self.numbers.generate(heap, outer, class);
            let name = ObjectName::Generated(class, number);
            if self.child_by_text(heap, outer, &name.text()).is_none() {
                self.numbers.give(heap, id, number);
                return name;
            }
        }
    }
}

/// Why `name` cannot name an object, if it cannot.
pub(super) fn object_name_fault(name: &str) -> Option<String> {
    let is_reserved = |c: &char| c.is_whitespace() || c.is_control() || "\"',/\\.:".contains(*c);
    if Name::NONE == name {
        let fault = if name.is_empty() { "it is empty" } else { "it stands for no object" };
        return Some(fault.to_owned());
    }
    name.chars().find(is_reserved).map(|c| format!("it has the character {c:?}"))
}

pub(crate) fn check_object_name(name: &str) -> Result<Name> {
    let Some(fault) = object_name_fault(name) else { return Ok(name.into()) };
    let message = format!("`{name}` cannot name an object: {fault}; use letters, digits and `_`");
    Err(Error::new(ErrorKind::InvalidName, message))
}

impl Heap {
    fn names(&self) -> MutexGuard<'_, Index> {
        let names = self.extension::<Names>().expect("`Heap::new` adds the names");
        names.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the object is still allocated, even if it is garbage.
    pub(crate) fn exists(&self, id: ObjectId) -> bool {
        self.class_even_if_garbage(id).is_some()
    }

    fn index_key(&self, outer: ObjectId) -> ObjectId {
        if outer == self.transient { ObjectId::NULL } else { outer }
    }

    /// The valid object with this name directly in `outer`; with a null `outer`, the package.
    pub(crate) fn child(&self, outer: ObjectId, name: Name) -> Option<ObjectId> {
        self.names().child(self, self.index_key(outer), name)
    }

    /// Gives an object its Outer and stored name, with no checks. In a named package, an object
    /// without a name gets one for good, since other files refer to it by its path.
    pub(crate) fn place(&mut self, id: ObjectId, outer: ObjectId, name: Option<Name>) {
        let Some(class) = self.class_even_if_garbage(id) else { return };
        let outer = self.index_key(outer);
        let needs_name = name.is_none() && self.is_in_named_package(outer);
        if self.raw_outer(id) != outer {
            self.set_outer(id, outer);
        }
        let slot = if needs_name { Some(GENERATED) } else { name };
        if slot.is_some() || self.has_stored_name(id) {
            self.set_name(id, slot);
        }
        let mut index = self.names();
        index.numbers.take_back(id);
        if let Some(name) = name {
            index.list(self, outer, name, id);
        } else if needs_name {
            index.generate(self, id, class);
        }
    }

    pub(crate) fn has_stored_name(&self, id: ObjectId) -> bool {
        self.name_slot(id).is_some()
    }

    /// The stored name, unless it was generated in this heap and is still a number.
    pub(crate) fn given_name(&self, id: ObjectId) -> Option<Name> {
        self.name_slot(id).filter(|&name| name != GENERATED)
    }

    /// The name that is saved with the object.
    #[inline]
    pub(crate) fn stored_name(&self, id: ObjectId) -> Option<ObjectName> {
        match self.name_slot(id)? {
            name if name == GENERATED => self.names().numbers.name_of(self, id),
            name => Some(ObjectName::Interned(name)),
        }
    }

    /// [`Self::stored_name`], interned for good. It is not for work that every object goes through.
    pub(crate) fn raw_name(&self, id: ObjectId) -> Option<Name> {
        self.stored_name(id).map(ObjectName::intern)
    }

    /// Whether an object that is copied or moved into `outer` may keep its name. In a named package
    /// it may not keep a generated one that a path could still hold for an earlier object.
    pub(crate) fn may_bring_name(&self, outer: ObjectId, class: &Class, name: Name) -> bool {
        !self.is_in_named_package(outer)
            || !self.names().numbers.may_have_given(self, outer, class, name)
    }

    /// The name that an object without a stored one has been given, if it has been asked for one.
    pub(crate) fn on_demand_name(&self, id: ObjectId) -> Option<Name> {
        let name = (!self.has_stored_name(id)).then(|| self.names().numbers.name_of(self, id));
        name.flatten().map(ObjectName::intern)
    }

    /// Calls `each` for those of `objects` that have a name, stored or given on demand. It must not ask
    /// this heap for names.
    pub(crate) fn for_each_name<T>(
        &self,
        objects: impl Iterator<Item = (T, ObjectId)>,
        mut each: impl FnMut(T, ObjectName),
    ) {
        let numbers = &self.names().numbers;
        for (tag, id) in objects {
            let given = self.given_name(id).map(ObjectName::Interned);
            if let Some(name) = given.or_else(|| numbers.name_of(self, id)) {
                each(tag, name);
            }
        }
    }

    /// Takes away the object's name, whether stored or given on demand.
    pub(crate) fn clear_name(&mut self, id: ObjectId) {
        self.set_name(id, None);
        self.names().numbers.take_back(id);
    }

    /// Gives a free name to an object that has none, as if on demand.
    pub(crate) fn set_on_demand_name(&mut self, id: ObjectId, name: Name) {
        let outer = self.raw_outer(id);
        if self.is_valid(id) && self.is_in_named_package(outer) {
            return self.place(id, outer, Some(name));
        }
        let (_, number) = split(name.as_str()).expect("a name given on demand has a number");
        let numbers = &mut self.names().numbers;
        numbers.give(self, id, number);
        numbers.reserve(self, outer, name);
    }

    /// Whether the object is, or is inside, a package other than the transient one.
    pub(super) fn is_in_named_package(&self, id: ObjectId) -> bool {
        // All such objects have stored names, and most others have none.
        id != self.transient && self.has_stored_name(id) && self.package_id(id) != self.transient
    }

    /// The end of the object's Outer chain, even if that is garbage. Beyond a few links the answer is
    /// remembered, or work on each object of a deep chain would take quadratic time.
    pub(crate) fn package_id(&self, id: ObjectId) -> ObjectId {
        const SHALLOW: usize = 8;
        let (mut top, mut passed) = (id, Vec::new());
        for (depth, outer) in self.outers(id).enumerate() {
            top = outer;
            if depth >= SHALLOW {
                if let Some(known) = self.names().tops.get(&outer) {
                    top = known;
                    break;
                }
                passed.push(outer);
            }
        }
        for link in passed {
            self.names().tops.insert(link, top, |&link, _| self.exists(link));
        }
        top
    }

    /// An object has moved, and all that is inside it with it.
    pub(super) fn forget_tops(&mut self) {
        self.names().tops = SideTable::default();
    }

    /// The object's Outer, then that one's, and so on up to its package.
    pub(crate) fn outers(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> + '_ {
        std::iter::successors(self.outer(id), |&outer| self.outer(outer)).map(ObjectPtr::id)
    }

    /// The nearest Outer that is a `T`.
    #[must_use]
    pub fn typed_outer<T: UClass>(&self, object: impl Into<ObjectId>) -> Option<ObjectPtr<T>> {
        self.outers(object.into()).find_map(|outer| self.cast(outer))
    }

    /// Whether `outer` is anywhere in the object's Outer chain.
    #[must_use]
    pub fn is_inside(&self, object: impl Into<ObjectId>, outer: impl Into<ObjectId>) -> bool {
        let outer = outer.into();
        self.outers(object.into()).any(|found| found == outer)
    }

    /// The object's name, which is unique within its Outer; [`Name::NONE`] for a null or dead handle.
    ///
    /// An object that was given no name gets `Class_N` when it is first asked for one. Its Outer
    /// never gives that name again. Like any [`Name`], the result is interned for good, so log
    /// short-lived objects with [`path_of`](Self::path_of), which keeps nothing.
    #[must_use]
    pub fn name_of(&self, object: impl Into<ObjectId>) -> Name {
        self.shown_name(object.into()).intern()
    }

    /// As [`Self::name_of`], but interns nothing.
    pub(crate) fn shown_name(&self, id: ObjectId) -> ObjectName {
        match (self.given_name(id), self.class_even_if_garbage(id)) {
            (None, Some(class)) => {
                let mut index = self.names();
                index.numbers.name_of(self, id).unwrap_or_else(|| index.generate(self, id, class))
            }
            (name, _) => ObjectName::Interned(name.unwrap_or_default()),
        }
    }

    /// The object's path, such as `/Game/Items.Potion:Rule.Part`.
    ///
    /// A colon follows the top-level object, and every other link is a dot. The path of a null or
    /// dead handle is the text `None`.
    #[must_use]
    pub fn path_of(&self, object: impl Into<ObjectId>) -> String {
        let id = object.into();
        let chain: Vec<_> = std::iter::once(id).chain(self.outers(id)).collect();
        let mut path = String::new();
        for (depth, &link) in chain.iter().rev().enumerate() {
            path.push_str(["", ".", ":"].get(depth).unwrap_or(&"."));
            path.push_str(&self.shown_name(link).text());
        }
        path
    }

    /// The object at `path`, if it is in this heap and is a `T`. Nothing is loaded.
    #[must_use]
    pub fn find<T: UClass>(&self, path: impl AsRef<str>) -> Option<ObjectPtr<T>> {
        self.cast(self.find_id(path.as_ref())?)
    }

    fn find_id(&self, path: &str) -> Option<ObjectId> {
        let mut links = path.split(['.', ':']);
        let package = links.next().filter(|package| package.starts_with('/'))?;
        let package = self.child(ObjectId::NULL, Name::existing(package)?)?;
        links.try_fold(package, |outer, name| self.find_child(outer, name).map(ObjectPtr::id))
    }

    /// The object named `name` directly inside `outer`.
    #[must_use]
    pub fn find_child(
        &self,
        outer: impl Into<ObjectId>,
        name: impl AsRef<str>,
    ) -> Option<ObjectPtr<Object>> {
        let (outer, name) = (outer.into(), name.as_ref());
        if outer.is_null() || name.starts_with('/') {
            return None;
        }
        self.names().child_by_text(self, self.index_key(outer), name).map(ObjectPtr::from)
    }

    /// Checks that no object but `owner` has `name` in `outer`.
    pub(crate) fn check_name_is_free(
        &self,
        outer: ObjectId,
        name: Name,
        owner: ObjectId,
    ) -> Result<()> {
        let Some(taken) = self.child(outer, name).filter(|&found| found != owner) else {
            return Ok(());
        };
        let message = format!(
            "the name `{name}` is taken by the `{}` at `{}`; choose another, or rename that first",
            self.class_of(taken),
            self.path_of(taken),
        );
        Err(Error::new(ErrorKind::NameTaken, message))
    }

    /// Checks that an object of `class` may have this Outer.
    pub(crate) fn check_outer(&self, class: &'static Class, outer: ObjectId) -> Result<()> {
        let found = self.resolve(outer);
        let found =
            found.ok_or_else(|| self.invalid_handle(outer).context("the Outer is not valid"))?;
        check_within(class, found)
    }

    /// Gives the object another name in the same Outer. Handles to it stay good, and the paths of
    /// objects inside it change. Soft references among these follow; for those from elsewhere, use
    /// [`rename_asset`](Self::rename_asset).
    ///
    /// # Errors
    ///
    /// If the name is not valid or is taken, or the object belongs to the runtime.
    pub fn rename(&mut self, object: impl Into<ObjectId>, name: impl AsRef<str>) -> Result<()> {
        let (id, name) = (object.into(), name.as_ref());
        self.check_is_movable(id)?;
        match self.outer(id) {
            Some(outer) => self.rename_into(id, outer, name),
            None => self.free_package_name(name, id).map(|name| {
                self.keeping_inner_paths(id, |heap| heap.place(id, ObjectId::NULL, Some(name)));
            }),
        }
    }

    /// Moves the object into `outer` under `name`.
    ///
    /// # Errors
    ///
    /// As for [`rename`](Self::rename) and [`reparent`](Self::reparent).
    pub fn rename_into(
        &mut self,
        object: impl Into<ObjectId>,
        outer: impl Into<ObjectId>,
        name: impl AsRef<str>,
    ) -> Result<()> {
        let (id, name) = (object.into(), check_object_name(name.as_ref())?);
        self.joining(id, |heap| heap.relocate(id, outer.into(), Some(name)))
    }

    /// Moves the object into `outer`. It keeps a name that it was given, but not a generated one that
    /// `outer` may have used.
    ///
    /// # Errors
    ///
    /// If that name is taken there, the Outer breaks `within` or is inside the object, or the object
    /// is a package or belongs to the runtime. Also if an actor would enter or leave a level, a
    /// level leave its world, or a playing component its actor.
    pub fn reparent(
        &mut self,
        object: impl Into<ObjectId>,
        outer: impl Into<ObjectId>,
    ) -> Result<()> {
        let (id, outer) = (object.into(), outer.into());
        self.joining(id, |heap| heap.reparent_without_joining(id, outer))
    }

    /// As [`Self::reparent`], for an object that a property of `outer` is to hold instead of its list.
    pub(crate) fn reparent_without_joining(&mut self, id: ObjectId, outer: ObjectId) -> Result<()> {
        let class = self.check_is_movable(id)?;
        // Placing it anew would generate another name for it.
        if self.is_valid(outer) && self.outer(id).is_some_and(|it| it.id() == outer) {
            return Ok(());
        }
        let name = self.raw_name(id).filter(|&it| self.may_bring_name(outer, class, it));
        self.relocate(id, outer, name)
    }

    fn check_is_movable(&self, id: ObjectId) -> Result<&'static Class> {
        let class = self.resolve(id).ok_or_else(|| self.invalid_handle(id))?;
        if self.is_unlisted(id) {
            let message =
                "default objects and built-in packages keep their paths; duplicate it instead";
            return Err(Error::new(ErrorKind::NotAllowed, message).in_object(self.path_of(id)));
        }
        Ok(class)
    }

    fn relocate(&mut self, id: ObjectId, outer: ObjectId, name: Option<Name>) -> Result<()> {
        let class = self.check_is_movable(id)?;
        let check = || {
            self.check_outer(class, outer)?;
            if self.is_package(id) {
                return Err(Error::new(
                    ErrorKind::InvalidOuter,
                    "a package has no Outer; use `rename`",
                ));
            }
            if outer == id || self.is_inside(outer, id) {
                let message =
                    "an object cannot be inside itself; move the new Outer out of it first";
                return Err(Error::new(ErrorKind::InvalidOuter, message));
            }
            if self.index_key(outer) != self.raw_outer(id) {
                OuterRule::checked(self, class, Some(id), outer)?;
            }
            name.map_or(Ok(()), |name| self.check_name_is_free(outer, name, id))
        };
        check().map_err(|error| error.in_object(self.path_of(id)))?;
        let crosses = self.is_in_named_package(id) != self.is_in_named_package(outer);
        self.keeping_inner_paths(id, |heap| {
            heap.place(id, outer, name);
            heap.set_flags(id, ObjectFlags::WAS_RENAMED, true);
            if crosses && heap.flags(id).contains(ObjectFlags::HAS_CHILDREN) {
                heap.settle_descendants(id);
            }
        });
        Ok(())
    }

    /// After `top` has entered or left a named package, does the same for all that is inside it.
    fn settle_descendants(&mut self, top: ObjectId) {
        let mut children = HashMap::<_, Vec<_>>::default();
        for id in self.all_ids().into_iter().filter(|&id| !self.raw_outer(id).is_null()) {
            children.entry(self.raw_outer(id)).or_default().push(id);
        }
        let mut pending = vec![top];
        while let Some(outer) = pending.pop() {
            for id in children.remove(&outer).unwrap_or_default() {
                if !self.has_stored_name(id) {
                    let is_shown = self.names().numbers.name_of(self, id).is_some();
                    if is_shown {
                        self.set_name(id, Some(GENERATED));
                    } else {
                        self.place(id, outer, None);
                    }
                }
                pending.push(id);
            }
        }
    }
}

/// Checks that an object of `class` may be inside one of `outer`.
pub(super) fn check_within(class: &'static Class, outer: &'static Class) -> Result<()> {
    let Some(within) = class.within().filter(|within| !outer.is_a(within)) else { return Ok(()) };
    let message = format!(
        "a `{class}` must be within a `{within}`, but its Outer is a `{outer}`; give it such an Outer"
    );
    Err(Error::new(ErrorKind::InvalidOuter, message))
}
