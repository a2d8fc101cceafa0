//! `Serialize` by reflection.

use serde::ser::{
    Error as _, SerializeStruct, SerializeStructVariant, SerializeTuple, SerializeTupleStruct,
    SerializeTupleVariant,
};
use serde::{Serialize, Serializer};

use super::{SerdeForm, is_kept, is_text_literal};
use crate::reflect::{EnumRef, Kind, Number, StructRef, TextIdentity, ValueRef, View};

/// Writes the value as [`Serde`](super::Serde) describes.
impl Serialize for ValueRef<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let ty = self.unboxed().ty();
        match self.view() {
            View::Bool(value) => out.serialize_bool(value),
            View::Char(value) => out.serialize_char(value),
            View::Number(value) => number(value, out),
            View::String(text) => out.serialize_str(text),
            View::Name(name) | View::Soft(name) => out.serialize_str(name.as_str()),
            View::Text(text)
                if *text.identity() == TextIdentity::None && !is_text_literal(text.as_str()) =>
            {
                out.serialize_str(text.as_str())
            }
            View::Text(text) => out.serialize_str(&crate::to_text(text).map_err(S::Error::custom)?),
            View::Option(content) => content.serialize(out),
            View::List(list) if matches!(ty.kind(), Kind::Array(_)) => tuple(list.iter(), out),
            View::List(list) => out.collect_seq(list.iter()),
            View::Tuple(elements) if elements.iter().len() == 0 => out.serialize_unit(),
            View::Tuple(elements) => tuple(elements.iter(), out),
            View::Set(set) => {
                out.collect_seq(set.0.in_stable_order().into_iter().map(|(key, _)| key))
            }
            View::Map(map) => out.collect_map(map.in_stable_order()),
            View::Struct(body) => structure(body, out),
            View::Enum(body) => variant(ty.as_enum().map_or("", |body| body.name()), body, out),
            View::Class(class) => class.map(|class| class.path()).serialize(out),
            View::InstancedStruct(payload) => payload.map(Tagged).serialize(out),
            View::InstancedStructContainer(all) => out.collect_seq(all.iter().map(Tagged)),
            View::Adapted(repr) => {
                self.check_repr(&repr).map_err(S::Error::custom)?;
                repr.as_ref().serialize(out)
            }
            View::Object(id) | View::Weak(id) if id.is_null() => out.serialize_none(),
            View::Delegate(binding) if binding.target().is_null() => out.serialize_none(),
            View::MulticastDelegate([]) => out.serialize_none(),
            _ => Err(S::Error::custom(format!(
                "serde cannot hold the object in this `{ty}`; use a `SoftObjectPtr`, or `heap.save`"
            ))),
        }
    }
}

fn number<S: Serializer>(number: Number, out: S) -> Result<S::Ok, S::Error> {
    macro_rules! each {
        ($($kind:ident)*) => { match number { $(Number::$kind(n) => n.serialize(out),)* } };
    }
    each!(I8 I16 I32 I64 I128 Isize U8 U16 U32 U64 U128 Usize F32 F64)
}

fn tuple<'a, S: Serializer>(
    mut elements: impl ExactSizeIterator<Item = ValueRef<'a>>,
    out: S,
) -> Result<S::Ok, S::Error> {
    let mut out = out.serialize_tuple(elements.len())?;
    elements.try_for_each(|element| out.serialize_element(&element))?;
    out.end()
}

/// Writes `$fields` through `$out`, which is one of serde's four compound writers.
macro_rules! write_fields {
    ($out:expr, $fields:expr $(, $name:ident)?) => {{
        let mut out = $out?;
        $fields.iter().try_for_each(|field| out.serialize_field($(field.0.$name(),)? &field.1))?;
        out.end()
    }};
}

fn structure<S: Serializer>(body: StructRef<'_>, out: S) -> Result<S::Ok, S::Error> {
    let ty = body.struct_type().name();
    let fields: Vec<_> = body.fields().filter(|(field, _)| is_kept(field)).collect();
    match SerdeForm::of(body.struct_type().properties()) {
        SerdeForm::Newtype => out.serialize_newtype_struct(ty, &fields[0].1),
        SerdeForm::Tuple(len) => write_fields!(out.serialize_tuple_struct(ty, len), fields),
        SerdeForm::Named(len) => write_fields!(out.serialize_struct(ty, len), fields, name),
    }
}

fn variant<S: Serializer>(ty: &'static str, body: EnumRef<'_>, out: S) -> Result<S::Ok, S::Error> {
    let (at, tag) = (body.variant().index() as u32, body.variant().name());
    let fields: Vec<_> = body.fields().filter(|(field, _)| is_kept(field)).collect();
    match SerdeForm::of(body.variant().fields()) {
        _ if body.variant().fields().is_empty() => out.serialize_unit_variant(ty, at, tag),
        SerdeForm::Newtype => out.serialize_newtype_variant(ty, at, tag, &fields[0].1),
        SerdeForm::Tuple(len) => {
            write_fields!(out.serialize_tuple_variant(ty, at, tag, len), fields)
        }
        SerdeForm::Named(len) => {
            write_fields!(out.serialize_struct_variant(ty, at, tag, len), fields, name)
        }
    }
}

/// A payload under the path of its type.
struct Tagged<'a>(ValueRef<'a>);

impl Serialize for Tagged<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        crate::serial::unknown::refuse_stand_in(self.0).map_err(S::Error::custom)?;
        out.collect_map(self.0.ty().as_struct().map(|body| (body.path(), self.0)))
    }
}
