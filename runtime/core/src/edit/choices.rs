//! The classes, structs and objects that a field may be given. Pickers and edits share each test.

use super::Field;
use super::condition::mask_of;
use crate::Result;
use crate::asset::rules::{Rules, not_allowed};
use crate::heap::Heap;
use crate::reflect::{Class, ClassFlags, Kind, Number, Object, ObjectPtr, Struct, Type, registry};

const NOT_OFFERED: ClassFlags = ClassFlags::DEPRECATED.union(ClassFlags::HIDE_DROPDOWN);

/// The type inside any options, which is what a picker fills.
pub(super) fn picked_type(ty: &'static Type) -> &'static Type {
    match ty.kind() {
        Kind::Option(option) => picked_type(option.inner()),
        Kind::Box(inner) => picked_type(inner),
        _ => ty,
    }
}

impl Rules {
    /// Checks that an editor may create an object of `class` here.
    pub(super) fn check_inline_class(self, ty: &'static Type, class: &'static Class) -> Result<()> {
        self.check_class(ty, class)?;
        crate::heap::check_is_instantiable(class)?;
        if !class.flags().contains(ClassFlags::EDIT_INLINE_NEW) {
            return Err(not_allowed(format!(
                "`{class}` cannot be created inline; give it `edit_inline_new`"
            )));
        }
        Ok(())
    }
}

impl Field {
    /// The classes to offer, by display name: for an inline object, the concrete `edit_inline_new`
    /// ones, and for a class reference, those that it may hold.
    #[must_use]
    pub fn class_choices(&self) -> Vec<&'static Class> {
        let ty = picked_type(self.ty());
        let fits = |class: &&'static Class| match ty.kind() {
            Kind::Class(_) | Kind::SoftClass(_) => self.rules.check_class(ty, class).is_ok(),
            _ => self.rules.instanced && self.rules.check_inline_class(ty, class).is_ok(),
        };
        let offered = registry().classes().filter(|class| !class.flags().intersects(NOT_OFFERED));
        let mut classes: Vec<_> = offered.filter(fits).collect();
        classes.sort_by_cached_key(|class| class.display_name());
        classes
    }

    /// The payload types to offer for an instanced struct or a container of them, by display name.
    #[must_use]
    pub fn struct_choices(&self) -> Vec<&'static Struct> {
        let ty = picked_type(self.ty());
        let is_instanced =
            matches!(ty.kind(), Kind::InstancedStruct(_) | Kind::InstancedStructContainer);
        let fits = |it: &&'static Struct| {
            is_instanced
                && !it.flags().intersects(NOT_OFFERED)
                && self.rules.check_struct(ty, it).is_ok()
        };
        let mut structs: Vec<_> = registry().structs().filter(fits).collect();
        structs.sort_by_cached_key(|it| it.display_name());
        structs
    }

    /// The loaded objects to offer for a reference, by path. Those inside an asset other than the
    /// field's own are left out, since they are that asset's private parts.
    #[must_use]
    pub fn object_choices(&self, heap: &Heap) -> Vec<ObjectPtr<Object>> {
        let ty = picked_type(self.ty());
        let candidates = match ty.kind() {
            Kind::Object(class) | Kind::Weak(class) | Kind::Soft(class) => {
                heap.objects_of_class(class)
            }
            Kind::Interface(_) => heap.objects::<Object>(),
            _ => return Vec::new(),
        };
        let home = heap.package_of(self.object());
        let is_reachable = |object: ObjectPtr<Object>| {
            heap.outer(object).is_some_and(|outer| heap.is_package(outer.id()))
                || (heap.package_of(object) == home && !heap.is_package(object.id()))
        };
        let fits = |&it: &ObjectPtr<Object>| {
            is_reachable(it) && self.rules.check_object(heap, ty, it.id()).is_ok()
        };
        let mut objects: Vec<_> = candidates.filter(fits).collect();
        objects.sort_by_cached_key(|&object| heap.path_of(object));
        objects
    }

    /// The label and the mask of each bit of a `bitmask` integer or of a `bitflags` type. Any other
    /// field has none.
    #[must_use]
    pub fn bits(&self) -> Vec<(String, i128)> {
        if let Kind::Adapted(adapted) = self.ty().kind() {
            let flag = |(name, bits): (&str, Number)| Some((name.to_owned(), bits.to_i128()?));
            return adapted.flags().into_iter().filter_map(flag).filter(|it| it.1 != 0).collect();
        }
        let meta = self.meta();
        if !matches!(self.ty().kind(), Kind::Number(kind) if !kind.is_float()) {
            return Vec::new();
        }
        if let Some(labels) = meta.get("bitmask_enum").and_then(|it| it.as_type()?.as_enum()) {
            let shown = labels.variants().iter().filter(|variant| !variant.meta().has("hidden"));
            let bits = shown.map(|variant| (variant.display_name(), mask_of(labels, variant)));
            return bits.filter(|&(_, mask)| mask != 0).collect();
        }
        let count = if meta.has("bitmask") { (self.ty().layout().size() * 8).min(127) } else { 0 };
        (0..count).map(|bit| (format!("Bit {bit}"), 1 << bit)).collect()
    }
}
