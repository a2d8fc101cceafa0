//! A node as a document.

use uobject_core::Value;
use uobject_core::script::{Constant, Token};

/// The exec output that a node has unless it chooses between several.
pub(crate) const THEN: &str = "then";

macro_rules! kinds {
    ($($variant:ident $text:literal $names:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum NodeKind {
            $($variant,)*
        }

        impl NodeKind {
            pub(super) const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its `"kind"` in a file.
            pub(crate) fn text(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// What its `"name"` names, if it has one.
            pub(super) fn names(self) -> Option<&'static str> {
                match self { $(Self::$variant => $names,)* }
            }
        }
    };
}

kinds! {
    Call "call" Some("function"),
    CallParent "call_parent" None,
    Get "get" Some("variable"),
    Set "set" Some("variable"),
    Branch "branch" None,
    Switch "switch" None,
    Sequence "sequence" None,
    ForEach "for_each" None,
    ForRange "for_range" None,
    While "while" None,
    Cast "cast" Some("class, interface or struct"),
    Make "make" Some("struct"),
    Break "break" None,
    Spawn "spawn" Some("class"),
    Bind "bind" Some("delegate"),
    Unbind "unbind" Some("delegate"),
    Broadcast "broadcast" Some("delegate"),
    Delay "delay" None,
    SetTimer "set_timer" Some("function"),
    Return "return" None,
}

/// What an input pin is given.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    /// `node` or `node.pin`.
    Link(Token),
    Constant(Constant),
}

/// One node of a [`Graph`](super::Graph). `docs/blueprints.md` lists the pins of each kind.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Node {
    pub(crate) kind: NodeKind,
    /// Empty if the kind names nothing.
    pub(crate) name: Token,
    pub(crate) inputs: Vec<(Token, Input)>,
    /// Each exec output with the `node` or `node.pin` that it runs.
    pub(crate) next: Vec<(Token, Token)>,
    pub(super) comment: Option<String>,
    /// Whatever a graph editor keeps here, such as a position.
    pub(super) editor: Option<Constant>,
}

impl Node {
    pub(super) fn new(kind: NodeKind, name: &str) -> Self {
        let (inputs, next) = Default::default();
        Self { kind, name: name.into(), inputs, next, comment: None, editor: None }
    }

    /// Calls a function of `target` or of the class itself, a free function, a static one such as
    /// `Door.count`, or one of the library such as `math.add`.
    pub fn call(function: &str) -> Self {
        Self::new(NodeKind::Call, function)
    }

    /// Calls the function that this graph overrides. Inputs that are left out are passed on.
    pub fn call_parent() -> Self {
        Self::new(NodeKind::CallParent, "")
    }

    /// Reads a local variable, a property, or a field of either such as `stats.speed`.
    pub fn get(variable: &str) -> Self {
        Self::new(NodeKind::Get, variable)
    }

    /// Writes `value` to what [`get`](Self::get) would read.
    pub fn set(variable: &str) -> Self {
        Self::new(NodeKind::Set, variable)
    }

    /// Runs `true` or `false`, as `condition` says.
    pub fn branch() -> Self {
        Self::new(NodeKind::Branch, "")
    }

    /// Runs the exec output that is named like `value`, or else `default`.
    pub fn switch() -> Self {
        Self::new(NodeKind::Switch, "")
    }

    /// Runs each of `steps` to its end, in order.
    pub fn sequence<'a>(steps: impl IntoIterator<Item = &'a str>) -> Self {
        let node = Self::new(NodeKind::Sequence, "");
        steps.into_iter().enumerate().fold(node, |node, (n, step)| node.on(&n.to_string(), step))
    }

    /// Runs `body` for each `element` and `index` of a copy of `list`.
    pub fn for_each() -> Self {
        Self::new(NodeKind::ForEach, "")
    }

    /// Runs `body` for each `index` from `start` up to, but not including, `end`.
    pub fn for_range() -> Self {
        Self::new(NodeKind::ForRange, "")
    }

    /// Runs `body` for as long as `condition` holds.
    pub fn while_loop() -> Self {
        Self::new(NodeKind::While, "")
    }

    /// Goes on with `value` as a class, an interface or a struct, or else runs `failed`.
    pub fn cast(to: &str) -> Self {
        Self::new(NodeKind::Cast, to)
    }

    /// Makes a struct from one input for each field.
    pub fn make_struct(structure: &str) -> Self {
        Self::new(NodeKind::Make, structure)
    }

    /// Has one output for each field of the struct `value`.
    pub fn break_struct() -> Self {
        Self::new(NodeKind::Break, "")
    }

    /// Spawns an actor or creates another object, with one input for each `expose_on_spawn` property.
    pub fn spawn(class: &str) -> Self {
        Self::new(NodeKind::Spawn, class)
    }

    /// Binds `function` of `listener` to a delegate of `target`.
    pub fn bind(delegate: &str, function: &str) -> Self {
        Self::new(NodeKind::Bind, delegate).value("function", function)
    }

    /// Undoes a [`bind`](Self::bind).
    pub fn unbind(delegate: &str, function: &str) -> Self {
        Self::new(NodeKind::Unbind, delegate).value("function", function)
    }

    /// Calls what is bound to a delegate of `target`, with the inputs `0`, `1` and so on.
    pub fn broadcast(delegate: &str) -> Self {
        Self::new(NodeKind::Broadcast, delegate)
    }

    /// Goes on once the world has ticked for `seconds`, if the object is still alive.
    pub fn delay() -> Self {
        Self::new(NodeKind::Delay, "")
    }

    /// Calls `function` of `target` after `seconds`, and again and again if `looping` holds.
    pub fn set_timer(function: &str) -> Self {
        Self::new(NodeKind::SetTimer, function)
    }

    /// Ends the function, with `return_value` and one input for each output parameter.
    pub fn returns() -> Self {
        Self::new(NodeKind::Return, "")
    }

    /// Gives an input pin a constant.
    pub fn value(mut self, pin: &str, value: impl Into<Value>) -> Self {
        self.inputs.push((pin.into(), Input::Constant(Constant::of(value))));
        self
    }

    /// Connects an input pin to the output `node.pin`, or to the main output of `node`.
    pub fn link(mut self, pin: &str, from: &str) -> Self {
        self.inputs.push((pin.into(), Input::Link(from.into())));
        self
    }

    /// Connects the exec output `then` to `node`.
    pub fn then(self, node: &str) -> Self {
        self.on(THEN, node)
    }

    /// Connects an exec output to `node`, or to its exec input `node.pin`.
    pub fn on(mut self, pin: &str, node: &str) -> Self {
        self.next.push((pin.into(), node.into()));
        self
    }

    /// Adds a note for readers, which drawings show.
    pub fn comment(mut self, comment: &str) -> Self {
        self.comment = Some(comment.to_owned());
        self
    }
}
