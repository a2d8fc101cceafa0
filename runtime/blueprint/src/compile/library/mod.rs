//! The functions that every graph has. They are generic, so each node works out its own types.

mod collections;
mod math;
mod misc;
mod strings;
mod tags;
mod vectors;

use uobject_core::call::Pin as FunctionPin;
use uobject_core::lookup;
use uobject_core::reflect::{Kind, Object, ObjectPtr, Type, View, type_of};
use uobject_core::{Error, ErrorKind, Result, Value, ValueMut, ValueRef};

use super::check::{Check, natural_type};
use super::code::{Code, Mutability, Pin, converts, element_of, reference_to};
use super::wire::Flow;
use crate::document::Input;
use crate::run::{Binary, Machine, Op, Scalar, fail};

/// A graph that doubles a string or a list in a loop must not take all the memory.
const MAX_ELEMENTS: usize = 1 << 24;

fn check_length(length: usize) -> Result<()> {
    if length > MAX_ELEMENTS {
        return Err(fail(format!(
            "a graph cannot make a string or a list longer than {MAX_ELEMENTS}; end the loop that grows it"
        )));
    }
    Ok(())
}

/// The type of a pin, which may depend on what the node is given.
#[derive(Clone, Copy)]
enum PinType {
    Is(&'static Type),
    /// `i64` if every such input is an integer, and otherwise `f64`.
    Number,
    /// Any type that all such inputs convert to.
    Any,
    /// The vector that is linked to the first such input that has a link.
    Vector,
    /// The same, with three components.
    Vector3,
    /// A list or an array, a map, a set, or an option. It comes first, and gives `Key` and `Item`.
    List,
    Map,
    Set,
    Option,
    Key,
    Item,
    Keys,
    Items,
}

const BOOL: PinType = PinType::Is(type_of::<bool>());
const INT: PinType = PinType::Is(type_of::<i64>());
const FLOAT: PinType = PinType::Is(type_of::<f64>());
const STRING: PinType = PinType::Is(type_of::<String>());
const OBJECT: PinType = PinType::Is(type_of::<ObjectPtr<Object>>());

type Run = fn(&Arguments<'_, '_>) -> Result<Value>;
type Instruction = fn(Binary) -> Op;

/// How a function is carried out.
#[derive(Clone, Copy)]
enum Method {
    /// One instruction if the inputs are integers, booleans or handles, another if they are floats.
    Words(Instruction, Instruction),
    /// [`Method::Words`] if the inputs fit words, and otherwise [`Method::Run`].
    WordsOr(Instruction, Instruction, Run),
    Run(Run),
    /// It has exec pins.
    Act(Run),
    /// It has exec pins, and changes the variable that is linked to its first input. It is given
    /// that, and copies of the others.
    Change(fn(ValueMut<'_>, std::vec::IntoIter<Value>) -> Result<Value>),
    /// Its pins depend on the node.
    Custom(fn(&mut Check<'_, '_, '_>) -> Option<Flow>),
}

struct Builtin {
    name: &'static str,
    inputs: &'static [(&'static str, PinType)],
    result: Option<PinType>,
    body: Method,
}

/// Rows in the form `"name" (input: pin_type, ..) -> pin_type = body;`.
macro_rules! rows {
    ($($name:literal ($($input:ident: $pin_type:expr),*) $(-> $result:path)? = $body:expr;)*) => {
        pub(super) static ROWS: &[super::Builtin] = &[$(super::Builtin {
            name: $name,
            inputs: &[$((stringify!($input), $pin_type)),*],
            result: rows!(@result $($result)?),
            body: $body,
        }),*];
    };
    (@result) => { None };
    (@result $result:path) => { Some($result) };
}
use rows;

fn all_rows() -> impl Iterator<Item = &'static Builtin> + Clone {
    [math::ROWS, strings::ROWS, collections::ROWS, misc::ROWS, tags::ROWS, vectors::ROWS]
        .into_iter()
        .flatten()
}

/// The inputs of a function as it runs, which have the types of its row.
struct Arguments<'a, 'h> {
    machine: &'a Machine<'h>,
    values: [ValueRef<'a>; 3],
    result: &'static Type,
}

impl<'a> Arguments<'a, '_> {
    fn get<T: 'static>(&self, index: usize) -> &'a T {
        self.values[index].downcast_ref().expect("the graph was type-checked")
    }

