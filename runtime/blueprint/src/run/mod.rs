//! Runs compiled graphs.

mod interpret;
mod latent;
mod program;
mod saved;
mod trace;

pub(crate) use program::{
    Address, Binary, Cell, Op, Parameter, Program, Register, Root, Scalar, ValuePath, Variable,
    Word,
};

use uobject_core::call::HeapAccess;
use uobject_core::reflect::{ListRef, ObjectId, Type, View};
use uobject_core::{Error, ErrorKind, Result, Value, ValueMut, ValueRef};

/// The registers of one run of a graph.
#[derive(Clone)]
pub(crate) struct Frame {
    words: Vec<u64>,
    pub(crate) cells: Vec<Value>,
}

/// A graph that is running.
pub(crate) struct Machine<'h> {
    program: &'static Program,
    pub(crate) frame: Frame,
    pub(crate) heap: HeapAccess<'h>,
    /// The error of a call, which waits until its `ref` arguments have been written back.
    pub(crate) failure: Option<Error>,
}

/// A script error, which is given its trace on the way out.
#[cold]
pub(crate) fn fail(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Script, message)
}

pub(crate) fn as_list(value: ValueRef<'_>) -> ListRef<'_> {
    if let View::List(list) = value.view() { list } else { unreachable!("it is a list") }
}

#[cold]
fn wrong_object(property: &uobject_core::Property) -> Error {
    fail(format!("the target is of another class than its pin, and has no `{}`", property.name()))
}

impl Machine<'_> {
    #[inline]
    pub(crate) fn word(&self, word: Word) -> u64 {
        self.frame.words[word.0 as usize]
    }

    #[inline]
    pub(crate) fn set_word(&mut self, word: Word, bits: u64) {
        self.frame.words[word.0 as usize] = bits;
    }

    #[inline]
    pub(crate) fn handle(&self, word: Word) -> ObjectId {
        ObjectId::from_bits(self.word(word))
    }

    #[inline]
    pub(crate) fn cell(&mut self, cell: Cell) -> &mut Value {
        &mut self.frame.cells[cell.0 as usize]
    }

    /// Stores `value`, which has the register's type.
    #[inline]
    pub(crate) fn put(&mut self, register: Register, value: Value) {
        match register {
            Register::Word(word, scalar) => self.set_word(word, scalar.read(value.as_ref())),
            Register::Cell(cell) => *self.cell(cell) = value,
        }
    }

    /// The class of the object that a node acts on. A graph goes on after its own object has become
    /// garbage, as a Rust method does.
    #[inline]
    pub(crate) fn target(&self, word: Word) -> Result<&'static uobject_core::Class> {
        let (heap, id) = (&self.heap, self.handle(word));
        let class =
            if word == Word::THIS { heap.class_even_if_garbage(id) } else { heap.get_class(id) };
        class.ok_or_else(|| self.no_target(id))
    }

    #[cold]
    fn no_target(&self, id: ObjectId) -> Error {
        let state = match id.is_null() {
            true => "is null",
            false if self.heap.is_garbage(id) => "has been destroyed",
            false => "no longer exists",
        };
        fail(format!("the target {state}; test it first with `object.is_valid` or a `cast` node"))
    }

    #[inline]
    pub(crate) fn read(&self, place: &ValuePath) -> Result<ValueRef<'_>> {
        let mut value = match place.root {
            Root::Cell(cell) => self.frame.cells[cell.0 as usize].as_ref(),
            Root::Constant(value) => value.as_ref(),
            Root::Object(word) => {
                let id = self.handle(word);
                self.heap.object_even_if_garbage(id).ok_or_else(|| self.no_target(id))?
            }
        };
        for property in &place.path {
            let field = value.as_struct().and_then(|fields| fields.get(property));
            value = field.ok_or_else(|| wrong_object(property))?;
        }
        Ok(value)
    }

    pub(crate) fn copies(&self, places: &[ValuePath]) -> Result<Vec<Value>> {
        places.iter().map(|place| Ok(self.read(place)?.to_value())).collect()
    }

    #[inline]
    pub(crate) fn write(&mut self, place: &ValuePath) -> Result<ValueMut<'_>> {
        let mut value = match place.root {
            Root::Cell(cell) => self.cell(cell).as_mut(),
            Root::Constant(_) => unreachable!("a constant is not a variable"),
            Root::Object(word) => {
                let id = self.handle(word);
                let object = self.heap.get_mut()?.object_mut_even_if_garbage(id);
                object.ok_or_else(|| fail("the target no longer exists"))?
            }
        };
        for property in &place.path {
            let field = value.as_struct().and_then(|fields| fields.get(property));
            value = field.ok_or_else(|| wrong_object(property))?;
        }
        Ok(value)
    }
}

impl Program {
    #[inline]
    fn new_frame(&self) -> Frame {
        let first = |(ty, value): &(&'static Type, Option<Value>)| {
            value.clone().unwrap_or_else(|| Value::default_of(ty))
        };
        Frame { words: self.words.clone(), cells: self.cells.iter().map(first).collect() }
    }

    /// Runs the graph as a function of `this`, with one argument for each parameter.
    pub(crate) fn call(
        &'static self,
        heap: HeapAccess<'_>,
        this: ObjectId,
        arguments: &mut [Value],
    ) -> Result<Value> {
        let frame = self.new_frame();
        let mut machine = Machine { program: self, frame, heap, failure: None };
        machine.set_word(Word::THIS, this.bits());
        // Arguments are borrowed by swapping, and go back whether or not the graph succeeds.
        for (parameter, argument) in self.parameters.iter().zip(&mut *arguments) {
            match parameter.register {
                Register::Word(word, scalar) => {
                    machine.set_word(word, scalar.read(argument.as_ref()))
                }
                Register::Cell(cell) => std::mem::swap(machine.cell(cell), argument),
            }
        }
        let outcome = machine.run(0);
        for (parameter, argument) in self.parameters.iter().zip(arguments) {
            match parameter.register {
                Register::Word(word, scalar) if parameter.is_output => {
                    scalar.write(argument.as_mut(), machine.word(word));
                }
                Register::Word(..) => {}
                Register::Cell(cell) => std::mem::swap(machine.cell(cell), argument),
            }
        }
        outcome.map(|()| match self.result {
            None => Value::new(()),
            Some((Register::Cell(cell), _)) => machine.frame.cells.swap_remove(cell.0 as usize),
            Some((Register::Word(word, scalar), ty)) => {
                let mut result = Value::default_of(ty);
                scalar.write(result.as_mut(), machine.word(word));
                result
            }
        })
    }
}
