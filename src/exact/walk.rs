//! Walks a pool's faces, not its dice: for each face in order, how many dice show it (Liu,
//! "Icepool: Efficient Computation of Dice Pool Probabilities", 2022). The states are what is left
//! to roll and to keep.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::budget::{Budget, ENTRY, Found};
use super::dist::{Dist, Lost, Merge, Mix, PlacedFault};
use super::faces::OrderedFaces;
use super::pool::{Counts, Hand, size, total_counts};
use super::weight::Weight;
use crate::arith::Scalar;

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

impl State {
    /// The state once so many dice of one kind are found to show the face being walked.
    fn after(&self, kind: usize, shown: u32) -> Self {
        let kept = shown.saturating_sub(self.skip).min(self.take);
        let mut left = self.left.clone();
        left[kind] -= shown;
        Self {
            left,
            skip: self.skip.saturating_sub(shown),
            take: self.take - kept,
            here: self.here + kept,
        }
    }
}

/// For each state, the weight of each memory of the fold.
type States<A, W> = FxHashMap<State, FxHashMap<A, W>>;

/// The distribution of a fold over the kept dice. `fold` is given each value that some of them
/// show, and how many do, in rising or in falling order.
pub(super) fn walk<A: Merge + Clone, W: Weight>(
    hand: Hand<W>,
    budget: &Budget<'_>,
    start: A,
    fold: impl Fn(&A, Scalar, usize) -> Result<A, PlacedFault>,
) -> Found<Dist<A, W>> {
    let (mut walker, mut states) = Walker::start(hand.with_known_as_groups(), budget, &start)?;
    let mut face = Scalar::ZERO;
    loop {
        states = walker.fold(states, |memory, dice| fold(memory, face, dice))?;
        match walker.next_face() {
            Some(next) if !states.is_empty() => face = next,
            _ => return Ok(walker.finished.finish()),
        }
        budget.spend(walker.kinds.len(), 20)?;
        for kind in 0..walker.kinds.len() {
            // A floating 2.0 and the whole number 2 are one face.
            while walker.kinds[kind].pass(face) {
                states = walker.deal(states, kind)?;
            }
        }
    }
}

struct Walker<'a, A, W> {
    kinds: Vec<OrderedFaces<W>>,
    falling: bool,
    budget: &'a Budget<'a>,
    /// The units of work for a product of two weights.
    product_cost: u64,
    /// The memories of the pools that have no more dice to keep.
    finished: Mix<A, W>,
}

impl<'a, A: Merge + Clone, W: Weight> Walker<'a, A, W> {
    fn start(hand: Hand<W>, budget: &'a Budget<'a>, memory: &A) -> Found<(Self, States<A, W>)> {
        let broods = hand.groups.iter().map(|group| (&*group.brood, group.dice));
        let counts = total_counts(broods, budget)?;
        let all_counts = || counts.items.iter().map(|(counts, _)| counts);
        let largest = all_counts().map(size).max().unwrap_or(0);
        // The walk ends with the last kept die, so it starts from the end that is nearer to them.
        let kept = hand.window(largest);
        let falling = kept.start >= largest - kept.end;
        let in_order = |kind| OrderedFaces::new(kind, falling);
        let kinds: Vec<OrderedFaces<W>> = hand.kinds().map(in_order).collect();

        // Every state is weighed as if it had the most dice of each kind, so that all share a
        // total.
        let most_of = |kind: usize| all_counts().map(|own| own[kind]).max().unwrap_or(0);
        let most: Vec<u32> = (0..kinds.len()).map(most_of).collect();
        let mut words = counts.total.words() + largest as u64 / 16;
        for (kind, &most) in kinds.iter().zip(&most) {
            words += (kind.left().words() - 1) * u64::from(most);
        }
        let mut walker = Self {
            kinds,
            falling,
            budget,
            product_cost: W::product_cost(words, 2),
            finished: Mix::new(Lost::none()),
        };
        let products = counts.items.len() * walker.kinds.len() + largest;
        budget.spend(products, walker.product_cost)?;
        let all_ways = walker.ways(most.iter().copied());
        walker.finished.lost.add(&counts.lost, &all_ways);

        let mut states = States::default();
        for (left, weight) in counts.items {
            let padding = walker.ways(most.iter().zip(&left).map(|(most, own)| most - own));
            let dice = size(&left);
            let kept = hand.window(dice);
            let state = State {
                left,
                skip: if falling { dice - kept.end } else { kept.start } as u32,
                take: kept.len() as u32,
                here: 0,
            };
            let only = (memory.clone(), weight.times(&padding));
            states.insert(state, FxHashMap::from_iter([only]));
        }
        Ok((walker, states))
    }

