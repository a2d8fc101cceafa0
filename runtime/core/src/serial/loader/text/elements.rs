//! Assignments to the elements of a list, and Unreal's operations on it.
//!
//! Unreal writes only how a list differs from the archetype's, so they change what is there.

use foldhash::HashSet;

use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Binding, Kind, ListMut, Type, ValueMut, View, ViewMut, out_of_range};
use crate::serial::NoteKind;
use crate::serial::loader::{Fitted, Loader};
use crate::serial::node::{ListEdit, Node, Operation, Unread, excerpt, literal};

/// How far past the end of a list an index may lie. Unreal leaves out elements that are default.
const MAX_GAP: usize = 4096;

impl Loader<'_> {
    /// Applies `parts` in order: to an empty list if it `replaces`, and else to what `into` holds.
    pub(super) fn elements(
        &mut self,
        mut parts: &[ListEdit<'_>],
        replaces: bool,
        mut into: ValueMut<'_>,
    ) -> Fitted {
        let ty = into.ty();
        let lists_all =
            || parts.iter().enumerate().all(|(at, part)| part.0 == Operation::SetElement(at));
        // The elements of a set have no places, so there is nothing for an index to keep.
        let is_whole = match into.as_ref().view() {
            View::Set(set) => (replaces || set.is_empty()) && lists_all(),
            View::Tuple(_) => lists_all(),
            _ => false,
        };
        if is_whole {
            self.budget.allocate(parts.len(), size_of::<&str>() + size_of::<Node<'_>>())?;
            return self.collection(&parts.iter().map(|it| it.1).collect::<Vec<_>>(), into);
        }
        if let Some(whole) = parts.iter().position(|part| part.0 == Operation::Set) {
            let fitted = self.assign(&literal(parts[whole].1), into.reborrow())?;
            parts = &parts[whole + 1..];
            return Ok(fitted && (parts.is_empty() || self.elements(parts, false, into)?));
        }
        match ty.kind() {
            Kind::Option(_) => {
                self.content(&Node::Unread(Unread::Elements { parts, replaces }), replaces, into)
            }
            Kind::MulticastDelegate(_) => self.edit_bindings(parts, into),
            _ => match into.view() {
                ViewMut::List(mut list) => {
                    if replaces && !list.is_fixed() {
                        list.clear()?;
                    }
                    self.edit_list(parts, list, ty)
                }
                _ => self.misplaced(parts[0].0, ty),
            },
        }
    }

    #[cold]
    fn misplaced(&mut self, operation: Operation, ty: &Type) -> Fitted {
        let what = match operation {
            Operation::SetElement(_) => "a list or an array takes an index".to_owned(),
            _ => format!("a list takes `.{operation:?}`"),
        };
        let message = format!("only {what}, and this is a `{ty}`; write the whole value");
        self.lose(NoteKind::Mismatch, ty, Error::new(ErrorKind::TypeMismatch, message))
    }

    #[cold]
    fn absent(&mut self, text: &str, ty: &Type) -> Fitted {
        let message = format!(
            "there is no `{}` to remove; give the property the default that it had where the text \
             was written",
            excerpt(text)
        );
        self.lose(NoteKind::Mismatch, ty, Error::new(ErrorKind::NotFound, message))
    }

    fn edit_list(&mut self, parts: &[ListEdit<'_>], mut list: ListMut<'_>, ty: &Type) -> Fitted {
        let room = list.len() + if list.is_fixed() { 0 } else { parts.len() + MAX_GAP };
        let is_ordered = parts.is_sorted_by(|a, b| match (a.0, b.0) {
            (Operation::SetElement(a), Operation::SetElement(b)) => a < b,
            _ => false,
        });
        let mut given = HashSet::default();
        // Which elements could not be read. They keep their places until no index counts on those.
        let mut lost = Vec::new();
        for &(operation, text) in parts {
            let index = match operation {
                Operation::SetElement(index) => index,
                Operation::Add if !list.is_fixed() => list.len(),
                _ => {
                    // The elements have other places now.
                    given = HashSet::default();
                    self.remove(operation, text, (&mut list, &mut lost), ty)?;
                    continue;
                }
            };
            let set = |this: &mut Self| {
                if index >= room {
                    return this.lose(NoteKind::Mismatch, ty, out_of_range(index, list.len()));
                }
                if !is_ordered && operation != Operation::Add && !given.insert(index) {
                    let message = "it is given twice, and only the first can be kept; remove one";
                    let reason = Error::new(ErrorKind::DataLoss, message);
                    return this.lose(NoteKind::Mismatch, ty, reason);
                }
                while list.len() <= index {
                    list.push(this.fresh(list.element_type())?)?;
                }
                let element = list.reborrow().get(index).expect("the list is that long");
                this.partial = None;
                let fitted = this.assign(&literal(text), element)?;
                if !this.is_kept(fitted, list.element_type()) && !list.is_fixed() {
                    lost.resize(list.len(), false);
                    lost[index] = true;
                }
                Ok(fitted)
            };
            self.at(|error| error.in_element(index), set)?;
        }
        if let Some(first) = lost.iter().position(|&is_lost| is_lost) {
            let tail = (first..list.len()).rev().map(|index| Ok((index, list.remove(index)?)));
            for (index, element) in tail.collect::<Result<Vec<_>>>()?.into_iter().rev() {
                if lost.get(index) != Some(&true) {
                    list.push(element)?;
                }
            }
        }
        Ok(true)
    }

    /// Each element that a removal compares or moves counts against the budget, which bounds its time.
    fn remove(
        &mut self,
        operation: Operation,
        text: &str,
        (list, lost): (&mut ListMut<'_>, &mut Vec<bool>),
        ty: &Type,
    ) -> Fitted {
        let places: Vec<usize> = match operation {
            _ if list.is_fixed() => return self.misplaced(operation, ty),
            Operation::Empty => {
                lost.clear();
                return list.clear().map(|()| true);
            }
            Operation::RemoveIndex => match text.parse() {
                Ok(index) if index < list.len() => vec![index],
                Ok(index) => return self.absent(&format!("[{index}]"), ty),
                Err(_) => return self.refuse("the index of an element", text, ty),
            },
            _ => {
                let mut wanted = self.fresh(list.element_type())?;
                if !self.assign(&literal(text), wanted.as_mut())? {
                    return Ok(false);
                }
                self.budget.allocate(1, list.len() * size_of::<usize>())?;
                let elements = list.reborrow().elements().enumerate();
                elements.filter(|(_, it)| it.as_ref() == wanted.as_ref()).map(|it| it.0).collect()
            }
        };
        for &index in places.iter().rev() {
            self.budget.allocate(1, list.len() - index)?;
            if index < lost.len() {
                lost.remove(index);
            }
            list.remove(index)?;
        }
        if places.is_empty() { self.absent(text, ty) } else { Ok(true) }
    }

    fn edit_bindings(&mut self, parts: &[ListEdit<'_>], mut into: ValueMut<'_>) -> Fitted {
        fn bindings(of: &ValueMut<'_>) -> Vec<Binding> {
            let View::MulticastDelegate(all) = of.as_ref().view() else {
                unreachable!("the caller found a multicast delegate")
            };
            all.to_vec()
        }
        let (ty, mut all) = (into.ty(), bindings(&into));
        for &(operation, text) in parts {
            match operation {
                Operation::Empty => all.clear(),
                Operation::Add | Operation::Remove => {
                    self.collection(&[text], into.reborrow())?;
                    self.budget.allocate(1, size_of_val(&all[..]))?;
                    let Some(binding) = bindings(&into).pop() else { continue };
                    match (operation, all.contains(&binding)) {
                        (Operation::Add, false) => all.push(binding),
                        (Operation::Add, true) => {}
                        (_, true) => all.retain(|it| *it != binding),
                        (_, false) => _ = self.absent(text, ty)?,
                    }
                }
                _ => _ = self.misplaced(operation, ty)?,
            }
        }
        if let ViewMut::MulticastDelegate(into) = into.view() {
            into.clear();
            into.extend(all);
        }
        Ok(true)
    }
}
