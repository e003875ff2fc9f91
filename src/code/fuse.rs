//! Choosing a kernel for a pool. It looks at the pool's shape, never at particular dice.

use super::fused::{
    Cost, Count, Kernel, KernelMethod, MOST_STORED, QuickFold, SMALL, Stored, Window,
};
use crate::dice::{
    DieSpec, End, Lone, Member, Operand, PoolShape, Rank, Reducer, Stages, Step, Test, Written,
};
use crate::ir::{NodeId, Origin, PoolNode};
use crate::rng::Batching;

/// The kernel for a pool of which only the value is wanted, if it has one. `place` gives the slot
/// of a computed operand.
pub(super) fn kernel(pool: &PoolNode, place: impl Fn(NodeId) -> Option<u32>) -> Option<Kernel> {
    let Origin::Roll(first_dice) = &pool.origin else {
        return None;
    };
    let DieSpec::Range { first, sides } = first_dice.die else {
        return None;
    };
    let sides = sides.written()?;
    let is_small = (1..=SMALL).contains(&sides) && (-SMALL..=SMALL).contains(&first);
    if !is_small || !first_dice.unchecked.is_empty() {
        return None;
    }
    let count = match first_dice.count {
        Operand::Fixed(count) => Count::Fixed(count.as_int()? as u32),
        Operand::Slot(node) => Count::Slot(place(NodeId(node))?),
    };
    let stages = Stages::of(&pool.steps, &pool.reducer)?;
    let chooser = Chooser {
        stages,
        first,
        count,
    };
    Some(Kernel {
        batching: Batching::new(sides as u64),
        first,
        count,
        method: chooser.method(place)?,
        cost: cost(pool)?,
    })
}

fn cost(pool: &PoolNode) -> Option<Cost> {
    let reducer = pool.reducer.cost().try_into().ok()?;
    let mut cost = Cost {
        instructions: pool.steps.len() as u8 + 2,
        ..Cost::default()
    };
    for step in &pool.steps {
        let part = match step {
            Step::Rolling(_) => &mut cost.rolling,
            Step::Rank(..) => &mut cost.rank,
            Step::Filter { .. } | Step::Change(_) | Step::Mark(_) => return None,
        };
        *part = step.cost().try_into().ok()?;
    }
    // A ranked reducer visits every die, where the others visit only those that were kept.
    if matches!(pool.reducer, Reducer::Ranked(..)) {
        cost.rank = reducer;
    } else {
        cost.reducer = reducer;
    }
    Some(cost)
}

struct Chooser<'a> {
    stages: Stages<'a>,
    /// The die's first face.
    first: i64,
    count: Count,
}

impl Chooser<'_> {
    /// The cheapest way to roll the pool.
    fn method(&self, place: impl Fn(NodeId) -> Option<u32>) -> Option<KernelMethod> {
        let fold = |fold| KernelMethod::Fold(fold, Window::default());
        let fits = self.dice().is_none_or(|dice| dice <= MOST_STORED);
        match self.stages.shape() {
            PoolShape::Sum => return Some(fold(QuickFold::Sum)),
            PoolShape::Count(test) => return self.count(test, place),
            PoolShape::Keep(rank, n) => {
                if let Some(lone) = self.lone(rank, n.written()?) {
                    return Some(fold(lone));
                }
            }
            PoolShape::Exploding(explosion) => {
                if fits && !explosion.compound && !explosion.penetrate {
                    return self.window(&explosion.test).map(KernelMethod::Exploding);
                }
            }
            PoolShape::Staged => {}
        }
        let stored = self.stored().filter(|_| fits)?;
        Some(KernelMethod::Stored(Box::new(stored)))
    }

    /// The number of dice, if it is written.
    fn dice(&self) -> Option<usize> {
        match self.count {
            Count::Fixed(dice) => Some(dice as usize),
            Count::Slot(_) => None,
        }
    }

    fn window(&self, test: &Test) -> Option<Window> {
        let interval = test.as_interval(&Written)?;
        let is_written = test.operands().all(|operand| operand.written().is_some());
        is_written.then(|| Window::new(interval, self.first))
    }

    fn count(&self, test: &Test, place: impl Fn(NodeId) -> Option<u32>) -> Option<KernelMethod> {
        if let [Member::Is(relation, Operand::Slot(node))] = *test.members() {
            let member = Member::Is(relation, Operand::Slot(place(NodeId(node))?));
            return Some(KernelMethod::CountComputed(Box::new(member)));
        }
        Some(KernelMethod::Fold(QuickFold::Count, self.window(test)?))
    }

    /// The fold that keeps or drops one die, if that is what the rank does.
    fn lone(&self, rank: Rank, n: i64) -> Option<QuickFold> {
        // To keep the one highest or lowest die is the same rule for any number of dice.
        let keeps_one = n == 1 && matches!(rank, Rank::KeepHighest | Rank::KeepLowest);
        let dice = if keeps_one { 2 } else { self.dice()? };
        let Lone { end, is_kept } = Lone::of(&rank.window(n, dice), dice)?;
        Some(match (end, is_kept) {
            (End::Highest, true) => QuickFold::Highest,
            (End::Lowest, true) => QuickFold::Lowest,
            (End::Highest, false) => QuickFold::DropHighest,
            (End::Lowest, false) => QuickFold::DropLowest,
        })
    }

    fn stored(&self) -> Option<Stored> {
        let mut plan = Stored::default();
        if let Some(rolling) = self.stages.rolling {
            plan.reroll = self.window(&rolling.reroll)?;
            plan.once = self.window(&rolling.once)?;
            if let Some(explosion) = &rolling.explosion {
                plan.explode = self.window(&explosion.test)?;
                plan.compound = explosion.compound;
                plan.penetrate = explosion.penetrate;
                plan.allowance = match explosion.limit {
                    Some(limit) => limit.written()? as u64,
                    None => u64::MAX,
                };
            }
            plan.unfinished = plan.reroll.hull(plan.once).hull(plan.explode);
        }
        if let Some((rank, n)) = self.stages.keep {
            plan.rank = Some((rank, n.written()?));
        }
        if let Some(scoring) = self.stages.scoring {
            let [success] = &scoring.success[..] else {
                return None;
            };
            plan.scoring = Some([
                self.window(success)?,
                self.window(&scoring.double)?,
                self.window(&scoring.failure)?,
            ]);
        }
        Some(plan)
    }
}
