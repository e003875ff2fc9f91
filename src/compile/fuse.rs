//! The pass that makes fused code from plain code. It looks at shapes of code, never at particular dice.

use smallvec::SmallVec;

use crate::arith::{Binary, Unary};
use crate::dice::{Die, Member, Operand, Rank, Reducer, Role, Step, Test, Written};
use crate::limits::Limit;
use crate::program::fused::{
    Cost, Count, Fold, Fused, Kernel, MOST_COMPUTED, MOST_EXTRA, MOST_STORED, Method, Plain, Pools,
    SMALL, Stored, Straight, Window,
};
use crate::program::{Code, Leave, Op, Take};
use crate::rng::Batching;

pub(super) fn fuse(code: &Code) -> Fused {
    if let Some(straight) = straight(code) {
        let lone = match &straight {
            Straight {
                pools: Pools::Die(die),
                compare: None,
                constant,
                params,
            } if params.is_empty() => Some((die.clone(), *constant)),
            _ => None,
        };
        return Fused {
            lone,
            straight: Some(straight),
            ..Fused::default()
        };
    }
    let mut fused = Fused {
        ops: code.ops.to_vec(),
        ..Fused::default()
    };
    // Nothing jumps into the middle of these pairs, and a kernel's plain code stays behind it.
    for (pc, pair) in code.ops.windows(2).enumerate() {
        fused.ops[pc] = match *pair {
            [Op::Int(value), Op::Binary(op)] => Op::BinaryInt(op, value),
            [Op::Int(value), Op::Cmp(relation)] => Op::CmpInt(relation, value),
            [Op::Roll(_), _] => match kernel(code, pc, Some) {
                Some(kernel) => {
                    fused.kernels.push(kernel);
                    Op::Quick(fused.kernels.len() as u32 - 1)
                }
                None => continue,
            },
            _ => continue,
        };
    }
    fused
}

/// The kernel for the pool whose `Roll` is at `pc`, if it has one. `place` says where a slot's value is to be found.
fn kernel(code: &Code, pc: usize, place: impl Fn(u32) -> Option<u32>) -> Option<Kernel> {
    let Op::Roll(index) = code.ops[pc] else {
        return None;
    };
    let pool = &code.pools[index as usize];
    let Die::Range { first, sides } = pool.die else {
        return None;
    };
    let sides = sides
        .written()
        .filter(|sides| (1..=SMALL).contains(sides))?;
    if !(-SMALL..=SMALL).contains(&first) || !pool.unchecked.is_empty() {
        return None;
    }
    let window = |test: &Test| {
        let written = test.operands().all(|operand| operand.written().is_some());
        test.as_interval(&Written)
            .filter(|_| written)
            .map(|interval| Window::new(interval, first))
    };
    let (mut plan, mut cost) = (
        Stored::default(),
        Cost {
            pool: index,
            instructions: 2,
            ..Cost::default()
        },
    );
    let mut ops = code.ops[pc + 1..].iter();
    let reducer = loop {
        let step = match *ops.next()? {
            Op::Step(step) => &code.steps[step as usize],
            Op::Reduce(Leave::Value, reducer) => break &code.reducers[reducer as usize],
            _ => return None,
        };
        match step {
            Step::Rolling(rolling) if cost.instructions == 2 && !rolling.unique => {
                (plan.reroll, plan.once, cost.rolling) = (
                    window(&rolling.reroll)?,
                    window(&rolling.once)?,
                    step.cost() as u8,
                );
                if let Some(explosion) = &rolling.explosion {
                    explosion.limit.map_or(Some(0), Operand::written)?;
                    (plan.explode, plan.allowance) =
                        (window(&explosion.test)?, explosion.allowance(&Written));
                    (plan.compound, plan.penetrate) = (explosion.compound, explosion.penetrate);
                }
            }
            Step::Rank(rank, n) if plan.rank.is_none() => {
                (plan.rank, cost.rank) = (Some((*rank, n.written()?)), 1)
            }
            _ => return None,
        }
        cost.instructions += 1;
    };
    cost.reducer = reducer.cost().try_into().ok()?;
    let count = match pool.count {
        Operand::Slot(slot) => Count::Slot(place(slot)?),
        count => Count::new(count),
    };
    let kernel = |method, cost| {
        Some(Kernel {
            batching: Batching::new(sides as u64),
            first,
            count,
            method,
            cost,
        })
    };
    match reducer {
        Reducer::Sum => {}
        Reducer::Ranked(rank, n) if plan.rank.is_none() => {
            (plan.rank, cost.rank, cost.reducer) = (Some((*rank, n.written()?)), cost.reducer, 0);
        }
        Reducer::Count(scoring) => {
            let [success] = &scoring.success[..] else {
                return None;
            };
            if let (2, 1, &[Member::Is(relation, Operand::Slot(slot))]) =
                (cost.instructions, cost.reducer, success.members())
            {
                return kernel(
                    Method::CountComputed(Box::new(Member::Is(
                        relation,
                        Operand::Slot(place(slot)?),
                    ))),
                    cost,
                );
            }
            plan.scoring = Some([
                window(success)?,
                window(&scoring.double)?,
                window(&scoring.failure)?,
            ]);
        }
        _ => return None,
    }
    kernel(method(plan, cost, count)?, cost)
}

