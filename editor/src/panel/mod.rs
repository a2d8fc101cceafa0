//! The details panel.

mod elements;
mod row;
mod search;
mod tree;

use std::collections::{BTreeSet, HashMap};

use egui::{Id, Response, ScrollArea, TextEdit, Ui};
use uobject::edit::Field;
use uobject::prelude::*;

pub(crate) use self::elements::KeyCache;
pub(crate) use self::row::element_menu;
pub(crate) use self::tree::ElementPosition;
use self::tree::Tree;
use crate::controls::CustomControls;
use crate::requests::{DetailsResponse, Requests};
use crate::shown::Shown;

/// Shows and edits the properties of one object, or of several at once.
///
/// Keep one for as long as it is on screen: it holds the search and what is folded. Each edit is a
/// step in the heap's undo history. It holds no object alive.
///
/// ```
/// use uobject::prelude::*;
/// use uobject_editor::{DetailsPanel, egui};
///
/// struct Game {
///     heap: Heap,
///     selection: Vec<ObjectPtr<Object>>,
///     details: DetailsPanel,
/// }
///
/// impl Game {
///     fn ui(&mut self, ui: &mut egui::Ui) {
///         self.details.show(ui, &mut self.heap, &self.selection);
///         if ui.button("Undo").clicked() {
///             self.heap.undo();
///         }
///     }
/// }
/// ```
#[derive(Default)]
pub struct DetailsPanel {
    search: String,
    /// By the row's place in the tree, whichever object is shown.
    is_open: HashMap<Id, bool>,
    /// For each long container, the few elements that are unfolded.
    open_elements: HashMap<Id, BTreeSet<usize>>,
    /// For each long container, the height of a folded element.
    element_heights: HashMap<Id, f32>,
    pub(crate) keys: KeyCache,
    pub(crate) custom: CustomControls,
    pub(crate) requests: Requests,
    subject: Option<Id>,
}

impl DetailsPanel {
    /// A panel with the built-in controls.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws every value of type `T` with `control`, wherever it lies.
    ///
    /// The control gets a copy. If its response says that it has changed, the copy is stored by a
    /// checked edit, and a whole drag is one step of undo.
    ///
    /// ```
    /// # use uobject_editor::DetailsPanel;
    /// let mut panel = DetailsPanel::new();
    /// panel.register_control(|ui, color: &mut [u8; 3], _field| ui.color_edit_button_srgb(color));
    /// ```
    pub fn register_control<T: Reflect>(
        &mut self,
        control: impl FnMut(&mut Ui, &mut T, &Field) -> Response + 'static,
    ) {
        self.custom.add(control);
    }

    /// Draws the panel in all the room that `ui` has. Of several objects, it shows the properties
    /// that all have. Handles that are not valid are left out.
    pub fn show<T>(
        &mut self,
        ui: &mut Ui,
        heap: &mut Heap,
        objects: &[ObjectPtr<T>],
    ) -> DetailsResponse {
        let fields = objects.iter().filter_map(|&object| heap.field(object, "").ok()).collect();
        self.show_all(ui, heap, fields)
    }

    /// Draws the panel for what is inside one field, such as a row of a table.
    pub(crate) fn show_field(
        &mut self,
        ui: &mut Ui,
        heap: &mut Heap,
        field: &Field,
    ) -> DetailsResponse {
        self.show_all(ui, heap, Vec::from_iter(field.on(heap, field.root())))
    }

    fn show_all(
        &mut self,
        ui: &mut Ui,
        heap: &mut Heap,
        mut fields: Vec<Field>,
    ) -> DetailsResponse {
        if fields.is_empty() {
            ui.weak("Nothing is selected.");
            return DetailsResponse::default();
        }
        // Widgets are named after what they edit, so that half-typed text never lands elsewhere.
        let subject =
            fields.iter().fold(ui.scope_id(), |id, it| id.with((it.root(), it.path().to_string())));
        if self.subject.replace(subject) != Some(subject) {
            self.requests.forget_failure();
        }
        let shown = Shown::new(fields.remove(0), fields);
        ui.scope(|ui| {
            Tree::new(self, heap, subject, ui).title(ui, &shown);
            let search = TextEdit::singleline(&mut self.search).hint_text("Search");
            ui.add(search.desired_width(f32::INFINITY).margin(4))
                .accessible_name("Search properties");
            ui.add_space(2.0);
            ScrollArea::vertical().id_salt(subject).auto_shrink(false).show(ui, |ui| {
                ui.spacing_mut().item_spacing = egui::vec2(4.0, 0.0);
                Tree::new(self, heap, subject, ui).root(ui, &shown);
            });
        });
        self.finish_frame(ui, heap)
    }

    pub(crate) fn finish_frame(&mut self, ui: &Ui, heap: &mut Heap) -> DetailsResponse {
        let response = self.requests.carry_out(ui.ctx(), heap);
        if response.edited {
            self.keys.clear();
        }
        response
    }
}

impl std::fmt::Debug for DetailsPanel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DetailsPanel").field("search", &self.search).finish_non_exhaustive()
    }
}
