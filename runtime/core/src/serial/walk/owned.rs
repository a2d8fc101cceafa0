//! The check behind `SaveOptions::only_owned`.

use foldhash::HashMap;

use super::visit::{Immediate, Visitor};
use super::{Graph, Holder};
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Hold, ValueRef};

/// How many links of the way to an object an error spells out.
const SHOWN_LINKS: usize = 64;

#[derive(Default)]
pub(super) struct Ownership {
    /// Who first pointed at each object.
    finders: HashMap<u32, Holder>,
    owned_by: HashMap<Holder, Vec<u32>>,
}

impl Ownership {
    fn take_owned(&mut self, owner: Holder) -> Vec<u32> {
        self.owned_by.remove(&owner).unwrap_or_default()
    }

    pub(super) fn found(&mut self, object: usize, by: Holder) {
        self.finders.insert(object as u32, by);
    }

    pub(super) fn owns(&mut self, owner: Holder, object: u32) {
        self.owned_by.entry(owner).or_default().push(object);
    }

    pub(super) fn check<'h>(
        mut self,
        graph: &Graph<'h>,
        value: Option<ValueRef<'h>>,
    ) -> Result<()> {
        let heap = graph.heap();
        for (object, (id, _)) in graph.objects.iter().enumerate() {
            if let Some(outer) = graph.number(heap.raw_outer(*id)) {
                self.owns(Some(outer), object as u32);
            }
        }
        let mut owned = vec![false; graph.objects.len()];
        let mut pending = if graph.rooted { vec![0] } else { self.take_owned(None) };
        while let Some(object) = pending.pop() {
            owned[object as usize] = true;
            pending.extend(self.take_owned(Some(object)));
        }
        let Some(unowned) = owned.iter().position(|owned| !owned) else { return Ok(()) };

        let message = format!(
            "`{}` is not owned by what is being saved; make the property `instanced`, move the \
             object inside the root or to a named package, or save without `only_owned`",
            heap.path_of(graph.objects[unowned].0)
        );
        let (mut error, mut object) = (Error::new(ErrorKind::NotAllowed, message), unowned as u32);
        for _ in 0..SHOWN_LINKS {
            let Some(&finder) = self.finders.get(&object) else { break };
            // The visit fails at the reference, so that the error gains the path to it.
            let wanted = graph.objects[object as usize].0;
            let each = &mut |id, _| if id == wanted { Err(error.clone()) } else { Ok(()) };
            let holder = finder.map(|finder| graph.values(finder as usize)).or(value);
            let located =
                holder.and_then(|it| Immediate { graph, each }.visit(it, Hold::Strong, 0).err());
            error = located.unwrap_or(error);
            let Some(finder) = finder else { return Err(error) };
            object = finder;
        }
        Err(graph.blame(object as usize, error))
    }
}
