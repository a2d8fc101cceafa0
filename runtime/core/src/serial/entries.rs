//! Files whose entries their writer chooses one by one, as a save game of a world does.
//!
//! What those entries mean is for [`GameRule`] to say, since worlds lie above this module.

use foldhash::HashMap;

use super::emit::Emitter;
use super::loader::{Fitted, Loader};
use super::node::{Body, Node};
use super::stage::{Bodies, Document, Goal};
use super::strings::Interner;
use super::table::{Detail, Entry, Omitted, Sort, Table};
use super::walk::Graph;
use super::{Archive, Format, LoadOptions, Report, SaveOptions, UnknownData, binary, json};
use crate::error::{Error, Result};
use crate::heap::{Heap, SubobjectKey};
use crate::reflect::{Class, ObjectId, ValueMut};

/// The key of the root record that marks the save game of a world, a level or an actor.
pub(crate) const GAME: &str = "$game";

/// The result of saving an object.
pub(crate) struct SavedFile {
    pub(crate) bytes: Vec<u8>,
    /// The objects that it imports.
    pub(crate) imports: Vec<ObjectId>,
    /// What a save game could not hold.
    pub(crate) report: Report,
    pub(crate) has_unknown: bool,
    /// Why some unknown data is not in it, though nothing has replaced that.
    pub(crate) lost_unknown: Option<Error>,
}

type Restore =
    fn(&mut Heap, &Archive<'_>, &'static Class, &LoadOptions) -> Result<(ObjectId, Report)>;

/// How games in play are saved and restored.
pub(crate) struct GameRule {
    /// Gives `None` for a root that is no part of a game.
    pub(crate) save: fn(&Heap, ObjectId, &SaveOptions) -> Option<Result<SavedFile>>,
    pub(crate) restore: Restore,
    /// The unknown data that worlds keep inside an object, and dropping it.
    pub(crate) unknown_data: fn(&Heap, ObjectId) -> Result<Vec<UnknownData>>,
    pub(crate) drop_unknown_data: fn(&mut Heap, ObjectId),
}

inventory::collect!(GameRule);

impl GameRule {
    pub(crate) fn get() -> &'static Self {
        inventory::iter::<Self>().next().expect("the module of worlds registers it")
    }
}

impl Archive<'_> {
    /// Whether this is for [`GameRule::restore`].
    pub(super) fn is_game(&self) -> Result<bool> {
        let is_save_game = self.table().omitted.contains(Omitted::SAVE_GAME);
        Ok(is_save_game && self.field_names(None)?.iter().any(|name| name == GAME))
    }
}

#[derive(Default)]
pub(crate) struct TableBuilder {
    table: Table,
    strings: Interner,
    untyped: HashMap<Sort, u32>,
}

impl TableBuilder {
    fn sort(&mut self, class: &str, template: Option<&str>) -> Sort {
        Sort {
            class: self.strings.intern(class),
            template: template.map(|it| self.strings.intern(it)),
        }
    }

    /// A new sort, whose entries must all be [`Body::Typed`] and of one type.
    pub(crate) fn typed_sort(&mut self, class: &str, template: Option<&str>) -> u32 {
        let sort = self.sort(class, template);
        self.table.sorts.push(sort);
        self.table.sorts.len() as u32 - 1
    }

    /// The sort of entries that are [`Body::Untyped`].
    pub(crate) fn untyped_sort(&mut self, class: &str, template: Option<&str>) -> u32 {
        let sort = self.sort(class, template);
        self.table.place_sort(sort, &mut self.untyped)
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.table.objects.reserve(more);
        self.table.details.reserve(more);
    }

    /// Returns the number of the new entry.
    #[inline]
    pub(crate) fn push(&mut self, sort: u32, outer: Option<u32>, key: SubobjectKey) -> u32 {
        self.table.objects.push(Entry { sort, name: None, outer });
        self.table.details.push(Detail { key: Some(key), ..Detail::default() });
        self.table.objects.len() as u32 - 1
    }

    /// Says that the values of a typed entry will be [`Body::Untyped`] after all.
    pub(crate) fn make_untyped(&mut self, entry: u32) {
        let sort = self.table.sort_of(entry as usize);
        self.table.objects[entry as usize].sort = self.table.place_sort(sort, &mut self.untyped);
    }

    pub(crate) fn set_key(&mut self, entry: u32, key: SubobjectKey) {
        self.table.details[entry as usize].key = Some(key);
    }

    pub(crate) fn set_name(&mut self, entry: u32, name: &str) {
        self.table.objects[entry as usize].name = Some(self.strings.intern(name));
    }

    /// Writes the file, in binary unless `format` is JSON. The objects of `graph` are its first entries.
    pub(crate) fn write<'a>(
        self,
        graph: &Graph<'_>,
        root: &'a Node<'a>,
        body: &dyn Fn(usize) -> Body<'a>,
        format: Format,
    ) -> Result<Vec<u8>> {
        let table = Table { omitted: Omitted::SAVE_GAME, ..self.table };
        let bytes = if format == Format::Json {
            let table = Table { strings: self.strings.strings, ..table };
            let text = json::write(&table, true, &mut |entry, out| {
                match entry.map_or(Body::Untyped(root), body) {
                    Body::Untyped(node) => node.emit(out),
                    Body::Typed(values) => (Emitter::new(graph, out).value(values, 0))
                        .map_err(|error| graph.blame(entry.unwrap_or_default(), error))?,
                }
                Ok(())
            });
            text?.into_bytes()
        } else {
            binary::write_entries(graph, table, self.strings, root, body)?
        };
        graph.check_memory()?;
        graph.limits.check_size(bytes.len()).map(|()| bytes)
    }
}

/// A file that holds nothing, and imports some objects.
struct OnlyImports(Table);

impl Document for OnlyImports {
    fn table(&self) -> &Table {
        &self.0
    }

    fn root(&self) -> Result<Option<u32>> {
        Ok(None)
    }

    fn bodies(&self) -> Box<dyn Bodies + '_> {
        Box::new(Self(Table::default()))
    }
}

impl Bodies for OnlyImports {
    fn read(&mut self, _: Option<usize>, _: ValueMut<'_>, _: &mut Loader<'_>) -> Fitted {
        Ok(true)
    }
}

impl Heap {
    /// Loads the packages of `paths` that are not resident, as a file that imports them would.
    pub(crate) fn load_imports(
        &mut self,
        paths: &mut dyn Iterator<Item = &str>,
        options: &LoadOptions,
    ) -> Result<()> {
        let mut table = Table::default();
        table.imports = paths.map(|path| table.strings.push(path)).collect();
        if table.imports.is_empty() {
            return Ok(());
        }
        let (tolerance, limits) = (options.tolerance, options.limits);
        let options = LoadOptions { tolerance, limits, ..LoadOptions::new() }
            .redirects(options.redirects.clone());
        let (document, mut nothing) = (OnlyImports(table), false);
        self.load_document(&document, Goal::Value(ValueMut::new(&mut nothing)), &options, None)
            .map(drop)
    }
}
