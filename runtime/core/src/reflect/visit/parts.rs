//! The values that lie directly inside a value.

use std::slice;

use crate::reflect::{
    InstancedStructContainer, Kind, ListRef, MapRef, Order, Property, PropertyFlags, SetRef,
    TupleField, ValueMut, ValueRef, View, ViewMut,
};
use crate::{Error, Result};

/// Where a value lies in the one around it. Boxes are seen through.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ValuePart<'a> {
    /// A field of a struct, an object or an enum's variant.
    Field(&'static Property),
    /// An element of a tuple.
    Position(usize),
    /// An element of a list, an array or a container of instanced structs.
    Index(usize),
    /// A key of a map or an element of a set, with its number in the collection's own order.
    Key(usize, ValueRef<'a>),
    /// The value that a map has under this key.
    Entry(ValueRef<'a>),
    /// What is in an option or an instanced struct.
    Content,
    /// The stand-in of an adapted value.
    StandIn,
}

impl ValuePart<'_> {
    /// The property, if the part is a field.
    #[must_use]
    #[inline]
    pub fn property(self) -> Option<&'static Property> {
        if let Self::Field(property) = self { Some(property) } else { None }
    }

    /// Adds this part to the property path of an error that arose inside it.
    #[must_use]
    pub fn locate(self, error: Error) -> Error {
        match self {
            Self::Field(property) => error.in_field(property.name()),
            Self::Position(at) | Self::Index(at) | Self::Key(at, _) => error.in_element(at),
            Self::Entry(key) => error.in_element(key.as_path_key()),
            Self::Content | Self::StandIn => error,
        }
    }
}

/// How a value holds an object: the strength of the reference, and whether it owns its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// Strongly and as its own, in an `instanced` property or at any depth inside one.
    Instanced,
    /// Strongly, and shared with others.
    Strong,
    /// Without keeping it alive: by a weak pointer, a soft pointer or a delegate.
    Weak,
}

impl Hold {
    /// How the strong references in `part` hold their targets, if those around it do so by `self`.
    #[inline]
    pub(super) fn inside(self, part: ValuePart<'_>) -> Self {
        let owns = part.property().is_some_and(|it| it.flags().contains(PropertyFlags::INSTANCED));
        if owns { Self::Instanced } else { self }
    }
}

