//! Finds the grid in a CSV file: its delimiter, its header and the column of row names.

use std::borrow::Cow;

use csv::StringRecord;

use crate::asset::table::TableOptions;
use crate::asset::table::header::{KEY_HEADER, is_key_header};
use crate::error::{Error, ErrorKind, Position, Result};
use crate::serial::literal::verbatim::is_padding;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many lines that are not empty may stand above the header, and are sampled below it.
const SAMPLE: usize = 32;

/// Reads the records of a text whose lines end in `\n`, leaving out the blank ones.
pub(super) struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        Self { text, reader: builder.from_reader(text.as_bytes()) }
    }

    /// Reads the next record, and returns the line on which it starts.
    #[inline]
    pub(super) fn next(&mut self, record: &mut StringRecord) -> Option<usize> {
        // The input is valid UTF-8 in memory and rows may have any length, so nothing can fail.
        while self.reader.read_record(record).ok()? {
            if !self.is_blank(record) {
                // The reader's position is before the blank lines that it skips.
                let position = record.position()?;
                let rest = self.text.as_bytes().get(position.byte() as usize..)?;
                let blank = rest.iter().take_while(|&&byte| byte == b'\n').count();
                return Some(position.line() as usize + blank);
            }
        }
        None
    }

    /// The text up to the end of the record that was last read.
    pub(super) fn passed(&self) -> &str {
        self.text[..self.reader.position().byte() as usize].trim_end_matches('\n')
    }

    /// Whether a record is empty, or is only a comment.
    #[inline]
    fn is_blank(&self, record: &StringRecord) -> bool {
        let mut cells = record.iter().map(trim);
        // A spreadsheet pads a comment with empty cells, and an export puts a row's in quotes.
        let is_comment = |cell: &str| {
            (cell.starts_with("# ") || cell.starts_with("//"))
                && (record.len() == 1 || !self.passed().ends_with("\"\""))
        };
        cells.next().is_none_or(|first| first.is_empty() || is_comment(first))
            && cells.all(str::is_empty)
    }

    fn sample(mut self, count: usize) -> Vec<(usize, StringRecord)> {
        let mut record = StringRecord::new();
        std::iter::from_fn(|| Some((self.next(&mut record)?, record.clone()))).take(count).collect()
    }
}

/// A cell without the spaces around it.
#[inline]
pub(super) fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(is_padding),
    }
}

/// The number of cells up to the last one that holds anything.
pub(super) fn width(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| trim(cell).is_empty()).count()
}

pub(super) struct Sheet<'a> {
    text: Cow<'a, str>,
    pub(super) delimiter: u8,
    /// Whether a cell could be a number with a comma in it.
    pub(super) may_have_number_commas: bool,
    /// The records above the header, each with its line.
    pub(super) titles: Vec<(usize, StringRecord)>,
    pub(super) header: Vec<String>,
    pub(super) header_line: usize,
    /// The first column that holds anything.
    pub(super) first_column: usize,
}

impl<'a> Sheet<'a> {
    /// The header is the record in which `is_column` accepts the most cells, under whichever delimiter
    /// gives the most. A record that starts with `---` was written by an export, and ends the search.
    pub(super) fn find(
        text: &'a str,
        stated: Option<u8>,
        options: &TableOptions,
        is_column: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Self> {
        let (text, announced) = without_separator_line(text);
        let candidates = stated.or(announced).map_or(DELIMITERS.to_vec(), |only| vec![only]);
        // An unclosed quote under the wrong delimiter would otherwise make this read the whole file.
        let start = &text[..text.floor_char_boundary(1 << 17)];
        let mut best = None;
        for delimiter in candidates {
            let sample = Quotes::scan(start, delimiter).without_padding(start);
            for (index, (line, record)) in Records::new(&sample, delimiter)
                .sample(options.header_line.unwrap_or(SAMPLE))
                .iter()
                .enumerate()
            {
                if options.header_line.is_some_and(|stated| stated != *line) {
                    continue;
                }
                let known = record.iter().filter(|cell| is_column(trim(cell))).count();
                // If no cell names a property, the widest record gives the best error message.
                let score = (known, if known == 0 { width(record) } else { width(record).min(2) });
                if best.is_none_or(|(best, _, _)| score > best) {
                    best = Some((score, delimiter, index));
                }
                if known > 0 && record.get(0) == Some(KEY_HEADER) {
                    break;
                }
            }
        }
        let Some((_, delimiter, index)) = best else {
            let message = match options.header_line {
                Some(line) => {
                    format!("no cells start on line {line}; correct `TableOptions::header_line`")
                }
                None => {
                    "the file is empty; a table needs at least its header, such as `---,Damage`"
                        .to_owned()
                }
            };
            return Err(Error::new(ErrorKind::Syntax, message));
        };

        let quotes = Quotes::scan(text, delimiter);
        if let Some((at, message)) = quotes.fault {
            let position = Position::in_text(text.as_bytes(), at);
            return Err(Error::new(ErrorKind::Syntax, message).at(position));
        }
        let text = quotes.without_padding(text);
        let mut titles = Records::new(&text, delimiter).sample(index + 1 + SAMPLE);
        let rows = titles.split_off((index + 1).min(titles.len()));
        let (header_line, header) = titles.pop().unwrap_or_default();
        let mut names: Vec<_> = header.iter().map(|cell| trim(cell).to_owned()).collect();

        // Some tools give the column of row names no header cell at all, not even an empty one.
        let is_one_short = rows.iter().all(|(_, row)| row.len() == header.len() + 1)
            && rows.iter().any(|(_, row)| width(row) > header.len());
        let first = names.first().map_or("", String::as_str);
        let may_be_short = is_one_short
            && options.key_column.is_none()
            && is_column(first)
            && !is_key_header(first);
        // Unreal's export of a table with a key field gives that one header, and two cells.
        let repeats_names = rows.iter().all(|(_, row)| row.get(0) == row.get(1));
        if options.short_header || may_be_short && repeats_names {
            names.insert(0, String::new());
        } else if may_be_short {
            let message = format!(
                "the rows have one cell more than the header; if their first is the row name, say so \
                 with `TableOptions::short_header` or give it the header `Name`, and if not, put \
                 quotes around each cell that holds a {:?}",
                char::from(delimiter)
            );
            let position = Position::Text { line: header_line, column: 1 };
            return Err(Error::new(ErrorKind::Ambiguous, message).at(position));
        }
        let records = rows.iter().map(|(_, row)| row).chain([&header]);
        let indent = |record: &StringRecord| record.iter().position(|cell| !trim(cell).is_empty());
        let first_named = names.iter().position(|name| !name.is_empty()).unwrap_or(0);
        let first_column = match records.filter_map(indent).min() {
            Some(first) if !rows.is_empty() => first,
            _ if names.get(first_named).is_some_and(|name| is_column(name)) => {
                first_named.saturating_sub(1)
            }
            _ => first_named,
        };
        let may_have_number_commas = delimiter != b',' || quotes.has_number;
        Ok(Self {
            text,
            delimiter,
            may_have_number_commas,
            titles,
            header: names,
            header_line,
            first_column,
        })
    }

    /// The records below the header.
    pub(super) fn rows(&self) -> Records<'_> {
        let (mut records, mut skipped) =
            (Records::new(&self.text, self.delimiter), StringRecord::new());
        (0..=self.titles.len()).for_each(|_| _ = records.next(&mut skipped));
        records
    }

