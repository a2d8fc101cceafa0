//! Console commands: `exec` functions, run from a line of text.

mod gc;

use super::{ArgumentSource, CallArgs, Function, FunctionFlags, Param};
use crate::name::lookup;
use crate::reflect::{Kind, ObjectId, Type, Value, registry};
use crate::{Error, ErrorKind, Heap, Position, Result};

/// An `exec` function, with the object to call it on or on behalf of.
type Command = (&'static Function, ObjectId);

impl Heap {
    /// Runs a console line, such as `give_item potion 3`, and gives the function's result.
    ///
    /// The command is an `exec` function of `context`, or else of one of its Outers (for an actor,
    /// these lead to the world and the game instance), or else a free or static one.
    ///
    /// Arguments are parted by spaces, and may be named as `count=3`. Quote one that holds spaces,
    /// unless it is a `String` at the end, which takes the rest of the line. A struct or a list is
    /// written as in the text format: `(x=1, y=2)`.
    ///
    /// The collector's lines give a `String` to show: `gc` lists its variables, `gc.Name` reads one and
    /// `gc.Name value` sets it. Its commands are `gc.CollectGarbage` (or `obj gc`), `gc.ListClusters`,
    /// `obj list [class=Name]` and `obj refs name=Path`.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[ufunction(exec)]
    /// fn give_item(item: Name, #[uparam(default = 1)] count: u8) -> String {
    ///     format!("{count} {item}")
    /// }
    ///
    /// let mut heap = Heap::new();
    /// assert_eq!(heap.exec(ObjectId::NULL, "give_item potion 3")?, "3 potion".into());
    /// assert_eq!(heap.complete_exec(ObjectId::NULL, "giv"), ["give_item"]);
    /// # Ok::<(), uobject::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such command, or the arguments do not fit it, or it fails.
    pub fn exec(&mut self, context: impl Into<ObjectId>, line: &str) -> Result<Value> {
        self.run_line(context.into(), line)
    }

    /// The ways in which the last word of a partly typed console line can be finished, sorted.
    ///
    /// Each is a whole line. The first word is completed to a command, and any other to a variant,
    /// a class, `true` or `false`, according to its parameter.
    #[must_use]
    pub fn complete_exec(&self, context: impl Into<ObjectId>, line: &str) -> Vec<String> {
        let mut lines = self.complete_line(context.into(), line);
        lines.extend(gc::complete(line));
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    fn run_line(&mut self, context: ObjectId, line: &str) -> Result<Value> {
        let words = split(line)?;
        let name = words.first().map_or("", |word| word.text);
        let (function, target) = match self.command(context, name) {
            Err(_) if gc::takes(name) => return gc::run(self, line).map(Value::new),
            found => found?,
        };
        let mut unfilled = self.typed_params(function, target);
        let mut args = CallArgs::new();
        for (index, word) in words.iter().enumerate().skip(1) {
            let (param, mut text) = match word.named(function) {
                Some(named) => named,
                None if unfilled.is_empty() => {
                    let error =
                        function.refuse(format_args!("`{}` is one argument too many", word.text));
                    return Err(error.at(word.position(line)));
                }
                None => (unfilled[0], word.text),
            };
            unfilled.retain(|other| other.name != param.name);
            let takes_rest = unfilled.is_empty()
                && index + 1 < words.len()
                && matches!(param.ty.stand_in().kind(), Kind::String)
                && !text.starts_with('"');
            if takes_rest {
                text = line[word.start + word.text.len() - text.len()..].trim_end();
            }
            let value = self.read_word(text, param.ty).map_err(|error| {
                let place = format_args!("cannot call `{function}`: argument `{}`", param.name);
                // Its own position counts from the word, not from the line.
                Error::several(error.kind(), error.message(), error.faults().to_vec())
                    .in_field(error.property_path().unwrap_or_default())
                    .context(place)
                    .at(word.position(line))
            })?;
            args = args.named(param.name, value);
            if takes_rest {
                break;
            }
        }
        function.invoke(self, target, args)
    }

    /// Every command in reach of `context`. An earlier one hides a later one of its name.
    fn commands(&self, context: ObjectId) -> Vec<Command> {
        let chain = std::iter::successors(self.cast(context), |&inner| self.outer(inner));
        let methods = chain.filter_map(|object| Some((self.get_class(object)?, object.id())));
        let methods =
            methods.flat_map(|(class, id)| class.functions().iter().map(move |&it| (it, id)));
        let statics = registry().static_functions().into_iter().map(|it| (it, context));
        methods.chain(statics).filter(|(function, _)| function.has(FunctionFlags::EXEC)).collect()
    }

    fn command(&self, context: ObjectId, name: &str) -> Result<Command> {
        let commands = self.commands(context);
        let found = lookup::candidates(commands.iter().map(|(function, _)| *function), name);
        let first = commands.iter().find(|(function, _)| found.first() == Some(function));
        first.copied().ok_or_else(|| {
            let hint = match self.function_of(context, name).ok().or(registry().function(name)) {
                Some(function) => {
                    format!("; mark `{}` with `exec` to make it one", function.qualified_name())
                }
                None => lookup::suggest(name, commands.iter().map(|(function, _)| function.name)),
            };
            Error::new(ErrorKind::NotFound, format!("there is no command `{name}`{hint}"))
        })
    }

    /// The parameters that the words of a line are for, in order.
    fn typed_params(&self, function: &Function, target: ObjectId) -> Vec<&'static Param> {
        let class = self.get_class(target);
        let is_typed = |&(index, param): &(usize, &Param)| {
            param.is_input()
                && function.context != Some(index)
                && function.argument_source(index, class) == ArgumentSource::Pin
        };
        function.params.iter().enumerate().filter(is_typed).map(|(_, param)| param).collect()
    }

    fn read_word(&self, text: &str, ty: &'static Type) -> Result<Value> {
        let is_word = match ty.kind() {
            Kind::Adapted(_) => {
                matches!(ty.stand_in().kind(), Kind::String) && !text.starts_with('(')
            }
            Kind::String | Kind::Name | Kind::Text | Kind::Char | Kind::Class(_) => true,
            Kind::Enum(body) => !body.has_payloads(),
            _ => false,
        };
        if is_word {
            Value::new(unquote(text)).convert(ty, self)
        } else {
            Ok(self.import_text(text, ty)?.value)
        }
    }

    fn complete_line(&self, context: ObjectId, line: &str) -> Vec<String> {
        let Ok(mut words) = split(line) else { return Vec::new() };
        let last = words.pop_if(|word| word.start + word.text.len() == line.len());
        let last = last.unwrap_or(Word { text: "", start: line.len() });
        let (typed, choices) = match words.split_first() {
            None => (last.text, self.commands(context).iter().map(|(it, _)| it.name).collect()),
            Some((name, earlier)) => {
                let Ok((function, target)) = self.command(context, name.text) else {
                    return Vec::new();
                };
                let mut unfilled = self.typed_params(function, target);
                for word in earlier {
                    let filled =
                        word.named(function).map(|(param, _)| param).or(unfilled.first().copied());
                    unfilled.retain(|param| filled.is_none_or(|filled| filled.name != param.name));
                }
                let next =
                    last.named(function).or(unfilled.first().map(|&param| (param, last.text)));
                next.map_or(("", Vec::new()), |(param, typed)| (typed, choices(param.ty)))
            }
        };
        let (head, typed) = (&line[..line.len() - typed.len()], typed.to_lowercase());
        let fitting =
            choices.into_iter().filter(|choice| choice.to_lowercase().starts_with(&typed));
        fitting.map(|choice| format!("{head}{choice}")).collect()
    }
}

fn choices(ty: &Type) -> Vec<&'static str> {
    match ty.kind() {
        Kind::Bool => vec!["false", "true"],
        Kind::Enum(body) => {
            let shown = body.variants().iter().filter(|variant| !variant.meta().has("hidden"));
            shown.map(|variant| variant.name()).collect()
        }
        Kind::Class(base) => {
            registry().classes().filter(|it| it.is_a(base)).map(|it| it.name()).collect()
        }
        _ => Vec::new(),
    }
}

