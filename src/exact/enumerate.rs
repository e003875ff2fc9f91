//! The method of last resort: every sequence of faces, through the vm.

use super::budget::{Budget, Found, Refusal};
use super::dist::{Dist, Lost, Mix};
use super::statements::Outcomes;
use super::weight::Weight;
use crate::limits::Limit;
use crate::program::Code;
use crate::vm::{Face, FaceSource, Machine, Request, Scratch, Source, Unobserved};

/// Counts through sequences of faces like an odometer whose wheels are added as a run asks for them.
struct Odometer {
    /// Each face's index, and its die's sides.
    wheels: Vec<(u64, u64)>,
    used: usize,
    chance: f64,
    /// A sequence that is less likely than this is cut.
    least: f64,
}

impl FaceSource for Odometer {
    fn face<'a>(&'a mut self, die: Request<'a>) -> Option<Face<'a>> {
        if self.used == self.wheels.len() {
            self.wheels
                .extend((self.chance >= self.least).then_some((0, die.sides())));
        }
        let (index, sides) = *self.wheels.get(self.used)?;
        (self.used, self.chance) = (self.used + 1, self.chance / sides as f64);
        die.face(index)
    }
}

impl Odometer {
    fn advance(&mut self) -> bool {
        (self.used, self.chance) = (0, 1.0);
        while let Some((index, sides)) = self.wheels.pop() {
            if index + 1 < sides {
                self.wheels.push((index + 1, sides));
                return true;
            }
        }
        false
    }
}

pub(super) fn enumerate<W: Weight>(
    code: &Code,
    params: &[i64],
    targets: &[usize],
    budget: &Budget<'_>,
    least: f64,
) -> Found<Vec<Outcomes<W>>> {
    let mut mixes: Vec<Mix<_, W>> = targets.iter().map(|_| Mix::new(Lost::none())).collect();
    let (mut odometer, mut scratch) = (
        Odometer {
            wheels: Vec::new(),
            used: 0,
            chance: 1.0,
            least,
        },
        Scratch::growing(),
    );
    loop {
        let mut machine =
            Machine::new(code, Source::Faces(&mut odometer), &mut scratch, Unobserved);
        let ran = machine
            .try_run(params)
            .map_err(|fault| (fault, machine.pc.min(code.ops.len() - 1)));
        budget.spend(
            code.ops.len() + (machine.work + 4 * machine.drawn) as usize + 8,
            25,
        )?;
        // A run that gets past any one of a die's faces has all the others to come.
        budget
            .hold(odometer.wheels.last().map_or(0, |wheel| wheel.1))
            .map_err(|_| Refusal::Over(Limit::Exact))?;
        let total = odometer
            .wheels
            .iter()
            .fold(W::of(1), |total, &(_, sides)| total.times(&W::of(sides)));
        for (mix, &target) in mixes.iter_mut().zip(targets) {
            let cell = ran.map(|()| scratch.stack[code.slot_of(target)]);
            let outcome = match cell {
                Err((crate::error::Fault::FacesRanOut, _)) => Dist::weighed(
                    [],
                    Lost {
                        cut: W::of(1),
                        ..Lost::none()
                    },
                ),
                cell => Dist::of(cell.map(|cell| (cell.value, cell.verdict))),
            };
            // With a total above its one weight, the outcome takes its share of the mix and leaves the rest to others.
            mix.add(
                budget,
                &W::of(1),
                Dist {
                    total: total.clone(),
                    ..outcome
                },
            )?;
        }
        if !odometer.advance() {
            return Ok(mixes.into_iter().map(Mix::finish).collect());
        }
    }
}
