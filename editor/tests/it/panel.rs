//! The details panel, embedded in a bare program.

use std::collections::HashMap;

use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use uobject::prelude::*;

use crate::driver::{Host, User, panel_on};
use crate::game::*;

fn showing<T: uobject::reflect::Concrete + IsA<Object>>(
    value: T,
) -> (Harness<'static, Host>, ObjectPtr<T>) {
    let mut heap = Heap::new();
    let object = heap.add(value);
    (panel_on(heap, &[object]), object)
}

fn steps(ui: &Harness<'_, Host>) -> Vec<String> {
    ui.state().heap.undo_labels().map(str::to_owned).collect()
}

#[test]
fn plain_controls_make_one_step_each() {
    let (mut ui, item) =
        showing(Item { title: Text::localized("Items", "Axe", "Axe"), ..Item::default() });
    ui.enter("title", "Great Axe");
    ui.enter("price", "18446744073709551615");
    ui.enter("weight", "-3 kg");
    ui.pick("rarity", "Rare");
    ui.click("Set charges");
    ui.enter("charges", "4");
    ui.pick("heroes", "Ranger");
    ui.press(Modifiers::NONE, Key::Escape);

    let it = &ui.state().heap[item];
    assert_eq!(it.title, Text::localized("Items", "Axe", "Great Axe"));
    assert_eq!(
        (it.price, it.weight, it.rarity, it.charges, it.heroes),
        (u64::MAX, 0.0, Rarity::Rare, Some(4), 0b101)
    );
    assert_eq!(
        (steps(&ui).len(), ui.value_of("heroes"), ui.value_of("weight")),
        (7, "Knight | Witch".into(), "0.0 kg".into())
    );
}

#[test]
fn escape_and_an_idle_visit_change_nothing() {
    let (mut ui, _) = showing(Item { weight: 0.1, price: u64::MAX - 1, ..Item::default() });
    for name in ["title", "price"] {
        ui.write(name, "7");
        ui.press(Modifiers::NONE, Key::Escape);
    }
    for name in ["weight", "price", "title"] {
        ui.click(name);
        ui.press(Modifiers::NONE, Key::Enter);
    }
    assert!(steps(&ui).is_empty());
}

#[test]
fn a_drag_is_one_step_and_the_next_is_another() {
    let (mut ui, item) = showing(Item::default());
    for _ in 0..2 {
        let start = ui.get_by_label("price").rect().center();
        ui.hover_at(start);
        ui.drag_at(start);
        for moved in [20.0, 40.0, 80.0] {
            ui.hover_at(start + vec2(moved, 0.0));
            ui.step();
        }
        ui.drop_at(start + vec2(80.0, 0.0));
        ui.settle();
    }
    assert!(ui.state().heap[item].price > 20);
    assert_eq!(steps(&ui), ["Edit Price"; 2]);
}

#[test]
fn a_changed_value_is_marked_and_can_be_reset() {
    let (mut ui, item) = showing(Item { weight: 3.0, ..Item::default() });
    assert!(!ui.sees("Reset price"));
    ui.click("Reset weight");
    assert!(ui.state().heap[item].weight == 1.0 && !ui.sees("Reset weight"));
}

#[test]
fn a_refusal_is_explained_under_its_row() {
    let (mut ui, _) = showing(Item::default());
    ui.enter("price", "-1");
    assert!(ui.reads("does not fit `u64`"));
    ui.enter("price", "1");
    assert!(!ui.reads("does not fit"));
}

#[test]
fn search_folding_and_tooltips() {
    let (mut ui, _) =
        showing(Item { effects: vec![InstancedStruct::new(Heal::default())], ..Item::default() });
    assert!(!ui.sees("grip[1]"));
    ui.click("Advanced");
    assert!(ui.sees("grip[1]"));
    ui.click("Use");
    assert!(!ui.sees("heroes"));

    ui.get_by_label("Title").hover();
    ui.run_steps(20);
    assert!(ui.reads("The name that the player sees."));

    ui.write("Search properties", "DURA");
    assert!(ui.sees("effects[0].duration") && !ui.sees("effects[0].amount") && !ui.sees("title"));
    ui.write("Search properties", "crafting");
    assert!(ui.sees("upgrade") && !ui.sees("price"));
}

