//! One value for each lane, and arithmetic on them.
//!
//! Whole numbers carry bounds, so overflow is ruled out once for a column and not in each lane. Whatever has no
//! vector form goes through [`crate::arith`] lane by lane.

use super::batch::{Batch, Ran, Stop};
use super::column::{Column, LANES, Lane};
use crate::arith::{Binary, Compare, Scalar, Unary};
use crate::dice::Interval;
use crate::error::Fault;
use crate::program::Range;

#[derive(Clone)]
pub(super) enum Values<'s, T: Lane> {
    /// The same in every lane.
    Same(Scalar),
    Whole(Whole<'s, T>),
    /// Fractions, floats or texts: the two words of a [`Scalar`].
    Mixed(Column<'s, T>, Column<'s, T>),
}

/// Whole numbers, all within the bounds, whether their lane is active or not.
#[derive(Clone)]
pub(super) struct Whole<'s, T: Lane> {
    pub column: Column<'s, T>,
    pub bounds: Interval,
}

impl<T: Lane> Values<'_, T> {
    #[inline]
    pub fn at(&self, lane: usize) -> Scalar {
        match self {
            Self::Same(value) => *value,
            Self::Whole(whole) => Scalar::int(whole.column[lane].wide()),
            Self::Mixed(num, den) => Scalar::from_words(num[lane].wide(), den[lane].wide()),
        }
    }

    /// The bounds, if all are whole numbers.
    pub fn bounds(&self) -> Option<Interval> {
        match self {
            Self::Same(value) => value.as_int().map(|whole| (whole, whole)),
            Self::Whole(whole) => Some(whole.bounds),
            Self::Mixed(..) => None,
        }
    }

    fn tighten(&mut self) {
        if let Self::Whole(whole) = self {
            whole.bounds = whole.column.ends();
        }
    }
}

