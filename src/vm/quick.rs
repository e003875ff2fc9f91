//! Runs fused code. What gives up puts the generator back as it was, and so leaves no trace.

use crate::arith::Scalar;
use crate::dice::Slots;
use crate::program::fused::{
    Count, Fold, Kernel, MOST_COMPUTED, MOST_EXTRA, MOST_STORED, Method, Plain, Pools, SMALL, Stored, Straight, Window,
};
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
pub(super) fn straight(program: &Straight, generator: &mut Generator, params: &[i64]) -> Option<i64> {
    if params.len() != program.params.len() {
        return None;
    }
    let mut total = program.constant;
    for (&param, &factor) in params.iter().zip(&program.params) {
        total += Some(param).filter(|param| (-SMALL..=SMALL).contains(param))? * factor;
    }
    match &program.pools {
        Pools::Die(die) => Some(one_word::<0, 1>(die, generator) + total),
        pools => other_pools(pools, generator, params).map(|sum| sum + total),
    }
}

#[inline(always)]
fn other_pools(pools: &Pools, generator: &mut Generator, params: &[i64]) -> Option<i64> {
    match pools {
        Pools::Die(pool) | Pools::One(pool) => Some(plain(pool, generator) * pool.factor),
        Pools::Several(pools) => Some(pools.iter().map(|pool| plain(pool, generator) * pool.factor).sum()),
        Pools::Any(pools) => pools_or_give_up(pools, generator, params),
    }
}

#[inline(always)]
fn plain(pool: &Plain, generator: &mut Generator) -> i64 {
    PLAIN.as_flattened()[usize::from(pool.form)](pool, generator)
}

type Roller = fn(&Plain, &mut Generator) -> i64;

