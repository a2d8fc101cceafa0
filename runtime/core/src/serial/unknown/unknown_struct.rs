//! Unknown data that stays in an instanced struct, for values that leave their objects.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use super::{Kept, Review, Source, UNCLEAR, Unplaced};
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::declare::Seal;
use crate::reflect::{Hold, InstancedStruct, Object, ObjectPtr, Struct, StructBase};
use crate::reflect::{Type, UStruct, Value, ValueRef};
use crate::serial::node::{Node, key};
use crate::ustruct;

/// The base of an [`InstancedStruct`] that may hold any struct, and that loads one of an unknown type
/// as an [`UnknownStruct`], and one with unknown data inside it as a [`PartlyUnknown`].
///
/// Other unknown data stays beside the object that was loaded. This stays in the value, so it suits a
/// system that moves what it has loaded into a store of its own.
///
/// ```
/// use uobject::prelude::*;
/// use uobject::serial::{AnyOrUnknown, LoadOptions, UnknownStruct, load_value};
///
/// let file = br#"{"$type": "/Script/Mod.Wings", "span": 3}"#;
/// let read = load_value::<InstancedStruct<AnyOrUnknown>>(file, &LoadOptions::new())?;
/// assert_eq!(read.value.get::<UnknownStruct>().unwrap().type_path(), "/Script/Mod.Wings");
/// assert!(uobject::to_json(&read.value)?.contains(r#""span": 3"#));
/// # uobject::Result::<()>::Ok(())
/// ```
#[derive(Debug)]
pub enum AnyOrUnknown {}

impl StructBase for AnyOrUnknown {
    const BASE: Option<&'static Struct> = None;
    const SEAL: Seal = Seal;
}

/// Stands for a struct whose type the program does not have. See [`AnyOrUnknown`].
///
/// As the payload of an instanced struct, it is saved as what it stands for. Binary and JSON can hold
/// it, and other forms refuse it. Its references, and the [handles](crate::handle_struct) in it, are
/// in properties, so they are traced and replaced as any others are.
#[ustruct(module = "CoreUObject")]
#[derive(PartialEq)]
pub struct UnknownStruct {
    #[uproperty]
    objects: Vec<ObjectPtr<Object>>,
    #[uproperty]
    handles: Vec<InstancedStruct>,
    /// The address of `record`, so that comparing and hashing by reflection tell stand-ins apart.
    #[uproperty]
    identity: usize,
    /// Its [`Node::Object`]s are places among the objects, which the handles follow.
    record: Opaque<Node<'static>>,
}

/// Data that reflection cannot see, and that is equal only to itself.
struct Opaque<T>(Option<Arc<T>>);

impl<T> Clone for Opaque<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Opaque<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> PartialEq for Opaque<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

type WriteHandle<'a> = &'a dyn Fn(ValueRef<'_>) -> Result<Node<'static>>;

/// Reads a record as a handle, if it is one.
type ReadHandle<'a> = &'a mut dyn FnMut(&Node<'_>) -> Result<Option<InstancedStruct>>;

impl UnknownStruct {
    pub(crate) fn new(kept: &Kept, read_handle: ReadHandle<'_>) -> Result<Self> {
        let objects = kept.targets.iter().map(|&id| ObjectPtr::from_id(id)).collect();
        let (mut this, mut node) = (Self { objects, ..Self::default() }, kept.node().clone());
        this.take_handles(&mut node, read_handle)?;
        let node = Arc::new(node);
        Ok(Self { identity: Arc::as_ptr(&node).addr(), record: Opaque(Some(node)), ..this })
    }

    fn take_handles(&mut self, node: &mut Node<'static>, read: ReadHandle<'_>) -> Result<()> {
        if let Some(handle) = read(node)? {
            *node = Node::Object((self.objects.len() + self.handles.len()) as u32);
            self.handles.push(handle);
        }
        match node {
            Node::List(items) => items.iter_mut().try_for_each(|it| self.take_handles(it, read)),
            Node::Record(all) => {
                all.iter_mut().try_for_each(|it| self.take_handles(&mut it.1, read))
            }
            _ => Ok(()),
        }
    }

    /// The path of the type that it was saved as.
    #[must_use]
    pub fn type_path(&self) -> &str {
        if let Some(Node::Str(path)) = self.record().field(key::TYPE) { path } else { "" }
    }

    fn record(&self) -> &Node<'static> {
        self.record.0.as_deref().unwrap_or(&Node::Null)
    }

    /// Puts the saved form of each handle into a part of its record.
    fn with_handles(
        &self,
        mut node: Node<'static>,
        write: WriteHandle<'_>,
    ) -> Result<Node<'static>> {
        let fill = |part: &mut Node<'static>| {
            self.with_handles(std::mem::replace(part, Node::Null), write).map(|it| *part = it)
        };
        match &mut node {
            Node::Object(at) if let Some(at) = (*at as usize).checked_sub(self.objects.len()) => {
                return self
                    .handles
                    .get(at)
                    .and_then(InstancedStruct::value)
                    .map_or(Ok(Node::Null), write);
            }
            Node::List(items) => items.iter_mut().try_for_each(fill)?,
            Node::Record(fields) => fields.iter_mut().map(|it| &mut it.1).try_for_each(fill)?,
            _ => {}
        }
        Ok(node)
    }

    /// What it was loaded from, with today's references and handles.
    pub(crate) fn to_kept(&self, write: WriteHandle<'_>) -> Result<Kept> {
        Kept::new(
            &self.with_handles(self.record().clone(), write)?,
            Source::File,
            &mut |reference| {
                let Node::Object(at) = reference else { return Ok(None) };
                Ok(self.objects.get(*at as usize).map(|it| it.id()))
            },
        )
    }
}

