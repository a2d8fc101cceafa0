//! The loop that carries out instructions.

use uobject_core::script::RunningScript;
use uobject_core::{Error, Result};

use super::{Address, Binary, Machine, Op, Scalar, Word, fail, trace};

#[cold]
fn overflow(a: i64, sign: &str, b: i64) -> Error {
    if b == 0 {
        return fail(format!("{a} {sign} 0 has no value; test the divisor first"));
    }
    fail(format!("{a} {sign} {b} does not fit `i64`; compute with floats if it must be so large"))
}

#[cold]
fn out_of_range(number: impl std::fmt::Debug, scalar: Scalar) -> Error {
    let name = scalar.name();
    fail(format!("{number:?} does not fit `{name}`; limit it with `math.clamp`, or widen the type"))
}

impl Machine<'_> {
    /// Runs from `start` until the graph ends.
    pub(super) fn run(&mut self, start: Address) -> Result<()> {
        let mut next = start as usize;
        let outcome =
            RunningScript::enter(&self.heap).and_then(|call| self.interpret(&mut next, &call));
        outcome.map_err(|error| {
            let (program, error) = (self.program, self.failure.take().unwrap_or(error));
            let node = program.origins.get(next.saturating_sub(1).max(start as usize));
            trace::extend(error, &program.name, node.and_then(|&at| program.nodes.get(at as usize)))
        })
    }

    #[inline(always)]
    fn int(&mut self, of: Binary, sign: &str, compute: fn(i64, i64) -> Option<i64>) -> Result<()> {
        let (a, b) = (self.word(of.a) as i64, self.word(of.b) as i64);
        self.set_word(of.to, compute(a, b).ok_or_else(|| overflow(a, sign, b))? as u64);
        Ok(())
    }

    #[inline(always)]
    fn test(&mut self, of: Binary, test: fn(i64, i64) -> bool) {
        self.set_word(of.to, test(self.word(of.a) as i64, self.word(of.b) as i64).into());
    }

    #[inline(always)]
    fn float(&mut self, of: Binary, compute: fn(f64, f64) -> u64) {
        let (a, b) = (f64::from_bits(self.word(of.a)), f64::from_bits(self.word(of.b)));
        self.set_word(of.to, compute(a, b));
    }

    /// Leaves `next` after the instruction that failed.
    #[inline(always)]
    fn interpret(&mut self, next: &mut usize, call: &RunningScript) -> Result<()> {
        let (ops, routines) = (&self.program.ops[..], &self.program.routines[..]);
        let mut chains: Vec<Address> = Vec::new();
        loop {
            let op = &ops[*next];
            *next += 1;
            match *op {
                Op::Move { to, from } => self.set_word(to, self.word(from)),
                Op::Load { to, from, scalar } => {
                    let word = scalar.read(self.cell(from).as_ref());
                    self.set_word(to, word);
                }
                Op::Store { to, from, scalar } => {
                    let word = self.word(from);
                    scalar.write(self.cell(to).as_mut(), word);
                }
                Op::CheckRange(word, scalar) => {
                    let number = self.word(word) as i64;
                    if scalar.range().is_some_and(|(least, most)| number < least || number > most) {
                        return Err(out_of_range(number, scalar));
                    }
                }
                Op::IntToFloat { to, from } => {
                    self.set_word(to, (self.word(from) as i64 as f64).to_bits())
                }
                Op::RoundToF32 { to, from } => {
                    let number = f64::from_bits(self.word(from));
                    let rounded = f64::from(number as f32);
                    if rounded.is_finite() != number.is_finite() {
                        return Err(out_of_range(number, Scalar::F32));
                    }
                    self.set_word(to, rounded.to_bits());
                }
                Op::Add(of) => self.int(of, "+", i64::checked_add)?,
                Op::Subtract(of) => self.int(of, "-", i64::checked_sub)?,
                Op::Multiply(of) => self.int(of, "*", i64::checked_mul)?,
                Op::Divide(of) => self.int(of, "/", i64::checked_div)?,
                Op::Remainder(of) => self.int(of, "%", i64::checked_rem)?,
                Op::Less(of) => self.test(of, |a, b| a < b),
                Op::LessOrEqual(of) => self.test(of, |a, b| a <= b),
                Op::Equal(of) => self.test(of, |a, b| a == b),
                Op::NotEqual(of) => self.test(of, |a, b| a != b),
                Op::And(of) => self.test(of, |a, b| a & b != 0),
                Op::Or(of) => self.test(of, |a, b| a | b != 0),
                Op::FloatAdd(of) => self.float(of, |a, b| (a + b).to_bits()),
                Op::FloatSubtract(of) => self.float(of, |a, b| (a - b).to_bits()),
                Op::FloatMultiply(of) => self.float(of, |a, b| (a * b).to_bits()),
                Op::FloatDivide(of) => self.float(of, |a, b| (a / b).to_bits()),
                Op::FloatRemainder(of) => self.float(of, |a, b| (a % b).to_bits()),
                Op::FloatLess(of) => self.float(of, |a, b| (a < b).into()),
                Op::FloatLessOrEqual(of) => self.float(of, |a, b| (a <= b).into()),
                Op::FloatEqual(of) => self.float(of, |a, b| (a == b).into()),
                Op::FloatNotEqual(of) => self.float(of, |a, b| (a != b).into()),
                Op::Routine(index) => routines[index as usize](self)?,
                Op::JumpUnless(condition, to) => {
                    if self.word(condition) == 0 {
                        *next = to as usize;
                    }
                }
                Op::Join(to) => {
                    call.step()?;
                    *next = to as usize;
                }
                Op::Begin(after) => {
                    call.step()?;
                    chains.push(after);
                }
                Op::End => match chains.pop() {
                    Some(after) => *next = after as usize,
                    None => return call.finish(),
                },
                Op::Count { counters, done } => {
                    let (count, end) = (self.word(counters), self.word(Word(counters.0 + 1)));
                    if (count as i64) < end as i64 {
                        call.step()?;
                        self.set_word(Word(counters.0 + 2), count);
                        self.set_word(counters, count.wrapping_add(1));
                        chains.push(*next as Address - 1);
                    } else {
                        *next = done as usize;
                    }
                }
                Op::Delay { seconds, context, resume } => self.delay(seconds, context, resume)?,
                Op::Return => return call.finish(),
            }
        }
    }
}
