//! Large jobs, with a cap on the command's address space.

use serde_json::json;

use super::{Ran, dicevm, finish, limited};

fn capped(mib: usize, arguments: &str, input: &str) -> Ran {
    let setup = format!("ulimit -v {}", mib * 1024);
    finish(&mut limited(&setup, arguments), input.as_bytes())
}

/// Each distribution takes 4 MB, so all of them would take twice the cap.
#[test]
fn a_sweep_keeps_its_rows_and_not_their_distributions() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("chart.svg");
    let cases = [
        ("1d100000+n --let n=1..64".to_owned(), "64  50064.5"),
        (
            "1d100000+n --let n=1..64 --csv".to_owned(),
            ",50064,65,100064,",
        ),
        (
            format!(
                "1d100000+n*m --let n=1..8 --let m=1..8 --svg {}",
                chart.display()
            ),
            "50064.5",
        ),
    ];
    for (arguments, last_row) in cases {
        let ran = capped(128, &format!("stats {arguments}"), "");
        let last = ran.out.lines().last().unwrap_or("");
        assert!(last.contains(last_row), "{arguments}: {last}{}", ran.err);
    }
}

/// Only the first three of these reports are kept, and the others are found again.
#[test]
fn odds_that_were_let_go_come_back_in_order_with_their_contests() {
    let ran = dicevm("stats '1d100000; n' 3 --let n=1..5 --json");
    let last_words = |line: &str| line[line.find("\"warnings\"").unwrap()..].to_owned();
    let rows: Vec<String> = ran.out.lines().map(last_words).collect();
    assert_eq!(rows.len(), 10);
    for (index, row) in rows.iter().enumerate() {
        let row: serde_json::Value = serde_json::from_str(&format!("{{{row}")).unwrap();
        let n = index % 5 + 1;
        let wins = if index < 5 { n > 3 } else { n < 3 };
        assert_eq!(row["params"], json!({ "n": n }));
        assert_eq!(row["against"][0]["wins"], f64::from(wins));
    }
}

#[test]
fn many_long_faces_are_refused_before_they_are_joined() {
    let die = format!("d{{\"{}\"}}", "x".repeat(60_000));
    let formulas = [
        format!("p = 100000{die}"),
        format!("p = 100000{die}; p"),
        format!("p = 500{die}; p; p; p; p"),
        format!("f := {die}; p = 100000f"),
    ];
    for formula in formulas {
        for flags in ["", "-q", "--json"] {
            let ran = capped(256, &format!("roll - {flags}"), &formula);
            let said = ran.out + &ran.err;
            assert!(
                ran.code == 1 && said.contains("`work` limit"),
                "{said:.300}"
            );
        }
    }
}

#[test]
fn outcomes_with_gigabytes_of_text_are_shown_but_not_listed() {
    let faces: Vec<String> = (0..8).map(|face| format!("\"{face:x<7000}\"")).collect();
    let texts = format!("p = 12d{{{}}}", faces.join(","));
    let labelled = format!("1d100000 [{}] + 0", "x".repeat(60_000));
    for (formula, flag) in [(&texts, "--json"), (&texts, "--csv"), (&labelled, "--csv")] {
        let ran = capped(
            512,
            &format!("stats - {flag} --rolls 1e5 --threads 1"),
            formula,
        );
        let said = ran.out + &ran.err;
        assert!(
            ran.code == 1 && said.contains("1 GiB"),
            "{flag}: {said:.300}"
        );
    }
    let table = capped(512, "stats - --rolls 1e5 --threads 1", &texts);
    assert!(table.code == 0 && table.out.contains("0xxxxx"));
}

#[test]
fn verify_needs_a_few_times_the_size_of_a_record() {
    let record = dicevm("'repeat(repeat(1, 1000), 200)' --json").out;
    assert!(record.len() > 15_000_000);
    // With other spacing, the trees cannot be compared byte for byte.
    for record in [record.replace(":[", ": ["), record] {
        let ran = capped(150, "verify -", &record);
        assert!(ran.out.ends_with(": ok\n"), "{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_record_cannot_raise_its_limits_past_what_its_size_justifies() {
    let formulas = [
        "1000000000d6",
        "repeat(repeat(repeat(1d6, 1000), 1000), 1000)",
        "100000d1000000r<1000000",
    ];
    for formula in formulas {
        let mut record = dicevm("1d6 --json").json().remove(0);
        record["formula"] = formula.into();
        record["limits"] = json!({ "dice": 1e18, "draws": 1e18, "scratch": 1e18, "work": 1e18 });
        let ran = capped(1024, "verify -", &record.to_string());
        assert!(
            ran.out.contains("cannot be checked"),
            "{}{}",
            ran.out,
            ran.err
        );
    }
}
