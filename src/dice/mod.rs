//! The rules of dice, written once. An engine supplies only the iteration.
//!
//! A pool is a [`Die`] rolled some number of times, a list of [`Step`]s, and a [`Reducer`] that gives its value.

mod die;
mod rank;
mod reduce;
mod rolling;
mod test;
#[cfg(test)]
mod tests;

pub(crate) use die::{Die, FaceList, Faces};
pub(crate) use rank::Rank;
pub(crate) use reduce::{Reducer, Scoring, join, mean, runs, split, sum};
pub(crate) use rolling::{Explosion, Rolling};
pub(crate) use test::{Interval, Member, Test, is_foregone};

use crate::arith::{Binary, Scalar, Unary};
use crate::error::Fault;
use crate::limits::{Limit, Limits};

/// A number in a pool's plan: written, or computed beforehand into a slot of the stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Fixed(Scalar),
    Slot(u32),
}

/// Gives the values of computed operands.
pub(crate) trait Slots {
    fn slot(&self, index: u32) -> Scalar;
}

/// The slots of a plan whose operands are all written.
pub(crate) struct Written;

impl Slots for Written {
    fn slot(&self, _: u32) -> Scalar {
        Scalar::ZERO
    }
}

impl Operand {
    pub const fn int(value: i64) -> Self {
        Self::Fixed(Scalar::int(value))
    }

    #[inline]
    pub fn get(self, slots: &impl Slots) -> Scalar {
        match self {
            Self::Fixed(value) => value,
            Self::Slot(index) => slots.slot(index),
        }
    }

    /// The value of an operand that its [`Role`] has made whole.
    #[inline]
    pub fn whole(self, slots: &impl Slots) -> i64 {
        self.get(slots).words().0
    }

    pub fn written(self) -> Option<i64> {
        match self {
            Self::Fixed(value) => value.as_int(),
            Self::Slot(_) => None,
        }
    }

    pub fn slot(self) -> Option<u32> {
        match self {
            Self::Fixed(_) => None,
            Self::Slot(index) => Some(index),
        }
    }
}

/// What a whole number is needed for, which decides the numbers allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Count,
    Sides,
    /// Sides in a dialect where a die with none gives 0.
    SidesOrNone,
    /// A modifier's n.
    Amount,
}

impl Role {
    pub fn bounds(self, limits: &Limits) -> Interval {
        match self {
            Self::Count => (0, limits.get(Limit::Dice) as i64),
            Self::Sides => (1, limits.get(Limit::Sides) as i64),
            Self::SidesOrNone => (0, limits.get(Limit::Sides) as i64),
            Self::Amount => (0, i64::MAX),
        }
    }

    #[inline]
    pub fn admit(self, value: Scalar, limits: &Limits) -> Result<i64, Fault> {
        let value = value.as_whole().ok_or(Fault::NotWhole)?;
        let (least, most) = self.bounds(limits);
        match self {
            _ if (least..=most).contains(&value) => Ok(value),
            Self::Count => Err(if value.is_negative() {
                Fault::NegativeCount
            } else {
                Limit::Dice.into()
            }),
            Self::Sides | Self::SidesOrNone => Err(if value.is_positive() {
                Limit::Sides.into()
            } else {
                Fault::NoSides
            }),
            Self::Amount => Err(Fault::NegativeAmount),
        }
    }
}

/// The first dice of a pool.
#[derive(Clone, Debug)]
pub(crate) struct Pool {
    pub count: Operand,
    pub die: Die,
    /// The pool's steps if any that rolls has computed operands, and so is checked in each run before the first die.
    pub unchecked: std::ops::Range<u32>,
}

