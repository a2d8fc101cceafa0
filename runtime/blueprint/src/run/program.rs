//! The compiled form of a graph.
//!
//! A frame has two banks of registers. Booleans, numbers and handles are bare words, whose types
//! were checked when the graph was compiled; everything else is a [`Value`]. Arithmetic and control
//! are instructions, and whatever is bound to a function or a property is a closure.

use uobject_core::call::Function;
use uobject_core::reflect::{Kind, NumberKind, ObjectId, Property, Type, View, ViewMut};
use uobject_core::{Result, Value, ValueMut, ValueRef};

use super::Machine;

/// A register that holds an `i64`, the bits of an `f64`, a `bool` or a handle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Word(pub(crate) u32);

impl Word {
    /// The object that runs the graph.
    pub(crate) const THIS: Self = Self(0);
}

/// A register that holds a [`Value`], always of one type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell(pub(crate) u32);

/// The index of an instruction.
pub(crate) type Address = u32;

macro_rules! scalars {
    ($($int:ident $ty:ident),*) => {
        /// A type whose every value fits a [`Word`].
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Scalar {
            Bool,
            $($int,)*
            F32,
            F64,
            Handle,
        }

        impl Scalar {
            pub(crate) fn of(ty: &Type) -> Option<Self> {
                Some(match ty.kind() {
                    Kind::Bool => Self::Bool,
                    $(Kind::Number(NumberKind::$int) => Self::$int,)*
                    Kind::Number(NumberKind::F32) => Self::F32,
                    Kind::Number(NumberKind::F64) => Self::F64,
                    Kind::Object(_) | Kind::Interface(_) => Self::Handle,
                    _ => return None,
                })
            }

            /// The least and the greatest value of an integer type.
            #[inline]
            pub(crate) fn range(self) -> Option<(i64, i64)> {
                match self {
                    $(Self::$int => Some(($ty::MIN as i64, $ty::MAX as i64)),)*
                    _ => None,
                }
            }

            pub(super) fn name(self) -> &'static str {
                match self {
                    $(Self::$int => stringify!($ty),)*
                    _ => "f32",
                }
            }

            /// The word for `value`, which has this type.
            #[inline(always)]
            pub(crate) fn read(self, value: ValueRef<'_>) -> u64 {
                let word = match self {
                    Self::Bool => value.downcast_ref::<bool>().map(|&it| it.into()),
                    $(Self::$int => value.downcast_ref::<$ty>().map(|&it| it as i64 as u64),)*
                    Self::F32 => value.downcast_ref::<f32>().map(|&it| f64::from(it).to_bits()),
                    Self::F64 => value.downcast_ref::<f64>().map(|it| it.to_bits()),
                    Self::Handle => read_handle(value),
                };
                word.expect("the graph was type-checked")
            }

            /// Stores `word`, which fits this type, in `value`, which has it.
            #[inline(always)]
            pub(crate) fn write(self, value: ValueMut<'_>, word: u64) {
                let written = match self {
                    Self::Bool => value.downcast_mut().map(|it| *it = word != 0),
                    $(Self::$int => value.downcast_mut().map(|it| *it = word as $ty),)*
                    Self::F32 => value.downcast_mut().map(|it| *it = f64::from_bits(word) as f32),
                    Self::F64 => value.downcast_mut().map(|it| *it = f64::from_bits(word)),
                    Self::Handle => write_handle(value, word),
                };
                written.expect("the graph was type-checked");
            }
        }
    };
}

scalars!(I8 i8, I16 i16, I32 i32, I64 i64, Isize isize, U8 u8, U16 u16, U32 u32);

fn read_handle(value: ValueRef<'_>) -> Option<u64> {
    if let View::Object(id) = value.view() { Some(id.bits()) } else { None }
}

fn write_handle(value: ValueMut<'_>, word: u64) -> Option<()> {
    let ViewMut::Object(id) = value.view() else { return None };
    *id = ObjectId::from_bits(word);
    Some(())
}

