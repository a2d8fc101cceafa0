//! The macros that declare types. They are documented here, where their examples can run.

/// The specifiers are listed in `docs/specifiers.md`.
///
/// On a struct it writes `Default`, registers the class, and declares `NameMethods`, the table of
/// functions that a handle derefs to. `extends = Parent` adds a first field `base`, with `Deref` and
/// `DerefMut` to it. Derives go below the attribute.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass(abstract)]
/// pub struct Item {
///     #[uproperty(edit_anywhere, default = 1.0)]
///     pub weight: f32,
/// }
///
/// #[uclass(extends = Item, defaults(weight = 0.5))]
/// pub struct Potion;
///
/// #[uclass]
/// impl Item {
///     #[ufunction(blueprint_pure)]
///     pub fn is_light(&self) -> bool {
///         self.weight < 1.0
///     }
/// }
///
/// let mut heap = Heap::new();
/// let potion = heap.add(Potion::default());
/// assert!(potion.is_light(&heap));
/// ```
#[doc(inline)]
pub use uobject_macros::uclass;
/// Variants may have payloads, all of whose fields are properties. The macro writes `Clone`, and a
/// `Default` that is the first variant or the one marked `#[default]`. It gives the enum an integer
/// `repr` if it has none.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uenum(blueprint_type)]
/// #[derive(Debug, PartialEq)]
/// pub enum Damage {
///     Blunt,
///     Fire { seconds: f32 },
/// }
///
/// assert_eq!(Damage::default(), Damage::Blunt);
/// assert_eq!(Damage::static_enum().variants()[1].fields()[0].name(), "seconds");
/// ```
#[doc(inline)]
pub use uobject_macros::uenum;
/// ```
/// use uobject::prelude::*;
///
/// #[uenum]
/// pub enum Quality {
///     #[umeta(display_name = "Worn out", renamed_from = "Bad")]
///     Poor,
///     #[umeta(hidden)]
///     Debug,
/// }
///
/// assert_eq!(Quality::static_enum().variant("Bad").unwrap().display_name(), "Worn out");
/// ```
#[doc(inline)]
pub use uobject_macros::umeta;
/// A bare `#[uproperty]` is traced, saved and duplicated, and hidden from editors and scripts. A
/// field without one must hold no strong reference. The specifiers are listed in
/// `docs/specifiers.md`.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uclass]
/// pub struct Torch {
///     /// How long it burns.
///     #[uproperty(edit_anywhere, default = 60, meta(clamp_min = 0, units = "s"))]
///     pub fuel: i32,
/// }
///
/// let fuel = Torch::class().property("fuel").unwrap();
/// assert_eq!(fuel.tool_tip(), Some("How long it burns."));
/// assert_eq!(fuel.meta().text("units"), Some("s"));
/// ```
#[doc(inline)]
pub use uobject_macros::uproperty;
/// A struct is a value: it lives inside an object, a container or an
/// [`InstancedStruct`](crate::InstancedStruct). The macro writes `Default` and `Clone`.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// pub struct Effect {
///     #[uproperty(default = 1.0)]
///     pub strength: f32,
/// }
///
/// #[ustruct(extends = Effect)]
/// pub struct Burn {
///     #[uproperty]
///     pub seconds: f32,
/// }
///
/// let effect = InstancedStruct::<Effect>::new(Burn::default());
/// assert_eq!(effect.get::<Burn>().unwrap().strength, 1.0);
/// ```
#[doc(inline)]
pub use uobject_macros::ustruct;
