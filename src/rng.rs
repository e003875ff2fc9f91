//! Exactly uniform faces from 64-bit words. `spec/random.md` defines this stream, and seeds depend
//! on it.
//!
//! A word is read as a fraction. Multiplying it by the sides moves one face into the high half and
//! leaves the rest in the low half, so one word gives a batch of dice (Brackett-Rozinsky and
//! Lemire, "Batched Ranged Random Integer Generation", 2024). What is left at the end tells whether
//! the word was fair.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use crate::platform::system_seed;

/// A batch has at most 2^56 different results, so fewer than one word in 256 is rejected.
const BATCH_BITS: u32 = 56;

/// The most dice in a batch, by the bits of the highest index. A lookup is quicker than the
/// division.
const SIZES: [u8; 65] = {
    let mut sizes = [1; 65];
    let mut bits = 0;
    while bits <= BATCH_BITS {
        sizes[bits as usize] = (BATCH_BITS / if bits == 0 { 1 } else { bits }) as u8;
        bits += 1;
    }
    sizes
};

#[derive(Clone, Debug)]
pub(crate) struct Generator(Xoshiro256PlusPlus);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn from_system() -> Self {
        let mut state = [0; 32];
        state
            .chunks_exact_mut(8)
            .for_each(|word| word.copy_from_slice(&system_seed().to_le_bytes()));
        Self(Xoshiro256PlusPlus::from_seed(state))
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }
}

/// Words that seed block `index` of a simulation, unrelated to those of any other block or seed.
pub(crate) fn block_seeds(seed: u64, index: u64) -> impl FnMut() -> u64 {
    let mix = |word: u64| SplitMix64::seed_from_u64(word).next_u64();
    let mut words = SplitMix64::seed_from_u64(mix(mix(seed).wrapping_add(index)));
    move || words.next_u64()
}

/// How dice with some number of sides, at least one, are cut from words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Batching {
    pub sides: u64,
    /// The most dice that one word gives.
    pub size: u32,
    /// A rest of this or more is fair for any batch.
    pub safe: u64,
}

impl Batching {
    #[inline]
    pub fn new(sides: u64) -> Self {
        let bits = u64::BITS - (sides - 1).leading_zeros();
        Self {
            sides,
            size: SIZES[bits as usize].into(),
            safe: sides.max(1 << BATCH_BITS),
        }
    }

    /// The same for a pool of so many `dice`, with fewer of its words in doubt.
    pub fn for_pool(self, dice: u32) -> Self {
        Self {
            safe: self.sides.pow(dice.min(self.size)),
            ..self
        }
    }

    /// Takes the index of the next face from the front of `word`.
    #[inline(always)]
    pub fn take(self, word: &mut u64) -> u64 {
        let product = u128::from(*word) * u128::from(self.sides);
        *word = product as u64;
        (product >> 64) as u64
    }

    /// Whether a word that left `rest` after `dice` faces may be used.
    #[inline(always)]
    pub fn is_fair(self, rest: u64, dice: u32) -> bool {
        rest >= self.safe || is_fair(rest, self.sides, dice)
    }

    /// Folds the indices of one batch of `dice` faces into `start`. A rejected word leaves no trace
    /// in the result.
    #[inline(always)]
    pub fn batch<T: Copy>(
        self,
        generator: &mut Generator,
        dice: u32,
        start: T,
        mut add: impl FnMut(T, u64) -> T,
    ) -> T {
        loop {
            let (folded, rest) = self.cut(generator.word(), dice, start, &mut add);
            if self.is_fair(rest, dice) {
                return folded;
            }
        }
    }

    /// Folds the indices of `dice` faces from one word, and gives what is left of it.
    #[inline(always)]
    pub fn cut<T>(
        self,
        mut word: u64,
        dice: u32,
        mut folded: T,
        mut add: impl FnMut(T, u64) -> T,
    ) -> (T, u64) {
        for _ in 0..dice {
            folded = add(folded, self.take(&mut word));
        }
        (folded, word)
    }

    /// Folds the indices of a pool's first `dice` faces into `folded`.
    #[inline(always)]
    pub fn fold<T: Copy>(
        self,
        generator: &mut Generator,
        mut dice: u32,
        mut folded: T,
        mut add: impl FnMut(T, u64) -> T,
    ) -> T {
        while dice > 0 {
            let size = dice.min(self.size);
            folded = self.batch(generator, size, folded, &mut add);
            dice -= size;
        }
        folded
    }

    /// The sum of the indices that [`fold`](Self::fold) would draw, if the dice are small. One
    /// multiplication takes several faces from the word as the digits of a byte, and a table adds
    /// those up.
    #[inline(always)]
    pub fn sum_of_small(self, generator: &mut Generator, mut dice: u32) -> Option<u64> {
        let Digits {
            count,
            results,
            sums,
        } = DIGITS.get(usize::try_from(self.sides).ok()?.checked_sub(2)?)?;
        let several = Self {
            sides: *results,
            ..self
        };
        let mut total = 0;
        while dice > 0 {
            let size = dice.min(self.size);
            let mut word = generator.word();
            let mut left = size;
            let mut sum = 0;
            while left >= *count {
                sum += u64::from(sums[several.take(&mut word) as u8 as usize]);
                left -= count;
            }
            let (sum, rest) = self.cut(word, left, sum, |sum, index| sum + index);
            if self.is_fair(rest, size) {
                total += sum;
                dice -= size;
            }
        }
        Some(total)
    }

    /// The index of one face: a reroll or an explosion.
    #[inline(always)]
    pub fn one(self, generator: &mut Generator) -> u64 {
        self.batch(generator, 1, 0, |_, index| index)
    }
}

/// As many digits of some base as fit a byte.
struct Digits {
    count: u32,
    results: u64,
    /// The sum of the digits of each byte.
    sums: [u8; 256],
}

/// For the bases from 2 to 16.
static DIGITS: [Digits; 15] = {
    let mut all = [const {
        Digits {
            count: 0,
            results: 0,
            sums: [0; 256],
        }
    }; 15];
    let mut base = 2;
    while base <= 16 {
        let digits = &mut all[base - 2];
        let mut byte = 1;
        digits.count = 256_usize.ilog(base);
        digits.results = base.pow(digits.count) as u64;
        while byte < 256 {
            digits.sums[byte] = digits.sums[byte / base] + (byte % base) as u8;
            byte += 1;
        }
        base += 1;
    }
    all
};

#[cold]
fn is_fair(rest: u64, sides: u64, dice: u32) -> bool {
    let results = sides.pow(dice);
    rest >= results.wrapping_neg() % results
}
