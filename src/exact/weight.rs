//! The two kinds of number that the exact engine weighs outcomes with.
//!
//! Big integers count ways over a common total, so nothing is ever divided. Floats are kept as shares of 1, so nothing
//! overflows; they are only added and multiplied, never subtracted, so small tails stay right in relative terms.

use dashu_int::UBig;
use dashu_int::ops::{BitTest, Gcd};
use fearless_simd::{Level, dispatch};

use crate::stats::Weights;

pub(super) trait Weight: Clone + PartialEq {
    fn of(count: u64) -> Self;
    fn is_zero(&self) -> bool;
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    fn add_product(&mut self, a: &Self, b: &Self);
    /// `self / total` as a float.
    fn share(&self, total: &Self) -> f64;
    /// Its size in machine words.
    fn words(&self) -> u64;
    /// The units of work of one `add_product` in a tight loop, on weights of so many words.
    fn product_cost(a: u64, b: u64) -> u64;

    /// Rescales weights that add up to `total`, if that keeps them in range, and gives their new total.
    fn normalize<'a>(weights: impl Iterator<Item = &'a mut Self>, total: Self) -> Self
    where
        Self: 'a;
    /// Factors that bring two totals to a common one.
    fn common(a: &Self, b: &Self) -> (Self, Self);
    /// For each k, the weight of k of `n` dice falling in `hit` and the others in `rest`. It lacks the two factors
    /// that [`ways`](Self::ways) gives, for `hit` and k and for `rest` and n - k.
    fn binomials(n: usize, hit: &Self, rest: &Self) -> Vec<Self>;
    /// The weight of `n` dice that fall somewhere in `mass`, given that they do.
    fn ways(mass: &Self, n: usize) -> Self;

    /// Multiplies two polynomials, neither empty.
    fn convolve(a: &[Self], b: &[Self]) -> Vec<Self>;
    /// Raises a polynomial whose first term is not zero to a power of at least 1.
    fn power(base: &[Self], n: usize) -> Vec<Self>;
    /// `deviation` is that of the base as a distribution.
    fn power_cost(terms: u64, deviation: f64, words: u64, n: u64) -> u64;

    fn into_weights(numerators: Vec<Self>, total: Self) -> Weights;
}

impl Weight for f64 {
    fn of(count: u64) -> Self {
        count as Self
    }

    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        *self += a * b;
    }

    fn share(&self, total: &Self) -> f64 {
        if total.is_zero() { 0.0 } else { self / total }
    }

    fn words(&self) -> u64 {
        1
    }

    fn product_cost(_: u64, _: u64) -> u64 {
        1
    }

    fn normalize<'a>(weights: impl Iterator<Item = &'a mut Self>, total: Self) -> Self {
        weights.for_each(|weight| *weight = weight.share(&total));
        1.0
    }

    fn common(a: &Self, b: &Self) -> (Self, Self) {
        (1.0, a.share(b))
    }

    /// Built outwards from the likeliest k, so that the ends underflow and the middle never does.
    fn binomials(n: usize, hit: &Self, rest: &Self) -> Vec<Self> {
        let mut row = vec![0.0; n + 1];
        let mode = (((n + 1) as Self * hit.share(&(hit + rest))) as usize).min(n);
        row[mode] = 1.0;
        (mode..n).for_each(|k| {
            row[k + 1] = row[k] * ((n - k) as Self * hit).share(&((k + 1) as Self * rest))
        });
        (0..mode).rev().for_each(|k| {
            row[k] = row[k + 1] * ((k + 1) as Self * rest).share(&((n - k) as Self * hit))
        });
        let total = row.iter().sum();
        Self::normalize(row.iter_mut(), total);
        row
    }

    fn ways(_: &Self, _: usize) -> Self {
        1.0
    }

    fn convolve(a: &[Self], b: &[Self]) -> Vec<Self> {
        #[inline(always)]
        fn pass(product: &mut [f64], short: &[f64], long: &[f64]) {
            let tail = |weights: &mut dyn Iterator<Item = &f64>| {
                weights.take_while(|weight| **weight == 0.0).count()
            };
            let start = tail(&mut long.iter());
            let long = &long[start..(long.len() - tail(&mut long.iter().rev())).max(start)];
            for (offset, &factor) in short
                .iter()
                .enumerate()
                .filter(|(_, factor)| **factor != 0.0)
            {
                product[offset + start..]
                    .iter_mut()
                    .zip(long)
                    .for_each(|(sum, term)| *sum += factor * term);
            }
        }
        let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let mut product = vec![0.0; a.len() + b.len() - 1];
        dispatch!(Level::new(), _ => pass(&mut product, short, long));
        // Below the normal floats digits are lost, and some processors are slow.
        product.iter_mut().for_each(|weight| {
            *weight = if *weight < Self::MIN_POSITIVE {
                0.0
            } else {
                *weight
            }
        });
        product
    }

    fn power(base: &[Self], n: usize) -> Vec<Self> {
        (0..n.ilog2()).rev().fold(base.to_vec(), |power, bit| {
            let square = Self::convolve(&power, &power);
            if n >> bit & 1 == 1 {
                Self::convolve(&square, base)
            } else {
                square
            }
        })
    }

    /// Beyond some 38 deviations from the mean every weight has underflowed, and costs nothing.
    fn power_cost(terms: u64, deviation: f64, _: u64, n: u64) -> u64 {
        let half = terms
            .saturating_mul(n / 2)
            .min((76.0 * deviation * ((n / 2) as f64).sqrt()) as u64 + 4 * terms);
        half.saturating_mul(half)
            .saturating_mul(2)
            .saturating_add(terms.saturating_mul(n).saturating_mul(16))
    }

    fn into_weights(_: Vec<Self>, _: Self) -> Weights {
        Weights::Unknown
    }
}

