//! Runs plain code over distributions.
//!
//! The entries of the stack are independent of each other. A slot that is used twice is not independent of itself,
//! so its scope is run once for each of its outcomes, and the results are mixed.

use super::budget::{Budget, Found, INSTRUCTION, Refusal};
use super::dist::{Dist, Failure, Lost, Mix};
use super::numbers::Values;
use super::pool::{Brood, Cell, face_values};
use super::reduce::{Reduction, rolled};
use super::rolling::Roller;
use super::uses::{Need, Use, Uses};
use super::weight::Weight;
use crate::arith::{self, Binary, Compare, Scalar};
use crate::dice::{self, Each, Reducer, Slots, Step};
use crate::error::Fault;
use crate::limits::{Limit, descend};
use crate::program::{Code, Leave, Op, Take};

pub(super) type Cells<W> = Dist<Cell<W>, W>;

/// An entry of the stack. Most are plain values, which are much the cheaper.
#[derive(Clone)]
pub(super) enum Entry<W> {
    Values(Values<W>),
    Cells(Cells<W>),
}

impl<W: Weight> Entry<W> {
    pub fn certain(value: Scalar) -> Self {
        Self::Values(Dist::certain(value))
    }

    pub fn into_cells(self) -> Cells<W> {
        match self {
            Self::Values(values) => values.rename(Cell::from),
            Self::Cells(cells) => cells,
        }
    }

    pub fn into_values(self, budget: &Budget<'_>) -> Found<Values<W>> {
        match self {
            Self::Values(values) => Ok(values),
            Self::Cells(cells) => cells.map(budget, |cell| Ok(cell.value)),
        }
    }

    /// The entries that a slot is given in turn. One that is used at most once need not be taken apart.
    pub fn cases(self, used: Use) -> Dist<Self, W> {
        match (self, used) {
            (Self::Values(values), Use::Often) => values.rename(Self::certain),
            (Self::Cells(cells), Use::Often) => {
                cells.rename(|cell| Self::Cells(Dist::certain(cell)))
            }
            (Self::Values(values), _) => values.gathered().rename(Self::Values),
            (Self::Cells(cells), _) => cells.gathered().rename(Self::Cells),
        }
    }

    /// The entry of what follows each case.
    fn mix<K>(
        cases: Dist<K, W>,
        budget: &Budget<'_>,
        mut follow: impl FnMut(K) -> Found<Self>,
    ) -> Found<Self> {
        // Code leaves cells in every case or in none, but a case in which all failed has either form.
        let (mut values, mut cells) = (Mix::new(cases.lost.clone()), None);
        let is_certain = cases.as_certain().is_some();
        for (case, weight) in cases.items {
            match (follow(case)?, &mut cells) {
                (entry, _) if is_certain => return Ok(entry),
                (Self::Values(next), None) => values.add(budget, &weight, next)?,
                (entry, cells) => cells
                    .get_or_insert_with(|| values.take_as(Cell::from))
                    .add(budget, &weight, entry.into_cells())?,
            }
        }
        Ok(cells.map_or_else(
            || Self::Values(values.finish()),
            |cells| Self::Cells(cells.finish()),
        ))
    }
}

/// The slots. An operand's slot is certain, because reading it counts as using it often.
pub(super) struct Stack<W>(pub Vec<Entry<W>>);

impl<W: Weight> Slots for Stack<W> {
    fn slot(&self, index: u32) -> Scalar {
        match &self.0[index as usize] {
            Entry::Values(values) => values.items.first().map(|(value, _)| *value),
            Entry::Cells(cells) => cells.items.first().map(|(cell, _)| cell.value),
        }
        .unwrap_or(Scalar::ZERO)
    }
}

pub(super) struct Evaluator<'a, W> {
    pub code: &'a Code,
    pub budget: &'a Budget<'a>,
    /// The most weight that one pool may cut.
    pub tolerance: f64,
    pub stack: Stack<W>,
    pub uses: &'a Uses,
    /// What later statements need of the dice of the one being run.
    pub need: Need<'a>,
    pub pc: usize,
    depth: usize,
}

