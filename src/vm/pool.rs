//! The instructions that roll, change, choose and reduce the dice of the top cell.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use rustc_hash::FxBuildHasher;

use super::machine::{Cell, Done, Machine, Rolled};
use super::{Draw, Observer};
use crate::arith::{Binary, Scalar};
use crate::dice::{self, End, Faces, Lone, Mark, Operand, Rank, Reducer, Rolling, Step, Test};
use crate::error::Fault;
use crate::limits::Limit;
use crate::program::{Leave, Op};

fn by_value(a: &Rolled, b: &Rolled) -> Ordering {
    a.value.compare(b.value)
}

/// If `window` keeps or drops just the highest or the lowest of some whole dice: its place, and whether it is kept.
#[inline]
fn lone_die(dice: &[Rolled], window: &std::ops::Range<usize>) -> Option<(usize, bool)> {
    let Lone { end, is_kept } = Lone::of(window, dice.len())?;
    // With every bit turned over, the lowest die is the highest.
    let flip = -i64::from(end == End::Lowest);
    let mut best = (i64::MIN, 0);
    for (place, die) in dice.iter().enumerate() {
        let value = die.value.as_int()? ^ flip;
        // Of equal dice the earliest is kept, and so the last is dropped.
        best = select_unpredictable(
            (value > best.0) | (value == best.0) & !is_kept,
            (value, place),
            best,
        );
    }
    Some((best.1, is_kept))
}

/// A rolling step under way.
struct Turn<'r> {
    rolling: &'r Rolling,
    faces: Faces<'r>,
    /// Whether any face could be rerolled.
    rerolls: bool,
    /// The units of work that testing one face costs.
    cost: u64,
    /// For `u`: the part of the scratch that is a hash set of the faces shown so far.
    shown: std::ops::Range<usize>,
}

impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    pub(super) fn roll(&mut self, pool: u32) -> Done {
        let code = self.code;
        let (faces, count) =
            code.pools[pool as usize].open(&code.steps, self.stack, &mut self.work)?;
        code.limits.allow(Limit::Draws, self.drawn + count)?;
        self.make_room(count as usize)?;
        self.observer.drawing(self.pc, Draw::First);
        let (start, id, die) = (
            self.dice.len(),
            self.observer.next_id(),
            (faces, &code.texts[..]),
        );
        let rolled = move |place: u32, value: Scalar| Rolled {
            value,
            id: id + place,
        };
        // Consecutive numbers have a loop of their own, which looks nothing up.
        let drew = match faces {
            Faces::Range { first, .. } => {
                self.source
                    .draw(die, count, self.dice, move |place, index| {
                        rolled(place, Scalar::int(first + index as i64))
                    })
            }
            Faces::Listed(_) => self
                .source
                .draw(die, count, self.dice, move |place, index| {
                    rolled(place, faces.face(index))
                }),
        };
        self.drawn += (self.dice.len() - start) as u64;
        drew?;
        self.observer.drew(&self.dice[start..], faces.is_text());
        self.stack.push(Cell {
            dice: count as u32,
            ..Cell::new(Scalar::ZERO)
        });
        Ok(())
    }

    #[inline(never)]
    pub(super) fn step(&mut self, step: &Step) -> Done {
        let (start, cost) = (self.pool_start(), step.cost());
        self.charge(cost * (self.dice.len() - start) as u64)?;
        match step {
            Step::Rolling(rolling) => self.rolling(rolling, cost, start)?,
            Step::Rank(rank, n) => self.keep_ranks(*rank, n.whole(self.stack), start)?,
            Step::Filter { test, keep } => {
                self.retain(start, |value, slots| test.matches(value, slots) == *keep)
            }
            Step::Change(change) => self.change_each(|value, slots| change.apply(value, slots))?,
            Step::Mark(Mark::Dice(badge, test)) => {
                let marked = self.dice[start..]
                    .iter()
                    .filter(|die| O::WATCHES && test.matches(die.value, self.stack));
                marked.for_each(|die| self.observer.marked(die.id, *badge));
            }
            Step::Mark(Mark::Sets(n, test)) => {
                let end = self.copy_pool(start)?;
                self.mark_sets(end, *n, test);
                self.dice.truncate(end);
            }
        }
        self.top().dice = (self.dice.len() - start) as u32;
        Ok(())
    }

    /// Puts a copy of the pool after it, and gives where the copy starts.
    fn copy_pool(&mut self, start: usize) -> Result<usize, Fault> {
        let end = self.dice.len();
        self.make_room(end - start)?;
        self.dice.extend_from_within(start..);
        Ok(end)
    }

    /// Sorts the dice from `start` on, and reports those in sets.
    fn mark_sets(&mut self, start: usize, n: Operand, test: &Test) {
        if !O::WATCHES {
            return;
        }
        self.dice[start..].sort_unstable_by(by_value);
        let mut rest = &self.dice[start..];
        for (value, len) in dice::runs(rest) {
            if len as i64 >= n.whole(self.stack) && test.matches(value, self.stack) {
                rest[..len]
                    .iter()
                    .for_each(|die| self.observer.matched(die.id));
            }
            rest = &rest[len..];
        }
    }

    fn retain(&mut self, start: usize, mut keep: impl FnMut(Scalar, &Vec<Cell>) -> bool) {
        let mut kept = start;
        for index in start..self.dice.len() {
            let die = self.dice[index];
            let stays = keep(die.value, self.stack);
            self.dice[kept] = die;
            kept += usize::from(stays);
            if !stays {
                self.observer.dropped(die.id);
            }
        }
        self.dice.truncate(kept);
    }

    pub(super) fn change_each(
        &mut self,
        change: impl Fn(Scalar, &Vec<Cell>) -> Result<Scalar, Fault>,
    ) -> Done {
        let start = self.pool_start();
        for die in &mut self.dice[start..] {
            let value = change(die.value, self.stack)?;
            if std::mem::replace(&mut die.value, value) != value {
                self.observer.changed(*die);
            }
        }
        Ok(())
    }

    /// Finds the values at the window's two ends by selection, so the time is linear and the dice stay in order.
    fn keep_ranks(&mut self, rank: Rank, n: i64, start: usize) -> Done {
        let window = rank.window(n, self.dice.len() - start);
        if window.is_empty() {
            self.retain(start, |_, _| false);
            return Ok(());
        }
        self.make_room(self.dice.len() - start)?;
        if let Some((place, is_kept)) = lone_die(&self.dice[start..], &window) {
            let dice = &mut self.dice[start..];
            let lone = dice[place];
            // The others close up. The place is random, so it is not branched on.
            for index in 0..dice.len() - 1 {
                dice[index] = dice[index + usize::from(index >= place)];
            }
            self.dice.pop();
            if is_kept {
                self.dice
                    .drain(start..)
                    .for_each(|die| self.observer.dropped(die.id));
                self.dice.push(lone);
            } else {
                self.observer.dropped(lone.id);
            }
            return Ok(());
        }
        let end = self.copy_pool(start)?;
        let copy = &mut self.dice[end..];
        let low = copy.select_nth_unstable_by(window.start, by_value).1.value;
        let high = copy[window.start..]
            .select_nth_unstable_by(window.len() - 1, by_value)
            .1
            .value;
        // Of the dice equal to either end, the earliest are kept.
        let mut places = [low, high].map(|end| {
            copy[window.clone()]
                .iter()
                .filter(|die| die.value.compare(end).is_eq())
                .count()
        });
        self.dice.truncate(end);
        self.retain(start, |value, _| {
            let left = match (value.compare(low), value.compare(high)) {
                (Ordering::Equal, _) => &mut places[0],
                (_, Ordering::Equal) => &mut places[1],
                (above, below) => return above.is_gt() && below.is_lt(),
            };
            left.checked_sub(1).map(|fewer| *left = fewer).is_some()
        });
        Ok(())
    }

    /// Finishes each die in turn.
    #[inline(never)]
    fn rolling(&mut self, rolling: &Rolling, cost: u64, start: usize) -> Done {
        let end = self.dice.len();
        let rerolls = rolling.unique || rolling.has_rerolls();
        let mut turn = Turn {
            rolling,
            rerolls,
            faces: rolling.die.faces(self.stack),
            cost,
            shown: end..end,
        };
        if rolling.unique {
            rolling.check_unique((end - start) as u64, self.stack, &mut self.work)?;
            turn.shown.end += (end - start) * 3 / 2 + 1;
            self.make_room(turn.shown.len())?;
            self.dice.resize(
                turn.shown.end,
                Rolled {
                    value: Scalar::ZERO,
                    id: 0,
                },
            );
        }
        let Some(explosion) = &rolling.explosion else {
            for index in start..end {
                self.dice[index] = self.settle_first(&turn, index)?;
            }
            self.dice.truncate(end);
            return Ok(());
        };
        // An extra die stands after its parent, so the new pool is built after the old one and moved down over it.
        // Where there are no extra dice, or nothing more depends on their order, the first dice stay where they are.
        let stays =
            explosion.compound || matches!(self.code.ops[self.pc + 1], Op::Reduce(Leave::Value, _));
        let (mut pool, allowance) = ((end - start) as u64, explosion.allowance(self.stack));
        let mut index = start;
        while index < end {
            if stays && !turn.rerolls {
                let explodes = |die: &Rolled| explosion.test.matches(die.value, self.stack);
                let Some(standing) = self.dice[index..end].iter().position(explodes) else {
                    break;
                };
                index += standing;
            }
            let (mut last, mut rolls) = (self.settle_first(&turn, index)?, 0);
            self.dice[index] = last;
            if !stays {
                self.make_room(1)?;
                self.dice.push(last);
            }
            let die = last.value;
            while explosion.test.matches(last.value, self.stack) && rolls < allowance {
                let earlier = rolls;
                self.observer.drawing(self.pc, Draw::Extra { die, earlier });
                rolls += 1;
                let face = self.draw_one(&turn)?;
                let id = self.observer.exploded(last.id, face);
                last = self.settle(&turn, Rolled { value: face, id })?;
                let value = explosion.extra(last.value)?;
                self.observer.settled(last.id, value);
                if explosion.compound {
                    let whole = &mut self.dice[index];
                    whole.value = Binary::Add.apply(whole.value, value)?;
                    self.observer.compounded(last.id, *whole);
                } else {
                    pool += 1;
                    self.code.limits.allow(Limit::Dice, pool)?;
                    self.make_room(1)?;
                    self.dice.push(Rolled { value, ..last });
                }
            }
            index += 1;
        }
        if !stays {
            self.dice.drain(start..end);
        }
        Ok(())
    }

    /// Rerolls one of the dice that the step began with.
    #[inline(always)]
    fn settle_first(&mut self, turn: &Turn<'_>, index: usize) -> Result<Rolled, Fault> {
        let die = self.dice[index];
        self.observer.drawing(self.pc, Draw::Reroll(die.value));
        self.settle(turn, die)
    }

    /// Rerolls a die until it stands.
    #[inline(always)]
    fn settle(&mut self, turn: &Turn<'_>, die: Rolled) -> Result<Rolled, Fault> {
        if turn.rerolls {
            self.reroll(turn, die)
        } else {
            Ok(die)
        }
    }

    fn reroll(&mut self, turn: &Turn<'_>, mut die: Rolled) -> Result<Rolled, Fault> {
        let mut once_left = true;
        loop {
            let place = turn
                .rolling
                .unique
                .then(|| self.place_among_shown(turn, die.value));
            let repeated = place.is_some_and(|place| self.dice[place].id != 0);
            if !turn
                .rolling
                .rejects(die.value, repeated, &mut once_left, self.stack)
            {
                place
                    .into_iter()
                    .for_each(|place| self.dice[place] = Rolled { id: 1, ..die });
                return Ok(die);
            }
            let face = self.draw_one(turn)?;
            die = Rolled {
                value: face,
                id: self.observer.rerolled(die.id, face),
            };
        }
    }

    /// Where `value` is in the set of faces shown, or the free place where it would go. The set is never full.
    fn place_among_shown(&mut self, turn: &Turn<'_>, value: Scalar) -> usize {
        let mut offset = FxBuildHasher.hash_one(value) as usize % turn.shown.len();
        while let entry = self.dice[turn.shown.start + offset]
            && entry.id != 0
            && entry.value != value
        {
            (offset, self.work) = ((offset + 1) % turn.shown.len(), self.work + 1);
        }
        turn.shown.start + offset
    }

    #[inline(always)]
    fn draw_one(&mut self, turn: &Turn<'_>) -> Result<Scalar, Fault> {
        self.code.limits.allow(Limit::Draws, self.drawn + 1)?;
        self.charge(turn.cost)?;
        let index = self.source.one(turn.faces, &self.code.texts)?;
        self.drawn += 1;
        Ok(turn.faces.face(index))
    }

    #[inline(always)]
    pub(super) fn reduce(&mut self, reducer: &Reducer, leave: Leave) -> Done {
        match (reducer, leave) {
            // The commonest case is compiled apart, with all that it does not need left out.
            (Reducer::Sum, Leave::Value) => self.reduce_with(&Reducer::Sum, Leave::Value),
            _ => self.reduce_in_general(reducer, leave),
        }
    }

    #[inline(never)]
    fn reduce_in_general(&mut self, reducer: &Reducer, leave: Leave) -> Done {
        self.reduce_with(reducer, leave)
    }

    #[inline(always)]
    fn reduce_with(&mut self, reducer: &Reducer, leave: Leave) -> Done {
        let start = self.pool_start();
        if leave == Leave::Dice {
            self.top().open = true;
            return Ok(());
        }
        self.charge(reducer.cost() * (self.dice.len() - start) as u64)?;
        if O::WATCHES && !matches!(reducer, Reducer::Sum) {
            self.report_reduction(reducer, start);
        }
        let dice = &mut self.dice[start..];
        if reducer.needs_order() {
            dice.sort_unstable_by(by_value);
        }
        let mut value = match reducer {
            Reducer::Sum => dice::sum(dice)?,
            _ => reducer.apply(dice, self.stack, self.code.texts.len())?,
        };
        if matches!(reducer, Reducer::Join) && dice.len() != 1 {
            value = self.observer.joined(value, dice);
        }
        if leave == Leave::Value {
            self.dice.truncate(start);
            self.top().dice = 0;
        }
        let top = self.top();
        (top.value, top.open) = (
            if top.value == Scalar::ZERO {
                value
            } else {
                Binary::Add.apply(top.value, value)?
            },
            false,
        );
        Ok(())
    }

    fn report_reduction(&mut self, reducer: &Reducer, start: usize) {
        match reducer {
            Reducer::Count(scoring) => {
                let slots = &*self.stack;
                self.observer.counting(self.pc, slots);
                for &Rolled { value, id } in &self.dice[start..] {
                    let (double, failure) = (
                        scoring.double.matches(value, slots),
                        scoring.failure.matches(value, slots),
                    );
                    self.observer
                        .scored(id, scoring.succeeds(value, slots), double, failure);
                }
            }
            Reducer::Sets(n, test) => self.mark_sets(start, *n, test),
            _ => {}
        }
    }
}
