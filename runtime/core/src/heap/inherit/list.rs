//! Lists of inline objects, in which each element is inherited on its own.

use foldhash::{HashMap, HashSet};

use crate::Result;
use crate::heap::{Heap, SubobjectKey};
use crate::reflect::{Kind, ObjectId, Type, Value, ValueMut, ValueRef, View, ViewMut};

/// How a list of inline objects differs from its base's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ListOverride {
    /// Sorted. An element that has been replaced is both removed and added.
    pub(crate) removed: Vec<SubobjectKey>,
    /// The object's own elements in order, each with the inherited one that it stands before.
    pub(crate) added: Vec<(ObjectId, Option<SubobjectKey>)>,
    /// The inherited elements, if the object has reordered them.
    pub(crate) order: Option<Vec<SubobjectKey>>,
}

fn is_reference(ty: &Type) -> bool {
    match ty.kind() {
        Kind::Option(option) => is_reference(option.inner()),
        kind => matches!(kind, Kind::Object(_) | Kind::Interface(_)),
    }
}

fn target(element: ValueRef<'_>) -> ObjectId {
    match element.view() {
        View::Object(id) => id,
        View::Option(Some(inner)) => target(inner),
        _ => ObjectId::NULL,
    }
}

/// The elements, if `value` is a list of inline objects.
pub(crate) fn inline_elements(value: ValueRef<'_>, instanced: bool) -> Option<Vec<ObjectId>> {
    if !instanced || !matches!(value.ty().kind(), Kind::List(_)) {
        return None;
    }
    let View::List(list) = value.view() else { return None };
    is_reference(list.element_type()).then(|| list.iter().map(target).collect())
}

/// `members`, with each of `others` before the member that has its key, or else at the end.
fn interleave<T>(
    members: impl IntoIterator<Item = (SubobjectKey, T)>,
    others: impl IntoIterator<Item = (T, Option<SubobjectKey>)>,
) -> Vec<T> {
    let members = Vec::from_iter(members);
    let places: HashMap<_, _> = members.iter().enumerate().map(|(at, it)| (it.0, at)).collect();
    let place = |key| places.get(&key).copied();
    let others =
        others.into_iter().map(|(it, key)| (key.and_then(place).unwrap_or(usize::MAX), it));
    let mut all = Vec::from_iter(others.chain(members.into_iter().map(|it| it.1).enumerate()));
    all.sort_by_key(|&(at, _)| at);
    all.into_iter().map(|(_, it)| it).collect()
}

impl ListOverride {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The part that must be stored, since the list may cease to show it.
    pub(super) fn to_mark(&self, is_stored: impl Fn(&SubobjectKey) -> bool) -> Self {
        let removed = self.removed.iter().copied().filter(is_stored).collect();
        Self { removed, added: Vec::new(), order: self.order.as_ref().map(|_| Vec::new()) }
    }

    /// What it makes of the elements of the base.
    pub(super) fn apply(&self, heap: &Heap, base: &[ObjectId]) -> Vec<ObjectId> {
        // An own element hides one that the base has since added under its key.
        let own = self.added.iter().filter(|it| heap.is_valid(it.0)).map(|it| heap.raw_key(it.0));
        let hidden: HashSet<_> = self.removed.iter().copied().chain(own).collect();
        let mut inherited = Vec::from_iter(heap.element_keys(base).into_iter().zip(base.to_vec()));
        inherited.retain(|(key, _)| !hidden.contains(key));
        if let Some(order) = &self.order {
            let (known, mut next) = (HashSet::from_iter(order), None);
            let (mut newer, mut by_key) = (Vec::new(), HashMap::default());
            for &(key, id) in inherited.iter().rev() {
                if known.contains(&key) {
                    next = Some(key);
                    by_key.insert(key, (key, id));
                } else {
                    newer.push(((key, id), next));
                }
            }
            let ordered = order.iter().filter_map(|&key| Some((key, by_key.remove(&key)?)));
            inherited = interleave(ordered, newer.into_iter().rev());
        }
        interleave(inherited, self.added.iter().copied())
    }
}