impl Pool {
    /// The die's faces and how many times to roll it, once the pool is known to end.
    #[inline(always)]
    pub fn open<'a>(
        &'a self,
        steps: &[Step],
        slots: &impl Slots,
        work: &mut u64,
    ) -> Result<(Faces<'a>, u64), Fault> {
        let faces = self.die.faces(slots);
        let count = if faces.sides() == 0 {
            0
        } else {
            self.count.whole(slots) as u64
        };
        if !self.unchecked.is_empty() {
            self.check(steps, count, slots, work)?;
        }
        Ok((faces, count))
    }

    #[inline(never)]
    fn check(
        &self,
        steps: &[Step],
        count: u64,
        slots: &impl Slots,
        work: &mut u64,
    ) -> Result<(), Fault> {
        for index in self.unchecked.clone() {
            if let Step::Rolling(rolling) = &steps[index as usize] {
                rolling.check_ends(slots, work)?;
                if index == self.unchecked.start {
                    rolling.check_unique(count, slots, work)?;
                }
            }
        }
        Ok(())
    }
}

/// Something done to the dice that a pool still keeps.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Rolling(Box<Rolling>),
    Rank(Rank, Operand),
    /// Keeps the dice that match, or the others.
    Filter {
        test: Test,
        keep: bool,
    },
    Change(Change),
    /// Changes only the display.
    Mark(Mark),
}

impl Step {
    /// Units of work for each die visited.
    #[inline]
    pub fn cost(&self) -> u64 {
        let members = match self {
            Self::Rolling(rolling) => rolling.members().count(),
            Self::Filter { test, .. } | Self::Mark(Mark::Dice(_, test) | Mark::Sets(_, test)) => {
                test.members().len()
            }
            Self::Change(Change::Map(rules)) => {
                rules.iter().map(|(test, _)| test.members().len()).sum()
            }
            Self::Rank(..) | Self::Change(_) => 1,
        };
        members.max(1) as u64
    }

    pub fn visit_slots(&self, visit: &mut impl FnMut(u32)) {
        let mut operand = |operand: Operand| operand.slot().into_iter().for_each(&mut *visit);
        match self {
            Self::Rolling(rolling) => {
                rolling
                    .slots()
                    .map(Operand::Slot)
                    .chain(rolling.explosion.as_ref().and_then(|found| found.limit))
                    .for_each(operand);
            }
            Self::Rank(_, n) | Self::Change(Change::With(_, n)) => operand(*n),
            Self::Filter { test, .. } | Self::Mark(Mark::Dice(_, test)) => {
                test.operands().for_each(operand)
            }
            Self::Mark(Mark::Sets(n, test)) => test.operands().chain([*n]).for_each(operand),
            Self::Change(Change::Map(rules)) => rules
                .iter()
                .flat_map(|(test, to)| test.operands().chain([*to]))
                .for_each(operand),
        }
    }
}

/// A function of one die's value.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// `die op operand`: the clamps, and a dialect's `+n` for each die.
    With(Binary, Operand),
    Map(Vec<(Test, Operand)>),
}

impl Change {
    #[inline]
    pub fn apply(&self, value: Scalar, slots: &impl Slots) -> Result<Scalar, Fault> {
        match self {
            Self::With(op, operand) => op.apply(value, operand.get(slots)),
            Self::Map(rules) => Ok(rules
                .iter()
                .find(|(test, _)| test.matches(value, slots))
                .map_or(value, |(_, to)| to.get(slots))),
        }
    }
}

/// One step of arithmetic that a one-item group does die by die.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Each {
    /// The pool is the left operand.
    Left(Binary),
    Right(Binary),
    Unary(Unary),
}

impl Each {
    pub fn apply(self, die: Scalar, other: Scalar) -> Result<Scalar, Fault> {
        match self {
            Self::Left(op) => op.apply(die, other),
            Self::Right(op) => op.apply(other, die),
            Self::Unary(op) => op.apply(die),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Dice(Badge, Test),
    /// Marks the sets of at least n equal dice that match.
    Sets(Operand, Test),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Badge {
    Critical,
    Fumble,
    Paint(Color),
}

/// A colour that `paint` gives to dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Color {
    Black,
    Red,
    Green,
    Yellow,
    Blue,
    Magenta,
    Cyan,
    White,
}

impl Color {
    pub(crate) const ALL: [Self; 8] = [
        Self::Black,
        Self::Red,
        Self::Green,
        Self::Yellow,
        Self::Blue,
        Self::Magenta,
        Self::Cyan,
        Self::White,
    ];

    /// The colour as `paint` spells it.
    pub const fn name(self) -> &'static str {
        [
            "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
        ][self as usize]
    }
}
