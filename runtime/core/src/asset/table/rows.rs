//! The table itself: named rows in order.

use std::fmt;
use std::ops::Index;
use std::sync::OnceLock;

use super::iter::{IntoRows, Rows, RowsMut};
use super::order::RowOrder;
use crate::reflect::map::{AnyMap, Entries, MapShape, map_type, typed};
use crate::reflect::{Order, Reflect, TypeOf, Value, ValueMut, ValueRef};
use crate::{Name, Result};

/// Rows of one `#[ustruct]`, each under a name, in the order of their file.
///
/// Row names compare without case. A table is a reflected value: it can be a property, it is
/// traced and saved, and a property path reaches a cell as `items[Sword].damage`.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// struct WeaponStats {
///     #[uproperty]
///     damage: i32,
///     #[uproperty]
///     two_handed: bool,
/// }
///
/// let csv = b"Name,Damage,bTwoHanded\nDagger,4,False\nHalberd,14,True\n";
/// let weapons = DataTable::<WeaponStats>::from_csv(csv)?.value;
/// assert_eq!(weapons["halberd"].damage, 14);
/// assert_eq!(weapons.names().collect::<Vec<_>>(), ["Dagger", "Halberd"]);
/// # uobject::Result::<()>::Ok(())
/// ```
pub struct DataTable<Row> {
    order: RowOrder,
    /// By slot, which is their order until one is removed.
    rows: Vec<Row>,
    /// What [`rows`](Self::rows) lends while `rows` is out of order. Any change drops it.
    copy_in_order: OnceLock<Vec<Row>>,
}

impl<Row: Clone> Clone for DataTable<Row> {
    fn clone(&self) -> Self {
        Self { order: self.order.clone(), rows: self.rows.clone(), copy_in_order: OnceLock::new() }
    }
}

impl<Row> DataTable<Row> {
    /// A table with no rows.
    #[must_use]
    pub fn new() -> Self {
        Self::with_capacity(0)
    }

    /// The number of rows.
    #[must_use]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The row called `name`.
    #[must_use]
    pub fn get(&self, name: impl AsRef<str>) -> Option<&Row> {
        Some(&self.rows[self.order.slot(name.as_ref())?])
    }

    /// The row called `name`, for writing.
    #[must_use]
    pub fn get_mut(&mut self, name: impl AsRef<str>) -> Option<&mut Row> {
        self.order.slot(name.as_ref()).map(|slot| &mut self.rows_mut()[slot])
    }

    /// The row called `name`.
    ///
    /// # Errors
    ///
    /// If there is none. The message suggests the nearest names.
    pub fn find(&self, name: impl AsRef<str>) -> Result<&Row> {
        Ok(&self.rows[self.order.find(name.as_ref())?])
    }

    /// Whether a row is called `name`.
    #[must_use]
    pub fn contains(&self, name: impl AsRef<str>) -> bool {
        self.order.slot(name.as_ref()).is_some()
    }

