//! The dice of a pool as rows, one column for each die, and the steps that choose and change them.

use super::batch::{Batch, Ran, Stop};
use super::column::{Column, LANES, Lane};
use super::roll::Order;
use super::sort::sort_in_pairs;
use super::values::{Values, Whole, fitting, hull, range};
use crate::arith::{Binary, Compare, Form, Scalar};
use crate::dice::{Change, Interval, Member, Operand, Rank, Step, Test, Written};

#[derive(Clone)]
pub(super) struct Rows<'s, T: Lane> {
    pub columns: Vec<Column<'s, T>>,
    /// The bounds on every die that is there.
    pub bounds: Interval,
    /// Whether some lanes have fewer dice than others. Their other places are [`Lane::ABSENT`].
    pub ragged: bool,
    /// Whether each lane's dice are in falling order.
    sorted: bool,
    /// Whether the dice are indices of texts.
    pub text: bool,
}

impl<T: Lane> Default for Rows<'_, T> {
    fn default() -> Self {
        Self {
            columns: Vec::new(),
            bounds: (0, 0),
            ragged: false,
            sorted: false,
            text: false,
        }
    }
}

impl<'s, T: Lane> Rows<'s, T> {
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Notes that dice have been given new values within `bounds`.
    pub fn touch(&mut self, bounds: Interval) {
        (self.bounds, self.sorted) = (
            if self.columns.is_empty() {
                bounds
            } else {
                hull(self.bounds, bounds)
            },
            false,
        );
    }

    /// Adds a die to the lanes that are `present`, or to all.
    pub fn push(&mut self, mut row: Whole<'s, T>, present: Option<&[T; LANES]>, text: bool) {
        if let Some(present) = present {
            row.column
                .update([present], |die, [present]| present.pick(die, T::ABSENT));
        }
        self.touch(row.bounds);
        (self.ragged, self.text) = (self.ragged || present.is_some(), text);
        self.columns.push(row.column);
    }

    pub fn append(&mut self, mut other: Self) {
        if !other.columns.is_empty() {
            self.touch(other.bounds);
            self.ragged |= other.ragged;
            self.columns.append(&mut other.columns);
        }
    }

    /// Puts each lane's die, if it has one, in its first free place. A row is added only if some lane has none.
    pub fn place_last(&mut self, mut dice: Column<'s, T>) {
        for row in &mut self.columns {
            row.update_with(&mut dice, [], |place, die, []| {
                if place == T::ABSENT {
                    (die, T::ABSENT)
                } else {
                    (place, die)
                }
            });
        }
        if dice.ends().1 != T::ABSENT.wide() {
            self.columns.push(dice);
        }
    }

    /// Puts the higher of two rows' dice in the earlier row.
    fn order(&mut self, earlier: usize, later: usize) {
        if let Ok([high, low]) = self.columns.get_disjoint_mut([earlier, later]) {
            high.update_with(low, [], |a, b, []| (a.max(b), a.min(b)));
        }
    }

    pub fn sort(&mut self) {
        if !self.sorted {
            self.sort_first(self.len());
        }
    }

    /// Sorts the first `len` rows. Any others are in order, and below them.
    pub fn sort_first(&mut self, len: usize) {
        if len <= 2 {
            (1..len).for_each(|row| self.order(0, row));
        } else if len % 2 == 1 && len == self.len() {
            let absent = self.columns[0].shelf.filled(T::ABSENT);

            self.columns.push(absent);
            sort_in_pairs(self.columns.as_chunks_mut().0);
            self.columns.pop();
        } else {
            sort_in_pairs(&mut self.columns.as_chunks_mut().0[..len.div_ceil(2)]);
        }
        self.sorted = true;
    }

    /// Keeps the rows that would be `kept` once sorted. One at either end is found in a single pass.
    fn keep_rows(&mut self, kept: std::ops::Range<usize>) {
        let len = self.len();
        match (kept.start, kept.end) {
            _ if self.sorted || kept.len() == len || kept.is_empty() => {}
            (0, 1) => (1..len).for_each(|row| self.order(0, row)),
            (1, end) if end == len => (1..len).for_each(|row| self.order(0, row)),
            (start, end) if (start, end) == (0, len - 1) || (start, end) == (len - 1, len) => {
                (0..len - 1).for_each(|row| self.order(row, len - 1))
            }
            _ => self.sort(),
        }
        self.columns.truncate(kept.end);
        self.columns.drain(..kept.start.min(kept.end));
    }
}

impl<'s, T: Lane> Batch<'s, T> {
    /// The operand's value, if it is the same in every lane. A text is its index, as a text die's is.
    pub fn same(&self, operand: Operand, text: bool) -> Option<Scalar> {
        let value = match operand {
            Operand::Fixed(value) => value,
            Operand::Slot(slot) => match self.stack[slot as usize].values {
                Values::Same(value) => value,
                Values::Whole(_) | Values::Mixed(..) => return None,
            },
        };
        Some(match value.form() {
            Form::Text(index) if text => Scalar::int(index as i64),
            Form::Ratio(..) | Form::Float(_) | Form::Joined(_) | Form::Many(_) if text => {
                Scalar::many(0)
            }
            Form::Text(_) | Form::Ratio(..) | Form::Float(_) | Form::Joined(_) | Form::Many(_) => {
                value
            }
        })
    }

