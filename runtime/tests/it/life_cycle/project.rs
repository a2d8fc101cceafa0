//! A heap and its folder beside the model, and the comparison of the two.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use uobject::prelude::*;
use uobject::{Error, Result};

use super::campaign::Campaign;
use super::closures::Closures;
use super::model::{self, Asset, AssetId, Assets, Element, Model, Part};
use super::operation::Operation;
use super::types::{LifeItem, LifeRule};

pub struct Project {
    pub heap: Heap,
    pub world: ObjectPtr<World>,
    pub model: Model,
    pub campaign: Campaign,
    pub closures: Closures,
    pub folder: TempDir,
}

/// A heap with the project's content, and an empty world. No asset is rooted.
pub fn open(folder: &Path) -> Result<(Heap, ObjectPtr<World>)> {
    let mut heap = Heap::new();
    heap.gc_settings_mut().verify = true;
    heap.mount("/Game", folder.join("content"))?;
    let world = heap.add(World::default());
    heap.add_to_root(world);
    Ok((heap, world))
}

pub fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::other(otherwise())) }
}

/// What the heap has for each of `assets`, which are loaded where they have been collected.
pub fn observe(heap: &mut Heap, assets: &Assets) -> Result<Assets> {
    assets.iter().map(|(&id, asset)| Ok((id, observe_one(heap, asset, assets)?))).collect()
}

fn observe_one(heap: &mut Heap, asset: &Asset, assets: &Assets) -> Result<Asset> {
    let own = model::path_of(asset);
    let handle = heap.load_object::<LifeItem>(&own)?;
    let archetype = heap.archetype_of(handle).unwrap();
    let item = &heap[handle];
    let by_path = |path: String| {
        let found = assets.iter().find(|(_, asset)| model::path_of(asset) == path);
        found.map_or(Element::Text(path), |(&id, _)| Element::Asset(id))
    };
    let targets = |all: &[ObjectPtr<LifeItem>]| {
        all.iter().filter(|&&it| heap.is_valid(it)).map(|&it| by_path(heap.path_of(it))).collect()
    };
    for child in item.rules.iter().map(|&rule| ObjectId::from(rule)).chain([item.core.into()]) {
        ensure(heap.outer(child) == Some(handle.upcast()), || format!("{own} shares a child"))?;
    }
    let has_key = item.title.identity() == LifeItem::default().title.identity();
    ensure(has_key, || format!("the title of {own} has lost its key"))?;

    let mut stock: Vec<_> =
        item.stock.iter().map(|(&key, &value)| Element::Entry { key, value }).collect();
    stock.sort();
    let rule = |&it: &ObjectPtr<LifeRule>| Element::Entry {
        key: heap[it].number,
        value: heap[it].strength,
    };
    let hint = (!item.hint.is_null()).then(|| by_path(item.hint.path().to_string()));
    let template = (!heap.is_default_object(archetype)).then(|| by_path(heap.path_of(archetype)));
    let overrides = heap.overrides(handle).into_iter().filter(|path| path != "rules");
    let mut overrides =
        Vec::from_iter(overrides.map(|path| match path.strip_suffix("].strength") {
            Some(rule) => {
                Element::Number(*heap.property(handle, &format!("{rule}].number")).unwrap())
            }
            None => Element::Text(path),
        }));
    overrides.sort();
    Ok(Asset::from([
        (Part::Template, template.into_iter().collect()),
        (Part::Overrides, overrides),
        (Part::ListEdits, asset[&Part::ListEdits].clone()),
        (Part::Name, vec![Element::Text(heap.name_of(handle).to_string())]),
        (Part::Price, vec![Element::Number(item.price)]),
        (Part::Attack, vec![Element::Number(item.stats.attack)]),
        (Part::Defence, vec![Element::Number(item.stats.defence)]),
        (Part::CoreSize, vec![Element::Number(heap[item.core].size)]),
        (Part::Title, vec![Element::Text(item.title.to_string())]),
        (Part::Levels, item.levels.iter().copied().map(Element::Number).collect()),
        (Part::Stock, stock),
        (Part::Rules, item.rules.iter().map(rule).collect()),
        (Part::Upgrade, targets(&[item.upgrade])),
        (Part::Hint, hint.into_iter().collect()),
        (Part::Bag, targets(&item.bag.0)),
    ]))
}

