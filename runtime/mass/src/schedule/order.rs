//! From `before`, `after` and the queries to an order.

use uobject_core::lookup;
use uobject_core::reflect::Class;
use uobject_core::{Error, ErrorKind, Name, Result};

use super::{Node, Reason};
use crate::Phase;

/// Whether `name` is the node's class, its group, or a group around that.
fn answers_to(node: &Node, name: Name) -> bool {
    let is = |known: &str| known.eq_ignore_ascii_case(name.as_str());
    is(node.name())
        || (name.as_str().starts_with('/') && is(&node.class.path()))
        || groups(node).any(is)
}

/// The nodes that run in place of `base`, since they inherit its work and it does not run itself.
fn substitutes(nodes: &[Node], base: usize) -> impl Iterator<Item = usize> + use<'_> {
    let Node { is_wanted, entry, class, .. } = nodes[base];
    (0..nodes.len()).filter(move |&at| {
        let node = &nodes[at];
        !is_wanted && node.is_wanted && std::ptr::eq(node.entry, entry) && node.class.is_a(class)
    })
}

fn groups(node: &Node) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let group =
        Some(node.settings.group).filter(|group| !group.is_none()).map(|group| group.as_str());
    std::iter::successors(group, |group| Some(group.rsplit_once('.')?.0))
}

fn fault(kind: ErrorKind, node: &Node, message: impl std::fmt::Display) -> Error {
    Error::new(kind, format!("the processor `{}` {message}", node.name()))
}

fn check_access(node: &Node) -> Result<()> {
    let invalid = |message| Err(fault(ErrorKind::InvalidDeclaration, node, message));
    if let Some(overlap) = node.query.overlap() {
        return invalid(format!("cannot run: {overlap}"));
    }
    if node.settings.chunk_size == 0 {
        return invalid("has a `chunk_size` of 0; make it at least 1".to_owned());
    }
    Ok(())
}

