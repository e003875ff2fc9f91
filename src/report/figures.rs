//! The few numbers that stand for a result in a table.

use crate::{Method, Summary, Value};

/// What a [`Summary`] says of a result as a whole, without its outcomes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Figures {
    /// See [`Summary::method`].
    pub method: Method,
    /// See [`Summary::success`].
    pub success: Option<f64>,
    /// See [`Summary::mean`].
    pub mean: f64,
    /// See [`Summary::margin`].
    pub margin: f64,
    /// See [`Summary::stddev`].
    pub stddev: f64,
    /// The median; `None` if no run gave a number.
    pub median: Option<Value<'static>>,
    /// See [`Summary::min`].
    pub min: Option<Value<'static>>,
    /// See [`Summary::max`].
    pub max: Option<Value<'static>>,
    /// See [`Summary::is_open_below`].
    pub is_open_below: bool,
    /// See [`Summary::is_open_above`].
    pub is_open_above: bool,
    /// See [`Summary::errors`].
    pub errors: f64,
    /// See [`Summary::truncated`].
    pub truncated: f64,
    /// In a sweep, the chance of each of the texts that have a column so far.
    pub(super) texts: Vec<f64>,
}

impl Figures {
    pub(super) fn of(summary: &Summary) -> Self {
        let number = |value: Option<Value<'_>>| value?.to_number();
        Self {
            method: summary.method(),
            success: summary.success(),
            mean: summary.mean(),
            margin: summary.margin(),
            stddev: summary.stddev(),
            median: number(summary.quantile(0.5)),
            min: number(summary.min()),
            max: number(summary.max()),
            is_open_below: summary.is_open_below(),
            is_open_above: summary.is_open_above(),
            errors: summary.errors(),
            truncated: summary.truncated(),
            texts: Vec::new(),
        }
    }

    /// The one number that stands for a result in a sweep: its chance of success, or else its mean.
    pub(super) fn headline(&self) -> f64 {
        self.success.unwrap_or(self.mean)
    }
}
