//! Exactly uniform faces for a whole column.
//!
//! Eight xoshiro256++ generators run side by side, and each 64-bit word is cut into four of 16 bits. Those are
//! multiplied and rejected as in [`crate::rng`], up to four dice to a word. The faces depend neither on the
//! instruction set nor on the width of the lanes, which is what lets a batch be replayed on wider ones.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x32, u64x8};

use super::column::{Block, Column, LANES, Lane, Shelf};
use super::ledger::{self, Account, Ledger};
use crate::dice::Faces;
use crate::rng::{Batching, Generator};
use crate::vm::Draw;

/// The generators of a block of a simulation.
#[derive(Clone)]
pub(super) struct Streams {
    state: [[u64; 8]; 4],
    /// For dice too large for a 16-bit word, and for sides that differ from lane to lane.
    scalar: Generator,
}

impl Streams {
    pub fn new(mut seeds: impl FnMut() -> u64) -> Self {
        Self {
            state: [(); 4].map(|()| [(); 8].map(|()| seeds())),
            scalar: Generator::new(seeds()),
        }
    }

    /// Fills `words` with words that are fair for a batch with so many `results`, at most 2^16.
    pub fn fill(&mut self, level: Level, words: &mut [u16; LANES], results: u32) {
        let state = &mut self.state;
        dispatch!(level, simd => fill(simd, state, words, results));
    }
}

#[inline(always)]
fn next<S: Simd>([a, b, c, d]: &mut [u64x8<S>; 4]) -> u16x32<S> {
    let sum = *a + *d;
    let (word, shifted) = ((sum << 23 | sum >> 41) + *a, *b << 17);
    *c ^= *a;
    *d ^= *b;
    *b ^= *c;
    *a ^= *d;
    *c ^= shifted;
    *d = *d << 45 | *d >> 19;
    word.bitcast()
}

#[inline(always)]
fn fill<S: Simd>(simd: S, saved: &mut [[u64; 8]; 4], words: &mut [u16; LANES], results: u32) {
    let mut state = [0, 1, 2, 3].map(|_| u64x8::splat(simd, 0));
    for (vector, saved) in state.iter_mut().zip(&*saved) {
        *vector = u64x8::from_slice(simd, saved);
    }
    let (factor, least) = (
        u16x32::splat(simd, results as u16),
        u16x32::splat(simd, (WORD % results) as u16),
    );
    // The chunks with an unfair word are listed and mended afterwards, since a branch for each would be mispredicted.
    let (chunks, mut unfair, mut listed) = (words.as_chunks_mut::<32>().0, [0_u8; CHUNKS], 0);
    for (place, chunk) in chunks.iter_mut().enumerate() {
        let word = next(&mut state);
        word.store_slice(chunk);
        unfair[listed % CHUNKS] = place as u8;
        listed += usize::from(!(word * factor).simd_ge(least).all_true());
    }
    while listed > 0 {
        for entry in 0..std::mem::take(&mut listed) {
            let place = unfair[entry % CHUNKS];
            let chunk = &mut chunks[usize::from(place) % CHUNKS];
            let old = u16x32::from_slice(simd, chunk);
            let word = (old * factor).simd_ge(least).select(old, next(&mut state));
            word.store_slice(chunk);
            unfair[listed % CHUNKS] = place;
            listed += usize::from(!(word * factor).simd_ge(least).all_true());
        }
    }
    for (vector, saved) in state.iter().zip(saved) {
        vector.store_slice(saved);
    }
}

/// How many 16-bit words there are.
const WORD: u32 = 1 << 16;
/// How many vectors of words fill a column.
const CHUNKS: usize = LANES / 32;
const MOST_PER_WORD: usize = 4;
/// The places for [`Known`] dice, each of which is chosen by the remainder of the sides.
const MOST_KNOWN: usize = 11;

/// What is kept about dice with some number of sides.
struct Known {
    /// The sides, in every lane.
    sides: Block<u16>,
    /// What a word costs for each number of dice cut from it. More dice need fewer words but have more rejected.
    by_size: [u64; MOST_PER_WORD],
}

impl Known {
    fn new(sides: u32) -> Self {
        // A vector with a rejected word is made again, and the first of a column costs a mispredicted branch.
        let price = |results: u32| {
            u64::from(WORD + 40 * (WORD % results) + (128 * (WORD % results)).min(WORD / 8))
        };
        let results = |place: usize| {
            sides
                .checked_pow(place as u32 + 1)
                .filter(|&results| results <= WORD)
        };
        Self {
            sides: Block([sides as u16; LANES]),
            by_size: std::array::from_fn(|place| results(place).map_or(u32::MAX.into(), price)),
        }
    }

