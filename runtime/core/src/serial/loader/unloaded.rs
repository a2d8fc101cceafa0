//! Weak references from a package into one that is not loaded.
//!
//! Each gets a dead handle whose path is remembered, as if its target had been loaded and then
//! collected. With null in its place, the next save of the package would drop the reference.

use foldhash::HashMap;

use super::{Access, Loader};
use crate::error::Result;
use crate::heap::{Extension, Heap, Package};
use crate::name::Name;
use crate::reflect::{Kind, ObjectId, Type};
use crate::serial::node::Node;
use crate::serial::table::package_part;

/// One handle for each path, however often it is loaded.
#[derive(Default)]
struct Placeholders {
    handles: HashMap<Name, ObjectId>,
    paths: HashMap<ObjectId, Name>,
}

impl Extension for Placeholders {
    const NAME: &'static str = "weak references to packages that are not loaded";
}

impl Heap {
    pub(crate) fn placeholder_path(&self, id: ObjectId) -> Option<&'static str> {
        self.extension::<Placeholders>()?.paths.get(&id).map(|path| path.as_str())
    }
}

impl Loader<'_> {
    /// What to store for a reference whose target was not found. It is null unless it is such a one.
    #[cold]
    pub(super) fn placeholder(&mut self, node: &Node<'_>, ty: &Type) -> Result<ObjectId> {
        let (Node::Str(path) | Node::Import(path), Kind::Weak(_), Access::Exclusive(heap), true) =
            (node, ty.kind(), &mut self.access, self.is_package)
        else {
            return Ok(ObjectId::NULL);
        };
        let path = self.redirects.object_path(path);
        if !path.starts_with('/') || heap.find::<Package>(package_part(&path)).is_some() {
            return Ok(ObjectId::NULL);
        }
        let path = self.budget.name(&path)?;
        if let Some(&id) = heap.extension_mut::<Placeholders>().handles.get(&path) {
            return Ok(id);
        }
        let id = heap.insert(Package::default(), ObjectId::NULL).id();
        heap.discard(id);
        let all = heap.extension_mut::<Placeholders>();
        all.handles.insert(path, id);
        all.paths.insert(id, path);
        Ok(id)
    }
}
