//! Finding the few operations that turn one value into another.

use super::align;
use super::operation::Operation;
use super::untracked::{Untracked, is_same, is_untracked_part};
use crate::edit::action::{Action, Elements};
use crate::edit::route::{self, Step};
use crate::reflect::{MapMut, MapRef, Order, SetRef, Value, ValueMut, ValueRef, View};

/// So many elements can be inserted one by one in about the time that it takes to copy their list.
const FEW: usize = 16;

/// Adds to `out` what turns `from`, which lies at `route`, into `to`. That is left with defaults
/// in place of what the operations have taken.
pub(super) fn between(
    from: ValueRef<'_>,
    to: ValueMut<'_>,
    route: &mut Vec<Step>,
    out: &mut Vec<Operation>,
) {
    let (from, mut to) = (from.unboxed(), to.unboxed());
    if !is_same(from, to.as_ref()) {
        let mut diff = Diff { route, out };
        if diff.parts(from, to.reborrow()).is_none() {
            diff.add(Action::Set(take(to)));
        }
    }
}

fn take(mut value: ValueMut<'_>) -> Value {
    value.replace(Value::default_of(value.ty())).expect("the default has the same type")
}

/// An operation is far larger than a small element, so many of them cost more than the container.
fn few_of(len: usize) -> usize {
    FEW.max(len / 128)
}

struct Diff<'a> {
    route: &'a mut Vec<Step>,
    out: &'a mut Vec<Operation>,
}

impl Diff<'_> {
    fn add(&mut self, action: Action) {
        self.out.push(Operation { route: self.route.clone(), action });
    }

    fn enter(&mut self, step: Step, from: ValueRef<'_>, to: ValueMut<'_>) {
        self.route.push(step);
        between(from, to, self.route, self.out);
        self.route.pop();
    }

    /// Returns `None`, having done nothing, if the value is best replaced whole.
    fn parts(&mut self, from: ValueRef<'_>, mut to: ValueMut<'_>) -> Option<()> {
        match from.view() {
            View::List(_) | View::InstancedStructContainer(_) => return self.elements(from, to),
            View::Map(old) | View::Set(SetRef(old)) => {
                return self.entries(old, route::entries_of(to.view())?);
            }
            _ if !align::has_same_parts(from, to.as_ref()) => return None,
            _ => {}
        }
        let plain = from.ty().as_struct().into_iter().flat_map(|body| body.plain_fields());
        let plain = Vec::from_iter(plain.filter(|it| !it.is_same(from, to.as_ref())));
        _ = to.reborrow().try_for_each_part(|part, mut new| {
            if let Some(old) = from.part_at(part).filter(|_| !is_untracked_part(part)) {
                self.enter(part.into(), old, new.reborrow());
            }
            // The struct is about to be kept, only for its fields that are not properties.
            if !plain.is_empty() && new.ty().needs_drop() {
                new.reset();
            }
            Ok(())
        });
        if !plain.is_empty() {
            self.add(Action::SetUnreflected(take(to), plain));
        }
        Some(())
    }

    fn elements(&mut self, from: ValueRef<'_>, mut to: ValueMut<'_>) -> Option<()> {
        let (old, new) = (Elements::of(from)?, Elements::of(to.as_ref())?);
        let (old_range, new_range) =
            align::differing((old, new), (0..old.len(), 0..new.len()), false);
        // Replacing the whole makes `non_transactional` fields follow their elements.
        let follows = from.ty().can_hold::<Untracked>();
        if old.len() != new.len() {
            let count = old_range.len() + new_range.len();
            let is_cheap =
                count <= FEW || (old_range.end == old.len() && count <= few_of(old.len()));
            if !is_cheap || (follows && !old_range.is_empty() && !new_range.is_empty()) {
                return None;
            }
            let insert = new_range.map(|at| old.wrap(new.at(at).to_value())).collect();
            self.add(Action::Splice { at: old_range.start, remove: old_range.len(), insert });
            return Some(());
        }
        let changed = old_range.filter(|&at| !is_same(old.at(at), new.at(at)));
        let changed = Vec::from_iter(changed.take(few_of(old.len()) + 1));
        let has_moved = || {
            let partners = align::likeliest(old, new);
            changed.iter().any(|&at| partners[at] != Some(at))
        };
        if changed.len() > few_of(old.len())
            || changed.iter().any(|&at| old.at(at).ty() != new.at(at).ty())
            || (follows && changed.len() > 1 && has_moved())
        {
            return None;
        }
        for at in changed {
            self.enter(Step::Nth(at), old.at(at), route::reach(to.reborrow(), &[Step::Nth(at)])?);
        }
        Some(())
    }

    fn entries(&mut self, old: MapRef<'_>, mut to: MapMut<'_>) -> Option<()> {
        let new = to.as_ref();
        let (mut changed, mut added) = (Vec::new(), Vec::new());
        for (key, value) in new.iter() {
            match old.get(key) {
                None => added.push((key, value)),
                // A map may take two keys for one, such as a name in upper and in lower case.
                Some(_) if old.own_key(key) != Some(key) => return None,
                Some(own) if is_same(own, value) => {}
                Some(_) => changed.push(key.to_value()),
            }
        }
        let removed = Vec::from_iter(old.iter().filter(|&(key, _)| new.get(key).is_none()));
        let is_reordered = old.map_type().order() == Order::Inserted
            && !shared_keys(old, new).eq(shared_keys(new, old));
        if is_reordered || changed.len() + added.len() + removed.len() > few_of(old.len()) {
            return None;
        }
        // Operations are applied from the last, so each entry finds the one that follows it.
        for (key, value) in added {
            let next = new.key_after(key).map(Value::from);
            self.add(Action::Insert { key: key.to_value(), value: value.to_value(), next });
        }
        removed.into_iter().for_each(|(key, _)| self.add(Action::Remove { key: key.to_value() }));
        for key in changed {
            let (old, new) = (old.get(key.as_ref())?, to.reborrow().get(key.as_ref())?);
            self.enter(Step::Entry(key), old, new);
        }
        Some(())
    }
}

fn shared_keys<'a>(map: MapRef<'a>, other: MapRef<'a>) -> impl Iterator<Item = ValueRef<'a>> {
    map.iter().map(|(key, _)| key).filter(move |&key| other.get(key).is_some())
}
