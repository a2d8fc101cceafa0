//! What each cluster keeps alive.

use std::fmt;

use foldhash::{HashMap, HashSet};

use super::explain::Describe;
use super::graph::Graph;
use crate::reflect::ObjectId;
use crate::store::Bitmap;

/// How many objects of a list its `Display` names.
const SHOWN: usize = 5;

/// One cluster, and what it keeps alive. Its `Display` has a line for each list that is not empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClusterStats {
    /// The object that it was made from.
    pub root: ObjectId,
    /// Its objects, with the root.
    pub members: Vec<ObjectId>,
    /// The bytes of those, with the buffers that they own.
    pub bytes: usize,
    /// Whether it survives the next collection.
    pub is_reachable: bool,
    /// The objects outside it that its members keep alive directly.
    pub references: Vec<ObjectId>,
    /// The objects, inside it or not, that would be freed if there were no clusters. One that
    /// several clusters keep is listed for the first of them.
    pub retained: Vec<ObjectId>,
    /// The bytes of those.
    pub retained_bytes: usize,
    /// The names of the root, and of the first references and retained objects.
    names: [String; 3],
}

impl fmt::Display for ClusterStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [root, references, retained] = &self.names;
        let state = if self.is_reachable { "" } else { ", unreachable" };
        write!(f, "{root}: {} objects, {} bytes{state}", self.members.len(), self.bytes)?;
        if !self.references.is_empty() {
            write!(f, "\n  refers to {} outside: {references}", self.references.len())?;
        }
        if !self.retained.is_empty() {
            let (count, bytes) = (self.retained.len(), self.retained_bytes);
            write!(f, "\n  keeps {count} that no root needs, {bytes} bytes: {retained}")?;
        }
        Ok(())
    }
}

impl Graph<'_> {
    /// Most retained bytes first, then most bytes.
    pub(crate) fn cluster_stats(
        &self,
        bytes_of: &dyn Fn(ObjectId) -> usize,
        describe: Describe<'_>,
    ) -> Vec<ClusterStats> {
        let clusters = &self.gc.clusters;
        let (mut reached, mut touched, mut retained) = Default::default();
        let roots = self.roots.iter().flat_map(|(_, targets)| targets).copied();
        self.reach(roots.collect(), &mut reached, &mut touched);
        // The root of a cluster reaches every member, so the walk goes on from there.
        while let Some(root) = Vec::pop(&mut touched) {
            let more = self.reach(vec![root], &mut reached, &mut touched);
            HashMap::entry(&mut retained, root).or_insert(more);
        }
        let names = |ids: &[ObjectId]| {
            let first = ids.iter().take(SHOWN).map(|&id| describe(id));
            Vec::from_iter(first.chain((ids.len() > SHOWN).then(|| "..".to_owned()))).join(", ")
        };
        let sum = |ids: &[ObjectId]| ids.iter().map(|&id| bytes_of(id)).sum();
        let mut all = Vec::from_iter(clusters.iter().map(|cluster| {
            let root = cluster.root();
            let members = Vec::from_iter(cluster.members().map(|index| self.store.id_at(index)));
            let (mut seen, mut references) = (HashSet::from_iter(members.clone()), Vec::new());
            for &member in &members {
                self.targets(member, false, &mut |id| {
                    references.extend(seen.insert(id).then_some(id))
                });
            }
            let retained: Vec<_> = retained.remove(&root).unwrap_or_default();
            ClusterStats {
                root,
                bytes: sum(&members),
                is_reachable: reached.contains(root.index()),
                retained_bytes: sum(&retained),
                names: [describe(root), names(&references), names(&retained)],
                members,
                references,
                retained,
            }
        }));
        all.sort_by_key(|it| std::cmp::Reverse((it.retained_bytes, it.bytes)));
        all
    }

    /// What `pending` reaches by references alone, and is not yet `reached`. The root of the cluster
    /// of each is added to `touched`.
    fn reach(
        &self,
        mut pending: Vec<ObjectId>,
        reached: &mut Bitmap,
        touched: &mut Vec<ObjectId>,
    ) -> Vec<ObjectId> {
        let mut found = Vec::new();
        while let Some(id) = pending.pop() {
            if reached.insert(id.index()) {
                found.push(id);
                touched.extend(self.gc.clusters.of(id.index()).map(|cluster| cluster.root()));
                self.targets(id, false, &mut |next| pending.push(next));
            }
        }
        found
    }
}
