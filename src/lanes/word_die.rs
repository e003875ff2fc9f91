//! Dice whose faces are folded into running columns as they are cut from words, with no column for
//! the faces themselves.

use super::batch::Batch;
use super::column::{Column, Lane};
use super::deal::{AddFace, Dealt, EXTRA, word_sides};
use super::quota::Ran;
use crate::dice::{DieSpec, Faces, Interval};
use crate::ir::Range;
use crate::rng::Batching;

/// A die of consecutive numbers that is cut from 16-bit words.
#[derive(Clone, Copy)]
pub(super) struct WordDie {
    pub first: i64,
    sides: u32,
}

impl WordDie {
    /// The die, if it is such, and the same in every lane.
    pub fn of<T: Lane>(batch: &Batch<'_, T>, die: &DieSpec) -> Option<Self> {
        let faces @ Faces::Range { first, .. } = batch.stack.same_faces(die)? else {
            return None;
        };
        let sides = word_sides(faces).filter(|&sides| sides > 0)?;
        Some(Self { first, sides })
    }

    pub fn faces(self) -> Range {
        Range::ints(self.first, self.first + i64::from(self.sides - 1))
    }

    /// The mask of the indices whose faces are in an interval.
    pub fn within<T: Lane>(self, (low, high): Interval) -> impl Fn(T) -> T + Copy {
        let index = |face: i64| face.saturating_sub(self.first);
        T::within((index(low), index(high)))
    }

    /// [Pays](Folding::pay) the dice of a row that are in `interval`. The second number is the mask
    /// of those that are owed a roll.
    #[inline]
    pub fn pay_row<'s, T: Lane>(
        self,
        batch: &mut Batch<'s, T>,
        interval: Interval,
        row: &mut Column<'s, T>,
        add: impl AddFace<T>,
    ) -> Ran<u64> {
        let owed = row.map(T::within(interval));
        let owing = owed.count();
        let columns = [std::mem::replace(row, batch.shelf.take()), owed];
        let mut folding = Folding {
            batch,
            die: self,
            columns,
        };
        let rolls = folding.pay(owing, add);
        [*row, _] = folding.columns;
        rolls
    }
}

/// Two running numbers for each lane, into which the faces of a die are folded.
pub(super) struct Folding<'b, 's, T: Lane> {
    pub batch: &'b mut Batch<'s, T>,
    pub die: WordDie,
    pub columns: [Column<'s, T>; 2],
}

impl<T: Lane> Folding<'_, '_, T> {
    /// Folds up to so many dice in every lane. Only a `PAIR` uses the second number.
    #[inline]
    fn round<const PAIR: bool>(&mut self, dice: u64, add: impl AddFace<T>) -> Dealt {
        let dealer = &mut self.batch.dealer;
        dealer.fold::<T, PAIR>(self.die.sides, dice, &mut self.columns, add)
    }

    /// Folds exactly so many, and tells in how many lanes the second number is not zero.
    #[inline]
    pub fn dice<const PAIR: bool>(&mut self, mut count: u64, add: impl AddFace<T>) -> usize {
        let mut owing = 0;
        while count > 0 {
            let dealt = self.round::<PAIR>(count, add);
            count -= dealt.faces;
            owing = dealt.owing;
        }
        owing
    }

    /// Folds in extra rolls until the second number is zero, and gives the most that a lane can
    /// have had. `owing` lanes are not zero now, and `add` leaves the others as they are.
    #[inline]
    pub fn pay(&mut self, mut owing: usize, add: impl AddFace<T>) -> Ran<u64> {
        /// So few lanes are quicker one by one than a pass over all.
        const FEW: usize = 12;
        if let Some(active) = &self.batch.control.active {
            self.columns[1].keep(active);
            owing = self.columns[1].count();
        }
        let mut rolls = 0;
        while owing > 0 {
            let paid = if owing > FEW {
                self.round::<true>(EXTRA, add)
            } else {
                let die = Batching::new(self.die.sides.into());
                self.batch.dealer.fold_by_lane(die, &mut self.columns, add)
            };
            owing = paid.owing;
            rolls += paid.faces;
            self.batch.quota.draw(paid.faces)?;
            self.batch.quota.charge(2 * paid.faces)?;
        }
        Ok(rolls)
    }
}
