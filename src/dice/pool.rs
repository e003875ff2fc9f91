//! A pool's first dice, and the checks that come before they are drawn.

use super::die::{DieSpec, Faces};
use super::operand::{Operand, Slots};
use super::step::Step;
use crate::error::Fault;

/// The first dice of a pool.
#[derive(Clone, Debug)]
pub(crate) struct PoolStart {
    pub count: Operand,
    pub die: DieSpec,
    /// Whether the die may have no sides, and then is not rolled.
    pub may_lack_sides: bool,
    /// The pool's steps if any that rolls has computed operands, and so is checked in each run
    /// before the first die.
    pub unchecked: std::ops::Range<u32>,
}

impl PoolStart {
    /// The die's faces and how many times to roll it, once the pool is known to end.
    #[inline(always)]
    pub fn open<'a>(
        &'a self,
        steps: &[Step],
        slots: &impl Slots,
        work: &mut u64,
    ) -> Result<(Faces<'a>, u64), Fault> {
        let faces = self.die.faces(slots);
        let count = if faces.sides() == 0 {
            0
        } else {
            self.count.whole(slots) as u64
        };
        if !self.unchecked.is_empty() {
            self.check(steps, count, slots, work)?;
        }
        Ok((faces, count))
    }

    #[inline(never)]
    fn check(
        &self,
        steps: &[Step],
        count: u64,
        slots: &impl Slots,
        work: &mut u64,
    ) -> Result<(), Fault> {
        for index in self.unchecked.clone() {
            if let Step::Rolling(rolling) = &steps[index as usize] {
                rolling.check_ends(slots, work)?;
                if index == self.unchecked.start {
                    rolling.check_unique(count, slots, work)?;
                }
            }
        }
        Ok(())
    }
}
