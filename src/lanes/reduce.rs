//! From rows of dice to one value for each lane.

use super::batch::{Batch, Cell, OneLane, Ran, Stop};
use super::column::{Column, LANES, Lane};
use super::rows::Rows;
use super::values::{Values, Whole, fitting, hull, range};
use crate::arith::{Binary, Scalar, Unary};
use crate::dice::{PoolFunction, Reducer, Scoring, Test};
use crate::program::{Leave, Range};

impl<'s, T: Lane> Batch<'s, T> {
    pub fn reduce(&mut self, reducer: &Reducer, leave: Leave) -> Ran {
        if leave == Leave::Dice {
            return Ok(());
        }
        let Cell {
            values: rest,
            mut dice,
            ..
        } = self.pop();
        let mut values = if let (Reducer::Ranked(rank, n), Leave::Value) = (reducer, leave) {
            self.charge(0, reducer.cost() * dice.len() as u64)?;
            self.keep_ranks(*rank, *n, &mut dice)?;
            self.sum(&dice)?
        } else {
            self.reduced(reducer, &mut dice)?
        };
        if !matches!(rest, Values::Same(Scalar::ZERO)) {
            values = self.binary(Binary::Add, rest, values)?;
        }
        self.stack.push(Cell {
            values,
            verdicts: None,
            dice: if leave == Leave::Both {
                dice
            } else {
                Rows::default()
            },
        });
        Ok(())
    }

    /// The value of `dice`, which may be left in another order.
    pub fn reduced(&mut self, reducer: &Reducer, dice: &mut Rows<'s, T>) -> Ran<Values<'s, T>> {
        self.charge(0, reducer.cost() * dice.len() as u64)?;
        if reducer.needs_order() {
            dice.sort();
        }
        match reducer {
            Reducer::Sum => self.sum(dice),
            Reducer::Ranked(rank, n) => {
                let mut kept = dice.clone();
                self.keep_ranks(*rank, *n, &mut kept)?;
                self.sum(&kept)
            }
            Reducer::Count(scoring) => self.score(scoring, dice),
            Reducer::Size => Ok(self.size(dice)),
            Reducer::Mean { floor } => {
                let (sum, size) = (
                    self.sum(dice)?,
                    self.binary(Binary::Max, self.size(dice), Values::Same(Scalar::ONE))?,
                );
                let mean = self.binary(
                    if *floor {
                        Binary::FloorDiv
                    } else {
                        Binary::Div
                    },
                    sum,
                    size,
                )?;
                if *floor {
                    self.unary(Unary::Floor, mean)
                } else {
                    Ok(mean)
                }
            }
            Reducer::Join => self.join(reducer, dice),
            Reducer::Sets(..) | Reducer::Function(_) => self.sets(reducer, dice),
        }
    }

    /// Adds part of a pool's value to the rest. The vm adds a whole pool in 128 bits, so only it can tell whether
    /// one overflows whose first parts do.
    pub fn add_part(&mut self, total: Values<'s, T>, part: Values<'s, T>) -> Ran<Values<'s, T>> {
        if let (Some(total), Some(part)) = (total.bounds(), part.bounds()) {
            fitting::<i64>(range(total).binary(Binary::Add, range(part)))?;
        }
        self.binary(Binary::Add, total, part)
    }

