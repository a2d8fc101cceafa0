//! The shape of a row of the specifier table.

/// A kind of item that takes specifiers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Target {
    Class,
    Struct,
    Enum,
    Variant,
    Interface,
    Property,
    Function,
    Param,
    /// `#[uclass]` on an impl block.
    Impl,
}

impl Target {
    /// The name of the attribute that holds its specifiers.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Class | Self::Impl => "uclass",
            Self::Struct => "ustruct",
            Self::Enum => "uenum",
            Self::Variant => "umeta",
            Self::Interface => "uinterface",
            Self::Property => "uproperty",
            Self::Function => "ufunction",
            Self::Param => "uparam",
        }
    }

    /// What messages call such an item, with its article.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Class => "a class",
            Self::Struct => "a struct",
            Self::Enum => "an enum",
            Self::Variant => "a variant",
            Self::Interface => "an interface",
            Self::Property => "a property",
            Self::Function => "a function",
            Self::Param => "a parameter",
            Self::Impl => "an impl block",
        }
    }
}

/// What follows a specifier's name, and the `Value` that the macros make of it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    /// Nothing: `Flag(true)`.
    Flag,
    /// Nothing, `= true` or `= false`: `Flag`.
    Switch,
    /// A string: `Word`.
    Text,
    /// A string or a bare word: `Word`.
    Label,
    /// Strings or bare words: `Words`.
    Labels,
    /// A field, function or parameter, bare or quoted: `Word`.
    Name,
    /// The same or nothing: `Word` or `Flag(true)`.
    OptionalName,
    /// Several such names: `Words`.
    Names,
    /// Parameter names, or how many parameters stay in view: `Words` or `Number`.
    NamesOrCount,
    /// An integer or a float: `Number`.
    Number,
    /// An integer that fits a `u32`: `Number`.
    Count,
    /// `Type`.
    Type,
    /// `Types`.
    Types,
    /// `Expr`.
    Expr,
    /// An edit condition, bare or quoted: `Expr`.
    Condition,
    /// `(field = expr, ..)`: `Assignments`.
    Assignments,
}

impl Form {
    /// How the specifier `name` is written, for messages and the reference page.
    pub fn usage(self, name: &str) -> String {
        let value = match self {
            Self::Flag | Self::Switch | Self::OptionalName => "",
            Self::Text | Self::Label => " = \"text\"",
            Self::Labels => "(\"a\", \"b\")",
            Self::Name => " = name",
            Self::Names | Self::NamesOrCount => "(a, b)",
            Self::Number | Self::Count => " = 1",
            Self::Type if name == "crate" => " = path",
            Self::Type => " = Type",
            Self::Types => "(A, B)",
            Self::Expr => " = expression",
            Self::Condition => " = \"condition\"",
            Self::Assignments => "(field = expression)",
        };
        format!("{name}{value}")
    }
}

/// Where in the attribute a specifier stands.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Placement {
    /// Outside `meta(..)`.
    Outside,
    /// Inside `meta(..)`.
    Meta,
    /// Inside or outside.
    Either,
}

/// One row of the table.
#[derive(Debug)]
pub struct Spec {
    /// Unreal's name, in snake case.
    pub name: &'static str,
    /// The Rust items that take it.
    pub targets: &'static [Target],
    /// The items of a Blueprint that take it.
    pub blueprint_targets: &'static [Target],
    /// Where it stands in an attribute.
    pub place: Placement,
    /// What follows its name.
    pub form: Form,
    /// Whether it is only checked and recorded, and nothing acts on it.
    pub is_recorded_only: bool,
    /// What it does. Only the reference page needs this, so no program links the text.
    #[cfg(test)]
    pub(crate) effect: &'static str,
}

impl Spec {
    /// How it is written inside an attribute, with `meta(..)` if it needs that.
    pub fn usage(&self) -> String {
        let usage = self.form.usage(self.name);
        if self.place == Placement::Meta { format!("meta({usage})") } else { usage }
    }
}
