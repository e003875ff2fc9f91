//! Odds as callers read them, alike for sampled and exact results.

mod summary;
mod tally;

use std::ops::RangeBounds;

pub use summary::{Chance, Contest, Summary};
pub(crate) use summary::{Odds, Weights};
pub(crate) use tally::{Tally, canonical};

use crate::error::Warning;
use crate::value::Value;

/// How the odds in a [`Report`] were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// By working through every possibility.
    Exact,
    /// By rolling.
    #[non_exhaustive]
    Sampled {
        /// How many rolls were made: fewer than were asked for if the simulation was cancelled.
        rolls: u64,
        /// The seed, which repeats the simulation in this release.
        seed: u64,
        /// What made the rolls.
        engine: Engine,
    },
}

/// What makes the rolls of a simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The vector engine, which makes many rolls at once.
    Lanes,
    /// The machine behind `run`, for the programs that the vector engine declines.
    Vm,
}

impl Engine {
    /// The engine as JSON output spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Lanes => "lanes",
            Self::Vm => "vm",
        }
    }
}

/// The odds of a program's results. [`mean`](Self::mean) and its kin are short for those of the [`last`](Self::last).
///
/// ```
/// let report = dicevm::Program::compile("2d6")?.distribution()?;
/// assert!((report.mean() - 7.0).abs() < 1e-12);
/// assert!((report.chance_in(10..) - 6.0 / 36.0).abs() < 1e-12);
/// assert_eq!(report.quantile(0.5), Some(7.into()));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) results: Vec<Summary>,
    pub(crate) warnings: Vec<Warning>,
}

impl Report {
    /// A summary for each result, in the order of the program. There is at least one.
    pub fn results(&self) -> &[Summary] {
        &self.results
    }

    /// The summary of the last result.
    pub fn last(&self) -> &Summary {
        &self.results[self.results.len() - 1]
    }

    /// The program's warnings, and those that its numbers earned.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// See [`Summary::method`].
    pub fn method(&self) -> Method {
        self.last().method()
    }

    /// See [`Summary::mean`].
    pub fn mean(&self) -> f64 {
        self.last().mean()
    }

    /// See [`Summary::stddev`].
    pub fn stddev(&self) -> f64 {
        self.last().stddev()
    }

    /// See [`Summary::quantile`].
    pub fn quantile(&self, share: f64) -> Option<Value<'_>> {
        self.last().quantile(share)
    }

    /// See [`Summary::chance_of`].
    pub fn chance_of<'v>(&self, value: impl Into<Value<'v>>) -> f64 {
        self.last().chance_of(value)
    }

    /// See [`Summary::chance_in`].
    pub fn chance_in(&self, range: impl RangeBounds<i64>) -> f64 {
        self.last().chance_in(range)
    }

    /// See [`Summary::outcomes`].
    pub fn outcomes(&self) -> impl DoubleEndedIterator<Item = Chance<'_>> + ExactSizeIterator {
        self.last().outcomes()
    }
}
