//! Pools that need their dice, held in a small array.

use super::rolled::KernelRoll;
use crate::code::fused::{Kernel, MOST_EXTRA, MOST_STORED, SMALL, Stored, Window};
use crate::rng::Generator;

/// Stands for a dropped die of a count.
const UNTESTED: i32 = i32::MIN;

/// Rolls into a small array, in which a die is its value less the first face.
#[inline(never)]
pub(super) fn stored(
    kernel: &Kernel,
    plan: &Stored,
    count: usize,
    generator: &mut Generator,
) -> Option<KernelRoll> {
    if count > MOST_STORED {
        return None;
    }
    let batching = kernel.batching;
    let mut dice = [0_i32; MOST_STORED];

    let (mut len, mut unfinished) = batching.fold(
        generator,
        count as u32,
        (0, 0_u64),
        |(len, unfinished), index| {
            dice[len % MOST_STORED] = index as i32;
            (
                len + 1,
                unfinished | u64::from(plan.unfinished.holds(index)) << (len % MOST_STORED),
            )
        },
    );
    let mut extra = 0;
    let mut draw = || {
        extra += 1;
        (extra <= MOST_EXTRA).then(|| batching.one(generator))
    };
    while unfinished != 0 {
        let place = unfinished.trailing_zeros() as usize;
        unfinished &= unfinished - 1;
        let mut index = settle(plan, dice[place] as u64, &mut draw)?;
        dice[place] = index as i32;
        for _ in 0..plan.allowance {
            if !plan.explode.holds(index) {
                break;
            }
            index = settle(plan, draw()?, &mut draw)?;
            let counted = index as i32 - i32::from(plan.penetrate);
            if plan.compound {
                dice[place] += counted + kernel.first as i32;
                if dice[place].abs() > SMALL as i32 {
                    return None;
                }
            } else {
                // A sum and a count do not depend on order, so an extra die need not stand by its
                // parent.
                *dice.get_mut(len)? = counted;
                len += 1;
            }
        }
    }
    let window = plan.rank.map_or(0..len, |(rank, n)| rank.window(n, len));
    // A dropped die becomes one that is not tested, or one that adds nothing.
    let dropped = if plan.scoring.is_some() { UNTESTED } else { 0 };
    let kept = match len {
        _ if window.len() == len => &dice[..len],
        0..=8 => keep::<8>(&mut dice, len, &window, dropped),
        9..=12 => keep::<12>(&mut dice, len, &window, dropped),
        13..=16 => keep::<16>(&mut dice, len, &window, dropped),
        _ => {
            dice[..len].sort_unstable();
            &dice[window.clone()]
        }
    };
    let value = match plan.scoring {
        Some([success, double, failure]) => {
            hits(kept, success) + hits(kept, double) - hits(kept, failure)
        }
        None => i64::from(kept.iter().sum::<i32>()) + kernel.first * window.len() as i64,
    };
    Some(KernelRoll {
        value,
        extra,
        dice: len as u32,
        kept: window.len() as u32,
    })
}

#[inline(always)]
fn hits(dice: &[i32], window: Window) -> i64 {
    if window.is_empty() {
        return 0;
    }
    let is_hit = |&&die: &&i32| (die != UNTESTED) & window.holds(i64::from(die) as u64);
    dice.iter().filter(is_hit).count() as i64
}

#[inline(always)]
fn settle(plan: &Stored, mut index: u64, draw: &mut impl FnMut() -> Option<u64>) -> Option<u64> {
    let mut once_left = true;
    while plan.reroll.holds(index) || plan.once.holds(index) && std::mem::take(&mut once_left) {
        index = draw()?;
    }
    Some(index)
}

/// The first `N` places, with `dropped` in all but those of the dice whose rank is in `window`. A
/// die's rank is how many are below it, which takes no branch.
#[inline(always)]
fn keep<'d, const N: usize>(
    dice: &'d mut [i32; MOST_STORED],
    len: usize,
    window: &std::ops::Range<usize>,
    dropped: i32,
) -> &'d [i32] {
    // The place in the low bits breaks ties, and places with no die rank above all.
    let key = |place: usize| {
        if (place as i32) < len as i32 {
            dice[place] * 16 + place as i32
        } else {
            i32::MAX
        }
    };
    let keys: [i32; N] = std::array::from_fn(key);
    let mut ranks = [0_i32; N];
    for &other in &keys[..len] {
        ranks
            .iter_mut()
            .zip(keys)
            .for_each(|(rank, key)| *rank += i32::from(other < key));
    }
    for (die, rank) in dice.iter_mut().zip(ranks) {
        *die = if (window.start as i32 <= rank) & (rank < window.end as i32) {
            *die
        } else {
            dropped
        };
    }
    &dice[..N]
}
