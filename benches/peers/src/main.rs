//! Times dicevm beside its peers, in one run. With no argument it prints every table; otherwise those named.

mod rivals;
mod timing;

use std::hint::black_box;
use std::process::{Command, Stdio};

use dicevm::{Compiler, Engine, Method, Program, Vm};
use rivals::SET;
use timing::{python, table, time};

fn run(program: &Program) -> f64 {
    let mut vm = Vm::seeded(1);
    time(|| black_box(program).run(&mut vm).unwrap().as_i64())
}

/// Nanoseconds for each roll of a simulation on the lane engine, histogram and report included.
fn simulate(program: &Program, threads: usize, rolls: u64) -> f64 {
    let simulate = || program.analysis().threads(threads).intermediate(false).simulate(rolls, 1).unwrap();
    assert!(matches!(simulate().method(), Method::Sampled { engine: Engine::Lanes, .. }), "{program:?} fell to the vm");
    time(simulate) / rolls as f64
}

fn compile(formula: &str) -> Program {
    Program::compile(formula).unwrap()
}

fn rolls() {
    let (numpy, cores) = (python("numpy"), std::thread::available_parallelism().map_or(1, usize::from));
    let [mut single, mut bulk, mut trees] = [const { Vec::new() }; 3];
    for (formula, spellings) in SET {
        let (program, mut vm) = (compile(formula), Vm::seeded(1));
        let peers: Vec<f64> =
            spellings.iter().enumerate().map(|(peer, spelling)| rivals::roll(peer, spelling)).collect();
        let (fastest, by_hand, ours) =
            (peers.iter().copied().fold(f64::NAN, f64::min), rivals::by_hand(formula), run(&program));
        single.push((formula, [&peers[..], &[by_hand, ours, fastest / ours, ours / by_hand]].concat()));

        let rolls = if ours < 20.0 { 1 << 24 } else { 1 << 22 };
        let (one, all, numpy) = (
            simulate(&program, 1, rolls),
            simulate(&program, 0, rolls),
            numpy.get(formula).copied().unwrap_or(f64::NAN),
        );
        let mut results = vec![0; 1 << 16];
        let fill = time(|| program.analysis().threads(1).fill(&mut results, 1)) / f64::from(1 << 16);
        bulk.push((formula, vec![numpy, fill, one, all, fastest / one, numpy / one, 100.0 * one / all / cores as f64]));

        let (tree, theirs) = (time(|| black_box(&program).roll(&mut vm).unwrap()), peers[2].min(peers[3]));
        let once = time(|| compile(black_box(formula)).run(&mut vm).unwrap().as_i64());
        let gurgle = if spellings[2].is_empty() { f64::NAN } else { time(|| gurgle::roll(black_box(spellings[2]))) };
        trees.push((formula, vec![theirs, tree, gurgle, once, theirs / tree, gurgle / once]));
    }
    table(
        "One roll, in ns",
        &[&rivals::NAMES[..], &["by hand", "`run`", "fastest peer / `run`", "`run` / by hand"]].concat(),
        2,
        &single,
    );
    let columns = [
        "numpy",
        "`fill`",
        "`simulate`",
        "all threads",
        "fastest peer / `simulate`",
        "numpy / `simulate`",
        "% of linear",
    ];
    table(&format!("In bulk, in ns for each roll, on 1 and on {cores} threads"), &columns, 3, &bulk);
    let columns = [
        "tyche or gurgle",
        "`roll`",
        "gurgle, compile and roll",
        "compile and `run`",
        "peer / `roll`",
        "gurgle / compile and `run`",
    ];
    table("With a tree, and from text, in ns", &columns, 2, &trees);
}

fn others() {
    let formulas = include_str!("../../formulas.txt").lines().filter(|line| !line.starts_with('#'));
    let row = |formula| {
        let (looped, lanes) = (run(&compile(formula)), simulate(&compile(formula), 1, 1 << 21));
        (formula, vec![looped, lanes, looped / lanes])
    };
    table(
        "Other formulas, in ns for each roll",
        &["`run`", "`simulate`", "`run` / `simulate`"],
        1,
        &formulas.map(row).collect::<Vec<_>>(),
    );

    let row = |(formula, constant, value): (&'static str, &str, i64)| {
        let (program, mut vm) = (Compiler::new().param("n").compile(formula).unwrap(), Vm::seeded(1));
        (
            formula,
            vec![
                run(&compile(constant)),
                time(|| black_box(&program).run_with(&mut vm, black_box(&[value])).unwrap().as_i64()),
            ],
        )
    };
    table(
        "Parameters, in ns",
        &["as a constant", "`run_with`"],
        0,
        &[("1d20+n", "1d20+3", 3), ("(n)d6", "8d6", 8), ("10d10>=n", "10d10>=8", 8)].map(row),
    );
}

