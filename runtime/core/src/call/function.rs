//! The description of a function.

use std::any::Any;
use std::fmt;
use std::panic::Location;

use super::Param;
use super::body::Code;
use crate::name::lookup::{self, Named};
use crate::reflect::{Class, Interface, Meta, Type};

bitflags::bitflags! {
    /// What the specifiers and the signature of a function say, with what they imply.
    ///
    /// An override has the flags of the function that it overrides as well as its own.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u64 {
        /// Scripts may call it. `blueprint_pure` implies this.
        const BLUEPRINT_CALLABLE = 1;
        /// It has no exec pins.
        const BLUEPRINT_PURE = 1 << 1;
        /// An event with a Rust body.
        const BLUEPRINT_NATIVE_EVENT = 1 << 2;
        /// An event with no Rust body.
        const BLUEPRINT_IMPLEMENTABLE_EVENT = 1 << 3;
        /// Either kind of event: a Blueprint class may override it.
        const EVENT = 1 << 4;
        /// A call looks at the object's class to find the body.
        const VIRTUAL = 1 << 5;
        /// No subclass may override it further.
        const FINAL = 1 << 6;
        /// It has no receiver.
        const STATIC = 1 << 7;
        /// It takes `&mut self` or `&mut Heap`.
        const EXCLUSIVE = 1 << 8;
        /// It runs from a console line.
        const EXEC = 1 << 9;
        /// Editors show a button that calls it.
        const CALL_IN_EDITOR = 1 << 10;
        /// A class that has no world may call it.
        const CALLABLE_WITHOUT_WORLD_CONTEXT = 1 << 11;
        /// Its use by a script is warned about.
        const DEPRECATED_FUNCTION = 1 << 12;
        /// A remote function, for the server. Call hooks see its calls.
        const SERVER = 1 << 13;
        /// A remote function, for the owning client. Call hooks see its calls.
        const CLIENT = 1 << 14;
        /// A remote function, for every machine. Call hooks see its calls.
        const NET_MULTICAST = 1 << 15;
        /// Recorded only.
        const RELIABLE = 1 << 16;
        /// Recorded only.
        const UNRELIABLE = 1 << 17;
        /// Recorded only.
        const WITH_VALIDATION = 1 << 18;
        /// Graphs skip it in a world that is a client.
        const BLUEPRINT_AUTHORITY_ONLY = 1 << 19;
        /// Graphs skip it in a world that is a server.
        const BLUEPRINT_COSMETIC = 1 << 20;
    }
}

impl FunctionFlags {
    /// The flags of which any one makes a function remote.
    pub(super) const REMOTE: Self = Self::SERVER.union(Self::CLIENT).union(Self::NET_MULTICAST);

    pub(super) fn with_implied(mut self) -> Self {
        if self.intersects(Self::BLUEPRINT_NATIVE_EVENT | Self::BLUEPRINT_IMPLEMENTABLE_EVENT) {
            self |= Self::EVENT;
        }
        if self.contains(Self::EVENT) {
            self |= Self::VIRTUAL;
        }
        if self.contains(Self::BLUEPRINT_PURE) {
            self |= Self::BLUEPRINT_CALLABLE;
        }
        self
    }
}

/// A `#[ufunction]`, or a function of a class made at run time.
///
/// ```
/// use uobject::prelude::*;
///
/// /// Adds two numbers.
/// #[ufunction(blueprint_pure)]
/// fn add(a: i32, #[uparam(default = 1)] b: i32) -> i32 { a + b }
///
/// let function = registry().function("add").unwrap();
/// assert_eq!(function.to_string(), "add(a: i32, b: i32) -> i32");
/// assert_eq!(function.tool_tip(), Some("Adds two numbers."));
///
/// let mut heap = Heap::new();
/// assert_eq!(function.invoke::<i32>(&mut heap, ObjectId::NULL, (41,))?, 42);
/// # Ok::<(), uobject::Error>(())
/// ```
pub struct Function {
    pub(super) name: &'static str,
    pub(super) owner: Option<&'static Class>,
    pub(super) interface: Option<&'static Interface>,
    pub(super) params: &'static [Param],
    /// `()` if it returns nothing.
    pub(super) result: &'static Type,
    pub(super) flags: FunctionFlags,
    pub(super) meta: Meta,
    /// The parameter that `world_context` picks.
    pub(super) context: Option<usize>,
    pub(super) code: Code,
    /// The body as a pointer with the Rust signature, or `()` if it is not written in Rust.
    pub(super) direct: &'static (dyn Any + Send + Sync),
    /// Its place in the table of its owner and of every subclass.
    pub(super) slot: usize,
    pub(super) overrides: Option<&'static Function>,
    /// The path of the Rust module that declares it.
    pub(super) home: &'static str,
    pub(super) location: Option<&'static Location<'static>>,
}

