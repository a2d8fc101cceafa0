//! Reads the rows of a JSON file: an array of objects, or one object with a field for each row.

use std::borrow::Cow;

use foldhash::HashMap;

use super::cell::{Cell, Content};
use super::header::{KEY_FIELD, KEY_HEADER, same_header};
use super::import::{Import, RowStore};

use crate::reflect::Property;
use crate::serial::json::Scanner;
use crate::serial::node::{Node, key};
use crate::{Error, ErrorKind, Position, Result};

/// Turns growing offsets into positions, in linear time overall.
struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
    column: usize,
}

impl LineCounter<'_> {
    fn advance(&mut self, scanner: &mut Scanner<'_>) -> Position {
        scanner.peek();
        let passed = &self.text[std::mem::replace(&mut self.offset, scanner.at)..scanner.at];
        let (lines, last) = passed.rsplit_once('\n').map_or((0, passed), |(before, last)| {
            (1 + before.bytes().filter(|&byte| byte == b'\n').count(), last)
        });
        self.line += lines;
        self.column = last.chars().count() + if lines == 0 { self.column } else { 1 };
        Position::Text { line: self.line, column: self.column }
    }
}

struct JsonField<'a> {
    key: Cow<'a, str>,
    position: Position,
    value: Node<'a>,
    meaning: KeyMeaning,
}

/// What a key means. It is worked out once for each distinct key.
#[derive(Clone, Copy)]
struct KeyMeaning {
    property: Option<&'static Property>,
    /// Whether it can name the row; the lowest rank does.
    key_rank: Option<usize>,
}

struct JsonReader<'a, 'i, 'h> {
    import: &'a mut Import<'i, 'h>,
    meanings: HashMap<String, KeyMeaning>,
    /// Each key that cannot name a row.
    keys: Vec<String>,
    /// Whether any row has had a field that is a property.
    has_columns: bool,
}

pub(super) fn read(
    import: &mut Import<'_, '_>,
    text: &str,
    store: &mut dyn RowStore,
) -> Result<()> {
    let mut scanner = Scanner::new(text, 0, None);
    let mut cursor = LineCounter { text, offset: 0, line: 1, column: 1 };
    let is_keyed = scanner.eat(b'{');
    if !is_keyed && !scanner.eat(b'[') {
        return Err(scanner.expected("`[`, which starts the array of rows"));
    }
    import.start(store, 0);
    let mut reader =
        JsonReader { import, meanings: HashMap::default(), keys: Vec::new(), has_columns: false };
    let (mut fields, mut first) = (Vec::new(), true);
    while scanner.more(std::mem::take(&mut first), if is_keyed { b'}' } else { b']' })? {
        let position = cursor.advance(&mut scanner);
        let name = is_keyed.then(|| scanner.key()).transpose()?;
        if !scanner.eat(b'{') {
            return Err(
                scanner.expected("`{`, which starts a row; a table is `[{\"Name\": ..}, ..]`")
            );
        }
        // The tree of one row is dropped before the next, so it is charged only while it lives.
        let before = reader.import.loader.budget.allocation;
        fields.clear();
        while scanner.more(fields.is_empty(), b'}')? {
            let position = cursor.advance(&mut scanner);
            let key = scanner.key()?;
            let budget = &mut reader.import.loader.budget;
            budget.allocate(1, size_of::<JsonField<'_>>())?;
            let value = scanner.node(2, budget)?;
            fields.push(JsonField { meaning: reader.meaning(&key), key, position, value });
        }
        let tree = before - reader.import.loader.budget.allocation;
        reader.row(store, name, &fields, position)?;
        reader.import.loader.budget.allocation += tree;
    }
    scanner.end()?;
    let extras: Vec<&str> = reader.keys.iter().map(String::as_str).collect();
    if !reader.has_columns && !extras.is_empty() && !reader.import.body.properties().is_empty() {
        return Err(reader.import.wrong_table(&extras));
    }
    Ok(())
}

impl JsonReader<'_, '_, '_> {
    fn meaning(&mut self, key: &str) -> KeyMeaning {
        if let Some(&known) = self.meanings.get(key) {
            return known;
        }
        let import = &*self.import;
        let tests = match &import.options.key_column {
            Some(stated) => [stated == key, same_header(stated, key), false, false],
            None => [
                key == KEY_HEADER,
                key == KEY_FIELD,
                same_header("RowName", key),
                same_header(KEY_FIELD, key),
            ],
        };
        let key_rank = tests.iter().position(|&passes| passes);
        self.keys.extend(key_rank.is_none().then(|| key.to_owned()));
        let meaning = KeyMeaning { property: import.column(key), key_rank };
        self.meanings.insert(key.to_owned(), meaning);
        meaning
    }

    fn row(
        &mut self,
        store: &mut dyn RowStore,
        name: Option<Cow<'_, str>>,
        fields: &[JsonField<'_>],
        at: Position,
    ) -> Result<()> {
        let import = &mut *self.import;
        let keys = fields.iter().filter(|field| field.meaning.key_rank.is_some() && name.is_none());
        let key = keys.min_by_key(|field| field.meaning.key_rank);
        let name = match (name, key.map(|key| &key.value)) {
            (Some(name), _) => name,
            (_, Some(Node::Str(name) | Node::Number(name))) => name.as_ref().into(),
            (_, Some(Node::Int(number))) => number.to_string().into(),
            (_, Some(_)) => "".into(),
            (None, None) => {
                let key = import.options.key_column.as_deref().unwrap_or(KEY_FIELD);
                let message = format!(
                    "this row has no field \"{key}\" to name it; add one, or choose another field \
                     with `TableOptions::key_column`"
                );
                self.has_columns |= fields.iter().any(|field| field.meaning.property.is_some());
                return import.fault(Error::new(ErrorKind::InvalidName, message).at(at));
            }
        };
        let row = import.row(store, &name, key.map_or(at, |key| key.position))?;
        let versions = fields.iter().filter(|field| field.key.starts_with(key::VERSION));
        let versions: Vec<_> = versions.map(|it| (it.key.clone(), it.value.clone())).collect();
        let older = import.older(&versions, (&name, at))?;

        // The row's name comes last: it fills a property only if no other field does.
        let is_key = |field: &JsonField<'_>| key.is_some_and(|key| std::ptr::eq(key, field));
        let mut cells = Vec::<Cell<'_>>::with_capacity(fields.len());
        for field in fields.iter().filter(|field| !is_key(field)).chain(key) {
            let (column, property, position) =
                (&*field.key, field.meaning.property, field.position);
            let earlier = property.and_then(|it| cells.iter().find(|cell| cell.fills(it)));
            let repeated = key.map(|key| &*key.key).filter(|key| *key == column && !is_key(field));
            match repeated.or(earlier.map(|cell| cell.column)) {
                Some(_) if is_key(field) => {}
                Some(first) => import.given_twice(first, column, position)?,
                None if property.is_none()
                    && (is_key(field) || column.starts_with(key::VERSION)) => {}
                None => cells.push(Cell {
                    column,
                    property,
                    position,
                    content: Content::Json(&field.value),
                }),
            }
        }
        let given = cells.iter().filter(|cell| cell.property.is_some()).count();
        self.has_columns |= given > 0 || !older.is_empty();
        import.fill(row, &cells, &older, (&name, at))?;
        if older.is_empty() && given < import.body.properties().len() {
            import.missing(&|property| cells.iter().any(|cell| cell.fills(property)), at)?;
        }
        Ok(())
    }
}
