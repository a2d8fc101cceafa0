//! A value in an object, with the rules that govern it.

use std::fmt;

use super::route::{self, FieldValue, Step};
use crate::asset::rules::{Access, Role, Rules, keys_of, len_of};
use crate::heap::Heap;
use crate::reflect::{
    Kind, Meta, ObjectId, Order, PathRef, Property, PropertyFlags, PropertyPath, Segment, Type,
    Value, ValuePart, View,
};
use crate::{Error, Result};

/// A value that an editor can show: an object, a property, an element, a key or a payload.
///
/// It describes the heap as it was when the field was looked up, and borrows nothing. An edit through
/// it checks every rule again.
///
/// ```
/// use uobject::edit::Access;
/// use uobject::prelude::*;
///
/// #[uclass]
/// struct Door {
///     #[uproperty(edit_anywhere)]
///     locked: bool,
///     #[uproperty(edit_anywhere, meta(edit_condition = "locked"))]
///     key_code: u32,
/// }
///
/// let mut heap = Heap::new();
/// let door = heap.add(Door::default());
/// let rows = heap.field(door, "")?.children(&heap);
/// assert_eq!(rows[1].label(), "Key Code");
/// assert_eq!(rows[1].access(), Access::Disabled);
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Clone)]
pub struct Field {
    root: ObjectId,
    pub(super) route: Vec<Step>,
    /// The object that holds the value, and the steps that come before it.
    pub(super) holder: (ObjectId, usize),
    /// The same for each object that owns the holder inline, outermost first.
    pub(super) owners: Vec<(ObjectId, usize)>,
    ty: &'static Type,
    pub(super) rules: Rules,
}

impl Heap {
    /// The value at `path` in `object`, as an editor sees it. The empty path gives the object itself.
    ///
    /// # Errors
    ///
    /// If the object is not valid, or the path leads nowhere.
    pub fn field<'p>(
        &self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
    ) -> Result<Field> {
        let (root, path) = (object.into(), path.into());
        let start = Field::of_object(self, root).ok_or_else(|| self.invalid_handle(root))?;
        (path.to_path()?.segments().iter())
            .try_fold(start, |field, segment| field.follow(self, segment))
            .map_err(|error| error.in_field(path).in_object(self.path_of(root)))
    }
}

impl Field {
    fn of_object(heap: &Heap, root: ObjectId) -> Option<Self> {
        let (ty, rules) = (heap.resolve(root)?.ty(), Rules::of_object(Role::of(heap, root)));
        Some(Self { root, route: Vec::new(), holder: (root, 0), owners: Vec::new(), ty, rules })
    }

    fn follow(self, heap: &Heap, segment: &Segment) -> Result<Self> {
        let value = self.value(heap).ok_or_else(route::gone)?;
        let step = match value.get().view() {
            View::Adapted(_) => Some(Step::Repr),
            View::Object(id) | View::Weak(id) if !heap.is_valid(id) => {
                return Err(heap.invalid_handle(id));
            }
            _ => segment.resolve(value.get())?,
        };
        let Some(step) = step else { return Ok(self) };
        let is_passed_over = step.segment().is_none();
        let next = self.step(heap, step).ok_or_else(route::gone)?;
        if is_passed_over { next.follow(heap, segment) } else { Ok(next) }
    }

    pub(super) fn step(&self, heap: &Heap, step: Step) -> Option<Self> {
        let value = self.value(heap)?;
        let (value, mut next) = (value.get(), self.clone());
        match (&step, value.view()) {
            (Step::Target, View::Object(id) | View::Weak(id)) => {
                next.ty = heap.resolve(id)?.ty();
                next.rules = self.rules.entering(Role::of(heap, id));
                next.holder = (id, self.route.len() + 1);
                if self.is_inline() { next.owners.push(self.holder) } else { next.owners.clear() }
            }
            _ => next.ty = route::read(value, std::slice::from_ref(&step))?.get().ty(),
        }
        match step {
            Step::Property(property) => {
                next.rules = self.rules.of_field(property, value).with_condition(heap, value);
            }
            Step::Key(_) => next.rules = self.rules.of_key(),
            _ => {}
        }
        next.route.push(step);
        Some(next)
    }

    /// Follows the first `steps` of the route again, from `root`, in the heap as it is now.
    pub(super) fn retrace(&self, heap: &Heap, root: ObjectId, steps: usize) -> Option<Self> {
        let mut route = self.route[..steps].iter().cloned();
        route.try_fold(Self::of_object(heap, root)?, |field, step| field.step(heap, step))
    }

    /// The same field of another object, if that has it with the same type.
    #[must_use]
    pub fn on(&self, heap: &Heap, object: impl Into<ObjectId>) -> Option<Self> {
        let other = self.retrace(heap, object.into(), self.route.len())?;
        (other.ty == self.ty || self.is_object()).then_some(other)
    }

    /// The object that the field was looked up from.
    #[must_use]
    pub fn root(&self) -> ObjectId {
        self.root
    }

    /// The object that holds the value: the root, or one that the path has entered.
    #[must_use]
    pub fn object(&self) -> ObjectId {
        self.holder.0
    }

