//! Counting a column of results. Small whole numbers are counted in a table: by their bits, or two lanes to an increment.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i8x64, u16x32};

use super::batch::{Batch, Cell};
use super::column::{Column, LANES, Lane};
use super::values::Values;
use crate::arith::Scalar;
use crate::dice::Interval;
use crate::stats::Tally;

const TABLE: usize = 1 << 16;
/// Up to so many places, a table of every pair of them stays in the first-level cache where it is used.
const MOST_PAIRED: usize = 128;
/// Up to so many, places are counted by their bits, with no increment for each lane.
const MOST_SLICED: usize = 1 << PLANES;
const PLANES: usize = 6;
/// Texts are given places in the table while they are this few.
const MOST_TEXTS: usize = 32;

/// A bit for each lane.
type Plane = [u64; LANES / 64];

pub(super) struct Histogram {
    pub tally: Tally,
    /// Empty until it is first used, and never if `is_short`.
    table: Vec<u32>,
    /// Scratch for counting by bits.
    planes: Option<Box<[Plane; MOST_SLICED]>>,
    /// A place stands for a number from `low` on, then for a text, and last for a lane that is not counted.
    low: i64,
    numbers: usize,
    texts: usize,
    /// Batches since the table was emptied.
    batches: u32,
    /// Whether the simulation is too short, or has too many results, for a table to pay.
    is_short: bool,
}

impl Histogram {
    pub fn new(tally: Tally, texts: usize, is_short: bool) -> Self {
        Self {
            tally,
            table: Vec::new(),
            planes: None,
            low: 0,
            numbers: 0,
            texts: if texts <= MOST_TEXTS { texts } else { 0 },
            batches: 0,
            is_short,
        }
    }

    pub fn into_tally(mut self) -> Tally {
        self.flush();
        self.tally
    }

    fn places(&self) -> usize {
        self.numbers + self.texts + 1
    }

    fn flush(&mut self) {
        if std::mem::take(&mut self.batches) == 0 {
            return;
        }
        let places = self.places();
        let mut counts = vec![0_u64; places];
        if places <= MOST_SLICED {
            // From the lanes that have at least the bits of a place, to those that have just those bits.
            for bit in (0..PLANES).map(|plane| 1 << plane) {
                (0..places)
                    .filter(|place| place & bit != 0)
                    .for_each(|place| self.table[place ^ bit] -= self.table[place]);
            }
        }
        let is_paired = (MOST_SLICED + 1..=MOST_PAIRED).contains(&places);
        let used = if is_paired { places * places } else { places };
        for (key, count) in self.table[..used]
            .iter_mut()
            .enumerate()
            .filter(|(_, count)| **count > 0)
        {
            let count = u64::from(std::mem::take(count));
            counts[key % places] += count;
            counts[key / places] += if is_paired { count } else { 0 };
        }
        for (place, &count) in counts[..places - 1]
            .iter()
            .enumerate()
            .filter(|(_, count)| **count > 0)
        {
            self.tally.add(
                place
                    .checked_sub(self.numbers)
                    .map_or_else(|| Scalar::int(self.low + place as i64), Scalar::text),
                count,
            );
        }
    }

    fn covers(&self, (low, high): Interval) -> bool {
        self.low <= low && i128::from(high) < i128::from(self.low) + self.numbers as i128
    }

    /// Moves the table so that it has a place for each of these numbers, if it can.
    fn cover(&mut self, (low, high): Interval) -> bool {
        if !self.covers((low, high)) {
            let (low, high) = if self.numbers == 0 {
                (low, high)
            } else {
                (
                    low.min(self.low),
                    high.max(self.low + (self.numbers - 1) as i64),
                )
            };
            if self.is_short || high.abs_diff(low) >= (TABLE - MOST_TEXTS - 2) as u64 {
                return false;
            }
            self.flush();
            self.table = if self.table.is_empty() {
                vec![0; TABLE]
            } else {
                std::mem::take(&mut self.table)
            };
            (self.low, self.numbers) = (low, high.abs_diff(low) as usize + 1);
        }
        true
    }

