//! What the ir knows of an instruction's surroundings, for an engine that can then do several
//! instructions at once. An engine that ignores these is slower, and no less right.

use std::ops::Range;

use crate::arith::Unary;

#[derive(Clone, Debug)]
pub(crate) enum Shortcut {
    /// At the `Roll` or `Repeat` that begins a pool: the places of its steps in their table, and
    /// that of its reducer if only the value is wanted.
    Pool {
        steps: Range<u32>,
        reducer: Option<u32>,
    },
    /// At a `Load` of dice that go straight to this reducer.
    Reduced(u32),
    /// At a division whose quotient is rounded at once.
    Rounded(Unary),
}
