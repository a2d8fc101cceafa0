//! The registry as JSON, for tools outside the program.

use std::collections::BTreeMap;

use super::{Direction, Function, Param};
use crate::ValueRef;
use crate::reflect::{Class, Enum, Interface, Meta, MetaValue, Property, Registry, Struct};
use crate::serial::json::{Json, Shape};

/// Raised only when a key changes its meaning or goes away.
const VERSION: u64 = 1;

impl Registry {
    /// Describes every class, struct, enum, interface and free function as JSON.
    ///
    /// The text is the same from one run to the next. A type lists only its own members, and names
    /// its parent by path. The keys are listed in the manual's page on calls.
    #[must_use]
    pub fn to_json(&self) -> String {
        let all = record([
            ("version", VERSION.into()),
            ("classes", self.classes().map(class).collect()),
            ("structs", self.structs().map(struct_fields).map(record).collect()),
            ("enums", self.enums().map(enumeration).collect()),
            ("interfaces", self.interfaces().map(interface).collect()),
            ("functions", self.functions().map(function).collect()),
        ]);
        // A tab in a string is escaped, so each one here is indentation.
        format!("{all:#}\n").replace('\t', "  ")
    }
}

/// A record with its keys in alphabetical order.
fn record<'k>(fields: impl IntoIterator<Item = (&'k str, Json)>) -> Json {
    // Collecting would compile a sort for each caller.
    let mut sorted = BTreeMap::new();
    sorted.extend(fields);
    Json::record(sorted)
}

fn class(class: &'static Class) -> Json {
    let own = class.functions().iter().copied().filter(|it| it.owner == Some(class));
    let members = [
        ("interfaces", class.interfaces().iter().map(|it| it.path()).collect()),
        ("functions", own.map(function).collect()),
    ];
    record(struct_fields(class).into_iter().chain(members))
}

fn struct_fields(body: &'static Struct) -> [(&'static str, Json); 6] {
    [
        ("name", body.name().into()),
        ("path", body.path().into()),
        ("parent", body.parent().map(Struct::path).into()),
        ("flags", flags(&body.flags())),
        ("meta", meta(body.meta())),
        ("properties", body.own_properties().iter().map(property).collect()),
    ]
}

fn enumeration(body: &'static Enum) -> Json {
    let variants = body.variants().iter().map(|variant| {
        record([
            ("name", variant.name().into()),
            ("value", integer(variant.discriminant())),
            ("meta", meta(variant.meta())),
            ("fields", variant.fields().iter().map(property).collect()),
        ])
    });
    record([
        ("name", body.name().into()),
        ("path", body.path().into()),
        ("meta", meta(body.meta())),
        ("variants", variants.collect()),
    ])
}

fn interface(interface: &'static Interface) -> Json {
    record([
        ("name", interface.name().into()),
        ("path", interface.path().into()),
        ("parent", interface.parent().map(Interface::path).into()),
        ("meta", meta(interface.meta())),
        ("functions", interface.functions().iter().copied().map(function).collect()),
    ])
}

fn property(property: &Property) -> Json {
    record([
        ("name", property.name().into()),
        ("type", property.ty().to_string().into()),
        ("flags", flags(&property.flags())),
        ("meta", meta(property.meta())),
    ])
}

fn function(function: &Function) -> Json {
    record([
        ("name", function.name.into()),
        ("path", function.path().into()),
        ("overrides", function.overrides.map(Function::path).into()),
        ("flags", flags(&function.flags)),
        ("meta", meta(function.meta)),
        ("params", function.params.iter().map(param).collect()),
        ("returns", function.returns().map(ToString::to_string).into()),
        ("world_context", function.world_context().map(Param::name).into()),
    ])
}

fn param(param: &Param) -> Json {
    let direction = match param.direction {
        Direction::In => "in",
        Direction::Out => "out",
        Direction::InOut => "in_out",
    };
    record([
        ("name", param.name.into()),
        ("type", param.ty.to_string().into()),
        ("direction", direction.into()),
        ("default", param.default_value().map(|value| format!("{value:?}")).into()),
        ("meta", meta(param.meta)),
    ])
}

fn flags(flags: &impl bitflags::Flags) -> Json {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
}

fn meta(meta: Meta) -> Json {
    record(meta.iter().map(|(key, value)| match meta.values(key).count() {
        1 => (key, meta_value(value)),
        _ => (key, meta.values(key).map(meta_value).collect()),
    }))
}

fn meta_value(value: MetaValue) -> Json {
    match value {
        MetaValue::Flag => true.into(),
        MetaValue::Bool(value) => value.into(),
        MetaValue::Int(value) => integer(value),
        MetaValue::Float(value) if !value.is_finite() => Shape::Null.into(),
        MetaValue::Float(value) => Json::of(ValueRef::new(&value)).ok().into(),
        MetaValue::List(values) => values.iter().copied().map(meta_value).collect(),
        MetaValue::Group(group) => meta(group),
        MetaValue::Text(_) | MetaValue::Type(_) => value.to_string().into(),
    }
}

/// One that no JSON number holds is a string of its digits.
fn integer(value: i128) -> Json {
    let fits = (i64::MIN.into()..=u64::MAX.into()).contains(&value);
    if fits { Shape::Number(value.to_string()) } else { Shape::String(value.to_string()) }.into()
}
