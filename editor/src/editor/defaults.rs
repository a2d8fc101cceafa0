//! Edits of class defaults, which no file holds.

use std::collections::BTreeSet;
use std::iter::successors;

use egui::Ui;
use uobject::prelude::*;

use super::reports;
use crate::{DetailsPanel, DetailsResponse};

/// The classes whose defaults have been edited. Closing loses those edits, so it asks first.
#[derive(Default)]
pub(super) struct EditedDefaults(BTreeSet<&'static str>);

/// The class whose default object this is, or lies in.
fn class_of_default(heap: &Heap, object: ObjectPtr<Object>) -> Option<&'static Class> {
    let mut outers = successors(Some(object), |&inner| heap.outer(inner));
    heap.get_class(outers.find(|&it| heap.is_default_object(it))?)
}

impl EditedDefaults {
    /// Draws the details of `objects`, under a warning if any is a class default.
    pub(super) fn show_details(
        &mut self,
        ui: &mut Ui,
        heap: &mut Heap,
        panel: &mut DetailsPanel,
        objects: &[ObjectPtr<Object>],
    ) -> DetailsResponse {
        let classes: Vec<_> = objects.iter().filter_map(|&it| class_of_default(heap, it)).collect();
        if !classes.is_empty() {
            reports::warning(ui, |ui| {
                ui.strong("Class defaults are not saved");
                ui.label(
                    "An edit lasts until the editor closes. It also changes the assets that had \
                     the old value, and those can be saved.",
                );
            });
        }
        let response = panel.show(ui, heap, objects);
        if response.edited {
            self.0.extend(classes.iter().map(|class| class.name()));
        }
        response
    }

    /// What closing would lose, in words.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|class| format!("The defaults of {class} (cannot be saved)"))
    }
}
