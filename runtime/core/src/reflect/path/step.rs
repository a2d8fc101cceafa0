//! One step from a value to a part of it.

use crate::reflect::{Property, Value, ValueMut, ValuePart, ValueRef, ViewMut, Visit};

/// One step of a [`PropertyPath`](super::PropertyPath), as it is written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Segment {
    /// A field of a struct, an object, a tuple or an enum's payload; or the enum's variant.
    Field(Box<str>),
    /// An element of a list, an array or a tuple; or the entry with this number as its key.
    Index(usize),
    /// The entry of a map with this key. A string is parsed as the type of the keys.
    Key(Value),
}

/// One step from a value to a part of it, which needs no look-up by name.
///
/// [`Segment::resolve`] gives one. Unlike a segment, it also names what paths pass over, and the
/// keys of maps and sets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PathStep {
    /// A field of a struct, an object or an enum's variant.
    Property(&'static Property),
    /// An element of a list, an array, a tuple or an instanced struct container.
    Nth(usize),
    /// The value that a map has under this key.
    Entry(Value),
    /// The key of a map's entry, or the element of a set.
    Key(Value),
    /// What is in an option or an instanced struct.
    Content,
    /// The stand-in of an adapted value.
    Repr,
    /// The object that a reference points at.
    Target,
}

impl PathStep {
    /// The property that it names.
    #[must_use]
    pub fn property(&self) -> Option<&'static Property> {
        if let Self::Property(property) = self { Some(property) } else { None }
    }

    /// Whether it leads to a part that can be borrowed and written where it is.
    #[must_use]
    pub fn lies_in_place(&self) -> bool {
        !matches!(self, Self::Key(_) | Self::Repr | Self::Target)
    }

    /// How a path writes it, unless paths pass over it.
    #[must_use]
    pub fn segment(&self) -> Option<Segment> {
        match self {
            Self::Property(property) => Some(Segment::Field(property.name().into())),
            Self::Nth(index) => Some(Segment::Index(*index)),
            Self::Entry(key) | Self::Key(key) => Some(Segment::Key(key.clone())),
            Self::Content | Self::Repr | Self::Target => None,
        }
    }

    /// The part that it leads to, if `value` has that and it [lies in place](Self::lies_in_place).
    #[must_use]
    pub fn get<'a>(&self, value: ValueRef<'a>) -> Option<ValueRef<'a>> {
        value.part_at(match self {
            Self::Property(property) => ValuePart::Field(property),
            Self::Nth(index) => ValuePart::Index(*index),
            Self::Entry(key) => ValuePart::Entry(key.as_ref()),
            Self::Content => ValuePart::Content,
            Self::Key(_) | Self::Repr | Self::Target => return None,
        })
    }

    /// As [`get`](Self::get), for writing.
    #[must_use]
    pub fn get_mut<'a>(&self, value: ValueMut<'a>) -> Option<ValueMut<'a>> {
        match (self, value.view()) {
            (Self::Content, ViewMut::Option(option)) => option.get(),
            (Self::Content, ViewMut::InstancedStruct(instanced)) => instanced.get(),
            (Self::Property(property), ViewMut::Struct(body)) => body.get(property),
            (Self::Property(property), ViewMut::Enum(body)) => {
                body.fields().find(|it| std::ptr::eq(it.0, *property)).map(|it| it.1)
            }
            (&Self::Nth(index), ViewMut::List(list)) => list.get(index),
            (&Self::Nth(index), ViewMut::Tuple(tuple)) => tuple.elements().nth(index),
            (&Self::Nth(index), ViewMut::InstancedStructContainer(all)) => all.value_mut(index),
            (Self::Entry(key), ViewMut::Map(map)) => map.get(key.as_ref()),
            _ => None,
        }
    }
}

impl From<ValuePart<'_>> for PathStep {
    fn from(part: ValuePart<'_>) -> Self {
        match part {
            ValuePart::Field(property) => Self::Property(property),
            ValuePart::Position(index) | ValuePart::Index(index) => Self::Nth(index),
            ValuePart::Key(_, key) => Self::Key(key.into()),
            ValuePart::Entry(key) => Self::Entry(key.into()),
            ValuePart::Content => Self::Content,
            ValuePart::StandIn => Self::Repr,
        }
    }
}

impl Visit<'_> {
    /// The steps that lead to the value, from the outermost inwards. They outlive the walk.
    #[must_use]
    pub fn steps(&self) -> Vec<PathStep> {
        let mut steps = Vec::from_iter(self.way().map(PathStep::from));
        steps.reverse();
        steps
    }
}
