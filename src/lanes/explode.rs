//! The explosions of a rolling step, once its first dice stand.

use super::column::{Column, Lane};
use super::ledger::any_extra;
use super::quota::Ran;
use super::reroll::Reroller;
use super::rows::Rows;
use super::values::{PerLane, Whole, fitting, range, times};
use super::word_die::WordDie;
use crate::arith::{Binary, Scalar};
use crate::dice::{Explosion, Interval};
use crate::ir::Range;
use crate::vm::Draw;

pub(super) struct ExplodingStep<'b, 's, T: Lane> {
    pub step: Reroller<'b, 's, T>,
    pub explosion: &'b Explosion,
}

impl<'s, T: Lane> ExplodingStep<'_, 's, T> {
    pub fn run(&mut self, dice: &mut Rows<'s, T>) -> Ran {
        let faces = range(self.step.batch.face_bounds(&self.step.rolling.die)?);
        let less = self.less().wide();
        let extra = faces.binary(Binary::Sub, Range::ints(less, less));
        if self.explosion.compound {
            let first = range(dice.bounds);
            let longest = match self.plain_die() {
                Some((die, interval)) => self.compound_plainly(die, interval, dice)?,
                None => self.compound(dice)?,
            };
            // A sum that wrapped is never used: the batch is replayed on wider lanes.
            dice.bounds = fitting::<T>(first.binary(Binary::Add, times(extra, 0, longest)))?;
            return Ok(());
        }
        match self.step.batch.keeps_order() {
            true => self.insert_extras(dice, fitting::<T>(extra)?),
            false => self.append_extras(dice, fitting::<T>(extra)?),
        }
    }

    /// How much less than its face an extra roll counts.
    fn less(&self) -> T {
        T::of(self.explosion.penetrate.into())
    }

    fn exploding(&self, row: &Column<'s, T>) -> Ran<Column<'s, T>> {
        self.step.batch.tester().matching(&self.explosion.test, row)
    }

    /// Clears the lanes of `owed` that are inactive or may have no more than `earlier` extra rolls,
    /// and tells whether any is left.
    fn allow(&self, earlier: u64, owed: &mut Column<'s, T>) -> bool {
        let batch = &*self.step.batch;
        if let Some(limits) = self.explosion.limit.map(|limit| batch.stack.operand(limit)) {
            if matches!(limits, PerLane::Same(limit) if limit.words().0 as u64 <= earlier) {
                return false;
            }
            if let Some(allowed) = limits.beyond(earlier) {
                owed.keep(&allowed);
            }
        }
        batch.control.restrict(owed)
    }

    /// The die and the faces that explode, if nothing but that decides whether to roll again.
    fn plain_die(&self) -> Option<(WordDie, Interval)> {
        let Reroller { batch, rolling, .. } = &self.step;
        let explosion = rolling.plain_explosion()?;
        let die = WordDie::of(batch, &rolling.die)?;
        Some((die, batch.tester().interval(&explosion.test)?))
    }

    fn drawing_for(&mut self, row: &Column<'s, T>) {
        self.step.batch.drawing(|lane| Draw::Extra {
            die: Scalar::int(row[lane].wide()),
            earlier: 0,
        });
    }

    /// Adds each die's extra rolls to it, and gives the most that one had.
    fn compound(&mut self, dice: &mut Rows<'s, T>) -> Ran<u64> {
        let less = self.less();
        let mut longest = 0;
        for row in &mut dice.columns {
            self.drawing_for(row);
            let mut exploding = self.exploding(row)?;
            let mut rolls = 0;
            while self.allow(rolls, &mut exploding) {
                let faces = self.step.extra_roll(&exploding)?;
                let again = self.exploding(&faces)?;
                let add = move |die: T, was: T, [face, again]: [T; 2]| {
                    (die.plus(face.minus(less) & was), was & again)
                };
                row.update_with(&mut exploding, [&faces, &again], add);
                rolls += 1;
            }
            longest = longest.max(rolls);
        }
        Ok(longest)
    }

    /// The same, with each roll added as it is cut from its word.
    fn compound_plainly(
        &mut self,
        die: WordDie,
        interval: Interval,
        dice: &mut Rows<'s, T>,
    ) -> Ran<u64> {
        let least = die.first - self.less().wide();
        let first = T::of(least);
        let explodes = die.within(interval);
        let add = move |die: T, was: T, index: T| {
            (die.plus(index.plus(first) & was), was & explodes(index))
        };
        // If only the highest dice explode, and only grow, sorting gathers them in a few rows that
        // stay on top.
        let stay_on_top = interval.1 >= dice.bounds.1 && least >= 0;
        let gathers =
            !self.step.batch.keeps_order() && stay_on_top && (4..=32).contains(&dice.len());
        if gathers {
            dice.sort();
        }
        let mut longest = 0;
        let mut changed = 0;
        for row in &mut dice.columns {
            self.drawing_for(row);
            let rolls = die.pay_row(self.step.batch, interval, row, add)?;
            if gathers && rolls == 0 {
                break;
            }
            longest = longest.max(rolls);
            changed += 1;
        }
        if gathers {
            dice.sort_first(changed);
        }
        Ok(longest)
    }

    /// Builds the pool anew, with each extra die right after its parent.
    fn insert_extras(&mut self, dice: &mut Rows<'s, T>, bounds: Interval) -> Ran {
        dice.touch(bounds);
        dice.thin();
        let less = self.less();
        for parent in std::mem::take(&mut dice.columns) {
            let mut exploding = self.exploding(&parent)?;
            dice.place_last(parent);
            let mut earlier = 0;
            while self.allow(earlier, &mut exploding) {
                self.step.batch.drawing(|_| any_extra(earlier));
                let mut extra = self.step.extra_roll(&exploding)?;
                let again = self.exploding(&extra)?;
                extra.update_with(&mut exploding, [&again], move |face, was, [again]| {
                    (was.pick(face.minus(less), T::ABSENT), was & again)
                });
                dice.place_last(extra);
                earlier += 1;
            }
            self.step.batch.quota.check()?;
        }
        Ok(())
    }

    /// Counts the extra rolls that each lane is owed, and pays one to every lane with each new row.
    fn append_extras(&mut self, dice: &mut Rows<'s, T>, bounds: Interval) -> Ran {
        let shelf = self.step.batch.shelf;
        let mut owed = shelf.zeros();
        for row in &dice.columns {
            let tester = self.step.batch.tester();
            tester.count(&self.explosion.test, row, 1, &mut owed)?;
        }
        let mut generation = 0;
        while self.allow(generation, &mut owed) {
            self.step.batch.drawing(|_| any_extra(generation));
            // With a limit, what the extra rolls earn is kept apart, a generation at a time.
            let mut earned = self.explosion.limit.map(|_| shelf.zeros());
            let mut is_owed = true;
            while is_owed {
                let mut column = self.step.extra_roll(&owed)?;
                is_owed = self.pay(&mut column, &mut owed, earned.as_mut())?;
                dice.push(Whole { column, bounds }, None);
                dice.thin();
            }
            let Some(earned) = earned else { break };
            owed = earned;
            generation += 1;
        }
        Ok(())
    }

    /// Turns `faces` into a row of dice for the lanes that are `owed` one, and tells whether any is
    /// owed more. A face that explodes adds to `earned` if there is such, and otherwise to `owed`.
    fn pay(
        &self,
        faces: &mut Column<'s, T>,
        owed: &mut Column<'s, T>,
        earned: Option<&mut Column<'s, T>>,
    ) -> Ran<bool> {
        let less = self.less();
        let pay = move |face: T, owed: T, explodes: T| match owed.is_set() {
            true => (face.minus(less), owed.minus(T::of(1)).minus(explodes)),
            false => (T::ABSENT, owed),
        };
        let interval = self.step.batch.tester().interval(&self.explosion.test);
        if let (None, Some(explodes)) = (&earned, interval.map(T::within)) {
            let pay = move |face, owed, []: [T; 0]| pay(face, owed, explodes(face));
            return Ok(faces.update_with(owed, [], pay));
        }
        let mut again = self.exploding(faces)?;
        if let Some(earned) = earned {
            earned.update_with(&mut again, [owed], |earned, again, [owed]| {
                (earned.minus(again & T::mask(owed.is_set())), T::of(0))
            });
        }
        let pay = move |face, owed, [again]: [T; 1]| pay(face, owed, again);
        Ok(faces.update_with(owed, [&again], pay))
    }
}