/// The parts of a value that are still to come. A `usize` is the number of the next.
enum Parts<'a> {
    /// The value has every one of the properties.
    Fields(ValueRef<'a>, slice::Iter<'static, Property>),
    /// The value is the tuple that has these fields.
    Tuple(ValueRef<'a>, &'static [TupleField], usize),
    List(ListRef<'a>, usize),
    Payloads(&'a InstancedStructContainer, usize),
    Boxed(Box<dyn Iterator<Item = (ValuePart<'a>, ValueRef<'a>)> + 'a>),
    Content(Option<ValueRef<'a>>),
}

impl<'a> Iterator for Parts<'a> {
    type Item = (ValuePart<'a>, ValueRef<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let advance = |next: &mut usize| std::mem::replace(next, *next + 1);
        Some(match self {
            Self::Fields(value, fields) => {
                let field = fields.next()?;
                // SAFETY: the invariant of `Fields`.
                (ValuePart::Field(field), unsafe { value.part(field.offset(), field.ty()) })
            }
            Self::Tuple(value, fields, next) => {
                let field = fields.get(*next)?;
                // SAFETY: the invariant of `Tuple`.
                let element = unsafe { value.part(field.offset, field.ty()) };
                (ValuePart::Position(advance(next)), element)
            }
            Self::List(list, next) => (ValuePart::Index(*next), list.get(advance(next))?),
            Self::Payloads(all, next) => (ValuePart::Index(*next), all.value(advance(next))?),
            Self::Boxed(parts) => parts.next()?,
            Self::Content(content) => (ValuePart::Content, content.take()?),
        })
    }
}

impl<'a> Parts<'a> {
    fn of_map(map: MapRef<'a>, has_values: bool) -> Self {
        if map.is_empty() {
            return Self::Content(None);
        }
        Self::Boxed(Box::new(map.iter().enumerate().flat_map(move |(at, (key, value))| {
            let value = has_values.then_some((ValuePart::Entry(key), value));
            std::iter::once((ValuePart::Key(at, key), key)).chain(value)
        })))
    }
}

impl<'a> ValueRef<'a> {
    /// The values directly inside this one, in order. Each key of a map comes before its value.
    ///
    /// An adapted value has none, since its stand-in is made on demand: see [`View::Adapted`].
    /// [`visit`](Self::visit) goes to any depth, and enters stand-ins too.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = (ValuePart<'a>, Self)> {
        let value = self.unboxed();
        match value.ty().kind {
            Kind::Struct(body) => {
                Parts::Fields(value, value.ty().own_struct(body).properties().iter())
            }
            Kind::Tuple(fields) => Parts::Tuple(value, fields, 0),
            Kind::Adapted(_) => Parts::Content(None),
            _ => match value.view() {
                View::Enum(body) => Parts::Fields(value, body.variant().fields().iter()),
                View::List(list) => Parts::List(list, 0),
                View::InstancedStructContainer(all) => Parts::Payloads(all, 0),
                View::Set(set) => Parts::of_map(set.0, false),
                View::Map(map) => Parts::of_map(map, true),
                View::Option(content) | View::InstancedStruct(content) => Parts::Content(content),
                _ => Parts::Content(None),
            },
        }
    }

    /// What this value has in the place that `part` has in another. Two structs have the fields of
    /// their common base in the same places.
    #[must_use]
    pub fn part_at(self, part: ValuePart<'_>) -> Option<Self> {
        match (part, self.view()) {
            (ValuePart::Field(field), View::Struct(body)) => body.get(field),
            (ValuePart::Field(field), View::Enum(body)) => {
                body.fields().find(|(own, _)| std::ptr::eq(*own, field)).map(|(_, value)| value)
            }
            (ValuePart::Position(at) | ValuePart::Index(at), View::Tuple(tuple)) => {
                tuple.iter().nth(at)
            }
            (ValuePart::Index(at), View::List(list)) => list.get(at),
            (ValuePart::Index(at), View::InstancedStructContainer(all)) => all.value(at),
            (ValuePart::Key(_, key), View::Map(map) | View::Set(SetRef(map))) => map.own_key(key),
            (ValuePart::Entry(key), View::Map(map)) => map.get(key),
            (ValuePart::Content, View::Option(content) | View::InstancedStruct(content)) => content,
            _ => None,
        }
    }

    /// Whether the two have one type and their [`parts`](Self::parts) in the same places: the same
    /// variant, length or keys, and the same order of keys where a map keeps that.
    #[must_use]
    pub fn has_shape_of(self, other: ValueRef<'_>) -> bool {
        self.ty() == other.ty()
            && match (self.view(), other.view()) {
                (View::Option(a), View::Option(b))
                | (View::InstancedStruct(a), View::InstancedStruct(b)) => {
                    a.is_some() == b.is_some()
                }
                (View::List(a), View::List(b)) => a.len() == b.len(),
                (View::InstancedStructContainer(a), View::InstancedStructContainer(b)) => {
                    a.len() == b.len()
                }
                (View::Enum(a), View::Enum(b)) => a.variant().index() == b.variant().index(),
                (View::Map(a), View::Map(b)) | (View::Set(SetRef(a)), View::Set(SetRef(b))) => {
                    has_same_keys(a, b)
                }
                _ => true,
            }
    }
}

fn has_same_keys(a: MapRef<'_>, b: MapRef<'_>) -> bool {
    a.len() == b.len()
        && match a.map_type().order() {
            Order::Hashed => a.iter().all(|(key, _)| b.get(key).is_some()),
            Order::Sorted | Order::Inserted => {
                a.iter().zip(b.iter()).all(|((key, _), (other, _))| b.own_key(key) == Some(other))
            }
        }
}

impl<'a> ValueMut<'a> {
    /// Calls `each` with those [`parts`](ValueRef::parts) that can be written where they are, which
    /// leaves out keys and the elements of sets. [`rewrite`](Self::rewrite) reaches those too.
    ///
    /// # Errors
    ///
    /// The first error of `each`, with the part added to its property path.
    #[inline]
    pub fn try_for_each_part(
        self,
        mut each: impl FnMut(ValuePart<'a>, Self) -> Result<()>,
    ) -> Result<()> {
        use ValuePart::{Content, Entry, Field, Index, Position};
        let mut each = |part, value| each(part, value).map_err(|error| part.locate(error));
        match self.view() {
            ViewMut::Struct(body) => body.fields().try_for_each(|(of, it)| each(Field(of), it)),
            ViewMut::Enum(body) => body.fields().try_for_each(|(of, it)| each(Field(of), it)),
            ViewMut::Tuple(tuple) => {
                tuple.elements().enumerate().try_for_each(|(at, it)| each(Position(at), it))
            }
            ViewMut::List(list) => {
                list.elements().enumerate().try_for_each(|(at, it)| each(Index(at), it))
            }
            ViewMut::InstancedStructContainer(all) => {
                all.iter_mut().enumerate().try_for_each(|(at, it)| each(Index(at), it))
            }
            ViewMut::Map(map) => map.entries().try_for_each(|(key, it)| each(Entry(key), it)),
            ViewMut::Option(option) => option.get().map_or(Ok(()), |it| each(Content, it)),
            ViewMut::InstancedStruct(body) => body.get().map_or(Ok(()), |it| each(Content, it)),
            _ => Ok(()),
        }
    }
}
