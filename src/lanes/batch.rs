//! The state of a batch of rolls. Each part has a file of its own, and instructions work on them.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use super::column::{Column, LANES, Lane, Shelf};
use super::control::Control;
use super::deal::Dealer;
use super::quota::{Quota, Ran, Stop};
use super::stack::LaneStack;
use super::tester::Tester;
use super::values::{fitting, range};
use crate::code::Code;
use crate::dice::{DieSpec, Interval};
use crate::rng::Batching;
use crate::vm::Draw;

pub(super) struct Batch<'s, T: Lane> {
    pub code: &'s Code,
    pub shelf: &'s Shelf<T>,
    pub dealer: &'s mut Dealer,
    pub control: Control<'s, T>,
    pub stack: LaneStack<'s, T>,
    pub quota: Quota<'s, T>,
    /// The steps of the last pool that have a `u` after them.
    pub before_unique: Range<usize>,
}

impl<'s, T: Lane> Batch<'s, T> {
    /// A batch in the first `rolls` lanes.
    pub fn new(
        code: &'s Code,
        shelf: &'s Shelf<T>,
        dealer: &'s mut Dealer,
        rolls: usize,
        cancel: Option<&'s AtomicBool>,
    ) -> Self {
        dealer.reset();
        let cells = Vec::with_capacity(code.height);
        Self {
            code,
            shelf,
            dealer,
            control: Control::new(shelf, rolls),
            stack: LaneStack { cells },
            quota: Quota::new(code, shelf, cancel),
            before_unique: 0..0,
        }
    }

    /// Whether the step being run must leave the dice in the order in which the vm has them. Only
    /// `u` tells one die from another by its place, and only a pool's own steps can be a `u`.
    pub fn keeps_order(&self) -> bool {
        self.before_unique.contains(&self.control.pc)
    }

    /// Tests dice that show numbers.
    pub fn tester(&self) -> Tester<'_, 's, T> {
        Tester::new(&self.stack, &self.control)
    }

    /// The lowest and highest face of a die in any lane, if the lanes hold those.
    pub fn face_bounds(&self, die: &DieSpec) -> Ran<Interval> {
        let (low, high) = match self.stack.same_faces(die) {
            Some(faces) => faces.bounds(),
            None => {
                let sides = self.stack.operand(die.highest());
                (1, sides.bounds().ok_or(Stop::Decline)?.1)
            }
        };
        fitting::<T>(range((low, high.max(low))))
    }

    /// A face for every lane, though only active `takers` will use it. About `wanted` such columns
    /// will be asked for, and the die's bounds fit the lanes.
    pub fn deal(
        &mut self,
        die: &DieSpec,
        wanted: u64,
        takers: Option<&[T; LANES]>,
    ) -> Ran<Column<'s, T>> {
        self.dealing_to(takers);
        self.quota.draw(1)?;
        match self.stack.same_faces(die) {
            Some(faces) if faces.sides() == 0 => Ok(self.shelf.filled(T::of(1))),
            Some(faces) => Ok(self.dealer.deal(self.shelf, faces, wanted)),
            None => {
                let sides = self.stack.operand(die.highest());
                let mut column = sides.into_whole(self.shelf)?.column;
                for (lane, sides) in column.lanes_mut().iter_mut().enumerate() {
                    let die = Batching::new(sides.wide().max(1) as u64);
                    *sides = T::of(1 + self.dealer.one(die, lane) as i64);
                }
                self.shelf.count_passes(60);
                Ok(column)
            }
        }
    }

    /// Tells the ledger what the instruction being run draws next for each active lane.
    #[inline]
    pub fn drawing(&mut self, draw: impl Fn(usize) -> Draw) {
        for account in self.dealer.accounts() {
            account.purpose = (self.control.pc, draw(account.lane));
        }
        self.dealing_to(None);
    }

    /// Tells the ledger which of the active lanes use the next faces; `None` for all.
    #[inline]
    fn dealing_to(&mut self, takers: Option<&[T; LANES]>) {
        for account in self.dealer.accounts() {
            let takes = takers.is_none_or(|takers| takers[account.lane].is_set());
            account.is_taking = takes && self.control.is_active(account.lane);
        }
    }
}