    fn int(&self, index: usize) -> i64 {
        *self.get(index)
    }

    fn float(&self, index: usize) -> f64 {
        *self.get(index)
    }

    fn text(&self, index: usize) -> &'a str {
        self.get::<String>(index)
    }

    /// A list of the result's type.
    fn list<'v>(&self, elements: impl Iterator<Item = ValueRef<'v>>) -> Result<Value> {
        let mut result = Value::default_of(self.result);
        let mut list = collections::list_mut(result.as_mut());
        elements.into_iter().try_for_each(|element| list.push(element.to_value()))?;
        Ok(result)
    }
}

/// Whether two values of one type are equal as a script sees it: names without case, and floats by
/// value, at any depth.
fn same(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    let decide = |a: ValueRef<'_>, b: ValueRef<'_>| match (a.view(), b.view()) {
        (View::Name(a), View::Name(b)) => Some(a == b),
        (View::Number(a), View::Number(b)) => Some(a == b),
        (View::String(_) | View::Object(_), _) => Some(a == b),
        _ => None,
    };
    // A search of a list asks for each element, and most need no walk.
    decide(a, b).unwrap_or_else(|| a.eq_by(b, &mut |visit, b| decide(visit.value(), b)))
}

/// Whether `name` starts with one of the library's prefixes, such as `math.`.
pub(super) fn has_prefix_of(name: &str) -> bool {
    name.find('.').is_some_and(|dot| all_rows().any(|row| row.name.starts_with(&name[..=dot])))
}

/// A suggestion for a name that is one of the library's without its prefix.
pub(super) fn hint(name: &str) -> Option<String> {
    let is_it = |full: &&str| full.split_once('.').is_some_and(|(_, short)| short == name);
    let found: Vec<_> = all_rows().map(|row| row.name).filter(is_it).collect();
    (!found.is_empty()).then(|| format!("; did you mean `{}`?", found.join("` or `")))
}

fn is_number(ty: &Type) -> bool {
    matches!(ty.stand_in().kind(), Kind::Number(_))
}

fn is_float(ty: &Type) -> bool {
    matches!(ty.stand_in().kind(), Kind::Number(kind) if kind.is_float())
}

/// Of two types that convert to each other, the one with more generality loses less.
fn generality(ty: &Type) -> usize {
    let mut sum = match ty.kind() {
        Kind::Struct(_) | Kind::Enum(_) => return 0,
        Kind::Number(_) => ty.layout().size(),
        Kind::String | Kind::List(_) => 2,
        Kind::Text | Kind::Set(_) | Kind::Option(_) => 1,
        _ => 0,
    };
    ty.for_each_part(&mut |part| sum += generality(part));
    sum
}

/// The type in which values of these two meet, whichever comes first.
fn unify(a: &'static Type, b: &'static Type) -> &'static Type {
    match (a.kind(), b.kind()) {
        _ if a == b => a,
        (Kind::Adapted(_), _) | (_, Kind::Adapted(_))
            if converts(a.stand_in(), b.stand_in()) || converts(b.stand_in(), a.stand_in()) =>
        {
            unify(a.stand_in(), b.stand_in())
        }
        (Kind::Number(_), Kind::Number(_)) if is_float(a) || is_float(b) => type_of::<f64>(),
        (Kind::Number(_), Kind::Number(_)) => type_of::<i64>(),
        (Kind::Object(a) | Kind::Weak(a), Kind::Object(b) | Kind::Weak(b)) => {
            reference_to(a.ancestry().find(|base| b.is_a(base)).expect("every class is an object"))
        }
        _ if converts(a, b) && converts(b, a) => {
            std::cmp::max_by_key(a, b, |ty| (generality(ty), ty.to_string()))
        }
        _ if converts(b, a) => a,
        _ if converts(a, b) => b,
        (Kind::Object(_) | Kind::Interface(_), Kind::Object(_) | Kind::Interface(_)) => {
            type_of::<ObjectPtr<Object>>()
        }
        _ => a,
    }
}

