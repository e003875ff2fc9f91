//! The instructions that draw faces.

use super::batch::{Batch, OneLane, Ran, Stop};
use super::column::{Column, LANES, Lane};
use super::rows::Rows;
use super::values::{Values, Whole, fitting, range};
use crate::arith::{Binary, Scalar};
use crate::dice::{Die, Explosion, Faces, Interval, Pool, Reducer, Rolling, Step};
use crate::program::{Leave, Op, Range};
use crate::rng::Batching;
use crate::vm::Draw;

/// A pool whose dice do not affect each other is rolled so many at a time, which keeps it in the cache.
const CHUNK: u64 = 32;
/// How many extra columns a rolling step is taken to need, in choosing how many to cut from a word.
pub(super) const EXTRA: u64 = 12;
/// What an extra roll is drawn for, where it does not matter which die it belongs to.
pub(super) const ANY_EXTRA: Draw = Draw::Extra {
    die: Scalar::ZERO,
    earlier: 0,
};

/// Whether a step must leave the dice in the order in which the vm has them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Free,
    Kept,
}

impl<'s, T: Lane> Batch<'s, T> {
    /// The die's faces, if they are the same in every lane.
    pub fn same_faces<'d>(&self, die: &'d Die) -> Option<Faces<'d>> {
        let is_same = die
            .computed_sides()
            .is_none_or(|slot| matches!(self.stack[slot as usize].values, Values::Same(_)));
        is_same.then(|| die.faces(&OneLane(&self.stack, 0)))
    }

    fn face_bounds(&self, die: &Die) -> Ran<Interval> {
        let bounds = match self.same_faces(die) {
            Some(faces) => faces.bounds(),
            None => (
                1,
                self.operand(die.highest()).bounds().ok_or(Stop::Decline)?.1,
            ),
        };
        fitting::<T>(Range::ints(bounds.0, bounds.1.max(bounds.0)))
    }

    /// Only `u` tells one die from another by its place, and only a pool's own steps can be a `u`.
    pub fn order_after_step(&self) -> Order {
        for op in &self.code.ops[self.pc + 1..] {
            let Op::Step(step) = *op else { break };
            if matches!(&self.code.steps[step as usize], Step::Rolling(rolling) if rolling.unique) {
                return Order::Kept;
            }
        }
        Order::Free
    }

    /// A face for every lane, though only active `takers` will use it. The die's bounds fit the lanes.
    fn deal(&mut self, die: &Die, wanted: u64, takers: Option<&[T; LANES]>) -> Ran<Column<'s, T>> {
        self.dealing_to(takers);
        self.charge(1, 0)?;
        self.check_columns()?;
        if let Some(faces) = self.same_faces(die) {
            return Ok(if faces.sides() == 0 {
                self.shelf.filled(T::of(1))
            } else {
                self.dealer.deal(self.shelf, self.streams, faces, wanted)
            });
        }
        let mut column = self.whole(self.operand(die.highest()))?.column;
        for (lane, sides) in column.lanes_mut().iter_mut().enumerate() {
            let die = Batching::new(sides.wide().max(1) as u64);
            *sides = T::of(1 + self.dealer.one(self.streams, die, lane) as i64);
        }
        self.shelf.count_passes(60);
        Ok(column)
    }

    /// If the steps from `pc` on treat each die by itself and end in a sum or a count: how many they are, and that.
    pub fn adding_reducer(&self, pc: usize) -> Option<(usize, &'s Reducer)> {
        let is_by_die = |op: &Op| {
            let Op::Step(step) = *op else { return false };
            match &self.code.steps[step as usize] {
                Step::Rolling(rolling) => !rolling.unique,
                Step::Rank(..) => false,
                Step::Filter { .. } | Step::Change(_) | Step::Mark(_) => true,
            }
        };
        let steps = self.code.ops[pc..]
            .iter()
            .take_while(|op| is_by_die(op))
            .count();
        let Op::Reduce(Leave::Value, reducer) = self.code.ops[pc + steps] else {
            return None;
        };
        let reducer = &self.code.reducers[reducer as usize];
        matches!(reducer, Reducer::Sum | Reducer::Count(_)).then_some((steps, reducer))
    }

    /// Fails the lanes in which the pool could not end, and gives each lane's count.
    fn open(&mut self, pool: &Pool) -> Ran<Values<'s, T>> {
        let may_lack_sides = matches!(pool.die, Die::Range { sides, .. } if self.same(sides, false).is_none_or(|sides| sides == Scalar::ZERO))
            && self.code.dialect.rounds_dice();
        if pool.unchecked.is_empty() && !may_lack_sides {
            return Ok(self.operand(pool.count));
        }
        let (mut is_same, mut work) = (true, 0);
        self.code.visit_slots(self.pc, |slot| {
            is_same &= matches!(self.stack[slot as usize].values, Values::Same(_))
        });
        let mut count = |this: &Self, lane: usize| {
            let mut own = 0;
            let opened = pool.open(&this.code.steps, &OneLane(&this.stack, lane), &mut own);
            work = own.max(work);
            opened.map(|(_, count)| Scalar::int(count as i64))
        };
        let counts = match is_same.then(|| count(self, 0)) {
            Some(Ok(count)) => Values::Same(count),
            _ => self.each_lane(count)?,
        };
        self.charge(0, work).map(|()| counts)
    }

    pub fn roll(&mut self, pool: &Pool) -> Ran {
        let counts = self.open(pool)?;
        let (most, bounds) = (self.most(&counts), self.face_bounds(&pool.die)?);
        self.hold(most as usize)?;
        if let Some(total) = matches!(counts, Values::Same(_))
            .then(|| self.fused(&pool.die, most))
            .flatten()
        {
            return total.map(|total| self.push(total));
        }
        let start = self.pc;
        let first_dice = |this: &mut Self, dice: std::ops::Range<u64>| {
            let mut rows = Rows::default();
            this.drawing(start, |_| Draw::First);
            for index in dice {
                let present = this.beyond(&counts, index);
                let column = this.deal(&pool.die, most - index, present.as_deref())?;
                rows.push(
                    Whole { column, bounds },
                    present.as_deref(),
                    pool.die.is_text(),
                );
            }
            Ok(rows)
        };
        let Some((steps, reducer)) = self.adding_reducer(self.pc + 1) else {
            let dice = first_dice(self, 0..most)?;
            self.stack.push(super::batch::Cell {
                dice,
                ..Values::Same(Scalar::ZERO).into()
            });
            return Ok(());
        };
        let (mut total, mut size) = (Values::Same(Scalar::ZERO), 0);
        for first in (0..most).step_by(CHUNK as usize) {
            let mut dice = first_dice(self, first..most.min(first + CHUNK))?;
            let mut largest = 0;
            for pc in start + 1..=start + steps {
                let Op::Step(step) = self.code.ops[pc] else {
                    break;
                };
                self.pc = pc;
                self.apply(&self.code.steps[step as usize], &mut dice)?;
                largest = largest.max(dice.len());
            }
            (self.pc, size) = (start + steps + 1, size + largest);
            let part = self
                .hold(size)
                .and_then(|()| self.reduced(reducer, &mut dice))?;
            total = self.add_part(total, part)?;
        }
        self.pc = start + steps + 1;
        self.push(total);
        Ok(())
    }

    pub fn rolling(&mut self, rolling: &Rolling, cost: u64, dice: &mut Rows<'s, T>) -> Ran {
        self.widen_dice(dice, self.face_bounds(&rolling.die)?)?;
        if rolling.unique {
            self.check_unique(rolling, dice)?;
        }
        for index in 0..dice.len() {
            let (earlier, rest) = dice.columns.split_at_mut(index);
            self.drawing(self.pc, |lane| {
                Draw::Reroll(Scalar::int(rest[0][lane].wide()))
            });
            self.settle(
                rolling,
                cost,
                &mut rest[0],
                if rolling.unique { earlier } else { &[] },
            )?;
        }
        match &rolling.explosion {
            Some(explosion) if explosion.compound => self.compound(rolling, explosion, cost, dice),
            Some(explosion) if self.order_after_step() == Order::Kept => {
                self.explode_in_order(rolling, explosion, cost, dice)
            }
            Some(explosion) => self.explode(rolling, explosion, cost, dice),
            None => Ok(()),
        }
    }

    fn check_unique(&mut self, rolling: &Rolling, dice: &Rows<'s, T>) -> Ran {
        let is_same = rolling
            .slots()
            .all(|slot| matches!(self.stack[slot as usize].values, Values::Same(_)));
        let (sizes, mut work) = (self.size(dice), 0);
        if !is_same
            || rolling
                .check_unique(dice.len() as u64, &OneLane(&self.stack, 0), &mut work)
                .is_err()
        {
            self.each_lane(|this, lane| {
                rolling
                    .check_unique(
                        sizes.at(lane).words().0 as u64,
                        &OneLane(&this.stack, lane),
                        &mut work,
                    )
                    .map(|()| Scalar::ZERO)
            })?;
        }
        // Each die is compared with all before it, which the vm's hash set does better past a few dozen.
        if dice.len() > 64 {
            Err(Stop::Decline)
        } else {
            self.charge(0, work)
        }
    }

    /// Rerolls the dice of a row until they stand. For `u`, they must differ from those of the `earlier` rows.
    fn settle(
        &mut self,
        rolling: &Rolling,
        cost: u64,
        row: &mut Column<'s, T>,
        earlier: &[Column<'s, T>],
    ) -> Ran {
        if let (true, [], Some(die), Some(interval)) = (
            rolling.once.is_empty(),
            earlier,
            self.word_die(&rolling.die),
            self.interval(&rolling.reroll, false),
        ) {
            let rerolls = self.reroll_plainly(die, interval, row)?;
            return self.charge(0, cost * rerolls);
        }
        let is_endless = !rolling.reroll.is_empty() || !earlier.is_empty();
        let mut once_left = (!rolling.once.is_empty()).then(|| self.shelf.filled(T::mask(true)));
        while is_endless || once_left.is_some() {
            let mut rejected = self.matching(&rolling.reroll, row, false)?;
            for other in earlier {
                rejected.update([row, other], |rejected, [die, other]| {
                    rejected | T::mask((die == other) & (die != T::ABSENT))
                });
            }
            if let Some(left) = &mut once_left {
                let once = self.matching(&rolling.once, row, false)?;
                rejected.update_with(left, [&once], |rejected, left, [once]| {
                    (rejected | once & left, left & (rejected | !once))
                });
            }
            if !self.restrict(&mut rejected) {
                break;
            }
            let faces = self.deal(&rolling.die, EXTRA, Some(&rejected))?;
            self.charge(0, cost + earlier.len() as u64)?;
            row.update([&rejected, &faces], |die, [rejected, face]| {
                rejected.pick(face, die)
            });
            once_left = once_left.filter(|_| is_endless);
        }
        Ok(())
    }

    /// An extra roll that stands for each lane whose `owed` is not zero. Other lanes have any face, or none.
    fn extra_roll(
        &mut self,
        rolling: &Rolling,
        cost: u64,
        owed: &Column<'s, T>,
    ) -> Ran<Column<'s, T>> {
        let mut faces = self.deal(&rolling.die, EXTRA, Some(owed))?;
        self.charge(0, cost)?;
        if rolling.has_rerolls() {
            faces.update(
                [owed],
                |face, [owed]| if owed.is_set() { face } else { T::ABSENT },
            );
            self.settle(rolling, cost, &mut faces, &[])?;
        }
        Ok(faces)
    }

    /// Clears the lanes of `owed` that are inactive or have had all their extra rolls, and tells whether any is left.
    fn allow(&self, explosion: &Explosion, rolls: u64, owed: &mut Column<'s, T>) -> bool {
        match explosion.limit.map(|limit| self.operand(limit)) {
            Some(Values::Same(limit)) if limit.words().0 as u64 <= rolls => return false,
            Some(limits) => drop(
                self.beyond(&limits, rolls)
                    .map(|allowed| owed.update([&allowed], |owed, [allowed]| owed & allowed)),
            ),
            None => {}
        }
        self.restrict(owed)
    }

    fn extra_range(&self, rolling: &Rolling, explosion: &Explosion) -> Ran<Range> {
        let less = i64::from(explosion.penetrate);
        Ok(range(self.face_bounds(&rolling.die)?).binary(Binary::Sub, Range::ints(less, less)))
    }

    fn compound(
        &mut self,
        rolling: &Rolling,
        explosion: &Explosion,
        cost: u64,
        dice: &mut Rows<'s, T>,
    ) -> Ran {
        let (extra, less) = (
            self.extra_range(rolling, explosion)?.hull(Range::ZERO),
            T::of(explosion.penetrate.into()),
        );
        let (first, interval) = (range(dice.bounds), self.interval(&explosion.test, false));
        let is_plain = explosion.limit.is_none() && !rolling.has_rerolls();
        // A sum that wrapped is never used: the batch is replayed on wider lanes.
        let bounds = |longest: u64| {
            fitting::<T>(first.binary(
                Binary::Add,
                extra.binary(Binary::Mul, Range::ints(0, longest as i64)),
            ))
        };
        if let Some((die, interval)) = self
            .word_die(&rolling.die)
            .zip(interval)
            .filter(|_| is_plain)
        {
            let order = self.order_after_step();
            dice.bounds = bounds(self.compound_plainly(die, explosion, interval, dice, order)?)?;
            return Ok(());
        }
        let mut longest = 0;
        for row in &mut dice.columns {
            let (mut exploding, mut rolls) = (self.matching(&explosion.test, row, false)?, 0);
            self.drawing(self.pc, |lane| Draw::Extra {
                die: Scalar::int(row[lane].wide()),
                earlier: 0,
            });
            let mut goes_on = self.allow(explosion, rolls, &mut exploding);
            while goes_on {
                rolls += 1;
                let faces = self.extra_roll(rolling, cost, &exploding)?;
                let add =
                    move |die: T, exploding: T, face: T| die.plus(face.minus(less) & exploding);
                let again = self.matching(&explosion.test, &faces, false)?;
                row.update_with(
                    &mut exploding,
                    [&faces, &again],
                    move |die, was, [face, again]| (add(die, was, face), was & again),
                );
                goes_on = self.allow(explosion, rolls, &mut exploding);
            }
            longest = longest.max(rolls);
        }
        self.widen_dice(dice, bounds(longest)?)
    }

    /// Builds the pool anew, with each extra die right after its parent.
    fn explode_in_order(
        &mut self,
        rolling: &Rolling,
        explosion: &Explosion,
        cost: u64,
        dice: &mut Rows<'s, T>,
    ) -> Ran {
        dice.touch(fitting::<T>(self.extra_range(rolling, explosion)?)?);
        dice.ragged = true;
        let less = T::of(explosion.penetrate.into());
        for parent in std::mem::take(&mut dice.columns) {
            let mut exploding = self.matching(&explosion.test, &parent, false)?;
            dice.place_last(parent);
            let mut earlier = 0;
            while self.allow(explosion, earlier, &mut exploding) {
                let die = Scalar::ZERO;
                self.drawing(self.pc, |_| Draw::Extra { die, earlier });
                let mut extra = self.extra_roll(rolling, cost, &exploding)?;
                let again = self.matching(&explosion.test, &extra, false)?;
                extra.update_with(&mut exploding, [&again], move |face, was, [again]| {
                    (was.pick(face.minus(less), T::ABSENT), was & again)
                });
                dice.place_last(extra);
                earlier += 1;
            }
            self.check_time()?;
        }
        Ok(())
    }

    /// Counts the extra rolls that each lane is owed, and pays one to every lane with each new row.
    fn explode(
        &mut self,
        rolling: &Rolling,
        explosion: &Explosion,
        cost: u64,
        dice: &mut Rows<'s, T>,
    ) -> Ran {
        let (bounds, less) = (
            fitting::<T>(self.extra_range(rolling, explosion)?)?,
            T::of(explosion.penetrate.into()),
        );
        let (mut owed, mut generation) = (self.shelf.filled(T::of(0)), 0);
        for row in &dice.columns {
            self.count_matching(&mut owed, &explosion.test, row, false, 1)?;
        }
        // With a limit, what the extra rolls earn is kept apart, a generation at a time.
        while self.allow(explosion, generation, &mut owed) {
            self.drawing(self.pc, |_| Draw::Extra {
                die: Scalar::ZERO,
                earlier: generation,
            });
            let mut earned = explosion.limit.map(|_| self.shelf.filled(T::of(0)));
            loop {
                let mut row = self.extra_roll(rolling, cost, &owed)?;
                let pay = move |face: T, owed: T, explodes: T| match owed.is_set() {
                    true => (face.minus(less), owed.minus(T::of(1)).minus(explodes)),
                    false => (T::ABSENT, owed),
                };
                let is_owed = match (
                    &mut earned,
                    self.interval(&explosion.test, false).map(T::within),
                ) {
                    (None, Some(explodes)) => {
                        row.update_with(&mut owed, [], move |face, owed, []| {
                            pay(face, owed, explodes(face))
                        })
                    }
                    (earned, _) => {
                        let mut again = self.matching(&explosion.test, &row, false)?;
                        if let Some(earned) = earned {
                            earned.update_with(&mut again, [&owed], |earned, again, [owed]| {
                                (earned.minus(again & T::mask(owed.is_set())), T::of(0))
                            });
                        }
                        row.update_with(&mut owed, [&again], move |face, owed, [again]| {
                            pay(face, owed, again)
                        })
                    }
                };
                dice.push(
                    Whole {
                        column: row,
                        bounds,
                    },
                    None,
                    false,
                );
                dice.ragged = true;
                if !is_owed {
                    break;
                }
            }
            let Some(earned) = earned else { break };
            (owed, generation) = (earned, generation + 1);
        }
        Ok(())
    }
}
