//! Interior mutability behind an adapter.

use uobject::prelude::*;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, OnceLock};

struct AsCount;

impl<T: Default> Adapter<T> for AsCount {
    type Repr = u32;

    fn to_repr(_: &T) -> u32 {
        0
    }

    fn from_repr(_: u32) -> uobject::Result<T> {
        Ok(T::default())
    }

    fn default_value() -> T {
        T::default()
    }
}

#[derive(Clone, Default)]
struct Foreign<T>(T);

mod other_crate {
    #[derive(Default)]
    pub struct RwLock<T>(T);
}

type Flags = HashMap<u8, (String, Arc<[AtomicBool]>)>;

#[uclass]
struct Meter {
    #[uproperty(with = AsCount)]
    atomic: Arc<AtomicU32>,
    #[uproperty(with = AsCount)]
    aliased: Flags,
    #[uproperty(with = AsCount)]
    wrapped: Foreign<OnceLock<u8>>,
    #[uproperty(with = AsCount)]
    foreign_lock: Arc<other_crate::RwLock<u8>>,
    #[uproperty(with = AsCount)]
    locked_reference: Arc<Mutex<ObjectPtr<Meter>>>,

    // These can change only through the heap, or are not properties.
    #[uproperty(with = AsCount)]
    shared: Arc<[u8]>,
    hits: Arc<AtomicU32>,
}

fn main() {}
