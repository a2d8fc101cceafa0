//! The data outputs of a node, as links name them.

use std::sync::Arc;

use uobject_core::call::Pin as FunctionPin;
use uobject_core::lookup;
use uobject_core::script::NameIndex;
use uobject_core::{Error, ErrorKind, Result};

use super::code::Pin;

/// The main output of a `for_each`.
pub(super) const ELEMENT: &str = "element";

pub(super) struct Outputs {
    pins: Vec<Pin>,
    names: Arc<[&'static str]>,
    positions: NameIndex<'static>,
}

impl Outputs {
    pub(super) fn new(outputs: Vec<(&'static str, Pin)>) -> Self {
        let (names, pins): (Vec<_>, _) = outputs.into_iter().unzip();
        Self { pins, positions: names.iter().copied().collect(), names: names.into() }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&'static str, &Pin)> {
        self.names.iter().copied().zip(&self.pins)
    }

    /// The output `name` of the node `id`, or its main one.
    pub(super) fn choose(&self, id: &str, name: Option<&str>) -> Result<Pin> {
        let find = |name| self.positions.find(name);
        let found = match name {
            Some(name) => find(name),
            None if self.pins.len() == 1 => Some(0),
            None => find(FunctionPin::RETURN_VALUE).or_else(|| find(ELEMENT)),
        };
        let error = |message| Error::new(ErrorKind::NotFound, message);
        found.map(|at| self.pins[at].clone()).ok_or_else(|| match (name, self.names.first()) {
            (_, None) => error(format!("`{id}` has no outputs; link another node")),
            (None, Some(first)) => {
                error(format!("`{id}` has several outputs; name one, as in `{id}.{first}`"))
            }
            (Some(name), _) => {
                let (name, known) = (name.to_owned(), Arc::clone(&self.names));
                error(format!("`{id}` has no output `{name}`"))
                    .with_hint(move || lookup::suggest(&name, known.iter().copied()))
            }
        })
    }
}
