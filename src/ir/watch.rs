//! Counts that were probably meant as comparisons of the total.

use crate::dice::{Interval, Member, Slots, is_foregone};
use crate::error::Warning;

/// A count against a computed number, which earns `warning` in a run where every die or no die can
/// meet it.
#[derive(Clone, Debug)]
pub(crate) struct Watch {
    pub member: Member,
    /// The values that a die can have.
    pub values: Vec<Interval>,
    /// The totals, if the two readings agree when no total can meet the test.
    pub totals: Option<Interval>,
    pub warning: Warning,
}

/// Whether a count was probably meant as a comparison of the total: `Some(true)` if every one of a
/// die's `values` meets it, and `Some(false)` if none does but one of the `totals` might.
pub(crate) fn misleading_count(
    member: Member,
    values: &[Interval],
    totals: Option<Interval>,
    slots: &impl Slots,
) -> Option<bool> {
    let readings_agree =
        totals.is_some_and(|totals| is_foregone(&[member], &[totals], slots) == Some(false));
    is_foregone(&[member], values, slots).filter(|&every| every || !readings_agree)
}
