//! The control for each kind of value.

mod choice;
mod number;
mod pickers;
mod text;

use std::collections::HashMap;

use egui::{Checkbox, Event, Id, Label, Response, Ui};
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::reflect::{Kind, Type, type_of};

pub(crate) use self::choice::{Choice, choose};
use crate::icons::Icon;
use crate::requests::Action;
use crate::shown::Shown;

pub(crate) const MIXED: &str = "Multiple values";

type Custom = Box<dyn FnMut(&mut Ui, &mut Value, &Field) -> bool>;

/// The controls that a program has registered, by type.
#[derive(Default)]
pub(crate) struct CustomControls(HashMap<&'static Type, Custom>);

impl CustomControls {
    pub(crate) fn add<T: Reflect>(
        &mut self,
        mut control: impl FnMut(&mut Ui, &mut T, &Field) -> Response + 'static,
    ) {
        let erased = move |ui: &mut Ui, value: &mut Value, field: &Field| {
            value.downcast_mut().is_some_and(|value| control(ui, value, field).changed())
        };
        self.0.insert(type_of::<T>(), Box::new(erased));
    }

    pub(crate) fn has(&self, ty: &Type) -> bool {
        self.0.contains_key(ty)
    }
}

/// Draws controls in a row or a cell, and collects what they ask for.
pub(crate) struct Controls<'a> {
    pub(crate) heap: &'a mut Heap,
    pub(crate) custom: &'a mut CustomControls,
    /// The value is a key, which would move away under a drag.
    pub(crate) is_key: bool,
    /// The control must keep to one line.
    pub(crate) is_cell: bool,
    pub(crate) asked: Vec<(Shown, Action)>,
}

/// What a screen reader calls the control of a field.
pub(crate) fn name_of(field: &Field) -> String {
    if field.path().segments().is_empty() { field.label() } else { field.path().to_string() }
}

/// Takes the focus from the box `id` as soon as the user presses or scrolls elsewhere. A box stores
/// its text only while it is drawn, and by the end of the click or the scroll it may not be.
fn leave_early(ui: &Ui, id: Id) {
    if !ui.memory(|memory| memory.has_focus(id)) {
        return;
    }
    let Some(rect) = ui.ctx().read_response(id).map(|response| response.rect) else { return };
    let is_leaving = |event: &Event| match *event {
        Event::PointerButton { pos, pressed, .. } => pressed && !rect.contains(pos),
        Event::MouseWheel { .. } => true,
        _ => false,
    };
    if ui.input(|input| input.events.iter().any(is_leaving)) {
        ui.memory_mut(|memory| memory.surrender_focus(id));
    }
}

/// The fields of something like a vector, which fit side by side.
pub(crate) fn components(heap: &Heap, shown: &Shown) -> Option<Vec<Shown>> {
    let field = &shown.first;
    let parts = match field.ty().kind() {
        Kind::Struct(body) if body.properties().iter().all(|it| it.name().len() == 1) => {
            shown.children(heap)
        }
        Kind::Tuple(_) => shown.children(heap),
        Kind::Array(array) if array.length() <= 4 => (0..array.length())
            .filter_map(|at| shown.below(heap, field.element(heap, at)?))
            .collect(),
        _ => return None,
    };
    let is_number = |part: &Shown| matches!(part.first.ty().stand_in().kind(), Kind::Number(_));
    ((2..=4).contains(&parts.len()) && parts.iter().all(is_number)).then_some(parts)
}

