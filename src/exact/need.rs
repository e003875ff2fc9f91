//! How much of a named pool its readers need, which decides how much must be told apart.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::arith::Scalar;
use crate::dice::{Reducer, Scoring, Test, Written};
use crate::ir::{Read, Take};

/// More counts than this leave few faces to merge.
const MOST_COUNTS: usize = 16;

pub(super) enum Need<'a> {
    Value,
    /// Not its value, but how its dice score in some counts.
    Counts(Classes<'a>),
    Dice,
}

impl<'a> Need<'a> {
    /// The need of a statement that has these `reads`, and whose value may be wanted for itself.
    pub fn of(reads: &[Read<'a>], wants_value: bool) -> Self {
        if reads.iter().all(|read| read.take == Take::Value) {
            return Self::Value;
        }
        let mut scorings = Vec::new();
        for read in reads {
            if let Some(Reducer::Count(scoring)) = read.reducer
                && scoring.tests().all(Test::is_written)
            {
                scorings.push(&**scoring);
            } else if !matches!(read.reducer, Some(Reducer::Size)) {
                return Self::Dice;
            }
        }
        if wants_value || scorings.len() > MOST_COUNTS {
            return Self::Dice;
        }
        let seen = RefCell::default();
        Self::Counts(Classes { scorings, seen })
    }
}

/// Sorts faces into classes that score alike in every count.
pub(super) struct Classes<'a> {
    scorings: Vec<&'a Scoring>,
    /// The first face that was seen with these scores.
    seen: RefCell<FxHashMap<Vec<i64>, Scalar>>,
}

impl Classes<'_> {
    pub fn representative(&self, face: Scalar) -> Scalar {
        let scorings = self.scorings.iter();
        let scores = scorings.map(|scoring| scoring.score(face, &Written));
        *self
            .seen
            .borrow_mut()
            .entry(scores.collect())
            .or_insert(face)
    }
}
