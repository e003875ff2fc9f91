//! What a name means where it is used, and the expansion of definitions.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bag::{Bag, Index};
use super::emit::{Compiled, Emitter};
use super::info::{Info, Reach, Type};
use super::reach::Site;
use crate::error::{Error, Span};
use crate::limits::Limit;
use crate::program::note::{Lead, Shape};
use crate::program::{Op, Range, Take};
use crate::syntax::tree::{Expr, Name, Statement};
use crate::syntax::{is_usable_name, name_key, spelling};

/// Where code stands, which decides the names that it can see: only those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Program(usize),
    /// A bag, and an entry of it.
    Bag(usize, usize),
}

/// A value in a slot.
#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub slot: u32,
    pub info: Info,
    /// The instructions to rewrite so that the slot holds its dice too. Empty once that is done.
    pub sites: &'a [Site],
}

#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    /// An index into [`Names::bindings`].
    Value(usize),
    Definition(&'a Statement<'a>, Place),
}

struct Own<'a> {
    statement: usize,
    meaning: Meaning<'a>,
    expanded: bool,
}

pub(super) struct Names<'a> {
    pub place: Place,
    pub bindings: ArenaVec<'a, Binding<'a>>,
    /// Arguments and the names of `until`. Those before `frame` belong to callers, and are not visible.
    pub locals: ArenaVec<'a, (&'a str, usize)>,
    frame: usize,
    own: FxHashMap<&'a str, Own<'a>>,
    params: FxHashMap<&'a str, usize>,
    pub bags: Vec<(&'a Bag, &'a Index)>,
    bag_statements: FxHashMap<(usize, usize), &'a Statement<'a>>,
    pub bag_values: FxHashMap<(usize, usize), usize>,
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self {
            place: Place::Program(0),
            bindings: ArenaVec::new_in(arena),
            locals: ArenaVec::new_in(arena),
            frame: 0,
            own: FxHashMap::default(),
            params: FxHashMap::default(),
            bags: Vec::new(),
            bag_statements: FxHashMap::default(),
            bag_values: FxHashMap::default(),
        }
    }

    /// The bag entry that `key` means at `place`, unless a parameter hides it.
    fn bag_entry(&self, key: &str, place: Place) -> Option<(usize, usize)> {
        let end = if let Place::Bag(bag, entry) = place {
            (bag, entry)
        } else {
            (usize::MAX, 0)
        };
        let mut entries = self
            .bags
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(bag, (_, index))| Some((bag, index.find(key)?)));
        entries
            .find(|&found| found < end)
            .filter(|_| !self.params.contains_key(key))
    }

    pub fn is_bag_definition(&self, key: &str) -> bool {
        self.bag_entry(key, Place::Program(0))
            .is_some_and(|(bag, entry)| self.bags[bag].1.entries[entry].is_definition)
    }

    pub fn is_expanded(&self, key: &str) -> bool {
        self.own.get(key).is_some_and(|own| own.expanded)
    }
}

pub(super) fn defined_twice(name: Name<'_>, typed: &str) -> Error {
    Error::invalid(
        name.span,
        format!("`{typed}` is already defined"),
        format!("choose another name, or compare with `{typed} == 1`"),
    )
}

