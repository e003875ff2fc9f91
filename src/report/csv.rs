//! Odds for a spreadsheet: a row for each outcome or, in a sweep, for each value.

use std::io::{self, Write};

use ::csv::Writer;

use super::error::ReportError;
use super::findings::Findings;
use super::listing::TextRoom;
use super::study::Approach;
use crate::{Style, Value};

/// A spreadsheet would run a cell that starts with one of these signs. An apostrophe keeps it text.
fn text(typed: &str) -> String {
    const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let text = Style::Plain.escape(typed);
    if text.trim_start().starts_with(SIGNS) {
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

fn value(value: Value<'_>) -> String {
    match (value.as_i64(), value.as_f64()) {
        (Some(whole), _) => whole.to_string(),
        (None, Some(fraction)) => number(Some(fraction)),
        (None, None) => text(&value.to_string()),
    }
}

fn write_row(writer: &mut Writer<impl Write>, cells: &[impl AsRef<[u8]>]) -> io::Result<()> {
    // The library's own conversion would hide a closed pipe.
    writer
        .write_record(cells)
        .map_err(|error| match error.into_kind() {
            ::csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
}

impl Findings<'_> {
    /// Writes comma-separated values: a row for each outcome or, in a sweep, for each value.
    ///
    /// # Errors
    /// If `out` fails, or the rows of one formula would have over 1 GiB of text.
    pub fn write_csv(&self, out: impl Write) -> Result<(), ReportError> {
        let mut writer = Writer::from_writer(out);
        if self.study.swept().is_empty() {
            write_outcomes(self, &mut writer)?;
        } else {
            write_sweep(self, &mut writer)?;
        }
        Ok(writer.flush()?)
    }
}

fn write_outcomes(
    findings: &Findings<'_>,
    writer: &mut Writer<impl Write>,
) -> Result<(), ReportError> {
    let mut header = vec!["formula", "value", "probability", "at_least", "at_most"];
    if findings.study.approach == Approach::Fractions {
        header.push("fraction");
    }
    write_row(writer, &header)?;
    for (formula, sheet) in findings.sheets.iter().enumerate() {
        let report = findings.report(formula, 0)?;
        let results = || sheet.results.iter().zip(report.results());
        let mut room = TextRoom::new();
        for (series, summary) in results() {
            room.reserve(summary, series.title.len())?;
        }
        for (series, summary) in results() {
            let title = text(&series.title);
            for chance in summary.outcomes() {
                let mut row = vec![title.clone(), value(chance.value())];
                row.push(number(Some(chance.probability())));
                row.extend([chance.at_least(), chance.at_most()].map(number));
                row.extend(chance.fraction());
                write_row(writer, &row)?;
            }
        }
    }
    Ok(())
}

fn write_sweep(findings: &Findings<'_>, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let swept = findings.study.swept();
    let mut header = vec!["formula".to_owned()];
    header.extend(swept.iter().map(|range| text(range.name)));
    header.extend(
        [
            "success", "mean", "stddev", "median", "min", "max", "errors",
        ]
        .map(text),
    );
    write_row(writer, &header)?;
    for sheet in &findings.sheets {
        for combination in 0..sheet.last().figures.len() {
            let params = findings.study.values(combination);
            for series in &sheet.results {
                let figures = &series.figures[combination];
                let mut row = vec![text(&series.title)];
                row.extend(swept.iter().map(|range| params[range.place].to_string()));
                row.extend([figures.success, Some(figures.mean), Some(figures.stddev)].map(number));
                for figure in [figures.median, figures.min, figures.max] {
                    row.push(figure.map(value).unwrap_or_default());
                }
                row.push(number(Some(figures.errors)));
                write_row(writer, &row)?;
            }
        }
    }
    Ok(())
}
