//! Delays in save games. One is known by its function and the id of its node, and its variables by
//! their names, so it goes on in a graph that has changed since.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use uobject_core::call::{Function, HeapAccess};
use uobject_core::serial::excerpt;
use uobject_core::world::{
    RestoredObjects, RestoredState, SavedState, SavedTimer, Saving, Scheduler,
};
use uobject_core::{Error, ErrorKind, Heap, Object, ObjectId, Result, SubclassOf, Value, ustruct};

use super::latent::{Delays, Key, Suspended};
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
    timer: SavedTimer,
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
}

impl Suspended {
    pub(super) fn attach(&self, saving: &mut Saving<'_>, timer: SavedTimer) {
        let Self { key, program, frame } = self;
        let (function, _) = program.saved.as_ref().expect("the graph has a delay");
        let node = program.delays().find(|it| it.1 == key.resume).expect("the graph waits there").0;
        let delay = Delay {
            class: function.owner().map(Into::into).unwrap_or_default(),
            function: function.name().to_owned(),
            node: node.to_owned(),
            timer,
        };
        saving.attach_with(key.owner, delay, program.values_in(frame));
    }
}

impl SavedState for Delay {
    /// The scheduler has each delay [attach](Suspended::attach) itself.
    fn save(_: &Heap, _: &mut Saving<'_>) -> Result<()> {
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
        self.timer.check(heap, owner)?;
        Ok(program.values_in(&program.new_frame()))
    }

    fn restore(heap: &mut Heap, objects: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        heap.extension_mut::<Delays>().0.retain(|key, _| !objects.contains(key.owner));
        for RestoredState { owner, state, variables, .. } in states {
            let Some((program, resume)) = state.find(heap, owner) else { continue };
            let (frame, shared) = (program.new_frame(), HeapAccess::Shared(heap));
            let mut machine = Machine { program, frame, heap: shared, failure: None };
            let registers = program.saved.iter().flat_map(|it| &it.1).map(|it| it.register);
            registers
                .zip(variables)
                .for_each(|(register, (_, value))| machine.put(register, value));
            machine.set_word(Word::THIS, owner.bits());
            let key = Key::new(owner, program, resume);
            let task = Box::new(Suspended { key, program, frame: machine.frame });
            let timer = Scheduler::restore(heap, owner, &state.timer, task);
            heap.extension_mut::<Delays>().0.extend(timer.map(|timer| (key, timer)));
        }
    }
}
