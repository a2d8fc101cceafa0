//! Draws a graph in Graphviz's DOT language.

use super::{ENTRY, Graph, Input, SELF, THEN};

/// `text` as a quoted ID, in which a line break stays one.
fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn split(wire: &str) -> (&str, &str) {
    wire.split_once('.').unwrap_or((wire, ""))
}

fn edge(from: &str, to: &str, pins: [&str; 2], style: &str) -> String {
    let pins: Vec<_> = pins.into_iter().filter(|pin| !pin.is_empty()).collect();
    format!("{} -> {} [label={}, style={style}]", quote(from), quote(to), quote(&pins.join(" > ")))
}

/// Exec wires are bold and data links are dashed. Constants stand in their nodes.
pub(super) fn draw(graph: &Graph) -> String {
    let mut lines = vec!["rankdir=LR".to_owned(), "node [shape=box, style=rounded]".to_owned()];
    lines.push(format!("{} [label={}, shape=cds]", quote(ENTRY), quote(&graph.name.it)));
    let mut edges = Vec::new();
    let exec = |from: &str, pin: &str, to: &str| {
        let (to, input) = split(to);
        edge(from, to, [if pin == THEN { "" } else { pin }, input], "bold")
    };
    edges.extend(graph.start.iter().map(|start| exec(ENTRY, THEN, &start.it)));
    let mut uses_self = false;
    for (id, node) in &graph.nodes {
        let mut label =
            format!("{}: {} {}", id.it, node.kind.text(), node.name.it).trim_end().to_owned();
        for (pin, input) in &node.inputs {
            match input {
                Input::Literal(value) => {
                    label += &format!(
                        "\n{} = {}",
                        pin.it,
                        value.json().map_or("?".to_owned(), ToString::to_string)
                    )
                }
                Input::Link(from) => {
                    let (from, output) = split(&from.it);
                    uses_self |= from == SELF;
                    edges.push(edge(from, &id.it, [output, &pin.it], "dashed"));
                }
            }
        }
        label.extend(node.comment.iter().map(|comment| format!("\n({comment})")));
        lines.push(format!("{} [label={}]", quote(&id.it), quote(&label)));
        edges.extend(node.next.iter().map(|(pin, to)| exec(&id.it, &pin.it, &to.it)));
    }
    if uses_self {
        lines.push(format!("{} [shape=ellipse]", quote(SELF)));
    }
    lines.append(&mut edges);
    format!("digraph {} {{\n\t{};\n}}\n", quote(&graph.name.it), lines.join(";\n\t"))
}
