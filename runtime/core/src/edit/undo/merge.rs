//! Making a step's change to a value that something else has changed since.
//!
//! As in a merge of branches, `base` is what the step left, `ours` is what undoing it would make of
//! that, and `theirs` is what the value has become.

use foldhash::{HashMap, HashSet};

use super::align::{self, Alignment};
use super::untracked::{digest, is_same, is_untracked_part};
use crate::edit::action::{Action, Elements};
use crate::edit::route;
use crate::reflect::{MapMut, MapRef, Order, SetRef, Value, ValueMut, ValueRef, View, ViewMut};
use crate::{Error, ErrorKind, Result};

/// What happens where both sides have changed the same thing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnConflict {
    Refuse,
    TakeOurs,
}

pub(super) fn conflict(what: &str) -> Error {
    Error::new(ErrorKind::Conflict, format!("{what} outside any transaction"))
}

fn unclear() -> Error {
    conflict("its elements cannot be matched, since it has been changed")
}

impl OnConflict {
    /// Makes in `theirs` the changes from `base` to `ours`. After an error it is partly merged.
    pub(super) fn merge(
        self,
        base: ValueRef<'_>,
        ours: ValueRef<'_>,
        mut theirs: ValueMut<'_>,
    ) -> Result<()> {
        if is_same(base, ours) || is_same(ours, theirs.as_ref()) {
            return Ok(());
        }
        let has_one_type = base.ty() == ours.ty() && base.ty() == theirs.ty();
        if !is_same(base, theirs.as_ref()) {
            let merged = has_one_type.then(|| self.parts(base, ours, theirs.reborrow())).flatten();
            let merged = merged.unwrap_or_else(|| Err(conflict("it has been changed again")));
            if merged.is_ok() || self == Self::Refuse {
                return merged;
            }
        }
        theirs.replace(ours.to_value()).map(drop)
    }

    /// It is `None` if the three values have no parts in common.
    fn parts(
        self,
        base: ValueRef<'_>,
        ours: ValueRef<'_>,
        mut theirs: ValueMut<'_>,
    ) -> Option<Result<()>> {
        Some(match (base.view(), ours.view(), theirs.reborrow().view()) {
            (View::Adapted(a), View::Adapted(b), ViewMut::Adapted(mut c)) => {
                let mut repr = c.repr();
                self.merge(a.as_ref(), b.as_ref(), repr.as_mut()).and_then(|()| c.set_repr(repr))
            }
            (
                View::MulticastDelegate(a),
                View::MulticastDelegate(b),
                ViewMut::MulticastDelegate(c),
            ) => {
                let [had, wanted] = [a, b].map(HashSet::from_iter);
                c.retain(|binding| wanted.contains(binding) || !had.contains(binding));
                let has: HashSet<_> = c.iter().copied().collect();
                c.extend(b.iter().filter(|&it| !had.contains(it) && !has.contains(it)));
                Ok(())
            }
            (View::Map(a) | View::Set(SetRef(a)), View::Map(b) | View::Set(SetRef(b)), c) => {
                self.entries(a, b, route::entries_of(c)?)
            }
            (View::List(_) | View::InstancedStructContainer(_), ..) => {
                self.list(Elements::of(base)?, Elements::of(ours)?, theirs)
            }
            _ => {
                let is_alike = |other| align::has_same_parts(base, other);
                (is_alike(ours) && is_alike(theirs.as_ref()))
                    .then(|| self.fields(base, ours, theirs))?
            }
        })
    }

    /// Merges values that [have the same parts](align::has_same_parts).
    fn fields(self, base: ValueRef<'_>, ours: ValueRef<'_>, theirs: ValueMut<'_>) -> Result<()> {
        let (base, ours, mut theirs) = (base.unboxed(), ours.unboxed(), theirs.unboxed());
        // A field that is not a property gets our value, if it is known that only we changed it.
        let mut copy = None;
        for field in base.ty().as_struct().into_iter().flat_map(|body| body.plain_fields()) {
            if !field.is_same(base, ours) && field.is_same(base, theirs.as_ref()) {
                field.swap(theirs.reborrow(), copy.get_or_insert_with(|| ours.to_value()).as_mut());
            }
        }
        theirs.try_for_each_part(|part, theirs| match base.part_at(part).zip(ours.part_at(part)) {
            Some((base, ours)) if !is_untracked_part(part) => self.merge(base, ours, theirs),
            _ => Ok(()),
        })
    }