/// Records what one entry of a node's `before` or `after` asks for.
fn link(nodes: &mut [Node], at: usize, name: Name, is_before: bool) -> Result<()> {
    let word = if is_before { "before" } else { "after" };
    let named: Vec<_> = (0..nodes.len()).filter(|&other| answers_to(&nodes[other], name)).collect();
    if named.is_empty() {
        let known: Vec<_> =
            nodes.iter().flat_map(|node| groups(node).chain([node.name()])).collect();
        let hint = lookup::suggest(name.as_str(), known);
        let message =
            format!("runs {word} `{name}`, which is neither a processor nor a group{hint}");
        return Err(fault(ErrorKind::NotFound, &nodes[at], message));
    }
    let is_alike = |other: &usize| nodes[*other].phase().is_some() == nodes[at].phase().is_some();
    if !named.iter().any(is_alike) {
        let message = format!(
            "runs {word} `{name}`, but an observer has no order against a processor that runs each \
             frame; remove `{name}` from its `{word}`"
        );
        return Err(fault(ErrorKind::InvalidDeclaration, &nodes[at], message));
    }
    // Subclasses that name their own base would else wait for each other.
    let bases = named.iter().filter(|&&base| {
        !nodes[at].class.is_a(nodes[base].class) && !groups(&nodes[base]).any(|it| name == it)
    });
    let substitutes: Vec<_> = bases.flat_map(|&base| substitutes(nodes, base)).collect();
    for other in named.into_iter().chain(substitutes) {
        if other == at || !nodes[other].is_wanted {
            continue;
        }
        let (first, second) = if is_before { (at, other) } else { (other, at) };
        match (nodes[first].phase(), nodes[second].phase()) {
            (Some(early), Some(late)) if early > late => {
                let (own, its) = if is_before { (early, late) } else { (late, early) };
                let message = format!(
                    "is in {own:?}, so it cannot run {word} `{}`, which is in {its:?}; change a \
                     phase, or remove `{name}` from its `{word}`",
                    nodes[other].name()
                );
                return Err(fault(ErrorKind::InvalidDeclaration, &nodes[at], message));
            }
            (early, late) if early == late && !waits_for(&nodes[second], first) => {
                let reason = if is_before { Reason::Before(name) } else { Reason::After(name) };
                nodes[second].waits.push((first, reason));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Finds the node that gives the output of `class` to the one at `at`, which then waits for it.
fn link_input(nodes: &mut [Node], at: usize, class: &'static Class) -> Result<()> {
    let named = nodes.iter().position(|node| node.class == class).expect("it is a processor");
    let own = Some(named).filter(|&it| nodes[it].is_wanted);
    let found: Vec<_> = own.into_iter().chain(substitutes(nodes, named)).collect();
    let cause = match found[..] {
        [] => "which this manager does not run; give it to `add_processor`".to_owned(),
        [other] if other == at => "which is its own; use the `output` field".to_owned(),
        [other] => match (nodes[other].phase(), nodes[at].phase()) {
            (None, Some(_)) => "which is an observer; keep its result in a fragment".to_owned(),
            (Some(its), Some(own)) if its > own => {
                format!("which runs later, in {its:?}; change a phase")
            }
            (its, own) => {
                if its == own && !waits_for(&nodes[at], other) {
                    nodes[at].waits.push((other, Reason::Output));
                }
                nodes[at].inputs.push(other);
                return Ok(());
            }
        },
        [a, b, ..] => {
            let (a, b) = (nodes[a].name(), nodes[b].name());
            format!("for which both `{a}` and `{b}` run; remove one of them")
        }
    };
    let message = format_args!("reads the output of `{}`, {cause}", class.name());
    Err(fault(ErrorKind::InvalidDeclaration, &nodes[at], message))
}

fn waits_for(node: &Node, other: usize) -> bool {
    node.waits.iter().any(|&(known, _)| known == other)
}

/// The wanted nodes, each after those that it must follow, and otherwise by priority and name.
pub(super) fn sort(nodes: &mut [Node]) -> Result<Vec<usize>> {
    let mut left: Vec<_> = (0..nodes.len()).filter(|&at| nodes[at].is_wanted).collect();
    left.sort_by_key(|&at| std::cmp::Reverse(nodes[at].settings.execution_priority));
    let mut faults = Vec::new();
    for &at in &left {
        faults.extend(check_access(&nodes[at]).err());
        let (settings, mut inputs) = (nodes[at].settings.clone(), Vec::new());
        (nodes[at].entry.inputs)(&mut inputs);
        faults.extend(inputs.into_iter().filter_map(|class| link_input(nodes, at, class).err()));
        for (names, is_before) in [(settings.before, true), (settings.after, false)] {
            faults.extend(
                names.into_iter().filter_map(|name| link(nodes, at, name, is_before).err()),
            );
        }
    }
    let (mut order, mut is_placed) = (Vec::new(), vec![false; nodes.len()]);
    while !left.is_empty() {
        let is_ready = |&at: &usize| nodes[at].waits.iter().all(|&(other, _)| is_placed[other]);
        let Some(next) = left.iter().position(is_ready) else {
            faults.push(cycle(nodes, left[0], &is_placed));
            break;
        };
        is_placed[left[next]] = true;
        order.push(left.remove(next));
    }
    match faults.len() {
        0 => Ok(order),
        1 => Err(faults.remove(0)),
        _ => Err(Error::several(
            ErrorKind::InvalidDeclaration,
            "the processors cannot be scheduled",
            faults,
        )),
    }
}

/// Every node that is not placed waits for another such, so following them must come round.
fn cycle(nodes: &[Node], start: usize, is_placed: &[bool]) -> Error {
    let (mut path, mut at) = (Vec::<(usize, String)>::new(), start);
    let first = loop {
        if let Some(first) = path.iter().position(|(seen, _)| *seen == at) {
            break first;
        }
        let mut waits = nodes[at].waits.iter();
        let &(next, reason) = waits.find(|(other, _)| !is_placed[*other]).expect("it is not ready");
        path.push((
            at,
            format!("`{}` waits for `{}` ({reason})", nodes[at].name(), nodes[next].name()),
        ));
        at = next;
    };
    let steps: Vec<_> = path.drain(first..).map(|(_, step)| step).collect();
    let message =
        format!("processors wait in a cycle: {}; remove one of these orders", steps.join(", and "));
    Error::new(ErrorKind::InvalidDeclaration, message)
}

fn conflict(a: &Node, b: &Node) -> Option<Reason> {
    let pairs = [(&a.query, &b.query), (&a.query, &b.lookup), (&a.lookup, &b.query)];
    let fragment = pairs.into_iter().find_map(|(a, b)| a.conflict(b)).map(Reason::Fragment);
    fragment
        .or((a.is_on_game_thread() || b.is_on_game_thread()).then_some(Reason::GameThread))
        .or(a.entry.once.or(b.entry.once).map(|_| Reason::OnceATick))
}

/// Puts each node of `phase` in the first wave after all that it follows or conflicts with.
pub(super) fn waves(nodes: &mut [Node], order: &[usize], phase: Phase) -> Vec<Vec<usize>> {
    let mut waves: Vec<Vec<usize>> = Vec::new();
    for &at in order {
        if nodes[at].phase() != Some(phase) {
            continue;
        }
        for &earlier in waves.iter().flatten() {
            if !waits_for(&nodes[at], earlier) {
                let reason = conflict(&nodes[earlier], &nodes[at]);
                nodes[at].waits.extend(reason.map(|reason| (earlier, reason)));
            }
        }
        let blocks = |wave: &Vec<usize>| wave.iter().any(|&other| waits_for(&nodes[at], other));
        let wave = waves.iter().rposition(blocks).map_or(0, |last| last + 1);
        waves.resize_with(waves.len().max(wave + 1), Vec::new);
        waves[wave].push(at);
    }
    waves
}
