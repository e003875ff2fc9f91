//! Whole programs: parameters, the bag values that are mentioned, then each statement.

use super::emit::{Compiled, Emitter};
use super::info::{Dice, Info, Reach, Type};
use super::names::Place;
use crate::error::{Error, MOST_WARNINGS, Span};
use crate::limits::Limit;
use crate::program::{Code, Op, Range, Statement};
use crate::syntax::{self, Reading, tree};

impl<'a> Emitter<'a, '_> {
    pub fn program(mut self) -> Compiled<()> {
        self.declare_params()?;
        self.open_bags()?;
        let statements = self.parse(self.text, 0, self.compiler.trailing_words)?;
        for (bag, entry) in self.mentioned_bag_values(statements)? {
            let statement = self.bag_statement(bag, entry)?;
            let binding = self.statement(statement, Place::Bag(bag, entry))?;
            self.names.bag_values.insert((bag, entry), binding);
            self.code.from_bags += 1;
        }
        for (index, statement) in statements.iter().enumerate() {
            let value = if statement.arguments.is_none() {
                Some(self.statement(statement, Place::Program(index))?)
            } else {
                None
            };
            self.define(statement, index, value)?;
        }
        self.check_unused_definitions(statements)?;
        if self.code.results().is_empty() {
            let hint = match statements.last().and_then(|last| last.name) {
                Some(name) => format!(
                    "a definition is not a result: use it, as in `{}`",
                    self.code.typed(name.span)
                ),
                None => "a formula looks like `2d6+2` or `4d6kh3`".to_owned(),
            };
            let kind = if statements.is_empty() {
                Error::syntax
            } else {
                Error::invalid
            };
            return Err(kind(
                self.code.whole_span(),
                "there is nothing to roll",
                hint,
            ));
        }
        if !self.code.warnings.is_empty() {
            let mut warnings = std::mem::take(&mut self.code.warnings);
            warnings.sort_by_key(|warning| (warning.place().start, warning.place().end));
            warnings.dedup();
            self.code.warnings = warnings
                .into_iter()
                .take(MOST_WARNINGS)
                .map(|warning| self.code.locate_warning(warning))
                .collect();
        }
        self.check_size(self.code.whole_span())
    }

    pub fn parse(
        &mut self,
        text: &'a str,
        base: u32,
        trailing_words: bool,
    ) -> Compiled<&'a [tree::Statement<'a>]> {
        let is_definition = |key: &str| self.names.is_bag_definition(key);
        let reading = Reading {
            dialect: self.dialect,
            limits: &self.compiler.limits,
            trailing_words,
            is_definition: &is_definition,
        };
        syntax::parse(self.arena, text, base, reading, &mut self.code.warnings)
    }

    fn open_bags(&mut self) -> Compiled<()> {
        let mut base = self.text.len() + 1;
        for bag in &self.compiler.bags {
            self.names
                .bags
                .push((bag, bag.index(self.dialect, &self.compiler.limits)?));
            self.code.files.push((base as u32, bag.file.clone()));
            base += bag.text().len() + 1;
            if u32::try_from(base).is_err() {
                return Err(self.fault(Limit::Bag, Span::default()));
            }
        }
        Ok(())
    }

    /// Compiles a statement that has a value, and gives the binding of its slot.
    fn statement(&mut self, statement: &tree::Statement<'a>, place: Place) -> Compiled<usize> {
        let first = self.pc() as usize;
        (self.names.place, self.statement, self.may_fail) = (place, statement.span, false);
        let info = self.term(statement.body)?;
        if info.kind == Type::Faces && statement.name.is_none() {
            return Err(super::expr::no_one_value(statement.span));
        }
        self.emit(Op::Store, statement.span);
        self.code.statements.push(Statement {
            ops: first..self.pc() as usize,
            span: statement.span,
            name: statement.name.map(|name| name.span),
            comment: statement.comment,
            range: matches!(info.kind, Type::Number | Type::Either).then_some(info.range),
            may_be_text: info.kind != Type::Number,
            is_check: info.is_check,
            is_used: false,
            may_fail: self.may_fail,
        });
        if statement.name.is_none() {
            self.sites.clear();
            return Ok(0);
        }
        Ok(self.bind(info, 0))
    }

    /// A definition that nothing uses still has its errors raised. Its code is thrown away.
    fn check_unused_definitions(&mut self, statements: &'a [tree::Statement<'a>]) -> Compiled<()> {
        for (index, statement) in statements.iter().enumerate().rev() {
            let (Some(name), Some(arguments)) = (statement.name, statement.arguments) else {
                continue;
            };
            if self.names.is_expanded(name.key) {
                continue;
            }
            let (code, height) = (&*self.code, self.height);
            let kept = (
                code.ops.len(),
                code.notes.len(),
                code.watches.len(),
                code.height,
            );
            let dice = Dice {
                values: Range::ANY_WHOLE,
                count: Range::NATURAL,
                ..Dice::NONE
            };
            let unknown = Info {
                reach: Reach::Pools {
                    several: false,
                    others: false,
                    summed: true,
                },
                dice,
                ..Info::number(Range::ANY_WHOLE)
            };
            let mut bindings = Vec::new();
            for _ in arguments {
                self.emit(Op::Int(0), statement.span);
                bindings.push(self.bind(unknown, 0));
            }
            self.checking = true;
            self.expand(statement, Place::Program(index), &bindings)?;
            self.overhead += (self.code.ops.len() - kept.0) as u64;
            let Code {
                ops,
                spans,
                notes,
                watches,
                height: greatest,
                ..
            } = &mut *self.code;
            ops.truncate(kept.0);
            spans.truncate(kept.0);
            notes.truncate(kept.1);
            watches.truncate(kept.2);
            (*greatest, self.height) = (kept.3, height);
            self.sites.clear();
        }
        Ok(())
    }
}
