//! The kinds of body that a function can have, and what one is given.

#![allow(missing_docs, reason = "but for `HeapAccess` and `Body`, only the macros name these")]

use std::any::Any;
use std::ops::Deref;
use std::sync::OnceLock;

use crate::reflect::{ObjectId, Value};
use crate::{Error, ErrorKind, Heap, Result};

/// The heap, as a function is given it. It derefs to the [`Heap`].
#[derive(Debug)]
pub enum HeapAccess<'h> {
    /// For a function that only reads.
    Shared(&'h Heap),
    /// For a function that may change the heap.
    Exclusive(&'h mut Heap),
}

impl HeapAccess<'_> {
    /// The heap, for changing.
    ///
    /// # Errors
    ///
    /// If it is only shared.
    #[inline]
    pub fn get_mut(&mut self) -> Result<&mut Heap> {
        const ONLY_READS: &str =
            "this function only reads the heap; remove its `const` or `blueprint_pure`";
        match self {
            Self::Shared(_) => Err(Error::new(ErrorKind::NotAllowed, ONLY_READS)),
            Self::Exclusive(heap) => Ok(heap),
        }
    }

    /// The same access, to pass to another function.
    #[inline]
    pub fn reborrow(&mut self) -> HeapAccess<'_> {
        match self {
            Self::Shared(heap) => HeapAccess::Shared(heap),
            Self::Exclusive(heap) => HeapAccess::Exclusive(heap),
        }
    }
}

impl Deref for HeapAccess<'_> {
    type Target = Heap;

    #[inline]
    fn deref(&self) -> &Heap {
        match self {
            Self::Shared(heap) => heap,
            Self::Exclusive(heap) => heap,
        }
    }
}

/// The body of a function that is made at run time. It is given the heap, the object and a frame.
///
/// It leaves each output in its place in the frame, and returns a value of exactly the declared
/// type, or `()` if there is none. A value of another type fails the call.
pub type Body = Box<dyn Fn(HeapAccess<'_>, ObjectId, &mut [Value]) -> Result<Value> + Send + Sync>;

/// Unpacks a frame, calls the Rust function and wraps its result.
#[derive(Clone, Copy)]
pub enum Thunk {
    Shared(fn(&Heap, ObjectId, &mut [Value]) -> Result<Value>),
    Exclusive(fn(&mut Heap, ObjectId, &mut [Value]) -> Result<Value>),
}

/// The ways into one Rust body.
#[derive(Clone, Copy)]
pub struct Entry {
    pub thunk: Thunk,
    /// A pointer with the Rust signature, in which every borrow has the heap's lifetime.
    pub direct: &'static (dyn Any + Send + Sync),
}

#[derive(Clone, Copy)]
pub enum Code {
    Entry(Entry),
    /// Bodies call each other, so each is compiled only once all the functions exist.
    RunTime(&'static OnceLock<Body>),
    /// An interface's function with a default body, which is compiled only for each Rust impl.
    OfTrait,
    /// Any other of an interface, or one that a class made at run time left without a body.
    None,
}