    /// The names of the rows, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Name> + DoubleEndedIterator + Clone {
        self.order.slots().map(|slot| self.order.names()[slot])
    }

    /// The rows, in order. After a [`remove`](Self::remove) they are not stored so, and the first
    /// call after each change copies them; [`iter`](Self::iter) never does.
    #[must_use]
    pub fn rows(&self) -> &[Row]
    where
        Row: Clone,
    {
        if self.order.is_sorted() {
            return &self.rows;
        }
        self.copy_in_order.get_or_init(|| self.iter().map(|(_, row)| row.clone()).collect())
    }

    fn rows_mut(&mut self) -> &mut Vec<Row> {
        self.copy_in_order.take();
        &mut self.rows
    }

    /// Stores the rows in order.
    fn sort(&mut self) {
        self.copy_in_order.take();
        self.order.sort(&mut |a, b| self.rows.swap(a, b));
    }

    /// Each name with its row, in order.
    pub fn iter(&self) -> Rows<'_, Row> {
        Rows(self.order.slots(), self.order.names(), &self.rows)
    }

    /// Each name with its row, for writing.
    pub fn iter_mut(&mut self) -> RowsMut<'_, Row> {
        self.sort();
        RowsMut(self.order.names().iter().copied().zip(&mut self.rows))
    }

    /// Adds a row at the end. If the name is taken, replaces that row in its place and returns it.
    pub fn insert(&mut self, name: impl Into<Name>, row: Row) -> Option<Row> {
        match self.order.push(name.into()) {
            Ok(()) => self.rows_mut().push(row),
            Err(slot) => return Some(std::mem::replace(&mut self.rows_mut()[slot], row)),
        }
        None
    }

    /// Adds a row at the end, and returns it.
    ///
    /// # Errors
    ///
    /// If the name is empty or taken.
    pub fn add(&mut self, name: impl Into<Name>, row: Row) -> Result<&mut Row> {
        let (name, slot) = (name.into(), self.len());
        self.order.check_free(name, None)?;
        self.insert(name, row);
        Ok(&mut self.rows[slot])
    }

    /// Takes a row out, in amortised constant time. The rest keep their order.
    pub fn remove(&mut self, name: impl AsRef<str>) -> Option<Row> {
        let slot = self.order.slot(name.as_ref())?;
        self.order.swap_remove(slot);
        Some(self.rows_mut().swap_remove(slot))
    }

    /// Gives a row another name, and leaves it in its place.
    ///
    /// # Errors
    ///
    /// If there is no such row, or the new name is empty or taken.
    pub fn rename(&mut self, name: impl AsRef<str>, new_name: impl Into<Name>) -> Result<()> {
        let (slot, new_name) = (self.order.find(name.as_ref())?, new_name.into());
        self.order.check_free(new_name, Some(slot))?;
        self.order.rename(slot, new_name);
        Ok(())
    }

    /// Moves a row so that it is at `index`.
    ///
    /// # Errors
    ///
    /// If there is no such row, or `index` is past the end.
    pub fn move_row(&mut self, name: impl AsRef<str>, index: usize) -> Result<()> {
        self.sort();
        let slot = self.order.find(name.as_ref())?;
        if index >= self.len() {
            return Err(crate::reflect::out_of_range(index, self.len()));
        }
        let row = self.rows.remove(slot);
        self.rows.insert(index, row);
        self.order.move_to(slot, index);
        Ok(())
    }

    pub(super) fn with_capacity(rows: usize) -> Self {
        Self {
            order: RowOrder::with_capacity(rows),
            rows: Vec::with_capacity(rows),
            copy_in_order: OnceLock::new(),
        }
    }

    /// Adds a row that [`push_name`](Self::push_name) must name before the table is used.
    pub(super) fn push_unnamed(&mut self, row: Row) -> &mut Row {
        self.rows.push_mut(row)
    }

    /// Names the first unnamed row, or says in which slot `name` already is.
    pub(super) fn push_name(&mut self, name: Name) -> Result<(), usize> {
        self.order.push(name)
    }

    fn slot_of(&self, key: ValueRef<'_>) -> Option<usize> {
        self.order.slot_of(*key.downcast_ref::<Name>()?)
    }
}

impl<Row> Default for DataTable<Row> {
    fn default() -> Self {
        Self::new()
    }
}

/// Equal tables have equal rows under equal names, in the same order.
impl<Row: PartialEq> PartialEq for DataTable<Row> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().eq(other)
    }
}

impl<Row: Eq> Eq for DataTable<Row> {}

impl<Row: fmt::Debug> fmt::Debug for DataTable<Row> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

/// # Panics
///
/// If there is no such row.
impl<Row, Key: AsRef<str>> Index<Key> for DataTable<Row> {
    type Output = Row;

    #[track_caller]
    fn index(&self, name: Key) -> &Row {
        match self.find(name) {
            Ok(row) => row,
            Err(error) => panic!("{error}"),
        }
    }
}

