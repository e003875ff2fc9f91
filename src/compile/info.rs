//! What the compiler knows of a term once its code is emitted.

use crate::arith::Binary;
use crate::program::Range;

#[derive(Clone, Copy, Debug)]
pub(super) struct Info {
    pub kind: Type,
    /// The bounds on its value where that is a number.
    pub range: Range,
    /// Whether it is a comparison of totals, and so has a success.
    pub is_check: bool,
    pub reach: Reach,
    /// The dice that it keeps, if they can be reached.
    pub dice: Dice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Number,
    Text,
    Either,
    /// Several text dice, which can only be counted or named.
    Faces,
    /// A name for several text dice, which can be a result too.
    NamedFaces,
}

/// How a pool function or a one-item group can get at the dice inside a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    NoDice,
    /// A sum of pools.
    Pools {
        several: bool,
        /// Whether there are other terms too.
        others: bool,
        /// Whether each pool's value is the sum of its dice.
        summed: bool,
    },
    /// Other arithmetic on one pool.
    Formula,
    /// Dice that cannot be reached.
    Hidden,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Dice {
    pub values: Range,
    pub count: Range,
    /// What the other terms beside the dice add up to.
    pub rest: Range,
    /// How many of the first dice are left, if written numbers alone decide it.
    pub written: Option<usize>,
    pub text: bool,
}

impl Dice {
    pub const NONE: Self = Self {
        values: Range::ZERO,
        count: Range::ZERO,
        rest: Range::ZERO,
        written: None,
        text: false,
    };

    /// The bounds on one die once the other terms are added to each.
    pub fn spread(&self) -> Range {
        self.values.binary(Binary::Add, self.rest)
    }

    pub fn is_single(&self) -> bool {
        self.count.high == 1
    }
}

impl Info {
    pub fn number(range: Range) -> Self {
        Self {
            kind: Type::Number,
            range,
            is_check: false,
            reach: Reach::NoDice,
            dice: Dice::NONE,
        }
    }

    pub fn text() -> Self {
        Self {
            kind: Type::Text,
            ..Self::number(Range::ZERO)
        }
    }

    /// One or the other, as the branches of an `if` are.
    pub fn either(self, other: Self) -> Self {
        let range = match (self.kind, other.kind) {
            (Type::Text, _) => other.range,
            (_, Type::Text) => self.range,
            _ => self.range.hull(other.range),
        };
        Self {
            kind: if self.kind == other.kind {
                self.kind
            } else {
                Type::Either
            },
            ..Self::number(range)
        }
    }
}
