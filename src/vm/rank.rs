//! Keeping dice by rank, in linear time and without changing their order. Of equal dice the
//! earliest are kept.

use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;

use super::machine::{Done, Machine};
use super::observer::Observer;
use super::scratch::Rolled;
use crate::arith::Scalar;
use crate::dice::{End, Lone, Rank};

/// Where the die at one end stands, if all the dice are whole numbers.
#[inline]
fn place_of(Lone { end, is_kept }: Lone, dice: &[Rolled]) -> Option<usize> {
    // With every bit turned over, the lowest die is the highest.
    let flip = -i64::from(end == End::Lowest);
    let mut best = (i64::MIN, 0);
    for (place, die) in dice.iter().enumerate() {
        let value = die.value.as_int()? ^ flip;
        // The earliest is kept, and so the last is dropped.
        let is_better = (value > best.0) | (value == best.0) & !is_kept;
        best = select_unpredictable(is_better, (value, place), best);
    }
    Some(best.1)
}

impl<O: Observer> Machine<'_, O> {
    pub(super) fn keep_ranks(&mut self, rank: Rank, n: i64, start: usize) -> Done {
        let dice = self.dice.len() - start;
        let window = rank.window(n, dice);
        if window.is_empty() {
            self.retain(start, |_, _| false);
            return Ok(());
        }
        self.make_room(dice)?;
        if let Some(lone) = Lone::of(&window, dice)
            && let Some(place) = place_of(lone, &self.dice[start..])
        {
            self.take_out(start, place, lone.is_kept);
            return Ok(());
        }
        self.keep_window(start, window)
    }

    /// Keeps only the die at `place`, or all but that.
    #[inline]
    fn take_out(&mut self, start: usize, place: usize, is_kept: bool) {
        let dice = &mut self.dice[start..];
        let lone = dice[place];
        // The others close up. The place is random, so it is not branched on.
        for index in 0..dice.len() - 1 {
            dice[index] = dice[index + usize::from(index >= place)];
        }
        self.dice.pop();
        if is_kept {
            for die in self.dice.drain(start..) {
                self.observer.dropped(die.id);
            }
            self.dice.push(lone);
        } else {
            self.observer.dropped(lone.id);
        }
    }

    /// Finds the values at the window's two ends by selection, in a copy of the dice.
    fn keep_window(&mut self, start: usize, window: Range<usize>) -> Done {
        let end = self.copy_pool(start)?;
        let copy = &mut self.dice[end..];
        let select = |dice: &mut [Rolled], rank: usize| {
            let (_, found, _) = dice.select_nth_unstable_by(rank, Rolled::by_value);
            found.value
        };
        let low = select(copy, window.start);
        let high = select(&mut copy[window.start..], window.len() - 1);
        let kept_like = |value: Scalar| {
            let kept = copy[window.clone()].iter();
            kept.filter(|die| die.value.compare(value).is_eq()).count()
        };
        let mut low_places = kept_like(low);
        let mut high_places = kept_like(high);
        self.dice.truncate(end);
        self.retain(start, |value, _| {
            let places = match (value.compare(low), value.compare(high)) {
                (Ordering::Equal, _) => &mut low_places,
                (_, Ordering::Equal) => &mut high_places,
                (above, below) => return above.is_gt() && below.is_lt(),
            };
            let has_place = *places > 0;
            *places -= usize::from(has_place);
            has_place
        });
        Ok(())
    }
}