impl Function {
    /// The name, without `r#`.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// `/Script/Module.function`, or `/Script/Module.Class:function`.
    #[must_use]
    pub fn path(&self) -> String {
        let owner = self.owner.map(|class| class.path()).or(self.interface.map(Interface::path));
        match owner {
            Some(owner) => format!("{owner}:{}", self.name),
            None => format!("/Script/{}.{}", self.module(), self.name),
        }
    }

    pub(super) fn module(&self) -> &'static str {
        self.meta.text("module").unwrap_or_else(|| self.crate_name())
    }

    pub(super) fn crate_name(&self) -> &'static str {
        crate::reflect::crate_of(self.home)
    }

    /// The class that gave it this body; `None` for a free function or an interface's own.
    #[must_use]
    pub fn owner(&self) -> Option<&'static Class> {
        self.owner
    }

    /// The interface that declares it, if one does.
    #[must_use]
    pub fn interface(&self) -> Option<&'static Interface> {
        self.interface
    }

    /// The inherited function that it replaces.
    #[must_use]
    pub fn overrides(&self) -> Option<&'static Self> {
        self.overrides
    }

    /// The parameters, in order.
    #[must_use]
    #[inline]
    pub fn params(&self) -> &'static [Param] {
        self.params
    }

    /// The type that it returns, which for a `Result` is that of its `Ok`. `None` stands for `()`.
    #[must_use]
    pub fn returns(&self) -> Option<&'static Type> {
        Some(self.result).filter(|ty| !ty.is::<()>())
    }

    /// Its flags.
    #[must_use]
    #[inline]
    pub fn flags(&self) -> FunctionFlags {
        self.flags
    }

    /// Its specifiers and meta keys. An override has its own, then those that it inherits.
    #[must_use]
    pub fn meta(&self) -> Meta {
        self.meta
    }

    /// `display_name`, or else the name as words.
    #[must_use]
    pub fn display_name(&self) -> String {
        self.meta.display_name_or(self.name)
    }

    /// `tool_tip`, which defaults to the doc comment.
    #[must_use]
    pub fn tool_tip(&self) -> Option<&'static str> {
        self.meta.tool_tip()
    }

    /// The group that editors list it in.
    #[must_use]
    pub fn category(&self) -> Option<&'static str> {
        self.meta.text("category")
    }

    /// The parameter that `world_context` picks.
    #[must_use]
    pub fn world_context(&self) -> Option<&'static Param> {
        self.context.map(|index| &self.params[index])
    }

    #[inline]
    pub(super) fn has(&self, flags: FunctionFlags) -> bool {
        self.flags.contains(flags)
    }

    /// The index of the parameter that text calls `name`.
    #[must_use]
    pub fn param_index(&self, name: &str) -> Option<usize> {
        let found = lookup::find(self.params.iter(), name)?;
        self.params.iter().position(|param| std::ptr::eq(param, found))
    }

    /// The version of this function that an object of `class` runs, if it has the function at all.
    #[must_use]
    #[inline]
    pub fn dispatch(&self, class: &'static Class) -> Option<&Self> {
        if self.owner == Some(class) { Some(self) } else { self.inherited_by(class) }
    }

    #[inline]
    fn inherited_by(&self, class: &'static Class) -> Option<&Self> {
        match (self.owner, self.interface) {
            (Some(owner), _) if !class.is_a(owner) => None,
            (Some(_), _) if self.has(FunctionFlags::VIRTUAL) => class.function_at(self.slot),
            (None, Some(interface)) => {
                class.exact_function(self.name).filter(|_| interface.is_implemented_by(class))
            }
            _ => Some(self),
        }
    }

    /// Whether it is an interface's function with a body that only Rust classes inherit.
    pub(crate) fn has_trait_body(&self) -> bool {
        matches!(self.code, Code::OfTrait)
    }

    /// `Class::function`, for messages.
    pub(crate) fn qualified_name(&self) -> String {
        match self.owner.map(|class| class.name()).or(self.interface.map(Interface::name)) {
            Some(owner) => format!("{owner}::{}", self.name),
            None => self.name.to_owned(),
        }
    }

    /// The name, and where the function is declared.
    pub(super) fn describe(&self) -> String {
        let place = self.location.map(|location| format!(" ({location})")).unwrap_or_default();
        format!("`{}`{place}", self.qualified_name())
    }
}

impl Named for Function {
    fn current_name(&self) -> &str {
        self.name
    }

    fn was_named(&self, is_match: &dyn Fn(&str) -> bool) -> bool {
        self.meta.was_named(is_match)
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Function {}

/// Prints the signature: `Class::name(a: i32) -> bool`.
impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<_> = self.params.iter().map(ToString::to_string).collect();
        write!(f, "{}({})", self.qualified_name(), params.join(", "))?;
        self.returns().map_or(Ok(()), |ty| write!(f, " -> {ty}"))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
