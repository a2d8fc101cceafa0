//! The one writer of JSON text.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::scanner::ESCAPES;
use crate::reflect::codec::{Place, append};
use crate::reflect::{Kind, NumberKind, Type, ValueRef, View};
use crate::serial::float;
use crate::serial::layout::{Filter, Layout, is_plain};
use crate::serial::node::key;
use crate::serial::sink::Sink;

/// What comes between two values, at any usual depth.
const BREAK: &str = ",\n\t\t\t\t\t\t\t\t\t\t\t\t\t\t";

/// The white space between values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// One value a line, indented with tabs.
    Lines,
    /// A space after each comma and colon.
    Spaces,
    None,
}

pub(crate) struct Printer<'a> {
    pub(super) spacing: Spacing,
    out: String,
    /// The label of each object of the file.
    labels: &'a [String],
    depth: usize,
    /// The innermost list or record has nothing in it yet.
    empty: bool,
    templates: Templates,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(labels: &'a [String]) -> Self {
        Self {
            spacing: Spacing::Lines,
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

    pub(super) fn text(&self) -> &str {
        &self.out
    }

    /// Puts `{key: target}` in the place of a value that has been written.
    pub(super) fn replace_with_link(&mut self, span: Range<usize>, key: &str, target: &str) {
        let rest = self.out.split_off(span.end);
        self.out.truncate(span.start);
        self.reference(key, target);
        self.out.push_str(&rest);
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
        if !self.empty && self.spacing == Spacing::Lines {
            self.new_line(false);
        }
        self.out.push(bracket);
        self.empty = false;
    }

    fn escaped(&mut self, text: &str) {
        self.out.push('"');
        for letter in text.chars() {
            match letter {
                _ if let Some(&(_, code)) = ESCAPES.iter().find(|(it, _)| *it == letter) => {
                    self.out.extend(['\\', code])
                }
                ..' ' => self.out.push_str(&format!("\\u{:04x}", u32::from(letter))),
                _ => self.out.push(letter),
            }
        }
        self.out.push('"');
    }

    fn reference(&mut self, key: &str, target: &str) {
        self.out.push_str("{\"");
        self.out.push_str(key);
        self.out.push_str("\": ");
        self.str(target);
        self.out.push('}');
    }
}

impl Sink for Printer<'_> {
    fn written(&self) -> usize {
        self.out.len()
    }

    fn reserve(&mut self, more: usize) {
        self.out.reserve(more);
    }

    fn whole(&mut self, value: ValueRef<'_>, filter: Filter, levels_left: usize) -> bool {
        self.plain(value, filter, levels_left)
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
            self.str(&float::text(value.into()).unwrap_or_default());
        }
    }

    #[inline]
    fn f64(&mut self, value: f64) {
        if value.is_finite() {
            append(&mut self.out, zmij::Buffer::new().format_finite(value));
        } else {
            self.str(&float::text(value.into()).unwrap_or_default());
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
            self.escaped(text);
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
        match self.spacing {
            Spacing::Lines => self.new_line(!self.empty),
            _ if self.empty => {}
            Spacing::Spaces => self.out.push_str(", "),
            Spacing::None => self.out.push(','),
        }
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
        self.out.push(':');
        if self.spacing != Spacing::None {
            self.out.push(' ');
        }
    }

    #[inline]
    fn end_record(&mut self) {
        self.close('}');
    }
}

/// The quick way to print a struct of plain fields at one indentation: the text between its values is
/// made once, with the structs inside it flattened.
#[derive(Default)]
struct Template {
    /// Each field, with the text before it and the indentation of its line.
    fields: Vec<(String, Place, usize)>,
    end: String,
    /// How deep it nests.
    depth: usize,
}

/// By type and indentation; `None` for a struct that is not plain. One file has one filter.
#[derive(Default)]
struct Templates {
    all: HashMap<(usize, usize), Option<Rc<Template>>>,
    /// Neighbours tend to share a type.
    latest: ((usize, usize), Option<Rc<Template>>),
}

fn is_leaf(ty: &Type) -> bool {
    use NumberKind::{F32, F64, I32, I64, U8, U32, U64};
    match ty.kind() {
        Kind::Bool | Kind::String | Kind::Name => true,
        Kind::Number(kind) => matches!(kind, F32 | F64 | I32 | I64 | U8 | U32 | U64),
        Kind::Enum(body) => !body.has_payloads(),
        _ => false,
    }
}

