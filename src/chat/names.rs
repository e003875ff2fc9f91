//! A speaker's own names, and `/set`, `/unset` and `/list`.

use bumpalo::Bump;

use super::{Chat, Reply};
use crate::arith::Form;
use crate::error::{Error, ErrorKind, Span};
use crate::syntax::{self, Reading, same_name};
use crate::{Bag, Compiler, Dialect, Limit, Limits, Value};

/// Names in an order in which each comes after those that it uses, and the bag that they make.
#[derive(Clone, Debug)]
pub(super) struct Names {
    entries: Vec<Entry>,
    bag: Bag,
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    statement: String,
}

impl Default for Names {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

pub(super) fn full(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Limit, Span::default(), message, hint)
}

impl Names {
    fn new(entries: Vec<Entry>) -> Self {
        let text: String = entries
            .iter()
            .flat_map(|entry| [&entry.statement, "\n"])
            .collect();
        Self {
            entries,
            bag: Bag::new("names", text),
        }
    }

    pub fn read(bag: &Bag, dialect: Dialect, limits: &Limits) -> Result<Self, Error> {
        let typed = |span: Span| bag.text()[span.range()].to_owned();
        // Comments are not kept, so it is the names without them that are held to the limit.
        let index = bag.index(
            dialect,
            &limits.clone().with(
                Limit::Bag,
                limits.get(Limit::Bag).max(Limits::new().get(Limit::Bag)),
            ),
        )?;
        Ok(Self::new(
            index
                .entries
                .iter()
                .map(|entry| Entry {
                    name: typed(entry.name),
                    statement: typed(entry.span),
                })
                .collect(),
        ))
    }

    pub fn bag(&self) -> &Bag {
        &self.bag
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    /// Compiles all the names as one program, which raises the errors of each.
    pub fn check(&self, mut compiler: Compiler) -> Result<(), Error> {
        (compiler.limits, compiler.trailing_words) =
            (compiler.limits.clone().with(Limit::Text, u64::MAX), false);
        compiler
            .compile_in(compiler.dialect, &format!("{}0", self.bag.text()))
            .map(drop)
            .map_err(Error::unplaced)
    }
}

/// A value as a formula that gives it.
fn literal(value: Value<'_>) -> String {
    match value.scalar.form() {
        Form::Ratio(i64::MIN, den) => format!("({}-1)/{den}", i64::MIN + 1),
        Form::Ratio(..) => value.to_string(),
        // As many places as a fraction of 64-bit numbers is sure to hold.
        Form::Float(number) => format!(
            "{number:.0$}",
            17_usize.saturating_sub(format!("{:.0}", number.abs()).len())
        ),
        _ => format!("\"{}\"", syntax::escape_text(&value.to_string())),
    }
}

impl Chat {
    fn entries(&self, speaker: &str) -> Vec<Entry> {
        self.speakers
            .get(speaker)
            .map(|speaker| speaker.names.entries.clone())
            .unwrap_or_default()
    }

    pub(super) fn keep(&mut self, speaker: &str, names: Names) -> Result<(), Error> {
        const HINT: &str = "make room with /unset";
        if names.entries.len() > self.max_names {
            return Err(full(
                format!("you can keep at most {} names", self.max_names),
                HINT,
            ));
        }
        if self
            .limits
            .allow(Limit::Bag, names.bag.text().len() as u64)
            .is_err()
        {
            return Err(full(
                format!(
                    "your names can take at most {} bytes",
                    self.limits.get(Limit::Bag)
                ),
                HINT,
            ));
        }
        names.check(self.shared_compiler(self.preferences_of(speaker)))?;
        self.speaker(speaker)?.names = names;
        Ok(())
    }

