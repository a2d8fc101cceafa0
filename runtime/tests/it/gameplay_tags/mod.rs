//! Gameplay tags. Those that are declared in code belong to the process, so `native_tags.rs` has them.

mod files;
#[cfg(feature = "blueprint")]
mod graphs;
mod list;

use std::collections::BTreeMap;

use uobject::prelude::*;
use uobject::{GameplayTag, GameplayTagContainer, GameplayTagList, GameplayTagQuery};

#[ustruct(module = "Tags")]
#[derive(Debug, PartialEq)]
pub struct TgSpell {
    #[uproperty(edit_anywhere, save_game)]
    kind: GameplayTag,
    #[uproperty(edit_anywhere, save_game)]
    grants: GameplayTagContainer,
    #[uproperty(edit_anywhere, save_game)]
    needs: GameplayTagQuery,
    #[uproperty(edit_anywhere, save_game)]
    resists: BTreeMap<GameplayTag, i32>,
    #[uproperty(edit_anywhere, save_game)]
    combo: Vec<GameplayTag>,
    #[uproperty(edit_anywhere, save_game)]
    counter: Option<GameplayTag>,
    #[uproperty(edit_anywhere, save_game)]
    blocks: Option<GameplayTagContainer>,
}

#[uclass(extends = Actor, module = "Tags", config = Game)]
pub struct TgMage {
    #[uproperty(edit_anywhere, save_game)]
    spell: TgSpell,
    #[uproperty(edit_anywhere, config, default = "Element.Air", meta(categories = "Element"))]
    element: GameplayTag,
    #[uproperty(edit_anywhere, config)]
    state: GameplayTagContainer,
    #[uproperty(config)]
    order: Vec<GameplayTag>,
}

#[uclass]
impl TgMage {
    #[ufunction(exec)]
    fn is(&self, tag: GameplayTag, all: GameplayTagContainer) -> bool {
        self.element.matches(tag) && self.state.has_all(&all)
    }
}

/// A spell with the tag `name` in each place that can hold one.
fn spell(name: &str) -> TgSpell {
    let tag = GameplayTag::new(name);
    TgSpell {
        kind: tag,
        grants: [tag, "State.Wet".into()].into(),
        needs: GameplayTagQuery::AllOf(vec![
            GameplayTagQuery::AnyTags([tag, "State".into()].into()),
            GameplayTagQuery::NoTags(tag.into()),
        ]),
        resists: [(tag, 5)].into(),
        combo: vec![tag],
        counter: Some(tag),
        blocks: Some(tag.into()),
    }
}

/// A heap whose config has `tags` in the section of gameplay tags, and the file `game`.
fn configured(tags: &str, game: &str) -> (Heap, Report) {
    let (mut heap, mut config) = (Heap::new(), Config::new());
    let tags = format!("[/Script/GameplayTags.GameplayTagsSettings]\n{tags}");
    config.add(ConfigLayer::Default, "GameplayTags", tags).unwrap();
    config.add(ConfigLayer::Default, "Game", format!("[/Script/Tags.TgMage]\n{game}")).unwrap();
    let report = heap.load_config(config).unwrap();
    (heap, report)
}

const RENAME: &str = "+GameplayTagRedirects=(OldTagName=\"Old.Fire\",NewTagName=\"Mid.Fire\")\n\
    +GameplayTagRedirects=(OldTagName=\"mid.fire\",NewTagName=\"Damage.Fire\")\n";

#[test]
fn tags_and_containers_agree_with_a_model_of_words() {
    let mut random = fastrand::Rng::with_seed(1);
    let words = ["a", "A", "ab", "a-b", "a b", "b", "É", "é", "İ", "i̇"];
    let mut draw = || {
        let length = random.usize(1..4);
        Vec::from_iter((0..length).map(|_| words[random.usize(..words.len())])).join(".")
    };
    let is_under = |tag: &str, parent: &str| {
        (tag.to_lowercase() + ".").starts_with(&(parent.to_lowercase() + "."))
    };
    for size in 0..40 {
        let names = Vec::from_iter((0..size).map(|_| draw()));
        let container =
            GameplayTagContainer::from_iter(names.iter().map(|it| GameplayTag::new(it)));
        for name in (0..40).map(|_| draw()) {
            let tag = GameplayTag::new(&name);
            let under = names.iter().filter(|own| is_under(own, &name));
            let under = GameplayTagContainer::from_iter(under.map(|it| GameplayTag::new(it)));
            assert_eq!(container.has_tag(tag), !under.is_empty(), "{name} in {container:?}");
            assert_eq!(container.has_tag_exact(tag), under.iter().any(|it| it == tag));
            assert_eq!(container.filter(&tag.into()), under);
            assert!(
                names.iter().all(|own| GameplayTag::new(own).matches(tag) == is_under(own, &name))
            );
        }
        assert!(!container.has_tag(GameplayTag::NONE));
        assert!(
            container.has_all(&GameplayTagContainer::new())
                && !container.has_any(&GameplayTagContainer::new())
        );
    }
    assert!(!GameplayTag::NONE.matches(GameplayTag::NONE) && GameplayTag::new("").is_none());
}

#[test]
fn a_malformed_tag_is_refused_with_its_place() {
    let mut heap = Heap::new();
    let mage = heap.add(TgMage::default());
    for text in
        ["A..B", ".A", "A.", "A. B", "A,B", "A\nB", "(TagName=\"A\"", "Tag=A", &"a".repeat(1025)]
    {
        let error = heap.set_property(mage, "element", text).unwrap_err().to_string();
        assert!(error.contains("is no tag") && error.contains("element"), "{error}");
        let json = serde_json::json!({"grants": ["A", text]}).to_string();
        let error = uobject::from_json::<TgSpell>(&json).unwrap_err().to_string();
        assert!(error.contains("is no tag") && error.contains("grants[1]"), "{error}");
    }
    assert_eq!(heap[mage].element, "Element.Air");
}

#[test]
fn paths_and_the_console_take_tags_as_words() {
    let mut heap = Heap::new();
    let mage =
        heap.add(TgMage { spell: spell("A.B"), state: ["S.X", "T"].into(), ..TgMage::default() });
    assert_eq!(heap.property::<i32>(mage, "spell.resists[\"a.b\"]").unwrap(), &5);
    for (line, expected) in [
        ("is Element (S,T)", true),
        ("is \"Element.Air\" (S.Y)", false),
        ("is (TagName=\"Element\") ()", true),
    ] {
        assert_eq!(heap.exec(mage, line).unwrap(), expected.into(), "{line}");
    }
}
