//! Loading lists, sets and maps.

use super::newtype::{layers, only_field};
use super::{Fitted, Loader, Read, boxed_bytes};
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Kind, ListMut, MapMut, Type, ValueMut, ViewMut};
use crate::serial::NoteKind;
use crate::serial::layout::{core_of, saved_type, unboxed};
use crate::serial::node::{Node, Unread, excerpt, is_number, unescape_key};

/// A key as a property path shows it.
fn shown(key: &Node<'_>, index: usize) -> String {
    match key {
        Node::Str(text) | Node::Number(text) if is_number(text) => excerpt(text).into_owned(),
        Node::Str(text) => format!("{:?}", excerpt(text)),
        Node::Int(number) => number.to_string(),
        Node::UInt(number) => number.to_string(),
        Node::Unread(Unread::Literal(text)) => excerpt(text).into_owned(),
        _ => index.to_string(),
    }
}

/// Whether a default `ty` says that there is nothing, and so cannot pass for a value that was lost.
pub(super) fn can_be_null(ty: &Type) -> bool {
    matches!(
        unboxed(ty).kind(),
        Kind::Option(_)
            | Kind::InstancedStruct(_)
            | Kind::Delegate(_)
            | Kind::Object(_)
            | Kind::Weak(_)
            | Kind::Interface(_)
            | Kind::Soft(_)
            | Kind::Class(_)
            | Kind::SoftClass(_)
    )
}

impl<'h> Loader<'h> {
    /// Whether the element that was just read may stay in its container. One that was lost must not
    /// stay as a default that nobody saved. [`partial`](Self::partial) is cleared before reading it.
    #[inline]
    pub(crate) fn is_kept(&mut self, fitted: bool, ty: &Type) -> bool {
        match self.partial.take() {
            Some(partial) if partial == saved_type(ty) => false,
            _ => fitted || can_be_null(ty),
        }
    }

    /// Adds the element that `read` gives, which is at `index` in the file, unless it is lost.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push(
        &mut self,
        list: &mut ListMut<'_>,
        index: usize,
        read: impl FnOnce(&mut Self, ValueMut<'_>) -> Fitted,
    ) -> Result<()> {
        let (mark, element) = (self.notes.mark(), list.push_default()?);
        let ty = element.ty();
        self.partial = None;
        let fitted = read(self, element);
        let fitted = self.notes.locate(mark, fitted, |error| error.in_element(index))?;
        if !self.is_kept(fitted, ty) {
            list.remove(list.len() - 1)?;
        }
        Ok(())
    }

    /// Fills a list that is made anew to change its length, from the `Vec` that `read` gives.
    pub(crate) fn rebuilt(&mut self, mut into: ValueMut<'_>, read: Read<'_, 'h>) -> Fitted {
        let filled = into.with_vec(|vec| read(self, vec), |fitted| matches!(fitted, Ok(true)));
        filled.unwrap_or_else(|refusal| self.lose(NoteKind::Mismatch, into.ty(), refusal))
    }

    /// Empties a list, and makes room for `count` elements.
    #[inline]
    pub(crate) fn open_list(&mut self, list: &mut ListMut<'_>, count: usize) -> Result<()> {
        let ty = list.element_type();
        self.budget.allocate(count, ty.layout().size() + boxed_bytes(ty))?;
        if !list.is_empty() {
            list.clear()?;
        }
        list.reserve(count);
        Ok(())
    }

    pub(super) fn list(&mut self, items: &[Node<'_>], into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        match into.view() {
            ViewMut::List(list) if list.is_fixed() => {
                self.fixed(items, &mut list.elements(), ty, false)
            }
            ViewMut::Tuple(tuple) => self.fixed(items, &mut tuple.elements(), ty, true),
            ViewMut::List(mut list) => {
                self.open_list(&mut list, items.len())?;
                for (index, item) in items.iter().enumerate() {
                    let len = list.len();
                    self.push(&mut list, index, |this, into| this.assign(item, into))?;
                    if self.is_recording() {
                        self.record_element(item, list.len() > len)?;
                    }
                }
                Ok(true)
            }
            _ => unreachable!("the caller found a list"),
        }
    }