impl<Row, Key: Into<Name>> Extend<(Key, Row)> for DataTable<Row> {
    fn extend<I: IntoIterator<Item = (Key, Row)>>(&mut self, rows: I) {
        rows.into_iter().for_each(|(name, row)| drop(self.insert(name, row)));
    }
}

impl<Row, Key: Into<Name>> FromIterator<(Key, Row)> for DataTable<Row> {
    fn from_iter<I: IntoIterator<Item = (Key, Row)>>(rows: I) -> Self {
        let mut table = Self::new();
        table.extend(rows);
        table
    }
}

impl<Row> IntoIterator for DataTable<Row> {
    type Item = (Name, Row);
    type IntoIter = IntoRows<Row>;

    fn into_iter(mut self) -> IntoRows<Row> {
        self.sort();
        IntoRows(self.order.into_names().into_iter().zip(self.rows))
    }
}

impl<'a, Row> IntoIterator for &'a DataTable<Row> {
    type Item = (Name, &'a Row);
    type IntoIter = Rows<'a, Row>;

    fn into_iter(self) -> Rows<'a, Row> {
        self.iter()
    }
}

impl<'a, Row> IntoIterator for &'a mut DataTable<Row> {
    type Item = (Name, &'a mut Row);
    type IntoIter = RowsMut<'a, Row>;

    fn into_iter(self) -> RowsMut<'a, Row> {
        self.iter_mut()
    }
}

impl<Row: Reflect> AnyMap for DataTable<Row> {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn iter(&self) -> Entries<'_, (ValueRef<'_>, ValueRef<'_>)> {
        let (names, rows) = (self.order.names(), &self.rows);
        Box::new(self.order.slots().map(|at| (ValueRef::new(&names[at]), ValueRef::new(&rows[at]))))
    }

    fn iter_mut(&mut self) -> Entries<'_, (ValueRef<'_>, ValueMut<'_>)> {
        self.sort();
        let names = self.order.names().iter().map(ValueRef::new);
        Box::new(names.zip(self.rows.iter_mut().map(ValueMut::new)))
    }

    fn entry(&self, key: ValueRef<'_>) -> Option<(ValueRef<'_>, ValueRef<'_>)> {
        let slot = self.slot_of(key)?;
        Some((ValueRef::new(&self.order.names()[slot]), ValueRef::new(&self.rows[slot])))
    }

    fn get_mut(&mut self, key: ValueRef<'_>) -> Option<ValueMut<'_>> {
        self.slot_of(key).map(|slot| ValueMut::new(&mut self.rows_mut()[slot]))
    }

    fn key_after(&self, key: ValueRef<'_>) -> Option<ValueRef<'_>> {
        Some(ValueRef::new(&self.order.names()[self.order.after(self.slot_of(key)?)?]))
    }

    fn move_before(&mut self, key: ValueRef<'_>, next: Option<ValueRef<'_>>) {
        if let Some(slot) = self.slot_of(key) {
            self.copy_in_order.take();
            self.order.move_before(slot, next.and_then(|next| self.slot_of(next)));
        }
    }

    fn insert(&mut self, key: Value, value: Value) -> bool {
        self.insert(typed::<Name>(key), typed(value)).is_none()
    }

    fn remove(&mut self, key: ValueRef<'_>) -> Option<Value> {
        self.remove(key.downcast_ref::<Name>()?).map(Value::new)
    }

    fn drain(&mut self) -> Vec<(Value, Value)> {
        let rows = std::mem::take(self).into_iter();
        rows.map(|(name, row)| (Value::new(name), Value::new(row))).collect()
    }
}

impl<Row: Reflect> MapShape for DataTable<Row> {
    type Key = Name;
    type Value = Row;
    const NAME: &'static str = "DataTable";
    const ORDER: Order = Order::Inserted;
}

impl<Row: Reflect> Reflect for DataTable<Row> {
    const TYPE: TypeOf<Self> = map_type::<Self>();
}
