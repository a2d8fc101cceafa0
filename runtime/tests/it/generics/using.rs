//! Instances in the collector, paths, calls and the editor.

use super::*;

fn leaf<T>(value: T) -> Bough<T> {
    Bough { value, children: Vec::new() }
}

/// A coffer with a trinket in each place, worth 1 to 4.
pub fn full_coffer(heap: &mut Heap) -> ObjectPtr<Coffer> {
    let [a, b, c, d] = [1, 2, 3, 4].map(|worth| heap.add(Trinket { worth }));
    let second = leaf(OneOf::Second { value: b, count: 2 });
    let coffer = heap.add(Coffer {
        drops: vec![chance(a)],
        gold: chance(9),
        tree: Bough { value: OneOf::First(1), children: vec![leaf(OneOf::Neither), second] },
        formula: Formula::Applied(Box::new(Application { arguments: vec![Formula::Constant(c)] })),
        extra: InstancedStruct::untyped(Lattice::<_, 1> { cells: [[d]] }),
    });
    heap.add_to_root(coffer);
    coffer
}

pub fn worths(heap: &Heap, coffer: ObjectPtr<Coffer>) -> [i32; 4] {
    let paths = [
        "drops[0].value",
        "tree.children[1].value.value",
        "formula.0.arguments[0].0",
        "extra.cells[0][0]",
    ];
    paths.map(|path| heap[*heap.property::<ObjectPtr<Trinket>>(coffer, path).unwrap()].worth)
}

#[test]
fn references_in_instances_are_traced() {
    let mut heap = Heap::new();
    let coffer = full_coffer(&mut heap);
    heap.collect();
    assert_eq!(worths(&heap, coffer), [1, 2, 3, 4]);
    let dropped = heap[coffer].drops.remove(0).value;
    heap.collect();
    assert!(!heap.is_valid(dropped));
}

#[test]
fn edits_obey_specifiers_and_are_undone() {
    let mut heap = Heap::new();
    let coffer = full_coffer(&mut heap);
    heap.edit_property(coffer, "drops[0].weight", -3.0).unwrap();
    heap.edit_property(coffer, "tree.children[1].value.count", 7).unwrap();
    assert_eq!(heap[coffer].drops[0].weight, 0.0);
    assert!(matches!(heap[coffer].tree.children[1].value, OneOf::Second { count: 7, .. }));
    assert!(heap.undo() && heap.undo());
    assert_eq!(heap[coffer].drops[0].weight, 0.5);
    assert!(matches!(heap[coffer].tree.children[1].value, OneOf::Second { count: 2, .. }));

    heap[coffer].gold.value = 0;
    assert!(heap.edit_property(coffer, "tree.children[1].value.count", 7).is_err());
}

#[test]
fn a_details_panel_shows_fields_and_offers_instances() {
    let mut heap = Heap::new();
    let coffer = full_coffer(&mut heap);
    let rows = heap.field(coffer, "gold").unwrap().children(&heap);
    assert!(rows.iter().map(|row| row.label()).eq(["Value", "Weight"]));
    let choices = heap.field(coffer, "extra").unwrap().struct_choices();
    assert!(choices.contains(&Chance::<u32>::static_struct()));
}

#[test]
fn each_field_of_an_instance_is_overridden_alone() {
    let mut heap = Heap::new();
    let base = heap.create(NewObject::<Coffer>::new().as_template()).unwrap();
    let variant = heap.create(NewObject::from_template(base)).unwrap();
    heap.edit_property(variant, "gold.value", 5).unwrap();
    heap.edit_property(base, "gold.weight", 3.0).unwrap();
    assert_eq!(heap.overrides(variant), ["gold.value"]);
    assert_eq!(heap[variant].gold, Chance { value: 5, weight: 3.0 });
}

#[uclass]
impl Coffer {
    #[ufunction(blueprint_callable)]
    fn swap_gold(&mut self, new: Chance<u32>, old: &mut Chance<u32>) -> OneOf<u8, bool> {
        *old = std::mem::replace(&mut self.gold, new);
        OneOf::First(1)
    }
}

#[test]
fn instances_are_arguments_outputs_and_results() {
    let mut heap = Heap::new();
    let (coffer, mut old) = (full_coffer(&mut heap), chance(0_u32));
    let result: OneOf<u8, bool> =
        heap.call(coffer, "swap_gold", (chance(4_u32), &mut old)).unwrap();
    assert_eq!((result, old.value, heap[coffer].gold.value), (OneOf::First(1), 9, 4));
    let error = heap.call::<()>(coffer, "swap_gold", (chance('x'),)).unwrap_err();
    assert!(error.to_string().contains("Chance<u32>"), "{error}");
}
