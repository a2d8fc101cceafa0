//! Variants: what the model passes on to them, and the operations that only they have.

use uobject::Result;
use uobject::prelude::*;

use super::model::{AssetId, Element, Model, Part};
use super::project::Project;

/// Among the list edits, it says that the variant has put its inherited rules in another order.
const REORDERED: Element = Element::Number(0);

fn number_of(rule: &Element) -> i32 {
    let &Element::Entry { key, .. } = rule else { unreachable!("{rule:?} is no rule") };
    key
}

fn find(rules: &[Element], number: i32) -> Option<&Element> {
    rules.iter().find(|it| number_of(it) == number)
}

/// Puts `rule` before the first of `following` that `rules` has, or else at the end.
fn insert_before<'a>(
    rules: &mut Vec<Element>,
    rule: Element,
    mut following: impl Iterator<Item = &'a Element>,
) {
    let at = following.find_map(|next| rules.iter().position(|it| it.is_same_element(next)));
    rules.insert(at.unwrap_or(rules.len()), rule);
}

impl Model {
    pub fn template_of(&self, asset: AssetId) -> Option<AssetId> {
        match self.assets[&asset][&Part::Template][..] {
            [Element::Asset(template)] => Some(template),
            _ => None,
        }
    }

    pub fn variants_of(&self, asset: AssetId) -> Vec<AssetId> {
        self.assets.keys().copied().filter(|&it| self.template_of(it) == Some(asset)).collect()
    }

    pub fn is_in_family(&self, asset: AssetId) -> bool {
        self.template_of(asset).is_some() || !self.variants_of(asset).is_empty()
    }

    fn has(&self, asset: AssetId, part: Part, element: &Element) -> bool {
        self.assets[&asset][&part].contains(element)
    }

    fn add(&mut self, asset: AssetId, part: Part, element: Element) {
        let all = self.part_mut(asset, part);
        all.push(element);
        all.sort();
        all.dedup();
    }

    pub fn is_overridden(&self, asset: AssetId, part: Part) -> bool {
        self.has(asset, Part::Overrides, &Element::Text(part.path().into()))
    }

    pub fn set_overridden(&mut self, asset: AssetId, part: Part) {
        if self.template_of(asset).is_some() {
            self.add(asset, Part::Overrides, Element::Text(part.path().into()));
        }
    }

    /// What the asset has after a reset. A template's reference to itself leads to the variant.
    pub fn inherited(&self, asset: AssetId, part: Part) -> Vec<Element> {
        let Some(template) = self.template_of(asset) else { return part.default_value() };
        let own = |it: &Element| match *it == Element::Asset(template) {
            true => Element::Asset(asset),
            false => it.clone(),
        };
        self.assets[&template][&part].iter().map(own).collect()
    }

    /// A checked edit.
    pub fn edit(&mut self, asset: AssetId, part: Part, new: Vec<Element>) {
        if part != Part::Rules {
            self.set_overridden(asset, part);
        } else if self.template_of(asset).is_some() {
            let (old, base) = (self.assets[&asset][&part].clone(), self.inherited(asset, part));
            for rule in old.iter().filter(|it| find(&base, number_of(it)).is_some()) {
                let number = Element::Number(number_of(rule));
                match find(&new, number_of(rule)) {
                    None => self.add(asset, Part::ListEdits, number),
                    Some(changed) if changed != rule => self.add(asset, Part::Overrides, number),
                    Some(_) => {}
                }
            }
            let order = |of: &[Element], among: &[Element]| {
                Vec::from_iter(of.iter().map(number_of).filter(|&it| find(among, it).is_some()))
            };
            if order(&new, &base) != order(&base, &new) {
                self.add(asset, Part::ListEdits, REORDERED);
            }
        }
        self.store(asset, part, new);
    }

    pub fn reset(&mut self, asset: AssetId, part: Part) {
        self.part_mut(asset, Part::Overrides).retain(|it| match it {
            Element::Text(path) => path != part.path(),
            _ => part != Part::Rules,
        });
        self.part_mut(asset, Part::ListEdits).retain(|_| part != Part::Rules);
        self.store(asset, part, self.inherited(asset, part));
    }

