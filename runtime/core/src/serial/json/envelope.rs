//! Reads the outside of a JSON file: its version, root and object table.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::scanner::{Labels, Scanner};
use crate::error::Result;
use crate::heap::SubobjectKey;
use crate::serial::fault;
use crate::serial::limits::Budget;
use crate::serial::node::{excerpt, key};
use crate::serial::strings::{Interner, StrId};
use crate::serial::table::{Base, Detail, Entry, Omitted, Sort, Table};

pub(super) const MARK: &str = "$uobject";
pub(super) const VERSION: u64 = 2;
pub(super) const INHERITS: &str = "inherits";
pub(super) const FLAGS: [(&str, Omitted); 2] =
    [("delta", Omitted::DELTA), ("save_game", Omitted::SAVE_GAME)];
const OBJECT_KEYS: [&str; 10] = [
    "class",
    "name",
    "key",
    "outer",
    "template",
    "order",
    "is_template",
    "own_class",
    INHERITS,
    "values",
];
const KEYS: [&str; 5] = [MARK, "root", "objects", FLAGS[0].0, FLAGS[1].0];

/// Where the values of a JSON file start.
#[derive(Debug, Default)]
pub(crate) struct Index {
    pub(crate) labels: Labels,
    pub(crate) root: usize,
    /// `None` for an object with no `"values"`.
    pub(crate) objects: Vec<Option<usize>>,
    /// The file is one value with no envelope, and its syntax has not been checked yet.
    pub(crate) bare: bool,
}

/// The place of the version in the record that has just been opened, if that is an envelope. It is
/// written first, but a tool may have reordered the keys.
fn find_version<'a>(mut scanner: Scanner<'a>, budget: &Budget) -> Option<Scanner<'a>> {
    while scanner.peek() == b'"' {
        let key = scanner.key().ok().filter(|key| KEYS.contains(&&**key))?;
        if key == MARK {
            return Some(scanner);
        }
        scanner.skip(0, budget, &mut |_, _| {}).ok()?;
        scanner.eat(b',');
    }
    None
}

/// Reads a file's tables.
pub(crate) fn open(text: &str, budget: &mut Budget) -> Result<(Table, Index)> {
    let start = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut scanner = Scanner::new(text, start, None);
    let Some(mut version) = scanner.eat(b'{').then(|| find_version(scanner, budget)).flatten()
    else {
        return Ok((Table::default(), Index { root: start, bare: true, ..Index::default() }));
    };
    let version = match version.number().and_then(|digits| digits.parse().ok()) {
        Some(known @ 1..=VERSION) => known,
        Some(newer @ 1..) => return Err(fault::newer_version("the JSON format", newer, VERSION)),
        _ => return Err(version.error("\"$uobject\" must be the format's version, such as 2")),
    };
    let mut reader = EnvelopeReader {
        scanner,
        budget,
        strings: Interner::default(),
        imported: HashSet::default(),
        sorts: HashMap::default(),
        outers: Vec::new(),
        bases: Vec::new(),
        references: Vec::new(),
        spans: Vec::new(),
        table: Table::default(),
        index: Index::default(),
    };
    reader.file()?;
    reader.table.strings = std::mem::take(&mut reader.strings.strings);
    let package = reader.table.package().filter(|_| version > 1);
    if package.is_some() || !reader.table.details.is_empty() {
        reader.table.details.resize(reader.table.objects.len(), Detail::default());
    }
    reader.list_children();
    if let Some(package) = package {
        reader.number_from(package as u32);
    }
    Ok((reader.table, reader.index))
}

struct EnvelopeReader<'a> {
    scanner: Scanner<'a>,
    budget: &'a mut Budget,
    strings: Interner,
    imported: HashSet<u32>,
    sorts: HashMap<Sort, u32>,
    /// Each object that has an Outer, and where that label stands.
    outers: Vec<(usize, usize)>,
    /// Each object that inherits from another of the file, with the label of that.
    bases: Vec<(usize, Cow<'a, str>)>,
    /// The labels that values refer to, and the part of those that each object has.
    references: Vec<(&'static str, Cow<'a, str>)>,
    spans: Vec<Range<usize>>,
    table: Table,
    index: Index,
}

