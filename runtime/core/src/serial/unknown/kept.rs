//! A value that is kept as its file had it.

use std::borrow::Cow;
use std::sync::Arc;

use crate::error::Result;
use crate::reflect::ObjectId;
use crate::serial::node::Node;

/// Where an object got a kept value from, which decides the saves that it goes into.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Source {
    #[default]
    File,
    SaveGame,
    /// A delta against the template leaves it out.
    Template,
}

/// A saved value whose references are handles, so that they keep their targets and follow them.
#[derive(Clone)]
pub(crate) struct Kept {
    /// Its [`Node::Object`]s are places in `targets`.
    node: Arc<Node<'static>>,
    pub(super) targets: Box<[ObjectId]>,
    /// Its place is known to hold weak references. Files do not tell them from strong ones.
    pub(crate) is_weak: bool,
    pub(crate) source: Source,
}

/// A copy of `node`, with what `replace` gives for each reference.
pub(crate) fn copy_node(
    node: &Node<'_>,
    replace: &mut dyn FnMut(&Node<'_>) -> Result<Node<'static>>,
) -> Result<Node<'static>> {
    let own = |text: &str| Cow::Owned(text.to_owned());
    Ok(match node {
        Node::Null => Node::Null,
        Node::Bool(value) => Node::Bool(*value),
        Node::Int(value) => Node::Int(*value),
        Node::UInt(value) => Node::UInt(*value),
        Node::F32(value) => Node::F32(*value),
        Node::F64(value) => Node::F64(*value),
        Node::Number(text) => Node::Number(own(text)),
        Node::Str(text) => Node::Str(own(text)),
        Node::List(items) => {
            let mut copies = Vec::with_capacity(items.len());
            for item in items {
                copies.push(copy_node(item, replace)?);
            }
            Node::List(copies)
        }
        Node::Record(fields) => {
            let mut copies = Vec::with_capacity(fields.len());
            for (key, value) in fields {
                copies.push((own(key), copy_node(value, replace)?));
            }
            Node::Record(copies)
        }
        Node::Object(_) | Node::Import(_) => replace(node)?,
        Node::Unread(_) => unreachable!("text is never kept"),
    })
}

impl Kept {
    /// Keeps a node of a file. An import that `find` does not find stays a path.
    pub(crate) fn new(
        node: &Node<'_>,
        source: Source,
        find: &mut dyn FnMut(&Node<'_>) -> Result<Option<ObjectId>>,
    ) -> Result<Self> {
        let mut targets = Vec::new();
        let node = copy_node(node, &mut |reference| {
            Ok(match (find(reference)?, reference) {
                (Some(id), _) => {
                    targets.push(id);
                    Node::Object(targets.len() as u32 - 1)
                }
                (None, Node::Import(path)) => Node::Import(path.to_string().into()),
                (None, _) => Node::Null,
            })
        })?;
        let (node, targets) = (Arc::new(node), targets.into());
        Ok(Self { node, targets, is_weak: false, source })
    }

    /// The value, with what `write` gives for each of its targets.
    pub(crate) fn to_node(
        &self,
        write: &dyn Fn(ObjectId) -> Result<Node<'static>>,
    ) -> Result<Node<'static>> {
        copy_node(&self.node, &mut |reference| {
            Ok(match reference {
                Node::Object(at) => write(self.targets[*at as usize])?,
                Node::Import(path) => Node::Import(path.to_string().into()),
                _ => unreachable!("only references are replaced"),
            })
        })
    }

    pub(crate) fn reference_to(target: ObjectId) -> Self {
        let (node, targets) = (Arc::new(Node::Object(0)), Box::from([target]));
        Self { node, targets, is_weak: false, source: Source::File }
    }

    /// Makes it a record with nothing in it.
    pub(crate) fn clear(&mut self) {
        (self.node, self.targets) = (Arc::new(Node::Record(Vec::new())), Box::default());
    }

    pub(super) fn node(&self) -> &Node<'static> {
        &self.node
    }
}
