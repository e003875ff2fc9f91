//! The classes of errors.

use std::fmt;

/// The class of an [`Error`](crate::Error).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text cannot be read.
    Syntax,
    /// The text reads but cannot mean anything: `1d0`, an unknown name, `sqrt(-1)`.
    Invalid,
    /// A division by zero, or zero to a negative power.
    DivisionByZero,
    /// A number, numerator or denominator left 64 bits.
    Overflow,
    /// A [`Limit`](crate::Limit) was passed.
    Limit,
    /// Supplied faces ran out, were left over or are not on the die.
    Dice,
}

impl ErrorKind {
    /// The kind as JSON output spells it, such as `division_by_zero`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Invalid => "invalid",
            Self::DivisionByZero => "division_by_zero",
            Self::Overflow => "overflow",
            Self::Limit => "limit",
            Self::Dice => "dice",
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
