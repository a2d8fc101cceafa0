//! A map whose key and value types are known only at run time.

use std::collections::BTreeMap;
use std::ops::{Bound, ControlFlow};

use crate::Name;
use crate::reflect::map::{AnyMap, Entries};
use crate::reflect::trace::{Batch, BatchReader};
use crate::reflect::{Kind, Number, ObjectId, Type, Value, ValueMut, ValueRef, View};

/// What a key is sorted by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Whole(i128),
    /// A `u128` beyond every `i128`.
    Huge(u128),
    String(String),
    Name(Name),
    Object(ObjectId),
}

impl Rank {
    fn of(key: ValueRef<'_>) -> Option<Self> {
        Some(match key.view() {
            View::Bool(key) => Self::Whole(key.into()),
            View::Char(key) => Self::Whole(u32::from(key).into()),
            View::Number(Number::U128(key)) => key.try_into().map_or(Self::Huge(key), Self::Whole),
            View::Number(key) => Self::Whole(key.to_i128()?),
            View::Enum(key) => Self::Whole(key.variant().discriminant()),
            View::String(key) => Self::String(key.to_owned()),
            View::Name(key) => Self::Name(key),
            View::Object(key) | View::Weak(key) => Self::Object(key),
            View::Adapted(key) => return Self::of(key.as_ref()),
            _ => return None,
        })
    }
}

#[derive(Clone, Default)]
pub(super) struct ValueMap(BTreeMap<Rank, (Value, Value)>);

impl ValueMap {
    /// Whether values of `key` can be sorted.
    pub(super) fn takes(key: &Type) -> bool {
        match key.stand_in().kind() {
            Kind::Number(number) => !number.is_float(),
            Kind::Enum(body) => !body.has_payloads(),
            Kind::Bool | Kind::Char | Kind::String | Kind::Name => true,
            Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_) => true,
            _ => false,
        }
    }
}

impl AnyMap for ValueMap {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn iter(&self) -> Entries<'_, (ValueRef<'_>, ValueRef<'_>)> {
        Box::new(self.0.values().map(|(key, value)| (key.as_ref(), value.as_ref())))
    }

    fn read_batches(
        &self,
        _: usize,
        key: Option<ValueRef<'_>>,
        read: BatchReader<'_>,
    ) -> ControlFlow<()> {
        let start = key.and_then(Rank::of).map_or(Bound::Unbounded, Bound::Included);
        let mut rest = self.0.range((start, Bound::Unbounded));
        rest.try_for_each(|(_, (key, value))| Batch::read_one((key.as_ref(), value.as_ref()), read))
    }

    fn iter_mut(&mut self) -> Entries<'_, (ValueRef<'_>, ValueMut<'_>)> {
        Box::new(self.0.values_mut().map(|(key, value)| (Value::as_ref(key), value.as_mut())))
    }

    fn entry(&self, key: ValueRef<'_>) -> Option<(ValueRef<'_>, ValueRef<'_>)> {
        let (known, value) = self.0.get(&Rank::of(key)?)?;
        (known.ty() == key.ty()).then(|| (known.as_ref(), value.as_ref()))
    }

    fn get_mut(&mut self, key: ValueRef<'_>) -> Option<ValueMut<'_>> {
        let (known, value) = self.0.get_mut(&Rank::of(key)?)?;
        (known.ty() == key.ty()).then(|| value.as_mut())
    }

    fn insert(&mut self, key: Value, value: Value) -> bool {
        let rank = Rank::of(key.as_ref()).expect("the view checks the type");
        // A name keeps the spelling that it first had, as in a native map.
        let old = self.0.remove(&rank);
        let is_new = old.is_none();
        self.0.insert(rank, (old.map_or(key, |(first, _)| first), value));
        is_new
    }

    fn remove(&mut self, key: ValueRef<'_>) -> Option<Value> {
        self.entry(key)?;
        self.0.remove(&Rank::of(key)?).map(|(_, value)| value)
    }

    fn drain(&mut self) -> Vec<(Value, Value)> {
        std::mem::take(&mut self.0).into_values().collect()
    }
}
