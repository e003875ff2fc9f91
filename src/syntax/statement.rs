//! Statements, and the names that they give.

use bumpalo::collections::Vec as ArenaVec;
use rustc_hash::FxHashSet;

use super::cursor::Cursor;
use super::doubts::{Finished, Landmarks};
use super::parser::{Parsed, Parser};
use super::token::TokenKind;
use super::tree::{Name, Statement};
use super::{slips, trailing, words};
use crate::error::Error;

/// What stands before a statement's `=` or `:=`.
struct Head<'a> {
    name: Name<'a>,
    /// The arguments of a definition; `None` for a result.
    arguments: Option<&'a [Name<'a>]>,
}

impl<'a> Parser<'a, '_> {
    pub fn statements(&mut self) -> Parsed<&'a [Statement<'a>]> {
        let mut statements = ArenaVec::new_in(self.arena);
        loop {
            while self.at.at_separator() {
                self.at.take();
                self.at.skip_brace_comment();
            }
            if self.at.kind() == TokenKind::End {
                return Ok(statements.into_bump_slice());
            }
            let start = self.at.start();
            statements.push(self.statement()?);
            self.warn(slips::decimal_comma(&self.at, start));
        }
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let start = self.at.start();
        self.at.comment = None;
        self.landmarks = Landmarks::default();
        if let Some(error) = slips::chat_command(&self.at) {
            return Err(error);
        }
        let head = self.head()?;
        let body = self.expr()?;
        let span = self.at.since(start);
        let formula = Finished {
            source: self.at.source,
            body,
            landmarks: self.landmarks,
        };
        let doubts = trailing::finish_statement(&mut self.at, &formula)?;
        self.warn(doubts);
        let name = head.as_ref().map(|head| head.name);
        let arguments = head.and_then(|head| head.arguments);
        if let Some((name, arguments)) = name.zip(arguments) {
            self.define(name, arguments)?;
        }
        let mentions = std::mem::replace(&mut self.mentions, ArenaVec::new_in(self.arena));
        let comment = self
            .at
            .comment
            .map(|(start, end)| self.at.source.span(start, end));
        Ok(Statement {
            span,
            name,
            arguments,
            body,
            mentions: mentions.into_bump_slice(),
            comment,
        })
    }

    /// Notes a definition whose body has just been read. Its arguments are not outside names.
    fn define(&mut self, name: Name<'a>, arguments: &[Name<'a>]) -> Parsed<()> {
        let own: FxHashSet<&str> = arguments.iter().map(|argument| argument.key).collect();
        if own.len() < arguments.len() {
            let message = "two arguments have the same name";
            return Err(Error::invalid(name.span, message, "give each its own name"));
        }
        self.mentions.retain(|mention| !own.contains(mention));
        self.definitions.insert(name.key);
        Ok(())
    }

    /// Reads `name =`, `name :=` or `name(arguments) :=`, if the statement starts with one.
    fn head(&mut self) -> Parsed<Option<Head<'a>>> {
        if !self.at.at_name() {
            return Ok(None);
        }
        let has_dollar = self.at.kind() == TokenKind::Dollar;
        let mut after_name = self.at;
        let key = after_name.take_name().key;
        // `d6=1` is a count.
        let is_die = words::starts_like_a_die(key) && key != "d";
        let binds = after_name.kind() == TokenKind::Equals && !is_die;
        let defines = leads_to_define(after_name);
        if !binds && !defines {
            return Ok(None);
        }
        let name = self.new_name()?;
        let arguments = self.arguments(Self::new_name)?;
        self.at.take();
        let arguments = (defines || has_dollar).then_some(arguments);
        Ok(Some(Head { name, arguments }))
    }

    /// Reads a name that is being given.
    pub fn new_name(&mut self) -> Parsed<Name<'a>> {
        if !self.at.at_name() {
            return Err(slips::unexpected(&self.at, "a name"));
        }
        let name = self.at.take_name();
        if !words::is_reserved(name.key) {
            return Ok(name);
        }
        let typed = self.at.source.typed(name.span);
        let why = match words::starts_like_a_die(name.key) {
            true => "it starts like a die",
            false => "the language uses it",
        };
        let message = format!("`{typed}` cannot be a name: {why}");
        let hint = format!("choose another, such as my_{typed}");
        Err(Error::syntax(name.span, message, hint))
    }
}

/// Whether `:=` comes next, with or without a list of arguments before it.
fn leads_to_define(mut at: Cursor<'_>) -> bool {
    use TokenKind::{Comma, LineEnd, Number, Word};
    if at.take_if(TokenKind::Open) {
        at.take_while(|at| matches!(at.kind(), Word | Number | Comma | LineEnd));
        at.take_if(TokenKind::Close);
    }
    at.kind() == TokenKind::Define
}
