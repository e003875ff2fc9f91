//! Statements, and what may be left over after one.

use bumpalo::collections::Vec as ArenaVec;

use super::parser::{Parsed, Parser};
use super::token::Kind;
use super::tree::{Name, Statement};
use super::{Dialect, words};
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

    fn at_separator(&self) -> bool {
        matches!(self.kind(), Kind::Semicolon | Kind::Comma | Kind::LineEnd)
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let start = self.at.token.start;
        self.statement_start = start;
        self.at.comment = None;
        self.refuse_chat_command()?;
        let (name, arguments) = self.head()?;
        let body = self.expr()?;
        let span = self.since(start);
        if !self.at_separator() && self.kind() != Kind::End {
            self.trailing_words()?;
        }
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
        let formula = if formula.is_empty() { "1d20" } else { formula };
        let message = format!(
            "`{}` is a chat command, not part of a formula",
            self.source.typed(span)
        );
        Err(Error::syntax(
            span,
            message,
            format!("write the formula alone: `{formula}`"),
        ))
    }

    fn take_rest_of_statement(&mut self) -> &'a str {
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
            let hint = format!(
                "for a decimal write `{before}.{places}`; for two results, `{before}; {places}`"
            );
            self.warn(
                self.here(),
                "this comma parts two statements: it is not a decimal comma",
                hint,
            );
        }
    }

    /// Deals with what follows a whole formula: a comment where the reading allows one, and otherwise an error.
    fn trailing_words(&mut self) -> Parsed<()> {
        let is_prose = match self.kind() {
            Kind::Word => !self.at_die() && !self.at_spaced_modifier(),
            Kind::Stray => !self.text().starts_with(char::is_numeric),
            _ => false,
        };
        let allowed = self.reading.trailing_words || self.dialect == Dialect::Roll20;
        if !(allowed && is_prose && !self.touches()) {
            return Err(self.misplaced_words());
        }
        let (start, formula) = (self.at.token.start, self.typed_since(self.statement_start));
        let holds_dice = std::cell::Cell::new(false);
        // The comment ends early at a separator with a roll after it: `1d20 to hit, 2d6 damage`.
        self.skip_comment(0, |parser| {
            holds_dice.set(holds_dice.get() || parser.at_die());
            let before_roll = |parser: &mut Self| {
                parser.take();
                parser.at_roll()
            };
            parser.at_line_end() && !parser.reading.trailing_words
                || parser.at_separator() && parser.ahead(before_roll)
        });
        let span = self
            .source
            .span(start, self.at.comment.map_or(start, |(_, end)| end));
        if holds_dice.get() {
            self.warn(
                span,
                "the dice in this comment are not rolled",
                "name each term with a label: `1d8[cold] + 2d6[fire]`",
            );
        } else if !self.reading.trailing_words {
            let hint = format!("write `{formula} # {}` to say so", self.source.typed(span));
            self.warn(span, "these words are read as a comment", hint);
        }
        Ok(())
    }

    /// The error for whatever stands where an operator should.
    #[cold]
    pub fn misplaced_words(&mut self) -> Error {
        let (start, word, touches) = (self.at.token.start, self.word(), self.touches());
        let before = self.typed_since(self.statement_start);
        if word.is_empty() || words::is_joiner(word) {
            return self.unexpected("an operator");
        }
        if self.at_die() {
            let hint =
                "join two terms with an operator; a computed count needs brackets, as in `(1d4)d6`";
            return Error::syntax(self.here(), "expected an operator before this die", hint);
        }
        if self.at_spaced_modifier() {
            let hint = match self.dialect {
                Dialect::Adr => "pools take no modifiers in the adr dialect",
                Dialect::Gurgle => "write the pool with no space inside it, as in `3d6max`",
                _ => {
                    "it follows the dice directly, as in `4d6dl1+2`; a name takes modifiers in braces: `p = 4d6; {p}kh3`"
                }
            };
            return Error::syntax(
                self.here(),
                format!("the modifier `{word}` does not follow a pool"),
                hint,
            );
        }
        while self.kind() == Kind::Word {
            self.take();
        }
        let (span, words) = (self.since(start), self.typed_since(start));
        let hint = match word {
            "x" | "e" if touches => {
                format!("to explode, write `{before}!`; to multiply, `{before}*2`")
            }
            _ => format!(
                "to label the roll write `{before} [{words}]`, or as a comment `{before} # {words}`"
            ),
        };
        Error::syntax(
            span,
            format!("`{words}` is neither a modifier nor an operator"),
            hint,
        )
    }

    /// Whether the word at the cursor is exactly one modifier.
    pub fn at_spaced_modifier(&self) -> bool {
        words::modifier_prefix(self.word()) == Some(self.word())
    }
}