impl EnvelopeReader<'_> {
    /// Reads a record that has been opened, whose keys must be among `known`, each at most once.
    fn fields(
        &mut self,

        known: &[&str],
        field: &mut dyn FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        let mut seen = 0u32;
        while self.scanner.more(seen == 0, b'}')? {
            self.scanner.peek();
            let start = self.scanner;
            let key = self.scanner.key()?;
            let Some(place) = known.iter().position(|known| *known == key) else {
                let key = excerpt(&key);
                return Err(start.error(format_args!("expected one of {known:?}, found {key:?}")));
            };
            if seen & 1 << place != 0 {
                return Err(start.error(format_args!("{key:?} is given twice")));
            }
            seen |= 1 << place;
            field(self, &key)?;
        }
        Ok(())
    }

    fn open_record(&mut self) -> Result<()> {
        if self.scanner.eat(b'{') { Ok(()) } else { Err(self.scanner.expected("`{`")) }
    }

    fn text(&mut self) -> Result<Option<StrId>> {
        Ok(Some(self.strings.intern(&self.scanner.string()?)))
    }

    fn flag(&mut self) -> Result<bool> {
        let on = self.scanner.eat_token("true");
        if on || self.scanner.eat_token("false") {
            Ok(on)
        } else {
            Err(self.scanner.expected("`true` or `false`"))
        }
    }

    /// Passes over a value, and returns where it starts.
    fn value(&mut self) -> Result<Option<usize>> {
        let start = self.scanner.at;
        self.scanner.skip(0, self.budget, &mut |kind, target| {
            if kind != key::IMPORT {
                return self.references.push((kind, target));
            }
            let path = self.strings.intern(&target);
            if self.imported.insert(path.0) {
                self.table.imports.push(path);
            }
        })?;
        Ok(Some(start))
    }

    fn file(&mut self) -> Result<()> {
        let mut root = None;
        self.fields(&KEYS, &mut |this, key| {
            if let Some((_, flag)) = FLAGS.iter().find(|(name, _)| *name == key) {
                let on = this.flag()?;
                this.table.omitted.set(*flag, on);
            } else if key == MARK {
                this.scanner.number();
            } else if key == "root" {
                root = this.value()?;
            } else {
                this.open_record()?;
                let mut first = true;
                while this.scanner.more(std::mem::take(&mut first), b'}')? {
                    this.object()?;
                }
            }
            Ok(())
        })?;
        self.scanner.end()?;
        self.index.root = root.ok_or_else(|| self.scanner.error("the file has no \"root\""))?;
        for &(object, at) in &self.outers {
            let start = Scanner::new(self.scanner.text(), at, None);
            let label = { start }.string()?;
            let outer = self.index.labels.get(&label).ok_or_else(|| start.no_object(&label))?;
            self.table.objects[object].outer = Some(outer);
        }
        for (object, label) in &self.bases {
            // One that a merge has deleted is a missing template like any other.
            let missing = || Base::Import(self.strings.intern(label));
            let base = self.index.labels.get(label).map_or_else(missing, Base::Object);
            self.table.details[*object].base = Some(base);
        }
        Ok(())
    }

    fn object(&mut self) -> Result<()> {
        self.scanner.peek();
        let (start, object) = (self.scanner, self.table.objects.len());
        let label = self.scanner.key()?;
        if self.scanner.eat_token("null") {
            return Ok(());
        }
        self.budget.allocate(1, label.len() + 96)?;
        if self.index.labels.places.insert(String::from(&*label), object as u32).is_some() {
            let label = excerpt(&label);
            return Err(start.error(format_args!("two objects are called {label:?}; rename one")));
        }
        let (mut class, mut name, mut template, mut values) = (None, None, None, None);
        let (mut detail, first_reference) = (Detail::default(), self.references.len());
        self.open_record()?;
        self.fields(&OBJECT_KEYS, &mut |this, key| {
            match key {
                "class" => class = this.text()?,
                "name" => name = this.text()?,
                "template" => template = this.text()?,
                "values" => values = this.value()?,
                "key" => detail.key = Some(this.key()?),
                "order" => detail.order = Some(this.order()?),
                "is_template" => detail.is_template = this.flag()?,
                "own_class" => detail.own_class = this.flag()?,
                INHERITS => detail.base = Some(this.base(object)?),
                _ => {
                    this.scanner.peek();
                    this.outers.push((object, this.scanner.at));
                    this.scanner.string()?;
                }
            }
            Ok(())
        })?;
        let class = class.ok_or_else(|| start.error("this object has no \"class\""))?;
        let sort = self.table.place_sort(Sort { class, template }, &mut self.sorts);
        self.table.objects.push(Entry { sort, name, outer: None });
        self.index.objects.push(values);
        self.spans.push(first_reference..self.references.len());
        self.table.set_detail(object, detail);
        Ok(())
    }

    fn key(&mut self) -> Result<SubobjectKey> {
        self.scanner.peek();
        let start = self.scanner;
        let bits = u64::from_str_radix(&self.scanner.string()?, 16).map(SubobjectKey::from_bits);
        bits.map_err(|_| start.error("a key is up to 16 hexadecimal digits; correct or remove it"))
    }

    fn order(&mut self) -> Result<f64> {
        let order = self.scanner.number().and_then(|digits| digits.parse::<f64>().ok());
        order
            .filter(|it| it.is_finite())
            .ok_or_else(|| self.scanner.error("\"order\" must be a number"))
    }

    fn base(&mut self, object: usize) -> Result<Base> {
        self.scanner.peek();
        let start = self.scanner;
        match self.scanner.link() {
            Some((key::IMPORT, path)) => Ok(Base::Import(self.strings.intern(&path))),
            Some((key::REF, label)) => {
                // It is looked up when all labels are known.
                self.bases.push((object, label));
                Ok(Base::Class)
            }
            None if self.scanner.eat_token("\"class\"") => Ok(Base::Class),
            None if self.scanner.eat_token("\"outer\"") => Ok(Base::Outer),
            _ => Err(start.error("expected \"class\", \"outer\" or a reference to a template")),
        }
    }

    fn list_children(&mut self) {
        let (table, lists) = (&self.table, &mut self.index.labels.children);
        for (object, _) in table.details.iter().enumerate().filter(|(_, it)| it.order.is_some()) {
            if let Some(outer) = table.objects[object].outer {
                lists.entry(outer).or_default().push(object as u32);
            }
        }
        let place =
            |object: u32| (table.details[object as usize].order, table.key_of(object as usize));
        for list in lists.values_mut() {
            list.sort_by(|&a, &b| place(a).partial_cmp(&place(b)).expect("an order is finite"));
        }
    }

    /// Numbers the objects of a package as a walk from it meets them, which is the order that hooks
    /// go by. The text has them in another, for the sake of merges.
    fn number_from(&mut self, package: u32) {
        let Index { labels, objects: starts, .. } = &mut self.index;
        let (mut numbers, mut order) = (vec![u32::MAX; starts.len()], Vec::new());
        let mut meet = |object: u32, order: &mut Vec<u32>| {
            if numbers[object as usize] == u32::MAX {
                numbers[object as usize] = order.len() as u32;
                order.push(object);
            }
        };
        let (mut next, mut unlisted) = (0, labels.children.clone());
        for first in std::iter::once(package).chain(0..starts.len() as u32) {
            meet(first, &mut order);
            while let Some(&object) = order.get(next) {
                next += 1;
                for (kind, label) in &self.references[self.spans[object as usize].clone()] {
                    let Some(target) = labels.get(label) else { continue };
                    let list = (*kind == key::CHILDREN).then(|| unlisted.remove(&target)).flatten();
                    list.into_iter().flatten().chain([target]).for_each(|it| meet(it, &mut order));
                }
            }
        }
        self.table.reorder(&order, &numbers);
        *starts = order.iter().map(|&object| starts[object as usize]).collect();
        let renumber = |object: u32| numbers[object as usize];
        let lists = std::mem::take(&mut labels.children).into_iter();
        labels.children = lists
            .map(|(outer, list)| (renumber(outer), list.into_iter().map(renumber).collect()))
            .collect();
        labels.places.values_mut().for_each(|object| *object = renumber(*object));
        labels.may_dangle = true;
    }
}
