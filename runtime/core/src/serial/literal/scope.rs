//! What the references in a text can name.

use std::rc::Rc;

use foldhash::HashMap;

/// Where in a text the loader is.
#[derive(Default)]
pub(crate) struct Context {
    pub(crate) depth: usize,
    /// Whether a save or a copy wrote the text, and so stated every version and quoted every string.
    pub(crate) is_saved: bool,
    /// The objects of the text, and the one whose values are being read.
    pub(crate) scope: Option<(Rc<Scope>, Option<u32>)>,
}

/// Finds the objects of one text by the names that references use.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub(crate) outers: Vec<Option<u32>>,
    /// By [`child_key`].
    children: HashMap<String, u32>,
    /// By lower-case `ExportPath`.
    pub(crate) exported: HashMap<String, u32>,
}

fn child_key(outer: Option<u32>, name: &str) -> String {
    format!("{outer:?}{}", name.to_lowercase())
}

impl Scope {
    pub(crate) fn new(outers: Vec<Option<u32>>) -> Self {
        Self { outers, ..Self::default() }
    }

    /// Gives `object` a name, unless a sibling has it.
    pub(crate) fn claim(&mut self, object: u32, name: &str) -> bool {
        let key = child_key(self.outers[object as usize], name);
        *self.children.entry(key).or_insert(object) == object
    }

    pub(crate) fn child(&self, outer: Option<u32>, name: &str) -> Option<u32> {
        self.children.get(&child_key(outer, name)).copied()
    }

    /// The object that `path` names in the values of `from`. A relative path is tried inside
    /// `from`, then inside each of its Outers, then at the top, where a leading `.` starts.
    pub(crate) fn resolve(&self, from: Option<u32>, path: &str) -> Option<u32> {
        if path.starts_with('/') {
            return self.exported.get(&path.to_lowercase()).copied();
        }
        let (from, path) = path.strip_prefix('.').map_or((from, path), |path| (None, path));
        let outwards = |scope: &Option<u32>| scope.map(|object| self.outers[object as usize]);
        std::iter::successors(Some(from), outwards).find_map(|start| {
            let step = |outer, name| self.child(outer, name).map(Some);
            path.split(['.', ':']).try_fold(start, step)?
        })
    }
}