    /// Rolls `text` and keeps its names: a `=` as the value that it has now, a `:=` as typed.
    pub(super) fn set(
        &mut self,
        speaker: &str,
        text: &str,
        names_only: bool,
    ) -> Result<Vec<Reply>, Error> {
        let (compiler, arena) = (self.compiler(speaker), Bump::new());
        if self.limits.allow(Limit::Text, text.len() as u64).is_err() {
            return compiler.compile(text).map(|_| Vec::new());
        }
        let reading = Reading {
            dialect: compiler.dialect,
            limits: &self.limits,
            trailing_words: true,
            is_definition: &|_| false,
        };
        let statements = syntax::parse(&arena, text, 0, reading, &mut Vec::new())?;
        if statements.is_empty()
            || names_only && statements.iter().any(|statement| statement.name.is_none())
        {
            return Err(Error::syntax(
                Span::default(),
                "expected a name and a formula",
                "write /set str = 3 or /set sword := 1d8+str",
            ));
        }
        let has_result = statements
            .iter()
            .any(|statement| statement.arguments.is_none());
        let roll = has_result
            .then(|| compiler.compile(text)?.roll(&mut self.vm))
            .transpose()?;
        let mut results = roll.iter().flat_map(|roll| roll.results());
        let mut new = Vec::new();
        for statement in statements {
            let result = statement
                .arguments
                .is_none()
                .then(|| results.next())
                .flatten();
            if let Some(name) = statement
                .name
                .map(|name| text[name.span.range()].to_owned())
            {
                let statement = result.map_or_else(
                    || text[statement.span.range()].to_owned(),
                    |result| format!("{name} = {}", literal(result.value())),
                );
                new.push(Entry { name, statement });
            }
        }
        if !new.is_empty() {
            self.put(speaker, &new)?;
        }
        Ok(match &roll {
            Some(roll) => self.show(
                speaker,
                if names_only { "set " } else { "" },
                roll,
                names_only,
            ),
            None => self.say(
                true,
                &format!(
                    "set {}",
                    new.iter()
                        .map(|entry| entry.statement.as_str())
                        .collect::<Vec<_>>()
                        .join("; ")
                ),
            ),
        })
    }

    /// Puts each entry where its name was, so that its users still follow it; or, if it needs later names, last.
    fn put(&mut self, speaker: &str, new: &[Entry]) -> Result<(), Error> {
        let (mut in_place, mut at_end) = (self.entries(speaker), self.entries(speaker));
        for entry in new.iter().take(self.max_names.saturating_add(1)) {
            match in_place
                .iter_mut()
                .find(|old| same_name(&old.name, &entry.name))
            {
                Some(old) => old.clone_from(entry),
                None => in_place.push(entry.clone()),
            }
            at_end.retain(|old| !same_name(&old.name, &entry.name));
            at_end.push(entry.clone());
        }
        self.keep(speaker, Names::new(in_place))
            .or_else(|error| self.keep(speaker, Names::new(at_end)).map_err(|_| error))
    }

    pub(super) fn unset(&mut self, speaker: &str, name: &str) -> Result<Vec<Reply>, Error> {
        let mut entries = self.entries(speaker);
        let place = entries
            .iter()
            .position(|entry| same_name(&entry.name, name.trim_start_matches('$')));
        let removed = entries.remove(place.ok_or_else(|| {
            Error::invalid(
                Span::default(),
                "you have no such name",
                "/list shows yours",
            )
        })?);
        let in_use = |_| {
            Error::invalid(
                Span::default(),
                format!("another of your names uses `{}`", removed.name),
                "unset or change that one first",
            )
        };
        self.keep(speaker, Names::new(entries)).map_err(in_use)?;
        Ok(self.say(true, &format!("unset {}", removed.name)))
    }

    pub(super) fn list(&self, speaker: &str) -> Vec<Reply> {
        let entries = self.entries(speaker);
        if entries.is_empty() {
            return self.say(true, "you have no names; keep one with /set str = 3");
        }
        self.packed(
            true,
            entries
                .iter()
                .map(|entry| self.style.escape(&entry.statement)),
            "; ",
        )
    }
}
