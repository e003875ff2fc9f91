//! `/odds`: a line about each result.

use super::fit::shortened;
use super::{Chat, Reply};
use crate::{Error, Limit, Method, Summary};

/// Results past these are only counted.
const MOST_RESULTS: usize = 5;

impl Chat {
    pub(super) fn odds(&self, speaker: &str, formula: &str) -> Result<Vec<Reply>, Error> {
        let program = self.compiler(speaker).compile(formula)?;
        let mut analysis = program.analysis().threads(1).intermediate(false);
        // A unit of work is about two nanoseconds.
        analysis.effort = (
            2 * self.limits.get(Limit::Work),
            self.limits.get(Limit::Exact),
        );
        // The seed is fixed, so the same question gets the same answer, and the chat's own dice are left alone.
        let report = analysis.odds(0)?;
        let mut lines: Vec<String> = report
            .results()
            .iter()
            .take(MOST_RESULTS)
            .map(|summary| self.style.escape(&line(summary)))
            .collect();
        lines.extend(
            report
                .results()
                .len()
                .checked_sub(MOST_RESULTS + 1)
                .map(|more| format!("and {} more", more + 1)),
        );
        let mut replies = self.packed(false, lines.into_iter(), "; ");
        replies.extend(self.warn(report.warnings().iter()));
        Ok(replies)
    }
}

fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 0.05 => "under 0.1%".to_owned(),
        percent if (99.95..100.0 - 1e-9).contains(&percent) => "over 99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

fn line(summary: &Summary) -> String {
    let mut parts: Vec<String> = summary
        .success()
        .map(|success| format!("{} success", percent(success)))
        .into_iter()
        .collect();
    if let (true, Some(low), Some(high), Some(median)) = (
        parts.is_empty(),
        summary.min(),
        summary.max(),
        summary.quantile(0.5),
    ) {
        let range = match (summary.is_open_below(), summary.is_open_above()) {
            (false, false) => format!("from {low} to {high}"),
            (false, true) => format!("from {low} up"),
            (true, false) => format!("from {high} down"),
            (true, true) => "no lowest or highest".to_owned(),
        };
        parts.push(format!(
            "mean {:.2}, deviation {:.2}, median {median}, {range}",
            summary.mean(),
            summary.stddev()
        ));
    }
    let texts = summary
        .outcomes()
        .filter(|outcome| outcome.value().as_f64().is_none())
        .take(8);
    parts.extend(texts.map(|outcome| {
        format!(
            "{} {}",
            shortened(&outcome.value().to_string(), 30),
            percent(outcome.probability())
        )
    }));
    parts.extend(
        summary
            .error()
            .map(|error| format!("{} fail ({error})", percent(summary.errors()))),
    );
    let method = match summary.method() {
        Method::Sampled { rolls, .. } => format!("from {rolls} rolls"),
        Method::Exact => "exact".to_owned(),
    };
    format!(
        "{}: {} ({method})",
        shortened(summary.text(), 80),
        parts.join(", ")
    )
}
