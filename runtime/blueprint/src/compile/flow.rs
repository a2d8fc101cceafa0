//! The nodes that choose which exec wires run.

use uobject_core::call::Pin as FunctionPin;
use uobject_core::reflect::{Kind, Type, View, type_of};
use uobject_core::{Name, Value};

use super::check::Check;
use super::code::{Pin, element_of};
use super::fault;
use super::outputs::ELEMENT;
use super::wire::{Entry, Exit, Flow};
use crate::document::THEN;
use crate::run::{Binary, Op, Word, as_list};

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

    fn count(&mut self, counters: Word, each: Vec<Op>) -> Flow {
        Flow::Count { counters, each, body: self.exit("body"), completed: self.exit("completed") }
    }
}

pub(super) fn branch(check: &mut Check<'_, '_, '_>) -> Flow {
    let condition = check.word_input("condition", type_of::<bool>());
    Flow::Choose(vec![(condition, check.exit("true"))], check.exit("false"))
}

pub(super) fn switch(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    const DEFAULT: &str = "default";
    let mut value = check.given("value", None)?;
    if let Kind::Adapted(_) = value.ty.kind() {
        value = check.code.convert_by_reflection(&value, value.ty.stand_in());
    }
    let cases = check.node.next.iter().map(|(case, _)| &*case.text).filter(|case| *case != DEFAULT);
    let mut arms = Vec::new();
    match value.ty.kind() {
        Kind::Enum(_) | Kind::Bool => arms = check.arms(&value, ""),
        Kind::Number(kind) if !kind.is_float() => {
            let int = check.fit("value", Some(&value), type_of::<i64>());
            let word = check.code.word(&int);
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
                // A string is not compared as a `Name`, since the empty name is spelt `None`.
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
            let wanted = "an enum, a whole number, a string or a name";
            return check.wrong_type("value", wanted, &value, "link one");
        }
    }
    // A variant that is called `Default` has the pin of that name.
    let is_taken = value.ty.as_enum().is_some_and(|body| body.variant(DEFAULT).is_some())
        || (value.ty.as_enum().is_none()
            && check.node.next.iter().all(|(pin, _)| pin.text != DEFAULT));
    Some(Flow::Choose(arms, if is_taken { None } else { check.exit(DEFAULT) }))
}

pub(super) fn sequence(check: &mut Check<'_, '_, '_>) -> Flow {
    let mut numbers: Vec<u32> =
        check.node.next.iter().filter_map(|(pin, _)| pin.text.parse().ok()).collect();
    numbers.push(0);
    numbers.sort_unstable();
    numbers.dedup();
    Flow::Sequence(
        numbers.into_iter().map(|number| Flow::Go(check.exit(&number.to_string()))).collect(),
    )
}

pub(super) fn for_range(check: &mut Check<'_, '_, '_>) -> Flow {
    let int = type_of::<i64>();
    let start = check.optional("start", int).unwrap_or_else(|| check.code.constant(0_i64.into()));
    let start = check.code.word(&start);
    let end = check.word_input("end", int);
    let counters = check.counters(start, end);
    check.count(counters, Vec::new())
}

pub(super) fn for_each(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    let given = check.given("list", None)?;
    let Some(element) = element_of(given.ty) else {
        let is_map = matches!(given.ty.kind(), Kind::Map(_));
        let cure = if is_map { "put `map.keys` between them" } else { "link one" };
        return check.wrong_type("list", "a list, an array or a set", &given, cure);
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
        machine.set_word(length, as_list(machine.read(&measured)?).len() as u64);
        Ok(())
    });
    let counters = check.counters(zero, length);
    let (register, output) = check.code.result(element);
    check.output(ELEMENT, output);
    let before = check.code.ops.len();
    check.code.routine(move |machine| {
        let element =
            as_list(machine.read(&list)?).get(machine.word(Word(counters.0 + 2)) as usize);
        machine.put(register, element.expect("the copy keeps its length").to_value());
        Ok(())
    });
    let each = check.code.ops.split_off(before);
    Some(check.count(counters, each))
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
    let (seconds, context) = (check.word_input("seconds", type_of::<f64>()), check.world_context());
    Flow::Delay { seconds, context, resume: check.exit(THEN) }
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