    /// The line of the last row, and whether it is spelt as exports are: with each cell after the
    /// name in quotes.
    pub(super) fn last_row(&self) -> Option<(usize, bool)> {
        let (mut rows, mut record, mut last) = (self.rows(), StringRecord::new(), None);
        while let Some(line) = rows.next(&mut record) {
            let quoted = |cell: &str| format!(",\"{}\"", cell.replace('"', "\"\""));
            let is_quoted =
                rows.passed().ends_with(&record.iter().skip(1).map(quoted).collect::<String>());
            last = Some((line, is_quoted));
        }
        last
    }

    /// A guess at the number of rows, from the start of the file.
    pub(super) fn estimate_rows(&self) -> usize {
        let start = &self.text.as_bytes()[..self.text.len().min(1 << 14)];
        let lines = start.windows(2).filter(|pair| pair[1] == b'\n' && pair[0] != b'\n').count();
        self.text.len() / (start.len() / lines.max(1)).max(self.header.len()).max(2)
    }
}

/// Takes off Excel's `sep=;` line, all but its line break, and gives the delimiter that it names.
fn without_separator_line(text: &str) -> (&str, Option<u8>) {
    let (line, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    match line.trim_start_matches('"').as_bytes().split_at_checked(4) {
        Some((word, [delimiter, ..]))
            if word.eq_ignore_ascii_case(b"sep=") && delimiter.is_ascii() =>
        {
            (rest, Some(*delimiter))
        }
        _ => (text, None),
    }
}

/// What the `csv` crate would silently misread in the quotes of a file.
struct Quotes {
    /// Spaces before an opening quote, which would make it an ordinary character.
    padding: Vec<std::ops::Range<usize>>,
    /// A quote that would swallow the rows after it.
    fault: Option<(usize, &'static str)>,
    /// Whether a quoted cell looks like a number with a comma.
    has_number: bool,
}

impl Quotes {
    fn scan(text: &str, delimiter: u8) -> Self {
        let mut found = Self { padding: Vec::new(), fault: None, has_number: false };
        let is_space = |byte: &&u8| matches!(**byte, b' ' | b'\t') && **byte != delimiter;
        let is_edge =
            |byte: Option<&u8>| byte.is_none_or(|&byte| byte == delimiter || byte == b'\n');
        let bytes = text.as_bytes();
        let next_quote =
            |from: usize| memchr::memchr(b'"', &bytes[from..]).map(|offset| from + offset);
        let mut from = 0;
        while let Some(open) = next_quote(from) {
            from = open + 1;
            let start = open - bytes[..open].iter().rev().take_while(is_space).count();
            if !is_edge(bytes[..start].last()) {
                continue;
            }
            let close = loop {
                let Some(close) = next_quote(from) else {
                    let message = "the quote that opens this cell is never closed; close it, and \
                                   double each quote inside the cell";
                    return Self { fault: Some((open, message)), ..found };
                };
                from = close + 1;
                if bytes.get(from) != Some(&b'"') {
                    break close;
                }
                from += 1;
            };
            let rest = text[from..]
                .trim_start_matches(|c| is_padding(c) && c != '\n' && c != char::from(delimiter));
            if !is_edge(rest.as_bytes().first()) {
                let message = "this cell starts with a quote, but goes on after the next one; put \
                               the whole cell in quotes, and double each quote inside it";
                found.fault.get_or_insert((open, message));
            }
            found.padding.extend((start < open).then_some(start..open));
            let cell = &bytes[open + 1..close];
            let is_numeral = |byte: &u8| byte.is_ascii_digit() || b",.+- ".contains(byte);
            found.has_number |= cell.iter().all(is_numeral) && cell.contains(&b',');
        }
        found
    }

    fn without_padding<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.padding.is_empty() {
            return text.into();
        }
        let (mut out, mut from) = (String::with_capacity(text.len()), 0);
        for spaces in &self.padding {
            out.push_str(&text[std::mem::replace(&mut from, spaces.end)..spaces.start]);
        }
        (out + &text[from..]).into()
    }
}
