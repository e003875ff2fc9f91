//! Odds for a spreadsheet: a row for each outcome or, in a sweep, for each value.

use std::io::{self, Write};

use dicevm::{Style, Value};

use super::Findings;

/// A spreadsheet would run a cell that starts with one of these signs. An apostrophe keeps it text.
fn text(typed: &str) -> String {
    let text = Style::Plain.escape(typed);
    if text
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        format!("'{text}")
    } else {
        text
    }
}

fn number(number: Option<f64>) -> String {
    number
        .filter(|number| number.is_finite())
        .map(|number| serde_json::Value::from(number).to_string())
        .unwrap_or_default()
}

fn value(value: Option<Value<'_>>) -> String {
    match value {
        Some(value) if value.as_i64().is_none() => value.as_f64().map_or_else(
            || text(&value.to_string()),
            |fraction| number(Some(fraction)),
        ),
        value => value
            .and_then(|value| value.as_i64())
            .map(|whole| whole.to_string())
            .unwrap_or_default(),
    }
}

pub fn write(findings: &Findings<'_>, out: &mut impl Write) -> io::Result<()> {
    let (swept, mut writer) = (findings.swept(), ::csv::Writer::from_writer(out));
    let mut row = |cells: Vec<String>| {
        writer
            .write_record(cells)
            .map_err(|error| match error.into_kind() {
                ::csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            })
    };
    let outcome = &["value", "probability", "at_least", "at_most", "fraction"]
        [..4 + usize::from(findings.args.fractions)];
    let columns = if swept.is_empty() {
        outcome
    } else {
        &[
            "success", "mean", "stddev", "median", "min", "max", "errors",
        ]
    };
    let names = ["formula"]
        .into_iter()
        .chain(swept.iter().map(|(_, binding)| binding.name.as_str()));
    row(names.chain(columns.iter().copied()).map(text).collect())?;
    for (answer, summary) in findings.answers.iter().flat_map(|answer| {
        answer
            .report
            .results()
            .iter()
            .map(move |summary| (answer, summary))
    }) {
        let title = text(answer.title(summary));
        if swept.is_empty() {
            for chance in summary.outcomes() {
                let chances = [
                    Some(chance.probability()),
                    chance.at_least(),
                    chance.at_most(),
                ]
                .map(number);
                row([title.clone(), value(Some(chance.value()))]
                    .into_iter()
                    .chain(chances)
                    .chain(chance.fraction())
                    .collect())?;
            }
        } else {
            let params = swept
                .iter()
                .map(|&(place, _)| answer.params[place].to_string());
            let figures = [
                summary.success(),
                Some(summary.mean()),
                Some(summary.stddev()),
            ]
            .map(number);
            let values = [summary.quantile(0.5), summary.min(), summary.max()].map(value);
            row([title]
                .into_iter()
                .chain(params)
                .chain(figures)
                .chain(values)
                .chain([number(Some(summary.errors()))])
                .collect())?;
        }
    }
    writer.flush()
}
