//! Following a path through every kind of value.

use super::syntax::{Parser, Step};
use super::{Form, PathRef, Segment};
use crate::name::lookup;
use crate::reflect::collection_mut::out_of_range;
use crate::reflect::{
    Kind, NoObjects, ObjectId, Property, Type, Value, ValueMut, ValueRef, Variant, View, ViewMut,
};
use crate::{Error, ErrorKind, Result};

/// Opens the objects that a path passes through.
pub(crate) trait Follow<'a> {
    fn follow(&self, id: ObjectId) -> Result<ValueRef<'a>>;
}

/// For a walk that has no heap.
pub(crate) struct NoFollow;

fn needs_heap() -> Error {
    let message = "the path passes through an object reference; use `heap.property`";
    Error::new(ErrorKind::NotAllowed, message)
}

impl<'a> Follow<'a> for NoFollow {
    fn follow(&self, _: ObjectId) -> Result<ValueRef<'a>> {
        Err(needs_heap())
    }
}

/// The end of a path.
pub(crate) struct Located<'a> {
    pub(crate) value: ValueRef<'a>,
    /// The last object that the path entered, and how many steps came before that.
    pub(crate) entered: Option<(ObjectId, usize)>,
}

/// Which part of a value a step names. Reading and writing share this, so they cannot disagree.
#[derive(Clone)]
pub(crate) enum Part {
    /// The step applies to the content of this option or instanced struct.
    Content,
    /// The step applies to this object.
    Target(ObjectId),
    /// The step names the variant that the enum already is.
    Itself,
    Property(&'static Property),
    /// An element of a list, a tuple or a container, or a field of a variant.
    Nth(usize),
    Entry(Value),
}

fn not_found(message: String) -> Error {
    Error::new(ErrorKind::NotFound, message)
}

fn choose(value: ValueRef<'_>, step: Step<'_>) -> Result<Part> {
    let ty = value.unboxed().ty();
    let nth =
        |index, len| if index < len { Ok(Part::Nth(index)) } else { Err(out_of_range(index, len)) };
    let index = match step {
        Step::Index(index) => Some(index),
        Step::Field(name) if matches!(ty.kind, Kind::Tuple(_)) => name.parse().ok(),
        _ => None,
    };
    match (value.view(), step, index) {
        (View::Option(Some(_)) | View::InstancedStruct(Some(_)), ..) => Ok(Part::Content),
        (View::Option(None) | View::InstancedStruct(None), ..) => {
            Err(not_found(format!("the `{ty}` is empty; give it a value first")))
        }
        (View::Object(id) | View::Weak(id), ..) => Ok(Part::Target(id)),
        (View::Struct(body), Step::Field(name), _) => {
            body.struct_type().find_property(name).map(Part::Property)
        }
        (View::Enum(body), Step::Field(name), _) => choose_in_variant(ty, body.variant(), name),
        (View::Enum(body), _, Some(index)) => nth(index, body.fields().len()),
        (View::List(list), _, Some(index)) => nth(index, list.len()),
        (View::Tuple(tuple), _, Some(index)) => nth(index, tuple.iter().len()),
        (View::InstancedStructContainer(all), _, Some(index)) => nth(index, all.len()),
        (View::Map(map), ..) => {
            let key = key_of(step, map.map_type().key())?;
            match map.get(key.as_ref()) {
                Some(_) => Ok(Part::Entry(key)),
                None => Err(not_found(format!("the map has no key {key:?}"))),
            }
        }
        (View::Adapted(_), ..) => {
            Err(not_found(format!("`{ty}` is adapted; read or write it whole")))
        }
        (View::List(_) | View::InstancedStructContainer(_), ..) => {
            Err(not_found(format!("`{ty}` takes an index, such as `[0]`")))
        }
        (_, Step::Field(name), _) => Err(not_found(format!("`{ty}` has no field `{name}`"))),
        _ => Err(not_found(format!("`{ty}` cannot be indexed"))),
    }
}

impl Segment {
    /// The part of `value` that this names, or that it applies to.
    pub(crate) fn choose(&self, value: ValueRef<'_>) -> Result<Part> {
        choose(value, self.into())
    }
}

fn choose_in_variant(ty: &Type, variant: &Variant, name: &str) -> Result<Part> {
    let fields = variant.fields();
    let position = |field: &Property| fields.iter().position(|known| known == field);
    if name == variant.name() {
        return Ok(Part::Itself);
    }
    let named = || ty.as_enum().and_then(|body| body.variant(name));
    // The exact name of another variant counts for more than a field that only resembles it.
    let is_meant =
        |field: &&Property| field.name() == name || named().is_none_or(|it| it.name() != name);
    if let Some(index) = variant.field(name).filter(is_meant).and_then(position) {
        return Ok(Part::Nth(index));
    }
    match named() {
        Some(named) if named.index() == variant.index() => Ok(Part::Itself),
        Some(named) => Err(not_found(format!("the value is `{variant:?}`, not `{named:?}`"))),
        None => {
            let hint = lookup::suggest(name, fields.iter().map(Property::name));
            Err(not_found(format!("`{variant:?}` has no field `{name}`{hint}")))
        }
    }
}

fn key_of(step: Step<'_>, ty: &'static Type) -> Result<Value> {
    let key = match step.to_segment() {
        Segment::Field(name) => Value::from(&*name),
        Segment::Index(index) => Value::new(index.to_string()),
        Segment::Key(key) => key,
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
        _ => None,
    }
}

pub(crate) fn part<'a>(value: ValueRef<'a>, part: &Part) -> Option<ValueRef<'a>> {
    match (value.view(), part) {
        (_, Part::Itself) => Some(value),
        (View::Option(content) | View::InstancedStruct(content), _) => content,
        (View::Struct(body), Part::Property(property)) => body.get(property),
        (View::Enum(body), &Part::Nth(index)) => body.fields().nth(index).map(|(_, field)| field),
        (View::List(list), &Part::Nth(index)) => list.get(index),
        (View::Tuple(tuple), &Part::Nth(index)) => tuple.iter().nth(index),
        (View::InstancedStructContainer(all), &Part::Nth(index)) => all.value(index),
        (View::Map(map), Part::Entry(key)) => map.get(key.as_ref()),
        _ => None,
    }
}

