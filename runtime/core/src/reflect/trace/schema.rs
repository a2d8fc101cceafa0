//! Where the strong references are in a value of each type.

use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;
use once_cell::race::OnceRef;
use once_cell::sync::Lazy;

use super::prefetch;
use crate::reflect::list::RawSlice;
use crate::reflect::{
    Enum, Kind, ListType, MapType, OptionType, Property, SetType, StrongHandles, Type,
};

/// Gives the elements of a `Vec`.
type ReadFn = unsafe fn(*const u8) -> RawSlice;

/// An array of at most this many elements is unrolled into its owner's schema.
const UNROLLED: usize = 8;

/// The compiled form of a type, for tracing. Nested structs and tuples are flattened into it, and
/// whatever can hold no strong reference is left out.
#[derive(Default)]
pub(crate) struct Schema {
    /// The offsets of handles.
    pub(super) handles: Vec<usize>,
    /// The offsets of `Vec`s of handles, with the way to read each.
    pub(super) vectors: Vec<(usize, ReadFn)>,
    /// The other fields that can hold references.
    pub(super) parts: Vec<Indirect>,
    /// The first and the last byte that a scan reads in the value itself.
    span: Option<(usize, usize)>,
}

/// A field whose references are not at fixed offsets.
pub(super) struct Indirect {
    pub(super) offset: usize,
    pub(super) shape: Shape,
}

pub(super) enum Shape {
    Option(&'static OptionType, Link),
    Box(Link),
    List(&'static ListType, Link),
    Array(usize, Link),
    /// A map or a set, with its keys and its values.
    Map(&'static MapType, Link, Link),
    /// With a schema for each variant.
    Enum(&'static Enum, Box<[Schema]>),
    /// An instanced struct, a container of them, or an adapted type.
    Viewed(&'static Type),
}

/// Another type's schema, found on first use so that a type may contain itself.
pub(super) struct Link {
    pub(super) ty: &'static Type,
    schema: OnceRef<'static, Schema>,
}

impl Link {
    fn to(ty: &'static Type) -> Self {
        Self { ty, schema: OnceRef::new() }
    }

    #[inline]
    pub(super) fn schema(&self) -> &'static Schema {
        self.schema.get_or_init(|| Schema::of(self.ty))
    }
}

pub(super) fn is_handle(ty: &Type) -> bool {
    matches!(ty.kind(), Kind::Object(_) | Kind::Interface(_))
}

impl Schema {
    pub(crate) fn empty() -> &'static Self {
        static EMPTY: Schema =
            Schema { handles: Vec::new(), vectors: Vec::new(), parts: Vec::new(), span: None };
        &EMPTY
    }

    #[inline]
    pub(crate) fn of(ty: &'static Type) -> &'static Self {
        match ty.kind() {
            Kind::Struct(body) => body.cached(|| Self::compile(ty)),
            Kind::Enum(body) => body.cached(|| Self::compile(ty)),
            _ => Self::of_unnamed(ty),
        }
    }

    /// Types such as `Vec<T>` are constants, which have no cache for a plan.
    fn of_unnamed(ty: &'static Type) -> &'static Self {
        static KNOWN: Lazy<RwLock<HashMap<usize, &'static Schema>>> = Lazy::new(RwLock::default);
        if !ty.can_hold::<StrongHandles>() {
            return Self::empty();
        }
        let key = std::ptr::from_ref(ty).addr();
        if let Some(known) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known;
        }
        let schema = Box::new(Self::compile(ty));
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        known.entry(key).or_insert_with(|| Box::leak(schema))
    }

    fn compile(ty: &'static Type) -> Self {
        let mut schema = Self::default();
        schema.add(0, ty);
        schema
    }

    fn add_fields(&mut self, offset: usize, fields: &[Property]) {
        fields.iter().for_each(|field| self.add(offset + field.offset(), field.ty()));
    }

    fn add(&mut self, offset: usize, ty: &'static Type) {
        if !ty.can_hold::<StrongHandles>() {
            return;
        }
        let shape = match ty.kind() {
            Kind::Struct(body) => return self.add_fields(offset, body.properties()),
            Kind::Tuple(fields) => {
                return fields.iter().for_each(|field| self.add(offset + field.offset, field.ty()));
            }
            Kind::Array(array) if array.length() <= UNROLLED => {
                let (element, stride) = (array.element(), array.element().layout().size());
                return (0..array.length()).for_each(|n| self.add(offset + n * stride, element));
            }
            Kind::Object(_) | Kind::Interface(_) => {
                self.handles.push(offset);
                None
            }
            Kind::List(list) if list.ring.is_none() && is_handle(list.element()) => {
                self.vectors.push((offset, list.head));
                None
            }
            Kind::List(list) => Some(Shape::List(list, Link::to(list.element()))),
            Kind::Array(array) => Some(Shape::Array(array.length(), Link::to(array.element()))),
            Kind::Option(option) => Some(Shape::Option(option, Link::to(option.inner()))),
            Kind::Box(inner) => Some(Shape::Box(Link::to(inner))),
            Kind::Map(map) | Kind::Set(SetType(map)) => {
                Some(Shape::Map(map, Link::to(map.key()), Link::to(map.value())))
            }
            Kind::Enum(body) => {
                let variants = body.variants().iter().map(|variant| {
                    let mut schema = Self::default();
                    schema.add_fields(0, variant.fields());
                    schema
                });
                Some(Shape::Enum(body, variants.collect()))
            }
            Kind::InstancedStruct(_) | Kind::InstancedStructContainer | Kind::Adapted(_) => {
                Some(Shape::Viewed(ty))
            }
            _ => unreachable!("`{ty}` was said to hold references"),
        };
        self.parts.extend(shape.map(|shape| Indirect { offset, shape }));
        let end = offset + ty.layout().size().saturating_sub(1);
        let (first, last) = self.span.unwrap_or((offset, end));
        self.span = Some((first.min(offset), last.max(end)));
    }

    /// Starts to fetch the ends of what a scan of the values at these addresses will read.
    #[inline(always)]
    pub(crate) fn prefetch(&self, values: impl Iterator<Item = *const u8>) {
        let Some((first, last)) = self.span else { return };
        for value in values {
            prefetch(value.wrapping_add(first));
            prefetch(value.wrapping_add(last));
        }
    }
}