impl<'a> Controls<'a> {
    pub(crate) fn new(heap: &'a mut Heap, custom: &'a mut CustomControls) -> Self {
        Self { heap, custom, is_key: false, is_cell: false, asked: Vec::new() }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, shown: &Shown) {
        let field = &shown.first;
        let is_reference = matches!(
            field.ty().kind(),
            Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_) | Kind::Soft(_)
        );
        let action = if is_reference && !field.is_inline() && !self.custom.has(field.ty()) {
            // One that is read only can still be followed.
            self.reference(ui, shown)
        } else {
            ui.add_enabled_ui(shown.is_editable(), |ui| self.control(ui, shown)).inner
        };
        self.asked.extend(action.map(|action| (shown.clone(), action)));
    }

    fn name(&self, field: &Field) -> String {
        format!("{}{}", if self.is_key { "Key of " } else { "" }, name_of(field))
    }

    fn control(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Action> {
        let field = &shown.first;
        if let Some(custom) = self.custom.0.get_mut(field.ty()) {
            let mut value = field.value(self.heap)?.get().to_value();
            let is_changed = custom(ui, &mut value, field);
            if shown.is_mixed(self.heap) {
                ui.weak(MIXED);
            }
            return is_changed.then_some(Action::Edit(Edit::Set(value)));
        }
        if field.has_options() {
            return self.options(ui, shown);
        }
        let edit = match field.ty().kind() {
            Kind::Bool => self.flag(ui, shown),
            Kind::Number(_) | Kind::Adapted(_) if !field.bits().is_empty() => {
                return self.bits(ui, shown);
            }
            Kind::Number(_) => return self.number(ui, shown, None),
            Kind::Char | Kind::String | Kind::Name | Kind::Text => return self.text(ui, shown),
            Kind::Enum(body) => self.variant(ui, shown, body),
            Kind::Option(_) => self.option(ui, shown),
            Kind::Adapted(_) if matches!(field.ty().stand_in().kind(), Kind::Number(_)) => {
                return self.number(ui, shown, None);
            }
            Kind::Adapted(_) => {
                self.show(ui, &shown.content(self.heap)?);
                None
            }
            _ if field.is_inline() => self.inline_class(ui, shown),
            Kind::Class(_) | Kind::SoftClass(_) => self.class(ui, shown),
            Kind::InstancedStruct(_) => self.payload_type(ui, shown),
            _ => self.composite(ui, shown),
        };
        edit.map(Action::Edit)
    }

    fn flag(&self, ui: &mut Ui, shown: &Shown) -> Option<Edit> {
        let mut flag = *shown.first.value(self.heap)?.get().downcast_ref::<bool>()?;
        let checkbox = Checkbox::without_text(&mut flag).indeterminate(shown.is_mixed(self.heap));
        ui.add(checkbox)
            .accessible_name(self.name(&shown.first))
            .changed()
            .then(|| Edit::Set(flag.into()))
    }

    fn option(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Edit> {
        let is_some = |field: &Field| field.content(self.heap).is_some();
        let (mut is_set, is_mixed) = (is_some(&shown.first), shown.differs_in(is_some));
        let checkbox = Checkbox::without_text(&mut is_set).indeterminate(is_mixed);
        let is_toggled =
            ui.add(checkbox).accessible_name(format!("Set {}", name_of(&shown.first))).changed();
        match shown.content(self.heap) {
            Some(content) => self.show(ui, &content),
            None => drop(ui.weak(if is_mixed { MIXED } else { "None" })),
        }
        if is_toggled && is_mixed {
            // Only the empty ones can be filled.
            let empty = shown.all().filter(|field| field.content(self.heap).is_none());
            let mut empty: Vec<_> = empty.cloned().collect();
            self.asked.push((Shown::new(empty.pop()?, empty), Action::Edit(Edit::Add)));
            return None;
        }
        is_toggled.then_some(if is_set { Edit::Add } else { Edit::Clear })
    }

    /// Structs, tuples, containers and delegates, whose parts have rows of their own.
    fn composite(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Edit> {
        let field = &shown.first;
        if let Some(parts) = components(self.heap, shown) {
            let gaps = ui.spacing().item_spacing.x * (parts.len() - 1) as f32;
            let width = ((ui.available_width() - gaps) / parts.len() as f32).min(number::WIDTH);
            for part in parts {
                let action =
                    ui.add_enabled_ui(part.is_editable(), |ui| self.number(ui, &part, Some(width)));
                self.asked.extend(action.inner.map(|action| (part, action)));
            }
            return None;
        }
        let mut edit = None;
        if field.is_resizable() && !self.is_cell {
            let name = format!("Add to {}", name_of(field));
            let add = Icon::Add.button(ui, &name).on_hover_text("Add an element");
            edit = match field.ty().kind() {
                Kind::InstancedStructContainer => {
                    let payload = choice::popup(&add, || pickers::struct_choices(field, None));
                    payload.flatten().map(|payload| Edit::Push(Value::default_of(payload.ty())))
                }
                _ => add.clicked().then_some(Edit::Add),
            };
        }
        let summary = |field: &Field| {
            // A cell cannot be unfolded, so it spells out a short list.
            let count = field.count(self.heap).filter(|&count| self.is_cell && count <= 4);
            let elements = (0..count.unwrap_or(0)).filter_map(|at| field.element(self.heap, at));
            let elements: Vec<_> = elements.map(|element| element.summary(self.heap)).collect();
            if elements.is_empty() { field.summary(self.heap) } else { elements.join(", ") }
        };
        let text = if shown.differs_in(summary) { MIXED.to_owned() } else { summary(field) };
        ui.add(Label::new(text).truncate().selectable(false));
        edit
    }

    fn current_number(&self, field: &Field) -> Option<uobject::reflect::Number> {
        field.value(self.heap)?.get().to_number()
    }
}
