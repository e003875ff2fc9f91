//! Odds as JSON: an object for each formula and, in a sweep, for each value.

use std::io::{self, Write};

use dicevm::{Chance, Method, Summary, Value};
use serde::{Serialize, Serializer};
use serde_json::{Map, json};

use super::error::ReportError;
use super::findings::Findings;
use super::listing::TextRoom;
use super::notice::Notice;

#[derive(Serialize)]
struct Object<'a> {
    results: Vec<Odds<'a>>,
    warnings: Vec<Notice>,
    formula: &'a str,
    params: Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    against: Vec<Rival<'a>>,
}

#[derive(Serialize)]
struct Rival<'a> {
    formula: &'a str,
    wins: f64,
    ties: f64,
    losses: f64,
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
            json!({ "method": "sampled", "rolls": rolls, "seed": seed, "seed_text": seed.to_string(), "engine": engine.name(), "margin": summary.margin() })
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

impl Findings<'_> {
    /// Writes a line of JSON for each formula and, in a sweep, for each value.
    ///
    /// # Errors
    /// If `out` fails, or the outcomes of one answer have over 1 GiB of text.
    pub fn write_json(&self, mut out: impl Write) -> Result<(), ReportError> {
        let programs = self.study.programs;
        self.for_each_answer(|answer| {
            let program = &programs[answer.formula];
            let summaries = answer.report.results();
            let mut room = TextRoom::new();
            for summary in summaries {
                room.reserve(summary, 0)?;
            }
            let names = program.params().map(str::to_owned);
            let values = answer.params.iter().map(|&value| value.into());
            let rivals = answer.against.iter().map(|(rival, contest)| Rival {
                formula: programs[*rival].source(),
                wins: contest.wins,
                ties: contest.ties,
                losses: contest.losses,
            });
            let results = summaries
                .iter()
                .map(|summary| odds(summary, &self.study.percentiles));
            let object = Object {
                results: results.collect(),
                warnings: Notice::of_report(&answer.report),
                formula: program.source(),
                params: names.zip(values).collect(),
                against: rivals.collect(),
            };
            serde_json::to_writer(&mut out, &object).map_err(io::Error::from)?;
            Ok(writeln!(out)?)
        })
    }
}
