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

impl Graph {
    /// Draws the graph in Graphviz's DOT language. It need not be free of faults.
    ///
    /// Exec wires are bold and data links are dashed. Constants stand in their nodes.
    #[must_use]
    pub fn to_dot(&self) -> String {
        let mut lines = vec!["rankdir=LR".to_owned(), "node [shape=box, style=rounded]".to_owned()];
        lines.push(format!("{} [label={}, shape=cds]", quote(ENTRY), quote(self.name())));
        let mut edges = Vec::new();
        let exec = |from: &str, pin: &str, to: &str| {
            let (to, input) = split(to);
            edge(from, to, [if pin == THEN { "" } else { pin }, input], "bold")
        };
        edges.extend(self.start.iter().map(|start| exec(ENTRY, THEN, &start.text)));
        let mut uses_self = false;
        for (id, node) in &self.nodes {
            let mut label = format!("{}: {} {}", id.text, node.kind.text(), node.name.text)
                .trim_end()
                .to_owned();
            for (pin, input) in &node.inputs {
                match input {
                    Input::Constant(value) => {
                        let value = value.json().map_or("?".to_owned(), ToString::to_string);
                        label += &format!("\n{} = {value}", pin.text);
                    }
                    Input::Link(from) => {
                        let (from, output) = split(&from.text);
                        uses_self |= from == SELF;
                        edges.push(edge(from, &id.text, [output, &pin.text], "dashed"));
                    }
                }
            }
            label.extend(node.comment.iter().map(|comment| format!("\n({comment})")));
            lines.push(format!("{} [label={}]", quote(&id.text), quote(&label)));
            edges.extend(node.next.iter().map(|(pin, to)| exec(&id.text, &pin.text, &to.text)));
        }
        if uses_self {
            lines.push(format!("{} [shape=ellipse]", quote(SELF)));
        }
        lines.append(&mut edges);
        format!("digraph {} {{\n\t{};\n}}\n", quote(self.name()), lines.join(";\n\t"))
    }
}
