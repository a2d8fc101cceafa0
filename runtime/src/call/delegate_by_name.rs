//! Binding to a delegate that has no Rust field, such as a variable of a Blueprint class.

use crate::reflect::{Kind, ObjectId, ViewMut};
use crate::{Error, ErrorKind, Heap, Result};

impl Heap {
    /// As [`Heap::bind`], for the delegate at a property path of `owner`.
    ///
    /// # Errors
    ///
    /// As there, and if there is no delegate at that path.
    pub fn bind_property(
        &mut self,
        owner: impl Into<ObjectId>,
        path: &str,
        target: impl Into<ObjectId>,
        name: &str,
    ) -> Result<()> {
        let owner = owner.into();
        let ty = self.property_ref(owner, path)?.ty();
        let (Kind::Delegate(signature) | Kind::MulticastDelegate(signature)) = ty.kind() else {
            let message = format!("a `{ty}` cannot be bound; name a delegate");
            return Err(Error::new(ErrorKind::TypeMismatch, message).in_field(path));
        };
        let binding = self.checked_binding(target.into(), name, signature)?;
        match self.property_mut(owner, path)?.view() {
            ViewMut::Delegate(only) => *only = binding,
            ViewMut::MulticastDelegate(all) if !all.contains(&binding) => all.push(binding),
            _ => {}
        }
        Ok(())
    }
}
