//! Exact odds where the order of the dice, a cut or the memory at hand could make them wrong.

use dicevm::{Limit, Program, Report};

fn exact(formula: &str) -> Report {
    Program::compile(formula).unwrap().distribution().unwrap()
}

fn close(found: f64, expected: f64) -> bool {
    (found - expected).abs() < 1e-11
}

#[test]
fn a_sum_fails_just_where_a_run_overflows() {
    const MOST: i64 = i64::MAX;
    let cases = [
        // After the greatest face, 2 faces in 3 overflow; after a 1, it is the greatest or -1 first.
        (format!("1d{{{MOST},1,-1}}!!>0"), 2.0 / 9.0 + 1.0 / 6.0),
        (format!("1d{{-{MOST},-2,1}}!!<0"), 2.0 / 9.0 + 1.0 / 6.0),
        // Only three equal faces overflow, whatever two of them would do.
        (format!("3d{{{MOST},-{MOST}}}"), 1.0 / 4.0),
        (format!("3d{{{MOST},-{MOST}}}avg"), 1.0 / 4.0),
        (
            format!("repeat({MOST} * (2*1d2-3) // (1d2-1), 3)"),
            7.0 / 8.0 + 1.0 / 32.0,
        ),
        // The first two have no common denominator in 64 bits, and the first and last cancel.
        (
            "{1/4000000001, 1d2 // 2 / 4000000003, -1/4000000001}".into(),
            0.5,
        ),
        (
            "{1/4000000001, -1/4000000001, 1d2 // 2 / 4000000003}".into(),
            0.0,
        ),
    ];
    for (formula, errors) in cases {
        let found = exact(&formula).last().errors();
        assert!(close(found, errors), "{formula}: {found}");
    }
}

#[test]
fn unique_after_other_steps_cuts_nothing() {
    for formula in [
        "3d6kh2u",
        "3d4d{1}u",
        "until(p = 3d6kl2u, p > 4)",
        "3d4u min2 u",
    ] {
        let report = exact(formula);
        assert_eq!(report.last().truncated(), 0.0, "{formula}");
        assert!(close(report.chance_in(..), 1.0), "{formula}");
    }
    // Two different faces of a d6.
    let report = exact("3d6kh2u");
    let ends = [report.last().min(), report.last().max()];
    assert_eq!(ends, [Some(3.into()), Some(11.into())]);
    // A 6 and a 5 are kept in 27 of 216 rolls; a pair of either in 16 + 13, and is mended 1 in 5.
    let program = Program::compile("3d6kh2u").unwrap();
    let report = program.analysis().fractions(true).distribution().unwrap();
    let highest = report.outcomes().last().unwrap();
    assert_eq!(highest.fraction().unwrap(), "41/270");
}

#[test]
fn only_an_end_that_a_cut_made_is_open() {
    let cases = [
        ("1d6!", (false, true)),
        ("-1d6!", (true, false)),
        ("1d6! - 1d6!", (true, true)),
        ("1d6r1!", (false, true)),
        ("4dF!", (false, true)),
        ("min(1d6!, 10)", (false, false)),
        ("1d6! * 2 % 4", (false, false)),
        ("1d6!; 1d4", (false, false)),
        ("1d6r1; diceCount", (false, true)),
        ("3d6kh2u", (false, false)),
    ];
    for (formula, open) in cases {
        let report = exact(formula);
        let found = (report.last().is_open_below(), report.last().is_open_above());
        assert_eq!(found, open, "{formula}");
    }
    assert_eq!(exact("1d6r1; diceCount").results()[0].truncated(), 0.0);
}

/// Each would hold a hundred distributions of 24 MB at once.
#[test]
fn too_many_large_distributions_at_once_are_refused() {
    let dice = |separator: &str| ["d999999"; 100].join(separator);
    let names: String = (0..100).map(|n| format!("a{n} = d999999;")).collect();
    let uses: String = (0..100).map(|n| format!("(a{n} > 1) + ")).collect();
    let formulas = [
        dice(";"),
        format!("{{{}}}kh1", dice(",")),
        format!("max({})", dice("+")),
        format!("{names} {uses} 0"),
    ];
    for formula in formulas {
        let program = Program::compile(&formula).unwrap();
        let error = program
            .analysis()
            .intermediate(false)
            .distribution()
            .unwrap_err();
        assert_eq!(error.limit(), Some(Limit::Outcomes), "{}", &formula[..20]);
    }
}
