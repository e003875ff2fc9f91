//! Faces are uniform and independent, in every way that they are drawn, and a seed's stream never changes.
//!
//! Each chi-square statistic must lie within 4.5 standard deviations of its mean (Wilson and Hilferty's
//! approximation), which a fair source misses less than once in 100,000 times. The seeds are fixed.

use dicevm::{Program, Vm};

const ROLLS: usize = 200_000;

fn is_fair(values: &[i64], chances: &[f64]) -> bool {
    let mut counts = vec![0.0; chances.len()];
    values
        .iter()
        .for_each(|&value| counts[value as usize] += 1.0);
    let expected = chances.iter().map(|chance| chance * values.len() as f64);
    let statistic: f64 = counts
        .iter()
        .zip(expected)
        .map(|(count, expected)| (count - expected).powi(2) / expected)
        .sum();
    let spread = 2.0 / (9.0 * (chances.len() - 1) as f64);
    ((statistic / (chances.len() - 1) as f64).cbrt() - (1.0 - spread)).abs() < 4.5 * spread.sqrt()
}

fn is_uniform(values: &[i64], cells: i64) -> bool {
    is_fair(values, &vec![1.0 / cells as f64; cells as usize])
}

/// The results of `run`, and of the lane engine.
fn both_engines(formula: &str) -> [Vec<i64>; 2] {
    let (program, mut vm, mut lanes) = (
        Program::compile(formula).unwrap(),
        Vm::seeded(11),
        vec![0; ROLLS],
    );
    program.fill(&mut lanes, 11).unwrap();
    [
        (0..ROLLS)
            .map(|_| program.run(&mut vm).unwrap().as_i64().unwrap())
            .collect(),
        lanes,
    ]
}

fn pairs(values: &[i64], cells: i64) -> Vec<i64> {
    values
        .chunks_exact(2)
        .map(|pair| pair[0] * cells + pair[1])
        .collect()
}

#[test]
fn the_test_notices_a_loaded_die() {
    let [mut values, _] = both_engines("1d6-1");
    values.iter_mut().step_by(50).for_each(|value| *value = 0);
    assert!(!is_uniform(&values, 6));
}

#[test]
fn faces_are_uniform_whether_or_not_the_sides_divide_a_power_of_two() {
    for sides in [3, 4, 6, 7, 8, 20, 100, 256, 1000, 22_000, 32_767, 40_000] {
        assert!(
            both_engines(&format!("1d{sides}-1"))
                .iter()
                .all(|values| is_uniform(values, sides)),
            "d{sides}"
        );
    }
    for formula in [
        "(1d3000000000-1)//30000000",
        "1d3000000000%100",
        "1d(1d1*100)-1",
        "d{0..49,50,51..99}",
    ] {
        assert!(
            both_engines(formula)
                .iter()
                .all(|values| is_uniform(values, 100)),
            "{formula}"
        );
    }
}

#[test]
fn neighbouring_rolls_and_pools_are_independent() {
    for sides in [6, 8, 20] {
        assert!(
            both_engines(&format!("1d{sides}-1"))
                .iter()
                .all(|values| is_uniform(&pairs(values, sides), sides * sides))
        );
        assert!(
            both_engines(&format!("(1d{sides}-1)*{sides} + 1d{sides}-1"))
                .iter()
                .all(|values| is_uniform(values, sides * sides))
        );
    }
}

#[test]
fn neighbouring_dice_of_a_pool_are_independent() {
    for sides in [2, 6, 8, 13, 100] {
        let (program, mut vm) = (
            Program::compile(&format!("101d{sides}")).unwrap(),
            Vm::seeded(5),
        );
        let mut roll = || {
            program
                .roll(&mut vm)
                .unwrap()
                .faces()
                .map(|face| face.to_string().parse::<i64>().unwrap() - 1)
                .collect::<Vec<_>>()
        };
        let faces: Vec<i64> = (0..2000).flat_map(|_| roll()).collect();
        assert!(is_uniform(&pairs(&faces, sides), sides * sides), "d{sides}");
    }
}

/// Dice that share a word are summed and counted without being stored, so their joint law is tested through those.
#[test]
fn dice_cut_from_one_word_have_the_joint_law_of_separate_dice() {
    for (dice, sides) in [(2, 20), (3, 6), (4, 6), (5, 3), (7, 2)] {
        let add_die = |sums: Vec<f64>, _| {
            (0..sums.len() + sides - 1)
                .map(|sum| {
                    sums.iter()
                        .take(sum + 1)
                        .skip((sum + 1).saturating_sub(sides))
                        .sum::<f64>()
                        / sides as f64
                })
                .collect()
        };
        let chances = (0..dice).fold(vec![1.0], add_die);
        assert!(
            both_engines(&format!("{dice}d{sides}-{dice}"))
                .iter()
                .all(|values| is_fair(values, &chances)),
            "{dice}d{sides}"
        );
        let highest: Vec<f64> = (1..=sides)
            .map(|face| (face.pow(dice) - (face - 1).pow(dice)) as f64 / sides.pow(dice) as f64)
            .collect();
        assert!(
            both_engines(&format!("{dice}d{sides}kh1-1"))
                .iter()
                .all(|values| is_fair(values, &highest)),
            "{dice}d{sides}kh1"
        );
    }
}