/// A d16 takes a quarter of a 16-bit word and none is rejected, so no die is drawn more quickly. The histogram's
/// time is that of nine results over that of one, where the eight more are copies of it.
fn floor() {
    let rolls = 1 << 22;
    let per_die = (simulate(&compile("400d16"), 1, rolls >> 4) - simulate(&compile("200d16"), 1, rolls >> 4)) / 200.0;
    let histogram = (simulate(&compile("a = 1d16; a; a; a; a; a; a; a; a; a"), 1, rolls)
        - simulate(&compile("a = 1d16; a"), 1, rolls))
        / 8.0;
    let row = |((formula, _), dice): ((&'static str, _), f64)| {
        let (floor, found) = (dice * per_die + histogram, simulate(&compile(formula), 1, rolls));
        (formula, vec![dice * per_die, histogram, found, found / floor])
    };
    let rows: Vec<_> = SET.into_iter().zip([1.0, 5.0, 4.0, 2.0, 8.0 * 1.2, 10.0, 10.0 / 0.9, 100.0]).map(row).collect();
    table(
        "The floor, in ns for each roll",
        &["generator alone", "histogram alone", "`simulate`", "`simulate` / floor"],
        1,
        &rows,
    );
}

fn exact() {
    let formulas = [
        ("4d6kh3", "4d6 drop lowest"),
        ("100d6", "100d6"),
        ("1000d6", "1000d6"),
        ("20d10kh10", "20d10 drop lowest 10"),
        ("100d20kh50", "100d20 drop lowest 50"),
        ("10d10!!kh5", ""),
        ("30d10>=8", ""),
        ("(3d6)d6", "(3d6)d6"),
        ("repeat(4d6kh3,6)kh3", ""),
    ];
    let row = |(formula, in_xdy): (&'static str, &str)| {
        let (program, icepool) = (compile(formula), python(formula).get(formula).copied().unwrap_or(f64::NAN));
        let [floats, fractions] =
            [false, true].map(|fractions| time(|| program.analysis().fractions(fractions).distribution().unwrap()));
        let xdy = rivals::xdy_odds(in_xdy);
        (
            formula,
            vec![
                icepool / 1e3,
                xdy / 1e3,
                floats / 1e3,
                fractions / 1e3,
                icepool / floats,
                icepool / fractions,
                xdy / fractions,
            ],
        )
    };
    table(
        "Exact odds, in µs",
        &["icepool", "xdy", "floats", "fractions", "icepool / floats", "icepool / fractions", "xdy / fractions"],
        3,
        &formulas.map(row),
    );
}

fn growth() {
    let whole = |text: String| {
        let mut vm = Vm::seeded(1);
        time(|| compile(&text).run(&mut vm).unwrap().as_i64())
    };
    let jobs: [(&str, &dyn Fn(usize) -> f64); 6] = [
        ("(10n)d6", &|n| run(&compile(&format!("{}d6", 10 * n)))),
        ("(10n)d6kh(5n)", &|n| run(&compile(&format!("{}d6kh{}", 10 * n, 5 * n)))),
        ("(10n)d6!dl(n)", &|n| run(&compile(&format!("{}d6!dl{n}", 10 * n)))),
        ("1d6+… n times, compiled too", &|n| whole(vec!["1d6"; n].join("+"))),
        ("a = 1d6; … n times, compiled too", &|n| whole((0..n).map(|index| format!("a{index}=1d6;")).collect())),
        ("4d6kh3, 10000n rolls", &|n| simulate(&compile("4d6kh3"), 1, 10_000 * n as u64) * 10_000.0 * n as f64),
    ];
    let rows = jobs
        .map(|(name, job)| (name, [job(500), job(5000)]))
        .map(|(name, [small, large])| (name, vec![small / 1e3, large / 1e3, large / small]));
    table("Ten times the job, in µs", &["n = 500", "n = 5000", "ratio"], 0, &rows);
}

fn processes() {
    let (here, cargo) = (env!("CARGO_MANIFEST_DIR"), std::env::var("CARGO").unwrap_or_else(|_| "cargo".to_owned()));
    for (folder, binary) in [(format!("{here}/../.."), "dicevm"), (here.to_owned(), "empty")] {
        assert!(
            Command::new(&cargo)
                .args(["build", "--quiet", "--release", "--target-dir=target", "--bin", binary])
                .current_dir(folder)
                .status()
                .unwrap()
                .success()
        );
    }
    let start = |path: String, arguments: &str| {
        time(|| Command::new(&path).args(arguments.split(' ')).stdout(Stdio::null()).status().unwrap()) / 1e6
    };
    let row = |arguments: &'static str| {
        let (empty, ours) = (
            start(format!("{here}/target/release/empty"), arguments),
            start(format!("{here}/../../target/release/dicevm"), arguments),
        );
        (arguments, vec![empty, ours, ours - empty])
    };
    table(
        "As processes, in ms",
        &["an empty program", "`dicevm`", "difference"],
        0,
        &["roll 1d20", "stats 4d6kh3"].map(row),
    );
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let sections: [(&str, fn()); 6] = [
        ("rolls", rolls),
        ("others", others),
        ("floor", floor),
        ("exact", exact),
        ("growth", growth),
        ("processes", processes),
    ];
    sections
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
        .for_each(|(_, section)| section());
}
