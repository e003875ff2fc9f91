//! The exact engine's budget. A unit is about one floating multiply-add in a vector loop. Whatever is stored is
//! charged by its size too, so the one number bounds memory as well as time.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::limits::Limit;

/// Why the engine gave no distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Over(Limit),
    /// The program has something with no method, and its faces must be enumerated.
    NoMethod,
}

pub(super) type Found<T> = Result<T, Refusal>;

/// The units for putting a weight in a hash table, for running an instruction, and for storing a die.
pub(super) const ENTRY: u64 = 100;
pub(super) const INSTRUCTION: u64 = 250;
pub(super) const DIE: u64 = 100;

pub(super) struct Budget<'a> {
    left: Cell<u64>,
    outcomes: u64,
    cancel: Option<&'a AtomicBool>,
}

impl<'a> Budget<'a> {
    pub fn new(units: u64, outcomes: u64, cancel: Option<&'a AtomicBool>) -> Self {
        Self {
            left: Cell::new(units),
            outcomes,
            cancel,
        }
    }

    /// Spends `each` units `times` times. It is called before the work, so that a refusal is quick.
    #[inline]
    pub fn spend(&self, times: usize, each: u64) -> Found<()> {
        let left = self
            .left
            .get()
            .checked_sub((times as u64).saturating_mul(each));
        let cancelled = self
            .cancel
            .is_some_and(|cancel| cancel.load(Ordering::Relaxed));
        self.left.set(
            left.filter(|_| !cancelled)
                .ok_or(Refusal::Over(Limit::Exact))?,
        );
        Ok(())
    }

    /// Refuses a table whose entries, each of which took about `cost` units to store, would take too much memory.
    #[inline]
    pub fn store(&self, entries: u64, cost: u64) -> Found<()> {
        self.hold(entries.max(entries.saturating_mul(ENTRY + cost) / (2 * ENTRY)))
    }

    /// Refuses a table with too many entries.
    #[inline]
    pub fn hold(&self, entries: u64) -> Found<()> {
        if entries > self.outcomes {
            Err(Refusal::Over(Limit::Outcomes))
        } else {
            Ok(())
        }
    }
}