    /// The weight of so many dice of each kind showing any of the faces still to come.
    fn ways(&self, dice: impl Iterator<Item = u32>) -> W {
        let mut product = W::of(1);
        for (kind, dice) in self.kinds.iter().zip(dice) {
            product = product.times(&W::ways(kind.left(), dice as usize));
        }
        product
    }

    fn next_face(&self) -> Option<Scalar> {
        let faces = self.kinds.iter().filter_map(OrderedFaces::next);
        match self.falling {
            true => faces.min_by(|a, b| b.compare(*a)),
            false => faces.min_by(|a, b| a.compare(*b)),
        }
    }

    /// Gives `step` the kept dice that show the face just walked, and sets aside the finished
    /// pools.
    fn fold(
        &mut self,
        states: States<A, W>,
        step: impl Fn(&A, usize) -> Result<A, PlacedFault>,
    ) -> Found<States<A, W>> {
        let budget = self.budget;
        let mut going = States::default();
        for (state, memories) in states {
            let left = || state.left.iter().copied();
            let stepped = |memory: A| {
                let memory = match state.here {
                    0 => Ok(memory),
                    dice => step(&memory, dice as usize),
                };
                budget.spend(1, ENTRY + memory.as_ref().map_or(0, Merge::cost))?;
                Ok(memory)
            };
            if state.take == 0 {
                let rest = self.ways(left());
                for (memory, weight) in memories {
                    self.finished
                        .put(budget, stepped(memory)?, &weight, &rest)?;
                }
                continue;
            }
            let next = State {
                here: 0,
                ..state.clone()
            };
            let next = going.entry(next).or_default();
            for (memory, weight) in memories {
                match stepped(memory)? {
                    Ok(memory) => add(next.entry(memory), weight),
                    Err(failure) => {
                        let weight = weight.times(&self.ways(left()));
                        self.finished.lost.fail(failure, &weight);
                    }
                }
            }
        }
        Ok(going)
    }

    /// Splits every state by how many dice of one kind show the face that was just passed.
    fn deal(&self, states: States<A, W>, index: usize) -> Found<States<A, W>> {
        let kind = &self.kinds[index];
        let hit = kind.last_weight();
        let cost = self.product_cost;
        let mut dealt = States::default();
        let mut entries = 0;
        for (state, memories) in states {
            let dice = state.left[index] as usize;
            // On a kind's last face, all its dice that are left must show it.
            let fewest = if kind.next().is_none() { dice } else { 0 };
            let stored: u64 = memories.keys().map(|own| ENTRY + cost + own.cost()).sum();
            let each = stored + 4 * ENTRY + 2 * cost + 8 * state.left.len() as u64;
            self.budget.spend(dice + 1 - fewest, each)?;
            let binomials = W::binomials(dice, hit, kind.left());
            for (shown, binomial) in binomials.into_iter().enumerate().skip(fewest) {
                let factor = binomial.times(&W::ways(hit, shown));
                let next = dealt.entry(state.after(index, shown as u32)).or_default();
                let before = next.len();
                for (memory, weight) in &memories {
                    add(next.entry(memory.clone()), weight.times(&factor));
                }
                entries += (next.len() - before) as u64;
                let entry_cost = memories.keys().next().map_or(0, Merge::cost);
                self.budget.store(entries, entry_cost)?;
            }
        }
        Ok(dealt)
    }
}

fn add<A, W: Weight>(entry: Entry<'_, A, W>, weight: W) {
    entry.and_modify(|sum| sum.add(&weight)).or_insert(weight);
}
