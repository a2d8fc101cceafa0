//! Copying reflected fields.

use super::plan::{self, Op};
use super::{Enum, PropertyFlags, Struct, Type, TypeSet, Value, ValueMut, ValueRef, View, ViewMut};
use crate::Result;

/// Which fields a copy takes from its source. The others keep what the target has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Copying {
    /// Every property, each by its own `Clone`.
    Properties,
    /// What a duplicate gets: no field at any depth that is transient or is not reflected.
    Duplicate,
}

const NOT_DUPLICATED: PropertyFlags =
    PropertyFlags::TRANSIENT.union(PropertyFlags::DUPLICATE_TRANSIENT);

impl Copying {
    fn ops(self, structure: &'static Struct) -> &'static [Op] {
        struct Duplicated(Box<[Op]>);
        match self {
            Self::Properties => plan::all_fields(structure),
            Self::Duplicate => {
                &structure.cached(|| Duplicated(plan::compile(structure, NOT_DUPLICATED))).0
            }
        }
    }
}

/// The `clone` of a type that has no `Clone`: its default, with the source's properties.
pub(super) unsafe fn clone_by_plan(ty: &'static Type, from: *const u8, to: *mut u8) {
    let structure = ty.as_struct().expect("only structs and classes use this");
    // SAFETY: `to` holds a value once `init` returns, `from` is one, and the ops name fields of both.
    // After a panic the caller treats `to` as uninitialised, so a dropped field is not dropped again.
    unsafe {
        ty.init(to);
        for op in plan::all_fields(structure) {
            match *op {
                Op::Bytes { offset, len } => copy_bytes(from.add(offset), to.add(offset), len),
                Op::Field { offset, ty } => {
                    ty.drop_in_place(to.add(offset));
                    ty.clone_to(from.add(offset), to.add(offset));
                }
            }
        }
    }
}

/// `copy_nonoverlapping`, and as unsafe, without the call for the short runs that most are.
///
/// A name or a number takes 1.5 ns here and 3.5 ns in `memcpy`. A binary record is written in 50 ns,
/// with a copy for each string and each run of plain fields.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn copy_bytes(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: each copy lies within the `len` bytes that the caller vouches for.
    unsafe {
        let ends = |size: usize| {
            to.copy_from_nonoverlapping(from, size);
            to.add(len - size).copy_from_nonoverlapping(from.add(len - size), size);
        };
        if len > 16 {
            if len <= 32 { ends(16) } else { to.copy_from_nonoverlapping(from, len) }
        } else if len >= 8 {
            ends(8);
        } else if len >= 4 {
            ends(4);
        } else if len > 0 {
            ends(1);
            to.add(len / 2).copy_from_nonoverlapping(from.add(len / 2), 1);
        }
    }
}

/// # Safety
///
/// Both values must be of the struct that `ops` are for, or derive from it.
#[inline]
unsafe fn run(ops: &[Op], to: ValueMut<'_>, from: ValueRef<'_>, mode: Copying) {
    for op in ops {
        // SAFETY: the ops name fields that both values have, and the two borrows are disjoint.
        unsafe {
            match *op {
                Op::Bytes { offset, len } => {
                    copy_bytes(from.address().add(offset), to.address().add(offset), len);
                }
                Op::Field { offset, ty } if mode == Copying::Duplicate => {
                    duplicate(to.part(offset, ty), from.part(offset, ty));
                }
                Op::Field { offset, ty } => assign(to.part(offset, ty), from.part(offset, ty)),
            }
        }
    }
}

/// Makes [`Copying::Duplicate`] copies of one struct or class, with nothing to look up for each.
pub(crate) struct Duplicator {
    ty: &'static Type,
    ops: &'static [Op],
}

impl Duplicator {
    pub(crate) fn of(structure: &'static Struct) -> Self {
        Self { ty: structure.ty(), ops: Copying::Duplicate.ops(structure) }
    }

    /// # Panics
    ///
    /// If either value is of another type.
    #[inline]
    pub(crate) fn copy(&self, to: ValueMut<'_>, from: ValueRef<'_>) {
        assert!(to.ty() == self.ty && from.ty() == self.ty, "the values are not `{}`s", self.ty);
        // SAFETY: both have just been found to be of the type that the ops were made for.
        unsafe { run(self.ops, to, from, Copying::Duplicate) }
    }
}

