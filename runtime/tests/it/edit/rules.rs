//! Access, clamps and filters.

use std::collections::BTreeMap;

use uobject::edit::ChangeCause;
use uobject::prelude::*;

use super::types::*;

#[uclass(module = "Edit")]
struct EdAccess {
    #[uproperty(edit_defaults_only)]
    defaults: i32,
    #[uproperty(edit_instance_only)]
    instance: i32,
    #[uproperty(visible_anywhere)]
    shown: EdStats,
    #[uproperty]
    hidden: i32,
    #[uproperty(visible_anywhere, default_subobject = EdLimit)]
    part: ObjectPtr<EdLimit>,
}

#[test]
fn specifiers_tell_defaults_from_instances() {
    let mut heap = Heap::new();
    let (instance, defaults) = (heap.add(EdAccess::default()), heap.default_object::<EdAccess>());
    let template = heap.create(NewObject::<EdAccess>::new().as_template()).unwrap();

    heap.edit_property(instance, "instance", 1).unwrap();
    refused(heap.edit_property(instance, "defaults", 1), "`edit_defaults_only`");
    for object in [defaults, template] {
        heap.edit_property(object, "defaults", 2).unwrap();
        refused(heap.edit_property(object, "instance", 2), "`edit_instance_only`");
    }
    refused(heap.edit_property(instance, "shown.attack", 1), "`shown` is not editable");
    refused(heap.edit_property(instance, "hidden", 1), "`hidden` is not editable");
    assert_eq!((heap[instance].instance, heap[instance].hidden), (1, 0));
}

#[test]
fn a_visible_subobject_is_fixed_but_its_properties_are_not() {
    let mut heap = Heap::new();
    let owner = heap.add(EdAccess::default());
    refused(heap.edit(owner, "part", Edit::Clear), "not editable");
    heap.edit_property(owner, "part.amount", 4).unwrap();
    assert_eq!(heap[heap[owner].part].amount, 4);
}

#[uclass(module = "Edit")]
struct EdClamped {
    #[uproperty(edit_anywhere, meta(clamp_min = 2, clamp_max = 100))]
    byte: u8,
    #[uproperty(edit_anywhere, meta(clamp_min = -0.5, clamp_max = 0.3, multiple = 0.1))]
    tenths: f64,
    #[uproperty(edit_anywhere, meta(clamp_max = 18, multiple = 5))]
    fives: i32,
    #[uproperty(edit_anywhere, meta(clamp_max = 9_007_199_254_740_993))]
    huge: u64,
    #[uproperty(edit_anywhere, meta(clamp_min = 1, clamp_max = 3))]
    list: Vec<i32>,
    #[uproperty(edit_anywhere, meta(array_clamp = list))]
    index: i32,
    #[uproperty(edit_anywhere, meta(max_length = 3))]
    code: String,
}

#[test]
fn numbers_are_clamped_before_they_are_converted() {
    let mut heap = Heap::new();
    let it = heap.add(EdClamped::default());
    for (given, stored) in [(5000, 100), (-3, 2), (40, 40)] {
        heap.edit_property(it, "byte", given).unwrap();
        assert_eq!(heap[it].byte, stored);
    }
    for (given, stored) in [(0.14, 0.1), (9.0, 0.3), (-9.0, -0.5)] {
        heap.edit_property(it, "tenths", given).unwrap();
        assert_eq!(heap[it].tenths, stored);
    }
    for (given, stored) in [(7, 5), (8, 10), (100, 15), (-4, -5)] {
        heap.edit_property(it, "fives", given).unwrap();
        assert_eq!(heap[it].fives, stored);
    }
    heap.edit_property(it, "huge", u64::MAX).unwrap();
    assert_eq!(heap[it].huge, 9_007_199_254_740_993);
    refused(heap.edit_property(it, "tenths", f64::NAN), "NaN");
    refused(heap.edit_property(it, "byte", 2.5), "whole number");
}

