//! Which processors a manager has, in what order they run, and the running of them.

mod execute;
mod order;
mod report;

use std::sync::LazyLock;
use std::time::Duration;

use uobject_core::reflect::{Class, ClassFlags, ObjectPtr, UClass, registry};
use uobject_core::{Error, ErrorKind, Heap, Result};

pub(super) use self::execute::{Runner, Threads};
pub use self::report::{Reason, Schedule, ScheduledProcessor};
use crate::processor::{Event, ProcessorEntry, ReadDefaults};
use crate::query::Access;
use crate::store::Key;
use crate::{MassProcessor, Phase};

/// Every processor in the program, sorted so that nothing depends on the linker.
fn entries() -> &'static [&'static ProcessorEntry] {
    static ENTRIES: LazyLock<Vec<&'static ProcessorEntry>> = LazyLock::new(|| {
        let mut entries: Vec<_> = inventory::iter::<ProcessorEntry>().collect();
        entries.sort_by_key(|entry| (entry.class)());
        entries
    });
    &ENTRIES
}

/// Refuses a class that asks to be run but has nothing to run, which would else go unnoticed.
fn check_implemented(heap: &mut Heap) -> Result<()> {
    for class in registry().classes().filter(|class| class.is_a(MassProcessor::class())) {
        if class.flags().contains(ClassFlags::ABSTRACT)
            || entries().iter().any(|entry| (entry.class)() == class)
        {
            continue;
        }
        let defaults = heap.default_object_of(class);
        if heap.cast::<MassProcessor>(defaults).is_some_and(|defaults| heap[defaults].auto_register)
        {
            let name = class.name();
            let message = format!(
                "`{name}` extends `MassProcessor` but has no work; write `#[uclass] impl Processor for \
                 {name}`, or make the class `abstract`"
            );
            return Err(Error::new(ErrorKind::InvalidDeclaration, message));
        }
    }
    Ok(())
}

/// Which processors a manager wants.
pub(super) struct Selection {
    pub(super) auto_register: bool,
    /// Those that were added or removed by hand.
    pub(super) chosen: Vec<(&'static Class, bool)>,
}

/// A processor, with the settings that its plan was made from.
pub(super) struct Node {
    pub(super) entry: &'static ProcessorEntry,
    class: &'static Class,
    object: ObjectPtr<MassProcessor>,
    read_defaults: ReadDefaults,
    settings: MassProcessor,
    pub(super) event: Event,
    query: Access,
    lookup: Access,
    is_wanted: bool,
    /// The nodes that it waits for.
    waits: Vec<(usize, Reason)>,
    /// How long it last ran.
    time: Option<Duration>,
}

impl Node {
    fn new(entry: &'static ProcessorEntry, heap: &mut Heap, selection: &Selection) -> Self {
        let (class, (object, read_defaults)) = ((entry.class)(), (entry.default_object)(heap));
        let settings = heap[object].clone();
        let registers = settings.auto_register && !class.flags().contains(ClassFlags::ABSTRACT);
        let chosen = selection.chosen.iter().find(|(chosen, _)| *chosen == class);
        Self {
            is_wanted: chosen.map_or(selection.auto_register && registers, |&(_, wanted)| wanted),
            event: (entry.event)(),
            query: (entry.query.access)(),
            lookup: (entry.lookup.access)(),
            waits: Vec::new(),
            time: None,
            entry,
            class,
            object,
            read_defaults,
            settings,
        }
    }

    pub(super) fn name(&self) -> &'static str {
        self.class.name()
    }

    /// `None` for an observer.
    fn phase(&self) -> Option<Phase> {
        (self.event == Event::Frame).then_some(self.settings.phase)
    }
}

/// The order of one manager's processors.
pub(super) struct Plan {
    pub(super) nodes: Vec<Node>,
    /// For each phase, the sets of nodes that run together, one set after another.
    pub(super) waves: [Vec<Vec<usize>>; Phase::ALL.len()],
    pub(super) observers: Vec<usize>,
    selection: Selection,
}

impl Plan {
    pub(super) fn new(heap: &mut Heap, selection: Selection) -> Result<Self> {
        let mut nodes: Vec<_> =
            entries().iter().map(|entry| Node::new(entry, heap, &selection)).collect();
        if selection.auto_register {
            check_implemented(heap)?;
        }
        let order = order::sort(&mut nodes)?;
        let waves = Phase::ALL.map(|phase| order::waves(&mut nodes, &order, phase));
        let observers = order.into_iter().filter(|&at| nodes[at].phase().is_none()).collect();
        Ok(Self { nodes, waves, observers, selection })
    }

    pub(super) fn is_for(&self, auto_register: bool, chosen: &[(&'static Class, bool)]) -> bool {
        self.selection.auto_register == auto_register && self.selection.chosen == chosen
    }

    /// Whether an observer watches entities gain, or lose, any fragment that passes the test.
    pub(super) fn observes(&self, are_added: bool, test: &dyn Fn(Key) -> bool) -> bool {
        let watched = |&at: &usize| self.nodes[at].event.watched(are_added);
        self.observers.iter().flat_map(watched).any(|&key| test(key))
    }

    /// Whether no processor's settings have changed since this was made.
    pub(super) fn is_current(&self, heap: &Heap) -> bool {
        self.nodes.iter().all(|node| heap.get(node.object) == Some(&node.settings))
    }
}
