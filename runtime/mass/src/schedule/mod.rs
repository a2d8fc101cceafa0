//! Which processors a manager has, in what order they run, and the running of them.

mod execute;
mod order;
mod outputs;
mod report;
mod rows;

use std::time::Duration;

use uobject_core::reflect::{Class, ClassFlags, ObjectPtr, UClass, Value, registry};
use uobject_core::{Error, ErrorKind, Heap, Name, Result};

pub(super) use self::execute::Runner;
pub(super) use self::outputs::Outputs;
pub use self::report::{Reason, Schedule, ScheduledProcessor};
use crate::entry::{ProcessorEntry, ReadDefaults};
use crate::processor::Event;
use crate::query::Access;
use crate::store::Key;
use crate::{MassProcessor, Phase};

/// The work of a class: its own, or else that of the nearest ancestor that has some.
pub(crate) fn work_of(class: &'static Class) -> Option<&'static ProcessorEntry> {
    class
        .ancestry()
        .find_map(|it| inventory::iter::<ProcessorEntry>().find(|own| (own.class)() == it))
}

#[cold]
fn no_work(class: &Class) -> Error {
    let name = class.name();
    let message = format!(
        "`{name}` extends `MassProcessor` but has no work; write `#[uclass] impl Processor for \
         {name}`, or make the class `abstract`"
    );
    Error::new(ErrorKind::InvalidDeclaration, message)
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
    /// That of the class.
    pub(super) path: Name,
    object: ObjectPtr<MassProcessor>,
    read_defaults: ReadDefaults,
    settings: MassProcessor,
    pub(super) event: Event,
    query: Access,
    lookup: Access,
    is_wanted: bool,
    /// What stands for its output while it has worked out none.
    default_output: Value,
    /// The nodes whose outputs it reads.
    inputs: Vec<usize>,
    /// The nodes that it waits for.
    waits: Vec<(usize, Reason)>,
    /// How long it last ran.
    time: Option<Duration>,
}

impl Node {
    /// `None` for a class that has no work, and is not asked to run.
    fn new(class: &'static Class, heap: &mut Heap, selection: &Selection) -> Result<Option<Self>> {
        let defaults = heap.default_object_of(class);
        let object = heap.cast::<MassProcessor>(defaults).expect("the caller found a processor");
        let settings = heap[object].clone();
        let registers = settings.auto_register && !class.flags().contains(ClassFlags::ABSTRACT);
        let chosen = selection.chosen.iter().find(|(chosen, _)| *chosen == class);
        let is_wanted = chosen.map_or(selection.auto_register && registers, |&(_, wanted)| wanted);
        let Some(entry) = work_of(class) else {
            return if is_wanted { Err(no_work(class)) } else { Ok(None) };
        };
        Ok(Some(Self {
            path: Name::new(&class.path()),
            read_defaults: (entry.read_defaults)(heap, defaults),
            event: (entry.event)(),
            query: (entry.query.access)(),
            lookup: (entry.lookup.access)(),
            default_output: Value::default_of((entry.output)()),
            inputs: Vec::new(),
            waits: Vec::new(),
            time: None,
            is_wanted,
            entry,
            class,
            object,
            settings,
        }))
    }

    fn add_time(&mut self, time: Duration) {
        *self.time.get_or_insert_default() += time;
    }

    fn is_on_game_thread(&self) -> bool {
        self.entry.is_game_thread || self.settings.requires_game_thread_execution
    }

    pub(super) fn name(&self) -> &'static str {
        self.class.name()
    }

    /// `None` for an observer.
    fn phase(&self) -> Option<Phase> {
        matches!(self.event, Event::Frame | Event::Signal(_)).then_some(self.settings.phase)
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
        // A class that is made at run time may come at any moment, so it runs only where it is added.
        let processors = registry().classes().filter(|class| class.is_a(MassProcessor::class()));
        let native = processors.filter(|class| class.path().starts_with("/Script/"));
        let mut classes: Vec<_> = native.chain(selection.chosen.iter().map(|it| it.0)).collect();
        classes.sort();
        classes.dedup();
        let nodes =
            classes.into_iter().filter_map(|it| Node::new(it, heap, &selection).transpose());
        let mut nodes = nodes.collect::<Result<Vec<_>>>()?;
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

    /// The paths of the processors that a signal of this type wakes.
    pub(super) fn woken_by(&self, signal: Key) -> Vec<Name> {
        let listens =
            |node: &&Node| matches!(&node.event, Event::Signal(it) if it.contains(&signal));
        self.nodes.iter().filter(|node| node.is_wanted).filter(listens).map(|it| it.path).collect()
    }

    /// Whether no processor's settings have changed since this was made.
    pub(super) fn is_current(&self, heap: &Heap) -> bool {
        self.nodes.iter().all(|node| heap.get(node.object) == Some(&node.settings))
    }
}
