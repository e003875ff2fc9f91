//! Odds from the definition: every sequence of faces, run on the vm through the public API.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use dicevm::{ErrorKind, Face, FaceSource, Program, Report, Request, Vm};

const MOST_SEQUENCES: usize = 4000;
/// A sequence that is less likely than one in this many is not followed.
const RAREST: u128 = 1 << 16;

/// The index of a face, and its die's sides.
type Choice = (u64, u64);

/// The sequence being tried, and how much of it has been drawn.
#[derive(Clone, Default)]
struct Path(Arc<Mutex<(Vec<Choice>, usize)>>);

impl FaceSource for Path {
    fn face<'a>(&'a mut self, die: Request<'a>) -> Option<Face<'a>> {
        let (faces, drawn) = &mut *self.0.lock().unwrap();
        if *drawn == faces.len() && ways(faces) < RAREST && faces.len() < 200 {
            faces.push((0, die.sides()));
        }
        *drawn += 1;
        die.face(faces.get(*drawn - 1)?.0)
    }
}

fn ways(faces: &[(u64, u64)]) -> u128 {
    faces.iter().map(|&(_, sides)| u128::from(sides)).product()
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// A sum of unit fractions, as a float and, while it fits, as a ratio.
#[derive(Clone, Copy)]
struct Sum(f64, Option<(u128, u128)>);

impl Sum {
    const ZERO: Self = Self(0.0, Some((0, 1)));

    fn add(&mut self, ways: u128) {
        let ratio = self.1.and_then(|(num, den)| {
            Some((
                num.checked_mul(ways)?.checked_add(den)?,
                den.checked_mul(ways)?,
            ))
        });
        *self = Self(
            self.0 + 1.0 / ways as f64,
            ratio.map(|(num, den)| (num / gcd(num, den), den / gcd(num, den))),
        );
    }
}

/// Compares the odds of the last result with `exact`, and tells whether that could be done.
pub fn check(program: &Program, params: &[i64], exact: &Report, vm: &mut Vm) -> bool {
    let (path, text) = (Path::default(), program.source());
    let (mut outcomes, mut failed, mut unfollowed) =
        (BTreeMap::<String, Sum>::new(), Sum::ZERO, Sum::ZERO);
    vm.supply(path.clone());
    for tried in 0.. {
        let ran = program.run_with(vm, params);
        let (faces, drawn) = &mut *path.0.lock().unwrap();
        match ran {
            _ if tried == MOST_SEQUENCES => return false,
            Ok(value) if value.as_ratio().is_some() || value.as_str().is_some() => outcomes
                .entry(format!("{:?}", value.as_ratio().ok_or(value.as_str())))
                .or_insert(Sum::ZERO),
            Err(error) if error.kind() == ErrorKind::Dice => &mut unfollowed,
            Err(error) if error.kind() != ErrorKind::Limit => &mut failed,
            _ => return false,
        }
        .add(ways(faces));
        *drawn = 0;
        while faces
            .pop_if(|(index, sides)| *index + 1 == *sides)
            .is_some()
        {}
        let Some((index, _)) = faces.last_mut() else {
            break;
        };
        *index += 1;
    }
    let agree = |found: f64, sum: Sum| (-1e-11..unfollowed.0 + 1e-11).contains(&(found - sum.0));
    assert!(
        agree(exact.last().errors(), failed),
        "{text}: {} of runs fail, not {}",
        failed.0,
        exact.last().errors()
    );
    let fractions = program
        .analysis()
        .params(params)
        .fractions(true)
        .distribution()
        .ok();
    for report in [exact].into_iter().chain(&fractions) {
        let mut left = outcomes.clone();
        for outcome in report.outcomes() {
            let sum = left
                .remove(&format!(
                    "{:?}",
                    outcome.value().as_ratio().ok_or(outcome.value().as_str())
                ))
                .unwrap_or(Sum::ZERO);
            assert!(
                agree(outcome.probability(), sum),
                "{text}: {outcome:?}, not {}",
                sum.0
            );
            if let (Some(fraction), Some((num, den)), 0.0) =
                (outcome.fraction(), sum.1, unfollowed.0)
            {
                assert_eq!(fraction, format!("{num}/{den}"), "{text}: {outcome:?}");
            }
        }
        assert!(left.is_empty(), "{text}: {:?} never come up", left.keys());
    }
    true
}
