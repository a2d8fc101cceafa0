//! Hands out registers, and writes the instructions that move and convert values.

use uobject_core::reflect::{Class, Kind, Property, PropertyFlags, Struct, Type, View, type_of};
use uobject_core::{Error, ErrorKind, Result, Value};

use super::refusal;
use crate::run::{Cell, Machine, Op, Program, Register, Root, Scalar, ValuePath, Word};

/// Where a value is while the graph runs.
#[derive(Clone)]
pub(super) enum Operand {
    Word(Word),
    Path(ValuePath),
}

/// Whether a node may change a value where it is.
#[derive(Clone)]
pub(super) enum Mutability {
    /// It is a result or a constant, so nothing would see the change.
    Temporary,
    Allowed,
    /// It is a variable, but this rule protects it.
    Forbidden(Error),
}

/// A value with its type, as a data pin carries it.
#[derive(Clone)]
pub(super) struct Pin {
    pub(super) ty: &'static Type,
    pub(super) at: Operand,
    pub(super) mutability: Mutability,
}

impl Pin {
    pub(super) fn new(ty: &'static Type, at: Operand) -> Self {
        Self { ty, at, mutability: Mutability::Temporary }
    }

    pub(super) fn in_word(ty: &'static Type, word: Word) -> Self {
        Self::new(ty, Operand::Word(word))
    }

    pub(super) fn in_register(ty: &'static Type, register: Register) -> Self {
        match register {
            Register::Word(word, _) => Self::in_word(ty, word),
            Register::Cell(cell) => Self::new(ty, Operand::Path(Root::Cell(cell).into())),
        }
    }

    /// A field of the struct or object at `place`.
    pub(super) fn field(mut place: ValuePath, property: &'static Property) -> Self {
        place.path.push(property);
        Self::new(property.ty(), Operand::Path(place))
    }

    /// The class that it is known to be, or to be an object of.
    pub(super) fn known_class(&self) -> Option<&'static Class> {
        if let Operand::Path(place) = &self.at
            && let Root::Constant(constant) = place.root
            && let View::Class(Some(class)) = constant.as_ref().view()
        {
            return Some(class);
        }
        match self.ty.kind() {
            Kind::Class(class)
            | Kind::SoftClass(class)
            | Kind::Object(class)
            | Kind::Soft(class) => Some(class),
            _ => None,
        }
    }

    /// The field `name` of a struct, which can be changed if both allow it.
    pub(super) fn member(&self, name: &str) -> Result<(Self, &'static Property)> {
        let (Some(body), Operand::Path(place)) = (self.ty.as_struct(), &self.at) else {
            let cure = match self.ty.kind() {
                Kind::Object(_) => "read its property with a `get` node",
                _ => "only a struct has fields",
            };
            let message = format!("`{}` has no field `{name}`; {cure}", self.ty);
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        };
        let property = body.find_property(name)?;
        if !is_visible(property) {
            let (name, cure) = (property.name(), "mark it `blueprint_read_only`");
            return Err(refusal(format!("a script cannot read `{body}.{name}`; {cure}")));
        }
        let mutability = match (&self.mutability, check_writable(body, property)) {
            (Mutability::Allowed, Err(error)) => Mutability::Forbidden(error),
            (mutability, _) => mutability.clone(),
        };
        Ok((Self { mutability, ..Self::field(place.clone(), property) }, property))
    }

    /// Whether writing `variable`, which is a whole register, may change what this pin reads.
    pub(super) fn is_read_through(&self, variable: &Self) -> bool {
        match (&self.at, &variable.at) {
            (
                Operand::Word(word) | Operand::Path(ValuePath { root: Root::Object(word), .. }),
                Operand::Word(written),
            ) => word == written,
            (Operand::Path(ValuePath { root: Root::Cell(cell), .. }), Operand::Path(written)) => {
                written.cell().is_some_and(|written| written.0 == cell.0)
            }
            _ => false,
        }
    }
}

pub(super) fn is_visible(property: &Property) -> bool {
    let visible = PropertyFlags::BLUEPRINT_READ_ONLY | PropertyFlags::BLUEPRINT_READ_WRITE;
    property.flags().intersects(visible)
}

