//! Rerolls and explosions. One die is finished before the next.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::machine::{Done, Machine};
use super::observer::{Draw, Observer};
use super::scratch::Rolled;
use crate::arith::{Binary, Scalar};
use crate::dice::{Explosion, Faces, Rolling};
use crate::error::Fault;
use crate::limits::Limit;

/// A rolling step under way.
struct Underway<'r> {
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
    #[inline(never)]
    pub(super) fn rolling(&mut self, rolling: &Rolling, cost: u64, start: usize) -> Done {
        let end = self.dice.len();
        let mut step = Underway {
            rolling,
            rerolls: rolling.unique || rolling.has_rerolls(),
            faces: rolling.die.faces(self.stack),
            cost,
            shown: end..end,
        };
        if let Some(explosion) = &rolling.explosion {
            return self.explode(&step, explosion, start);
        }
        if rolling.unique {
            rolling.check_unique((end - start) as u64, self.stack, &mut self.work)?;
            step.shown.end += (end - start) * 3 / 2 + 1;
            self.make_room(step.shown.len())?;
            let free = Rolled {
                value: Scalar::ZERO,
                id: 0,
            };
            self.dice.resize(step.shown.end, free);
        }
        for index in start..end {
            self.dice[index] = self.settle_first(&step, index)?;
        }
        self.dice.truncate(end);
        Ok(())
    }

    /// An extra die stands after its parent, so the new pool is built after the old one and moved
    /// down over it. Where there are no extra dice, or nothing more depends on their order, the
    /// first dice stay where they are.
    #[inline(always)]
    fn explode(&mut self, step: &Underway<'_>, explosion: &Explosion, start: usize) -> Done {
        let end = self.dice.len();
        let stays = explosion.compound || step.rolling.is_last;
        let allowance = explosion.allowance(self.stack);
        let mut pool_size = (end - start) as u64;
        let mut index = start;
        while index < end {
            if stays && !step.rerolls {
                let explodes = |die: &Rolled| explosion.test.matches(die.value, self.stack);
                let Some(standing) = self.dice[index..end].iter().position(explodes) else {
                    break;
                };
                index += standing;
            }
            let mut last = self.settle_first(step, index)?;
            self.dice[index] = last;
            if !stays {
                self.make_room(1)?;
                self.dice.push(last);
            }
            let die = last.value;
            let mut earlier = 0;
            while explosion.test.matches(last.value, self.stack) && earlier < allowance {
                self.observer.drawing(self.pc, Draw::Extra { die, earlier });
                earlier += 1;
                let face = self.draw_one(step)?;
                let id = self.observer.exploded(last.id, face);
                last = self.settle(step, Rolled { value: face, id })?;
                let value = explosion.extra(last.value)?;
                self.observer.settled(last.id, value);
                if explosion.compound {
                    let whole = &mut self.dice[index];
                    whole.value = Binary::Add.apply(whole.value, value)?;
                    self.observer.compounded(last.id, *whole);
                } else {
                    pool_size += 1;
                    self.code.limits.allow(Limit::Dice, pool_size)?;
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
    fn settle_first(&mut self, step: &Underway<'_>, index: usize) -> Result<Rolled, Fault> {
        let die = self.dice[index];
        self.observer.drawing(self.pc, Draw::Reroll(die.value));
        self.settle(step, die)
    }

    /// Rerolls a die until it stands.
    #[inline(always)]
    fn settle(&mut self, step: &Underway<'_>, die: Rolled) -> Result<Rolled, Fault> {
        if step.rerolls {
            self.reroll(step, die)
        } else {
            Ok(die)
        }
    }

    fn reroll(&mut self, step: &Underway<'_>, mut die: Rolled) -> Result<Rolled, Fault> {
        let mut once_left = true;
        loop {
            let place = step
                .rolling
                .unique
                .then(|| self.place_among_shown(step, die.value));
            let repeated = place.is_some_and(|place| self.dice[place].id != 0);
            if !step
                .rolling
                .rejects(die.value, repeated, &mut once_left, self.stack)
            {
                if let Some(place) = place {
                    self.dice[place] = Rolled { id: 1, ..die };
                }
                return Ok(die);
            }
            let face = self.draw_one(step)?;
            die = Rolled {
                value: face,
                id: self.observer.rerolled(die.id, face),
            };
        }
    }

    /// Where `value` is in the set of faces shown, or the free place where it would go. The set is
    /// never full.
    fn place_among_shown(&mut self, step: &Underway<'_>, value: Scalar) -> usize {
        let mut offset = FxBuildHasher.hash_one(value) as usize % step.shown.len();
        while let entry = self.dice[step.shown.start + offset]
            && entry.id != 0
            && entry.value != value
        {
            offset = (offset + 1) % step.shown.len();
            self.work += 1;
        }
        step.shown.start + offset
    }

    #[inline(always)]
    fn draw_one(&mut self, step: &Underway<'_>) -> Result<Scalar, Fault> {
        self.code.limits.allow(Limit::Draws, self.drawn + 1)?;
        self.charge(step.cost)?;
        let index = self.supply.one(step.faces, &self.code.texts)?;
        self.drawn += 1;
        Ok(step.faces.face(index))
    }
}
