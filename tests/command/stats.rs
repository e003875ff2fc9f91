//! `dicevm stats`.

use serde_json::json;

use super::{command, dicevm, finish};

#[test]
fn json_says_how_the_odds_were_found() {
    let exact = &dicevm("stats 1d4 --fractions --json").json()[0]["results"][0];
    assert_eq!(
        json!([
            exact["method"],
            exact["mean"],
            exact["min"],
            exact["truncated"],
            exact["outcomes"][3]["fraction"]
        ]),
        json!(["exact", 2.5, 1, 0.0, "1/4"])
    );
    let answer = &dicevm("stats '6/(1d6-1)' --rolls 1_000 --seed 4 --threads 2 --json").json()[0];
    let sampled = &answer["results"][0];
    assert_eq!(
        json!([
            sampled["method"],
            sampled["rolls"],
            sampled["seed"],
            sampled["engine"]
        ]),
        json!(["sampled", 1000, 4, "lanes"])
    );
    assert!(
        sampled["errors"].as_f64() > Some(0.1)
            && answer["warnings"][0]["message"]
                .as_str()
                .unwrap()
                .contains("division by zero")
    );
    assert!(dicevm("stats '\"a\"' --json").json()[0]["results"][0]["mean"].is_null());
}

#[test]
fn results_that_a_later_one_uses_are_left_out_unless_asked_for() {
    let count = |flag: &str| {
        dicevm(&format!("stats 'a = 1d6; b = a+1; 1d4' --json {flag}")).json()[0]["results"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([count(""), count("--all")], [2, 3]);
}

#[test]
fn a_histogram_fits_the_terminal_and_json_stays_whole() {
    for (formula, width) in [
        "1d5000",
        "20d6!",
        "1d100/7",
        "sqrt(1d999) --rolls 9999",
        "2d6 1d12 3d4 4d3 6d2",
    ]
    .into_iter()
    .flat_map(|formula| [(formula, 40), (formula, 80)])
    {
        let out = finish(
            command(&format!("stats {formula}")).env("COLUMNS", width.to_string()),
            b"",
        )
        .out;
        assert!(
            (10..=60).contains(&out.lines().count())
                && out.lines().all(|line| line.chars().count() <= width),
            "{out}"
        );
    }
    assert_eq!(
        dicevm("stats 1d5000 --json").json()[0]["results"][0]["outcomes"]
            .as_array()
            .unwrap()
            .len(),
        5000
    );
    assert!(dicevm("stats 1d6 --rolls 1e4").out.contains("±0.98 points"));
}

#[test]
fn formulas_are_compared_and_parameters_swept() {
    assert_eq!(
        dicevm("stats 1d2 1 --json").json()[0]["against"],
        json!([{ "formula": "1", "wins": 0.5, "ties": 0.5, "losses": 0.0 }])
    );
    let rows = dicevm("stats '1d4+b >= ac' --let b=0..1 --let ac=3..5 --json").json();
    let successes: Vec<_> = rows
        .iter()
        .map(|row| row["results"][0]["success"].clone())
        .collect();
    assert_eq!(
        json!([successes, rows[5]["params"]]),
        json!([[0.5, 0.25, 0.0, 0.75, 0.5, 0.25], { "b": 1, "ac": 5 }])
    );
}

#[test]
fn labels_stay_text_in_csv_and_svg() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("chart.svg");
    let ran = finish(
        command(r#"stats '-0+1d1' 'd{"=SUM(A1)","<b>&,"}' --csv --svg"#).arg(&chart),
        b"",
    );
    let rows: Vec<&str> = ran.out.lines().collect();
    assert_eq!(
        rows[..2],
        [
            "formula,value,probability,at_least,at_most",
            "'-0+1d1,1,1.0,1.0,1.0"
        ]
    );
    assert!(
        rows[2].ends_with(",'=SUM(A1),0.5,,") && rows[3].ends_with(",\"<b>&,\",0.5,,"),
        "{rows:?}"
    );
    let svg = std::fs::read_to_string(chart).unwrap();
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>"));
}

#[test]
fn a_sweep_that_fails_anywhere_writes_only_its_error() {
    let lines = dicevm("stats 1d6/n --let n=-2..2 --json").json();
    assert_eq!(lines.len(), 1);
    assert_eq!(lines[0]["error"]["kind"], "division_by_zero");
}

#[test]
fn a_chart_that_cannot_be_saved_does_not_lose_the_odds() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("missing/chart.svg");
    let ran = finish(command("stats 2d6 --svg").arg(chart), b"");
    assert!(ran.code == 1 && ran.out.contains("mean 7,") && ran.err.contains("cannot write"));
}

#[cfg(unix)]
#[test]
fn a_chart_never_replaces_a_file_that_was_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("a"), "a = 2d6").unwrap();
    std::fs::hard_link(path("a"), path("hard")).unwrap();
    std::os::unix::fs::symlink(path("a"), path("soft")).unwrap();
    for input in ["--file a", "a --bag a", "-"] {
        for chart in ["a", "./a", "hard", "soft"] {
            let output = command(&format!("stats {input} --svg {chart}"))
                .current_dir(&folder)
                .stdin(std::fs::File::open(path("a")).unwrap())
                .output()
                .unwrap();
            assert_eq!(output.status.code(), Some(2), "{input} {chart}");
            assert_eq!(std::fs::read_to_string(path("a")).unwrap(), "a = 2d6");
        }
    }
}

#[cfg(unix)]
#[test]
fn an_old_chart_is_replaced_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("chart.svg");
    let link = folder.path().join("link.svg");
    std::fs::write(&chart, "old").unwrap();
    std::os::unix::fs::symlink(&chart, &link).unwrap();

    let mut cramped = super::limited("trap '' XFSZ; ulimit -f 1", "stats 2d6 --svg");
    let ran = finish(cramped.arg(&link), b"");
    assert!(ran.code == 1 && ran.out.contains("mean 7,"), "{}", ran.err);
    assert_eq!(std::fs::read_to_string(&chart).unwrap(), "old");

    assert_eq!(finish(command("stats 2d6 --svg").arg(&link), b"").code, 0);
    assert!(link.is_symlink() && std::fs::read_to_string(&chart).unwrap().starts_with("<svg"));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_in_a_sweep_prints_the_rows_so_far() {
    for flags in ["", "--exact", "--csv"] {
        let mut stats = command(&format!("stats 1d99999+n --let n=0..9999 {flags}"));
        stats.env("TERM", "xterm").env_remove("CI");
        let mut stats = rexpect::session::spawn_command(stats, Some(60_000)).unwrap();
        stats.exp_string("Ctrl-C").unwrap();
        stats.send_control('c').unwrap();
        let out = stats.exp_eof().unwrap();
        // With n at 0, the median is 50000. No row is from a few sampled rolls.
        assert!(out.contains("interrupted"), "{out}");
        assert!(out.contains("50000") && !out.contains("sampled"), "{out}");
    }
}

#[test]
fn right_to_left_text_leaves_the_columns_in_order() {
    let table = dicevm(r#"stats 'if 1d2 == 1 then "אש" else "ice"'"#).out;
    assert!(
        table.contains("\n   \u{2068}אש\u{2069}   50.00%"),
        "{table}"
    );
    assert!(table.contains("\n  ice   50.00%"), "{table}");
}