#[inline]
fn assign(mut to: ValueMut<'_>, from: ValueRef<'_>) {
    if let (Some(from), Some(to)) = (from.downcast_ref(), to.reborrow().downcast_mut::<String>()) {
        return to.clone_from(from);
    }
    drop(to.replace(from.to_value()).expect("the two fields have one type"));
}

/// The types with fields, of which `Clone` may copy some that a duplicate must not get.
struct WithFields;

impl TypeSet for WithFields {
    fn has(ty: &Type) -> bool {
        ty.as_struct().is_some() || ty.as_enum().is_some_and(Enum::has_payloads)
    }
}

fn fresh_duplicate(from: ValueRef<'_>) -> Value {
    let mut copy = Value::default_of(from.ty());
    duplicate(copy.as_mut(), from);
    copy
}

fn duplicate(mut to: ValueMut<'_>, from: ValueRef<'_>) {
    // A foreign list may refuse elements whose fields have been reset.
    if !from.ty().can_hold::<WithFields>() || duplicate_parts(to.reborrow(), from).is_err() {
        assign(to, from);
    }
}

/// Keys are copied whole, since resetting their fields could make two of them equal.
fn duplicate_parts(mut to: ValueMut<'_>, from: ValueRef<'_>) -> Result<()> {
    if from.as_struct().is_some() {
        return to.unboxed().copy_fields(from.unboxed(), Copying::Duplicate);
    }
    match (to.reborrow().view(), from.view()) {
        (ViewMut::Option(to), View::Option(Some(from))) => duplicate(to.insert_default(), from),
        (ViewMut::List(to), View::List(from)) if to.is_fixed() => {
            to.elements().zip(from.iter()).for_each(|(to, from)| duplicate(to, from));
        }
        (ViewMut::List(mut to), View::List(from)) => {
            to.batch(|mut to| {
                to.clear()?;
                to.reserve(from.len());
                from.iter()
                    .try_for_each(|element| to.push_default().map(|to| duplicate(to, element)))
            })?;
        }
        (ViewMut::Tuple(to), View::Tuple(from)) => {
            to.elements().zip(from.iter()).for_each(|(to, from)| duplicate(to, from));
        }
        (ViewMut::Map(mut to), View::Map(from)) => {
            to.drain();
            for (key, value) in from.iter() {
                to.insert(key.to_value(), fresh_duplicate(value))?;
            }
        }
        (ViewMut::Enum(mut to), View::Enum(from)) => {
            to.set_variant(from.variant())?;
            for ((field, to), (_, from)) in to.fields().zip(from.fields()) {
                if !field.flags().intersects(NOT_DUPLICATED) {
                    duplicate(to, from);
                }
            }
        }
        (ViewMut::InstancedStruct(to), View::InstancedStruct(Some(from))) => {
            to.insert(fresh_duplicate(from))?;
        }
        (ViewMut::InstancedStructContainer(to), View::InstancedStructContainer(from)) => {
            to.clear();
            from.iter().try_for_each(|payload| to.push_value(fresh_duplicate(payload)))?;
        }
        _ => assign(to, from),
    }
    Ok(())
}

impl ValueRef<'_> {
    /// A copy as a duplicate gets it, with the default in each transient field at any depth.
    pub(crate) fn to_duplicate(self) -> Value {
        fresh_duplicate(self)
    }
}

impl ValueMut<'_> {
    /// Copies the properties that `source` has, into this struct or object, which derives from it.
    pub(crate) fn copy_fields(&mut self, source: ValueRef<'_>, mode: Copying) -> Result<()> {
        let (Some(to), Some(from)) = (self.ty().as_struct(), source.ty().as_struct()) else {
            return Err(source.ty().mismatch(self.ty()));
        };
        to.expect_a(from)?;
        // SAFETY: both have just been found to be `from`s.
        unsafe { run(mode.ops(from), self.reborrow(), source, mode) };
        Ok(())
    }

    /// Makes this value equal to `source`. In a struct or an object, only the properties are
    /// written, and `source` may be of a base type.
    ///
    /// # Errors
    ///
    /// If the types differ. Then nothing changes.
    pub fn copy_from(&mut self, source: ValueRef<'_>) -> Result<()> {
        if self.ty().as_struct().is_some() {
            return self.copy_fields(source, Copying::Properties);
        }
        self.replace(source.to_value()).map(drop)
    }
}
