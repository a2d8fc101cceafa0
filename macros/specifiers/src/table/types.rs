//! Rows for classes, structs, enums, variants and interfaces, and those that every item takes.

use super::{RECORDED, rows};

rows! {
    Either "category" [Class Struct Enum Interface Property Function] + [Class Struct Property Function] Label "Groups it in editors. A bar nests groups: `\"Combat|Melee\"`.";
    Either "display_name" [Class Struct Enum Variant Interface Property Function Param] + [Class Struct Property Function] Text "The label that editors show.";
    Either "tool_tip" [Class Struct Enum Variant Interface Property Function Param] + [Class Struct Property Function] Text "The tooltip, in place of the doc comment.";
    Outside "renamed_from" [Class Struct Enum Variant Property Function] + [Class Struct Property Function] Labels "Former names, which files and look-ups from text still find. Also `renamed_from = \"old\"`.";
    Outside "crate" [Class Struct Enum Interface Function Impl] Type "Where to find `uobject`, if it is renamed or re-exported.";
    Outside "module" [Class Struct Enum Interface Function] Label "Stands for the crate's name in the path `/Script/Crate.Name`.";
    Meta "keywords" [Class Struct Enum Interface Property Function] Text RECORDED;
    Meta "script_name" [Class Struct Enum Variant Interface Property Function] Text RECORDED;
    Meta "deprecation_message" [Class Struct Enum Variant Interface Property Function] + [Class Property Function] Text "The advice in a graph's warning about a deprecated property or function.";

    Outside "extends" [Class Struct] Type "Inherits from the type: adds a first field `base`, and `Deref` and `DerefMut` to it.";
    Outside "extends" [Interface] Type "Inherits from another interface.";
    Outside "defaults" [Class Struct] Assignments "Gives inherited fields other defaults.";
    Outside "custom_default" [Class Struct Enum] Flag "The macro leaves `impl Default` to you.";
    Outside "version" [Class Struct] Count "Saved with the value. Older data goes through `migrate`, and newer data is refused.";
    Outside "migrate" [Class Struct] Expr "The function that reads data saved by an older `version`.";
    Outside "final" [Class] + [Class] Flag "No class may extend it.";
    Outside "abstract" [Class] + [Class] Flag "Has a default object but no instances.";
    Outside "within" [Class] Type "Its Outer must be of that class. Inherited.";
    Outside "blueprint_type" [Struct Enum] Flag "May be the type of a script-visible property or parameter. Inherited.";
    Outside "blueprint_type" [Class Interface] Flag "Blueprint variables and parameters may refer to it. Inherited.";
    Outside "not_blueprint_type" [Class Struct Interface] Flag "Undoes an inherited `blueprint_type`.";
    Outside "blueprintable" [Class Interface] Flag "Blueprint classes may extend or implement it. Implies `blueprint_type`. Inherited.";
    Outside "blueprintable" [Struct] Flag "The same as `blueprint_type`.";
    Outside "not_blueprintable" [Class Interface] + [Class] Flag "Undoes an inherited `blueprintable`.";
    Outside "const" [Class] + [Class] Flag "Scripts cannot write its properties. Inherited.";
    Outside "default_to_instanced" [Class] + [Class] Flag "Every property that points at this class acts as `instanced`. Inherited.";
    Outside "edit_inline_new" [Class] + [Class] Flag "Editors may create one in an `instanced` property. Inherited.";
    Outside "not_edit_inline_new" [Class] Flag "Undoes an inherited `edit_inline_new`.";
    Outside "transient" [Class] + [Class] Flag "Never saved; references to it load as null. Inherited.";
    Outside "non_transient" [Class] Flag "Undoes an inherited `transient`.";
    Outside "config" [Class] Label "Names the INI file of its `config` properties. Inherited.";
    Outside "per_object_config" [Class] Flag "Each object has an INI section of its own. Inherited.";
    Outside "default_config" [Class] Flag "Its settings are saved to the project's default layer. Inherited.";
    Outside "deprecated" [Class] + [Class] Flag "Loads, but is not saved or offered in pickers. Inherited.";
    Outside "hide_dropdown" [Class] + [Class] Flag "Not offered in class pickers.";
    Outside "placeable" [Class] Flag RECORDED;
    Outside "not_placeable" [Class] Flag RECORDED;
    Outside "minimal_api" [Class Interface] Flag RECORDED;
    Outside "class_group" [Class] Labels RECORDED;
    Outside "hide_categories" [Class] Labels "Editors leave out these categories. Inherited.";
    Outside "show_categories" [Class] Labels "Undoes an inherited `hide_categories`.";
    Outside "auto_expand_categories" [Class] Labels RECORDED;
    Outside "collapse_categories" [Class] Flag RECORDED;
    Either "show_world_context_pin" [Class] + [Class] Switch "Its graphs pass the world context by hand. Inherited.";
    Meta "blueprint_spawnable_component" [Class] Switch RECORDED;
    Meta "blueprint_thread_safe" [Class Function] Switch RECORDED;
    Meta "display_thumbnail" [Class Property] Switch RECORDED;
    Meta "exposed_async_proxy" [Class] Label RECORDED;

    Outside "atomic" [Struct] + [Struct] Flag "A delta save writes all of its fields if one has changed. Inherited.";
    Either "blueprint_internal_use_only" [Struct Function] Switch "Graphs cannot call the function, or name the struct.";
    Either "documentation_policy" [Struct] Label RECORDED;
    Meta "has_native_make" [Struct] Label RECORDED;
    Meta "has_native_break" [Struct] Label RECORDED;
    Meta "node_color" [Struct] Text RECORDED;
    Meta "pure" [Struct] Switch RECORDED;

    Outside "flags" [Enum] Flag "Where it labels a `bitmask` integer, its discriminants are masks, not bit indices.";
    Meta "bitflags" [Enum] Switch RECORDED;
    Meta "use_enum_values_as_mask_values_in_editor" [Enum] Switch "The same as `flags`.";
    Outside "hidden" [Variant] Flag "Not offered in pickers, but still a legal value.";

    Meta "cannot_implement_interface_in_blueprint" [Interface] Switch "Only Rust classes may implement it.";
}
