//! Odds as JSON: an object for each formula and, in a sweep, for each value.

use std::io::{self, Write};

use dicevm::{Chance, Method, Summary, Value};
use serde::{Serialize, Serializer};
use serde_json::{Map, json};

use super::Findings;
use crate::failure::{Notice, write_json};

#[derive(Serialize)]
struct Object<'a> {
    results: Vec<Odds<'a>>,
    warnings: Vec<Notice<'a>>,
    formula: &'a str,
    params: Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    against: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct Odds<'a> {
    name: Option<&'a str>,
    #[serde(flatten)]
    method: serde_json::Value,
    mean: f64,
    stddev: f64,
    min: Option<Value<'a>>,
    max: Option<Value<'a>>,
    median: Option<Value<'a>>,
    percentiles: Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    success: Option<f64>,
    #[serde(serialize_with = "outcomes")]
    outcomes: &'a Summary,
    errors: f64,
}

#[derive(Serialize)]
struct Outcome<'a> {
    value: Value<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<String>,
    probability: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    fraction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at_least: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at_most: Option<f64>,
}

/// Written one by one, because there may be a million.
fn outcomes<S: Serializer>(summary: &Summary, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(summary.outcomes().map(|chance: Chance<'_>| {
        Outcome {
            value: chance.value(),
            exact: chance
                .value()
                .as_ratio()
                .filter(|&(_, den)| den != 1)
                .map(|(num, den)| format!("{num}/{den}")),
            probability: chance.probability(),
            fraction: chance.fraction(),
            count: chance.count(),
            at_least: chance.at_least(),
            at_most: chance.at_most(),
        }
    }))
}

fn odds<'a>(summary: &'a Summary, percentiles: &[f64]) -> Odds<'a> {
    let mut method = match summary.method() {
        Method::Sampled {
            rolls,
            seed,
            engine,
            ..
        } => {
            json!({ "method": "sampled", "rolls": rolls, "seed": seed, "engine": engine.name(), "margin": summary.margin() })
        }
        _ => json!({ "method": "exact", "truncated": summary.truncated() }),
    };
    if let Some(width) = summary.bin_width() {
        method["bin_width"] = width.into();
    }
    Odds {
        name: summary.name(),
        method,
        mean: summary.mean(),
        stddev: summary.stddev(),
        min: summary.min(),
        max: summary.max(),
        median: summary.quantile(0.5),
        percentiles: percentiles
            .iter()
            .map(|percent| {
                (
                    percent.to_string(),
                    json!(summary.quantile(percent / 100.0)),
                )
            })
            .collect(),
        success: summary.success(),
        outcomes: summary,
        errors: summary.errors(),
    }
}

pub fn write(findings: &Findings<'_>, out: &mut impl Write) -> io::Result<()> {
    let formulas: Vec<_> = findings.by_formula().collect();
    for (place, answer) in formulas
        .iter()
        .flat_map(|answers| answers.iter().enumerate())
    {
        let others = formulas
            .iter()
            .filter_map(|others| others.get(place))
            .filter(|other| !std::ptr::eq(*other, answer));
        let against = others.map(|other| {
            let contest = answer.report.last().against(other.report.last());
            json!({ "formula": other.program.source(), "wins": contest.wins, "ties": contest.ties, "losses": contest.losses })
        });
        let object = Object {
            results: answer
                .report
                .results()
                .iter()
                .map(|summary| odds(summary, &findings.args.percentiles))
                .collect(),
            warnings: answer.notices(),
            formula: answer.program.source(),
            params: answer
                .program
                .params()
                .map(str::to_owned)
                .zip(answer.params.iter().map(|&value| value.into()))
                .collect(),
            against: against.collect(),
        };
        write_json(out, &object)?;
    }
    Ok(())
}
