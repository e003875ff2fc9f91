//! How odds were found.

/// How the odds in a [`Report`](crate::Report) were found.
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