    /// The path from the root. A key has that of its entry, and a content that of its container.
    #[must_use]
    pub fn path(&self) -> PropertyPath {
        self.route.iter().filter_map(Step::segment).collect()
    }

    pub(super) fn local_route(&self) -> &[Step] {
        &self.route[self.holder.1..]
    }

    pub(super) fn locate(&self, heap: &Heap, error: Error) -> Error {
        error.in_field(self.path()).in_object(heap.path_of(self.root))
    }

    /// The type of the value, without any boxes around it.
    #[must_use]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// The property that the value is, or is an element or the content of.
    #[must_use]
    pub fn property(&self) -> Option<&'static Property> {
        self.rules.property
    }

    /// The specifiers and meta keys of that property.
    #[must_use]
    pub fn meta(&self) -> Meta {
        self.rules.meta()
    }

    /// What an editor may do with it.
    #[must_use]
    pub fn access(&self) -> Access {
        self.rules.access
    }

    /// Whether it is a whole object.
    #[must_use]
    pub fn is_object(&self) -> bool {
        self.local_route().is_empty()
    }

    /// Whether it is a reference whose target belongs to the holder, and is edited in place.
    #[must_use]
    pub fn is_inline(&self) -> bool {
        self.rules.instanced && matches!(self.ty.kind(), Kind::Object(_) | Kind::Interface(_))
    }

    /// Whether it is a container to which an editor may add, and from which it may remove.
    #[must_use]
    pub fn is_resizable(&self) -> bool {
        let grows = matches!(
            self.ty.kind(),
            Kind::List(_) | Kind::Set(_) | Kind::Map(_) | Kind::InstancedStructContainer
        );
        grows
            && self.access() == Access::Editable
            && !self.rules.has(PropertyFlags::EDIT_FIXED_SIZE)
    }

    /// Whether it is a container whose elements an editor may move.
    #[must_use]
    pub fn is_reorderable(&self) -> bool {
        let is_ordered = match self.ty.kind() {
            Kind::Map(map) => map.order() == Order::Inserted,
            Kind::Set(set) => set.order() == Order::Inserted,
            kind => matches!(kind, Kind::List(_) | Kind::Array(_) | Kind::InstancedStructContainer),
        };
        is_ordered && self.access() == Access::Editable && !self.meta().has("edit_fixed_order")
    }

    /// Whether an editor may make it null or empty, as far as `no_clear` is concerned.
    #[must_use]
    pub fn is_clearable(&self) -> bool {
        self.rules.expect_clearable().is_ok()
    }

    /// The value, if it is still there.
    #[must_use]
    pub fn value<'h>(&self, heap: &'h Heap) -> Option<FieldValue<'h>> {
        route::read(heap.object(self.holder.0)?, self.local_route())
    }

    /// What stands behind it: the content of an option, the payload of an instanced struct, the
    /// stand-in of an adapted value, or an inline object.
    #[must_use]
    pub fn content(&self, heap: &Heap) -> Option<Self> {
        match self.ty.kind() {
            Kind::Option(_) | Kind::InstancedStruct(_) => self.step(heap, Step::Content),
            Kind::Adapted(_) => self.step(heap, Step::Repr),
            // An object that owns itself would be shown without end.
            _ if self.is_inline() => self
                .step(heap, Step::Target)
                .filter(|inner| inner.owners.iter().all(|&(owner, _)| owner != inner.object())),
            _ => None,
        }
    }

    /// The fields of an object, a struct, a tuple or an enum's variant, without the hidden ones.
    #[must_use]
    pub fn children(&self, heap: &Heap) -> Vec<Self> {
        let Some(value) = self.value(heap) else { return Vec::new() };
        let parts = value.get().parts().map(|(part, _)| part);
        let fields =
            parts.take_while(|it| matches!(it, ValuePart::Field(_) | ValuePart::Position(_)));
        let all = fields.filter_map(|part| self.step(heap, part.into()));
        all.filter(|child| child.access() != Access::Hidden).collect()
    }

    /// The number of elements or entries, if it is a container.
    #[must_use]
    pub fn count(&self, heap: &Heap) -> Option<usize> {
        len_of(self.value(heap)?.get())
    }

    /// An element of a list, an array or a container of instanced structs.
    #[must_use]
    pub fn element(&self, heap: &Heap, index: usize) -> Option<Self> {
        self.step(heap, Step::Nth(index))
    }

    /// The keys of a map or the elements of a set. Those of a hashed one are sorted.
    #[must_use]
    pub fn keys(&self, heap: &Heap) -> Vec<Value> {
        match self.value(heap).as_ref().map(|value| value.get().view()) {
            Some(View::Map(map)) => keys_of(map),
            Some(View::Set(set)) => keys_of(set.0),
            _ => Vec::new(),
        }
    }

    /// The value under `key` in a map.
    #[must_use]
    pub fn entry(&self, heap: &Heap, key: &Value) -> Option<Self> {
        self.step(heap, Step::Entry(key.clone()))
    }

    /// A key of a map, or an element of a set. To edit it is to rekey the entry.
    #[must_use]
    pub fn key(&self, heap: &Heap, key: &Value) -> Option<Self> {
        self.step(heap, Step::Key(key.clone()))
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Field({:?}, {:?}: {})", self.root, self.path(), self.ty)
    }
}
