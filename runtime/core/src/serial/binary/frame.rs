//! The outside of a binary file: header, tables and checksum.

use std::ops::Range;

use super::schema::{Schema, ShapeId, counted};
use crate::error::Result;
use crate::heap::SubobjectKey;
use crate::reflect::codec::wire::{Cursor, WireError, put_count, put_str, put_uint, put_uints};
use crate::serial::fault;
use crate::serial::limits::Budget;
use crate::serial::strings::Strings;
use crate::serial::table::{Base, Detail, Entry, Omitted, Sort, Table};

/// The high bit and the line ends show up a transfer that took the file for text.
pub(crate) const MAGIC: &[u8; 8] = b"\x89UOB\r\n\x1a\n";
const VERSION: u16 = 2;
const LENGTH_AT: usize = 8;
const VERSION_AT: usize = 16;
const FLAGS_AT: usize = 18;
const TABLES_AT: usize = 20;
const HEADER: usize = 28;
const CHECKSUM: usize = 4;

/// Where the values of a binary file are, and their shapes.
#[derive(Debug)]
pub(crate) struct Index {
    pub(crate) schema: Schema,
    pub(crate) root_shape: ShapeId,
    /// The shape of the values of each of the table's sorts.
    pub(crate) sort_shapes: Vec<ShapeId>,
    /// Where the root value ends, then each object's values.
    pub(crate) ends: Vec<usize>,
}

impl Index {
    /// The bytes and shape of the root value for `None`, and otherwise of one object's values.
    #[inline]
    pub(crate) fn locate(&self, table: &Table, object: Option<usize>) -> (Range<usize>, ShapeId) {
        match object {
            None => (self.root_span(), self.root_shape),
            Some(at) => (self.object_span(at), self.sort_shapes[table.objects[at].sort as usize]),
        }
    }

    fn root_span(&self) -> Range<usize> {
        HEADER..self.ends[0]
    }

    fn object_span(&self, object: usize) -> Range<usize> {
        self.ends[object]..self.ends[object + 1]
    }
}

/// A buffer with room for the header, ready for the root value.
pub(crate) fn start() -> Vec<u8> {
    let mut out = Vec::with_capacity(256);
    out.extend_from_slice(MAGIC);
    out.resize(HEADER, 0);
    out
}

/// Adds the tables and the checksum, and fills in the header.
pub(crate) fn finish(mut out: Vec<u8>, table: &Table, index: &Index) -> Vec<u8> {
    let tables_at = out.len() as u64;
    let optional = |number: Option<u32>| number.map_or(0, |number| u64::from(number) + 1);
    put_count(&mut out, table.strings.len());
    table.strings.iter().for_each(|text| put_str(&mut out, text));
    index.schema.write(&mut out);
    put_count(&mut out, table.imports.len());
    table.imports.iter().for_each(|path| put_uint(&mut out, path.0.into()));
    put_count(&mut out, table.sorts.len());
    for (sort, shape) in table.sorts.iter().zip(&index.sort_shapes) {
        put_uint(&mut out, sort.class.0.into());
        put_uint(&mut out, optional(sort.template.map(|path| path.0)));
        put_uint(&mut out, shape.0.into());
    }
    put_uint(&mut out, index.root_shape.0.into());
    put_count(&mut out, index.root_span().len());
    put_count(&mut out, table.objects.len());
    out.reserve(table.objects.len() * 4 + CHECKSUM);
    for (entry, ends) in table.objects.iter().zip(index.ends.windows(2)) {
        let (name, length) = (entry.name.map(|name| name.0), ends[1] - ends[0]);
        put_uints(
            &mut out,
            [entry.sort.into(), optional(name), optional(entry.outer), length as u64],
        );
    }
    put_count(&mut out, table.details.len());
    table.details.iter().for_each(|detail| put_detail(&mut out, detail));
    out[VERSION_AT..FLAGS_AT].copy_from_slice(&VERSION.to_le_bytes());
    out[FLAGS_AT] = table.omitted.bits();
    out[TABLES_AT..HEADER].copy_from_slice(&tables_at.to_le_bytes());
    let length = (out.len() + CHECKSUM) as u64;
    out[LENGTH_AT..VERSION_AT].copy_from_slice(&length.to_le_bytes());
    let checksum = crc32fast::hash(&out);
    out.extend_from_slice(&checksum.to_le_bytes());
    out
}

/// The flags of a detail. The bits above them give the kind of its base.
const HAS_KEY: u64 = 1;
const IS_TEMPLATE: u64 = 2;
const OWN_CLASS: u64 = 4;
const BASE_SHIFT: u32 = 3;

fn put_detail(out: &mut Vec<u8>, detail: &Detail) {
    let (kind, index) = match detail.base {
        None => (0, None),
        Some(Base::Class) => (1, None),
        Some(Base::Outer) => (2, None),
        Some(Base::Import(path)) => (3, Some(path.0)),
        Some(Base::Object(object)) => (4, Some(object)),
    };
    let flags = [
        (detail.key.is_some(), HAS_KEY),
        (detail.is_template, IS_TEMPLATE),
        (detail.own_class, OWN_CLASS),
    ];
    put_uint(out, flags.iter().filter(|it| it.0).fold(kind << BASE_SHIFT, |all, it| all | it.1));
    detail.key.into_iter().for_each(|key| out.extend_from_slice(&key.to_bits().to_le_bytes()));
    index.into_iter().for_each(|index| put_uint(out, index.into()));
}

