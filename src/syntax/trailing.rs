//! What follows a whole formula: a comment where the reading allows one, and otherwise an error.

use super::doubts::{Finished, could_be_talk};
use super::parser::{Parsed, Parser};
use super::prose::Piece;
use super::token::Kind;
use super::tree::Expr;
use super::{Dialect, words};
use crate::error::{Error, Span, Warning};

impl<'a> Parser<'a, '_> {
    /// Reads from the end of `body` to the end of its statement.
    pub fn finish_formula(&mut self, body: &'a Expr<'a>) -> Parsed<()> {
        if !self.at_statement_end() {
            self.trailing_words(body)?;
        } else if let Some(formula) = self.dice_after_hash() {
            self.doubt(self.finished(body).repeat_by_hash(formula));
        }
        if self.reading.trailing_words {
            self.doubt(self.finished(body).repeat_by_times());
            self.doubt(self.finished(body).talk_as_logic());
        }
        Ok(())
    }

    fn at_statement_end(&self) -> bool {
        self.at_separator() || self.kind() == Kind::End
    }

    fn finished(&self, body: &'a Expr<'a>) -> Finished<'_, 'a> {
        Finished {
            source: &self.source,
            body,
            landmarks: self.landmarks,
        }
    }

    fn doubt(&mut self, doubt: Option<Error>) {
        self.warnings.extend(doubt.map(Warning::tolerated));
    }

    /// The statement's `#` comment, if it starts with dice and is not just a remark on a number.
    fn dice_after_hash(&self) -> Option<Span> {
        let (start, end) = self.at.comment?;
        let comment = &self.source.text[start as usize..end as usize];
        let touches = start == self.at.taken + 1;
        let after_count = comment
            .trim_start_matches(|first: char| first.is_ascii_digit() || " (".contains(first));
        let sides = after_count.strip_prefix('d')?;
        let has_sides =
            sides.starts_with(|first: char| first.is_ascii_digit() || "%f".contains(first));
        (has_sides && (touches || self.reading.trailing_words))
            .then(|| self.source.span(start, end))
    }

    fn trailing_words(&mut self, body: &'a Expr<'a>) -> Parsed<()> {
        let in_chat = self.reading.trailing_words;
        if in_chat && self.at_closing_punctuation() {
            if self.kind() == Kind::Bang {
                self.doubt(self.finished(body).stray_explosion(self.here()));
            }
            self.take();
            while self.touches() && self.at_punctuation() {
                self.take();
            }
            if self.at_statement_end() {
                return Ok(());
            }
        } else if !(in_chat && self.at_chat_talk() || self.allows_comment() && self.at_prose()) {
            return Err(self.misplaced_words(body));
        }
        let start = self.here();
        let pieces = self.take_comment();
        let span = pieces.last().map_or(start, |last| start.to(last.span));
        let formula = self.finished(body);
        let remark = formula.remark(&pieces);
        let doubt = if remark.has_notation() || in_chat && remark.may_have_notation() {
            Some(formula.notation_in_comment(&remark))
        } else if in_chat {
            None
        } else {
            let marked = format!("{} # {}", self.quote(body.span), self.quote(span));
            let doubt = Error::invalid(
                span,
                "these words are read as a comment",
                "start it with `#` to say so",
            );
            Some(doubt.offering(body.span.to(span), marked, "to say so"))
        };
        let swallowed = formula.talk_as_modifier(span);
        self.doubt(swallowed);
        self.doubt(doubt);
        Ok(())
    }

    fn allows_comment(&self) -> bool {
        self.reading.trailing_words || self.dialect.has_trailing_words()
    }

    /// Whether the cursor is on a word or a sign, after a space, that no formula goes on with.
    fn at_prose(&self) -> bool {
        let is_prose = match self.kind() {
            Kind::Word => !self.at_die() && !self.at_spaced_modifier(),
            Kind::Stray => !self.text().starts_with(char::is_numeric),
            _ => false,
        };
        is_prose && !self.touches()
    }

    /// Whether the cursor is on something else that people put after a roll in a chat.
    fn at_chat_talk(&mut self) -> bool {
        let next = self.next();
        match self.kind() {
            _ if self.at_mention() => true,
            Kind::Text => !self.touches(),
            Kind::Open => self.landmarks.has_pool() && self.ahead(Self::at_bracketed_talk),
            Kind::Word => !self.touches() && could_be_talk(self.word()) && next.kind == Kind::Word,
            Kind::Number => {
                !self.touches() && matches!(self.text_of(next), "st" | "nd" | "rd" | "th")
            }
            // An emoji or an escaped star; but an invisible character may be splitting a number.
            Kind::Stray => {
                !self.text().starts_with(char::is_numeric)
                    && next.kind != Kind::Number
                    && self.text_of(next) != "d"
            }
            _ => false,
        }
    }

    /// Whether the bracket at the cursor holds words, as `(stealth)` and `(2 rounds)` do.
    fn at_bracketed_talk(&mut self) -> bool {
        self.take();
        while matches!(self.kind(), Kind::Number | Kind::Plus | Kind::Minus) {
            self.take();
        }
        matches!(self.kind(), Kind::Word | Kind::Stray) && !self.at_die()
    }

    fn at_punctuation(&self) -> bool {
        matches!(
            self.text(),
            "." | ".." | "!" | "?" | ":" | "…" | "。" | "、" | "؟" | "،" | "।"
        )
    }

    /// Whether the cursor is on punctuation that ends the formula as it would end a sentence.
    fn at_closing_punctuation(&mut self) -> bool {
        let may_close = self.touches() || self.kind() == Kind::Bang;
        let is_emoji = self.text() == ":" && self.next_touching().is_some();
        may_close
            && !is_emoji
            && self.at_punctuation()
            && self.ahead(|parser| {
                parser.take();
                while parser.touches() && parser.at_punctuation() {
                    parser.take();
                }
                parser.at_statement_end()
                    || parser.at_prose()
                    || !parser.touches() && parser.at_chat_talk()
            })
    }

    /// Takes the words at the cursor as the statement's comment. It ends early at a separator with a
    /// roll after it: `1d20 to hit, 2d6 damage`.
    fn take_comment(&mut self) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        let mut previous_end = self.at.taken;
        self.skip_comment(0, |parser| {
            let before_roll = |parser: &mut Self| {
                parser.take();
                parser.at_roll()
            };
            let ends = parser.at_line_end() && !parser.reading.trailing_words
                || parser.at_separator() && parser.ahead(before_roll);
            if !ends {
                pieces.push(Piece {
                    kind: parser.kind(),
                    text: parser.text(),
                    touches: parser.at.token.start == previous_end,
                    span: parser.here(),
                });
                previous_end = parser.at.token.end;
            }
            ends
        });
        pieces
    }

    /// The error for whatever stands where an operator should.
    #[cold]
    fn misplaced_words(&mut self, body: &'a Expr<'a>) -> Error {
        let word = self.word();
        if word.is_empty() || words::is_joiner(word) {
            let error = self.unexpected("an operator");
            let Some(times) = body.written().filter(|_| self.at_roll()) else {
                return error;
            };
            let start = self.at.token.start;
            self.take_rest_of_statement();
            return self
                .finished(body)
                .offer_repeat(error, times, self.since(start));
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
            let message = format!("the modifier `{word}` does not follow a pool");
            return Error::syntax(self.here(), message, hint);
        }
        self.unknown_words(body)
    }

    /// The error for words that are no part of the notation.
    fn unknown_words(&mut self, body: &'a Expr<'a>) -> Error {
        let start = self.at.token.start;
        // A few letters that touch the dice are a modifier gone wrong, and no label.
        let is_attached = self.touches()
            && (self.word().len() <= 3 || self.next_touching() == Some(Kind::Number));
        let is_sign = self.touches() && self.word() == "x";
        let (pieces, fills_line) = self.ahead(|parser| {
            let pieces = parser.take_comment();
            (pieces, matches!(parser.kind(), Kind::LineEnd | Kind::End))
        });
        while self.kind() == Kind::Word {
            self.take();
        }
        let span = self.since(start);
        let words = self.quote(span);
        let hint = match is_attached {
            true => "check the spelling of the modifier",
            false => "put words in a [label], or after a `#`",
        };
        let error = Error::syntax(
            span,
            format!("`{words}` is neither a modifier nor an operator"),
            hint,
        );
        let formula = self.finished(body);
        let remark = formula.remark(&pieces);
        let before = self.quote(body.span);
        let place = body.span.to(span);
        let mut error = formula.offer_respelling(error, &remark);
        if is_sign {
            let factor = if self.at_statement_end() { "2" } else { "" };
            error = error.offering(place, format!("{before}*{factor}"), "to multiply");
        }
        if is_attached || remark.has_notation() {
            return error;
        }
        error = error.offering(place, format!("{before} [{words}]"), "to label the roll");
        match fills_line && !remark.may_have_notation() {
            true => error.offering(place, format!("{before} # {words}"), "for a comment"),
            false => error,
        }
    }

    /// Whether the word at the cursor is exactly one modifier.
    pub fn at_spaced_modifier(&self) -> bool {
        words::modifier_prefix(self.word()) == Some(self.word())
    }
}
