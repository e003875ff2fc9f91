//! Pools that are reduced as their dice are cut from words, with no row for each die.
//!
//! A sum that wraps here is never used: its range does not fit, so wider lanes replay the batch.

use super::batch::Batch;
use super::column::Lane;
use super::deal::AddFace;
use super::ledger::any_extra;
use super::quota::Ran;
use super::values::{PerLane, fitting, times};
use super::word_die::{Folding, WordDie};
use crate::arith::Binary;
use crate::dice::{DieSpec, End, Interval, Lone, PoolShape};
use crate::ir::Range;
use crate::vm::Draw;

/// The ways to reduce a pool as it is rolled.
enum Fusion {
    Sum,
    Count(Interval),
    /// The lowest or highest die alone.
    Only(End),
    AllBut(End),
    /// The sum of dice that explode without limit, each extra roll counting so much less.
    Exploding(Interval, i64),
}

/// The value of `count` dice of a pool with this shape, if it has a fused form.
pub(super) fn value<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    die: &DieSpec,
    count: u64,
    shape: PoolShape<'_>,
) -> Option<Ran<PerLane<'s, T>>> {
    let die = WordDie::of(batch, die).filter(|_| count > 0)?;
    let fusion = choose(batch, shape, count as usize)?;
    Some(run(batch, die, count, fusion))
}

fn choose<T: Lane>(batch: &Batch<'_, T>, shape: PoolShape<'_>, dice: usize) -> Option<Fusion> {
    match shape {
        PoolShape::Sum => Some(Fusion::Sum),
        PoolShape::Count(test) => batch.tester().interval(test).map(Fusion::Count),
        PoolShape::Keep(rank, n) => {
            let (n, _) = batch.stack.same(n)?.words();
            Some(match Lone::of(&rank.window(n.max(0), dice), dice)? {
                Lone { end, is_kept: true } => Fusion::Only(end),
                Lone { end, .. } => Fusion::AllBut(end),
            })
        }
        // The rolls that a lane is owed must fit the narrowest lanes.
        PoolShape::Exploding(explosion) if dice < 1 << 14 => {
            let interval = batch.tester().interval(&explosion.test)?;
            Some(Fusion::Exploding(interval, explosion.penetrate.into()))
        }
        PoolShape::Exploding(_) | PoolShape::Staged => None,
    }
}

fn run<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    die: WordDie,
    count: u64,
    fusion: Fusion,
) -> Ran<PerLane<'s, T>> {
    batch.quota.draw(count)?;
    batch.quota.charge(5 * count)?;
    batch.drawing(|_| Draw::First);
    let faces = match fusion {
        Fusion::Count(_) => 0,
        Fusion::Only(_) => 1,
        Fusion::AllBut(_) => count - 1,
        Fusion::Sum | Fusion::Exploding(..) => count,
    };
    // A sum of indices starts from what the first face adds for each die in it.
    let start = T::of(die.first.wrapping_mul(faces as i64));
    let columns = [batch.shelf.filled(start), batch.shelf.take()];
    let mut pool = Folding {
        batch,
        die,
        columns,
    };
    let mut range = times(die.faces(), faces, faces);
    match fusion {
        Fusion::Sum => {
            pool.dice::<false>(count, |sum: T, unused, index| (sum.plus(index), unused));
        }
        Fusion::Count(interval) => {
            let is_hit = die.within(interval);
            let add = move |hits: T, unused: T, index: T| (hits.minus(is_hit(index)), unused);
            pool.dice::<false>(count, add);
            range = times(Range::TRUTH, count, count);
        }
        Fusion::Only(side) => with_end(&mut pool, count, side, move |_, end| start.plus(end)),
        Fusion::AllBut(side) => with_end(&mut pool, count, side, T::minus),
        Fusion::Exploding(interval, less) => {
            let extra = exploding(&mut pool, count, interval, less)?;
            let each = die.faces().binary(Binary::Sub, Range::ints(less, less));
            range = range.binary(Binary::Add, times(each, 0, extra));
        }
    }
    let [column, _] = pool.columns;
    Ok(PerLane::whole(column, fitting::<T>(range)?))
}

/// Finds each lane's sum and the index at one end, and leaves their `value`.
fn with_end<T: Lane>(
    pool: &mut Folding<'_, '_, T>,
    count: u64,
    side: End,
    value: impl Fn(T, T) -> T,
) {
    // With every bit turned over, the lowest index is the highest, so one loop finds either.
    let flip = T::mask(side == End::Lowest);
    pool.columns[1].update([], |_, []| T::ABSENT);
    pool.dice::<true>(count, sum_and_highest(flip));
    let [sums, ends] = &mut pool.columns;
    sums.update([ends], move |sum, [end]| value(sum, flip.pick(!end, end)));
}

/// It is a function of its own so that its loops are compiled once, whatever the value is.
fn sum_and_highest<T: Lane>(flip: T) -> impl AddFace<T> {
    move |sum: T, end: T, index: T| (sum.plus(index), end.max(flip.pick(!index, index)))
}

/// Gives the most extra rolls that a lane had. Which die one belongs to does not change a sum, so
/// only the number of rolls that a lane is owed is kept.
fn exploding<T: Lane>(
    pool: &mut Folding<'_, '_, T>,
    count: u64,
    interval: Interval,
    less: i64,
) -> Ran<u64> {
    let explodes = pool.die.within(interval);
    pool.columns[1].update([], |_, []| T::of(0));
    let add = move |sum: T, owed: T, index: T| (sum.plus(index), owed.minus(explodes(index)));
    let owing = pool.dice::<true>(count, add);
    pool.batch.control.pc += 1;
    pool.batch.drawing(|_| any_extra(0));
    let first = T::of(pool.die.first.wrapping_sub(less));
    let extra = pool.pay(owing, move |sum: T, owed: T, index: T| {
        let is_paid = T::mask(owed.is_set());
        let sum = sum.plus(index.plus(first) & is_paid);
        (sum, owed.plus(is_paid & !explodes(index)))
    })?;
    pool.batch.quota.hold((count + extra) as usize)?;
    Ok(extra)
}
