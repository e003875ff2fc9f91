//! The distribution of one result, from the statements that bear on it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::budget::{ENTRY, Found};
use super::dist::Dist;
use super::evaluate::{Entry, Evaluator};
use super::pool::Cell;
use super::uses::{Need, Use};
use super::weight::Weight;
use crate::arith::Scalar;
use crate::limits::descend;

/// A result's value, and its verdict.
pub(super) type Outcomes<W> = Dist<(Scalar, bool), W>;

/// A statement that bears on the result.
struct Needed {
    statement: usize,
    used: Use,
    /// The last statement that reads it.
    last: usize,
    /// The instructions that read it.
    reads: Vec<usize>,
}

/// What a slot holds, to know it again: the cell if that is certain, and otherwise the number of its assignment.
type Identity<W> = Result<Cell<W>, u64>;

pub(super) struct Slice<'e, 'a, W: Weight> {
    evaluator: &'e mut Evaluator<'a, W>,
    target: usize,
    needed: Vec<Needed>,
    assignments: Vec<u64>,
    next_assignment: u64,
    /// The result's distribution from a statement on, given the slots that are still to be read.
    known: FxHashMap<(usize, Vec<Identity<W>>), Outcomes<W>>,
}

impl<'e, 'a, W: Weight> Slice<'e, 'a, W> {
    /// A run that fails anywhere gives no result, so each statement in `fallible` bears on every result.
    pub fn new(
        evaluator: &'e mut Evaluator<'a, W>,
        target: usize,
        fallible: &[usize],
    ) -> Found<Self> {
        let fresh = |statement| Needed {
            statement,
            used: Use::Never,
            last: 0,
            reads: Vec::new(),
        };
        let mut pending: BTreeMap<usize, Needed> = fallible
            .iter()
            .map(|&statement| (statement, fresh(statement)))
            .collect();
        pending.insert(
            target,
            Needed {
                used: Use::Once,
                last: usize::MAX,
                ..fresh(target)
            },
        );
        let mut needed = Vec::new();
        while let Some((statement, own)) = pending.pop_last() {
            evaluator
                .budget
                .spend(1 + evaluator.uses.reads[statement].len(), 2 * ENTRY)?;
            for read in &evaluator.uses.reads[statement] {
                let earlier = pending
                    .entry(read.statement)
                    .or_insert_with(|| fresh(read.statement));
                (earlier.used, earlier.last) =
                    (earlier.used.and(read.used), earlier.last.max(statement));
                earlier.reads.push(read.pc);
            }
            needed.push(own);
        }
        needed.reverse();
        Ok(Self {
            evaluator,
            target,
            assignments: vec![0; needed.len()],
            needed,
            next_assignment: 0,
            known: FxHashMap::default(),
        })
    }

    /// The result's distribution, given the slots of the needed statements before `index`.
    pub fn from(&mut self, index: usize) -> Found<Outcomes<W>> {
        let (code, budget) = (self.evaluator.code, self.evaluator.budget);
        let Some(&Needed {
            statement,
            used,
            ref reads,
            ..
        }) = self.needed.get(index)
        else {
            return match self.evaluator.stack.0[code.slot_of(self.target)].clone() {
                Entry::Values(values) => Ok(values.rename(|value| (value, false))),
                Entry::Cells(cells) => cells.map(budget, |cell| Ok((cell.value, cell.verdict))),
            };
        };
        let need = Need::of(
            code,
            reads,
            statement == self.target || code.statements[statement].may_fail,
        );
        let key = self.key(index)?;
        if let Some(known) = key.as_ref().and_then(|key| self.known.get(key)) {
            return Ok(known.clone());
        }
        let (slot, height) = (code.slot_of(statement), self.evaluator.stack.0.len());
        budget.spend(slot - height, 20)?;
        self.evaluator
            .stack
            .0
            .resize(slot, Entry::certain(Scalar::ZERO));
        self.evaluator.need = need;
        let cases = self
            .evaluator
            .segment(code.statements[statement].ops.start)?
            .cases(used);
        let outcomes = cases.then(budget, |case| {
            self.evaluator.stack.0.push(case);
            self.next_assignment += 1;
            self.assignments[index] = self.next_assignment;
            // Each statement is a level of this recursion, so its stack is charged for.
            budget.spend(1, 8 * ENTRY)?;
            let outcomes = descend(index, || self.from(index + 1));
            self.evaluator.stack.0.truncate(slot);
            outcomes
        })?;
        self.evaluator.stack.0.truncate(height);
        if let Some(key) = key {
            budget.spend(
                outcomes.items.len() + key.1.len(),
                8 * ENTRY + 50 * outcomes.total.words(),
            )?;
            self.known.insert(key, outcomes.clone());
        }
        Ok(outcomes)
    }

    /// The key for remembering the answer from `index` on, if a slot that was taken apart has just had its last use.
    fn key(&self, index: usize) -> Found<Option<(usize, Vec<Identity<W>>)>> {
        let Some(previous) = index
            .checked_sub(1)
            .map(|previous| self.needed[previous].statement)
        else {
            return Ok(None);
        };
        let is_over = |read: &super::uses::Read| {
            let place = self
                .needed
                .binary_search_by_key(&read.statement, |needed| needed.statement);
            place.is_ok_and(|place| {
                self.needed[place].used == Use::Often && self.needed[place].last == previous
            })
        };
        if !self.evaluator.uses.reads[previous].iter().any(is_over) {
            return Ok(None);
        }
        self.evaluator.budget.spend(index, 10)?;
        let live = self.needed[..index]
            .iter()
            .zip(&self.assignments)
            .filter(|(needed, _)| needed.last > previous);
        let identity = |(needed, &assignment): (&Needed, &u64)| {
            let certain =
                match &self.evaluator.stack.0[self.evaluator.code.slot_of(needed.statement)] {
                    Entry::Values(values) => values.as_certain().map(|&value| value.into()),
                    Entry::Cells(cells) => cells.as_certain().cloned(),
                };
            certain.ok_or(assignment)
        };
        Ok(Some((index, live.map(identity).collect())))
    }
}
