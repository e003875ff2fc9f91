//! The reducers that look at runs of equal or consecutive dice. The rows are in falling order.

use super::batch::Batch;
use super::column::{Column, Lane};
use super::quota::Ran;
use super::rank;
use super::rows::Rows;
use super::values::{PerLane, hull};
use crate::dice::{Operand, PoolFunction, Test};

type Way<'s, T> = fn(&Batch<'s, T>, &Rows<'s, T>) -> PerLane<'s, T>;

/// The value of a function that has a vector form. Any other is folded lane by lane.
pub(super) fn function<'s, T: Lane>(
    batch: &Batch<'s, T>,
    function: PoolFunction,
    dice: &Rows<'s, T>,
) -> Option<PerLane<'s, T>> {
    let ways: [(PoolFunction, Way<'s, T>); 4] = [
        (PoolFunction::Matches, matches),
        (PoolFunction::Mode, mode),
        (PoolFunction::Distinct, distinct),
        (PoolFunction::Straight, straight),
    ];
    let (_, way) = ways.into_iter().find(|(own, _)| *own == function)?;
    Some(way(batch, dice))
}

/// Calls `visit` with each row and the row before it.
fn each_row<'s, T: Lane>(
    batch: &Batch<'s, T>,
    dice: &Rows<'s, T>,
    mut visit: impl FnMut(&Column<'s, T>, &Column<'s, T>),
) {
    let absent = batch.shelf.filled(T::ABSENT);
    let befores = std::iter::once(&absent).chain(&dice.columns);
    for (row, before) in dice.columns.iter().zip(befores) {
        visit(row, before);
    }
}

/// The length of the run of equal dice that ends at `die`, given that of the one `before` it.
#[inline(always)]
fn longer<T: Lane>(run: T, die: T, before: T) -> T {
    (run & T::mask(die == before)).plus(T::of(1)) & die.is_there()
}

fn how_many<'s, T: Lane>(counts: Column<'s, T>, dice: &Rows<'s, T>) -> PerLane<'s, T> {
    PerLane::whole(counts, (0, dice.len() as i64))
}

/// The longest run, where `extend` gives a run's length at a die from that at the die before.
#[inline(always)]
fn longest<'s, T: Lane>(
    batch: &Batch<'s, T>,
    dice: &Rows<'s, T>,
    extend: impl Fn(T, T, T) -> T + Copy,
) -> PerLane<'s, T> {
    let mut run = batch.shelf.zeros();
    let mut best = batch.shelf.zeros();
    each_row(batch, dice, |row, before| {
        run.update_with(&mut best, [row, before], move |run, best, [die, before]| {
            let run = extend(run, die, before);
            (run, best.max(run))
        });
    });
    how_many(best, dice)
}

fn matches<'s, T: Lane>(batch: &Batch<'s, T>, dice: &Rows<'s, T>) -> PerLane<'s, T> {
    longest(batch, dice, longer)
}

fn straight<'s, T: Lane>(batch: &Batch<'s, T>, dice: &Rows<'s, T>) -> PerLane<'s, T> {
    longest(batch, dice, |run: T, die: T, before: T| {
        let one = T::of(1);
        let next = (run & T::mask(die.plus(one) == before)).plus(one) & die.is_there();
        if die == before { run } else { next }
    })
}

fn distinct<'s, T: Lane>(batch: &Batch<'s, T>, dice: &Rows<'s, T>) -> PerLane<'s, T> {
    let mut values = batch.shelf.zeros();
    each_row(batch, dice, |row, before| {
        values.update([row, before], |count, [die, before]| {
            count.minus(T::mask(die != before) & die.is_there())
        });
    });
    how_many(values, dice)
}

fn mode<'s, T: Lane>(batch: &Batch<'s, T>, dice: &Rows<'s, T>) -> PerLane<'s, T> {
    let mut run = batch.shelf.zeros();
    let mut best = batch.shelf.zeros();
    let mut mode = batch.shelf.zeros();
    each_row(batch, dice, |row, before| {
        run.update([row, before], |run, [die, before]| longer(run, die, before));
        best.update_with(&mut mode, [&run, row], |best, mode, [run, die]| {
            if run > best { (run, die) } else { (best, mode) }
        });
    });
    PerLane::whole(mode, hull(dice.bounds, (0, 0)))
}

/// How many values pass `test` and show at least `n` times.
pub(super) fn sets<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    n: Operand,
    test: &Test,
    dice: &Rows<'s, T>,
) -> Ran<PerLane<'s, T>> {
    let wanted = rank::amounts(batch, n, dice)?;
    let mut run = batch.shelf.zeros();
    let mut sets = batch.shelf.zeros();
    let count = |run: T, sets: T, [die, before, passes, n]: [T; 4]| {
        let run = longer(run, die, before);
        (run, sets.minus(passes & T::mask(run == n.max(T::of(1)))))
    };
    let mut before = &batch.shelf.filled(T::ABSENT);
    for row in &dice.columns {
        let passes = batch.tester().matching(test, row)?;
        run.update_with(&mut sets, [row, before, &passes, &wanted], count);
        before = row;
    }
    Ok(how_many(sets, dice))
}
