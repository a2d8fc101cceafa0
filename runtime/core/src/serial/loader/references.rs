//! Loading references to objects, classes and functions.

use super::{Fitted, Link, Loader};
use crate::error::{Error, ErrorKind, Result};
use crate::heap::is_generated_name;
use crate::name::Name;
use crate::reflect::{
    Binding, Class, Kind, Object, ObjectId, Type, UClass, ViewMut, WeakObjectPtr, type_of,
};
use crate::serial::NoteKind;
use crate::serial::node::{Node, excerpt};
use crate::serial::redirects::Subject;
use crate::serial::table::package_part;
use crate::serial::unknown::UnknownObject;
use crate::serial::walk::in_play::PlayPaths;

/// A valid object and its class.
type Resolved = (ObjectId, &'static Class);

impl Loader<'_> {
    /// Stores any kind of reference. One whose target is lost becomes null.
    pub(super) fn pointer(
        &mut self,
        node: &Node<'_>,
        into: ViewMut<'_>,
        ty: &'static Type,
    ) -> Fitted {
        match (into, node) {
            (ViewMut::Object(into) | ViewMut::Weak(into), _) => self.reference(node, into, ty),
            (ViewMut::Soft(into), _) => self.soft(node, into, ty),
            (ViewMut::Class(into), Node::Null | Node::Str(_)) => self.class(node, into, ty),
            (ViewMut::Delegate(into), _) => self.binding(node, into, ty),
            (ViewMut::MulticastDelegate(into), Node::List(items)) => {
                into.clear();
                for (index, item) in items.iter().enumerate() {
                    let (mut binding, before) = (Binding::default(), self.notes.losses);
                    self.at(
                        |error| error.in_element(index),
                        |this| this.binding(item, &mut binding, ty),
                    )?;
                    if self.is_recording() {
                        self.record_binding(item, self.notes.losses.since(before))?;
                    }
                    into.extend(Some(binding).filter(|binding| !binding.target.is_null()));
                }
                Ok(true)
            }
            _ => self.mismatch(node, ty),
        }
    }

    #[inline]
    pub(crate) fn reference(&mut self, node: &Node<'_>, into: &mut ObjectId, ty: &Type) -> Fitted {
        if let Some((handle, _)) = self.absent_entry(node) {
            *into = handle;
            return Ok(true);
        }
        let is_null =
            matches!(node, Node::Null) || matches!(node, Node::Str(it) if Name::NONE == **it);
        let target = match node {
            Node::Object(index) => self.linked(*index)?,
            _ if is_null => None,

            Node::Str(path) | Node::Import(path) => match self.find_absent(path) {
                Some(dead) => {
                    *into = dead;
                    return Ok(true);
                }
                None => self.resident(path, ty)?,
            },
            _ => return self.mismatch(node, ty),
        };
        *into = ObjectId::NULL;
        let Some((id, class)) = target else {
            *into = self.placeholder(node, ty)?;
            return Ok(is_null || !into.is_null());
        };
        self.fit(ty, ty.check_target(class).map(|()| *into = id))
    }

    /// The handle and the path for a reference to an entry of a save game that has no object.
    #[inline]
    pub(super) fn absent_entry(&self, node: &Node<'_>) -> Option<(ObjectId, &str)> {
        let (Some(absent), &Node::Object(entry)) = (&self.absent, node) else { return None };
        let Link::Skipped(_) = self.links.get(entry as usize)? else { return None };
        let known = absent.get(&entry).map(|(id, path)| (*id, path.as_deref().unwrap_or_default()));
        Some(known.unwrap_or_default())
    }

    #[inline]
    fn linked(&mut self, index: u32) -> Result<Option<Resolved>> {
        match self.links.get(index as usize) {
            Some(&Link::Object(id, class)) if class == UnknownObject::CLASS => {
                self.report_stand_in(id).map(|()| None)
            }
            Some(&Link::Object(id, class)) => Ok(Some((id, class))),
            Some(&Link::Skipped(skipped)) => self.report_skipped(skipped as usize).map(|()| None),
            None => Err(needs_heap()),
        }
    }

    #[cold]
    pub(crate) fn report_skipped(&mut self, skipped: usize) -> Result<()> {
        self.skipped[skipped].reported = true;
        let reason = &self.skipped[skipped].reason;
        self.notes.add(NoteKind::UnknownType, reason.message(), || reason.clone())
    }

    /// The resident object at `path`, unless that is a pasted one which happens to have taken it.
    pub(crate) fn find_outside(&self, path: &str) -> Result<Option<ObjectId>> {
        let heap = self.heap().ok_or_else(needs_heap)?;
        let by_keys = || path.contains('#').then(|| (PlayPaths::get().find)(heap, path))?;
        let found = heap.find::<Object>(path).map(ObjectId::from).or_else(by_keys);
        Ok(found.filter(|id| !self.pasted.contains(id)))
    }

    /// Whether `path` may be that of an object in play.
    fn is_in_play(&self, path: &str) -> bool {
        let transient = self.heap().and_then(|heap| heap.given_name(heap.transient));
        transient.is_some_and(|it| it == package_part(path))
    }

    /// The handle that leads to the object at `path` once its level is streamed in.
    fn find_absent(&mut self, path: &str) -> Option<ObjectId> {
        let heap = self.heap().filter(|_| self.is_in_play(path))?;
        if self.absent_paths.is_none() {
            let all = (PlayPaths::get().absent)(heap).into_iter();
            self.absent_paths = Some(all.map(|(id, path)| (path, id)).collect());
        }
        self.absent_paths.as_ref()?.get(path).copied()
    }

    /// The resident object that `path` stands for today.
    pub(crate) fn find_object(&mut self, path: &str) -> Result<Option<ObjectId>> {
        if let Some(&known) = self.paths.get(path) {
            return Ok(known);
        }
        let redirected = self.redirects.object_path(path);
        let found = self.find_outside(&redirected)?;
        if found.is_some() && redirected != path {
            self.renamed(path, &redirected)?;
        }
        self.budget.allocate(1, path.len() + 64)?;
        self.paths.insert(path.to_owned(), found);
        Ok(found)
    }

    fn resident(&mut self, path: &str, ty: &Type) -> Result<Option<Resolved>> {
        let is_new = !self.paths.contains_key(path);
        if let Some(id) = self.find_object(path)? {
            if self.heap().is_some_and(|heap| heap.is_stand_in(id)) {
                return self.report_stand_in(id).map(|()| None);
            }
            return Ok(self.heap().and_then(|heap| heap.resolve(id)).map(|class| (id, class)));
        }
        let now = self.redirects.object_path(path);
        let shown = excerpt(&now);
        if let Kind::Weak(_) = ty.kind() {
            let words = || {
                Error::other(format_args!(
                    "the weak reference leads nowhere, as `{shown}` is not loaded"
                ))
            };
            return self.notes.add(NoteKind::Missing, path, words).map(|()| None);
        }
        let cure = match self.is_in_play(path) && path.contains('#') {
            true => "restore its world first",
            false => "mount or load its package first, or add a redirect",
        };
        let reason =
            || Error::new(ErrorKind::NotFound, format!("no object has the path `{shown}`; {cure}"));
        self.wanted.extend(is_new.then(|| path.to_owned()));
        self.notes.add(NoteKind::UnresolvedReference, path, reason).map(|()| None)
    }

    /// Whether `path` starts with a generated name in the transient package, which a pasted object
    /// happens to have now.
    fn has_taken_generated_path(&self, path: &str) -> bool {
        let Some(heap) = self.heap().filter(|_| !self.pasted.is_empty()) else { return false };
        let top = heap.find::<Object>(path.split(':').next().unwrap_or(path));
        top.is_some_and(|top| {
            self.pasted.contains(&top.id())
                && heap.raw_outer(top.id()).is_null()
                && is_generated_name(heap.name_of(top), heap.class_of(top))
        })
    }

    fn soft(&mut self, node: &Node<'_>, into: &mut Name, ty: &Type) -> Fitted {
        let redirects = self.redirects;
        let path = match (node, ty.kind()) {
            (Node::Null, _) => "".into(),
            (_, Kind::Soft(_)) if let Some((_, path)) = self.absent_entry(node) => {
                path.to_owned().into()
            }
            (Node::Str(path), Kind::SoftClass(_)) => redirects.type_path(path),
            (Node::Str(path), _) if self.has_taken_generated_path(path) => {
                let reason = || {
                    let message = format!(
                        "`{}` was a temporary object that was not copied; copy the two together",
                        excerpt(path)
                    );
                    Error::new(ErrorKind::NotFound, message)
                };
                *into = Name::NONE;
                return self.notes.add(NoteKind::UnresolvedReference, path, reason).map(|()| false);
            }
            (Node::Str(path), _) => match self.renamed_package {
                Some((old, new)) if old == package_part(path) => redirects
                    .object_path(&format!("{new}{}", &path[package_part(path).len()..]))
                    .into_owned()
                    .into(),
                _ => redirects.object_path(path),
            },
            (Node::Import(path), Kind::Soft(_)) => {
                self.converted("a hard reference", ty)?;
                redirects.object_path(path)
            }
            (Node::Object(index), Kind::Soft(_)) => {
                let Some((id, _)) = self.linked(*index)? else { return Ok(false) };
                self.heap().ok_or_else(needs_heap)?.path_of(id).into()
            }
            _ => return self.mismatch(node, ty),
        };
        self.budget.allocate(1, path.len())?;
        *into = self.budget.name(&path)?;
        Ok(true)
    }

    fn class(&mut self, node: &Node<'_>, into: &mut Option<&'static Class>, ty: &Type) -> Fitted {
        *into = None;
        let Node::Str(path) = node else { return Ok(true) };
        if Name::NONE == **path {
            return Ok(true);
        }
        match self.find_class(path)? {
            // Null would pass for the saved value.
            Err(reason) if self.is_unreported => self.lose(NoteKind::Mismatch, ty, reason),
            Err(reason) => self.notes.add(NoteKind::UnknownType, path, || reason).map(|()| false),
            Ok(class) => self.fit(ty, ty.check_target(class).map(|()| *into = Some(class))),
        }
    }

    fn binding(&mut self, node: &Node<'_>, into: &mut Binding, ty: &Type) -> Fitted {
        let (target, function) = match (node, node.field("target"), node.field("function")) {
            (Node::Null, ..) => (&Node::Null, ""),
            (_, Some(target), Some(Node::Str(function))) => (target, &**function),
            _ => return self.mismatch(node, ty),
        };
        *into = Binding::default();
        let fitted =
            self.reference(target, &mut into.target, type_of::<WeakObjectPtr<Object>>())?;
        if let Some(class) = self.heap().and_then(|heap| heap.resolve(into.target)) {
            // Bindings are compared by name, so each must have its function's present one.
            let redirected = match class.function(function) {
                Some(exact) if exact.name() == function => function.into(),
                _ => self.redirects.member(Subject::Function, class.ty(), function, &|it| {
                    class.function(it).is_some()
                }),
            };
            let Some(found) = class.function(&redirected) else {
                *into = Binding::default();
                let message = format!(
                    "`{class}` has no function `{}` to bind; give the new function `renamed_from`, or add a redirect",
                    excerpt(&redirected)
                );
                return self.lose(
                    NoteKind::UnresolvedReference,
                    ty,
                    Error::new(ErrorKind::NotFound, message),
                );
            };
            if found.name() != function {
                self.renamed(function, found.name())?;
            }
            into.function = Name::new(found.name());
        } else if !into.target.is_null() {
            into.function = self.budget.name(function)?;
        }
        Ok(fitted)
    }

    /// Notes that a reference leads to a stand-in, and so is null.
    #[cold]
    fn report_stand_in(&mut self, id: ObjectId) -> Result<()> {
        if let Some(&skipped) = self.unknown.stand_ins.get(&id) {
            return self.report_skipped(skipped);
        }
        let path = self.heap().map(|heap| heap.path_of(id)).unwrap_or_default();
        let message = format!("the class of `{path}` is unknown, so the reference to it is null");
        self.notes.add(NoteKind::UnknownType, &path, || Error::new(ErrorKind::NotFound, message))
    }
}

#[cold]
fn needs_heap() -> Error {
    let message = "the file refers to objects, which only a heap can load; use `heap.load` or `heap.load_value`";
    Error::new(ErrorKind::Unsupported, message)
}