#[test]
fn clamps_reach_elements_and_indices() {
    let mut heap = Heap::new();
    let it = heap.add(EdClamped::default());
    heap.edit_property(it, "list", vec![-5, 2, 9]).unwrap();
    heap.edit(it, "list", Edit::Add).unwrap();
    assert_eq!(heap[it].list, [1, 2, 3, 1]);
    heap.edit_property(it, "index", 10).unwrap();
    assert_eq!(heap[it].index, 3);

    heap.edit_property(it, "code", "äöü").unwrap();
    refused(heap.edit_property(it, "code", "four"), "at most 3 characters");
}

#[test]
fn a_whole_struct_cannot_get_round_the_rules_of_its_fields() {
    let (mut heap, item) = item();
    heap.edit_property(item, "stats", EdStats { attack: 70, ..EdStats::default() }).unwrap();
    assert_eq!(heap[item].stats.attack, 50);
    let forged = EdStats { rating: 5, defence: 1, ..EdStats::default() };
    let error = heap.edit_property(item, "stats", forged).unwrap_err();
    assert_eq!(error.property_path(), Some("stats.rating"));
    assert_eq!(heap[item].stats.defence, 0);
}

#[uclass(module = "Edit")]
struct EdGuarded {
    #[uproperty(edit_anywhere, edit_fixed_size, default = vec![1, 2])]
    pair: Vec<i32>,
    #[uproperty(edit_anywhere, default = vec![1, 2], meta(edit_fixed_order))]
    queue: Vec<i32>,
    #[uproperty(edit_anywhere, default = BTreeMap::from([(1, 1)]), meta(read_only_keys))]
    slots: BTreeMap<u8, i32>,
    #[uproperty(edit_anywhere, no_clear)]
    needed: ObjectPtr<EdItem>,
    #[uproperty(edit_anywhere, meta(allowed_classes(EdItem), disallowed_classes(EdRelic)))]
    loot: ObjectPtr<Object>,
    #[uproperty(edit_anywhere, meta(allowed_classes(EdItem), exact_class))]
    plain: SoftObjectPtr<Object>,
    #[uproperty(edit_anywhere, meta(meta_class = EdRule))]
    kind: SubclassOf<Object>,
    #[uproperty(edit_anywhere, meta(allow_abstract))]
    family: SubclassOf<EdRule>,
    #[uproperty(edit_anywhere, meta(base_struct = EdEffect))]
    effect: InstancedStruct,
    #[uproperty(edit_anywhere, meta(must_implement(EdSharp)))]
    blade: SubclassOf<Object>,
}

#[uinterface(module = "Edit")]
trait EdSharp {}

#[uclass]
impl EdSharp for EdWeapon {}

#[test]
fn fixed_containers_keep_their_shape() {
    let mut heap = Heap::new();
    let it = heap.add(EdGuarded::default());
    for (path, edit) in [
        ("pair", Edit::Add),
        ("pair", Edit::Clear),
        ("pair", Edit::Set(vec![1].into())),
        ("pair[0]", Edit::Remove),
        ("pair[0]", Edit::Duplicate),
    ] {
        refused(heap.edit(it, path, edit), "`edit_fixed_size`");
    }
    heap.edit_property(it, "pair[0]", 9).unwrap();
    heap.edit(it, "pair[0]", Edit::MoveTo(1)).unwrap();
    assert_eq!(heap[it].pair, [2, 9]);

    refused(heap.edit(it, "queue[0]", Edit::MoveTo(1)), "order");
    refused(heap.edit(it, "slots[1]", Edit::SetKey(2.into())), "`read_only_keys`");
    refused(heap.edit_property(it, "slots", BTreeMap::from([(2, 1)])), "`read_only_keys`");
    heap.edit_property(it, "slots[1]", 3).unwrap();
}

#[test]
fn no_clear_refuses_every_way_to_null() {
    let (mut heap, item) = item();
    let it = heap.add(EdGuarded::default());
    heap.edit_property(it, "needed", item).unwrap();
    for edit in [Edit::Clear, Edit::Reset, Edit::Set(ObjectPtr::<EdItem>::null().into())] {
        refused(heap.edit(it, "needed", edit), "`no_clear`");
    }
    assert_eq!(heap[it].needed, item);
}

