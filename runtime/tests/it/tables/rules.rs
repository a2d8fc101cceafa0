//! What a checked edit refuses or clamps is a fault at its cell.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

#[uclass(module = "Tables", abstract, extends = DataAsset)]
struct TbArt {}

#[uclass(module = "Tables", extends = TbArt)]
struct TbIcon {}

#[uclass(module = "Tables", extends = TbArt)]
struct TbSound {}

#[uinterface(module = "Tables")]
trait TbUsable {}

#[ustruct(module = "Tables")]
struct TbEffect {}

#[ustruct(module = "Tables", extends = TbEffect)]
struct TbHeal {
    #[uproperty(meta(clamp_max = 50))]
    amount: u8,
    #[uproperty(edit_fixed_size, default = vec![0, 0])]
    pulses: Vec<u8>,
}

#[uenum(module = "Tables")]
enum TbCost {
    Free,
    Gold {
        #[uproperty(meta(clamp_min = 1))]
        coins: i32,
    },
}

#[ustruct(module = "Tables")]
struct TbRuled {
    #[uproperty(meta(clamp_min = 1, clamp_max = 99))]
    stack: i32,
    #[uproperty(meta(multiple = 5))]
    price: Option<u32>,
    #[uproperty(meta(multiple = 0.1, clamp_max = 0.7))]
    chance: f32,
    #[uproperty(meta(multiple = 0.1))]
    share: f64,
    #[uproperty(meta(array_clamp = levels))]
    level: i32,
    #[uproperty(default = vec![1, 1], meta(clamp_min = 1))]
    levels: Vec<i32>,
    #[uproperty(meta(clamp_min = 1))]
    tiers: BTreeSet<i32>,
    #[uproperty(meta(max_length = 3))]
    labels: BTreeMap<i32, String>,
    #[uproperty(default = [(1, 0)].into(), meta(read_only_keys))]
    slots: BTreeMap<i32, i32>,
    #[uproperty(no_clear)]
    icon: SoftObjectPtr<TbIcon>,
    #[uproperty(meta(allowed_classes(TbIcon)))]
    art: ObjectPtr<TbArt>,
    #[uproperty(meta(disallowed_classes(TbSound)))]
    class: SubclassOf<TbArt>,
    #[uproperty]
    soft_class: SoftClassPtr<TbIcon>,
    #[uproperty(meta(must_implement(TbUsable)))]
    usable: SubclassOf<TbArt>,
    #[uproperty(meta(exclude_base_struct))]
    effect: InstancedStruct<TbEffect>,
    #[uproperty]
    heals: Vec<TbHeal>,
    #[uproperty]
    cost: TbCost,
    #[uproperty(meta(row_type = TbCount))]
    link: RowHandle<TbCount>,
}

#[uclass(module = "Tables")]
struct TbHolder {
    #[uproperty(edit_anywhere)]
    row: TbRuled,
}

fn content() -> Heap {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Art").unwrap();
    heap.add_asset(package, "Icon", TbIcon::default()).unwrap();
    heap.add_asset(package, "Sound", TbSound::default()).unwrap();
    heap.add_asset(package, "Counts", DataTableAsset::new(DataTable::<TbCount>::new())).unwrap();
    heap.add_asset(package, "Heals", DataTableAsset::new(DataTable::<TbHeal>::new())).unwrap();
    heap
}

/// A column, a cell that is accepted, one that is not, the place of the fault and its cause.
const CASES: &[(&str, &str, &str, &str, &str)] = &[
    ("stack", "1", "0", "", "below its `clamp_min` of 1"),
    ("stack", "99", "100", "", "above its `clamp_max` of 99"),
    ("price", "10", "12", "", "`multiple` of 5"),
    ("chance", "0.7", "0.8", "", "`clamp_max`"),
    ("chance", "0.3", "0.35", "", "`multiple`"),
    ("share", "0.3", "0.31", "", "`multiple`"),
    ("level", "1", "2", "", "`array_clamp`"),
    ("levels", "(1,2,3)", "(1,-2)", "[1]", "`clamp_min`"),
    ("tiers", "(1,2)", "(-1,2)", "[0]", "`clamp_min`"),
    ("labels", "((7,abc))", "((7,abcd))", "[7]", "`max_length`"),
    ("slots", "((1,5))", "((2,5))", "", "`read_only_keys`"),
    ("icon", "/Game/Art.Icon", "/Game/Art.Sound", "", "`TbSound`"),
    ("icon", "/Game/Later.Icon", "a sword", "", "not a path"),
    ("icon", "/Game/Art.Icon", "None", "", "`no_clear`"),
    ("icon", "/Game/Art.Icon", "", "", "`no_clear`"),
    ("art", "/Game/Art.Icon", "/Game/Art.Sound", "", "`allowed_classes`"),
    ("class", "TbIcon", "TbSound", "", "`disallowed_classes`"),
    ("class", "None", "TbArt", "", "abstract"),
    ("soft_class", "/Script/Tables.TbIcon", "/Script/Tables.TbSound", "", "`TbSound`"),
    ("soft_class", "/Game/Later.Later_C", "an icon", "", "not a path"),
    ("usable", "None", "TbIcon", "", "`TbUsable`"),
    ("effect", "TbHeal(Amount=50)", "TbEffect()", "", "`exclude_base_struct`"),
    ("effect", "None", "TbHeal(Amount=51)", ".amount", "`clamp_max`"),
    ("heals", "((Pulses=(1,2)))", "((),(Pulses=(1)))", "[1].pulses", "`edit_fixed_size`"),
    ("cost", "Gold(Coins=1)", "Gold(Coins=-1)", ".coins", "`clamp_min`"),
    ("link", "(DataTable=/Game/Art.Counts)", "(DataTable=/Game/Art.Heals)", ".data_table", "rows"),
];