    /// Fills a fixed number of places. Any that are left over keep their values.
    pub(super) fn fixed(
        &mut self,
        items: &[Node<'_>],
        places: &mut dyn Iterator<Item = ValueMut<'_>>,
        ty: &'static Type,
        are_fields: bool,
    ) -> Fitted {
        let mut is_whole = true;
        for (index, item) in items.iter().enumerate() {
            let locate = |error: Error| {
                if are_fields { error.in_field(index) } else { error.in_element(index) }
            };
            let Some(place) = places.next() else {
                self.at(locate, |this| this.too_many(items.len(), index, ty))?;
                break;
            };
            let part = place.ty();
            self.partial = None;
            let fitted = self.at(locate, |this| this.assign(item, place))?;
            is_whole &= self.is_kept(fitted, part);
            if self.is_recording() {
                self.record_element(item, true)?;
            }
        }
        self.partial = (are_fields && !is_whole).then_some(ty);
        Ok(true)
    }

    #[cold]
    fn too_many(&mut self, count: usize, length: usize, ty: &Type) -> Fitted {
        let message =
            format!("the file has {count} elements, but `{ty}` holds {length}; make it longer");
        self.lose(NoteKind::Mismatch, ty, Error::new(ErrorKind::OutOfRange, message)).map(|_| true)
    }

    /// Empties a set or a map.
    pub(crate) fn open_map(mut into: ValueMut<'_>) -> MapMut<'_> {
        into.reset();
        match into.view() {
            ViewMut::Set(set) => set.0,
            ViewMut::Map(map) => map,
            _ => unreachable!("the caller found a set or a map"),
        }
    }

    /// Adds the entry whose value `read` gives. One whose key or value is lost is left out.
    pub(crate) fn entry(
        &mut self,
        map: &mut MapMut<'_>,
        key: &Node<'_>,
        index: usize,
        read: Read<'_, 'h>,
    ) -> Result<()> {
        self.at(|error| error.in_element(shown(key, index)), |this| this.insert(map, key, read))
    }

    /// [`entry`](Self::entry), for the key of a record.
    pub(crate) fn keyed_entry(
        &mut self,
        map: &mut MapMut<'_>,
        key: &str,
        read: Read<'_, 'h>,
    ) -> Result<()> {
        let key = unescape_key(key);
        let in_newtype = |ty: &'static Type| {
            let inner = only_field(core_of(ty).as_struct()?).and_then(|it| layers(it.ty())?.pop());
            inner.map(core_of)
        };
        let ty = map.map_type().key();
        let is_number = is_number(key)
            && matches!(in_newtype(ty).unwrap_or(core_of(ty)).kind(), Kind::Number(_));
        let key = if is_number { Node::Number(key.into()) } else { Node::Str(key.into()) };
        self.entry(map, &key, 0, read)
    }

    fn insert(&mut self, map: &mut MapMut<'_>, node: &Node<'_>, read: Read<'_, 'h>) -> Result<()> {
        let ty = map.map_type();
        let (mut key, mut value) = (self.fresh(ty.key())?, self.fresh(ty.value())?);
        self.partial = None;
        let key_fits = self.assign(node, key.as_mut())? & self.is_kept(true, ty.key());
        let value_fits = read(self, value.as_mut())?;
        let is_kept = self.is_kept(value_fits, ty.value());
        if self.is_recording() {
            self.record_key(key_fits.then_some(&key), is_kept);
        }
        let is_known = key_fits && map.contains(key.as_ref());
        if ty.value().is::<()>() && self.is_spare_tag(ty.key(), is_known) {
            return Ok(());
        }
        if is_known {
            let message =
                "an earlier key is equal to this one, which was left out; remove one of them";
            self.lose(NoteKind::Mismatch, ty.key(), Error::new(ErrorKind::DataLoss, message))?;
        } else if key_fits && is_kept {
            map.insert(key, value)?;
        }
        Ok(())
    }

    pub(super) fn set(&mut self, items: &[Node<'_>], into: ValueMut<'_>) -> Fitted {
        let mut set = Self::open_map(into);
        for (index, item) in items.iter().enumerate() {
            self.at(
                |error| error.in_element(index),
                |this| this.insert(&mut set, item, &mut |_, _| Ok(true)),
            )?;
            self.record_entry(item, None)?;
        }
        Ok(true)
    }

    pub(super) fn map(&mut self, node: &Node<'_>, into: ValueMut<'_>) -> Fitted {
        fn pair<'a, 'n>(item: &'a Node<'n>) -> Option<&'a [Node<'n>; 2]> {
            if let Node::List(pair) = item { pair.as_slice().try_into().ok() } else { None }
        }
        match node {
            Node::Record(fields) => {
                let mut map = Self::open_map(into);
                for (key, value) in fields {
                    self.keyed_entry(&mut map, key, &mut |this, into| this.assign(value, into))?;
                    self.record_entry(&Node::Str(unescape_key(key).into()), Some(value))?;
                }
            }
            Node::List(items) if items.iter().all(|item| pair(item).is_some()) => {
                let mut map = Self::open_map(into);
                for (index, [key, value]) in items.iter().filter_map(pair).enumerate() {
                    self.entry(&mut map, key, index, &mut |this, into| this.assign(value, into))?;
                    self.record_entry(key, Some(value))?;
                }
            }
            _ => return self.mismatch(node, into.ty()),
        }
        Ok(true)
    }
}
