//! Tags that are declared in code, and a program's own types with the names of the library's. Both
//! belong to the process, so they have a program of their own.

use own::*;
use uobject::GameplayTagList;
use uobject::prelude::*;
use uobject::serial::{load_value, save_value};

uobject::gameplay_tags! {
    /// Takes damage
    /// over time.
    BURNING = "State.Burning", renamed_from = "Status.OnFire", renamed_from = "Fire";
    UNUSED = "Team.Red";
}

mod own {
    use uobject::prelude::*;

    #[ustruct(blueprint_type, module = "GameplayTags")]
    pub struct GameplayTag {
        #[uproperty]
        pub tag_name: Name,
    }

    #[ustruct(module = "GameplayTags")]
    pub struct GameplayTagContainer {
        #[uproperty]
        pub gameplay_tags: Vec<GameplayTag>,
    }

    #[ustruct(module = "GameplayTags")]
    pub struct GameplayTagQuery;

    #[uclass(module = "GameplayTags", config = GameplayTags)]
    pub struct GameplayTagsSettings {
        #[uproperty(config)]
        pub gameplay_tag_list: Vec<String>,
    }
}

#[test]
fn every_heap_knows_them_and_every_load_renames_them() {
    let heap = Heap::new();
    let list = GameplayTagList::of(&heap);
    assert!(
        list.iter()
            .eq(["State", "State.Burning", "Team", "Team.Red"].map(uobject::GameplayTag::new))
    );
    assert_eq!(list.comment(*BURNING), Some("Takes damage over time."));
    assert_eq!(uobject::from_text::<uobject::GameplayTag>("fire").unwrap(), *BURNING);
    #[cfg(feature = "serde")]
    {
        let read: uobject::serial::Serde<Vec<uobject::GameplayTag>> =
            serde_json::from_str("[\"Fire\"]").unwrap();
        assert_eq!(read.0, [*BURNING]);
    }
}

#[test]
fn a_programs_own_tag_types_keep_working_and_their_files_load_as_the_librarys() {
    let (mut heap, mut config) = (Heap::new(), Config::new());
    let ini = "[/Script/GameplayTags.GameplayTagsSettings]\n+GameplayTagList=any text";
    config.add(ConfigLayer::Default, "GameplayTags", ini).unwrap();
    assert!(heap.load_config(config).unwrap().is_empty());
    let settings = heap.default_object::<GameplayTagsSettings>();
    assert_eq!(heap[settings].gameplay_tag_list, ["any text"]);

    let old = GameplayTagContainer {
        gameplay_tags: vec![GameplayTag { tag_name: "Status.OnFire".into() }],
    };
    for format in [Format::Binary, Format::Json, Format::Text] {
        let (bytes, options) =
            (save_value(&old, &SaveOptions::new(format)).unwrap(), LoadOptions::new().strict());
        let own = load_value::<GameplayTagContainer>(&bytes, &options).unwrap().value;
        assert_eq!(own.gameplay_tags[0].tag_name, "Status.OnFire");
        let new = load_value::<uobject::GameplayTagContainer>(&bytes, &options).unwrap().value;
        assert_eq!(new, (*BURNING).into(), "{format:?}");
    }
}

#[cfg(feature = "script")]
#[test]
fn a_script_finds_the_programs_own_type_first() {
    use uobject::script::{TypeBuilder, TypeDef};
    let pair = TypeDef::structure("Pair")
        .variable(("own", "GameplayTag"))
        .variable(("new", "/Script/uobject.GameplayTag"));
    let pair =
        TypeBuilder::new("/Game/Pair").with(pair).register().unwrap().structure("Pair").unwrap();
    let [own, new] = pair.properties() else { panic!("it has two variables") };
    assert!(own.ty().is::<GameplayTag>() && new.ty().is::<uobject::GameplayTag>());
}
