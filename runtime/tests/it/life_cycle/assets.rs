//! Making, copying and changing assets.

use uobject::Result;
use uobject::prelude::*;

use super::model::{self, Asset, AssetId, Element, Part};
use super::operation::{Action, CopyRoute, Writer};
use super::project::Project;
use super::types::{Bag, LifeItem, LifeRule};

const MAX_ASSETS: usize = 6;

type Code = Box<dyn FnOnce(&mut Heap) -> Result<()>>;

/// A change of one part, for each kind of writer.
struct Write {
    /// Checked edits, each with its path.
    edits: Vec<(String, Edit)>,
    code: Code,
}

impl Write {
    fn new(path: String, edit: Edit, code: impl FnOnce(&mut Heap) + 'static) -> Self {
        let code = |heap: &mut Heap| {
            code(heap);
            Ok(())
        };
        Self { edits: vec![(path, edit)], code: Box::new(code) }
    }

    fn set(item: ObjectPtr<LifeItem>, path: String, value: impl Into<Value>) -> Self {
        let value = value.into();
        Self {
            edits: vec![(path.clone(), Edit::Set(value.clone()))],
            code: Box::new(move |heap| heap.set_property(item, &path, value)),
        }
    }

    /// Follows the edit that makes an element with the one that gives it its value.
    fn then_set(mut self, path: String, value: i32) -> Self {
        self.edits.push((path, Edit::Set(value.into())));
        self
    }
}

impl Project {
    /// Adds an asset to the model, and gives its id, its name and an empty package for it.
    fn new_asset(&mut self, mut asset: Asset) -> Result<(AssetId, String, ObjectPtr<Package>)> {
        let id = self.model.fresh_number() as AssetId;
        let name = format!("Item{id}");
        asset.insert(Part::Name, vec![Element::Text(name.clone())]);
        self.model.assets.insert(id, asset);
        let package = self.heap.new_package(format!("/Game/{name}"))?;
        Ok((id, name, package))
    }

    pub fn create(&mut self, is_long: bool) -> Result<()> {
        if self.model.assets.len() == MAX_ASSETS {
            return Ok(());
        }
        let parts = Part::properties().chain(Part::LINKS);
        let (id, name, package) =
            self.new_asset(parts.map(|it| (it, it.default_value())).collect())?;
        let mut item = LifeItem::default();
        for _ in 0..if is_long { 260 } else { 3 } {
            let number = self.model.fresh_number();
            item.levels.push(number);
            item.stock.insert(number, 0);
            self.model.part_mut(id, Part::Levels).push(Element::Number(number));
            self.model.part_mut(id, Part::Stock).push(Element::Entry { key: number, value: 0 });
        }
        self.heap.add_asset(package, name, item).map(drop)
    }

    pub fn copy(&mut self, source: AssetId, route: CopyRoute) -> Result<()> {
        if self.model.assets.len() == MAX_ASSETS {
            return Ok(());
        }
        let original = self.item(source)?;
        let (id, name, package) = self.new_asset(self.model.assets[&source].clone())?;
        for part in [Part::Upgrade, Part::Hint, Part::Bag] {
            let references = self.model.part_mut(id, part).iter_mut();
            references
                .filter(|it| **it == Element::Asset(source))
                .for_each(|it| *it = Element::Asset(id));
        }
        let heap = &mut self.heap;
        let copy = match route {
            CopyRoute::Duplicate => heap.duplicate(original, package)?.upcast(),
            CopyRoute::Paste => {
                let text = heap.copy_objects(&[original.into()])?;
                heap.paste_objects(text.as_bytes(), &LoadOptions::new().outer(package).strict())?
                    .value[0]
            }
            CopyRoute::Variant => {
                let request = NewObject::from_template(original).outer(package).as_template();
                heap.create(request)?.upcast()
            }
        };
        if route == CopyRoute::Variant {
            Part::LINKS.into_iter().for_each(|part| self.model.part_mut(id, part).clear());
            self.model.part_mut(id, Part::Template).push(Element::Asset(source));
        }
        // A reference that the source inherited, and that led to it, now leads to the copy.
        for part in Part::OTHERS {
            if self.model.assets[&id][&part] != self.model.inherited(id, part) {
                self.model.set_overridden(id, part);
            }
        }
        if !heap[package].assets.contains(&copy) {
            heap[package].assets.push(copy);
        }
        // This also moves the copy's soft references to itself.
        heap.rename_asset(copy, &name)?;
        self.clear_history()
    }

    pub fn change(
        &mut self,
        id: AssetId,
        part: Part,
        action: Action,
        index: usize,
        writer: Writer,
    ) -> Result<()> {
        // A plain write is not passed on, so a variant would depend on when it was last loaded.
        let is_plain_override = writer == Writer::Game
            && Part::NUMBERS.contains(&part)
            && self.model.variants_of(id).is_empty();
        let is_in_family = self.model.is_in_family(id);
        let writer = if is_in_family && !is_plain_override { Writer::Designer } else { writer };
        let (item, mut value) = (self.item(id)?, self.model.assets[&id][&part].clone());
        let write = match Part::CONTAINERS.contains(&part) {
            true => self.write_element(item, part, action, index, &mut value),
            false => self.write_whole(item, part, index, &mut value)?,
        };
        if value == self.model.assets[&id][&part] {
            return Ok(());
        }
        match writer {
            Writer::Designer => self.undoable(|project| {
                project.model.edit(id, part, value);
                project.heap.transact("Edit", |heap| {
                    write
                        .edits
                        .into_iter()
                        .try_for_each(|(path, edit)| heap.edit(item, &path, edit))
                })
            }),
            Writer::Tool => self.undoable(|project| {
                *project.model.part_mut(id, part) = value;
                project.heap.transact("Write", write.code)
            }),
            Writer::Game => {
                // Undoing an earlier rename would leave this path as it is, which the model cannot say.
                if part == Part::Hint || is_in_family {
                    self.clear_history()?;
                }
                self.model.set_overridden(id, part);
                *self.model.part_mut(id, part) = value;
                (write.code)(&mut self.heap)
            }
        }
    }

