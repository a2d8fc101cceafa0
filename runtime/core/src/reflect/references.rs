//! Visiting and rewriting the references inside a value. The collector has its own, faster schema.

use std::marker::PhantomData;

use super::{Kind, MapMut, ObjectId, Property, PropertyFlags, Type, ValueMut, ViewMut};
use crate::{Name, Result};

/// How a value holds an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    /// Strongly, in an `instanced` property.
    Instanced,
    Strong,
    /// By a weak pointer, a soft pointer or a delegate.
    Weak,
}

impl Hold {
    /// How the strong references directly in `property` hold their targets. `instanced` on a
    /// struct-valued property reaches the references inside it.
    fn inside(self, property: &Property) -> Self {
        if property.flags().contains(PropertyFlags::INSTANCED) { Self::Instanced } else { self }
    }
}

/// A set of types that [`Type::can_hold`] looks for.
pub(crate) trait TypeSet: 'static {
    fn has(ty: &Type) -> bool;
}

struct Handles;

impl TypeSet for Handles {
    fn has(ty: &Type) -> bool {
        matches!(
            ty.kind,
            Kind::Object(_)
                | Kind::Weak(_)
                | Kind::Interface(_)
                | Kind::Delegate(_)
                | Kind::MulticastDelegate(_)
        )
    }
}

struct HandlesAndPaths;

impl TypeSet for HandlesAndPaths {
    fn has(ty: &Type) -> bool {
        Handles::has(ty) || matches!(ty.kind, Kind::Soft(_))
    }
}

impl Type {
    /// Whether a value of this type can be or hold one of `S` at any depth, also in an adapter's
    /// stand-in. An instanced struct can hold anything.
    #[inline]
    pub(crate) fn can_hold<S: TypeSet>(&'static self) -> bool {
        match self.kind {
            // The commonest fields, which are not worth a call.
            Kind::Bool
            | Kind::Number(_)
            | Kind::String
            | Kind::Name
            | Kind::Object(_)
            | Kind::Weak(_) => S::has(self),
            _ => self.can_hold_in_parts::<S>(),
        }
    }

    fn can_hold_in_parts<S: TypeSet>(&'static self) -> bool {
        struct CanHold<S>(bool, PhantomData<fn() -> S>);
        let search = || CanHold::<S>(self.search(S::has), PhantomData);
        match self.kind {
            Kind::Struct(body) => body.cached(search).0,
            Kind::Enum(body) => body.cached(search).0,
            Kind::InstancedStruct(_) | Kind::InstancedStructContainer => true,
            Kind::Adapted(adapted) => adapted.repr().can_hold::<S>(),
            _ => {
                let mut found = S::has(self);
                self.for_each_part(&mut |part| found |= part.can_hold::<S>());
                found
            }
        }
    }

    /// [`Self::can_hold`] for a type that may contain itself.
    fn search(&'static self, test: fn(&Type) -> bool) -> bool {
        let mut seen = foldhash::HashSet::default();
        let mut pending = vec![self];
        while let Some(ty) = pending.pop() {
            match ty.kind {
                _ if test(ty) => return true,
                Kind::InstancedStruct(_) | Kind::InstancedStructContainer => return true,
                _ if !seen.insert(std::ptr::from_ref(ty)) => {}
                Kind::Adapted(adapted) => pending.push(adapted.repr()),
                _ => ty.for_each_part(&mut |part| pending.push(part)),
            }
        }
        false
    }

    /// Whether a value of this type can hold a handle of any strength.
    pub(crate) fn can_hold_handles(&'static self) -> bool {
        self.can_hold::<Handles>()
    }

    /// Whether a value of this type can hold a handle, or a soft reference to an object.
    pub(crate) fn can_refer_to_objects(&'static self) -> bool {
        self.can_hold::<HandlesAndPaths>()
    }
}

