//! Facts about single objects and about classes.

bitflags::bitflags! {
    /// What the heap and its users record about one object.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct ObjectFlags: u16 {
        /// Left out of `Heap::objects` and `Heap::len`.
        const UNLISTED = 1;
        /// The top of an Outer chain: its null Outer means none, not the transient package.
        const PACKAGE = 1 << 1;
        const DEFAULT_OBJECT = 1 << 2;
        const TEMPLATE = 1 << 3;
        /// It came from a file into a named package, so may have had children that are now unknown.
        const WAS_LOADED = 1 << 4;
        /// Some object has had this one as its Outer.
        const HAS_CHILDREN = 1 << 5;
        /// It left the permanent pool as garbage, and goes back if it is revived.
        const WAS_PERMANENT = 1 << 6;
        /// It is garbage because it was deleted or its creation was undone. A package that is
        /// garbage without this is only unloaded, and keeps its file.
        const DELETED = 1 << 7;
        /// A closure has listened to one of its delegates.
        const HAS_CLOSURES = 1 << 8;
        /// It has been renamed or moved, so may lack the name that it came with.
        const WAS_RENAMED = 1 << 9;
        /// A `config` object that was made from a value, and not from its class default object.
        const FROM_VALUE = 1 << 12;
        /// It was live before the load whose hooks are running, which has overwritten it.
        const RELOADING = 1 << 11;
        /// Some object has had this one as its template.
        const HAS_INSTANCES = 1 << 15;
    }
}

bitflags::bitflags! {
    /// What the collector must know about a class. Each page keeps a copy.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct ClassTraits: u8 {
        /// It reports references from code, where the barrier cannot see them change.
        const REPORTS_REFERENCES = 1;
        const HAS_DESTROY_HOOKS = 1 << 1;
        /// Its objects can own memory outside their slots.
        const OWNS_MEMORY = 1 << 2;
    }
}
