//! Fused code: what `run` executes in place of the plain code, with the same draws, values and
//! errors.
//!
//! Every fused form may give up before it has changed anything, and the plain code then runs from
//! the same state. So a fused form handles only the common case, and has no error of its own.

use super::op::Op;

use crate::dice::{Interval, Member, Rank};
use crate::rng::Batching;

/// Rerolls and explosions that one kernel draws before it gives up.
pub(crate) const MOST_EXTRA: u32 = 96;
/// Dice that a kernel can store.
pub(crate) const MOST_STORED: usize = 64;
/// The size of a face, or of a parameter, up to which no fused sum can overflow.
pub(crate) const SMALL: i64 = 1 << 24;
/// Computed dice that a [`Straight`] program rolls before it gives up.
pub(crate) const MOST_COMPUTED: u32 = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct Fused {
    /// If the program is one die and a constant, those. It is the commonest roll, and each test
    /// before it shows.
    pub lone: Option<(Plain, i64)>,
    pub straight: Option<Straight>,
    /// An instruction for each plain one, and mostly the same. Empty beside `straight`.
    pub ops: Vec<Op>,
    pub kernels: Vec<Kernel>,
}

impl From<Straight> for Fused {
    fn from(sum: Straight) -> Self {
        let is_bare = sum.compare.is_none() && sum.params.is_empty();
        let lone = match &sum.pools {
            Pools::Die(die) => is_bare.then(|| (die.clone(), sum.constant)),
            Pools::One(_) | Pools::Several(_) | Pools::Any(_) => None,
        };
        Self {
            lone,
            straight: Some(sum),
            ..Self::default()
        }
    }
}

/// A whole program that is a sum of multiples of pools and parameters, and so needs no stack.
#[derive(Clone, Debug)]
pub(crate) struct Straight {
    pub constant: i64,
    pub pools: Pools,
    /// The factor of each parameter.
    pub params: Vec<i64>,
    /// If the result is a comparison, whether it holds for a sum below 0, at 0 and above.
    pub compare: Option<[bool; 3]>,
}

/// The pools of a [`Straight`] program. What the first faces of a [`Plain`] one add is in the
/// program's constant.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Pools {
    /// One die, which is less work than a call.
    Die(Plain),
    One(Plain),
    Several(Vec<Plain>),
    /// Each with its factor. Any may give up, and their slots are parameters.
    Any(Vec<(Kernel, i64)>),
}

/// A pool of whole numbers, from its first die to its value, that touches no scratch.
///
/// Tests are on the index of a face, which counts from 0.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub batching: Batching,
    pub first: i64,
    pub count: Count,
    pub method: KernelMethod,
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Fixed(u32),
    Slot(u32),
}

/// What the plain code would have charged, and how much of it the kernel stands for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub pool: u32,
    pub instructions: u8,
    pub rolling: u8,
    pub rank: u8,
    pub reducer: u8,
}

/// The indices `start..start + len`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Window {
    start: u64,
    len: u64,
}

impl Window {
    /// The indices of the values in `interval`, on a die whose first face is `first`.
    #[inline]
    pub fn new((low, high): Interval, first: i64) -> Self {
        let [low, high] = [low, high].map(|end| end.clamp(-SMALL << 16, SMALL << 16) - first);
        Self {
            start: low as u64,
            len: (high - low + 1).max(0) as u64,
        }
    }

    #[inline(always)]
    pub fn holds(self, index: u64) -> bool {
        index.wrapping_sub(self.start) < self.len
    }

