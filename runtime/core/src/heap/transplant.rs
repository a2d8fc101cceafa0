//! Moving a value to another owner, which gets its own copies of the objects that the value owns.

use foldhash::HashMap;

use super::Heap;
use super::instancing::{Instancing, Purpose};
use crate::Result;
use crate::reflect::{Hold, ObjectId, ValueMut};

/// Objects on one side, each with the one that stands for it on the other.
pub(crate) type Counterparts = HashMap<ObjectId, ObjectId>;

/// How the copy of an object relates to the original.
#[derive(Clone, Copy)]
pub(crate) enum Lineage {
    /// The original is its template, whose later edits it follows.
    Instance,
    Duplicate,
}

/// Whether a reference owns its target. `instanced` says that a property around the value does.
pub(crate) fn is_inline(hold: Hold, instanced: bool) -> bool {
    hold == Hold::Instanced || (instanced && hold == Hold::Strong)
}

impl Heap {
    /// Points `value` at the counterparts of its targets. A target that has none is copied if it is
    /// inline, or lies inside an object that has one. The copies join `counterparts`.
    pub(crate) fn transplant(
        &mut self,
        mut value: ValueMut<'_>,
        instanced: bool,
        owner: ObjectId,
        lineage: Lineage,
        counterparts: &mut Counterparts,
    ) -> Result<()> {
        let (mut inline, mut others) = (Vec::new(), Vec::new());
        self.visit_targets(value.reborrow(), &mut |id, hold| {
            if self.is_valid(id) && !self.is_package(id) {
                if is_inline(hold, instanced) { inline.push(id) } else { others.push(id) }
            }
        });
        if inline.is_empty() && others.is_empty() {
            return Ok(());
        }
        let mut instancing = Instancing::new(match lineage {
            Lineage::Instance => Purpose::Instance,
            Lineage::Duplicate => Purpose::Duplicate,
        });
        counterparts.iter().for_each(|(&source, &copy)| instancing.assume(source, copy));
        for id in inline {
            if !instancing.plan_if_inside(self, id)? {
                let name = self.raw_name(id).filter(|_| !self.is_default_object(id));
                instancing.copy_as(self, id, self.class_of(id), owner, name)?;
            }
        }
        others.into_iter().try_for_each(|id| instancing.plan_if_inside(self, id).map(drop))?;
        let made = instancing.finish(self)?;
        counterparts.extend(instancing.sources().zip(made.iter().copied()));
        let remapped =
            self.remap(value, &mut |id, _| *id = counterparts.get(id).copied().unwrap_or(*id));
        match lineage {
            Lineage::Instance if instancing.sources().all(|id| self.is_unlisted(id)) => {
                self.initialize(&made);
            }
            Lineage::Instance => self.initialize_copies(&made, &instancing),
            Lineage::Duplicate => self.complete_duplicates(&made, &instancing),
        }
        remapped
    }
}
