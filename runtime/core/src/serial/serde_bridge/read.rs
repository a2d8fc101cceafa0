//! `Deserialize` by reflection.

use std::fmt;

use serde::de::{
    DeserializeSeed, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use serde::{Deserialize, Deserializer};

use super::{SerdeForm, is_kept, is_text_literal, kept};
use crate::name::lookup::{self, Named};
use crate::reflect::{
    Enum, Kind, Number, NumberKind, Property, Type, Value, ValueMut, Variant, ViewMut, registry,
};

/// Overwrites a value with what is read.
pub(super) struct InPlace<'a>(pub(super) ValueMut<'a>);

/// Reads a new value of this type.
struct Fresh(&'static Type);

/// Reads the payload of an instanced struct, under the path of its type.
struct Tagged;

/// Reads what people write for an adapted type that takes numbers too.
struct NumberOrString;

impl Visitor<'_> for NumberOrString {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a string")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }
}

/// The names that serde wants for the life of the program.
struct Names(Vec<&'static str>);

fn field_names(fields: &[Property]) -> Names {
    Names(kept(fields).map(Property::name).collect())
}

impl<'de> DeserializeSeed<'de> for InPlace<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        let mut place = self.0.unboxed();
        let ty = place.ty();
        let read: Value = match ty.kind() {
            Kind::Bool => bool::deserialize(input)?.into(),
            Kind::Char => char::deserialize(input)?.into(),
            Kind::Number(kind) => number(kind, input)?.into(),
            Kind::String | Kind::Name | Kind::Soft(_) | Kind::SoftClass(_) => {
                String::deserialize(input)?.into()
            }
            Kind::Text => match String::deserialize(input)? {
                text if is_text_literal(&text) => {
                    crate::from_text::<crate::Text>(&text).map_err(Error::custom)?.into()
                }
                text => text.into(),
            },
            Kind::Class(_) => Option::<String>::deserialize(input)?.unwrap_or_default().into(),
            Kind::Adapted(adapted) if adapted.number().is_some() && input.is_human_readable() => {
                input.deserialize_any(NumberOrString)?
            }
            Kind::Adapted(adapted) => Fresh(adapted.repr()).deserialize(input)?,
            Kind::Option(_) | Kind::InstancedStruct(_) => {
                return input.deserialize_option(InPlace(place));
            }
            Kind::Tuple([]) => return <()>::deserialize(input),
            Kind::Tuple(fields) => return input.deserialize_tuple(fields.len(), InPlace(place)),
            Kind::Array(array) => return input.deserialize_tuple(array.length(), InPlace(place)),
            Kind::List(_) | Kind::Set(_) | Kind::InstancedStructContainer => {
                return input.deserialize_seq(InPlace(place));
            }
            Kind::Map(_) => return input.deserialize_map(InPlace(place)),
            Kind::Struct(body) => {
                let names = &body.cached(|| field_names(body.properties())).0;
                return match SerdeForm::of(body.properties()) {
                    SerdeForm::Newtype => {
                        input.deserialize_newtype_struct(body.name(), InPlace(place))
                    }
                    SerdeForm::Tuple(len) => {
                        input.deserialize_tuple_struct(body.name(), len, InPlace(place))
                    }
                    SerdeForm::Named(_) => {
                        input.deserialize_struct(body.name(), names, InPlace(place))
                    }
                };
            }
            Kind::Enum(body) => {
                let names =
                    &body.cached(|| Names(body.variants().iter().map(Variant::name).collect())).0;
                return input.deserialize_enum(body.name(), names, InPlace(place));
            }
            _ => match Option::<IgnoredAny>::deserialize(input)? {
                None => Value::default_of(ty),
                Some(_) => {
                    return Err(Error::custom(format!("serde can only read a null `{ty}`")));
                }
            },
        };
        place.set(read).map_err(Error::custom)?;
        if ty.is_gameplay_tag() {
            crate::serial::Redirects::new().apply_to_tags(place).map_err(Error::custom)?;
        }
        Ok(())
    }
}

