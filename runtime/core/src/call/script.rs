//! Reading and writing properties as a script may.

use super::Function;
use crate::reflect::{Class, ClassFlags, ObjectId, Property, PropertyFlags, Value};
use crate::{Error, ErrorKind, Heap, Result};

/// A property that a script has been found to have access to, with its getter or setter.
#[derive(Clone, Copy)]
pub(crate) struct ScriptProperty {
    pub(crate) property: &'static Property,
    /// The getter or the setter, according to how this was made.
    pub(crate) accessor: Option<&'static Function>,
}

impl ScriptProperty {
    pub(crate) fn readable(class: &'static Class, name: &str) -> Result<Self> {
        let property = class.find_property(name)?;
        let visible = PropertyFlags::BLUEPRINT_READ_ONLY | PropertyFlags::BLUEPRINT_READ_WRITE;
        if !property.flags().intersects(visible) {
            return Err(refuse(class, property, "read", "mark it `blueprint_read_only`"));
        }
        Self::new(class, property, "blueprint_getter")
    }

    pub(crate) fn writable(class: &'static Class, name: &str) -> Result<Self> {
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
    pub(crate) fn get(self, heap: &Heap, object: ObjectId) -> Result<Value> {
        if let Some(getter) = self.accessor_of(heap, object)? {
            return getter.run_shared(heap, object, &mut []);
        }
        let fields = heap.object_even_if_garbage(object).and_then(|value| value.as_struct());
        let value = fields.and_then(|fields| fields.get(self.property));
        value.map(Value::from).ok_or_else(|| heap.invalid_handle(object))
    }

    /// Writes a property found by [`Self::writable`], converting `value` to its type.
    pub(crate) fn set(self, heap: &mut Heap, object: ObjectId, value: Value) -> Result<()> {
        let value = heap.convert(value, self.property.ty());
        let value = value.map_err(|error| error.in_field(self.property.name()))?;
        if let Some(setter) = self.accessor_of(heap, object)? {
            return setter.call_with(heap, object, &mut [value], 0).map(drop);
        }
        let fields = heap.object_mut_even_if_garbage(object).and_then(|value| value.as_struct());
        match fields.and_then(|fields| fields.get(self.property)) {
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
