//! Visiting and rewriting the handles inside a value. The collector has its own, faster schema.

use super::{Kind, MapMut, ObjectId, Property, PropertyFlags, Type, ValueMut, ViewMut};

/// How a value holds an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    /// Strongly, in an `instanced` property.
    Instanced,
    Strong,
    /// By a weak pointer or a delegate.
    Weak,
}

impl Hold {
    /// How the strong references directly in `property` hold their targets. `instanced` on a
    /// struct-valued property reaches the references inside it.
    fn inside(self, property: &Property) -> Self {
        if property.flags().contains(PropertyFlags::INSTANCED) { Self::Instanced } else { self }
    }
}

impl Type {
    /// Whether a value of this type can hold a handle of any strength.
    pub(crate) fn can_hold_handles(&'static self) -> bool {
        struct CanHoldHandles(bool);
        let is_handle = |ty: &Type| {
            matches!(
                ty.kind,
                Kind::Object(_)
                    | Kind::Weak(_)
                    | Kind::Interface(_)
                    | Kind::InstancedStruct(_)
                    | Kind::InstancedStructContainer
                    | Kind::Delegate(_)
                    | Kind::MulticastDelegate(_)
            )
        };
        let search = || CanHoldHandles(self.contains(is_handle));
        match self.kind {
            Kind::Struct(body) => body.cached(search).0,
            Kind::Enum(body) => body.cached(search).0,
            _ => {
                let mut found = is_handle(self);
                self.for_each_part(&mut |part| found |= part.can_hold_handles());
                found
            }
        }
    }
}

impl ValueMut<'_> {
    /// Lets `visit` read and replace every handle that is not null, also in keys and delegates.
    pub(crate) fn remap_handles(self, visit: &mut dyn FnMut(&mut ObjectId, Hold)) {
        remap(self, Hold::Strong, visit);
    }
}

fn remap(value: ValueMut<'_>, hold: Hold, visit: &mut dyn FnMut(&mut ObjectId, Hold)) {
    if !value.ty().can_hold_handles() {
        return;
    }
    let mut handle = |id: &mut ObjectId, hold| {
        if !id.is_null() {
            visit(id, hold);
        }
    };
    match value.view() {
        ViewMut::Object(id) => handle(id, hold),
        ViewMut::Weak(id) => handle(id, Hold::Weak),
        ViewMut::Delegate(binding) => handle(&mut binding.target, Hold::Weak),
        ViewMut::MulticastDelegate(bindings) => {
            bindings.iter_mut().for_each(|binding| handle(&mut binding.target, Hold::Weak));
        }
        ViewMut::Option(option) => option.get().into_iter().for_each(|it| remap(it, hold, visit)),
        ViewMut::List(list) => list.elements().for_each(|it| remap(it, hold, visit)),
        ViewMut::Tuple(tuple) => tuple.elements().for_each(|it| remap(it, hold, visit)),
        ViewMut::Set(set) => remap_entries(set.0, hold, visit),
        ViewMut::Map(map) => remap_entries(map, hold, visit),
        ViewMut::Struct(body) => {
            body.fields().for_each(|(of, it)| remap(it, hold.inside(of), visit))
        }
        ViewMut::Enum(body) => body.fields().for_each(|(of, it)| remap(it, hold.inside(of), visit)),
        ViewMut::InstancedStruct(body) => {
            body.get().into_iter().for_each(|it| remap(it, hold, visit))
        }
        ViewMut::InstancedStructContainer(all) => {
            all.iter_mut().for_each(|it| remap(it, hold, visit))
        }
        _ => {}
    }
}

fn remap_entries(mut map: MapMut<'_>, hold: Hold, visit: &mut dyn FnMut(&mut ObjectId, Hold)) {
    if !map.map_type().key().can_hold_handles() {
        return map.entries().for_each(|(_, value)| remap(value, hold, visit));
    }
    // A changed key belongs in another place, so the map is rebuilt.
    for (mut key, mut value) in map.drain() {
        remap(key.as_mut(), hold, visit);
        remap(value.as_mut(), hold, visit);
        map.insert(key, value).expect("the entry came from this map");
    }
}
