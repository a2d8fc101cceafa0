//! The unit of undo: a property, or one element of a long container.

use super::untracked;
use crate::edit::route::{self, Step, is_same_key};
use crate::edit::rules::len_of;
use crate::reflect::{Kind, Property, Value, ValueMut, ValueRef};

/// A container with no more elements than this is saved whole. That is cheap, and it comes back
/// right even if code outside any transaction has moved its elements since.
const SHORT: usize = 256;

/// A part of an object, with the value that it does not have now.
pub(super) struct Place {
    /// It starts with a property, and can be followed by [`route::reach`].
    route: Vec<Step>,
    pub(super) saved: Value,
}

impl Place {
    pub(super) fn of_property(property: &'static Property, value: ValueRef<'_>) -> Option<Self> {
        let is_tracked = !untracked::is_untracked(property);
        is_tracked.then(|| Self {
            route: vec![Step::Property(property)],
            saved: value.unboxed().to_value(),
        })
    }

    /// What must be saved of `object` before a write at `route`: the element of the last long
    /// container on the way, or else the property. It is `None` if undo ignores that part.
    pub(super) fn around(object: ValueRef<'_>, route: &[Step]) -> Option<Self> {
        let mut steps = 1;
        for (at, step) in route.iter().enumerate() {
            match step {
                Step::Property(property) if untracked::is_untracked(property) => return None,
                Step::Property(_) | Step::Content => continue,
                Step::Nth(_) => {}
                // Other keys can be equal to a map without being equal as values.
                Step::Entry(key)
                    if matches!(key.ty().kind(), Kind::Name | Kind::String | Kind::Number(_)) => {}
                _ => break,
            }
            if len_of(route::read(object, &route[..at])?.get()) > Some(SHORT) {
                steps = at + 1;
            }
        }
        let route = route.get(..steps)?;
        Some(Self { saved: route::read(object, route)?.get().to_value(), route: route.to_vec() })
    }

    pub(super) fn property(&self) -> Option<&'static Property> {
        self.route.first().and_then(Step::property)
    }

    /// The way from here to `inner`, if that is this place or lies inside it.
    fn route_to<'a>(&self, inner: &'a Self) -> Option<&'a [Step]> {
        let (start, rest) = inner.route.split_at_checked(self.route.len())?;
        let is_same = |steps| match steps {
            (&Step::Property(a), &Step::Property(b)) => std::ptr::eq(a, b),
            (Step::Nth(a), Step::Nth(b)) => a == b,
            (Step::Entry(a), Step::Entry(b)) => is_same_key(a.as_ref(), b.as_ref()),
            (a, b) => matches!((a, b), (Step::Content, Step::Content)),
        };
        self.route.iter().zip(start).all(is_same).then_some(rest)
    }

    /// Joins the `earlier` places, which keep their older values and never overlap.
    pub(super) fn join(mut self, earlier: &mut Vec<Self>) {
        if earlier.iter().any(|outer| outer.route_to(&self).is_some()) {
            return;
        }
        earlier.retain_mut(|inner| {
            let Some(rest) = self.route_to(inner) else { return true };
            if let Some(mut part) = route::reach(self.saved.as_mut(), rest) {
                // The types differ only if the older value has no place here any more.
                _ = part.swap(inner.saved.as_mut());
            }
            false
        });
        earlier.push(self);
    }

    pub(super) fn differs_from(&mut self, object: ValueRef<'_>) -> bool {
        route::read(object, &self.route).is_some_and(|current| {
            untracked::carry(self.saved.as_mut(), current.get());
            self.saved.as_ref() != current.get()
        })
    }

    /// Returns whether the object still has this place.
    pub(super) fn exchange(&mut self, object: ValueMut<'_>) -> bool {
        route::reach(object, &self.route).is_some_and(|mut current| {
            untracked::carry(self.saved.as_mut(), current.as_ref());
            current.swap(self.saved.as_mut()).is_ok()
        })
    }
}
