//! Which dice of a row pass a test.

use super::column::{Column, Lane};
use super::control::Control;
use super::quota::{Ran, Stop};
use super::rows::as_dice;
use super::stack::LaneStack;
use super::values::{compare_columns, compare_with};
use crate::arith::{Compare, Form, Scalar};
use crate::dice::{Interval, Member, Operand, Test, Written};

pub(super) struct Tester<'a, 's, T: Lane> {
    stack: &'a LaneStack<'s, T>,
    control: &'a Control<'s, T>,
    /// Whether the dice are indices of texts.
    pub text: bool,
}

impl<'a, 's, T: Lane> Tester<'a, 's, T> {
    pub fn new(stack: &'a LaneStack<'s, T>, control: &'a Control<'s, T>) -> Self {
        Self {
            stack,
            control,
            text: false,
        }
    }

    /// What to compare dice with, if the operand is the same in every lane.
    fn same(&self, operand: Operand) -> Option<Scalar> {
        let value = self.stack.same(operand)?;
        if !self.text {
            return Some(value);
        }
        let Form::Text(index) = value.form() else {
            // No index equals this.
            return Some(Scalar::many(0));
        };
        Some(Scalar::int(index as i64))
    }

    /// The dice that pass a test, if that is one interval for every lane.
    pub fn interval(&self, test: &Test) -> Option<Interval> {
        let fixed = |operand| self.same(operand).map(Operand::Fixed);
        let [member] = *test.members() else {
            return None;
        };
        let member = match member {
            Member::Is(Compare::Ne, _) => return None,
            Member::Is(relation, operand) => Member::Is(relation, fixed(operand)?),
            Member::Between(low, high) => Member::Between(fixed(low)?, fixed(high)?),
        };
        Some(member.intervals(&Written)[0])
    }

    fn comparing(&self, row: &Column<'s, T>, relation: Compare, to: Operand) -> Ran<Column<'s, T>> {
        if let Some(value) = self.same(to) {
            return Ok(compare_with(relation, row, value));
        }
        let (other, is_text) = as_dice(self.control, self.stack.operand(to))?;
        if is_text != self.text {
            return Err(Stop::Decline);
        }
        let mut mask = compare_columns(relation, row, &other.column);
        mask.update([row], |mask, [die]| mask & die.is_there());
        Ok(mask)
    }

    /// The mask of the dice in `row` that are there and pass the test.
    pub fn matching(&self, test: &Test, row: &Column<'s, T>) -> Ran<Column<'s, T>> {
        let mut any = None::<Column<'s, T>>;
        for member in test.members() {
            let mut mask = match *member {
                Member::Is(relation, operand) => self.comparing(row, relation, operand)?,
                Member::Between(low, high) => {
                    let mut mask = self.comparing(row, Compare::Ge, low)?;
                    mask.keep(&*self.comparing(row, Compare::Le, high)?);
                    mask
                }
            };
            if let Some(any) = &any {
                mask.update([any], |mask, [any]| mask | any);
            }
            any = Some(mask);
        }
        Ok(any.unwrap_or_else(|| row.shelf.zeros()))
    }

    /// Adds `worth` to `counts` for each die of `row` that passes the test.
    pub fn count(
        &self,
        test: &Test,
        row: &Column<'s, T>,
        worth: i64,
        counts: &mut Column<'s, T>,
    ) -> Ran {
        let worth = T::of(worth);
        if let Some(passes) = self.interval(test).map(T::within) {
            counts.update([row], move |count, [die]| count.plus(passes(die) & worth));
        } else if !test.is_empty() {
            let passing = self.matching(test, row)?;
            counts.update([&passing], move |count, [passes]| {
                count.plus(passes & worth)
            });
        }
        Ok(())
    }
}
