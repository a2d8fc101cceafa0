//! Reading and writing properties, and using delegates, as a script may.

use super::thunk::report;
use super::{Function, HeapAccess};
use crate::reflect::{Binding, Class, ClassFlags, Kind, ObjectId, Property};
use crate::reflect::{PropertyFlags, Signature, Value, ValueMut, ValueRef};
use crate::{Error, ErrorKind, Heap, Name, Result};

/// A property that a script has access to, with its getter or setter. An interpreter looks it up once,
/// where [`Heap::script_get`] and [`Heap::script_set`] do so in each call.
#[derive(Clone, Copy, Debug)]
pub struct ScriptProperty {
    /// The property.
    pub property: &'static Property,
    /// The getter or the setter, according to how this was made.
    pub accessor: Option<&'static Function>,
}

impl ScriptProperty {
    /// The property `name` of `class`, or an error if scripts cannot read it.
    pub fn readable(class: &'static Class, name: &str) -> Result<Self> {
        let property = class.find_property(name)?;
        let visible = PropertyFlags::BLUEPRINT_READ_ONLY | PropertyFlags::BLUEPRINT_READ_WRITE;
        if !property.flags().intersects(visible) {
            return Err(refuse(class, property, "read", "mark it `blueprint_read_only`"));
        }
        Self::new(class, property, "blueprint_getter")
    }

    /// The property `name` of `class`, or an error if scripts cannot write it.
    pub fn writable(class: &'static Class, name: &str) -> Result<Self> {
        let property = class.find_property(name)?;
        let flags = property.flags();
        let cure = if flags.contains(PropertyFlags::BLUEPRINT_READ_ONLY) {
            "it is `blueprint_read_only`; make it `blueprint_read_write`, or call a function"
        } else if !flags.contains(PropertyFlags::BLUEPRINT_READ_WRITE) {
            "mark it `blueprint_read_write`"
        } else if class.flags().contains(ClassFlags::CONST) {
            "the class is `const`"
        } else {
            return Self::new(class, property, "blueprint_setter");
        };
        Err(refuse(class, property, "write", cure))
    }

    fn new(class: &'static Class, property: &'static Property, key: &str) -> Result<Self> {
        let accessor = property.meta().text(key).map(|name| class.find_function(name));
        Ok(Self { property, accessor: accessor.transpose()? })
    }

    /// Reads a property found by [`Self::readable`].
    pub fn get(self, heap: &Heap, object: ObjectId) -> Result<Value> {
        if let Some(getter) = self.accessor_of(heap, object)? {
            return getter.run(HeapAccess::Shared(heap), object, &mut []);
        }
        field(heap, object, self.property)
            .map(Value::from)
            .ok_or_else(|| heap.invalid_handle(object))
    }

    /// Writes a property found by [`Self::writable`], converting `value` to its type.
    pub fn set(self, heap: &mut Heap, object: ObjectId, value: Value) -> Result<()> {
        let value = heap.convert(value, self.property.ty());
        let value = value.map_err(|error| error.in_field(self.property.name()))?;
        if let Some(setter) = self.accessor_of(heap, object)? {
            return setter.call_with(heap, object, &mut [value], 0).map(drop);
        }
        match field_mut(heap, object, self.property) {
            Some(mut slot) => slot.replace(value).map(drop),
            None => Err(heap.invalid_handle(object)),
        }
    }

    fn accessor_of(self, heap: &Heap, object: ObjectId) -> Result<Option<&'static Function>> {
        let in_class = |accessor: &'static Function| {
            let found =
                heap.class_even_if_garbage(object).and_then(|class| accessor.dispatch(class));
            found.ok_or_else(|| heap.invalid_handle(object))
        };
        self.accessor.map(in_class).transpose()
    }
}

/// A multicast delegate of a class, which is found once and then used on any object of it. Its owner
/// may be garbage, since a script goes on after it has destroyed its own object.
#[derive(Clone, Copy, Debug)]
pub struct ScriptDelegate {
    property: &'static Property,
    signature: &'static Signature,
}

impl ScriptDelegate {
    /// The delegate that `property` is, if it is a multicast one.
    #[must_use]
    pub fn of(property: &'static Property) -> Option<Self> {
        let Kind::MulticastDelegate(signature) = property.ty().kind() else { return None };
        Some(Self { property, signature })
    }

    /// The types of its parameters.
    #[must_use]
    pub fn signature(self) -> &'static Signature {
        self.signature
    }

    /// Adds or removes the listener `function` of `target`, which [`Function::check_signature`] has
    /// accepted. The error is for an `owner` that is gone.
    pub fn set_bound(
        self,
        heap: &mut Heap,
        owner: ObjectId,
        (target, function): (ObjectId, Name),
        is_bound: bool,
    ) -> Result<()> {
        let (property, binding) = (self.property, Binding { target, function });
        heap.set_bound(
            &mut |heap| field_mut(heap, owner, property).ok_or_else(|| self.missing()),
            binding,
            is_bound,
        )
    }

    /// Calls each listener, as [`Heap::broadcast`] does. The error is for an `owner` that is gone.
    pub fn broadcast(self, heap: &mut Heap, owner: ObjectId, args: &[Value]) -> Result<()> {
        let listeners = field(heap, owner, self.property).and_then(ValueRef::listeners);
        let listeners = listeners.ok_or_else(|| self.missing())?;
        let bindings = listeners.for_broadcast(|id| heap.exists(id));
        let closures = heap.closures_at(owner, std::ptr::from_ref(listeners).addr());
        heap.broadcast_values(&bindings, closures, args).unwrap_or_else(|error| report(&error));
        Ok(())
    }

    fn missing(self) -> Error {
        let name = self.property.name();
        let message =
            format!("the target has no `{name}`, or is gone; test it with `is_valid` first");
        Error::new(ErrorKind::InvalidHandle, message)
    }
}

fn field<'h>(heap: &'h Heap, object: ObjectId, property: &Property) -> Option<ValueRef<'h>> {
    heap.object_even_if_garbage(object)?.as_struct()?.get(property)
}

fn field_mut<'h>(
    heap: &'h mut Heap,
    object: ObjectId,
    property: &Property,
) -> Option<ValueMut<'h>> {
    heap.object_mut_even_if_garbage(object)?.as_struct()?.get(property)
}

fn refuse(class: &Class, property: &Property, verb: &str, cure: &str) -> Error {
    let message = format!("a script cannot {verb} `{}` of `{class}`: {cure}", property.name());
    Error::new(ErrorKind::NotAllowed, message)
}

impl Heap {
    /// Reads a property as a script does: it must be `blueprint_read_only` or
    /// `blueprint_read_write`, and its `blueprint_getter` runs if it has one.
    ///
    /// # Errors
    ///
    /// If the object is not valid, or scripts cannot see such a property, or the getter fails.
    pub fn script_get(&self, object: impl Into<ObjectId>, name: &str) -> Result<Value> {
        let id = object.into();
        let class = self.resolve(id).ok_or_else(|| self.invalid_handle(id))?;
        ScriptProperty::readable(class, name)?.get(self, id)
    }

    /// Writes a property as a script does: it must be `blueprint_read_write`, in a class that is
    /// not `const`, and its `blueprint_setter` runs if it has one.
    ///
    /// # Errors
    ///
    /// As for [`Heap::script_get`], and if `value` cannot be converted to the property's type.
    pub fn script_set(
        &mut self,
        object: impl Into<ObjectId>,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<()> {
        let id = object.into();
        let class = self.resolve(id).ok_or_else(|| self.invalid_handle(id))?;
        ScriptProperty::writable(class, name)?.set(self, id, value.into())
    }
}