    fn write_whole(
        &mut self,
        item: ObjectPtr<LifeItem>,
        part: Part,
        index: usize,
        value: &mut Vec<Element>,
    ) -> Result<Write> {
        let (path, number) = (part.path().to_owned(), self.model.fresh_number());
        let target_id = self.nth_asset(index).unwrap();
        let target = self.item(target_id)?;
        let (element, write) = match part {
            Part::Title => {
                let title = format!("A \"title\", = {number}");
                let text = Text::localized("Items", "title", title.as_str());
                let edit = Edit::Set(title.clone().into());
                (Element::Text(title), Write::new(path, edit, move |heap| heap[item].title = text))
            }
            Part::Upgrade => (Element::Asset(target_id), Write::set(item, path, target)),
            Part::Hint => {
                let soft = SoftObjectPtr::to(&self.heap, target);
                (Element::Asset(target_id), Write::set(item, path, soft))
            }
            Part::Bag => {
                let edit = Edit::Set(vec![target].into());
                let code = move |heap: &mut Heap| heap[item].bag = Bag(vec![target]);
                (Element::Asset(target_id), Write::new(path, edit, code))
            }
            _ => (Element::Number(number), Write::set(item, path, number)),
        };
        *value = vec![element];
        Ok(write)
    }

    fn write_element(
        &mut self,
        item: ObjectPtr<LifeItem>,
        part: Part,
        action: Action,
        index: usize,
        value: &mut Vec<Element>,
    ) -> Write {
        let action = if value.is_empty() { Action::Insert } else { action };
        let at = index % (value.len() + usize::from(action == Action::Insert));
        let (container, number) = (part.path().to_owned(), self.model.fresh_number());
        let key = match value.get(at) {
            Some(&Element::Entry { key, .. }) if action != Action::Insert => key,
            _ => number,
        };
        let new = match part {
            Part::Levels => Element::Number(number),
            _ => Element::Entry { key, value: number },
        };
        match action {
            Action::Set => value[at] = new,
            Action::Insert if part == Part::Stock => value.push(new),
            Action::Insert => value.insert(at, new),
            Action::Remove => drop(value.remove(at)),
        }

        let element = format!("{container}[{}]", if part == Part::Stock { key } else { at as i32 });
        let leaf =
            if part == Part::Rules { format!("{element}.strength") } else { element.clone() };
        match (action, part) {
            (Action::Set, _) => Write::set(item, leaf, number),
            (Action::Remove, _) => Write::new(element, Edit::Remove, move |heap| match part {
                Part::Levels => _ = heap[item].levels.remove(at),
                Part::Stock => _ = heap[item].stock.remove(&key),
                _ => _ = heap[item].rules.remove(at),
            }),
            (Action::Insert, Part::Levels) => {
                let code = move |heap: &mut Heap| heap[item].levels.insert(at, number);
                Write::new(container, Edit::Insert(at), code).then_set(leaf, number)
            }
            (Action::Insert, Part::Stock) => {
                let code = move |heap: &mut Heap| _ = heap[item].stock.insert(key, number);
                Write::new(container, Edit::Push(key.into()), code).then_set(leaf, number)
            }
            (Action::Insert, _) => {
                let mut write = Write::new(container, Edit::Insert(at), move |heap| {
                    let rule = heap.add_in(item, LifeRule { number, strength: number });
                    heap[item].rules.insert(at, rule);
                });
                write.edits.push((element.clone(), Edit::SetClass(LifeRule::class())));
                write.then_set(element + ".number", number).then_set(leaf, number)
            }
        }
    }

    pub fn delete(&mut self, id: AssetId) -> Result<()> {
        if self.model.is_in_family(id) {
            return Ok(());
        }
        let (item, path) = (self.item(id)?, model::path_of(&self.model.assets[&id]));
        self.heap.delete_package(self.heap.package_of(item).unwrap())?;
        self.model.assets.remove(&id);
        for (part, value) in self.model.assets.values_mut().flatten() {
            if *value == [Element::Asset(id)] {
                // A soft reference keeps its path, and the others become null.
                *value = Vec::from_iter((*part == Part::Hint).then(|| Element::Text(path.clone())));
            }
        }
        self.clear_history()
    }

    /// Every package is loaded at this point, since each step ends by looking at all of them.
    pub fn rename(&mut self, id: AssetId) -> Result<()> {
        let (item, name) = (self.item(id)?, format!("Renamed{}", self.model.fresh_number()));
        self.undoable(|project| {
            *project.model.part_mut(id, Part::Name) = vec![Element::Text(name.clone())];
            project.heap.rename_asset(item, &name)
        })
    }
}
