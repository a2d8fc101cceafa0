//! The classes that the cases use, and heaps that are full of them.

use std::collections::HashMap;

use uobject::Result;
use uobject::prelude::*;

#[uclass(default_to_instanced, edit_inline_new)]
pub struct Rule {
    #[uproperty(edit_anywhere)]
    pub strength: i32,
    #[uproperty(edit_anywhere)]
    pub item: WeakObjectPtr<Item>,
    #[uproperty(edit_anywhere)]
    pub fallback: WeakObjectPtr<Rule>,
}

#[uclass(extends = DataAsset)]
pub struct Item {
    #[uproperty(edit_anywhere)]
    pub power: i32,
    #[uproperty(edit_anywhere)]
    pub levels: Vec<i32>,
    #[uproperty(edit_anywhere)]
    pub stock: HashMap<Name, i32>,
    #[uproperty(edit_anywhere)]
    pub rules: Vec<ObjectPtr<Rule>>,
    #[uproperty(edit_anywhere)]
    pub others: Vec<ObjectPtr<Item>>,
    #[uproperty(edit_anywhere)]
    pub hint: SoftObjectPtr<Item>,
    #[uproperty(edit_anywhere)]
    pub rows: DataTable<Row>,
    #[uproperty]
    pub on_used: MulticastDelegate<(i32,)>,
}

#[uclass]
impl Item {
    #[ufunction(exec)]
    pub fn charge(&mut self, by: i32) {
        self.power += by;
    }
}

#[uclass]
pub struct Group {
    #[uproperty]
    pub members: Vec<ObjectPtr<Item>>,
}

#[uclass]
impl ObjectHooks for Group {
    fn can_be_cluster_root(&self) -> bool {
        true
    }
}

#[ustruct]
pub struct Row {
    #[uproperty]
    pub weight: i32,
}

#[uclass(extends = Actor, blueprintable)]
pub struct Pawn {
    #[uproperty]
    pub leader: ObjectPtr<Pawn>,
}

#[uclass(config = Game, module = "Growth")]
pub struct Settings {
    #[uproperty(config)]
    pub volume: i32,
    #[uproperty(config)]
    pub maps: Vec<Name>,
}

/// A heap with `count` items, all listed by the first result, which is rooted.
pub fn items(count: usize) -> (Heap, ObjectPtr<Item>, Vec<ObjectPtr<Item>>) {
    let mut heap = Heap::new();
    let all: Vec<_> = (0..count).map(|_| heap.add(Item::default())).collect();
    let root = heap.add(Item { others: all.clone(), ..Item::default() });
    heap.add_to_root(root);
    (heap, root, all)
}

/// A heap with a package of `count` assets, named `Item0` and so on.
pub fn assets(count: usize) -> Result<(Heap, ObjectPtr<Package>, Vec<ObjectPtr<Item>>)> {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Items")?;
    let all = (0..count).map(|at| heap.add_asset(package, format!("Item{at}"), Item::default()));
    let all = all.collect::<Result<_>>()?;
    Ok((heap, package, all))
}

pub fn rows(count: usize) -> DataTable<Row> {
    (0..count).map(|at| (format!("Key{at}"), Row { weight: at as i32 })).collect()
}

/// A heap with one item, each of whose containers has `count` elements.
pub fn large_item(count: usize) -> (Heap, ObjectPtr<Item>) {
    let mut heap = Heap::new();
    let item = heap.add(Item {
        levels: (0..count as i32).collect(),
        stock: (0..count).map(|at| (format!("Key{at}").into(), at as i32)).collect(),
        rows: rows(count),
        ..Item::default()
    });
    heap[item].rules = (0..count)
        .map(|_| heap.add_in(item, Rule { item: item.into(), ..Rule::default() }))
        .collect();
    heap.add_to_root(item);
    (heap, item)
}

/// A heap with a world of `count` actors, each of which refers to the one before.
pub fn world(count: usize) -> Result<(Heap, ObjectPtr<World>, Vec<ObjectPtr<Pawn>>)> {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    heap.add_to_root(world);
    let mut pawns = Vec::new();
    for _ in 0..count {
        let pawn = world.spawn_actor::<Pawn>(&mut heap)?;
        heap[pawn].leader = pawns.last().copied().unwrap_or_default();
        pawns.push(pawn);
    }
    Ok((heap, world, pawns))
}
