//! Saving and loading through a heap.

use super::entries::{GameRule, SavedFile};
use super::stage::Goal;
use super::table::Omitted;
use super::unknown::UnknownData;
use super::walk::Graph;
use super::{
    Archive, Format, Imported, LoadOptions, Loaded, Report, Resolver, SaveOptions, detect, values,
};
use crate::error::Result;
use crate::heap::Heap;
use crate::reflect::{
    Class, Object, ObjectId, ObjectPtr, Reflect, UClass, ValueMut, ValueRef, default_of,
};

impl Heap {
    /// Saves an object and all that it strongly reaches.
    ///
    /// An object in another named package goes by path, and any other is embedded. Equal graphs give
    /// equal bytes.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Ring {
    ///     #[uproperty]
    ///     pub next: ObjectPtr<Ring>,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let ring = heap.add(Ring::default());
    /// heap[ring].next = ring;
    ///
    /// let bytes = heap.save(ring, Format::Binary)?;
    /// let copy = heap.load::<Ring>(&bytes)?.root;
    /// assert!(copy != ring && heap[copy].next == copy);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the handle is not valid, its class is `transient` or `deprecated`, or the file would exceed
    /// the default [`Limits`](super::Limits).
    pub fn save(&self, root: impl Into<ObjectId>, format: Format) -> Result<Vec<u8>> {
        self.save_object(root.into(), &format.into()).map(|saved| saved.bytes)
    }

    /// As [`save`](Self::save), with options.
    ///
    /// # Errors
    ///
    /// As for `save`, and as the options say.
    pub fn save_with(&self, root: impl Into<ObjectId>, options: &SaveOptions) -> Result<Vec<u8>> {
        self.save_object(root.into(), options).map(|saved| saved.bytes)
    }

    /// As [`save_with`](Self::save_with), with a report of what a save game could not hold. The other
    /// calls that save log that.
    ///
    /// # Errors
    ///
    /// As for `save_with`.
    pub fn save_with_report(
        &self,
        root: impl Into<ObjectId>,
        options: &SaveOptions,
    ) -> Result<(Vec<u8>, Report)> {
        self.save_root(root.into(), options).map(|file| (file.bytes, file.report))
    }

    pub(crate) fn save_object(&self, root: ObjectId, options: &SaveOptions) -> Result<SavedFile> {
        self.save_root(root, options).inspect(|file| file.report.log())
    }

    fn save_root(&self, root: ObjectId, options: &SaveOptions) -> Result<SavedFile> {
        if options.omitted.contains(Omitted::SAVE_GAME)
            && let Some(game) = (GameRule::get().save)(self, root, options)
        {
            return game;
        }
        let (graph, root) =
            (Graph::of_object(self, root, options)?, ObjectPtr::<Object>::from(root));
        let bytes = values::write(&graph, ValueRef::new(&root), options.format)?;
        let (has_unknown, lost_unknown) = (!graph.unknown.is_empty(), graph.unknown.lost);
        Ok(SavedFile {
            bytes,
            imports: graph.imports,
            has_unknown,
            lost_unknown,
            report: Report::default(),
        })
    }

    /// Saves a plain value that may refer to objects, with all that it strongly reaches.
    ///
    /// # Errors
    ///
    /// As for [`save_with`](Self::save_with).
    pub fn save_value<T: Reflect>(&self, value: &T, options: &SaveOptions) -> Result<Vec<u8>> {
        let value = ValueRef::new(value);
        values::write(&Graph::of_value(self, value, options)?, value, options.format)
    }

    /// Loads a fresh copy of what [`save`](Self::save) wrote, in any format.
    ///
    /// The objects appear all at once, and then their `post_init` and `post_load` hooks run. What had
    /// to be skipped or converted is in the report.
    ///
    /// # Errors
    ///
    /// If the file is damaged, is from a newer version or exceeds the default
    /// [`Limits`](super::Limits), or if its root is not a `T`. The heap is then as it was.
    pub fn load<T: UClass>(&mut self, bytes: &[u8]) -> Result<Loaded<T>> {
        self.load_with(bytes, &LoadOptions::new())
    }

    /// As [`load`](Self::load), with options.
    ///
    /// # Errors
    ///
    /// As for `load`, and as the options say.
    pub fn load_with<T: UClass>(
        &mut self,
        bytes: &[u8],
        options: &LoadOptions,
    ) -> Result<Loaded<T>> {
        let (root, report) = self.load_bytes(bytes, Goal::Object(T::CLASS), options)?;
        Ok(Loaded { root: ObjectPtr::from_id(root), report })
    }