#[test]
fn an_instanced_struct_gets_a_type_and_obeys_its_condition() {
    let (mut ui, item) = showing(Item::default());
    ui.click("Add to effects");
    ui.click("effects[0]");
    assert!(ui.get_by_label("Effect").accesskit_node().is_disabled() && !ui.sees("Monster"));
    ui.click("Heal");
    assert!(ui.get_by_label("effects[0].duration").accesskit_node().is_disabled());
    ui.click("effects[0].over_time");
    ui.enter("effects[0].duration", "2.5");

    ui.pick("effects[0]", "Poison");
    ui.pick("effects[0].area", "Circle");
    ui.enter("effects[0].area.radius", "3");
    let poison = ui.state().heap[item].effects[0].get::<Poison>().unwrap();
    assert_eq!((poison.duration, &poison.area), (2.5, &Area::Circle { radius: 3.0 }));
}

#[test]
fn lists_and_maps_have_menus_and_editable_keys() {
    let (mut ui, shop) = showing(Shop { ledger: vec![1, 2, 3], ..Shop::default() });
    ui.pick("Actions for ledger[0]", "Move down");
    ui.pick("Actions for ledger[2]", "Duplicate");
    ui.pick("Actions for ledger[0]", "Remove");
    ui.pick("Actions for ledger[1]", "Insert above");
    assert_eq!(ui.state().heap[shop].ledger, [1, 0, 3, 3]);
    ui.pick("waived_rule", "Minimum Level");
    assert_eq!(ui.state().heap[shop].waived_rule, SubclassOf::of::<LevelRule>());

    let (mut ui, item) = showing(Item::default());
    ui.click("Add to ingredients");
    ui.enter(r#"Key of ingredients["New"]"#, "Moss");
    ui.enter(r#"ingredients["Moss"]"#, "3");
    ui.click("Add to ingredients");
    ui.enter(r#"Key of ingredients["New"]"#, "moss");
    assert!(ui.reads("there already"));
    assert_eq!(format!("{:?}", ui.state().heap[item].ingredients), r#"{"Moss": 3, "New": 1}"#);
}

#[test]
fn several_objects_are_edited_in_one_step() {
    let mut heap = Heap::new();
    let items = [1, 2].map(|price| heap.add(Item { price, ..Item::default() }));
    let mut ui = panel_on(heap, &items);
    assert_eq!(
        (ui.value_of("price"), ui.value_of("weight")),
        ("Multiple values".into(), "1.0 kg".into())
    );
    ui.enter("price", "1");
    ui.click("Add to rules");
    ui.pick("rules[0]", "Stack Limit");
    ui.enter("rules[0].max_stack", "6");
    ui.click("Suggest Price");

    let heap = &ui.state().heap;
    assert_ne!(heap[items[0]].rules, heap[items[1]].rules);
    for item in items {
        assert_eq!(
            (heap.property(item, "rules[0].max_stack").ok(), heap[item].price),
            (Some(&6), 5)
        );
    }
    assert_eq!(
        steps(&ui),
        ["Suggest Price", "Edit Max Stack", "Edit Rules", "Add to Rules", "Edit Price"]
    );

    let shop = ui.state_mut().heap.add(Shop::default());
    ui.state_mut().selection.push(shop.upcast());
    ui.settle();
    assert!(ui.reads("nothing to edit") && !ui.sees("Suggest Price"));
}

#[test]
fn a_program_can_register_a_control() {
    let (mut ui, item) = showing(Item::default());
    ui.state_mut().panel.register_control(|ui, tint: &mut Tint, field| {
        let mut response = ui.button(format!("Blacken {}", field.label()));
        if response.clicked() {
            tint.rgb = [0; 3];
            response.mark_changed();
        }
        response
    });
    ui.settle();
    ui.click("Blacken Tint");
    assert_eq!(
        (ui.state().heap[item].tint.rgb, steps(&ui)),
        ([0; 3], vec!["Edit Tint".to_owned()])
    );
}

#[test]
fn text_from_the_system_clipboard_is_pasted() {
    let (mut ui, item) = showing(Item::default());
    ui.get_by_label("Ingredients").hover();
    ui.settle();
    ui.event(Event::Paste(r#"(("Moss",2))"#.into()));
    ui.settle();
    assert_eq!(ui.copy("Actions for ingredients"), r#"(("Moss",2))"#);

    // The system answers the menu's request with something newer than that copy.
    ui.click("Actions for price");
    ui.get_by_label("Paste").click();
    ui.step();
    ui.event(Event::Paste("12".into()));
    ui.settle();
    assert_eq!(ui.state().heap[item].price, 12);
}

#[uclass(module = "EditorTests")]
struct Hoard {
    #[uproperty(edit_anywhere)]
    monsters: Vec<Monster>,
    #[uproperty(edit_anywhere)]
    counts: HashMap<u32, u32>,
}

#[test]
fn a_hundred_thousand_elements_cost_only_the_rows_on_screen() {
    let counts = (0..5000).map(|n| (n, n)).collect();
    let (mut ui, hoard) = showing(Hoard { monsters: vec![Monster::default(); 100_000], counts });
    let widgets = |ui: &Harness<'_, Host>| ui.root().children_recursive().count();
    ui.click("Fold monsters");
    ui.click("Fold monsters[2]");
    assert!(ui.sees("monsters[2].health") && widgets(&ui) < 1000, "{}", widgets(&ui));

    ui.get_by_label("Fold counts").scroll_to_me();
    ui.settle();
    ui.click("Fold monsters[99999]");
    ui.get_by_label("Fold counts").scroll_to_me();
    ui.settle();
    ui.enter("monsters[99999].health", "77");
    assert_eq!(ui.state().heap[hoard].monsters[99_999].health, 77);

    ui.click("Fold counts");
    assert!(!ui.sees("counts[4999]") && widgets(&ui) < 1000, "{}", widgets(&ui));
}

#[uclass(module = "EditorTests")]
struct Oddments {
    #[uproperty(edit_anywhere)]
    letter: char,
    #[uproperty(edit_anywhere)]
    pair: (String, Box<i128>),
    #[uproperty(edit_anywhere)]
    packed: InstancedStructContainer,
    #[uproperty(edit_anywhere)]
    watcher: WeakObjectPtr<Oddments>,
    #[uproperty(edit_anywhere)]
    kind: SoftClassPtr<ItemRule>,
    #[uproperty(edit_anywhere, meta(get_options = moods))]
    mood: String,
    #[uproperty(visible_anywhere)]
    age: u8,
    #[uproperty(visible_anywhere)]
    on_touch: MulticastDelegate<(i32,)>,
}

#[uclass]
impl Oddments {
    #[ufunction]
    fn moods(&self) -> Vec<String> {
        vec!["Calm".into(), "Cross".into()]
    }
}

#[uclass]
struct Brand {
    #[uproperty(edit_anywhere)]
    kind: uobject::GameplayTag,
}

#[test]
fn a_gameplay_tag_is_typed_until_tags_are_declared() {
    let (mut ui, it) = showing(Brand::default());
    ui.enter("kind", "Damage.Ice");
    assert_eq!(ui.state().heap[it].kind, "Damage.Ice");
    uobject::GameplayTagList::of_mut(&mut ui.state_mut().heap).declare("Damage.Fire".into(), "");
    ui.settle();
    ui.pick("kind", "Damage.Fire");
    assert_eq!(ui.state().heap[it].kind, "Damage.Fire");
}

#[test]
fn the_rarer_kinds_have_controls_too() {
    let (mut ui, it) = showing(Oddments::default());
    let path = ui.state().heap.path_of(it);
    ui.enter("letter", "é");
    ui.enter("pair[1]", &i128::MIN.to_string());
    ui.pick("Add to packed", "Heal");
    ui.enter("packed[0].amount", "2");
    ui.pick("watcher", &path);
    ui.pick("kind", "Stack Limit");
    ui.pick("mood", "Cross");
    assert!(ui.get_by_label("age").accesskit_node().is_disabled() && ui.reads("0 bindings"));

    let (heap, odd) = (&ui.state().heap, &ui.state().heap[it]);
    assert_eq!(
        (odd.letter, *odd.pair.1, odd.watcher.get(heap), &*odd.mood),
        ('é', i128::MIN, Some(it), "Cross")
    );
    assert_eq!(odd.packed.get::<Heal>(0).unwrap().amount, 2);
    assert_eq!(odd.kind.path(), "/Script/Game.StackLimitRule");
}

#[uclass(module = "EditorTests")]
struct Fragile {
    #[uproperty(edit_anywhere)]
    cracks: u8,
}

#[uclass]
impl Fragile {
    #[ufunction(call_in_editor)]
    fn shake(&mut self) {
        self.cracks += 1;
        panic!("it broke");
    }
}

#[test]
fn a_button_that_panics_is_taken_back_and_reported() {
    let (mut ui, it) = showing(Fragile::default());
    ui.click("Shake");
    assert!(ui.reads("it broke") && ui.state().heap[it].cracks == 0);
}

#[test]
fn a_template_and_its_instance_each_get_an_edit_once() {
    let mut heap = Heap::new();
    let template = heap.add(Item::default());
    let items = [template, heap.create(NewObject::from_template(template)).unwrap()];
    let mut ui = panel_on(heap, &items);
    ui.click("Add to rules");
    assert_eq!(items.map(|item| ui.state().heap[item].rules.len()), [1, 1]);
}

#[test]
fn looking_at_a_number_that_is_not_finite_leaves_it_alone() {
    for weight in [f32::NAN, f32::INFINITY] {
        let (mut ui, item) = showing(Item { weight, ..Item::default() });
        ui.click("weight");
        ui.press(Modifiers::NONE, Key::Enter);
        assert_eq!(ui.state().heap[item].weight.to_bits(), weight.to_bits());
        assert!(steps(&ui).is_empty());
        ui.enter("weight", "2");
        assert_eq!(ui.state().heap[item].weight, 2.0);
    }
}

#[test]
fn a_float_that_is_too_large_does_not_become_infinite() {
    let (mut ui, item) = showing(Item::default());
    ui.enter("weight", "1e40");
    assert_eq!(ui.state().heap[item].weight, 1.0);
    assert!(ui.reads("does not fit `f32`"));
}

#[test]
fn several_objects_keep_their_other_flags_and_their_text_keys() {
    let mut heap = Heap::new();
    let title = |key, text| Text::localized("Items", key, text);
    let items = [(0b001, "Axe"), (0b100, "Bow")]
        .map(|(heroes, key)| heap.add(Item { heroes, title: title(key, key), ..Item::default() }));
    let mut ui = panel_on(heap, &items);
    ui.enter("title", "Arm");
    ui.pick("heroes", "Ranger");
    let heap = &ui.state().heap;
    assert_eq!(items.map(|it| heap[it].heroes), [0b011, 0b110]);
    assert_eq!(items.map(|it| heap[it].title.clone()), [title("Axe", "Arm"), title("Bow", "Arm")]);
    assert_eq!(steps(&ui).len(), 2);
}

#[test]
fn half_typed_text_is_stored_when_its_row_scrolls_away() {
    let (mut ui, shop) = showing(Shop { ledger: vec![0; 1000], ..Shop::default() });
    ui.click("Fold ledger");
    ui.write("ledger[0]", "7");
    ui.event(Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, -5000.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    ui.settle();
    assert!(!ui.sees("ledger[0]"));
    assert_eq!(ui.state().heap[shop].ledger[0], 7);
}

#[test]
fn text_that_is_no_number_is_not_dropped_in_silence() {
    let mut heap = Heap::new();
    let items = [1.0, 2.0].map(|weight| heap.add(Item { weight, ..Item::default() }));
    let mut ui = panel_on(heap, &items);
    ui.click("weight");
    ui.press(Modifiers::NONE, Key::Enter);
    assert!(!ui.reads("cannot read"));
    ui.enter("weight", "1,5");
    assert!(ui.reads("cannot read `1,5`") && steps(&ui).is_empty());
}

#[test]
fn an_arrow_key_steps_an_integer_by_one() {
    let (mut ui, item) = showing(Item { price: 5, ..Item::default() });
    ui.click("price");
    ui.press(Modifiers::NONE, Key::ArrowUp);
    assert_eq!(ui.state().heap[item].price, 6);
}

#[uclass(module = "EditorTests")]
struct Extremes {
    #[uproperty(edit_anywhere)]
    signed: i128,
    #[uproperty(edit_anywhere)]
    unsigned: u128,
    #[uproperty(edit_anywhere)]
    long: i64,
}

#[test]
fn the_extremes_of_a_type_are_stored_and_the_next_numbers_refused() {
    let (mut ui, it) = showing(Extremes::default());
    for (name, beyond) in [
        ("signed", "-170141183460469231731687303715884105729"),
        ("signed", "170141183460469231731687303715884105728"),
        ("unsigned", "340282366920938463463374607431768211456"),
        ("long", "-9223372036854775809.0"),
    ] {
        ui.enter(name, beyond);
        assert!(steps(&ui).is_empty() && ui.reads("does not fit"), "{beyond}");
    }
    ui.enter("signed", &i128::MIN.to_string());
    ui.enter("unsigned", &u128::MAX.to_string());
    ui.enter("long", "9007199254740993.0");
    let it = &ui.state().heap[it];
    assert_eq!((it.signed, it.unsigned, it.long), (i128::MIN, u128::MAX, 9_007_199_254_740_993));
}
