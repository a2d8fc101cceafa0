//! Finds a `begin_play` or a `tick` in an impl that has no `#[uclass]`, which no macro ever sees.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::enclosed;
use super::lookup::Lookup;
use crate::function::names::{WORLD_EVENTS, seen_ident};

/// An item that fails if `class` has such a method, and inherits a virtual function of its name.
pub(crate) fn check_plain_events(krate: &TokenStream, class: &Ident) -> TokenStream {
    let events = WORLD_EVENTS.map(|event| format_ident!("{event}"));
    let seen = WORLD_EVENTS.map(seen_ident);
    let mut lookup = Lookup::new(quote!(<#class as __c::Receiver>::inherited()));
    for (index, event) in events.iter().enumerate() {
        let is_open = lookup.ask("is_open", event);
        let message = format!(
            "`{class}` has a plain method `{event}`, which the world never calls; put `#[uclass]` on its impl and `#[ufunction(override)]` on the method, or rename it"
        );
        lookup.refuse_if(
            &quote!(),
            class,
            &quote!(__plain::IS_PLAIN[#index] && #is_open),
            &message,
        );
    }
    let lookup = lookup.into_items();
    // An inherent item is preferred to those of `Absent`, and has no size. The module keeps the
    // program's own traits out of scope, and `Names` reaches a class that is local to a function.
    let items = quote! {
        #[allow(dead_code, non_upper_case_globals, clippy::all, clippy::pedantic, clippy::nursery)]
        mod __plain {
            pub(super) trait Names { type Class; }
            type Class = <() as Names>::Class;
            trait Absent { #(const #events: u8 = 0; const #seen: u8 = 0;)* }
            impl Absent for Class {}
            pub(super) const IS_PLAIN: &[bool] = &[#(
                ::core::mem::size_of_val(&Class::#events) < ::core::mem::size_of_val(&Class::#seen)
            ),*];
        }
        impl __plain::Names for () { type Class = #class; }
        #lookup
    };
    enclosed(krate, &items)
}
