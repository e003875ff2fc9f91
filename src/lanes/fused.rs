//! Pools that are reduced as their dice are cut from words, with no row for each die.

use super::batch::{Batch, Ran};
use super::column::{Column, Lane};
use super::deal::word_sides;
use super::roll::{ANY_EXTRA, EXTRA, Order};
use super::rows::Rows;
use super::values::{Values, Whole, fitting};
use crate::arith::{Binary, Scalar};
use crate::dice::{Die, Explosion, Faces, Interval, Reducer, Step};
use crate::program::{Leave, Op, Range};
use crate::rng::Batching;
use crate::vm::Draw;

/// A die of consecutive numbers that is cut from 16-bit words.
#[derive(Clone, Copy)]
pub(super) struct WordDie {
    first: i64,
    sides: u32,
}

impl WordDie {
    /// The mask of the indices whose faces are in an interval.
    fn within<T: Lane>(self, (low, high): Interval) -> impl Fn(T) -> T + Copy {
        T::within((
            low.saturating_sub(self.first),
            high.saturating_sub(self.first),
        ))
    }

    fn faces(self) -> Range {
        Range::ints(self.first, self.first + i64::from(self.sides - 1))
    }
}

fn times(each: Range, least: u64, most: u64) -> Range {
    each.binary(Binary::Mul, Range::ints(least as i64, most as i64))
}

impl<'s, T: Lane> Batch<'s, T> {
    pub fn word_die(&self, die: &Die) -> Option<WordDie> {
        let faces @ Faces::Range { first, .. } = self.same_faces(die)? else {
            return None;
        };
        Some(WordDie {
            first,
            sides: word_sides(faces).filter(|&sides| sides > 0)?,
        })
    }

