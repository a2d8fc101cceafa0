//! `Result`, which is a generic enum whose layout the compiler chooses.

use super::{FIELD_WORDS, TYPE_META, offset_in};
use crate::reflect::declare::{DEPENDENT, Registration, VariantDecl, struct_type};
use crate::reflect::enumeration::Untagged;
use crate::reflect::fields::{Fields, erased};
use crate::reflect::generic::{Argument, Body, Generic, generic_type_with};
use crate::reflect::ty::Erased;
use crate::reflect::{Enum, Kind, NumberKind, Reflect, Type, TypeOf, default_of, type_of};

const fn variants(ok: &'static [Erased], error: &'static [Erased]) -> [VariantDecl; 2] {
    const fn variant(name: &'static str, index: i128, types: &'static [Erased]) -> VariantDecl {
        let fields = Fields { names: &["0"], types, words: &[FIELD_WORDS], more: &[] };
        VariantDecl { name, discriminant: index, fields, meta: &[] }
    }
    [variant("Ok", 0, ok), variant("Err", 1, error)]
}

static PAYLOAD: [Erased; 1] = [erased(struct_type(&DEPENDENT))];
static DECLARED: [VariantDecl; 2] = variants(&PAYLOAD, &PAYLOAD);
// SAFETY: it initialises this static.
static DECLARATION: Enum = unsafe {
    Enum::declare_generic(
        &DECLARATION,
        "Result",
        module_path!(),
        NumberKind::U8,
        TYPE_META,
        &DECLARED,
    )
};

crate::__submit!(Registration::new(&DECLARATION.ty));

fn new<T: Reflect, E: Reflect>(variant: usize) -> Result<T, E> {
    if variant == 0 { Ok(default_of()) } else { Err(default_of()) }
}

unsafe fn write<T: Reflect, E: Reflect>(variant: usize, at: *mut u8) {
    // SAFETY: the caller gives room for the result.
    unsafe { at.cast::<Result<T, E>>().write(new(variant)) }
}

unsafe fn init<T: Reflect, E: Reflect>(_: &'static Type, at: *mut u8) {
    // SAFETY: as in `write`.
    unsafe { write::<T, E>(0, at) }
}

unsafe fn index<T, E>(at: *const u8) -> usize {
    // SAFETY: `Untagged` passes a result of this type.
    unsafe { &*at.cast::<Result<T, E>>() }.is_err().into()
}

fn offset<T: Reflect, E: Reflect>(variant: usize) -> usize {
    match &new::<T, E>(variant) {
        result @ Ok(value) => offset_in(result, value),
        result @ Err(error) => offset_in(result, error),
    }
}

// SAFETY: the variants are those of `Self`, and each function of `Untagged` is for `Self`.
unsafe impl<T: Reflect, E: Reflect> Generic for Result<T, E> {
    const DECLARATION: Kind = Kind::Enum(&DECLARATION);
    const ARGUMENTS: &'static [Argument] =
        &[Argument::Type(type_of::<T>()), Argument::Type(type_of::<E>())];

    fn body() -> Body {
        Body::of_untagged_enum(
            &const { variants(&const { [T::__ERASED] }, &const { [E::__ERASED] }) },
            &Untagged { index: index::<T, E>, offset: offset::<T, E>, write: write::<T, E> },
        )
    }
}

impl<T: Reflect, E: Reflect> Reflect for Result<T, E> {
    // SAFETY: `init` writes this result.
    const TYPE: TypeOf<Self> =
        unsafe { TypeOf::new(&const { generic_type_with::<Self>(init::<T, E>) }) };
}
