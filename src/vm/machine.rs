//! The dispatch loop, and the instructions that are not steps of a pool.

use super::{Observer, Source, quick};
use crate::arith::{self, Binary, Compare, Scalar};
use crate::code::fused::{MOST_COMPUTED, MOST_EXTRA};
use crate::dice::{self, Each, Slots};
use crate::error::{Error, Fault};
use crate::limits::Limit;
use crate::program::{Code, Leave, Op, Take, scratch_bytes};

/// A value, and how many dice ride with it. The dice of all cells lie in the same order on a stack of their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub value: Scalar,
    pub dice: u32,
    /// Where its dice start, once it is a slot.
    pub(super) start: u32,
    /// The verdict of a `Check`.
    pub verdict: bool,
    /// Whether its dice are still to be added to its value.
    pub open: bool,
}

impl Cell {
    #[inline]
    pub(super) fn new(value: Scalar) -> Self {
        Self {
            value,
            dice: 0,
            start: 0,
            verdict: false,
            open: false,
        }
    }
}

/// A die that a pool keeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rolled {
    pub value: Scalar,
    pub id: u32,
}

impl From<Rolled> for Scalar {
    #[inline]
    fn from(die: Rolled) -> Self {
        die.value
    }
}

const _: () = assert!((size_of::<Cell>() + size_of::<Rolled>()) as u64 <= scratch_bytes(1, 1));

#[derive(Debug)]
pub(crate) struct Scratch {
    pub stack: Vec<Cell>,
    pub(super) dice: Vec<Rolled>,
    /// What a run may use. If it is reserved, neither vector ever grows.
    pub(super) bytes: u64,
}

impl Scratch {
    /// Reserves `bytes`, or as much of it as the system will give.
    pub fn reserved(mut bytes: u64) -> Self {
        let (mut stack, mut dice) = (Vec::new(), Vec::new());
        let fitting = |bytes: u64, each: u64| usize::try_from(bytes / each).unwrap_or(usize::MAX);
        while stack
            .try_reserve_exact(fitting(bytes, scratch_bytes(1, 0)))
            .is_err()
            || dice
                .try_reserve_exact(fitting(bytes, scratch_bytes(0, 1)))
                .is_err()
        {
            (stack, bytes) = (Vec::new(), bytes / 2);
        }
        Self { stack, dice, bytes }
    }

    /// For an engine that may allocate as it goes.
    pub fn growing() -> Self {
        Self {
            stack: Vec::new(),
            dice: Vec::new(),
            bytes: u64::MAX,
        }
    }
}

impl Slots for Vec<Cell> {
    #[inline]
    fn slot(&self, index: u32) -> Scalar {
        self[index as usize].value
    }
}

/// One run.
pub(crate) struct Machine<'a, O> {
    pub(super) code: &'a Code,
    pub(super) source: Source<'a>,
    pub(super) stack: &'a mut Vec<Cell>,
    pub(super) dice: &'a mut Vec<Rolled>,
    pub observer: O,
    /// The instruction being run.
    pub pc: usize,
    pub drawn: u64,
    pub work: u64,
    scratch: u64,
    /// How many dice the scratch has room for beside the stack.
    room: usize,
}

pub(super) type Done = Result<(), Fault>;

impl<'a, O: Observer> Machine<'a, O> {
    #[inline]
    pub fn new(code: &'a Code, source: Source<'a>, scratch: &'a mut Scratch, observer: O) -> Self {
        let bytes = scratch.bytes.min(code.limits.get(Limit::Scratch));
        let room = bytes.saturating_sub(scratch_bytes(code.height, 0)) / scratch_bytes(0, 1);
        let Scratch { stack, dice, .. } = scratch;
        Self {
            code,
            source,
            stack,
            dice,
            observer,
            pc: 0,
            drawn: 0,
            work: 0,
            scratch: bytes,
            room: room.min(u32::MAX.into()) as usize,
        }
    }

