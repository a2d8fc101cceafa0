//! Lists of members that survive being overwritten.
//!
//! Such a list is a property, so a load or an undo replaces it whole. The [`Joined`] beside it is not,
//! and still tells who had joined. Nobody leaves except as garbage, so comparing the two shows what
//! the new list has lost.

use foldhash::HashSet;

use super::{Level, World};
use crate::{Heap, ObjectId, ObjectPtr, UClass};

/// All that have joined a list, oldest first. Garbage stays, since undo may bring it back.
pub(super) type Joined = Vec<ObjectId>;

/// Where the class `O` keeps a list of `T`s.
pub(super) struct MemberList<O, T> {
    pub(super) property: &'static str,
    pub(super) fields: fn(&mut O) -> (&mut Vec<ObjectPtr<T>>, &mut Joined),
}

impl<O: UClass, T> MemberList<O, T> {
    #[inline]
    pub(super) fn push(self, heap: &mut Heap, owner: ObjectPtr<O>, member: ObjectPtr<T>) {
        let full = heap.append_to(owner, self.property, |owner| {
            let (list, joined) = (self.fields)(owner);
            list.push(member);
            joined.push(member.id());
            (joined.len() == joined.capacity()).then(|| std::mem::take(joined))
        });
        // Forgetting the collected only when the vector must grow makes that a constant cost a member.
        if let Some(mut joined) = full {
            joined.retain(|&id| heap.exists(id));
            joined.reserve(joined.len());
            heap.write_unrecorded(owner, |owner| *(self.fields)(owner).1 = joined);
        }
    }

    /// Gives the list each of its valid members once, then those that it has lost, then `more`.
    /// Returns those that it had lost and `more` lacks.
    pub(super) fn repair(
        self,
        heap: &mut Heap,
        owner: ObjectPtr<O>,
        more: &[ObjectPtr<T>],
    ) -> Vec<ObjectPtr<T>> {
        let (list, joined) = (self.fields)(&mut heap[owner]);
        let (mut list, mut joined) = (std::mem::take(list), std::mem::take(joined));
        let mut seen = HashSet::default();
        let mut is_new = |member: &ObjectPtr<T>| heap.is_valid(*member) && seen.insert(member.id());
        list.retain(&mut is_new);
        let mut lost: Vec<_> =
            joined.iter().map(|&id| ObjectPtr::from_id(id)).filter(&mut is_new).collect();
        list.extend(&lost);
        list.extend(more.iter().copied().filter(is_new));
        if !lost.is_empty() {
            let more: HashSet<_> = more.iter().collect();
            lost.retain(|member| !more.contains(member));
        }

        joined.retain(|&id| {
            seen.remove(&id);
            heap.exists(id)
        });
        joined.extend(list.iter().map(|member| member.id()).filter(|id| seen.contains(id)));
        let fields = (self.fields)(&mut heap[owner]);
        (*fields.0, *fields.1) = (list, joined);
        lost
    }
}

/// The world that lists the level. A design has none, even if it lies inside one.
pub(super) fn world_listing(heap: &Heap, level: ObjectPtr<Level>) -> Option<ObjectPtr<World>> {
    let world = heap.cast::<World>(heap.raw_outer(level.id()))?;
    let is_added = || position_near_end(&heap[world].added_levels, level).is_some();
    (heap[world].persistent_level() == level || is_added()).then_some(world)
}

/// Where `list` has `member`. It looks from both ends, since the oldest and the newest leave most often.
pub(super) fn position_near_end<T>(list: &[ObjectPtr<T>], member: ObjectPtr<T>) -> Option<usize> {
    from_both_ends(list.len()).find(|&at| list[at] == member)
}

/// Takes `members` off `list`, and looks only as far from its ends as they are.
pub(super) fn remove_near_end<T>(list: &mut Vec<ObjectPtr<T>>, members: &HashSet<ObjectPtr<T>>) {
    let places = from_both_ends(list.len()).filter(|&at| members.contains(&list[at]));
    let places = places.take(members.len()).map(|at| at..at + 1);
    if let Some(span) = places.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) {
        list.extract_if(span, |it| members.contains(it)).for_each(drop);
    }
}

fn from_both_ends(len: usize) -> impl Iterator<Item = usize> {
    (0..len).map(move |step| if step % 2 == 0 { len - 1 - step / 2 } else { step / 2 })
}