/// The type for all of `pins`, and that in which their constants are read.
fn common_type(check: &Check<'_, '_, '_>, pins: &[&str]) -> Option<(&'static Type, &'static Type)> {
    let linked = pins.iter().filter_map(|pin| check.linked_type(pin)).reduce(unify);
    let natural = pins.iter().filter_map(|pin| match check.written(pin)? {
        Input::Constant(constant) => natural_type(constant.json().ok()?),
        Input::Link(_) => None,
    });
    let ty = match (linked, natural.reduce(unify)) {
        // A constant beside an `f32` is rounded as that was, so that the two can be equal.
        (Some(linked), Some(natural)) if linked.is::<f32>() && is_number(natural) => {
            return Some((type_of::<f64>(), linked));
        }
        (Some(linked), Some(natural)) if is_number(linked) && is_number(natural) => {
            unify(linked, natural)
        }
        (linked, natural) => linked.or(natural)?,
    };
    Some((ty, ty))
}

/// What the generic pin types of one node stand for.
#[derive(Default)]
struct Generics {
    common: Option<(&'static Type, &'static Type)>,
    vector: Option<&'static Type>,
    container: Option<&'static Type>,
    key: Option<&'static Type>,
    item: Option<&'static Type>,
}

impl Generics {
    fn new(check: &Check<'_, '_, '_>, row: &Builtin) -> Self {
        let generic = row
            .inputs
            .iter()
            .filter(|(_, pin_type)| matches!(pin_type, PinType::Number | PinType::Any));
        let mut common = common_type(check, &generic.map(|(name, _)| *name).collect::<Vec<_>>());
        if row.inputs.iter().any(|(_, pin_type)| matches!(pin_type, PinType::Number)) {
            let has_float = common.is_some_and(|(ty, _)| is_float(ty));
            let wide = if has_float { type_of::<f64>() } else { type_of::<i64>() };
            common =
                Some((wide, common.map(|it| it.1).filter(|ty| ty.is::<f32>()).unwrap_or(wide)));
        }
        let mut vectors =
            row.inputs.iter().filter(|it| matches!(it.1, PinType::Vector | PinType::Vector3));
        let vector = vectors.find_map(|(name, _)| check.linked_type(name));
        Self { common, vector, ..Self::default() }
    }

    fn type_of(&self, pin_type: PinType) -> Option<&'static Type> {
        match pin_type {
            PinType::Is(ty) => Some(ty),
            PinType::Number | PinType::Any => self.common.map(|(ty, _)| ty),
            PinType::List | PinType::Map | PinType::Set | PinType::Option => self.container,
            PinType::Vector | PinType::Vector3 => self.vector,
            PinType::Key => self.key,
            PinType::Item => self.item,
            PinType::Keys => self.key.map(Type::list_of),
            PinType::Items => self.item.map(Type::list_of),
        }
    }

    fn input(
        &mut self,
        check: &mut Check<'_, '_, '_>,
        name: &str,
        pin_type: PinType,
    ) -> Option<Pin> {
        let noun = match pin_type {
            PinType::List => "a list",
            PinType::Map => "a map",
            PinType::Set => "a set",
            PinType::Option => "an option",
            PinType::Vector | PinType::Vector3 => {
                let given = check
                    .given(name, self.vector.filter(|ty| vectors::dimensions(ty).is_some()))?;
                let (ty, needs_three) =
                    (self.vector.unwrap_or(given.ty), matches!(pin_type, PinType::Vector3));
                if vectors::dimensions(ty).is_some_and(|count| count == 3 || !needs_three) {
                    return Some(check.fit(name, Some(&given), ty));
                }
                let noun = if needs_three { "a vector of three numbers" } else { "a vector" };
                let cure = "link a struct such as `Vec3`, whose fields are the `blueprint_read_write` numbers `x`, `y` and `z`";
                // The fault lies with the input that gave the type.
                return if given.ty == ty {
                    check.wrong_type(name, noun, &given, cure)
                } else {
                    Some(given)
                };
            }
            _ => {
                let constant_type = if matches!(pin_type, PinType::Number | PinType::Any) {
                    self.common.map(|it| it.1)
                } else {
                    self.type_of(pin_type)
                };
                let given = check.given(name, constant_type);
                return Some(check.fit(name, given.as_ref(), self.type_of(pin_type)?));
            }
        };
        let given = check.given(name, None)?;
        (self.key, self.item) = match (pin_type, given.ty.kind()) {
            (PinType::List, Kind::List(_) | Kind::Array(_)) | (PinType::Set, Kind::Set(_)) => {
                (None, element_of(given.ty))
            }
            (PinType::Map, Kind::Map(map)) => (Some(map.key()), Some(map.value())),
            (PinType::Option, Kind::Option(option)) => (None, Some(option.inner())),
            _ => return check.wrong_type(name, noun, &given, "link one"),
        };
        self.container = Some(given.ty);
        Some(given)
    }
}

