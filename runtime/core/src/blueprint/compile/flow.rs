//! Exec wires, and the nodes that steer them.

use super::code::{Pin, element_of};
use super::{Check, Scope, fault, object};
use crate::blueprint::asset;
use crate::blueprint::faults::{Faults, Site};
use crate::blueprint::run::{Binary, Op, Word};
use crate::call::Pin as FunctionPin;
use crate::name::lookup::loosely_equal;
use crate::reflect::{Kind, Type, View, type_of};
use crate::{Error, ErrorKind, Name, Value};

/// The main output of a `for_each`.
pub(super) const ELEMENT: &str = "element";

/// An exec output: the number of its wire, if it has one.
pub(in crate::blueprint) type Exit = Option<usize>;

/// What happens once a node has done its work.
pub(in crate::blueprint) enum Flow {
    /// It has no exec pins, and runs before each node that reads it.
    Pure,
    Go(Exit),
    /// The first exit whose word is true, or else the last.
    Choose(Vec<(Word, Exit)>, Exit),
    /// Each to its end, in order.
    Steps(Vec<Flow>),
    /// See [`Op::Count`]. `each` starts every turn.
    Count {
        counters: Word,
        each: Vec<Op>,
        body: Exit,
        completed: Exit,
    },
    /// The node is entered again after each turn.
    While {
        condition: Word,
        body: Exit,
        completed: Exit,
    },
    Delay {
        seconds: Word,
        context: Word,
        resume: Exit,
    },
    Return,
}

/// An exec input.
pub(super) struct Entry {
    pub(super) name: &'static str,
    /// Runs first.
    pub(super) ops: Vec<Op>,
    /// Whether the node then does its work. If not, the chain ends.
    pub(super) enters: bool,
}

impl Entry {
    pub(super) fn main() -> Self {
        Self { name: FunctionPin::EXECUTE, ops: Vec::new(), enters: true }
    }
}

/// An exec wire as it is written.
pub(super) struct Wire<'a> {
    from: Site<'a>,
    to: &'a asset::Word,
}

/// The node that a wire leads to, and which of its entries.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct End {
    pub(super) node: usize,
    pub(super) entry: usize,
}

impl<'a> Wire<'a> {
    pub(super) fn add(wires: &mut Vec<Self>, from: Site<'a>, to: &'a asset::Word) -> usize {
        wires.push(Self { from, to });
        wires.len() - 1
    }

    pub(super) fn end(&self, scope: &Scope<'_>, faults: &mut Faults<'_>) -> Option<End> {
        let (id, pin) = self.to.it.split_once('.').unwrap_or((&self.to.it, FunctionPin::EXECUTE));
        let node = scope.ids.get(id).copied().ok_or_else(|| {
            let message = format!("there is no node `{id}` to run");
            scope.suggest_node(Error::new(ErrorKind::NotFound, message), id, &[])
        });
        let node = faults.take(self.from, self.to.at, node)?;
        let entries = &scope.checked[node].as_ref()?.entries;
        let entry =
            entries.iter().position(|entry| loosely_equal(entry.name, pin)).ok_or_else(|| {
                let names: Vec<_> =
                    entries.iter().map(|entry| format!("`{id}.{}`", entry.name)).collect();
                fault(match names.is_empty() {
                    true => format!(
                        "`{id}` is pure, and has no exec input; link its output to a node that has"
                    ),
                    false => format!(
                        "`{id}` has no exec input `{pin}`; choose from {}",
                        names.join(", ")
                    ),
                })
            });
        faults.take(self.from, self.to.at, entry).map(|entry| End { node, entry })
    }
}