pub(super) fn check_writable(body: &Struct, field: &Property) -> Result<()> {
    if field.flags().contains(PropertyFlags::BLUEPRINT_READ_WRITE) {
        return Ok(());
    }
    let name = field.name();
    Err(refusal(format!("a script cannot write `{body}.{name}`; mark it `blueprint_read_write`")))
}

/// A program in the making.
#[derive(Default)]
pub(super) struct Code {
    pub(super) program: Program,
    /// The instructions of the node that is being checked.
    pub(super) ops: Vec<Op>,
}

impl Code {
    pub(super) fn emit(&mut self, op: Op) {
        self.ops.push(op);
    }

    pub(super) fn routine(
        &mut self,
        routine: impl Fn(&mut Machine<'_>) -> Result<()> + Send + Sync + 'static,
    ) {
        self.emit(Op::Routine(self.program.routines.len() as u32));
        self.program.routines.push(Box::new(routine));
    }

    /// A word that holds `bits` until it is written, and never a handle that must be traced.
    pub(super) fn new_word(&mut self, bits: u64) -> Word {
        self.program.words.push(bits);
        Word(self.program.words.len() as u32 - 1)
    }

    pub(super) fn new_handle(&mut self) -> Word {
        let word = self.new_word(0);
        self.program.handles.push(word);
        word
    }

    pub(super) fn new_cell(&mut self, ty: &'static Type) -> Cell {
        self.program.cells.push((ty, None));
        Cell(self.program.cells.len() as u32 - 1)
    }

    /// A register that holds `first`, or else the default of `ty`, until it is written.
    pub(super) fn register(&mut self, ty: &'static Type, first: Option<Value>) -> Register {
        match Scalar::of(ty) {
            Some(Scalar::Handle) => Register::Word(self.new_handle(), Scalar::Handle),
            Some(scalar) => Register::Word(
                self.new_word(first.map_or(0, |it| scalar.read(it.as_ref()))),
                scalar,
            ),
            None => {
                let cell = self.new_cell(ty);
                self.program.cells[cell.0 as usize].1 = first;
                Register::Cell(cell)
            }
        }
    }

    /// A register for a result, and the pin that carries it.
    pub(super) fn result(&mut self, ty: &'static Type) -> (Register, Pin) {
        let register = self.register(ty, None);
        (register, Pin::in_register(ty, register))
    }

    pub(super) fn constant(&mut self, value: Value) -> Pin {
        let ty = value.ty();
        match Scalar::of(ty) {
            Some(_) => Pin::in_register(ty, self.register(ty, Some(value))),
            None => Pin::new(ty, Operand::Path(Root::Constant(Box::leak(Box::new(value))).into())),
        }
    }

    /// A copy that later changes to the original do not reach.
    pub(super) fn copy(&mut self, pin: &Pin) -> Pin {
        let (_, copy) = self.result(pin.ty);
        self.assign(pin, &copy);
        copy
    }

    /// The value in a word. Its type must be a [`Scalar`].
    pub(super) fn word(&mut self, pin: &Pin) -> Word {
        match &pin.at {
            Operand::Word(word) => *word,
            Operand::Path(_) => {
                let copy = self.copy(pin);
                self.word(&copy)
            }
        }
    }

    /// The value where reflection can see it.
    pub(super) fn place(&mut self, pin: &Pin) -> ValuePath {
        if let Operand::Path(place) = &pin.at {
            return place.clone();
        }
        let place = ValuePath::from(Root::Cell(self.new_cell(pin.ty)));
        self.assign(pin, &Pin::new(pin.ty, Operand::Path(place.clone())));
        place
    }

    /// Writes `from` over `to`, which has its type.
    pub(super) fn assign(&mut self, from: &Pin, to: &Pin) {
        let scalar = || Scalar::of(to.ty).expect("only scalars are in words");
        match (from.at.clone(), to.at.clone()) {
            (Operand::Word(from), Operand::Word(to)) => self.emit(Op::Move { to, from }),
            (Operand::Word(from), Operand::Path(to)) => match (to.cell(), scalar()) {
                (Some(to), scalar) => self.emit(Op::Store { to, from, scalar }),
                (None, scalar) => self.routine(move |machine| {
                    let word = machine.word(from);
                    machine.write(&to).map(|place| scalar.write(place, word))
                }),
            },
            (Operand::Path(from), Operand::Word(to)) => match (from.cell(), scalar()) {
                (Some(from), scalar) => self.emit(Op::Load { to, from, scalar }),
                (None, scalar) => self.routine(move |machine| {
                    machine.set_word(to, scalar.read(machine.read(&from)?));
                    Ok(())
                }),
            },
            (Operand::Path(from), Operand::Path(to)) => self.routine(move |machine| {
                let value = machine.read(&from)?.to_value();
                machine.write(&to)?.replace(value).map(drop)
            }),
        }
    }

    /// Gives a cell the default of its type.
    pub(super) fn reset(&mut self, cell: Cell) {
        self.routine(move |machine| {
            machine.cell(cell).as_mut().reset();
            Ok(())
        });
    }

    /// The value as a `to`, if [`converts`] says that it can be one.
    pub(super) fn convert(&mut self, pin: &Pin, to: &'static Type) -> Result<Pin> {
        if pin.ty == to {
            return Ok(pin.clone());
        }
        if !converts(pin.ty, to) {
            return Err(mismatch(pin.ty, to));
        }
        Ok(match (Scalar::of(pin.ty), Scalar::of(to)) {
            (Some(from), Some(scalar)) => {
                let word = self.word(pin);
                Pin::in_word(to, self.convert_word(word, from, scalar))
            }
            // Reflection would refuse an integer that a float cannot hold exactly.
            (None, Some(Scalar::F32 | Scalar::F64)) if matches!(pin.ty.kind(), Kind::Number(_)) => {
                let int = self.convert(pin, type_of::<i64>())?;
                self.convert(&int, to)?
            }
            _ => self.convert_by_reflection(pin, to),
        })
    }

    fn convert_word(&mut self, mut word: Word, from: Scalar, to: Scalar) -> Word {
        if let (Some(has), Some(takes)) = (from.range(), to.range()) {
            if has.0 < takes.0 || has.1 > takes.1 {
                self.emit(Op::CheckRange(word, to));
            }
        } else if from.range().is_some() {
            let from = std::mem::replace(&mut word, self.new_word(0));
            self.emit(Op::IntToFloat { to: word, from });
        }
        if to == Scalar::F32 {
            let from = std::mem::replace(&mut word, self.new_word(0));
            self.emit(Op::RoundToF32 { to: word, from });
        }
        word
    }

    /// The value as a `to`, by the rules of calls by name, which apply as the graph runs.
    pub(super) fn convert_by_reflection(&mut self, pin: &Pin, to: &'static Type) -> Pin {
        let (from, (register, converted)) = (self.place(pin), self.result(to));
        self.routine(move |machine| {
            let value = machine.heap.convert(machine.read(&from)?.to_value(), to)?;
            machine.put(register, value);
            Ok(())
        });
        converted
    }

    /// A strong, weak or optional reference as a handle in a word. `None` for any other value.
    pub(super) fn as_handle(&mut self, pin: &Pin) -> Option<Pin> {
        let class = match pin.ty.kind() {
            Kind::Object(_) | Kind::Interface(_) => return Some(pin.clone()),
            Kind::Weak(class) => class,
            Kind::Option(option) => match option.inner().kind() {
                Kind::Object(class) | Kind::Weak(class) => class,
                _ => return None,
            },
            _ => return None,
        };
        self.convert(pin, reference_to(class)).ok()
    }

    /// A handle as the reference type `to`, or null if it is not that; and a word that says which.
    pub(super) fn cast_handle(&mut self, handle: &Pin, to: &'static Type) -> (Pin, Word) {
        let (from, cast, succeeded) = (self.word(handle), self.new_handle(), self.new_word(0));
        self.routine(move |machine| {
            let id = machine.handle(from);
            let fits = machine.heap.get_class(id).is_some_and(|class| match to.kind() {
                Kind::Interface(interface) => interface.is_implemented_by(class),
                kind => matches!(kind, Kind::Object(base) if class.is_a(base)),
            });
            machine.set_word(cast, if fits { id.bits() } else { 0 });
            machine.set_word(succeeded, fits.into());
            Ok(())
        });
        (Pin::in_word(to, cast), succeeded)
    }
}

/// The type of a strong reference to `class`.
pub(super) fn reference_to(class: &'static Class) -> &'static Type {
    Type::reference(Kind::Object(class)).expect("it is a reference")
}

/// Whether a link may join these types. Each such conversion either keeps the meaning of the value
/// or fails as the graph runs.
pub(super) fn converts(from: &'static Type, to: &'static Type) -> bool {
    use Kind::*;
    from == to
        || match (from.kind(), to.kind()) {
            (Box(from), _) => converts(from, to),
            (_, Box(to)) => converts(from, to),
            (Number(from), Number(to)) => to.is_float() || !from.is_float(),
            (String | Name | Text | Char, String | Name | Text) => true,
            (Object(from) | Weak(from), Object(to) | Weak(to) | Soft(to)) => from.is_a(to),
            (Class(from), Class(to) | SoftClass(to)) => from.is_a(to),
            (Soft(from), Soft(to)) | (SoftClass(from), SoftClass(to)) => from.is_a(to),
            (Object(class), Interface(interface)) => interface.is_implemented_by(class),
            (Interface(from), Interface(to)) => from.ancestry().any(|base| base == to),
            (Interface(_), Object(class)) => class.parent().is_none(),
            (Option(from), Option(to)) => converts(from.inner(), to.inner()),
            (Option(from), Object(_)) => converts(from.inner(), to),
            (_, Option(to)) => converts(from, to.inner()),
            (Adapted(it), Number(to)) if let Some(from) = it.number() => {
                to.is_float() || !from.is_float()
            }
            (Number(from), Adapted(it)) if let Some(to) = it.number() => {
                to.is_float() || !from.is_float()
            }
            (Adapted(_), _) | (_, Adapted(_)) => converts(from.stand_in(), to.stand_in()),
            (Struct(_) | InstancedStruct(_), InstancedStruct(None)) => true,
            (Struct(from) | InstancedStruct(Some(from)), InstancedStruct(Some(to))) => {
                from.is_a(to)
            }
            (Map(from), Map(to)) => {
                converts(from.key(), to.key()) && converts(from.value(), to.value())
            }
            (List(_) | Array(_) | Set(_), List(_) | Array(_) | Set(_)) => {
                element_of(from).zip(element_of(to)).is_some_and(|(from, to)| converts(from, to))
            }
            _ => false,
        }
}

/// The type of the elements of a list, an array or a set.
pub(super) fn element_of(ty: &Type) -> Option<&'static Type> {
    match ty.kind() {
        Kind::List(list) => Some(list.element()),
        Kind::Array(array) => Some(array.element()),
        Kind::Set(set) => Some(set.element()),
        _ => None,
    }
}

fn mismatch(from: &'static Type, to: &'static Type) -> Error {
    let cure = match (from.stand_in().kind(), to.stand_in().kind()) {
        (Kind::Number(_), Kind::Number(_)) => {
            "put `math.round`, `math.floor` or `math.truncate` between them"
        }
        (Kind::Object(_) | Kind::Interface(_), Kind::Object(_) | Kind::Interface(_))
        | (Kind::InstancedStruct(_), Kind::Struct(_)) => "put a `cast` node between them",
        (_, Kind::String | Kind::Name | Kind::Text) => "put `string.from` between them",
        (Kind::Option(_), _) => "put `option.unwrap_or` between them",
        (Kind::Object(_), Kind::Bool) => "put `object.is_valid` between them",
        _ => "link a pin of that type",
    };
    Error::new(ErrorKind::TypeMismatch, format!("it takes `{to}`, but is given `{from}`; {cure}"))
}
