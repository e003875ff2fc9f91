//! Reaching the dice inside a term.
//!
//! A term is compiled for its value, before it is known whether a pool function, a one-item group or a later use of
//! its name wants its dice. So it leaves *sites*: the instructions that end its pools and the arithmetic above them.
//! Asking for the dice rewrites those in place, and a name whose dice nobody asks for stores none.

use super::emit::Emitter;
use super::info::{Dice, Info, Reach};
use crate::arith::{Binary, Unary};
use crate::dice::Each;
use crate::program::{Leave, Op, Range, Take};

#[derive(Clone, Copy, Debug)]
pub(super) enum Site {
    Reduce(u32),
    /// A `Load`, and the binding that it reads.
    Load(u32, u32),
    Arithmetic(u32, Each),
}

impl Emitter<'_, '_> {
    /// Rewrites the term whose sites start at `first` to leave its dice in place of its value.
    pub fn open_dice(&mut self, first: usize, reach: Reach) {
        let sites = &*self.arena.alloc_slice_copy(&self.sites[first..]);
        self.sites.truncate(first);
        let mut pending = vec![(sites, reach, Leave::Dice)];
        while let Some((sites, reach, leave)) = pending.pop() {
            for &site in sites {
                let (pc, op) = match site {
                    Site::Reduce(pc) => match self.code.ops[pc as usize] {
                        Op::Reduce(_, reducer) => (pc, Op::Reduce(leave, reducer)),
                        _ => continue,
                    },
                    Site::Arithmetic(pc, each) if reach == Reach::Formula => {
                        (pc, Op::Each(each, leave))
                    }
                    Site::Arithmetic(..) => continue,
                    Site::Load(pc, binding) => {
                        let binding = &mut self.names.bindings[binding as usize];
                        let has_rest =
                            matches!(binding.info.reach, Reach::Pools { others: true, .. });
                        let take = match (has_rest, reach, leave) {
                            (true, Reach::Formula, _) => Take::Spread,
                            (_, _, Leave::Both) => Take::Both,
                            (true, ..) => Take::Rest,
                            (false, ..) => Take::Dice,
                        };
                        pending.push((
                            std::mem::take(&mut binding.sites),
                            binding.info.reach,
                            Leave::Both,
                        ));
                        (pc, Op::Load(take, binding.slot))
                    }
                };
                self.code.ops[pc as usize] = op;
                self.mark_fallible(
                    pc,
                    matches!(op, Op::Each(..) | Op::Load(Take::Rest | Take::Spread, _)),
                );
            }
        }
    }

    /// Arithmetic on each die can fail where that on their total could not.
    fn mark_fallible(&mut self, pc: u32, may_fail: bool) {
        let statements = &mut self.code.statements;
        let index = statements.partition_point(|statement| statement.ops.end <= pc as usize);
        *statements
            .get_mut(index)
            .map_or(&mut self.may_fail, |statement| &mut statement.may_fail) |= may_fail;
    }

    /// The reach and dice of `left op right`, whose instruction is at `pc`.
    pub fn reach_of_binary(
        &mut self,
        pc: u32,
        op: Binary,
        left: &Info,
        right: &Info,
    ) -> (Reach, Dice) {
        let (pool, each, values) = match (left.reach, right.reach) {
            (Reach::NoDice, Reach::NoDice) => return (Reach::NoDice, Dice::NONE),
            (
                Reach::Pools {
                    others: a,
                    summed: b,
                    ..
                },
                Reach::Pools { others, summed, .. },
            ) if op == Binary::Add => {
                let (left, right) = (left.dice, right.dice);
                let written = left
                    .written
                    .zip(right.written)
                    .map(|(left, right)| left + right);
                let (count, rest) = (
                    left.count.binary(op, right.count),
                    left.rest.binary(op, right.rest),
                );
                let dice = Dice {
                    values: left.values.hull(right.values),
                    count,
                    rest,
                    written,
                    text: false,
                };
                return (
                    Reach::Pools {
                        several: true,
                        others: others || a,
                        summed: summed && b,
                    },
                    dice,
                );
            }
            (_, Reach::NoDice) => (
                left,
                Each::Left(op),
                left.dice.spread().binary(op, right.range),
            ),
            (Reach::NoDice, _) => (
                right,
                Each::Right(op),
                left.range.binary(op, right.dice.spread()),
            ),
            _ => return (Reach::Hidden, Dice::NONE),
        };
        self.sites.push(Site::Arithmetic(pc, each));
        match (pool.reach, each) {
            (
                Reach::Pools {
                    several, summed, ..
                },
                Each::Left(Binary::Add | Binary::Sub) | Each::Right(Binary::Add),
            ) => {
                let other = if matches!(each, Each::Left(_)) {
                    right.range
                } else {
                    left.range
                };
                (
                    Reach::Pools {
                        several,
                        others: true,
                        summed,
                    },
                    Dice {
                        rest: pool.dice.rest.binary(op, other),
                        ..pool.dice
                    },
                )
            }
            (Reach::Pools { several: false, .. } | Reach::Formula, _) => (
                Reach::Formula,
                Dice {
                    values,
                    rest: Range::ZERO,
                    ..pool.dice
                },
            ),
            _ => (Reach::Hidden, Dice::NONE),
        }
    }

    pub fn reach_of_unary(&mut self, pc: u32, op: Unary, operand: &Info) -> (Reach, Dice) {
        match operand.reach {
            Reach::NoDice => (Reach::NoDice, Dice::NONE),
            Reach::Pools { several: false, .. } | Reach::Formula => {
                self.sites.push(Site::Arithmetic(pc, Each::Unary(op)));
                (
                    Reach::Formula,
                    Dice {
                        values: operand.dice.spread().unary(op),
                        rest: Range::ZERO,
                        ..operand.dice
                    },
                )
            }
            _ => (Reach::Hidden, Dice::NONE),
        }
    }
}