/// The cheapest way to carry out a plan.
fn method(plan: Stored, cost: Cost, count: Count) -> Option<Method> {
    let dice = if let Count::Fixed(dice) = count {
        Some(dice as usize)
    } else {
        None
    };
    let kept = plan
        .rank
        .zip(dice)
        .map(|((rank, n), dice)| (rank.window(n, dice), dice));
    let explodes_plainly = plan.reroll.is_empty()
        && plan.once.is_empty()
        && !plan.penetrate
        && plan.allowance == u64::MAX;
    let fold = |fold| Method::Fold(fold, Window::default());
    Some(match (cost.rolling, plan.rank, plan.scoring, kept) {
        (0, None, None, _) => fold(Fold::Sum),
        (0, None, Some([success, ..]), _) if cost.reducer == 1 => {
            Method::Fold(Fold::Count, success)
        }
        (0, Some((Rank::KeepHighest, 1)), None, _) => fold(Fold::Highest),
        (0, Some((Rank::KeepLowest, 1)), None, _) => fold(Fold::Lowest),
        (0, _, None, Some((kept, dice))) if dice > 0 && kept == (1..dice) => fold(Fold::DropLowest),
        (0, _, None, Some((kept, dice))) if dice > 0 && kept == (0..dice - 1) => {
            fold(Fold::DropHighest)
        }
        (_, None, None, _)
            if explodes_plainly
                && !plan.compound
                && dice.is_none_or(|dice| dice <= MOST_STORED) =>
        {
            Method::Exploding(plan.explode)
        }
        _ if dice.is_none_or(|dice| dice <= MOST_STORED) => Method::Stored(Box::new(Stored {
            unfinished: plan.reroll.hull(plan.once).hull(plan.explode),
            ..plan
        })),
        _ => return None,
    })
}

/// A value on the stack as a sum: a constant, and the terms from `first` on.
#[derive(Clone, Copy)]
struct Sum {
    constant: i64,
    first: usize,
    /// A bound on the size of every partial sum.
    size: i64,
    /// The parameter that this is, if it is one alone.
    param: Option<u32>,
}

enum Term {
    Pool(Kernel),
    Param(u32),
}

