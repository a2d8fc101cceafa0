//! Visiting all that lies inside a value, alone or beside another.

use std::fmt::Write;
use std::ops::ControlFlow;

use super::can_hold::{AnyType, TypeSet};
use super::parts::{Hold, ValuePart};
use crate::reflect::{Kind, Property, Value, ValueRef, View};

/// Down to this depth a walk recurses, which needs no allocation. Below it, the unfinished values
/// wait in a list, so that a long chain of boxes needs no stack.
const RECURSION_LIMIT: usize = 16;

/// How a visitor wants to go on from a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// To the parts of the value.
    Enter,
    /// Past the parts of the value.
    Skip,
    /// Nowhere: the walk ends.
    Stop,
}

/// A value that [`ValueRef::visit`] has come to, and the way there.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    value: ValueRef<'a>,
    /// In a walk of two values, what the other has in this place.
    other: Option<ValueRef<'a>>,
    hold: Hold,
    /// The way leads from `outer` through `between`, and then through `part`.
    outer: Option<&'a Visit<'a>>,
    between: &'a [ValuePart<'a>],
    part: Option<ValuePart<'a>>,
}

impl<'a> Visit<'a> {
    /// The value, without any boxes around it.
    #[must_use]
    #[inline]
    pub fn value(&self) -> ValueRef<'a> {
        self.value
    }

    /// How the strong references in the value hold their targets. It is never [`Hold::Weak`].
    #[must_use]
    #[inline]
    pub fn hold(&self) -> Hold {
        self.hold
    }

    /// The property, if the value is a field.
    #[must_use]
    #[inline]
    pub fn property(&self) -> Option<&'static Property> {
        self.part?.property()
    }

    /// The parts that lead to the value, from the innermost outwards.
    pub fn way(&self) -> impl Iterator<Item = ValuePart<'a>> {
        std::iter::successors(Some(self), |visit| visit.outer)
            .flat_map(|visit| visit.part.into_iter().chain(visit.between.iter().rev().copied()))
    }

    /// The property path of the value, such as `slots[2].item`. No path can name a key, so that is
    /// described by its number, as in `owners (key 0)`.
    #[must_use]
    pub fn path(&self) -> String {
        let mut path = String::new();
        for part in Vec::from_iter(self.way()).into_iter().rev() {
            let dot = if path.is_empty() { "" } else { "." };
            // Writing to a `String` cannot fail.
            _ = match part {
                ValuePart::Field(property) => write!(path, "{dot}{}", property.name()),
                ValuePart::Position(at) => write!(path, "{dot}{at}"),
                ValuePart::Index(at) => write!(path, "[{at}]"),
                ValuePart::Key(at, _) => write!(path, " (key {at})"),
                ValuePart::Entry(key) => write!(path, "[{}]", key.as_path_key()),
                ValuePart::Content | ValuePart::StandIn => Ok(()),
            };
        }
        path
    }
}

impl ValueRef<'_> {
    /// Calls `visitor` with this value, and then with each part of it that [can
    /// hold](crate::reflect::Type::can_hold) one of `S`, in order and at any depth. That includes
    /// keys, transient fields and the stand-ins of adapted values. No object is entered.
    ///
    /// ```
    /// use uobject::ValueRef;
    /// use uobject::reflect::{Flow, OfType};
    ///
    /// let rounds = vec![(Some(3_u8), "won".to_owned()), (None, "left".to_owned())];
    /// let mut found = Vec::new();
    /// ValueRef::new(&rounds).visit::<OfType<u8>>(&mut |visit| {
    ///     found.extend(visit.value().downcast_ref::<u8>().map(|&it| (visit.path(), it)));
    ///     Flow::Enter
    /// });
    /// assert_eq!(found, [("[0].0".to_owned(), 3)]);
    /// ```
    pub fn visit<S: TypeSet>(self, visitor: &mut dyn FnMut(&Visit<'_>) -> Flow) {
        walk::<S>(self, None, visitor);
    }

    /// As [`visit`](Self::visit), with what `other` has in the [same place](Self::part_at), which
    /// may be of another type. Places that only one of the two has are left out;
    /// [`has_shape_of`](Self::has_shape_of) tells whether a pair has any.
    ///
    /// ```
    /// use uobject::ValueRef;
    /// use uobject::reflect::{AnyType, Flow};
    ///
    /// let (old, new) = ((1, vec![2, 3]), (1, vec![2, 4]));
    /// let mut changed = Vec::new();
    /// ValueRef::new(&new).visit_pair::<AnyType>(ValueRef::new(&old), &mut |new, old| {
    ///     if new.value().parts().next().is_none() && new.value() != old {
    ///         changed.push(new.path());
    ///     }
    ///     Flow::Enter
    /// });
    /// assert_eq!(changed, ["1[1]"]);
    /// ```
    pub fn visit_pair<S: TypeSet>(
        self,
        other: ValueRef<'_>,
        visitor: &mut dyn FnMut(&Visit<'_>, ValueRef<'_>) -> Flow,
    ) {
        walk::<S>(self, Some(other.unboxed()), &mut |visit| {
            visitor(visit, visit.other.expect("a walk of two values has both"))
        });
    }

    /// Compares as `==` does, but first lets `decide` say whether each pair of parts is equal.
    /// Where it answers `None`, the two must have one shape and equal parts.
    pub fn eq_by(
        self,
        other: ValueRef<'_>,
        decide: &mut dyn FnMut(&Visit<'_>, ValueRef<'_>) -> Option<bool>,
    ) -> bool {
        let mut is_equal = true;
        self.visit_pair::<AnyType>(other, &mut |visit, other| {
            let value = visit.value;
            is_equal = match decide(visit, other) {
                Some(is_equal) => is_equal,
                None if !is_adapted(value) && value.parts().next().is_none() => value == other,
                None if value.has_shape_of(other) => return Flow::Enter,
                None => false,
            };
            if is_equal { Flow::Skip } else { Flow::Stop }
        });
        is_equal
    }
}

