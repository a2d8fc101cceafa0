//! Builds a file's schema from the types that are saved.

use foldhash::HashMap;

use super::schema::{Basic, Schema, Shape, ShapeId, StructShape};
use crate::reflect::{Kind, NumberKind, Property, Struct, Type, Variant};
use crate::serial::layout::{Filter, Layout, Payload};
use crate::serial::strings::Interner;

/// The built-in shape that values of `ty` are written as, if there is one.
pub(super) fn basic_of(ty: &Type) -> Option<Basic> {
    Some(match ty.kind() {
        Kind::Bool => Basic::Bool,
        Kind::Char => Basic::Char,
        Kind::Number(NumberKind::U8) => Basic::U8,
        Kind::Number(NumberKind::I8) => Basic::I8,
        Kind::Number(NumberKind::U16) => Basic::U16,
        Kind::Number(NumberKind::I16) => Basic::I16,
        Kind::Number(NumberKind::U32) => Basic::U32,
        Kind::Number(NumberKind::I32) => Basic::I32,
        Kind::Number(NumberKind::U64 | NumberKind::Usize) => Basic::U64,
        Kind::Number(NumberKind::I64 | NumberKind::Isize) => Basic::I64,
        Kind::Number(NumberKind::U128) => Basic::U128,
        Kind::Number(NumberKind::I128) => Basic::I128,
        Kind::Number(NumberKind::F32) => Basic::F32,
        Kind::Number(NumberKind::F64) => Basic::F64,
        Kind::String => Basic::String,
        Kind::Name => Basic::Name,
        Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_) => Basic::Reference,
        Kind::InstancedStruct(_) => Basic::Instanced,
        Kind::Text | Kind::Soft(_) | Kind::Class(_) | Kind::SoftClass(_) => Basic::Tagged,
        Kind::Delegate(_) | Kind::MulticastDelegate(_) => Basic::Tagged,
        Kind::Adapted(adapted) if adapted.is_decimal() => Basic::Tagged,
        _ => return None,
    })
}

pub(super) struct Shapes {
    pub(super) schema: Schema,
    known: HashMap<&'static Type, ShapeId>,
    filter: Filter,
}

impl Shapes {
    pub(super) fn new(filter: Filter) -> Self {
        Self { schema: Schema::default(), known: HashMap::default(), filter }
    }

    pub(super) fn of(&mut self, ty: &'static Type, strings: &mut Interner) -> ShapeId {
        match ty.kind() {
            Kind::Box(inner) => return self.of(inner, strings),
            Kind::Adapted(adapted) if !adapted.is_decimal() => {
                return self.of(adapted.repr(), strings);
            }
            _ => {}
        }
        if let Some(id) = basic_of(ty).map(Basic::id).or_else(|| self.known.get(ty).copied()) {
            return id;
        }
        let id = self.schema.declare();
        self.known.insert(ty, id);
        let shape = match ty.kind() {
            Kind::Option(option) => Shape::Option(self.of(option.inner(), strings)),
            Kind::Array(array) => {
                Shape::Array(self.of(array.element(), strings), array.length() as u32)
            }
            Kind::Tuple(parts) => {
                Shape::Tuple(parts.iter().map(|it| self.of(it.ty(), strings)).collect())
            }
            Kind::List(list) => Shape::List(self.of(list.element(), strings)),
            Kind::Set(set) => Shape::List(self.of(set.element(), strings)),
            Kind::InstancedStructContainer => Shape::List(Basic::Instanced.id()),
            Kind::Map(map) => {
                Shape::Map(self.of(map.key(), strings), self.of(map.value(), strings))
            }
            Kind::Struct(body) => self.structure(body, strings),
            Kind::Enum(body) => {
                let variant =
                    |it: &'static Variant| (strings.intern(it.name()), self.payload(it, strings));
                Shape::Enum(body.variants().iter().map(variant).collect())
            }
            _ => unreachable!("every other kind has a built-in shape"),
        };
        self.schema.define(id, shape);
        id
    }

    fn record<'p>(
        &mut self,
        path: &str,
        properties: impl Iterator<Item = &'p Property>,
        strings: &mut Interner,
    ) -> StructShape {
        let name = strings.intern(path);
        let field = |it: &Property| (strings.intern(it.name()), self.of(it.ty(), strings));
        StructShape { name, versions: Vec::new(), fields: properties.map(field).collect() }
    }

    fn structure(&mut self, body: &'static Struct, strings: &mut Interner) -> Shape {
        let layout = Layout::of(body);
        let properties = layout.fields(self.filter).iter().map(|field| field.property);
        let shape = self.record(&body.path(), properties, strings);
        let versions =
            layout.levels.iter().map(|level| (strings.intern(&level.key), level.version));
        Shape::Struct(StructShape { versions: versions.collect(), ..shape })
    }

    fn payload(&mut self, variant: &Variant, strings: &mut Interner) -> Option<ShapeId> {
        let (fields, filter) = (variant.fields().iter(), self.filter);
        let shape = match Payload::of(variant) {
            Payload::None => return None,
            Payload::Single => return Some(self.of(variant.fields()[0].ty(), strings)),
            Payload::Tuple => {
                Shape::Tuple(fields.map(|field| self.of(field.ty(), strings)).collect())
            }
            Payload::Named => {
                Shape::Struct(self.record("", fields.filter(|it| filter.allows(it)), strings))
            }
        };
        let id = self.schema.declare();
        self.schema.define(id, shape);
        Some(id)
    }
}
