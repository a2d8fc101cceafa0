//! What edits and reflective writes keep of a value, and which values they refuse.

use std::collections::HashMap;

use uobject::edit::{Access, ChangeCause};
use uobject::prelude::*;
use uobject::{ErrorKind, InstancedStructContainer, Result};

#[ustruct(module = "Edit")]
#[derive(Debug, PartialEq)]
struct EdPage {
    #[uproperty]
    heading: Text,
    #[uproperty(transient)]
    visits: u32,
    #[uproperty]
    next: WeakObjectPtr<EdBook>,
}

#[uclass(edit_inline_new, default_to_instanced, module = "Edit")]
struct EdCover {
    #[uproperty(edit_defaults_only)]
    weight: i32,
}

#[uclass(extends = DataAsset, module = "Edit")]
struct EdBook {
    #[uproperty(edit_anywhere)]
    title: Text,
    #[uproperty(edit_anywhere)]
    motto: Option<Text>,
    #[uproperty(edit_anywhere)]
    lines: Vec<Text>,
    #[uproperty(edit_anywhere)]
    pages: Vec<EdPage>,
    #[uproperty(edit_anywhere)]
    index: HashMap<i32, EdPage>,
    #[uproperty(edit_anywhere)]
    inserts: InstancedStructContainer,
    #[uproperty(edit_anywhere)]
    sequel: ObjectPtr<EdBook>,
    #[uproperty(edit_anywhere)]
    shelf: HashMap<ObjectPtr<EdBook>, i32>,
    #[uproperty(edit_defaults_only)]
    price: i32,
    #[uproperty(edit_instance_only)]
    wear: i32,
    #[uproperty(visible_defaults_only)]
    edition: i32,
    #[uproperty(edit_anywhere)]
    cover: ObjectPtr<EdCover>,
    heard: Vec<(String, ChangeCause)>,
}

#[uclass]
impl EdBook {
    #[ufunction]
    fn follow(&mut self, sequel: ObjectPtr<EdBook>) {
        self.sequel = sequel;
    }

    #[ufunction]
    fn bind(&mut self, pages: &[EdPage]) {
        self.pages = pages.to_vec();
    }
}

#[uclass]
impl ObjectHooks for EdBook {
    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {
        heap[this].heard.push((change.path().to_owned(), change.cause()));
    }
}

fn keyed(key: &str, words: &str) -> Text {
    Text::localized("Books", key, words)
}

#[test]
fn a_text_keeps_its_key_however_its_words_are_edited() -> Result<()> {
    let mut heap = Heap::new();
    let book = heap.add(EdBook {
        title: keyed("title", "Swrod"),
        motto: Some(keyed("motto", "Old")),
        lines: vec![keyed("a", "A"), keyed("b", "B"), keyed("c", "C")],
        pages: vec![EdPage { heading: keyed("page", "One"), ..EdPage::default() }],
        ..EdBook::default()
    });
    heap.edit_property(book, "title", "Sword")?;
    assert_eq!(heap[book].title, keyed("title", "Sword"));
    heap.edit(book, "title", Edit::Paste("\"Axe\"".into()))?;
    assert_eq!(heap[book].title, keyed("title", "Axe"));
    heap.edit_property(book, "motto", "New")?;
    assert_eq!(heap[book].motto, Some(keyed("motto", "New")));
    heap.edit_property(book, "pages[0]", EdPage { heading: "Two".into(), ..EdPage::default() })?;
    assert_eq!(heap[book].pages[0].heading, keyed("page", "Two"));

    let lines = |all: &[&str]| Vec::from_iter(all.iter().map(|&line| line.to_owned()));
    heap.edit_property(book, "lines", lines(&["B", "A", "D"]))?;
    assert_eq!(heap[book].lines, [keyed("b", "B"), keyed("a", "A"), keyed("c", "D")]);
    heap.edit_property(book, "lines", lines(&["E", "A"]))?;
    assert_eq!(heap[book].lines, ["E".into(), keyed("a", "A")]);

    heap.edit_property(book, "title", keyed("other", "Bow"))?;
    assert_eq!(heap[book].title, keyed("other", "Bow"));
    heap.edit(book, "title", Edit::Clear)?;
    assert_eq!(heap[book].title, Text::default());
    Ok(())
}

