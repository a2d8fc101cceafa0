//! Numbers and bit masks.

use std::cell::Cell;
use std::time::Duration;

use egui::{Checkbox, DragValue, Popup, PopupCloseBehavior, Slider, SliderClamping, Ui, vec2};
use uobject::Error;
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::reflect::{Kind, Number, NumberKind};

use super::{Controls, MIXED, choice, leave_early};
use crate::requests::Action;
use crate::shown::Shown;

pub(super) const WIDTH: f32 = 96.0;

/// Reads a number with all its digits, even if it does not fit `kind`: the edit may clamp it.
fn parse(text: &str, units: &str, kind: NumberKind) -> Option<Number> {
    let text = text.trim().trim_end_matches(units).trim_end().replace('−', "-");
    // Too many digits for a float are read as infinity.
    let is_meant =
        |number: &Number| number.to_f64().is_finite() || !text.contains(char::is_numeric);
    let whole = text.split_once('.').filter(|(_, tail)| tail.bytes().all(|digit| digit == b'0'));
    let whole = whole.map_or(&*text, |(whole, _)| whole);
    let exact = [kind, NumberKind::I128, NumberKind::U128].into_iter();
    exact.filter_map(|kind| kind.parse(whole)).find(is_meant).or_else(|| {
        let number = NumberKind::F64.parse(&text).filter(is_meant)?.to_f64();
        // A float rounds digits that no integer has room for, perhaps into the range of `kind`.
        let is_too_long = number.abs() > 1e38
            && whole.trim_start_matches(['-', '+']).bytes().all(|it| it.is_ascii_digit());
        Some(Number::from(match number {
            _ if !is_too_long => number,
            ..0.0 => number.next_down(),
            _ => number.next_up(),
        }))
    })
}

