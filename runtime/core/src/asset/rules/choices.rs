//! The classes, structs and objects that a value may name.

use super::{Rules, not_allowed};
use crate::asset::DataTableAsset;
use crate::heap::Heap;
use crate::reflect::{
    Class, ClassFlags, Kind, MetaValue, Object, ObjectId, Property, Struct, Type, UClass, ValueRef,
    View, registry,
};
use crate::serial::node::excerpt;
use crate::{Error, ErrorKind, Result};

impl Rules {
    /// Checks what a reference points at, or the type of a payload.
    pub(crate) fn check_target(self, heap: Option<&Heap>, value: ValueRef<'_>) -> Result<()> {
        let ty = value.ty();
        match (ty.kind(), value.view()) {
            (_, View::Object(id) | View::Weak(id)) => match heap {
                Some(heap) if heap.resolve(id).is_some() => self.check_object(heap, ty, id),
                _ => Ok(()),
            },
            (_, View::Class(Some(class))) => self.check_class(ty, class),
            (_, View::Soft(path)) if path.is_none() => Ok(()),
            // What is not loaded has no class to check.
            (Kind::Soft(_), View::Soft(path)) => {
                match heap.and_then(|heap| Some((heap, heap.find::<Object>(path)?))) {
                    Some((heap, found)) => self.check_object(heap, ty, found.id()),
                    None => expect_path(path.as_str(), "/Game/Items.Potion"),
                }
            }
            (Kind::SoftClass(_), View::Soft(path)) => match registry().class(path) {
                Some(class) => self.check_class(ty, class),
                None => expect_path(path.as_str(), "/Script/Game.Goblin"),
            },
            (_, View::InstancedStruct(Some(payload))) => {
                payload.ty().as_struct().map_or(Ok(()), |payload| self.check_struct(ty, payload))
            }
            (_, View::InstancedStructContainer(all)) => (all.iter())
                .filter_map(|payload| payload.ty().as_struct())
                .try_for_each(|payload| self.check_struct(ty, payload)),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_object(self, heap: &Heap, ty: &'static Type, id: ObjectId) -> Result<()> {
        self.check_class(ty, heap.class_of(id))?;
        self.row_type.map_or(Ok(()), |row_type| row_type.check_table(heap, id))
    }

    pub(crate) fn check_class(self, ty: &'static Type, class: &'static Class) -> Result<()> {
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

    pub(crate) fn check_struct(self, ty: &'static Type, payload: &'static Struct) -> Result<()> {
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

/// Refuses text that no load could ever resolve.
fn expect_path(text: &str, example: &str) -> Result<()> {
    if text.strip_prefix('/').is_some_and(|rest| !rest.is_empty() && !rest.starts_with(['/', '.']))
    {
        return Ok(());
    }
    let message =
        format!("`{}` is not a path; write one like `{example}`, or `None`", excerpt(text));
    Err(Error::new(ErrorKind::InvalidName, message))
}

/// A row struct that a value is bound to.
#[derive(Clone, Copy)]
pub(crate) enum RowType {
    /// The value is the rows of a table asset, or one of them.
    OfRows(&'static Struct),
    /// The value refers to a table, which must have these rows.
    OfTarget(&'static Struct),
}

impl RowType {
    /// That of a field of `siblings`, which itself has the row type `outer`.
    pub(super) fn of(
        property: &Property,
        siblings: ValueRef<'_>,
        outer: Option<Self>,
    ) -> Option<Self> {
        if property.owner() == Some(DataTableAsset::CLASS) {
            return siblings.downcast_ref::<DataTableAsset>()?.row_struct().map(Self::OfRows);
        }
        let row = property.meta().get("row_type").and_then(|row| row.as_type()?.as_struct());
        row.map(Self::OfTarget).or(outer.filter(|outer| matches!(outer, Self::OfTarget(_))))
    }

    fn check_row(self, payload: &'static Struct) -> Result<()> {
        match self {
            Self::OfRows(row) if payload != row => Err(not_allowed(format!(
                "each row of this table is a `{row}`; use another table for a `{payload}`"
            ))),
            _ => Ok(()),
        }
    }

    fn check_table(self, heap: &Heap, target: ObjectId) -> Result<()> {
        match (self, heap.cast::<DataTableAsset>(target)) {
            (Self::OfTarget(row), Some(table))
                if !heap[table].row_struct().is_some_and(|it| it.is_a(row)) =>
            {
                let table = heap.path_of(table);
                Err(not_allowed(format!(
                    "the rows of `{table}` are not `{row}`; choose another table"
                )))
            }
            _ => Ok(()),
        }
    }
}
