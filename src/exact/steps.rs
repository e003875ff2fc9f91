//! What happens to the dice of a pool, over distributions: from the first dice to the value.

use super::budget::{BYTE, Budget, Found, Refusal};
use super::dist::{Dist, Failure};
use super::need::Classes;
use super::numbers::Values;
use super::odds::{Bindings, Cells, NodeOdds};
use super::ordered;
use super::pool::{Brood, Cell, face_values};
use super::reduce::{Reduction, rolled};
use super::rolling::Roller;
use super::weight::Weight;
use crate::arith::{Binary, Scalar};
use crate::dice::{self, Each, Pool, Reducer, Rolling, Step};
use crate::error::{Fault, Span};
use crate::ir::{Leave, Origin, PoolNode, Take};

/// The work of one node, in one case of its operands.
#[derive(Clone, Copy)]
pub(super) struct PoolWork<'a, W> {
    pub names: &'a Bindings<W>,
    pub budget: &'a Budget<'a>,
    /// The number of texts in the program.
    pub texts: usize,
    /// The most weight that a step may cut.
    pub tolerance: f64,
    pub span: Span,
}

/// Getting dice, and changing them.
impl<W: Weight> PoolWork<'_, W> {
    fn placed<T>(&self, result: Result<T, Fault>) -> Result<T, Failure> {
        result.map_err(|fault| (fault, self.span))
    }

    pub fn roll(&self, first: &Pool, steps: &[Step]) -> Found<Cells<W>> {
        let mut work = 0;
        let opened = first.open(steps, self.names, &mut work);
        self.budget.spend(work as usize, 20)?;
        let (faces, count) = match self.placed(opened) {
            Ok(opened) => opened,
            Err(failure) => return Ok(Dist::failing(failure)),
        };
        let mut pool = Cell::from(Scalar::ZERO);
        if count > 0 {
            let die = Brood::single(face_values(faces, self.budget)?);
            pool.add_group(count as usize, die.into());
        }
        Ok(Dist::certain(pool))
    }

    /// What the use of a name takes from its cells.
    pub fn copy(&self, cells: Cells<W>, take: Take) -> Found<Cells<W>> {
        let rest = |cell: &Cell<W>| {
            self.placed(dice::sum(&cell.known).and_then(|sum| Binary::Sub.apply(cell.value, sum)))
        };
        let with_value = |value: Scalar, cell: Cell<W>| Cell { value, ..cell };
        let budget = self.budget;
        match take {
            Take::Value => cells.map(budget, |cell| Ok(Cell::judged(cell.value, cell.verdict))),
            Take::Both => Ok(cells),
            Take::Dice => cells.map(budget, |cell| Ok(with_value(Scalar::ZERO, cell))),
            Take::Rest => cells.map(budget, |cell| Ok(with_value(rest(&cell)?, cell))),
            Take::Spread => cells.then(budget, |cell| match rest(&cell) {
                Ok(rest) => self.add_to_each(cell, rest),
                Err(failure) => Ok(Dist::failing(failure)),
            }),
        }
    }

    fn add_to_each(&self, cell: Cell<W>, rest: Scalar) -> Found<Cells<W>> {
        cell.change(self.budget, |die| self.placed(Binary::Add.apply(die, rest)))
    }

    /// The cells with no keeps or drops still to be done.
    fn unranked(&self, cells: Cells<W>) -> Found<Cells<W>> {
        cells.then(self.budget, |cell| match cell.ranks.is_empty() {
            true => Ok(Dist::certain(cell)),
            false => rolled(cell, self.budget),
        })
    }

    /// Arithmetic on the values of two cells, which joins their dice.
    pub fn join(&self, op: Binary, left: Cells<W>, right: Cells<W>) -> Found<Cells<W>> {
        let right = self.unranked(right)?;
        self.unranked(left)?
            .pair(&right, self.budget, |left, right| {
                Ok(left.joined(right, self.placed(op.apply(left.value, right.value))?))
            })
    }

    /// Arithmetic on each die, with each of `others` as its other operand.
    pub fn each(
        &self,
        each: Each,
        leave: Leave,
        cells: Cells<W>,
        others: Values<W>,
    ) -> Found<Cells<W>> {
        let budget = self.budget;
        let cells = self.unranked(cells)?;
        others.then(budget, |other| {
            let apply = |value: Scalar| self.placed(each.apply(value, other));
            let changed = cells
                .clone()
                .then(budget, |cell| cell.change(budget, apply))?;
            changed.map(budget, |cell| {
                let value = match leave {
                    Leave::Both => apply(cell.value)?,
                    Leave::Dice | Leave::Value => Scalar::ZERO,
                };
                Ok(Cell { value, ..cell })
            })
        })
    }

    /// Moves the value of each cell into each of its dice.
    pub fn spread(&self, cells: Cells<W>) -> Found<Cells<W>> {
        self.unranked(cells)?.then(self.budget, |mut cell| {
            let rest = std::mem::take(&mut cell.value);
            self.add_to_each(cell, rest)
        })
    }

    /// The dice that a pool's steps leave of the `first`.
    pub fn steps(&self, first: Cells<W>, pool: &PoolNode) -> Found<Cells<W>> {
        let mut steps = pool.steps.iter().zip(&pool.step_spans);
        let unordered = steps.try_fold(first, |cells, (step, &span)| {
            PoolWork { span, ..*self }.step(cells, step)
        });
        match (unordered, &pool.origin) {
            (Err(Refusal::NoMethod), Origin::Roll(first)) => {
                ordered::kept_dice(first, pool, self.names, self.budget)
            }
            (dice, _) => dice,
        }
    }

    fn step(&self, cells: Cells<W>, step: &Step) -> Found<Cells<W>> {
        let cells = match step {
            Step::Mark(_) => return Ok(cells),
            Step::Rank(..) => cells,
            Step::Rolling(rolling) if rolling.unique => cells,
            Step::Rolling(_) | Step::Filter { .. } | Step::Change(_) => self.unranked(cells)?,
        };
        let names = self.names;
        self.budget.spend(cells.items.len(), 40 * step.cost())?;
        cells.then(self.budget, |cell| match step {
            _ if !cell.has_dice() => Ok(Dist::certain(cell)),
            Step::Rolling(rolling) => self.roll_again(cell, rolling),
            Step::Rank(rank, n) => Ok(Dist::certain(cell.keep(*rank, n.whole(names)))),
            Step::Filter { test, keep } => {
                let kept = cell.filter(self.budget, |die| test.matches(die, names) == *keep);
                kept.map(Dist::certain)
            }
            Step::Change(change) => {
                cell.change(self.budget, |die| self.placed(change.apply(die, names)))
            }
            Step::Mark(_) => Ok(Dist::certain(cell)),
        })
    }

    fn roll_again(&self, cell: Cell<W>, rolling: &Rolling) -> Found<Cells<W>> {
        let roller = Roller::new(rolling, self.names, self.budget, self.span)?;
        if rolling.unique {
            return roller.unique(cell);
        }
        let mut cell = cell.with_known_as_groups();
        let dice: usize = cell.groups.iter().map(|group| group.dice).sum();
        let brood = |kind: &Values<W>| roller.brood(kind, self.tolerance / dice as f64);
        for group in &mut cell.groups {
            group.brood = group.brood.after(self.budget, brood)?.into();
        }
        Ok(Dist::certain(cell))
    }
}

