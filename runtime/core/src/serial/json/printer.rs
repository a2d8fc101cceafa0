//! Writes JSON text: one value a line, indented with tabs.

use super::float::Float;
use super::template::Templates;
use crate::reflect::ValueRef;
use crate::reflect::codec::append;
use crate::serial::layout::Filter;
use crate::serial::node::key;
use crate::serial::sink::Sink;

/// What comes between two values, at any usual depth.
const BREAK: &str = ",\n\t\t\t\t\t\t\t\t\t\t\t\t\t\t";

pub(crate) struct Printer<'a> {
    pub(super) out: String,
    /// The label of each object of the file.
    labels: &'a [String],
    pub(super) depth: usize,
    /// The innermost list or record has nothing in it yet.
    pub(super) empty: bool,
    pub(super) templates: Templates,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(labels: &'a [String]) -> Self {
        Self {
            out: String::with_capacity(256),
            labels,
            depth: 0,
            empty: true,
            templates: Templates::default(),
        }
    }

    pub(crate) fn finish(self) -> String {
        self.out
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new_line(&mut self, comma: bool) {
        let end = self.depth + 2;
        append(&mut self.out, &BREAK[usize::from(!comma)..end.min(BREAK.len())]);
        for _ in BREAK.len()..end {
            self.out.push('\t');
        }
    }

    #[inline]
    fn open(&mut self, bracket: char) {
        self.out.push(bracket);
        self.depth += 1;
        self.empty = true;
    }

    #[inline]
    fn close(&mut self, bracket: char) {
        self.depth -= 1;
        if !self.empty {
            self.new_line(false);
        }
        self.out.push(bracket);
        self.empty = false;
    }

    fn reference(&mut self, key: &str, target: &str) {
        self.out.push_str("{\"");
        self.out.push_str(key);
        self.out.push_str("\": ");
        self.str(target);
        self.out.push('}');
    }
}

/// Whether `text` can stand between quotes as it is.
#[inline]
pub(crate) fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |plain, byte| plain & (byte >= 0x20) & (byte != b'"') & (byte != b'\\'))
}

impl Sink for Printer<'_> {
    fn written(&self) -> usize {
        self.out.len()
    }

    fn reserve(&mut self, more: usize) {
        self.out.reserve(more);
    }

    fn whole(&mut self, value: ValueRef<'_>, filter: Filter, room: usize) -> bool {
        self.plain(value, filter, room)
    }

    fn null(&mut self) {
        self.out.push_str("null");
    }

    #[inline]
    fn bool(&mut self, value: bool) {
        append(&mut self.out, if value { "true" } else { "false" });
    }

    #[inline]
    fn int(&mut self, value: i64) {
        append(&mut self.out, itoa::Buffer::new().format(value));
    }

    #[inline]
    fn uint(&mut self, value: u64) {
        append(&mut self.out, itoa::Buffer::new().format(value));
    }

    #[inline]
    fn f32(&mut self, value: f32) {
        if value.is_finite() {
            append(&mut self.out, zmij::Buffer::new().format_finite(value));
        } else {
            self.str(&value.special_text());
        }
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        if value.is_finite() {
            append(&mut self.out, zmij::Buffer::new().format_finite(value));
        } else {
            self.str(&value.special_text());
        }
    }

    fn number(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    fn str(&mut self, text: &str) {
        if is_plain(text) {
            self.out.push('"');
            append(&mut self.out, text);
            self.out.push('"');
        } else {
            self.out.push_str(&serde_json::Value::from(text).to_string());
        }
    }

    fn object(&mut self, index: u32) {
        let labels = self.labels;
        self.reference(key::REF, &labels[index as usize]);
    }

    fn import(&mut self, path: &str) {
        self.reference(key::IMPORT, path);
    }

    #[inline]
    fn begin_list(&mut self) {
        self.open('[');
    }

    #[inline]
    fn item(&mut self) {
        self.new_line(!self.empty);
        self.empty = false;
    }

    #[inline]
    fn end_list(&mut self) {
        self.close(']');
    }

    #[inline]
    fn begin_record(&mut self) {
        self.open('{');
    }

    fn key(&mut self, key: &str) {
        self.item();
        self.str(key);
        self.out.push_str(": ");
    }

    #[inline]
    fn end_record(&mut self) {
        self.close('}');
    }
}
