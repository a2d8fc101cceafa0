//! Tags that are declared in code.

use foldhash::HashMap;
use once_cell::sync::Lazy;

use super::GameplayTag;
use super::tag::flaw;
use crate::reflect::Registry;
use crate::reflect::validate::Rule;
use crate::{Error, ErrorKind, Name};

/// Declares [`GameplayTag`]s as statics, and adds them to every heap's
/// [`GameplayTagList`](crate::GameplayTagList). A malformed name is a compile error.
///
/// Every load turns a name in `renamed_from` into the tag. The doc comment is its comment on the list.
///
/// ```standalone_crate
/// uobject::gameplay_tags! {
///     /// Cannot move or attack.
///     pub STUNNED = "State.Stunned";
///     pub BURNING = "State.Burning", renamed_from = "Status.OnFire";
/// }
///
/// assert!(STUNNED.matches("State".into()));
/// assert_eq!(uobject::from_json::<uobject::GameplayTag>(r#""Status.OnFire""#)?, *BURNING);
/// # uobject::Result::<()>::Ok(())
/// ```
#[macro_export]
macro_rules! gameplay_tags {
    ($($(#[doc = $doc:literal])* $vis:vis $name:ident = $text:literal $(, renamed_from = $old:literal)*;)*) => {$(
        $(#[doc = $doc])*
        #[allow(dead_code, missing_docs, reason = "content may be its only user")]
        $vis static $name: ::std::sync::LazyLock<$crate::GameplayTag> =
            ::std::sync::LazyLock::new(|| $crate::GameplayTag::new($text));

        $crate::__submit! {
            $crate::NativeGameplayTag::new($text, ::core::concat!($($doc),*), &[$($old),*])
        }
    )*};
}

/// One line of [`gameplay_tags!`].
#[derive(Debug)]
pub struct NativeGameplayTag {
    name: &'static str,
    comment: &'static str,
    old_names: &'static [&'static str],
}

inventory::collect!(NativeGameplayTag);

impl NativeGameplayTag {
    /// # Panics
    ///
    /// If a name is malformed, which in the macro's constant is a compile error.
    #[must_use]
    #[track_caller]
    pub const fn new(
        name: &'static str,
        comment: &'static str,
        old_names: &'static [&'static str],
    ) -> Self {
        let mut at = 0;
        while at <= old_names.len() {
            if let Some(flaw) = flaw(if at == 0 { name } else { old_names[at - 1] }) {
                panic!("{}", flaw);
            }
            at += 1;
        }
        Self { name, comment, old_names }
    }

    /// Each tag with its comment, in an order that does not depend on the linker.
    pub(crate) fn all() -> Vec<(GameplayTag, &'static str)> {
        let all = inventory::iter::<Self>().map(|it| (it.name, it.comment.trim()));
        let mut all = Vec::from_iter(all);
        all.sort_unstable();
        all.into_iter().map(|(name, comment)| (name.into(), comment)).collect()
    }

    /// Each old name with its new one.
    fn renames() -> Vec<(Name, Name)> {
        let of = |it: &'static Self| it.old_names.iter().map(|&old| (old.into(), it.name.into()));
        let mut all = Vec::from_iter(inventory::iter::<Self>().flat_map(of));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The name of the tag that says it was renamed from `old`.
    pub(crate) fn renamed(old: &str) -> Option<Name> {
        static RENAMES: Lazy<HashMap<Name, Name>> =
            Lazy::new(|| NativeGameplayTag::renames().into_iter().collect());
        if RENAMES.is_empty() { None } else { RENAMES.get(&Name::existing(old)?).copied() }
    }
}

crate::__submit!(Rule(old_names_have_one_meaning));

fn old_names_have_one_meaning(_: &Registry, faults: &mut Vec<Error>) {
    let renames = NativeGameplayTag::renames();
    let mut add = |message| faults.push(Error::new(ErrorKind::InvalidDeclaration, message));
    for pair in renames.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let ((old, a), b) = (pair[0], pair[1].1);
        add(format!("the gameplay tags `{a}` and `{b}` are both renamed from `{old}`; keep one"));
    }
    for (tag, _) in NativeGameplayTag::all() {
        if let Some(new) = NativeGameplayTag::renamed(tag.as_str()) {
            add(format!(
                "the gameplay tag `{tag}` is declared, but would load as `{new}`; remove it or that \
                 `renamed_from`"
            ));
        }
    }
}
