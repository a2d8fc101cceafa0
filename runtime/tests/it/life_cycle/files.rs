//! Saving, reloading and starting again.

use uobject::prelude::*;
use uobject::{ErrorKind, Result};

use super::model::{self, AssetId, Element, Part};
use super::project::{Project, ensure, expect_assets, open};
use super::types::LifeItem;

impl Project {
    pub fn save(&mut self, format: Format) -> Result<()> {
        self.heap.save_dirty_packages_with(&format.into())?;
        self.model.saved = self.model.assets.clone();
        ensure(self.heap.dirty_packages().is_empty(), || "a saved package is dirty".into())?;
        self.expect_files()
    }

    /// Checks that a new heap finds what was saved, and nothing else.
    fn expect_files(&self) -> Result<()> {
        let (mut heap, _) = open(self.folder.path())?;
        let listed = heap.list_packages("/Game")?;
        ensure(listed.len() == self.model.saved.len(), || format!("the files are {listed:?}"))?;
        expect_assets(&mut heap, &self.model.saved)
    }

    pub fn other_writer(&mut self, id: AssetId, conflict: bool) -> Result<()> {
        self.heap.save_dirty_packages()?;
        let (ours, price) = (self.item(id)?, self.model.fresh_number());
        let (mut other, _) = open(self.folder.path())?;
        let theirs = other.load_object::<LifeItem>(&model::path_of(&self.model.assets[&id]))?;
        other[theirs].price = price;
        other.save_dirty_packages()?;
        self.model.edit(id, Part::Price, vec![Element::Number(price)]);
        self.model.saved = self.model.assets.clone();
        if self.model.is_in_family(id) {
            self.clear_history()?;
        }

        if conflict {
            self.heap[ours].stats.attack -= 1000;
            let refusal = self.heap.save_dirty_packages().err().map(|error| error.kind());
            ensure(refusal == Some(ErrorKind::DataLoss), || format!("the save gave {refusal:?}"))?;
            self.expect_files()?;
            self.heap.reload_package(self.heap.package_of(ours).unwrap())?;
        } else {
            let reloaded = self.heap.reload_changed_packages();
            ensure(matches!(reloaded[..], [(_, Ok(_))]), || format!("reloaded {reloaded:?}"))?;
        }
        ensure(self.heap.is_valid(ours), || "a reload ended a handle".into())
    }

    pub fn reopen(&mut self) -> Result<()> {
        (self.heap, self.world) = open(self.folder.path())?;
        self.model.assets = self.model.saved.clone();
        self.model.guards.clear();
        self.clear_history()
    }
}
