//! The outside of a JSON file: its version, root and object table.

use foldhash::{HashMap, HashSet};

use super::printer::Printer;
use super::scanner::{Labels, Scanner};
use crate::error::Result;
use crate::serial::fault;
use crate::serial::limits::Budget;
use crate::serial::node::excerpt;
use crate::serial::sink::Sink;
use crate::serial::strings::{Interner, StrId};
use crate::serial::table::{Entry, Omitted, Sort, Table};

const MARK: &str = "$uobject";
const VERSION: u64 = 1;
const FLAGS: [(&str, Omitted); 2] = [("delta", Omitted::DELTA), ("save_game", Omitted::SAVE_GAME)];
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

/// Writes a file. `value` writes the root for `None`, and otherwise one object's values.
pub(crate) fn write(
    table: &Table,
    has_imports: bool,
    value: &mut dyn FnMut(Option<usize>, &mut Printer<'_>) -> Result<()>,
) -> Result<String> {
    let labels = table.labels();
    let mut out = Printer::new(&labels);
    if table.objects.is_empty() && !has_imports && table.omitted.is_empty() {
        value(None, &mut out)?;
        return Ok(out.finish());
    }
    out.begin_record();
    out.key(MARK);
    out.uint(VERSION);
    for (key, _) in FLAGS.iter().filter(|(_, flag)| table.omitted.contains(*flag)) {
        out.key(key);
        out.bool(true);
    }
    out.key("root");
    value(None, &mut out)?;
    out.key("objects");
    out.begin_record();
    for (object, entry) in table.objects.iter().enumerate() {
        let sort = table.sort_of(object);
        let text = |id: Option<StrId>| id.map(|id| &table.strings[id]);
        let outer = entry.outer.map(|outer| labels[outer as usize].as_str());
        out.key(&labels[object]);
        out.begin_record();
        for (key, text) in [
            ("class", text(Some(sort.class))),
            ("name", text(entry.name)),
            ("outer", outer),
            ("template", text(sort.template)),
        ] {
            if let Some(text) = text {
                out.key(key);
                out.str(text);
            }
        }
        out.key("values");
        value(Some(object), &mut out)?;
        out.end_record();
    }
    out.end_record();
    out.end_record();
    Ok(out.finish())
}

/// The place of the version in the record that has just been opened, if that is an envelope. It is
/// written first, but a tool may have reordered the keys.
fn find_version<'a>(mut scanner: Scanner<'a>, budget: &Budget) -> Option<Scanner<'a>> {
    while scanner.peek() == b'"' {
        let key = scanner.key().ok().filter(|key| KEYS.contains(&&**key))?;
        if key == MARK {
            return Some(scanner);
        }
        scanner.skip(0, budget, &mut |_| {}).ok()?;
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
    match version.number().and_then(|digits| digits.parse().ok()) {
        Some(VERSION) => {}
        Some(newer @ 1..) => return Err(fault::newer_version("the JSON format", newer, VERSION)),
        _ => return Err(version.error("\"$uobject\" must be the format's version, such as 1")),
    }
    let mut reader = Reader {
        scanner,
        budget,
        strings: Interner::default(),
        imported: HashSet::default(),
        sorts: HashMap::default(),
        outers: Vec::new(),
        table: Table::default(),
        index: Index::default(),
    };
    reader.file()?;
    Ok((Table { strings: reader.strings.strings, ..reader.table }, reader.index))
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    budget: &'a mut Budget,
    strings: Interner,
    imported: HashSet<u32>,
    sorts: HashMap<Sort, u32>,
    /// Each object that has an Outer, and where that label stands.
    outers: Vec<(usize, usize)>,
    table: Table,
    index: Index,
}

impl Reader<'_> {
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

    /// Passes over a value, and returns where it starts.
    fn value(&mut self) -> Result<Option<usize>> {
        let start = self.scanner.at;
        self.scanner.skip(0, self.budget, &mut |path| {
            let path = self.strings.intern(path);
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
                let on = this.scanner.eat_token("true");
                if !on && !this.scanner.eat_token("false") {
                    return Err(this.scanner.expected("`true` or `false`"));
                }
                this.table.omitted.set(*flag, on);
            } else if key == MARK {
                this.scanner.number();
            } else if key == "root" {
                root = this.value()?;
            } else {
                this.open_record()?;
                while this.scanner.more(this.table.objects.is_empty(), b'}')? {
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
            let outer = self.index.labels.get(&*label).ok_or_else(|| start.no_object(&label))?;
            self.table.objects[object].outer = Some(*outer);
        }
        Ok(())
    }

    fn object(&mut self) -> Result<()> {
        self.scanner.peek();
        let (start, object) = (self.scanner, self.table.objects.len());
        let label = self.scanner.key()?;
        self.budget.allocate(1, label.len() + 96)?;
        if self.index.labels.insert(String::from(&*label), object as u32).is_some() {
            let label = excerpt(&label);
            return Err(start.error(format_args!("two objects are called {label:?}; rename one")));
        }
        let (mut class, mut name, mut template, mut values) = (None, None, None, None);
        self.open_record()?;
        self.fields(&["class", "name", "outer", "template", "values"], &mut |this, key| {
            match key {
                "class" => class = this.text()?,
                "name" => name = this.text()?,
                "template" => template = this.text()?,
                "values" => values = this.value()?,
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
        Ok(())
    }
}
