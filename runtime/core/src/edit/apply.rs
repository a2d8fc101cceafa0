//! Making an edit: check, write, pass on and notify.

use super::choices::picked_type;
use super::elements::Container;
use super::route::{self, Step};
use super::rules::{fields_of, is_null, len_of, not_allowed};
use super::{Access, Field, texts, undo};
use crate::asset::rules::Origin;
use crate::heap::{ChangeCause, CopyMap, Heap, PropertyChange, Replacement, field_path};
use crate::reflect::{
    Class, Kind, ObjectId, PathRef, Property, PropertyPath, Struct, Type, Value, View, ViewMut,
};
use crate::{Error, ErrorKind, Result};

/// A change that an editor can ask for. See [`Heap::edit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Edit {
    /// Stores the value, converted as by `set_property`. An inline object that belongs elsewhere is copied.
    Set(Value),
    /// Stores the default: what the object's template or class default has. In an object or a struct,
    /// it resets only the properties that can be edited. They follow the base again.
    Reset,
    /// Gives the object's template what the object overrides here, at any depth, and ends those
    /// overrides. What cannot be edited on the template stays an override.
    ApplyToBase,
    /// Empties a string, a container, an option or an instanced struct, or makes a reference null.
    Clear,
    /// Appends a default element, adds an entry under a free key, or fills an empty option.
    Add,
    /// Puts a default element before this index of a list.
    Insert(usize),
    /// Appends this element to a list or a set, or adds a default entry under this key to a map.
    Push(Value),
    /// Removes the element or entry that the path names.
    Remove,
    /// Puts a copy, with inline objects of its own, after the element or entry that the path names.
    Duplicate,
    /// Moves the element that the path names to this index.
    MoveTo(usize),
    /// Gives the entry that the path names this key.
    SetKey(Value),
    /// Replaces an inline object by a new one of this class. Properties that both classes have, by
    /// name and type, keep their values.
    SetClass(&'static Class),
    /// Gives an instanced struct a payload of this type. Fields that both types have keep their values.
    SetStruct(&'static Struct),
    /// Stores what [`Field::copy`] gave, or any value or object in Unreal's text.
    Paste(String),
}

impl Edit {
    /// What an undo menu calls this edit of `field`, such as `Reset Max Stack`.
    #[must_use]
    pub fn label(&self, field: &Field) -> String {
        let verb = match self {
            Self::Set(_) | Self::SetKey(_) | Self::SetClass(_) | Self::SetStruct(_) => "Edit",
            Self::Reset => "Reset",
            Self::ApplyToBase => "Apply",
            Self::Clear => "Clear",
            Self::Add | Self::Insert(_) | Self::Push(_) => "Add to",
            Self::Remove => "Remove from",
            Self::Duplicate => "Duplicate in",
            Self::MoveTo(_) => "Reorder",
            Self::Paste(_) => "Paste",
        };
        format!("{verb} {}", field.property().map_or_else(|| field.label(), Property::display_name))
    }
}

impl Heap {
    /// Changes a property as a designer may, in a step that can be undone.
    ///
    /// Unlike `set_property`, this obeys the edit specifiers, `edit_condition`, clamps and class
    /// filters. In an instance of a template it makes an [override](Self::is_overridden). It passes
    /// a change of a class default or a template on to the instances that do not override it, and runs `post_edit_change` on the object and on those that own it inline.
    /// A [`Text`](crate::Text) that is given new words with no key of their own keeps its key.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Torch {
    ///     #[uproperty(edit_anywhere, meta(clamp_max = 100))]
    ///     fuel: u8,
    ///     #[uproperty(visible_anywhere)]
    ///     lit: bool,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let torch = heap.add(Torch::default());
    /// heap.edit_property(torch, "fuel", 500)?;
    /// assert_eq!(heap[torch].fuel, 100);
    /// assert!(heap.edit_property(torch, "lit", true).is_err());
    /// heap.undo();
    /// assert_eq!(heap[torch].fuel, 0);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the path leads nowhere, the value does not convert, or a specifier forbids the change.
    /// Then nothing has changed.
    pub fn edit_property<'p>(
        &mut self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
        value: impl Into<Value>,
    ) -> Result<()> {
        self.edit(object, path, Edit::Set(value.into()))
    }

    /// Makes any [`Edit`] at `path`, by the rules of [`edit_property`](Self::edit_property).
    ///
    /// # Errors
    ///
    /// As `edit_property`, or if the edit does not apply to that kind of value.
    pub fn edit<'p>(
        &mut self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
        edit: Edit,
    ) -> Result<()> {
        self.field(object, path)?.edit(self, edit)
    }
}

