//! How each slot is used, which decides how much of it must be conditioned on.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::arith::Scalar;
use crate::dice::{Reducer, Scoring, Written};
use crate::program::{Code, Leave, Op, Take};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    #[default]
    Never,
    /// Loaded in one place that is in no loop of its scope.
    Once,
    Often,
}

impl Use {
    pub fn and(self, other: Self) -> Self {
        if self == Self::Never || other == Self::Never {
            self.max(other)
        } else {
            Self::Often
        }
    }
}

/// One place where a statement reads an earlier statement.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub statement: usize,
    pub pc: usize,
    pub used: Use,
}

pub(super) struct Uses {
    /// The use of each `Let`'s slot; `None` for that of an `until`.
    lets: FxHashMap<usize, Option<Use>>,
    /// The reads of each statement.
    pub reads: Vec<Vec<Read>>,
}

impl Uses {
    pub fn new(code: &Code) -> Self {
        let mut uses = Self {
            lets: FxHashMap::default(),
            reads: vec![Vec::new(); code.statements.len()],
        };
        // The `Let` that made each local slot, and how many loops were open then.
        let mut locals = FxHashMap::<usize, (usize, usize)>::default();
        let (mut height, mut loops, mut statement) = (code.params.len(), 0, 0);
        for (pc, &op) in code.ops.iter().enumerate() {
            code.visit_slots(pc, |slot| {
                let used = |outer: usize| {
                    if matches!(op, Op::Load(..) | Op::Raise(_)) && loops == outer {
                        Use::Once
                    } else {
                        Use::Often
                    }
                };
                match (slot as usize).checked_sub(code.params.len()) {
                    Some(earlier) if earlier < statement => uses.reads[statement].push(Read {
                        statement: earlier,
                        pc,
                        used: used(0),
                    }),
                    Some(_) => {
                        let (made, outer) = locals[&(slot as usize)];
                        uses.lets.entry(made).and_modify(|so_far| {
                            *so_far = so_far.map(|so_far| so_far.and(used(outer)))
                        });
                    }
                    None => {}
                }
            });
            match op {
                Op::Let(_) => {
                    locals.insert(height - 1, (pc, loops));
                    uses.lets.entry(pc).or_insert(Some(Use::Never));
                }
                Op::Until(len) => drop(uses.lets.insert(pc + len as usize, None)),
                Op::Store => statement += 1,
                _ => {}
            }
            loops = loops + usize::from(matches!(op, Op::Repeat(_) | Op::Until(_)))
                - usize::from(matches!(op, Op::Next(_) | Op::Again(_)));
            height = height.wrapping_add_signed(op.effect() as isize);
        }
        uses
    }

    pub fn is_until(&self, pc: usize) -> bool {
        self.lets[&pc].is_none()
    }

    pub fn of_let(&self, pc: usize) -> Use {
        self.lets[&pc].unwrap_or(Use::Often)
    }

    /// Whether the instruction at `pc` gives its statement's value.
    pub fn ends_statement(&self, code: &Code, pc: usize) -> bool {
        code.ops[pc + 1..].iter().find(|op| **op != Op::End) == Some(&Op::Store)
    }
}

/// What is needed of a named pool.
#[derive(Default)]
pub(super) enum Need<'a> {
    #[default]
    Value,
    /// Not its value, but how its dice score in some counts.
    Counts(Classes<'a>),
    Dice,
}

impl<'a> Need<'a> {
    /// The need of a statement that is read at `pcs`, and whose value may be wanted for itself.
    pub fn of(code: &'a Code, pcs: &[usize], mut wants_value: bool) -> Self {
        let (mut scorings, mut wants_counts) = (Vec::new(), false);
        for &pc in pcs {
            match (code.ops[pc], code.ops[pc + 1]) {
                (Op::Load(Take::Dice, _), Op::Reduce(Leave::Value, reducer)) => {
                    match &code.reducers[reducer as usize] {
                        Reducer::Size => wants_counts = true,
                        Reducer::Count(scoring)
                            if scoring
                                .tests()
                                .flat_map(|test| test.operands())
                                .all(|operand| operand.slot().is_none()) =>
                        {
                            scorings.push(&**scoring);
                            wants_counts = true;
                        }
                        _ => return Self::Dice,
                    }
                }
                (Op::Load(take, _), _) if take != Take::Value => return Self::Dice,
                _ => wants_value = true,
            }
        }
        match (wants_counts, wants_value) {
            (false, _) => Self::Value,
            (true, false) if scorings.len() <= 16 => Self::Counts(Classes {
                scorings,
                seen: RefCell::default(),
            }),
            (true, _) => Self::Dice,
        }
    }
}

/// Sorts faces into classes that score alike in every count.
pub(super) struct Classes<'a> {
    scorings: Vec<&'a Scoring>,
    seen: RefCell<FxHashMap<Vec<i64>, Scalar>>,
}

impl Classes<'_> {
    pub fn representative(&self, face: Scalar) -> Scalar {
        *self
            .seen
            .borrow_mut()
            .entry(
                self.scorings
                    .iter()
                    .map(|scoring| scoring.score(face, &Written))
                    .collect(),
            )
            .or_insert(face)
    }
}
