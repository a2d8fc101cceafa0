//! Blueprints: classes and structs that are made at run time, with graphs for functions.
//!
//! A [`Blueprint`] is a document, read from JSON or built in Rust. Registering it checks it against
//! the program and compiles its graphs. Its objects are then traced, saved, duplicated and called
//! like any others, and a Rust call on a handle reaches its overrides. `docs/blueprints.md`
//! specifies the file, the nodes and the library.
//!
//! ```standalone_crate
//! use uobject::blueprint::{Blueprint, Graph, Node, TypeDef, Variable};
//! use uobject::prelude::*;
//!
//! #[uclass(blueprintable)]
//! pub struct Trap;
//!
//! #[uclass]
//! impl Trap {
//!     #[ufunction(blueprint_native_event)]
//!     pub fn damage(&self, level: i32) -> i32 { level * 10 }
//! }
//!
//! # fn main() -> uobject::Result<()> {
//! let damage = Graph::overriding("damage")
//!     .start("base")
//!     .node("base", Node::call_parent().then("done"))
//!     .node("bonus", Node::get("bonus"))
//!     .node("sum", Node::call("math.add").link("a", "base").link("b", "bonus"))
//!     .node("done", Node::returns().link("return_value", "sum"));
//! let spikes = TypeDef::class("Spikes", "Trap")
//!     .variable(Variable::new("bonus", "i32").default_value(5))
//!     .function(damage);
//! let json = Blueprint::new("/Game/Traps").with(spikes).to_json()?;
//!
//! let class = Blueprint::from_json(json)?.register()?.subclass::<Trap>("Spikes")?;
//! let mut heap = Heap::new();
//! let trap = heap.create(NewObject::of(class))?;
//! assert_eq!(trap.damage(&heap, 2), 25);
//! # Ok(())
//! # }
//! ```

#[doc(inline)]
pub use uobject_blueprint::*;
