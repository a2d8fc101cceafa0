//! Specifiers that contradict each other, or that do not suit the field's owner.

use uobject::prelude::*;

#[uclass(abstract, final, transient, non_transient)]
struct Contradictory {
    #[uproperty(edit_anywhere, visible_anywhere)]
    two_scopes: i32,
    #[uproperty(blueprint_read_only, blueprint_read_write)]
    two_accesses: i32,
    #[uproperty(transient, save_game)]
    unsaved: i32,
    #[uproperty(not_replicated)]
    never_sent: i32,
    #[uproperty(meta(expose_on_spawn))]
    hidden_argument: i32,
    #[uproperty(skip, edit_anywhere)]
    skipped: i32,
    #[uproperty(renamed_from = "unsaved")]
    takes_a_live_name: i32,
    #[uproperty(renamed_from = "old")]
    first_heir: i32,
    #[uproperty(renamed_from = "old")]
    second_heir: i32,
}

#[ustruct]
struct NotAClass {
    #[uproperty(replicated)]
    sent: i32,
    #[uproperty(blueprint_getter = get)]
    got: i32,
    #[uproperty(duplicate_transient)]
    not_copied: i32,
    #[uproperty(text_export_transient)]
    not_exported: i32,
    #[uproperty(default_subobject = Object)]
    child: ObjectPtr<Object>,
    #[uproperty(blueprint_read_only)]
    first_for_scripts: i32,
    #[uproperty(blueprint_read_only)]
    second_for_scripts: i32,
}

fn main() {}