impl Weight for UBig {
    fn of(count: u64) -> Self {
        count.into()
    }

    fn is_zero(&self) -> bool {
        Self::is_zero(self)
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        match (a.is_one(), b.is_one()) {
            (true, _) => *self += b,
            (_, true) => *self += a,
            _ => *self += a * b,
        }
    }

    fn share(&self, total: &Self) -> f64 {
        let leading = |number: &Self| {
            let shift = number.bit_len().saturating_sub(100);
            (
                (number >> shift).to_f64().value(),
                shift.min(i32::MAX as usize) as i32,
            )
        };
        let ((top, up), (bottom, down)) = (leading(self), leading(total));
        libm::ldexp(top.share(&bottom), up - down)
    }

    fn words(&self) -> u64 {
        self.bit_len() as u64 / 64 + 1
    }

    fn product_cost(a: u64, b: u64) -> u64 {
        a.saturating_mul(b).saturating_mul(3).saturating_add(40)
    }

    fn normalize<'a>(_: impl Iterator<Item = &'a mut Self>, total: Self) -> Self {
        total
    }

    fn common(a: &Self, b: &Self) -> (Self, Self) {
        let divisor = if a == b { a.clone() } else { a.gcd(b) };
        (b / &divisor, a / &divisor)
    }

    fn binomials(n: usize, _: &Self, _: &Self) -> Vec<Self> {
        let mut row = vec![Self::ONE; n + 1];
        for k in 1..=n / 2 {
            row[k] = &row[k - 1] * (n + 1 - k) / k;
            row[n - k] = row[k].clone();
        }
        row
    }

    fn ways(mass: &Self, n: usize) -> Self {
        mass.pow(n)
    }

    fn convolve(a: &[Self], b: &[Self]) -> Vec<Self> {
        let mut product = vec![Self::ZERO; a.len() + b.len() - 1];
        let mut start = 0;
        // Dice have runs of equal weights, and a run needs one product for each term of `b`, in a sliding sum.
        for run in a.chunk_by(|left, right| left == right) {
            let (factor, sums) = (
                &run[0],
                &mut product[start..start + run.len() + b.len() - 1],
            );
            start += run.len();
            match run.len() {
                _ if factor.is_zero() => {}
                1 => sums
                    .iter_mut()
                    .zip(b)
                    .filter(|(_, term)| !term.is_zero())
                    .for_each(|(sum, term)| sum.add_product(factor, term)),
                len => {
                    let mut window = Self::ZERO;
                    for (place, sum) in sums.iter_mut().enumerate() {
                        b.get(place)
                            .into_iter()
                            .for_each(|entering| window += entering);
                        b.get(place.wrapping_sub(len))
                            .into_iter()
                            .for_each(|leaving| window -= leaving);
                        sum.add_product(factor, &window);
                    }
                }
            }
        }
        product
    }

    /// J. C. P. Miller's recurrence (Knuth, TAOCP 4.7): each term from those just before it, by an exact division.
    fn power(base: &[Self], n: usize) -> Vec<Self> {
        let (mut power, last) = (vec![base[0].pow(n)], (base.len() - 1) * n);
        let (is_symmetric, is_plain) = (
            base.iter().eq(base.iter().rev()),
            base.iter().all(Self::is_one),
        );
        for k in 1..=last {
            if is_symmetric && 2 * k > last {
                power.push(power[last - k].clone());
                continue;
            }
            if is_plain {
                // The base is (1 - x^s) / (1 - x), and differentiating its power leaves three terms for any s.
                let (sides, zero) = (base.len(), Self::ZERO);
                let back = |places: usize| power.get(k.wrapping_sub(places)).unwrap_or(&zero);
                let gain = back(1) * (n + k - 1) + back(sides + 1) * (last + sides + 1 - k);
                power.push((gain - back(sides) * (sides * (n + 1) - k)) / k);
                continue;
            }
            let (mut gain, mut loss) = (Self::ZERO, Self::ZERO);
            for (j, term) in base
                .iter()
                .enumerate()
                .take(k + 1)
                .skip(1)
                .filter(|(_, term)| !term.is_zero())
            {
                let side = if (n + 1) * j >= k {
                    &mut gain
                } else {
                    &mut loss
                };
                side.add_product(&(term * ((n + 1) * j).abs_diff(k)), &power[k - j]);
            }
            power.push((gain - loss) / (&base[0] * k));
        }
        power
    }

    /// Each word that is kept counts for much, so that the budget bounds memory too.
    fn power_cost(terms: u64, _: f64, words: u64, n: u64) -> u64 {
        let size = words.saturating_mul(n) / 8 + 1;
        let each = terms
            .saturating_mul(Self::product_cost(words, size) + 100)
            .saturating_add(100 * size);
        each.saturating_mul(terms).saturating_mul(n)
    }

    fn into_weights(numerators: Vec<Self>, total: Self) -> Weights {
        Weights::Fractions(numerators, total)
    }
}