    /// The least window that holds both.
    pub fn hull(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let end_of = |window: Self| window.start as i64 + window.len as i64;
        let start = (self.start as i64).min(other.start as i64);
        let end = end_of(self).max(end_of(other));
        Self {
            start: start as u64,
            len: (end - start) as u64,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

#[derive(Clone, Debug)]
pub(crate) enum KernelMethod {
    /// The window is that of a count.
    Fold(QuickFold, Window),
    /// A count against a slot.
    CountComputed(Box<Member>),
    /// The sum of dice that explode without limit.
    Exploding(Window),
    Stored(Box<Stored>),
}

/// One rolling step, one keep and a sum or a count, each optional, on dice held in a small array.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    pub reroll: Window,
    pub once: Window,
    pub explode: Window,
    /// Holds all three.
    pub unfinished: Window,
    pub compound: bool,
    pub penetrate: bool,
    pub allowance: u64,
    pub rank: Option<(Rank, i64)>,
    /// Success, double and failure.
    pub scoring: Option<[Window; 3]>,
}

/// A reduction that needs two running numbers at most, and no dice stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QuickFold {
    Sum,
    Count,
    Highest,
    Lowest,
    DropHighest,
    DropLowest,
}

/// The sum so far, and the highest or lowest index.
type Running = (u64, u64);

impl QuickFold {
    pub const ALL: [Self; 6] = [
        Self::Sum,
        Self::Count,
        Self::Highest,
        Self::Lowest,
        Self::DropHighest,
        Self::DropLowest,
    ];

    /// The start, and how each index changes it.
    #[inline(always)]
    pub fn rule(self, window: Window) -> (Running, impl Fn(Running, u64) -> Running) {
        let is_low = matches!(self, Self::Lowest | Self::DropLowest);
        let add = move |(sum, end): Running, index: u64| {
            let score = match self == Self::Count {
                true => window.holds(index).into(),
                false => index,
            };
            let end = if is_low {
                end.min(index)
            } else {
                end.max(index)
            };
            (sum + score, end)
        };
        ((0, if is_low { u64::MAX } else { 0 }), add)
    }

    /// The result, less what the first face adds, after at least one die.
    #[inline(always)]
    pub fn finish(self, (sum, end): (u64, u64)) -> u64 {
        match self {
            Self::Sum | Self::Count => sum,
            Self::Highest | Self::Lowest => end,
            Self::DropHighest | Self::DropLowest => sum - end,
        }
    }

    #[inline(always)]
    pub fn kept(self, dice: u32) -> u32 {
        match self {
            Self::Sum | Self::Count => dice,
            Self::Highest | Self::Lowest => dice.min(1),
            Self::DropHighest | Self::DropLowest => dice.saturating_sub(1),
        }
    }

    /// How many faces are summed in the result.
    #[inline(always)]
    pub fn faces(self, dice: u32) -> u32 {
        if self == Self::Count {
            0
        } else {
            self.kept(dice)
        }
    }
}

/// A [`QuickFold`] of a known number of dice, at least one.
#[derive(Clone, Debug)]
pub(crate) struct Plain {
    pub batching: Batching,
    pub window: Window,
    pub factor: i64,
    pub dice: u32,
    /// The fold times [`SIZES`](Self::SIZES), plus the number of dice if they are fewer than that
    /// and share a word.
    pub form: u8,
}

impl Plain {
    pub const SIZES: u8 = 16;

    #[inline]
    pub fn new(
        batching: Batching,
        (fold, window): (QuickFold, Window),
        dice: u32,
        factor: i64,
    ) -> Self {
        let size = if dice < Self::SIZES.into() && dice <= batching.size {
            dice as u8
        } else {
            0
        };
        Self {
            batching,
            window,
            factor,
            dice,
            form: fold as u8 * Self::SIZES + size,
        }
    }

    /// A kernel's pool, if it is plain, and what its first faces add.
    pub fn of(kernel: &Kernel, factor: i64) -> Option<(Self, i64)> {
        let (&KernelMethod::Fold(fold, window), Count::Fixed(dice @ 1..)) =
            (&kernel.method, kernel.count)
        else {
            return None;
        };
        let pool = Self::new(kernel.batching.for_pool(dice), (fold, window), dice, factor);
        Some((pool, factor * kernel.first * i64::from(fold.faces(dice))))
    }
}
