//! State that other systems attach to a heap.

use std::any::{Any, TypeId};

use super::Heap;
use crate::gc::{Collector, Root};

/// State that is attached to a heap. Each heap has at most one value of the type, made on first use.
///
/// ```
/// use uobject::Extension;
/// use uobject::prelude::*;
///
/// #[derive(Default)]
/// struct Selection(Vec<ObjectPtr<Object>>);
///
/// impl Extension for Selection {
///     const NAME: &'static str = "selection";
///
///     fn add_roots(&self, collector: &mut Collector) {
///         collector.extend(&self.0);
///     }
/// }
///
/// let mut heap = Heap::new();
/// let object = heap.add(Object::default());
/// heap.extension_mut::<Selection>().0.push(object);
/// heap.collect();
/// assert!(heap.why_alive(object).unwrap().to_string().contains("selection"));
/// ```
pub trait Extension: Default + Send + Sync + 'static {
    /// What [`Heap::why_alive`] calls its roots.
    const NAME: &'static str = "extension";

    /// Reports the objects that it keeps alive. This runs at the start and the end of marking, so the
    /// state needs no write barrier.
    fn add_roots(&self, _collector: &mut Collector) {}

    /// Reports the roots that it would have after [`Self::cycle_starting`], for `why_alive`.
    fn explain_roots(&self, _heap: &Heap, collector: &mut Collector) {
        self.add_roots(collector);
    }

    /// Runs before a whole cycle, to let go of what it can do without. It is given the roots of the
    /// cycle's caller, and roughly the memory of all objects if that is known.
    fn cycle_starting(_heap: &mut Heap, _roots: Roots<'_>, _heap_bytes: Option<usize>) {}

    /// Runs when a cycle has ended, to forget what has died.
    fn cycle_ended(_heap: &mut Heap) {}
}

pub(super) type Roots<'a> = &'a mut dyn FnMut(&mut Collector);

struct ExtensionSlot {
    id: TypeId,
    state: Box<dyn Any + Send + Sync>,
    /// It is given the heap in order to explain.
    add_roots: fn(&dyn Any, Option<&Heap>, &mut Collector),
    cycle_starting: fn(&mut Heap, Roots<'_>, Option<usize>),
    cycle_ended: fn(&mut Heap),
}

#[derive(Default)]
pub(super) struct Extensions(Vec<ExtensionSlot>);

impl Extensions {
    pub(super) fn add_roots(&self, collector: &mut Collector) {
        self.0.iter().for_each(|slot| (slot.add_roots)(&*slot.state, None, collector));
    }

    pub(super) fn explain_roots(&self, heap: &Heap, collector: &mut Collector) {
        self.0.iter().for_each(|slot| (slot.add_roots)(&*slot.state, Some(heap), collector));
    }

    #[inline]
    fn position<E: Extension>(&self) -> Option<usize> {
        self.0.iter().position(|slot| slot.id == TypeId::of::<E>())
    }

    #[cold]
    fn add<E: Extension>(&mut self) -> usize {
        self.0.push(ExtensionSlot {
            id: TypeId::of::<E>(),
            state: Box::new(E::default()),
            add_roots: |state, heap, collector| {
                collector.begin(|| Root::Runtime(E::NAME));
                match (state.downcast_ref::<E>(), heap) {
                    (Some(state), Some(heap)) => state.explain_roots(heap, collector),
                    (Some(state), None) => state.add_roots(collector),
                    (None, _) => {}
                }
            },
            cycle_starting: E::cycle_starting,
            cycle_ended: E::cycle_ended,
        });
        self.0.len() - 1
    }
}

impl Heap {
    /// This heap's `E`, or `None` before the first [`extension_mut`](Self::extension_mut).
    #[inline]
    #[must_use]
    pub fn extension<E: Extension>(&self) -> Option<&E> {
        self.extensions.0[self.extensions.position::<E>()?].state.downcast_ref()
    }

    /// This heap's `E`, which starts as its default.
    #[inline]
    pub fn extension_mut<E: Extension>(&mut self) -> &mut E {
        let position =
            self.extensions.position::<E>().unwrap_or_else(|| self.extensions.add::<E>());
        self.extensions.0[position].state.downcast_mut().expect("a slot holds the type of its id")
    }

    /// Lends the state out together with the heap, and puts it back even after a panic.
    ///
    /// Meanwhile the heap holds a default `E`, whose changes are lost. Collection is
    /// [deferred](Self::defer_collection), since the state cannot report its roots.
    pub fn with_extension<E: Extension, R>(
        &mut self,
        run: impl FnOnce(&mut E, &mut Self) -> R,
    ) -> R {
        struct Loan<'a, E: Extension>(E, &'a mut Heap);

        impl<E: Extension> Drop for Loan<'_, E> {
            fn drop(&mut self) {
                std::mem::swap(&mut self.0, self.1.extension_mut());
            }
        }

        self.defer_collection(|heap| {
            let mut loan = Loan(std::mem::take(heap.extension_mut::<E>()), heap);
            run(&mut loan.0, loan.1)
        })
    }

    pub(super) fn tell_extensions_cycle_starting(
        &mut self,
        roots: Roots<'_>,
        bytes: Option<usize>,
    ) {
        for at in 0..self.extensions.0.len() {
            (self.extensions.0[at].cycle_starting)(self, roots, bytes);
        }
    }

    pub(super) fn tell_extensions_cycle_ended(&mut self) {
        let callbacks: Vec<_> = self.extensions.0.iter().map(|slot| slot.cycle_ended).collect();
        self.defer_collection(|heap| callbacks.into_iter().for_each(|callback| callback(heap)));
    }
}
