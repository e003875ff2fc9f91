//! The dialects, and the switches that are all they consist of.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Span};

/// Whose reading to take where dice rollers disagree. `spec/dialects.md` lists the differences.
///
/// ```
/// use dicevm::{Compiler, Dialect, Script, Vm};
///
/// let program = Compiler::new().dialect(Dialect::Roll20).compile("3d6>4")?; // counts 4 and up
/// assert_eq!(program.run(&mut Vm::with_faces(Script::new([4, 5, 1])))?.as_i64(), Some(2));
/// assert_eq!("roll20".parse(), Ok(Dialect::Roll20));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Our own.
    #[default]
    Default,
    /// The Roll20 virtual tabletop.
    Roll20,
    /// The Sidekick bot for Discord.
    Sidekick,
    /// The gurgle crate.
    Gurgle,
    /// The ADR chat roller.
    Adr,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &'static [Self] = &[
        Self::Default,
        Self::Roll20,
        Self::Sidekick,
        Self::Gurgle,
        Self::Adr,
    ];

    /// The name that `--dialect` and [`FromStr`] take.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Roll20 => "roll20",
            Self::Sidekick => "sidekick",
            Self::Gurgle => "gurgle",
            Self::Adr => "adr",
        }
    }

    /// Doubtful counts and drops are warnings, not errors.
    pub(crate) fn is_tolerant(self) -> bool {
        matches!(self, Self::Roll20 | Self::Sidekick)
    }

    /// A comparison that touches a pool counts its dice.
    pub(crate) fn counts_by_touch(self) -> bool {
        !matches!(self, Self::Gurgle | Self::Adr)
    }

    /// A comparison counts the dice of a pool even after a space.
    pub(crate) fn counts_after_space(self) -> bool {
        self == Self::Sidekick
    }

    /// Computed counts and sides are rounded, and may be 0.
    pub(crate) fn rounds_dice(self) -> bool {
        self == Self::Roll20
    }

    /// Words after a formula are a comment.
    pub(crate) fn has_trailing_words(self) -> bool {
        self == Self::Roll20
    }

    /// Whether cutting the spaces out of `text` would make one number, word or sign of two.
    pub(crate) fn would_join_tokens(self, text: &str) -> bool {
        let is_numeral = |character: char| character.is_numeric() || character == '.';
        let is_sign = |character: char| matches!(character, '*' | '/');
        let would_join = |(left, right): (&str, &str)| {
            let both = |is: fn(char) -> bool| left.ends_with(is) && right.starts_with(is);
            // No number of its own starts with 0, so `1 0d6` can only be `10d6`.
            both(is_numeral) && !right.starts_with('0')
                || both(char::is_alphabetic)
                || both(is_sign)
        };
        let pieces = text.split_whitespace();
        self == Self::Adr && pieces.clone().zip(pieces.skip(1)).any(would_join)
    }

    /// A comparison keeps the total as its value, with its success beside it.
    pub(crate) fn checks_totals(self) -> bool {
        self == Self::Gurgle
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL
            .iter()
            .copied()
            .find(|dialect| dialect.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names: Vec<&str> = Self::ALL.iter().map(|dialect| dialect.name()).collect();
                Error::invalid(
                    Span::new(0, name.len()),
                    "unknown dialect",
                    format!("choose from {}", names.join(", ")),
                )
            })
    }
}
