//! The error for a path that names no object of its package, at a cost that does not grow with the package.

use std::sync::Arc;

use foldhash::HashMap;

use crate::heap::{Extension, Heap, Package};
use crate::name::lookup;
use crate::reflect::{ObjectId, ObjectPtr};
use crate::{Error, ErrorKind, Name};

/// How many names one miss may copy, on average. The suggestions of a larger package can lag behind
/// a rename.
const NAMES_PER_MISS: usize = 64;

/// The names of the assets of each package that had a miss, which its errors share.
#[derive(Default)]
struct AssetNames(HashMap<ObjectId, Snapshot>);

#[derive(Default)]
struct Snapshot {
    names: Arc<[Name]>,
    /// How many misses it has served.
    misses: usize,
}

impl Extension for AssetNames {
    const NAME: &'static str = "names for suggestions";

    fn cycle_ended(heap: &mut Heap) {
        heap.extension_mut::<Self>().0.clear();
    }
}

impl Heap {
    #[cold]
    pub(super) fn no_such_object(&mut self, package: ObjectPtr<Package>, path: &str) -> Error {
        let known = self.extension_mut::<AssetNames>().0.remove(&package.id());
        let (mut snapshot, assets) = (known.unwrap_or_default(), &self[package].assets);
        snapshot.misses += 1;
        if (snapshot.misses + assets.len().abs_diff(snapshot.names.len())) * NAMES_PER_MISS
            >= assets.len()
        {
            let name = |&asset| if self.is_valid(asset) { self.name_of(asset) } else { Name::NONE };
            snapshot = Snapshot { names: assets.iter().map(name).collect(), misses: 0 };
        }
        let (names, prefix) = (snapshot.names.clone(), self.name_of(package));
        self.extension_mut::<AssetNames>().0.insert(package.id(), snapshot);
        let (message, path) = (format!("its package has no object `{path}`"), path.to_owned());
        Error::new(ErrorKind::NotFound, message).with_hint(move || {
            let paths = names.iter().filter(|it| !it.is_none()).map(|it| format!("{prefix}.{it}"));
            let paths: Vec<_> = paths.filter(|known| *known != path).collect();
            lookup::suggest(&path, paths.iter().map(String::as_str))
        })
    }
}
