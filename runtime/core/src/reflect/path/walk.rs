//! Following a path through every kind of value.

use super::{PathForm, PathRef, PathStep, Segment};
use crate::name::lookup;
use crate::reflect::collection_mut::out_of_range;
use crate::reflect::{
    Kind, NoObjects, ObjectId, Property, Type, Value, ValueMut, ValueRef, Variant, View,
};
use crate::{Error, ErrorKind, Result};

pub(super) fn needs_heap() -> Error {
    let message = "the path passes through an object reference; use `heap.property`";
    Error::new(ErrorKind::NotAllowed, message)
}

/// The end of a path.
pub(crate) struct Located<'a> {
    pub(crate) value: ValueRef<'a>,
    /// The last object that the path entered, and how many steps came before that.
    pub(crate) entered: Option<(ObjectId, usize)>,
}

fn not_found(message: String) -> Error {
    Error::new(ErrorKind::NotFound, message)
}

impl Segment {
    /// The next step in `value` towards the part that this names. After [`PathStep::Content`] or
    /// [`PathStep::Target`], resolve it again in what that leads to. There is no step if it names the
    /// variant that an enum already is.
    ///
    /// # Errors
    ///
    /// If `value` has no such part.
    pub fn resolve(&self, value: ValueRef<'_>) -> Result<Option<PathStep>> {
        let ty = value.unboxed().ty();
        let nth = |index, len| {
            if index < len { Ok(PathStep::Nth(index)) } else { Err(out_of_range(index, len)) }
        };
        let index = match self {
            &Segment::Index(index) => Some(index),
            Segment::Field(name) if matches!(ty.kind, Kind::Tuple(_)) => name.parse().ok(),
            _ => None,
        };
        let step = match (value.view(), self, index) {
            (View::Option(Some(_)) | View::InstancedStruct(Some(_)), ..) => Ok(PathStep::Content),
            (View::Option(None) | View::InstancedStruct(None), ..) => {
                Err(not_found(format!("the `{ty}` is empty; give it a value first")))
            }
            (View::Object(_) | View::Weak(_), ..) => Ok(PathStep::Target),
            (View::Struct(body), Segment::Field(name), _) => {
                body.struct_type().find_property(name).map(PathStep::Property)
            }
            (View::Enum(body), Segment::Field(name), _) => {
                return resolve_in_variant(ty, body.variant(), name);
            }
            (View::Enum(body), _, Some(index)) => {
                let fields = body.variant().fields();
                fields
                    .get(index)
                    .map(PathStep::Property)
                    .ok_or_else(|| out_of_range(index, fields.len()))
            }
            (View::List(list), _, Some(index)) => nth(index, list.len()),
            (View::Tuple(tuple), _, Some(index)) => nth(index, tuple.iter().len()),
            (View::InstancedStructContainer(all), _, Some(index)) => nth(index, all.len()),
            (View::Map(map), ..) => {
                let key = key_of(self, map.map_type().key())?;
                match map.get(key.as_ref()) {
                    Some(_) => Ok(PathStep::Entry(key)),
                    None => Err(not_found(format!("the map has no key {key:?}"))),
                }
            }
            (View::Adapted(_), ..) => {
                Err(not_found(format!("`{ty}` is adapted; read or write it whole")))
            }
            (View::List(_) | View::InstancedStructContainer(_), ..) => {
                Err(not_found(format!("`{ty}` takes an index, such as `[0]`")))
            }
            (_, Segment::Field(name), _) => Err(not_found(format!("`{ty}` has no field `{name}`"))),
            _ => Err(not_found(format!("`{ty}` cannot be indexed"))),
        };
        step.map(Some)
    }
}

