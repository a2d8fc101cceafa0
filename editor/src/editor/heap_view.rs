//! What the heap holds, how long it pauses, and why an object is alive.

use std::collections::VecDeque;

use egui::{Atom, Button, Panel, Rect, RichText, ScrollArea, Sense, Ui, vec2};
use uobject::prelude::*;
use uobject::{Holder, Reference};

use super::defaults::EditedDefaults;
use crate::DetailsPanel;

const LINE_HEIGHT: f32 = 22.0;
const CYCLES_KEPT: usize = 60;

#[derive(Default)]
pub(super) struct HeapView {
    cycles: VecDeque<GcStats>,
    class: Option<&'static Class>,
    object: ObjectPtr<Object>,
    /// The answer for `object`. It takes a walk of the whole heap, so it is kept.
    chain: Option<Option<Vec<Reference>>>,
}

fn size_text(bytes: usize) -> String {
    match bytes {
        0..10_000 => format!("{bytes} B"),
        10_000..10_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{} MB", bytes / 1_000_000),
    }
}

fn line(ui: &mut Ui, is_selected: bool, name: &str, detail: &str) -> bool {
    let detail = if is_selected { RichText::new(detail) } else { RichText::new(detail).weak() };
    let button = Button::selectable(is_selected, (name, Atom::grow(), detail)).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), LINE_HEIGHT))).accessible_name(name).clicked()
}

impl HeapView {
    pub(super) fn note_cycle(&mut self, stats: GcStats) {
        if self.cycles.len() == CYCLES_KEPT {
            self.cycles.pop_front();
        }
        self.cycles.push_back(stats);
        self.forget_chain();
    }

    pub(super) fn forget_chain(&mut self) {
        self.chain = None;
    }

    pub(super) fn inspect(&mut self, heap: &Heap, object: ObjectPtr<Object>) {
        (self.class, self.object, self.chain) = (heap.get_class(object), object, None);
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        heap: &mut Heap,
        panel: &mut DetailsPanel,
        defaults: &mut EditedDefaults,
    ) {
        let mut chosen = None;
        let frame = egui::Frame::side_top_panel(ui.style()).inner_margin(8);
        Panel::top("collector").frame(frame).show(ui, |ui| self.collector(ui, heap));
        Panel::left("classes")
            .frame(frame)
            .default_size(250.0)
            .show(ui, |ui| self.classes(ui, heap));
        Panel::left("objects")
            .frame(frame)
            .default_size(280.0)
            .show(ui, |ui| chosen = self.objects(ui, heap));
        egui::CentralPanel::default().show(ui, |ui| {
            if !heap.is_valid(self.object) {
                ui.weak("Choose an object to see why it is alive.");
                return;
            }
            chosen = chosen.or(self.why_alive(ui, heap));
            ui.separator();
            let response = defaults.show_details(ui, heap, panel, &[self.object]);
            if response.edited {
                self.forget_chain();
            }
            chosen = chosen.or(response.open);
        });
        if let Some(object) = chosen {
            self.inspect(heap, object);
            ui.ctx().request_repaint();
        }
    }

    fn collector(&mut self, ui: &mut Ui, heap: &mut Heap) {
        ui.horizontal(|ui| {
            ui.label(RichText::new(format!("{} objects", heap.len())).heading().strong());
            if ui.button("Collect now").clicked() {
                self.note_cycle(heap.collect());
            }
            self.pause_chart(ui);
            if let Some(longest) = self.cycles.iter().map(|cycle| cycle.longest_step).max() {
                ui.label(format!("Longest pause {longest:.1?}"));
            }
        });
        ui.weak(
            heap.last_gc_stats().map_or("No collection has run yet.".to_owned(), |last| {
                format!("Last cycle: {last}")
            }),
        );
    }

    /// The longest pause of each cycle, as bars.
    fn pause_chart(&self, ui: &mut Ui) {
        let Some(longest) = self.cycles.iter().map(|cycle| cycle.longest_step).max() else {
            return;
        };
        let rect = ui.allocate_exact_size(vec2(CYCLES_KEPT as f32 * 4.0, 24.0), Sense::hover()).0;
        ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
        for (at, cycle) in self.cycles.iter().enumerate() {
            let height = (cycle.longest_step.div_duration_f32(longest) * rect.height()).max(1.0);
            let bar = Rect::from_min_size(
                rect.left_bottom() + vec2(at as f32 * 4.0, -height),
                vec2(3.0, height),
            );
            ui.painter().rect_filled(bar, 0.0, ui.visuals().hyperlink_color);
        }
    }

    fn classes(&mut self, ui: &mut Ui, heap: &Heap) {
        ui.strong("Classes");
        let counts = heap.class_counts();
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            LINE_HEIGHT,
            counts.len(),
            |ui, shown| {
                for count in &counts[shown] {
                    let detail = format!("{}  ·  {}", count.objects, size_text(count.bytes));
                    if line(ui, self.class == Some(count.class), count.class.name(), &detail) {
                        self.class = Some(count.class);
                    }
                }
            },
        );
    }

    fn objects(&self, ui: &mut Ui, heap: &mut Heap) -> Option<ObjectPtr<Object>> {
        ui.strong("Objects");
        ui.take_available_space();
        let class = self.class?;
        ui.spacing_mut().item_spacing.y = 0.0;
        let is_default =
            heap.is_default_object(self.object) && heap.get_class(self.object) == Some(class);
        let mut chosen =
            line(ui, is_default, "Class default", "").then(|| heap.default_object_of(class));
        let objects: Vec<_> =
            heap.objects_of_class(class).filter(|&it| heap.class_of(it) == class).collect();
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            LINE_HEIGHT,
            objects.len(),
            |ui, shown| {
                for &object in &objects[shown] {
                    let home = heap.outer(object).map_or("", |outer| heap.name_of(outer).as_str());
                    let home =
                        if home.ends_with(heap.name_of(object).as_str()) { "" } else { home };
                    if line(ui, object == self.object, heap.name_of(object).as_str(), home) {
                        chosen = Some(object);
                    }
                }
            },
        );
        chosen
    }

    /// Returns the link of the chain that was clicked.
    fn why_alive(&mut self, ui: &mut Ui, heap: &Heap) -> Option<ObjectPtr<Object>> {
        ui.strong("Why is this alive?");
        let chain =
            self.chain.get_or_insert_with(|| Some(heap.why_alive(self.object)?.links().to_vec()));
        let Some(links) = chain else {
            ui.label("Nothing keeps it alive: the next collection frees it.");
            return None;
        };
        let mut chosen = None;
        ScrollArea::vertical().id_salt("chain").max_height(160.0).auto_shrink([false, true]).show(
            ui,
            |ui| {
                for link in links {
                    ui.weak(match link.holder() {
                        Holder::Root(root) => format!("Held by {root}:"),
                        Holder::Object(_, via) => format!("which holds, in {via}:"),
                        _ => link.to_string(),
                    });
                    if ui.indent("link", |ui| ui.link(heap.path_of(link.target()))).inner.clicked()
                    {
                        chosen = Some(link.target().into());
                    }
                }
            },
        );
        chosen
    }
}
