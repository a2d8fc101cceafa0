//! The components of classes that are made at run time. Each is a `default_subobject` property.

use super::constant::{Constant, Token};
use super::definition::{Component, Variable};
use super::faults::{Faults, Site};
use super::name_index::NameIndex;
use super::package::PackageDraft;
use super::{fault, specifier};
use crate::reflect::{Class, Kind, Property, Struct};
use crate::world::{Actor, ActorComponent};
use crate::{Result, UClass};

/// Gives components the classes that override them, and checks that each can be made.
pub(super) fn define<F>(package: &PackageDraft<'_, F>, faults: &mut Faults<'_>) {
    for &index in &package.order {
        let (definition, body) = (&package.types[index], package.bodies[index]);
        let (mut overrides, mut names) = (Vec::new(), NameIndex::default());
        for component @ Component { name, class, .. } in &definition.components {
            let site = Site::of_type(&definition.name.text).variable(&name.text);
            faults.take(site, name.at, names.declare(&name.text));
            let Some(owner) = faults.take(site, name.at, as_actor(body)) else { continue };
            let found = package.resolve(&component.variable().ty);
            let Some(Kind::Object(made)) = faults.take(site, class.at, found).map(|ty| ty.kind())
            else {
                continue;
            };
            faults.take(site, class.at, check_class(made, owner));
            for (key, _) in &component.specifiers {
                let why = match &*key.text {
                    _ if component.is_override => {
                        "an override keeps the specifiers that it inherits"
                    }
                    "transient" | "duplicate_transient" | "config" | "expose_on_spawn" => {
                        "a component is always made, copied and saved with its actor"
                    }
                    _ => continue,
                };
                faults.add(site, key.at, fault(format!("{why}; remove `{}`", key.text)));
            }
            if component.is_override {
                let property = faults.take(site, name.at, overridden(owner, &name.text, made));
                overrides.extend(property.map(|property| (property.name(), made)));
            }
        }
        body.override_subobject_classes(overrides);
    }
}

fn as_actor(body: &'static Struct) -> Result<&'static Class> {
    let actor = body.as_class().filter(|class| class.is_a(Actor::CLASS));
    actor.ok_or_else(|| fault("only an actor has components; extend `Actor`, or use a variable"))
}

fn check_class(class: &'static Class, owner: &'static Class) -> Result<()> {
    if !class.is_a(ActorComponent::CLASS) {
        return Err(fault(format!(
            "`{class}` is no component; name a subclass of `ActorComponent`"
        )));
    }
    class.check_as_subobject_of(owner)
}

/// The inherited component `name`, if it may be of `class`.
fn overridden(owner: &'static Class, name: &str, class: &Class) -> Result<&'static Property> {
    let parent = owner.parent().expect("it extends a class");
    let property = parent.find_property(name)?;
    match parent.subobject_class(property) {
        Some(inherited) if class.is_a(inherited) => Ok(property),
        Some(inherited) => {
            Err(fault(format!("`{parent}` needs a `{inherited}` here; name a subclass of it")))
        }
        None => Err(fault(format!("`{parent}.{name}` is no component; give it a default instead"))),
    }
}

impl Component {
    /// The property that holds it. Editors and graphs change the component, not the pointer to it.
    pub(super) fn variable(&self) -> Variable {
        let ty = Token { text: format!("ObjectPtr<{}>", self.class.text), at: self.class.at };
        let mut specifiers = self.specifiers.clone();
        let is_shown = specifier::SHOWN.iter().any(|key| specifier::has(&specifiers, key));
        for key in
            ["blueprint_read_only"].into_iter().chain((!is_shown).then_some("visible_anywhere"))
        {
            if specifiers.iter().all(|(given, _)| given.text != key) {
                specifiers.push((key.into(), Constant::of(true)));
            }
        }
        Variable { name: self.name.clone(), ty, default: None, specifiers }
    }
}