pub(super) fn hull(a: Interval, b: Interval) -> Interval {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The bounds of `range`, if lanes of this width hold them.
pub(super) fn fitting<T: Lane>(range: Range) -> Ran<Interval> {
    if T::holds(range.low, range.high) {
        Ok(range.interval())
    } else {
        Err(Stop::Widen)
    }
}

pub(super) fn range((low, high): Interval) -> Range {
    Range::ints(low, high)
}

impl<'s, T: Lane> Batch<'s, T> {
    /// The values as a column, if they are whole numbers.
    pub fn whole(&self, values: Values<'s, T>) -> Ran<Whole<'s, T>> {
        match values {
            Values::Whole(whole) => Ok(whole),
            Values::Same(value) => {
                let value = value.as_int().ok_or(Stop::Decline)?;
                Ok(Whole {
                    bounds: fitting::<T>(Range::ints(value, value))?,
                    column: self.shelf.filled(T::of(value)),
                })
            }
            Values::Mixed(..) => Err(Stop::Decline),
        }
    }

    pub fn words(&self, values: Values<'s, T>) -> Ran<(Column<'s, T>, Column<'s, T>)> {
        match values {
            Values::Mixed(num, den) => Ok((num, den)),
            Values::Whole(whole) => Ok((whole.column, self.shelf.filled(T::of(1)))),
            Values::Same(value) => {
                let (num, den) = narrowed::<T>(value)?;
                Ok((self.shelf.filled(num), self.shelf.filled(den)))
            }
        }
    }

    /// Computes each active lane by itself. A lane whose rule faults has failed.
    pub fn each_lane(
        &mut self,
        mut rule: impl FnMut(&Self, usize) -> Result<Scalar, Fault>,
    ) -> Ran<Values<'s, T>> {
        let (mut nums, mut dens, mut faults) = (
            self.shelf.filled(T::of(0)),
            self.shelf.filled(T::of(1)),
            None,
        );
        let (mut all_whole, (num, den)) = (true, (nums.lanes_mut(), dens.lanes_mut()));
        for lane in (0..LANES).filter(|&lane| {
            self.active
                .as_ref()
                .is_none_or(|active| active[lane].is_set())
        }) {
            match rule(self, lane) {
                Ok(value) => {
                    (num[lane], den[lane]) = narrowed(value)?;
                    all_whole &= value
                        .as_int()
                        .is_some_and(|whole| T::of(whole) != T::ABSENT);
                }
                Err(fault) => {
                    faults
                        .get_or_insert_with(|| (fault, self.shelf.filled(T::of(0))))
                        .1
                        .lanes_mut()[lane] = T::mask(true)
                }
            }
        }
        self.shelf.count_passes(400);
        if let Some((fault, lanes)) = faults {
            self.fail(fault, &lanes);
        }
        Ok(if all_whole {
            Values::Whole(Whole {
                bounds: nums.ends(),
                column: nums,
            })
        } else {
            Values::Mixed(nums, dens)
        })
    }

    /// Like [`each_lane`](Self::each_lane) for a rule of two values, remembering its answers while they are few.
    fn each_pair(
        &mut self,
        left: &Values<'s, T>,
        right: &Values<'s, T>,
        rule: impl Fn(Scalar, Scalar) -> Result<Scalar, Fault>,
    ) -> Ran<Values<'s, T>> {
        if let (Values::Same(left), Values::Same(right)) = (left, right)
            && let Ok(value) = rule(*left, *right)
        {
            return Ok(Values::Same(value));
        }
        let mut known = [None::<(Scalar, Scalar, Result<Scalar, Fault>)>; 128];
        self.each_lane(|this, lane| {
            let (left, right) = (left.at(lane), right.at(lane));
            let key = left
                .words()
                .0
                .wrapping_add(right.words().0.wrapping_mul(21))
                .wrapping_add(left.words().1.wrapping_mul(45));
            match &mut known[key as usize % 128] {
                Some((a, b, answer)) if (*a, *b) == (left, right) => *answer,
                entry => {
                    // A sine, or a fraction in lowest terms, takes about as long as a pass over 16 bits.
                    this.shelf
                        .count_passes(u64::from(lane % (size_of::<T>() / 2) == 0));
                    entry.insert((left, right, rule(left, right))).2
                }
            }
        })
    }

    pub fn binary(
        &mut self,
        op: Binary,
        left: Values<'s, T>,
        right: Values<'s, T>,
    ) -> Ran<Values<'s, T>> {
        let is_zero = |values: &Values<'s, T>| matches!(values, Values::Same(Scalar::ZERO));
        match op {
            Binary::Add if is_zero(&right) && left.bounds().is_some() => Ok(left),
            Binary::Add if is_zero(&left) && right.bounds().is_some() => Ok(right),
            Binary::Add => self.in_columns(op, left, right, T::plus),
            Binary::Sub => self.in_columns(op, left, right, T::minus),
            Binary::Mul => self.in_columns(op, left, right, T::times),
            Binary::Min => self.in_columns(op, left, right, T::min),
            Binary::Max => self.in_columns(op, left, right, T::max),
            Binary::FloorDiv | Binary::Mod => match (left, right) {
                (Values::Whole(whole), Values::Same(divisor))
                    if can_divide::<T>(&whole, divisor) =>
                {
                    Ok(divide(whole, divisor.words().0, op))
                }
                (left, right) => self.by_lane(op, &left, &right),
            },
            Binary::Div | Binary::Rem | Binary::Pow => self.by_lane(op, &left, &right),
        }
    }

    fn by_lane(
        &mut self,
        op: Binary,
        left: &Values<'s, T>,
        right: &Values<'s, T>,
    ) -> Ran<Values<'s, T>> {
        self.each_pair(left, right, |left, right| op.apply(left, right))
    }

    /// An operation that is `on_lanes` for whole numbers, as long as their bounds rule out overflow.
    #[inline]
    fn in_columns(
        &mut self,
        op: Binary,
        mut left: Values<'s, T>,
        mut right: Values<'s, T>,
        on_lanes: impl Fn(T, T) -> T + Copy,
    ) -> Ran<Values<'s, T>> {
        let Some(bounds) = bounds_in_columns(op, &mut left, &mut right)? else {
            return self.by_lane(op, &left, &right);
        };
        let column = match (left, right) {
            (Values::Whole(left), right) => combine(left.column, &right, on_lanes),
            (Values::Same(left), Values::Whole(mut right)) => {
                let left = T::of(left.words().0);
                right
                    .column
                    .update([], move |right, []| on_lanes(left, right));
                right.column
            }
            (left @ (Values::Same(_) | Values::Mixed(..)), right) => {
                return self.by_lane(op, &left, &right);
            }
        };
        Ok(Values::Whole(Whole { column, bounds }))
    }

    /// A quotient of whole numbers that is rounded at once, which needs no fraction. `None` if these are not such.
    pub fn rounded_quotient(
        &mut self,
        rounding: Unary,
        left: &Values<'s, T>,
        right: &Values<'s, T>,
    ) -> Option<Ran<Values<'s, T>>> {
        let (Values::Whole(whole), Values::Same(divisor)) = (left, right) else {
            return None;
        };
        let divisor = divisor
            .as_int()
            .filter(|divisor| (1..1 << 14).contains(divisor))?;
        fitting::<i32>(range(whole.bounds)).ok()?;
        // Halves go up, so rounding adds half the divisor; of an odd one, the half that is lost never decides.
        let lift = match rounding {
            Unary::Ceil => divisor - 1,
            Unary::Round => divisor / 2,
            Unary::Floor => 0,
            Unary::Neg
            | Unary::Abs
            | Unary::Not
            | Unary::Truth
            | Unary::Sqrt
            | Unary::Exp
            | Unary::Log
            | Unary::Sin
            | Unary::Cos
            | Unary::Tan => return None,
        };
        let lifted = self.binary(Binary::Add, left.clone(), Values::Same(Scalar::int(lift)));
        Some(lifted.and_then(|lifted| self.binary(Binary::FloorDiv, lifted, right.clone())))
    }

    pub fn unary(&mut self, op: Unary, values: Values<'s, T>) -> Ran<Values<'s, T>> {
        match (op, values) {
            (Unary::Not | Unary::Truth, values) => {
                let relation = if op == Unary::Not {
                    Compare::Eq
                } else {
                    Compare::Ne
                };
                let truths = self.compare(relation, &values, &Values::Same(Scalar::ZERO))?;
                Ok(number_of(truths))
            }
            (Unary::Neg | Unary::Abs, Values::Whole(mut whole)) => {
                let is_abs = op == Unary::Abs;
                whole.column.update([], move |lane, []| {
                    if is_abs && lane > T::of(0) {
                        lane
                    } else {
                        T::of(0).minus(lane)
                    }
                });
                Ok(Values::Whole(Whole {
                    bounds: range(whole.bounds).unary(op).interval(),
                    ..whole
                }))
            }
            (Unary::Floor | Unary::Ceil | Unary::Round, whole @ Values::Whole(_)) => Ok(whole),
            (
                Unary::Neg
                | Unary::Abs
                | Unary::Floor
                | Unary::Ceil
                | Unary::Round
                | Unary::Sqrt
                | Unary::Exp
                | Unary::Log
                | Unary::Sin
                | Unary::Cos
                | Unary::Tan,
                values,
            ) => self.each_pair(&values, &Values::Same(Scalar::ZERO), |value, _| {
                op.apply(value)
            }),
        }
    }

    /// The mask of the lanes in which the relation holds.
    pub fn compare(
        &mut self,
        relation: Compare,
        left: &Values<'s, T>,
        right: &Values<'s, T>,
    ) -> Ran<Column<'s, T>> {
        Ok(match (left, right) {
            (Values::Same(left), Values::Same(right)) => {
                self.shelf.filled(T::mask(relation.holds(*left, *right)))
            }
            (Values::Whole(left), Values::Whole(right)) => {
                self.compare_columns(relation, &left.column, &right.column)
            }
            (Values::Whole(left), Values::Same(right)) => {
                self.compare_with(relation, &left.column, *right)
            }
            (Values::Same(_), Values::Whole(_)) => self.compare(relation.flipped(), right, left)?,
            (Values::Mixed(..), _) | (_, Values::Mixed(..)) => {
                let mut mask = self.shelf.take();
                *mask.lanes_mut() = std::array::from_fn(|lane| {
                    T::mask(relation.holds(left.at(lane), right.at(lane)))
                });
                self.shelf.count_passes(80);
                mask
            }
        })
    }

    pub fn compare_with(
        &self,
        relation: Compare,
        left: &[T; LANES],
        right: Scalar,
    ) -> Column<'s, T> {
        let [first, second] = crate::dice::Member::Is(relation, crate::dice::Operand::Fixed(right))
            .intervals(&crate::dice::Written);
        let (is_in_first, is_in_second) = (T::within(first), T::within(second));
        match relation {
            Compare::Ne => self
                .shelf
                .make([left], move |[lane]| is_in_first(lane) | is_in_second(lane)),
            Compare::Lt | Compare::Le | Compare::Gt | Compare::Ge | Compare::Eq => {
                self.shelf.make([left], move |[lane]| is_in_first(lane))
            }
        }
    }

    pub fn compare_columns(
        &self,
        relation: Compare,
        left: &[T; LANES],
        right: &[T; LANES],
    ) -> Column<'s, T> {
        let [below, equal, above] =
            [-1, 0, 1].map(|side: i32| T::mask(relation.accepts(side.cmp(&0))));
        self.shelf.make([left, right], move |[a, b]| {
            T::mask(a < b) & below | T::mask(a == b) & equal | T::mask(a > b) & above
        })
    }

    /// `new` where the mask is set, and `old` elsewhere.
    pub fn blend(
        &self,
        mask: &[T; LANES],
        new: Values<'s, T>,
        old: Values<'s, T>,
    ) -> Ran<Values<'s, T>> {
        let pick = |column: &mut Column<'s, T>, new: &[T; LANES]| {
            column.update([mask, new], |old, [mask, new]| mask.pick(new, old))
        };
        if let (Some(a), Some(b)) = (new.bounds(), old.bounds()) {
            let (bounds, mut column) = (fitting::<T>(range(hull(a, b)))?, self.whole(old)?.column);
            match new {
                Values::Whole(new) => pick(&mut column, &new.column),
                Values::Same(_) | Values::Mixed(..) => {
                    column.update([mask], move |old, [mask]| mask.pick(T::of(a.0), old))
                }
            };
            return Ok(Values::Whole(Whole { column, bounds }));
        }
        let ((new_nums, new_dens), (mut nums, mut dens)) = (self.words(new)?, self.words(old)?);
        pick(&mut nums, &new_nums);
        pick(&mut dens, &new_dens);
        Ok(Values::Mixed(nums, dens))
    }
}

