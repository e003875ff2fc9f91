//! Count or total? Formulas that people get wrong, where a wrong number would be worse than a message.

use super::emit::{Compiled, Emitter};
use super::expr::Position;
use super::info::Dice;
use super::plan::Plan;
use crate::arith::Binary;
use crate::dice::{Change, Die, Interval, Member, Operand, Step, Written, is_foregone};
use crate::error::{Error, LONGEST_QUOTE, Span, Warning};
use crate::program::Range;
use crate::program::note::{Watch, misleading_count};
use crate::syntax::tree::{self, Action, Source};

/// A pool whose code has been emitted.
pub(super) struct Guarded<'g, 'a> {
    pub pool: &'g tree::Pool<'a>,
    pub span: Span,
    pub position: Position,
    pub die: Option<&'g Die>,
    pub first_dice: Dice,
    /// The dice that its steps leave.
    pub dice: Dice,
    pub first_step: usize,
    pub plan: &'g Plan,
    /// Its `Reduce`.
    pub pc: u32,
}

/// The values of a die are followed only while they are this few stretches.
const MOST_STRETCHES: usize = 256;

impl<'a> Emitter<'a, '_> {
    pub fn guard(&mut self, pool: &Guarded<'_, 'a>) -> Compiled<()> {
        let values = self.guard_drops(pool)?;
        let Some(&(_, first)) = pool.plan.comparisons.first().filter(|_| !pool.dice.text) else {
            return Ok(());
        };
        self.guard_bare_rank(pool)?;
        let one_item = matches!(pool.pool.source, Source::Group([_]));
        if pool.position != Position::Free && pool.dice.is_single() && !one_item {
            let message = "this counts one die, and the count is used in arithmetic";
            return self.refuse(self.both_readings(pool, first, message, false));
        }
        if let Some(values) = values {
            self.guard_foregone(pool, &values)?;
        }
        if pool.position == Position::Right && !one_item {
            let message = "this counts dice of the last pool alone; it does not compare the total";
            let doubt = self.both_readings(pool, first, message, false);
            self.code.warnings.push(Warning::tolerated(doubt));
        }
        Ok(())
    }

    /// An error, or a warning in a dialect that lets it pass.
    fn refuse(&mut self, error: Error) -> Compiled<()> {
        if !self.dialect.is_tolerant() {
            return Err(error);
        }
        self.code.warnings.push(Warning::tolerated(error));
        Ok(())
    }

    /// Refuses written numbers that drop every die, and gives the values that a die can have at the end.
    fn guard_drops(&mut self, pool: &Guarded<'_, 'a>) -> Compiled<Option<Vec<Interval>>> {
        let steps = &self.code.steps[pool.first_step..];
        let wanted = !pool.plan.comparisons.is_empty()
            || steps.iter().any(|step| matches!(step, Step::Filter { .. }));
        let faces = pool
            .die
            .filter(|die| wanted && die.computed_sides().is_none())
            .map(|die| die.faces(&Written));
        let mut values: Option<Vec<Interval>> = faces
            .filter(|faces| faces.sides() > 0)
            .map(|faces| faces.distinct().collect());
        let (mut left, mut emptied) = (pool.first_dice.written.filter(|&count| count > 0), None);
        for (index, step) in steps.iter().enumerate() {
            values = values
                .filter(|values| values.len() <= MOST_STRETCHES)
                .and_then(|values| widened(values, step));
            let drops_all = match (step, &values) {
                (Step::Rank(rank, n), _) => {
                    left =
                        left.map(|left| n.written().map_or(left, |n| rank.window(n, left).len()));
                    left == Some(0)
                }
                (Step::Filter { test, keep }, Some(values))
                    if test.operands().all(|operand| operand.slot().is_none()) =>
                {
                    is_foregone(test.members(), values, &Written) == Some(!keep)
                }
                _ => false,
            };
            if drops_all {
                emptied = Some(self.code.spans[pool.pc as usize - steps.len() + index]);
                break;
            }
        }
        if let Some(span) = emptied {
            let mut error = Error::invalid(span, "this drops every die", "leave at least one die");
            let modifier = self.quote(span);
            let sides = modifier.strip_prefix(['d', 'D']).unwrap_or("");
            if sides.trim().parse::<u64>().is_ok() {
                let (before, after) = self.around(pool, span);
                let added = format!("{}+{modifier}{after}", before.trim_end());
                let purpose = "to add a die; otherwise drop fewer dice than are rolled";
                error = error.offering(pool.span, added, purpose);
            }
            self.refuse(error)?;
        }
        Ok(values)
    }

    /// In `4d6d<3` the comparison looks like the drop's own test.
    fn guard_bare_rank(&mut self, pool: &Guarded<'_, 'a>) -> Compiled<()> {
        let pair = pool.pool.modifiers.windows(2).find(|pair| {
            matches!(
                (pair[0].action, pair[1].action),
                (Action::Rank(_, None), Action::Comparison(_))
            )
        });
        let Some(&[rank, comparison]) = pair.filter(|_| !pool.dice.is_single()) else {
            return Ok(());
        };
        let both = rank.span.to(comparison.span);
        let (letters, test) = (self.quote(rank.span), self.quote(comparison.span));
        let (before, after) = self.around(pool, both);
        let verb = if letters.starts_with(['k', 'K']) {
            "k"
        } else {
            "d"
        };
        let by_value = format!("{before}{verb}{{{test}}}{after}");
        let by_rank = format!("{before}{letters}1{test}{after}");
        let message = "it is unclear whether this test chooses dice or counts them";
        let hint = "put the test in braces to choose dice by value, or say how many to choose";
        let error = Error::invalid(both, message, hint)
            .offering(pool.span, by_value, "to choose dice by value")
            .offering(pool.span, by_rank, "to choose by rank and then count");
        self.refuse(error)
    }

    fn guard_foregone(&mut self, pool: &Guarded<'_, 'a>, values: &[Interval]) -> Compiled<()> {
        let tests = pool
            .pool
            .modifiers
            .iter()
            .filter(|modifier| modifier.action.scores());
        let may_agree = tests.count() == 1 && pool.position == Position::Free;
        if may_agree && pool.dice.is_single() {
            return Ok(());
        }
        let totals = may_agree.then(|| {
            pool.dice
                .values
                .binary(Binary::Mul, pool.dice.count)
                .interval()
        });
        for &(member, span) in &pool.plan.comparisons {
            if member.operands().any(|operand| operand.slot().is_some()) {
                let message = "every die or no die can meet this test: it counts dice, and does not compare the total";
                let warning = Warning::tolerated(self.both_readings(pool, span, message, true));
                self.overhead += values.len() as u64 + 8;
                self.code.watches.push(Watch {
                    pc: pool.pc,
                    member,
                    values: values.to_vec(),
                    totals,
                    warning,
                });
            } else if let Some(every) = misleading_count(member, values, totals, &Written) {
                let message = format!(
                    "{} die can meet this test: it counts dice, and does not compare the total",
                    if every { "every" } else { "no" }
                );
                return self.refuse(self.both_readings(pool, span, &message, true));
            }
        }
        Ok(())
    }

    pub fn quote(&self, span: Span) -> &str {
        Some(self.code.typed(span))
            .filter(|typed| typed.len() <= LONGEST_QUOTE)
            .unwrap_or("…")
    }

    /// The text of a pool before and after one of its parts.
    fn around(&self, pool: &Guarded<'_, 'a>, part: Span) -> (&str, &str) {
        let before = Span {
            end: part.start,
            ..pool.span
        };
        let after = Span {
            start: part.end,
            ..pool.span
        };
        (self.quote(before), self.quote(after))
    }

    /// An error that offers both readings of the comparison at `test`. `is_foregone` is for a count
    /// that brackets would not save.
    fn both_readings(
        &self,
        pool: &Guarded<'_, 'a>,
        test: Span,
        message: &str,
        is_foregone: bool,
    ) -> Error {
        let (before, after) = self.around(pool, test);
        let bare = format!("{}{after}", before.trim_end());
        let typed = self.quote(test);
        let operand = typed.trim_start_matches(|sign| "<>=≥≤≠＜＞＝".contains(sign));
        let sign = Some(&typed[..typed.len() - operand.len()])
            .filter(|sign| !sign.is_empty())
            .unwrap_or("=");
        let operand = operand.trim_start();
        let modifiers = pool.pool.modifiers;
        let has_more_tests = modifiers
            .iter()
            .any(|other| other.span != test && other.action.scores());
        let is_shifted = modifiers
            .iter()
            .any(|other| matches!(other.action, Action::Change(Binary::Add | Binary::Sub, _)));

        let hint =
            "a comparison that touches dice counts them; one after brackets compares the total";
        let mut error = Error::invalid(test, message, hint);
        if !has_more_tests {
            // Sidekick reads a comparison as a count even after a space.
            let total = if self.dialect.counts_after_space() {
                format!("({bare}) {sign} {operand}")
            } else {
                format!("{bare} {sign} {operand}")
            };
            error = error.offering(pool.span, total, "to compare the total");
        }
        let count = if !is_foregone {
            format!("({})", self.quote(pool.span))
        } else if is_shifted && !self.dialect.counts_after_space() {
            // Only a comparison makes Roll20 add to each die; a one-item group does it anywhere.
            format!("{{{before}}}#{{{sign}{operand}}}{after}")
        } else if is_shifted || has_more_tests {
            format!("{before}#{{{sign}{operand}}}{after}")
        } else {
            format!("count({bare}, {sign}{operand})")
        };
        error.offering(pool.span, count, "to count dice")
    }
}

