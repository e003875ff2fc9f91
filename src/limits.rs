//! How much a formula may ask for. Every bound on time and memory in the crate is one of these.

use std::fmt;

/// One of the bounds that keep a formula from taking too much time or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes of program text.
    Text,
    /// Bytes of text in one bag.
    Bag,
    /// Levels of nesting.
    Depth,
    /// Instructions, once definitions are expanded.
    Instructions,
    /// Dice in one pool, at any moment.
    Dice,
    /// Sides of a die.
    Sides,
    /// Listed faces of a die.
    Faces,
    /// Faces drawn in one run.
    Draws,
    /// Bytes of scratch for the dice and names that one run holds at once.
    Scratch,
    /// Units of work in one run.
    Work,
    /// Different outcomes of one result in a [`Report`](crate::Report).
    Outcomes,
    /// Units of work that the exact engine may spend. They bound its memory too.
    Exact,
}

struct LimitRow {
    name: &'static str,
    unit: &'static str,
    default: u64,
    /// What the engines' own integers can index.
    ceiling: u64,
}

impl Limit {
    /// Every limit.
    pub const ALL: &'static [Self] = &[
        Self::Text,
        Self::Bag,
        Self::Depth,
        Self::Instructions,
        Self::Dice,
        Self::Sides,
        Self::Faces,
        Self::Draws,
        Self::Scratch,
        Self::Work,
        Self::Outcomes,
        Self::Exact,
    ];

    const fn row(self) -> LimitRow {
        let (name, unit, default, ceiling) = match self {
            Self::Text => ("text", "bytes of program", 64 << 10, 1 << 28),
            Self::Bag => ("bag", "bytes of bag", 1 << 20, 1 << 28),
            Self::Depth => ("depth", "levels of nesting", 64, 1 << 16),
            Self::Instructions => ("instructions", "instructions", 1_000_000, 1 << 28),
            Self::Dice => ("dice", "dice in a pool", 100_000, 1 << 30),
            Self::Sides => ("sides", "sides on a die", u32::MAX as u64, i64::MAX as u64),
            Self::Faces => ("faces", "listed faces on a die", 100_000, i64::MAX as u64),
            Self::Draws => ("draws", "faces drawn in a run", 1_000_000, 1 << 60),
            Self::Scratch => ("scratch", "bytes of scratch in a run", 8 << 20, 1 << 36),
            Self::Work => ("work", "units of work in a run", 100_000_000, 1 << 60),
            Self::Outcomes => ("outcomes", "different outcomes", 1_000_000, 1 << 32),
            Self::Exact => (
                "exact",
                "units of work for exact odds",
                4_000_000_000,
                1 << 60,
            ),
        };
        LimitRow {
            name,
            unit,
            default,
            ceiling,
        }
    }

    /// The limit's name in messages and in the command's `--limit NAME=N`.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    pub(crate) const fn unit(self) -> &'static str {
        self.row().unit
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A value for every [`Limit`].
///
/// ```
/// use dicevm::{Compiler, ErrorKind, Limit, Limits};
///
/// let compiler = Compiler::new().limits(Limits::new().with(Limit::Dice, 10));
/// assert!(compiler.compile("10d6").is_ok());
/// assert_eq!(compiler.compile("11d6").unwrap_err().kind(), ErrorKind::Limit);
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Limits {
    const DEFAULT: Self = {
        let mut values = [0; Limit::ALL.len()];
        let mut index = 0;
        while index < values.len() {
            values[index] = Limit::ALL[index].row().default;
            index += 1;
        }
        Self(values)
    };

    /// The default limits.
    pub const fn new() -> Self {
        Self::DEFAULT
    }

    /// Sets one limit. A value beyond what the engines can index is lowered to that;
    /// [`get`](Self::get) tells.
    #[must_use]
    pub const fn with(mut self, limit: Limit, value: u64) -> Self {
        let ceiling = limit.row().ceiling;
        self.0[limit as usize] = if value < ceiling { value } else { ceiling };
        self
    }

    /// The value of one limit.
    #[inline]
    pub const fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// Refuses an `amount` that is past `limit`.
    #[inline]
    pub(crate) fn allow(&self, limit: Limit, amount: u64) -> Result<(), Limit> {
        if amount > self.get(limit) {
            Err(limit)
        } else {
            Ok(())
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(
                Limit::ALL
                    .iter()
                    .map(|&limit| (limit.name(), self.get(limit))),
            )
            .finish()
    }
}