impl<'a, W: Weight> Evaluator<'a, W> {
    pub fn new(code: &'a Code, budget: &'a Budget<'a>, uses: &'a Uses, tolerance: f64) -> Self {
        Self {
            code,
            budget,
            tolerance,
            stack: Stack(Vec::new()),
            uses,
            need: Need::Dice,
            pc: 0,
            depth: 0,
        }
    }

    /// Runs from `pc` up to the instruction that ends the enclosing statement, scope, branch or turn.
    pub fn segment(&mut self, pc: usize) -> Found<Entry<W>> {
        (self.pc, self.depth) = (pc, self.depth + 1);
        let ran = descend(self.depth, || self.instructions());
        self.depth -= 1;
        ran.map(|()| self.pop())
    }

    fn instructions(&mut self) -> Found<()> {
        let (code, budget) = (self.code, self.budget);
        loop {
            budget.spend(1, INSTRUCTION)?;
            let pc = self.pc;
            let at = move |fault: Fault| (fault, pc);
            let entry = match code.ops[pc] {
                Op::Store
                | Op::End
                | Op::ElseIf(_)
                | Op::Else(_)
                | Op::EndIf
                | Op::Next(_)
                | Op::Again(_) => {
                    return Ok(());
                }
                Op::Let(_) if self.uses.is_until(pc) => return Ok(()),
                Op::Int(value) => Entry::certain(Scalar::int(value.into())),
                Op::Const(index) => Entry::certain(code.constants[index as usize]),
                Op::Let(len) => self.scope(pc + 1, pc + len as usize)?,
                Op::Load(take, slot) => self.load(take, slot)?,
                Op::Raise(slot) => self.stack.0[slot as usize].clone(),
                Op::Binary(op) => self.binary(op)?,
                Op::Unary(op) => Entry::Values(
                    self.pop_values()?
                        .map(budget, |value| op.apply(value).map_err(at))?,
                ),
                Op::Whole(role) => Entry::Values(self.pop_values()?.map(budget, |value| {
                    role.admit(value, &code.limits).map(Scalar::int).map_err(at)
                })?),
                Op::Clamp => self.clamp()?,
                Op::Cmp(relation) => self.compare(relation, false)?,
                Op::Check(relation) => self.compare(relation, true)?,
                Op::Verdict => Entry::Values(
                    self.pop()
                        .into_cells()
                        .map(budget, |cell| Ok(cell.verdict.into()))?,
                ),
                Op::Roll(pool) => self.roll(pool)?,
                Op::Step(step) => self.step(&code.steps[step as usize])?,
                Op::Reduce(leave, reducer) => {
                    self.reduce(&code.reducers[reducer as usize], leave)?
                }
                Op::Each(each, leave) => self.each(each, leave)?,
                Op::Spread => self.spread()?,
                Op::Group => Entry::Cells(Dist::certain(Scalar::ZERO.into())),
                Op::Item => self.item()?,
                Op::Repeat(len) => self.repeat(pc + len as usize)?,
                Op::Until(len) => self.until(pc + len as usize)?,
                Op::If(_) => self.branches()?,
                Op::DiceCount | Op::Quick(_) | Op::BinaryInt(..) | Op::CmpInt(..) => {
                    return Err(Refusal::NoMethod);
                }
            };
            self.stack.0.push(entry);
            self.pc += 1;
        }
    }

    fn pop(&mut self) -> Entry<W> {
        self.stack.0.pop().expect("the compiler balances the stack")
    }

    fn pop_values(&mut self) -> Found<Values<W>> {
        self.pop().into_values(self.budget)
    }

    /// The top cells, with no keeps or drops still to be done.
    fn pop_unranked(&mut self) -> Found<Cells<W>> {
        let (cells, budget) = (self.pop().into_cells(), self.budget);
        cells.then(budget, |cell| {
            if cell.ranks.is_empty() {
                Ok(Dist::certain(cell))
            } else {
                rolled(cell, budget)
            }
        })
    }

    /// Runs the code from `start` with `slot` on the stack.
    fn with_slot(&mut self, slot: Entry<W>, start: usize) -> Found<Entry<W>> {
        self.stack.0.push(slot);
        let entry = self.segment(start)?;
        self.pop();
        Ok(entry)
    }

    fn scope(&mut self, start: usize, end: usize) -> Found<Entry<W>> {
        let cases = self.pop().cases(self.uses.of_let(start - 1));
        let entry = Entry::mix(cases, self.budget, |case| self.with_slot(case, start));
        self.pc = end;
        entry
    }