    /// The result must be the same by every explanation of what became of the elements.
    fn list(self, base: Elements<'_>, ours: Elements<'_>, mut list: ValueMut<'_>) -> Result<()> {
        let theirs = Elements::of(list.as_ref()).ok_or_else(unclear)?;
        let (mut agreed, their_alignments) = (None::<Vec<Value>>, align::plausible(base, theirs));
        for to_ours in align::plausible(base, ours) {
            for to_theirs in &their_alignments {
                let merged = self.elements([base, ours, theirs], &to_ours, to_theirs)?;
                let differs = |other: &Vec<Value>| {
                    other.len() != merged.len()
                        || other.iter().zip(&merged).any(|(a, b)| !is_same(a.as_ref(), b.as_ref()))
                };
                if agreed.as_ref().is_some_and(differs) {
                    return Err(unclear());
                }
                agreed.get_or_insert(merged);
            }
        }
        let (merged, remove) = (agreed.unwrap_or_default(), theirs.len());
        if let ViewMut::List(array) = list.reborrow().view()
            && array.is_fixed()
        {
            if merged.len() != remove {
                return Err(unclear());
            }
            return array
                .elements()
                .zip(merged)
                .try_for_each(|(mut to, it)| to.replace(it).map(drop));
        }
        let insert = merged.into_iter().map(|it| base.wrap(it)).collect();
        Action::Splice { at: 0, remove, insert }.apply(list).ok_or_else(unclear)
    }