impl Controls<'_> {
    /// With a `width`, this is one of several components side by side.
    pub(super) fn number(&self, ui: &mut Ui, shown: &Shown, width: Option<f32>) -> Option<Action> {
        let (field, is_mixed) = (&shown.first, shown.is_mixed(self.heap));
        let (current, meta) = (self.current_number(field)?, field.meta());
        let (kind, is_duration) = (current.kind(), field.ty().is::<Duration>());
        let units = if is_duration { "s" } else { meta.text("units").unwrap_or("") };
        // Such a value has more digits than a float, and reads units of its own.
        let is_decimal = matches!(field.ty().kind(), Kind::Adapted(it) if it.number().is_some());
        let bound = |key| meta.number(key).map(Number::to_f64);
        let (low, high) =
            (bound("ui_min").or(bound("clamp_min")), bound("ui_max").or(bound("clamp_max")));
        let span = low.zip(high).map(|(low, high)| high - low);
        let speed = match bound("delta") {
            _ if self.is_key => 0.0,
            Some(delta) => delta,
            None if kind.is_float() => span.map_or(0.05, |span| span / 200.0),
            // This is also the step of the arrow keys, and less than one would be rounded away.
            None if ui.memory(|memory| memory.has_focus(ui.next_auto_id())) => 1.0,
            None => span.map_or(0.25, |span| (span / 200.0).clamp(0.05, 10.0)),
        };

        // The widget works in `f64`, which cannot hold every `u64`. What is typed goes round it.
        let (typed, dragged) = (Cell::new(None), Cell::new(None));
        // It would take a NaN, which is unequal to itself, for a change in every frame.
        let start = if current.to_f64().is_nan() { 0.0 } else { current.to_f64() };
        let access = |new: Option<f64>| {
            dragged.set(new.or(dragged.get()));
            dragged.get().unwrap_or(start)
        };
        let text = match (is_mixed, width) {
            (false, _) if is_decimal => field.summary(self.heap),
            (false, _) => current.to_string(),
            (true, None) => MIXED.to_owned(),
            (true, Some(_)) => "…".to_owned(),
        };
        let mut drag = DragValue::from_get_set(access)
            .speed(speed)
            .min_size(vec2(
                width.unwrap_or(WIDTH.min(ui.available_width())),
                ui.spacing().interact_size.y,
            ))
            .update_while_editing(false)
            .custom_formatter(|_, _| text.clone())
            .custom_parser(|new| {
                typed
                    .set(Some(new.to_owned()).filter(|new| *new != text && !new.trim().is_empty()));
                None
            });
        if width.is_some() && field.label().len() == 1 {
            drag = drag.prefix(egui::RichText::new(format!("{}  ", field.label())).weak());
        }
        if !units.is_empty() && !is_mixed {
            drag = drag.suffix(format!(" {units}"));
        }
        leave_early(ui, ui.next_auto_id());
        ui.add(drag).accessible_name(self.name(field));

        let has_slider =
            (meta.has("ui_min") || meta.has("ui_max")) && width.is_none() && !self.is_key;
        if let Some((low, high)) =
            low.zip(high).filter(|_| has_slider && ui.available_width() > 60.0)
        {
            ui.spacing_mut().slider_width = ui.available_width().min(240.0);
            let slider = Slider::from_get_set(low..=high, access).show_value(false);
            let slider =
                slider.clamping(SliderClamping::Edits).step_by(bound("delta").unwrap_or(0.0));
            ui.add(slider.trailing_fill(true))
                .accessible_name(format!("Slider of {}", self.name(field)));
        }

        let new = if let Some(typed) = typed.take() {
            if is_decimal {
                return Some(Action::Edit(Edit::Set(typed.into())));
            }
            let Some(new) = parse(&typed, units, kind) else {
                let message = format!("cannot read `{typed}` as a number, such as 1500 or 1.5");
                return Some(Action::Fail(Error::other(message)));
            };
            new
        } else {
            let (least, most) = kind.range();
            let least = if is_duration { Number::F64(0.0) } else { least };
            let value = dragged
                .get()?
                .max(low.unwrap_or(least.to_f64()))
                .min(high.unwrap_or(most.to_f64()));
            Number::from(if kind.is_float() { value } else { value.round() }).cast(kind)?
        };
        (is_mixed || new != current).then(|| Action::Edit(Edit::Set(new.into())))
    }

    pub(super) fn bits(&self, ui: &mut Ui, shown: &Shown) -> Option<Action> {
        let field = &shown.first;
        let (current, bits) = (self.current_number(field)?, field.bits());
        let value = current.to_i128()?;
        let set = bits.iter().filter(|(_, mask)| value & mask == *mask);
        let names = set.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" | ");
        let text = match &*names {
            _ if shown.is_mixed(self.heap) => MIXED,
            "" => "None",
            names => names,
        };
        let button = choice::button(ui, &self.name(field), text);
        let mut toggled = None;
        Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                for (name, mask) in &bits {
                    let has = |it: &Field| {
                        let value = self.current_number(it).and_then(Number::to_i128);
                        value.is_some_and(|value| value & mask == *mask)
                    };
                    let mut is_set = has(field);
                    let checkbox =
                        Checkbox::new(&mut is_set, name).indeterminate(shown.differs_in(has));
                    if ui.add(checkbox).changed() {
                        toggled = Some((*mask, is_set));
                    }
                }
            });
        });
        let (mask, is_set) = toggled?;
        let edit = |field: &Field| {
            let value = self.current_number(field)?.to_i128()?;
            let value = if is_set { value | mask } else { value & !mask };
            // The top bit of a signed type is its sign.
            let unused = 128 - field.ty().layout().size() * 8;
            let signed = (value << unused) >> unused;
            let new = [value, signed]
                .into_iter()
                .find_map(|value| Number::from(value).cast(current.kind()))?;
            Some(Edit::Set(new.into()))
        };
        shown.all().map(edit).collect::<Option<_>>().map(Action::EditEach)
    }
}
