//! The plans that other modules compile from a struct or an enum, kept with its description.

use std::any::{Any, TypeId};

use once_cell::race::OnceBox;

use super::identity::Identity;

/// A list that only grows, with one value for each type. Reading it takes no lock.
pub(super) struct Cache(OnceBox<CachedPlan>);

struct CachedPlan {
    id: TypeId,
    plan: &'static (dyn Any + Send + Sync),
    next: Cache,
}

impl Cache {
    pub(super) const fn new() -> Self {
        Self(OnceBox::new())
    }

    /// `build` may use the cache for other plans. If threads race, all get the first result.
    #[inline]
    pub(super) fn get_or_build<P: Send + Sync + 'static>(
        &self,
        owner: &Identity,
        build: impl FnOnce() -> P,
    ) -> &'static P {
        let id = TypeId::of::<P>();
        let plan = self.get(id).unwrap_or_else(|| self.insert(owner, id, Box::new(build())));
        // SAFETY: an entry's `id` is the type of its plan. A checked cast would cost a virtual call.
        unsafe { &*std::ptr::from_ref(plan).cast::<P>() }
    }

    #[inline]
    fn get(&self, id: TypeId) -> Option<&'static (dyn Any + Send + Sync)> {
        let mut entry = self.0.get()?;
        while entry.id != id {
            entry = entry.next.0.get()?;
        }
        Some(entry.plan)
    }

    #[cold]
    fn insert(
        &self,
        owner: &Identity,
        id: TypeId,
        plan: Box<dyn Any + Send + Sync>,
    ) -> &'static (dyn Any + Send + Sync) {
        owner.expect_values();
        let plan = &*Box::leak(plan);
        let mut link = self;
        loop {
            let entry = link.0.get_or_init(|| Box::new(CachedPlan { id, plan, next: Self::new() }));
            if entry.id == id {
                return entry.plan;
            }
            link = &entry.next;
        }
    }
}
