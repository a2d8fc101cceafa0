//! A function as a document.

use uobject_core::Value;
use uobject_core::script::{FunctionDef, Token, Variable};

use super::Node;

/// What links call the node whose outputs are the function's inputs.
pub(crate) const ENTRY: &str = "entry";
/// What links call the node whose output is the object that runs the graph.
pub(crate) const SELF: &str = "self";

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
    pub(crate) definition: FunctionDef,
    pub(crate) locals: Vec<Variable>,
    pub(crate) start: Option<Token>,
    pub(crate) nodes: Vec<(Token, Node)>,
}

impl Graph {
    /// A new function.
    pub fn new(name: &str) -> Self {
        Self { definition: FunctionDef::new(name), ..Self::default() }
    }

    /// The override of an inherited event or of a function of an interface, whose signature it takes.
    pub fn overriding(name: &str) -> Self {
        Self::new(name).specifier("override", true)
    }

    /// The name of the function.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.definition.name.text
    }

    /// Adds a specifier, such as `("blueprint_pure", true)`.
    pub fn specifier(self, key: &str, value: impl Into<Value>) -> Self {
        Self { definition: self.definition.specifier(key, value), ..self }
    }

    /// Adds an input parameter, which is an output pin of the node `entry`.
    pub fn input(self, parameter: impl Into<Variable>) -> Self {
        Self { definition: self.definition.input(parameter), ..self }
    }

    /// Adds an output parameter, which is an input pin of each return node.
    pub fn output(self, parameter: impl Into<Variable>) -> Self {
        Self { definition: self.definition.output(parameter), ..self }
    }

    /// Gives the type of the result, which is the pin `return_value` of each return node.
    pub fn returns(self, ty: &str) -> Self {
        Self { definition: self.definition.returns(ty), ..self }
    }

    /// Adds a variable that starts afresh in each call.
    pub fn local(mut self, variable: impl Into<Variable>) -> Self {
        self.locals.push(variable.into());
        self
    }

    /// Names the node that runs first.
    pub fn start(mut self, node: &str) -> Self {
        self.start = Some(node.into());
        self
    }

    /// Adds a node, which links call `id`. The order of nodes does not matter.
    pub fn node(mut self, id: &str, node: Node) -> Self {
        self.nodes.push((id.into(), node));
        self
    }
}
