//! Each program in `cases/mistakes` has a twin in `cured/`, in which the error's advice is followed.
//!
//! The twins are modules of this one crate, so that they compile is most of the test.

use std::collections::BTreeSet;
use std::fs;

#[path = "../cases/mistakes/cured"]
#[allow(dead_code, missing_docs, unreachable_pub, clippy::pedantic, clippy::nursery)]
mod cured {
    mod attribute_godot_export;
    mod attribute_godot_init;
    mod attribute_of_bevy;
    mod attribute_of_field_on_variant;
    mod attribute_of_serde;
    mod attribute_of_struct_on_enum;
    mod attribute_upper_case;
    mod attribute_upper_case_on_variant;
    mod clamp_as_range;
    mod clamp_on_text;
    mod clamp_outside_type;
    mod clamp_swapped;
    mod default_after_type;
    mod default_in_text_macro;
    mod default_integer_for_float;
    mod default_naming_function;
    mod default_nullptr;
    mod default_of_inherited_misspelt;
    mod default_outside_clamp;
    mod default_with_float_suffix;
    mod default_without_value;
    mod default_written_by_hand;
    mod derive_above_attribute;
    mod derive_instead_of_attribute;
    mod event_among_hooks;
    mod event_in_impl_of_base;
    mod event_in_plain_impl;
    mod event_with_godot_name;
    mod event_without_override;
    mod field_handle_unmarked;
    mod field_hiding_inherited;
    mod field_without_clone;
    mod field_without_default;
    mod fields_all_unmarked;
    mod function_after_generated_body;
    mod function_as_constructor;
    mod function_as_godot_signal;
    mod function_in_plain_impl;
    mod function_marked_as_property;
    mod function_pure_without_result;
    mod function_returning_borrow;
    mod function_that_is_async;
    mod function_with_godot_attribute;
    mod function_with_property_specifier;
    mod function_with_self_and_heap;
    mod function_without_body;
    mod getter_in_pascal_case;
    mod getter_misspelt;
    mod hook_as_method;
    mod hook_as_override;
    mod hook_without_attribute;
    mod interface_impl_without_attribute;
    mod interface_in_box;
    mod interface_in_object_ptr;
    mod interface_marked_as_class;
    mod meta_in_pascal_case;
    mod meta_left_out;
    mod meta_misspelt;
    mod meta_with_equals;
    mod override_as_callable;
    mod override_as_impl_suffix;
    mod override_as_implementation_suffix;
    mod override_in_pascal_case;
    mod override_in_plain_impl;
    mod override_misspelt;
    mod override_of_event_misspelt;
    mod override_of_plain_function;
    mod override_with_other_signature;
    mod parameter_as_trait_object;
    mod parameter_borrowing_class;
    mod parameter_with_default;
    mod parameter_with_unreal_type;
    mod parent_as_field;
    mod parent_as_godot_base;
    mod parent_call_through_super;
    mod parent_call_without_suffix;
    mod parent_of_function_library;
    mod parent_of_table_row;
    mod parent_that_is_interface;
    mod parent_that_is_no_class;
    mod parent_that_is_unknown;
    mod parent_twice;
    mod parent_with_unreal_prefix;
    mod specifier_condition_misspelt;
    mod specifier_config_without_file;
    mod specifier_instanced_on_number;
    mod specifier_of_serde;
    mod specifier_transient_and_saved;
    mod struct_added_to_heap;
    mod type_class_by_value;
    mod type_closure;
    mod type_closure_in_plain_field;
    mod type_float_key;
    mod type_godot_handle;
    mod type_handle_to_struct;
    mod type_lifetime;
    mod type_plain_enum;
    mod type_plain_struct;
    mod type_raw_pointer;
    mod type_shared_cell;
    mod type_static_str;
    mod type_unreal_container;
    mod type_unreal_integer;
    mod type_unreal_nested;
}

/// The name and the text of each file in `cases/mistakes` that has this extension.
fn mistakes(extension: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir("cases/mistakes").unwrap().map(|entry| entry.unwrap().path());
    (paths.filter(|path| path.extension().is_some_and(|it| it == extension)))
        .map(|it| (it.file_stem().unwrap().display().to_string(), fs::read_to_string(&it).unwrap()))
        .collect()
}

#[test]
fn each_mistake_has_a_twin() {
    let modules = include_str!("cured.rs").lines().filter_map(|it| it.strip_prefix("    mod "));
    let twins: BTreeSet<_> = modules.map(|it| it.trim_end_matches(';').to_owned()).collect();
    assert_eq!(twins, mistakes("rs").into_iter().map(|(name, _)| name).collect());
}

#[test]
fn each_mistake_is_one_error() {
    for (name, recorded) in mistakes("stderr") {
        let errors = recorded.lines().filter(|line| line.starts_with("error")).count();
        assert_eq!(errors, 1, "{name}");
    }
}