    pub fn sum(&mut self, dice: &Rows<'s, T>) -> Ran<Values<'s, T>> {
        let each = range(if dice.ragged {
            hull(dice.bounds, (0, 0))
        } else {
            dice.bounds
        });
        let bounds = fitting::<T>(each.binary(
            Binary::Mul,
            Range::ints(dice.len() as i64, dice.len() as i64),
        ))?;
        let there = |die: T| die & T::mask(die != T::ABSENT);
        let (first, rest) = dice.columns.split_at(dice.len() % 4);
        let mut column = match first {
            [a] => self.shelf.make([a], move |[a]| there(a)),
            [a, b] => self
                .shelf
                .make([a, b], move |[a, b]| there(a).plus(there(b))),
            [a, b, c] => self.shelf.make([a, b, c], move |[a, b, c]| {
                there(a).plus(there(b)).plus(there(c))
            }),
            _ => self.shelf.filled(T::of(0)),
        };
        for [a, b, c, d] in rest.as_chunks::<4>().0 {
            column.update([a, b, c, d], move |sum, dice| {
                dice.into_iter().fold(sum, |sum, die| sum.plus(there(die)))
            });
        }
        Ok(Values::Whole(Whole { column, bounds }))
    }

    /// Adds `worth` to `counts` for each die of `row` that passes the test.
    pub fn count_matching(
        &self,
        counts: &mut Column<'s, T>,
        test: &Test,
        row: &[T; LANES],
        text: bool,
        worth: i64,
    ) -> Ran {
        let worth = T::of(worth);
        match self.interval(test, text).map(T::within) {
            _ if test.is_empty() => false,
            Some(passes) => {
                counts.update([row], move |count, [die]| count.plus(passes(die) & worth))
            }
            None => counts.update(
                [&*self.matching(test, row, text)?],
                move |count, [passes]| count.plus(passes & worth),
            ),
        };
        Ok(())
    }

    fn score(&self, scoring: &Scoring, dice: &Rows<'s, T>) -> Ran<Values<'s, T>> {
        let mut column = self.shelf.filled(T::of(0));
        for row in &dice.columns {
            if let [only] = &scoring.success[..] {
                self.count_matching(&mut column, only, row, dice.text, 1)?;
            } else {
                let mut all = self.shelf.filled(T::of(1));
                for test in &scoring.success {
                    all.update([&*self.matching(test, row, dice.text)?], |all, [passes]| {
                        all & passes
                    });
                }
                column.update([&all], |count, [all]| count.plus(all));
            }
            self.count_matching(&mut column, &scoring.double, row, dice.text, 1)?;
            self.count_matching(&mut column, &scoring.failure, row, dice.text, -1)?;
        }
        let ([low, high], len) = (scoring.bounds().into(), dice.len() as i64);
        Ok(Values::Whole(Whole {
            column,
            bounds: (low * len, high * len),
        }))
    }

    fn join(&mut self, reducer: &Reducer, dice: &Rows<'s, T>) -> Ran<Values<'s, T>> {
        if let ([only], false) = (&dice.columns[..], dice.ragged) {
            return Ok(Values::Mixed(
                only.clone(),
                self.shelf.filled(T::of(Scalar::TEXT_TAG)),
            ));
        }
        let mut faces = Vec::new();
        self.each_lane(|this, lane| {
            faces.clear();
            faces.extend(
                dice.columns
                    .iter()
                    .filter(|row| row[lane] != T::ABSENT)
                    .map(|row| Scalar::text(row[lane].wide() as usize)),
            );
            reducer.apply(&faces, &OneLane(&this.stack, lane), this.code.texts.len())
        })
    }

    /// The reducers that look at runs of equal or consecutive dice. The rows are in falling order.
    fn sets(&mut self, reducer: &Reducer, dice: &Rows<'s, T>) -> Ran<Values<'s, T>> {
        let (zero, one) = (T::of(0), T::of(1));
        let (mut run, mut best, mut mode) = (
            self.shelf.filled(zero),
            self.shelf.filled(zero),
            self.shelf.filled(zero),
        );
        let absent = self.shelf.filled(T::ABSENT);
        let wanted = if let Reducer::Sets(n, _) = reducer {
            let too_many = Values::Same(Scalar::int(dice.len() as i64 + 1));
            self.binary(Binary::Min, self.operand(*n), too_many)?
        } else {
            Values::Same(Scalar::ONE)
        };
        let wanted = self.whole(wanted)?.column;
        // The length of the run of equal dice that ends at `die`.
        let longer = move |run: T, die: T, before: T| {
            (run & T::mask(die == before)).plus(one) & T::mask(die != T::ABSENT)
        };
        for (row, before) in dice
            .columns
            .iter()
            .zip(std::iter::once(&absent).chain(&dice.columns))
        {
            match reducer {
                Reducer::Function(PoolFunction::Distinct) => {
                    best.update([row, before], move |count, [die, before]| {
                        count.minus(T::mask((die != before) & (die != T::ABSENT)))
                    })
                }
                Reducer::Function(PoolFunction::Straight) => {
                    run.update_with(&mut best, [row, before], move |run, best, [die, before]| {
                        let run = if die == before {
                            run
                        } else {
                            (run & T::mask(die.plus(one) == before)).plus(one)
                                & T::mask(die != T::ABSENT)
                        };
                        (run, best.max(run))
                    })
                }
                Reducer::Sets(_, test) => {
                    let passes = self.matching(test, row, false)?;
                    run.update_with(
                        &mut best,
                        [row, before, &passes, &wanted],
                        move |run, sets, [die, before, passes, wanted]| {
                            let run = longer(run, die, before);
                            (run, sets.minus(passes & T::mask(run == wanted.max(one))))
                        },
                    )
                }
                Reducer::Function(PoolFunction::Mode) => {
                    run.update([row, before], move |run, [die, before]| {
                        longer(run, die, before)
                    });
                    best.update_with(&mut mode, [&run, row], |best, mode, [run, die]| {
                        if run > best { (run, die) } else { (best, mode) }
                    })
                }
                Reducer::Sum
                | Reducer::Ranked(..)
                | Reducer::Count(_)
                | Reducer::Mean { .. }
                | Reducer::Size
                | Reducer::Join => return Err(Stop::Decline),
                Reducer::Function(PoolFunction::Matches) => {
                    run.update_with(&mut best, [row, before], move |run, best, [die, before]| {
                        (longer(run, die, before), best.max(longer(run, die, before)))
                    })
                }
            };
        }
        Ok(Values::Whole(
            if let Reducer::Function(PoolFunction::Mode) = reducer {
                Whole {
                    column: mode,
                    bounds: hull(dice.bounds, (0, 0)),
                }
            } else {
                Whole {
                    column: best,
                    bounds: (0, dice.len() as i64),
                }
            },
        ))
    }
}