/// A struct of a known type, with the unknown data that its load found inside it. See [`AnyOrUnknown`].
///
/// As the payload of an instanced struct, it is saved as its value with that data written back, by the
/// rules for an object's. The value may live elsewhere in between.
#[ustruct(module = "CoreUObject")]
#[derive(PartialEq)]
pub struct PartlyUnknown {
    #[uproperty]
    value: InstancedStruct,
    /// Each kept value of `places`, which has those only as they were loaded.
    #[uproperty]
    kept: Vec<UnknownStruct>,
    #[uproperty(untraced)]
    places: Opaque<(&'static Type, Unplaced)>,
}

impl PartlyUnknown {
    pub(crate) fn new(value: Value, places: Unplaced, read_handle: ReadHandle<'_>) -> Result<Self> {
        let mut kept = Vec::new();
        places.for_each_kept(Hold::Strong, &mut |it, _| {
            kept.push(UnknownStruct::new(it, read_handle))
        });
        Ok(Self {
            places: Opaque(Some(Arc::new((value.ty(), places)))),
            value: InstancedStruct::from_value(value)?,
            kept: kept.into_iter().collect::<Result<_>>()?,
        })
    }

    /// Takes the value out, and leaves the unknown data.
    pub fn take_value(&mut self) -> Option<Value> {
        std::mem::take(&mut self.value).into_value()
    }

    /// The unknown data with a copy of `value`, if that is of the type that it was loaded with.
    #[must_use]
    pub fn with_value(&self, value: ValueRef<'_>) -> Option<Self> {
        self.places.0.as_ref().filter(|it| it.0 == value.ty())?;
        let value = InstancedStruct::from_value(value.into()).ok()?;
        Some(Self { value, kept: self.kept.clone(), places: self.places.clone() })
    }

    pub(crate) fn value(&self) -> Option<ValueRef<'_>> {
        self.value.value()
    }

    /// The unknown data that still has a place in the value. `write` gives the saved form of a handle.
    pub(crate) fn unplaced(&self, write: WriteHandle<'_>) -> Result<Option<Unplaced>> {
        let Some((places, value)) = self.places.0.as_ref().zip(self.value()) else {
            return Ok(None);
        };
        let fresh = self.kept.iter().map(|it| it.to_kept(write)).collect::<Result<Vec<_>>>()?;
        let (fresh, mut places, mut review) =
            (RefCell::new(fresh.into_iter()), places.1.clone(), Review::default());
        let refresh = |kept: &mut Kept| {
            if let Some(mut fresh) = fresh.borrow_mut().next() {
                fresh.is_weak = kept.is_weak;
                *kept = fresh;
            }
        };
        places.rewrite(&refresh, &|_| {});
        let current = review.current(&places, value);
        if review.unclear > 0 {
            log::warn!(target: "uobject::serial", "in a `{}`, {UNCLEAR}", value.ty());
        }
        Ok(current)
    }
}

/// Whether `payload` is saved as something other than itself.
#[inline]
pub(crate) fn is_stand_in(payload: ValueRef<'_>) -> bool {
    let body = payload.ty().as_struct();
    body == Some(UnknownStruct::static_struct()) || body == Some(PartlyUnknown::static_struct())
}

/// Fails if `payload` is a stand-in, for a form that cannot hold one.
pub(crate) fn refuse_stand_in(payload: ValueRef<'_>) -> Result<()> {
    let message =
        "this form cannot hold unknown data; save as `Binary` or `Json`, or drop the data";
    if is_stand_in(payload) { Err(Error::new(ErrorKind::DataLoss, message)) } else { Ok(()) }
}

impl fmt::Debug for PartlyUnknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PartlyUnknown").field(&self.value).finish()
    }
}

impl fmt::Debug for UnknownStruct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("UnknownStruct").field(&self.type_path()).finish()
    }
}

/// Declares a `#[ustruct]` to be a handle that a system replaces after a load, as Mass does its entities.
///
/// A file does not give the types inside an [`UnknownStruct`](crate::serial::UnknownStruct). So there
/// a record that has just the fields of this struct, and fits them, is taken for one.
#[macro_export]
macro_rules! handle_struct {
    ($handle:ty) => {
        $crate::__submit!($crate::serial::HandleStruct::of::<$handle>());
    };
}

/// What [`handle_struct!`] registers.
#[doc(hidden)]
pub struct HandleStruct(fn() -> &'static Struct);

inventory::collect!(HandleStruct);

impl HandleStruct {
    #[must_use]
    pub const fn of<T: UStruct>() -> Self {
        Self(T::static_struct)
    }

    /// The one whose fields are those of `node`.
    pub(crate) fn matching(node: &Node<'_>) -> Option<&'static Struct> {
        let Node::Record(fields) = node else { return None };
        inventory::iter::<Self>().map(|it| it.0()).find(|body| {
            let mut properties = body.properties().iter();
            properties.len() == fields.len() && properties.all(|it| node.field(it.name()).is_some())
        })
    }
}