#[test]
fn a_duplicated_element_has_no_transient_values() -> Result<()> {
    let mut heap = Heap::new();
    let fresh = EdPage { heading: "One".into(), ..EdPage::default() };
    let read = EdPage { visits: 3, ..fresh.clone() };
    let book = heap.add(EdBook::default());
    heap[book].pages.push(read.clone());
    heap[book].index.insert(1, read.clone());
    heap[book].inserts.push(read.clone());
    for path in ["pages[0]", "index[1]", "inserts[0]"] {
        heap.edit(book, path, Edit::Duplicate)?;
    }
    let book = &heap[book];
    assert_eq!(book.pages, [read, fresh.clone()]);
    assert_eq!((&book.index[&2], book.inserts.get(1)), (&fresh, Some(&fresh)));
    Ok(())
}

#[test]
fn a_data_asset_and_what_it_owns_count_as_defaults_and_as_instances() -> Result<()> {
    let mut heap = Heap::new();
    let (book, loose) = (heap.add(EdBook::default()), heap.add(EdCover::default()));
    heap.edit(book, "cover", Edit::SetClass(EdCover::class()))?;
    for path in ["price", "wear", "cover.weight"] {
        heap.edit_property(book, path, 5)?;
        assert_eq!(heap.property::<i32>(book, path)?, &5);
    }
    assert_eq!(heap.field(book, "edition")?.access(), Access::ReadOnly);
    assert!(heap.edit_property(loose, "weight", 5).is_err());
    Ok(())
}

#[test]
fn a_handle_of_another_heap_is_refused_by_every_route() {
    let (mut heap, mut other) = (Heap::new(), Heap::new());
    let (book, alien) = (heap.add(EdBook::default()), other.add(EdBook::default()));
    let page = EdPage { next: alien.into(), ..EdPage::default() };
    let refusals = [
        heap.set_property(book, "sequel", alien),
        heap.set_property(book, "pages", vec![page.clone()]),
        heap.set_property(book, "shelf", HashMap::from([(alien, 1)])),
        heap.edit_property(book, "sequel", alien),
        heap.edit_property(book, "pages", vec![page.clone()]),
        heap.edit(book, "shelf", Edit::Push(alien.into())),
        heap.edit(book, "inserts", Edit::Push(page.clone().into())),
        heap.call::<()>(book, "follow", (alien,)),
        heap.call::<()>(book, "follow", vec![Value::from(alien)]),
        heap.call::<()>(book, "follow", CallArgs::new().named("sequel", alien)),
        heap.call::<()>(book, "bind", (&[page][..],)),
    ];
    for (route, error) in refusals.into_iter().map(Result::unwrap_err).enumerate() {
        assert_eq!(error.kind(), ErrorKind::InvalidHandle, "route {route}");
        assert!(error.message().contains("another heap"), "{error}");
    }
    assert!(heap[book].sequel.is_null() && heap[book].pages.is_empty());

    let dead = heap.add(EdBook::default());
    heap.add_to_root(book);
    heap.collect();
    heap.set_property(book, "sequel", dead).unwrap();
    heap.call::<()>(book, "follow", (book,)).unwrap();
}

#[test]
fn the_owner_of_an_inline_object_hears_that_it_has_followed_its_template() -> Result<()> {
    let mut heap = Heap::new();
    let template = heap.create(NewObject::<EdBook>::new().as_template())?;
    heap.edit(template, "cover", Edit::SetClass(EdCover::class()))?;
    let book = heap.create(NewObject::from_template(template))?;
    heap.edit_property(template, "cover.weight", 5)?;
    assert_eq!(heap[book].heard, [("cover.weight".to_owned(), ChangeCause::Propagation)]);
    heap.undo();
    assert_eq!(heap[book].heard[1..], [(String::new(), ChangeCause::Undo)]);
    Ok(())
}

#[derive(Clone)]
struct Roll(Vec<Text>);

impl uobject::reflect::Adapter<Self> for Roll {
    type Repr = Vec<Text>;

    fn to_repr(roll: &Self) -> Vec<Text> {
        roll.0.clone()
    }

    fn from_repr(lines: Vec<Text>) -> uobject::Result<Self> {
        Ok(Self(lines))
    }

    fn default_value() -> Self {
        Self(vec![keyed("First", "Once")])
    }
}

#[uclass(module = "Edit")]
struct EdScroll {
    #[uproperty(edit_anywhere, with = Roll)]
    lines: Roll,
}

#[test]
fn a_text_in_an_adapted_value_keeps_its_key() {
    let mut heap = Heap::new();
    let scroll = heap.add(EdScroll::default());
    heap.edit_property(scroll, "lines", vec![Text::from("Twice")]).unwrap();
    assert_eq!(heap[scroll].lines.0, [keyed("First", "Twice")]);
}
