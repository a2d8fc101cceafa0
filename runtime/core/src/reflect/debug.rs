//! `Debug` output by reflection, and that of descriptions.

use std::fmt;

use super::{
    AdaptedMut, AdaptedType, ArrayType, EnumMut, EnumRef, InstancedMut, ListMut, ListRef, ListType,
    MapMut, MapRef, MapType, NumberMut, OptionMut, OptionType, Property, Registry, SetMut, SetRef,
    SetType, Signature, StructMut, StructRef, TupleField, TupleMut, TupleRef, ValueRef, View,
};

/// Prints as `#[derive(Debug)]` would, with inherited fields first and hashed entries sorted.
impl fmt::Debug for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl ValueRef<'_> {
    /// The key of a map as a property path spells it between its brackets. Unlike the `Debug` form,
    /// this parses back.
    pub(crate) fn as_path_key(self) -> String {
        let quoted =
            |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        match self.view() {
            View::Option(Some(content)) if !matches!(content.view(), View::Option(_)) => {
                content.as_path_key()
            }
            View::Adapted(repr) => repr.as_ref().as_path_key(),
            View::Char(letter) => quoted(&letter.to_string()),
            view => view.as_str().map_or_else(|| format!("{self:?}"), quoted),
        }
    }
}

/// Prints as the [`ValueRef`] does.
impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Char(value) => value.fmt(f),
            Self::Number(value) => fmt::Display::fmt(value, f),
            Self::String(value) => value.fmt(f),
            Self::Name(value) | Self::Soft(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Option(value) => value.fmt(f),
            Self::List(list) => list.fmt(f),
            Self::Tuple(tuple) => tuple.fmt(f),
            Self::Set(set) => set.fmt(f),
            Self::Map(map) => map.fmt(f),
            Self::Struct(body) => body.fmt(f),
            Self::Enum(body) => body.fmt(f),
            Self::Object(id) | Self::Weak(id) => id.fmt(f),
            Self::Class(Some(class)) => class.fmt(f),
            Self::InstancedStruct(Some(payload)) => payload.fmt(f),
            Self::Class(None) | Self::InstancedStruct(None) => f.write_str("None"),
            Self::InstancedStructContainer(container) => container.fmt(f),
            Self::Delegate(binding) => binding.fmt(f),
            Self::MulticastDelegate(bindings) => bindings.fmt(f),
            Self::Adapted(repr) => repr.fmt(f),
        }
    }
}

macro_rules! debug {
    ($($ty:ty => |$this:pat_param, $f:ident| $body:expr;)*) => {$(
        impl fmt::Debug for $ty {
            fn fmt(&self, $f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $this = self;
                $body
            }
        }
    )*};
}

debug! {
    ListRef<'_> => |list, f| f.debug_list().entries(list.iter()).finish();
    MapRef<'_> => |map, f| f.debug_map().entries(map.in_stable_order()).finish();
    SetRef<'_> => |set, f| {
        f.debug_set().entries(set.0.in_stable_order().iter().map(|(key, _)| key)).finish()
    };
    TupleRef<'_> => |tuple, f| match tuple.iter().len() {
        0 => f.write_str("()"),
        _ => tuple.iter().fold(&mut f.debug_tuple(""), |out, value| out.field(&value)).finish(),
    };
    StructRef<'_> => |body, f| record(f, body.struct_type().name(), body.fields());
    EnumRef<'_> => |body, f| record(f, body.variant().name(), body.fields());

    AdaptedMut<'_> => |value, f| summary(f, "AdaptedMut", &[("repr", &value.repr())]);
    EnumMut<'_> => |value, f| summary(f, "EnumMut", &[("variant", value.variant())]);
    InstancedMut<'_> => |_, f| summary(f, "InstancedMut", &[]);
    ListMut<'_> => |list, f| summary(f, "ListMut", &[("len", &list.len())]);
    MapMut<'_> => |map, f| summary(f, "MapMut", &[("len", &map.len())]);
    NumberMut<'_> => |number, f| summary(f, "NumberMut", &[("kind", &number.kind())]);
    OptionMut<'_> => |_, f| summary(f, "OptionMut", &[]);
    SetMut<'_> => |set, f| summary(f, "SetMut", &[("len", &set.len())]);
    StructMut<'_> => |body, f| summary(f, "StructMut", &[("struct_type", body.struct_type())]);
    TupleMut<'_> => |_, f| summary(f, "TupleMut", &[]);

    AdaptedType => |ty, f| summary(f, "AdaptedType", &[("repr", ty.repr())]);
    ArrayType => |ty, f| {
        summary(f, "ArrayType", &[("element", ty.element()), ("length", &ty.length())])
    };
    ListType => |ty, f| summary(f, "ListType", &[("element", ty.element())]);
    MapType => |ty, f| summary(f, "MapType", &[("key", ty.key()), ("value", ty.value())]);
    OptionType => |ty, f| summary(f, "OptionType", &[("inner", ty.inner())]);
    Registry => |_, f| summary(f, "Registry", &[]);
    SetType => |ty, f| summary(f, "SetType", &[("element", ty.element())]);
    Signature => |signature, f| fmt::Display::fmt(signature, f);
    TupleField => |field, f| field.ty().fmt(f);
}

fn summary(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    fields: &[(&str, &dyn fmt::Debug)],
) -> fmt::Result {
    let mut out = f.debug_struct(name);
    for (name, value) in fields {
        out.field(name, value);
    }
    out.finish_non_exhaustive()
}

fn record<'a>(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    fields: impl Iterator<Item = (&'static Property, ValueRef<'a>)> + Clone,
) -> fmt::Result {
    if fields.clone().all(|(field, _)| field.name().starts_with(|c: char| c.is_ascii_digit())) {
        fields.fold(&mut f.debug_tuple(name), |out, (_, value)| out.field(&value)).finish()
    } else {
        let mut out = f.debug_struct(name);
        fields.fold(&mut out, |out, (field, value)| out.field(field.name(), &value)).finish()
    }
}
