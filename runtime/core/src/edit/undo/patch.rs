//! The operations that restore an earlier value of a property.

use foldhash::HashSet;

use super::diff;
use super::operation::Operation;
use crate::edit::action::Action;
use crate::edit::route::{self, Step, is_same_key};
use crate::reflect::{ObjectId, Sizer, Value, ValueMut, ValueRef, View};

/// Each new [`Action::Set`] is compared with the other operations, so beyond this many a copy of
/// the whole property is cheaper.
const MOST_OPERATIONS: usize = 64;

/// Operations that are applied from the last to the first.
#[derive(Clone, Default)]
pub(super) struct Patch(Vec<Operation>);

impl Patch {
    /// Turns any value into this one.
    pub(super) fn snapshot(value: ValueRef<'_>) -> Self {
        Self::set(value.unboxed().to_value())
    }

    /// As [`Self::snapshot`], for a copy that has been made.
    pub(super) fn set(value: Value) -> Self {
        Operation { route: Vec::new(), action: Action::Set(value) }.into()
    }

    /// Turns `from` into `to`.
    pub(super) fn between(from: ValueRef<'_>, to: ValueRef<'_>) -> Self {
        let mut patch = Self::snapshot(to);
        patch.shrink(from);
        patch
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it puts back what is at `route`, whatever is written there next.
    pub(super) fn covers(&self, route: &[Step]) -> bool {
        self.0.last().is_some_and(|last| {
            matches!(last.action, Action::Set(_)) && starts_with(route, &last.route)
        })
    }

    /// Whether it only removes elements from a list, and inserts references to `objects`.
    pub(super) fn only_splices(&self, objects: &HashSet<ObjectId>) -> bool {
        let is_one =
            |it: ValueRef<'_>| matches!(it.view(), View::Object(id) if objects.contains(&id));
        self.0.iter().all(|it| it.route.is_empty() && matches!(it.action, Action::Splice { .. }))
            && self.values().all(is_one)
    }

    /// Changes `value`, and becomes the patch that changes it back.
    pub(super) fn apply(&mut self, mut value: ValueMut<'_>) {
        self.0.reverse();
        self.0.iter_mut().for_each(|operation| operation.apply(value.reborrow(), 0));
    }

    /// Adds the patch that takes back a later change, after which the property is `now`.
    pub(super) fn extend(&mut self, later: Self, now: ValueRef<'_>) {
        if self.is_empty() {
            *self = later;
            return;
        }
        let has_set = later.0.iter().any(|it| matches!(it.action, Action::Set(_)));
        later.0.into_iter().for_each(|operation| self.push(operation));
        if has_set && self.0.len() > MOST_OPERATIONS {
            self.extend(Self::snapshot(now), now);
        }
    }

    /// A saved value takes in the earlier operations inside it, so saved values never overlap.
    fn push(&mut self, mut later: Operation) {
        if self.covers(&later.route) {
            return;
        }
        if let Action::Set(saved) = &mut later.action {
            for at in (0..self.0.len()).rev() {
                let earlier = &self.0[at];
                if starts_with(&earlier.route, &later.route) {
                    self.0.remove(at).apply(saved.as_mut(), later.route.len());
                } else if starts_with(&later.route, &earlier.route) {
                    match earlier.action {
                        Action::Set(_) => return,
                        Action::SetUnreflected(..) => {}
                        _ => break,
                    }
                }
            }
        }
        self.0.push(later);
    }

    /// Keeps of the saved values only what differs from `now`. Values that were saved before an
    /// element was added, removed or moved stay whole, since their routes may lead elsewhere in `now`.
    pub(super) fn shrink(&mut self, now: ValueRef<'_>) {
        let moved = self.0.iter().rposition(|it| it.action.moves_elements());
        for Operation { mut route, action } in self.0.split_off(moved.map_or(0, |at| at + 1)) {
            match (action, route::read(now, &route)) {
                (Action::Set(mut saved), Some(current)) => {
                    diff::between(current.get(), saved.as_mut(), &mut route, &mut self.0);
                }
                (action, _) => self.0.push(Operation { route, action }),
            }
        }
        self.0.shrink_to_fit();
    }

    pub(super) fn values(&self) -> impl Iterator<Item = ValueRef<'_>> {
        self.0.iter().flat_map(|operation| {
            let keys = operation.route.iter().filter_map(|step| match step {
                Step::Entry(key) => Some(key.as_ref()),
                _ => None,
            });
            keys.chain(operation.action.values())
        })
    }

    /// The memory that it holds. Long lists are sampled, since a drag comes here in every frame.
    pub(super) fn bytes(&self) -> usize {
        let of_value = |value: ValueRef<'_>| {
            let mut sizer = Sizer::estimating();
            sizer.add(value);
            value.ty().layout().size() + sizer.bytes()
        };
        let of_operation = |it: &Operation| size_of_val(it) + size_of_val(&*it.route);
        self.0.iter().map(of_operation).chain(self.values().map(of_value)).sum()
    }
}

impl From<Operation> for Patch {
    fn from(operation: Operation) -> Self {
        Self(vec![operation])
    }
}

fn starts_with(route: &[Step], start: &[Step]) -> bool {
    let is_same = |steps| match steps {
        (&Step::Property(a), &Step::Property(b)) => std::ptr::eq(a, b),
        (Step::Nth(a), Step::Nth(b)) => a == b,
        (Step::Entry(a), Step::Entry(b)) => is_same_key(a.as_ref(), b.as_ref()),
        (a, b) => matches!((a, b), (Step::Content, Step::Content)),
    };
    route.len() >= start.len() && route.iter().zip(start).all(is_same)
}
