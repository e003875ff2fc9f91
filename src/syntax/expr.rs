//! Operators from loosest to tightest, then terms and calls.

use bumpalo::collections::Vec as ArenaVec;

use super::Dialect;
use super::parser::{Parsed, Parser};
use super::token::Kind as Token;
use super::tree::{Expr, Function, Kind, Link, Name, Source};
use super::words::{self, Builtin};
use crate::arith::{Binary, Compare, Scalar};
use crate::error::Error;

type Node<'a> = Parsed<&'a Expr<'a>>;

impl<'a> Parser<'a, '_> {
    pub fn expr(&mut self) -> Node<'a> {
        if self.at_keyword("if") {
            return self.conditional();
        }
        self.logic("or", Kind::Or, |parser| {
            parser.logic("and", Kind::And, Self::negation)
        })
    }

    fn conditional(&mut self) -> Node<'a> {
        let start = self.at.token.start;
        let (mut arms, mut otherwise) = (ArenaVec::new_in(self.arena), None);
        while self.take_keyword("if") {
            let condition = self.nested(Self::expr)?;
            if !self.take_keyword("then") {
                let hint = "a condition reads `if (1d20 >= 10) then (2d6) else (0)`, on one line or in brackets";
                return Err(Error::syntax(self.here(), "expected `then`", hint));
            }
            arms.push((condition, self.nested(Self::expr)?));
            if !self.take_keyword("else") {
                break;
            }
            if !self.at_keyword("if") {
                otherwise = Some(self.expr()?);
                break;
            }
        }
        Ok(self.node(start, Kind::If(arms.into_bump_slice(), otherwise)))
    }

    #[inline]
    fn logic(
        &mut self,
        keyword: &str,
        join: fn(&'a [&'a Expr<'a>]) -> Kind<'a>,
        operand: impl Fn(&mut Self) -> Node<'a>,
    ) -> Node<'a> {
        let start = self.at.token.start;
        let first = operand(self)?;
        if !self.at_keyword(keyword) {
            return Ok(first);
        }
        let mut operands = bumpalo::vec![in self.arena; first];
        while self.take_keyword(keyword) {
            operands.push(operand(self)?);
        }
        Ok(self.node(start, join(operands.into_bump_slice())))
    }

    fn negation(&mut self) -> Node<'a> {
        let start = self.at.token.start;
        if self.take_keyword("not") {
            let operand = self.nested(Self::negation)?;
            return Ok(self.node(start, Kind::Not(operand)));
        }
        let left = self.sum()?;
        let Some(relation) = self.take_relation() else {
            return Ok(left);
        };
        let right = self.sum()?;
        let second = self.here();
        if self.take_relation().is_some() {
            let hint = "name the total and test it twice, as in `t = 3d6; (5 < t) and (t < 15)`";
            return Err(Error::syntax(second, "comparisons do not chain", hint));
        }
        Ok(self.node(start, Kind::Compare(relation, left, right)))
    }

    /// Takes a comparison, `!=` included.
    pub fn take_relation(&mut self) -> Option<Compare> {
        let relation = if self.at_not_equal() && self.take_if(Token::Bang) {
            Compare::Ne
        } else {
            self.relation()?
        };
        self.take();
        Some(relation)
    }

    pub fn sum(&mut self) -> Node<'a> {
        let operator = |parser: &mut Self| match parser.kind() {
            Token::Plus => Some(Binary::Add),
            Token::Minus => Some(Binary::Sub),
            _ => None,
        };
        self.chain(operator, Self::product)
    }

    fn product(&mut self) -> Node<'a> {
        let operator = |parser: &mut Self| match parser.kind() {
            Token::Star => Some(Binary::Mul),
            Token::Slash => Some(Binary::Div),
            Token::DoubleSlash => Some(Binary::FloorDiv),
            Token::Percent => Some(if parser.dialect == Dialect::Roll20 {
                Binary::Rem
            } else {
                Binary::Mod
            }),
            Token::Word if parser.at_times() => Some(Binary::Mul),
            _ => None,
        };
        self.chain(operator, Self::signed)
    }

    /// Whether the cursor is on an `x` that multiplies.
    pub fn at_times(&mut self) -> bool {
        self.word().starts_with('x')
            && self.ahead(|parser| {
                parser.take_letters(1);
                let is_negative =
                    parser.kind() == Token::Minus && parser.next().kind == Token::Number;
                matches!(parser.kind(), Token::Number | Token::Open)
                    || parser.at_die()
                    || is_negative && parser.dialect == Dialect::Gurgle
            })
    }

    #[inline]
    fn chain(
        &mut self,
        operator: impl Fn(&mut Self) -> Option<Binary>,
        operand: impl Fn(&mut Self) -> Node<'a>,
    ) -> Node<'a> {
        let start = self.at.token.start;
        let first = operand(self)?;
        let mut links = ArenaVec::new_in(self.arena);
        while let Some(op) = operator(self) {
            let sign = self.at.token.start;
            if self.kind() == Token::Word {
                self.take_letters(1);
                self.landmarks.note_times(self.since(sign));
            } else {
                self.take();
            }
            let span = self.since(sign);
            links.push(Link {
                op,
                span,
                operand: operand(self)?,
            });
        }
        Ok(if links.is_empty() {
            first
        } else {
            self.node(start, Kind::Chain(first, links.into_bump_slice()))
        })
    }

    fn signed(&mut self) -> Node<'a> {
        let start = self.at.token.start;
        let sign = match self.kind() {
            Token::Plus => Kind::Plus,
            Token::Minus => Kind::Minus,
            _ => return self.power(),
        };
        self.take();
        let operand = self.nested(Self::signed)?;
        Ok(self.node(start, sign(operand)))
    }

    fn power(&mut self) -> Node<'a> {
        let start = self.at.token.start;
        let base = self.labelled()?;
        if self.kind() != Token::Power {
            return Ok(base);
        }
        let span = self.here();
        self.take();
        let link = Link {
            op: Binary::Pow,
            span,
            operand: self.nested(Self::signed)?,
        };
        Ok(self.node(
            start,
            Kind::Chain(base, self.arena.alloc_slice_copy(&[link])),
        ))
    }

    fn labelled(&mut self) -> Node<'a> {
        let start = self.at.token.start;
        let mut term = self.term()?;
        if self.kind() == Token::Label {
            let token = self.at.token;
            if !self.text()[1..].ends_with(']') {
                return Err(Error::syntax(
                    self.here(),
                    "this label is never closed",
                    "end it with `]` on the same line",
                ));
            }
            self.take();
            term = self.node(
                start,
                Kind::Label(term, self.source.span(token.start + 1, token.end - 1)),
            );
        }
        self.skip_brace_comment();
        Ok(term)
    }

    fn term(&mut self) -> Node<'a> {
        let start = self.at.token.start;
        match self.kind() {
            Token::Number => {
                let number = self.number(start, false)?;
                self.counted(start, number)
            }
            Token::Text => self.quoted(),
            Token::OpenBrace => {
                let items = self.list(Self::expr)?;
                self.pool(start, Source::Group(items))
            }
            _ if self.at_brackets() => {
                let brackets = self.brackets()?;
                self.counted(start, brackets)
            }
            Token::Word if words::starts_like_a_die(self.word()) => self.dice(start, None),
            _ if self.at_name() => self.named(),
            _ => Err(self.unexpected("a number, a die, a name or a bracket")),
        }
    }

    pub fn brackets(&mut self) -> Node<'a> {
        let start = self.at.token.start;
        let inner = self.bracketed(Self::expr)?;
        Ok(self.node(start, Kind::Brackets(inner)))
    }

    /// A round list that may be empty.
    pub fn arguments<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        if self.next().kind == Token::Close {
            self.bracketed(|_| Ok(&[][..]))
        } else {
            self.list(item)
        }
    }

    /// A name or a call.
    pub fn named(&mut self) -> Node<'a> {
        let (start, before) = (self.at.token.start, self.at);
        let name = self.name();
        let Some(builtin) = words::builtin(name.key) else {
            if words::is_reserved(name.key) {
                self.at = before;
                return Err(self.unexpected("a number, a die, a name or a bracket"));
            }
            if !self.bound.contains(&name.key) {
                self.mentions.push(name.key);
            }
            let arguments = if self.kind() == Token::Open {
                self.arguments(Self::expr)?
            } else {
                &[]
            };
            return Ok(self.node(start, Kind::Name(name, arguments)));
        };
        let kind = match builtin {
            Builtin::Pi | Builtin::DiceCount => {
                if self.kind() == Token::Open {
                    self.bracketed(|_| Ok(()))?;
                }
                let pi = Scalar::float(std::f64::consts::PI).unwrap_or(Scalar::ZERO);
                if builtin == Builtin::Pi {
                    Kind::Number(pi)
                } else {
                    Kind::DiceCount
                }
            }
            Builtin::Function(function, least, most, example) => {
                self.expect_call(name, example)?;
                let arguments = self.arguments(Self::expr)?;
                if !(least..=most).contains(&arguments.len())
                    || function == Function::Check && arguments.len() == 2
                {
                    let message =
                        format!("`{}` does not take {} arguments", name.key, arguments.len());
                    return Err(Error::invalid(
                        self.since(start),
                        message,
                        format!("call it as in `{example}`"),
                    ));
                }
                Kind::Call(function, arguments)
            }
            Builtin::Count => self
                .expect_call(name, "count(5d6, >=5)")
                .and_then(|()| self.bracketed(Self::count))?,
            Builtin::Until => self
                .expect_call(name, UNTIL)
                .and_then(|()| self.bracketed(Self::until))?,
            Builtin::Repeat => {
                let source = self
                    .expect_call(name, REPEAT)
                    .and_then(|()| self.bracketed(Self::repeat))?;
                return self.pool(start, source);
            }
        };
        Ok(self.node(start, kind))
    }

    fn expect_call(&self, name: Name<'a>, example: &str) -> Parsed<()> {
        if self.kind() == Token::Open {
            return Ok(());
        }
        Err(Error::syntax(
            name.span,
            format!("`{}` is a function", name.key),
            format!("call it as in `{example}`"),
        ))
    }

    fn expect(&mut self, token: Token, what: &str, example: &str) -> Parsed<()> {
        if self.take_if(token) {
            return Ok(());
        }
        Err(Error::syntax(
            self.here(),
            format!("expected {what}"),
            format!("call it as in `{example}`"),
        ))
    }

    fn count(&mut self) -> Parsed<Kind<'a>> {
        let pool = self.expr()?;
        if !self.take_if(Token::Comma) {
            return Ok(Kind::Count(pool, None));
        }
        let test = if self.kind() == Token::OpenBrace {
            self.set()?
        } else {
            self.arena.alloc_slice_copy(&[self.member()?])
        };
        Ok(Kind::Count(pool, Some(test)))
    }

    fn until(&mut self) -> Parsed<Kind<'a>> {
        let name = self.new_name()?;
        self.expect(Token::Equals, "`=` and a formula", UNTIL)?;
        let formula = self.expr()?;
        self.expect(Token::Comma, "`,` and a condition", UNTIL)?;
        self.bound.push(name.key);
        let condition = self.expr()?;
        self.bound.pop();
        Ok(Kind::Until(name, formula, condition))
    }

    fn repeat(&mut self) -> Parsed<Source<'a>> {
        let item = self.expr()?;
        self.expect(Token::Comma, "`,` and a number of times", REPEAT)?;
        let count = self.expr()?;
        let mut brief = false;
        if self.dialect == Dialect::Sidekick && self.take_if(Token::Comma) {
            let short = self.take_keyword("short");
            brief = short || self.take_keyword("brief");
            if (short || !brief) && !self.take_keyword("sum") {
                return Err(self.unexpected("`brief`, `sum` or `short sum`"));
            }
        }
        Ok(Source::Repeat { item, count, brief })
    }
}

const UNTIL: &str = "until(p = 3d6, p >= 8)";
const REPEAT: &str = "repeat(3d6, 6)";
