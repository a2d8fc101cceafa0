//! The classes, structs and objects that a field may be given. Pickers and edits share each test.

use super::Field;
use super::rules::{Rules, mask_of, not_allowed};
use crate::Result;
use crate::compact::SharedSort;
use crate::heap::Heap;
use crate::reflect::{
    Class, ClassFlags, Kind, MetaValue, Object, ObjectId, ObjectPtr, Struct, Type, ValueRef, View,
    registry,
};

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
    /// Checks what a reference points at, or the type of a payload.
    pub(super) fn check_choice(self, heap: &Heap, value: ValueRef<'_>) -> Result<()> {
        let ty = value.ty();
        let object =
            |id: ObjectId| heap.resolve(id).map_or(Ok(()), |_| self.check_object(heap, ty, id));
        match (ty.kind(), value.view()) {
            (_, View::Object(id) | View::Weak(id)) => object(id),
            (_, View::Class(Some(class))) => self.check_class(ty, class),
            // What is not loaded has no class to check.
            (Kind::Soft(_), View::Soft(path)) => {
                heap.find::<Object>(path.as_str()).map_or(Ok(()), |found| object(found.id()))
            }
            (Kind::SoftClass(_), View::Soft(path)) if !path.is_none() => {
                registry().class(path.as_str()).map_or(Ok(()), |class| self.check_class(ty, class))
            }
            (_, View::InstancedStruct(Some(payload))) => {
                payload.ty().as_struct().map_or(Ok(()), |payload| self.check_struct(ty, payload))
            }
            (_, View::InstancedStructContainer(all)) => (all.iter())
                .filter_map(|payload| payload.ty().as_struct())
                .try_for_each(|payload| self.check_struct(ty, payload)),
            _ => Ok(()),
        }
    }

    fn check_object(self, heap: &Heap, ty: &'static Type, id: ObjectId) -> Result<()> {
        self.check_class(ty, heap.class_of(id))?;
        self.row_type.map_or(Ok(()), |row_type| row_type.check_table(heap, id))
    }

    fn check_class(self, ty: &'static Type, class: &'static Class) -> Result<()> {
        ty.check_target(class)?;
        let meta = self.meta();
        let classes = |key| meta.values(key).filter_map(MetaValue::as_class);
        let is_allowed = |allowed: &'static Class| {
            if meta.has("exact_class") { class == allowed } else { class.is_a(allowed) }
        };
        let allowed: Vec<_> = classes("allowed_classes").collect();
        if !allowed.is_empty() && !allowed.iter().copied().any(is_allowed) {
            let names: Vec<_> = allowed.iter().map(|class| format!("`{class}`")).collect();
            let names = names.join(" or ");
            return Err(not_allowed(format!(
                "`{class}` is not among the `allowed_classes`; choose {names}"
            )));
        }
        if let Some(barred) = classes("disallowed_classes").find(|barred| class.is_a(barred)) {
            return Err(not_allowed(format!(
                "`{barred}` is among the `disallowed_classes`; choose another class"
            )));
        }
        classes("meta_class").try_for_each(|base| class.expect_a(base))?;
        let mut interfaces = meta.values("must_implement").filter_map(MetaValue::as_type);
        interfaces.try_for_each(|interface| interface.check_target(class))?;
        if matches!(ty.kind(), Kind::Class(_) | Kind::SoftClass(_))
            && class.flags().contains(ClassFlags::ABSTRACT)
            && !meta.has("allow_abstract")
        {
            return Err(not_allowed(format!(
                "`{class}` is abstract; choose a subclass, or add `allow_abstract`"
            )));
        }
        Ok(())
    }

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

    pub(super) fn check_struct(self, ty: &'static Type, payload: &'static Struct) -> Result<()> {
        self.row_type.map_or(Ok(()), |row_type| row_type.check_row(payload))?;
        let of_type = if let Kind::InstancedStruct(base) = ty.kind() { base } else { None };
        let of_meta = self.meta().get("base_struct").and_then(|base| base.as_type()?.as_struct());
        [of_type, of_meta].into_iter().flatten().try_for_each(|base| payload.expect_a(base))?;
        if self.meta().has("exclude_base_struct") && of_meta.or(of_type) == Some(payload) {
            let message = format!(
                "`exclude_base_struct` rules out `{payload}`; choose a struct that extends it"
            );
            return Err(not_allowed(message));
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
        classes.shared_sort_by_cached_key(|class| class.display_name());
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
        structs.shared_sort_by_cached_key(|it| it.display_name());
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
        objects.shared_sort_by_cached_key(|&object| heap.path_of(object));
        objects
    }

    /// The label and the mask of each bit of a `bitmask` integer. Any other field has none.
    #[must_use]
    pub fn bits(&self) -> Vec<(String, i128)> {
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