fn read_detail(
    cursor: &mut Cursor<'_>,
    strings: &Strings,
    objects: usize,
) -> Result<Detail, WireError> {
    let flags = cursor.uint()?;
    let key = (flags & HAS_KEY != 0).then(|| cursor.array()).transpose()?;
    let key = key.map(u64::from_le_bytes).map(SubobjectKey::from_bits);
    let base = match flags >> BASE_SHIFT {
        0 => None,
        1 => Some(Base::Class),
        2 => Some(Base::Outer),
        3 => Some(Base::Import(strings.id(cursor.uint()?).ok_or(WireError::Invalid)?)),
        4 => match cursor.uint_as::<u32>()? {
            object if (object as usize) < objects => Some(Base::Object(object)),
            _ => return Err(WireError::Invalid),
        },
        _ => return Err(WireError::Invalid),
    };
    let (is_template, own_class) = (flags & IS_TEMPLATE != 0, flags & OWN_CLASS != 0);
    Ok(Detail { key, base, is_template, own_class, order: None })
}

fn number_at(file: &[u8], place: Range<usize>) -> u64 {
    file[place].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Checks the parts that every version of the format has, and returns what the checksum covers.
fn verify(file: &[u8]) -> Result<&[u8]> {
    let size = file.len();
    if !MAGIC.starts_with(&file[..size.min(MAGIC.len())]) {
        return Err(fault::damaged(if file.starts_with(&MAGIC[..4]) {
            "its line ends were changed, as by a copy in text mode"
        } else {
            "it does not start as a binary `uobject` file does"
        }));
    }
    if size == 0 {
        return Err(fault::damaged("it is empty"));
    }
    if size < HEADER + CHECKSUM {
        return Err(fault::damaged(format_args!("it is cut short, at {size} bytes")));
    }
    let stated = number_at(file, LENGTH_AT..VERSION_AT);
    if stated != size as u64 {
        let how = if stated > size as u64 { "is cut short" } else { "runs on" };
        return Err(fault::damaged(format_args!("it {how}: {size} bytes, not {stated}")));
    }
    let covered = &file[..size - CHECKSUM];
    if u64::from(crc32fast::hash(covered)) != number_at(file, covered.len()..size) {
        return Err(fault::damaged("its checksum does not match"));
    }
    Ok(covered)
}

/// Verifies a file and reads its tables.
pub(crate) fn open(file: &[u8], budget: &mut Budget) -> Result<(Table, Index)> {
    let covered = verify(file)?;
    let version = number_at(file, VERSION_AT..FLAGS_AT);
    if version > VERSION.into() {
        return Err(fault::newer_version("the binary format", version, VERSION.into()));
    }
    let flags = u8::try_from(number_at(file, FLAGS_AT..TABLES_AT)).ok();
    let tables_at = usize::try_from(number_at(file, TABLES_AT..HEADER)).unwrap_or(usize::MAX);
    let (Some(omitted), Some(tables), HEADER.., 1..) =
        (flags.and_then(Omitted::from_bits), covered.get(tables_at..), tables_at, version)
    else {
        return Err(fault::damaged("its header is not valid"));
    };
    // No byte of the tables becomes more than this many in memory.
    budget.allocate(tables.len(), 32)?;
    let mut cursor = Cursor::new(tables);
    let read = read_tables(&mut cursor, tables_at, omitted, version);
    let (table, index) =
        read.map_err(|error| fault::wire(error, cursor.offset_in(file), budget))?;
    // One long string may be used many times, and is worked on at each.
    for sort in &table.sorts {
        budget.allocate(1, table.strings[sort.class].len())?;
    }
    for entry in &table.objects {
        budget.allocate(1, entry.name.map_or(0, |name| table.strings[name].len()))?;
    }
    for path in table.needs() {
        budget.allocate(1, path.len())?;
    }
    Ok((table, index))
}

fn read_tables(
    cursor: &mut Cursor<'_>,
    data_end: usize,
    omitted: Omitted,
    version: u64,
) -> Result<(Table, Index), WireError> {
    let mut strings = Strings::default();
    for _ in 0..cursor.count()? {
        strings.push(cursor.str()?);
    }
    let schema = Schema::read(cursor, &strings)?;
    let text = |number: u64| strings.id(number).ok_or(WireError::Invalid);
    let optional_text = |number: u64| number.checked_sub(1).map(text).transpose();
    let imports = counted(cursor, |cursor| text(cursor.uint()?))?;
    let mut sort_shapes = Vec::new();
    let sorts = counted(cursor, |cursor| {
        let sort = Sort { class: text(cursor.uint()?)?, template: optional_text(cursor.uint()?)? };
        sort_shapes.push(schema.id(cursor.uint()?)?);
        Ok(sort)
    })?;
    let root_shape = schema.id(cursor.uint()?)?;
    let mut end = HEADER.saturating_add(cursor.uint_as()?);
    let count = cursor.count()?;
    let mut ends = Vec::with_capacity(count + 1);
    let mut objects = Vec::with_capacity(count);
    ends.push(end);
    for _ in 0..count {
        let entry = Entry {
            sort: cursor.uint_as()?,
            name: optional_text(cursor.uint()?)?,
            outer: cursor.uint_as::<u32>()?.checked_sub(1),
        };
        if entry.sort as usize >= sorts.len() || entry.outer.is_some_and(|at| at as usize >= count)
        {
            return Err(WireError::Invalid);
        }
        objects.push(entry);
        end = end.saturating_add(cursor.uint_as()?);
        ends.push(end);
    }
    let stated = if version > 1 { cursor.count()? } else { 0 };
    if stated != 0 && stated != count {
        return Err(WireError::Invalid);
    }
    let mut details = Vec::with_capacity(stated);
    for _ in 0..stated {
        details.push(read_detail(cursor, &strings, count)?);
    }
    if end != data_end || cursor.remaining() != 0 {
        return Err(WireError::Invalid);
    }
    let table = Table { strings, imports, sorts, objects, details, omitted };
    Ok((table, Index { schema, root_shape, sort_shapes, ends }))
}
