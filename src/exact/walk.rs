//! Walks a pool's faces, not its dice: for each face in order, how many dice show it (Liu, "Icepool: Efficient
//! Computation of Dice Pool Probabilities", 2022). The states are what is left to roll and to keep.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::budget::{Budget, ENTRY, Found};
use super::dist::{Dist, Failure, Lost, Merge, Mix};
use super::numbers::{Dense, Values, running_sums};
use super::pool::{Cell, Counts, total_counts};
use super::weight::Weight;
use crate::arith::Scalar;
use crate::dice::Rank;

/// The ranks that stay of so many dice, counting from the lowest.
fn window(ranks: &[(Rank, i64)], dice: usize) -> std::ops::Range<usize> {
    ranks.iter().fold(0..dice, |kept, (rank, n)| {
        let within = rank.window(*n, kept.len());
        kept.start + within.start..kept.start + within.end
    })
}

/// One kind of die, with its faces in the order of the walk.
struct Kind<W> {
    faces: Vec<(Scalar, W)>,
    /// The weight of the last k faces.
    tails: Vec<W>,
    /// How many faces have been walked.
    done: usize,
}

impl<W: Weight> Kind<W> {
    fn new(values: &Values<W>, falling: bool) -> Self {
        let mut faces = values.items.to_vec();
        faces.sort_unstable_by(|a, b| {
            if falling {
                b.0.compare(a.0)
            } else {
                a.0.compare(b.0)
            }
        });
        Self {
            tails: running_sums(faces.iter().rev().map(|(_, weight)| weight)),
            faces,
            done: 0,
        }
    }