    /// How many of so many dice to cut from each word.
    #[inline]
    fn best(&self, dice: u64) -> u32 {
        let costs: [u64; MOST_PER_WORD] = std::array::from_fn(|place| {
            dice.min(60).div_ceil(place as u64 + 1) * self.by_size[place]
        });
        (1..)
            .zip(costs)
            .min_by_key(|&(_, cost)| cost)
            .map_or(1, |(size, _)| size)
    }
}

/// Folds `N` faces from each word into two columns, and tells in how many lanes the second is then not zero.
/// With `PAIR` false the second is not touched.
///
/// The compiler finds the 16-bit high multiply, which doubles the speed, only if both factors are loaded in the loop.
/// So the sides come as a column too.
#[inline(always)]
fn cut<T: Lane, const N: u32, const PAIR: bool>(
    first: &mut [T; LANES],
    second: &mut [T; LANES],
    words: &[u16; LANES],
    all_sides: &[u16; LANES],
    (sides, skip): (u16, u16),
    add: impl Fn(T, T, T) -> (T, T),
) -> usize {
    let mut zeros = T::default();
    for lane in 0..LANES {
        let (mut word, mut pair) = (
            words[lane].wrapping_mul(skip),
            (first[lane], if PAIR { second[lane] } else { zeros }),
        );
        for _ in 0..N {
            pair = add(
                pair.0,
                pair.1,
                T::of((((u32::from(word) * u32::from(all_sides[lane])) >> 16) as u16).into()),
            );
            word = word.wrapping_mul(sides);
        }
        first[lane] = pair.0;
        if PAIR {
            (second[lane], zeros) = (pair.1, zeros.minus(T::mask(!pair.1.is_set())));
        }
    }
    LANES - zeros.wide() as usize
}

/// The faces of one die, a column at a time.
pub(super) struct Dealer {
    words: Box<Block<u16>>,
    /// The sides that the words are fair for, and how many more faces each holds.
    sides: u32,
    left: u32,
    known: [Option<Box<Known>>; MOST_KNOWN],
    pub ledger: Option<Ledger>,
}

impl Dealer {
    pub fn new() -> Self {
        Self {
            words: Block::boxed(),
            sides: 0,
            left: 0,
            known: Default::default(),
            ledger: None,
        }
    }

    #[inline]
    fn ledger(&mut self) -> Option<&mut Ledger> {
        self.ledger.as_mut().filter(|_| ledger::IS_KEPT)
    }

    /// The accounts of the ledger, if there is one.
    #[inline]
    pub fn accounts(&mut self) -> &mut [Account] {
        self.ledger().map_or(&mut [], |ledger| &mut ledger.accounts)
    }

    /// The index of a face for one lane.
    #[inline(always)]
    pub fn one(&mut self, streams: &mut Streams, die: Batching, lane: usize) -> u64 {
        let index = die.one(&mut streams.scalar);
        self.ledger()
            .map_or(index, |ledger| ledger.load_face(lane, index, die.sides))
    }