struct Word<'a> {
    text: &'a str,
    /// Its offset in the line.
    start: usize,
}

impl<'a> Word<'a> {
    /// The parameter and the value, if this is `name=value` for an input of `function`.
    fn named(&self, function: &Function) -> Option<(&'static Param, &'a str)> {
        let (name, value) = self.text.split_once('=')?;
        Some((&function.params[function.param_index(name)?], value)).filter(|(it, _)| it.is_input())
    }

    fn position(&self, line: &str) -> Position {
        Position::in_text(line.as_bytes(), self.start)
    }
}

/// Splits at the spaces that are outside quotes and parentheses.
fn split(line: &str) -> Result<Vec<Word<'_>>> {
    let (mut words, mut start) = (Vec::new(), None);
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    for (at, c) in line.char_indices() {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' if quote.is_some() => is_escaped = true,
            '"' => quote = quote.xor(Some(at)),
            _ if quote.is_some() => {}
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if c.is_whitespace() && depth == 0 => {
                words.extend(start.take().map(|start| Word { text: &line[start..at], start }));
                continue;
            }
            _ => {}
        }
        start.get_or_insert(at);
    }
    if let Some(at) = quote {
        let error = Error::new(ErrorKind::Syntax, "this quote is never closed; add a `\"`");
        return Err(error.at(Position::in_text(line.as_bytes(), at)));
    }
    words.extend(start.map(|start| Word { text: line[start..].trim_end(), start }));
    Ok(words)
}

fn unquote(text: &str) -> String {
    let Some(inner) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return text.to_owned();
    };
    let mut chars = inner.chars().peekable();
    let next = || {
        let c = chars.next()?;
        Some(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c))
    };
    std::iter::from_fn(next).collect()
}