#[test]
fn filters_bind_edits_and_pickers_alike() {
    let (mut heap, item) = item();
    let it = heap.add(EdGuarded::default());
    let (weapon, relic) = (heap.add(EdWeapon::default()), heap.add(EdRelic::default()));

    heap.edit_property(it, "loot", weapon).unwrap();
    refused(heap.edit_property(it, "loot", relic), "`disallowed_classes`");
    refused(heap.edit_property(it, "loot", it), "`allowed_classes`");
    assert_eq!(
        heap.field(it, "loot").unwrap().object_choices(&heap),
        [item.upcast(), weapon.upcast()]
    );
    heap.edit_property(it, "plain", item).unwrap();
    refused(heap.edit_property(it, "plain", weapon), "`allowed_classes`");

    heap.edit_property(it, "kind", EdLimit::class()).unwrap();
    refused(heap.edit_property(it, "kind", EdItem::class()), "is not a `EdRule`");
    refused(heap.edit_property(it, "kind", EdRule::class()), "abstract");
    heap.edit_property(it, "family", EdRule::class()).unwrap();
    refused(heap.edit_property(it, "blade", EdItem::class()), "does not implement");
    assert_eq!(heap.field(it, "blade").unwrap().class_choices(), [EdWeapon::class()]);

    refused(
        heap.edit(it, "effect", Edit::SetStruct(EdStats::static_struct())),
        "is not a `EdEffect`",
    );
    refused(heap.edit_property(it, "effect", EdStats::default()), "is not a `EdEffect`");
    assert_eq!(heap.field(it, "effect").unwrap().struct_choices().len(), 3);
}

#[test]
fn owners_hear_of_an_edit_in_an_inline_object() {
    let (mut heap, item) = item();
    add_rule::<EdLimit>(&mut heap, item);
    heap[item].heard.clear();
    heap.edit_property(item, "Rules[0].Amount", 3).unwrap();
    assert!(heap.edit_property(item, "price", "many").is_err());
    heap.undo();
    let heard =
        [("rules[0].amount".to_owned(), ChangeCause::Edit), (String::new(), ChangeCause::Undo)];
    assert_eq!(heap[item].heard, heard);
}

#[test]
fn an_error_names_the_object_and_the_path() {
    let (mut heap, item) = item();
    let error = heap.edit_property(item, "stats.atack", 1).unwrap_err();
    assert_eq!(error.object(), Some(&*heap.path_of(item)));
    assert_eq!(error.property_path(), Some("stats.atack"));
    assert!(error.message().contains("attack"), "{error}");
    heap.mark_as_garbage(item);
    assert_eq!(
        heap.edit_property(item, "price", 1).unwrap_err().kind(),
        uobject::ErrorKind::InvalidHandle
    );
}

/// A foreign type whose adapter accepts only even numbers.
#[derive(Clone, Debug, Default, PartialEq)]
struct Even(u32);

struct EvenAsText;

impl Adapter<Even> for EvenAsText {
    type Repr = String;

    fn to_repr(value: &Even) -> String {
        value.0.to_string()
    }

    fn from_repr(repr: String) -> uobject::Result<Even> {
        let number = repr.parse().ok().filter(|number| number % 2 == 0);
        number.map(Even).ok_or_else(|| uobject::Error::other("not even"))
    }

    fn default_value() -> Even {
        Even(0)
    }
}

#[uclass(module = "Edit")]
struct EdForeign {
    #[uproperty(edit_anywhere, with = EvenAsText)]
    id: Even,
}

#[test]
fn a_foreign_value_is_edited_through_its_stand_in() {
    let mut heap = Heap::new();
    let it = heap.add(EdForeign::default());
    heap.edit_property(it, "id", "4").unwrap();
    let text = heap.field(it, "id").unwrap().content(&heap).unwrap();
    refused(text.edit(&mut heap, Edit::Set("5".into())), "not even");
    text.edit(&mut heap, Edit::Set("6".into())).unwrap();
    assert_eq!(heap[it].id, Even(6));
    heap.undo();
    assert_eq!(heap[it].id, Even(4));
}
