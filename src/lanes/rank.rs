//! Keeping and dropping by rank.

use super::batch::Batch;
use super::column::{Column, Lane};
use super::quota::Ran;
use super::rows::Rows;
use super::values::PerLane;
use crate::arith::Binary;
use crate::dice::{Operand, Rank};

/// Keeps a window of ranks, in any order.
pub(super) fn keep<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    rank: Rank,
    n: Operand,
    dice: &mut Rows<'s, T>,
) -> Ran {
    // Rows fall where ranks rise.
    let rows = move |n: i64, size: usize| {
        let window = rank.window(n.max(0), size);
        size - window.end..size - window.start
    };
    // Absent dice come last, so they do not move a window that is set from the top.
    let is_set = match rank {
        Rank::KeepHighest | Rank::DropHighest | Rank::Nth => true,
        Rank::KeepLowest | Rank::DropLowest | Rank::KeepMiddle => !dice.ragged,
    };
    if let Some(n) = batch.stack.same(n).filter(|_| is_set) {
        dice.keep(rows(n.words().0, dice.len()));
        return Ok(());
    }
    let amounts = amounts(batch, n, dice)?;
    let mut starts = dice.size(batch.shelf).into_whole(batch.shelf)?.column;
    let mut ends = batch.shelf.take();
    starts.update_with(&mut ends, [&amounts], move |size, _, [n]| {
        let rows = rows(n.wide(), size.wide() as usize);
        (T::of(rows.start as i64), T::of(rows.end as i64))
    });
    dice.sort();
    dice.columns.truncate(ends.ends().1 as usize);
    for (row, index) in dice.columns.iter_mut().zip((0..).map(T::of)) {
        row.update([&starts, &ends], move |die, [start, end]| {
            T::mask((start <= index) & (index < end)).pick(die, T::ABSENT)
        });
    }
    dice.thin();
    Ok(())
}

/// Finds the values to keep, and then gives each to the earliest die that shows it.
pub(super) fn keep_in_order<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    rank: Rank,
    n: Operand,
    dice: &mut Rows<'s, T>,
) -> Ran {
    let mut unclaimed = dice.clone();
    keep(batch, rank, n, &mut unclaimed)?;
    dice.ragged = unclaimed.ragged;
    dice.sorted = false;
    for row in std::mem::take(&mut dice.columns) {
        let mut kept = batch.shelf.filled(T::ABSENT);
        for value in &mut unclaimed.columns {
            value.update_with(&mut kept, [&row], |value, kept, [die]| {
                let claims = T::mask((value == die) & (kept == T::ABSENT));
                (claims.pick(T::ABSENT, value), claims.pick(die, kept))
            });
        }
        dice.place_last(kept);
        batch.quota.check()?;
    }
    Ok(())
}

/// A number of dice for each lane. One beyond the pool's size does the same whatever it is, so it
/// is lowered to fit the lanes.
pub(super) fn amounts<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    n: Operand,
    dice: &Rows<'s, T>,
) -> Ran<Column<'s, T>> {
    let too_many = PerLane::int(dice.len() as i64 + 1);
    let n = batch.stack.operand(n);
    let lowered = n.binary(Binary::Min, too_many, &mut batch.control)?;
    Ok(lowered.into_whole(batch.shelf)?.column)
}
