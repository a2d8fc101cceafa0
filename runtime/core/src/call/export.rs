//! The registry as JSON, for tools outside the program.

use serde_json::{Map, Value as Json, json};

use super::{Direction, Function, Param};
use crate::reflect::{Class, Enum, Interface, Meta, MetaValue, Property, Registry, Struct};

/// Raised only when a key changes its meaning or goes away.
const VERSION: u32 = 1;

impl Registry {
    /// Describes every class, struct, enum, interface and free function as JSON.
    ///
    /// The text is the same from one run to the next. A type lists only its own members, and names
    /// its parent by path. The keys are listed in the manual's page on calls.
    #[must_use]
    pub fn to_json(&self) -> String {
        let all = json!({
            "version": VERSION,
            "classes": self.classes().map(class).collect::<Json>(),
            "structs": self.structs().map(structure).collect::<Json>(),
            "enums": self.enums().map(enumeration).collect::<Json>(),
            "interfaces": self.interfaces().map(interface).collect::<Json>(),
            "functions": self.functions().map(function).collect::<Json>(),
        });
        format!("{all:#}\n")
    }
}

fn class(class: &'static Class) -> Json {
    let own = class.functions().iter().copied().filter(|it| it.owner == Some(class));
    let mut described = structure(class);
    described["interfaces"] = class.interfaces().iter().map(|it| it.path()).collect();
    described["functions"] = own.map(function).collect();
    described
}

fn structure(body: &'static Struct) -> Json {
    json!({
        "name": body.name(),
        "path": body.path(),
        "parent": body.parent().map(Struct::path),
        "flags": flags(&body.flags()),
        "meta": meta(body.meta()),
        "properties": body.own_properties().iter().map(property).collect::<Json>(),
    })
}

fn enumeration(body: &'static Enum) -> Json {
    let variants = body.variants().iter().map(|variant| {
        json!({
            "name": variant.name(),
            "value": integer(variant.discriminant()),
            "meta": meta(variant.meta()),
            "fields": variant.fields().iter().map(property).collect::<Json>(),
        })
    });
    json!({
        "name": body.name(),
        "path": body.path(),
        "meta": meta(body.meta()),
        "variants": variants.collect::<Json>(),
    })
}

fn interface(interface: &'static Interface) -> Json {
    json!({
        "name": interface.name(),
        "path": interface.path(),
        "parent": interface.parent().map(Interface::path),
        "meta": meta(interface.meta()),
        "functions": interface.functions().iter().copied().map(function).collect::<Json>(),
    })
}

fn property(property: &Property) -> Json {
    json!({
        "name": property.name(),
        "type": property.ty().to_string(),
        "flags": flags(&property.flags()),
        "meta": meta(property.meta()),
    })
}

fn function(function: &Function) -> Json {
    json!({
        "name": function.name,
        "path": function.path(),
        "overrides": function.overrides.map(Function::path),
        "flags": flags(&function.flags),
        "meta": meta(function.meta),
        "params": function.params.iter().map(param).collect::<Json>(),
        "returns": function.returns().map(ToString::to_string),
        "world_context": function.world_context().map(Param::name),
    })
}

fn param(param: &Param) -> Json {
    let direction = match param.direction {
        Direction::In => "in",
        Direction::Out => "out",
        Direction::InOut => "in_out",
    };
    json!({
        "name": param.name,
        "type": param.ty.to_string(),
        "direction": direction,
        "default": param.default_value().map(|value| format!("{value:?}")),
        "meta": meta(param.meta),
    })
}

fn flags(flags: &impl bitflags::Flags) -> Json {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
}

fn meta(meta: Meta) -> Json {
    let mut keys = Map::new();
    for (key, value) in meta.iter() {
        let is_repeated = meta.iter().filter(|(other, _)| *other == key).count() > 1;
        let value = if is_repeated {
            meta.values(key).map(meta_value).collect()
        } else {
            meta_value(value)
        };
        keys.insert(key.to_owned(), value);
    }
    keys.into()
}

fn meta_value(value: MetaValue) -> Json {
    match value {
        MetaValue::Flag => true.into(),
        MetaValue::Bool(value) => value.into(),
        MetaValue::Int(value) => integer(value),
        MetaValue::Float(value) => value.into(),
        MetaValue::List(values) => values.iter().copied().map(meta_value).collect(),
        MetaValue::Group(group) => meta(group),
        MetaValue::Text(_) | MetaValue::Type(_) => value.to_string().into(),
    }
}

/// One that no JSON number holds is a string of its digits.
fn integer(value: i128) -> Json {
    serde_json::Number::from_i128(value).map_or_else(|| value.to_string().into(), Json::Number)
}