    /// Gives the asset a value, which its variants follow.
    fn store(&mut self, asset: AssetId, part: Part, new: Vec<Element>) {
        let old = std::mem::replace(self.part_mut(asset, part), new.clone());
        // The override of a rule's strength goes with the rule.
        self.part_mut(asset, Part::Overrides).retain(|it| {
            !matches!(*it, Element::Number(it) if part == Part::Rules && find(&new, it).is_none())
        });
        for variant in self.variants_of(asset) {
            if part == Part::Rules {
                self.store(variant, part, self.merged_rules(variant, &old, &new));
            } else if !self.is_overridden(variant, part) {
                self.store(variant, part, self.inherited(variant, part));
            }
        }
    }

    fn merged_rules(&self, variant: AssetId, old: &[Element], new: &[Element]) -> Vec<Element> {
        let own = &self.assets[&variant][&Part::Rules];
        let has = |part, rule: &Element| self.has(variant, part, &Element::Number(number_of(rule)));
        let mut base = Vec::from_iter(new.iter().filter(|it| !has(Part::ListEdits, it)).cloned());
        for rule in base.iter_mut().filter(|it| has(Part::Overrides, it)) {
            *rule = find(own, number_of(rule)).unwrap().clone();
        }
        let is_in = |all: &[Element], rule: &Element| find(all, number_of(rule)).is_some();
        let mut rules = base.clone();
        if self.has(variant, Part::ListEdits, &REORDERED) {
            rules = own.iter().filter_map(|it| find(&base, number_of(it))).cloned().collect();
            for (at, rule) in base.iter().enumerate().filter(|(_, it)| !is_in(own, it)) {
                insert_before(&mut rules, rule.clone(), base[at + 1..].iter());
            }
        }
        for (at, rule) in own.iter().enumerate().filter(|(_, it)| !is_in(old, it)) {
            insert_before(&mut rules, rule.clone(), own[at + 1..].iter());
        }
        rules
    }
}

impl Project {
    /// Changes the model, and if that makes a difference, the heap in one step.
    fn edit_both(
        &mut self,
        change: impl FnOnce(&mut Model),
        edit: impl FnOnce(&mut Heap) -> Result<()>,
    ) -> Result<()> {
        let before = self.model.assets.clone();
        change(&mut self.model);
        let after = std::mem::replace(&mut self.model.assets, before);
        if after == self.model.assets {
            return Ok(());
        }
        self.undoable(|project| {
            project.model.assets = after;
            project.heap.transact("Edit", edit)
        })
    }

    pub fn reset(&mut self, id: AssetId, part: Part) -> Result<()> {
        let item = self.item(id)?;
        self.edit_both(|it| it.reset(id, part), |heap| heap.edit(item, part.path(), Edit::Reset))
    }

    /// Overrides a part with the value that it has.
    pub fn pin(&mut self, id: AssetId, part: Part) -> Result<()> {
        let item = self.item(id)?;
        if part == Part::Rules {
            return Ok(());
        }
        let mark = |heap: &mut Heap| heap.set_overridden(item, part.path(), true);
        self.edit_both(|it| it.set_overridden(id, part), mark)
    }

    pub fn apply_to_base(&mut self, id: AssetId, part: Part) -> Result<()> {
        let template = self.model.template_of(id).filter(|_| self.model.is_overridden(id, part));
        let Some(template) = template else { return Ok(()) };
        let (item, mut value) = (self.item(id)?, self.model.assets[&id][&part].clone());
        // No variant can inherit a reference to its template: it would lead to the variant.
        if value == [Element::Asset(template)] {
            return Ok(());
        }
        if value == [Element::Asset(id)] {
            value = vec![Element::Asset(template)];
        }
        let change = |model: &mut Model| {
            model.edit(template, part, value);
            model.reset(id, part);
        };
        self.edit_both(change, |heap| heap.edit(item, part.path(), Edit::ApplyToBase))
    }

    pub fn move_rule(&mut self, id: AssetId, from: usize, to: usize) -> Result<()> {
        let (item, mut rules) = (self.item(id)?, self.model.assets[&id][&Part::Rules].clone());
        let Some((from, to)) = from.checked_rem(rules.len()).zip(to.checked_rem(rules.len()))
        else {
            return Ok(());
        };
        let rule = rules.remove(from);
        rules.insert(to, rule);
        // The model of undo knows nothing of moves among other writers' elements.
        if !self.model.is_in_family(id) {
            return Ok(());
        }
        let edit = |heap: &mut Heap| heap.edit(item, &format!("rules[{from}]"), Edit::MoveTo(to));
        self.edit_both(|it| it.edit(id, Part::Rules, rules), edit)
    }
}
