//! Counting the values of sampled runs, in memory that does not grow with their number.

use rustc_hash::FxHashMap;

use super::{Odds, Weights};
use crate::arith::{Form, Scalar};
use crate::dice;

/// One spelling for each outcome: a floating 2.0 is 2, and the faces of text dice are in no particular order.
pub(crate) fn canonical(value: Scalar, texts: usize) -> Scalar {
    match value.form() {
        Form::Float(_) => value.as_whole().map_or(value, Scalar::int),
        Form::Joined(_) => {
            let mut faces: Vec<usize> = dice::split(value, texts).collect();
            faces.sort_unstable();
            dice::join(faces.into_iter().map(Scalar::text), texts)
        }
        _ => value,
    }
}

/// Bins are 2^n wide, for n between these. They nest, and the narrowest that fit are used, so the
/// result does not depend on the order in which values came or on how threads shared them.
const NARROWEST: i32 = -1000;
const WIDEST: i32 = 1023;

#[derive(Clone, Debug)]
pub(crate) struct Tally {
    counts: FxHashMap<Scalar, u64>,
    /// How many of the keys are numbers, and the most that may be.
    numbers: usize,
    limit: usize,
    texts: usize,
    /// Once values are binned: the n of the bins, and the lowest and highest number.
    binned: Option<(i32, Scalar, Scalar)>,
    /// Whether the faces of several text dice were too varied to tell apart.
    blurred: bool,
    pub successes: u64,
}

impl Tally {
    pub fn new(limit: usize, texts: usize) -> Self {
        Self {
            counts: FxHashMap::default(),
            numbers: 0,
            limit,
            texts,
            binned: None,
            blurred: false,
            successes: 0,
        }
    }

    #[inline]
    pub fn add(&mut self, value: Scalar, count: u64) {
        let mut value = if value.as_int().is_some() {
            value
        } else {
            canonical(value, self.texts)
        };
        if let Some((width, low, high)) = self.binned.as_mut().filter(|_| !value.is_text()) {
            *low = std::cmp::min_by(*low, value, |a, b| a.compare(*b));
            *high = std::cmp::max_by(*high, value, |a, b| a.compare(*b));
            value = bin(value, *width);
        }
        self.count(value, count);
        if self.counts.len() > self.limit {
            self.shrink();
        }
    }

    #[inline]
    fn count(&mut self, mut key: Scalar, count: u64) {
        if self.blurred && matches!(key.form(), Form::Joined(_)) {
            key = Scalar::many(dice::split(key, self.texts).count() as u64);
        }
        let sum = self.counts.entry(key).or_default();
        self.numbers += usize::from(*sum == 0 && !key.is_text());
        *sum += count;
    }

    pub fn merge(&mut self, other: Self) {
        if other.blurred {
            self.blurred = true;
            self.rebuild(NARROWEST);
        }
        if let Some((width, low, high)) = other.binned {
            self.widen(
                width.max(self.binned.map_or(width, |own| own.0)),
                [low, high],
            );
        }
        self.successes += other.successes;
        // In another table's order, keys would crowd together in this one while it is still small.
        self.counts.reserve(
            other
                .counts
                .len()
                .min(self.limit.saturating_sub(self.counts.len())),
        );
        other
            .counts
            .into_iter()
            .for_each(|(value, count)| self.add(value, count));
    }

    #[cold]
    fn shrink(&mut self) {
        if self.counts.len() - self.numbers > self.limit + self.texts && !self.blurred {
            self.blurred = true;
            self.rebuild(NARROWEST);
        }
        if self.numbers <= self.limit.max(4) {
            return;
        }
        let mut values: Vec<Scalar> = self
            .counts
            .keys()
            .copied()
            .filter(|value| !value.is_text())
            .collect();
        values.sort_unstable_by(|a, b| a.compare(*b));
        let fits = |width: i32| {
            values
                .chunk_by(|&a, &b| bin(a, width) == bin(b, width))
                .nth(self.limit.max(4))
                .is_none()
        };
        let narrowest = self
            .binned
            .map_or(NARROWEST, |(width, ..)| width + 1)
            .min(WIDEST);
        let wider: Vec<i32> = (narrowest..WIDEST).collect();
        let width = if fits(narrowest) {
            narrowest
        } else {
            narrowest + wider.partition_point(|&width| !fits(width)) as i32
        };
        self.widen(width, []);
    }

    /// Bins the values, and widens the known ends to hold `also`.
    fn widen<const N: usize>(&mut self, width: i32, also: [Scalar; N]) {
        let mut ends: Vec<Scalar> = self
            .ends()
            .into_iter()
            .flat_map(<[Scalar; 2]>::from)
            .chain(also)
            .collect();
        ends.sort_unstable_by(|a, b| a.compare(*b));
        self.binned = ends
            .first()
            .zip(ends.last())
            .map(|(&low, &high)| (width, low, high));
        self.rebuild(width);
    }

    fn rebuild(&mut self, width: i32) {
        let old: Vec<(Scalar, u64)> = self.counts.drain().collect();
        self.numbers = 0;
        for (value, count) in old {
            self.count(
                if value.is_text() || self.binned.is_none() {
                    value
                } else {
                    bin(value, width)
                },
                count,
            );
        }
    }

    fn ends(&self) -> Option<(Scalar, Scalar)> {
        let numbers = || self.counts.keys().copied().filter(|value| !value.is_text());
        let seen = || {
            numbers()
                .min_by(|a, b| a.compare(*b))
                .zip(numbers().max_by(|a, b| a.compare(*b)))
        };
        self.binned.map(|(_, low, high)| (low, high)).or_else(seen)
    }

    /// The odds, as shares of `rolls` runs.
    pub fn into_odds(self, rolls: u64) -> Odds {
        let (ends, share) = (self.ends(), |count: u64| count as f64 / rolls as f64);
        let mut counts: Vec<(Scalar, u64)> = self.counts.into_iter().collect();
        counts.sort_unstable_by(|a, b| a.0.compare(b.0).then(a.0.words().cmp(&b.0.words())));
        Odds {
            outcomes: counts
                .iter()
                .map(|&(value, count)| (value, share(count)))
                .collect(),
            errors: share(rolls - counts.iter().map(|(_, count)| count).sum::<u64>()),
            weights: Weights::Counts(counts.into_iter().map(|(_, count)| count).collect()),
            ends,
            success: share(self.successes),
            error: None,
            truncated: 0.0,
            bin_width: self.binned.map(|(width, ..)| libm::ldexp(1.0, width)),
        }
    }
}

/// The low end of the bin, 2^`width` wide, that holds a number.
fn bin(value: Scalar, width: i32) -> Scalar {
    if let Some(whole) = value.as_int().filter(|_| width < 63) {
        return Scalar::int(whole >> width.max(0) << width.max(0));
    }
    let scaled = libm::ldexp(value.to_f64(), -width);
    let low = if scaled.is_finite() {
        libm::ldexp(libm::floor(scaled), width)
    } else {
        value.to_f64()
    };
    Scalar::float(low.max(f64::MIN)).map_or(value, |low| canonical(low, 0))
}