fn is_adapted(value: ValueRef<'_>) -> bool {
    matches!(value.ty().kind, Kind::Adapted(_))
}

fn stand_in(value: ValueRef<'_>) -> Option<Value> {
    if let View::Adapted(stand_in) = value.view() { Some(stand_in) } else { None }
}

type Visitor<'v> = &'v mut dyn FnMut(&Visit<'_>) -> Flow;

fn walk<S: TypeSet>(value: ValueRef<'_>, other: Option<ValueRef<'_>>, visitor: Visitor<'_>) {
    let value = value.unboxed();
    let top = Visit { value, other, hold: Hold::Strong, outer: None, between: &[], part: None };
    if visitor(&top) == Flow::Enter && value.ty().can_hold::<S>() {
        _ = enter::<S>(&top, 0, visitor);
    }
}

/// Visits all that is inside `outer`.
fn enter<S: TypeSet>(outer: &Visit<'_>, depth: usize, visitor: Visitor<'_>) -> ControlFlow<()> {
    if is_adapted(outer.value) {
        return enter_stand_in::<S>(outer, depth, visitor);
    }
    let mut level = (outer.value.parts(), outer.other, outer.hold);
    let (mut waiting, mut between) = (Vec::new(), Vec::new());
    loop {
        let (parts, others, hold) = &mut level;
        let Some((part, value)) = parts.find(|(_, value)| value.ty().can_hold::<S>()) else {
            let Some(around) = waiting.pop() else { return ControlFlow::Continue(()) };
            level = around;
            between.pop();
            continue;
        };
        let other = match others.map(|others| others.part_at(part)) {
            Some(None) => continue,
            other => other.flatten().map(ValueRef::unboxed),
        };
        let (value, hold) = (value.unboxed(), hold.inside(part));
        let visit =
            Visit { value, other, hold, outer: Some(outer), between: &between, part: Some(part) };
        match visitor(&visit) {
            Flow::Stop => return ControlFlow::Break(()),
            Flow::Skip => {}
            Flow::Enter if depth < RECURSION_LIMIT || is_adapted(value) => {
                enter::<S>(&visit, depth + 1, visitor)?;
            }
            Flow::Enter => {
                waiting.push(std::mem::replace(&mut level, (value.parts(), other, hold)));
                between.push(part);
            }
        }
    }
}

fn enter_stand_in<S: TypeSet>(
    outer: &Visit<'_>,
    depth: usize,
    visitor: Visitor<'_>,
) -> ControlFlow<()> {
    let (Some(value), other @ (None | Some(Some(_)))) =
        (stand_in(outer.value), outer.other.map(stand_in))
    else {
        return ControlFlow::Continue(());
    };
    let other = other.flatten();
    let visit = Visit {
        value: value.as_ref().unboxed(),
        other: other.as_ref().map(|other| other.as_ref().unboxed()),
        hold: outer.hold,
        outer: Some(outer),
        between: &[],
        part: Some(ValuePart::StandIn),
    };
    match visitor(&visit) {
        Flow::Stop => ControlFlow::Break(()),
        Flow::Skip => ControlFlow::Continue(()),
        Flow::Enter => enter::<S>(&visit, depth + 1, visitor),
    }
}
