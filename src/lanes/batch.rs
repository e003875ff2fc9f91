//! Runs plain code for a batch of rolls at once. Branches and loops run under a mask of the active lanes.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::column::{Column, LANES, Lane, Shelf};
use super::deal::{Dealer, Streams};
use super::rows::Rows;
use super::values::{Values, Whole, number_of};
use crate::arith::{self, Binary, Compare, Scalar};
use crate::dice::{Each, Slots};
use crate::error::Fault;
use crate::limits::Limit;
use crate::platform::descend;
use crate::program::{Code, Leave, Op, Take, scratch_bytes};
use crate::vm::Draw;

/// Why a batch was not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// A number outgrew the lanes.
    Widen,
    /// The program needs the vm: it has no vector form, or a run might pass a limit.
    Decline,
}

pub(super) type Ran<T = ()> = Result<T, Stop>;

/// The most columns in use at once, which bounds the memory of a thread.
const MOST_COLUMNS: usize = 2048;

/// A batch takes as long as its slowest lane, at the price of a whole column for each step. It is given up once it has
/// taken about as long as the vm would to reach the limit on work.
const WORK_OF_A_PASS_PER_BYTE: u64 = 16;

/// A batch is short up to so many passes, a few milliseconds, and is then finished even if it is cancelled.
const SHORT_BATCH: u64 = 1 << 14;

/// A cell of the stack, for every lane.
#[derive(Clone)]
pub(super) struct Cell<'s, T: Lane> {
    pub values: Values<'s, T>,
    /// The verdicts of a `Check`.
    pub verdicts: Option<Column<'s, T>>,
    pub dice: Rows<'s, T>,
}

impl<'s, T: Lane> From<Values<'s, T>> for Cell<'s, T> {
    fn from(values: Values<'s, T>) -> Self {
        Self {
            values,
            verdicts: None,
            dice: Rows::default(),
        }
    }
}

pub(super) struct Batch<'s, T: Lane> {
    pub code: &'s Code,
    pub shelf: &'s Shelf<T>,
    pub streams: &'s mut Streams,
    pub dealer: &'s mut Dealer,
    pub stack: Vec<Cell<'s, T>>,
    pub pc: usize,
    /// The lanes that the code being run applies to; `None` for all. No failed lane is active.
    pub active: Option<Column<'s, T>>,
    pub failed: Option<Column<'s, T>>,
    /// The first fault, and its instruction.
    pub fault: Option<(Fault, usize)>,
    /// Bounds on what any one lane has drawn and worked.
    drawn: u64,
    work: u64,
    /// The count of passes when the batch began.
    first_pass: u64,
    cancel: Option<&'s AtomicBool>,
    depth: usize,
}

/// The slots of one lane.
pub(super) struct OneLane<'a, 's, T: Lane>(pub &'a [Cell<'s, T>], pub usize);

impl<T: Lane> Slots for OneLane<'_, '_, T> {
    fn slot(&self, index: u32) -> Scalar {
        self.0[index as usize].values.at(self.1)
    }
}

impl<'s, T: Lane> Batch<'s, T> {
    pub fn new(
        code: &'s Code,
        shelf: &'s Shelf<T>,
        streams: &'s mut Streams,
        dealer: &'s mut Dealer,
        cancel: Option<&'s AtomicBool>,
    ) -> Self {
        dealer.reset();
        let stack = Vec::with_capacity(code.height);
        Self {
            code,
            shelf,
            streams,
            dealer,
            stack,
            pc: 0,
            active: None,
            failed: None,
            fault: None,
            drawn: 0,
            work: 0,
            first_pass: shelf.passes.get(),
            cancel,
            depth: 0,
        }
    }

    /// Runs the program in the first `rolls` lanes, and leaves each statement's values in its slot.
    pub fn run(&mut self, params: &[i64], rolls: usize) -> Ran {
        self.stack.extend(
            params
                .iter()
                .map(|&param| Values::Same(Scalar::int(param)).into()),
        );
        if rolls < LANES {
            let mut active = self.shelf.filled(T::mask(false));
            active.lanes_mut()[..rolls].fill(T::mask(true));
            self.active = Some(active);
        }
        self.shelf.count_passes(self.code.ops.len() as u64);
        self.hold(0)?;
        self.segment()
    }

