//! Arithmetic on distributions of values. Sums of whole numbers are products of polynomials.

use super::budget::{Budget, ENTRY, Found};
use super::dist::{Dist, Lost, Merge, sum};
use super::weight::Weight;
use crate::arith::{Binary, Compare, Scalar};
use crate::error::Span;

pub(super) type Values<W> = Dist<Scalar, W>;

impl Merge for Scalar {}

/// The weights of the whole numbers from `low` on. The first and the last are possible.
pub(super) struct Dense<W> {
    pub low: i64,
    pub weights: Vec<W>,
}

impl<W: Weight> Dense<W> {
    pub fn into_values(self, lost: Lost<W>) -> Values<W> {
        let last = self.weights.len() - 1;
        let possible = self
            .weights
            .into_iter()
            .enumerate()
            .filter(|(place, weight)| !weight.is_zero() || *place == 0 || *place == last);
        Dist::weighed(
            possible.map(|(place, weight)| (Scalar::int(self.low + place as i64), weight)),
            lost,
        )
    }
}

impl<W: Weight> Values<W> {
    /// The lowest and highest outcome, if all are whole numbers.
    pub fn ends(&self) -> Option<(i64, i64)> {
        let first = self.items.first()?.0.as_int()?;
        self.items
            .iter()
            .try_fold((first, first), |(low, high), (value, _)| {
                value
                    .as_int()
                    .map(|value| (low.min(value), high.max(value)))
            })
    }

    /// The outcomes as a polynomial, if they are whole numbers close enough together.
    fn dense(&self) -> Option<Dense<W>> {
        // Underflow leaves the far tails of a large sum empty, and those cost nothing.
        let (low, high) = self
            .ends()
            .filter(|(low, high)| high.abs_diff(*low) < 64 * self.items.len() as u64)?;
        let mut weights = vec![W::of(0); high.abs_diff(low) as usize + 1];
        self.items.iter().for_each(|(value, weight)| {
            weights[value.words().0.abs_diff(low) as usize] = weight.clone()
        });
        Some(Dense { low, weights })
    }

    pub fn sort(&mut self) {
        self.items.sort_unstable_by(|a, b| a.0.compare(b.0));
    }

    pub fn binary(&self, op: Binary, right: &Self, budget: &Budget<'_>, span: Span) -> Found<Self> {
        if matches!(op, Binary::Add | Binary::Sub)
            && self.items.len() * right.items.len() > 1
            && let Some(((a, b), (c, d))) = self.ends().zip(right.ends())
            && let Some((low, _)) = if op == Binary::Add {
                a.checked_add(c).zip(b.checked_add(d))
            } else {
                a.checked_sub(d).zip(b.checked_sub(c))
            }
            && let Some((left, mut other)) = self.dense().zip(right.dense())
        {
            let (len, words) = (
                left.weights.len() + other.weights.len() - 1,
                self.total.words() + right.total.words(),
            );
            budget.hold(len as u64)?;
            budget.spend(len, 30 + ENTRY * (words - 2))?;
            budget.spend(
                left.weights.len() * other.weights.len(),
                W::product_cost(self.total.words(), right.total.words()),
            )?;
            if op == Binary::Sub {
                other.weights.reverse();
            }
            return Ok(Dense {
                low,
                weights: W::convolve(&left.weights, &other.weights),
            }
            .into_values(Lost::of_both(self, right)));
        }
        self.pair(right, budget, |&left, &right| {
            op.apply(left, right).map_err(|fault| (fault, span))
        })
    }

    /// The sum of `n` independent copies.
    pub fn sum_of(&self, n: usize, budget: &Budget<'_>, span: Span) -> Found<Self> {
        let times = |end: i64| end.checked_mul(n as i64);
        let dense = (n > 1 && self.items.len() > 1)
            .then(|| self.dense())
            .flatten();
        match (
            n,
            self.ends()
                .and_then(|(low, high)| times(low).zip(times(high)))
                .zip(dense),
        ) {
            (0, _) => Ok(Self::certain(Scalar::ZERO)),
            (1, _) => Ok(self.clone()),
            (_, Some(((low, high), dense))) => {
                budget.hold(high.abs_diff(low).saturating_add(1))?;
                let (mean, square) = dense.weights.iter().zip(0..).fold(
                    (0.0, 0.0),
                    |(mean, square), (weight, place)| {
                        let (share, place) = (weight.share(&self.total), f64::from(place));
                        (mean + share * place, square + share * place.powi(2))
                    },
                );
                let deviation = (square - mean.powi(2)).max(0.0).sqrt();
                budget.spend(
                    1,
                    W::power_cost(
                        dense.weights.len() as u64,
                        deviation,
                        self.total.words(),
                        n as u64,
                    ),
                )?;
                let whole = Dist {
                    items: [((), self.mass())].into(),
                    lost: self.lost.clone(),
                    total: self.total.clone(),
                };
                let lost = if self.lost.is_none() {
                    Lost::none()
                } else {
                    whole
                        .repeated(n, |a, b| a.pair(b, budget, |_, _| Ok(())))?
                        .lost
                };
                Ok(Dense {
                    low,
                    weights: W::power(&dense.weights, n),
                }
                .into_values(lost))
            }
            _ => self.repeated(n, |a, b| a.binary(Binary::Add, b, budget, span)),
        }
    }

    /// 1 or 0. Each left value is placed among the sorted right ones, so the time is not that of every pair.
    pub fn compare(&self, relation: Compare, mut right: Self, budget: &Budget<'_>) -> Found<Self> {
        if self.items.len().min(right.items.len()) < 4 {
            return self.pair(&right, budget, |&left, &right| {
                Ok(relation.holds(left, right).into())
            });
        }
        budget.spend(
            self.items.len() + right.items.len(),
            3 * (ENTRY + W::product_cost(self.total.words(), right.total.words())),
        )?;
        right.sort();
        let weights = || right.items.iter().map(|(_, weight)| weight);
        let (below, above) = (running_sums(weights()), running_sums(weights().rev()));
        let mut sides = [None, None];
        for (value, weight) in &self.items {
            let (start, len) = (
                right
                    .items
                    .partition_point(|(other, _)| other.compare(*value).is_lt()),
                right.items.len(),
            );
            let end = right
                .items
                .partition_point(|(other, _)| other.compare(*value).is_le());
            let parts = [
                (start, &below[start]),
                (end - start, &sum(weights().take(end).skip(start))),
                (len - end, &above[len - end]),
            ];
            for ((_, mass), side) in parts
                .into_iter()
                .zip([1, 0, -1])
                .filter(|((count, _), _)| *count > 0)
            {
                sides[usize::from(relation.accepts(side.cmp(&0)))]
                    .get_or_insert_with(|| W::of(0))
                    .add_product(weight, mass);
            }
        }
        let outcomes = [Scalar::ZERO, Scalar::ONE]
            .into_iter()
            .zip(sides)
            .filter_map(|(truth, weight)| Some((truth, weight?)));
        Ok(Dist::weighed(outcomes, Lost::of_both(self, &right)))
    }
}

/// The sum of the first k weights, for every k from 0 to all.
pub(super) fn running_sums<'a, W: Weight + 'a>(weights: impl Iterator<Item = &'a W>) -> Vec<W> {
    let mut sums = vec![W::of(0)];
    for weight in weights {
        let mut next = sums[sums.len() - 1].clone();
        next.add(weight);
        sums.push(next);
    }
    sums
}