fn number<'de, D: Deserializer<'de>>(kind: NumberKind, input: D) -> Result<Number, D::Error> {
    macro_rules! each {
        ($($kind:ident)*) => { match kind { $(NumberKind::$kind => Deserialize::deserialize(input).map(Number::$kind),)* } };
    }
    each!(I8 I16 I32 I64 I128 Isize U8 U16 U32 U64 U128 Usize F32 F64)
}

impl<'de> DeserializeSeed<'de> for Fresh {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        let mut value = Value::default_of(self.0);
        InPlace(value.as_mut()).deserialize(input).map(|()| value)
    }
}

/// The fields of a struct or a variant that are read.
fn fields(view: ViewMut<'_>) -> Vec<(&'static Property, ValueMut<'_>)> {
    match view {
        ViewMut::Struct(body) => body.fields().filter(|(field, _)| is_kept(field)).collect(),
        ViewMut::Enum(body) => body.fields().filter(|(field, _)| is_kept(field)).collect(),
        _ => Vec::new(),
    }
}

fn only_field<E: Error>(place: ValueMut<'_>) -> Result<InPlace<'_>, E> {
    let field = fields(place.view()).pop().ok_or_else(|| E::custom("expected no newtype here"))?;
    Ok(InPlace(field.1))
}

fn fill<'de, 'a, A: SeqAccess<'de>>(
    places: impl ExactSizeIterator<Item = ValueMut<'a>>,
    mut input: A,
) -> Result<(), A::Error> {
    let expected = places.len();
    for (index, place) in places.enumerate() {
        let too_few = || Error::custom(format!("expected {expected} elements, but got {index}"));
        input.next_element_seed(InPlace(place))?.ok_or_else(too_few)?;
    }
    Ok(())
}