    fn elements(
        self,
        [base, ours, theirs]: [Elements<'_>; 3],
        to_ours: &Alignment,
        to_theirs: &Alignment,
    ) -> Result<Vec<Value>> {
        // An element without a partner may be one of the new ones, moved and changed.
        let has_new = |list: Elements<'_>, to: &Alignment| to.iter().flatten().count() < list.len();
        let (we_add, they_add) = (has_new(ours, to_ours), has_new(theirs, to_theirs));
        for (at, element) in base.iter().enumerate() {
            match (to_ours[at], to_theirs[at]) {
                (None, Some(to)) if !is_same(element, theirs.at(to)) => {
                    return Err(conflict("it has been changed").in_element(to));
                }
                (Some(to), None) if they_add && !is_same(element, ours.at(to)) => {
                    return Err(unclear());
                }
                (None, None) if we_add || (they_add && !align::is_reference(element)) => {
                    return Err(unclear());
                }
                _ => {}
            }
        }
        let order = merged_order((to_ours, ours.len()), (to_theirs, theirs.len()))?;
        let element = |source| match source {
            ElementSource::Ours(at) => Ok(ours.at(at).to_value()),
            ElementSource::Theirs(at) => Ok(theirs.at(at).to_value()),
            ElementSource::Both { base: at, ours: our_index, theirs: index } => {
                let (base, ours) = (base.at(at), ours.at(our_index));
                // The elements of a container of instanced structs can change their type.
                let is_retyped = base.ty() != ours.ty() && is_same(base, theirs.at(index));
                let mut merged = if is_retyped { ours } else { theirs.at(index) }.to_value();
                let result = self.merge(base, ours, merged.as_mut());
                result.map(|()| merged).map_err(|error| error.in_element(index))
            }
        };
        order.into_iter().map(element).collect()
    }

    fn entries(self, base: MapRef<'_>, ours: MapRef<'_>, mut theirs: MapMut<'_>) -> Result<()> {
        let is_ordered = base.map_type().order() == Order::Inserted;
        let order = is_ordered.then(|| merged_keys(base, ours, theirs.as_ref())).transpose()?;
        // An entry that has gone may be one of the new ones, under another key.
        let gains = |map: MapRef<'_>| map.iter().any(|(key, _)| base.get(key).is_none());
        let (we_add, they_add) = (gains(ours), gains(theirs.as_ref()));
        let is_set = base.map_type().value().is::<()>();
        let added = ours.iter().filter(|&(key, _)| base.get(key).is_none());
        for (key, _) in base.iter().chain(added) {
            let merged = match (base.get(key), ours.get(key), theirs.peek(key)) {
                (Some(base), Some(ours), Some(_)) => {
                    theirs.reborrow().get(key).map_or(Ok(()), |it| self.merge(base, ours, it))
                }
                (Some(base), Some(ours), None) if they_add && !is_same(base, ours) => {
                    Err(conflict("it has been removed or given another key"))
                }
                (Some(_), None, None) if !is_set && (we_add || they_add) => {
                    Err(conflict("it has been removed or given another key"))
                }
                (Some(base), None, Some(now)) if is_same(base, now) => {
                    theirs.remove(key);
                    Ok(())
                }
                (Some(_), None, Some(_)) => Err(conflict("it has been changed")),
                (None, Some(ours), None) => theirs.insert(key.into(), ours.into()).map(drop),
                (None, Some(ours), Some(now)) if !is_same(ours, now) => {
                    Err(conflict("the key has been used again"))
                }
                _ => Ok(()),
            };
            merged.map_err(|error| error.in_element(format_args!("{key:?}")))?;
            // The step may have changed only the case of a name.
            if let Some(own) = ours.own_key(key).filter(|&it| it != key)
                && let Some(value) = theirs.remove(key)
            {
                theirs.insert(own.into(), value)?;
            }
        }
        // A move may cost the whole map, so the keys that are in their places stay.
        let order = order.unwrap_or_default();
        let keys = theirs.as_ref().iter().map(|(key, _)| key);
        let placed = keys.zip(&order).take_while(|(key, wanted)| *key == wanted.as_ref()).count();
        order[placed..].iter().for_each(|key| theirs.move_before(key.as_ref(), None));
        Ok(())
    }
}

/// Where an element of a merged list comes from.
#[derive(Clone, Copy)]
enum ElementSource {
    Ours(usize),
    Theirs(usize),
    Both { base: usize, ours: usize, theirs: usize },
}

/// Takes the order of the side that has changed it. The other side's new elements go after the
/// elements that they follow there. Each side is an alignment with the length of its list.
fn merged_order(
    ours: (&Alignment, usize),
    theirs: (&Alignment, usize),
) -> Result<Vec<ElementSource>> {
    // `None` stands for an element that the other side has removed.
    let mut our_list = Vec::from_iter((0..ours.1).map(|at| Some(ElementSource::Ours(at))));
    let mut their_list = Vec::from_iter((0..theirs.1).map(|at| Some(ElementSource::Theirs(at))));
    for (base, (&ours, &theirs)) in ours.0.iter().zip(theirs.0).enumerate() {
        let both =
            ours.zip(theirs).map(|(ours, theirs)| ElementSource::Both { base, ours, theirs });
        ours.into_iter().for_each(|at| our_list[at] = both);
        theirs.into_iter().for_each(|at| their_list[at] = both);
    }
    let we_add = our_list.iter().any(|it| matches!(it, Some(ElementSource::Ours(_))));
    let (main, other) = match (align::keeps_order(ours.0), align::keeps_order(theirs.0)) {
        (true, they_keep) if they_keep || !we_add => (their_list, our_list),
        (false, true) => (our_list, their_list),
        _ => return Err(conflict("its elements have been reordered")),
    };
    let is_shared = |source: &ElementSource| matches!(source, ElementSource::Both { .. });
    let (mut following, mut previous) = (HashMap::<_, Vec<_>>::default(), None);
    for source in other.into_iter().flatten() {
        match source {
            ElementSource::Both { base, .. } => previous = Some(base),
            new => following.entry(previous).or_default().push(new),
        }
    }
    // What was appended stays at the end of a list that has been reordered.
    let is_reordered = !align::keeps_order(ours.0);
    let last = is_reordered.then(|| following.remove(&previous)).flatten();
    let main = Vec::from_iter(main.into_iter().flatten());
    let (head, rest) = main.split_at(main.iter().position(is_shared).unwrap_or(0));
    let mut order = head.to_vec();
    order.extend(following.remove(&None).into_iter().flatten());
    for &source in rest {
        order.push(source);
        if let ElementSource::Both { base, .. } = source {
            order.extend(following.remove(&Some(base)).into_iter().flatten());
        }
    }
    order.extend(last.into_iter().flatten());
    Ok(order)
}

/// The keys of a merged map that keeps its order.
fn merged_keys(base: MapRef<'_>, ours: MapRef<'_>, theirs: MapRef<'_>) -> Result<Vec<Value>> {
    let [(our_keys, to_ours), (their_keys, to_theirs)] = [ours, theirs].map(|map| {
        let keys = Vec::from_iter(map.iter().map(|(key, _)| key));
        let indices: HashMap<_, _> = keys.iter().map(|&key| digest(key)).zip(0..).collect();
        let partner = |(key, _)| indices.get(&digest(map.own_key(key)?)).copied();
        let alignment: Alignment = base.iter().map(partner).collect();
        (keys, alignment)
    });
    let key = |source| match source {
        ElementSource::Ours(at) => our_keys[at].to_value(),
        ElementSource::Theirs(at) | ElementSource::Both { theirs: at, .. } => {
            their_keys[at].to_value()
        }
    };
    let order = merged_order((&to_ours, ours.len()), (&to_theirs, theirs.len()))?;
    Ok(order.into_iter().map(key).collect())
}
