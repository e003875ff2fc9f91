//! Each limit just under and just over, and large inputs below them.

use dicevm::{Bag, Compiler, Error, Limit, Limits, Program, Vm};

fn compiler(limit: Limit, value: u64) -> Compiler {
    Compiler::new().limits(Limits::new().with(limit, value))
}

fn run(compiler: &Compiler, formula: &str) -> Result<Option<i64>, Error> {
    Ok(compiler.compile(formula)?.run(&mut Vm::seeded(1))?.as_i64())
}

fn passed<T>(result: Result<T, Error>) -> Option<Limit> {
    result
        .err()
        .map(|error| error.limit().unwrap_or_else(|| panic!("{error}")))
}

fn nested(open: &str, close: &str, levels: usize) -> String {
    format!("{}1d6{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn the_defaults_hold_just_under_and_just_over() {
    let repeat = |pools: usize| format!("repeat(100000d1, {pools})");
    let cases = [
        (
            Limit::Text,
            format!("1{}", " ".repeat(65_535)),
            format!("1{}", " ".repeat(65_536)),
        ),
        (Limit::Depth, nested("(", ")", 64), nested("(", ")", 65)),
        (Limit::Depth, nested("-", "", 64), nested("-", "", 65)),
        (Limit::Dice, "100000d6".into(), "100001d6".into()),
        (
            Limit::Dice,
            "(1d1*100000)d6".into(),
            "(1d1*100001)d6".into(),
        ),
        (Limit::Dice, "1d1!lim99999".into(), "1d1!lim100000".into()),
        (
            Limit::Dice,
            "repeat(1, 100000)".into(),
            "repeat(1, 100001)".into(),
        ),
        (Limit::Sides, "1d4294967295".into(), "1d4294967296".into()),
        (
            Limit::Faces,
            "d{1..99999, 0}".into(),
            "d{1..100000, 0}".into(),
        ),
        (Limit::Draws, repeat(10), repeat(10) + "+1d6"),
    ];
    for (limit, under, over) in cases {
        assert_eq!(
            [under, over].map(|formula| passed(run(&Compiler::new(), &formula))),
            [None, Some(limit)]
        );
    }
}

/// Each formula needs exactly so much of the limit, by the accounting in `spec/limits.md`.
#[test]
fn each_limit_can_be_set() {
    let needs = [
        (Limit::Text, "1d6+2", 5),
        (Limit::Depth, "a := (1); b := a; b", 3),
        (Limit::Instructions, "1d6+2", 5),
        (Limit::Dice, "{1, 2, 3}", 3),
        (Limit::Dice, "200000d6", 200_000),
        (Limit::Sides, "1d5000000000", 5_000_000_000),
        (Limit::Faces, "d{1, 1, 2}", 3),
        (Limit::Draws, "3d6+2d1!lim2", 9),
        (Limit::Scratch, "10d6", 32 + 10 * 24),
        (Limit::Work, "10d6kh3", 10 + 3),
    ];
    for (limit, formula, need) in needs {
        assert_eq!(
            [need, need - 1].map(|value| passed(run(&compiler(limit, value), formula))),
            [None, Some(limit)],
            "{formula}"
        );
    }
    let bag = Bag::new("a.bag", "a = 1");
    assert_eq!(
        [5, 4].map(|bytes| passed(run(&compiler(Limit::Bag, bytes).bag(&bag), "a"))),
        [None, Some(Limit::Bag)]
    );

    let d100 = |limit, value| compiler(limit, value).compile("1d100").unwrap();
    assert_eq!(
        [100, 99].map(|most| passed(d100(Limit::Outcomes, most).distribution())),
        [None, Some(Limit::Outcomes)]
    );
    assert_eq!(
        [100, 99].map(|most| d100(Limit::Outcomes, most)
            .simulate(9999, 1)
            .unwrap()
            .last()
            .bin_width()),
        [None, Some(2.0)]
    );
    let units: Vec<u64> = (0..100_000).collect();
    let need =
        units.partition_point(|&units| d100(Limit::Exact, units).distribution().is_err()) as u64;
    assert_eq!(
        [need, need - 1].map(|units| passed(d100(Limit::Exact, units).distribution())),
        [None, Some(Limit::Exact)]
    );
}

#[test]
fn more_scratch_needs_a_vm_that_has_reserved_it() {
    let limits = Limits::new()
        .with(Limit::Dice, 400_000)
        .with(Limit::Scratch, 32 << 20);
    let program = Compiler::new()
        .limits(limits.clone())
        .compile("400000d1kh3")
        .unwrap();
    assert_eq!(
        passed(program.run(&mut Vm::seeded(1))),
        Some(Limit::Scratch)
    );
    assert_eq!(
        program
            .run(&mut Vm::seeded(1).reserve_for(&limits))
            .unwrap()
            .as_i64(),
        Some(3)
    );
}

#[test]
fn runaway_programs_meet_a_limit() {
    let doubling: String = (1..40)
        .map(|level| format!("a{level} := a{0}+a{0};", level - 1))
        .collect();
    let cases = [
        (format!("a0 := 1d6; {doubling} a39"), Limit::Instructions),
        (
            "repeat(repeat(repeat(1, 99999), 99999), 99999)".into(),
            Limit::Work,
        ),
        ("100000d1000000r<1000000".into(), Limit::Draws),
        ("until(p = 1d6, p > 6)".into(), Limit::Draws),
    ];
    for (formula, limit) in cases {
        assert_eq!(passed(run(&Compiler::new(), &formula)), Some(limit));
    }
    assert_eq!(
        passed(
            Program::compile("100000d1000000r<1000000")
                .unwrap()
                .simulate(1 << 40, 1)
        ),
        Some(Limit::Draws)
    );
    assert_eq!(
        passed(dicevm::roll(
            "p = 100000d6; repeat(repeat(distinct(p), 1000), 800)"
        )),
        Some(Limit::Work)
    );
}

#[test]
fn the_largest_inputs_work_on_a_small_stack() {
    let names: String = (1..5000)
        .map(|index| format!("a{index}=a{}+1;", index - 1))
        .collect();
    let cases = [
        ("1+".repeat(32_767) + "1", 32_768),
        ("0".to_owned() + &"--1".repeat(21_000), 21_000),
        ("2d1".to_owned() + &"kh1".repeat(21_000), 1),
        ("if 0 then 1 else ".repeat(3800) + "7", 7),
        ("1 and ".repeat(10_000) + "1", 1),
        (
            format!("a0=0;{}", &names[..names.find("a4001=").unwrap()]),
            4000,
        ),
        (nested("(", ")*0", 64), 0),
        (nested("{", ",9}kh1", 64), 9),
        (nested("repeat(", ",1)*0", 64), 0),
        (nested("if 1 then ", "*0", 64), 0),
    ];
    let check = move || {
        for (formula, value) in cases {
            let (program, mut vm) = (Program::compile(&formula).unwrap(), Vm::seeded(1));
            let roll = program.roll(&mut vm).unwrap();
            assert_eq!(
                [
                    program.run(&mut vm).unwrap().as_i64(),
                    roll.value().as_i64()
                ],
                [Some(value); 2]
            );
            assert!(
                roll.to_string().ends_with(&value.to_string()) && !program.explain().is_empty()
            );
            let analysis = || program.analysis().intermediate(false).threads(1);
            assert_eq!(
                [analysis().simulate(10, 1), analysis().distribution()]
                    .map(|report| report.unwrap().mean()),
                [value as f64; 2]
            );
        }
        assert_eq!(
            run(&compiler(Limit::Depth, 5000), &nested("(", ")*0", 5000)),
            Ok(Some(0))
        );
        assert_eq!(
            passed(Program::compile(&"-".repeat(65_536))),
            Some(Limit::Depth)
        );
        assert_eq!(
            run(&Compiler::new(), "10000d10000u"),
            Ok(Some(10_000 * 10_001 / 2))
        );
        assert_eq!(run(&Compiler::new(), "100000d1kh50000"), Ok(Some(50_000)));
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_thread_with_a_very_small_stack_reads_the_whole_grammar() {
    let check = || {
        assert_eq!(
            run(&Compiler::new(), "2d1 [fire] * 1.5 # a comment"),
            Ok(Some(3))
        )
    };
    std::thread::Builder::new()
        .stack_size(64 << 10)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}
