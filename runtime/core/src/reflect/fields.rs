//! The fields of a declared type, as an expansion lists them.

use std::alloc::Layout;
use std::ptr;

pub use super::plain::ListIncomparable;
pub use super::size::{NextContainer, NextOpaque, Unreflected};
pub(crate) use super::ty::Erased;
use super::value::{allocate, release};
use super::{Kind, Meta, MetaEntry, MetaValue, Type};

static NO_TYPE: Type = Type::native::<()>(Kind::Tuple(&[]));

/// The type of a field that a tuple struct lists, and that turns out not to be reflected.
pub(crate) const UNREFLECTED: Erased = Erased(&NO_TYPE);

pub(super) fn is_reflected(ty: &Type) -> bool {
    !ptr::eq(ty, &NO_TYPE)
}

/// The reflected fields of a struct or a variant. Columns compile faster than a row for each.
pub struct Fields {
    /// Each name, without `r#`.
    pub names: &'static [&'static str],
    /// Each type. A recursive type is no cycle: only the address of a type's static is taken.
    pub types: &'static [Erased],
    /// Each field's flags and keys with text, as `flag` or `key=text`, each ended by a NUL. Fields
    /// past the end have none.
    ///
    /// Most specifiers are these, and one string compiles far faster than a table of them.
    pub words: &'static [&'static str],
    /// The other specifiers and meta keys of the fields that have any, by position.
    pub more: &'static [(usize, &'static [MetaEntry])],
}

impl Fields {
    pub(super) const NONE: &'static Self = &Self { names: &[], types: &[], words: &[], more: &[] };

    /// Each field's position, name and type.
    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, &'static str, &'static Type)> {
        self.names.iter().zip(self.types).enumerate().map(|(at, (&name, ty))| (at, name, ty.0))
    }

    /// A field's specifiers, which are never freed. Called once, when its property is made.
    pub(super) fn meta(&self, at: usize) -> Meta {
        let words = self.words.get(at).unwrap_or(&"").split_terminator('\0');
        let words = words.map(|word| match word.split_once('=') {
            Some((key, text)) => (key, MetaValue::Text(text)),
            None => (word, MetaValue::Flag),
        });
        let more = self.more.iter().filter(|(field, _)| *field == at).flat_map(|(_, more)| *more);
        Meta(words.chain(more.copied()).collect::<Vec<_>>().leak())
    }
}

/// Any type in the form that [`Fields`] takes.
#[must_use]
pub const fn erased(ty: &'static Type) -> Erased {
    Erased(ty)
}

/// Given memory for a `T`, writes the address that each field has in it, lists the unreflected
/// fields, and reads nothing.
///
/// One such function compiles faster than an `offset_of!` for each field, each of which is a
/// constant of its own.
pub type Locate<T> = unsafe fn(memory: *const T, addresses: *mut *const (), others: &Unreflected);

/// A [`Locate`] without its type.
#[derive(Clone, Copy)]
pub(super) struct Locator(Locate<u8>);

impl Locator {
    /// For a type with no fields.
    pub(super) const NONE: Self = Self(|_, _, _| {});

    pub(super) const fn new<T>(locate: Locate<T>) -> Self {
        // SAFETY: pointers to sized types are passed alike, so the two signatures are compatible.
        Self(unsafe { std::mem::transmute::<Locate<T>, Locate<u8>>(locate) })
    }

    /// The offsets of the properties. The other fields are told to `others`.
    ///
    /// # Safety
    ///
    /// This must locate `count` fields of a type that has `layout`.
    pub(super) unsafe fn offsets(
        self,
        layout: Layout,
        count: usize,
        others: &Unreflected,
    ) -> Vec<usize> {
        if layout.size() == 0 {
            return vec![0; count];
        }
        let mut addresses = vec![ptr::null::<()>(); count];
        // A field's address may be taken only inside an allocation, though it need hold no value.
        let memory = allocate(layout);
        others.start_at(memory);
        // SAFETY: there is memory for the type, and for an address for each of its fields.
        unsafe { (self.0)(memory, addresses.as_mut_ptr(), others) };
        let offsets = addresses.iter().map(|address| address.addr() - memory.addr()).collect();
        // SAFETY: it was allocated above with this layout.
        unsafe { release(memory, layout) };
        offsets
    }
}