/// 1 where a mask is set, and 0 elsewhere.
pub(super) fn number_of<T: Lane>(mut mask: Column<'_, T>) -> Values<'_, T> {
    mask.update([], |lane, []| lane & T::of(1));
    Values::Whole(Whole {
        column: mask,
        bounds: (0, 1),
    })
}

fn narrowed<T: Lane>(value: Scalar) -> Ran<(T, T)> {
    let (num, den) = value.words();
    if T::of(num).wide() == num && T::of(den).wide() == den {
        Ok((T::of(num), T::of(den)))
    } else {
        Err(Stop::Widen)
    }
}

/// The bounds of `left op right`, if both are whole numbers, one is a column, and no lane can overflow.
fn bounds_in_columns<'s, T: Lane>(
    op: Binary,
    left: &mut Values<'s, T>,
    right: &mut Values<'s, T>,
) -> Ran<Option<Interval>> {
    if let (Values::Same(_), Values::Same(_)) = (&left, &right) {
        return Ok(None);
    }
    let fit = |left: &Values<'s, T>, right: &Values<'s, T>| {
        let (Some(left), Some(right)) = (left.bounds(), right.bounds()) else {
            return Ok(None);
        };
        fitting::<T>(range(hull(left, right)))?;
        fitting::<T>(range(left).binary(op, range(right))).map(Some)
    };
    if let Ok(bounds) = fit(left, right) {
        return Ok(bounds);
    }
    left.tighten();
    right.tighten();
    let is_widest = T::MOST == i64::MAX;
    fit(left, right).or_else(|stop| if is_widest { Ok(None) } else { Err(stop) })
}

