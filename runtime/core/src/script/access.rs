//! Which types and functions a script may use.

use crate::call::{Function, FunctionFlags};
use crate::reflect::{Class, ClassFlags, Interface, ObjectId, Struct, Type};
use crate::world::NetMode;
use crate::{Error, ErrorKind, Heap, Result};

impl Struct {
    /// Fails unless scripts may name this class or struct.
    pub fn check_script_use(&self) -> Result<()> {
        let is_root = self.as_class().is_some_and(|class| class.parent().is_none());
        let message = if self.meta().has("blueprint_internal_use_only") {
            format!("`{self}` is `blueprint_internal_use_only`; use another type")
        } else if is_root || self.flags().contains(ClassFlags::BLUEPRINT_TYPE) {
            return check_script_arguments(self.ty());
        } else {
            format!("scripts cannot use `{self}`; mark it `blueprint_type`")
        };
        Err(Error::new(ErrorKind::NotAllowed, message))
    }
}

/// Fails if `ty` is an instance of a generic type with an argument that scripts cannot use.
pub(super) fn check_script_arguments(ty: &Type) -> Result<()> {
    if crate::reflect::rules::has_script_arguments(ty) {
        return Ok(());
    }
    let message = format!("scripts cannot use `{ty}`; mark each of its arguments `blueprint_type`");
    Err(Error::new(ErrorKind::NotAllowed, message))
}

impl Class {
    /// Fails unless a script may create an object of this very class.
    pub fn check_script_spawn(&'static self) -> Result<()> {
        self.check_script_use().and_then(|()| crate::heap::check_is_instantiable(self))
    }
}

impl Interface {
    /// Fails unless a class made at run time may implement it.
    pub(super) fn check_script_implementation(&'static self) -> Result<()> {
        const REFUSALS: [&str; 2] =
            ["cannot_implement_interface_in_blueprint", "not_blueprintable"];
        let is_open = |level: &'static Self| {
            level.meta().has("blueprintable")
                || level.functions().iter().any(|it| it.flags().contains(FunctionFlags::EVENT))
        };
        let cure = match REFUSALS.into_iter().find(|key| self.meta().has(key)) {
            Some(key) => format!("it says `{key}`; implement it in Rust"),
            None if self.ancestry().any(is_open) => return Ok(()),
            None => "mark it `blueprintable`".to_owned(),
        };
        Err(Error::new(
            ErrorKind::NotAllowed,
            format!("a script cannot implement `{self}`: {cure}"),
        ))
    }
}

impl Function {
    /// Fails unless a script of the class `caller` may call or bind it, on its own object or another.
    pub fn check_script_call(&self, caller: &Class, is_on_self: bool) -> Result<()> {
        let first = std::iter::successors(Some(self), |it| it.overrides()).last();
        let is_own = is_on_self && first.and_then(Self::owner).is_none_or(|it| caller.is_a(it));
        let why = if !self.flags().contains(FunctionFlags::BLUEPRINT_CALLABLE) {
            "mark it `blueprint_callable` or `blueprint_pure`"
        } else if self.meta().has("blueprint_internal_use_only") {
            "it is `blueprint_internal_use_only`; call another function"
        } else if self.meta().has("blueprint_protected") && !is_own {
            "it is `blueprint_protected`; call it only on the script's own object"
        } else {
            return Ok(());
        };
        let message = format!("a script cannot call `{}` here: {why}", self.name());
        Err(Error::new(ErrorKind::NotAllowed, message))
    }

    /// Whether scripts skip it in the net mode that `object` is under.
    #[must_use]
    #[inline]
    pub fn is_skipped_by_scripts(&self, heap: &Heap, object: ObjectId) -> bool {
        let (authority, cosmetic) =
            (FunctionFlags::BLUEPRINT_AUTHORITY_ONLY, FunctionFlags::BLUEPRINT_COSMETIC);
        self.flags().intersects(authority | cosmetic)
            && match heap.net_mode_of(object) {
                NetMode::Client => self.flags().contains(authority),
                NetMode::Server => self.flags().contains(cosmetic),
                _ => false,
            }
    }
}
