//! Operators and branches.

use super::emit::{Compiled, Emitter};
use super::info::{Info, Reach, Type};
use crate::arith::{Binary, Compare, Scalar, Unary};
use crate::error::{Error, Span};
use crate::program::note::{Lead, Shape};
use crate::program::{Op, Range};
use crate::syntax::tree::{Expr, Kind, Link};

/// Whether a term is an operand of arithmetic, which decides how doubtful a count is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Position {
    Free,
    Left,
    Right,
}

/// The `Else` of each branch of a chain so far, still to be pointed at its end.
type Exits = Vec<u32>;

impl<'a> Emitter<'a, '_> {
    /// Compiles any term, several text dice included.
    pub fn term(&mut self, expr: &'a Expr<'a>) -> Compiled<Info> {
        self.term_at(expr, Position::Free)
    }

    /// Compiles a term that must have one value.
    pub fn value(&mut self, expr: &'a Expr<'a>) -> Compiled<Info> {
        let info = self.term(expr)?;
        if matches!(info.kind, Type::Faces | Type::NamedFaces) {
            Err(no_one_value(expr.span))
        } else {
            Ok(info)
        }
    }

    #[inline(always)]
    pub fn number(&mut self, expr: &'a Expr<'a>, position: Position) -> Compiled<Info> {
        let info = self.term_at(expr, position)?;
        self.need_number(&info, expr.span)?;
        Ok(info)
    }

    pub fn need_number(&self, info: &Info, span: Span) -> Compiled<()> {
        let what = match info.kind {
            Type::Number => return Ok(()),
            Type::Either => "this may be a text, and a number is needed",
            _ => "this is a text, and a number is needed",
        };
        Err(Error::invalid(
            span,
            what,
            "a text can only be a result, a face or a branch, or be compared with == and !=",
        ))
    }

    fn term_at(&mut self, expr: &'a Expr<'a>, position: Position) -> Compiled<Info> {
        let (first, sites, pools, span) = (
            self.pc(),
            self.sites.len(),
            self.code.pools.len(),
            expr.span,
        );
        self.check_size(span)?;
        let (mut info, shape) = match expr.kind {
            Kind::Label(inner, label) => {
                let info = self.term_at(inner, position)?;
                self.last_note().label = label;
                return Ok(info);
            }
            Kind::Number(value) => (self.literal(value, span), Shape::Literal),
            Kind::Text(text) => {
                let value = Scalar::text(self.intern(text));
                (self.literal(value, span), Shape::Literal)
            }
            Kind::DiceCount => {
                self.emit(Op::DiceCount, span);
                (Info::number(Range::NATURAL), Shape::Name)
            }
            Kind::Name(name, arguments) => self.name(span, name, arguments)?,
            Kind::Brackets(inner) => (self.nested(span, |this| this.term(inner))?, Shape::Brackets),
            Kind::Plus(operand) => (
                Info {
                    is_check: false,
                    ..self.signed(span, operand, Binary::Add)?
                },
                Shape::Operators,
            ),
            Kind::Minus(operand) => {
                let operand = self.signed(span, operand, Binary::Sub)?;
                (self.unary(Unary::Neg, operand, span), Shape::Operators)
            }
            Kind::Not(operand) => {
                self.nested(span, |this| this.condition(operand, Lead::Not))?;
                self.emit(Op::Unary(Unary::Not), span);
                (Info::number(Range::TRUTH), Shape::Operators)
            }
            Kind::Chain(left, links) => (self.chain(left, links)?, Shape::Operators),
            Kind::Compare(relation, left, right) => (
                self.comparison(relation, left, right, span)?,
                Shape::Comparison,
            ),
            Kind::And(operands) => (self.logic(operands, Lead::And, span)?, Shape::Operators),
            Kind::Or(operands) => (self.logic(operands, Lead::Or, span)?, Shape::Operators),
            Kind::If(arms, otherwise) => (
                self.conditional(arms, otherwise, span, true)?,
                Shape::Condition,
            ),
            Kind::Call(function, arguments) => {
                self.nested(span, |this| this.call(function, arguments, span))?
            }
            Kind::Count(pool, test) => (
                self.nested(span, |this| this.count(pool, test, span))?,
                Shape::Call { reduces: true },
            ),
            Kind::Until(name, formula, condition) => (
                self.nested(span, |this| this.until(name, formula, condition, span))?,
                Shape::Until,
            ),
            Kind::Pool(pool) => self.pool(pool, span, position)?,
        };
        if matches!(info.reach, Reach::NoDice | Reach::Hidden) {
            self.sites.truncate(sites);
            info.reach = if info.reach == Reach::Hidden || self.code.pools.len() > pools {
                Reach::Hidden
            } else {
                Reach::NoDice
            };
        }
        self.note(first, span, shape);
        Ok(info)
    }

    fn literal(&mut self, value: Scalar, span: Span) -> Info {
        self.constant(value, span);
        if value.is_text() {
            Info::text()
        } else {
            Info::number(Range::of(value))
        }
    }

    fn signed(&mut self, span: Span, operand: &'a Expr<'a>, sign: Binary) -> Compiled<Info> {
        let info = self.nested(span, |this| this.number(operand, Position::Left))?;
        self.last_note().lead = Lead::Binary(sign);
        Ok(info)
    }

    pub fn unary(&mut self, op: Unary, operand: Info, span: Span) -> Info {
        let range = operand.range.unary(op);
        self.may_fail |= !range.is_safe();
        let pc = self.emit(Op::Unary(op), span);
        let (reach, dice) = self.reach_of_unary(pc, op, &operand);
        Info {
            reach,
            dice,
            ..Info::number(range)
        }
    }

    pub fn binary(&mut self, op: Binary, left: Info, right: Info, span: Span) -> Info {
        let range = left.range.binary(op, right.range);
        let divides = matches!(
            op,
            Binary::Div | Binary::FloorDiv | Binary::Mod | Binary::Rem
        );
        self.may_fail |= !(range.is_safe() && left.range.whole && right.range.whole)
            || divides && right.range.holds(0);
        let pc = self.emit(Op::Binary(op), span);
        let (reach, dice) = self.reach_of_binary(pc, op, &left, &right);
        Info {
            reach,
            dice,
            ..Info::number(range)
        }
    }

    fn chain(&mut self, first: &'a Expr<'a>, links: &[Link<'a>]) -> Compiled<Info> {
        let mut left = self.number(first, Position::Left)?;
        for link in links {
            let right = match link.op {
                Binary::Pow => {
                    self.nested(link.span, |this| this.number(link.operand, Position::Right))?
                }
                _ => self.number(link.operand, Position::Right)?,
            };
            self.last_note().lead = Lead::Binary(link.op);
            left = self.binary(link.op, left, right, link.span);
        }
        Ok(left)
    }

    fn comparison(
        &mut self,
        relation: Compare,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Compiled<Info> {
        let mut side = |expr| {
            if relation.is_equality() {
                self.value(expr)
            } else {
                self.number(expr, Position::Free)
            }
        };
        let total = side(left)?;
        side(right)?;
        self.last_note().lead = Lead::Compare(relation);
        let checks = self.dialect.checks_totals();
        self.emit(
            if checks {
                Op::Check(relation)
            } else {
                Op::Cmp(relation)
            },
            span,
        );
        Ok(Info {
            is_check: true,
            ..if checks {
                total.either(total)
            } else {
                Info::number(Range::TRUTH)
            }
        })
    }

    /// Compiles a term that is to be true or false.
    pub fn condition(&mut self, expr: &'a Expr<'a>, lead: Lead) -> Compiled<()> {
        let info = self.term(expr)?;
        self.last_note().lead = lead;
        if !(info.is_check && self.dialect.checks_totals()) {
            return self.need_number(&info, expr.span);
        }
        self.emit(Op::Verdict, expr.span);
        Ok(())
    }

    /// Emits a branch that is taken if the top of the stack is true.
    fn branch<T>(
        &mut self,
        exits: &mut Exits,
        span: Span,
        body: impl FnOnce(&mut Self) -> Compiled<T>,
    ) -> Compiled<T> {
        let test = self.emit(
            if exits.is_empty() {
                Op::If(0)
            } else {
                Op::ElseIf(0)
            },
            span,
        );
        let compiled = body(self)?;
        exits.push(self.emit(Op::Else(0), span));
        self.land(test);
        Ok(compiled)
    }

    fn join(&mut self, exits: Exits, span: Span) {
        self.emit(Op::EndIf, span);
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn logic(&mut self, operands: &[&'a Expr<'a>], lead: Lead, span: Span) -> Compiled<Info> {
        let mut exits = Exits::new();
        for (index, operand) in operands.iter().enumerate() {
            self.condition(operand, if index == 0 { Lead::Nothing } else { lead })?;
            if index + 1 == operands.len() {
                self.emit(Op::Unary(Unary::Truth), span);
                break;
            }
            if lead == Lead::And {
                self.emit(Op::Unary(Unary::Not), span);
            }
            self.branch(&mut exits, span, |this| {
                Ok(this.emit(Op::Int(i32::from(lead == Lead::Or)), span))
            })?;
        }
        self.join(exits, span);
        Ok(Info::number(Range::TRUTH))
    }

    /// `if` and `check`. The parts of the first are each a level of nesting; the second has its bracket.
    pub fn conditional(
        &mut self,
        arms: &[(&'a Expr<'a>, &'a Expr<'a>)],
        otherwise: Option<&'a Expr<'a>>,
        span: Span,
        nests: bool,
    ) -> Compiled<Info> {
        let (mut exits, mut taken) = (Exits::new(), None::<Info>);
        for &(condition, then) in arms {
            let mut arm = |this: &mut Self| {
                this.condition(condition, Lead::If)?;
                this.branch(&mut exits, span, |this| this.value(then))
            };
            let info = if nests {
                self.nested(condition.span, arm)?
            } else {
                arm(self)?
            };
            self.last_note().lead = Lead::Then;
            taken = Some(taken.unwrap_or(info).either(info));
        }
        let last = match otherwise {
            Some(otherwise) => self.value(otherwise)?,
            None => {
                let (first, zero) = (self.pc(), self.literal(Scalar::ZERO, span));
                self.note(
                    first,
                    Span {
                        start: span.end,
                        end: span.end,
                    },
                    Shape::Literal,
                );
                zero
            }
        };
        self.last_note().lead = Lead::Else;
        self.join(exits, span);
        Ok(taken.unwrap_or(last).either(last))
    }
}

pub(super) fn no_one_value(span: Span) -> Error {
    let hint =
        "count them, as in `count(3d{\"hit\",\"miss\"}, \"hit\")`, or name them to see their faces";
    Error::invalid(span, "several text dice have no one value", hint)
}
