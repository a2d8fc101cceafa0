//! Reads binary values with no Rust type, by the file's own schema.

use std::borrow::Cow;
use std::ops::Range;

use super::schema::{Basic, Schema, Shape, ShapeId, StructShape, link};
use super::tagged::tag;
use crate::error::{Error, Result};
use crate::reflect::codec::wire::{Cursor, WireError};
use crate::serial::fault;
use crate::serial::limits::Budget;
use crate::serial::node::{Fields, Node, escape_key, is_number, key};
use crate::serial::strings::StrId;
use crate::serial::table::Table;

/// In place of the shape of a payload: a tagged value follows, as its writer did not know its type.
const UNSHAPED_PAYLOAD: u64 = Basic::Instanced as u64;

/// A place in the values of a binary file.
pub(crate) struct Decoder<'a> {
    file: &'a [u8],
    pub(super) table: &'a Table,
    pub(super) schema: &'a Schema,
    pub(super) cursor: Cursor<'a>,
    /// How many bytes of the file follow the value that is being read.
    after: usize,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(file: &'a [u8], table: &'a Table, schema: &'a Schema) -> Self {
        Self { file, table, schema, cursor: Cursor::new(&file[..0]), after: 0 }
    }

    pub(crate) fn seek(&mut self, span: Range<usize>) {
        // The cursor may see past the span, since numbers are fastest with eight bytes in sight.
        (self.cursor, self.after) =
            (Cursor::new(&self.file[span.start..]), self.file.len() - span.end);
    }

    /// Checks that the value just read filled its span.
    #[inline]
    pub(crate) fn finish(&self, budget: &Budget) -> Result<()> {
        if self.cursor.remaining() == self.after {
            Ok(())
        } else {
            Err(self.fault(WireError::Invalid, budget))
        }
    }

    pub(super) fn offset(&self) -> usize {
        self.cursor.offset_in(self.file)
    }

    #[cold]
    pub(super) fn fault(&self, error: WireError, budget: &Budget) -> Error {
        fault::wire(error, self.offset(), budget)
    }

    /// Runs `read`, and gives its failure a position.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get<T>(
        &mut self,
        budget: &Budget,
        read: impl FnOnce(&mut Self) -> Result<T, WireError>,
    ) -> Result<T> {
        read(self).map_err(|error| self.fault(error, budget))
    }

    pub(super) fn count(&mut self, budget: &Budget) -> Result<usize> {
        self.get(budget, |this| this.cursor.count())
    }

    pub(super) fn flag(&mut self, budget: &Budget) -> Result<bool> {
        self.get(budget, |this| this.cursor.bool())
    }

    /// The byte that stands for a value with no parts, so that no value is free.
    pub(super) fn filler(&mut self, budget: &Budget) -> Result<()> {
        self.get(budget, |this| match this.cursor.byte()? {
            0 => Ok(()),
            _ => Err(WireError::Invalid),
        })
    }

    pub(super) fn string_id(&mut self) -> Result<StrId, WireError> {
        self.table.strings.id(self.cursor.uint()?).ok_or(WireError::Invalid)
    }

    /// Takes the next reference if it is to an object of the file.
    #[inline]
    pub(super) fn object(&mut self) -> Option<usize> {
        let mut ahead = self.cursor;
        let code = ahead.uint_as::<usize>().ok().filter(|code| *code as u64 & 3 == link::OBJECT)?;
        self.cursor = ahead;
        Some(code >> 2)
    }

    fn reference(&mut self) -> Result<Node<'a>, WireError> {
        let (table, code) = (self.table, self.cursor.uint()?);
        let index = u32::try_from(code >> 2).map_err(|_| WireError::Invalid)?;
        let text = |id: StrId| Cow::Borrowed(&table.strings[id]);
        match code & 3 {
            link::OBJECT => ((index as usize) < table.objects.len()).then_some(Node::Object(index)),
            link::IMPORT => table.imports.get(index as usize).map(|&id| Node::Import(text(id))),
            link::PATH => table.strings.id(index.into()).map(|id| Node::Str(text(id))),
            _ => (index == 0).then_some(Node::Null),
        }
        .ok_or(WireError::Invalid)
    }

    /// The shape of an instanced struct's payload, or `None` for an empty one.
    pub(super) fn payload_shape(
        &mut self,
    ) -> Result<Option<(ShapeId, &'a StructShape)>, WireError> {
        let schema = self.schema;
        match self.cursor.uint()? {
            0 | UNSHAPED_PAYLOAD => Ok(None),
            code => match (schema.id(code)?, &schema[schema.id(code)?]) {
                (id, Shape::Struct(shape)) => Ok(Some((id, shape))),
                _ => Err(WireError::Invalid),
            },
        }
    }

    #[inline]
    fn scalar(&mut self, basic: Basic) -> Result<Node<'a>, WireError> {
        let cursor = &mut self.cursor;
        Ok(match basic {
            Basic::Bool => Node::Bool(cursor.bool()?),
            Basic::Char => Node::Str(cursor.char()?.to_string().into()),
            Basic::U8 => Node::UInt(cursor.byte()?.into()),
            Basic::I8 => Node::Int((cursor.byte()? as i8).into()),
            Basic::U16 => Node::UInt(cursor.uint_as::<u16>()?.into()),
            Basic::I16 => Node::Int(cursor.int_as::<i16>()?.into()),
            Basic::U32 => Node::UInt(cursor.uint_as::<u32>()?.into()),
            Basic::I32 => Node::Int(cursor.int_as::<i32>()?.into()),
            Basic::U64 => Node::UInt(cursor.uint()?),
            Basic::I64 => Node::Int(cursor.int()?),
            Basic::U128 => Node::Number(cursor.u128()?.to_string().into()),
            Basic::I128 => Node::Number(cursor.i128()?.to_string().into()),
            Basic::F32 => Node::F32(cursor.f32()?),
            Basic::F64 => Node::F64(cursor.f64()?),
            Basic::String => Node::Str(cursor.str()?.into()),
            Basic::Name => Node::Str(self.table.strings[self.string_id()?].into()),
            Basic::Reference => self.reference()?,
            Basic::Tagged | Basic::Instanced => return Err(WireError::Invalid),
        })
    }

    fn tagged_scalar(&mut self, tag: u8) -> Result<Node<'a>, WireError> {
        match tag {
            tag::NULL => Ok(Node::Null),
            tag::FALSE | tag::TRUE => Ok(Node::Bool(tag == tag::TRUE)),
            tag::INT => self.scalar(Basic::I64),
            tag::UINT => self.scalar(Basic::U64),
            tag::F32 => self.scalar(Basic::F32),
            tag::F64 => self.scalar(Basic::F64),
            tag::STRING => self.scalar(Basic::String),
            tag::REFERENCE => self.reference(),
            tag::NUMBER => match self.cursor.str()? {
                text if is_number(text) => Ok(Node::Number(text.into())),
                _ => Err(WireError::Invalid),
            },
            _ => Err(WireError::Invalid),
        }
    }

    /// Accounts for a value that is about to be put in a tree.
    ///
    /// Text counts at each use, though it is borrowed, because whoever reads the tree copies it.
    fn charge(node: Result<Node<'a>>, budget: &mut Budget) -> Result<Node<'a>> {
        if let Ok(Node::Str(text) | Node::Import(text)) = &node {
            budget.allocate(1, text.len())?;
        }
        node
    }

    fn key(&self, id: StrId, budget: &mut Budget) -> Result<Cow<'a, str>> {
        let text = &self.table.strings[id];
        budget.allocate(1, text.len() + size_of::<(Cow<'_, str>, Node<'_>)>())?;
        Ok(text.into())
    }

    /// Passes over a value.
    #[inline]
    pub(super) fn skip(&mut self, shape: ShapeId, depth: usize, budget: &mut Budget) -> Result<()> {
        match self.schema.extent(shape) {
            Some(extent) => self.get(budget, |this| this.cursor.skip(extent)),
            None => self.skip_parts(shape, depth, budget),
        }
    }

    fn skip_parts(&mut self, shape: ShapeId, depth: usize, budget: &mut Budget) -> Result<()> {
        let inner = budget.limits.deeper(depth);
        match &self.schema[shape] {
            Shape::List(item) => {
                let inner = inner?;
                (0..self.count(budget)?).try_for_each(|_| self.skip(*item, inner, budget))
            }
            Shape::Struct(shape) if !shape.fields.is_empty() => {
                let inner = inner?;
                shape.fields.iter().try_for_each(|(_, field)| self.skip(*field, inner, budget))
            }
            _ => self.node(shape, depth, budget).map(drop),
        }
    }

    /// Reads a value of `shape` that is nested `depth` deep.
    pub(crate) fn node(
        &mut self,
        shape: ShapeId,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Node<'a>> {
        match &self.schema[shape] {
            Shape::Basic(Basic::Tagged) => self.tagged(depth, budget),
            Shape::Basic(Basic::Instanced) => self.instanced(depth, budget),
            Shape::Basic(basic) => {
                Self::charge(self.get(budget, |this| this.scalar(*basic)), budget)
            }
            Shape::Option(inner) => self.option(*inner, depth, budget),
            Shape::List(item) => self.list(None, &|_| *item, depth, budget),
            Shape::Array(item, length) => {
                self.list(Some(*length as usize), &|_| *item, depth, budget)
            }
            Shape::Tuple(items) => self.list(Some(items.len()), &|at| items[at], depth, budget),
            Shape::Map(key, value) => self.map(*key, *value, depth, budget),
            Shape::Struct(shape) => self.record(shape, Vec::new(), depth, budget),
            Shape::Enum(variants) => self.variant(variants, depth, budget),
        }
    }

    fn option(&mut self, inner: ShapeId, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        if !self.flag(budget)? {
            return Ok(Node::Null);
        }
        budget.allocate(1, size_of::<Node<'_>>())?;
        self.node(inner, budget.limits.deeper(depth)?, budget).map(Node::into_some)
    }

    fn list(
        &mut self,
        fixed: Option<usize>,
        shape_at: &dyn Fn(usize) -> ShapeId,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Node<'a>> {
        let inner = budget.limits.deeper(depth)?;
        if fixed == Some(0) {
            self.filler(budget)?;
        }
        let length = fixed.map_or_else(|| self.count(budget), Ok)?;
        let mut items = Vec::new();
        for at in 0..length {
            budget.allocate(1, size_of::<Node<'_>>())?;
            items.push(self.node(shape_at(at), inner, budget)?);
        }
        Ok(Node::List(items))
    }

    fn map(
        &mut self,
        key: ShapeId,
        value: ShapeId,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Node<'a>> {
        let inner = budget.limits.deeper(budget.limits.deeper(depth)?)?;
        let mut pairs = Vec::new();
        for _ in 0..self.count(budget)? {
            budget.allocate(3, size_of::<Node<'_>>())?;
            pairs.push([self.node(key, inner, budget)?, self.node(value, inner, budget)?]);
        }
        Ok(if self.schema.is_text_key(key) {
            Node::Record(pairs.into_iter().map(|[key, value]| (key_text(key), value)).collect())
        } else {
            Node::List(pairs.into_iter().map(|pair| Node::List(pair.into())).collect())
        })
    }

    /// Reads a struct's fields into a record that starts with `fields`.
    pub(super) fn record(
        &mut self,
        shape: &StructShape,
        mut fields: Fields<'a>,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Node<'a>> {
        let inner = budget.limits.deeper(depth)?;
        if shape.fields.is_empty() {
            self.filler(budget)?;
        }
        for &(key, version) in &shape.versions {
            fields.push((self.key(key, budget)?, Node::UInt(version.into())));
        }
        for &(name, field) in &shape.fields {
            fields.push((self.key(name, budget)?, self.node(field, inner, budget)?));
        }
        Ok(Node::Record(fields))
    }

    fn instanced(&mut self, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        let mut start = self.cursor;
        let Some((_, shape)) = self.get(budget, Self::payload_shape)? else {
            let is_unshaped = start.uint().is_ok_and(|code| code == UNSHAPED_PAYLOAD);
            return if is_unshaped { self.tagged(depth, budget) } else { Ok(Node::Null) };
        };
        let tag = vec![(key::TYPE.into(), Node::Str(self.key(shape.name, budget)?))];
        self.record(shape, tag, depth, budget)
    }

    fn variant(
        &mut self,
        variants: &[(StrId, Option<ShapeId>)],
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Node<'a>> {
        let &(name, payload) = self.get(budget, |this| {
            variants.get(this.cursor.uint_as::<usize>()?).ok_or(WireError::Invalid)
        })?;
        let name = self.key(name, budget)?;
        Ok(match payload {
            None => Node::Str(name),
            Some(shape) => {
                Node::single(name, self.node(shape, budget.limits.deeper(depth)?, budget)?)
            }
        })
    }

    fn tagged(&mut self, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        match self.get(budget, |this| this.cursor.byte())? {
            tag::LIST => self.tagged_list(budget.limits.deeper(depth)?, budget),
            tag::RECORD => self.tagged_record(budget.limits.deeper(depth)?, budget),
            tag => Self::charge(self.get(budget, |this| this.tagged_scalar(tag)), budget),
        }
    }

    fn tagged_list(&mut self, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        let mut items = Vec::new();
        while { self.cursor }.byte() != Ok(tag::END) {
            budget.allocate(1, size_of::<Node<'_>>())?;
            items.push(self.tagged(depth, budget)?);
        }
        self.filler(budget).map(|()| Node::List(items))
    }

    fn tagged_record(&mut self, depth: usize, budget: &mut Budget) -> Result<Node<'a>> {
        let next_key = |this: &mut Self| {
            let index = this.cursor.uint()?.checked_sub(1);
            index.map(|index| this.table.strings.id(index).ok_or(WireError::Invalid)).transpose()
        };
        let mut fields = Vec::new();
        while let Some(key) = self.get(budget, next_key)? {
            fields.push((self.key(key, budget)?, self.tagged(depth, budget)?));
        }
        Ok(Node::Record(fields))
    }
}

fn key_text(key: Node<'_>) -> Cow<'_, str> {
    match key {
        Node::Str(text) | Node::Number(text) => escape_key(text),
        Node::Int(number) => number.to_string().into(),
        Node::UInt(number) => number.to_string().into(),
        _ => unreachable!("a text key's shape gives a string or an integer"),
    }
}