    fn load(&mut self, take: Take, slot: u32) -> Found<Entry<W>> {
        let (budget, pc) = (self.budget, self.pc);
        let cells = match (&self.stack.0[slot as usize], take) {
            (Entry::Cells(cells), Take::Value)
                if !self.code.dialect.checks_totals() && cells.as_certain().is_some() =>
            {
                return Ok(Entry::certain(self.stack.slot(slot)));
            }
            (Entry::Cells(cells), _) => cells.clone(),
            (values, _) => return Ok(values.clone()),
        };
        let rest = |cell: &Cell<W>| {
            dice::sum(&cell.known)
                .and_then(|sum| Binary::Sub.apply(cell.value, sum))
                .map_err(|fault| (fault, pc))
        };
        Ok(Entry::Cells(match take {
            Take::Value => cells.map(budget, |cell| {
                Ok(Cell {
                    verdict: cell.verdict,
                    ..cell.value.into()
                })
            })?,
            Take::Both => cells,
            Take::Dice => cells.map(budget, |cell| {
                Ok(Cell {
                    value: Scalar::ZERO,
                    ..cell
                })
            })?,
            Take::Rest => cells.map(budget, |cell| {
                Ok(Cell {
                    value: rest(&cell)?,
                    ..cell
                })
            })?,
            Take::Spread => cells.then(budget, |cell| match rest(&cell) {
                Ok(rest) => cell.change(budget, |die| {
                    Binary::Add.apply(die, rest).map_err(|fault| (fault, pc))
                }),
                Err(failure) => Ok(Dist::failing(failure)),
            })?,
        }))
    }

    fn binary(&mut self, op: Binary) -> Found<Entry<W>> {
        let (budget, pc) = (self.budget, self.pc);
        let has_dice = |entry: &Entry<W>| matches!(entry, Entry::Cells(cells) if cells.items.iter().any(|(cell, _)| !cell.known.is_empty() || !cell.groups.is_empty()));
        if !self.stack.0.iter().rev().take(2).any(has_dice) {
            let (right, left) = (self.pop_values()?, self.pop_values()?);
            return left.binary(op, &right, budget, pc).map(Entry::Values);
        }
        let (right, left) = (self.pop_unranked()?, self.pop_unranked()?);
        left.pair(&right, budget, |left, right| {
            Ok(left.joined(
                right,
                op.apply(left.value, right.value)
                    .map_err(|fault| (fault, pc))?,
            ))
        })
        .map(Entry::Cells)
    }

    fn clamp(&mut self) -> Found<Entry<W>> {
        let (high, low, values, pc) = (
            self.pop_values()?,
            self.pop_values()?,
            self.pop_values()?,
            self.pc,
        );
        let bounds = low.pair(&high, self.budget, |&low, &high| Ok((low, high)))?;
        values
            .pair(&bounds, self.budget, |&value, &(low, high)| {
                arith::clamp(value, low, high).map_err(|fault| (fault, pc))
            })
            .map(Entry::Values)
    }

    fn compare(&mut self, relation: Compare, keeps_total: bool) -> Found<Entry<W>> {
        let (right, left) = (self.pop_values()?, self.pop_values()?);
        if !keeps_total {
            return left
                .compare(relation, right, self.budget)
                .map(Entry::Values);
        }
        left.pair(&right, self.budget, |&left, &right| {
            Ok(Cell {
                verdict: relation.holds(left, right),
                ..left.into()
            })
        })
        .map(Entry::Cells)
    }

    fn roll(&mut self, pool: u32) -> Found<Entry<W>> {
        let mut work = 0;
        let opened = self.code.pools[pool as usize].open(&self.code.steps, &self.stack, &mut work);
        self.budget.spend(work as usize, 20)?;
        Ok(Entry::Cells(match opened {
            Ok((_, 0)) => Dist::certain(Scalar::ZERO.into()),
            Ok((faces, count)) => Dist::certain(Cell::pool(
                count as usize,
                Brood::single(face_values(faces, self.budget)?),
            )),
            Err(fault) => Dist::failing((fault, self.pc)),
        }))
    }

