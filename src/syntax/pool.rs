//! Dice: a count, `d` and the sides; and the sets that list faces or tests.

use super::parser::{Parsed, Parser};
use super::token::Kind as Token;
use super::tree::{Expr, Kind, Member, Pool, Sides, Source, Test};
use super::{Dialect, words};
use crate::arith::{Compare, Scalar};
use crate::error::Error;

impl<'a> Parser<'a, '_> {
    /// Whether the cursor is on the `d` of a die.
    pub fn at_die(&self) -> bool {
        match self.word() {
            "d" => matches!(
                self.next().kind,
                Token::Number | Token::Percent | Token::Open | Token::OpenBrace | Token::OpenInline
            ),
            word => word.starts_with("df"),
        }
    }

    /// Whether a die starts at the cursor, with or without a count.
    pub fn at_roll(&mut self) -> bool {
        self.ahead(|parser| {
            parser.take_if(Token::Number) && parser.at_german_die() || parser.at_die()
        })
    }

    /// `w`, for Würfel, between digits.
    fn at_german_die(&self) -> bool {
        self.word() == "w" && self.touches() && self.next_touching() == Some(Token::Number)
    }

    /// A number or a bracket, and the die that it is the count of, if one follows.
    pub fn counted(&mut self, start: u32, count: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        if !self.at_name() || !self.in_pool() {
            return Ok(count);
        }
        let word = self.word();
        if self.at_die()
            || word == "d" && self.touches()
            || count.written().is_some() && self.at_german_die()
        {
            return self.dice(start, Some(count));
        }
        if word == "d" && self.text_of(self.next()) == "f" {
            return self.dice(start, Some(count));
        }
        if self.at_keyword(word) && words::is_joiner(word) {
            return Ok(count);
        }
        let key = self.ahead(Self::name).key;
        let defined = self.definitions.contains(key) || (self.reading.is_definition)(key);
        // If `x` is a die, `2x-1` rolls two of it.
        let subtracts = defined && self.next().kind == Token::Minus;
        if self.at_times() && !subtracts {
            return Ok(count);
        }
        // After a space, a word that may be a comment never changes the roll.
        let may_be_comment = self.reading.trailing_words || self.dialect == Dialect::Roll20;
        let is_die = if self.touches() {
            defined || !self.at_spaced_modifier()
        } else {
            defined && !may_be_comment
        };
        if !is_die || words::is_reserved(key) {
            return Ok(count);
        }
        let die = self.named()?;
        self.pool(start, Source::Defined { count, die })
    }

    /// Reads a die from its `d`, and its modifiers.
    pub fn dice(&mut self, start: u32, count: Option<&'a Expr<'a>>) -> Parsed<&'a Expr<'a>> {
        self.take_letters(1);
        let at = self.at.token.start;
        let sides = match self.kind() {
            _ if !self.in_pool() => None,
            Token::Number => Some(Sides::Number(self.number(at, false)?)),
            Token::Percent => {
                self.take();
                Some(Sides::Number(self.node(at, Kind::Number(Scalar::int(100)))))
            }
            Token::Word if self.word() == "f" || self.touches() && self.word().starts_with('f') => {
                self.take_letters(1);
                Some(Sides::Fudge)
            }
            Token::OpenBrace => Some(Sides::Listed(self.set()?, self.since(at))),
            _ if self.at_brackets() => Some(Sides::Number(self.brackets()?)),
            _ => None,
        };
        let Some(sides) = sides else {
            let hint = "write them as in `2d6`, `d%`, `4dF`, `2d(1d4)` or `d{1,1,2}`";
            return Err(Error::syntax(
                self.since(start),
                "expected the sides of this die",
                hint,
            ));
        };
        self.pool(start, Source::Dice { count, sides })
    }

    pub fn pool(&mut self, start: u32, source: Source<'a>) -> Parsed<&'a Expr<'a>> {
        let modifiers = self.modifiers(start)?;
        let pool = &*self.arena.alloc(Pool { source, modifiers });
        self.landmarks.note_pool(self.since(start), pool);
        Ok(self.node(start, Kind::Pool(pool)))
    }

    /// Reads the members between the braces at the cursor.
    pub fn set(&mut self) -> Parsed<Test<'a>> {
        self.list(Self::member)
    }

    pub fn member(&mut self) -> Parsed<Member<'a>> {
        if let Some(relation) = self.take_relation() {
            return Ok(Member::Is(relation, self.test_operand()?));
        }
        let first = self.test_operand()?;
        Ok(if self.take_if(Token::Dots) {
            Member::Between(first, self.test_operand()?)
        } else {
            Member::Is(Compare::Eq, first)
        })
    }

    /// What a comparison compares with: a signed whole number, a text, a name or a bracketed formula.
    pub fn test_operand(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.at.token.start;
        let negative = self.kind() == Token::Minus;
        if matches!(self.kind(), Token::Minus | Token::Plus) && self.next().kind == Token::Number {
            self.take();
        }
        match self.kind() {
            Token::Number => self.whole_number(start, negative),
            Token::Text => self.quoted(),
            _ if self.at_brackets() => self.brackets(),
            _ if self.at_name() && !self.at_die() => self.named(),
            _ => {
                let hint = "put a formula in brackets, as in `5d6>(1d4)`; to compare totals, add spaces: `5d6 > 1d4`";
                Err(Error::syntax(
                    self.here(),
                    "expected a whole number, a name or a bracketed formula",
                    hint,
                ))
            }
        }
    }

    pub fn whole_number(&mut self, start: u32, negative: bool) -> Parsed<&'a Expr<'a>> {
        if !self.at_digits() {
            let hint = "dice are tested against whole numbers; to compare a total, add spaces: `3d6 > 10.5`";
            return Err(Error::syntax(self.here(), "expected a whole number", hint));
        }
        self.number(start, negative)
    }
}
