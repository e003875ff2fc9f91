//! From rows of dice to one value for each lane.

use super::batch::Batch;
use super::column::Lane;
use super::quota::{Ran, Stop};
use super::rank;
use super::rows::Rows;
use super::values::{PerLane, hull};
use crate::arith::{Binary, Scalar, Unary};
use crate::dice::PoolFunction::{Distinct, Matches, Mode, Straight};
use crate::dice::{Reducer, Scoring};
use crate::program::Leave;

/// The instruction that ends a pool.
pub(super) fn reduce<T: Lane>(batch: &mut Batch<'_, T>, reducer: &Reducer, leave: Leave) -> Ran {
    let keeps_dice = match leave {
        Leave::Dice => return Ok(()),
        Leave::Both => true,
        Leave::Value => false,
    };
    let mut pool = batch.stack.pop();
    let mut values = if let (Reducer::Ranked(rank, n), false) = (reducer, keeps_dice) {
        // Nothing wants these dice again, so they need not be copied or wholly sorted.
        let visits = pool.dice.len() as u64;
        batch.quota.charge(reducer.cost() * visits)?;
        rank::keep(batch, *rank, *n, &mut pool.dice)?;
        pool.dice.sum(batch.shelf)?
    } else {
        value(batch, reducer, &mut pool.dice)?
    };
    if pool.values.same() != Some(Scalar::ZERO) {
        let control = &mut batch.control;
        values = pool.values.binary(Binary::Add, values, control)?;
    }
    if !keeps_dice {
        pool.dice = Rows::default();
    }
    batch.stack.push_with(values, pool.dice);
    Ok(())
}

/// The value of `dice`, which may be left in another order.
pub(super) fn value<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    reducer: &Reducer,
    dice: &mut Rows<'s, T>,
) -> Ran<PerLane<'s, T>> {
    batch.quota.charge(reducer.cost() * dice.len() as u64)?;
    if reducer.needs_order() {
        dice.sort();
    }
    match reducer {
        Reducer::Sum => dice.sum(batch.shelf),
        Reducer::Ranked(rank, n) => {
            let mut kept = dice.clone();
            rank::keep(batch, *rank, *n, &mut kept)?;
            kept.sum(batch.shelf)
        }
        Reducer::Count(scoring) => score(batch, scoring, dice),
        Reducer::Size => Ok(dice.size(batch.shelf)),
        Reducer::Mean { floor } => {
            let sum = dice.sum(batch.shelf)?;
            let size = dice.size(batch.shelf);
            let control = &mut batch.control;
            let divisor = size.binary(Binary::Max, PerLane::int(1), control)?;
            if !floor {
                return sum.binary(Binary::Div, divisor, control);
            }
            let mean = sum.binary(Binary::FloorDiv, divisor, control)?;
            mean.unary(Unary::Floor, control)
        }
        Reducer::Join => join(batch, dice),
        Reducer::Sets(..) | Reducer::Function(_) => sets(batch, reducer, dice),
    }
}

fn score<'s, T: Lane>(
    batch: &Batch<'s, T>,
    scoring: &Scoring,
    dice: &Rows<'s, T>,
) -> Ran<PerLane<'s, T>> {
    let mut tester = batch.tester();
    tester.text = dice.text;
    let mut scores = batch.shelf.zeros();
    for row in &dice.columns {
        if let [only] = &scoring.success[..] {
            tester.count(only, row, 1, &mut scores)?;
        } else {
            let mut successes = batch.shelf.filled(T::of(1));
            for test in &scoring.success {
                successes.keep(&*tester.matching(test, row)?);
            }
            scores.update([&successes], |score, [success]| score.plus(success));
        }
        tester.count(&scoring.double, row, 1, &mut scores)?;
        tester.count(&scoring.failure, row, -1, &mut scores)?;
    }
    let (low, high) = scoring.bounds();
    let len = dice.len() as i64;
    Ok(PerLane::whole(scores, (low * len, high * len)))
}

fn join<'s, T: Lane>(batch: &mut Batch<'s, T>, dice: &Rows<'s, T>) -> Ran<PerLane<'s, T>> {
    if let ([only], false) = (&dice.columns[..], dice.ragged) {
        let tags = batch.shelf.filled(T::of(Scalar::TEXT_TAG));
        return Ok(PerLane::Mixed(only.clone(), tags));
    }
    let mut faces = Vec::new();
    batch.control.each_lane(|lane| {
        let dice = dice.columns.iter().map(|row| row[lane]);
        let present = dice.filter(|&die| die != T::ABSENT);
        faces.clear();
        faces.extend(present.map(|die| Scalar::text(die.wide() as usize)));
        Reducer::Join.apply(&faces, &batch.stack.lane(lane), batch.code.texts.len())
    })
}

/// The reducers that look at runs of equal or consecutive dice. The rows are in falling order.
fn sets<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    reducer: &Reducer,
    dice: &Rows<'s, T>,
) -> Ran<PerLane<'s, T>> {
    let one = T::of(1);
    let mut run = batch.shelf.zeros();
    let mut best = batch.shelf.zeros();
    let mut mode = batch.shelf.zeros();
    let absent = batch.shelf.filled(T::ABSENT);
    let wanted = if let Reducer::Sets(n, _) = reducer {
        rank::amounts(batch, *n, dice)?
    } else {
        batch.shelf.take()
    };
    // The length of the run of equal dice that ends at `die`.
    let longer =
        move |run: T, die: T, before: T| (run & T::mask(die == before)).plus(one) & die.is_there();
    let befores = std::iter::once(&absent).chain(&dice.columns);
    for (row, before) in dice.columns.iter().zip(befores) {
        match reducer {
            Reducer::Function(Distinct) => best
                .update([row, before], move |count, [die, before]| {
                    count.minus(T::mask(die != before) & die.is_there())
                }),
            Reducer::Function(Straight) => {
                run.update_with(&mut best, [row, before], move |run, best, [die, before]| {
                    let next = (run & T::mask(die.plus(one) == before)).plus(one) & die.is_there();
                    let run = if die == before { run } else { next };
                    (run, best.max(run))
                })
            }
            Reducer::Sets(_, test) => {
                let passes = batch.tester().matching(test, row)?;
                let count = move |run: T, sets: T, [die, before, passes, n]: [T; 4]| {
                    let run = longer(run, die, before);
                    (run, sets.minus(passes & T::mask(run == n.max(one))))
                };
                run.update_with(&mut best, [row, before, &passes, &wanted], count)
            }
            Reducer::Function(Mode) => {
                run.update([row, before], move |run, [die, before]| {
                    longer(run, die, before)
                });
                best.update_with(&mut mode, [&run, row], |best, mode, [run, die]| {
                    if run > best { (run, die) } else { (best, mode) }
                })
            }
            Reducer::Function(Matches) => {
                run.update_with(&mut best, [row, before], move |run, best, [die, before]| {
                    let run = longer(run, die, before);
                    (run, best.max(run))
                })
            }
            Reducer::Sum | Reducer::Ranked(..) | Reducer::Count(_) => return Err(Stop::Decline),
            Reducer::Mean { .. } | Reducer::Size | Reducer::Join => return Err(Stop::Decline),
        };
    }
    if let Reducer::Function(Mode) = reducer {
        return Ok(PerLane::whole(mode, hull(dice.bounds, (0, 0))));
    }
    Ok(PerLane::whole(best, (0, dice.len() as i64)))
}
