//! Keeping and dropping by rank.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rank {
    KeepHighest,
    KeepLowest,
    KeepMiddle,
    DropHighest,
    DropLowest,
    /// Keeps the n-th highest alone.
    Nth,
}

impl Rank {
    /// The ranks that stay when there are `dice` dice. Rank 0 is the lowest.
    #[inline]
    pub fn window(self, n: i64, dice: usize) -> Range<usize> {
        let wanted = usize::try_from(n).unwrap_or(usize::MAX);
        let n = wanted.min(dice);
        let rest = dice - n;
        match self {
            Self::KeepHighest => rest..dice,
            Self::KeepLowest => 0..n,
            Self::KeepMiddle => rest.div_ceil(2)..dice - rest / 2,
            Self::DropHighest => 0..rest,
            Self::DropLowest => n..dice,
            Self::Nth if (1..=dice).contains(&wanted) => rest..rest + 1,
            Self::Nth => 0..0,
        }
    }

    pub fn is_drop(self) -> bool {
        matches!(self, Self::DropHighest | Self::DropLowest)
    }
}
