//! The archetypes of objects in Unreal's text, where a child is a delta against the child of the
//! same name in its Outer's archetype.

use foldhash::HashMap;

use super::File;
use crate::heap::Heap;
use crate::reflect::{Class, ObjectId, Property};
use crate::serial::loader::Loader;
use crate::serial::table::Base;

/// What object text says of an object's origin, beyond its table.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// The path of its archetype, if that is a class default object or is inside one.
    pub(crate) default_object: Option<&'a str>,
    /// Whether it is a delta even if it names no archetype.
    pub(crate) inherits: bool,
}

/// The `default_subobject` property of `class` that Unreal would call `name`.
pub(crate) fn subobject_property(class: &'static Class, name: &str) -> Option<&'static Property> {
    let property = class.property(&name.replace(' ', ""))?;
    property.meta().get("default_subobject").map(|_| property)
}

fn child_of(heap: &Heap, outer: ObjectId, name: &str) -> Option<ObjectId> {
    let subobject =
        || heap.find_child(outer, subobject_property(heap.resolve(outer)?, name)?.name());
    heap.find_child(outer, name).or_else(subobject).map(ObjectId::from)
}

/// The object at a path such as `/Script/Game.Default__Guard:Capsule.Shape`.
fn find_default(loader: &mut Loader<'_>, path: &str) -> Option<ObjectId> {
    let (package, rest) = path.split_once(".Default__")?;
    let mut names = rest.split([':', '.']);
    let name = names.next()?;
    // The default object of a class that was made at run time lives under `/Script` too.
    let packages = [Some(package), package.strip_prefix("/Script")].into_iter().flatten();
    let class = packages.into_iter().find_map(|it| loader.peek_class(&format!("{it}.{name}")).ok());
    let heap = loader.heap_mut();
    let top = heap.default_object_of(class?).into();
    names.try_fold(top, |outer, name| child_of(heap, outer, name))
}

impl File<'_> {
    /// For each default subobject in a delta, the one that its owner's archetype has.
    fn find_subobject_archetypes(&self, loader: &mut Loader<'_>) -> Vec<Option<ObjectId>> {
        let table = self.document.table();
        let mut archetypes = vec![None; table.objects.len()];
        let mut find = |object: usize, archetypes: &[Option<ObjectId>]| {
            let outer = table.objects[object]
                .outer
                .filter(|_| table.detail(object).base == Some(Base::Outer))?
                as usize;
            let [(_, class), (_, owner)] =
                [loader.links[object].object()?, loader.links[outer].object()?];
            let template = archetypes[outer].or(self.template_of(loader, outer).ok().flatten());
            let heap = loader.heap_mut();
            let owner = template.unwrap_or_else(|| heap.default_object_of(owner).id());
            heap.keyed_child(owner, table.key_of(object)?)
                .filter(|&it| class.is_a(heap.class_of(it)))
        };
        for object in table.outers_first().unwrap_or_default().into_iter().map(|it| it as usize) {
            archetypes[object] = find(object, &archetypes);
        }
        archetypes
    }

    /// For each object of a text, the archetype that the table does not give, if it has one.
    pub(super) fn find_archetypes(&self, loader: &mut Loader<'_>) -> Vec<Option<ObjectId>> {
        let table = self.document.table();
        if !self.has_keys && table.details.iter().any(|it| it.base == Some(Base::Outer)) {
            return self.find_subobject_archetypes(loader);
        }
        if !(0..table.objects.len()).any(|object| self.document.origin(object).is_some()) {
            return Vec::new();
        }
        // Each object's archetype, however it is known. Text has an Outer before its children.
        let mut all = vec![ObjectId::NULL; table.objects.len()];
        let mut archetypes = vec![None; table.objects.len()];
        let mut paths = HashMap::default();
        for (object, entry) in table.objects.iter().enumerate() {
            let Some((id, class)) = loader.links[object].object() else { continue };
            let origin = self.document.origin(object);
            let named = origin
                .and_then(|origin| origin.default_object)
                .and_then(|path| *paths.entry(path).or_insert_with(|| find_default(loader, path)));
            // One that is missing is reported when the object is filled.
            let template = self.template_of(loader, object).ok().flatten();
            let heap = loader.heap_mut();
            let defaults = heap.default_object_of(class).into();
            let same_name = || {
                let outer = entry.outer.filter(|_| origin.is_some_and(|it| it.inherits))?;
                child_of(heap, all[outer as usize], heap.raw_name(id)?.as_str())
            };
            let fits = |&found: &ObjectId| {
                found != defaults && heap.resolve(found).is_some_and(|it| class.is_a(it))
            };
            let found = named.filter(fits).or_else(|| same_name().filter(fits));
            archetypes[object] = found.filter(|_| template.is_none());
            all[object] = template.or(found).unwrap_or(defaults);
            // Its key makes it the instance of that archetype in its Outer.
            if entry.outer.is_some_and(|outer| heap.raw_outer(all[object]) == all[outer as usize]) {
                heap.take_key(id, heap.raw_key(all[object]));
            }
        }
        archetypes
    }
}