fn resolve_in_variant(
    ty: &Type,
    variant: &'static Variant,
    name: &str,
) -> Result<Option<PathStep>> {
    if name == variant.name() {
        return Ok(None);
    }
    let named = || ty.as_enum().and_then(|body| body.variant(name));
    // The exact name of another variant counts for more than a field that only resembles it.
    let is_meant =
        |field: &&Property| field.name() == name || named().is_none_or(|it| it.name() != name);
    if let Some(field) = variant.field(name).filter(is_meant) {
        return Ok(Some(PathStep::Property(field)));
    }
    match named() {
        Some(named) if named.index() == variant.index() => Ok(None),
        Some(named) => Err(not_found(format!("the value is `{variant:?}`, not `{named:?}`"))),
        None => {
            let hint = lookup::suggest(name, variant.fields().iter().map(Property::name));
            Err(not_found(format!("`{variant:?}` has no field `{name}`{hint}")))
        }
    }
}

fn key_of(segment: &Segment, ty: &'static Type) -> Result<Value> {
    let key = match segment {
        Segment::Field(name) => Value::from(&**name),
        Segment::Index(index) => Value::new(index.to_string()),
        Segment::Key(key) => key.clone(),
    };
    let parsed = key.downcast_ref::<String>().and_then(|text| parse_key(text, ty));
    parsed.unwrap_or(key).convert(ty, &NoObjects).map_err(|error| match ty.kind {
        Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_) | Kind::Tuple(_) | Kind::Struct(_) => {
            let message =
                format!("this key must have the type `{ty}`; give one to `PropertyPath::key`");
            Error::new(ErrorKind::TypeMismatch, message)
        }
        _ => error,
    })
}

/// Reads what a string does not convert to.
fn parse_key(text: &str, ty: &'static Type) -> Option<Value> {
    match ty.kind {
        Kind::Number(kind) => kind.parse(text).map(Value::from),
        Kind::Bool => text.parse::<bool>().ok().map(Value::new),
        // Where the content can be `None` too, as a string can, taking one for the other would misread.
        Kind::Option(option)
            if text == "None" && Value::from(text).convert(option.inner(), &NoObjects).is_err() =>
        {
            Some(Value::default_of(ty))
        }
        Kind::Option(option) => parse_key(text, option.inner()),
        Kind::Box(inner) => parse_key(text, inner),
        Kind::Adapted(adapted) => parse_key(text, adapted.repr()),
        _ => None,
    }
}

const RESOLVED: &str = "`resolve` found the part";

impl PathRef<'_> {
    /// Walks from `root`, and enters objects through `follow`.
    pub(crate) fn locate<'a>(
        self,
        root: ValueRef<'a>,
        follow: &dyn Fn(ObjectId) -> Result<ValueRef<'a>>,
    ) -> Result<Located<'a>> {
        let mut found = Located { value: root, entered: None };
        let place = |error: Error| error.in_field(self);
        for (at, segment) in self.to_path()?.segments().iter().enumerate() {
            while let Some(step) = segment.resolve(found.value).map_err(place)? {
                if let View::Object(id) | View::Weak(id) = found.value.view() {
                    found = Located { value: follow(id).map_err(place)?, entered: Some((id, at)) };
                    continue;
                }
                found.value = step.get(found.value).expect(RESOLVED);
                if !matches!(step, PathStep::Content) {
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Walks all but the first `skip` steps from `value`, and enters no object.
    pub(crate) fn walk_mut(self, mut value: ValueMut<'_>, skip: usize) -> Result<ValueMut<'_>> {
        // Most paths are one name, which needs no parsing.
        if let (PathForm::Text(text), 0) = (self.0, skip)
            && let Some(field) = value.ty().as_struct().and_then(|body| body.exact_property(text))
        {
            return Ok(value.as_struct().and_then(|body| body.get(field)).expect(RESOLVED));
        }
        let place = |error: Error| error.in_field(self);
        for segment in self.to_path()?.segments().iter().skip(skip) {
            while let Some(step) = segment.resolve(value.as_ref()).map_err(place)? {
                value = step.get_mut(value).ok_or_else(|| place(needs_heap()))?;
                if !matches!(step, PathStep::Content) {
                    break;
                }
            }
        }
        Ok(value)
    }
}