    /// Counts a result in the batch's active lanes.
    pub fn add<'s, T: Lane>(&mut self, batch: &Batch<'s, T>, cell: &Cell<'s, T>) {
        if let Some(verdicts) = &cell.verdicts {
            let mut verdicts = verdicts.clone();
            batch.restrict(&mut verdicts);
            self.tally.successes += verdicts.count() as u64;
        }
        let is_active = |lane: usize| {
            batch
                .active
                .as_ref()
                .is_none_or(|active| active[lane].is_set())
        };
        let left = match &cell.values {
            Values::Same(value) => {
                let lanes = batch.active.as_ref().map_or(LANES, Column::count);
                if lanes > 0 {
                    self.tally.add(*value, lanes as u64);
                }
                return;
            }
            Values::Whole(whole)
                if self.covers(whole.bounds) || self.cover(whole.column.ends()) =>
            {
                let low = T::of(self.low);
                return match &batch.active {
                    None => self.count(batch, &whole.column, low),
                    Some(active) => {
                        let skipped = T::of(self.places() as i64 - 1);
                        self.count(
                            batch,
                            &batch
                                .shelf
                                .make([&whole.column, active], move |[value, active]| {
                                    active.pick(value.minus(low), skipped)
                                }),
                            T::of(0),
                        )
                    }
                };
            }
            Values::Whole(_) => None,
            Values::Mixed(nums, dens) => self.count_mixed(batch, nums, dens),
        };
        if left.as_ref().is_none_or(|left| left.count() > 0) {
            let lanes = (0..LANES).filter(|&lane| {
                left.as_ref()
                    .map_or_else(|| is_active(lane), |left| left[lane].is_set())
            });
            lanes.for_each(|lane| self.tally.add(cell.values.at(lane), 1));
            batch.shelf.count_passes(400);
        }
    }

    /// Counts the whole numbers and texts among mixed values, and gives the mask of the active lanes that are neither.
    fn count_mixed<'s, T: Lane>(
        &mut self,
        batch: &Batch<'s, T>,
        nums: &Column<'s, T>,
        dens: &Column<'s, T>,
    ) -> Option<Column<'s, T>> {
        let (whole, text) = (
            T::of(1),
            T::of(if self.texts > 0 { Scalar::TEXT_TAG } else { 1 }),
        );
        if !self.cover(
            batch
                .shelf
                .make([nums, dens], move |[num, den]| num & T::mask(den == whole))
                .ends(),
        ) {
            return None;
        }
        let [low, texts, skipped] =
            [self.low, self.numbers as i64, self.places() as i64 - 1].map(T::of);
        let mut left = batch
            .active
            .clone()
            .unwrap_or_else(|| batch.shelf.filled(T::mask(true)));
        let mut places = batch.shelf.take();
        places.update_with(&mut left, [nums, dens], move |_, active, [num, den]| {
            let is_counted = active & T::mask((den == whole) | (den == text));
            (
                is_counted.pick(
                    if den == whole {
                        num.minus(low)
                    } else {
                        num.plus(texts)
                    },
                    skipped,
                ),
                active & !is_counted,
            )
        });
        self.count(batch, &places, T::of(0));
        Some(left)
    }

    /// Counts the place `lane - low` of every lane.
    fn count<T: Lane>(&mut self, batch: &Batch<'_, T>, lanes: &[T; LANES], low: T) {
        let places = self.places();
        let table: &mut [u32; TABLE] = self
            .table
            .as_mut_slice()
            .try_into()
            .expect("the table is made before it is used");
        let place = move |lane: T| lane.minus(low).wide() as u16;
        if places <= MOST_SLICED {
            let planes = self
                .planes
                .get_or_insert_with(|| Box::new([Plane::default(); MOST_SLICED]));
            dispatch!(batch.shelf.level, simd => count_sliced(simd, &mut table[..places], lanes, low, planes));
        } else if places <= MOST_PAIRED {
            let (mut keys, (front, back)) = ([0_u16; LANES / 2], lanes.split_at(LANES / 2));
            let pairs = keys.iter_mut().zip(front.iter().zip(back));
            dispatch!(batch.shelf.level, _ => pairs.for_each(|(key, (&a, &b))| *key = place(a).wrapping_mul(places as u16).wrapping_add(place(b))));
            increment(table, &keys, |key| key);
        } else {
            increment(table, lanes, place);
        }
        batch.shelf.count_passes(8);
        self.batches += 1;
        if self.batches == u32::MAX / LANES as u32 {
            self.flush();
        }
    }
}

/// Not compiled for the vector sets: with them the compiler extracts keys from vectors, which is slower.
#[inline(never)]
fn increment<K: Copy>(table: &mut [u32; TABLE], keys: &[K], place: impl Fn(K) -> u16) {
    for keys in keys.as_chunks::<8>().0 {
        for &key in keys {
            table[usize::from(place(key))] += 1;
        }
    }
}

/// Takes the places apart into planes of one bit for each lane. The lanes that have at least the bits of a place are
/// then an `and` of planes, and their number, which is what is added to its count, is a count of bits.
#[inline(always)]
fn count_sliced<S: Simd, T: Lane>(
    simd: S,
    counts: &mut [u32],
    lanes: &[T; LANES],
    low: T,
    having: &mut [Plane; MOST_SLICED],
) {
    // The order of the lanes does not matter, so the back half is laid over the front.
    let (mut pairs, (front, back)) = ([0_u16; LANES / 2], lanes.split_at(LANES / 2));
    for (pair, (&a, &b)) in pairs.iter_mut().zip(front.iter().zip(back)) {
        *pair = a.minus(low).wide() as u16 | (b.minus(low).wide() as u16) << 8;
    }
    counts[0] += LANES as u32;
    #[inline(always)]
    fn ones(plane: &Plane) -> u32 {
        let mut ones = 0;
        for word in plane {
            ones += u64::from(word.count_ones());
        }
        ones as u32
    }
    for bit in 0..counts.len().next_power_of_two().ilog2() {
        let (lower, upper) = having.split_at_mut(1 << bit);
        let ([plane, both @ ..], [count, counts @ ..]) = (upper, &mut counts[1 << bit..]) else {
            return;
        };
        for (word, pairs) in plane.iter_mut().zip(pairs.as_chunks::<32>().0) {
            let bytes: i8x64<S> = (u16x32::from_slice(simd, pairs) << (7 - bit)).bitcast();
            *word = bytes.simd_lt(i8x64::splat(simd, 0)).to_bitmask();
        }
        *count += ones(plane);
        for ((both, rest), count) in both.iter_mut().zip(&lower[1..]).zip(counts) {
            *both = std::array::from_fn(|word| plane[word] & rest[word]);
            *count += ones(both);
        }
    }
}
