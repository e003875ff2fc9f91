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
use crate::dice::{Die, Interval, Reducer, Step};
use crate::program::{Leave, Op, Range};
use crate::vm::Draw;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Lowest,
    Highest,
}

/// The ways to reduce a pool as it is rolled.
enum Fusion {
    Sum,
    Count(Interval),
    /// The lowest or highest die alone.
    Only(Side),
    AllBut(Side),
    /// The sum of dice that explode without limit, each extra roll counting so much less.
    Exploding(Interval, i64),
}

/// The value of the pool whose `Roll` is being run, if it has a fused form. The batch is then at
/// its `Reduce`.
pub(super) fn value<'s, T: Lane>(
    batch: &mut Batch<'s, T>,
    die: &Die,
    count: u64,
) -> Option<Ran<PerLane<'s, T>>> {
    let die = WordDie::of(batch, die).filter(|_| count > 0)?;
    let (step, reducer) = match *batch.ahead() {
        [Op::Reduce(Leave::Value, reducer), ..] => (None, reducer),
        [Op::Step(step), Op::Reduce(Leave::Value, reducer), ..] => (Some(step), reducer),
        _ => return None,
    };
    let step = step.map(|step| &batch.code.steps[step as usize]);
    let fusion = choose(batch, step, &batch.code.reducers[reducer as usize], count)?;
    let last = batch.control.pc + 1 + usize::from(step.is_some());
    let values = run(batch, die, count, fusion);
    batch.control.pc = last;
    Some(values)
}

fn choose<T: Lane>(
    batch: &Batch<'_, T>,
    step: Option<&Step>,
    reducer: &Reducer,
    count: u64,
) -> Option<Fusion> {
    use Reducer::{Count, Function, Join, Mean, Ranked, Sets, Size, Sum};
    match (step, reducer) {
        (None, Sum) => Some(Fusion::Sum),
        (None, Count(scoring)) if reducer.cost() == 1 => {
            Some(Fusion::Count(batch.tester().interval(&scoring.success[0])?))
        }
        (Some(Step::Rank(rank, n)), Sum) | (None, Ranked(rank, n)) => {
            let dice = count as usize;
            let kept = rank.window(batch.stack.same(*n)?.words().0.max(0), dice);
            let ways = [
                (0..1, Fusion::Only(Side::Lowest)),
                (1..dice, Fusion::AllBut(Side::Lowest)),
                (dice - 1..dice, Fusion::Only(Side::Highest)),
                (0..dice - 1, Fusion::AllBut(Side::Highest)),
            ];
            Some(ways.into_iter().find(|(ranks, _)| *ranks == kept)?.1)
        }
        (Some(Step::Rolling(rolling)), Sum) => {
            let explosion = rolling.explosion.as_ref()?;
            // The rolls that a lane is owed must fit the narrowest lanes.
            let is_plain = !rolling.has_rerolls() && explosion.limit.is_none() && count < 1 << 14;
            let interval = batch.tester().interval(&explosion.test)?;
            is_plain.then_some(Fusion::Exploding(interval, explosion.penetrate.into()))
        }
        (Some(Step::Filter { .. } | Step::Change(_) | Step::Mark(_)), Sum) => None,
        (Some(_), Ranked(..)) | (_, Count(_) | Mean { .. } | Size | Join) => None,
        (_, Sets(..) | Function(_)) => None,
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
    side: Side,
    value: impl Fn(T, T) -> T,
) {
    // With every bit turned over, the lowest index is the highest, so one loop finds either.
    let flip = T::mask(side == Side::Lowest);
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
