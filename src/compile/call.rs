//! Functions of numbers and of pools, and `until`.

use super::emit::{Compiled, Emitter};
use super::expr::Position;
use super::info::{Dice, Info, Reach, Type};
use super::plan::Operands;
use crate::arith::{Binary, Unary};
use crate::dice::{Operand, Rank, Reducer, Role, Scoring};
use crate::error::{Error, Span, Warning};
use crate::program::note::{Lead, Shape};
use crate::program::{Leave, Op, Range};
use crate::syntax::tree::{Expr, Function, Kind, Name, Test};

impl<'a> Emitter<'a, '_> {
    pub fn call(
        &mut self,
        function: Function,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Compiled<(Info, Shape)> {
        let reducer = match (function, arguments) {
            (Function::Min | Function::Lowest, [_]) | (Function::Lowest, _) => {
                Reducer::Ranked(Rank::KeepLowest, Operand::int(1))
            }
            (Function::Max | Function::Highest, [_]) | (Function::Highest, _) => {
                Reducer::Ranked(Rank::KeepHighest, Operand::int(1))
            }
            (Function::Nth, _) => Reducer::Ranked(Rank::Nth, Operand::int(1)),
            (Function::OfPool(function), _) => Reducer::Function(function),
            (Function::Check, &[condition, yes, no]) => {
                return Ok((
                    self.conditional(&[(condition, yes)], Some(no), span, false)?,
                    Shape::Condition,
                ));
            }
            _ => {
                return Ok((
                    self.number_function(function, arguments, span)?,
                    Shape::Call { reduces: false },
                ));
            }
        };
        let dice = self.dice_argument(arguments[0])?;
        if dice.text
            && !matches!(reducer, Reducer::Function(function) if function.signature().takes_texts)
        {
            return Err(Error::invalid(
                span,
                "text dice have no order",
                "they take `count`, `matches` and `distinct`",
            ));
        }
        let info =
            self.reduce_argument(dice, span, |this, operands| match (reducer, arguments) {
                (Reducer::Ranked(rank, _), &[pool, n]) => {
                    this.warn_of_die_as_n(rank, pool, n, span);
                    Ok(Reducer::Ranked(
                        rank,
                        this.whole_operand(operands, n, Role::Amount)?,
                    ))
                }
                (reducer, _) => Ok(reducer),
            })?;
        Ok((info, Shape::Call { reduces: true }))
    }

    fn number_function(
        &mut self,
        function: Function,
        arguments: &[&'a Expr<'a>],
        span: Span,
    ) -> Compiled<Info> {
        if function == Function::Check {
            self.condition(arguments[0], Lead::Nothing)?;
            self.emit(Op::Unary(Unary::Truth), span);
            return Ok(Info::number(Range::TRUTH));
        }
        let mut info = self.number(arguments[0], Position::Free)?;
        match function {
            Function::Unary(op) => info = self.unary(op, info, span),
            Function::Clamp => {
                let low = self.number(arguments[1], Position::Free)?.range;
                let high = self.number(arguments[2], Position::Free)?.range;
                self.emit(Op::Clamp, span);
                self.may_fail |= low.high > high.low;
                info = Info::number(
                    info.range
                        .binary(Binary::Max, low)
                        .binary(Binary::Min, high),
                );
            }
            _ => {
                for argument in &arguments[1..] {
                    let other = self.number(argument, Position::Free)?;
                    info = self.binary(
                        if function == Function::Min {
                            Binary::Min
                        } else {
                            Binary::Max
                        },
                        info,
                        other,
                        span,
                    );
                }
            }
        }
        Ok(info)
    }

    pub fn count(
        &mut self,
        pool: &'a Expr<'a>,
        test: Option<Test<'a>>,
        span: Span,
    ) -> Compiled<Info> {
        let dice = self.dice_argument(pool)?;
        let Some(test) = test else {
            self.warn_of_counting_a_count(pool, span);
            return self.reduce_argument(dice, span, |_, _| Ok(Reducer::Size));
        };
        self.reduce_argument(dice, span, |this, operands| {
            let success = smallvec::smallvec![this.test(operands, test)?];
            Ok(Reducer::Count(Box::new(Scoring {
                success,
                ..Scoring::default()
            })))
        })
    }

    /// Compiles the first argument of a pool function, to leave its dice.
    fn dice_argument(&mut self, expr: &'a Expr<'a>) -> Compiled<Dice> {
        let sites = self.sites.len();
        let info = self.term(expr)?;
        if !matches!(info.reach, Reach::Pools { others: false, .. }) {
            let hint = "give it dice or a sum of dice and do the arithmetic outside, as in `highest(4d6)+1`";
            return Err(Error::invalid(
                expr.span,
                "this function needs a pool",
                hint,
            ));
        }
        self.open_dice(sites, info.reach);
        Ok(info.dice)
    }

    /// Reduces the dice on top of the stack. The reducer's operands are drawn after them.
    fn reduce_argument(
        &mut self,
        dice: Dice,
        span: Span,
        reducer: impl FnOnce(&mut Self, &mut Operands) -> Compiled<Reducer>,
    ) -> Compiled<Info> {
        let slot = self.height - 1;
        let mut operands = Operands::above_pool();
        let reducer = reducer(self, &mut operands)?;
        self.check_texts(&operands, dice.text)?;
        if !operands.opened.is_empty() {
            self.emit(Op::Raise(slot), span);
        }
        let range = self.reduced_range(&reducer, dice, &operands);
        self.reduce(reducer, span);
        self.close(&operands.opened, span);
        Ok(Info::number(range))
    }

    pub fn reduce(&mut self, reducer: Reducer, span: Span) -> u32 {
        self.code.reducers.push(reducer);
        self.emit(
            Op::Reduce(Leave::Value, self.code.reducers.len() as u32 - 1),
            span,
        )
    }

    pub fn until(
        &mut self,
        name: Name<'a>,
        formula: &'a Expr<'a>,
        condition: &'a Expr<'a>,
        span: Span,
    ) -> Compiled<Info> {
        let (start, sites) = (self.emit(Op::Until(0), span), self.sites.len());
        let info = self.term(formula)?;
        let opened = self.emit(Op::Let(0), name.span);
        self.land(start);
        let binding = self.bind(info, sites);
        self.names.locals.push((name.key, binding));
        self.condition(condition, Lead::If)?;
        self.names.locals.pop();
        self.sites.truncate(sites);
        self.emit(Op::Again(self.pc() - start), span);
        let loaded = self.load(binding, span);
        self.close(&[opened], span);
        self.may_fail = true;
        Ok(Info {
            kind: if info.kind == Type::Faces {
                info.kind
            } else {
                loaded.kind
            },
            is_check: false,
            ..loaded
        })
    }

    fn warn_of_die_as_n(&mut self, rank: Rank, pool: &Expr<'a>, n: &Expr<'a>, span: Span) {
        if rank != Rank::Nth && matches!(n.unlabelled().kind, Kind::Pool(_)) {
            let (pool, n) = (self.quote(pool.span), self.quote(n.span));
            let (name, other) = if rank == Rank::KeepHighest {
                ("highest", "max")
            } else {
                ("lowest", "min")
            };
            let hint = format!(
                "write `{other}({pool}, {n})` to choose between the two, or `{name}({pool}, ({n}))` to say so"
            );
            self.code.warnings.push(Warning::new(
                span,
                "the second roll is how many dice to take",
                hint,
            ));
        }
    }

    fn warn_of_counting_a_count(&mut self, argument: &Expr<'a>, span: Span) {
        if let Kind::Pool(pool) = argument.unlabelled().kind
            && pool
                .modifiers
                .iter()
                .any(|modifier| modifier.action.counts())
        {
            let hint = format!("`{}` alone counts the successes", self.quote(argument.span));
            self.code.warnings.push(Warning::new(
                span,
                "this counts all the dice, not the successes",
                hint,
            ));
        }
    }
}
