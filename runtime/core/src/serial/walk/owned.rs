//! The check behind `SaveOptions::only_owned`.

use super::{Graph, Holder, Pair, Visitor};
use crate::compact::NumberMap;
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Hold, ObjectId, ValueRef};

/// How many links of the way to an object an error spells out.
const SHOWN_LINKS: usize = 64;

#[derive(Default)]
pub(super) struct Ownership {
    /// Who first pointed at each object.
    finders: NumberMap<Holder>,
    owned_by: NumberMap<Vec<u32>>,
}

fn key(holder: Holder) -> u128 {
    holder.map_or(u128::MAX, u128::from)
}

impl Ownership {
    fn take_owned(&mut self, owner: Holder) -> Vec<u32> {
        self.owned_by.get_mut(key(owner)).map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn found(&mut self, object: usize, by: Holder) {
        self.finders.insert(object as u128, by);
    }

    pub(super) fn owns(&mut self, owner: Holder, object: u32) {
        self.owned_by.or_insert(key(owner), Vec::new()).push(object);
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
        let Some(stranger) = owned.iter().position(|owned| !owned) else { return Ok(()) };

        let message = format!(
            "`{}` is not owned by what is being saved; make the property `instanced`, move the \
             object inside the root or to a named package, or save without `only_owned`",
            heap.path_of(graph.objects[stranger].0)
        );
        let (mut error, mut object) = (Error::new(ErrorKind::NotAllowed, message), stranger as u32);
        for _ in 0..SHOWN_LINKS {
            let Some(&finder) = self.finders.get(object.into()) else { break };
            let mut search =
                Search { graph, wanted: graph.objects[object as usize].0, error: error.clone() };
            let holder = finder.map(|finder| graph.values(finder as usize)).or(value);
            error = holder
                .and_then(|holder| search.visit(holder, Hold::Strong, 0).err())
                .unwrap_or(error);
            let Some(finder) = finder else { return Err(error) };
            object = finder;
        }
        Err(graph.blame(object as usize, error))
    }
}

/// Fails at one reference, so that the error gains the path to it.
struct Search<'a, 'h> {
    graph: &'a Graph<'h>,
    wanted: ObjectId,
    error: Error,
}

impl<'h> Visitor<'h> for Search<'_, 'h> {
    fn graph(&self) -> &Graph<'h> {
        self.graph
    }

    fn reference(&mut self, id: ObjectId, _: Hold) -> Result<()> {
        if id == self.wanted { Err(self.error.clone()) } else { Ok(()) }
    }

    fn unordered(&mut self, entries: Vec<Pair<'h>>, hold: Hold, depth: usize) -> Result<()> {
        for (key, value) in entries {
            self.visit(key, hold, depth)?;
            self.visit(value, hold, depth)?;
        }
        Ok(())
    }
}
