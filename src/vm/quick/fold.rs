//! Pools that are reduced as their dice are cut from words.

use crate::code::fused::{Plain, QuickFold};
use crate::rng::Generator;

/// The index of one die.
#[inline(always)]
pub(crate) fn die(die: &Plain, generator: &mut Generator) -> i64 {
    one_word::<{ QuickFold::Sum as usize }, 1>(die, generator)
}

/// The pool's value, less what its first faces add.
#[inline(always)]
pub(super) fn plain(pool: &Plain, generator: &mut Generator) -> i64 {
    PLAIN.as_flattened()[usize::from(pool.form)](pool, generator)
}

type RollFn = fn(&Plain, &mut Generator) -> i64;

/// A function for each [`QuickFold`] and each number of dice that share a word, whose loop is then
/// unrolled.
static PLAIN: [[RollFn; Plain::SIZES as usize]; QuickFold::ALL.len()] = {
    macro_rules! row {
        ($fold:literal: $($dice:literal)*) => { [any_number::<$fold>, $(one_word::<$fold, $dice>),*] };
    }
    macro_rules! table {
        ($($fold:literal)*) => { [$(row!($fold: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    }
    table!(0 1 2 3 4 5)
};

fn any_number<const FOLD: usize>(pool: &Plain, generator: &mut Generator) -> i64 {
    if QuickFold::ALL[FOLD] == QuickFold::Sum
        && let Some(sum) = pool.batching.sum_of_small(generator, pool.dice)
    {
        return sum as i64;
    }
    let (start, add) = QuickFold::ALL[FOLD].rule(pool.window);
    QuickFold::ALL[FOLD].finish(pool.batching.fold(generator, pool.dice, start, add)) as i64
}

/// Its one call is its last act, so it saves no registers.
#[inline(always)]
fn one_word<const FOLD: usize, const DICE: u32>(pool: &Plain, generator: &mut Generator) -> i64 {
    #[cold]
    #[inline(never)]
    fn in_doubt<const FOLD: usize>(
        pool: &Plain,
        generator: &mut Generator,
        value: i64,
        rest: u64,
    ) -> i64 {
        if pool.batching.is_fair(rest, pool.dice) {
            value
        } else {
            any_number::<FOLD>(pool, generator)
        }
    }
    let (start, add) = QuickFold::ALL[FOLD].rule(pool.window);
    let (folded, rest) = pool.batching.cut(generator.word(), DICE, start, add);
    let value = QuickFold::ALL[FOLD].finish(folded) as i64;
    if rest >= pool.batching.safe {
        value
    } else {
        in_doubt::<FOLD>(pool, generator, value, rest)
    }
}