/// The values that a die can have after `step`, unless a computed operand decides them.
fn widened(values: Vec<Interval>, step: &Step) -> Option<Vec<Interval>> {
    let range = |(low, high): Interval| Range::ints(low, high);
    let written = |operand: &Operand| operand.written().map(|n| Range::ints(n, n));
    match step {
        Step::Rolling(rolling) => {
            let faces = rolling.die.faces(&Written);
            let less = rolling
                .explosion
                .as_ref()
                .map_or(0, |explosion| explosion.penetrate.into());
            let extra = |face: Interval| range(face).binary(Binary::Sub, Range::ints(less, less));
            let mut values: Vec<Interval> = values.into_iter().chain(faces.distinct()).collect();
            match &rolling.explosion {
                Some(explosion) if explosion.compound => {
                    let rolls = explosion
                        .limit
                        .as_ref()
                        .and_then(written)
                        .map_or(Range::NATURAL, |limit| limit.hull(Range::ZERO));
                    let first = values.into_iter().map(range).reduce(Range::hull)?;
                    return Some(vec![
                        first
                            .binary(
                                Binary::Add,
                                extra(faces.bounds()).binary(Binary::Mul, rolls),
                            )
                            .interval(),
                    ]);
                }
                Some(_) => values.extend(faces.distinct().map(|face| extra(face).interval())),
                None => {}
            }
            values.sort_unstable();
            values.dedup();
            Some(values)
        }
        Step::Change(Change::With(op, n)) => {
            let n = written(n)?;
            Some(
                values
                    .into_iter()
                    .map(|stretch| range(stretch).binary(*op, n).interval())
                    .collect(),
            )
        }
        Step::Change(Change::Map(rules)) => {
            let (mut unmatched, mut mapped) = (values, Vec::new());
            for (test, to) in rules.iter().take(MOST_STRETCHES) {
                let (member, to): (Member, i64) = (test.members()[0], to.written()?);
                member
                    .operands()
                    .try_for_each(|operand| operand.written().map(drop))?;
                mapped.extend(
                    (is_foregone(&[member], &unmatched, &Written) != Some(false)
                        && !unmatched.is_empty())
                    .then_some((to, to)),
                );
                for (low, high) in member
                    .intervals(&Written)
                    .into_iter()
                    .filter(|(low, high)| low <= high)
                {
                    let outside = |&(first, last): &Interval| {
                        [
                            low.checked_sub(1).map(|below| (first, last.min(below))),
                            high.checked_add(1).map(|above| (first.max(above), last)),
                        ]
                    };
                    unmatched = unmatched
                        .iter()
                        .flat_map(outside)
                        .flatten()
                        .filter(|(first, last)| first <= last)
                        .collect();
                }
            }
            (rules.len() <= MOST_STRETCHES).then(|| [unmatched, mapped].concat())
        }
        Step::Rank(..) | Step::Filter { .. } | Step::Mark(_) => Some(values),
    }
}