/// The key of the `n`th null in a list. An editor adds a null first, and then gives it a class.
fn null_key(n: usize) -> SubobjectKey {
    SubobjectKey::from_bits(n as u64)
}

pub(super) fn is_null_key(key: SubobjectKey) -> bool {
    u32::try_from(key.to_bits()).is_ok()
}

impl Heap {
    /// What tells the elements apart.
    fn element_keys(&self, elements: &[ObjectId]) -> Vec<SubobjectKey> {
        let mut nulls = (0..).map(null_key);
        let key = |&id: &ObjectId| match id.is_null() {
            true => nulls.next().expect("it has no end"),
            false if self.exists(id) => self.raw_key(id),
            false => SubobjectKey::from_bits(id.bits()),
        };
        elements.iter().map(key).collect()
    }

    /// How `own` differs from `old`, which it was inherited from, in terms of the elements of `new`.
    pub(super) fn list_override(
        &self,
        own: &[ObjectId],
        (old, new): (&[ObjectId], &[ObjectId]),
        mark: Option<&ListOverride>,
    ) -> ListOverride {
        let (mut old_keys, new_keys) = (self.element_keys(old), self.element_keys(new));
        let places = |ids: &[ObjectId]| HashMap::from_iter(ids.iter().copied().zip(0_usize..));
        let (in_old, in_new, is_new) = (places(old), places(new), HashSet::from_iter(&new_keys));
        let old_nulls = old.iter().filter(|id| id.is_null()).count();
        let (mut nulls, mut inherited) = ((0..old_nulls).map(null_key), HashSet::default());
        let mut inherited_key = |id: ObjectId| {
            if !self.is_valid(id) {
                return nulls.next();
            }
            let (template, key) = (self.raw_template(id), self.raw_key(id));
            match (in_new.get(&template), in_old.get(&template)) {
                _ if template.is_null() => None,
                (Some(&at), _) => (new_keys[at] == key).then_some(key),
                // The template has left the base, and what replaces it has taken its key.
                (None, Some(&at)) if is_new.contains(&key) || !self.exists(template) => {
                    old_keys[at] = key;
                    Some(key)
                }
                (None, at) => at.is_some_and(|&at| old_keys[at] == key).then_some(key),
            }
        };
        let keys = own.iter().map(|&id| inherited_key(id).filter(|&key| inherited.insert(key)));
        let keys = Vec::from_iter(keys);

        let (mut added, mut next) = (Vec::new(), None);
        for (&id, key) in own.iter().zip(&keys).rev() {
            match key {
                Some(key) if is_new.contains(key) => next = Some(*key),
                Some(_) => {}
                None => added.push((id, next)),
            }
        }
        added.reverse();

        let marked = mark.into_iter().flat_map(|it| &it.removed);
        let mut removed = Vec::from_iter(old_keys.iter().chain(marked).copied());
        removed.retain(|key| !inherited.contains(key));
        removed.sort_unstable();
        removed.dedup();

        let order = Vec::from_iter(keys.into_iter().flatten());
        let is_in_order_of = |base: &[SubobjectKey]| {
            let known = HashSet::from_iter(base);
            let in_base = base.iter().filter(|key| inherited.contains(key));
            in_base.eq(order.iter().filter(|key| known.contains(key)))
        };
        let is_reordered = mark.is_some_and(|it| it.order.is_some()) || !is_in_order_of(&old_keys);
        ListOverride { removed, added, order: is_reordered.then_some(order) }
    }

    /// Makes a list of references hold just `elements`.
    pub(super) fn set_elements(&self, list: ValueMut<'_>, elements: &[ObjectId]) -> Result<()> {
        let ViewMut::List(mut list) = list.view() else { return Ok(()) };
        list.batch(|mut list| {
            list.clear()?;
            elements.iter().try_for_each(|&id| match self.is_valid(id) {
                true => list.push(Value::from(id).convert(list.element_type(), self)?),
                false => list.push_default().map(drop),
            })
        })
    }
}