pub fn expect_assets(heap: &mut Heap, expected: &Assets) -> Result<()> {
    let differences = model::changes(expected, &observe(heap, expected)?);
    ensure(differences.is_empty(), || {
        let model::Change { asset, part, old, new } = &differences[0];
        format!("{part:?} of asset {asset} is {new:?}, and should be {old:?}")
    })
}

impl Project {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::create_dir(folder.path().join("content"))?;
        let (heap, world) = open(folder.path())?;
        let (model, campaign, closures) = Default::default();
        Ok(Self { heap, world, model, campaign, closures, folder })
    }

    /// Does the operation to the heap and to the model, and compares them.
    pub fn step(&mut self, operation: Operation) -> Result<()> {
        self.apply(operation)?;
        expect_assets(&mut self.heap, &self.model.assets)?;
        self.expect_campaign()?;
        self.expect_closures(matches!(operation, Operation::Collect))?;
        self.expect_guards()
    }

    fn apply(&mut self, operation: Operation) -> Result<()> {
        match operation {
            Operation::Create { is_long } => self.create(is_long),
            Operation::Copy { asset, route } => self.with_asset(asset, |it, id| it.copy(id, route)),
            Operation::Change { asset, part, action, index, writer } => {
                self.with_asset(asset, |it, id| it.change(id, part, action, index, writer))
            }
            Operation::Reset { asset, part } => self.with_asset(asset, |it, id| it.reset(id, part)),
            Operation::Pin { asset, part } => self.with_asset(asset, |it, id| it.pin(id, part)),
            Operation::ApplyToBase { asset, part } => {
                self.with_asset(asset, |it, id| it.apply_to_base(id, part))
            }
            Operation::MoveRule { asset, from, to } => {
                self.with_asset(asset, |it, id| it.move_rule(id, from, to))
            }
            Operation::Rename { asset } => self.with_asset(asset, Self::rename),
            Operation::Delete { asset } => self.with_asset(asset, Self::delete),
            Operation::Undo => self.undo(),
            Operation::Redo => self.redo(),
            Operation::ClearHistory => self.clear_history(),
            Operation::Save(format) => self.save(format),
            Operation::OtherWriter { asset, conflict } => {
                self.with_asset(asset, |it, id| it.other_writer(id, conflict))
            }
            Operation::SaveWithoutMod { parts, from, to } => self.save_without_mod(parts, from, to),
            Operation::Reopen => self.reopen(),
            Operation::Collect => self.collect(|heap| _ = heap.collect()),
            Operation::CollectSteps(steps) => {
                self.collect(|heap| (0..steps).for_each(|_| _ = heap.collect_step(Duration::ZERO)))
            }
            Operation::TickGc => self.collect(|heap| _ = heap.tick_gc(61.0)),
            Operation::Spawn { follows, panics } => self.spawn(follows, panics),
            Operation::Destroy { guard } => self.destroy(guard),
            Operation::Tick => self.tick(),
            Operation::SaveGame(format) => self.save_game(format),
            Operation::RestoreGame => self.restore_game(),
            Operation::Campaign(step) => self.campaign_step(step),
            Operation::Listen { target, owner } => self.listen(target, owner),
            Operation::Unlisten { closure } => self.unlisten(closure),
        }
    }

    fn collect(&mut self, run: impl FnOnce(&mut Heap)) -> Result<()> {
        run(&mut self.heap);
        Ok(())
    }

    fn with_asset(
        &mut self,
        index: usize,
        run: impl FnOnce(&mut Self, AssetId) -> Result<()>,
    ) -> Result<()> {
        self.nth_asset(index).map_or(Ok(()), |id| run(self, id))
    }

    pub fn nth_asset(&self, index: usize) -> Option<AssetId> {
        self.model.assets.keys().copied().cycle().nth(index)
    }

    pub fn item(&mut self, id: AssetId) -> Result<ObjectPtr<LifeItem>> {
        self.heap.load_object(&model::path_of(&self.model.assets[&id]))
    }
}
