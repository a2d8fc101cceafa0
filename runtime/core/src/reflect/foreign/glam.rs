//! `glam`'s vectors, quaternions and matrices, which are structs of their components.

use std::mem::offset_of;

use glam::{
    Affine2, Affine3A, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat2,
    Mat3, Mat3A, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4,
};

use crate::reflect::declare::Registration;
use crate::reflect::fields::Fields;
use crate::reflect::{MetaEntry, MetaValue, Reflect, Struct, TypeOf, type_of};

const TYPE_META: &[MetaEntry] = &[
    ("module", MetaValue::Text("glam")),
    ("blueprint_type", MetaValue::Flag),
    ("atomic", MetaValue::Flag),
];

const FIELD_WORDS: &str = "edit_anywhere\0blueprint_read_write\0save_game\0";

macro_rules! reflect {
    // SIMD types hide their fields, but lend themselves as an array or a `repr(C)` struct of
    // them. So these lie in order from the start, which a test of this crate confirms.
    (in order: $($ty:ident [$element:ty; $($field:ident $index:literal)*])*) => {$(
        const _: () = assert!([$($index),*].len() * size_of::<$element>() <= size_of::<$ty>());
        reflect!(@one $ty $(($field, $element, $index * size_of::<$element>()))*);
    )*};
    (by field: $($ty:ident { $($field:ident: $element:ty),* })*) => {$(
        const _: fn($ty) = |value| { $(let _: $element = value.$field;)* };
        reflect!(@one $ty $(($field, $element, offset_of!($ty, $field)))*);
    )*};
    (@one $ty:ident $(($field:ident, $element:ty, $offset:expr))*) => {
        #[allow(clippy::erasing_op, clippy::identity_op, reason = "the offsets are products")]
        const _: () = {
            const COUNT: usize = [$(stringify!($field)),*].len();
            const FIELDS: &Fields = &Fields {
                names: &[$(stringify!($field)),*],
                types: &[$(<$element>::__ERASED),*],
                words: &[FIELD_WORDS; COUNT],
                more: &[],
            };

            unsafe fn locate(room: *const $ty, addresses: *mut *const (), _: &crate::reflect::fields::Unreflected) {
                let found = [$(room.wrapping_byte_add($offset).cast::<()>()),*];
                // SAFETY: the caller gives room for an address for each field.
                unsafe { addresses.cast::<[*const (); COUNT]>().write(found) }
            }

            static BODY: Struct =
                // SAFETY: the fields have these offsets and types, as each rule above shows.
                unsafe { Struct::declare::<$ty>(&BODY, stringify!($ty), module_path!(), None, TYPE_META, FIELDS, locate) };

            impl Reflect for $ty {
                // SAFETY: `BODY` was declared for this type.
                const TYPE: TypeOf<Self> = unsafe { BODY.type_of() };
            }

            crate::__submit!(Registration::new(type_of::<$ty>()));
        };
    };
}

reflect! {
    in order:
    Vec3A [f32; x 0 y 1 z 2]
    Vec4 [f32; x 0 y 1 z 2 w 3]
    Quat [f32; x 0 y 1 z 2 w 3]
    Mat2 [Vec2; x_axis 0 y_axis 1]
}

reflect! {
    by field:
    Vec2 { x: f32, y: f32 }
    Vec3 { x: f32, y: f32, z: f32 }
    DVec2 { x: f64, y: f64 }
    DVec3 { x: f64, y: f64, z: f64 }
    DVec4 { x: f64, y: f64, z: f64, w: f64 }
    DQuat { x: f64, y: f64, z: f64, w: f64 }
    IVec2 { x: i32, y: i32 }
    IVec3 { x: i32, y: i32, z: i32 }
    IVec4 { x: i32, y: i32, z: i32, w: i32 }
    UVec2 { x: u32, y: u32 }
    UVec3 { x: u32, y: u32, z: u32 }
    UVec4 { x: u32, y: u32, z: u32, w: u32 }
    Mat3 { x_axis: Vec3, y_axis: Vec3, z_axis: Vec3 }
    Mat3A { x_axis: Vec3A, y_axis: Vec3A, z_axis: Vec3A }
    Mat4 { x_axis: Vec4, y_axis: Vec4, z_axis: Vec4, w_axis: Vec4 }
    DMat2 { x_axis: DVec2, y_axis: DVec2 }
    DMat3 { x_axis: DVec3, y_axis: DVec3, z_axis: DVec3 }
    DMat4 { x_axis: DVec4, y_axis: DVec4, z_axis: DVec4, w_axis: DVec4 }
    Affine2 { matrix2: Mat2, translation: Vec2 }
    Affine3A { matrix3: Mat3A, translation: Vec3A }
}
