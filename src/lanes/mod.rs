//! The vector engine: plain code for two thousand rolls at once, with one dispatch for each instruction and batch.
//!
//! It starts on 16-bit lanes. A batch that outgrows them is replayed with the same faces on wider ones, since rolling
//! it afresh would thin the tail. It declines what has no vector form (`diceCount`, dice that are fractions, pools of
//! thousands that must be sorted) and any program whose runs come near a limit; the vm then runs those.

#![deny(clippy::wildcard_enum_match_arm)]
#![deny(clippy::match_wildcard_for_single_variants)]

mod batch;
mod column;
mod deal;
mod fused;
mod histogram;
mod ledger;
mod reduce;
#[cfg(any(test, feature = "arbitrary"))]
mod replay;
mod roll;
mod rows;
mod sort;
mod values;

use std::sync::atomic::AtomicBool;

use batch::{Batch, Ran, Stop};
pub(crate) use column::LANES;
use column::{Lane, Shelf};
use deal::{Dealer, Streams};
pub(crate) use fearless_simd::Level;
use histogram::Histogram;
#[cfg(any(test, feature = "arbitrary"))]
pub use replay::replay_lanes;

use crate::arith::Scalar;
use crate::error::Fault;
use crate::program::Code;
use crate::stats::Tally;

/// The program needs the vm, or a long batch was cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Declined;

/// The first fault of a batch, and its instruction.
pub(crate) type Failure = Option<(Fault, usize)>;

/// What becomes of a batch's results.
trait Sink {
    fn take<T: Lane>(&mut self, batch: &Batch<'_, T>);
}

/// One thread's engine.
pub(crate) struct Lanes<'a> {
    code: &'a Code,
    params: &'a [i64],
    shelves: (Shelf<i16>, Shelf<i32>, Shelf<i64>),
    dealer: Dealer,
    streams: Streams,
    /// How many batches in a row have outgrown 16 and 32 bits. After a few, the narrower lanes are not tried.
    outgrown: [u8; 2],
    cancel: Option<&'a AtomicBool>,
}

impl<'a> Lanes<'a> {
    pub fn new(
        code: &'a Code,
        params: &'a [i64],
        level: Level,
        cancel: Option<&'a AtomicBool>,
    ) -> Self {
        let shelves = (Shelf::new(level), Shelf::new(level), Shelf::new(level));
        Self {
            code,
            params,
            shelves,
            dealer: Dealer::new(),
            streams: Streams::new(|| 1),
            outgrown: [0; 2],
            cancel,
        }
    }

    /// Starts a block of a simulation.
    pub fn seed(&mut self, seeds: impl FnMut() -> u64) {
        self.streams = Streams::new(seeds);
    }

    /// About how many nanoseconds its batches have taken.
    pub fn spent(&self) -> u64 {
        /// What one pass over a 16-bit column takes.
        const PASS: u64 = 64;
        let (narrow, middle, wide) = &self.shelves;
        PASS * (narrow.passes.get() + 2 * middle.passes.get() + 4 * wide.passes.get())
    }

    /// Makes `rolls` rolls, at most [`LANES`], and counts their results.
    pub fn count(&mut self, rolls: usize, counts: &mut Counts) -> Result<Failure, Declined> {
        self.run(rolls, counts)
    }

    /// Makes a roll for each place of `out`, at most [`LANES`], and writes its last result there.
    pub fn fill(&mut self, out: &mut [i64]) -> Result<Failure, Declined> {
        let mut sink = Filling { out, failure: None };
        Ok(self.run(sink.out.len(), &mut sink)?.or(sink.failure))
    }

    fn run(&mut self, rolls: usize, sink: &mut impl Sink) -> Result<Failure, Declined> {
        const PATIENCE: u8 = 4;
        let Self {
            code,
            params,
            shelves,
            dealer,
            streams,
            outgrown,
            cancel,
        } = self;
        let start = streams.clone();
        let mut ran = Err(Stop::Widen);
        for width in 0..3 {
            if ran == Err(Stop::Widen)
                && outgrown
                    .get(width)
                    .is_none_or(|&batches| batches < PATIENCE)
            {
                ran = match width {
                    0 => attempt(
                        Batch::new(code, &shelves.0, streams, dealer, *cancel),
                        params,
                        rolls,
                        sink,
                    ),
                    1 => attempt(
                        Batch::new(code, &shelves.1, streams, dealer, *cancel),
                        params,
                        rolls,
                        sink,
                    ),
                    _ => attempt(
                        Batch::new(code, &shelves.2, streams, dealer, *cancel),
                        params,
                        rolls,
                        sink,
                    ),
                };
                if ran == Err(Stop::Widen) {
                    streams.clone_from(&start);
                }
                if let Some(batches) = outgrown.get_mut(width) {
                    *batches = if ran == Err(Stop::Widen) {
                        *batches + 1
                    } else {
                        0
                    };
                }
            }
        }
        ran.map_err(|_| Declined)
    }
}

fn attempt<T: Lane>(
    mut batch: Batch<'_, T>,
    params: &[i64],
    rolls: usize,
    sink: &mut impl Sink,
) -> Ran<Failure> {
    batch.run(params, rolls)?;
    sink.take(&batch);
    Ok(batch.fault)
}

/// A histogram for each of some slots.
pub(crate) struct Counts(Vec<(usize, Histogram)>);

impl Counts {
    /// `rolls` is about how many will be counted.
    pub fn new(code: &Code, tallies: Vec<(usize, Tally)>, rolls: u64) -> Self {
        let is_short = rolls < LANES as u64 || tallies.len() > 64;
        let texts = |statement: usize| {
            if code.ir.statements[statement].may_be_text {
                code.texts.len()
            } else {
                0
            }
        };
        Self(
            tallies
                .into_iter()
                .map(|(statement, tally)| {
                    (
                        code.slot_of(statement),
                        Histogram::new(tally, texts(statement), is_short),
                    )
                })
                .collect(),
        )
    }

    /// How many values the tallies hold.
    pub fn held(&self) -> usize {
        self.0
            .iter()
            .map(|(_, histogram)| histogram.tally.held())
            .sum()
    }

    pub fn into_tallies(self) -> Vec<Tally> {
        self.0
            .into_iter()
            .map(|(_, histogram)| histogram.into_tally())
            .collect()
    }
}

impl Sink for Counts {
    fn take<T: Lane>(&mut self, batch: &Batch<'_, T>) {
        for (slot, histogram) in &mut self.0 {
            histogram.add(batch, &batch.stack[*slot]);
        }
    }
}

struct Filling<'a> {
    out: &'a mut [i64],
    failure: Failure,
}

impl Sink for Filling<'_> {
    fn take<T: Lane>(&mut self, batch: &Batch<'_, T>) {
        let values = &batch.stack[batch.stack.len() - 1].values;
        if let values::Values::Whole(whole) = values {
            let pairs = self.out.iter_mut().zip(whole.column.iter());
            return fearless_simd::dispatch!(batch.shelf.level, _ => pairs.for_each(|(out, lane)| *out = lane.wide()));
        }
        for (lane, out) in self.out.iter_mut().enumerate() {
            match Scalar::as_whole(values.at(lane)) {
                Some(whole) => *out = whole,
                None => self.failure = Some((Fault::NotWhole, batch.code.ops.len() - 1)),
            }
        }
    }
}