    /// Runs up to the instruction that ends the enclosing branch or turn, or to the end of the code.
    fn segment(&mut self) -> Ran {
        while let Some(&op) = self.code.ops.get(self.pc) {
            match op {
                Op::ElseIf(_) | Op::Else(_) | Op::EndIf | Op::Next(_) | Op::Again(_) => break,
                Op::Int(value) => self.push(Values::Same(Scalar::int(value.into()))),
                Op::Const(index) => self.push(Values::Same(self.code.constants[index as usize])),
                Op::Let | Op::Store => {}
                Op::End => drop(self.stack.swap_remove(self.stack.len() - 2)),
                Op::Load(take, slot) => self.load(take, slot)?,
                Op::Raise(slot) => self.raise(slot),
                Op::Binary(op) => self.arithmetic(op)?,
                Op::Unary(op) => self.update(|this, values| this.unary(op, values))?,
                Op::Clamp => self.clamp()?,
                Op::Cmp(relation) => self.comparison(relation, false)?,
                Op::Check(relation) => self.comparison(relation, true)?,
                Op::Verdict => self.verdict(),
                Op::Whole(role) => self.update(|this, values| this.admit(role, values))?,
                Op::Roll(pool) => self.roll(&self.code.pools[pool as usize])?,
                Op::Step(step) => self.step(&self.code.steps[step as usize])?,
                Op::Reduce(leave, reducer) => {
                    self.reduce(&self.code.reducers[reducer as usize], leave)?
                }
                Op::Each(each, leave) => self.each(each, leave)?,
                Op::Spread => self.spread()?,
                Op::Group => self.push(Values::Same(Scalar::ZERO)),
                Op::Item => self.item(0, None)?,
                Op::Repeat(len) => self.nested(|this| this.repeat(len))?,
                Op::Until => self.nested(Self::until)?,
                Op::If(_) => self.nested(Self::branches)?,
                Op::DiceCount | Op::Quick(_) | Op::BinaryInt(..) | Op::CmpInt(..) => {
                    return Err(Stop::Decline);
                }
            }
            self.check_columns()?;
            self.check_time()?;
            self.pc += 1;
        }
        Ok(())
    }

    fn nested(&mut self, run: impl FnOnce(&mut Self) -> Ran) -> Ran {
        self.depth += 1;
        let ran = descend(self.depth, || run(self));
        self.depth -= 1;
        ran
    }