impl Field {
    /// Makes an edit here, by the rules of [`Heap::edit_property`].
    ///
    /// # Errors
    ///
    /// As [`Heap::edit`].
    pub fn edit(&self, heap: &mut Heap, edit: Edit) -> Result<()> {
        heap.transact(edit.label(self), |heap| {
            let field =
                self.retrace(heap, self.root(), self.route.len()).ok_or_else(route::gone)?;
            field.apply(heap, edit)
        })
        .map_err(|error| self.locate(heap, error))
    }

    fn apply(&self, heap: &mut Heap, edit: Edit) -> Result<()> {
        if matches!(edit, Edit::ApplyToBase) {
            return self.apply_to_base(heap);
        }
        if self.is_object() {
            return self.apply_to_object(heap, edit);
        }
        if let (Edit::Remove | Edit::Duplicate | Edit::MoveTo(_), Some(last)) =
            (&edit, self.route.last())
        {
            return self.container(heap)?.edit_elements(heap, edit, Some(last));
        }
        self.rules.expect_editable()?;
        let new = match edit {
            Edit::Set(value) => {
                let value = self.converted(heap, value, self.ty())?;
                self.owning(heap, self.conformed(heap, value, Origin::Given)?)?
            }
            // Others may point at a component, so it stays the same object.
            Edit::Reset if let Some(subobject) = self.original_subobject(heap) => {
                return subobject.apply_to_object(heap, Edit::Reset);
            }
            Edit::Reset => {
                let (default, map) = self.fresh_default(heap)?;
                return self.reset_to(heap, self.keeping_shape(heap, default)?, &map);
            }
            Edit::Clear => self.keeping_shape(heap, self.emptied(heap)?)?,
            Edit::SetKey(key) => {
                let Some(Step::Entry(old)) = self.route.last() else {
                    return Err(not_allowed(
                        "only an entry has a key; name one, as in `prices[\"potion\"]`",
                    ));
                };
                return self
                    .container(heap)?
                    .key(heap, old)
                    .ok_or_else(route::gone)?
                    .apply(heap, Edit::Set(key));
            }
            Edit::SetClass(class) => self.with_class(heap, class)?,
            Edit::SetStruct(payload) => self.owning(heap, self.with_struct(heap, payload)?)?,
            Edit::Paste(text) => self.pasted(heap, &text)?,
            Edit::Add
                if self.content(heap).is_none()
                    && let Kind::Option(option) = self.ty().kind() =>
            {
                let mut some = Value::default_of(self.ty());
                if let ViewMut::Option(place) = some.as_mut().view() {
                    place.insert_default().replace(self.fresh_part(heap, option.inner())?)?;
                }
                some
            }
            edit => match self.content(heap).filter(|_| !self.is_inline()) {
                Some(content) => return content.apply(heap, edit),
                None => return self.edit_elements(heap, edit, None),
            },
        };
        self.store(heap, new)
    }

    /// Edits this container, or, with `element`, that element of it.
    fn edit_elements(&self, heap: &mut Heap, edit: Edit, element: Option<&Step>) -> Result<()> {
        let mut action = Container { heap, field: self }.action(edit, element)?;
        let (object, route) = (self.object(), self.local_route());
        action.values().try_for_each(|it| self.check_nesting(heap, it))?;
        if !route.iter().all(Step::lies_in_place) {
            let mut value = self.editable_copy(heap)?;
            action.apply(value.as_mut()).ok_or_else(route::gone)?;
            return self.store(heap, value);
        }
        self.change(heap, Heap::mark_edit, |heap| undo::apply(heap, object, route, action))
    }