    /// Folds the indices of `count` dice into two columns, and tells in how many lanes the second is not zero.
    #[inline]
    fn fold<const PAIR: bool>(
        &mut self,
        die: WordDie,
        mut count: u64,
        columns: &mut [Column<'s, T>; 2],
        add: impl Fn(T, T, T) -> (T, T) + Copy,
    ) -> usize {
        let mut set = 0;
        while count > 0 {
            let (taken, now) = self.dealer.fold::<T, PAIR>(
                (self.shelf, self.streams),
                (die.sides, count),
                columns,
                add,
            );
            (count, set) = (count - taken, now);
        }
        set
    }

    /// Folds in extra rolls until the second column is zero, and gives the most that a lane can have had.
    /// `owing` lanes are not zero now, and `add` leaves the others as they are.
    #[inline]
    fn pay(
        &mut self,
        die: WordDie,
        mut owing: usize,
        columns: &mut [Column<'s, T>; 2],
        add: impl Fn(T, T, T) -> (T, T) + Copy,
    ) -> Ran<u64> {
        /// So few lanes are quicker one by one than a pass over all.
        const FEW: usize = 12;
        let mut rolls = 0;
        while owing > 0 {
            let taken;
            (taken, owing) = if owing > FEW {
                self.dealer.fold::<T, true>(
                    (self.shelf, self.streams),
                    (die.sides, EXTRA),
                    columns,
                    add,
                )
            } else {
                self.pay_by_lane(die, columns, add)
            };
            rolls += taken;
            self.charge(taken, 2 * taken)?;
        }
        Ok(rolls)
    }

    /// Gives the most rolls that a lane had, which is few enough to check the limits after, and how many still owe.
    fn pay_by_lane(
        &mut self,
        die: WordDie,
        [sums, owed]: &mut [Column<'s, T>; 2],
        add: impl Fn(T, T, T) -> (T, T),
    ) -> (u64, usize) {
        let (batching, mut most, mut owing) = (Batching::new(die.sides.into()), 0, 0);
        let (words, sums, owed) = (owed.set_lanes(), sums.lanes_mut(), owed.lanes_mut());
        for (word, mut bits) in words.into_iter().enumerate() {
            while bits != 0 {
                let (lane, mut rolls) = (64 * word + bits.trailing_zeros() as usize, 0);
                bits &= bits - 1;
                while owed[lane].is_set() && rolls < 64 {
                    (sums[lane], owed[lane]) = add(
                        sums[lane],
                        owed[lane],
                        T::of(self.dealer.one(self.streams, batching, lane) as i64),
                    );
                    rolls += 1;
                }
                (most, owing) = (most.max(rolls), owing + usize::from(owed[lane].is_set()));
            }
        }
        self.shelf.count_passes(4);
        (most, owing)
    }

    /// The value of the pool whose `Roll` is at `pc`, if it has a fused form. `pc` is then that of its `Reduce`.
    pub fn fused(&mut self, die: &Die, count: u64) -> Option<Ran<Values<'s, T>>> {
        let (code, die) = (self.code, self.word_die(die).filter(|_| count > 0)?);
        let (step, reducer) = match code.ops[self.pc + 1..] {
            [Op::Reduce(Leave::Value, reducer), ..] => (None, &code.reducers[reducer as usize]),
            [Op::Step(step), Op::Reduce(Leave::Value, reducer), ..] => (
                Some(&code.steps[step as usize]),
                &code.reducers[reducer as usize],
            ),
            _ => return None,
        };
        let dice = count as usize;
        self.drawing(self.pc, |_| Draw::First);
        // A sum of indices starts from what the first face adds for each die.
        let is_sum = matches!(
            (step, reducer),
            (None | Some(Step::Rolling(_)), Reducer::Sum)
        );
        let mut columns = [
            self.shelf.filled(T::of(if is_sum {
                die.first.wrapping_mul(count as i64)
            } else {
                0
            })),
            self.shelf.take(),
        ];
        let range = match (step, reducer) {
            (None, Reducer::Sum) => {
                self.fold::<false>(die, count, &mut columns, |sum, none, index| {
                    (sum.plus(index), none)
                });
                times(die.faces(), count, count)
            }
            (None, Reducer::Count(scoring)) if reducer.cost() == 1 => {
                let is_hit = die.within(self.interval(&scoring.success[0], false)?);
                self.fold::<false>(die, count, &mut columns, move |hits, none, index| {
                    (hits.minus(is_hit(index)), none)
                });
                times(Range::TRUTH, count, count)
            }
            (Some(Step::Rank(rank, n)), Reducer::Sum) | (None, Reducer::Ranked(rank, n)) => {
                let kept = rank.window(self.same(*n, false)?.words().0.max(0), dice);
                // With every bit turned over, the lowest index is the highest, so one loop finds either.
                let is_lowest = Some(kept == (0..1) || kept == (1..dice))
                    .filter(|&low| low || kept == (dice - 1..dice) || kept == (0..dice - 1))?;
                let (flip, is_alone) = (
                    T::mask(is_lowest),
                    kept == if is_lowest { 0..1 } else { dice - 1..dice },
                );
                columns[1].update([], |_, []| T::ABSENT);
                self.fold::<true>(die, count, &mut columns, move |sum, end, index| {
                    (sum.plus(index), end.max(flip.pick(!index, index)))
                });
                let ([sums, ends], first) = (
                    &mut columns,
                    T::of(die.first.wrapping_mul(kept.len() as i64)),
                );
                sums.update([ends], move |sum, [end]| {
                    first.plus(if is_alone {
                        flip.pick(!end, end)
                    } else {
                        sum.minus(flip.pick(!end, end))
                    })
                });
                times(die.faces(), kept.len() as u64, kept.len() as u64)
            }
            (Some(Step::Rolling(rolling)), Reducer::Sum) if !rolling.has_rerolls() => {
                let explosion = rolling
                    .explosion
                    .as_ref()
                    .filter(|explosion| explosion.limit.is_none() && count < 1 << 14)?;
                let interval = self.interval(&explosion.test, false)?;
                match self.exploding_sum(die, count, explosion, interval, &mut columns) {
                    Ok(range) => range,
                    Err(stop) => return Some(Err(stop)),
                }
            }
            (
                None
                | Some(
                    Step::Rolling(_)
                    | Step::Rank(..)
                    | Step::Filter { .. }
                    | Step::Change(_)
                    | Step::Mark(_),
                ),
                Reducer::Sum
                | Reducer::Ranked(..)
                | Reducer::Count(_)
                | Reducer::Mean { .. }
                | Reducer::Size
                | Reducer::Sets(..)
                | Reducer::Function(_)
                | Reducer::Join,
            ) => return None,
        };
        self.pc += 1 + usize::from(step.is_some());
        let [column, _] = columns;
        // A sum that wrapped is never used: the batch is replayed on wider lanes.
        Some(
            self.charge(count, 5 * count)
                .and_then(|()| fitting::<T>(range))
                .map(|bounds| Values::Whole(Whole { column, bounds })),
        )
    }

    /// Which die an extra roll belongs to does not change a sum, so only the number that a lane is owed is kept.
    fn exploding_sum(
        &mut self,
        die: WordDie,
        count: u64,
        explosion: &Explosion,
        interval: Interval,
        columns: &mut [Column<'s, T>; 2],
    ) -> Ran<Range> {
        let (explodes, less) = (die.within(interval), i64::from(explosion.penetrate));
        columns[1].update([], |_, []| T::of(0));
        let mut owing = self.fold::<true>(die, count, columns, move |sum, owed, index| {
            (sum.plus(index), owed.minus(explodes(index)))
        });
        if self.active.is_some() {
            self.restrict(&mut columns[1]);
            owing = columns[1].count();
        }
        self.drawing(self.pc + 1, |_| ANY_EXTRA);
        let first = T::of(die.first.wrapping_sub(less));
        let pay = move |sum: T, owed: T, index: T| {
            let is_paid = T::mask(owed.is_set());
            (
                sum.plus(index.plus(first) & is_paid),
                owed.plus(is_paid & !explodes(index)),
            )
        };
        let extra = self.pay(die, owing, columns, pay)?;
        self.hold((count + extra) as usize)?;
        let each_extra = die.faces().binary(Binary::Sub, Range::ints(less, less));
        Ok(times(die.faces(), count, count).binary(Binary::Add, times(each_extra, 0, extra)))
    }

    /// Rerolls the dice of a row for as long as they are in `interval`, and gives the most rerolls that one had.
    pub fn reroll_plainly(
        &mut self,
        die: WordDie,
        interval: Interval,
        row: &mut Column<'s, T>,
    ) -> Ran<u64> {
        let (rejects, first) = (die.within(interval), T::of(die.first));
        let reroll = move |die: T, was: T, index: T| {
            (was.pick(index.plus(first), die), was & rejects(index))
        };
        self.pay_row(die, interval, row, reroll)
    }

    /// [`pay`](Self::pay) for the dice of a row that are in `interval`. The second column is the mask of those owed.
    #[inline]
    fn pay_row(
        &mut self,
        die: WordDie,
        interval: Interval,
        row: &mut Column<'s, T>,
        add: impl Fn(T, T, T) -> (T, T) + Copy,
    ) -> Ran<u64> {
        let starts = T::within(interval);
        let mut owed = self.shelf.make([row], move |[die]| starts(die));
        if self.active.is_some() {
            self.restrict(&mut owed);
        }
        let (owing, mut columns) = (
            owed.count(),
            [std::mem::replace(row, self.shelf.take()), owed],
        );
        let rolls = self.pay(die, owing, &mut columns, add);
        [*row, _] = columns;
        rolls
    }

    /// Compounds dice that have no rerolls and no limit, and gives the most extra rolls that one had.
    pub fn compound_plainly(
        &mut self,
        die: WordDie,
        explosion: &Explosion,
        interval: Interval,
        dice: &mut Rows<'s, T>,
        order: Order,
    ) -> Ran<u64> {
        let least = die.first - i64::from(explosion.penetrate);
        let (explodes, first) = (die.within(interval), T::of(least));
        // If only the highest dice explode, and only grow, sorting gathers them in a few rows that stay on top.
        let gathers = order == Order::Free
            && interval.1 >= dice.bounds.1
            && least >= 0
            && (4..=32).contains(&dice.len());
        if gathers {
            dice.sort();
        }
        let (mut longest, mut changed) = (0, 0);
        for row in &mut dice.columns {
            let add = move |die: T, was: T, index: T| {
                (die.plus(index.plus(first) & was), was & explodes(index))
            };
            self.drawing(self.pc, |lane| Draw::Extra {
                die: Scalar::int(row[lane].wide()),
                earlier: 0,
            });
            let rolls = self.pay_row(die, interval, row, add)?;
            if gathers && rolls == 0 {
                break;
            }
            (longest, changed) = (longest.max(rolls), changed + 1);
        }
        if gathers {
            dice.sort_first(changed)
        } else {
            dice.touch(dice.bounds)
        }
        Ok(longest)
    }
}
