//! The collector's console: the `gc.` variables, and the commands that collect and look for leaks.

use crate::name::lookup;
use crate::reflect::{Object, ObjectId, registry};
use crate::{Error, ErrorKind, GcSettings, Heap, Result};

/// The words of a command, and if it takes an argument, what is given the rest of the line.
type Command = (&'static str, Option<fn(&mut Heap, &str) -> Result<String>>);

const COLLECT: &str = "gc.CollectGarbage";
const CLUSTERS: &str = "gc.ListClusters";

const COMMANDS: [Command; 6] = [
    ("gc", None),
    (COLLECT, None),
    (CLUSTERS, None),
    ("obj gc", None),
    ("obj list", Some(list)),
    ("obj refs", Some(refs)),
];

/// Whether a line whose first word is `name` is for the collector.
pub(super) fn takes(name: &str) -> bool {
    name.eq_ignore_ascii_case("obj")
        || name.split('.').next().is_some_and(|start| start.eq_ignore_ascii_case("gc"))
}

/// What follows the words of `command` in `line`, if that starts with them.
fn after<'a>(line: &'a str, command: &str) -> Option<&'a str> {
    command.split(' ').try_fold(line.trim(), |line, wanted| {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        word.eq_ignore_ascii_case(wanted).then_some(rest.trim_start())
    })
}

/// Runs a line that the collector [`takes`], and returns the text to show.
pub(super) fn run(heap: &mut Heap, line: &str) -> Result<String> {
    let line = line.trim();
    match COMMANDS.iter().find_map(|&(name, run)| Some((name, run, after(line, name)?))) {
        Some((_, Some(run), rest)) => run(heap, rest),
        Some(("gc", _, "")) => {
            let each = |name| Ok(format!("{name} = {}", heap.gc_settings().get(name)?));
            Ok(GcSettings::console_names().map(each).collect::<Result<Vec<_>>>()?.join("\n"))
        }
        Some((CLUSTERS, _, "")) => {
            let all = heap.cluster_stats();
            let objects: usize = all.iter().map(|cluster| cluster.members.len()).sum();
            let each: String = all.iter().map(|cluster| format!("{cluster}\n")).collect();
            Ok(format!("{each}{} clusters of {objects} objects", all.len()))
        }
        Some((_, _, "")) => Ok(heap.collect().to_string()),
        Some((name, _, rest)) => Err(Error::new(
            ErrorKind::Syntax,
            format!("`{name}` takes no argument; remove `{rest}`"),
        )),
        None if after(line, "obj").is_some() => {
            let message = "`obj` is followed by `gc`, `list [class=Name]` or `refs name=Path`";
            Err(Error::new(ErrorKind::NotFound, message))
        }
        None => variable(heap.gc_settings_mut(), line),
    }
}

/// Sets a variable if the line has a value, and gives the value that it then has.
fn variable(settings: &mut GcSettings, line: &str) -> Result<String> {
    let name = line.split(|c: char| c == '=' || c.is_whitespace()).next().unwrap_or_default();
    let done = if name == line { Ok(()) } else { settings.apply(line) };
    done.and_then(|()| settings.get(name)).map_err(|error| {
        let hint = lookup::suggest(name, GcSettings::console_names().chain([COLLECT, CLUSTERS]));
        let hint = if hint.is_empty() { "; `gc` lists the variables" } else { &hint };
        let message = format!("there is no command or variable `{name}`{hint}");
        if error.kind() == ErrorKind::NotFound { Error::new(error.kind(), message) } else { error }
    })
}

/// The one argument of a command, which may be named `key` and may be in quotes.
fn argument<'a>(text: &'a str, key: &str) -> &'a str {
    let named = text.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case(key));
    named.map_or(text, |(_, value)| value.trim()).trim_matches('"')
}

/// The objects and bytes of each class, or the objects of one class and its subclasses.
fn list(heap: &mut Heap, text: &str) -> Result<String> {
    let rows: Vec<_> = if text.is_empty() {
        let classes = heap.class_counts().into_iter();
        classes.map(|it| (it.objects, it.bytes, it.class.to_string())).collect()
    } else {
        let objects = heap.objects_of_class(registry().find_class(argument(text, "class"))?);
        let row = |it: crate::ObjectPtr<Object>| (1, heap.object_bytes(it), heap.describe(it.id()));
        let mut rows = Vec::from_iter(objects.map(row));
        rows.sort_unstable_by(|a, b| (b.1, &a.2).cmp(&(a.1, &b.2)));
        rows
    };
    let total = rows.iter().fold((0, 0), |sum, row| (sum.0 + row.0, sum.1 + row.1));
    let rows = rows.into_iter().chain([(total.0, total.1, "in all".to_owned())]);
    let rows: String =
        rows.map(|(count, bytes, what)| format!("\n{count:>9} {bytes:>12}  {what}")).collect();
    Ok(format!("{:>9} {:>12}{rows}", "Objects", "Bytes"))
}

/// Why the object with this path or name is alive.
fn refs(heap: &mut Heap, text: &str) -> Result<String> {
    let id = find(heap, argument(text, "name"))?;
    Ok(match heap.why_alive(id) {
        Some(chain) => chain.to_string(),
        None => format!("no root reaches {}, so the next collection frees it", heap.describe(id)),
    })
}

fn find(heap: &Heap, name: &str) -> Result<ObjectId> {
    if let Some(found) = heap.find::<Object>(name).filter(|_| name.starts_with('/')) {
        return Ok(found.id());
    }
    let named =
        heap.objects::<Object>().filter(|&it| heap.name_text(it).eq_ignore_ascii_case(name));
    match named.take(2).collect::<Vec<_>>()[..] {
        [only] => Ok(only.id()),
        [a, b] => {
            let (a, b) = (heap.path_of(a), heap.path_of(b));
            let message =
                format!("several objects are called `{name}`; give a path such as `{a}` or `{b}`");
            Err(Error::new(ErrorKind::Ambiguous, message))
        }
        _ => {
            let cure = "write `obj refs name=Path`, with one that `obj list class=Name` shows";
            Err(Error::new(ErrorKind::NotFound, format!("there is no object `{name}`; {cure}")))
        }
    }
}

/// The lines of this console that start with `line`.
pub(super) fn complete(line: &str) -> Vec<String> {
    let fits = |choice: &String| {
        choice.get(..line.len()).is_some_and(|start| start.eq_ignore_ascii_case(line))
    };
    // They are offered only once their first word is typed, or they would bury a game's commands.
    let choices: Vec<_> = match after(line, "obj list") {
        _ if !takes(line.split(' ').next().unwrap_or_default()) => Vec::new(),
        Some(rest) if !rest.is_empty() || line.ends_with(' ') => {
            let head = line.trim_end_matches(|c| c != ' ' && c != '=');
            registry().classes().map(|class| format!("{head}{class}")).collect()
        }
        _ => COMMANDS
            .iter()
            .map(|it| it.0)
            .chain(GcSettings::console_names())
            .map(Into::into)
            .collect(),
    };
    choices.into_iter().filter(fits).collect()
}
