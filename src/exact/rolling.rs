//! Rerolls and explosions. A reroll is conditioning, and exact. An endless explosion is cut where little is left.

use smallvec::{SmallVec, smallvec};

use super::budget::{Budget, Found, Refusal};
use super::dist::{Dist, Lost, Merge, Mix};
use super::numbers::Values;
use super::pool::{Brood, Cell, Counts, add_counts, face_values, split};
use super::weight::Weight;
use crate::arith::{Binary, Scalar};
use crate::dice::{Explosion, Rolling, Slots};
use crate::error::Span;

/// A rolling step, with what it needs to be worked out.
pub(super) struct Roller<'a, S, W> {
    rolling: &'a Rolling,
    slots: &'a S,
    budget: &'a Budget<'a>,
    span: Span,
    faces: Values<W>,
}

impl<'a, S: Slots, W: Weight> Roller<'a, S, W> {
    pub fn new(
        rolling: &'a Rolling,
        slots: &'a S,
        budget: &'a Budget<'a>,
        span: Span,
    ) -> Found<Self> {
        let faces: Values<W> = face_values(rolling.die.faces(slots), budget)?;
        budget.spend(faces.items.len(), 40 * rolling.members().count() as u64)?;
        Ok(Self {
            rolling,
            slots,
            budget,
            span,
            faces,
        })
    }

    /// The values of a die once it stands, if it starts with `values` and earlier dice show `shown`.
    pub fn settled(&self, values: &Values<W>, shown: &[Scalar]) -> Found<Values<W>> {
        let rejects = |value: Scalar, mut once_left: bool| {
            self.rolling
                .rejects(value, shown.contains(&value), &mut once_left, self.slots)
        };
        if !values.items.iter().any(|(value, _)| rejects(*value, true)) {
            return Ok(values.clone());
        }
        let ([standing, _], _) = split(&self.faces, self.budget, |face| rejects(face, false))?;
        let replace = |values: &Values<W>, is_replaced: &dyn Fn(Scalar) -> bool, by: &Values<W>| {
            let ([kept, _], sides) = split(values, self.budget, is_replaced)?;
            sides.then(self.budget, |replaced| {
                Ok(if replaced { by } else { &kept }.clone())
            })
        };
        // Until `r` and `u` accept a face `ro` is not spent. After that, whatever they accept stands.
        let accepted = replace(values, &|value| rejects(value, false), &standing)?;
        replace(&accepted, &|value| rejects(value, true), &standing)
    }

    /// What a die with these values turns into. Of its weight, at most `tolerance` is cut.
    pub fn brood(&self, values: &Values<W>, tolerance: f64) -> Found<Brood<W>> {
        let first = self.settled(values, &[])?;
        let Some(explosion) = self
            .rolling
            .explosion
            .as_ref()
            .filter(|explosion| explosion.allowance(self.slots) > 0)
        else {
            return Ok(Brood::single(first));
        };
        let explodes = |value: Scalar| explosion.test.matches(value, self.slots);
        let extra = self.settled(&self.faces, &[])?;
        let ((firsts, first_sides), (extras, extra_sides)) = (
            split(&first, self.budget, explodes)?,
            split(&extra, self.budget, explodes)?,
        );
        if firsts[1].items.is_empty() {
            return Ok(Brood::single(first));
        }
        let counted = |values: Values<W>| {
            values.map(self.budget, |face| {
                explosion.extra(face).map_err(|fault| (fault, self.span))
            })
        };
        let [stopping, exploding] = extras;
        let extras = [counted(stopping)?, counted(exploding)?];
        if explosion.compound {
            let add =
                |a: &Values<W>, b: &Values<W>| a.binary(Binary::Add, b, self.budget, self.span);
            let chain = self.chain(
                explosion,
                tolerance,
                (&extras, &extra_sides),
                Scalar::ZERO,
                add,
            )?;
            return Ok(Brood::single(self.link(
                (&firsts, &first_sides),
                &chain,
                add,
            )?));
        }
        if extras.iter().any(|kind| !kind.lost.is_none()) {
            return Err(Refusal::NoMethod);
        }
        // Mostly the extra dice are like the first, and two kinds serve for both.
        let kinds = if firsts == extras {
            firsts.to_vec()
        } else {
            [firsts, extras].concat()
        };
        let one_of = |kind: usize| {
            Dist::certain(
                (0..kinds.len())
                    .map(|other| u32::from(other == kind))
                    .collect::<Counts>(),
            )
        };
        let add = |a: &Dist<Counts, W>, b: &Dist<Counts, W>| {
            a.pair(b, self.budget, |a, b| Ok(add_counts(a, b)))
        };
        let chain = self.chain(
            explosion,
            tolerance,
            (
                &[kinds.len() - 2, kinds.len() - 1].map(one_of),
                &extra_sides,
            ),
            smallvec![0; kinds.len()],
            add,
        )?;
        let counts = self.link((&[0, 1].map(one_of), &first_sides), &chain, add)?;
        Ok(Brood { kinds, counts })
    }

