//! The results of processors.

use uobject_core::Collector;
use uobject_core::reflect::{Class, Value, ValueRef};

use super::{Node, work_of};

/// The output of each processor that has run and has one, the latest last.
#[derive(Default)]
pub(crate) struct Outputs(Vec<(&'static Class, Value)>);

impl Outputs {
    fn position(&self, class: &Class) -> Option<usize> {
        self.0.iter().position(|it| it.0 == class)
    }

    /// Takes the output of `node` out, or else gives a default value.
    pub(super) fn take(&mut self, node: &Node) -> Value {
        let taken = self.position(node.class).map(|at| self.0.remove(at).1);
        taken.unwrap_or_else(|| Value::default_of((node.entry.output)()))
    }

    /// Forgets what `node` has worked out.
    pub(super) fn clear(&mut self, node: &Node) {
        self.0.retain(|it| it.0 != node.class);
    }

    pub(super) fn put(&mut self, node: &Node, output: Value) {
        self.0.push((node.class, output));
    }

    pub(super) fn get<'a>(&'a self, node: &'a Node) -> ValueRef<'a> {
        self.position(node.class).map_or(&node.default_output, |at| &self.0[at].1).as_ref()
    }

    /// That of `class`, or else the latest of a subclass with the same work.
    pub(crate) fn latest(&self, class: &'static Class) -> Option<ValueRef<'_>> {
        let inherits = |it: &'static Class| work_of(it).is_some_and(|work| (work.class)() == class);
        let at = self.position(class).or_else(|| self.0.iter().rposition(|it| inherits(it.0)))?;
        Some(self.0[at].1.as_ref())
    }

    pub(crate) fn report(&self, collector: &mut Collector) {
        self.0.iter().for_each(|it| collector.add_reflected(it.1.as_ref()));
    }
}