    fn left(&self) -> &W {
        &self.tails[self.faces.len() - self.done]
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    /// The dice of each kind that show a face still to come.
    left: Counts,
    /// How many of the next dice are dropped, and how many after those are kept.
    skip: u32,
    take: u32,
    /// The kept dice that show the face being walked.
    here: u32,
}

type States<A, W> = FxHashMap<State, FxHashMap<A, W>>;

/// The distribution of a fold over the kept dice. `fold` is given each value that some of them show, and how
/// many do, in rising or in falling order.
pub(super) fn walk<A: Merge + Clone, W: Weight>(
    cell: Cell<W>,
    budget: &Budget<'_>,
    start: A,
    fold: impl Fn(&A, Scalar, usize) -> Result<A, Failure>,
) -> Found<Dist<A, W>> {
    let cell = cell.with_known_as_groups();
    let counts = total_counts(
        cell.groups.iter().map(|group| (&*group.brood, group.dice)),
        budget,
    )?;
    let size = |counts: &Counts| counts.iter().map(|&count| count as usize).sum::<usize>();
    let largest = counts
        .items
        .iter()
        .map(|(counts, _)| size(counts))
        .max()
        .unwrap_or(0);
    // The walk ends with the last kept die, so it starts from the end that is nearer to them.
    let falling = window(&cell.ranks, largest).start >= largest - window(&cell.ranks, largest).end;
    let mut kinds: Vec<Kind<W>> = cell
        .groups
        .iter()
        .flat_map(|group| &group.brood.kinds)
        .map(|kind| Kind::new(kind, falling))
        .collect();

    // Every state is weighed as if it had the most dice of each kind, so that all share one total.
    let most: Vec<u32> = (0..kinds.len())
        .map(|kind| {
            counts
                .items
                .iter()
                .map(|(counts, _)| counts[kind])
                .max()
                .unwrap_or(0)
        })
        .collect();
    let words = counts.total.words()
        + kinds
            .iter()
            .zip(&most)
            .map(|(kind, &most)| (kind.left().words() - 1) * u64::from(most))
            .sum::<u64>();
    let cost = W::product_cost(words + largest as u64 / 16, 2);
    budget.spend(counts.items.len() * kinds.len() + largest, cost)?;
    let ways = |kinds: &[Kind<W>], dice: &mut dyn Iterator<Item = u32>| {
        kinds
            .iter()
            .zip(dice)
            .fold(W::of(1), |product, (kind, dice)| {
                product.times(&W::ways(kind.left(), dice as usize))
            })
    };
    let mut out = Mix::new(Lost::none());
    out.lost
        .add(&counts.lost, &ways(&kinds, &mut most.iter().copied()));
    let mut states = States::default();
    for (left, weight) in counts.items {
        let (dice, padding) = (
            size(&left),
            ways(
                &kinds,
                &mut most.iter().zip(&left).map(|(most, own)| most - own),
            ),
        );
        let kept = window(&cell.ranks, dice);
        let state = State {
            left,
            skip: if falling { dice - kept.end } else { kept.start } as u32,
            take: kept.len() as u32,
            here: 0,
        };
        states.insert(
            state,
            FxHashMap::from_iter([(start.clone(), weight.times(&padding))]),
        );
    }

    let mut face = Scalar::ZERO;
    loop {
        let mut going = States::default();
        for (state, folds) in states {
            let finished = (state.take == 0).then(|| ways(&kinds, &mut state.left.iter().copied()));
            let next = finished.is_none().then(|| {
                going
                    .entry(State {
                        here: 0,
                        ..state.clone()
                    })
                    .or_default()
            });
            let mut next = next.ok_or(finished.unwrap_or_else(|| W::of(1)));
            for (folded, weight) in folds {
                let folded = if state.here == 0 {
                    Ok(folded)
                } else {
                    fold(&folded, face, state.here as usize)
                };
                budget.spend(1, ENTRY + folded.as_ref().map_or(0, Merge::cost))?;
                match (folded, &mut next) {
                    (Ok(folded), Ok(next)) => add(next.entry(folded), weight),
                    (Err(failure), Ok(_)) => out.lost.fail(
                        failure,
                        &weight.times(&ways(&kinds, &mut state.left.iter().copied())),
                    ),
                    (folded, Err(rest)) => out.put(budget, folded, &weight, rest)?,
                }
            }
        }
        states = going;
        let faces = kinds
            .iter()
            .filter_map(|kind| kind.faces.get(kind.done))
            .map(|(face, _)| *face);
        let next = faces.min_by(|a, b| {
            if falling {
                b.compare(*a)
            } else {
                a.compare(*b)
            }
        });
        let Some(next) = next.filter(|_| !states.is_empty()) else {
            return Ok(out.finish());
        };
        face = next;
        budget.spend(kinds.len(), 20)?;
        for (index, kind) in kinds.iter_mut().enumerate() {
            // A floating 2.0 and the whole number 2 are one face.
            while kind
                .faces
                .get(kind.done)
                .is_some_and(|(own, _)| own.compare(face).is_eq())
            {
                kind.done += 1;
                states = deal(states, index, kind, budget, cost)?;
            }
        }
    }
}

fn add<A, W: Weight>(entry: Entry<'_, A, W>, weight: W) {
    entry.and_modify(|sum| sum.add(&weight)).or_insert(weight);
}

/// Splits every state by how many dice of one kind show the face that was just walked.
fn deal<A: Merge + Clone, W: Weight>(
    states: States<A, W>,
    index: usize,
    kind: &Kind<W>,
    budget: &Budget<'_>,
    cost: u64,
) -> Found<States<A, W>> {
    let (hit, is_last) = (&kind.faces[kind.done - 1].1, kind.done == kind.faces.len());
    let (mut dealt, mut entries) = (States::default(), 0);
    for (state, folds) in states {
        let dice = state.left[index] as usize;
        let stored: u64 = folds
            .keys()
            .map(|folded| ENTRY + cost + folded.cost())
            .sum();
        budget.spend(
            if is_last { 1 } else { dice + 1 },
            stored + 4 * ENTRY + 2 * cost + 8 * state.left.len() as u64,
        )?;
        for (shown, binomial) in W::binomials(dice, hit, kind.left())
            .into_iter()
            .enumerate()
            .skip(if is_last { dice } else { 0 })
        {
            let (factor, shown) = (binomial.times(&W::ways(hit, shown)), shown as u32);
            let kept = shown.saturating_sub(state.skip).min(state.take);
            let mut next = State {
                skip: state.skip.saturating_sub(shown),
                take: state.take - kept,
                here: state.here + kept,
                ..state.clone()
            };
            next.left[index] -= shown;
            let next = dealt.entry(next).or_default();
            let before = next.len();
            folds.iter().for_each(|(folded, weight)| {
                add(next.entry(folded.clone()), weight.times(&factor))
            });
            entries += (next.len() - before) as u64;
            budget.store(entries, folds.keys().next().map_or(0, Merge::cost))?;
        }
    }
    Ok(dealt)
}

/// The summed `score` of the highest or lowest few of some dice that are all alike, if that is what the cell holds.
///
/// It conditions on the face of the last die kept. The dice before that face are then independent, so their sum is a
/// power of one polynomial, and Horner's rule gathers all the powers.
pub(super) fn sum_of_end<W: Weight>(
    cell: &Cell<W>,
    budget: &Budget<'_>,
    score: impl Fn(Scalar) -> Scalar,
) -> Option<Found<Values<W>>> {
    let ([group], []) = (&cell.groups[..], &cell.known[..]) else {
        return None;
    };
    let (n, kept) = (group.dice, window(&cell.ranks, group.dice));
    let kind = Kind::new(
        group
            .brood
            .as_single()
            .filter(|_| !kept.is_empty() && (kept.start == 0 || kept.end == n))?,
        kept.end == n,
    );
    let scores: Vec<i64> = kind
        .faces
        .iter()
        .map(|(face, _)| score(*face).as_int())
        .collect::<Option<_>>()?;
    let (low, high, k) = (*scores.iter().min()?, *scores.iter().max()?, kept.len());
    let span = Some(high.abs_diff(low)).filter(|&span| span < 64 * scores.len() as u64)? as usize;
    let (low_sum, _) = low.checked_mul(k as i64).zip(high.checked_mul(k as i64))?;
    let sums = || {
        let words = (kind.left().words() - 1) * n as u64 + W::of(2).words() * (n as u64 / 16 + 1);
        budget.hold((span * k) as u64 + 1)?;
        budget.spend(
            scores.len().saturating_mul(k).saturating_mul(n),
            16 + W::product_cost(words, words) / 2,
        )?;
        let horner = ((k - 1) * span / 2 + 1)
            .saturating_mul(k - 1)
            .saturating_mul(span / 3 + 1)
            .saturating_mul(scores.len());
        budget.spend(horner, W::product_cost(words / 2, kind.left().words()))?;
        let mut sums = vec![W::of(0); span * k + 1];
        let (mut before, mut mass) = (vec![W::of(0); span + 1], W::of(0));
        let (mut first, mut last) = (span, 0);
        for (walked, ((_, hit), score)) in kind.faces.iter().zip(&scores).enumerate() {
            let place = score.abs_diff(low) as usize;
            (first, last) = (first.min(place), last.max(place));
            let (here, rest) = (
                &kind.tails[scores.len() - walked],
                &kind.tails[scores.len() - walked - 1],
            );
            let mut earlier = if k > 1 {
                before[first..=last].to_vec()
            } else {
                Vec::new()
            };
            W::normalize(earlier.iter_mut(), mass.clone());
            let powers = |weight: &W| {
                (0..=n)
                    .map(|power| W::ways(weight, power))
                    .collect::<Vec<_>>()
            };
            let (ahead, hits, rests) = (W::binomials(n, &mass, here), powers(hit), powers(rest));
            let (mut polynomial, most) = (Vec::new(), if walked == 0 { 0 } else { k - 1 });
            for dice in (0..=most).rev() {
                // So many dice come before this face, and enough of the others show it.
                let mut enough = W::of(0);
                for (shown, binomial) in W::binomials(n - dice, hit, rest)
                    .iter()
                    .enumerate()
                    .skip(k - dice)
                {
                    enough.add_product(&binomial.times(&hits[shown]), &rests[n - dice - shown]);
                }
                polynomial = if polynomial.is_empty() {
                    vec![W::of(0)]
                } else {
                    W::convolve(&earlier, &polynomial)
                };
                polynomial[(most - dice) * (place - first)].add_product(&ahead[dice], &enough);
            }
            let offset = most * first + (k - most) * place;
            sums[offset..]
                .iter_mut()
                .zip(&polynomial)
                .for_each(|(sum, weight)| sum.add(weight));
            before[place].add(hit);
            mass.add(hit);
        }
        let given = Dense {
            low: low_sum,
            weights: sums,
        }
        .into_values(Lost::none());
        total_counts([(&*group.brood, n)].into_iter(), budget)?.then(budget, |_| Ok(given.clone()))
    };
    Some(sums())
}