    /// Records the `taken` faces that are about to be folded, by a plain reading of the words. Past the first dice,
    /// a lane of a `PAIR` uses faces only while its second column is not zero.
    fn record_fold<T: Lane, const PAIR: bool>(
        &mut self,
        taken: u32,
        [first, second]: &[Column<'_, T>; 2],
        add: &dyn Fn(T, T, T) -> (T, T),
    ) {
        let Some(ledger) = &mut self.ledger else {
            return;
        };
        let sides = u64::from(self.sides);
        for account in &mut ledger.accounts {
            let word = u64::from(self.words.0[account.lane]);
            let mut pair = (first[account.lane], second[account.lane]);
            for place in 1..=taken {
                let index = ((word * sides.pow(self.left + place)) >> 16) % sides;
                if !PAIR || account.purpose.1 == Draw::First || pair.1.is_set() {
                    account.record(index);
                }
                pair = add(pair.0, pair.1, T::of(index as i64));
            }
        }
    }

    /// Forgets the faces in hand, so that a batch depends on its generators alone.
    pub fn reset(&mut self) {
        self.left = 0;
    }

    /// Makes sure that there are faces in hand. About `wanted` will be asked for.
    fn prepare<T: Lane>(
        &mut self,
        shelf: &Shelf<T>,
        streams: &mut Streams,
        sides: u32,
        wanted: u64,
    ) {
        if self.left == 0 || self.sides != sides {
            let known = &mut self.known[sides as usize % MOST_KNOWN];
            known.take_if(|known| u32::from(known.sides.0[0]) != sides);
            (self.sides, self.left) = (
                sides,
                known
                    .get_or_insert_with(|| Box::new(Known::new(sides)))
                    .best(wanted),
            );
            streams.fill(shelf.level, &mut self.words.0, sides.pow(self.left));
            shelf.count_passes(3);
            if let Some(ledger) = self.ledger.as_mut().filter(|_| ledger::IS_KEPT) {
                ledger.load_words(&mut self.words.0);
            }
        }
    }

    /// Folds up to `dice` faces into a column, or a `PAIR` of them. `add` is given the two lanes and a face's index.
    /// It tells how many faces it took, and in how many lanes the second column is not zero.
    #[inline]
    pub fn fold<T: Lane, const PAIR: bool>(
        &mut self,
        (shelf, streams): (&Shelf<T>, &mut Streams),
        (sides, dice): (u32, u64),
        columns: &mut [Column<'_, T>; 2],
        add: impl Fn(T, T, T) -> (T, T),
    ) -> (u64, usize) {
        self.prepare(shelf, streams, sides, dice);
        let taken = u64::from(self.left).min(dice) as u32;
        self.left -= taken;
        if self.ledger().is_some() {
            self.record_fold::<T, PAIR>(taken, columns, &add);
        }
        // The faces are taken from the back of the word, so the word itself need not be rewritten.
        let factors = (sides as u16, (sides as u16).wrapping_pow(self.left));
        let ([first, second], words) = (columns, &self.words.0);
        let (first, second) = (first.lanes_mut(), second.lanes_mut());
        let all_sides = &self.known[sides as usize % MOST_KNOWN]
            .as_ref()
            .expect("it was just prepared")
            .sides
            .0;
        shelf.count_passes(taken.into());
        let set = dispatch!(shelf.level, _ => match taken {
            1 => cut::<T, 1, PAIR>(first, second, words, all_sides, factors, add),
            2 => cut::<T, 2, PAIR>(first, second, words, all_sides, factors, add),
            3 => cut::<T, 3, PAIR>(first, second, words, all_sides, factors, add),
            _ => cut::<T, 4, PAIR>(first, second, words, all_sides, factors, add),
        });
        (taken.into(), set)
    }

    /// A column of faces. About `wanted` will be asked for.
    pub fn deal<'s, T: Lane>(
        &mut self,
        shelf: &'s Shelf<T>,
        streams: &mut Streams,
        faces: Faces<'_>,
        wanted: u64,
    ) -> Column<'s, T> {
        let mut column = shelf.take();
        let Some(sides) = word_sides(faces) else {
            let batching = Batching::new(faces.sides());
            for (lane, face) in column.lanes_mut().iter_mut().enumerate() {
                *face = T::of(faces.number(self.one(streams, batching, lane)));
            }
            shelf.count_passes(40);
            return column;
        };
        self.prepare(shelf, streams, sides, wanted);
        let first = T::of(match faces {
            Faces::Range { first, .. } => first,
            Faces::Listed(_) => 0,
        });
        let mut columns = [column, shelf.take()];
        self.fold::<T, false>(
            (shelf, streams),
            (sides, 1),
            &mut columns,
            move |_, none, index| (index.plus(first), none),
        );
        let [mut column, _] = columns;
        if let Faces::Listed(list) = faces {
            list_faces(shelf, &mut column, faces, list.run_count());
        }
        column
    }
}

/// The sides of a die that is cut from 16-bit words. Its indices fit every lane.
pub(super) fn word_sides(faces: Faces<'_>) -> Option<u32> {
    Some(faces.sides())
        .filter(|&sides| sides <= i16::MAX as u64)
        .map(|sides| sides as u32)
}

/// Turns indices into the faces of a list.
fn list_faces<T: Lane>(
    shelf: &Shelf<T>,
    column: &mut Column<'_, T>,
    faces: Faces<'_>,
    runs: usize,
) {
    if runs > 8 {
        column
            .lanes_mut()
            .iter_mut()
            .for_each(|lane| *lane = T::of(faces.number(lane.wide() as u64)));
        return shelf.count_passes(20);
    }
    let indices = column.clone();
    for (start, (first, _)) in faces.runs() {
        let (start, shift) = (T::of(start as i64), T::of(first.wrapping_sub(start as i64)));
        column.update([&indices], move |face, [index]| {
            if index >= start {
                index.plus(shift)
            } else {
                face
            }
        });
    }
}