#[derive(Clone, Copy)]
pub(crate) enum Root {
    Cell(Cell),
    Constant(&'static Value),
    /// The object whose handle is in this word.
    Object(Word),
}

/// A value that is read or written where it is, so that naming a list or a field copies nothing.
#[derive(Clone)]
pub(crate) struct ValuePath {
    pub(crate) root: Root,
    pub(crate) path: Vec<&'static Property>,
}

impl From<Root> for ValuePath {
    fn from(root: Root) -> Self {
        Self { root, path: Vec::new() }
    }
}

impl ValuePath {
    /// The register, if the place is the whole of one.
    pub(crate) fn cell(&self) -> Option<Cell> {
        match self.root {
            Root::Cell(cell) if self.path.is_empty() => Some(cell),
            _ => None,
        }
    }
}

/// The register that takes the result of a function.
#[derive(Clone, Copy)]
pub(crate) enum Register {
    Word(Word, Scalar),
    Cell(Cell),
}

/// The registers of an instruction with two operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary {
    pub(crate) to: Word,
    pub(crate) a: Word,
    pub(crate) b: Word,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Move {
        to: Word,
        from: Word,
    },
    Load {
        to: Word,
        from: Cell,
        scalar: Scalar,
    },
    Store {
        to: Cell,
        from: Word,
        scalar: Scalar,
    },
    /// Fails unless the integer fits this type.
    CheckRange(Word, Scalar),
    IntToFloat {
        to: Word,
        from: Word,
    },
    RoundToF32 {
        to: Word,
        from: Word,
    },
    Add(Binary),
    Subtract(Binary),
    Multiply(Binary),
    Divide(Binary),
    Remainder(Binary),
    Less(Binary),
    LessOrEqual(Binary),
    Equal(Binary),
    NotEqual(Binary),
    FloatAdd(Binary),
    FloatSubtract(Binary),
    FloatMultiply(Binary),
    FloatDivide(Binary),
    FloatRemainder(Binary),
    FloatLess(Binary),
    FloatLessOrEqual(Binary),
    FloatEqual(Binary),
    FloatNotEqual(Binary),
    And(Binary),
    Or(Binary),
    /// Runs one of [`Program::routines`].
    Routine(u32),
    JumpUnless(Word, Address),
    /// Joins code that has been laid out already. It may close a loop, so it costs a step.
    Join(Address),
    /// Starts a chain of nodes, after which the graph goes on from this address. It costs a step.
    Begin(Address),
    /// Ends a chain; with none begun, the graph.
    End,
    /// If `next` is below `end`, moves it to `index` and begins a chain that comes back here.
    /// Otherwise it jumps to `done`. The three counters follow each other, in that order.
    Count {
        counters: Word,
        done: Address,
    },
    /// Arranges for a copy of the frame to go on from `resume`.
    Delay {
        seconds: Word,
        context: Word,
        resume: Address,
    },
    Return,
}

pub(crate) type Routine = Box<dyn Fn(&mut Machine<'_>) -> Result<()> + Send + Sync>;

/// How one parameter gets into the frame and out of it.
pub(crate) struct Parameter {
    pub(crate) register: Register,
    pub(crate) is_output: bool,
}

/// A register that a graph may read after a delay, with a name that outlasts changes to the graph.
pub(crate) struct Variable {
    /// That of a parameter or a local variable, or a node's id, a dot and one of its outputs.
    pub(crate) name: String,
    pub(crate) ty: &'static Type,
    pub(crate) register: Register,
}

/// A graph, ready to run.
#[derive(Default)]
pub(crate) struct Program {
    /// `Class.function`, for traces.
    pub(crate) name: String,
    pub(crate) ops: Vec<Op>,
    /// For each instruction, its node's index in `nodes`.
    pub(crate) origins: Vec<u32>,
    pub(crate) nodes: Vec<String>,
    pub(crate) routines: Vec<Routine>,
    /// What the words hold at first, constants included.
    pub(crate) words: Vec<u64>,
    /// The words that hold handles, which a suspended frame reports to the collector.
    pub(crate) handles: Vec<Word>,
    /// The type of each cell, and what it holds at first unless that is the type's default.
    pub(crate) cells: Vec<(&'static Type, Option<Value>)>,
    pub(crate) parameters: Vec<Parameter>,
    /// The function and what a save game holds of its frame, if it has a delay.
    pub(crate) saved: Option<(&'static Function, Vec<Variable>)>,
    pub(crate) result: Option<(Register, &'static Type)>,
}
