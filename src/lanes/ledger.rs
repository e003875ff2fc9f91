//! A record of the faces that each lane used, and what for, from which the vm can repeat its run.
//!
//! Only `replay` keeps one. In a build without it, no draw so much as asks for a ledger.

use super::column::LANES;
use crate::arith::Scalar;
use crate::rng::Generator;
use crate::vm::Draw;

/// Whether this build can keep a ledger.
pub(super) const IS_KEPT: bool = cfg!(any(test, feature = "arbitrary"));

/// The instruction that draws a face, and why.
pub(super) type Purpose = (usize, Draw);

/// An extra roll after so many `earlier` ones, where it does not matter which die it belongs to.
pub(super) fn any_extra(earlier: u64) -> Draw {
    let die = Scalar::ZERO;
    Draw::Extra { die, earlier }
}

pub(super) struct Ledger {
    pub accounts: Vec<Account>,
    /// Chooses the faces that are forced to an end of their die.
    pub loader: Generator,
}

/// What is recorded of one lane.
pub(super) struct Account {
    pub lane: usize,
    pub purpose: Purpose,
    /// Whether the lane uses the faces that are dealt next. All lanes are dealt them.
    pub is_taking: bool,
    /// The index of each face that it used, in order.
    pub entries: Vec<(Purpose, u64)>,
}

impl Account {
    pub fn record(&mut self, index: u64) {
        if self.is_taking {
            self.entries.push((self.purpose, index));
        }
    }
}

impl Ledger {
    /// Forces some numbers to 0 or `highest`, so that even huge dice tie, explode and overflow.
    fn loaded(&mut self, fair: u64, highest: u64) -> u64 {
        match self.loader.word() % 16 {
            0 => 0,
            1 => highest,
            _ => fair,
        }
    }

    pub fn load_words(&mut self, words: &mut [u16; LANES]) {
        for word in words {
            *word = self.loaded((*word).into(), u16::MAX.into()) as u16;
        }
    }

    /// Loads and records a face that is drawn for one lane alone.
    pub fn load_face(&mut self, lane: usize, index: u64, sides: u64) -> u64 {
        let index = self.loaded(index, sides - 1);
        let by_lane = |account: &Account| account.lane;
        if let Ok(place) = self.accounts.binary_search_by_key(&lane, by_lane) {
            self.accounts[place].record(index);
        }
        index
    }
}
