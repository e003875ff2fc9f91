//! Statements, and what may be left over after one.

use bumpalo::collections::Vec as ArenaVec;

use super::parser::{Parsed, Parser};
use super::token::Kind;
use super::tree::{Name, Statement};
use super::words;
use crate::error::Error;

type Head<'a> = (Option<Name<'a>>, Option<&'a [Name<'a>]>);

impl<'a> Parser<'a, '_> {
    pub fn statements(&mut self) -> Parsed<&'a [Statement<'a>]> {
        let mut statements = ArenaVec::new_in(self.arena);
        loop {
            while self.at_separator() {
                self.take();
                self.skip_brace_comment();
            }
            if self.kind() == Kind::End {
                return Ok(statements.into_bump_slice());
            }
            statements.push(self.statement()?);
            self.warn_of_decimal_comma();
        }
    }

    pub fn at_separator(&self) -> bool {
        matches!(self.kind(), Kind::Semicolon | Kind::Comma | Kind::LineEnd)
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let start = self.at.token.start;
        self.statement_start = start;
        self.at.comment = None;
        self.landmarks = Default::default();
        self.refuse_chat_command()?;
        let (name, arguments) = self.head()?;
        let body = self.expr()?;
        let span = self.since(start);
        self.finish_formula(body)?;
        let mut mentions = std::mem::replace(&mut self.mentions, ArenaVec::new_in(self.arena));
        if let (Some(name), Some(arguments)) = (name, arguments) {
            let own: rustc_hash::FxHashSet<&str> =
                arguments.iter().map(|argument| argument.key).collect();
            if own.len() < arguments.len() {
                return Err(Error::invalid(
                    name.span,
                    "two arguments have the same name",
                    "give each its own name",
                ));
            }
            mentions.retain(|mention| !own.contains(mention));
            self.definitions.insert(name.key);
        }
        let comment = self
            .at
            .comment
            .map(|(start, end)| self.source.span(start, end));
        Ok(Statement {
            span,
            name,
            arguments,
            body,
            mentions: mentions.into_bump_slice(),
            comment,
        })
    }

    /// Reads `name =`, `name :=` or `name(arguments) :=`, if the statement starts with one.
    fn head(&mut self) -> Parsed<Head<'a>> {
        if !self.at_name() {
            return Ok((None, None));
        }
        let (start, is_macro) = (self.at, self.kind() == Kind::Dollar);
        let name = self.name();
        let called = self.kind() == Kind::Open;
        let binds =
            self.kind() == Kind::Equals && !(words::starts_like_a_die(name.key) && name.key != "d");
        let defines = self.ahead(|parser| {
            if parser.take_if(Kind::Open) {
                while matches!(
                    parser.kind(),
                    Kind::Word | Kind::Number | Kind::Comma | Kind::LineEnd
                ) {
                    parser.take();
                }
                parser.take_if(Kind::Close);
            }
            parser.kind() == Kind::Define
        });
        if !binds && !defines {
            self.at = start;
            return Ok((None, None));
        }
        self.check_new_name(name)?;
        let arguments = if called {
            self.arguments(Self::new_name)?
        } else {
            &[]
        };
        self.take();
        Ok((Some(name), (defines || is_macro).then_some(arguments)))
    }

    pub fn new_name(&mut self) -> Parsed<Name<'a>> {
        if !self.at_name() {
            return Err(self.unexpected("a name"));
        }
        let name = self.name();
        self.check_new_name(name).map(|()| name)
    }

    fn check_new_name(&self, name: Name<'a>) -> Parsed<()> {
        if !words::is_reserved(name.key) {
            return Ok(());
        }
        let typed = self.source.typed(name.span);
        let why = if words::starts_like_a_die(name.key) {
            "it starts like a die"
        } else {
            "the language uses it"
        };
        Err(Error::syntax(
            name.span,
            format!("`{typed}` cannot be a name: {why}"),
            format!("choose another, such as my_{typed}"),
        ))
    }

    fn refuse_chat_command(&mut self) -> Parsed<()> {
        if !matches!(self.kind(), Kind::Slash | Kind::Bang)
            || self.next_touching() != Some(Kind::Word)
        {
            return Ok(());
        }
        let start = self.at.token.start;
        self.take();
        self.take();
        let span = self.since(start);
        let formula = self.take_rest_of_statement();
        let message = format!(
            "`{}` is a chat command, not part of a formula",
            self.source.typed(span)
        );
        let error = Error::syntax(span, message, "write the formula alone, as in `1d20`");
        Err(error.offering(self.since(start), formula, "for the formula alone"))
    }

    pub fn take_rest_of_statement(&mut self) -> &'a str {
        let start = self.at.token.start;
        while !matches!(self.kind(), Kind::Semicolon | Kind::LineEnd | Kind::End) {
            self.take();
        }
        self.typed_since(start)
    }

    fn warn_of_decimal_comma(&mut self) {
        let comma = self.at.token;
        if self.kind() != Kind::Comma
            || !self.touches()
            || self.next_touching() != Some(Kind::Number)
        {
            return;
        }
        let after_digit =
            self.source.text[..comma.start as usize].ends_with(|last: char| last.is_ascii_digit());
        let (starts_a_pool, places) = self.ahead(|parser| {
            parser.take();
            (parser.at_roll(), parser.text())
        });
        if after_digit && !starts_a_pool {
            let before = self.typed_since(self.statement_start);
            let place = self.source.span(self.statement_start, self.next().end);
            let message = "this comma parts two statements: it is not a decimal comma";
            let doubt = Error::invalid(self.here(), message, "a decimal has a point, as in `1.5`")
                .offering(place, format!("{before}.{places}"), "for a decimal")
                .offering(place, format!("{before}; {places}"), "for two results");
            self.warn(doubt);
        }
    }
}