    /// Loads what [`save_value`](Self::save_value) wrote, and a fresh copy of its objects.
    ///
    /// # Errors
    ///
    /// As for [`load_with`](Self::load_with).
    pub fn load_value<T: Reflect>(
        &mut self,
        bytes: &[u8],
        options: &LoadOptions,
    ) -> Result<Imported<T>> {
        let mut value = default_of::<T>();
        let report = self.load_reflected(ValueMut::new(&mut value), bytes, options)?;
        Ok(Imported { value, report })
    }

    /// `into` changes only on success.
    pub(crate) fn load_reflected(
        &mut self,
        into: ValueMut<'_>,
        bytes: &[u8],
        options: &LoadOptions,
    ) -> Result<Report> {
        self.load_bytes(bytes, Goal::Value(into), options).map(|(_, report)| report)
    }

    fn load_bytes(
        &mut self,
        bytes: &[u8],
        mut goal: Goal<'_>,
        options: &LoadOptions,
    ) -> Result<(ObjectId, Report)> {
        let ty = if let Goal::Value(value) = &goal { Some(value.ty()) } else { None };
        detect::with_document(bytes, ty, options, &mut |document| match (
            document.as_archive(),
            &goal,
        ) {
            (Some(archive), Goal::Object(class)) if archive.is_game()? => {
                (GameRule::get().restore)(self, archive, class, options)
            }
            _ => self.load_document(document, goal.reborrow(), options, None),
        })
    }

    /// Loads a file that is parsed already. `resolver` takes the place of the heap's own.
    pub(crate) fn load_archive(
        &mut self,
        archive: &Archive<'_>,
        expected: &'static Class,
        options: &LoadOptions,
        resolver: Option<&dyn Resolver>,
    ) -> Result<Loaded<Object>> {
        let (root, report) =
            self.load_document(archive, Goal::Object(expected), options, resolver)?;
        Ok(Loaded { root: root.into(), report })
    }

    /// The unknown data that a save of `root` would write back: its own, and that of every object
    /// that is saved with it. For a package, that is all in the package.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// pub struct Sconce {}
    ///
    /// let file = br#"{"$uobject": 1, "root": {"$ref": "A"},
    ///     "objects": {"A": {"class": "Sconce", "values": {"color": "red"}}}}"#;
    /// let mut heap = Heap::new();
    /// let sconce = heap.load::<Sconce>(file)?.root;
    /// assert_eq!(heap.unknown_data(sconce)?[0].property_path, "color");
    ///
    /// assert_eq!(heap.drop_unknown_data(sconce)?.len(), 1);
    /// assert!(heap.unknown_data(sconce)?.is_empty());
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `root` cannot be [saved](Self::save).
    pub fn unknown_data(&self, root: impl Into<ObjectId>) -> Result<Vec<UnknownData>> {
        let root = root.into();
        let mut all = (GameRule::get().unknown_data)(self, root)?;
        for id in self.owners_of_unknown(root)? {
            self.list_unknown(id, &mut all);
        }
        Ok(all)
    }

    /// Drops the [`unknown_data`](Self::unknown_data) of `root`, so that no save writes it back, and
    /// returns what it was. A transaction records this.
    ///
    /// # Errors
    ///
    /// If `root` cannot be [saved](Self::save).
    pub fn drop_unknown_data(&mut self, root: impl Into<ObjectId>) -> Result<Vec<UnknownData>> {
        let root = root.into();
        let dropped = self.unknown_data(root)?;
        let saved = Graph::of_object(self, root, &Format::Binary.into())?.objects;
        for &(id, _) in &saved {
            // Known objects may be in use, and so move out of a stand-in.
            if self.is_stand_in(self.raw_outer(id)) && !self.is_stand_in(id) {
                let outer = self.outers(id).find(|&it| it != id && !self.is_stand_in(it));
                let outer = outer.unwrap_or(self.transient);
                let name = self.raw_name(id).filter(|&name| self.child(outer, name).is_none());
                self.place(id, outer, name);
            }
        }
        for (id, _) in saved {
            self.attach(id, None);
            if self.is_stand_in(id) {
                self.mark_as_garbage(id);
            }
        }
        (GameRule::get().drop_unknown_data)(self, root);
        Ok(dropped)
    }

    fn owners_of_unknown(&self, root: ObjectId) -> Result<Vec<ObjectId>> {
        let saved = Graph::of_object(self, root, &Format::Binary.into())?.objects;
        Ok(saved.into_iter().map(|(id, _)| id).filter(|&id| self.unknown(id).is_some()).collect())
    }
}
