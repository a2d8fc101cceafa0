//! Reading and replacing the references in a value.

use foldhash::HashSet;

use super::can_hold::{Handles, References, TypeSet};
use super::parts::Hold;
use super::read::{Flow, Visit};
use super::rewrite::VisitMut;
use crate::reflect::{Kind, ObjectId, ValueMut, ValueRef, View, ViewMut};
use crate::{Name, Result};

impl Visit<'_> {
    /// Calls `each` with the handles that are not null, if the value is a pointer or a delegate.
    #[inline]
    pub fn for_each_handle(&self, mut each: impl FnMut(ObjectId, Hold)) {
        let mut each = |id: ObjectId, hold| {
            if !id.is_null() {
                each(id, hold);
            }
        };
        match Handles::has(self.value().ty()).then(|| self.value().view()) {
            Some(View::Object(id)) => each(id, self.hold()),
            Some(View::Weak(id)) => each(id, Hold::Weak),
            Some(View::Delegate(binding)) => each(binding.target, Hold::Weak),
            Some(View::MulticastDelegate(all)) => {
                all.iter().for_each(|binding| each(binding.target, Hold::Weak));
            }
            _ => {}
        }
    }
}

impl ValueRef<'_> {
    /// Calls `each` with every handle in the value that is not null, and how it is held. The handles
    /// come in order, and may be stale. For their paths, or to leave fields out, use
    /// [`visit`](Self::visit).
    pub fn for_each_handle(self, each: &mut dyn FnMut(ObjectId, Hold)) {
        self.for_each_reference(each, &mut |_| {});
    }

    /// As [`for_each_handle`](Self::for_each_handle), and gives `path` each soft reference to an
    /// object that is not null.
    pub fn for_each_reference(
        self,
        handle: &mut dyn FnMut(ObjectId, Hold),
        path: &mut dyn FnMut(Name),
    ) {
        self.visit::<References>(&mut |visit| {
            let value = visit.value();
            if !References::has(value.ty()) {
                return Flow::Enter;
            }
            match (value.ty().kind, value.view()) {
                (Kind::Soft(_), View::Soft(soft)) if !soft.is_none() => path(soft),
                _ => visit.for_each_handle(&mut *handle),
            }
            Flow::Skip
        });
    }
}

impl ValueMut<'_> {
    /// Lets `handle` replace every handle that is not null, and `path` every soft reference to an
    /// object that is not. Nothing checks the classes of new targets, beyond the check at each access.
    /// Keys that become equal merge, and so do the listeners of a delegate.
    ///
    /// # Errors
    ///
    /// As for [`rewrite`](Self::rewrite).
    pub fn remap_references(
        self,
        handle: &mut dyn FnMut(&mut ObjectId, Hold),
        path: &mut dyn FnMut(&mut Name),
    ) -> Result<()> {
        let mut replace = |id: &mut ObjectId, hold| {
            let old = *id;
            if !old.is_null() {
                handle(id, hold);
            }
            *id != old
        };
        let change = &mut |VisitMut { value, hold, .. }: VisitMut<'_>| match value.view() {
            ViewMut::Object(id) => replace(id, hold),
            ViewMut::Weak(id) => replace(id, Hold::Weak),
            ViewMut::Delegate(binding) => replace(&mut binding.target, Hold::Weak),
            ViewMut::MulticastDelegate(all) => {
                let changes = all.iter_mut().map(|it| replace(&mut it.target, Hold::Weak));
                let has_changed = changes.fold(false, |any, changed| any | changed);
                if has_changed && all.len() > 1 {
                    let mut seen = HashSet::default();
                    all.retain(|&it| it.target.is_null() || seen.insert(it));
                }
                has_changed
            }
            ViewMut::Soft(soft) if !soft.is_none() => {
                let old = *soft;
                path(soft);
                *soft != old
            }
            _ => false,
        };
        self.rewrite::<References>(change).map(drop)
    }
}