impl Check<'_, '_, '_> {
    fn word_input(&mut self, pin: &str, ty: &'static Type) -> Word {
        let input = self.input(pin, ty);
        self.code.word(&input)
    }

    /// A word that says whether `word` is `number`.
    fn equals(&mut self, word: Word, number: i64) -> Word {
        let (to, b) = (self.code.new_word(0), self.code.new_word(number as u64));
        self.code.emit(Op::Equal(Binary { to, a: word, b }));
        to
    }

    /// One exec output for each value of an enum or a `bool`, named with `prefix` in front.
    pub(super) fn arms(&mut self, value: &Pin, prefix: &str) -> Vec<(Word, Exit)> {
        let (cases, word): (Vec<_>, _) = match value.ty.as_enum() {
            None => (vec!["false", "true"], self.code.word(value)),
            Some(body) => {
                let (place, index) = (self.code.place(value), self.code.new_word(0));
                self.code.routine(move |machine| {
                    let View::Enum(value) = machine.read(&place)?.view() else {
                        unreachable!("it is an enum")
                    };
                    machine.set_word(index, value.variant().index() as u64);
                    Ok(())
                });
                (body.variants().iter().map(|variant| variant.name()).collect(), index)
            }
        };
        let mut arms = Vec::new();
        for (index, case) in cases.into_iter().enumerate() {
            if let Some(wire) = self.exit(&format!("{prefix}{case}")) {
                arms.push((self.equals(word, index as i64), Some(wire)));
            }
        }
        arms
    }

    /// The counters of a loop from `start` to `end`, and its exec inputs.
    fn counters(&mut self, start: Word, end: Word) -> Word {
        let [count, limit, index] = [(); 3].map(|()| self.code.new_word(0));
        self.code.emit(Op::Move { to: count, from: start });
        self.code.emit(Op::Move { to: limit, from: end });
        let stop = Op::Move { to: limit, from: self.code.new_word(i64::MIN as u64) };
        self.entries = vec![Entry::main(), Entry { name: "break", ops: vec![stop], enters: false }];
        self.output("index", Pin::in_word(type_of::<i64>(), index));
        count
    }
}

pub(super) fn branch(check: &mut Check<'_, '_, '_>) -> Flow {
    let condition = check.word_input("condition", type_of::<bool>());
    Flow::Choose(vec![(condition, check.exit("true"))], check.exit("false"))
}

pub(super) fn switch(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    const DEFAULT: &str = "default";
    let value = check.given("value", None)?;
    let cases = check.node.next.iter().map(|(case, _)| &*case.it).filter(|case| *case != DEFAULT);
    let mut arms = Vec::new();
    match value.ty.kind() {
        Kind::Enum(_) | Kind::Bool => arms = check.arms(&value, ""),
        Kind::Number(kind) if !kind.is_float() => {
            let whole = check.fit("value", Some(&value), type_of::<i64>());
            let word = check.code.word(&whole);
            for case in cases {
                let exit = check.exit(case);
                match case.parse() {
                    Ok(number) => arms.push((check.equals(word, number), exit)),
                    Err(_) => check
                        .fault_on(case, fault("name the output by a whole number, or `default`")),
                }
            }
        }
        Kind::String | Kind::Name | Kind::Text => {
            let place = check.code.place(&value);
            for case in cases {
                let (place, is_it) = (place.clone(), check.code.new_word(0));
                // A name would not do for both: the empty one is spelt `None`.
                let (as_name, text) = (Name::new(case), case.to_owned());
                check.code.routine(move |machine| {
                    let same = match machine.read(&place)?.view() {
                        View::Name(name) => name == as_name,
                        view => view.as_str() == Some(text.as_str()),
                    };
                    machine.set_word(is_it, same.into());
                    Ok(())
                });
                arms.push((is_it, check.exit(case)));
            }
        }
        _ => {
            let message = format!(
                "it takes an enum, a whole number, a string or a name, but is given `{}`",
                value.ty
            );
            check.fault_on("value", Error::new(ErrorKind::TypeMismatch, message));
            return None;
        }
    }
    // A variant that is called `Default` has the pin of that name.
    let is_taken = value.ty.as_enum().is_some_and(|body| body.variant(DEFAULT).is_some())
        || (value.ty.as_enum().is_none()
            && check.node.next.iter().all(|(pin, _)| pin.it != DEFAULT));
    Some(Flow::Choose(arms, if is_taken { None } else { check.exit(DEFAULT) }))
}

pub(super) fn sequence(check: &mut Check<'_, '_, '_>) -> Flow {
    let mut numbers: Vec<u32> =
        check.node.next.iter().filter_map(|(pin, _)| pin.it.parse().ok()).collect();
    numbers.push(0);
    numbers.sort_unstable();
    numbers.dedup();
    Flow::Steps(
        numbers.into_iter().map(|number| Flow::Go(check.exit(&number.to_string()))).collect(),
    )
}

