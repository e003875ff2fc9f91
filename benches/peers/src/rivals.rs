//! One roll of a compiled formula in each peer, with its fastest generator and API, and in a loop written for that formula alone.

use std::hint::black_box;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand8::SeedableRng as _;
use rand8::rngs::SmallRng;

use crate::timing::time;

pub const NAMES: [&str; 6] = ["xdy", "mice", "gurgle", "tyche", "rpg-dice-roller", "caith"];

/// The benchmark set: our spelling, then each peer's, which is empty if it has none.
pub const SET: [(&str, [&str; 6]); 8] = [
    ("1d20+5", ["1d20+5"; 6]),
    ("3d6+2d4+1", ["3d6+2d4+1"; 6]),
    (
        "4d6kh3",
        ["4d6 drop lowest", "4d6k3", "", "4d6kh3", "4d6kh3", "4d6 K3"],
    ),
    (
        "2d20kh1+7",
        [
            "2d20 drop lowest + 7",
            "2d20k1+7",
            "2d20max+7",
            "2d20kh1+7",
            "2d20kh1+7",
            "2d20 K1 + 7",
        ],
    ),
    ("8d6!", ["", "", "", "8d6x", "8d6!", "8d6 ie6"]),
    ("10d10>=8", ["", "", "", "", "10d10>=8", "10d10 t8"]),
    ("10d10!!kh5", ["", "", "", "", "10d10!!kh5", ""]),
    ("100d6", ["100d6"; 6]),
];

pub fn roll(peer: usize, formula: &str) -> f64 {
    let mut small = SmallRng::seed_from_u64(1);
    match NAMES[peer] {
        _ if formula.is_empty() => f64::NAN,
        "xdy" => {
            let (mut evaluator, mut generator) = (
                xdy::Evaluator::new(xdy::compile(formula).unwrap()),
                Xoshiro256PlusPlus::seed_from_u64(1),
            );
            time(|| evaluator.evaluate([], &mut generator).unwrap().result)
        }
        "mice" => {
            let (_, (_, parsed)) = mice::parse::parse_expression::<
                mice::backend_support::TyTarget::Stack,
            >(formula.as_bytes())
            .unwrap();
            let (program, mut machine) =
                (mice::stack::compile(&parsed), mice::stack::Machine::new());
            time(|| machine.eval_with(&mut small, black_box(&program)).ok())
        }
        "gurgle" => {
            let program = gurgle::Gurgle::compile(formula).unwrap();
            time(|| black_box(&program).roll().value())
        }
        "tyche" => {
            let (program, mut roller) = (
                formula.parse::<tyche::Expr>().unwrap(),
                tyche::dice::roller::FastRand::with_seed(1),
            );
            time(|| {
                black_box(&program)
                    .eval(&mut roller)
                    .unwrap()
                    .calc()
                    .unwrap()
            })
        }
        // Its `roll` consumes the expression, so each roll needs a copy.
        "rpg-dice-roller" => {
            let program = rpg_dice_roller::parse(formula).unwrap();
            time(|| black_box(&program).clone().roll(&mut small).value())
        }
        _ => {
            let program = caith::Roller::new(formula).unwrap();
            time(|| black_box(&program).roll_with(&mut small).unwrap())
        }
    }
}

/// A uniform face by Lemire's method, with a word for each die, as a careful programmer would write it.
#[inline(always)]
fn face<const SIDES: u64>(generator: &mut Xoshiro256PlusPlus) -> i64 {
    loop {
        let product = u128::from(generator.next_u64()) * u128::from(SIDES);
        if product as u64 >= SIDES.wrapping_neg() % SIDES {
            return (product >> 64) as i64 + 1;
        }
    }
}

#[inline(always)]
fn compounded<const SIDES: u64>(generator: &mut Xoshiro256PlusPlus) -> i64 {
    let mut total = 0;
    loop {
        let face = face::<SIDES>(generator);
        total += face;
        if face != SIDES as i64 {
            return total;
        }
    }
}

pub fn own_loop(formula: &str) -> f64 {
    let g = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    match formula {
        "1d20+5" => time(|| face::<20>(g) + 5),
        "3d6+2d4+1" => {
            time(|| face::<6>(g) + face::<6>(g) + face::<6>(g) + face::<4>(g) + face::<4>(g) + 1)
        }
        "4d6kh3" => time(|| {
            let dice = [(); 4].map(|()| face::<6>(g));
            dice.iter().sum::<i64>() - dice.iter().min().unwrap()
        }),
        "2d20kh1+7" => time(|| face::<20>(g).max(face::<20>(g)) + 7),
        "8d6!" => time(|| (0..8).map(|_| compounded::<6>(g)).sum::<i64>()),
        "10d10>=8" => time(|| (0..10).filter(|_| face::<10>(g) >= 8).count()),
        "10d10!!kh5" => time(|| {
            let mut dice = [(); 10].map(|()| compounded::<10>(g));
            dice.sort_unstable();
            dice[5..].iter().sum::<i64>()
        }),
        _ => time(|| (0..100).map(|_| face::<6>(g)).sum::<i64>()),
    }
}

/// Exact odds in xdy; NaN if it has no spelling.
pub fn xdy_odds(formula: &str) -> f64 {
    if formula.is_empty() {
        return f64::NAN;
    }
    let evaluator = xdy::Evaluator::new(xdy::compile(formula).unwrap());
    time(|| {
        evaluator
            .plan_distribution([])
            .unwrap()
            .build(xdy::Budget::UNLIMITED, &xdy::Unobserved)
            .unwrap()
    })
}
