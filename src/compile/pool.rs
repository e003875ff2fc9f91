//! Pools and groups: their operands, first dice, steps and reducer.

use std::sync::Arc;

use super::emit::{Compiled, Emitter};
use super::expr::Position;
use super::guards::Guarded;
use super::info::{Dice, Info, Reach, Type};
use super::names::Meaning;
use super::plan::{Operands, Plan};
use super::reach::Site;
use crate::arith::Binary;
use crate::dice::{
    Change, Die, FaceList, Gives, Operand, Pool, Rank, Reducer, Role, Step, Written,
};
use crate::error::{Error, Span};
use crate::limits::Limit;
use crate::program::note::{PoolValue, Shape};
use crate::program::{Op, Range, Take};
use crate::syntax::tree::{self, Expr, Kind, Member, Sides, Source};

/// A pool whose first dice are on top of the stack.
struct Opened {
    plan: Plan,
    dice: Dice,
    /// The die, unless this is a group.
    die: Option<Die>,
    shape: fn(crate::program::note::PoolView) -> Shape,
    others: bool,
}

impl<'a> Emitter<'a, '_> {
    pub fn pool(
        &mut self,
        pool: &'a tree::Pool<'a>,
        span: Span,
        position: Position,
    ) -> Compiled<(Info, Shape)> {
        let (mut operands, sites) = (Operands::default(), self.sites.len());
        let opened = match pool.source {
            Source::Dice { count, sides } => {
                self.first_dice(&mut operands, pool, count, sides, span)?
            }
            Source::Defined { count, die } => match self.plain_die(die, true)? {
                Some(sides) => self.first_dice(&mut operands, pool, Some(count), sides, span)?,
                None => self.repeat(&mut operands, pool, die, count, span)?,
            },
            Source::Repeat { item, count, .. } => self.nested(span, |this| {
                this.repeat(&mut operands, pool, item, count, span)
            })?,
            Source::Group(&[item]) if pool.modifiers.is_empty() => {
                return self.nested(span, |this| this.bare_group(item, span));
            }
            Source::Group(&[item]) => self.inner_dice(&mut operands, pool, item, span)?,
            Source::Group(items) => self.group(&mut operands, pool, items, span)?,
        };
        let Opened {
            mut plan,
            mut dice,
            die,
            shape,
            others,
        } = opened;
        self.sites.truncate(sites);
        self.check_texts(&operands, dice.text)?;
        let (first_step, first_dice) = (self.code.steps.len(), dice);
        for (step, at) in plan.steps.drain(..) {
            if dice.text && !matches!(step, Step::Mark(_)) {
                return Err(Error::invalid(
                    at,
                    "text dice cannot be changed",
                    "they can be counted with =, <> and #",
                ));
            }
            dice = self.step(step, dice, &operands, at)?;
        }
        let plain = if dice.text {
            Reducer::Join
        } else {
            Reducer::Sum
        };
        let (reducer, at) = plan.reducer.take().unwrap_or((plain, span));
        let kind = match reducer {
            Reducer::Join => {
                if dice.count == Range::ints(1, 1) {
                    Type::Text
                } else {
                    Type::Faces
                }
            }
            Reducer::Count(_) => Type::Number,
            _ if dice.text => {
                return Err(Error::invalid(
                    at,
                    "text dice have no such value",
                    "they can be counted with =, <> and #",
                ));
            }
            _ => Type::Number,
        };
        if kind != Type::Number {
            plan.view.value = PoolValue::Faces;
        }
        let range = self
            .reduced_range(&reducer, dice, &operands)
            .binary(Binary::Add, dice.rest);
        self.may_fail |= !range.is_safe();
        let summed = matches!(reducer, Reducer::Sum);
        let pc = self.reduce(reducer, span);
        if !pool.modifiers.is_empty() {
            self.guard(&Guarded {
                pool,
                span,
                position,
                die: die.as_ref(),
                first_dice,
                dice,
                first_step,
                plan: &plan,
                pc,
            })?;
        }
        self.sites.push(Site::Reduce(pc));
        self.close(&operands.opened, span);
        let reach = Reach::Pools {
            several: false,
            others,
            summed,
        };
        Ok((
            Info {
                kind,
                range,
                is_check: false,
                reach,
                dice,
            },
            shape(plan.view),
        ))
    }

    /// The sides of the one plain die that `expr` is, through brackets and definitions.
    fn plain_die(&mut self, expr: &'a Expr<'a>, outermost: bool) -> Compiled<Option<Sides<'a>>> {
        match expr.kind {
            Kind::Brackets(inner) => self.nested(expr.span, |this| this.plain_die(inner, false)),
            Kind::Label(inner, _) => self.plain_die(inner, false),
            Kind::Name(name, arguments) => match self.resolve(name)? {
                Meaning::Definition(definition, place)
                    if arguments.is_empty()
                        && definition.arguments.is_some_and(<[_]>::is_empty) =>
                {
                    self.nested(expr.span, |this| {
                        this.inside(definition, place, |this| {
                            this.plain_die(definition.body, false)
                        })
                    })
                }
                Meaning::Value(_) if outermost => {
                    let typed = self.quote(name.span);
                    let hint = format!(
                        "to multiply, write `*{typed}`; to roll it afresh each time, define it with `:=`"
                    );
                    Err(Error::invalid(
                        name.span,
                        format!("`{typed}` is a value, not a die"),
                        hint,
                    ))
                }
                _ => Ok(None),
            },
            Kind::Pool(&tree::Pool {
                source: Source::Dice { count, sides },
                modifiers: [],
            }) => {
                let computed = matches!(sides, Sides::Number(sides) if sides.written().is_none());
                Ok(
                    (!computed && count.is_none_or(|count| count.written() == Some(1)))
                        .then_some(sides),
                )
            }
            _ => Ok(None),
        }
    }

    fn pool_count(
        &mut self,
        operands: &mut Operands,
        count: Option<&'a Expr<'a>>,
    ) -> Compiled<(Operand, Dice)> {
        let operand = match count {
            Some(count) if count.written() == Some(0) && !self.dialect.rounds_dice() => {
                return Err(Error::invalid(
                    count.span,
                    "there are no dice to roll",
                    "roll at least one, as in `1d6`",
                ));
            }
            Some(count) => self.whole_operand(operands, count, Role::Count)?,
            None => Operand::int(1),
        };
        Ok((
            operand,
            Dice {
                count: operands.range(operand),
                written: operand.written().map(|count| count as usize),
                ..Dice::NONE
            },
        ))
    }

    fn first_dice(
        &mut self,
        operands: &mut Operands,
        pool: &tree::Pool<'a>,
        count: Option<&'a Expr<'a>>,
        sides: Sides<'a>,
        span: Span,
    ) -> Compiled<Opened> {
        let (count, mut dice) = self.pool_count(operands, count)?;
        let die = match sides {
            Sides::Number(sides) => {
                let role = if self.dialect.rounds_dice() {
                    Role::SidesOrNone
                } else {
                    Role::Sides
                };
                Die::Range {
                    first: 1,
                    sides: self.whole_operand(operands, sides, role)?,
                }
            }
            Sides::Fudge => Die::Range {
                first: -1,
                sides: Operand::int(3),
            },
            Sides::Listed(members, at) => self.listed(members, at)?,
        };
        dice.text = die.is_text();
        dice.values = operands
            .range(die.lowest())
            .hull(operands.range(die.highest()));
        if matches!(die, Die::Range { sides, .. } if operands.range(sides).low == 0) {
            (dice.count.low, dice.written) = (0, None);
        }
        let plan = self.plan(operands, pool.modifiers, Some(&die))?;
        let mut rolling = plan.steps.iter().filter_map(|(step, _)| {
            if let Step::Rolling(rolling) = step {
                Some(rolling)
            } else {
                None
            }
        });
        let computed = rolling.any(|rolling| {
            rolling.slots().next().is_some() || rolling.unique && count.slot().is_some()
        });
        self.may_fail |= computed;
        let first = self.code.steps.len() as u32;
        let unchecked = first..first + if computed { plan.steps.len() as u32 } else { 0 };
        self.code.pools.push(Pool {
            count,
            die: die.clone(),
            unchecked,
        });
        self.emit(Op::Roll(self.code.pools.len() as u32 - 1), span);
        Ok(Opened {
            plan,
            dice,
            die: Some(die),
            shape: Shape::Pool,
            others: false,
        })
    }

    fn listed(&mut self, members: &[Member<'a>], span: Span) -> Compiled<Die> {
        let (mut runs, mut texts, mut faces) = (Vec::new(), 0, 0_u64);
        for member in members {
            let (low, high) = match *member {
                Member::Is(crate::arith::Compare::Eq, face) => (face, face),
                Member::Between(low, high) => (low, high),
                Member::Is(_, bound) => {
                    return Err(Error::syntax(
                        bound.span,
                        "a face cannot be a comparison",
                        LISTED,
                    ));
                }
            };
            let run = match (low.kind, low.written().zip(high.written())) {
                (Kind::Text(text), _) if std::ptr::eq(low, high) => {
                    texts += 1;
                    let index = self.intern(text) as i64;
                    (index, index)
                }
                (_, Some((first, last))) if first <= last => (first, last),
                (_, Some(_)) => return Err(self.backward_range(low, high)),
                (_, None) => {
                    return Err(Error::invalid(
                        low.span.to(high.span),
                        "a face is a written whole number or a text",
                        LISTED,
                    ));
                }
            };
            faces = faces
                .saturating_add(run.1.abs_diff(run.0))
                .saturating_add(1);
            runs.push(run);
        }
        self.overhead += runs.len() as u64;
        self.code
            .limits
            .allow(Limit::Faces, faces)
            .map_err(|limit| self.fault(limit, span))?;
        match runs[..] {
            [(first, _)] if texts == 0 => Ok(Die::Range {
                first,
                sides: Operand::int(faces as i64),
            }),
            _ if texts == 0 || texts == runs.len() => {
                Ok(Die::Listed(Arc::new(FaceList::new(runs, texts > 0))))
            }
            _ => Err(Error::invalid(
                span,
                "a die cannot mix texts and numbers",
                "put the numbers in quotes too",
            )),
        }
    }

    /// Compiles an item of a group, and widens `dice` to hold it.
    fn item(&mut self, item: &'a Expr<'a>, dice: &mut Dice, is_first: bool) -> Compiled<()> {
        let info = self.value(item)?;
        let text = info.kind == Type::Text;
        if info.kind == Type::Either || !is_first && text != dice.text {
            return Err(Error::invalid(
                item.span,
                "a group cannot mix texts and numbers",
                "give it only numbers, or only texts",
            ));
        }
        (dice.text, dice.values) = (
            text,
            if is_first {
                info.range
            } else {
                dice.values.hull(info.range)
            },
        );
        Ok(())
    }

    fn group(
        &mut self,
        operands: &mut Operands,
        pool: &tree::Pool<'a>,
        items: &[&'a Expr<'a>],
        span: Span,
    ) -> Compiled<Opened> {
        self.code
            .limits
            .allow(Limit::Dice, items.len() as u64)
            .map_err(|limit| self.fault(limit, span))?;
        let plan = self.plan(operands, pool.modifiers, None)?;
        let mut dice = Dice {
            count: Range::ints(items.len() as i64, items.len() as i64),
            written: Some(items.len()),
            ..Dice::NONE
        };
        self.emit(Op::Group, span);
        for (index, item) in items.iter().enumerate() {
            self.nested(span, |this| this.item(item, &mut dice, index == 0))?;
            self.emit(Op::Item, item.span);
        }
        Ok(Opened {
            plan,
            dice,
            die: None,
            shape: Shape::Group,
            others: false,
        })
    }

    fn repeat(
        &mut self,
        operands: &mut Operands,
        pool: &tree::Pool<'a>,
        item: &'a Expr<'a>,
        count: &'a Expr<'a>,
        span: Span,
    ) -> Compiled<Opened> {
        let (count, mut dice) = self.pool_count(operands, Some(count))?;
        let mut plan = self.plan(operands, pool.modifiers, None)?;
        plan.view.brief = matches!(pool.source, Source::Repeat { brief: true, .. });
        match count {
            Operand::Fixed(count) => self.constant(count, span),
            Operand::Slot(slot) => drop(self.emit(Op::Load(Take::Value, slot), span)),
        }
        let start = self.emit(Op::Repeat(0), span);
        self.item(item, &mut dice, true)?;
        self.emit(Op::Next(self.pc() - start), span);
        self.land(start);
        Ok(Opened {
            plan,
            dice,
            die: None,
            shape: Shape::Group,
            others: false,
        })
    }

    /// A one-item group with no modifiers is its item; with no dice inside, a group of one.
    fn bare_group(&mut self, item: &'a Expr<'a>, span: Span) -> Compiled<(Info, Shape)> {
        let sites = self.sites.len();
        let info = self.term(item)?;
        if info.reach != Reach::NoDice || info.kind != Type::Number {
            return Ok((
                Info {
                    is_check: false,
                    ..info
                },
                Shape::Brackets,
            ));
        }
        self.sites.truncate(sites);
        let dice = self.group_of_one(info, span);
        let pc = self.reduce(Reducer::Sum, span);
        self.sites.push(Site::Reduce(pc));
        let reach = Reach::Pools {
            several: false,
            others: false,
            summed: true,
        };
        Ok((
            Info {
                reach,
                dice,
                ..Info::number(info.range)
            },
            Shape::Group(Default::default()),
        ))
    }

    /// Makes the value on top of the stack the one die of a group.
    fn group_of_one(&mut self, item: Info, span: Span) -> Dice {
        let opened = self.emit(Op::Let(0), span);
        self.emit(Op::Group, span);
        self.emit(Op::Load(Take::Value, self.height - 2), span);
        self.emit(Op::Item, span);
        self.close(&[opened], span);
        Dice {
            values: item.range,
            count: Range::ints(1, 1),
            written: Some(1),
            text: item.kind == Type::Text,
            ..Dice::NONE
        }
    }

    /// A one-item group with modifiers, which act on the dice inside.
    fn inner_dice(
        &mut self,
        operands: &mut Operands,
        pool: &tree::Pool<'a>,
        item: &'a Expr<'a>,
        span: Span,
    ) -> Compiled<Opened> {
        let plan = self.plan(operands, pool.modifiers, None)?;
        let sites = self.sites.len();
        let info = self.nested(span, |this| this.term(item))?;
        let counts = plan.view.value == PoolValue::Successes;
        let (mut dice, mut others) = (info.dice, false);
        match info.reach {
            Reach::NoDice if info.kind != Type::Either => {
                return Ok(Opened {
                    plan,
                    dice: self.group_of_one(info, span),
                    die: None,
                    shape: Shape::Group,
                    others,
                });
            }
            Reach::Pools {
                others: true,
                several: false,
                ..
            } if counts => {
                self.open_dice(sites, info.reach);
                self.emit(Op::Spread, span);
                dice = Dice {
                    values: dice.spread(),
                    rest: Range::ZERO,
                    ..dice
                };
                self.may_fail |= !dice.values.is_safe();
            }
            Reach::Pools { others: beside, .. } if !(beside && counts) => {
                self.open_dice(sites, info.reach);
                others = beside;
            }
            Reach::Formula if counts => self.open_dice(sites, info.reach),
            _ => {
                let hint = match counts {
                    true => {
                        "count a sum of pools, as in `{2d6+3d8}>=5`, or arithmetic on one, as in `{3d20+5}>21`; to compare the total, use round brackets"
                    }
                    false => {
                        "choose among a sum of pools, as in `{4d6+3d8+1}k4`, or among several items, as in `{2*1d6, 1d12}k1`"
                    }
                };
                return Err(Error::invalid(
                    item.span,
                    "the dice in this one-item group cannot be reached",
                    hint,
                ));
            }
        }
        Ok(Opened {
            plan,
            dice,
            die: None,
            shape: Shape::Inner,
            others,
        })
    }

    /// Emits a step, and gives what is known of the dice after it.
    fn step(
        &mut self,
        step: Step,
        mut dice: Dice,
        operands: &Operands,
        span: Span,
    ) -> Compiled<Dice> {
        match &step {
            Step::Rolling(rolling) => {
                if rolling.slots().next().is_none() {
                    let mut work = 0;
                    let checked = rolling.check_ends(&Written, &mut work);
                    let checked = checked.and_then(|()| {
                        rolling.check_unique(dice.written.unwrap_or(0) as u64, &Written, &mut work)
                    });
                    self.overhead += work / 256;
                    checked.map_err(|fault| self.fault(fault, span))?;
                }
                self.may_fail |= rolling.unique;
                let faces = operands
                    .range(rolling.die.lowest())
                    .hull(operands.range(rolling.die.highest()));
                dice.values = dice.values.hull(faces);
                if let Some(explosion) = &rolling.explosion {
                    let extra = faces.binary(
                        Binary::Sub,
                        Range::ints(explosion.penetrate.into(), explosion.penetrate.into()),
                    );
                    let rolls = explosion.limit.map_or(Range::NATURAL, |limit| {
                        operands.range(limit).hull(Range::ZERO)
                    });
                    if explosion.compound {
                        dice.values = dice
                            .values
                            .binary(Binary::Add, extra.binary(Binary::Mul, rolls));
                    } else {
                        dice.values = dice.values.hull(extra);
                        dice.count = dice
                            .count
                            .binary(Binary::Add, dice.count.binary(Binary::Mul, rolls));
                    }
                }
            }
            Step::Rank(rank, n) => {
                dice.count = kept(*rank, operands.range(*n), dice.count);
                dice.written = dice
                    .written
                    .zip(n.written())
                    .map(|(left, n)| rank.window(n, left).len());
            }
            Step::Filter { .. } => dice.count.low = 0,
            Step::Change(Change::With(op, n)) => {
                dice.values = dice.values.binary(*op, operands.range(*n))
            }
            Step::Change(Change::Map(rules)) => {
                dice.values = rules
                    .iter()
                    .fold(dice.values, |all, (_, to)| all.hull(operands.range(*to)))
            }
            Step::Mark(_) => {}
        }
        self.may_fail |= !dice.values.is_safe();
        self.code.steps.push(step);
        self.emit(Op::Step(self.code.steps.len() as u32 - 1), span);
        self.check_size(span).map(|()| dice)
    }

    pub fn reduced_range(&mut self, reducer: &Reducer, dice: Dice, operands: &Operands) -> Range {
        let how_many = Range {
            low: dice.count.low.min(1),
            ..dice.count
        };
        let one = if dice.count.low == 0 {
            dice.values.hull(Range::ZERO)
        } else {
            dice.values
        };
        let range = match reducer {
            Reducer::Sum => dice.values.binary(Binary::Mul, dice.count),
            Reducer::Ranked(rank, n) => dice
                .values
                .binary(Binary::Mul, kept(*rank, operands.range(*n), dice.count)),
            Reducer::Count(scoring) => {
                Range::ints(scoring.bounds().0, scoring.bounds().1).binary(Binary::Mul, dice.count)
            }
            // A floating sum is rounded, and can carry the mean past a bound.
            Reducer::Mean { floor } if !one.whole => Range {
                whole: *floor,
                ..one.binary(Binary::Add, Range::ints(-1, 1))
            },
            Reducer::Mean { floor } => Range {
                whole: *floor,
                ..one
            },
            Reducer::Size => dice.count,
            Reducer::Sets(..) => dice.count.hull(Range::ZERO),
            Reducer::Function(function) => match function.signature().gives {
                Gives::Face => one,
                Gives::HowMany => how_many,
            },
            Reducer::Join => Range::ZERO,
        };
        self.may_fail |= !range.is_safe() || !dice.values.binary(Binary::Mul, dice.count).is_safe();
        range
    }
}

const LISTED: &str = "list faces as in `d{1,1,2,5}`, `d{-2..2}` or `d{\"hit\",\"miss\"}`";

/// The bounds on how many dice a keep or drop leaves.
fn kept(rank: Rank, n: Range, dice: Range) -> Range {
    match rank {
        Rank::Nth => Range::ints(i64::from(n.low >= 1 && n.high <= dice.low), 1),
        _ if rank.is_drop() => dice.binary(Binary::Sub, n).binary(Binary::Max, Range::ZERO),
        _ => dice.binary(Binary::Min, n),
    }
}