    pub fn check_columns(&self) -> Ran {
        if self.shelf.live.get() > MOST_COLUMNS {
            Err(Stop::Decline)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn check_time(&self) -> Ran {
        let passes = self.shelf.passes.get() - self.first_pass;
        if passes <= SHORT_BATCH {
            return Ok(());
        }
        let work = passes * WORK_OF_A_PASS_PER_BYTE * size_of::<T>() as u64;
        let is_cancelled = self.cancel.is_some_and(|cancel| cancel.load(Relaxed));
        if is_cancelled || work > self.code.limits.get(Limit::Work) {
            return Err(Stop::Decline);
        }
        Ok(())
    }

    /// Tells the ledger what the instruction at `pc` draws next for each active lane.
    #[inline]
    pub fn drawing(&mut self, pc: usize, draw: impl Fn(usize) -> Draw) {
        for account in self.dealer.accounts() {
            account.purpose = (pc, draw(account.lane));
        }
        self.dealing_to(None);
    }

    /// Tells the ledger which of the active lanes use the next faces; `None` for all.
    #[inline]
    pub fn dealing_to(&mut self, takers: Option<&[T; LANES]>) {
        for account in self.dealer.accounts() {
            let mut masks = self.active.as_deref().into_iter().chain(takers);
            account.is_taking = masks.all(|mask| mask[account.lane].is_set());
        }
    }

    /// Notes that a lane may have drawn so many more faces and done so much more work.
    pub fn charge(&mut self, drawn: u64, work: u64) -> Ran {
        (self.drawn, self.work) = (self.drawn + drawn, self.work.saturating_add(work));
        self.check_time()?;
        let limits = &self.code.limits;
        limits
            .allow(Limit::Draws, self.drawn)
            .and(limits.allow(Limit::Work, self.work))
            .map_err(|_| Stop::Decline)
    }

    /// Notes that a lane may have a pool of so many dice, beside all that are in columns.
    pub fn hold(&self, dice: usize) -> Ran {
        let scratch = scratch_bytes(self.code.height, self.shelf.live.get() + 3 * dice + 1);
        let limits = &self.code.limits;
        limits
            .allow(Limit::Dice, dice as u64)
            .and(limits.allow(Limit::Scratch, scratch))
            .map_err(|_| Stop::Decline)
    }

    /// Ends the runs of `lanes`, which are active.
    pub fn fail(&mut self, fault: Fault, lanes: &[T; LANES]) {
        self.fault.get_or_insert((fault, self.pc));
        self.failed
            .get_or_insert_with(|| self.shelf.filled(T::mask(false)))
            .update([lanes], |failed, [now]| failed | now);
        self.active
            .get_or_insert_with(|| self.shelf.filled(T::mask(true)))
            .update([lanes], |active, [now]| active & !now);
    }

    /// Clears the inactive lanes of a mask, and tells whether any is left.
    pub fn restrict(&self, mask: &mut Column<'s, T>) -> bool {
        match &self.active {
            Some(active) => mask.update([active], |lane, [active]| lane & active),
            None => mask.update([], |lane, []| lane),
        }
    }

    /// Runs `body` with only `lanes` active.
    pub fn under<R>(
        &mut self,
        lanes: Column<'s, T>,
        body: impl FnOnce(&mut Self) -> Ran<R>,
    ) -> Ran<R> {
        let outer = self.active.replace(lanes);
        let ran = body(self);
        self.active = match (outer, &self.failed) {
            (outer, None) => outer,
            (None, Some(failed)) => Some(self.shelf.make([failed], |[failed]| !failed)),
            (Some(outer), Some(failed)) => Some(
                self.shelf
                    .make([&outer, failed], |[outer, failed]| outer & !failed),
            ),
        };
        ran
    }

    pub fn push(&mut self, values: Values<'s, T>) {
        self.stack.push(values.into());
    }

    pub fn pop(&mut self) -> Cell<'s, T> {
        self.stack.pop().expect("the compiler balances the stack")
    }

    fn update(
        &mut self,
        change: impl FnOnce(&mut Self, Values<'s, T>) -> Ran<Values<'s, T>>,
    ) -> Ran {
        let cell = self.pop();
        let values = change(self, cell.values)?;
        self.stack.push(Cell { values, ..cell });
        Ok(())
    }

    fn load(&mut self, take: Take, slot: u32) -> Ran {
        let held = &self.stack[slot as usize];
        if take == Take::Value {
            self.stack.push(Cell {
                values: held.values.clone(),
                verdicts: held.verdicts.clone(),
                dice: Rows::default(),
            });
            return Ok(());
        }
        let dice = held.dice.len();
        self.charge(0, dice as u64)?;
        // A reducer that comes next reads the slot's own dice, so they are neither copied nor sorted twice.
        if let (Take::Dice, Op::Reduce(Leave::Value, reducer)) = (take, self.code.ops[self.pc + 1])
        {
            self.pc += 1;
            let mut dice = std::mem::take(&mut self.stack[slot as usize].dice);
            let values = self
                .hold(dice.len())
                .and_then(|()| self.reduced(&self.code.reducers[reducer as usize], &mut dice));
            self.stack[slot as usize].dice = dice;
            return values.map(|values| self.push(values));
        }
        let mut cell = self.stack[slot as usize].clone();
        self.hold(dice)?;
        let mut rest = Values::Same(Scalar::ZERO);
        if matches!(take, Take::Rest | Take::Spread) {
            let sum = self.sum(&cell.dice)?;
            rest = self.binary(Binary::Sub, cell.values.clone(), sum)?;
        }
        match take {
            Take::Spread => self.change_each(&mut cell.dice, |this, dice| {
                this.binary(Binary::Add, dice, rest.clone())
            })?,
            Take::Dice | Take::Rest => cell.values = rest,
            Take::Value | Take::Both => {}
        }
        self.stack.push(cell);
        Ok(())
    }

    fn raise(&mut self, slot: u32) {
        let pool = std::mem::replace(
            &mut self.stack[slot as usize],
            Values::Same(Scalar::ZERO).into(),
        );
        self.stack.push(pool);
    }

    fn arithmetic(&mut self, op: Binary) -> Ran {
        let (right, mut left) = (self.pop(), self.pop());
        if let (Binary::Div, Op::Unary(rounding)) = (op, self.code.ops[self.pc + 1])
            && rounding.is_rounding()
            && let Some(values) = self.rounded_quotient(rounding, &left.values, &right.values)
        {
            return values.map(|values| self.push(values));
        }
        left.dice.append(right.dice);
        let values = self.binary(op, left.values, right.values)?;
        self.stack.push(Cell {
            values,
            verdicts: None,
            dice: left.dice,
        });
        Ok(())
    }

    fn clamp(&mut self) -> Ran {
        let (high, low) = (self.pop().values, self.pop().values);
        self.update(|this, values| {
            if low
                .bounds()
                .zip(high.bounds())
                .is_none_or(|(low, high)| low.1 > high.0)
            {
                return this.each_lane(|_, lane| {
                    arith::clamp(values.at(lane), low.at(lane), high.at(lane))
                });
            }
            let raised = this.binary(Binary::Max, values, low)?;
            this.binary(Binary::Min, raised, high)
        })
    }

    fn comparison(&mut self, relation: Compare, keeps_total: bool) -> Ran {
        let (right, left) = (self.pop().values, self.pop().values);
        let verdicts = self.compare(relation, &left, &right)?;
        self.stack.push(if keeps_total {
            Cell {
                verdicts: Some(verdicts),
                ..left.into()
            }
        } else {
            number_of(verdicts).into()
        });
        Ok(())
    }

    fn verdict(&mut self) {
        let verdicts = self.pop().verdicts;
        self.push(verdicts.map_or(Values::Same(Scalar::ZERO), number_of));
    }

    fn admit(&mut self, role: crate::dice::Role, values: Values<'s, T>) -> Ran<Values<'s, T>> {
        let (least, most) = role.bounds(&self.code.limits);
        if values
            .bounds()
            .is_some_and(|(low, high)| least <= low && high <= most)
        {
            return Ok(values);
        }
        self.each_lane(|this, lane| {
            role.admit(values.at(lane), &this.code.limits)
                .map(Scalar::int)
        })
    }

    fn each(&mut self, each: Each, leave: Leave) -> Ran {
        let other = match each {
            Each::Left(_) => self.pop().values,
            Each::Right(_) => self.stack.swap_remove(self.stack.len() - 2).values,
            Each::Unary(_) => Values::Same(Scalar::ZERO),
        };
        let apply = |this: &mut Self, values| match each {
            Each::Left(op) => this.binary(op, values, other.clone()),
            Each::Right(op) => this.binary(op, other.clone(), values),
            Each::Unary(op) => this.unary(op, values),
        };
        let mut cell = self.pop();
        self.charge(0, cell.dice.len() as u64)?;
        self.change_each(&mut cell.dice, apply)?;
        let values = if leave == Leave::Both {
            apply(self, cell.values)?
        } else {
            Values::Same(Scalar::ZERO)
        };
        self.stack.push(Cell { values, ..cell });
        Ok(())
    }

    fn spread(&mut self) -> Ran {
        let Cell {
            values: rest,
            mut dice,
            ..
        } = self.pop();
        self.change_each(&mut dice, |this, dice| {
            this.binary(Binary::Add, dice, rest.clone())
        })?;
        self.stack.push(Cell {
            dice,
            ..Values::Same(Scalar::ZERO).into()
        });
        Ok(())
    }

    /// Adds the top values to the group with `between` cells above it, in the lanes that are `present`.
    fn item(&mut self, between: usize, present: Option<&[T; LANES]>) -> Ran {
        let values = self.pop().values;
        let (row, text) = self.as_dice(values)?;
        let group = self.stack.len() - 1 - between;
        self.stack[group].dice.push(row, present, text);
        self.hold(self.stack[group].dice.len())
    }

    /// The mask of the active lanes in which the top of the stack is true, if there are any.
    fn pop_truths(&mut self) -> Ran<Option<Column<'s, T>>> {
        let values = self.pop().values;
        let mut truths = self.compare(Compare::Ne, &values, &Values::Same(Scalar::ZERO))?;
        Ok(self.restrict(&mut truths).then_some(truths))
    }

    fn active_mask(&self) -> Column<'s, T> {
        self.active
            .clone()
            .unwrap_or_else(|| self.shelf.filled(T::mask(true)))
    }

    /// Runs a chain from its `If` to its `EndIf`. Each branch takes its lanes out of those that are left.
    fn branches(&mut self) -> Ran {
        let result = self.under(self.active_mask(), |this| {
            let mut result = None::<Values<'s, T>>;
            let mut add = |this: &mut Self, lanes: &[T; LANES]| {
                let new = this.pop().values;
                result = Some(match result.take() {
                    Some(old) => this.blend(lanes, new, old)?,
                    None => new,
                });
                Ok(())
            };
            while let Op::If(len) | Op::ElseIf(len) = this.code.ops[this.pc] {
                let exit = this.pc + len as usize;
                if let Some(taken) = this.pop_truths()? {
                    this.pc += 1;
                    this.under(taken.clone(), Self::segment)?;
                    add(this, &taken)?;
                    let any_left = this
                        .active
                        .as_mut()
                        .is_some_and(|left| left.update([&taken], |left, [taken]| left & !taken));
                    if let (false, Op::Else(len)) = (any_left, this.code.ops[exit]) {
                        this.pc = exit + len as usize;
                        return Ok(result);
                    }
                }
                this.pc = exit + 1;
                this.segment()?;
            }
            add(this, &this.active_mask()).map(|()| result)
        })?;
        self.push(result.unwrap_or(Values::Same(Scalar::ZERO)));
        Ok(())
    }

    /// The greatest of `counts` in any active lane.
    pub fn most(&self, counts: &Values<'s, T>) -> u64 {
        let most = match (counts, &self.active) {
            (Values::Whole(Whole { column, .. }), Some(active)) => {
                self.shelf
                    .make([column, active], |[count, active]| count & active)
                    .ends()
                    .1
            }
            (Values::Whole(whole), None) => whole.column.ends().1,
            (Values::Same(_) | Values::Mixed(..), _) => counts.at(0).words().0,
        };
        most.max(0) as u64
    }

    /// The mask of the lanes whose count is above `index`, unless all are.
    pub fn beyond(&self, counts: &Values<'s, T>, index: u64) -> Option<Column<'s, T>> {
        match counts {
            Values::Whole(whole) if whole.bounds.0 <= index as i64 => {
                Some(self.compare_with(Compare::Gt, &whole.column, Scalar::int(index as i64)))
            }
            Values::Whole(_) | Values::Same(_) | Values::Mixed(..) => None,
        }
    }

    fn repeat(&mut self, len: u32) -> Ran {
        let (counts, start) = (self.pop().values, self.pc);
        let sum = self
            .adding_reducer(start + len as usize + 1)
            .filter(|&(steps, _)| steps == 0);
        let mut total = Values::Same(Scalar::ZERO);
        let turns = self.most(&counts);
        self.hold(turns as usize)?;
        // The second cell stands for the vm's counter, so that slots have the same numbers.
        self.stack
            .extend([total.clone().into(), total.clone().into()]);
        for turn in 0..turns {
            self.pc = start + 1;
            let present = self.beyond(&counts, turn);
            let run = |this: &mut Self| {
                this.segment()
                    .and_then(|()| this.item(1, present.as_deref()))
            };
            match present.clone() {
                Some(mut lanes) => {
                    self.restrict(&mut lanes);
                    self.under(lanes, run)?;
                }
                None => run(self)?,
            }
            self.charge(0, len.into())?;
            // A long sum or count is added up as it goes, so that it needs no column for each turn.
            if let Some((_, reducer)) = sum.filter(|_| turns > 64) {
                let group = self.stack.len() - 2;
                let mut dice = std::mem::take(&mut self.stack[group].dice);
                let part = self.reduced(reducer, &mut dice)?;
                total = self.add_part(total, part)?;
            }
        }
        self.pop();
        self.pc = start + len as usize;
        self.update(|_, _| Ok(total))
    }

    /// Runs from `Until` to `Again` until every lane has a roll that meets the condition.
    fn until(&mut self) -> Ran {
        let start = self.pc;
        let accepted = self.under(self.active_mask(), |this| {
            let mut accepted = None::<Cell<'s, T>>;
            loop {
                this.pc = start + 1;
                this.segment()?;
                this.charge(0, (this.pc - start) as u64)?;
                let (met, cell) = (this.pop_truths()?, this.pop());
                let met = met.unwrap_or_else(|| this.shelf.filled(T::mask(false)));
                accepted = Some(match accepted {
                    None => cell,
                    Some(old) => Cell {
                        values: this.blend(&met, cell.values, old.values)?,
                        verdicts: None,
                        dice: this.blend_rows(&met, cell.dice, old.dice),
                    },
                });
                if !this
                    .active
                    .as_mut()
                    .is_some_and(|left| left.update([&met], |left, [met]| left & !met))
                {
                    return Ok(accepted);
                }
            }
        })?;
        self.stack.extend(accepted);
        Ok(())
    }
}
