//! From a pool's modifiers, as written, to ordered steps and one reducer.

use smallvec::SmallVec;

use super::emit::{Compiled, Emitter};
use super::info::Type;
use super::names::Meaning;
use crate::arith::{Binary, Compare, Scalar, Unary};
use crate::dice::{
    Badge, Change, Die, Explosion, Mark, Member, Operand, Rank, Reducer, Role, Rolling, Scoring,
    Step, Test,
};
use crate::error::{Error, Span};
use crate::program::note::{Lead, PoolValue, PoolView};
use crate::program::{Op, Range};
use crate::syntax::Dialect;
use crate::syntax::tree::{self, Action, Expr, Kind, Modifier, Total};

/// The computed operands of one pool.
#[derive(Default)]
pub(super) struct Operands {
    /// The `Let` of each slot made for them.
    pub opened: SmallVec<[u32; 4]>,
    ranges: SmallVec<[(u32, Range); 1]>,
    /// Whether a pool is on top of the stack, and must become a slot before anything is put above it.
    above_pool: bool,
    /// The first test that needs text dice, and the first that needs numbers.
    text: Option<Span>,
    number: Option<Span>,
    /// The first test of order.
    order: Option<Span>,
}

impl Operands {
    pub fn above_pool() -> Self {
        Self {
            above_pool: true,
            ..Self::default()
        }
    }

    pub fn range(&self, operand: Operand) -> Range {
        match operand {
            Operand::Fixed(value) => Range::of(value),
            Operand::Slot(slot) => self
                .ranges
                .iter()
                .rev()
                .take(64)
                .find(|known| known.0 == slot)
                .map_or(Range::ANY, |known| known.1),
        }
    }
}

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<(Step, Span)>,
    pub reducer: Option<(Reducer, Span)>,
    pub view: PoolView,
    /// Each comparison that counts.
    pub comparisons: SmallVec<[(Member, Span); 1]>,
}

