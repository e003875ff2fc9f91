//! Taking times, and printing them as Markdown tables.

use std::collections::HashMap;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

/// Nanoseconds for one call: the best of many short stretches, since other work on the machine only ever adds time.
#[inline(always)]
pub fn time<T>(mut call: impl FnMut() -> T) -> f64 {
    let mut stretch = |calls: u64| {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(call());
        }
        start.elapsed()
    };
    let mut calls = 1;
    while stretch(calls) < Duration::from_millis(1) {
        calls *= 3;
    }
    let start = Instant::now();
    (0..)
        .take_while(|&done| done < 3 || start.elapsed() < Duration::from_millis(250))
        .map(|_| stretch(calls).as_secs_f64() * 1e9 / calls as f64)
        .fold(f64::INFINITY, f64::min)
}

/// What `peers.py` measures for `argument`; nothing if Python or its package is missing.
pub fn python(argument: &str) -> HashMap<String, f64> {
    let python = std::env::var("PYTHON").unwrap_or_else(|_| "python3".to_owned());
    let output = Command::new(python).arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers.py")).arg(argument).output();
    let text = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    text.lines()
        .filter_map(|line| line.split_once('\t'))
        .filter_map(|(formula, time)| Some((formula.to_owned(), time.parse().ok()?)))
        .collect()
}

/// Prints a row for each formula. The last `ratios` columns get their geometric mean. NaN is "cannot".
pub fn table(title: &str, columns: &[&str], ratios: usize, rows: &[(&str, Vec<f64>)]) {
    let figure = |figure: f64| match figure {
        _ if figure.is_nan() => "–".to_owned(),
        100.0.. => format!("{figure:.0}"),
        10.0.. => format!("{figure:.1}"),
        _ => format!("{figure:.2}"),
    };
    println!("\n{title}\n\n| formula | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
    for (formula, figures) in rows {
        println!("| `{formula}` | {} |", figures.iter().map(|&each| figure(each)).collect::<Vec<_>>().join(" | "));
    }
    let mean = |column: usize| {
        let logs: Vec<f64> = rows.iter().map(|(_, figures)| figures[column].ln()).filter(|log| !log.is_nan()).collect();
        if column + ratios < columns.len() {
            String::new()
        } else {
            format!("**{}**", figure((logs.iter().sum::<f64>() / logs.len() as f64).exp()))
        }
    };
    if ratios > 0 {
        println!("| geometric mean | {} |", (0..columns.len()).map(mean).collect::<Vec<_>>().join(" | "));
    }
}
