//! Strings, names, texts, characters and gameplay tags.

use egui::{Key, TextEdit, Ui};
use uobject::prelude::*;
use uobject::reflect::{Number, View};
use uobject::{GameplayTag, GameplayTagList};

use super::{Choice, Controls, MIXED, choose, leave_early};
use crate::requests::Action;
use crate::shown::Shown;

impl Controls<'_> {
    /// What is typed is kept aside, and becomes one edit when the box loses the focus.
    pub(super) fn text(&self, ui: &mut Ui, shown: &Shown) -> Option<Action> {
        let (field, is_mixed) = (&shown.first, shown.is_mixed(self.heap));
        let value = field.value(self.heap)?;
        let limit = field.meta().number("max_length").and_then(Number::to_i128);
        let mut limit = limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX);
        let (current, hint) = match value.get().view() {
            _ if is_mixed => (String::new(), MIXED),
            View::String(text) => (text.to_owned(), ""),
            View::Text(text) => (text.to_string(), ""),
            View::Name(name) if name.is_none() => (String::new(), "None"),
            View::Name(name) => (name.to_string(), ""),
            View::Adapted(_) => match value.get().downcast_ref::<GameplayTag>()? {
                tag if tag.is_none() => (String::new(), "None"),
                tag => (tag.to_string(), ""),
            },
            View::Char(c) => {
                limit = 1;
                (Some(c).filter(|c| !c.is_control()).into_iter().collect(), "")
            }
            _ => return None,
        };

        let id = ui.next_auto_id().with("text");
        leave_early(ui, id);
        let draft = ui.data_mut(|data| data.remove_temp::<String>(id));
        let mut text = draft.clone().unwrap_or_else(|| current.clone());
        let is_tall = field.meta().has("multi_line") && !self.is_cell && !self.is_key;
        let input = if is_tall {
            TextEdit::multiline(&mut text).desired_rows(2)
        } else {
            TextEdit::singleline(&mut text)
        };
        let input =
            input.id(id).hint_text(hint).char_limit(limit).desired_width(ui.available_width());
        let response = ui.add(input).accessible_name(self.name(field));
        if draft.is_none() && !response.changed() {
            return None;
        }
        if ui.memory(|memory| memory.has_focus(id)) {
            ui.data_mut(|data| data.insert_temp(id, text));
            return None;
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) || (text == current && !is_mixed) {
            return None;
        }
        Some(Action::Edit(Edit::Set(text.into())))
    }

    pub(super) fn options(&mut self, ui: &mut Ui, shown: &Shown) -> Option<Action> {
        let (field, mut failure) = (&shown.first, None);
        // Until a project declares its tags, they are typed.
        if field.ty().is::<GameplayTag>() && GameplayTagList::of(self.heap).is_empty() {
            return self.text(ui, shown);
        }
        let current =
            if shown.is_mixed(self.heap) { MIXED.to_owned() } else { field.summary(self.heap) };
        let chosen = choose(ui, &self.name(field), &current, || {
            let options = field.options(self.heap).map_err(|error| failure = Some(error));
            let options = options.unwrap_or_default().into_iter();
            options
                .map(|option| Choice::new(&option, option.clone()).current(option == current))
                .collect()
        });
        failure.map(Action::Fail).or(chosen.map(|option| Action::Edit(Edit::Set(option.into()))))
    }
}
