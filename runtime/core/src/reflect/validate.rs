//! Start-up validation: the rules that no single macro can see.

use super::property::target_classes;
use super::{ClassFlags, Property, PropertyFlags, Registry};
use crate::{Error, ErrorKind, Result};

/// A rule that any module adds, through `inventory`. It appends each fault that it finds.
pub(crate) struct Rule(pub(crate) fn(&Registry, &mut Vec<Error>));

inventory::collect!(Rule);

impl Registry {
    /// Checks the rules that span declarations, such as that no two types have one path.
    ///
    /// `Heap::new` calls this and panics on an error, so call it first to handle one yourself.
    ///
    /// # Errors
    ///
    /// One error that lists every fault with its source locations.
    pub fn validate(&self) -> Result<()> {
        let check = || {
            let mut faults = Vec::new();
            inventory::iter::<Rule>().for_each(|rule| (rule.0)(self, &mut faults));
            if faults.is_empty() {
                return Ok(());
            }
            // The rules come in the linker's order.
            faults.sort_by_cached_key(ToString::to_string);
            let heading = "the annotated types of this program are not valid";
            Err(Error::several(ErrorKind::InvalidDeclaration, heading, faults))
        };
        self.validation.get_or_init(check).clone()
    }
}

crate::__submit!(Rule(paths_are_unique));

fn paths_are_unique(registry: &Registry, faults: &mut Vec<Error>) {
    let mut seen = foldhash::HashMap::default();
    for entry in registry.declared() {
        if let Some(first) = seen.insert(entry.path().to_lowercase(), *entry) {
            let (first, second) = (first.describe(), entry.describe());
            let message = format!(
                "two types have one name: {first} and {second}; rename one, or give it `module = \"..\"`"
            );
            faults.push(Error::new(ErrorKind::InvalidDeclaration, message));
        }
    }
}

crate::__submit!(Rule(instances_keep_their_rules));

fn instances_keep_their_rules(registry: &Registry, faults: &mut Vec<Error>) {
    for entry in registry.instances() {
        for fault in entry.identity.instance().expect("it is an instance").faults() {
            let message = format!("in {}, {fault}", entry.describe());
            faults.push(Error::new(ErrorKind::InvalidDeclaration, message));
        }
    }
}

crate::__submit!(Rule(warn_of_empty_pickers));

/// A warning and not a fault: such a program works, and Rust code can still fill the property.
fn warn_of_empty_pickers(registry: &Registry, _: &mut Vec<Error>) {
    if !log::log_enabled!(log::Level::Warn) {
        return;
    }
    let structs = registry.native().filter_map(|entry| entry.ty.as_struct());
    for owner in structs {
        for property in owner.own_properties().iter().filter(|property| is_picked_inline(property))
        {
            let Some(target) = target_classes(property.ty()).pop() else { continue };
            let mut choices = registry.native_classes().filter(|class| class.is_a(target));
            if !choices.any(|class| class.flags().contains(ClassFlags::EDIT_INLINE_NEW)) {
                log::warn!(
                    "an editor can create nothing for `{owner}.{}`; add `edit_inline_new` to `{target}`",
                    property.name()
                );
            }
        }
    }
}

fn is_picked_inline(property: &Property) -> bool {
    let editable = PropertyFlags::EDIT_ANYWHERE
        | PropertyFlags::EDIT_DEFAULTS_ONLY
        | PropertyFlags::EDIT_INSTANCE_ONLY;
    let flags = property.flags();
    flags.intersects(editable)
        && flags.contains(PropertyFlags::INSTANCED)
        && !flags.contains(PropertyFlags::DEFAULT_SUBOBJECT)
}
