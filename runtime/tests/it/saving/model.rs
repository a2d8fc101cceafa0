//! Types that hold every kind of value. The golden files and the fuzz targets depend on them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use uobject::prelude::*;

#[uenum(module = "Saving")]
#[derive(Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum SvColor {
    Red,
    Green = 7,
    Blue,
}

#[uenum(module = "Saving")]
#[derive(Debug, PartialEq)]
pub(crate) enum SvShape {
    Empty,
    Circle(f32),
    Segment(i16, String),
    Rectangle { width: u8, height: Option<u8> },
    Group(Vec<SvShape>),
}

#[ustruct(module = "Saving")]
#[derive(Debug)]
pub(crate) struct SvEffect {
    #[uproperty(default = 1.0)]
    pub strength: f32,
}

#[ustruct(module = "Saving", extends = SvEffect, version = 2)]
#[derive(Debug)]
pub(crate) struct SvBurn {
    #[uproperty]
    pub seconds: u32,
}

#[ustruct(module = "Saving", extends = SvEffect)]
#[derive(Debug)]
pub(crate) struct SvHeal {
    #[uproperty]
    pub then: InstancedStruct<SvEffect>,
}

#[ustruct(module = "Saving")]
#[derive(Debug)]
pub(crate) struct SvNothing {}

#[ustruct(module = "Saving")]
pub(crate) struct SvEverything {
    #[uproperty]
    pub flag: bool,
    #[uproperty]
    pub letter: char,
    #[uproperty]
    pub unsigned: (u8, u16, u32, u64, u128, usize),
    #[uproperty]
    pub signed: (i8, i16, i32, i64, i128, isize),
    #[uproperty]
    pub singles: Vec<f32>,
    #[uproperty]
    pub doubles: VecDeque<f64>,
    #[uproperty]
    pub string: String,
    #[uproperty]
    pub name: Name,
    #[uproperty]
    pub texts: Vec<Text>,
    #[uproperty]
    pub maybe: Option<Option<Option<i32>>>,
    #[uproperty]
    pub boxed: Option<Box<SvEverything>>,
    #[uproperty]
    pub grid: [[u16; 2]; 2],
    #[uproperty]
    pub no_parts: ([u8; 0], Vec<SvNothing>),
    #[uproperty]
    pub bytes: Vec<u8>,
    #[uproperty]
    pub words: HashSet<String>,
    #[uproperty]
    pub sorted: BTreeSet<i64>,
    #[uproperty]
    pub by_string: HashMap<String, i32>,
    #[uproperty]
    pub by_number: HashMap<i128, bool>,
    #[uproperty]
    pub by_color: BTreeMap<SvColor, Name>,
    #[uproperty]
    pub by_pair: HashMap<(u8, bool), Vec<String>>,
    #[uproperty]
    pub shapes: Vec<SvShape>,
    #[uproperty]
    pub effects: Vec<InstancedStruct<SvEffect>>,
    #[uproperty]
    pub packed: InstancedStructContainer,
    #[uproperty]
    pub soft: Option<SoftObjectPtr<SvNode>>,
    #[uproperty]
    pub class: SubclassOf<SvNode>,
    #[uproperty]
    pub soft_class: SoftClassPtr<SvNode>,
}

#[uclass(module = "Saving")]
pub(crate) struct SvNode {
    #[uproperty]
    pub value: i32,
    #[uproperty]
    pub next: ObjectPtr<SvNode>,
}

#[uclass(module = "Saving", extends = SvNode)]
pub(crate) struct SvHub {
    #[uproperty]
    pub edges: Vec<ObjectPtr<SvNode>>,
    #[uproperty]
    pub watched: WeakObjectPtr<SvNode>,
    #[uproperty]
    pub members: HashSet<ObjectPtr<SvNode>>,
    #[uproperty]
    pub scores: BTreeMap<ObjectPtr<SvNode>, i32>,
    #[uproperty]
    pub by_name: HashMap<Name, ObjectPtr<SvNode>>,
    #[uproperty]
    pub data: Option<Box<SvEverything>>,
}