    fn step(&mut self, step: &Step) -> Found<Entry<W>> {
        let (budget, pc) = (self.budget, self.pc);
        let cells = match step {
            Step::Mark(_) => return Ok(self.pop()),
            Step::Rolling(rolling) if rolling.unique => self.pop().into_cells(),
            Step::Rank(..) => self.pop().into_cells(),
            _ => self.pop_unranked()?,
        };
        let slots = &self.stack;
        let follow = |cell: Cell<W>| match step {
            _ if cell.known.is_empty() && cell.groups.is_empty() => Ok(Dist::certain(cell)),
            Step::Rank(rank, n) => Ok(Dist::certain(cell.keep(*rank, n.whole(slots)))),
            Step::Filter { test, keep } => cell
                .filter(budget, |die| test.matches(die, slots) == *keep)
                .map(Dist::certain),
            Step::Change(change) => cell.change(budget, |die| {
                change.apply(die, slots).map_err(|fault| (fault, pc))
            }),
            Step::Rolling(rolling) if rolling.unique => {
                Roller::new(rolling, slots, budget, pc)?.unique(cell)
            }
            Step::Rolling(rolling) => {
                let (roller, mut cell) = (
                    Roller::new(rolling, slots, budget, pc)?,
                    cell.with_known_as_groups(),
                );
                let tolerance = self.tolerance
                    / cell.groups.iter().map(|group| group.dice).sum::<usize>() as f64;
                for group in &mut cell.groups {
                    group.brood = group
                        .brood
                        .after(budget, |kind| roller.brood(kind, tolerance))?
                        .into();
                }
                Ok(Dist::certain(cell))
            }
            Step::Mark(_) => Ok(Dist::certain(cell)),
        };
        budget.spend(cells.items.len(), 40 * step.cost())?;
        cells.then(budget, follow).map(Entry::Cells)
    }

    fn reduce(&mut self, reducer: &Reducer, leave: Leave) -> Found<Entry<W>> {
        let (cells, budget) = (self.pop().into_cells(), self.budget);
        let reduction = Reduction {
            reducer,
            slots: &self.stack,
            texts: self.code.texts.len(),
            budget,
            pc: self.pc,
        };
        let need = if self.uses.ends_statement(self.code, self.pc) {
            &self.need
        } else {
            &Need::Dice
        };
        let known = |cell: Cell<W>| match need {
            // Later statements only count these dice, so faces that no count tells apart are one face.
            Need::Counts(classes) if cell.ranks.is_empty() => {
                let classified = cell.change(budget, |die| Ok(classes.representative(die)))?;
                classified.then(budget, |cell| {
                    rolled(
                        Cell {
                            value: Scalar::ZERO,
                            ..cell
                        },
                        budget,
                    )
                })
            }
            _ => rolled(cell, budget)?.map(budget, |cell| {
                Ok(Cell {
                    value: reduction.of_known(&cell)?,
                    ..cell
                })
            }),
        };
        match (leave, need) {
            (Leave::Dice, _) => Ok(Entry::Cells(cells)),
            (Leave::Value, _) | (_, Need::Value) => cells
                .then(budget, |cell| reduction.of(cell))
                .map(Entry::Values),
            (Leave::Both, _) => cells.then(budget, known).map(Entry::Cells),
        }
    }

    fn each(&mut self, each: Each, leave: Leave) -> Found<Entry<W>> {
        let (budget, pc) = (self.budget, self.pc);
        let (cells, others) = match each {
            Each::Left(_) => self
                .pop_values()
                .and_then(|others| Ok((self.pop_unranked()?, others)))?,
            Each::Right(_) => (self.pop_unranked()?, self.pop_values()?),
            Each::Unary(_) => (self.pop_unranked()?, Dist::certain(Scalar::ZERO)),
        };
        let follow = |other: Scalar| {
            let apply = |value: Scalar| each.apply(value, other).map_err(|fault| (fault, pc));
            let changed = cells
                .clone()
                .then(budget, |cell| cell.change(budget, apply))?;
            changed.map(budget, |cell| {
                Ok(Cell {
                    value: if leave == Leave::Both {
                        apply(cell.value)?
                    } else {
                        Scalar::ZERO
                    },
                    ..cell
                })
            })
        };
        others.then(budget, follow).map(Entry::Cells)
    }

