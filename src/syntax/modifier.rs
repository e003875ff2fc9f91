//! The modifiers after a pool, and most of what the dialects read differently.

use bumpalo::collections::Vec as ArenaVec;

use super::parser::{Parsed, Parser};
use super::token::Kind as Token;
use super::tree::{Action, Expr, Kind, Member, Modifier, Test, Total};
use super::{Dialect, words};
use crate::arith::{Binary, Compare, Scalar};
use crate::dice::{Badge, Color, Rank};
use crate::error::{Error, LONGEST_QUOTE, Span};

/// What is known of the pool whose modifiers are being read.
struct Progress {
    start: u32,
    /// The end of the last run of letters that was found to be all modifiers.
    checked: u32,
    /// Whether the one `+n` for each die has been read.
    shifted: bool,
}

impl<'a> Parser<'a, '_> {
    pub fn modifiers(&mut self, start: u32) -> Parsed<&'a [Modifier<'a>]> {
        let mut modifiers = ArenaVec::new_in(self.arena);
        let mut pool = Progress {
            start,
            checked: 0,
            shifted: false,
        };
        while self.dialect != Dialect::Adr {
            let at = self.at.token.start;
            let action = match self.kind() {
                Token::Plus | Token::Minus if !pool.shifted && self.at_shift() => {
                    pool.shifted = true;
                    let op = if self.kind() == Token::Plus {
                        Binary::Add
                    } else {
                        Binary::Sub
                    };
                    self.take();
                    Action::Change(op, self.number(self.at.token.start, false)?)
                }
                _ if !self.at_modifier(&mut pool.checked) => break,
                Token::Word => self.lettered(pool.start)?,
                Token::Bang => self.explosion(pool.start)?,
                Token::HashBrace => Action::Success(self.set()?),
                Token::Number => {
                    Action::Comparison(Member::Is(Compare::Eq, self.whole_number(at, false)?))
                }
                _ => Action::Comparison(self.comparison(pool.start)?),
            };
            modifiers.push(Modifier {
                span: self.since(at),
                action,
            });
        }
        self.warn_of_hash_count(start);
        Ok(modifiers.into_bump_slice())
    }

    /// Whether a comparison at the cursor belongs to the pool before it.
    fn at_comparison(&self) -> bool {
        self.relation().is_some() && (self.touches() || self.dialect == Dialect::Sidekick)
    }

    fn at_modifier(&mut self, checked: &mut u32) -> bool {
        match self.kind() {
            _ if !self.in_pool() => false,
            Token::Word if !self.touches() => self.at_spaced_modifier(),
            Token::Word => {
                if *checked != self.at.token.end && self.is_all_modifiers() {
                    *checked = self.at.token.end;
                }
                *checked == self.at.token.end && words::modifier_prefix(self.word()).is_some()
            }
            Token::Bang if self.at_not_equal() => {
                self.dialect.counts_by_touch()
                    && (self.touches() || self.dialect == Dialect::Sidekick)
            }
            Token::Bang | Token::HashBrace => true,
            Token::Number => self.dialect == Dialect::Roll20 && self.touches(),
            _ => self.dialect.counts_by_touch() && self.at_comparison(),
        }
    }

    /// Whether the letters at the cursor are modifiers to their end, or up to an `x` that multiplies.
    fn is_all_modifiers(&mut self) -> bool {
        let end = self.at.token.end;
        !words::is_joiner(self.word())
            && self.ahead(|parser| {
                while parser.at.token.start < end {
                    match words::modifier_prefix(parser.word()) {
                        Some(modifier) => parser.take_letters(modifier.len()),
                        None => return parser.at_times(),
                    }
                }
                true
            })
    }

    /// Whether the sign at the cursor starts a `+n` that applies to each die.
    fn at_shift(&mut self) -> bool {
        self.dialect.is_tolerant()
            && self.ahead(|parser| {
                parser.take();
                if !parser.at_digits()
                    || parser.ahead(|parser| parser.take_if(Token::Number) && parser.touches())
                        && parser.at_roll()
                {
                    return false;
                }
                parser.take();
                if parser.dialect == Dialect::Roll20 {
                    parser.at_comparison()
                } else {
                    parser.at_modifier(&mut 0)
                }
            })
    }

    fn lettered(&mut self, pool: u32) -> Parsed<Action<'a>> {
        let (start, spaced, before) =
            (self.at.token.start, !self.touches(), self.typed_since(pool));
        let word = words::modifier_prefix(self.word()).unwrap_or("");
        self.take_letters(word.len());
        let letters = self.since(start);
        let at_set = self.kind() == Token::OpenBrace && self.in_pool();
        let action = match word {
            "r" | "ro" => self.reroll(pool, word)?,
            "u" => Action::Unique,
            "k" | "d" if at_set => Action::Filter {
                keep: word == "k",
                test: self.set()?,
            },
            "k" | "kh" => Action::Rank(Rank::KeepHighest, self.amount()?),
            "kl" => Action::Rank(Rank::KeepLowest, self.amount()?),
            "km" => Action::Rank(Rank::KeepMiddle, self.amount()?),
            "d" | "dl" | "l" => Action::Rank(Rank::DropLowest, self.amount()?),
            "dh" | "h" => Action::Rank(Rank::DropHighest, self.amount()?),
            "min" => self.amount()?.map_or(Action::Total(Total::Min), |n| {
                Action::Change(Binary::Max, n)
            }),
            "max" => self.amount()?.map_or(Action::Total(Total::Max), |n| {
                Action::Change(Binary::Min, n)
            }),
            "avg" => Action::Total(Total::Avg),
            "sum" => Action::Total(Total::Sum),
            "v" if at_set => Action::Map(self.list(Self::rule)?),
            "v" => {
                return Err(Error::syntax(
                    letters,
                    "`v` needs its rules",
                    "write them as in `4d6v{1=0, >=5=2}`",
                ));
            }
            "t" => Action::Double(self.test(pool)?),
            "f" => Action::Failure(self.test(pool)?),
            "m" | "mt" => Action::Sets {
                counts: word == "mt",
                n: self.amount()?,
                test: self.compared(pool)?,
            },
            "s" | "sa" | "sd" => Action::Sort {
                descending: word == "sd",
            },
            "cs" => Action::Badge(Badge::Critical, self.test(pool)?),
            "cf" => Action::Badge(Badge::Fumble, self.test(pool)?),
            "paint" => self.paint()?,
            _ => {
                return Err(Error::syntax(
                    letters,
                    "`lim` follows an explosion",
                    "write it as in `1d6!lim2`",
                ));
            }
        };
        let n = self
            .typed_since(start)
            .get(self.source.typed(letters).len()..)
            .unwrap_or("")
            .trim_start();
        if word == "h" || word == "l" && !matches!(self.source.typed(letters), "L" | "Ｌ") {
            let (end, drop, keep) = if word == "h" {
                ("highest", "dh", "kh")
            } else {
                ("lowest", "dl", "kl")
            };
            let message = format!("this drops the {end} dice; other rollers keep them");
            let doubt = Error::invalid(
                letters,
                message,
                format!("write `{drop}` to drop, or `{keep}` to keep"),
            )
            .offering(self.since(pool), format!("{before}{drop}{n}"), "to drop")
            .offering(self.since(pool), format!("{before}{keep}{n}"), "to keep");
            self.warn(doubt);
        } else if word == "d"
            && spaced
            && matches!(action, Action::Rank(_, Some(_)))
            && self.dialect != Dialect::Sidekick
        {
            let message = "this drops dice: is a `+` missing?";
            let doubt = Error::invalid(self.since(start), message, "write `dl` to drop")
                .offering(self.since(pool), format!("{before}+d{n}"), "to add a die")
                .offering(self.since(pool), format!("{before}dl{n}"), "to drop");
            self.warn(doubt);
        }
        Ok(action)
    }

    fn reroll(&mut self, pool: u32, word: &str) -> Parsed<Action<'a>> {
        let (start, before) = (self.at.token.start, self.typed_since(pool));
        let is_bare = self.kind() == Token::Relation(Compare::Lt);
        let test = self.test(pool)?;
        if let Some([Member::Is(Compare::Lt, bound)]) = test
            && let Some(bound @ (1 | 2)) = bound.written().filter(|_| is_bare)
        {
            let message = format!("`<{bound}` does not include {bound}");
            let doubt = Error::invalid(self.since(start), message, "write `<=` to include it")
                .offering(
                    self.since(pool),
                    format!("{before}<={bound}"),
                    "to reroll it too, as Roll20 does",
                )
                .offering(
                    self.since(pool),
                    format!("{before}<={}", bound - 1),
                    "to say so",
                );
            self.warn(doubt);
        }
        Ok(Action::Reroll {
            once: word == "ro" || self.dialect == Dialect::Sidekick,
            test,
        })
    }

    fn explosion(&mut self, pool: u32) -> Parsed<Action<'a>> {
        let (start, before) = (self.at.token.start, self.typed_since(pool));
        self.take();
        let compound = self.touches() && self.take_if(Token::Bang);
        let mut letter = |letter: char| {
            let found = self.touches()
                && self.word().starts_with(letter)
                && !self.word().starts_with("paint");
            if found {
                self.take_letters(1);
            }
            found
        };
        let penetrate = letter('p');
        let once = letter('o');
        let (sign, relation) = (self.typed_since(start), self.kind());
        let sidekick = self.dialect == Dialect::Sidekick;
        let mut test = if sidekick && relation == Token::Relation(Compare::Ge) {
            None
        } else {
            self.test(pool)?
        };
        match (test, relation) {
            (Some(&[Member::Is(_, bound)]), Token::Relation(Compare::Gt)) if sidekick => {
                test = Some(
                    self.arena
                        .alloc_slice_copy(&[Member::Is(Compare::Ge, bound)]),
                );
            }
            (Some([Member::Is(_, bound)]), Token::Equals | Token::Relation(Compare::Ge))
                if !compound && !penetrate && !once =>
            {
                let bound = self.quote(bound.span);
                let place = self.since(pool);
                let message = "this is an explosion with a test";
                let doubt = Error::invalid(
                    self.since(start),
                    message,
                    "put the test in braces to say so",
                );
                let total = if sidekick {
                    format!("({before})")
                } else {
                    before.to_owned()
                };
                self.warn(match relation {
                    Token::Equals => doubt
                        .offering(place, format!("{before}!{{{bound}}}"), "to say so")
                        .offering(place, format!("{before}<>{bound}"), "to count")
                        .offering(place, format!("{total} != {bound}"), "to compare the total"),
                    _ if !self.dialect.counts_by_touch() => {
                        doubt.offering(place, format!("{before}!{{>={bound}}}"), "to say so")
                    }
                    _ => doubt
                        .offering(place, format!("{before}!{{>={bound}}}"), "to say so")
                        .offering(
                            place,
                            format!("{before}>={bound}{sign}"),
                            "to explode and count",
                        ),
                });
            }
            _ => {}
        }
        let mut limit = once.then(|| self.node(start, Kind::Number(Scalar::ONE)));
        if !once && self.word() == "lim" && self.in_pool() {
            self.take();
            let missing = Error::syntax(
                self.since(start),
                "`lim` needs a number",
                "write it as in `1d6!lim2`",
            );
            limit = Some(self.amount()?.ok_or(missing)?);
        }
        Ok(Action::Explode {
            compound,
            penetrate,
            test,
            limit,
        })
    }

    fn paint(&mut self) -> Parsed<Action<'a>> {
        let unknown = |parser: &Self| {
            let names = Color::ALL.map(Color::name).join(", ");
            Error::syntax(
                parser.here(),
                "expected a colour",
                format!("write it as in `2d6paint(green)`; the colours are {names}"),
            )
        };
        if self.kind() != Token::Open {
            return Err(unknown(self));
        }
        let color = self.bracketed(|parser| {
            let color = Color::ALL
                .into_iter()
                .find(|color| color.name() == parser.word())
                .ok_or_else(|| unknown(parser))?;
            parser.take();
            Ok(color)
        })?;
        let test = if self.kind() == Token::OpenBrace && self.in_pool() {
            Some(self.set()?)
        } else {
            None
        };
        Ok(Action::Badge(Badge::Paint(color), test))
    }

    fn rule(&mut self) -> Parsed<(Member<'a>, &'a Expr<'a>)> {
        let member = self.member()?;
        if !self.take_if(Token::Equals) {
            return Err(Error::syntax(
                self.here(),
                "expected `=` and a value",
                "write rules as in `4d6v{1=0, >=5=2}`",
            ));
        }
        Ok((member, self.test_operand()?))
    }

    /// A modifier's n, if it has one.
    fn amount(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        match self.kind() {
            _ if !self.in_pool() => Ok(None),
            Token::Number if !self.touches() && self.at_roll() => {
                Err(self.unexpected("an operator"))
            }
            Token::Number => self.whole_number(self.at.token.start, false).map(Some),
            _ if self.at_brackets() => self.brackets().map(Some),
            _ => Ok(None),
        }
    }

    /// A modifier's test, if it has one.
    fn test(&mut self, pool: u32) -> Parsed<Option<Test<'a>>> {
        if self.kind() == Token::OpenBrace && self.in_pool() {
            return self.set().map(Some);
        }
        let before = self.since(pool);
        let Some(number) = self.amount()? else {
            return self.compared(pool);
        };
        self.check_runs_into_die(before, "=", number, false)?;
        Ok(Some(
            self.arena
                .alloc_slice_copy(&[Member::Is(Compare::Eq, number)]),
        ))
    }

    fn compared(&mut self, pool: u32) -> Parsed<Option<Test<'a>>> {
        Ok(if self.at_comparison() {
            Some(self.arena.alloc_slice_copy(&[self.comparison(pool)?]))
        } else {
            None
        })
    }

    fn comparison(&mut self, pool: u32) -> Parsed<Member<'a>> {
        let (before, sign) = (self.since(pool), self.text());
        let relation = self.take_relation().unwrap_or(Compare::Eq);
        let operand = self.test_operand()?;
        self.check_runs_into_die(before, sign, operand, true)?;
        Ok(Member::Is(relation, operand))
    }

    /// In `5d6>1d4` the `d4` would be read as a drop.
    fn check_runs_into_die(
        &mut self,
        pool: Span,
        sign: &str,
        number: &'a Expr<'a>,
        compared: bool,
    ) -> Parsed<()> {
        if !self.touches() || !self.at_die() || self.next().kind == Token::OpenBrace {
            return Ok(());
        }
        let start = self.at.token.start;
        let sides = if self.word() == "d" {
            self.text_of(self.next())
        } else {
            "f"
        };
        let span = number.span.to(self.source.span(start, self.next().end));
        let die_end = self.ahead(|parser| {
            parser.take_letters(1);
            match parser.kind() {
                Token::Word => parser.take_letters(1),
                _ if parser.at_brackets() => parser.skip_short_brackets(),
                _ => parser.take(),
            }
            parser.since(start)
        });
        let before = self.quote(pool);
        let count = self.quote(number.span);
        let die = self.quote(number.span.to(die_end));
        let place = pool.to(die_end);
        let hint = "put a roll in brackets to test each die against it, as in `5d6>(1d4)`";
        let error = Error::invalid(span, "this test's number runs into a die", hint).offering(
            place,
            format!("{before}{sign}({die})"),
            "to test each die against a roll",
        );
        let error = match sides.parse::<u64>() {
            Ok(_) if !compared => {
                error.offering(place, format!("{before}{count}dl{sides}"), "to drop dice")
            }
            _ if self.dialect.counts_after_space() => error.offering(
                place,
                format!("({before}) {sign} {die}"),
                "to compare totals",
            ),
            _ => error.offering(place, format!("{before} {sign} {die}"), "to compare totals"),
        };
        // Nobody rolls a one-sided die, so `4d6r1d1` can only be a drop.
        if !self.dialect.is_tolerant() && (compared || sides != "1") {
            return Err(error);
        }
        self.warn(error);
        Ok(())
    }

    /// Takes tokens up to the next closing bracket, if that is near enough to quote.
    fn skip_short_brackets(&mut self) {
        for _ in 0..LONGEST_QUOTE {
            let is_last = matches!(self.kind(), Token::Close | Token::CloseInline | Token::End);
            self.take();
            if is_last {
                return;
            }
        }
    }

    fn warn_of_hash_count(&mut self, pool: u32) {
        let Some((start, end)) = self
            .at
            .comment
            .filter(|&(start, _)| start == self.at.taken + 1)
        else {
            return;
        };
        let comment = &self.source.text[start as usize..end as usize];
        if comment
            .starts_with(|first: char| first.is_ascii_digit() || matches!(first, '<' | '>' | '='))
        {
            let before = self.typed_since(pool);
            let place = self.source.span(pool, end);
            let comment = self.quote(self.source.span(start, end));
            let test_len =
                comment.find(|next: char| !next.is_ascii_digit() && !"<>=".contains(next));
            let (test, rest) = comment.split_at(test_len.unwrap_or(comment.len()));
            let span = self.source.span(start - 1, end);
            let doubt = Error::invalid(
                span,
                "this is a comment, not a count",
                "put a space after the `#` to say so",
            )
            .offering(place, format!("{before}#{{{test}}}{rest}"), "to count")
            .offering(place, format!("{before} # {comment}"), "for a comment");
            self.warn(doubt);
        }
    }
}
