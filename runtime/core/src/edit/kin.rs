//! Which child of one object stands for which child of another.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::rules::fields_of;
use crate::Name;
use crate::heap::{Counterparts, Heap};
use crate::reflect::{MapRef, ObjectId, PropertyFlags, ValueRef, View, trace};

/// What two values have in the same place.
pub(super) enum Meeting<'a> {
    /// The targets of references, and whether they are inline.
    Targets(ObjectId, ObjectId, bool),
    /// The paths of soft references.
    Paths(Name, Name),
    /// Maps or sets whose keys hold references, and whether those are `instanced`.
    Keyed(MapRef<'a>, MapRef<'a>, bool),
}

/// Walks two values side by side, as far as they are alike. It enters no object.
pub(super) struct Zip<'m, 'a> {
    /// Otherwise it looks only for references, and goes on after a difference.
    pub(super) compares: bool,
    pub(super) meet: &'m mut dyn FnMut(Meeting<'a>) -> bool,
}

impl<'a> Zip<'_, 'a> {
    pub(super) fn values(&mut self, a: ValueRef<'a>, b: ValueRef<'a>, instanced: bool) -> bool {
        if !a.ty().can_hold_handles() && (!self.compares || a == b) {
            return true;
        }
        if a.ty() != b.ty() && self.compares {
            return false;
        }
        let is_alike = match (a.view(), b.view()) {
            (View::Object(a), View::Object(b)) => (self.meet)(Meeting::Targets(a, b, instanced)),
            (View::Weak(a), View::Weak(b)) => (self.meet)(Meeting::Targets(a, b, false)),
            (View::Soft(a), View::Soft(b)) => (self.meet)(Meeting::Paths(a, b)),
            (View::Adapted(a), View::Adapted(b)) => {
                self.stand_ins(a.as_ref(), b.as_ref(), instanced)
            }
            (View::Delegate(a), View::Delegate(b)) if a.function == b.function => {
                (self.meet)(Meeting::Targets(a.target, b.target, false))
            }
            (View::Option(Some(a)), View::Option(Some(b)))
            | (View::InstancedStruct(Some(a)), View::InstancedStruct(Some(b))) => {
                self.values(a, b, instanced)
            }
            (View::List(a), View::List(b)) => self.each(a.iter(), b.iter(), instanced),
            (View::Tuple(a), View::Tuple(b)) => self.each(a.iter(), b.iter(), instanced),
            (View::InstancedStructContainer(a), View::InstancedStructContainer(b)) => {
                self.each(a.iter(), b.iter(), instanced)
            }
            (View::Map(a), View::Map(b)) => self.maps(a, b, instanced),
            (View::Set(a), View::Set(b)) => self.maps(a.0, b.0, instanced),
            (View::Enum(x), View::Enum(y)) if x.variant().index() != y.variant().index() => false,
            (View::Struct(_) | View::Enum(_), _) => self.fields(a, b, instanced),
            _ => a == b,
        };
        is_alike || !self.compares
    }

    /// An adapter's stand-ins are soon dropped, so their maps cannot wait, and are matched by key.
    fn stand_ins(&mut self, a: ValueRef<'_>, b: ValueRef<'_>, instanced: bool) -> bool {
        let meet = &mut |meeting: Meeting<'_>| match meeting {
            Meeting::Targets(a, b, is_inline) => (self.meet)(Meeting::Targets(a, b, is_inline)),
            Meeting::Paths(a, b) => (self.meet)(Meeting::Paths(a, b)),
            Meeting::Keyed(a, b, _) => a.iter().all(|(key, value)| b.get(key) == Some(value)),
        };
        Zip { compares: self.compares, meet }.values(a, b, instanced)
    }

    fn each(
        &mut self,
        a: impl ExactSizeIterator<Item = ValueRef<'a>>,
        b: impl ExactSizeIterator<Item = ValueRef<'a>>,
        instanced: bool,
    ) -> bool {
        (a.len() == b.len() || !self.compares)
            && a.zip(b).all(|(a, b)| self.values(a, b, instanced))
    }

    fn maps(&mut self, a: MapRef<'a>, b: MapRef<'a>, instanced: bool) -> bool {
        if a.len() != b.len() && self.compares {
            return false;
        }
        if a.map_type().key().can_refer_to_objects() {
            return (self.meet)(Meeting::Keyed(a, b, instanced));
        }
        a.iter().all(|(key, a)| b.get(key).map_or(!self.compares, |b| self.values(a, b, instanced)))
    }

    fn fields(&mut self, a: ValueRef<'a>, b: ValueRef<'a>, instanced: bool) -> bool {
        fields_of(a).into_iter().zip(fields_of(b)).all(|((property, a), (other, b))| {
            let flags = property.flags();
            // A copy does not get these, so they say nothing about whether it has been changed.
            flags.intersects(PropertyFlags::TRANSIENT | PropertyFlags::DUPLICATE_TRANSIENT)
                || property.name() != other.name()
                || self.values(a, b, instanced || flags.contains(PropertyFlags::INSTANCED))
        })
    }
}

