//! Lists of members that survive being overwritten.
//!
//! Such a list is a property, so a load or an undo replaces it whole. A roster beside it is not, and
//! still tells who had joined. Nobody leaves except as garbage, so comparing the two shows what the
//! new list has lost.

use foldhash::HashSet;

use crate::prelude::*;

/// All that have joined a list, oldest first. Garbage stays, since undo may bring it back.
#[derive(Debug, Default)]
pub(super) struct Roster(Vec<ObjectId>);

impl Roster {
    pub(super) fn of<T>(list: &[ObjectPtr<T>]) -> Self {
        Self(list.iter().map(|member| member.id()).collect())
    }

    pub(super) fn members<T>(&self) -> impl Iterator<Item = ObjectPtr<T>> {
        self.0.iter().map(|&id| ObjectPtr::from_id(id))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A class with a list of `T`s.
pub(super) trait Lists<T>: UClass {
    /// The name of the list's property.
    const LIST: &'static str;

    fn lists(&mut self) -> (&mut Vec<ObjectPtr<T>>, &mut Roster);
}

pub(super) fn push<T, O: Lists<T>>(heap: &mut Heap, owner: ObjectPtr<O>, member: ObjectPtr<T>) {
    let full = heap.append_to(owner, O::LIST, |owner| {
        let (list, Roster(known)) = owner.lists();
        list.push(member);
        known.push(member.id());
        (known.len() == known.capacity()).then(|| std::mem::take(known))
    });
    // Forgetting the collected only when the roster must grow makes that a constant cost a member.
    if let Some(mut known) = full {
        known.retain(|&id| heap.exists(id));
        known.reserve(known.len());
        heap.write_unrecorded(owner, |owner| *owner.lists().1 = Roster(known));
    }
}

/// Gives the list each of its valid members once, then those that only the roster or `more` has.
/// Returns those that only the roster had.
pub(super) fn mend<T, O: Lists<T>>(
    heap: &mut Heap,
    owner: ObjectPtr<O>,
    more: &[ObjectPtr<T>],
) -> Vec<ObjectPtr<T>> {
    let (list, known) = heap[owner].lists();
    let (mut list, Roster(mut known)) = (std::mem::take(list), std::mem::take(known));
    let mut seen = HashSet::default();
    let mut is_new = |member: &ObjectPtr<T>| heap.is_valid(*member) && seen.insert(member.id());
    list.retain(&mut is_new);
    let mut lost: Vec<_> =
        known.iter().map(|&id| ObjectPtr::from_id(id)).filter(&mut is_new).collect();
    list.extend(&lost);
    list.extend(more.iter().copied().filter(is_new));
    if !lost.is_empty() {
        let more: HashSet<_> = more.iter().collect();
        lost.retain(|member| !more.contains(member));
    }

    known.retain(|&id| {
        seen.remove(&id);
        heap.exists(id)
    });
    known.extend(list.iter().map(|member| member.id()).filter(|id| seen.contains(id)));
    let places = heap[owner].lists();
    (*places.0, *places.1) = (list, Roster(known));
    lost
}
