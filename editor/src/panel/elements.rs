//! The elements of containers. Of a long one, only those on screen are looked at.

use std::collections::HashMap;
use std::rc::Rc;

use egui::{Id, Ui};
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::reflect::Kind;

use super::row::ROW_HEIGHT;
use super::tree::{ElementPosition, LONG, Tree};
use crate::shown::Shown;

/// How long the keys of a long map are trusted, in seconds. Code outside the panel may change them.
const KEYS_LIFETIME: f64 = 2.0;

/// The keys of long maps, since listing and sorting them in every frame would be slow.
#[derive(Default)]
pub(crate) struct KeyCache(HashMap<Id, (Rc<[Value]>, f64)>);

impl KeyCache {
    pub(crate) fn keys(&mut self, ui: &Ui, id: Id, heap: &Heap, field: &Field) -> Rc<[Value]> {
        let (count, now) = (field.count(heap).unwrap_or(0), ui.input(|input| input.time));
        if count <= LONG {
            return field.keys(heap).into();
        }
        // Large maps age more slowly, so that the listing takes a small share of the time.
        let is_fresh = |keys: &[Value], since| {
            now - since < KEYS_LIFETIME * (1.0 + keys.len() as f64 / 5000.0)
        };
        self.0.retain(|&of, (keys, since)| {
            is_fresh(keys, *since) && (of != id || keys.len() == count)
        });
        self.0.entry(id).or_insert_with(|| (field.keys(heap).into(), now)).0.clone()
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

impl Tree<'_> {
    /// Calls `draw` for the elements that are unfolded or on screen, and leaves room for the rest.
    pub(super) fn each_element(
        &mut self,
        ui: &mut Ui,
        list: Id,
        len: usize,
        mut draw: impl FnMut(&mut Self, &mut Ui, usize),
    ) {
        if len <= LONG {
            return (0..len).for_each(|index| draw(self, ui, index));
        }
        let open =
            self.panel.open_elements.get(&list).into_iter().flat_map(|open| open.range(..len));
        let ends: Vec<_> = open.copied().chain([len]).collect();
        let height = self.panel.element_heights.get(&list).copied().unwrap_or(ROW_HEIGHT);
        let (mut start, mut lowest) = (0, f32::INFINITY);
        for end in ends {
            let (top, screen) = (ui.cursor().top(), ui.clip_rect().y_range());
            let index_at = |y: f32| start + (((y - top) / height) as usize).min(end - start);
            let (first, last) = (index_at(screen.min), index_at(screen.max + height));
            ui.add_space((first - start) as f32 * height);
            for index in first..last {
                let before = ui.cursor().top();
                draw(self, ui, index);
                lowest = lowest.min((ui.cursor().top() - before).round().max(ROW_HEIGHT));
            }
            ui.add_space((end - last) as f32 * height);
            if end < len {
                draw(self, ui, end);
            }
            start = end + 1;
        }
        if lowest.is_finite() {
            self.panel.element_heights.entry(list).or_insert(lowest);
        }
    }

    pub(super) fn entries(&mut self, ui: &mut Ui, list: Id, container: &Shown) {
        let field = &container.first;
        let keys = self.panel.keys.keys(ui, self.subject.with(list), self.heap, field);
        self.each_element(ui, list, keys.len(), |tree, ui, index| {
            let Some(key) = field.key(tree.heap, &keys[index]) else {
                tree.panel.keys.clear();
                return ui.ctx().request_repaint();
            };
            let Some(key) = container.below(tree.heap, key) else { return };
            let place = ElementPosition { list, container, index, len: keys.len() };
            if matches!(field.ty().kind(), Kind::Set(_)) {
                return tree.element(ui, place, &key, None);
            }
            let entry = field.entry(tree.heap, &keys[index]);
            if let Some(entry) = entry.and_then(|entry| container.below(tree.heap, entry)) {
                tree.element(ui, place, &entry, Some(&key));
            }
        });
    }
}
