//! Turning a mod off for one save, and on again.
//!
//! The mod's types are in this program all the time, so it is turned off by renaming them in the files.

use uobject::Result;
use uobject::prelude::*;
use uobject::serial::{Archive, Limits};

use super::project::{Project, ensure, open};

/// What the mod brings, as the files spell it when it is on, and when it is off.
const NAMES: [[&str; 2]; 4] = [
    [".LifeRule\"", ".ModRule\""],
    ["\"defence\":", "\"mod_defence\":"],
    ["\"levels\":", "\"mod_levels\":"],
    ["\"upgrade\":", "\"mod_upgrade\":"],
];

impl Project {
    /// Turns those of `NAMES` on or off whose bits are set in `parts`.
    fn switch_mod(&self, parts: u8, is_on: bool, format: Format) -> Result<()> {
        for entry in self.folder.path().join("content").read_dir()? {
            let path = entry?.path();
            let json =
                Archive::parse(std::fs::read(&path)?, Limits::new())?.convert(Format::Json)?;
            let mut json = String::from_utf8(json).unwrap();
            for (_, names) in NAMES.iter().enumerate().filter(|(at, _)| parts & 1 << at != 0) {
                json = json.replace(names[usize::from(is_on)], names[usize::from(!is_on)]);
            }
            std::fs::write(
                &path,
                Archive::parse(json.as_bytes(), Limits::new())?.convert(format)?,
            )?;
        }
        Ok(())
    }

    /// Has a heap without `parts` of the mod load every package, collect, and save them again.
    pub fn save_without_mod(&mut self, parts: u8, from: Format, to: Format) -> Result<()> {
        self.save(from)?;
        self.switch_mod(parts, false, from)?;
        let (mut heap, _) = open(self.folder.path())?;
        let mut packages = Vec::new();
        for name in heap.list_packages("/Game")? {
            let package = heap.load_package(name.as_str())?.root;
            let report = heap.load_report(package).unwrap();
            ensure(report.losses().all(|loss| loss.is_kept()), || format!("not kept: {report}"))?;
            heap.add_to_root(package);
            packages.push(package);
        }
        heap.collect();
        ensure(heap.dirty_packages().is_empty(), || "unknown data made a package dirty".into())?;
        packages.into_iter().try_for_each(|it| heap.save_package_with(it, &to.into()))?;
        self.switch_mod(parts, true, to)?;
        self.reopen()
    }
}
