//! Answers to "who holds this object?".

use std::fmt::{self, Write};

use super::Root;
use super::graph::{Graph, Source, Via};
use crate::reflect::{Flow, ObjectId, StrongHandles};

/// Gives an object's name for people to read.
pub(crate) type Describe<'a> = &'a dyn Fn(ObjectId) -> String;

/// What holds a [`Reference`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Holder {
    /// Something outside the objects.
    Root(Root),
    /// An object, in this way.
    Object(ObjectId, Via),
}

/// One strong reference. Its `Display` names both ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    holder: Holder,
    holder_name: String,
    target: ObjectId,
    target_name: String,
}

impl Reference {
    fn new(holder: Holder, target: ObjectId, describe: Describe<'_>) -> Self {
        let holder_name = match &holder {
            Holder::Root(root) => root.to_string(),
            Holder::Object(id, _) => describe(*id),
        };
        Self { holder, holder_name, target, target_name: describe(target) }
    }

    /// Where the reference is.
    #[must_use]
    pub fn holder(&self) -> &Holder {
        &self.holder
    }

    /// The object that it keeps alive.
    #[must_use]
    pub fn target(&self) -> ObjectId {
        self.target
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.holder_name)?;
        if let Holder::Object(_, via) = &self.holder {
            write!(f, ": {via}")?;
        }
        write!(f, " -> {}", self.target_name)
    }
}

/// A shortest chain of references from a root to an object. It prints one link a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReferenceChain {
    root: Root,
    links: Vec<Reference>,
}

impl ReferenceChain {
    /// Where the chain starts.
    #[must_use]
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The links in order: the root holds the first, and the last points at the object.
    #[must_use]
    pub fn links(&self) -> &[Reference] {
        &self.links
    }
}

impl fmt::Display for ReferenceChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.links.iter().try_for_each(|link| match &link.holder {
            Holder::Root(_) => write!(f, "{link}"),
            Holder::Object(_, via) => write!(f, "\n  {via} -> {}", link.target_name),
        })
    }
}

impl Graph<'_> {
    /// Each way in which `holder` keeps `target` alive.
    fn vias(&self, holder: ObjectId, target: ObjectId) -> Vec<Via> {
        let mut vias = Vec::new();
        self.paths(holder, &mut |id, path| vias.extend((id == target).then(path)));
        self.other_edges(holder, &mut |id, via| vias.extend((id == target).then_some(via)));
        // A hook may report an object several times.
        vias.dedup_by(|a, b| a == b && matches!(a, Via::Reported | Via::UnknownData));
        vias
    }

    /// Calls `each` with every valid strong reference in the properties of `holder`, and its path on demand.
    fn paths(&self, holder: ObjectId, each: &mut dyn FnMut(ObjectId, &dyn Fn() -> Via)) {
        if let Some(object) = self.store.object(holder, true) {
            object.value().visit::<StrongHandles>(&mut |visit| {
                visit.for_each_handle(|id, _| {
                    if self.store.is_valid(id) {
                        each(id, &|| Via::Property(visit.path()));
                    }
                });
                Flow::Enter
            });
        }
    }

    pub(super) fn explain(
        &self,
        chain: Vec<(Source, ObjectId)>,
        describe: Describe<'_>,
    ) -> ReferenceChain {
        let mut root = Root::RootSet;
        let links = chain.into_iter().map(|(source, target)| {
            let holder = match source {
                Source::Root(position) => {
                    root = self.roots[position].0.clone();
                    Holder::Root(root.clone())
                }
                // Only a hook can give another answer than it gave to the search.
                Source::Object(id) => Holder::Object(
                    id,
                    self.vias(id, target).into_iter().next().unwrap_or(Via::Reported),
                ),
            };
            Reference::new(holder, target, describe)
        });
        let links = links.collect();
        ReferenceChain { root, links }
    }

    pub(crate) fn why_alive(
        &self,
        target: ObjectId,
        describe: Describe<'_>,
    ) -> Option<ReferenceChain> {
        Some(self.explain(self.search(true, |id| id == target)?, describe))
    }

    pub(crate) fn referencers(&self, target: ObjectId, describe: Describe<'_>) -> Vec<Reference> {
        let roots = self.roots.iter().filter(|(_, targets)| targets.contains(&target));
        let mut holders: Vec<_> = roots.map(|(root, _)| Holder::Root(root.clone())).collect();
        for holder in self.store.ids() {
            let vias = self.vias(holder, target).into_iter();
            holders.extend(vias.map(|via| Holder::Object(holder, via)));
        }
        holders.into_iter().map(|holder| Reference::new(holder, target, describe)).collect()
    }

    pub(crate) fn to_graphviz(&self, describe: Describe<'_>) -> String {
        let quoted = |text: &dyn fmt::Display| {
            format!("\"{}\"", text.to_string().replace('\\', "\\\\").replace('"', "\\\""))
        };
        let mut dot = String::from("digraph heap {\n  node [shape=box];\n");
        // Writing to a `String` cannot fail.
        let mut line = |line: fmt::Arguments<'_>| _ = writeln!(dot, "  {line};");
        for (n, (root, targets)) in
            self.roots.iter().enumerate().filter(|(_, root)| !root.1.is_empty())
        {
            line(format_args!("root{n} [shape=ellipse, label={}]", quoted(root)));
            targets.iter().for_each(|id| line(format_args!("root{n} -> o{}", id.index())));
        }
        for holder in self.store.ids() {
            let from = holder.index();
            let style = if self.store.is_garbage(holder) { ", style=dotted" } else { "" };
            line(format_args!("o{from} [label={}{style}]", quoted(&describe(holder))));
            self.paths(holder, &mut |id, via| {
                line(format_args!("o{from} -> o{} [label={}]", id.index(), quoted(&via())));
            });
            self.other_edges(holder, &mut |id, via| {
                let (to, label) = (id.index(), quoted(&via));
                line(format_args!("o{from} -> o{to} [label={label}, style=dashed]"));
            });
        }
        dot + "}\n"
    }
}
