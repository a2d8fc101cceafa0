//! Pickers for variants, classes, payload types and objects.

use egui::Ui;
use uobject::edit::Field;
use uobject::prelude::*;
use uobject::reflect::{Enum, Kind, Struct, View};

use super::{Choice, Controls, MIXED, choose, name_of};
use crate::icons::{ICON_SIZE, Icon};
use crate::requests::Action;
use crate::shown::Shown;

type TypeChoice = Choice<Option<&'static Struct>>;

/// The types as a flat list or, with `show_tree_view`, under their bases.
fn type_choices(
    field: &Field,
    types: &[&'static Struct],
    current: Option<&'static Struct>,
) -> Vec<TypeChoice> {
    let choice = |it: &'static Struct| {
        Choice::new(it.display_name(), Some(it))
            .tool_tip(it.tool_tip())
            .current(current == Some(it))
    };
    if !field.meta().has("show_tree_view") {
        return types.iter().copied().map(choice).collect();
    }
    let lineage = |it: &'static Struct| {
        let mut line: Vec<_> = std::iter::successors(Some(it), |it| it.parent()).collect();
        line.retain(|&level| level != &**Object::class());
        line.reverse();
        line
    };
    let mut nodes: Vec<_> = types.iter().flat_map(|&it| lineage(it)).collect();
    nodes.sort_by_cached_key(|&it| {
        Vec::from_iter(lineage(it).iter().map(|it| (it.display_name(), it.path())))
    });
    nodes.dedup();
    let node = |it: &'static Struct| {
        let choice =
            if types.contains(&it) { choice(it) } else { Choice::heading(it.display_name()) };
        choice.depth(lineage(it).len() - 1)
    };
    nodes.into_iter().map(node).collect()
}

pub(super) fn struct_choices(field: &Field, current: Option<&'static Struct>) -> Vec<TypeChoice> {
    type_choices(field, &field.struct_choices(), current)
}

fn class_choices(field: &Field, current: Option<&'static Struct>) -> Vec<TypeChoice> {
    type_choices(field, &Vec::from_iter(field.class_choices().into_iter().map(|it| &**it)), current)
}

fn with_none<T>(
    field: &Field,
    is_none: bool,
    choices: Vec<Choice<Option<T>>>,
) -> Vec<Choice<Option<T>>> {
    let none = field.is_clearable().then(|| Choice::new("None", None).current(is_none));
    none.into_iter().chain(choices).collect()
}

impl Controls<'_> {
    pub(super) fn variant(&self, ui: &mut Ui, shown: &Shown, body: &'static Enum) -> Option<Edit> {
        let index_of = |field: &Field| match field.value(self.heap)?.get().view() {
            View::Enum(value) => Some(value.variant().index()),
            _ => None,
        };
        let current = index_of(&shown.first).filter(|_| !shown.differs_in(index_of));
        let text = current.map_or(MIXED.to_owned(), |index| body.variants()[index].display_name());
        let chosen = choose(ui, &self.name(&shown.first), &text, || {
            let offered = body.variants().iter().filter(|variant| !variant.meta().has("hidden"));
            let choices = offered.map(|it| {
                let choice =
                    Choice::new(it.display_name(), it.index()).tool_tip(it.meta().tool_tip());
                choice.current(current == Some(it.index()))
            });
            choices.collect()
        })?;
        (Some(chosen) != current).then(|| Edit::Set(body.variants()[chosen].to_value()))
    }

    /// `Some(None)` is a pick of "None".
    fn pick_type(
        &self,
        ui: &mut Ui,
        shown: &Shown,
        type_of: impl Fn(&Field) -> Option<&'static Struct>,
        choices: fn(&Field, Option<&'static Struct>) -> Vec<TypeChoice>,
    ) -> Option<Option<&'static Struct>> {
        let (field, is_mixed) = (&shown.first, shown.differs_in(&type_of));
        let current = type_of(field).filter(|_| !is_mixed);
        let text = match current {
            // A cell cannot be unfolded, so it sums up the payload too.
            Some(current)
                if self.is_cell && matches!(field.ty().kind(), Kind::InstancedStruct(_)) =>
            {
                format!("{} ({})", current.display_name(), field.summary(self.heap))
            }
            Some(current) => current.display_name(),
            None if is_mixed => MIXED.to_owned(),
            None => field.summary(self.heap),
        };
        let is_none = current.is_none() && !is_mixed;
        choose(ui, &self.name(field), &text, || with_none(field, is_none, choices(field, current)))
    }

    pub(super) fn inline_class(&self, ui: &mut Ui, shown: &Shown) -> Option<Edit> {
        let class_of = |field: &Field| field.content(self.heap)?.ty().as_struct();
        let chosen = self.pick_type(ui, shown, class_of, class_choices)?;
        Some(chosen.and_then(Struct::as_class).map_or(Edit::Clear, Edit::SetClass))
    }

    pub(super) fn payload_type(&self, ui: &mut Ui, shown: &Shown) -> Option<Edit> {
        let type_of = |field: &Field| field.content(self.heap)?.ty().as_struct();
        Some(
            self.pick_type(ui, shown, type_of, struct_choices)?
                .map_or(Edit::Clear, Edit::SetStruct),
        )
    }

    pub(super) fn class(&self, ui: &mut Ui, shown: &Shown) -> Option<Edit> {
        let class_of = |field: &Field| match field.value(self.heap)?.get().view() {
            View::Class(class) => class.map(|class| &**class),
            View::Soft(path) => registry().class(path.as_str()).map(|class| &**class),
            _ => None,
        };
        let chosen = self.pick_type(ui, shown, class_of, class_choices)?;
        Some(chosen.and_then(Struct::as_class).map_or(Edit::Clear, |class| Edit::Set(class.into())))
    }

    pub(super) fn reference(&self, ui: &mut Ui, shown: &Shown) -> Option<Action> {
        let (field, heap, is_mixed) = (&shown.first, &*self.heap, shown.is_mixed(self.heap));
        let target = match field.value(heap)?.get().view() {
            _ if is_mixed => None,
            View::Object(id) | View::Weak(id) => heap.cast::<Object>(id),
            View::Soft(path) => heap.find::<Object>(path.as_str()),
            _ => None,
        };
        let text = match target {
            Some(target) => heap.name_of(target).to_string(),
            None if is_mixed => MIXED.to_owned(),
            None => field.summary(heap),
        };
        let is_soft = matches!(field.ty().kind(), Kind::Soft(_));
        let is_none = target.is_none() && !is_mixed && (!is_soft || text == "None");
        let choices = || {
            let choice = |it| Choice::new(heap.path_of(it), Some(it)).current(target == Some(it));
            with_none(field, is_none, field.object_choices(heap).into_iter().map(choice).collect())
        };
        let chosen = ui.add_enabled_ui(shown.is_editable(), |ui| {
            ui.set_max_width(
                ui.available_width() - if target.is_some() { ICON_SIZE + 4.0 } else { 0.0 },
            );
            choose(ui, &self.name(field), &text, choices)
        });
        if let Some(target) = target
            && Icon::Go
                .button(ui, &format!("Open {}", name_of(field)))
                .on_hover_text(heap.path_of(target))
                .clicked()
        {
            return Some(Action::Open(target.into()));
        }
        Some(Action::Edit(chosen.inner?.map_or(Edit::Clear, |object| Edit::Set(object.into()))))
    }
}
