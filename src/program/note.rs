//! What the code remembers of the formula's terms, so that a trace can rebuild them. No engine reads it.

use crate::arith::{Binary, Compare};
use crate::dice::{Interval, Member, Slots, is_foregone};
use crate::error::{MOST_WARNINGS, Span, Warning};

/// Says that once instruction `last` has run, the top of the stack is the value of a term.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Note {
    /// The term's first instruction. Terms that ended at or after it are its children.
    pub first: u32,
    pub last: u32,
    pub span: Span,
    /// Empty if there is no label.
    pub label: Span,
    pub shape: Shape,
    pub lead: Lead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Literal,
    Name,
    Definition,
    Brackets,
    /// Children with an operator before all but the first, or a sign or `not` before the only one.
    Operators,
    Comparison,
    Condition,
    /// A function. `reduces` is whether it is a pool function.
    Call {
        reduces: bool,
    },
    Until,
    Pool(PoolView),
    Group(PoolView),
    /// A one-item group: the dice are those of the pools inside it.
    Inner(PoolView),
}

/// How a pool is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PoolView {
    pub value: PoolValue,
    /// `Some(descending)` if the dice are sorted.
    pub sort: Option<bool>,
    /// Whether a group's items show as their values alone.
    pub brief: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PoolValue {
    #[default]
    Sum,
    Successes,
    Max,
    Min,
    Avg,
    Sets,
    Faces,
}

/// What stands before a term in its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    Nothing,
    Binary(Binary),
    Compare(Compare),
    And,
    Or,
    Not,
    If,
    Then,
    Else,
    /// A count, sides, a modifier's operand or a definition's argument.
    Setting,
}

/// A count against a computed number, which earns `warning` in a run where every die or no die can meet it.
#[derive(Clone, Debug)]
pub(crate) struct Watch {
    pub pc: u32,
    pub member: Member,
    /// The values that a die can have.
    pub values: Vec<Interval>,
    /// The totals, if the two readings agree when no total can meet the test.
    pub totals: Option<Interval>,
    pub warning: Warning,
}

/// Whether a count was probably meant as a comparison of the total: `Some(true)` if every one of a die's `values`
/// meets it, and `Some(false)` if none does but one of the `totals` might.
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

impl super::Code {
    /// Adds the warnings that the count at `pc` earns with these slots, if they are new.
    pub fn warn_of_misleading_counts(
        &self,
        pc: usize,
        slots: &impl Slots,
        warnings: &mut Vec<Warning>,
    ) {
        let first = self
            .watches
            .partition_point(|watch| (watch.pc as usize) < pc);
        for watch in self.watches[first..]
            .iter()
            .take_while(|watch| watch.pc as usize == pc)
        {
            if warnings.len() < MOST_WARNINGS
                && misleading_count(watch.member, &watch.values, watch.totals, slots).is_some()
            {
                let warning = self.locate_warning(watch.warning.clone());
                warnings.extend((!warnings.contains(&warning)).then_some(warning));
            }
        }
    }
}