    fn spread(&mut self) -> Found<Entry<W>> {
        let (budget, pc) = (self.budget, self.pc);
        let follow = |mut cell: Cell<W>| {
            let rest = std::mem::replace(&mut cell.value, Scalar::ZERO);
            cell.change(budget, |die| {
                Binary::Add.apply(die, rest).map_err(|fault| (fault, pc))
            })
        };
        self.pop_unranked()?.then(budget, follow).map(Entry::Cells)
    }

    fn item(&mut self) -> Found<Entry<W>> {
        let item = Cell::pool(1, Brood::single(self.pop_values()?));
        let groups = self.pop().into_cells();
        self.budget.spend(
            groups
                .items
                .iter()
                .map(|(group, _)| group.groups.len())
                .sum(),
            20,
        )?;
        groups
            .map(self.budget, |group| Ok(group.joined(&item, Scalar::ZERO)))
            .map(Entry::Cells)
    }

    /// The turns are alike and independent, so the item is worked out once.
    fn repeat(&mut self, end: usize) -> Found<Entry<W>> {
        let (counts, start, budget) = (self.pop_values()?, self.pc + 1, self.budget);
        let follow = |count: Scalar| {
            if !count.is_true() {
                return Ok(Dist::certain(Scalar::ZERO.into()));
            }
            // Two entries stand for the vm's group and counter, so that slots have the same numbers.
            self.stack.0.push(Entry::certain(Scalar::ZERO));
            let item = self
                .with_slot(Entry::certain(count), start)?
                .into_values(self.budget)?;
            self.pop();
            Ok(Dist::certain(Cell::pool(
                count.words().0 as usize,
                Brood::single(item),
            )))
        };
        let cells = counts.then(budget, follow);
        self.pc = end;
        cells.map(Entry::Cells)
    }

    /// Conditions on the test: a try that is rejected counts for nothing.
    fn until(&mut self, bind: usize) -> Found<Entry<W>> {
        let (start, budget) = (self.pc, self.budget);
        let Op::Let(len) = self.code.ops[bind] else {
            return Err(Refusal::NoMethod);
        };
        let tries = self.segment(start + 1)?.into_cells().then(budget, |cell| {
            let condition = self
                .with_slot(Entry::Cells(Dist::certain(cell.clone())), bind + 1)?
                .into_values(budget)?;
            condition.map(budget, |truth| Ok(truth.is_true().then(|| cell.clone())))
        })?;
        let accepted: Vec<(Cell<W>, W)> = tries
            .items
            .into_iter()
            .filter_map(|(cell, weight)| Some((cell?, weight)))
            .collect();
        let never: Failure = (Limit::Draws.into(), start);
        let accepted = if accepted.is_empty() && tries.lost.failure.is_none() {
            Dist::failing(never)
        } else {
            Dist::weighed(accepted, tries.lost)
        };
        self.with_slot(Entry::Cells(accepted), bind + len as usize - 1)
    }

    /// Runs a chain from its `If` to its `EndIf`.
    fn branches(&mut self) -> Found<Entry<W>> {
        let budget = self.budget;
        let (mut arms, mut condition) = (Vec::new(), self.pop());
        let mut result = loop {
            let (Op::If(len) | Op::ElseIf(len)) = self.code.ops[self.pc] else {
                break condition.into_values(budget)?;
            };
            let (exit, truths) = (
                self.pc + len as usize,
                condition
                    .into_values(budget)?
                    .map(budget, |value| Ok(value.is_true()))?,
            );
            let can_be = |truth: bool| truths.items.iter().any(|(own, _)| *own == truth);
            let (can_fail, unreached) = (can_be(false), Dist::weighed([], Lost::none()));
            let then = if can_be(true) {
                self.segment(self.pc + 1)?.into_values(budget)?
            } else {
                unreached.clone()
            };
            arms.push((truths, then));
            if let (false, Op::Else(len)) = (can_fail, self.code.ops[exit]) {
                self.pc = exit + len as usize;
                break unreached;
            }
            condition = self.segment(exit + 1)?;
        };
        for (truths, then) in arms.into_iter().rev() {
            result = truths.then(budget, |truth| {
                Ok(if truth { &then } else { &result }.clone())
            })?;
        }
        Ok(Entry::Values(result))
    }
}
