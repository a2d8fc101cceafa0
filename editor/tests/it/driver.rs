//! What a user does, in the names that a screen reader would say.

use std::path::Path;

use egui::accesskit::Role;
use egui::{Key, Modifiers, OutputCommand};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;
use uobject::prelude::*;
use uobject_editor::{DetailsPanel, Editor};

pub trait User {
    fn settle(&mut self);
    fn sees(&self, name: &str) -> bool;
    fn reads(&self, words: &str) -> bool;
    fn value_of(&self, name: &str) -> String;
    fn click(&mut self, name: &str);
    /// Replaces the text of a box or a number, and leaves the focus there.
    fn write(&mut self, name: &str, text: &str);
    fn press(&mut self, modifiers: Modifiers, key: Key);
    /// Clicks "Copy" in a menu, and returns what went to the clipboard.
    fn copy(&mut self, menu: &str) -> String;

    fn enter(&mut self, name: &str, text: &str) {
        self.write(name, text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn pick(&mut self, name: &str, choice: &str) {
        self.click(name);
        // A long list shows only its first rows.
        if !self.sees(choice) {
            self.write("Search choices", choice);
        }
        self.click(choice);
    }
}

impl<State> User for Harness<'_, State> {
    fn settle(&mut self) {
        self.run();
    }

    fn sees(&self, name: &str) -> bool {
        self.query_all_by_label(name).next().is_some()
    }

    fn reads(&self, words: &str) -> bool {
        self.query_all_by_label_contains(words).next().is_some()
    }

    #[track_caller]
    fn value_of(&self, name: &str) -> String {
        self.get_by_label(name).value().unwrap_or_default()
    }

    #[track_caller]
    fn click(&mut self, name: &str) {
        // A menu or a dialog comes after what it covers, and a label is not for clicking.
        let named = self.query_all_by_label(name);
        let widget = named
            .rev()
            .find(|node| egui_kittest::kittest::NodeT::accesskit_node(node).role() != Role::Label);
        widget.unwrap_or_else(|| panic!("there is no `{name}`")).click();
        self.settle();
    }

    #[track_caller]
    fn write(&mut self, name: &str, text: &str) {
        self.click(name);
        self.press(Modifiers::COMMAND, Key::A);
        self.event(egui::Event::Text(text.to_owned()));
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn copy(&mut self, menu: &str) -> String {
        self.click(menu);
        self.get_by_label("Copy").click_accesskit();
        self.step();
        let text =
            self.output().platform_output.commands.iter().find_map(|command| match command {
                OutputCommand::CopyText(text) => Some(text.clone()),
                _ => None,
            });
        self.press(Modifiers::NONE, Key::Escape);
        text.expect("nothing was copied")
    }
}

fn harness<State: 'static>(
    show: fn(&mut egui::Ui, &mut State),
    state: State,
) -> Harness<'static, State> {
    let builder = Harness::builder().with_size([1200.0, 1200.0]).with_max_steps(100);
    builder.build_ui_state(show, state)
}

/// A program that embeds the panel.
pub struct Host {
    pub heap: Heap,
    pub panel: DetailsPanel,
    pub selection: Vec<ObjectPtr<Object>>,
}

pub fn panel_on<T: IsA<Object>>(heap: Heap, objects: &[ObjectPtr<T>]) -> Harness<'static, Host> {
    let selection = objects.iter().map(|object| object.upcast()).collect();
    let host = Host { heap, panel: DetailsPanel::new(), selection };
    harness(|ui, host| _ = host.panel.show(ui, &mut host.heap, &host.selection), host)
}

pub fn editor_on(folder: &Path) -> Harness<'static, Editor> {
    let mut heap = Heap::new();
    heap.mount("/Game", folder).unwrap();
    let mut editor = harness(|ui, editor| editor.show(ui), Editor::new(heap));
    editor.settle();
    editor
}

/// A copy of the example's assets.
pub fn samples() -> TempDir {
    fn copy(from: &Path, to: &Path) {
        std::fs::create_dir_all(to).unwrap();
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            match entry.path().is_dir() {
                true => copy(&entry.path(), &to.join(entry.file_name())),
                false => _ = std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/editor/content"), folder.path());
    folder
}