pub(super) fn for_range(check: &mut Check<'_, '_, '_>) -> Flow {
    let whole = type_of::<i64>();
    let start = if check.offers("start") {
        check.word_input("start", whole)
    } else {
        check.code.new_word(0)
    };
    let end = check.word_input("end", whole);
    let counters = check.counters(start, end);
    Flow::Count {
        counters,
        each: Vec::new(),
        body: check.exit("body"),
        completed: check.exit("completed"),
    }
}

pub(super) fn for_each(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let given = check.given("list", None)?;
    let Some(element) = element_of(given.ty) else {
        let cure = if matches!(given.ty.kind(), Kind::Map(_)) {
            "put `map.keys` between them"
        } else {
            "link one"
        };
        let message =
            format!("it takes a list, an array or a set, but is given `{}`; {cure}", given.ty);
        check.fault_on("list", Error::new(ErrorKind::TypeMismatch, message));
        return None;
    };
    // The body may change the original.
    let copy = match given.ty.kind() {
        Kind::Set(_) => check.code.convert_by_reflection(&given, Type::list_of(element)),
        _ => check.code.copy(&given),
    };
    let (list, zero, length) =
        (check.code.place(&copy), check.code.new_word(0), check.code.new_word(0));
    let measured = list.clone();
    check.code.routine(move |machine| {
        let View::List(list) = machine.read(&measured)?.view() else {
            unreachable!("it is a list")
        };
        machine.set_word(length, list.len() as u64);
        Ok(())
    });
    let counters = check.counters(zero, length);
    let (register, output) = check.code.result(element);
    check.output(ELEMENT, output);
    let before = check.code.ops.len();
    check.code.routine(move |machine| {
        let View::List(list) = machine.read(&list)?.view() else { unreachable!("it is a list") };
        let element = list.get(machine.word(Word(counters.0 + 2)) as usize);
        machine.put(register, element.expect("the copy keeps its length").to_value());
        Ok(())
    });
    let each = check.code.ops.split_off(before);
    Some(Flow::Count {
        counters,
        each,
        body: check.exit("body"),
        completed: check.exit("completed"),
    })
}

pub(super) fn while_loop(check: &mut Check<'_, '_, '_>) -> Flow {
    let condition = check.word_input("condition", type_of::<bool>());
    Flow::While { condition, body: check.exit("body"), completed: check.exit("completed") }
}

pub(super) fn delay(check: &mut Check<'_, '_, '_>) -> Flow {
    check.needs_exclusive(format_args!("wait"));
    let function = check.scope.function;
    if function.returns().is_some() || function.params().iter().any(|param| param.is_output()) {
        let name = function.name();
        check.fault(fault(format!(
            "the caller of `{name}` needs its outputs at once; wait in a function that has none"
        )));
    }
    let (seconds, context) =
        (check.word_input("seconds", type_of::<f64>()), object::world_context(check));
    Flow::Delay { seconds, context, resume: check.exit(asset::THEN) }
}

pub(super) fn finish(check: &mut Check<'_, '_, '_>) -> Flow {
    let scope = check.scope;
    let mut results = Vec::new();
    if let Some(result) = &scope.result {
        results.push((check.input(FunctionPin::RETURN_VALUE, result.ty), result));
    }
    for (param, (name, variable)) in scope.function.params().iter().zip(&scope.variables) {
        if param.is_output() {
            results.extend(check.optional(name, variable.ty).map(|value| (value, variable)));
        }
    }
    // One output may be given the old value of another.
    for at in 1..results.len() {
        if results[..at].iter().any(|(_, earlier)| results[at].0.is_read_through(earlier)) {
            results[at].0 = check.code.copy(&results[at].0);
        }
    }
    results.iter().for_each(|(value, to)| check.code.assign(value, to));
    Flow::Return
}

/// One exec input for each value of an enum or a `bool`, which it stores in `to`.
pub(super) fn entries_for(check: &mut Check<'_, '_, '_>, to: &Pin) {
    let cases: Vec<_> = match to.ty.as_enum() {
        Some(body) => {
            let shown = body.variants().iter().filter(|variant| !variant.meta().has("hidden"));
            shown.map(|variant| (variant.name(), variant.to_value())).collect()
        }
        None => vec![("true", Value::new(true)), ("false", Value::new(false))],
    };
    for (name, value) in cases {
        let (before, value) = (check.code.ops.len(), check.code.constant(value));
        check.code.assign(&value, to);
        let ops = check.code.ops.split_off(before);
        check.entries.push(Entry { name, ops, enters: true });
    }
}
