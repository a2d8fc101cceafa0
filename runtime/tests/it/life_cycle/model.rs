//! What the project should hold, in plain values.

use std::collections::BTreeMap;

/// An asset's number, which it keeps through renames and restarts.
pub type AssetId = usize;

/// A part of an asset that changes apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Name,
    Price,
    Attack,
    Defence,
    CoreSize,
    Title,
    Levels,
    Stock,
    Rules,
    Upgrade,
    Hint,
    Bag,
    Template,
    /// The paths that a variant overrides, and the numbers of the rules whose strength it does.
    Overrides,
    /// The numbers of the rules that a variant has removed. The heap does not show these.
    ListEdits,
}

impl Part {
    pub const NUMBERS: [Self; 4] = [Self::Price, Self::Attack, Self::Defence, Self::CoreSize];
    pub const CONTAINERS: [Self; 3] = [Self::Levels, Self::Stock, Self::Rules];
    pub const OTHERS: [Self; 4] = [Self::Title, Self::Upgrade, Self::Hint, Self::Bag];
    pub const LINKS: [Self; 3] = [Self::Template, Self::Overrides, Self::ListEdits];

    pub fn properties() -> impl Iterator<Item = Self> {
        Self::NUMBERS.into_iter().chain(Self::CONTAINERS).chain(Self::OTHERS)
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Name | Self::Template | Self::Overrides | Self::ListEdits => {
                unreachable!("{self:?} is no property")
            }
            Self::Price => "price",
            Self::Attack => "stats.attack",
            Self::Defence => "stats.defence",
            Self::CoreSize => "core.size",
            Self::Title => "title",
            Self::Levels => "levels",
            Self::Stock => "stock",
            Self::Rules => "rules",
            Self::Upgrade => "upgrade",
            Self::Hint => "hint",
            Self::Bag => "bag",
        }
    }

    pub fn default_value(self) -> Vec<Element> {
        match self {
            Self::Title => vec![Element::Text("Untitled".into())],
            _ if Self::NUMBERS.contains(&self) => vec![Element::Number(0)],
            _ => Vec::new(),
        }
    }
}

/// Every part is a list of these. A null reference is an empty one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Element {
    Number(i32),
    Text(String),
    /// An entry of a map, or an inline object with the number that tells it from the others.
    Entry {
        key: i32,
        value: i32,
    },
    Asset(AssetId),
}

impl Element {
    /// An entry stays the same element when its value changes.
    pub fn is_same_element(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Entry { key, .. }, Self::Entry { key: other, .. }) => key == other,
            _ => self == other,
        }
    }
}

pub type Asset = BTreeMap<Part, Vec<Element>>;
pub type Assets = BTreeMap<AssetId, Asset>;

pub fn name_of(asset: &Asset) -> &str {
    match &asset[&Part::Name][..] {
        [Element::Text(name)] => name,
        other => unreachable!("{other:?} is no name"),
    }
}

pub fn path_of(asset: &Asset) -> String {
    format!("/Game/{0}.{0}", name_of(asset))
}

/// One part that differs between two states.
#[derive(Clone, Debug)]
pub struct Change {
    pub asset: AssetId,
    pub part: Part,
    pub old: Vec<Element>,
    pub new: Vec<Element>,
}

/// The changes that lead from `old` to `new`, which have the same assets.
pub fn changes(old: &Assets, new: &Assets) -> Vec<Change> {
    let parts = old.iter().flat_map(|(&asset, parts)| parts.iter().map(move |it| (asset, it)));
    parts
        .filter(|&(asset, (part, old))| *old != new[&asset][part])
        .map(|(asset, (&part, old))| Change {
            asset,
            part,
            old: old.clone(),
            new: new[&asset][&part].clone(),
        })
        .collect()
}

/// A playing actor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    pub number: i32,
    pub ticks: i32,
    pub panics: bool,
    pub follows: Option<i32>,
}

#[derive(Default)]
pub struct Model {
    pub assets: Assets,
    /// What the files hold.
    pub saved: Assets,
    pub undo: Vec<Vec<Change>>,
    pub redo: Vec<Vec<Change>>,
    pub guards: Vec<Guard>,
    pub saved_guards: Option<Vec<Guard>>,
    last_number: i32,
}

impl Model {
    /// A number that is in no list yet, so that an element can be told from every other.
    pub fn fresh_number(&mut self) -> i32 {
        self.last_number += 1;
        self.last_number
    }

    pub fn part_mut(&mut self, asset: AssetId, part: Part) -> &mut Vec<Element> {
        self.assets.get_mut(&asset).unwrap().get_mut(&part).unwrap()
    }
}
