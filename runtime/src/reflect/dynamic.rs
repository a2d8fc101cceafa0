//! Classes, structs and types that are made at run time. All of them live for ever.

use std::alloc::Layout;
use std::any::TypeId;

use once_cell::sync::OnceCell;

use super::identity::Identity;
use super::list::Run;
use super::structure::{Late, Linked};
use super::{Class, Column, Kind, ListType, Meta, Property, Struct, Type, Value, ValueMut, copy};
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
struct Defaults(OnceCell<Vec<(&'static Property, Value)>>);

impl Draft {
    /// A subclass of `parent` in `package`, such as `/Game/Doors`, with fields of these layouts.
    pub(crate) fn class(
        package: &'static str,
        name: &'static str,
        meta: Meta,
        parent: &'static Class,
        fields: &[Layout],
    ) -> Result<Self> {
        let (body, layout, places) = lay_out(package, name, meta, Some(parent), fields)?;
        let class = &*Box::leak(Box::new(Class { body, parent: Some(parent) }));
        Ok(Self::finish(class, Some(class), layout, places))
    }

    /// A struct in `package`, with fields of these layouts.
    pub(crate) fn structure(
        package: &'static str,
        name: &'static str,
        meta: Meta,
        parent: Option<&'static Struct>,
        fields: &[Layout],
    ) -> Result<Self> {
        assert!(
            parent.is_none_or(|parent| parent.as_class().is_none()),
            "a struct extends a struct"
        );
        let (body, layout, places) = lay_out(package, name, meta, parent, fields)?;
        Ok(Self::finish(Box::leak(Box::new(body)), None, layout, places))
    }

    fn finish(
        body: &'static Struct,
        class: Option<&'static Class>,
        layout: Layout,
        places: Vec<(usize, Layout)>,
    ) -> Self {
        let ty = Type {
            kind: Kind::Struct(body),
            layout,
            id: TypeId::of::<NoRustType>(),
            made_at_run_time: true,
            init: init_fields,
            clone: copy::clone_by_plan,
            drop: Some(drop_fields),
        };
        body.late.get_or_init(|| Box::new(Late { ty, class }));
        Self { body, places }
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

type LaidOut = (Struct, Layout, Vec<(usize, Layout)>);

/// The tail starts after the whole base, padding included, since `&mut Base` may overwrite that.
fn lay_out(
    home: &'static str,
    name: &'static str,
    meta: Meta,
    parent: Option<&'static Struct>,
    fields: &[Layout],
) -> Result<LaidOut> {
    let mut layout = parent.map_or(Layout::new::<()>(), |parent| parent.ty().layout);
    let mut places = Vec::new();
    for &field in fields {
        let (longer, offset) = layout.extend(field).map_err(|_| {
            Error::new(ErrorKind::LimitExceeded, format!("`{name}` is too large; remove fields"))
        })?;
        layout = longer;
        places.push((offset, field));
    }
    let identity = Identity { name, home, meta, location: None };
    let body = Struct::assemble(Type::native::<()>(Kind::Tuple(&[])), None, identity, parent, &[]);
    Ok((body, layout.pad_to_align(), places))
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
        assert!(self.cached(Defaults::default).0.set(values).is_ok(), "defaults are set once");
        Ok(())
    }
}

fn body_of(ty: &'static Type) -> &'static Struct {
    ty.as_struct().expect("only structs and classes use this")
}

unsafe fn init_fields(ty: &'static Type, at: *mut u8) {
    let body = body_of(ty);
    // SAFETY: the base and each field are written in their places, which makes a value. A panic
    // leaks what was written.
    let mut value = unsafe {
        body.parent.inspect(|parent| parent.ty().init(at));
        body.own_properties().iter().for_each(|field| field.ty().init(at.add(field.offset())));
        ValueMut::from_raw(at, ty)
    };
    for (property, default) in body.cached(Defaults::default).0.get().into_iter().flatten() {
        if let Some(mut field) = value.reborrow().as_struct().and_then(|all| all.get(property)) {
            drop(field.replace(default.clone()));
        }
    }
}

unsafe fn drop_fields(ty: &'static Type, at: *mut u8) {
    let body = body_of(ty);
    // SAFETY: each field and the base are dropped once. A panic leaks the rest.
    unsafe {
        body.own_properties()
            .iter()
            .for_each(|field| field.ty().drop_in_place(at.add(field.offset())));
        body.parent.inspect(|parent| parent.ty().drop_in_place(at));
    }
}

/// The types that are made from one class or element type, so that each is made once.
fn interned(key: (u8, usize), make: impl FnOnce() -> Type) -> &'static Type {
    type Types = foldhash::HashMap<(u8, usize), &'static Type>;
    static TYPES: once_cell::sync::Lazy<std::sync::Mutex<Types>> =
        once_cell::sync::Lazy::new(Default::default);
    let mut types = TYPES.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    types
        .entry(key)
        .or_insert_with(|| Box::leak(Box::new(Type { made_at_run_time: true, ..make() })))
}

impl Type {
    /// The type of a reference or an instanced struct whose target is chosen at run time. Its
    /// values can be cast to the Rust type with `Object`, or with no base, as its parameter.
    ///
    /// Returns `None` for any other kind.
    pub(crate) fn reference(kind: Kind) -> Option<&'static Self> {
        use super::{
            InstancedStruct, Object, ObjectPtr, SoftClassPtr, SoftObjectPtr, SubclassOf,
            WeakObjectPtr,
        };
        let (tag, target, ty): (u8, &Struct, _) = match kind {
            Kind::Object(class) => (0, class, Self::native::<ObjectPtr<Object>>(kind)),
            Kind::Weak(class) => (1, class, Self::native::<WeakObjectPtr<Object>>(kind)),
            Kind::Soft(class) => (2, class, Self::native::<SoftObjectPtr<Object>>(kind)),
            Kind::Class(class) => (3, class, Self::native::<SubclassOf<Object>>(kind)),
            Kind::SoftClass(class) => (4, class, Self::native::<SoftClassPtr<Object>>(kind)),
            Kind::InstancedStruct(Some(base)) => (5, base, Self::native::<InstancedStruct>(kind)),
            _ => return None,
        };
        Some(interned((tag, std::ptr::from_ref(target).addr()), || ty))
    }

    /// The type of a list whose element type is chosen at run time.
    pub(crate) fn list_of(element: &'static Self) -> &'static Self {
        interned((6, std::ptr::from_ref(element).addr()), || {
            let list = ListType { element, head, ring: None, reserve, set_len };
            let kind = Kind::List(Box::leak(Box::new(list)));
            let ty =
                Self::with_operations::<Column>(kind, init_list, super::ty::clone_native::<Column>);
            // Nothing may swap in a column of another element type.
            Self { id: TypeId::of::<NoRustType>(), ..ty }
        })
    }
}

unsafe fn init_list(ty: &'static Type, at: *mut u8) {
    let Kind::List(list) = ty.kind else { unreachable!("only lists use this") };
    // SAFETY: the caller gives room for this type, which is a `Column`.
    unsafe { at.cast::<Column>().write(Column::new(list.element)) }
}

unsafe fn head(list: *const u8) -> Run {
    // SAFETY: `ListType` passes a `Column`.
    unsafe { &*list.cast::<Column>() }.run()
}

unsafe fn reserve(list: *mut u8, more: usize) -> Run {
    // SAFETY: `ListType` passes a `Column` that is borrowed uniquely.
    let column = unsafe { &mut *list.cast::<Column>() };
    column.reserve(more);
    column.run()
}

unsafe fn set_len(list: *mut u8, len: usize) {
    // SAFETY: as in `reserve`, and the caller has initialised `len` elements.
    unsafe { (*list.cast::<Column>()).set_len(len) }
}
