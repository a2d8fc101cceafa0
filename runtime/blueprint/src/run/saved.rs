//! Delays in save games. One is known by its function and the id of its node, and its variables by
//! their names, so it goes on in a graph that has changed since.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use uobject_core::call::{Function, HeapAccess};
use uobject_core::reflect::ClassFlags;
use uobject_core::serial::excerpt;
use uobject_core::world::{RestoredObjects, RestoredState, SavedState, Saving, World};
use uobject_core::{
    Error, ErrorKind, Heap, Object, ObjectId, Result, SubclassOf, Value, WeakObjectPtr, ustruct,
};

use super::latent::{Delays, Suspended};
use super::{Address, Frame, Machine, Op, Program, Register, Word};

/// The graphs that have a delay, by the address of their function.
fn programs() -> MutexGuard<'static, BTreeMap<usize, &'static Program>> {
    static PROGRAMS: Mutex<BTreeMap<usize, &'static Program>> = Mutex::new(BTreeMap::new());
    PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn address(function: &'static Function) -> usize {
    std::ptr::from_ref(function).addr()
}

impl Program {
    pub(crate) fn allow_restoring(&'static self) {
        if let Some((function, _)) = self.saved {
            programs().insert(address(function), self);
        }
    }

    fn values_in(&self, frame: &Frame) -> Vec<(String, Value)> {
        let variables = self.saved.iter().flat_map(|it| &it.1).map(|variable| {
            let value = match variable.register {
                Register::Cell(cell) => frame.cells[cell.0 as usize].clone(),
                Register::Word(word, scalar) => {
                    let mut value = Value::default_of(variable.ty);
                    scalar.write(value.as_mut(), frame.words[word.0 as usize]);
                    value
                }
            };
            (variable.name.clone(), value)
        });
        variables.collect()
    }

    /// The id of each delay node, and where the graph goes on after it.
    fn delays(&self) -> impl Iterator<Item = (&str, Address)> {
        self.ops.iter().zip(&self.origins).filter_map(|(op, &node)| match *op {
            Op::Delay { resume, .. } => Some((&*self.nodes[node as usize], resume)),
            _ => None,
        })
    }
}

#[ustruct(module = "Blueprint", crate = uobject_core)]
struct Delay {
    #[uproperty]
    class: SubclassOf<Object>,
    #[uproperty]
    function: String,
    #[uproperty]
    node: String,
    #[uproperty]
    world: WeakObjectPtr<World>,
    #[uproperty]
    seconds_left: f64,
    /// Its order among all that wait, which decides between those that are due together.
    #[uproperty]
    order: u64,
}

uobject_core::saved_state!(Delay);

impl Delay {
    /// Today's graph, and where it goes on.
    fn find(&self, heap: &Heap, owner: ObjectId) -> Option<(&'static Program, Address)> {
        // The object may have an older version of the class than the path names now.
        let path = self.class.get()?.path();
        let class = heap.class_of(owner).ancestry().find(|it| it.path() == path)?;
        let program = *programs().get(&address(class.function(&self.function)?))?;
        Some((program, program.delays().find(|it| it.0 == self.node)?.1))
    }

    fn of(heap: &Heap, graph: &Suspended, order: u64) -> Self {
        let Suspended { key, world, due, program, .. } = graph;
        let (function, _) = program.saved.as_ref().expect("the graph has a delay");
        let node = program.delays().find(|it| it.1 == key.resume).expect("the graph waits there").0;
        Self {
            class: function.owner().map(Into::into).unwrap_or_default(),
            function: function.name().to_owned(),
            node: node.to_owned(),
            world: (*world).into(),
            seconds_left: due - heap[*world].time_seconds(),
            order,
        }
    }
}

impl SavedState for Delay {
    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        let all = heap.extension::<Delays>().into_iter().flat_map(|it| &it.waiting);
        for (order, graph) in (0..).zip(all.filter(|graph| graph.is_alive(heap))) {
            let owner = graph.key.owner;
            let is_transient = |it| heap.class_of(it).flags().contains(ClassFlags::TRANSIENT);
            if saving.contains(owner) {
                saving.attach_with(
                    owner,
                    Self::of(heap, graph, order),
                    graph.program.values_in(&graph.frame),
                );
            } else if saving.contains(graph.world)
                && !std::iter::successors(Some(owner), |&it| heap.outer(it).map(Into::into))
                    .any(is_transient)
            {
                let name = &graph.program.name;
                let cure = "keep the object in a `save_game` property";
                saving.skip(
                    owner,
                    format!("a delay in `{name}` is not saved, since its object is not; {cure}"),
                );
            }
        }
        Ok(())
    }

    fn prepare(&self, heap: &Heap, owner: ObjectId) -> Result<Vec<(String, Value)>> {
        let Some((program, _)) = self.find(heap, owner) else {
            let (function, node) = (excerpt(&self.function), excerpt(&self.node));
            let message = format!(
                "its graph `{function}` has no delay `{node}` any more, so that wait has ended; keep \
                 the ids of delay nodes"
            );
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        if self.seconds_left.is_nan() {
            return Err(Error::new(
                ErrorKind::Corrupt,
                "a delay is not a number; correct the file",
            ));
        }
        Ok(program.values_in(&program.new_frame()))
    }

    fn reconnect(heap: &mut Heap, new_handle: &dyn Fn(ObjectId) -> ObjectId) {
        if heap.extension::<Delays>().is_none() {
            return;
        }
        for Suspended { program, frame, .. } in &mut heap.extension_mut::<Delays>().waiting {
            for word in &program.handles {
                let bits = &mut frame.words[word.0 as usize];
                *bits = new_handle(ObjectId::from_bits(*bits)).bits();
            }
            for cell in &mut frame.cells {
                let handle = &mut |id: &mut ObjectId, _| *id = new_handle(*id);
                if let Err(error) = cell.as_mut().remap_references(handle, &mut |_| {}) {
                    log::error!(target: "uobject::script", "{error}");
                }
            }
        }
    }

    fn restore(heap: &mut Heap, objects: &RestoredObjects, mut states: Vec<RestoredState<Self>>) {
        if heap.extension::<Delays>().is_some() {
            drop(Delays::extract(heap, |graph, _| objects.contains(graph.key.owner)));
            heap.with_extension(|Delays { waiting, .. }, heap| {
                for graph in waiting.iter_mut().filter(|it| heap.is_valid(it.world)) {
                    let now = heap[graph.world].time_seconds();
                    graph.due += objects.previous_time(graph.world).map_or(0.0, |then| now - then);
                }
            });
        }
        states.sort_by_key(|it| it.state.order);
        for RestoredState { owner, state, variables, .. } in states {
            let (world, seconds_left) =
                (state.world.get(heap).or_else(|| heap.world_of(owner)), state.seconds_left);
            let (Some(world), Some((program, resume))) = (world, state.find(heap, owner)) else {
                continue;
            };
            let (frame, shared) = (program.new_frame(), HeapAccess::Shared(heap));
            let mut machine = Machine { program, frame, heap: shared, failure: None };
            let registers = program.saved.iter().flat_map(|it| &it.1).map(|it| it.register);
            registers
                .zip(variables)
                .for_each(|(register, (_, value))| machine.put(register, value));
            machine.set_word(Word::THIS, owner.bits());
            let frame = machine.frame;
            Delays::add(heap, owner, world, seconds_left, (program, resume), || frame);
        }
    }
}
