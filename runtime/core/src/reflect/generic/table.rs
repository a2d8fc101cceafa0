//! The one description that each instance has in a process.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::sync::Once;

use once_cell::race::OnceBox;

use super::{Recipe, linker};
use crate::reflect::{Kind, Type};

/// Lists that only grow, so reading takes no lock.
static BUCKETS: [OnceBox<Link>; 256] = [const { OnceBox::new() }; 256];

struct Link {
    id: TypeId,
    ty: &'static Type,
    next: OnceBox<Link>,
}

/// The whole description of `constant`. If threads race, all get the first.
#[inline(never)]
pub(super) fn resolve(constant: &Type, recipe: &'static Recipe) -> &'static Type {
    let hash = foldhash::fast::FixedState::default().hash_one(constant.id);
    let (mut slot, mut made) = (&BUCKETS[hash as usize % BUCKETS.len()], None);
    loop {
        let link = slot.get_or_init(|| {
            let ty = *made.get_or_insert_with(|| recipe.follow(constant));
            Box::new(Link { id: constant.id, ty, next: OnceBox::new() })
        });
        if link.id == constant.id {
            return link.ty;
        }
        slot = &link.next;
    }
}

/// Every instance that the program is known to have, in no order. Where the linker cannot list
/// them, the `declared` types are searched.
pub(in crate::reflect) fn instances(
    declared: &dyn Fn() -> Vec<&'static Type>,
) -> impl Iterator<Item = &'static Type> + use<> {
    static SEARCH: Once = Once::new();
    if !linker::LISTS_INSTANCES {
        SEARCH.call_once(|| resolve_within(declared()));
    }
    linker::resolve_listed();
    let links =
        |first: &'static OnceBox<Link>| std::iter::successors(first.get(), |it| it.next.get());
    let types = BUCKETS.iter().flat_map(links).map(|link| link.ty);
    types.filter(|ty| !matches!(ty.kind, Kind::InstancedStruct(_)))
}

/// Resolves the instances that `pending` hold, at any depth.
fn resolve_within(mut pending: Vec<&'static Type>) {
    let mut seen = foldhash::HashSet::default();
    while let Some(ty) = pending.pop() {
        if seen.insert(ty) {
            ty.for_each_part(&mut |part| pending.push(part));
            if let Kind::Adapted(adapted) = ty.kind {
                pending.push(adapted.repr());
            }
        }
    }
}
