//! References, lists, maps and delegates whose parts are chosen at run time.

use std::any::TypeId;
use std::sync::{Mutex, PoisonError};

use once_cell::sync::Lazy;

use super::NoRustType;
use super::map::ValueMap;
use crate::reflect::list::{RawSlice, vec_name};
use crate::reflect::ty::{InitFn, clone_native};
use crate::reflect::{
    Class, Column, InstancedStruct, Kind, ListType, MapType, Object, ObjectId, ObjectPtr, Order,
    SetType, Signature, SoftClassPtr, SoftObjectPtr, SubclassOf, Type, WeakObjectPtr, type_of,
};

/// The Rust types of the references to one class, so that a reference type which is made at run
/// time is the very type that Rust code names.
#[derive(Clone, Copy)]
pub(in crate::reflect) struct HandleIds([TypeId; 5]);

impl HandleIds {
    pub(in crate::reflect) const fn of<T: 'static>() -> Self {
        Self([
            TypeId::of::<ObjectPtr<T>>(),
            TypeId::of::<WeakObjectPtr<T>>(),
            TypeId::of::<SoftObjectPtr<T>>(),
            TypeId::of::<SubclassOf<T>>(),
            TypeId::of::<SoftClassPtr<T>>(),
        ])
    }
}

/// What a type is made from, so that each is made once.
#[derive(PartialEq, Eq, Hash)]
enum Recipe {
    Reference(usize, &'static Class),
    Interface(usize),
    Generic(&'static str, Vec<&'static Type>),
}

fn interned(recipe: Recipe, make: impl FnOnce() -> Type) -> &'static Type {
    static TYPES: Lazy<Mutex<foldhash::HashMap<Recipe, &'static Type>>> = Lazy::new(Mutex::default);
    let mut types = TYPES.lock().unwrap_or_else(PoisonError::into_inner);
    types.entry(recipe).or_insert_with(|| Box::leak(Box::new(make())))
}

impl Type {
    /// A type whose values are `T`s that nothing may reach as such, or it could swap in one that
    /// holds other types.
    fn opaque<T: Clone + 'static>(kind: Kind, init: InitFn) -> Self {
        Self::with_operations::<T>(kind, init, clone_native::<T>).without_rust_type()
    }

    fn without_rust_type(self) -> Self {
        Self { id: TypeId::of::<NoRustType>(), made_at_run_time: true, ..self }
    }

    /// The type of a reference or an instanced struct whose target is chosen at run time, or `None`
    /// for any other kind.
    ///
    /// The values of a reference to a class can be cast to the Rust type that has the nearest class
    /// written in Rust as its parameter.
    #[must_use]
    pub fn reference(kind: Kind) -> Option<&'static Self> {
        // Each of these is a transparent wrapper, whose layout and operations ignore its parameter.
        let (sort, class, ty) = match kind {
            Kind::Object(class) => (0, class, Self::native::<ObjectPtr<Object>>(kind)),
            Kind::Weak(class) => (1, class, Self::native::<WeakObjectPtr<Object>>(kind)),
            Kind::Soft(class) => (2, class, Self::native::<SoftObjectPtr<Object>>(kind)),
            Kind::Class(class) => (3, class, Self::native::<SubclassOf<Object>>(kind)),
            Kind::SoftClass(class) => (4, class, Self::native::<SoftClassPtr<Object>>(kind)),
            Kind::Interface(interface) => {
                let recipe = Recipe::Interface(std::ptr::from_ref(interface).addr());
                return Some(interned(recipe, || {
                    Self::native::<ObjectId>(kind).without_rust_type()
                }));
            }
            Kind::InstancedStruct(Some(base)) => {
                let recipe = Recipe::Generic("InstancedStruct", vec![base.ty()]);
                let ty = Self::native::<InstancedStruct>(kind).without_rust_type();
                return Some(interned(recipe, || ty));
            }
            _ => return None,
        };
        let made_at_run_time = class.ty().made_at_run_time;
        let ty = Self { id: class.handles.0[sort], made_at_run_time, ..ty };
        Some(interned(Recipe::Reference(sort, class), || ty))
    }

    /// The type of a list whose element type is chosen at run time.
    #[must_use]
    pub fn list_of(element: &'static Self) -> &'static Self {
        interned(Recipe::Generic("Vec", vec![element]), || {
            let list = ListType {
                element,
                name: vec_name,
                head,
                ring: None,
                rebuilt: None,
                capacity,
                reserve,
                set_len,
            };
            Self::opaque::<Column>(Kind::List(Box::leak(Box::new(list))), init_list)
        })
    }

    /// The type of a map, or with no `value` of a set, that goes by `name`. Returns `None` unless
    /// the keys are whole numbers, booleans, characters, strings, names, plain enums or handles.
    pub(crate) fn map_of(
        name: &'static str,
        key: &'static Self,
        value: Option<&'static Self>,
    ) -> Option<&'static Self> {
        let recipe = Recipe::Generic(name, [key].into_iter().chain(value).collect());
        let make = || {
            let map = MapType {
                name,
                key,
                value: value.unwrap_or(type_of::<()>()),
                order: Order::Sorted,
                erase: |map| map.cast::<ValueMap>(),
            };
            let kind = match value {
                Some(_) => Kind::Map(Box::leak(Box::new(map))),
                None => Kind::Set(Box::leak(Box::new(SetType(map)))),
            };
            Self::native::<ValueMap>(kind).without_rust_type()
        };
        ValueMap::takes(key).then(|| interned(recipe, make))
    }

    /// The type of a multicast delegate with these parameters.
    pub(crate) fn multicast_of(params: &[&'static Self]) -> &'static Self {
        interned(Recipe::Generic("MulticastDelegate", params.to_vec()), || {
            let signature = Signature { params: params.to_vec().leak(), result: type_of::<()>() };
            let kind = Kind::MulticastDelegate(Box::leak(Box::new(signature)));
            Self::native::<super::super::Listeners>(kind).without_rust_type()
        })
    }
}

unsafe fn init_list(ty: &'static Type, at: *mut u8) {
    let Kind::List(list) = ty.kind else { unreachable!("only lists use this") };
    // SAFETY: the caller gives memory for this type, which is a `Column`.
    unsafe { at.cast::<Column>().write(Column::new(list.element)) }
}

unsafe fn head(list: *const u8) -> RawSlice {
    // SAFETY: `ListType` passes a `Column`.
    unsafe { &*list.cast::<Column>() }.run()
}

unsafe fn capacity(list: *const u8) -> usize {
    // SAFETY: `ListType` passes a `Column`.
    unsafe { &*list.cast::<Column>() }.capacity()
}

unsafe fn reserve(list: *mut u8, more: usize) -> RawSlice {
    // SAFETY: `ListType` passes a `Column` that is borrowed uniquely.
    let column = unsafe { &mut *list.cast::<Column>() };
    column.reserve(more);
    column.run()
}

unsafe fn set_len(list: *mut u8, len: usize) {
    // SAFETY: as in `reserve`, and the caller has initialised `len` elements.
    unsafe { (*list.cast::<Column>()).set_len(len) }
}
