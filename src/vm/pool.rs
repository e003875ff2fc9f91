//! The instructions that roll the dice of a pool, and that change or filter them.

use super::machine::{Done, Machine};
use super::observer::{Draw, Observer};
use super::scratch::{Cell, Rolled};
use crate::arith::{Binary, Scalar};
use crate::dice::{Each, Faces, Mark, Step};
use crate::error::Fault;
use crate::ir::Leave;
use crate::limits::Limit;

impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    pub(super) fn roll(&mut self, pool: u32) -> Done {
        let code = self.code;
        let pool = &code.pools[pool as usize];
        let (faces, count) = pool.open(&code.steps, self.stack, &mut self.work)?;
        code.limits.allow(Limit::Draws, self.drawn + count)?;
        self.make_room(count as usize)?;
        self.observer.drawing(self.pc, Draw::First);
        let start = self.dice.len();
        let first_id = self.observer.next_id();
        let rolled = move |place: u32, value: Scalar| Rolled {
            value,
            id: first_id + place,
        };
        let die = (faces, &code.texts[..]);
        // Consecutive numbers have a loop of their own, which looks nothing up.
        let drew = match faces {
            Faces::Range { first, .. } => {
                let make = move |place, index| rolled(place, Scalar::int(first + index as i64));
                self.supply.draw(die, count, self.dice, make)
            }
            Faces::Listed(_) => {
                let make = move |place, index| rolled(place, faces.face(index));
                self.supply.draw(die, count, self.dice, make)
            }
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
        let start = self.pool_start();
        let cost = step.cost();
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
    pub(super) fn copy_pool(&mut self, start: usize) -> Result<usize, Fault> {
        let end = self.dice.len();
        self.make_room(end - start)?;
        self.dice.extend_from_within(start..);
        Ok(end)
    }

    pub(super) fn retain(
        &mut self,
        start: usize,
        mut keep: impl FnMut(Scalar, &Vec<Cell>) -> bool,
    ) {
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

    #[inline(never)]
    pub(super) fn each(&mut self, each: Each, leave: Leave) -> Done {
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
    pub(super) fn spread(&mut self) -> Done {
        let rest = std::mem::replace(&mut self.top().value, Scalar::ZERO);
        self.change_each(|die, _| Binary::Add.apply(die, rest))
    }
}