fn is_list_of_leaves(ty: &Type) -> bool {
    match ty.kind() {
        Kind::List(list) => is_leaf(list.element()),
        Kind::Array(array) => is_leaf(array.element()),
        _ => false,
    }
}

impl Template {
    fn new(ty: &'static Type, filter: Filter, indentation: usize) -> Option<Self> {
        let (mut template, mut out) = (Self::default(), Printer::new(&[]));
        out.depth = indentation;
        template.add(Place::whole(ty), filter, &mut out)?;
        Some(Self { depth: template.depth - indentation, end: out.finish(), ..template })
    }

    fn add(&mut self, place: Place, filter: Filter, out: &mut Printer<'_>) -> Option<()> {
        let is_list = is_list_of_leaves(place.ty());
        if is_list || is_leaf(place.ty()) {
            self.depth = self.depth.max(out.depth + usize::from(is_list));
            self.fields.push((std::mem::take(&mut out.out), place, out.depth));
            return Some(());
        }
        let layout = Layout::of(place.ty().as_struct()?);
        out.begin_record();
        self.depth = self.depth.max(out.depth);
        for level in &layout.levels {
            out.key(&level.key);
            out.uint(level.version.into());
        }
        for field in layout.fields(filter) {
            out.key(field.property.name());
            self.add(place.part(field.index), filter, out)?;
        }
        out.end_record();
        Some(())
    }
}

#[inline]
fn exactly<T: 'static>(value: ValueRef<'_>) -> &T {
    value.downcast_ref().expect("the kind stands for this type")
}

impl Printer<'_> {
    /// Prints `value` if it is a leaf, or a plain struct that nests no more than `levels_left` deep.
    fn plain(&mut self, value: ValueRef<'_>, filter: Filter, levels_left: usize) -> bool {
        let ty = value.ty();
        if ty.as_struct().is_none() {
            return is_leaf(ty) && {
                self.leaf_or_list(value);
                true
            };
        }
        let Some(template) = self.template(ty, filter).filter(|it| it.depth <= levels_left) else {
            return false;
        };
        let outside = self.depth;
        for (before, place, indentation) in &template.fields {
            append(&mut self.out, before);
            self.depth = *indentation;
            self.leaf_or_list(place.of(value));
        }
        append(&mut self.out, &template.end);
        (self.depth, self.empty) = (outside, false);
        true
    }

    #[inline]
    fn template(&mut self, ty: &'static Type, filter: Filter) -> Option<Rc<Template>> {
        let (key, Templates { all, latest }) =
            ((std::ptr::from_ref(ty).addr(), self.depth), &mut self.templates);
        if latest.0 != key {
            let make = || Template::new(ty, filter, self.depth).map(Rc::new);
            *latest = (key, all.entry(key).or_insert_with(make).clone());
        }
        latest.1.clone()
    }

    /// The usual leaves are printed without building a view.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaf_or_list(&mut self, value: ValueRef<'_>) {
        match value.ty().kind() {
            Kind::Number(NumberKind::F32) => self.f32(*exactly(value)),
            Kind::Number(NumberKind::F64) => self.f64(*exactly(value)),
            Kind::Number(NumberKind::I32) => self.int((*exactly::<i32>(value)).into()),
            Kind::Number(NumberKind::I64) => self.int(*exactly(value)),
            Kind::Number(NumberKind::U8) => self.uint((*exactly::<u8>(value)).into()),
            Kind::Number(NumberKind::U32) => self.uint((*exactly::<u32>(value)).into()),
            Kind::Number(NumberKind::U64) => self.uint(*exactly(value)),
            Kind::Bool => self.bool(*exactly(value)),
            Kind::String => self.str(exactly::<String>(value)),
            _ => self.viewed(value),
        }
    }

    #[inline(never)]
    fn viewed(&mut self, value: ValueRef<'_>) {
        match value.view() {
            View::Name(name) => self.str(name.as_str()),
            View::Enum(body) => self.str(body.variant().name()),
            View::List(list) => {
                self.begin_list();
                for item in list.iter() {
                    self.item();
                    self.leaf_or_list(item);
                }
                self.end_list();
            }
            _ => unreachable!("a template holds only leaves and lists of them"),
        }
    }
}
