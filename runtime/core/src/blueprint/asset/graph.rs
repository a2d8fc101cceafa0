//! A function as a document.

use super::{Literal, Node, Settings, Variable, Word, word};
use crate::Value;

/// What links call the node whose outputs are the function's inputs.
pub(in crate::blueprint) const ENTRY: &str = "entry";
/// What links call the node whose output is the object that runs the graph.
pub(in crate::blueprint) const SELF: &str = "self";

/// A function of a Blueprint class: its signature, and the nodes of its body.
///
/// ```
/// use uobject::blueprint::{Graph, Node};
///
/// let double = Graph::new("double")
///     .input(("n", "i32"))
///     .returns("i32")
///     .start("done")
///     .node("twice", Node::call("math.multiply").link("a", "entry.n").value("b", 2))
///     .node("done", Node::returns().link("return_value", "twice"));
/// assert!(double.to_dot().starts_with("digraph \"double\""));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Graph {
    pub(in crate::blueprint) name: Word,
    pub(in crate::blueprint) specifiers: Settings,
    pub(in crate::blueprint) inputs: Vec<Variable>,
    pub(in crate::blueprint) outputs: Vec<Variable>,
    pub(in crate::blueprint) returns: Option<Word>,
    pub(in crate::blueprint) locals: Vec<Variable>,
    pub(in crate::blueprint) start: Option<Word>,
    pub(in crate::blueprint) nodes: Vec<(Word, Node)>,
}

impl Graph {
    /// A new function.
    pub fn new(name: &str) -> Self {
        Self { name: word(name), ..Self::default() }
    }

    /// The override of an inherited event or of a function of an interface, whose signature it takes.
    pub fn overriding(name: &str) -> Self {
        Self::new(name).specifier("override", true)
    }

    /// The name of the function.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name.it
    }

    /// Adds a specifier, such as `("blueprint_pure", true)`.
    pub fn specifier(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.specifiers.push((word(key), Literal::of(&value.into())));
        self
    }

    /// Adds an input parameter, which is an output pin of the node `entry`.
    pub fn input(mut self, parameter: impl Into<Variable>) -> Self {
        self.inputs.push(parameter.into());
        self
    }

    /// Adds an output parameter, which is an input pin of each return node.
    pub fn output(mut self, parameter: impl Into<Variable>) -> Self {
        self.outputs.push(parameter.into());
        self
    }

    /// Gives the type of the result, which is the pin `return_value` of each return node.
    pub fn returns(mut self, ty: &str) -> Self {
        self.returns = Some(word(ty));
        self
    }

    /// Adds a variable that starts afresh in each call.
    pub fn local(mut self, variable: impl Into<Variable>) -> Self {
        self.locals.push(variable.into());
        self
    }

    /// Names the node that runs first.
    pub fn start(mut self, node: &str) -> Self {
        self.start = Some(word(node));
        self
    }

    /// Adds a node, which links call `id`. The order of nodes does not matter.
    pub fn node(mut self, id: &str, node: Node) -> Self {
        self.nodes.push((word(id), node));
        self
    }

    /// Draws the graph in Graphviz's DOT language. It need not be free of faults.
    #[must_use]
    pub fn to_dot(&self) -> String {
        super::dot::draw(self)
    }
}
