//! Flags: the specifiers in force, after implication and inheritance.

use super::Meta;

macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($(#[doc = $flag_doc:tt])* $flag:ident = $bit:literal,)* }) => {
        bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name: u64 {
                $($(#[doc = $flag_doc])* const $flag = 1 << $bit;)*
            }
        }
    };
}

flags! {
    /// The specifiers in force on a class or a struct, each named like its specifier.
    ClassFlags {
        /// No instances, but a default object. Not inherited.
        ABSTRACT = 0,
        /// No subclasses. Not inherited.
        FINAL = 1,
        /// Scripts may derive from it.
        BLUEPRINTABLE = 2,
        /// Scripts may use it as a type.
        BLUEPRINT_TYPE = 3,
        /// Scripts cannot write its properties.
        CONST = 4,
        /// Properties of this type act as `instanced`.
        DEFAULT_TO_INSTANCED = 5,
        /// An editor may create one in an instanced slot.
        EDIT_INLINE_NEW = 6,
        /// Never saved.
        TRANSIENT = 7,
        /// Has a config file.
        CONFIG = 8,
        /// Has one config section an object.
        PER_OBJECT_CONFIG = 9,
        /// Saves its config to the project's default layer.
        DEFAULT_CONFIG = 10,
        /// Loads, but is not saved or offered in pickers.
        DEPRECATED = 11,
        /// May be placed in a level.
        PLACEABLE = 12,
        /// Left out of pickers. Not inherited.
        HIDE_DROPDOWN = 13,
        /// A struct whose fields are all saved if one differs.
        ATOMIC = 14,
        /// Scripts of this class pass the world context by hand.
        SHOW_WORLD_CONTEXT_PIN = 15,
    }
}

impl ClassFlags {
    const OWN: Self = Self::ABSTRACT.union(Self::FINAL).union(Self::HIDE_DROPDOWN);

    /// The keys that undo an inherited flag.
    const NEGATIONS: [(&str, Self); 5] = [
        ("not_blueprintable", Self::BLUEPRINTABLE),
        ("not_blueprint_type", Self::BLUEPRINT_TYPE),
        ("not_edit_inline_new", Self::EDIT_INLINE_NEW),
        ("not_placeable", Self::PLACEABLE),
        ("non_transient", Self::TRANSIENT),
    ];

    pub(super) fn resolve(meta: Meta, parent: Self) -> Self {
        let mut flags = meta.flags::<Self>();
        if flags.contains(Self::BLUEPRINTABLE) {
            flags |= Self::BLUEPRINT_TYPE;
        }
        flags |= parent - Self::OWN;
        if flags.contains(Self::FINAL) {
            flags -= Self::BLUEPRINTABLE;
        }
        let negated = Self::NEGATIONS.iter().filter(|(key, _)| meta.has(key));
        negated.fold(flags, |flags, (_, flag)| flags - *flag)
    }
}

flags! {
    /// The specifiers in force on a property, each named like its specifier.
    PropertyFlags {
        /// Editable on defaults and on instances.
        EDIT_ANYWHERE = 0,
        /// Editable on default objects and templates.
        EDIT_DEFAULTS_ONLY = 1,
        /// Editable on instances.
        EDIT_INSTANCE_ONLY = 2,
        /// Shown, read only, on defaults and on instances.
        VISIBLE_ANYWHERE = 3,
        /// Shown, read only, on default objects and templates.
        VISIBLE_DEFAULTS_ONLY = 4,
        /// Shown, read only, on instances.
        VISIBLE_INSTANCE_ONLY = 5,
        /// An editor cannot add or remove elements.
        EDIT_FIXED_SIZE = 6,
        /// An editor cannot make it null.
        NO_CLEAR = 7,
        /// Scripts may read it. Implied by a getter without a setter.
        BLUEPRINT_READ_ONLY = 8,
        /// Scripts may read and write it. Implied by a setter.
        BLUEPRINT_READ_WRITE = 9,
        /// Scripts may bind the delegate.
        BLUEPRINT_ASSIGNABLE = 10,
        /// Scripts may broadcast the delegate.
        BLUEPRINT_CALLABLE = 11,
        /// Each owner has its own copy of the target. Implied by `default_subobject`, and by a
        /// target class that is `default_to_instanced`.
        INSTANCED = 12,
        /// Text export writes the target inline. Implied by `instanced`.
        EXPORT = 13,
        /// Traced, but neither saved nor duplicated.
        TRANSIENT = 14,
        /// Saved, but not duplicated or pasted.
        DUPLICATE_TRANSIENT = 15,
        /// Left out of copied text.
        TEXT_EXPORT_TRANSIENT = 16,
        /// Left out of binary files, and kept in text.
        SKIP_SERIALIZATION = 17,
        /// Passes the save-game filter.
        SAVE_GAME = 18,
        /// Ignored by undo.
        NON_TRANSACTIONAL = 19,
        /// Read from config. Implied by `global_config`.
        CONFIG = 20,
        /// Read from the config section of the class that declares it.
        GLOBAL_CONFIG = 21,
        /// Recorded for a networking layer. Implied by `replicated_using`.
        REPLICATED = 22,
        /// Recorded for a networking layer.
        NOT_REPLICATED = 23,
        /// Shown in an editor's advanced section.
        ADVANCED_DISPLAY = 24,
        /// Recorded for an animation tool. Implies `edit_anywhere`.
        INTERP = 25,
        /// Recorded for an asset index.
        ASSET_REGISTRY_SEARCHABLE = 26,
        /// Loaded, but not saved.
        DEPRECATED = 27,
        /// An argument of construction in scripts.
        EXPOSE_ON_SPAWN = 28,
        /// Each new object gets a child of its own here.
        DEFAULT_SUBOBJECT = 29,
    }
}

impl PropertyFlags {
    /// The flags of which any one shows the property in an editor.
    pub(crate) const SHOWN: Self = Self::EDIT_ANYWHERE
        .union(Self::EDIT_DEFAULTS_ONLY)
        .union(Self::EDIT_INSTANCE_ONLY)
        .union(Self::VISIBLE_ANYWHERE)
        .union(Self::VISIBLE_DEFAULTS_ONLY)
        .union(Self::VISIBLE_INSTANCE_ONLY);

    pub(super) fn resolve(meta: Meta, target_is_instanced: bool) -> Self {
        let mut flags = meta.flags::<Self>();
        let mut imply = |condition: &dyn Fn(Self) -> bool, flag: Self| {
            if condition(flags) {
                flags |= flag;
            }
        };
        imply(&|f| target_is_instanced || f.contains(Self::DEFAULT_SUBOBJECT), Self::INSTANCED);
        imply(&|f| f.contains(Self::INSTANCED), Self::EXPORT);
        imply(&|f| f.contains(Self::GLOBAL_CONFIG), Self::CONFIG);
        imply(&|f| f.contains(Self::INTERP) && !f.intersects(Self::SHOWN), Self::EDIT_ANYWHERE);
        imply(&|_| meta.has("replicated_using"), Self::REPLICATED);
        imply(&|_| meta.has("blueprint_setter"), Self::BLUEPRINT_READ_WRITE);
        imply(
            &|f| meta.has("blueprint_getter") && !f.contains(Self::BLUEPRINT_READ_WRITE),
            Self::BLUEPRINT_READ_ONLY,
        );
        flags
    }
}
