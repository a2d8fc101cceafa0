//! `IndexMap` and `IndexSet`, whose order is part of their value.

use std::hash::{BuildHasher, Hash};

use indexmap::{IndexMap, IndexSet};

use crate::reflect::describes::{Itself, Native};
use crate::reflect::map_adapter::{Inherent, adapted_map};
use crate::reflect::{Reflect, TypeOf};

impl<K: Reflect + Eq + Hash, V: Reflect, S> Reflect for IndexMap<K, V, S>
where
    S: BuildHasher + Default + Clone + Send + Sync + 'static,
{
    const TYPE: TypeOf<Self> = adapted_map::<Self, Inherent, Native, Itself, Native, Itself>();
}

impl<K: Reflect + Eq + Hash, S> Reflect for IndexSet<K, S>
where
    S: BuildHasher + Default + Clone + Send + Sync + 'static,
{
    const TYPE: TypeOf<Self> = adapted_map::<Self, Inherent, Native, Itself, Native, Itself>();
}