    pub fn operand(&self, operand: Operand) -> Values<'s, T> {
        match operand {
            Operand::Fixed(value) => Values::Same(value),
            Operand::Slot(slot) => self.stack[slot as usize].values.clone(),
        }
    }

    /// The dice that pass a test, if that is one interval for every lane.
    pub fn interval(&self, test: &Test, text: bool) -> Option<Interval> {
        let fixed = |operand| self.same(operand, text).map(Operand::Fixed);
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

    /// The mask of the dice in `row` that are there and pass the test.
    pub fn matching(&self, test: &Test, row: &[T; LANES], text: bool) -> Ran<Column<'s, T>> {
        let side = |relation: Compare, operand: Operand| {
            if let Some(value) = self.same(operand, text) {
                return Ok(self.compare_with(relation, row, value));
            }
            let (other, is_text) = self.as_dice(self.operand(operand))?;
            let mut mask = self.compare_columns(relation, row, &other.column);
            mask.update([row], |mask, [die]| mask & T::mask(die != T::ABSENT));
            if is_text == text {
                Ok(mask)
            } else {
                Err(Stop::Decline)
            }
        };
        let mut any = None::<Column<'s, T>>;
        for member in test.members() {
            let mut mask = match *member {
                Member::Is(relation, operand) => side(relation, operand)?,
                Member::Between(low, high) => self.shelf.make(
                    [&*side(Compare::Ge, low)?, &*side(Compare::Le, high)?],
                    |[a, b]| a & b,
                ),
            };
            if let Some(any) = &any {
                mask.update([any], |mask, [any]| mask | any);
            }
            any = Some(mask);
        }
        Ok(any.unwrap_or_else(|| self.shelf.filled(T::mask(false))))
    }

    /// Values as a row of dice, and whether they are texts. Dice that are fractions are left to the vm.
    pub fn as_dice(&self, values: Values<'s, T>) -> Ran<(Whole<'s, T>, bool)> {
        if values.bounds().is_some() {
            return Ok((self.whole(values)?, false));
        }
        let (mut nums, dens) = self.words(values)?;
        for tag in [1, Scalar::TEXT_TAG] {
            let mut others = self.shelf.make([&nums, &dens], move |[num, den]| {
                T::mask(den != T::of(tag) || num == T::ABSENT)
            });
            if !self.restrict(&mut others) {
                nums.update([&dens], move |num, [den]| {
                    num.max(T::of(-T::MOST)) & T::mask(den == T::of(tag))
                });
                return Ok((
                    Whole {
                        bounds: nums.ends(),
                        column: nums,
                    },
                    tag != 1,
                ));
            }
        }
        Err(if T::MOST < i64::MAX {
            Stop::Widen
        } else {
            Stop::Decline
        })
    }

    /// Gives every die that is there the value that `change` makes of it.
    pub fn change_each(
        &mut self,
        dice: &mut Rows<'s, T>,
        change: impl Fn(&mut Self, Values<'s, T>) -> Ran<Values<'s, T>>,
    ) -> Ran {
        let old = std::mem::take(dice);
        let (bounds, filler) = (old.bounds, T::of(old.bounds.0));
        for mut column in old.columns {
            let run = |this: &mut Self, column| {
                change(this, Values::Whole(Whole { column, bounds }))
                    .and_then(|values| this.as_dice(values))
            };
            if !old.ragged {
                dice.push(run(self, column)?.0, None, false);
                continue;
            }
            let mut present = self.shelf.take();
            column.update_with(&mut present, [], move |die, _, []| {
                if die == T::ABSENT {
                    (filler, T::mask(false))
                } else {
                    (die, T::mask(true))
                }
            });
            let mut lanes = present.clone();
            self.restrict(&mut lanes);
            dice.push(
                self.under(lanes, |this| run(this, column))?.0,
                Some(&present),
                false,
            );
        }
        Ok(())
    }

    pub fn step(&mut self, step: &Step) -> Ran {
        let mut cell = self.pop();
        self.apply(step, &mut cell.dice)?;
        self.stack.push(cell);
        Ok(())
    }

    pub fn apply(&mut self, step: &Step, dice: &mut Rows<'s, T>) -> Ran {
        self.charge(0, step.cost() * dice.len() as u64)?;
        match step {
            Step::Rolling(rolling) => self.rolling(rolling, step.cost(), dice)?,
            Step::Rank(rank, n) => match self.order_after_step() {
                Order::Free => self.keep_ranks(*rank, *n, dice)?,
                Order::Kept => self.keep_ranks_in_order(*rank, *n, dice)?,
            },
            Step::Filter { test, keep } => {
                let flip = T::mask(!keep);
                for row in &mut dice.columns {
                    let matching = self.matching(test, row, false)?;
                    row.update(
                        [&matching],
                        move |die, [matching]| if matching == flip { T::ABSENT } else { die },
                    );
                }
                (dice.ragged, dice.sorted) = (true, false);
            }
            Step::Change(Change::With(op, n)) => {
                self.change_each(dice, |this, dice| this.binary(*op, dice, this.operand(*n)))?
            }
            Step::Change(Change::Map(rules)) => self.change_each(dice, |this, dice| {
                let dice = this.whole(dice)?;
                // From the last rule to the first, so that the first that matches has the last word.
                rules
                    .iter()
                    .rev()
                    .try_fold(Values::Whole(dice.clone()), |mapped, (test, to)| {
                        this.blend(
                            &*this.matching(test, &dice.column, false)?,
                            this.operand(*to),
                            mapped,
                        )
                    })
            })?,
            Step::Mark(_) => {}
        }
        self.hold(dice.len())
    }

    /// How many dice each lane has.
    pub fn size(&self, dice: &Rows<'s, T>) -> Values<'s, T> {
        if !dice.ragged {
            return Values::Same(Scalar::int(dice.len() as i64));
        }
        let mut column = self.shelf.filled(T::of(0));
        for row in &dice.columns {
            column.update([row], |size, [die]| size.minus(T::mask(die != T::ABSENT)));
        }
        Values::Whole(Whole {
            column,
            bounds: (0, dice.len() as i64),
        })
    }

    /// Finds the values to keep, and then gives each to the earliest die that shows it.
    fn keep_ranks_in_order(&mut self, rank: Rank, n: Operand, dice: &mut Rows<'s, T>) -> Ran {
        let mut unclaimed = dice.clone();
        self.keep_ranks(rank, n, &mut unclaimed)?;
        (dice.ragged, dice.sorted) = (unclaimed.ragged, false);
        for row in std::mem::take(&mut dice.columns) {
            let mut kept = self.shelf.filled(T::ABSENT);
            for value in &mut unclaimed.columns {
                value.update_with(&mut kept, [&row], |value, kept, [die]| {
                    if (value == die) & (kept == T::ABSENT) {
                        (T::ABSENT, die)
                    } else {
                        (value, kept)
                    }
                });
            }
            dice.place_last(kept);
            self.check_time()?;
        }
        Ok(())
    }

    /// Keeps a window of ranks, in any order.
    pub fn keep_ranks(&mut self, rank: Rank, n: Operand, dice: &mut Rows<'s, T>) -> Ran {
        // Rows fall where ranks rise. Absent dice come last, so they do not move a window that is set from the top.
        let rows = |n: i64, size: usize| {
            let window = rank.window(n.max(0), size);
            size - window.end..size - window.start
        };
        let from_top = match rank {
            Rank::KeepHighest | Rank::DropHighest | Rank::Nth => true,
            Rank::KeepLowest | Rank::DropLowest | Rank::KeepMiddle => false,
        };
        if let Some(n) = self.same(n, false).filter(|_| from_top || !dice.ragged) {
            dice.keep_rows(rows(n.words().0, dice.len()));
            return Ok(());
        }
        let (mut starts, mut ends) = (self.whole(self.size(dice))?.column, self.shelf.take());
        // An n beyond every pool's size does the same whatever it is.
        let capped = self.binary(
            Binary::Min,
            self.operand(n),
            Values::Same(Scalar::int(dice.len() as i64 + 1)),
        )?;
        starts.update_with(
            &mut ends,
            [&self.whole(capped)?.column],
            move |size, _, [n]| {
                let rows = rows(n.wide(), size.wide() as usize);
                (T::of(rows.start as i64), T::of(rows.end as i64))
            },
        );
        dice.sort();
        dice.columns.truncate(ends.ends().1 as usize);
        for (index, row) in dice.columns.iter_mut().enumerate() {
            let index = T::of(index as i64);
            row.update([&starts, &ends], move |die, [start, end]| {
                if (start <= index) & (index < end) {
                    die
                } else {
                    T::ABSENT
                }
            });
        }
        (dice.ragged, dice.sorted) = (true, false);
        Ok(())
    }

    /// The dice of `new` where the mask is set, and those of `old` elsewhere.
    pub fn blend_rows(
        &self,
        mask: &[T; LANES],
        mut new: Rows<'s, T>,
        mut old: Rows<'s, T>,
    ) -> Rows<'s, T> {
        let len = new.len().max(old.len());
        old.ragged |= new.ragged || new.len() != old.len();
        old.touch(new.bounds);
        old.text |= new.text;
        new.columns
            .resize_with(len, || self.shelf.filled(T::ABSENT));
        old.columns
            .resize_with(len, || self.shelf.filled(T::ABSENT));
        for (old, new) in old.columns.iter_mut().zip(&new.columns) {
            old.update([mask, new], |old, [mask, new]| mask.pick(new, old));
        }
        old
    }

    /// Notes that dice may now have values in `bounds`, if the lanes hold those.
    pub fn widen_dice(&self, dice: &mut Rows<'s, T>, bounds: Interval) -> Ran {
        dice.touch(fitting::<T>(range(bounds))?);
        Ok(())
    }
}
