//! The op list that copying and comparing run for a struct.

use super::{Kind, Property, PropertyFlags, Struct, Type};

/// One step over a struct's reflected fields.
pub(super) enum Op {
    /// Neighbouring fields with no padding, whose bytes are their whole value.
    Bytes { offset: usize, len: usize },
    /// A field that needs the operations of its type.
    Field { offset: usize, ty: &'static Type },
}

/// Whether values of `ty` are copied and compared by their bytes alone.
fn is_bytes(ty: &Type) -> bool {
    match ty.kind() {
        Kind::Bool | Kind::Char | Kind::Number(_) => true,
        Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_) => true,
        Kind::Enum(body) => {
            !body.has_payloads() && !ty.needs_drop() && body.tag.ty().layout == ty.layout
        }
        Kind::Array(array) => is_bytes(array.element()),
        _ => false,
    }
}

/// The ops for those properties of `structure` that have none of the flags in `skip`.
pub(super) fn compile(structure: &'static Struct, skip: PropertyFlags) -> Box<[Op]> {
    let kept = |property: &&Property| !property.flags().intersects(skip);
    let mut fields: Vec<_> = structure.properties().iter().filter(kept).collect();
    fields.sort_by_cached_key(|field| field.offset());
    let mut ops = Vec::new();
    for field in fields {
        let (at, ty) = (field.offset(), field.ty());
        match ops.last_mut() {
            _ if !is_bytes(ty) => ops.push(Op::Field { offset: at, ty }),
            Some(Op::Bytes { offset, len }) if *offset + *len == at => *len += ty.layout.size(),
            _ => ops.push(Op::Bytes { offset: at, len: ty.layout.size() }),
        }
    }
    ops.into()
}

/// The ops for every property of `structure`.
#[inline]
pub(super) fn all_fields(structure: &'static Struct) -> &'static [Op] {
    struct AllFields(Box<[Op]>);
    &structure.cached(|| AllFields(compile(structure, PropertyFlags::empty()))).0
}