impl<'a> Emitter<'a, '_> {
    pub fn declare_params(&mut self) -> Compiled<()> {
        for name in &self.compiler.params {
            let key = &*self.arena.alloc_str(&name_key(name));
            self.height += 1;
            let binding = self.bind(Info::number(Range::ANY_WHOLE), 0);
            if !is_usable_name(key) || self.names.params.insert(key, binding).is_some() {
                let hint = "a name starts with a letter, is not a keyword, a function or a die, and is declared once";
                return Err(Error::invalid(
                    Span::default(),
                    format!("`{name}` cannot be a parameter"),
                    hint,
                ));
            }
            self.code.params.push(name.clone());
        }
        Ok(())
    }

    /// Makes the top of the stack a slot. The sites from `sites` on are those of its value.
    pub fn bind(&mut self, mut info: Info, sites: usize) -> usize {
        if matches!(
            info.reach,
            Reach::Hidden
                | Reach::Pools {
                    others: true,
                    summed: false,
                    ..
                }
        ) {
            info.reach = Reach::NoDice;
        }
        if info.kind == Type::Faces {
            info.kind = Type::NamedFaces;
        }
        info.dice.written = None;
        let own = self.arena.alloc_slice_copy(&self.sites[sites..]);
        self.sites.truncate(sites);
        self.names.bindings.push(Binding {
            slot: self.height - 1,
            info,
            sites: own,
        });
        self.names.bindings.len() - 1
    }

    /// Gives statement `index` its name, if it has one. `value` is the binding of one that is not a definition.
    pub fn define(
        &mut self,
        statement: &'a Statement<'a>,
        index: usize,
        value: Option<usize>,
    ) -> Compiled<()> {
        let Some(name) = statement.name else {
            return Ok(());
        };
        let meaning = value.map_or(
            Meaning::Definition(statement, Place::Program(index)),
            Meaning::Value,
        );
        match self.names.own.insert(
            name.key,
            Own {
                statement: index,
                meaning,
                expanded: false,
            },
        ) {
            Some(_) => Err(defined_twice(name, self.code.typed(name.span))),
            None => Ok(()),
        }
    }

    pub fn bag_statement(&mut self, bag: usize, entry: usize) -> Compiled<&'a Statement<'a>> {
        if let Some(&statement) = self.names.bag_statements.get(&(bag, entry)) {
            return Ok(statement);
        }
        let (source, index) = self.names.bags[bag];
        let span = index.entries[entry].span;
        let statement = &self.parse(
            &source.text()[span.range()],
            self.code.files[bag].0 + span.start,
            false,
        )?[0];
        self.names.bag_statements.insert((bag, entry), statement);
        Ok(statement)
    }

    /// The bags' `=` entries that the program mentions, directly or through other entries, in file order.
    pub fn mentioned_bag_values(
        &mut self,
        statements: &[Statement<'a>],
    ) -> Compiled<Vec<(usize, usize)>> {
        let (mut pending, mut values) = (Vec::new(), Vec::new());
        let (mut own, mut seen) = (FxHashSet::default(), FxHashSet::default());
        for statement in statements.iter().filter(|_| !self.names.bags.is_empty()) {
            let outside = statement.mentions.iter().filter(|&key| !own.contains(key));
            pending.extend(outside.filter_map(|key| self.names.bag_entry(key, Place::Program(0))));
            own.extend(statement.name.map(|name| name.key));
        }
        while let Some((bag, entry)) = pending.pop() {
            if seen.insert((bag, entry)) {
                let statement = self.bag_statement(bag, entry)?;
                pending.extend(
                    statement
                        .mentions
                        .iter()
                        .filter_map(|key| self.names.bag_entry(key, Place::Bag(bag, entry))),
                );
                values.extend(statement.arguments.is_none().then_some((bag, entry)));
            }
        }
        values.sort_unstable();
        Ok(values)
    }

    pub fn resolve(&mut self, name: Name<'a>) -> Compiled<Meaning<'a>> {
        let names = &mut self.names;
        let locals = &names.locals[names.frame..];
        self.overhead += (locals.len() + name.key.len() + names.bags.len()) as u64 / 64;
        if let Some(&(_, binding)) = locals.iter().rev().find(|(key, _)| *key == name.key) {
            return Ok(Meaning::Value(binding));
        }
        if let (Place::Program(here), Some(own)) = (names.place, names.own.get_mut(name.key))
            && own.statement < here
        {
            own.expanded = true;
            return Ok(own.meaning);
        }
        if let Some(&binding) = names.params.get(name.key) {
            return Ok(Meaning::Value(binding));
        }
        let (bag, entry) = names
            .bag_entry(name.key, names.place)
            .ok_or_else(|| self.unknown(name))?;
        match self.names.bag_values.get(&(bag, entry)) {
            Some(&binding) => Ok(Meaning::Value(binding)),
            None => Ok(Meaning::Definition(
                self.bag_statement(bag, entry)?,
                Place::Bag(bag, entry),
            )),
        }
    }

    /// Runs `look` with the names that are visible in a definition at `place`.
    pub fn inside<T>(
        &mut self,
        definition: &Statement<'a>,
        place: Place,
        look: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.names.place, self.names.frame, self.statement);
        (self.names.place, self.names.frame, self.statement) =
            (place, self.names.locals.len(), definition.span);
        let found = look(self);
        self.names.locals.truncate(self.names.frame);
        (self.names.place, self.names.frame, self.statement) = outer;
        found
    }

    /// Compiles a definition's body, with `arguments` as the bindings of its arguments.
    pub fn expand(
        &mut self,
        definition: &'a Statement<'a>,
        place: Place,
        arguments: &[usize],
    ) -> Compiled<Info> {
        self.inside(definition, place, |this| {
            let names = definition
                .arguments
                .unwrap_or(&[])
                .iter()
                .map(|name| name.key);
            this.names
                .locals
                .extend(names.zip(arguments.iter().copied()));
            this.term(definition.body)
        })
    }

    pub fn name(
        &mut self,
        span: Span,
        name: Name<'a>,
        arguments: &[&'a Expr<'a>],
    ) -> Compiled<(Info, Shape)> {
        let meaning = self.resolve(name)?;
        let wanted = if let Meaning::Definition(found, _) = meaning {
            found.arguments.map_or(0, <[_]>::len)
        } else {
            0
        };
        if arguments.len() != wanted {
            let typed = self.code.typed(name.span);
            let hint = match wanted {
                0 => format!("write `{typed}` alone, or multiply with `*`"),
                _ => format!("call it as in `{typed}({})`", vec!["1"; wanted].join(", ")),
            };
            return Err(Error::invalid(
                span,
                format!(
                    "`{typed}` takes {wanted} arguments, not {}",
                    arguments.len()
                ),
                hint,
            ));
        }
        let (definition, place) = match meaning {
            Meaning::Value(binding) => return Ok((self.load(binding, span), Shape::Name)),
            Meaning::Definition(definition, place) => (definition, place),
        };
        let expanded = self.nested(span, |this| {
            let (mut opened, mut bindings) = (Vec::new(), Vec::new());
            for argument in arguments {
                let sites = this.sites.len();
                let info = this.term(argument)?;
                this.last_note().lead = Lead::Setting;
                opened.push(this.emit(Op::Let(0), argument.span));
                bindings.push(this.bind(info, sites));
            }
            let info = this.expand(definition, place, &bindings)?;
            this.close(&opened, span);
            Ok(info)
        });
        // Where the expansion happened to pass a limit says nothing; the outermost use does.
        expanded
            .map(|info| (info, Shape::Definition))
            .map_err(|error| match error.limit() {
                Some(limit @ (Limit::Instructions | Limit::Depth)) => self.fault(limit, span),
                _ => error,
            })
    }

    pub fn load(&mut self, binding: usize, span: Span) -> Info {
        let Binding { info, .. } = self.names.bindings[binding];
        let slot = self.use_slot(binding);
        let pc = self.emit(Op::Load(Take::Value, slot), span);
        self.sites.push(Site::Load(pc, binding as u32));
        info
    }

    /// The slot of a binding that is being used.
    pub fn use_slot(&mut self, binding: usize) -> u32 {
        let slot = self.names.bindings[binding].slot;
        let statement = (slot as usize)
            .checked_sub(self.code.params.len())
            .filter(|_| !self.checking);
        if let Some(statement) = statement.and_then(|index| self.code.statements.get_mut(index)) {
            statement.is_used = true;
        }
        slot
    }

    #[cold]
    fn unknown(&self, name: Name<'a>) -> Error {
        let (names, typed) = (&self.names, self.code.typed(name.span));
        let own = names
            .own
            .keys()
            .filter(|_| matches!(names.place, Place::Program(_)));
        let keys = names.locals[names.frame..]
            .iter()
            .map(|(key, _)| key)
            .chain(own)
            .chain(names.params.keys());
        let in_bags = names.bags.iter().flat_map(|(bag, index)| {
            index
                .entries
                .iter()
                .map(|entry| &bag.text()[entry.name.range()])
        });
        let known: Vec<&str> = keys.copied().chain(in_bags).collect();
        let is_in_a_bag = names
            .bags
            .iter()
            .any(|(_, index)| index.find(name.key).is_some());
        let before = self.code.typed(Span {
            start: self.statement.start.min(name.span.start),
            end: name.span.start,
        });
        spelling::unknown_name(name, typed, before, &known, is_in_a_bag)
    }
}