impl<'de> Visitor<'de> for InPlace<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", self.0.ty())
    }

    fn visit_none<E: Error>(mut self) -> Result<(), E> {
        self.0.reset();
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        match self.0.view() {
            ViewMut::Option(option) => InPlace(option.insert_default()).deserialize(input),
            ViewMut::InstancedStruct(place) => {
                place.insert(Tagged.deserialize(input)?).map(drop).map_err(Error::custom)
            }
            _ => Err(Error::custom("expected no option here")),
        }
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        only_field(self.0)?.deserialize(input)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut input: A) -> Result<(), A::Error> {
        let ty = self.0.ty();
        if matches!(ty.kind(), Kind::List(_) | Kind::Set(_) | Kind::InstancedStructContainer) {
            self.0.reset();
        }
        match self.0.view() {
            ViewMut::List(array) if array.is_fixed() => return fill(array.elements(), input),
            ViewMut::Tuple(tuple) => return fill(tuple.elements(), input),
            view @ (ViewMut::Struct(_) | ViewMut::Enum(_)) => {
                return fill(fields(view).into_iter().map(|(_, place)| place), input);
            }
            ViewMut::List(mut list) => {
                let mut elements = Vec::new();
                while let Some(element) = input.next_element_seed(Fresh(list.element_type()))? {
                    elements.push(element);
                }
                let filled = list.batch(|mut list| {
                    list.clear()?;
                    elements.into_iter().try_for_each(|element| list.push(element))
                });
                filled.map_err(Error::custom)?;
            }
            ViewMut::Set(mut set) => {
                while let Some(element) = input.next_element_seed(Fresh(set.element_type()))? {
                    set.insert(element).map_err(Error::custom)?;
                }
            }
            ViewMut::InstancedStructContainer(all) => {
                while let Some(payload) = input.next_element_seed(Tagged)? {
                    all.push_value(payload).map_err(Error::custom)?;
                }
            }
            _ => return Err(Error::custom(format!("expected a `{ty}`, but got a list"))),
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<(), A::Error> {
        let ty = self.0.ty();
        let mut fields = match self.0.view() {
            ViewMut::Map(mut map) => {
                map.drain();
                while let Some(key) = input.next_key_seed(Fresh(map.map_type().key()))? {
                    let (shown, value) =
                        (format!("{key:?}"), input.next_value_seed(Fresh(map.map_type().value()))?);
                    if !map.insert(key, value).map_err(Error::custom)? {
                        return Err(Error::custom(format!(
                            "the key {shown} appears twice; remove one"
                        )));
                    }
                }
                return Ok(());
            }
            view @ (ViewMut::Struct(_) | ViewMut::Enum(_)) => fields(view),
            _ => return Err(Error::custom(format!("expected a `{ty}`, but got a map"))),
        };
        let choices = &Vec::from_iter(fields.iter().map(|(field, _)| *field));
        while let Some(field) =
            input.next_key_seed(Identifier { owner: ty, noun: "field", choices })?
        {
            let unread = fields.iter().position(|(known, _)| known.name() == field.name());
            let unread = unread.ok_or_else(|| Error::duplicate_field(field.name()))?;
            input.next_value_seed(InPlace(fields.swap_remove(unread).1))?;
        }
        // Formats such as TOML write no `None`, so that is what a missing option must mean.
        for (_, mut place) in fields {
            if matches!(
                place.ty().kind(),
                Kind::Option(_) | Kind::InstancedStruct(_) | Kind::Class(_)
            ) {
                place.reset();
            }
        }
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(mut self, input: A) -> Result<(), A::Error> {
        let ty = self.0.ty();
        let body = ty
            .as_enum()
            .ok_or_else(|| Error::custom(format!("expected a `{ty}`, but got a variant")))?;
        let choices = &Vec::from_iter(body.variants());
        let (variant, payload) =
            input.variant_seed(Identifier { owner: ty, noun: "variant", choices })?;
        self.0.replace(variant.to_value()).map_err(Error::custom)?;
        match SerdeForm::of(variant.fields()) {
            _ if variant.fields().is_empty() => payload.unit_variant(),
            SerdeForm::Newtype => payload.newtype_variant_seed(only_field(self.0)?),
            SerdeForm::Tuple(len) => payload.tuple_variant(len, self),
            SerdeForm::Named(_) => payload.struct_variant(variant_field_names(body, variant), self),
        }
    }
}

fn variant_field_names(body: &'static Enum, variant: &Variant) -> &'static [&'static str] {
    let all =
        || body.variants().iter().map(|variant| field_names(variant.fields())).collect::<Vec<_>>();
    &body.cached(all)[variant.index()].0
}

impl<'de> DeserializeSeed<'de> for Tagged {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Tagged {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map with one entry, from the path of a struct to its fields")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let path: String = input.next_key()?.ok_or_else(|| Error::invalid_length(0, &self))?;
        let body = registry().find_struct(&path).map_err(Error::custom)?;
        let payload = input.next_value_seed(Fresh(body.ty()))?;
        match input.next_key::<IgnoredAny>()? {
            None => Ok(payload),
            Some(_) => Err(Error::invalid_length(2, &self)),
        }
    }
}

/// Reads the name or, in compact formats, the number of a field or a variant.
struct Identifier<'a, T: 'static> {
    owner: &'static Type,
    noun: &'static str,
    choices: &'a [&'static T],
}

impl<'de, T: Named> DeserializeSeed<'de> for Identifier<'_, T> {
    type Value = &'static T;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<&'static T, D::Error> {
        input.deserialize_identifier(self)
    }
}

impl<T: Named> Visitor<'_> for Identifier<'_, T> {
    type Value = &'static T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field or a variant")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<&'static T, E> {
        let Self { owner, noun, choices } = self;
        lookup::find(choices.iter().copied(), name).ok_or_else(|| {
            let hint = lookup::suggest(name, choices.iter().map(|it| it.current_name()));
            E::custom(format!("`{owner}` has no {noun} `{name}`{hint}"))
        })
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<&'static T, E> {
        let Self { owner, noun, choices } = self;
        let found = usize::try_from(number).ok().and_then(|index| choices.get(index).copied());
        found.ok_or_else(|| E::custom(format!("`{owner}` has no {noun} number {number}")))
    }
}
