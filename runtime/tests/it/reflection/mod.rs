//! Descriptions, views, paths, conversion, copying and comparison.

mod columns;
mod conversion;
mod instanced;
mod metadata;
mod paths;
mod soundness;
mod values;
mod visiting;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use uobject::prelude::*;

#[uenum(module = "Reflection")]
#[derive(Debug, PartialEq)]
pub enum Outline {
    Point,
    Circle { radius: f32 },
    Label(String, u8),
}

#[ustruct(module = "Reflection")]
#[derive(Debug, PartialEq)]
pub struct Aura {
    #[uproperty(default = 1.5)]
    pub seconds: f32,
}

#[ustruct(module = "Reflection", extends = Aura)]
#[derive(Debug, PartialEq)]
pub struct Scorch {
    #[uproperty]
    pub damage: i32,
    #[uproperty]
    pub words: String,
    #[uproperty]
    pub source: ObjectPtr<Object>,
}

#[ustruct(module = "Reflection", extends = Aura)]
pub struct Mend {
    #[uproperty]
    pub amount: u8,
}

/// One property of every kind.
#[uclass(module = "Reflection")]
pub struct Sampler {
    #[uproperty]
    pub alive: bool,
    #[uproperty]
    pub letter: char,
    #[uproperty(renamed_from = "stack_size")]
    pub max_stack: u8,
    #[uproperty]
    pub huge: i128,
    #[uproperty]
    pub ratio: f32,
    #[uproperty]
    pub title: String,
    #[uproperty]
    pub tag: Name,
    #[uproperty]
    pub caption: Text,
    #[uproperty]
    pub maybe: Option<Box<Aura>>,
    #[uproperty]
    pub grid: [[u16; 2]; 3],
    #[uproperty]
    pub pair: (u8, String),
    #[uproperty]
    pub auras: Vec<Aura>,
    #[uproperty]
    pub queue: VecDeque<String>,
    #[uproperty]
    pub prices: HashMap<String, u32>,
    #[uproperty]
    pub levels: BTreeMap<i32, Vec<Name>>,
    #[uproperty]
    pub seen: HashSet<u8>,
    #[uproperty]
    pub sorted: BTreeSet<Name>,
    #[uproperty]
    pub outline: Outline,
    #[uproperty]
    pub effect: InstancedStruct<Aura>,
    #[uproperty]
    pub packed: InstancedStructContainer,
    #[uproperty]
    pub next: ObjectPtr<Sampler>,
    #[uproperty]
    pub watched: WeakObjectPtr<Object>,
    #[uproperty]
    pub later: SoftObjectPtr<Sampler>,
    #[uproperty]
    pub kind: SubclassOf<Sampler>,
    pub scratch: u32,
}

fn scorch(damage: i32) -> Scorch {
    Scorch { damage, words: "hot".into(), ..Scorch::default() }
}

fn sampler() -> Sampler {
    let mut queue = VecDeque::with_capacity(4);
    queue.extend(["b".to_owned(), "c".to_owned()]);
    // Wraps the ring.
    queue.push_front("a".to_owned());
    Sampler {
        alive: true,
        letter: 'é',
        max_stack: 7,
        huge: i128::MIN,
        ratio: f32::NAN,
        title: "Title".into(),
        tag: "Tag".into(),
        caption: Text::localized("Game", "key", "Caption"),
        maybe: Some(Box::new(Aura { seconds: 4.0 })),
        grid: [[1, 2], [3, 4], [5, 6]],
        pair: (8, "eight".into()),
        auras: vec![Aura { seconds: 1.0 }, Aura { seconds: 2.0 }],
        queue,
        prices: [("potion".into(), 5), ("a \"b\"].c".into(), 6), ("007".into(), 7)].into(),
        levels: [(-1, vec!["low".into()]), (2, vec!["high".into()])].into(),
        seen: [1, 2, 3].into(),
        sorted: ["b".into(), "A".into()].into(),
        outline: Outline::Circle { radius: 2.0 },
        effect: InstancedStruct::new(scorch(3)),
        packed: [InstancedStruct::untyped(Mend::default()), InstancedStruct::untyped(scorch(9))]
            .into_iter()
            .collect(),
        later: SoftObjectPtr::new("/Game/Later.Later"),
        kind: SubclassOf::of::<Sampler>(),
        scratch: 99,
        ..Sampler::default()
    }
}
