//! What an editor is told to show.

use uobject::edit::{Category, Field};
use uobject::prelude::*;

use super::types::*;

#[uclass(hide_categories("Debug", "Sound"), module = "Edit")]
struct EdPanelBase {
    #[uproperty(edit_anywhere, category = "Combat|Melee")]
    reach: f32,
    #[uproperty(edit_anywhere, category = "Debug|Draw")]
    outline: bool,
    #[uproperty(edit_anywhere, category = "Sound")]
    volume: f32,
    #[uproperty(edit_anywhere, meta(get_options = teams))]
    team: Name,
}

#[uclass]
impl EdPanelBase {
    #[ufunction]
    fn teams(&self) -> Vec<Name> {
        vec!["Red".into(), "Blue".into()]
    }

    #[ufunction(call_in_editor, category = "Combat")]
    fn sharpen(&mut self) {
        self.reach += 1.0;
    }
}

#[uclass(extends = EdPanelBase, show_categories("Sound"), module = "Edit")]
struct EdPanel {
    #[uproperty(edit_anywhere, category = "Combat", display_name = "HP")]
    health: i32,
    #[uproperty(category = "Combat")]
    secret: i32,
}

fn outline(categories: &[Category]) -> String {
    let each = categories.iter().map(|it| {
        let names =
            it.fields.iter().map(Field::label).chain(it.buttons.iter().map(|it| it.display_name()));
        format!("{}({}{})", it.name, Vec::from_iter(names).join(","), outline(&it.categories))
    });
    each.map(|text| format!(" {text}")).collect()
}

#[test]
fn properties_and_buttons_are_grouped() {
    let mut heap = Heap::new();
    let it = heap.add(EdPanel::default());
    let categories = heap.field(it, "").unwrap().categories(&heap);
    assert_eq!(
        outline(&categories),
        " Combat(HP,Sharpen Melee(Reach)) Sound(Volume) Ed Panel Base(Team)"
    );
    let options = heap.field(it, "team").unwrap().options(&mut heap).unwrap();
    assert_eq!(options, ["Red", "Blue"]);
}

#[test]
fn summaries_are_one_short_line() {
    let (mut heap, item) = item();
    add_rule::<EdLimit>(&mut heap, item);
    heap.edit_property(item, "rules[0].label", "Cap").unwrap();
    let summary = |path| heap.field(item, path).unwrap().summary(&heap);
    assert_eq!(
        ["rules", "rules[0]", "stats", "friend"].map(summary),
        ["1 element", "Cap", "10, 0, 0, 0", "None"]
    );
}

#[test]
fn a_field_is_found_again_on_another_object() {
    let (mut heap, a) = item();
    let b = heap.add(EdWeapon::default());
    add_rule::<EdLimit>(&mut heap, a);
    let amount = heap.field(a, "rules[0].amount").unwrap();
    assert!(amount.on(&heap, b).is_none());
    add_rule::<EdLimit>(&mut heap, b.upcast());
    assert!(amount.on(&heap, b).unwrap().is_like(&heap, &amount));
    heap.edit(b, "rules[0]", Edit::SetClass(EdLevel::class())).unwrap();
    assert!(amount.on(&heap, b).is_none());
}
