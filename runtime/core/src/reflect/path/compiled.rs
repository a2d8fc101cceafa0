//! Shortcuts for paths through struct fields and contiguous lists only.
//!
//! They return `None` for anything else, errors included, and the full walk takes over.

use super::syntax::{index_at, name_length};
use super::{PathForm, PathRef, PropertyPath, Segment};
use crate::reflect::list::RawSlice;
use crate::reflect::structure::Member;
use crate::reflect::{Kind, Struct, Type, ValueRef};

/// A path reduced to offsets for one root type.
#[derive(Clone)]
pub(super) struct Compiled {
    root: &'static Struct,
    /// Whether the first name is exact. In a subclass, another property may match a loose one better.
    suits_subclasses: bool,
    hops: Box<[Hop]>,
    /// From the last hop's element, or from the root.
    offset: usize,
    ty: &'static Type,
}

/// From a place to an element of a list in it.
#[derive(Clone)]
struct Hop {
    offset: usize,
    head: unsafe fn(*const u8) -> RawSlice,
    index: usize,
    stride: usize,
}

impl Compiled {
    #[cold]
    fn new(root: &'static Struct, segments: &[Segment]) -> Option<Self> {
        // The empty path gives the root with its own type, which may be a subclass.
        let Segment::Field(first) = segments.first()? else { return None };
        let suits_subclasses = root.exact_property(&**first).is_some();
        let (mut hops, mut offset, mut ty) = (Vec::new(), 0, root.ty());
        for segment in segments {
            (offset, ty) = match (ty.kind(), segment) {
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
        Some(Self { root, suits_subclasses, hops: hops.into(), offset, ty })
    }

    /// # Safety
    ///
    /// `at` must hold `self.root`, or a struct that derives from it, unchanged during `'a`.
    #[inline(always)]
    unsafe fn run<'a>(&self, mut at: *const u8) -> Option<ValueRef<'a>> {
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
}

/// The first use of a parsed path, or one on another root than its first.
///
/// # Safety
///
/// As for [`PathRef::shortcut_in`].
#[inline(never)]
unsafe fn compile_and_run<'a>(
    at: *const u8,
    root: &'static Struct,
    path: &PropertyPath,
) -> Option<ValueRef<'a>> {
    let compiled = path.compiled.get_or_init(|| Compiled::new(root, &path.segments));
    let compiled = compiled
        .as_ref()
        .filter(|it| it.root == root || (it.suits_subclasses && root.is_a(it.root)))?;
    // SAFETY: `at` holds a `root`, which derives from the one that the path was compiled for.
    unsafe { compiled.run(at) }
}

/// # Safety
///
/// As for [`PathRef::shortcut_in`].
#[inline(never)]
unsafe fn walk_text<'a>(
    mut at: *const u8,
    mut body: &'static Struct,
    mut rest: &[u8],
) -> Option<ValueRef<'a>> {
    // SAFETY: `at` always holds a `ty`: it moves by a field's offset, or by a checked index. `inner`
    // is `ty` as a struct.
    unsafe {
        loop {
            let name;
            (name, rest) = rest.split_at_checked(name_length(rest))?;
            let Member { property, mut ty, body: mut inner } = body.member(name)?;
            at = at.add(property.offset());
            while let [b'[', inside @ ..] = rest {
                let Kind::List(list) = ty.kind else { return None };
                let index;
                (index, rest) = index_at(inside)?;
                let (first, len) = (list.head)(at);
                (ty, inner) = (list.element, list.element.as_struct());
                at = (index < len).then(|| first.add(index * ty.layout.size()))?;
            }
            match rest {
                [] => return Some(ValueRef::from_raw(at, ty)),
                [b'.', next @ ..] => (body, rest) = (inner?, next),
                _ => return None,
            }
        }
    }
}

impl PathRef<'_> {
    /// The value at this path, if a shortcut reaches it.
    #[inline(always)]
    pub(crate) fn shortcut(self, root: ValueRef<'_>) -> Option<ValueRef<'_>> {
        // SAFETY: the struct is that of the value.
        unsafe { self.shortcut_in(root.address(), root.ty().as_struct()?) }
    }

    /// [`Self::shortcut`] for a caller that has the struct at hand, and need not go by its type.
    ///
    /// # Safety
    ///
    /// `at` must hold a `root` that does not change during `'a`.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn shortcut_in<'a>(
        self,
        at: *const u8,
        root: &'static Struct,
    ) -> Option<ValueRef<'a>> {
        // SAFETY: the caller vouches for the value, and the property or the compiled path is its struct's.
        unsafe {
            match self.0 {
                // Most paths are one name, which needs no parsing.
                PathForm::Text(text) => match root.quick_member(text) {
                    Some(it) => Some(ValueRef::from_raw(at.add(it.property.offset()), it.ty)),
                    None => walk_text(at, root, text.as_bytes()),
                },
                PathForm::Parsed(path) => match path.compiled.get() {
                    Some(Some(compiled)) if compiled.root == root => compiled.run(at),
                    _ => compile_and_run(at, root, path),
                },
            }
        }
    }
}
