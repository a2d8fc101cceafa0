//! Writes the document model in binary, for values that no one shape describes.

use foldhash::HashMap;

use super::schema::link;
use crate::reflect::codec::wire::{put_str, put_uint, zigzag};
use crate::serial::sink::Sink;
use crate::serial::strings::{Interner, StrId};

/// The byte in front of each tagged value.
pub(super) mod tag {
    /// Closes a list. A record is closed by a key of zero.
    pub(crate) const END: u8 = 0;
    pub(crate) const NULL: u8 = 1;
    pub(crate) const FALSE: u8 = 2;
    pub(crate) const TRUE: u8 = 3;
    pub(crate) const INT: u8 = 4;
    pub(crate) const UINT: u8 = 5;
    pub(crate) const F32: u8 = 6;
    pub(crate) const F64: u8 = 7;
    pub(crate) const NUMBER: u8 = 8;
    pub(crate) const STRING: u8 = 9;
    pub(crate) const LIST: u8 = 10;
    pub(crate) const RECORD: u8 = 11;
    pub(crate) const REFERENCE: u8 = 12;
}

/// A binary file as it is being written.
#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) bytes: Vec<u8>,
    pub(crate) strings: Interner,
    pub(crate) imports: Vec<StrId>,
    import_places: HashMap<u32, u32>,
}

impl Output {
    pub(crate) fn new() -> Self {
        Self {
            bytes: super::frame::start(),
            strings: Interner::default(),
            imports: Vec::new(),
            import_places: HashMap::default(),
        }
    }

    #[inline]
    pub(crate) fn put_link(&mut self, kind: u64, index: u32) {
        put_uint(&mut self.bytes, u64::from(index) << 2 | kind);
    }

    pub(crate) fn put_import(&mut self, path: &str) {
        let path = self.strings.intern(path);
        let place = *self.import_places.entry(path.0).or_insert_with(|| {
            self.imports.push(path);
            self.imports.len() as u32 - 1
        });
        self.put_link(link::IMPORT, place);
    }
}

impl Sink for Output {
    fn written(&self) -> usize {
        self.bytes.len()
    }

    fn reserve(&mut self, more: usize) {
        self.bytes.reserve(more);
    }

    fn null(&mut self) {
        self.bytes.push(tag::NULL);
    }

    fn bool(&mut self, value: bool) {
        self.bytes.push(if value { tag::TRUE } else { tag::FALSE });
    }

    fn int(&mut self, value: i64) {
        self.bytes.push(tag::INT);
        put_uint(&mut self.bytes, zigzag(value));
    }

    fn uint(&mut self, value: u64) {
        self.bytes.push(tag::UINT);
        put_uint(&mut self.bytes, value);
    }

    fn f32(&mut self, value: f32) {
        self.bytes.push(tag::F32);
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    fn f64(&mut self, value: f64) {
        self.bytes.push(tag::F64);
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    fn number(&mut self, text: &str) {
        self.bytes.push(tag::NUMBER);
        put_str(&mut self.bytes, text);
    }

    fn str(&mut self, text: &str) {
        self.bytes.push(tag::STRING);
        put_str(&mut self.bytes, text);
    }

    fn object(&mut self, index: u32) {
        self.bytes.push(tag::REFERENCE);
        self.put_link(link::OBJECT, index);
    }

    fn import(&mut self, path: &str) {
        self.bytes.push(tag::REFERENCE);
        self.put_import(path);
    }

    fn begin_list(&mut self) {
        self.bytes.push(tag::LIST);
    }

    fn item(&mut self) {}

    fn end_list(&mut self) {
        self.bytes.push(tag::END);
    }

    fn begin_record(&mut self) {
        self.bytes.push(tag::RECORD);
    }

    fn key(&mut self, key: &str) {
        let key = self.strings.intern(key);
        put_uint(&mut self.bytes, u64::from(key.0) + 1);
    }

    fn end_record(&mut self) {
        put_uint(&mut self.bytes, 0);
    }
}