pub(crate) fn part_mut<'a>(value: ValueMut<'a>, part: &Part) -> Option<ValueMut<'a>> {
    if matches!(part, Part::Itself) {
        return Some(value);
    }
    match (value.view(), part) {
        (ViewMut::Option(option), _) => option.get(),
        (ViewMut::InstancedStruct(instanced), _) => instanced.get(),
        (ViewMut::Struct(body), Part::Property(property)) => body.get(property),
        (ViewMut::Enum(body), &Part::Nth(index)) => {
            body.fields().nth(index).map(|(_, field)| field)
        }
        (ViewMut::List(list), &Part::Nth(index)) => list.get(index),
        (ViewMut::Tuple(tuple), &Part::Nth(index)) => tuple.elements().nth(index),
        (ViewMut::InstancedStructContainer(all), &Part::Nth(index)) => all.value_mut(index),
        (ViewMut::Map(map), Part::Entry(key)) => map.get(key.as_ref()),
        _ => None,
    }
}

const CHOSEN: &str = "`choose` found the part";

impl<'p> PathRef<'p> {
    fn steps(self) -> Result<Vec<Step<'p>>> {
        match self.0 {
            Form::Text(text) => Parser::new(text).collect(),
            Form::Parsed(path) => Ok(path.segments.iter().map(Step::from).collect()),
        }
    }

    /// Walks from `root`, and enters objects through `objects`.
    pub(crate) fn locate<'a>(
        self,
        root: ValueRef<'a>,
        objects: &dyn Follow<'a>,
    ) -> Result<Located<'a>> {
        let mut found = Located { value: root, entered: None };
        let place = |error: Error| error.in_field(self);
        for (at, step) in self.steps()?.into_iter().enumerate() {
            loop {
                let chosen = choose(found.value, step).map_err(place)?;
                if let Part::Target(id) = chosen {
                    found = Located {
                        value: objects.follow(id).map_err(place)?,
                        entered: Some((id, at)),
                    };
                    continue;
                }
                found.value = part(found.value, &chosen).expect(CHOSEN);
                if !matches!(chosen, Part::Content) {
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Walks all but the first `skip` steps from `value`, and enters no object.
    pub(crate) fn walk_mut(self, mut value: ValueMut<'_>, skip: usize) -> Result<ValueMut<'_>> {
        // Most paths are one name, which needs no parsing.
        if let (Form::Text(text), 0) = (self.0, skip)
            && let Some(field) = value.ty().as_struct().and_then(|body| body.exact_property(text))
        {
            return Ok(value.as_struct().and_then(|body| body.get(field)).expect(CHOSEN));
        }
        for step in self.steps()?.into_iter().skip(skip) {
            loop {
                let chosen = choose(value.as_ref(), step).map_err(|error| error.in_field(self))?;
                if let Part::Target(_) = chosen {
                    return Err(needs_heap().in_field(self));
                }
                value = part_mut(value, &chosen).expect(CHOSEN);
                if !matches!(chosen, Part::Content) {
                    break;
                }
            }
        }
        Ok(value)
    }
}