    fn apply_to_object(&self, heap: &mut Heap, edit: Edit) -> Result<()> {
        self.rules.expect_editable()?;
        match edit {
            Edit::Paste(text) => self.paste_object(heap, &text),
            Edit::Reset => {
                // A reference may differ from its default only once its target has been restored.
                if self.reset_properties(heap)? {
                    self.reset_properties(heap)?;
                }
                Ok(())
            }
            _ => Err(not_allowed(
                "a whole object can only be reset, applied to its base or pasted over; name a property",
            )),
        }
    }

    /// Returns whether any value that can hold references was reset.
    fn reset_properties(&self, heap: &mut Heap) -> Result<bool> {
        let mut has_moved_handles = false;
        for child in self.properties_to_overwrite(heap) {
            let is_editable = child.access() == Access::Editable;
            let fixed = child.fixed_subobject(heap);
            let original = || child.original_subobject(heap).filter(|_| is_editable);
            if let Some(subobject) = fixed.or_else(original) {
                subobject.rules.expect_editable()?;
                has_moved_handles |= subobject.reset_properties(heap)?;
            } else if is_editable && child.is_changed(heap) {
                let (default, map) = child.fresh_default(heap)?;
                // What `no_clear` or `edit_fixed_size` keeps from its default stays as it is.
                if let Ok(default) = child.keeping_shape(heap, default) {
                    child.reset_to(heap, default, &map)?;
                    has_moved_handles |= child.ty().can_hold_handles();
                }
            }
        }
        Ok(has_moved_handles)
    }

    /// An object's properties, whatever their conditions, which change along with them.
    pub(super) fn properties_to_overwrite(&self, heap: &Heap) -> Vec<Self> {
        let Some(object) = heap.object(self.object()) else { return Vec::new() };
        let each = fields_of(object).into_iter().filter_map(|(property, _)| {
            let mut child = self.step(heap, Step::Property(property))?;
            child.rules = self.rules.of_field(property, object);
            Some(child)
        });
        each.collect()
    }

    /// The inline object behind a reference that is only visible.
    pub(super) fn fixed_subobject(&self, heap: &Heap) -> Option<Self> {
        self.content(heap).filter(|_| self.is_inline() && self.access() == Access::ReadOnly)
    }

    pub(super) fn parent(&self, heap: &Heap) -> Option<Self> {
        self.retrace(heap, self.root(), self.route.len().checked_sub(1)?)
    }

    fn container(&self, heap: &Heap) -> Result<Self> {
        if !matches!(self.route.last(), Some(Step::Nth(_) | Step::Entry(_) | Step::Key(_))) {
            return Err(not_allowed("this edit is for an element; name one, as in `items[2]`"));
        }
        self.parent(heap).ok_or_else(route::gone)
    }

    pub(super) fn editable_copy(&self, heap: &Heap) -> Result<Value> {
        self.rules.expect_editable()?;
        Ok(self.value(heap).ok_or_else(route::gone)?.get().to_value())
    }

    /// `value`, with copies of the inline objects that belong elsewhere.
    fn owning(&self, heap: &mut Heap, mut value: Value) -> Result<Value> {
        self.take_ownership(heap, &mut value, true).map(|()| value)
    }

    /// A number is clamped before it is converted, so that 500 becomes 100 in a `u8`.
    pub(super) fn converted(&self, heap: &Heap, value: Value, ty: &'static Type) -> Result<Value> {
        match (value.as_ref().view(), picked_type(ty).stand_in().kind()) {
            (View::Number(number), Kind::Number(kind)) if !self.is_map_key(heap) => {
                Value::from(self.rules.clamp(number, kind)?).convert(ty, heap)
            }
            (View::Object(id) | View::Weak(id), _) if !id.is_null() && !heap.is_valid(id) => {
                Err(heap.invalid_handle(id))
            }
            _ => heap.convert(value, ty),
        }
    }

