//! The static description of each function, with the thunks that call it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use super::{local, record};
use crate::function::model::{Function, Home, Input, Param, Passing, Receiver};
use crate::function::parse::without_self;
use crate::tokens::converted;

/// Registers `functions` as those of `owner`, a variant of `Owner`.
pub(in crate::function) fn table(
    owner: &TokenStream,
    functions: &[Function],
    class: Option<&Type>,
) -> TokenStream {
    let rows = (functions.iter().filter(|function| function.is_callable))
        .map(|function| row(function, class));
    quote! {
        const __FUNCTIONS: &[__c::FunctionDecl] = &[#(#rows),*];
        __c::submit!(__c::Block::new(__c::Owner::#owner, __c::module_path!(), __FUNCTIONS));
    }
}

fn row(function: &Function, class: Option<&Type>) -> TokenStream {
    let (cfgs, name) = (function.written.cfgs(), function.name());
    let meta = record(&function.specs, &function.written.attrs);
    let params = function.params.iter().map(|it| param_row(it, class));
    let returns = function.as_return();
    let (is_static, is_pure) = (!function.is_method(), function.is_pure());
    let is_exclusive = function.is_exclusive();
    let context = (function.world_context())
        .map_or_else(|| quote!(__c::None), |index| quote!(__c::Some(#index)));
    let target = function.body_ident();
    let entry = match class {
        _ if function.home == Home::Interface => None,
        Some(class) => Some(entry(function, &class.to_token_stream(), &quote!(<#class>::#target))),
        None => Some(entry(function, &TokenStream::new(), &target.to_token_stream())),
    };
    let has_body = function.written.body.as_ref().is_some_and(|body| !body.stream().is_empty());
    let body = match entry {
        Some(entry) => quote!(Entry(#entry)),
        None if has_body => quote!(OfTrait),
        None => quote!(None),
    };
    quote! {
        #cfgs __c::FunctionDecl {
            name: #name, meta: #meta, params: &[#(#params),*], returns: #returns::TYPE,
            is_static: #is_static, is_pure: #is_pure, is_exclusive: #is_exclusive,
            context: #context, body: __c::Code::#body,
        }
    }
}

fn param_row(param: &Param, class: Option<&Type>) -> TokenStream {
    let (name, ty, meta) = (&param.name, param.as_parameter(), record(&param.specs, &[]));
    let direction = match (param.is_input(), param.is_output()) {
        (true, true) => quote!(InOut),
        (false, _) => quote!(Out),
        (_, false) => quote!(In),
    };
    let default = match param.specs.tokens("default") {
        Some(value) => {
            let value = converted(&without_self(value.clone(), class));
            quote!(__c::Some(|| #ty::wrap(#value)))
        }
        None => quote!(__c::None),
    };
    quote! {
        __c::ParamDecl {
            name: #name, ty: #ty::TYPE, direction: __c::Direction::#direction, meta: #meta,
            default: #default,
        }
    }
}

/// The two ways into `target`: with a frame of values, and with Rust arguments.
pub(in crate::function) fn entry(
    function: &Function,
    class: &TokenStream,
    target: &TokenStream,
) -> TokenStream {
    let (heap, this, frame) = (local("heap"), local("this"), local("__frame"));
    let names: Vec<_> = function.params.iter().map(|param| &param.ident).collect();
    let from_frame = call(function, class, target, |param| {
        let (ty, name) = (param.as_parameter(), &param.ident);
        match param.passing {
            Passing::Owned => quote!(#ty::take(#name)),
            Passing::Borrowed => quote!(&*#ty::borrow(#name)),
            Passing::Mutable => quote!(#ty::borrow(#name)),
        }
    });
    let variant = if function.is_exclusive() { quote!(Exclusive) } else { quote!(Shared) };
    let with_arguments = call(function, class, target, |param| param.ident.to_token_stream());
    let direct = function.direct_type();
    let returns = function.as_return();
    quote! {
        __c::Entry {
            thunk: __c::Thunk::#variant(|#heap, #this, #frame| {
                let [#(#names),*] = __c::slots(#frame);
                #returns::into_value(#from_frame)
            }),
            direct: &((|#heap, #this, #(#names),*| #with_arguments) as #direct),
        }
    }
}

/// A call of `target` that takes its receiver from the locals `heap` and `this`.
pub(super) fn call(
    function: &Function,
    class: &TokenStream,
    target: &TokenStream,
    argument: impl Fn(&Param) -> TokenStream,
) -> TokenStream {
    let (heap, this) = (local("heap"), local("this"));
    let inputs = function.inputs.iter().map(|input| match *input {
        Input::Param(index) => argument(&function.params[index]),
        Input::Heap => heap.to_token_stream(),
        Input::Receiver => match function.receiver {
            Receiver::Shared => quote!(<#class as __c::Receiver>::get(#heap, #this)),
            Receiver::Exclusive => quote!(<#class as __c::Receiver>::get_mut(#heap, #this)),
            _ => quote!(__c::typed(#this)),
        },
    });
    quote!(#target(#(#inputs),*))
}
