//! Runs fused code. What gives up puts the generator back as it was, and so leaves no trace.

mod fold;
mod rolled;
mod stored;

pub(super) use fold::die;
use fold::plain;
use rolled::KernelRoll;
use stored::stored;

use crate::arith::Scalar;
use crate::code::fused::{
    Count, Kernel, KernelMethod, MOST_COMPUTED, MOST_EXTRA, Plain, Pools, QuickFold, SMALL,
    Straight, Window,
};
use crate::dice::Slots;
use crate::rng::{Batching, Generator};

struct Params<'a>(&'a [i64]);

impl Slots for Params<'_> {
    #[inline]
    fn slot(&self, index: u32) -> Scalar {
        Scalar::int(self.0[index as usize])
    }
}

/// The value of a program that is one sum, unless it gives up. It is small, so that it can be part
/// of a caller's loop.
#[inline(always)]
pub(super) fn straight(
    program: &Straight,
    generator: &mut Generator,
    params: &[i64],
) -> Option<i64> {
    if params.len() != program.params.len() {
        return None;
    }
    let mut total = program.constant;
    for (&param, &factor) in params.iter().zip(&program.params) {
        if !(-SMALL..=SMALL).contains(&param) {
            return None;
        }
        total += param * factor;
    }
    let mut roll = |pool: &Plain| plain(pool, generator) * pool.factor;
    let dice = match &program.pools {
        Pools::Die(die) => fold::die(die, generator),
        Pools::One(pool) => roll(pool),
        Pools::Several(pools) => pools.iter().map(roll).sum(),
        // With a fourth arm that looks inside, the choice would be a jump through a table.
        pools @ Pools::Any(_) => pools_or_give_up(pools, generator, params)?,
    };
    Some(total + dice)
}

#[inline(never)]
fn pools_or_give_up(pools: &Pools, generator: &mut Generator, params: &[i64]) -> Option<i64> {
    let Pools::Any(pools) = pools else {
        return None;
    };
    let saved = generator.clone();
    let params = Params(params);
    let total = pools.iter().try_fold(0, |total, (kernel, factor)| {
        let dice = count(kernel, &params);
        if matches!(kernel.count, Count::Slot(_)) && dice > MOST_COMPUTED.into() {
            return None;
        }
        Some(total + factor * roll(kernel, dice as u32, generator, &params)?.value)
    });
    if total.is_none() {
        *generator = saved;
    }
    total
}

#[inline]
pub(super) fn count(kernel: &Kernel, slots: &impl Slots) -> u64 {
    match kernel.count {
        Count::Fixed(dice) => dice.into(),
        Count::Slot(slot) => slots.slot(slot).words().0 as u64,
    }
}

#[inline]
pub(super) fn pool(
    kernel: &Kernel,
    dice: u32,
    generator: &mut Generator,
    slots: &impl Slots,
) -> Option<KernelRoll> {
    let saved = generator.clone();
    let rolled = roll(kernel, dice, generator, slots);
    if rolled.is_none() {
        *generator = saved;
    }
    rolled
}

#[inline(always)]
fn roll(
    kernel: &Kernel,
    dice: u32,
    generator: &mut Generator,
    slots: &impl Slots,
) -> Option<KernelRoll> {
    let batching = kernel.batching;
    let mut folded = |fold: QuickFold, window: Window| {
        if dice == 0 {
            0
        } else {
            plain(&Plain::new(batching, (fold, window), dice, 1), generator)
        }
    };
    let whole = |value: i64, extra: u32| KernelRoll {
        value,
        extra,
        dice: dice + extra,
        kept: dice + extra,
    };
    Some(match &kernel.method {
        KernelMethod::Fold(QuickFold::Sum, window) => whole(
            folded(QuickFold::Sum, *window) + kernel.first * i64::from(dice),
            0,
        ),
        &KernelMethod::Fold(fold, window) => KernelRoll {
            kept: fold.kept(dice),
            ..whole(
                folded(fold, window) + kernel.first * i64::from(fold.faces(dice)),
                0,
            )
        },
        KernelMethod::CountComputed(member) => match member.intervals(slots) {
            [interval, (1, 0)] => whole(
                folded(QuickFold::Count, Window::new(interval, kernel.first)),
                0,
            ),
            _ => return None,
        },
        &KernelMethod::Exploding(window) => {
            let (indices, extra) = exploding(batching, dice, window, generator)?;
            whole(indices + kernel.first * i64::from(dice + extra), extra)
        }
        KernelMethod::Stored(plan) => stored(kernel, plan, dice as usize, generator)?,
    })
}

/// The sum of the indices of dice that explode, and how many extra rolls they took. Which die an
/// extra roll belongs to does not change a sum, so only the number still owed is kept.
#[inline(always)]
fn exploding(
    batching: Batching,
    dice: u32,
    explodes: Window,
    generator: &mut Generator,
) -> Option<(i64, u32)> {
    let add = |(sum, owed): (i64, u32), index: u64| {
        (sum + index as i64, owed + u32::from(explodes.holds(index)))
    };
    let (mut sum, mut owed) = batching.fold(generator, dice, (0, 0), add);
    let mut extra = 0;
    while owed > 0 {
        (sum, owed) = add((sum, owed - 1), batching.one(generator));
        extra += 1;
        if extra > MOST_EXTRA {
            return None;
        }
    }
    Some((sum, extra))
}
