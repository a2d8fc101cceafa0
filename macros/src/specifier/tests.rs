//! The table and the condition grammar, as the macros read them.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote;

use super::{Condition, Specifiers, table};
use crate::errors::Errors;

#[test]
fn the_usage_of_every_row_parses() {
    for spec in table::all() {
        for &target in spec.targets {
            let errors = Errors::collect(|errors| {
                let parsed = Specifiers::parse(spec.usage().parse().unwrap(), target, errors);
                assert!(parsed.get(spec.name).is_some(), "{}", spec.name);
                TokenStream::new()
            });
            assert!(errors.is_empty(), "{errors}");
        }
    }
}

fn recorded(text: &str) -> syn::Result<String> {
    Condition::parse(&text.parse().unwrap()).map(|condition| condition.to_string())
}

#[test]
fn the_recorded_spelling_of_a_condition_reads_as_itself() {
    for (written, expected) in [
        ("a||b&&!(c||(d))", "a || b && !(c || d)"),
        ("(a-b)-(c-d)*-(e+1)<-2", "a - b - (c - d) * -(e + 1) < -2"),
        ("(a < b) == (c >= d)", "(a < b) == (c >= d)"),
        ("bits & ::a::r#B::C == true", "(bits & B::C) == true"),
        ("on != bits + 1 & B::C && on", "on != (bits + 1 & B::C) && on"),
        ("0x10 + 1_000u32 > 2.5e-1f32 * 1.", "16 + 1000 > 0.25 * 1"),
        ("self.r#type.größe != nullptr || a == None", "type.größe != null || a == null"),
        ("r#true && self.null && null.a", "self.true && self.null && null.a"),
    ] {
        assert_eq!(recorded(written).unwrap(), expected);
        assert_eq!(recorded(expected).unwrap(), expected);
    }
}

#[test]
fn a_fragment_of_a_macro_keeps_its_grouping_in_a_condition() {
    let [sum, ty, field] =
        [quote!(a + b), quote!(m::Mode), quote!(c.d)].map(|it| Group::new(Delimiter::None, it));
    let condition = Condition::parse(&quote!(#sum * 2 > 1 && #field.e == #ty::Fly)).unwrap();
    assert_eq!(condition.to_string(), "(a + b) * 2 > 1 && c.d.e == Mode::Fly");
}

#[test]
fn what_is_no_condition_is_refused() {
    for (reason, texts) in [
        ("not a whole", &["a &&", "a b", "()", "a.", "a == b == c", "a < b > c", "== a"][..]),
        ("cannot assign", &["a = 1", "a && (b = 1)"]),
        ("cannot call", &["f()", "a.f((1), 2) > 0", "A::b(1)"]),
        ("cannot evaluate", &["a % 2", "a | b", "a << 1", "*a", "a[0]", "a.0", "{ a }", "self"]),
        ("cannot evaluate", &["a == \"b\"", "a == b'b'", "a < 1e999", "::a", "fn::A", "a.b::C"]),
    ] {
        for text in texts {
            let error = recorded(text).unwrap_err().to_string();
            assert!(error.contains(reason), "{text}: {error}");
        }
    }
}
