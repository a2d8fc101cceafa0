//! The harness that every benchmark shares.
//!
//! Absolute times drift between runs, so each case runs in a process of its own, its contenders
//! take turns, and the medians are compared.

use std::process::Command;
use std::time::Instant;

/// What our figure must reach, relative to a rival's. Smaller figures are better.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// At least this many times as fast as the rival.
    Faster(f64),
    /// At most this many times the rival's figure.
    Within(f64),
}

type Measure<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// One piece of work, done by several contenders.
#[must_use = "a case does nothing until it is run"]
pub struct Case<'a> {
    title: String,
    unit: &'static str,
    rounds: usize,
    contenders: Vec<(&'static str, Measure<'a>)>,
    targets: Vec<(&'static str, Target, Vec<&'static str>)>,
}

impl<'a> Case<'a> {
    /// A case whose figures are nanoseconds an item, with nine rounds.
    pub fn new(title: impl Into<String>) -> Self {
        let title = title.into();
        Self { title, unit: "ns", rounds: 9, contenders: Vec::new(), targets: Vec::new() }
    }

    /// Names another unit for the figures.
    pub fn unit(mut self, unit: &'static str) -> Self {
        self.unit = unit;
        self
    }

    /// Sets how many figures each contender gives.
    pub fn rounds(mut self, rounds: usize) -> Self {
        self.rounds = rounds;
        self
    }

    /// Adds a contender. `measure` does the work once, checks its result and returns the figure.
    pub fn contender(mut self, name: &'static str, measure: impl FnMut() -> f64 + 'a) -> Self {
        self.contenders.push((name, Box::new(measure)));
        self
    }

    /// Compares `ours` with the best of `rivals`.
    pub fn target(mut self, ours: &'static str, target: Target, rivals: &[&'static str]) -> Self {
        self.targets.push((ours, target, rivals.to_vec()));
        self
    }

    /// Runs the rounds, and prints each median and each ratio.
    pub fn run(mut self) {
        let mut figures = vec![Vec::new(); self.contenders.len()];
        for _ in 0..self.rounds {
            for ((_, measure), figures) in self.contenders.iter_mut().zip(&mut figures) {
                figures.push(measure());
            }
        }
        let names = self.contenders.iter().map(|(name, _)| *name);
        let medians: Vec<_> = names.zip(figures.into_iter().map(median)).collect();
        println!("{}", self.title);
        for (name, figure) in &medians {
            println!("  {name:<32} {figure:>10.2} {}", self.unit);
        }
        let find = |name: &str| {
            let found = medians.iter().find(|(known, _)| *known == name);
            *found.unwrap_or_else(|| panic!("the target names `{name}`, which is no contender"))
        };
        for (ours, target, rivals) in &self.targets {
            let best = rivals.iter().map(|name| find(name)).min_by(|a, b| a.1.total_cmp(&b.1));
            let (rival, theirs) = best.expect("a target needs a rival");
            let cost = find(ours).1 / theirs;
            let (ratio, met) = match *target {
                Target::Faster(goal) => (
                    format!("{:.2}x the speed of {rival} (target: at least {goal}x)", 1.0 / cost),
                    1.0 / cost >= goal,
                ),
                Target::Within(goal) => (
                    format!("{cost:.2}x the cost of {rival} (target: at most {goal}x)"),
                    cost <= goal,
                ),
            };
            println!("  => {ours}: {ratio}: {}", if met { "met" } else { "MISSED" });
        }
    }
}

/// The middle one of `figures`.
pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Runs `work` once, and returns its nanoseconds for each of `items` with its result.
pub fn time<R>(items: usize, work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (start.elapsed().as_nanos() as f64 / items as f64, result)
}

/// Runs the case named on the command line; with no name or several, runs each in its own process.
pub fn main(cases: &[(&str, fn())]) {
    let all: Vec<String> = cases.iter().map(|(name, _)| (*name).to_owned()).collect();
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if let [wanted] = &wanted[..] {
        let Some((_, case)) = cases.iter().find(|(name, _)| name == wanted) else {
            eprintln!("there is no case `{wanted}`; choose from: {}", all.join(", "));
            std::process::exit(2);
        };
        return case();
    }
    let program = std::env::current_exe().expect("the benchmark's own path");
    for name in if wanted.is_empty() { all } else { wanted } {
        let status = Command::new(&program).arg(&name).status().expect("a child process");
        assert!(status.success(), "the case `{name}` failed");
    }
}