/// The inline objects that two values have in the same places.
pub(super) fn inline_pairs(
    heap: &Heap,
    a: ValueRef<'_>,
    b: ValueRef<'_>,
    instanced: bool,
) -> Vec<(ObjectId, ObjectId)> {
    let mut pairs = Vec::new();
    let meet = &mut |meeting| {
        if let Meeting::Targets(a, b, true) = meeting {
            pairs.extend((heap.is_valid(a) && heap.is_valid(b)).then_some((a, b)));
        }
        true
    };
    Zip { compares: false, meet }.values(a, b, instanced);
    pairs
}

/// Pairs the objects of `pending`, and all that lies in the same places inside them. A child goes
/// with its template or its namesake before it goes by place.
pub(super) fn pair_down(heap: &Heap, pending: Vec<(ObjectId, ObjectId)>) -> Counterparts {
    pair_unbarred(heap, pending, &HashSet::default())
}

fn pair_unbarred(
    heap: &Heap,
    mut pending: Vec<(ObjectId, ObjectId)>,
    barred: &HashSet<ObjectId>,
) -> Counterparts {
    let mut pairs: Counterparts = pending.iter().copied().collect();
    let mut taken: HashSet<_> = pairs.values().copied().collect();
    while let Some((a, b)) = pending.pop() {
        let Some((x, y)) = heap.object(a).zip(heap.object(b)) else { continue };
        let mut found = Vec::new();
        trace::for_each_reference(y, |child| {
            if heap.is_valid(child) && heap.raw_outer(child) == b {
                let template = heap.template_of(child).filter(|&it| heap.raw_outer(it) == a);
                let source = template.or_else(|| heap.child(a, heap.raw_name(child)?));
                found.extend(source.map(|source| (source, child)));
            }
        });
        // A child that has been dropped may still be pointed at, so such children come last.
        let inline: HashSet<_> = inline_pairs(heap, y, y, false).iter().map(|it| it.0).collect();
        let (held, loose): (Vec<_>, Vec<_>) = found.iter().partition(|it| inline.contains(&it.1));
        for (a, b) in [held, inline_pairs(heap, x, y, false), loose].concat() {
            let fits = heap.can_stand_for(b, a);
            if fits && !pairs.contains_key(&a) && taken.insert(b) && !barred.contains(&a) {
                pairs.insert(a, b);
                pending.push((a, b));
            }
        }
    }
    pairs
}

/// Two objects, with the owners of which one was made from the other, and all that those own.
pub(super) struct Kin<'h> {
    pub(super) heap: &'h Heap,
    /// The two, then their Outers.
    line: Vec<(ObjectId, ObjectId)>,
    /// Found only when a reference needs it, since a panel compares every row in every frame.
    all: OnceCell<Counterparts>,
}

impl<'h> Kin<'h> {
    pub(super) fn new(heap: &'h Heap, a: ObjectId, b: ObjectId) -> Self {
        let mut above: HashSet<_> = heap.outers(a).collect();
        let defaults = heap.outers(a).find(|&outer| heap.is_default_object(outer));
        let owners = heap.outers(b).filter_map(|outer| {
            let base = defaults.filter(|&it| heap.class_of(outer).is_a(heap.class_of(it)));
            let mut sources = heap.existing_archetype(outer).into_iter().chain(base);
            Some((sources.find(|source| above.remove(source))?, outer))
        });
        let line = (!a.is_null()).then_some((a, b)).into_iter().chain(owners).collect();
        Self { heap, line, all: OnceCell::new() }
    }

    /// Knows of nothing but `pairs`.
    pub(super) fn only(heap: &'h Heap, pairs: Counterparts) -> Self {
        Self { heap, line: Vec::new(), all: pairs.into() }
    }

    pub(super) fn counterpart(&self, id: ObjectId) -> Option<ObjectId> {
        // A reference to an owner needs no search of what that owns.
        let owner = self.line.iter().find(|pair| pair.0 == id).map(|pair| pair.1);
        owner.or_else(|| self.all.get_or_init(|| self.without(&[])).get(&id).copied())
    }

    /// Whether `id` may be the counterpart of anything. It is much cheaper than finding of what.
    pub(super) fn may_hold(&self, id: ObjectId) -> bool {
        self.line.last().is_none_or(|&(_, top)| id == top || self.heap.is_inside(id, top))
    }

    /// Every pair, but for `objects` and what is inside them.
    pub(super) fn without(&self, objects: &[ObjectId]) -> Counterparts {
        pair_unbarred(self.heap, self.line.clone(), &objects.iter().copied().collect())
    }
}
