//! Comparing and copying values together with the inline objects that they own.

use foldhash::HashMap;

use super::rules::fields_of;
use crate::Result;
use crate::heap::{Heap, NewObject};
use crate::reflect::{
    Hold, Object, ObjectId, ObjectPtr, PropertyFlags, Value, ValueMut, ValueRef, View,
};

/// Objects on one side, each with the one that stands for it on the other.
pub(super) type Counterparts = HashMap<ObjectId, ObjectId>;

/// `a` with `b`, and each Outer of `a` with that of `b`, as far up as one was made from the other.
pub(super) fn counterparts(heap: &Heap, a: ObjectId, b: ObjectId) -> Counterparts {
    let is_made_from = |&(a, b): &(ObjectId, ObjectId)| {
        heap.template_of(b) == Some(a)
            || (heap.is_default_object(a) && heap.class_of(b).is_a(heap.class_of(a)))
    };
    heap.outers(a).zip(heap.outers(b)).take_while(is_made_from).chain([(a, b)]).collect()
}

/// Compares inline objects by their class and values, and everything else as `==` does.
pub(super) struct Likeness<'h> {
    heap: &'h Heap,
    pub(super) counterparts: Counterparts,
}

impl<'h> Likeness<'h> {
    /// For values that lie in the objects `a` and `b`.
    pub(super) fn new(heap: &'h Heap, a: ObjectId, b: ObjectId) -> Self {
        Self { heap, counterparts: counterparts(heap, a, b) }
    }

    pub(super) fn alike(&mut self, a: ValueRef<'_>, b: ValueRef<'_>, instanced: bool) -> bool {
        if a.ty() != b.ty() || !a.ty().can_hold_handles() {
            return a == b;
        }
        match (a.view(), b.view()) {
            (View::Object(a), View::Object(b)) => self.targets(a, b, instanced),
            (View::Weak(a), View::Weak(b)) => self.targets(a, b, false),
            (View::Option(Some(a)), View::Option(Some(b)))
            | (View::InstancedStruct(Some(a)), View::InstancedStruct(Some(b))) => {
                self.alike(a, b, instanced)
            }
            (View::List(a), View::List(b)) => self.each(a.iter(), b.iter(), instanced),
            (View::Tuple(a), View::Tuple(b)) => self.each(a.iter(), b.iter(), instanced),
            (View::InstancedStructContainer(a), View::InstancedStructContainer(b)) => {
                self.each(a.iter(), b.iter(), instanced)
            }
            (View::Map(a), View::Map(b)) if a.len() == b.len() => {
                a.iter().all(|(key, a)| b.get(key).is_some_and(|b| self.alike(a, b, instanced)))
            }
            (View::Enum(x), View::Enum(y)) if x.variant().index() != y.variant().index() => false,
            (View::Struct(_) | View::Enum(_), _) => self.fields(a, b, instanced),
            _ => a == b,
        }
    }

    fn each<'v>(
        &mut self,
        a: impl ExactSizeIterator<Item = ValueRef<'v>>,
        b: impl ExactSizeIterator<Item = ValueRef<'v>>,
        instanced: bool,
    ) -> bool {
        a.len() == b.len() && a.zip(b).all(|(a, b)| self.alike(a, b, instanced))
    }

    fn fields(&mut self, a: ValueRef<'_>, b: ValueRef<'_>, instanced: bool) -> bool {
        fields_of(a).into_iter().zip(fields_of(b)).all(|((property, a), (_, b))| {
            let flags = property.flags();
            // A copy does not get these, so they say nothing about whether it has been changed.
            flags.intersects(PropertyFlags::TRANSIENT | PropertyFlags::DUPLICATE_TRANSIENT)
                || self.alike(a, b, instanced || flags.contains(PropertyFlags::INSTANCED))
        })
    }

    fn targets(&mut self, a: ObjectId, b: ObjectId, instanced: bool) -> bool {
        match (self.heap.object(a), self.heap.object(b)) {
            (None, None) => true,
            _ if a == b || self.counterparts.get(&a) == Some(&b) => true,
            (Some(x), Some(y)) if instanced && x.ty() == y.ty() => {
                self.counterparts.insert(a, b).is_none() && self.fields(x, y, false)
            }
            _ => false,
        }
    }
}

/// The inline objects that `value` points at.
pub(super) fn inline_objects(value: ValueMut<'_>, instanced: bool) -> Vec<ObjectId> {
    let mut found = Vec::new();
    value.remap_handles(&mut |id, hold| {
        if hold == Hold::Instanced || (instanced && hold == Hold::Strong) {
            found.push(*id);
        }
    });
    found
}

/// How the copy of an inline object relates to the original.
#[derive(Clone, Copy)]
pub(super) enum Lineage {
    /// The original is its template, whose later edits it follows.
    Instance,
    Duplicate,
}

/// Gives `owner` its own copy of each inline object in `value` that has no counterpart yet, and
/// points `value` and the copies at the counterparts.
pub(super) fn adopt(
    heap: &mut Heap,
    value: &mut Value,
    instanced: bool,
    owner: ObjectId,
    lineage: Lineage,
    mut counterparts: Counterparts,
) -> Result<()> {
    let sources = inline_objects(value.as_mut(), instanced);
    let before = (!sources.is_empty()).then(|| heap.census());
    for id in sources {
        if counterparts.contains_key(&id) || !heap.is_valid(id) {
            continue;
        }
        let source = ObjectPtr::<Object>::from(id);
        let copy = match lineage {
            Lineage::Duplicate => heap.duplicate(source, owner)?,
            Lineage::Instance => {
                let request = NewObject::from_template(source).outer(owner);
                let name = heap.raw_name(id).filter(|&name| heap.child(owner, name).is_none());
                heap.create(name.into_iter().fold(request, NewObject::name))?
            }
        };
        counterparts.insert(id, copy.id());
    }
    let redirect = &mut |id: &mut ObjectId, _| *id = counterparts.get(id).copied().unwrap_or(*id);
    value.as_mut().remap_handles(redirect);
    for id in before.map_or_else(Vec::new, |before| heap.made_since(&before)) {
        if heap.is_inside(id, owner) {
            heap.object_mut(id).into_iter().for_each(|copy| copy.remap_handles(redirect));
        }
    }
    Ok(())
}
