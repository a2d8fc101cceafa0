//! Pasting objects, which is an import if a person or Unreal wrote the text.

use super::{check_imported, ruled_properties};
use crate::Result;
use crate::heap::Heap;
use crate::reflect::{Object, ObjectPtr, ValueRef};
use crate::serial::{Imported, LoadOptions};

/// Refuses each property of `object` that breaks a rule, unless it is as it was `before`.
fn check_changes(heap: Option<&Heap>, object: ValueRef<'_>, before: ValueRef<'_>) -> Result<()> {
    let body = object.ty().as_struct().expect("an object's values are a struct");
    ruled_properties(body).iter().try_for_each(|&property| {
        let checked = check_imported(heap, property, [object, before], false);
        checked.map_err(|error| error.in_field(property.name()))
    })
}

impl Heap {
    /// Makes new objects from clipboard text, and returns those that were copied, in its order.
    ///
    /// One whose name is taken gets another. References among the pasted objects point at the new
    /// ones. The report lists the lines that were not understood.
    ///
    /// # Errors
    ///
    /// As for [`load_with`](Self::load_with), and if text that this library did not write gives a
    /// value that a checked edit would refuse or clamp. The heap is then as it was.
    pub fn paste_objects(
        &mut self,
        text: &[u8],
        options: &LoadOptions,
    ) -> Result<Imported<Vec<ObjectPtr<Object>>>> {
        self.paste_with(text, options, Some(check_changes))
    }
}
