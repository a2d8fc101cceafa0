//! Changing the values of certain types, wherever they lie inside another.

use super::can_hold::TypeSet;
use super::parts::Hold;
use crate::reflect::{Kind, SetMut, ValueMut, ViewMut};
use crate::{Error, Result};

/// Values nested deeper than this wait in a list, so that a long chain of boxes needs no stack.
const RECURSION_LIMIT: usize = 64;

/// A value that [`ValueMut::rewrite`] has found.
#[derive(Debug)]
#[non_exhaustive]
pub struct VisitMut<'a> {
    /// The value, without any boxes around it.
    pub value: ValueMut<'a>,
    /// How the strong references in the value hold their targets. It is never [`Hold::Weak`].
    pub hold: Hold,
    /// Whether it lies in a key of a map or an element of a set. Keys that become equal merge.
    pub is_in_key: bool,
}

impl ValueMut<'_> {
    /// Lets `change` write each value of a type in `S`, at any depth: also in keys, transient fields
    /// and the stand-ins of adapted values. No object is entered, and no value in `S`.
    ///
    /// `change` says whether it changed the value, and the result whether it changed any. An adapted
    /// value is made anew from its stand-in only after a change.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use uobject::ValueMut;
    /// use uobject::reflect::OfType;
    ///
    /// let mut prices = BTreeMap::from([(1_u8, vec![2_u8])]);
    /// ValueMut::new(&mut prices).rewrite::<OfType<u8>>(&mut |found| {
    ///     found.value.downcast_mut::<u8>().map(|it| *it *= 10).is_some()
    /// })?;
    /// assert_eq!(prices[&10], [20]);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an adapter refuses its changed stand-in. Its value stays, and all others have been changed.
    pub fn rewrite<S: TypeSet>(self, change: &mut dyn FnMut(VisitMut<'_>) -> bool) -> Result<bool> {
        let mut rewriter = Rewriter { change, changes: 0, refusal: None };
        rewriter.whole::<S>(VisitMut { value: self, hold: Hold::Strong, is_in_key: false });
        rewriter.refusal.map_or(Ok(rewriter.changes > 0), Err)
    }
}

struct Rewriter<'c> {
    change: &'c mut dyn FnMut(VisitMut<'_>) -> bool,
    changes: usize,
    /// The first error of an adapter. The walk goes on, so that no map is left drained.
    refusal: Option<Error>,
}

impl Rewriter<'_> {
    fn whole<S: TypeSet>(&mut self, visit: VisitMut<'_>) {
        let (mut next, mut later) = (visit.value.ty().can_hold::<S>().then_some(visit), Vec::new());
        while let Some(visit) = next {
            self.open::<S>(visit, 0, &mut later);
            next = later.pop();
        }
    }

    fn open<'a, S: TypeSet>(
        &mut self,
        VisitMut { value, hold, is_in_key }: VisitMut<'a>,
        depth: usize,
        later: &mut Vec<VisitMut<'a>>,
    ) {
        let value = value.unboxed();
        let ty = value.ty();
        if S::has(ty) {
            self.changes += usize::from((self.change)(VisitMut { value, hold, is_in_key }));
            return;
        }
        let is_rebuilt = match ty.kind {
            // Lists of references are what most objects have, and need no search.
            Kind::List(list)
                if list.rebuilt.is_none()
                    && S::has(list.element)
                    && !matches!(list.element.kind, Kind::Box(_)) =>
            {
                let ViewMut::List(list) = value.view() else { unreachable!("this is a list") };
                for value in list.elements() {
                    self.changes += usize::from((self.change)(VisitMut { value, hold, is_in_key }));
                }
                return;
            }
            Kind::Set(_) | Kind::Adapted(_) => true,
            Kind::Map(map) => map.key().can_hold::<S>(),
            _ => false,
        };
        if is_rebuilt {
            return self.rebuild::<S>(VisitMut { value, hold, is_in_key });
        }
        _ = value.try_for_each_part(|part, value| {
            if value.ty().can_hold::<S>() {
                let visit = VisitMut { value, hold: hold.inside(part), is_in_key };
                match depth {
                    ..RECURSION_LIMIT => self.open::<S>(visit, depth + 1, later),
                    _ => later.push(visit),
                }
            }
            Ok(())
        });
    }

    /// Changes what cannot be written in place: a stand-in, or keys, which may then belong elsewhere.
    fn rebuild<S: TypeSet>(&mut self, VisitMut { value, hold, is_in_key }: VisitMut<'_>) {
        let ty = value.ty();
        match value.view() {
            ViewMut::Map(mut map) | ViewMut::Set(SetMut(mut map)) => {
                for (mut key, mut value) in map.drain() {
                    self.whole::<S>(VisitMut { value: key.as_mut(), hold, is_in_key: true });
                    self.whole::<S>(VisitMut { value: value.as_mut(), hold, is_in_key });
                    map.insert(key, value).expect("the entry came from this map");
                }
            }
            ViewMut::Adapted(mut adapted) => {
                let (mut stand_in, before) = (adapted.repr(), self.changes);
                self.whole::<S>(VisitMut { value: stand_in.as_mut(), hold, is_in_key });
                // A value may have more than its stand-in shows, so it is rebuilt only if it must be.
                if self.changes != before
                    && let Err(error) = adapted.set_repr(stand_in)
                {
                    let cause =
                        format_args!("the adapter of `{ty}` refuses the remapped references");
                    self.refusal.get_or_insert(error.context(cause));
                }
            }
            _ => unreachable!("`{ty}` can be written in place"),
        }
    }
}