#[inline]
fn combine<'s, T: Lane>(
    mut column: Column<'s, T>,
    other: &Values<'s, T>,
    op: impl Fn(T, T) -> T,
) -> Column<'s, T> {
    if let Values::Whole(other) = other {
        column.update([&other.column], move |lane, [other]| op(lane, other));
    } else {
        let other = T::of(other.at(0).words().0);
        column.update([], move |lane, []| op(lane, other));
    }
    column
}

fn can_divide<T: Lane>(whole: &Whole<'_, T>, divisor: Scalar) -> bool {
    divisor
        .as_int()
        .is_some_and(|divisor| (2..1 << 14).contains(&divisor))
        && fitting::<i16>(range(whole.bounds)).is_ok()
}

/// Divides by multiplying. The numbers are lifted to 0..2^17 and the divisor is below 2^14, so the reciprocal's
/// error, under 2^-32 for each unit of the number, never reaches the next whole quotient.
fn divide<T: Lane>(mut whole: Whole<'_, T>, divisor: i64, op: Binary) -> Values<'_, T> {
    let least = whole.bounds.0.div_euclid(divisor);
    let (lift, reciprocal) = ((least * divisor) as i32, ((1 << 32) / divisor + 1) as u32);
    let quotient = move |lane: T| {
        T::of(
            ((u64::from((lane.wide() as i32 - lift) as u32) * u64::from(reciprocal)) >> 32) as i64,
        )
        .plus(T::of(least))
    };
    if op == Binary::FloorDiv {
        whole.column.update([], move |lane, []| quotient(lane));
    } else {
        let remainder = move |lane: T| lane.minus(quotient(lane).times(T::of(divisor)));
        whole.column.update([], move |lane, []| remainder(lane));
    }
    Values::Whole(Whole {
        bounds: range(whole.bounds)
            .binary(op, Range::ints(divisor, divisor))
            .interval(),
        ..whole
    })
}
