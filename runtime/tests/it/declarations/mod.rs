//! What `#[uclass]`, `#[ustruct]` and `#[uenum]` make of a declaration.

mod defaults;
mod enums;
mod shapes;
mod specifiers;
mod unreflected;
