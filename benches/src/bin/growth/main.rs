//! Runs each public operation at one size and at ten times it, and prints those that grow too fast.
//!
//! `growth` runs every case, and `growth WORD` those whose name has that word. A case states how
//! many units of work its job has, so its cost for one unit should not depend on the size.

#![expect(clippy::unit_arg, reason = "a case returns what its call gives, which may be nothing")]

mod blueprints;
mod edits;
mod files;
mod mass;
mod meter;
mod objects;
mod saving;
mod text;
mod types;
mod worlds;

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use meter::Cost;
use uobject::Result;

/// A name, the smaller size, and the work at any size.
type Case = (&'static str, usize, fn(usize) -> Result<Cost>);

/// Caches alone can make a unit cost twice or three times as much. A pass too many makes it ten.
const TOLERANCE: f64 = 4.0;
const ROUNDS: usize = 3;
/// No more rounds of one size begin after this long.
const TIME_FOR_ROUNDS: Duration = Duration::from_millis(500);
/// A case that takes longer is stopped, and reported.
const TIME_LIMIT: Duration = Duration::from_secs(30);

fn cases() -> Vec<Case> {
    let topics = [objects::CASES, edits::CASES, saving::CASES, files::CASES, text::CASES];
    [&topics[..], &[worlds::CASES, blueprints::CASES, mass::CASES]].concat().concat()
}

/// Prints the line of one case, and says whether it is within the tolerance.
fn run((name, size, work): Case) -> bool {
    std::thread::spawn(move || {
        std::thread::sleep(TIME_LIMIT);
        println!("{name:<52} {size:>6}  stopped after {TIME_LIMIT:?}");
        std::process::exit(1);
    });
    let cost = |size| {
        let start = Instant::now();
        let rounds = (0..ROUNDS).take_while(|&at| at == 0 || start.elapsed() < TIME_FOR_ROUNDS);
        let rounds = Vec::from_iter(rounds.map(|_| work(size).unwrap()));
        Cost::among(&rounds, |all| all.into_iter().fold(f64::INFINITY, f64::min))
    };
    let (small, large) = (cost(size), cost(10 * size));
    // The constants keep a few nanoseconds or bytes from counting as growth.
    let time = (large.nanoseconds + 50.0) / (small.nanoseconds + 50.0);
    let memory = (large.bytes + 64.0) / (small.bytes + 64.0);
    let is_within = time.max(memory) <= TOLERANCE;
    println!(
        "{name:<52} {size:>6} {:>11.0} {:>11.0} {time:>6.1}x {memory:>6.1}x{}",
        small.nanoseconds,
        large.nanoseconds,
        if is_within { "" } else { "  TOO FAST" }
    );
    is_within
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [flag, index] = &arguments[..]
        && flag == "--case"
    {
        return u8::from(!run(cases()[index.parse::<usize>().unwrap()])).into();
    }
    println!("{:<52}   size   ns a unit      at 10x    time  memory", "Growth");
    let program = std::env::current_exe().expect("the benchmark's own path");
    let (mut count, mut too_fast) = (0, Vec::new());
    for (index, (name, ..)) in cases().into_iter().enumerate() {
        if arguments.is_empty() || arguments.iter().any(|word| name.contains(word)) {
            count += 1;
            // A case that is stopped cannot remove its files.
            let folder = tempfile::tempdir().expect("a temporary folder");
            let mut child = Command::new(&program);
            let child =
                child.args(["--case", &index.to_string()]).env("TMPDIR", folder.path()).status();
            too_fast.extend((!child.expect("a child process").success()).then_some(name));
        }
    }
    println!("\n{} of {count} operations grow too fast, or failed", too_fast.len());
    too_fast.iter().for_each(|name| println!("  {name}"));
    ExitCode::SUCCESS
}