    /// One roll, given as what it adds if it stops and if it explodes; and in the second case `rest` too.
    fn link<K: Merge + Clone>(
        &self,
        (parts, sides): (&[Dist<K, W>; 2], &Dist<bool, W>),
        rest: &Dist<K, W>,
        add: impl Fn(&Dist<K, W>, &Dist<K, W>) -> Found<Dist<K, W>>,
    ) -> Found<Dist<K, W>> {
        sides.clone().then(self.budget, |explodes| {
            if explodes {
                add(&parts[1], rest)
            } else {
                Ok(parts[0].clone())
            }
        })
    }

    /// All the extra rolls of a die that has exploded, built from the last one backwards.
    fn chain<K: Merge + Clone>(
        &self,
        explosion: &Explosion,
        tolerance: f64,
        roll: (&[Dist<K, W>; 2], &Dist<bool, W>),
        nothing: K,
        add: impl Fn(&Dist<K, W>, &Dist<K, W>) -> Found<Dist<K, W>>,
    ) -> Found<Dist<K, W>> {
        let chance = roll
            .1
            .items
            .iter()
            .find(|(explodes, _)| *explodes)
            .map_or(0.0, |(_, weight)| weight.share(&roll.1.total));
        let depth = if chance < 1.0 {
            libm::ceil(libm::log(tolerance) / libm::log(chance)).max(1.0) as u64
        } else {
            u64::MAX
        };
        let allowance = explosion.allowance(self.slots);
        // A written limit that is not far off is followed to its end, so that the answer has no cut.
        let is_whole = allowance <= depth.max(64);
        let last = if is_whole {
            Dist::certain(nothing)
        } else {
            Dist::weighed(
                [],
                Lost {
                    cut: W::of(1),
                    ..Lost::none()
                },
            )
        };
        (0..if is_whole { allowance } else { depth })
            .try_fold(last, |rest, _| self.link(roll, &rest, &add))
    }

    /// `u` depends on the order of the dice, so they are taken one by one. That needs them to be all alike.
    pub fn unique(&self, cell: Cell<W>) -> Found<Dist<Cell<W>, W>> {
        let (group, values) = match (&cell.groups[..], &cell.known[..], &cell.ranks[..]) {
            ([], [], _) => return Ok(Dist::certain(cell)),
            ([group], [], []) if group.brood.counts.lost.is_none() => {
                (group, group.brood.as_single().ok_or(Refusal::NoMethod)?)
            }
            _ => return Err(Refusal::NoMethod),
        };
        if let Err(fault) = self
            .rolling
            .check_unique(group.dice as u64, self.slots, &mut 0)
        {
            return Ok(Dist::failing((fault, self.span)));
        }
        (0..group.dice).try_fold(Dist::certain(Cell::from(cell.value)), |pools, _| {
            let mut mix = Mix::new(Lost::none());
            for (pool, weight) in pools.items {
                self.budget
                    .spend(self.faces.items.len(), 8 * pool.known.len() as u64)?;
                let with = |die| {
                    pool.joined(
                        &Cell {
                            known: SmallVec::from_slice(&[die]),
                            ..Scalar::ZERO.into()
                        },
                        pool.value,
                    )
                };
                mix.add(
                    self.budget,
                    &weight,
                    self.settled(values, &pool.known)?.rename(with),
                )?;
            }
            Ok(mix.finish())
        })
    }
}