    /// Runs the program, and leaves each statement's value in its slot.
    #[inline]
    pub fn run(&mut self, params: &[i64]) -> Result<(), Error> {
        self.code.check_params(params)?;
        self.try_run(params).map_err(|fault| self.error(fault))
    }

    /// The same, for the right number of `params`. After a fault, `pc` is its instruction.
    #[inline]
    pub fn try_run(&mut self, params: &[i64]) -> Done {
        self.stack.clear();
        self.dice.clear();
        (self.pc, self.drawn, self.work) = (0, 0, 0);
        if scratch_bytes(self.code.height, 0) > self.scratch {
            return Err(Limit::Scratch.into());
        }
        params
            .iter()
            .for_each(|&param| self.push(Scalar::int(param)));
        self.execute().and_then(|()| self.source.finish())
    }

    #[cold]
    pub fn error(&self, fault: Fault) -> Error {
        let span = self
            .code
            .spans
            .get(self.pc)
            .copied()
            .unwrap_or_else(|| self.code.source.whole_span());
        self.code.source.locate(match fault {
            Fault::Limit(Limit::Scratch) => Error::counted(fault, self.scratch, span),
            Fault::Limit(_) => Error::fault(fault, &self.code.limits, span),
            _ => Error::counted(fault, self.drawn, span),
        })
    }