/// The lanes draw extra rolls a column at a time, and the last few lane by lane, so the far tail is tested too.
#[test]
fn rerolls_and_explosions_have_their_geometric_law() {
    assert!(
        both_engines("1d6r<=4-5")
            .iter()
            .all(|values| is_uniform(values, 2))
    );
    assert!(
        both_engines("1d100r<=90-91")
            .iter()
            .all(|values| is_uniform(values, 10))
    );
    // A d3 ends on 1 or 2 after k threes, with a chance of 3^-(k+1) for each. The last cell is the rest.
    let chances: Vec<f64> = (0..=16)
        .map(|cell| 3_f64.powi(-(cell / 2 + 1).min(8)))
        .collect();
    for formula in ["1d3!", "1d3!!", "highest(1d3!!)"] {
        for values in both_engines(formula) {
            let cells: Vec<i64> = values
                .iter()
                .map(|total| (total - 1 - total / 3).min(16))
                .collect();
            assert!(is_fair(&cells, &chances), "{formula}");
        }
    }
}

/// The chance that the k-th highest of n dice is at most a value is a binomial sum.
#[test]
fn each_rank_of_a_pool_has_the_law_of_its_order_statistic() {
    let choose = |n: i32, k: i32| {
        (0..k).fold(1.0, |ways, step| {
            ways * f64::from(n - step) / f64::from(step + 1)
        })
    };
    for dice in [2, 3, 4, 5, 7, 10, 13] {
        for (explosion, rank) in [("", dice / 2), ("", dice / 2 + 1), ("!!", 1), ("!!", 2)] {
            // One d3 is at most 1 with a chance of 1/3; one that compounds is at most 5 with a chance of 8/9.
            let (value, one) = if explosion.is_empty() {
                (1, 1.0 / 3.0)
            } else {
                (5, 8.0 / 9.0)
            };
            let above = |some: i32| {
                choose(dice, some) * f64::powi(1.0 - one, some) * f64::powi(one, dice - some)
            };
            let chance: f64 = (0..rank).map(above).sum();
            let formula = format!("{dice}d3{explosion}kh{rank}kl1 > {value}");
            assert!(
                both_engines(&formula)
                    .iter()
                    .all(|values| is_fair(values, &[chance, 1.0 - chance])),
                "{formula}"
            );
        }
    }
}

/// These batches come near 2^56 results, so that one word in some hundreds is in doubt or rejected.
#[test]
fn run_and_roll_reject_the_same_words() {
    for formula in [
        "14d15",
        "14d15kh1",
        "30d15>=8",
        "8d127!",
        "8d127kh3",
        "2d16000000",
        "29d15",
    ] {
        let (program, [mut a, mut b]) = (
            Program::compile(formula).unwrap(),
            [(); 2].map(|()| Vm::seeded(3)),
        );
        for _ in 0..20_000 {
            assert_eq!(
                program.run(&mut a).unwrap(),
                program.roll(&mut b).unwrap().value(),
                "{formula}"
            );
        }
    }
}

#[test]
fn run_adds_up_the_faces_that_roll_shows_for_every_small_pool() {
    let [mut a, mut b] = [(); 2].map(|()| Vm::seeded(3));
    for (dice, sides) in (1..=60).flat_map(|dice| (1..=18).map(move |sides| (dice, sides))) {
        let program = Program::compile(&format!("{dice}d{sides}")).unwrap();
        for _ in 0..20 {
            let faces: i64 = program
                .roll(&mut b)
                .unwrap()
                .faces()
                .map(|face| face.to_string().parse::<i64>().unwrap())
                .sum();
            assert_eq!(
                program.run(&mut a).unwrap().as_i64(),
                Some(faces),
                "{program:?}"
            );
        }
    }
}

/// The table comes from `stream.py`, which follows `spec/random.md` and shares no code with the crate.
#[test]
fn a_seed_gives_the_rolls_that_the_manual_defines() {
    for line in include_str!("corpus/seeded.txt").lines().skip(1) {
        let [formula, seed, expected] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (program, [mut a, mut b]) = (
            Program::compile(formula).unwrap(),
            [(); 2].map(|()| Vm::seeded(seed.parse().unwrap())),
        );
        for expected in expected.split(' ') {
            assert_eq!(program.run(&mut a).unwrap().to_string(), expected, "{line}");
            assert_eq!(
                program.roll(&mut b).unwrap().value().to_string(),
                expected,
                "{line}"
            );
        }
    }
}

#[test]
fn an_unfair_word_is_rejected_whole() {
    // 2^64 mod 6 is 4, so a word is unfair for a d6 if six times it leaves less than 4. The last word gives a 6.
    let mut words = [0, u64::MAX / 6 + 1, u64::MAX].into_iter();
    let program = Program::compile("1d6").unwrap();
    assert_eq!(
        program
            .run(&mut Vm::with_generator(move || words.next().unwrap()))
            .unwrap()
            .as_i64(),
        Some(6)
    );
    assert_eq!(
        program
            .run(&mut Vm::with_generator(|| 0))
            .unwrap_err()
            .kind(),
        dicevm::ErrorKind::Dice
    );
}
