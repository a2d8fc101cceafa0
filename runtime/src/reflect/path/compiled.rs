//! Shortcuts for paths through struct fields and contiguous lists only.
//!
//! They return `None` for anything else, errors included, and the full walk takes over.

use super::syntax::{Parser, Step};
use super::{Form, PathRef, Segment};
use crate::reflect::list::Run;
use crate::reflect::{Kind, Type, ValueRef};

/// A path reduced to offsets for one root type.
#[derive(Clone)]
pub(super) struct Compiled {
    root: &'static Type,
    hops: Box<[Hop]>,
    /// From the last hop's element, or from the root.
    offset: usize,
    ty: &'static Type,
}

/// From a place to an element of a list in it.
#[derive(Clone)]
struct Hop {
    offset: usize,
    head: unsafe fn(*const u8) -> Run,
    index: usize,
    stride: usize,
}

impl Compiled {
    #[cold]
    fn new(root: &'static Type, segments: &[Segment]) -> Option<Self> {
        let (mut hops, mut offset, mut ty) = (Vec::new(), 0, root);
        for segment in segments {
            (offset, ty) = match (ty.kind, segment) {
                (Kind::Struct(body), Segment::Field(name)) => {
                    let property = body.property(name)?;
                    (offset + property.offset(), property.ty())
                }
                (Kind::Array(array), &Segment::Index(index)) if index < array.length() => {
                    (offset + index * array.element().layout.size(), array.element())
                }
                (Kind::List(list), &Segment::Index(index)) => {
                    hops.push(Hop {
                        offset,
                        head: list.head,
                        index,
                        stride: list.element.layout.size(),
                    });
                    (0, list.element)
                }
                _ => return None,
            };
        }
        Some(Self { root, hops: hops.into(), offset, ty })
    }

    #[inline(always)]
    fn run<'a>(&self, root: ValueRef<'a>) -> Option<ValueRef<'a>> {
        if !std::ptr::eq(root.ty(), self.root) && !self.fits(root.ty()) {
            return None;
        }
        let mut at = root.address();
        // SAFETY: the offsets were worked out for this type or a base, and each index is checked.
        unsafe {
            for hop in &self.hops {
                let (first, len) = (hop.head)(at.add(hop.offset));
                if hop.index >= len {
                    return None;
                }
                at = first.add(hop.index * hop.stride);
            }
            Some(ValueRef::from_raw(at.add(self.offset), self.ty))
        }
    }

    fn fits(&self, ty: &Type) -> bool {
        let is_empty = std::ptr::eq(self.ty, self.root);
        !is_empty
            && ty.as_struct().zip(self.root.as_struct()).is_some_and(|(ty, root)| ty.is_a(root))
    }
}

#[inline(always)]
fn exact_field<'a>(value: ValueRef<'a>, name: &str) -> Option<ValueRef<'a>> {
    let property = value.ty().as_struct()?.exact_property(name)?;
    // SAFETY: the property is one of this struct's.
    Some(unsafe { value.part(property.offset(), property.ty()) })
}

fn walk_text<'a>(mut value: ValueRef<'a>, text: &str) -> Option<ValueRef<'a>> {
    for step in Parser::new(text) {
        value = match (step.ok()?, value.ty().kind) {
            (Step::Field(name), _) => exact_field(value, name)?,
            // SAFETY: the value is this list, and the index is checked against its first run.
            (Step::Index(index), Kind::List(list)) => unsafe {
                let (first, len) = (list.head)(value.address());
                let element =
                    (index < len).then(|| first.add(index * list.element.layout.size()))?;
                ValueRef::from_raw(element, list.element)
            },
            _ => return None,
        };
    }
    Some(value)
}

impl PathRef<'_> {
    /// The value at this path, if a shortcut reaches it.
    #[inline(always)]
    pub(crate) fn shortcut(self, root: ValueRef<'_>) -> Option<ValueRef<'_>> {
        match self.0 {
            // Most paths are one name, which needs no parsing.
            Form::Text(text) => exact_field(root, text).or_else(|| walk_text(root, text)),
            Form::Parsed(path) => path
                .compiled
                .get_or_init(|| Compiled::new(root.ty(), &path.segments))
                .as_ref()?
                .run(root),
        }
    }
}
