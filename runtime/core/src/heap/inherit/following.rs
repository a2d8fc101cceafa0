//! Telling packages which writes have only passed a change of a base on. Their files do not have those.

use std::sync::Arc;

use foldhash::HashSet;

use super::Override;
use crate::heap::{Extension, Heap, Location};
use crate::reflect::{ObjectId, Value};

/// The writes since some time that come from bases.
#[derive(Clone, Copy)]
pub(crate) enum Followed<'a> {
    /// Those to the objects for which this is true. Their packages are given.
    Values(&'a HashSet<ObjectId>, &'a dyn Fn(&Heap, ObjectId) -> bool),
    /// All of them. These objects have other templates now.
    Templates(&'a [ObjectId]),
}

/// It is given the [`Heap::link_clock`] from before the writes.
pub(crate) type FollowListener = fn(&mut Heap, u64, Followed<'_>);

#[derive(Default)]
struct Listening(Option<FollowListener>);

impl Extension for Listening {}

/// What a file has of an object with a base.
#[derive(PartialEq)]
struct OwnState {
    overrides: Vec<(Override, Option<Value>)>,
    template: ObjectId,
    location: Option<Location>,
    attachment: Option<usize>,
    is_inherited: bool,
}

/// An inherited child that overrides nothing comes and goes with its base's.
fn is_same(a: Option<OwnState>, b: Option<OwnState>) -> bool {
    match (a, b) {
        (Some(it), None) | (None, Some(it)) => it.is_inherited && it.overrides.is_empty(),
        (a, b) => a == b,
    }
}

impl Heap {
    #[cfg_attr(not(feature = "assets"), expect(dead_code))]
    pub(crate) fn on_following(&mut self, listener: FollowListener) {
        self.extension_mut::<Listening>().0 = Some(listener);
    }

    pub(super) fn tell_of_following(&mut self, since: u64, followed: Followed<'_>) {
        if let Some(listener) = self.extension::<Listening>().and_then(|it| it.0) {
            listener(self, since, followed);
        }
    }

    /// Says that these objects, and those inside them, have only followed their bases `since`.
    pub(super) fn note_followers(&mut self, since: u64, followers: &[ObjectId]) {
        if self.extension::<Listening>().is_some() && !followers.is_empty() {
            let packages = HashSet::from_iter(followers.iter().map(|&it| self.package_id(it)));
            let followers = HashSet::from_iter(followers);
            let has_followed = |heap: &Self, id| {
                std::iter::once(id).chain(heap.outers(id)).any(|it| followers.contains(&it))
            };
            self.tell_of_following(since, Followed::Values(&packages, &has_followed));
        }
    }

    /// It is `None` for garbage.
    fn own_state(&self, id: ObjectId) -> Option<OwnState> {
        let with_value = |it: Override| {
            let value = self.value_at(id, &it.path).filter(|_| it.list.is_none());
            (it, value.map(Value::from))
        };
        Some(OwnState {
            overrides: self.overrides_of(id).into_iter().map(with_value).collect(),
            template: self.raw_template(id),
            location: Some(self.location(id)?),
            attachment: self.attachment(id).map(|it| Arc::as_ptr(it).addr()),
            is_inherited: self.is_inherited_child(id),
        })
    }

    /// Runs `write`. Those of `objects` whose overrides stay the same have only followed their bases.
    pub(crate) fn watching_overrides<R>(
        &mut self,
        objects: &mut dyn Iterator<Item = ObjectId>,
        write: impl FnOnce(&mut Self) -> R,
    ) -> R {
        if self.extension::<Listening>().is_none() {
            return write(self);
        }
        let can_follow = |&id: &ObjectId| {
            self.is_in_named_package(id) && (self.is_garbage(id) || self.has_base(id))
        };
        let before = Vec::from_iter(objects.filter(can_follow).map(|id| (id, self.own_state(id))));
        let since = self.link_clock();
        let result = write(self);
        let same = before
            .into_iter()
            .filter_map(|(id, state)| is_same(state, self.own_state(id)).then_some(id));
        let same = HashSet::from_iter(same);
        let packages = HashSet::from_iter(same.iter().map(|&it| self.package_id(it)));
        self.tell_of_following(since, Followed::Values(&packages, &|_, id| same.contains(&id)));
        result
    }
}
