//! `Range` and `RangeInclusive`, which are generic structs of a `start` and an `end`.

use std::ops::{Range, RangeInclusive};

use super::{FIELD_WORDS, TYPE_META, offset_in};
use crate::reflect::declare::{DEPENDENT, Registration, struct_type};
use crate::reflect::fields::{Fields, Unreflected, erased};
use crate::reflect::generic::{Argument, Body, Generic, generic_type_with};
use crate::reflect::{Kind, Reflect, Struct, Type, TypeOf, default_of, type_of};

const NAMES: &[&str] = &["start", "end"];
const WORDS: &[&str] = &[FIELD_WORDS; 2];

static DECLARED: Fields = Fields {
    names: NAMES,
    types: &[erased(struct_type(&DEPENDENT)), erased(struct_type(&DEPENDENT))],
    words: WORDS,
    more: &[],
};

macro_rules! ranges {
    ($($range:ident: $dots:tt, |$value:ident| $bounds:expr;)*) => {$(const _: () = {
        // SAFETY: it initialises this static.
        static DECLARATION: Struct = unsafe {
            Struct::declare_generic(&DECLARATION, stringify!($range), module_path!(), None, TYPE_META, &DECLARED)
        };

        crate::__submit!(Registration::new(struct_type(&DECLARATION)));

        unsafe fn init<T: Reflect>(_: &'static Type, at: *mut u8) {
            // SAFETY: the caller gives room for the range.
            unsafe { at.cast::<$range<T>>().write(default_of() $dots default_of()) }
        }

        unsafe fn locate<T: Reflect>(room: *const $range<T>, addresses: *mut *const (), _: &Unreflected) {
            // Only a value shows where private fields are.
            let $value = &(default_of::<T>() $dots default_of::<T>());
            let found = $bounds.map(|bound| room.wrapping_byte_add(offset_in($value, bound)).cast());
            // SAFETY: the caller gives room for an address for each field.
            unsafe { addresses.cast::<[*const (); 2]>().write(found) }
        }

        // SAFETY: `locate` gives the two bounds, which are `T`s, and any two of those make a range.
        unsafe impl<T: Reflect> Generic for $range<T> {
            const DECLARATION: Kind = Kind::Struct(&DECLARATION);
            const ARGUMENTS: &'static [Argument] = &[Argument::Type(type_of::<T>())];

            fn body() -> Body {
                let fields = &const {
                    let types = &const { [T::__ERASED, T::__ERASED] };
                    Fields { names: NAMES, types, words: WORDS, more: &[] }
                };
                Body::of_struct(None, fields, locate::<T>)
            }
        }

        impl<T: Reflect> Reflect for $range<T> {
            // SAFETY: `init` writes this range.
            const TYPE: TypeOf<Self> = unsafe { TypeOf::new(&const { generic_type_with::<Self>(init::<T>) }) };
        }
    };)*};
}

ranges! {
    Range: .., |range| [&range.start, &range.end];
    RangeInclusive: ..=, |range| [range.start(), range.end()];
}