impl ValueMut<'_> {
    /// Lets `visit` read and replace every handle that is not null, also in keys, delegates and
    /// adapters. An adapter that refuses its new handles keeps the old.
    pub(crate) fn remap_handles(self, visit: &mut dyn FnMut(&mut ObjectId, Hold)) {
        _ = self.remap_references(visit, &mut |_| {});
    }

    /// As [`Self::remap_handles`], and gives `path` each soft reference to an object that is not null.
    ///
    /// # Errors
    ///
    /// If an adapter refused its new references. The rest have been replaced.
    pub(crate) fn remap_references(
        self,
        handle: &mut dyn FnMut(&mut ObjectId, Hold),
        path: &mut dyn FnMut(&mut Name),
    ) -> Result<()> {
        let mut remap = Remap { handle, path, changes: 0, outcome: Ok(()) };
        remap.value(self, Hold::Strong);
        remap.outcome
    }
}

struct Remap<'a> {
    handle: &'a mut dyn FnMut(&mut ObjectId, Hold),
    path: &'a mut dyn FnMut(&mut Name),
    changes: usize,
    outcome: Result<()>,
}

impl Remap<'_> {
    #[inline]
    fn value(&mut self, value: ValueMut<'_>, hold: Hold) {
        if value.ty().can_refer_to_objects() {
            self.open(value, hold);
        }
    }

    fn open(&mut self, value: ValueMut<'_>, hold: Hold) {
        match value.view() {
            ViewMut::Object(id) => self.handle(id, hold),
            ViewMut::Weak(id) => self.handle(id, Hold::Weak),
            ViewMut::Soft(path) if !path.is_none() => {
                let old = *path;
                (self.path)(path);
                self.changes += usize::from(*path != old);
            }
            ViewMut::Delegate(binding) => self.handle(&mut binding.target, Hold::Weak),
            ViewMut::MulticastDelegate(bindings) => {
                bindings.iter_mut().for_each(|it| self.handle(&mut it.target, Hold::Weak));
            }
            ViewMut::Option(option) => option.get().into_iter().for_each(|it| self.value(it, hold)),
            ViewMut::List(list) => list.elements().for_each(|it| self.value(it, hold)),
            ViewMut::Tuple(tuple) => tuple.elements().for_each(|it| self.value(it, hold)),
            ViewMut::Set(set) => self.entries(set.0, hold),
            ViewMut::Map(map) => self.entries(map, hold),
            ViewMut::Struct(body) => {
                body.fields().for_each(|(of, it)| self.value(it, hold.inside(of)))
            }
            ViewMut::Enum(body) => {
                body.fields().for_each(|(of, it)| self.value(it, hold.inside(of)))
            }
            ViewMut::InstancedStruct(body) => {
                body.get().into_iter().for_each(|it| self.value(it, hold))
            }
            ViewMut::InstancedStructContainer(all) => {
                all.iter_mut().for_each(|it| self.value(it, hold))
            }
            ViewMut::Adapted(mut adapted) => {
                let (mut repr, before) = (adapted.repr(), self.changes);
                self.value(repr.as_mut(), hold);
                // A value may have more than its stand-in shows, so it is rebuilt only if it must be.
                if self.changes != before
                    && let Err(error) = adapted.set_repr(repr)
                {
                    self.outcome = Err(error.context("an adapter refuses the remapped references"));
                }
            }
            _ => {}
        }
    }

    fn handle(&mut self, id: &mut ObjectId, hold: Hold) {
        let old = *id;
        if !old.is_null() {
            (self.handle)(id, hold);
            self.changes += usize::from(*id != old);
        }
    }

    fn entries(&mut self, mut map: MapMut<'_>, hold: Hold) {
        if !map.map_type().key().can_refer_to_objects() {
            return map.entries().for_each(|(_, value)| self.value(value, hold));
        }
        // A changed key belongs in another place, so the map is rebuilt.
        for (mut key, mut value) in map.drain() {
            self.value(key.as_mut(), hold);
            self.value(value.as_mut(), hold);
            map.insert(key, value).expect("the entry came from this map");
        }
    }
}
