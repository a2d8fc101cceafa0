//! One change to a part of a property.

use super::align;
use super::untracked::{Untracked, is_untracked_part};
use crate::edit::action::{Action, Elements};
use crate::edit::route::{self, Step};
use crate::reflect::{ValueMut, ValuePart, ValueRef};

#[derive(Clone)]
pub(super) struct Operation {
    /// From the property. It can be followed by [`route::reach`].
    pub(super) route: Vec<Step>,
    pub(super) action: Action,
}

impl Operation {
    /// Applies it to `value`, which the first `skip` steps of the route lead to.
    pub(super) fn apply(&mut self, value: ValueMut<'_>, skip: usize) {
        // Every write passes the barrier, so the value is the one that this was made for.
        let Some(target) = route::reach(value, &self.route[skip..]) else { return };
        if let Action::Set(saved) = &mut self.action {
            copy_untracked(saved.as_mut(), target.as_ref());
        }
        self.action.apply(target);
    }
}

/// Copies the `non_transactional` fields of `current` into the parts of `saved` that stand for theirs.
fn copy_untracked(saved: ValueMut<'_>, current: ValueRef<'_>) {
    if saved.ty() != current.ty() || !current.ty().can_hold::<Untracked>() {
        return;
    }
    let lists = Elements::of(saved.as_ref()).zip(Elements::of(current));
    let partners = lists.map(|(old, new)| align::likeliest(old, new)).unwrap_or_default();
    let copied = saved.try_for_each_part(|part, mut to| {
        let from = match part {
            ValuePart::Index(at) => partners[at].map(ValuePart::Index),
            part => Some(part),
        };
        match from.and_then(|from| current.part_at(from)) {
            Some(from) if is_untracked_part(part) => drop(to.replace(from.to_value())?),
            Some(from) => copy_untracked(to, from),
            None => {}
        }
        Ok(())
    });
    copied.expect("the two fields have one type");
}
