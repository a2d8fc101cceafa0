//! Types that come from other crates, each of which reaches `uobject` in its own way.

use std::process::Command;

use creatures::Creature;
use pawns::Pawn;
use uobject::prelude::*;

#[uclass(extends = Pawn)]
struct Hero {
    #[uproperty]
    title: String,
}

#[uclass]
impl Hero {
    #[ufunction(override)]
    fn describe(&self) -> String {
        format!("{}, {}", self.base.describe_impl(), self.title)
    }
}

#[test]
fn a_hierarchy_spans_three_crates() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let leader = heap.add(Creature::default());
    let hero = heap.add(Hero { title: "hero".into(), ..Hero::default() });
    heap[hero].leader = leader;
    heap.add_to_root(hero);
    heap.collect();
    assert!(heap.is_valid(leader), "an inherited field is traced");

    let bytes = heap.save(hero, Format::Binary)?;
    let loaded: ObjectPtr<Creature> = heap.load(&bytes)?.root;
    assert_eq!(loaded.describe(&heap), "creature of 50, pawn, hero");
    assert_eq!(heap[loaded].leader.describe(&heap), "creature of 10");
    Ok(())
}

#[test]
fn both_editions_declare_the_same_without_a_prelude() {
    for class in [creatures::hygiene::Machine::class(), pawns::hygiene::Machine::class()] {
        let properties: Vec<_> = class.properties().iter().map(Property::name).collect();
        assert_eq!(properties, ["mode", "type", "part", "label"]);
        assert!(class.function("move").is_some() && class.function("gated").is_none());
    }
    assert_eq!(pawns::hygiene::MoreStats::default().span.0, 2);
}

fn output_of(program: &mut Command) -> String {
    let output = program.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn one_line_links_a_crate_that_is_never_mentioned() {
    let registry = output_of(&mut Command::new(env!("CARGO_BIN_EXE_linked")));
    assert!(registry.contains("/Script/weapons.Sword [damage: i32]"), "{registry}");
}

#[test]
fn without_that_line_the_error_suggests_it() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let sword = heap.add(weapons::Sword::default());
    let file = format!("{}/sword.uobj", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&file, heap.save(sword, Format::Binary)?).unwrap();
    let error = output_of(Command::new(env!("CARGO_BIN_EXE_unlinked")).arg(file));
    assert!(error.contains("Sword") && error.contains("use weapons as _;"), "{error}");
    Ok(())
}
