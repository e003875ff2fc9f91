//! The fuzzers' checks, on a fixed sample of generated programs and on the inputs that once broke them.

mod oracle;

use arbitrary::{Arbitrary, Unstructured};
use dicevm::{Compiler, Dialect, ErrorKind, Formula, Program, Style, Vm};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

fn sample<S: Strategy>(strategy: S, count: usize) -> impl Iterator<Item = S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(move |_| strategy.new_tree(&mut runner).unwrap().current())
}

fn formulas(count: usize) -> impl Iterator<Item = Formula> {
    sample(prop::collection::vec(any::<u8>(), 8..60), count)
        .map(|bytes| Formula::arbitrary(&mut Unstructured::new(&bytes)).unwrap())
}

fn programs(count: usize) -> impl Iterator<Item = Program> {
    formulas(count).filter_map(|formula| {
        Compiler::new()
            .dialect(formula.dialect)
            .limits(oracle::LIMITS)
            .compile(&formula.text)
            .ok()
    })
}

#[test]
fn run_roll_and_replay_agree() {
    let checked = formulas(20_000).zip(0..).filter_map(|(formula, seed)| {
        oracle::check_text(
            Compiler::new().dialect(formula.dialect),
            &formula.text,
            seed,
        )
    });
    assert!(
        checked.count() > 10_000,
        "most generated programs should compile"
    );
}

#[test]
fn the_engines_give_the_odds_of_every_sequence_of_faces() {
    let enumerated = programs(3000)
        .zip(0..)
        .filter(|(program, seed)| oracle::check_engines(program, *seed))
        .count();
    assert!(
        enumerated > 800,
        "only {enumerated} programs were small enough"
    );
}

#[test]
fn generated_programs_reach_zero_divisors_and_overflow() {
    let mut vm = Vm::seeded(1);
    let kinds: Vec<ErrorKind> = programs(5000)
        .filter_map(|program| program.run(&mut vm).err())
        .map(|error| error.kind())
        .collect();
    assert!(kinds.contains(&ErrorKind::DivisionByZero) && kinds.contains(&ErrorKind::Overflow));
}

#[test]
fn any_text_gets_a_program_or_an_error_with_a_place() {
    let text = r#"([0-9]|d6|2d|[dkhlrsftuvxw!<>=+*/%^#$.,;:(){}\[\]" \n-]|if |then |:=|min|count\(|[×６≥é“\t]){0,14}"#;
    for (text, index) in sample(text, 20_000).zip(0..) {
        let dialect = Dialect::ALL[index % Dialect::ALL.len()];
        oracle::check_text(Compiler::new().dialect(dialect), &text, 1);
        if index % 20 == 0 {
            oracle::check_bag(format!("a := {text}\nb = {text}").as_bytes(), dialect);
            oracle::check_chat(
                &format!("/r {text}\n/set a = {text}\n[[{text}]]\n/odds {text}"),
                Style::ALL[index / 20 % 4],
                index % 301,
            );
        }
    }
}

#[test]
fn inputs_that_once_broke_a_check_pass_them_all() {
    for text in include_str!("corpus/found.txt")
        .lines()
        .filter(|line| !line.starts_with("# "))
    {
        for &dialect in Dialect::ALL {
            if let Some(program) = oracle::check_text(Compiler::new().dialect(dialect), text, 1) {
                oracle::check_engines(&program, 1);
            }
        }
    }
}
