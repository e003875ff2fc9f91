//! A few runs on the vm before many: for warnings that depend on the numbers, and to learn what a run costs.

use super::sample::Job;
use crate::dice::Slots;
use crate::error::{Error, Warning};
use crate::lanes::{Counts, LANES, Lanes};
use crate::limits::Limit;
use crate::program::Code;
use crate::rng::{Generator, block_seeds};
use crate::vm::{Machine, Observer, Scratch, Source, Unobserved};

const RUNS: u64 = 32;

pub(super) struct Pilot {
    pub warnings: Vec<Warning>,
}

struct Watcher<'a> {
    code: &'a Code,
    warnings: Vec<Warning>,
}

impl Observer for Watcher<'_> {
    fn counting(&mut self, pc: usize, slots: &impl Slots) {
        self.code
            .warn_of_misleading_counts(pc, slots, &mut self.warnings);
    }
}

/// About how many nanoseconds the machine's last run took.
pub(super) fn cost<O>(code: &Code, machine: &Machine<'_, O>) -> u64 {
    4 * code.ops.len() as u64 + 5 * machine.drawn + 3 * machine.work + 20
}

impl Pilot {
    /// Refuses a program whose first runs all pass the limit on draws or work.
    pub fn fly(code: &Code, params: &[i64], seed: u64) -> Result<Self, Error> {
        code.check_params(params)?;
        let (mut generator, mut scratch) = (
            Generator::new(block_seeds(seed, u64::MAX)()),
            Scratch::growing(),
        );
        let mut machine = Machine::new(
            code,
            Source::Generator(&mut generator),
            &mut scratch,
            Unobserved,
        );
        let (mut runs, mut spent) = (0, 0);
        while let Err(error) = machine.run(params)
            && matches!(error.limit(), Some(Limit::Draws | Limit::Work))
        {
            (runs, spent) = (runs + 1, spent + cost(code, &machine));
            // Runs that pass a small limit are cheap, and then only many in a row are a reason to give up.
            if runs >= 3 && spent > 4 * RUNS * code.limits.get(Limit::Draws).max(10_000) {
                return Err(error);
            }
        }
        Ok(Self {
            warnings: Self::warnings_alone(code, params),
        })
    }

    /// The warnings that a few runs earn. The seed is fixed, so that a formula always gets the same.
    pub fn warnings_alone(code: &Code, params: &[i64]) -> Vec<Warning> {
        let (mut generator, mut scratch) = (Generator::new(0), Scratch::growing());
        let mut machine = Machine::new(
            code,
            Source::Generator(&mut generator),
            &mut scratch,
            Watcher {
                code,
                warnings: Vec::new(),
            },
        );
        let mut spent = 0;
        for _ in (0..4 * RUNS).filter(|_| !code.watches.is_empty()) {
            let _ = machine.try_run(params);
            spent += cost(code, &machine);
            if spent > 1_000_000 {
                break;
            }
        }
        machine.observer.warnings
    }
}

/// How many rolls about `nanoseconds` of work buys. Work is counted, not timed, so that a seed decides the result.
pub(super) fn affordable_rolls(job: &Job<'_>, nanoseconds: u64) -> u64 {
    const MOST: u64 = 100_000_000;
    /// What one pass over a 16-bit column takes.
    const PASS: u64 = 64;
    let (mut generator, mut scratch) = (Generator::new(job.seed), Scratch::growing());
    let mut machine = Machine::new(
        job.code,
        Source::Generator(&mut generator),
        &mut scratch,
        Unobserved,
    );
    let (mut runs, mut spent) = (0, 0);
    while runs < RUNS && spent <= nanoseconds / 16 {
        let _ = machine.try_run(job.params);
        (runs, spent) = (runs + 1, spent + job.cost(&machine));
    }
    let mut rolls = nanoseconds * runs / spent;
    if rolls >= LANES as u64 {
        let (mut lanes, mut counts) = (
            Lanes::new(job.code, job.params, job.level),
            Counts::new(job.code, job.tallies(), MOST),
        );
        lanes.seed(block_seeds(job.seed, 0));
        if lanes.count(LANES, &mut counts).is_ok() {
            rolls =
                nanoseconds * LANES as u64 / (PASS * (lanes.passes() + job.code.ops.len() as u64));
        }
    }
    // One figure is all that the estimate deserves.
    let rolls = rolls.clamp(1, MOST);
    rolls - rolls % 10_u64.pow(rolls.ilog10())
}
