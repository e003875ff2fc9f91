//! The instructions that only fused code has.

use super::machine::{Done, Machine};
use super::observer::Observer;
use super::quick;
use super::supply::Supply;
use crate::arith::{Binary, Compare, Scalar};
use crate::code::fused::{Kernel, MOST_COMPUTED, MOST_EXTRA};
use crate::limits::Limit;

impl<O: Observer> Machine<'_, O> {
    #[inline]
    pub(super) fn binary_int(&mut self, op: Binary, right: i32) -> Done {
        self.pc += 1;
        self.update(|left| op.apply(left, Scalar::int(right.into())))
    }

    #[inline]
    pub(super) fn compare_int(&mut self, relation: Compare, right: i32) {
        self.pc += 1;
        let left = self.top();
        left.value = relation.holds(left.value, Scalar::int(right.into())).into();
    }

    /// Runs a kernel if no limit is near, and charges what its plain code would have. Otherwise
    /// runs that code.
    #[inline]
    pub(super) fn quick(&mut self, index: u32) -> Done {
        let kernel = &self.code.fused.kernels[index as usize];
        let count = quick::count(kernel, self.stack);
        let cost = kernel.cost;
        let mut rolled = None;
        if self.is_far_from_limits(kernel, count)
            && let Supply::Generator(generator) = &mut self.supply
        {
            rolled = quick::pool(kernel, count as u32, generator, self.stack);
        }
        let Some(rolled) = rolled else {
            return self.roll_plainly(cost.pool);
        };
        let drawn = count + u64::from(rolled.extra);
        self.drawn += drawn;
        self.work += u64::from(cost.rolling) * drawn
            + u64::from(cost.rank) * u64::from(rolled.dice)
            + u64::from(cost.reducer) * u64::from(rolled.kept);
        self.push(Scalar::int(rolled.value));
        self.pc += usize::from(cost.instructions) - 1;
        Ok(())
    }

    #[inline]
    fn is_far_from_limits(&self, kernel: &Kernel, count: u64) -> bool {
        let limits = &self.code.limits;
        let most = count + u64::from(MOST_EXTRA);
        let may_grow = || most <= limits.get(Limit::Dice) && count <= MOST_COMPUTED.into();
        self.drawn + most <= limits.get(Limit::Draws)
            && self.work + 16 * most <= limits.get(Limit::Work)
            && 2 * most <= (self.room - self.dice.len()) as u64
            && (kernel.cost.rolling == 0 || may_grow())
    }

    #[cold]
    #[inline(never)]
    fn roll_plainly(&mut self, pool: u32) -> Done {
        self.roll(pool)
    }
}
