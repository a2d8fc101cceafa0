//! A checked file, before any Rust type or heap is involved.

use std::borrow::Cow;
use std::fmt;

use super::binary::{self, Basic, Decoder, Output, Schema};
use super::json::{self, Scanner};
use super::limits::{Budget, Limits};
use super::node::Node;
use super::stage::{Bodies, Document};
use super::strings::StrId;
use super::table::{Base, Detail, Entry, Sort, Table};
use super::{Format, decode_text};

use crate::error::{Error, ErrorKind, Result};

/// A binary or JSON file whose frame, checksum and tables have been read and checked.
///
/// It needs no heap and no Rust types, so any thread can make one, and any tool can convert it.
///
/// ```
/// use uobject::serial::{Archive, Format, Limits};
///
/// let bytes = uobject::to_bytes(&(7u8, "seven".to_owned()))?;
/// let json = Archive::parse(&bytes, Limits::new())?.convert(Format::Json)?;
/// assert_eq!(json, b"[\n\t7,\n\t\"seven\"\n]");
/// # uobject::Result::<()>::Ok(())
/// ```
pub struct Archive<'a> {
    table: Table,
    content: Content<'a>,
    limits: Limits,
}

enum Content<'a> {
    Binary(Cow<'a, [u8]>, binary::Index),
    Json(Cow<'a, str>, json::Index),
}

fn needs_types() -> Error {
    let message = "this works on binary and JSON files; object text can only be read and written \
                   with its Rust types, through a heap";
    Error::new(ErrorKind::Unsupported, message)
}

impl<'a> Archive<'a> {
    /// Checks a file, borrowed or owned, and reads its tables.
    ///
    /// # Errors
    ///
    /// If the file is damaged, too large, from a newer version of its format, or object text.
    pub fn parse(bytes: impl Into<Cow<'a, [u8]>>, limits: Limits) -> Result<Self> {
        Self::open(bytes.into(), limits)
    }

    fn open(bytes: Cow<'a, [u8]>, limits: Limits) -> Result<Self> {
        match Format::detect(&bytes) {
            Format::Binary => {
                limits.check_size(bytes.len())?;
                let (table, index) = binary::open(&bytes, &mut Budget::new(limits))?;
                Ok(Self { table, content: Content::Binary(bytes, index), limits })
            }
            Format::Json => {
                let text = match bytes {
                    Cow::Borrowed(bytes) => decode_text(bytes, limits)?,
                    Cow::Owned(bytes) => decode_text(&bytes, limits)?.into_owned().into(),
                };
                Self::json(text, limits)
            }
            Format::Text => Err(needs_types()),
        }
    }

    pub(super) fn json(text: Cow<'a, str>, limits: Limits) -> Result<Self> {
        limits.check_size(text.len())?;
        let (table, index) = json::open(&text, &mut Budget::new(limits))?;
        Ok(Self { table, content: Content::Json(text, index), limits })
    }

    /// The format that the file is in.
    #[must_use]
    pub fn format(&self) -> Format {
        match self.content {
            Content::Binary(..) => Format::Binary,
            Content::Json(..) => Format::Json,
        }
    }

    #[cfg_attr(not(feature = "assets"), expect(dead_code))]
    pub(crate) fn is_delta(&self) -> bool {
        self.table.omitted.contains(super::table::Omitted::DELTA)
    }

    /// The path of each object in another package that the file needs: the targets of its strong
    /// references, then its templates.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.table.needs().into_iter()
    }

    /// The class path of each object in the file, starting with the root's.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = &str> {
        let table = &self.table;
        (0..table.objects.len()).map(|object| &table.strings[table.sort_of(object).class])
    }

    /// The root value for `None`, and otherwise one object's values.
    pub(crate) fn node(&self, object: Option<usize>, budget: &mut Budget) -> Result<Node<'_>> {
        match &self.content {
            Content::Binary(bytes, index) => {
                let mut decoder = Decoder::new(bytes, &self.table, &index.schema);
                let (span, shape) = index.locate(&self.table, object);
                decoder.seek(span);
                let node = decoder.node(shape, 0, budget)?;
                decoder.finish(budget).map(|()| node)
            }
            Content::Json(text, index) => {
                let Some(start) = object.map_or(Some(index.root), |at| index.objects[at]) else {
                    return Ok(Node::Record(Vec::new()));
                };
                let mut scanner = Scanner::new(text, start, Some(&index.labels));
                let node = scanner.node(0, budget)?;
                if index.bare { scanner.end().map(|()| node) } else { Ok(node) }
            }
        }
    }

    /// The keys of the root value for `None`, and otherwise of one object's values.
    pub(super) fn field_names(&self, object: Option<usize>) -> Result<Vec<String>> {
        let Node::Record(fields) = self.node(object, &mut Budget::new(self.limits))? else {
            return Ok(Vec::new());
        };
        Ok(fields.into_iter().map(|(name, _)| name.into_owned()).collect())
    }

    /// The same content in `format`, with nothing lost.
    ///
    /// JSON made this way is what saving as JSON would have given. JSON holds no schema, so binary
    /// made from it tags each value: it loads to the same result as a binary save, but is larger and
    /// slower to read.
    ///
    /// # Errors
    ///
    /// If a value is damaged or exceeds the limits, or `format` is [`Format::Text`].
    pub fn convert(&self, format: Format) -> Result<Vec<u8>> {
        let budget = &mut Budget::new(self.limits);
        self.table.outers_first()?;
        match (format, &self.content) {
            (Format::Text, _) => Err(needs_types()),
            (Format::Binary, Content::Binary(bytes, _)) => Ok(bytes.to_vec()),
            (Format::Binary, Content::Json(..)) => self.to_binary(budget),
            (Format::Json, _) => {
                // A label is printed at each reference, and a class path at each object.
                let longest = self.table.strings.iter().map(str::len).max().unwrap_or(0);
                budget.allocate(self.table.objects.len(), 64 + longest)?;
                let text =
                    json::write(&self.table, !self.table.imports.is_empty(), &mut |object, out| {
                        let node = self.node(object, budget)?;
                        budget.allocate(node.references(), longest)?;
                        node.emit(out);
                        Ok(())
                    });
                text.map(String::into_bytes)
            }
        }
    }

    fn to_binary(&self, budget: &mut Budget) -> Result<Vec<u8>> {
        let (from, mut out) = (&self.table, Output::new());
        let mut ends = Vec::with_capacity(from.objects.len() + 1);
        for place in 0..=from.objects.len() {
            self.node(place.checked_sub(1), budget)?.emit(&mut out);
            ends.push(out.bytes.len());
        }
        let mut text = |id: StrId| out.strings.intern(&from.strings[id]);
        let sort =
            |old: &Sort| Sort { class: text(old.class), template: old.template.map(&mut text) };
        let sorts: Vec<_> = from.sorts.iter().map(sort).collect();
        let entry = |old: &Entry| Entry { name: old.name.map(&mut text), ..*old };
        let objects = from.objects.iter().map(entry).collect();
        let detail = |old: &Detail| match old.base {
            Some(Base::Import(path)) => Detail { base: Some(Base::Import(text(path))), ..*old },
            _ => *old,
        };
        let details = from.details.iter().map(detail).collect();
        let tagged = Basic::Tagged.id();
        let sort_shapes = vec![tagged; sorts.len()];
        let index =
            binary::Index { schema: Schema::default(), root_shape: tagged, sort_shapes, ends };
        let (strings, imports) = (out.strings.strings, out.imports);
        let table = Table { strings, imports, sorts, objects, details, omitted: from.omitted };
        Ok(binary::finish(out.bytes, &table, &index))
    }
}

impl Document for Archive<'_> {
    fn table(&self) -> &Table {
        &self.table
    }

    fn root(&self) -> Result<Option<u32>> {
        let root = self.node(None, &mut Budget::new(self.limits))?;
        Ok(if let Node::Object(root) = root { Some(root) } else { None })
    }

    fn bodies(&self) -> Box<dyn Bodies + '_> {
        match &self.content {
            Content::Binary(bytes, index) => {
                Box::new(binary::Reader::new(bytes, &self.table, index))
            }
            Content::Json(text, index) => Box::new(json::Reader::new(text, index)),
        }
    }

    fn has_trees(&self) -> bool {
        true
    }

    fn tree(&self, object: usize, budget: &mut Budget) -> Result<Node<'_>> {
        let mut node = self.node(Some(object), budget)?;
        json::remove_dividers(&mut node);
        Ok(node)
    }

    fn as_archive(&self) -> Option<&Archive<'_>> {
        Some(self)
    }

    fn given(&self, object: usize) -> Result<Vec<String>> {
        self.field_names(Some(object))
    }
}

impl fmt::Debug for Archive<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects = self.table.objects.len();
        f.debug_struct("Archive")
            .field("format", &self.format())
            .field("objects", &objects)
            .finish()
    }
}
