//! Edits of class defaults and templates reach their instances.

use uobject::edit::ChangeCause;
use uobject::prelude::*;

use super::types::*;

#[test]
fn a_class_default_reaches_those_that_had_the_old_value() {
    let (mut heap, plain) = item();
    let custom = heap.add(EdItem { price: 6, ..EdItem::default() });
    let (weapon, relic) = (heap.add(EdWeapon::default()), heap.add(EdRelic::default()));
    heap[relic].price = 5;
    let prices = |heap: &Heap| {
        [heap[plain].price, heap[custom].price, heap[weapon].price, heap[relic].price]
    };

    let defaults = heap.default_object::<EdItem>();
    heap.edit_property(defaults, "price", 20).unwrap();
    // A relic's default is its own, so its 5 is a choice.
    assert_eq!(prices(&heap), [20, 6, 20, 5]);
    assert_eq!(heap[plain].heard, [("price".to_owned(), ChangeCause::Propagation)]);
    assert!(heap[custom].heard.is_empty());
    let later = heap.new_object::<EdWeapon>(heap.transient());
    assert_eq!(heap[later].price, 20);

    heap.undo();
    assert_eq!(prices(&heap), [5, 6, 5, 5]);
    assert!(heap.is_valid(defaults));
}

#[test]
fn a_struct_is_followed_field_by_field_down_a_chain_of_templates() {
    let (mut heap, top) = item();
    let middle = heap.create(NewObject::from_template(top)).unwrap();
    let bottom = heap.create(NewObject::from_template(middle)).unwrap();
    heap.edit_property(middle, "stats.defence", 1).unwrap();
    heap.edit_property(top, "stats", EdStats { attack: 30, defence: 9, ..EdStats::default() })
        .unwrap();
    for object in [middle, bottom] {
        assert_eq!((heap[object].stats.attack, heap[object].stats.defence), (30, 1));
    }
    heap.edit(middle, "stats.defence", Edit::Reset).unwrap();
    assert_eq!(heap[bottom].stats.defence, 9);
}

#[test]
fn instances_get_inline_objects_of_their_own() {
    let (mut heap, template) = item();
    add_rule::<EdLimit>(&mut heap, template);
    let [follower, rebel] =
        [(); 2].map(|()| heap.create(NewObject::from_template(template)).unwrap());
    let first = heap[follower].rules[0];
    assert!(!heap.field(follower, "rules").unwrap().is_changed(&mut heap));
    heap.edit_property(rebel, "rules[0].amount", 50).unwrap();

    add_rule::<EdLevel>(&mut heap, template);
    heap.edit_property(template, "rules[0].amount", 2).unwrap();
    heap.edit_property(template, "rules[1].amount", 3).unwrap();
    heap.edit_property(template, "rules[1].item", template).unwrap();
    let amount = |heap: &Heap, of, path| *heap.property::<i32>(of, path).unwrap();
    assert_eq!(
        [amount(&heap, follower, "rules[0].amount"), amount(&heap, follower, "rules[1].amount")],
        [2, 3]
    );
    assert_eq!(heap[follower].rules[0], first);
    assert_eq!(heap.outer(heap[follower].rules[1]), Some(follower.upcast()));
    assert_eq!((heap[rebel].rules.len(), amount(&heap, rebel, "rules[0].amount")), (2, 50));

    heap.edit(rebel, "rules", Edit::Reset).unwrap();
    for (instance, path) in [(follower, "rules[1].item"), (rebel, "rules[1].item")] {
        assert_eq!(
            heap.property::<WeakObjectPtr<EdItem>>(instance, path).unwrap().get(&heap),
            Some(instance)
        );
    }
    assert_ne!(heap[rebel].rules[1], heap[template].rules[1]);
    assert!(!heap.field(rebel, "rules").unwrap().is_changed(&mut heap));
}

#[uclass(module = "Edit")]
struct EdCart {
    #[uproperty(visible_anywhere, default_subobject = EdLimit)]
    load: ObjectPtr<EdLimit>,
}

#[uclass(extends = EdCart, module = "Edit")]
struct EdWagon {}

#[test]
fn an_edit_of_a_default_subobject_reaches_carts_however_they_were_made() {
    let mut heap = Heap::new();
    let added = heap.add(EdCart::default());
    let bytes = heap.save(added, Format::Binary).unwrap();
    let carts = [
        added,
        heap.new_object::<EdCart>(heap.transient()),
        heap.duplicate(added, heap.transient()).unwrap(),
        heap.load::<EdCart>(&bytes).unwrap().root,
        heap.add(EdWagon::default()).upcast(),
    ];
    let (rebel, loose) = (heap.add(EdCart::default()), heap.add(EdLimit::default()));
    heap.edit_property(rebel, "load.amount", 50).unwrap();
    let amount = |heap: &Heap, cart: ObjectPtr<EdCart>| heap[heap[cart].load].amount;

    let defaults = heap.default_object::<EdCart>();
    heap.edit_property(defaults, "load.amount", 9).unwrap();
    assert_eq!(carts.map(|cart| amount(&heap, cart)), [9; 5]);
    assert_eq!((amount(&heap, rebel), heap[loose].amount), (50, 1));
    for cart in carts {
        assert!(!heap.field(cart, "load.amount").unwrap().is_changed(&mut heap));
    }
    let later = heap.new_object::<EdWagon>(heap.transient());
    assert_eq!(amount(&heap, later.upcast()), 9);

    heap.undo();
    assert_eq!(carts.map(|cart| amount(&heap, cart)), [1; 5]);
}

#[test]
fn an_edit_of_a_templates_subobject_reaches_made_and_loaded_instances() {
    let mut heap = Heap::new();
    let template = heap.add(EdCart::default());
    heap.edit_property(template, "load.amount", 4).unwrap();
    let made = heap.create(NewObject::from_template(template)).unwrap();
    let bytes = heap.save_with(made, &SaveOptions::new(Format::Json).template(template)).unwrap();
    let loaded = heap.load_with::<EdCart>(&bytes, &LoadOptions::new().template(template));

    heap.edit_property(template, "load.amount", 5).unwrap();
    for cart in [made, loaded.unwrap().root] {
        assert_eq!(heap[heap[cart].load].amount, 5);
    }
}
