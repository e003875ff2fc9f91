//! Runs fused code. What gives up puts the generator back as it was, and so leaves no trace.

mod fold;
mod stored;

pub(super) use fold::die;
use fold::plain;
use stored::stored;

use crate::arith::Scalar;
use crate::code::fused::{
    Count, Fold, Kernel, MOST_COMPUTED, MOST_EXTRA, Method, Plain, Pools, SMALL, Straight, Window,
};
use crate::dice::Slots;
use crate::rng::Generator;

/// A pool's value, and what it took.
#[derive(Clone, Copy)]
pub(super) struct Rolled {
    pub value: i64,
    /// Faces drawn after the first dice.
    pub extra: u32,
    /// Dice before and after keeping.
    pub dice: u32,
    pub kept: u32,
}

struct Params<'a>(&'a [i64]);

impl Slots for Params<'_> {
    #[inline]
    fn slot(&self, index: u32) -> Scalar {
        Scalar::int(self.0[index as usize])
    }
}

/// The value of a program that is one sum, unless it gives up. It is small, so that it can be part of a caller's loop.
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
        total += Some(param).filter(|param| (-SMALL..=SMALL).contains(param))? * factor;
    }
    // With a fourth arm, the choice would be a jump through a table.
    Some(
        total
            + match &program.pools {
                Pools::Die(die) => fold::die(die, generator),
                Pools::One(pool) => plain(pool, generator) * pool.factor,
                Pools::Several(pools) => pools
                    .iter()
                    .map(|pool| plain(pool, generator) * pool.factor)
                    .sum(),
                pools => pools_or_give_up(pools, generator, params)?,
            },
    )
}

#[inline(never)]
fn pools_or_give_up(pools: &Pools, generator: &mut Generator, params: &[i64]) -> Option<i64> {
    let Pools::Any(pools) = pools else {
        return None;
    };
    let (saved, params) = (generator.clone(), Params(params));
    let total = pools.iter().try_fold(0, |total, (kernel, factor)| {
        let dice = Some(count(kernel, &params)).filter(|&dice| {
            matches!(kernel.count, Count::Fixed(_)) || dice <= MOST_COMPUTED.into()
        })?;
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
) -> Option<Rolled> {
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
) -> Option<Rolled> {
    let batching = kernel.batching;
    let mut folded = |fold: Fold, window: Window| {
        if dice == 0 {
            0
        } else {
            plain(&Plain::new(batching, (fold, window), dice, 1), generator)
        }
    };
    let whole = |value: i64, extra: u32| Rolled {
        value,
        extra,
        dice: dice + extra,
        kept: dice + extra,
    };
    Some(match &kernel.method {
        Method::Fold(Fold::Sum, window) => whole(
            folded(Fold::Sum, *window) + kernel.first * i64::from(dice),
            0,
        ),
        &Method::Fold(fold, window) => Rolled {
            kept: fold.kept(dice),
            ..whole(
                folded(fold, window) + kernel.first * i64::from(fold.faces(dice)),
                0,
            )
        },
        Method::CountComputed(member) => match member.intervals(slots) {
            [interval, (1, 0)] => {
                whole(folded(Fold::Count, Window::new(interval, kernel.first)), 0)
            }
            _ => return None,
        },
        // Which die an extra roll belongs to does not change a sum, so only the number still owed is kept.
        &Method::Exploding(window) => {
            let add = |(sum, owed): (i64, u32), index: u64| {
                (sum + index as i64, owed + u32::from(window.holds(index)))
            };
            let ((mut sum, mut owed), mut extra) = (batching.fold(generator, dice, (0, 0), add), 0);
            while owed > 0 {
                (sum, owed) = add((sum, owed - 1), batching.one(generator));
                extra = Some(extra + 1).filter(|&extra| extra <= MOST_EXTRA)?;
            }
            whole(sum + kernel.first * i64::from(dice + extra), extra)
        }
        Method::Stored(plan) => stored(kernel, plan, dice as usize, generator)?,
    })
}