impl<'a> Emitter<'a, '_> {
    /// Compiles an operand into a slot, unless it is written or is in one already.
    fn operand(
        &mut self,
        operands: &mut Operands,
        expr: &'a Expr<'a>,
        role: Option<Role>,
    ) -> Compiled<(Operand, Type)> {
        let limits = &self.compiler.limits;
        let fits =
            |range: Range| role.is_none_or(|role| range == range.within(role.bounds(limits)));
        let mut bare = expr;
        while let Kind::Brackets(inner) = bare.kind {
            bare = inner;
        }
        match (expr.kind, bare.kind, role) {
            (Kind::Number(value), _, None) => return Ok((Operand::Fixed(value), Type::Number)),
            (Kind::Number(value), _, Some(role)) => {
                let whole = role
                    .admit(value, limits)
                    .map_err(|fault| self.fault(fault, expr.span))?;
                return Ok((Operand::int(whole), Type::Number));
            }
            (Kind::Text(text), _, None) => {
                return Ok((Operand::Fixed(Scalar::text(self.intern(text))), Type::Text));
            }
            (_, Kind::Name(name, []), _) => {
                if let Meaning::Value(binding) = self.resolve(name)?
                    && let info = self.names.bindings[binding].info
                    && info.kind != Type::NamedFaces
                    && (role.is_none() || info.kind == Type::Number && fits(info.range))
                {
                    let slot = self.use_slot(binding);
                    operands.ranges.push((slot, info.range));
                    return Ok((Operand::Slot(slot), info.kind));
                }
            }
            _ => {}
        }
        if std::mem::take(&mut operands.above_pool) {
            operands.opened.push(self.emit(Op::Let(0), expr.span));
        }
        let sites = self.sites.len();
        let mut info = self.value(expr)?;
        self.sites.truncate(sites);
        self.last_note().lead = Lead::Setting;
        if let Some(role) = role {
            self.need_number(&info, expr.span)?;
            if self.dialect.rounds_dice() && role != Role::Amount && !info.range.whole {
                self.emit(Op::Unary(Unary::Round), expr.span);
            }
            if !fits(info.range) {
                self.emit(Op::Whole(role), expr.span);
                (self.may_fail, info.range) = (true, info.range.within(role.bounds(limits)));
            }
        }
        operands.opened.push(self.emit(Op::Let(0), expr.span));
        operands.ranges.push((self.height - 1, info.range));
        Ok((Operand::Slot(self.height - 1), info.kind))
    }

    pub fn whole_operand(
        &mut self,
        operands: &mut Operands,
        expr: &'a Expr<'a>,
        role: Role,
    ) -> Compiled<Operand> {
        Ok(self.operand(operands, expr, Some(role))?.0)
    }

    fn amount(
        &mut self,
        operands: &mut Operands,
        expr: Option<&'a Expr<'a>>,
        default: i64,
    ) -> Compiled<Operand> {
        expr.map_or(Ok(Operand::int(default)), |expr| {
            self.whole_operand(operands, expr, Role::Amount)
        })
    }

    fn test_operand(
        &mut self,
        operands: &mut Operands,
        expr: &'a Expr<'a>,
        is_order: bool,
    ) -> Compiled<Operand> {
        let (operand, kind) = self.operand(operands, expr, None)?;
        if is_order && kind != Type::Number {
            return Err(Error::invalid(
                expr.span,
                "a text has no order",
                "test a text with = or <>",
            ));
        }
        let seen = match kind {
            _ if is_order => &mut operands.order,
            Type::Number => &mut operands.number,
            Type::Either => return Ok(operand),
            _ => &mut operands.text,
        };
        seen.get_or_insert(expr.span);
        Ok(operand)
    }

    fn member(&mut self, operands: &mut Operands, member: tree::Member<'a>) -> Compiled<Member> {
        self.overhead += 1;
        Ok(match member {
            tree::Member::Is(relation, expr) => Member::Is(
                relation,
                self.test_operand(operands, expr, !relation.is_equality())?,
            ),
            tree::Member::Between(low, high) => {
                if low
                    .written()
                    .zip(high.written())
                    .is_some_and(|(low, high)| low > high)
                {
                    return Err(self.backward_range(low, high));
                }
                Member::Between(
                    self.test_operand(operands, low, true)?,
                    self.test_operand(operands, high, true)?,
                )
            }
        })
    }

    pub fn backward_range(&self, low: &Expr<'a>, high: &Expr<'a>) -> Error {
        let hint = format!(
            "write the low end first: {}..{}",
            self.quote(high.span),
            self.quote(low.span)
        );
        Error::invalid(low.span.to(high.span), "this range is empty", hint)
    }

    pub fn test(
        &mut self,
        operands: &mut Operands,
        members: &[tree::Member<'a>],
    ) -> Compiled<Test> {
        let mut test = Test::default();
        for &member in members {
            test.push(self.member(operands, member)?);
        }
        test.sort();
        Ok(test)
    }

    /// Refuses tests that no die of this type could meet.
    pub fn check_texts(&self, operands: &Operands, text_dice: bool) -> Compiled<()> {
        let misfit = if text_dice {
            operands.order.or(operands.number)
        } else {
            operands.text
        };
        match misfit.filter(|_| !self.checking) {
            Some(span) if text_dice => Err(Error::invalid(
                span,
                "these dice show texts",
                "test them with = or <> and a text",
            )),
            Some(span) => Err(Error::invalid(
                span,
                "these dice show numbers, not texts",
                "test them with a number",
            )),
            None => Ok(()),
        }
    }

    /// Compiles the modifiers' operands in written order. `die` is `None` for a group.
    pub fn plan(
        &mut self,
        operands: &mut Operands,
        modifiers: &[Modifier<'a>],
        die: Option<&Die>,
    ) -> Compiled<Plan> {
        let (mut plan, mut scoring, mut scored) =
            (Plan::default(), Scoring::default(), None::<Span>);
        for &Modifier { span, action } in modifiers {
            self.overhead += 1;
            let mut test = |this: &mut Self,
                            test: Option<tree::Test<'a>>,
                            face: fn(&Die) -> Operand| match (test, die)
            {
                (Some(test), _) => this.test(operands, test),
                (None, Some(die)) if !die.is_text() => Ok(Test::is(Compare::Eq, face(die))),
                (None, _) => Err(Error::invalid(
                    span,
                    "there is no highest or lowest face here",
                    "give the modifier a test",
                )),
            };
            let rolling = || {
                let hint = "put it on the dice inside, as in `{1d6!, 1d8!}`";
                die.map(|die| Rolling::new(die.clone())).ok_or_else(|| {
                    Error::invalid(span, "a group cannot be rerolled or exploded", hint)
                })
            };
            let step = match action {
                Action::Reroll {
                    once,
                    test: written,
                } => {
                    let mut rolling = rolling()?;
                    *if once {
                        &mut rolling.once
                    } else {
                        &mut rolling.reroll
                    } = test(self, written, Die::lowest)?;
                    Step::Rolling(Box::new(rolling))
                }
                Action::Unique => Step::Rolling(Box::new(Rolling {
                    unique: true,
                    ..rolling()?
                })),
                Action::Explode {
                    compound,
                    penetrate,
                    test: written,
                    limit,
                } => {
                    let (rolling, test) = (rolling()?, test(self, written, Die::highest)?);
                    let limit = limit
                        .map(|limit| self.whole_operand(operands, limit, Role::Amount))
                        .transpose()?;
                    Step::Rolling(Box::new(Rolling {
                        explosion: Some(Explosion {
                            test,
                            compound,
                            penetrate,
                            limit,
                        }),
                        ..rolling
                    }))
                }
                Action::Rank(rank, n) => Step::Rank(rank, self.amount(operands, n, 1)?),
                Action::Filter { keep, test } => Step::Filter {
                    test: self.test(operands, test)?,
                    keep,
                },
                Action::Change(op, n) => {
                    Step::Change(Change::With(op, self.amount(operands, Some(n), 0)?))
                }
                Action::Map(rules) => {
                    let rules = rules.iter().map(|&(member, to)| {
                        Ok((
                            self.test(operands, &[member])?,
                            self.test_operand(operands, to, true)?,
                        ))
                    });
                    Step::Change(Change::Map(rules.collect::<Compiled<_>>()?))
                }
                Action::Badge(badge @ Badge::Paint(_), None) => {
                    Step::Mark(Mark::Dice(badge, Test::any()))
                }
                Action::Badge(badge, written) => Step::Mark(Mark::Dice(
                    badge,
                    test(
                        self,
                        written,
                        if badge == Badge::Fumble {
                            Die::lowest
                        } else {
                            Die::highest
                        },
                    )?,
                )),
                Action::Sets { counts, n, test } => {
                    let n = self.amount(operands, n, 2)?;
                    let test =
                        test.map_or_else(|| Ok(Test::any()), |test| self.test(operands, test))?;
                    if counts {
                        plan.set_reducer(Reducer::Sets(n, Box::new(test)), PoolValue::Sets, span)?;
                        continue;
                    }
                    Step::Mark(Mark::Sets(n, test))
                }
                Action::Double(written) | Action::Failure(written) => {
                    let double = matches!(action, Action::Double(_));
                    let found = test(
                        self,
                        written,
                        if double { Die::highest } else { Die::lowest },
                    )?;
                    if double {
                        &mut scoring.double
                    } else {
                        &mut scoring.failure
                    }
                    .extend(found);
                    scored.get_or_insert(span);
                    continue;
                }
                Action::Comparison(member) => {
                    scoring.success.push(self.test(operands, &[member])?);
                    plan.comparisons
                        .extend(scoring.success.last().map(|test| (test.members()[0], span)));
                    continue;
                }
                Action::Success(test) => {
                    scoring.success.push(self.test(operands, test)?);
                    continue;
                }
                Action::Total(total) => {
                    let (reducer, value) = match total {
                        Total::Max => (
                            Reducer::Ranked(Rank::KeepHighest, Operand::int(1)),
                            PoolValue::Max,
                        ),
                        Total::Min => (
                            Reducer::Ranked(Rank::KeepLowest, Operand::int(1)),
                            PoolValue::Min,
                        ),
                        Total::Avg => (
                            Reducer::Mean {
                                floor: self.dialect == Dialect::Gurgle,
                            },
                            PoolValue::Avg,
                        ),
                        Total::Sum => (Reducer::Sum, PoolValue::Sum),
                    };
                    plan.set_reducer(reducer, value, span)?;
                    continue;
                }
                Action::Sort { descending } => {
                    plan.view.sort = Some(descending);
                    continue;
                }
            };
            plan.steps.push((step, span));
        }
        match (
            modifiers.iter().find(|modifier| modifier.action.counts()),
            scored,
        ) {
            (Some(count), _) => plan.set_reducer(
                Reducer::Count(Box::new(scoring)),
                PoolValue::Successes,
                count.span,
            )?,
            (None, Some(span)) => {
                return Err(Error::invalid(
                    span,
                    "`t` and `f` need a count in the same pool",
                    "add a comparison, as in `6d10>=6f1t10`",
                ));
            }
            (None, None) => {}
        }
        if plan.steps.len() > 1 {
            plan.order(self.dialect);
            plan.merge()?;
        }
        Ok(plan)
    }
}

impl Plan {
    fn set_reducer(&mut self, reducer: Reducer, value: PoolValue, span: Span) -> Compiled<()> {
        self.view.value = value;
        match self.reducer.replace((reducer, span)) {
            Some(_) => Err(Error::invalid(
                span,
                "this pool already has a value",
                "use only one of a count, mt, max, min, avg and sum",
            )),
            None => Ok(()),
        }
    }

    fn order(&mut self, dialect: Dialect) {
        if dialect == Dialect::Roll20 {
            self.steps.sort_by_key(|(step, _)| match step {
                Step::Rolling(_) => 0,
                Step::Change(_) => 1,
                Step::Rank(..) | Step::Filter { .. } => 2,
                Step::Mark(_) => 3,
            });
        }
        let shift = self.steps.iter().position(|(step, _)| {
            matches!(
                step,
                Step::Change(Change::With(Binary::Add | Binary::Sub, _))
            )
        });
        let last_rolling = self
            .steps
            .iter()
            .rposition(|(step, _)| matches!(step, Step::Rolling(_)));
        if let Some((shift, last_rolling)) = shift
            .zip(last_rolling)
            .filter(|(shift, rolling)| shift < rolling)
        {
            self.steps[shift..=last_rolling].rotate_left(1);
        }
    }

    /// Makes neighbouring rerolls and explosions one step. A mark does not part them: it waits for the step's end.
    fn merge(&mut self) -> Compiled<()> {
        let (mut merged, mut marks) = (Vec::<(Step, Span)>::new(), Vec::new());
        for (step, span) in self.steps.drain(..) {
            match (step, merged.last_mut()) {
                (mark @ Step::Mark(_), _) => marks.push((mark, span)),
                (Step::Rolling(next), Some((Step::Rolling(rolling), whole))) => {
                    *whole = whole.to(span);
                    let clash = if rolling.explosion.is_some() && next.explosion.is_some() {
                        Some((
                            "dice can explode only once in a step",
                            "give one explosion a set, as in `3d6!{1,6}`",
                        ))
                    } else {
                        rolling.absorb(*next);
                        (rolling.unique && rolling.explosion.is_some())
                            .then_some(("unique dice cannot explode", "remove the `u` or the `!`"))
                    };
                    clash.map_or(Ok(()), |(message, hint)| {
                        Err(Error::invalid(span, message, hint))
                    })?;
                }
                (rolling @ Step::Rolling(_), _) => merged.push((rolling, span)),
                (step, _) => merged.extend(marks.drain(..).chain([(step, span)])),
            }
        }
        merged.append(&mut marks);
        for (step, _) in &mut merged {
            if let Step::Rolling(rolling) = step {
                rolling.reroll.sort();
            }
        }
        self.steps = merged;
        Ok(())
    }
}
