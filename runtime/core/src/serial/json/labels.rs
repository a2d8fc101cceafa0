//! What a JSON file calls its objects, and the order in which a package lists them.
//!
//! Both come from Outers and keys, so that an edit leaves the lines of other objects alone.

use foldhash::{HashMap, HashSet};

use crate::error::Result;
use crate::heap::SubobjectKey;
use crate::serial::table::{Sort, Table};

/// The finalizer of SplitMix64. Labels come from it, so a change would rewrite every file.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The label of each object of a file, and the hash of its keys that the label shows.
pub(super) struct Labeling {
    pub(super) labels: Vec<String>,
    pub(super) hashes: Vec<u64>,
}

impl Labeling {
    /// Fails if Outers form a ring.
    pub(super) fn of(table: &Table) -> Result<Self> {
        let (count, is_package) = (table.objects.len(), table.package().is_some());
        let (mut labels, mut hashes) = (vec![String::new(); count], vec![0; count]);
        let stem = |sort: &Sort| table.strings[sort.class].rsplit('.').next();
        let stems = Vec::from_iter(table.sorts.iter().map(|sort| stem(sort).unwrap_or_default()));
        let stem_keys = Vec::from_iter(stems.iter().map(|stem| SubobjectKey::from_name(stem)));
        let (mut tops, mut unnamed) = (HashMap::default(), HashMap::default());
        let (mut short, mut long) = (HashSet::default(), HashSet::default());
        for object in table.outers_first()?.into_iter().map(|object| object as usize) {
            let entry = table.objects[object];
            let (stem, key) = (stems[entry.sort as usize], table.key_of(object));
            let name = entry.name.map(|name| &table.strings[name]);
            if entry.outer.is_none() && table.detail(object).key.is_none() {
                // A package's name is that of its file, which may be moved.
                let name = name.map(|name| if is_package { stem } else { name });
                let stem = name.unwrap_or(stem);
                let count = tops.entry(stem).or_insert(0u32);
                *count += 1;
                labels[object] = match *count == 1 && name.is_some() && !stem.contains('#') {
                    true => stem.to_owned(),
                    false => format!("{stem}#{count}"),
                };
                hashes[object] = SubobjectKey::from_name(&labels[object]).to_bits();
                continue;
            }
            // Only loose files have objects with neither a key nor a name. Their keys are random, and
            // equal graphs must give equal bytes, so they are counted among the like in their Outer.
            let key = key.map_or_else(
                || {
                    let count = unnamed.entry((entry.outer, stem)).or_insert(0u64);
                    *count += 1;
                    stem_keys[entry.sort as usize].to_bits().wrapping_add(*count)
                },
                SubobjectKey::to_bits,
            );
            let hash = mix(mix(entry.outer.map_or(0, |outer| hashes[outer as usize])) ^ key);
            hashes[object] = hash;
            // The dash keeps these apart from the counts above.
            labels[object] = if short.insert(hash >> 32) {
                format!("{stem}#{:04x}-{:04x}", hash >> 48, hash >> 32 & 0xffff)
            } else {
                let label = format!("{stem}#{:04x}-{:012x}", hash >> 48, hash << 16 >> 16);
                if long.insert(hash) { label } else { format!("{label}-{object}") }
            };
        }
        Ok(Self { labels, hashes })
    }

    /// The objects that each object of a package is followed by, in the order of their hashes. Those
    /// without an Outer follow `host`, but for the package itself.
    pub(super) fn children(&self, table: &Table, root: usize, host: usize) -> Vec<Vec<u32>> {
        let mut children = vec![Vec::new(); table.objects.len()];
        for (object, entry) in table.objects.iter().enumerate().filter(|it| it.0 != root) {
            children[entry.outer.map_or(host, |outer| outer as usize)].push(object as u32);
        }
        for siblings in children.iter_mut().filter(|it| it.len() > 1) {
            siblings.sort_by_key(|&object| self.hashes[object as usize]);
        }
        children
    }
}