/// The ways to end a pool, by what its readers need.
impl<W: Weight> PoolWork<'_, W> {
    fn reduction<'r>(&'r self, reducer: &'r Reducer) -> Reduction<'r, Bindings<W>> {
        Reduction {
            reducer,
            slots: self.names,
            texts: self.texts,
            budget: self.budget,
            span: self.span,
        }
    }

    pub fn value(&self, cells: Cells<W>, reducer: &Reducer) -> Found<NodeOdds<W>> {
        let reduction = self.reduction(reducer);
        let values = cells.then(self.budget, |cell| reduction.of(cell));
        values.map(NodeOdds::Values)
    }

    /// Dice that are not yet rolled outlive this case of the operands, so their memory is paid for.
    pub fn unreduced(&self, cells: Cells<W>) -> Found<NodeOdds<W>> {
        let bytes = cells
            .items
            .first()
            .map_or(0, |(cell, _)| cell.unrolled_bytes());
        self.budget.spend(bytes, BYTE)?;
        Ok(NodeOdds::Cells(cells))
    }

    pub fn value_and_dice(&self, cells: Cells<W>, reducer: &Reducer) -> Found<NodeOdds<W>> {
        let reduction = self.reduction(reducer);
        let known = cells.then(self.budget, |cell| reduction.with_dice(cell));
        known.map(NodeOdds::Cells)
    }

    /// Dice that are only counted, so that the faces which no count tells apart are one face.
    pub fn classified(
        &self,
        cells: Cells<W>,
        classes: &Classes<'_>,
        reducer: &Reducer,
    ) -> Found<NodeOdds<W>> {
        let budget = self.budget;
        let known = cells.then(budget, |mut cell| {
            if !cell.ranks.is_empty() {
                return self.reduction(reducer).with_dice(cell);
            }
            cell.value = Scalar::ZERO;
            let classified = cell.change(budget, |die| Ok(classes.representative(die)))?;
            classified.then(budget, |cell| rolled(cell, budget))
        });
        known.map(NodeOdds::Cells)
    }
}