/// A function for each [`Fold`] and each number of dice that share a word, whose loop is then unrolled.
static PLAIN: [[Roller; Plain::SIZES as usize]; Fold::ALL.len()] = {
    macro_rules! row {
        ($fold:literal: $($dice:literal)*) => { [any_number::<$fold>, $(one_word::<$fold, $dice>),*] };
    }
    macro_rules! table {
        ($($fold:literal)*) => { [$(row!($fold: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    }
    table!(0 1 2 3 4 5)
};

fn any_number<const FOLD: usize>(pool: &Plain, generator: &mut Generator) -> i64 {
    let (start, add) = Fold::ALL[FOLD].rule(pool.window);
    Fold::ALL[FOLD].finish(pool.batching.fold(generator, pool.dice, start, add)) as i64
}

/// Its one call is its last act, so it saves no registers.
#[inline(always)]
fn one_word<const FOLD: usize, const DICE: u32>(pool: &Plain, generator: &mut Generator) -> i64 {
    #[cold]
    #[inline(never)]
    fn in_doubt<const FOLD: usize>(pool: &Plain, generator: &mut Generator, value: i64, rest: u64) -> i64 {
        if pool.batching.is_fair(rest, pool.dice) { value } else { any_number::<FOLD>(pool, generator) }
    }
    let (start, add) = Fold::ALL[FOLD].rule(pool.window);
    let (folded, rest) = pool.batching.cut(generator.word(), DICE, start, add);
    let value = Fold::ALL[FOLD].finish(folded) as i64;
    if rest >= pool.batching.safe { value } else { in_doubt::<FOLD>(pool, generator, value, rest) }
}

#[inline(never)]
fn pools_or_give_up(pools: &[(Kernel, i64)], generator: &mut Generator, params: &[i64]) -> Option<i64> {
    let (saved, params) = (generator.clone(), Params(params));
    let total = pools.iter().try_fold(0, |total, (kernel, factor)| {
        let dice = Some(count(kernel, &params))
            .filter(|&dice| matches!(kernel.count, Count::Fixed(_)) || dice <= MOST_COMPUTED.into())?;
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
pub(super) fn pool(kernel: &Kernel, dice: u32, generator: &mut Generator, slots: &impl Slots) -> Option<Rolled> {
    let saved = generator.clone();
    let rolled = roll(kernel, dice, generator, slots);
    if rolled.is_none() {
        *generator = saved;
    }
    rolled
}

#[inline(always)]
fn roll(kernel: &Kernel, dice: u32, generator: &mut Generator, slots: &impl Slots) -> Option<Rolled> {
    let batching = kernel.batching;
    let sum_of = |indices: u64, kept: u32| Rolled {
        value: indices as i64 + kernel.first * i64::from(kept),
        extra: 0,
        dice,
        kept,
    };
    let mut fold_dice = |fold: Fold, window: Window| {
        let indices = if dice == 0 { 0 } else { plain(&Plain::new(batching, (fold, window), dice, 1), generator) };
        Rolled { value: indices + kernel.first * i64::from(fold.faces(dice)), extra: 0, dice, kept: fold.kept(dice) }
    };
    Some(match &kernel.method {
        Method::Fold(fold, window) => fold_dice(*fold, *window),
        Method::CountComputed(member) => match member.intervals(slots) {
            [interval, (1, 0)] => fold_dice(Fold::Count, Window::new(interval, kernel.first)),
            _ => return None,
        },
        Method::Exploding(window) => {
            let add = |(sum, pending): (u64, u32), index: u64| (sum + index, pending + u32::from(window.holds(index)));
            // Which die an extra roll belongs to does not change a sum, so only the number still owed is kept.
            let ((mut sum, mut pending), mut extra) = (batching.fold(generator, dice, (0, 0), add), 0);
            while pending > 0 {
                (sum, pending) = add((sum, pending - 1), batching.one(generator));
                extra = Some(extra + 1).filter(|&extra| extra <= MOST_EXTRA)?;
            }
            Rolled { extra, dice: dice + extra, ..sum_of(sum, dice + extra) }
        }
        Method::Stored(plan) => stored(kernel, plan, dice as usize, generator)?,
    })
}

/// Rolls into a small array, in which a die is its value less the first face.
#[inline(never)]
fn stored(kernel: &Kernel, plan: &Stored, count: usize, generator: &mut Generator) -> Option<Rolled> {
    if count > MOST_STORED {
        return None;
    }
    let (batching, mut dice) = (kernel.batching, [0_i32; MOST_STORED]);

    let (mut len, mut unfinished) = batching.fold(generator, count as u32, (0, 0_u64), |(len, unfinished), index| {
        dice[len % MOST_STORED] = index as i32;
        (len + 1, unfinished | u64::from(plan.unfinished.holds(index)) << (len % MOST_STORED))
    });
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
                dice[place] =
                    Some(dice[place] + counted + kernel.first as i32).filter(|die| die.abs() <= SMALL as i32)?;
            } else {
                // A sum and a count do not depend on order, so an extra die need not stand by its parent.
                *dice.get_mut(len)? = counted;
                len += 1;
            }
        }
    }
    let window = plan.rank.map_or(0..len, |(rank, n)| rank.window(n, len));
    // A dropped die becomes one that is not tested, or one that adds nothing.
    let dropped = if plan.scoring.is_some() { i32::MIN } else { 0 };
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
            let hits = |window: Window| {
                if window.is_empty() {
                    0
                } else {
                    kept.iter().filter(|&&die| (die != i32::MIN) & window.holds(i64::from(die) as u64)).count() as i64
                }
            };
            hits(success) + hits(double) - hits(failure)
        }
        None => i64::from(kept.iter().sum::<i32>()) + kernel.first * window.len() as i64,
    };
    Some(Rolled { value, extra, dice: len as u32, kept: window.len() as u32 })
}

#[inline(always)]
fn settle(plan: &Stored, mut index: u64, draw: &mut impl FnMut() -> Option<u64>) -> Option<u64> {
    let mut once_left = true;
    while plan.reroll.holds(index) || plan.once.holds(index) && std::mem::take(&mut once_left) {
        index = draw()?;
    }
    Some(index)
}

/// The first `N` places, with `dropped` in all but those of the dice whose rank is in `window`. A die's rank is how
/// many are below it, which takes no branch.
#[inline(always)]
fn keep<'d, const N: usize>(
    dice: &'d mut [i32; MOST_STORED],
    len: usize,
    window: &std::ops::Range<usize>,
    dropped: i32,
) -> &'d [i32] {
    // The place in the low bits breaks ties, and places with no die rank above all.
    let key = |place: usize| if (place as i32) < len as i32 { dice[place] * 16 + place as i32 } else { i32::MAX };
    let (keys, mut ranks): ([i32; N], _) = (std::array::from_fn(key), [0_i32; N]);
    for &other in &keys[..len] {
        ranks.iter_mut().zip(keys).for_each(|(rank, key)| *rank += i32::from(other < key));
    }
    for (die, rank) in dice.iter_mut().zip(ranks) {
        *die = if (window.start as i32 <= rank) & (rank < window.end as i32) { *die } else { dropped };
    }
    &dice[..N]
}
