//! The memory layout of the types that `script::TypeBuilder` makes. All of them live for ever.

mod map;
mod types;

use std::alloc::Layout;
use std::any::TypeId;

use once_cell::sync::OnceCell;

pub(super) use self::types::HandleIds;

use super::fields::{Fields, Locator};
use super::identity::Identity;
use super::structure::{Late, Linked};
use super::{Class, Copying, Kind, Meta, Property, Struct, Type};
use super::{Value, ValueMut, ValueRef};
use crate::{Error, ErrorKind, Result};

/// The `id` of types that no Rust type stands for. It has no values and cannot be named outside.
enum NoRustType {}

/// One field of a type made at run time.
pub(crate) struct FieldSpec {
    pub(crate) name: &'static str,
    pub(crate) ty: &'static Type,
    pub(crate) meta: Meta,
}

/// A class or struct whose fields have their places, but not yet their types.
///
/// Making one takes two steps so that a field may refer to the type that it is in. Until
/// [`Draft::define`], use [`Draft::body`] only to make the types of references and lists.
pub(crate) struct Draft {
    body: &'static Struct,
    places: Vec<(usize, Layout)>,
}

/// The values that a type made at run time gives its own and its inherited properties.
#[derive(Default)]
struct PropertyDefaults(OnceCell<Vec<(&'static Property, Value)>>);

impl Draft {
    /// A type in `package`, such as `/Game/Doors`, with fields of these layouts. It is a class if
    /// `parent` is one.
    pub(crate) fn new(
        package: &'static str,
        name: &'static str,
        meta: Meta,
        parent: Option<&'static Struct>,
        fields: &[Layout],
    ) -> Result<Self> {
        // The fields start after the whole base, padding included, since `&mut Base` may overwrite that.
        let mut layout = parent.map_or(Layout::new::<()>(), |parent| parent.ty().layout);
        let mut places = Vec::new();
        for &field in fields {
            let (longer, offset) = layout.extend(field).map_err(|_| {
                Error::new(
                    ErrorKind::LimitExceeded,
                    format!("`{name}` is too large; remove fields"),
                )
            })?;
            layout = longer;
            places.push((offset, field));
        }
        let identity = Identity::new(name, package, meta, None);
        let unit = Type::native::<()>(Kind::Tuple(&[]));
        let body = Struct::assemble(unit, None, identity, parent, Fields::NONE, Locator::NONE);
        let (body, class): (&Struct, _) = match parent.and_then(Struct::as_class) {
            Some(parent) => {
                let class =
                    &*Box::leak(Box::new(Class::assemble(body, Some(parent), parent.handles)));
                (class, Some(class))
            }
            None => (Box::leak(Box::new(body)), None),
        };
        let ty = Type {
            kind: Kind::Struct(body),
            recipe: None,
            layout: layout.pad_to_align(),
            id: TypeId::of::<NoRustType>(),
            made_at_run_time: true,
            init: init_fields,
            clone: clone_fields,
            drop: Some(drop_fields),
        };
        body.late.get_or_init(|| Box::new(Late { ty, class }));
        Ok(Self { body, places })
    }

    pub(crate) fn body(&self) -> &'static Struct {
        self.body
    }

    /// Gives the fields their types.
    ///
    /// # Panics
    ///
    /// If they do not have the layouts of the draft, or its properties have been asked for.
    pub(crate) fn define(self, fields: &[FieldSpec]) -> &'static Struct {
        let body = self.body;
        let layouts = fields.iter().map(|field| field.ty.layout);
        assert!(layouts.eq(self.places.iter().map(|place| place.1)), "the layouts were drafted");
        let own = fields.iter().zip(&self.places).map(|(field, &(offset, _))| {
            Property::new(field.name, offset, field.ty, field.meta, Some(body))
        });
        assert!(body.linked.set(Linked::new(body, own)).is_ok(), "a draft is not used early");
        body
    }
}

impl Struct {
    /// Sets, once, the values that new instances of a type made at run time start with. They are
    /// not traced, so references to objects belong in the class default object.
    pub(crate) fn set_defaults(
        &'static self,
        values: Vec<(&'static Property, Value)>,
    ) -> Result<()> {
        for (property, value) in &values {
            value.ty().expect(property.ty()).map_err(|error| error.in_field(property.name()))?;
        }
        assert!(
            self.cached(PropertyDefaults::default).0.set(values).is_ok(),
            "defaults are set once"
        );
        Ok(())
    }
}

fn body_of(ty: &'static Type) -> &'static Struct {
    ty.as_struct().expect("only structs and classes use this")
}

/// Writes a value in which no run-time level has given its defaults.
///
/// # Safety
///
/// `at` must be writable memory with the layout of `body`.
unsafe fn init_bare(body: &'static Struct, at: *mut u8) {
    // SAFETY: the base and each field are written in their places, which makes a value. A panic
    // leaks what was written.
    unsafe {
        if !body.ty().made_at_run_time {
            return body.ty().init(at);
        }
        body.parent().inspect(|parent| init_bare(parent, at));
        body.own_properties().iter().for_each(|field| field.ty().init(at.add(field.offset())));
    }
}

fn apply_defaults(level: &'static Struct, value: &mut ValueMut<'_>) {
    if !level.ty().made_at_run_time {
        return;
    }
    level.parent().inspect(|parent| apply_defaults(parent, value));
    for (property, default) in level.cached(PropertyDefaults::default).0.get().into_iter().flatten()
    {
        if let Some(mut field) = value.reborrow().as_struct().and_then(|all| all.get(property)) {
            drop(field.replace(default.clone()));
        }
    }
}

unsafe fn init_fields(ty: &'static Type, at: *mut u8) {
    // SAFETY: the caller gives memory for this type, which then holds a value.
    let mut value = unsafe {
        init_bare(body_of(ty), at);
        ValueMut::from_raw(at, ty)
    };
    apply_defaults(body_of(ty), &mut value);
}

/// This must not start from the defaults: they may hold a list of this very struct.
unsafe fn clone_fields(ty: &'static Type, from: *const u8, to: *mut u8) {
    // SAFETY: the caller gives a value and memory for another, which then holds one.
    let (mut to, from) = unsafe {
        init_bare(body_of(ty), to);
        (ValueMut::from_raw(to, ty), ValueRef::from_raw(from, ty))
    };
    to.copy_fields(from, Copying::Properties).expect("the two values have one type");
}

unsafe fn drop_fields(ty: &'static Type, at: *mut u8) {
    let body = body_of(ty);
    // SAFETY: each field and the base are dropped once. A panic leaks the rest.
    unsafe {
        body.own_properties()
            .iter()
            .for_each(|field| field.ty().drop_in_place(at.add(field.offset())));
        body.parent().inspect(|parent| parent.ty().drop_in_place(at));
    }
}