/// Checks a node that calls the library.
pub(super) fn check(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let name = &*check.node.name.text;
    let Some(row) = all_rows().find(|row| row.name == name) else {
        let (prefix, short) = name.split_once('.')?;
        let known = all_rows().filter_map(|row| row.name.strip_prefix(prefix)?.strip_prefix('.'));
        let hint = Some(lookup::suggest(short, known.clone())).filter(|hint| !hint.is_empty());
        let hint = hint.unwrap_or_else(|| {
            format!("; choose from `{}`", known.collect::<Vec<_>>().join("`, `"))
        });
        let message = format!("`{prefix}` has no function `{short}`{hint}");
        check.fault(Error::new(ErrorKind::NotFound, message));
        return None;
    };
    if let Method::Custom(custom) = row.body {
        return custom(check);
    }
    let (mut generics, mut inputs) = (Generics::new(check, row), Vec::new());
    for &(name, pin_type) in row.inputs {
        inputs.push(generics.input(check, name, pin_type)?);
    }
    let ty = row.result.map_or(Some(type_of::<()>()), |pin_type| generics.type_of(pin_type))?;
    let (register, result) = check.code.result(ty);
    let places = |code: &mut Code| Vec::from_iter(inputs.iter().map(|input| code.place(input)));
    match (row.body, Scalar::of(inputs[0].ty)) {
        (Method::Words(int, float) | Method::WordsOr(int, float, _), Some(_)) => {
            let instruction = if is_float(inputs[0].ty) { float } else { int };
            let [a, b, to] = [&inputs[0], &inputs[1], &result].map(|pin| check.code.word(pin));
            check.code.emit(instruction(Binary { to, a, b }));
        }
        (Method::Run(run) | Method::Act(run) | Method::WordsOr(.., run), _) => {
            let places = places(check.code);
            check.code.routine(move |machine| {
                let mut values = [ValueRef::new(&()); 3];
                for (value, place) in values.iter_mut().zip(&places) {
                    *value = machine.read(place)?;
                }
                let value = run(&Arguments { machine, values, result: ty })?;
                machine.put(register, value);
                Ok(())
            });
        }
        (Method::Change(change), _) => {
            match &inputs[0].mutability {
                Mutability::Allowed => {}
                Mutability::Forbidden(error) => check.fault_on(row.inputs[0].0, error.clone()),
                Mutability::Temporary => {
                    let message = "nothing would see the change; link a `get` node of a variable, or a `ref` input";
                    check.fault_on(row.inputs[0].0, Error::new(ErrorKind::NotAllowed, message));
                }
            }
            let places = places(check.code);
            check.code.routine(move |machine| {
                let values = machine.copies(&places[1..])?;
                let value = change(machine.write(&places[0])?, values.into_iter())?;
                machine.put(register, value);
                Ok(())
            });
        }
        (Method::Words(..) | Method::Custom(_), _) => {
            unreachable!("numbers and booleans fit words")
        }
    }
    if row.result.is_some() {
        check.output(FunctionPin::RETURN_VALUE, result);
    }
    Some(if matches!(row.body, Method::Act(_) | Method::Change(_)) {
        check.then()
    } else {
        Flow::Pure
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_function_with_its_pins() {
        let manual = include_str!("../../../../../docs/blueprints.md");
        for row in super::all_rows() {
            let (prefix, short) = row.name.split_once('.').unwrap();
            let line = manual.lines().find(|line| {
                line.starts_with(&format!("| `{prefix}.`")) && line.contains(&format!("`{short}`"))
            });
            let line = line.unwrap_or_else(|| panic!("`{}` is not in the manual", row.name));
            assert!(
                row.inputs.iter().all(|(pin, _)| line.contains(&format!("`{pin}`"))),
                "{}",
                row.name
            );
        }
    }
}
