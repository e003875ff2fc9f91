//! Sampling on all cores.
//!
//! A simulation is cut into blocks of a fixed size, each seeded from the seed and its index, so its result does not
//! depend on the threads. If the lane engine declines any block, the vm makes the whole simulation: to roll that
//! block alone afresh would favour the rolls that the lane engine can make.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Fault};
use crate::lanes::{Counts, Declined, LANES, Lanes, Level};
use crate::limits::Limit;
use crate::program::Code;
use crate::rng::{Generator, block_seeds};
use crate::stats::{Engine, Method, Odds, Tally};
use crate::vm::{Machine, Scratch, Source, Unobserved};

const LANE_BLOCK: usize = 32 * LANES;
const VM_BLOCK: usize = 256;

pub(super) struct Job<'a> {
    pub code: &'a Code,
    pub params: &'a [i64],
    /// The statements to count.
    pub targets: Vec<usize>,
    pub rolls: u64,
    pub seed: u64,
    pub threads: usize,
    pub cancel: Option<&'a AtomicBool>,
    pub level: Level,
    /// About how many nanoseconds of work the vm may do before it stops short, if the caller named no number of rolls.
    pub patience: Option<u64>,
}

/// What one thread did.
#[derive(Default)]
struct Share {
    tallies: Vec<Tally>,
    /// The first error, and its block.
    error: Option<(u64, Error)>,
}

/// What the threads have in common.
#[derive(Default)]
struct Shared {
    next_block: AtomicU64,
    done: AtomicU64,
    stop: AtomicBool,
}

type Progress<'p> = &'p mut dyn FnMut(u64);