/// The program as one sum, if it is one and no run of it that stays fused can overflow or pass a limit.
fn straight(code: &Code) -> Option<Straight> {
    if code.statements.len() != 1 || code.ops.len() > 128 {
        return None;
    }
    let params = code.params.len() as u32;
    let (mut stack, mut terms) = (
        SmallVec::<[Sum; 8]>::new(),
        SmallVec::<[(Term, i64); 4]>::new(),
    );
    let (mut pc, mut compare, mut dice, mut most_dice) = (0, None, 0, 0);
    let scale = |sum: Sum, factor: i64, terms: &mut [(Term, i64)]| {
        let size = sum.size.checked_mul(factor.checked_abs()?.max(1))?;
        terms[sum.first..]
            .iter_mut()
            .for_each(|term| term.1 *= factor);
        Some(Sum {
            constant: sum.constant * factor,
            size,
            param: None,
            ..sum
        })
    };
    loop {
        let fresh = Sum {
            constant: 0,
            first: terms.len(),
            size: SMALL,
            param: None,
        };
        let place = |slot: u32| {
            slot.checked_sub(params)
                .map_or(Some(slot), |local| stack[local as usize].param)
        };
        let sum = match code.ops[pc] {
            Op::Store => break,
            Op::Int(value) => Sum {
                constant: value.into(),
                size: i64::from(value).abs(),
                ..fresh
            },
            // A parameter that only names a pool's operand is no term of the sum.
            Op::Load(Take::Value, slot)
                if matches!(code.ops[pc + 1..], [Op::Whole(Role::Count), Op::Let(_), ..]) =>
            {
                pc += 2;
                Sum {
                    param: Some(place(slot)?),
                    ..fresh
                }
            }
            Op::Load(Take::Value, slot) if slot < params => {
                terms.push((Term::Param(slot), 1));
                fresh
            }
            Op::End => stack.remove(stack.len() - 2).param.and(stack.pop())?,
            Op::Roll(_) => {
                let kernel = kernel(code, pc, place)?;
                let count = u64::from(
                    if let Count::Fixed(count) = kernel.count {
                        count
                    } else {
                        MOST_COMPUTED
                    } + MOST_EXTRA,
                );
                (pc, dice, most_dice) = (
                    pc + usize::from(kernel.cost.instructions) - 1,
                    dice + count,
                    most_dice.max(count),
                );
                let size = (kernel.first.abs() + kernel.batching.sides as i64 + 2) * count as i64;
                terms.push((Term::Pool(kernel), 1));
                Sum { size, ..fresh }
            }
            Op::Unary(Unary::Neg) => scale(stack.pop()?, -1, &mut terms)?,
            Op::Binary(Binary::Mul) => match (stack.pop()?, stack.pop()?) {
                (right, left) if right.first == terms.len() => {
                    scale(left, right.constant, &mut terms)?
                }
                (right, left) if left.first == right.first => {
                    scale(right, left.constant, &mut terms)?
                }
                _ => return None,
            },
            op @ (Op::Binary(Binary::Add | Binary::Sub) | Op::Cmp(_)) => {
                if let Op::Cmp(relation) = op {
                    compare = Some(
                        (code.ops[pc + 1] == Op::Store)
                            .then(|| [-1, 0, 1].map(|sum| relation.accepts(sum.cmp(&0))))?,
                    );
                }
                let right = scale(
                    stack.pop()?,
                    if op == Op::Binary(Binary::Add) { 1 } else { -1 },
                    &mut terms,
                )?;
                let left = stack.pop()?;
                Sum {
                    size: left.size.checked_add(right.size)?,
                    constant: left.constant + right.constant,
                    param: None,
                    ..left
                }
            }
            _ => return None,
        };
        stack.push(sum);
        pc += 1;
    }
    let needs = [
        (Limit::Dice, most_dice),
        (Limit::Draws, dice),
        (Limit::Work, 16 * dice),
        (
            Limit::Scratch,
            crate::program::scratch_bytes(code.height, 2 * most_dice as usize),
        ),
    ];
    needs
        .into_iter()
        .try_for_each(|(limit, amount)| code.limits.allow(limit, amount))
        .ok()?;
    let (mut constant, mut params) = (stack.pop()?.constant, vec![0; params as usize]);
    for (term, factor) in &terms {
        if let Term::Param(slot) = term {
            params[*slot as usize] += factor;
        }
    }
    let kernels = terms.iter().filter_map(|(term, factor)| {
        if let Term::Pool(kernel) = term {
            Some((kernel, *factor))
        } else {
            None
        }
    });
    let pools = pools(kernels, &mut constant);
    Some(Straight {
        constant,
        pools,
        params,
        compare,
    })
}

/// The quickest form for the pools of a sum, with `constant` changed to suit it.
fn pools<'a>(
    kernels: impl Iterator<Item = (&'a Kernel, i64)> + Clone,
    constant: &mut i64,
) -> Pools {
    let (mut plain, mut firsts) = (SmallVec::<[Plain; 2]>::new(), 0);
    for (kernel, factor) in kernels.clone() {
        let Some((pool, first)) = Plain::of(kernel, factor) else {
            return Pools::Any(
                kernels
                    .map(|(kernel, factor)| (kernel.clone(), factor))
                    .collect(),
            );
        };
        plain.push(pool);
        firsts += first;
    }
    *constant += firsts;
    match &plain[..] {
        [die] if die.form == Fold::Sum as u8 * Plain::SIZES + 1 && die.factor == 1 => {
            Pools::Die(die.clone())
        }
        [pool] => Pools::One(pool.clone()),
        _ => Pools::Several(plain.into_vec()),
    }
}