    fn execute(&mut self) -> Done {
        let code = self.code;
        let ops: &[Op] = if O::WATCHES || code.fused.ops.is_empty() {
            &code.ops
        } else {
            &code.fused.ops
        };
        while let Some(&op) = ops.get(self.pc) {
            let pc = self.pc;
            match op {
                Op::Int(value) => self.push(Scalar::int(value.into())),
                Op::Const(index) => self.push(code.constants[index as usize]),
                Op::DiceCount => self.push(Scalar::int(self.drawn as i64)),
                Op::Let => self.bind(),
                Op::Store => {
                    self.bind();
                    self.observer.stored();
                }
                Op::End => self.end(),
                Op::Load(Take::Value, slot) => self.stack.push(Cell {
                    dice: 0,
                    ..self.stack[slot as usize]
                }),
                Op::Load(take, slot) => self.load_dice(take, slot)?,
                Op::Raise(slot) => self.raise(slot),
                Op::Binary(op) => self.binary(op)?,
                Op::Unary(op) => self.update(|value| op.apply(value))?,
                Op::Clamp => self.clamp()?,
                Op::Cmp(relation) => self.compare(relation, false),
                Op::Check(relation) => self.compare(relation, true),
                Op::Verdict => self.top().value = self.top().verdict.into(),
                Op::Whole(role) => {
                    self.update(|value| role.admit(value, &code.limits).map(Scalar::int))?
                }
                Op::Roll(pool) => self.roll(pool)?,
                Op::Step(step) => self.step(&code.steps[step as usize])?,
                Op::Reduce(leave, reducer) => {
                    self.reduce(&code.reducers[reducer as usize], leave)?
                }
                Op::Each(each, leave) => self.each(each, leave)?,
                Op::Spread => self.spread()?,
                Op::Group => self.open_group(),
                Op::Item => self.item(0)?,
                Op::Repeat(len) => self.repeat(len),
                Op::Next(back) | Op::Again(back) => {
                    if op == Op::Next(back) {
                        self.next(back)
                    } else {
                        self.again(back)
                    }?;
                    self.observer.turned(pc - back as usize);
                    self.pc += 1;
                    continue;
                }
                Op::If(len) | Op::ElseIf(len) => {
                    self.pc += if self.pop().value.is_true() {
                        0
                    } else {
                        len as usize
                    }
                }
                Op::Else(len) => self.pc += len as usize - 1,
                Op::Until | Op::EndIf => {}
                Op::Quick(kernel) => self.quick(kernel)?,
                Op::BinaryInt(op, right) => {
                    self.with_int(|left| op.apply(left, Scalar::int(right.into())))?
                }
                Op::CmpInt(relation, right) => self
                    .with_int(|left| Ok(relation.holds(left, Scalar::int(right.into())).into()))?,
            }
            if self.observer.is_due(pc) {
                let cost = self.observer.ran(pc, self.stack, self.dice);
                self.charge(cost)?;
            }
            self.pc += 1;
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, value: Scalar) {
        self.stack.push(Cell::new(value));
    }

    #[inline]
    fn pop(&mut self) -> Cell {
        self.stack.pop().expect("the compiler balances the stack")
    }

    #[inline]
    pub(super) fn top(&mut self) -> &mut Cell {
        self.stack
            .last_mut()
            .expect("the compiler balances the stack")
    }

    /// Where the dice of the top cell start.
    #[inline]
    pub(super) fn pool_start(&mut self) -> usize {
        self.dice.len() - self.top().dice as usize
    }

    #[inline]
    pub(super) fn charge(&mut self, work: u64) -> Done {
        self.work = self.work.saturating_add(work);
        Ok(self.code.limits.allow(Limit::Work, self.work)?)
    }

    #[inline]
    pub(super) fn make_room(&self, dice: usize) -> Done {
        if dice > self.room - self.dice.len() {
            Err(Limit::Scratch.into())
        } else {
            Ok(())
        }
    }

    #[inline]
    fn update(&mut self, change: impl FnOnce(Scalar) -> Result<Scalar, Fault>) -> Done {
        let top = self.top();
        top.value = change(top.value)?;
        Ok(())
    }

    /// Runs the instruction after a fused `Int`.
    #[inline]
    fn with_int(&mut self, change: impl FnOnce(Scalar) -> Result<Scalar, Fault>) -> Done {
        self.pc += 1;
        self.update(change)
    }

    #[inline]
    fn binary(&mut self, op: Binary) -> Done {
        let right = self.pop();
        let left = self.top();
        (left.value, left.dice, left.open) = (
            op.apply(left.value, right.value)?,
            left.dice + right.dice,
            left.open | right.open,
        );
        Ok(())
    }

    #[inline(never)]
    fn clamp(&mut self) -> Done {
        let (high, low) = (self.pop().value, self.pop().value);
        self.update(|value| arith::clamp(value, low, high))
    }

    #[inline]
    fn compare(&mut self, relation: Compare, keeps_total: bool) {
        let right = self.pop().value;
        let left = self.top();
        left.verdict = relation.holds(left.value, right);
        left.value = if keeps_total {
            left.value
        } else {
            left.verdict.into()
        };
    }

    #[inline]
    fn bind(&mut self) {
        self.top().start = self.pool_start() as u32;
    }

    #[inline]
    fn end(&mut self) {
        let result = self.pop();
        let slot = std::mem::replace(self.top(), result);
        if slot.dice > 0 {
            self.dice
                .drain(slot.start as usize..(slot.start + slot.dice) as usize);
        }
    }

    fn raise(&mut self, slot: u32) {
        let pool = std::mem::replace(&mut self.stack[slot as usize], Cell::new(Scalar::ZERO));
        self.stack.push(pool);
    }

    #[inline(never)]
    fn load_dice(&mut self, take: Take, slot: u32) -> Done {
        let mut cell = self.stack[slot as usize];
        let (held, start) = (
            cell.start as usize..(cell.start + cell.dice) as usize,
            self.dice.len(),
        );
        self.make_room(held.len())?;
        self.charge(held.len() as u64)?;
        self.dice.extend_from_within(held);
        for die in self.dice[start..].iter_mut().filter(|_| O::WATCHES) {
            die.id = self.observer.copied(self.pc, *die);
        }
        let rest = if matches!(take, Take::Rest | Take::Spread) {
            Binary::Sub.apply(cell.value, dice::sum(&self.dice[start..])?)?
        } else {
            Scalar::ZERO
        };
        if matches!(take, Take::Dice | Take::Rest) {
            (cell.value, cell.open) = (rest, true);
        }
        self.stack.push(cell);
        if take == Take::Spread {
            self.change_each(|die, _| Binary::Add.apply(die, rest))
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn each(&mut self, each: Each, leave: Leave) -> Done {
        let other = match each {
            Each::Left(_) => self.pop().value,
            Each::Right(_) => self.stack.swap_remove(self.stack.len() - 2).value,
            Each::Unary(_) => Scalar::ZERO,
        };
        self.charge(self.stack[self.stack.len() - 1].dice.into())?;
        self.change_each(|die, _| each.apply(die, other))?;
        self.top().open = leave != Leave::Both;
        self.update(|value| {
            if leave == Leave::Both {
                each.apply(value, other)
            } else {
                Ok(Scalar::ZERO)
            }
        })
    }

    #[inline(never)]
    fn spread(&mut self) -> Done {
        let rest = std::mem::replace(&mut self.top().value, Scalar::ZERO);
        self.change_each(|die, _| Binary::Add.apply(die, rest))
    }

    #[inline]
    fn open_group(&mut self) {
        self.observer.open();
        self.push(Scalar::ZERO);
    }

    /// Adds the top value to the group that has `between` cells above it.
    #[inline]
    fn item(&mut self, between: usize) -> Done {
        let value = self.pop().value;
        self.make_room(1)?;
        self.dice.push(Rolled {
            value,
            id: self.observer.item(value),
        });
        let group = self.stack.len() - 1 - between;
        self.stack[group].dice += 1;
        Ok(())
    }

    fn repeat(&mut self, len: u32) {
        let turns = self.pop();
        self.open_group();
        if turns.value.is_true() {
            self.stack.push(turns)
        } else {
            self.pc += len as usize
        }
    }

    #[inline]
    fn next(&mut self, back: u32) -> Done {
        self.item(1)?;
        self.charge(back.into())?;
        let turns = self.pop().value.words().0 - 1;
        if turns > 0 {
            self.push(Scalar::int(turns));
            self.pc -= back as usize;
        }
        Ok(())
    }

    fn again(&mut self, back: u32) -> Done {
        self.charge(back.into())?;
        if !self.pop().value.is_true() {
            let rejected = self.pop();
            self.dice.truncate(rejected.start as usize);
            self.pc -= back as usize;
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn roll_plainly(&mut self, pool: u32) -> Done {
        self.roll(pool)
    }

    /// Runs a kernel if no limit is near, and charges what its plain code would have. Otherwise runs that code.
    #[inline]
    fn quick(&mut self, index: u32) -> Done {
        let (kernel, limits) = (&self.code.fused.kernels[index as usize], &self.code.limits);
        let (count, cost) = (quick::count(kernel, self.stack), kernel.cost);
        let most = count + u64::from(MOST_EXTRA);
        let is_far = self.drawn + most <= limits.get(Limit::Draws)
            && self.work + 16 * most <= limits.get(Limit::Work)
            && 2 * most <= (self.room - self.dice.len()) as u64
            && (cost.rolling == 0
                || most <= limits.get(Limit::Dice) && count <= MOST_COMPUTED.into());
        let rolled = match &mut self.source {
            Source::Generator(generator) if is_far => {
                quick::pool(kernel, count as u32, generator, self.stack)
            }
            _ => None,
        };
        let Some(rolled) = rolled else {
            return self.roll_plainly(cost.pool);
        };
        let [rolling, rank, reducer] = [cost.rolling, cost.rank, cost.reducer].map(u64::from);
        self.drawn += count + u64::from(rolled.extra);
        self.work += rolling * (count + u64::from(rolled.extra))
            + rank * u64::from(rolled.dice)
            + reducer * u64::from(rolled.kept);
        self.push(Scalar::int(rolled.value));
        self.pc += usize::from(cost.instructions) - 1;
        Ok(())
    }
}