    fn is_map_key(&self, heap: &Heap) -> bool {
        matches!(self.route.last(), Some(Step::Key(_)))
            && self.container(heap).is_ok_and(|it| matches!(it.ty().kind(), Kind::Map(_)))
    }

    pub(super) fn conformed(&self, heap: &Heap, mut new: Value, origin: Origin) -> Result<Value> {
        if self.is_map_key(heap) {
            return self.rules.check_target(Some(heap), new.as_ref()).map(|()| new);
        }
        let old = self.value(heap).ok_or_else(route::gone)?;
        texts::keep_identities(&mut new, old.get())?;
        self.rules.conform(heap, origin, new.as_mut(), Some(old.get()))?;
        Ok(new)
    }

    fn keeping_shape(&self, heap: &Heap, new: Value) -> Result<Value> {
        self.rules.check_shape(heap, new.as_ref(), self.count(heap)).map(|()| new)
    }

    fn emptied(&self, heap: &Heap) -> Result<Value> {
        let empty = Value::default_of(self.ty());
        let is_text = matches!(self.ty().kind(), Kind::String | Kind::Name | Kind::Text);
        if is_text || is_null(heap, empty.as_ref()) || len_of(empty.as_ref()) == Some(0) {
            return Ok(empty);
        }
        let message = format!("a `{}` cannot be empty; use `Edit::Reset`", self.ty());
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }

    /// Writes a value that has passed the checks.
    pub(super) fn store(&self, heap: &mut Heap, new: Value) -> Result<()> {
        self.store_copy(heap, new, None)
    }

    /// `copies` has the objects of a value that is a copy of another object's.
    pub(super) fn store_copy(
        &self,
        heap: &mut Heap,
        new: Value,
        copies: Option<&CopyMap>,
    ) -> Result<()> {
        self.change(heap, Heap::mark_edit, |heap| self.write(heap, new, copies))
    }

    fn reset_to(&self, heap: &mut Heap, default: Value, copies: &CopyMap) -> Result<()> {
        self.change(heap, Heap::mark_reset, |heap| self.write(heap, default, Some(copies)))
    }

    fn write(&self, heap: &mut Heap, new: Value, copies: Option<&CopyMap>) -> Result<()> {
        let (object, route) = (self.object(), self.local_route());
        let old = self.value(heap).ok_or_else(route::gone)?;
        if old.get() == new.as_ref() {
            return Ok(());
        }
        self.check_nesting(heap, new.as_ref())?;
        let replacement = (new.ty().can_hold_handles())
            .then(|| Replacement::new(heap, old.get(), new.as_ref(), self.rules.instanced));
        undo::write(heap, object, route, new)?;
        if let Some((replacement, property)) = replacement.zip(route[0].property()) {
            replacement.finish(heap, object, property, copies);
        }
        Ok(())
    }

    /// Runs `write`, has `mark` update the overrides, passes the change on and notifies.
    fn change(
        &self,
        heap: &mut Heap,
        mark: fn(&mut Heap, ObjectId, &[Step]),
        write: impl FnOnce(&mut Heap) -> Result<()>,
    ) -> Result<()> {
        let (object, route) = (self.object(), self.local_route());
        let (path, _) = field_path(heap.object(object).ok_or_else(route::gone)?, route);
        let write = |heap: &mut Heap| write(heap).map(|()| mark(heap, object, route));
        for instance in heap.write_and_propagate(object, path, write)? {
            undo::note_notified(heap, instance);
        }
        self.notify_owners(heap);
        Ok(())
    }

    fn notify_owners(&self, heap: &mut Heap) {
        for &(owner, start) in self.owners.iter().chain([&self.holder]).rev() {
            notify(heap, owner, &self.route[start..], ChangeCause::Edit);
        }
    }
}

fn notify(heap: &mut Heap, object: ObjectId, route: &[Step], cause: ChangeCause) {
    let path = route.iter().filter_map(Step::segment).collect::<PropertyPath>().to_string();
    let property = route.first().and_then(Step::property);
    undo::note_notified(heap, object);
    heap.run_post_edit_change(
        object,
        &PropertyChange { path, property, cause, is_only_members: false },
    );
}