#[test]
fn a_value_that_breaks_a_rule_is_a_fault_at_its_cell() {
    let mut heap = content();
    for &(column, good, bad, inside, cause) in CASES {
        let csv = |cell| format!("---,{column}\nA,\"{good}\"\nB,\"{cell}\"\n");
        let json = |cell| {
            format!(
                "[{{\"Name\":\"A\",\"{column}\":\"{good}\"}},\n\n{{\"Name\":\"B\",\"{column}\":\"{cell}\"}}]"
            )
        };
        for (good, bad) in [(csv(good), csv(bad)), (json(good), json(bad))] {
            let mut import = |file: &str| {
                heap.import_table::<TbRuled>(file.as_bytes(), &TableOptions::new()).map(drop)
            };
            import(&good).unwrap();
            let error = import(&bad).expect_err(&bad);
            let [fault] = error.faults() else { panic!("{error}") };
            assert_eq!(fault.property_path(), Some(&*format!("[B].{column}{inside}")));
            assert_says(fault, &["line 3", cause]);
        }
    }
}

#[test]
fn an_export_that_breaks_a_rule_can_be_imported_as_it_is() {
    #[ustruct]
    struct TbUnclamped {
        #[uproperty(meta(clamp_min = 1))]
        count: i32,
    }

    let table = DataTable::from_iter([("A", TbUnclamped { count: -5 })]);
    for file in [table.to_csv().unwrap(), table.to_json().unwrap()] {
        let import = |options| DataTable::<TbUnclamped>::import(file.as_bytes(), &options);
        assert!(import(TableOptions::new()).is_err());
        assert_eq!(import(TableOptions::new().ignore_rules()).unwrap().value["A"].count, -5);
    }
}

#[test]
fn an_edit_refuses_or_clamps_the_same_values() {
    let mut heap = content();
    // An edit cannot match the elements of a list, so it has no length to compare with.
    for &(column, _, bad, ..) in CASES.iter().filter(|case| case.0 != "heals") {
        let (holder, path) = (heap.add(TbHolder::default()), format!("row.{column}"));
        let ty = heap.field(holder, &path).unwrap().ty();
        let value = heap.import_text(bad, ty).unwrap().value;
        let is_refused = heap.edit_property(holder, &path, value.clone()).is_err();
        let field = heap.field(holder, &path).unwrap();
        assert!(is_refused || field.value(&heap).unwrap().get() != value.as_ref(), "{bad}");
    }
}

#[test]
fn a_cell_has_one_fault_and_a_default_has_none() {
    let import = |file: &str| DataTable::<TbRuled>::from_csv(file.as_bytes()).map(drop);
    import("---,stack,price\nA,,5\n").unwrap();
    let error = import("---,stack,price\nA,many,7\nB,0,5\n").unwrap_err();
    let places: Vec<_> = error.faults().iter().filter_map(|it| it.property_path()).collect();
    assert_eq!(places, ["[A].stack", "[A].price", "[B].stack"]);
}

#[test]
fn the_result_of_a_migration_obeys_the_rules() {
    #[ustruct(module = "Tables", version = 1, migrate = migrate)]
    #[derive(Debug)]
    struct TbShare {
        #[uproperty(meta(clamp_max = 100))]
        percent: u32,
    }
    fn migrate(row: &mut TbShare, old: &mut OldFields<'_>) -> uobject::Result<()> {
        old.get::<u32>("tenths").map(|tenths| row.percent = tenths * 10)
    }
    let error = DataTable::<TbShare>::from_csv(b"---,$version,Tenths\nA,0,10\nB,0,11").unwrap_err();
    assert_says(error, &["1 place", "line 3", "110 is above"]);
}