impl Job<'_> {
    pub fn tallies(&self) -> Vec<(usize, Tally)> {
        // Many results share the memory of a few.
        let most = self.code.limits.get(Limit::Outcomes);
        let each = most.min(4 * most / self.targets.len() as u64) as usize;
        self.targets
            .iter()
            .map(|&target| (target, Tally::new(each, self.code.texts.len())))
            .collect()
    }

    /// About how many nanoseconds the machine's last run took, and counting its results.
    pub fn cost<O>(&self, machine: &Machine<'_, O>) -> u64 {
        super::pilot::cost(self.code, machine) + 20 * self.targets.len() as u64
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|cancel| cancel.load(Relaxed))
    }

    /// Runs `work` on this thread, which reports progress, and on as many more as the blocks and the system allow.
    fn on_threads<T: Send>(
        &self,
        block: usize,
        progress: Progress<'_>,
        work: impl Fn(Progress<'_>) -> T + Sync,
    ) -> Vec<T> {
        let blocks = usize::try_from(self.rolls.div_ceil(block as u64)).unwrap_or(usize::MAX);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if blocks <= 1 || self.threads == 1 {
            1
        } else {
            blocks.min(if self.threads == 0 {
                cores()
            } else {
                self.threads.min(4 * cores())
            })
        };
        std::thread::scope(|scope| {
            let spawn = |_| {
                std::thread::Builder::new()
                    .spawn_scoped(scope, || work(&mut |_| {}))
                    .ok()
            };
            let others: Vec<_> = (1..threads).map_while(spawn).collect();
            let own = work(progress);
            others
                .into_iter()
                .map(|other| {
                    other
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .chain([own])
                .collect()
        })
    }

    /// The index and size of a block that no thread has taken.
    fn next_block(&self, shared: &Shared, size: usize) -> Option<(u64, usize)> {
        let index = shared.next_block.fetch_add(1, Relaxed);
        let left = self
            .rolls
            .checked_sub(index.checked_mul(size as u64)?)
            .filter(|&left| left > 0 && !shared.stop.load(Relaxed))?;
        Some((index, left.min(size as u64) as usize))
    }

    pub fn count(&self, progress: Progress<'_>) -> (Method, Vec<Odds>) {
        let mut shared = Shared::default();
        let on_lanes: Result<Vec<Share>, Declined> = self
            .on_threads(LANE_BLOCK, progress, |progress| {
                self.count_on_lanes(&shared, progress)
            })
            .into_iter()
            .collect();
        let engine = if on_lanes.is_ok() {
            Engine::Lanes
        } else {
            Engine::Vm
        };
        let mut shares = on_lanes.unwrap_or_else(|Declined| {
            shared = Shared::default();
            match self.patience {
                // On one thread, so that where it stops depends on the seed alone.
                Some(_) => vec![self.count_on_vm(&shared, progress)],
                None => self.on_threads(VM_BLOCK, progress, |progress| {
                    self.count_on_vm(&shared, progress)
                }),
            }
        });
        let error = shares
            .iter_mut()
            .filter_map(|share| share.error.take())
            .min_by_key(|(block, _)| *block)
            .map(|(_, error)| error);
        let mut tallies = shares.pop().unwrap_or_default().tallies;
        shares.into_iter().for_each(|share| {
            tallies
                .iter_mut()
                .zip(share.tallies)
                .for_each(|(tally, other)| tally.merge(other))
        });
        let rolls = shared.done.into_inner();
        let odds = tallies
            .into_iter()
            .zip(&self.targets)
            .map(|(tally, &target)| {
                let mut odds = Odds {
                    error: error.clone(),
                    ..tally.into_odds(rolls)
                };
                if !self.code.dialect.checks_totals() && self.code.statements[target].is_check {
                    odds.success = odds
                        .outcomes
                        .iter()
                        .filter(|(value, _)| value.is_true())
                        .fold(0.0, |sum, (_, chance)| sum + chance);
                }
                odds
            });
        (
            Method::Sampled {
                rolls,
                seed: self.seed,
                engine,
            },
            odds.collect(),
        )
    }

    fn count_on_lanes(&self, shared: &Shared, progress: Progress<'_>) -> Result<Share, Declined> {
        let (mut lanes, mut counts) = (
            Lanes::new(self.code, self.params, self.level),
            Counts::new(self.code, self.tallies(), self.rolls),
        );
        let mut error = None;
        while let Some((block, size)) = self.next_block(shared, LANE_BLOCK) {
            lanes.seed(block_seeds(self.seed, block));
            let mut done = 0;
            while done < size && !shared.stop.load(Relaxed) {
                let rolls = LANES.min(size - done);
                let failure = lanes
                    .count(rolls, &mut counts)
                    .inspect_err(|Declined| shared.stop.store(true, Relaxed))?;
                error = error
                    .or_else(|| failure.map(|(fault, pc)| (block, self.code.error(fault, pc))));
                done += rolls;
                if self.is_cancelled() {
                    shared.stop.store(true, Relaxed);
                }
            }
            progress(shared.done.fetch_add(done as u64, Relaxed) + done as u64);
        }
        Ok(Share {
            tallies: counts.into_tallies(),
            error,
        })
    }

    fn count_on_vm(&self, shared: &Shared, progress: Progress<'_>) -> Share {
        let mut share = Share {
            tallies: self.tallies().into_iter().map(|(_, tally)| tally).collect(),
            error: None,
        };
        let (mut scratch, mut spent) = (Scratch::growing(), 0_u64);
        while let Some((block, size)) = self.next_block(shared, VM_BLOCK) {
            let (mut generator, mut done) = (Generator::new(block_seeds(self.seed, block)()), 0);
            while done < size as u64 && !shared.stop.load(Relaxed) {
                let mut machine = Machine::new(
                    self.code,
                    Source::Generator(&mut generator),
                    &mut scratch,
                    Unobserved,
                );
                let ran = machine.run(self.params);
                spent = spent.saturating_add(self.cost(&machine));
                match ran {
                    Ok(()) => {
                        share
                            .tallies
                            .iter_mut()
                            .zip(&self.targets)
                            .for_each(|(tally, &target)| {
                                let cell = scratch.stack[self.code.slot_of(target)];
                                tally.add(cell.value, 1);
                                tally.successes += u64::from(cell.verdict);
                            })
                    }
                    Err(error) => drop(share.error.get_or_insert((block, error))),
                }
                done += 1;
                if self.is_cancelled() || self.patience.is_some_and(|patience| spent > patience) {
                    shared.stop.store(true, Relaxed);
                }
            }
            progress(shared.done.fetch_add(done, Relaxed) + done);
        }
        share
    }

    pub fn fill(&self, results: &mut [i64]) -> Result<(), Error> {
        let on_lanes = self.fill_blocks(
            results,
            LANE_BLOCK,
            || Lanes::new(self.code, self.params, self.level),
            |lanes, block, out| {
                lanes.seed(block_seeds(self.seed, block));
                out.chunks_mut(LANES)
                    .try_for_each(|out| match lanes.fill(out) {
                        Ok(failure) => failure
                            .map_or(Ok(()), |(fault, pc)| Err(Some(self.code.error(fault, pc)))),
                        Err(Declined) => Err(None),
                    })
            },
        );
        let on_vm = |scratch: &mut Scratch, block: u64, out: &mut [i64]| {
            let mut generator = Generator::new(block_seeds(self.seed, block)());
            out.iter_mut().try_for_each(|out| {
                Machine::new(
                    self.code,
                    Source::Generator(&mut generator),
                    scratch,
                    Unobserved,
                )
                .run(self.params)?;
                let whole = scratch.stack.last().and_then(|last| last.value.as_whole());
                *out = whole
                    .ok_or_else(|| self.code.error(Fault::NotWhole, self.code.ops.len() - 1))?;
                Ok(())
            })
        };
        let filled = if on_lanes == Err(None) {
            self.fill_blocks(results, VM_BLOCK, Scratch::growing, on_vm)
        } else {
            on_lanes
        };
        filled.or_else(|error| error.map_or(Ok(()), Err))
    }

    /// Fills each block on some thread, up to the first that fails or, with `None`, is declined.
    fn fill_blocks<S>(
        &self,
        results: &mut [i64],
        size: usize,
        start: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, u64, &mut [i64]) -> Result<(), Option<Error>> + Sync,
    ) -> Result<(), Option<Error>> {
        let (blocks, stop) = (
            Mutex::new(results.chunks_mut(size).zip(0..)),
            AtomicBool::new(false),
        );
        let next = || blocks.lock().ok()?.next().filter(|_| !stop.load(Relaxed));
        let failures = self.on_threads(size, &mut |_| {}, |_| {
            let mut state = start();
            let cancelled = || {
                Some(Error::fault(
                    Limit::Work,
                    &self.code.limits,
                    self.code.whole_span(),
                ))
            };
            let mut fill = |out, block| {
                if self.is_cancelled() {
                    Err(cancelled())
                } else {
                    fill(&mut state, block, out)
                }
            };
            std::iter::from_fn(next)
                .find_map(|(out, block)| Some((block, fill(out, block).err()?)))
                .inspect(|_| stop.store(true, Relaxed))
        });
        failures
            .into_iter()
            .flatten()
            .min_by_key(|(block, _)| *block)
            .map_or(Ok(()), |(_, error)| Err(error))
    }
}
