//! Odds for a terminal: a histogram, formulas side by side, or a sweep.

use std::io::{self, Write};

use dicevm::{Method, Summary};
use unicode_width::UnicodeWidthStr;

use super::bins::{self, Measure};
use super::number::{decimal, grouped, percent, value};
use super::{Answer, Findings, headline};
use crate::terminal::{self, aligned, clipped, wrapped};

pub fn write(findings: &Findings<'_>, out: &mut impl Write) -> io::Result<()> {
    let (width, height) = terminal::size();
    // Fractions are asked for to be read, so they are binned only when there are very many.
    let page = Page {
        findings,
        width,
        rows: if findings.args.fractions {
            1000
        } else {
            height.saturating_sub(8).clamp(20, 50)
        },
    };
    let series = findings.series();
    let blocks: Vec<Vec<String>> = match (findings.swept().is_empty(), findings.answers.len()) {
        (false, _) => findings
            .by_formula()
            .flat_map(|answers| {
                (0..answers[0].report.results().len()).map(|result| page.sweep(answers, result))
            })
            .collect(),
        (true, 1) => series
            .iter()
            .map(|&(title, summary)| page.histogram(title, summary))
            .collect(),
        (true, _) => [
            page.columns(&series),
            vec![page.summaries(&series), page.contests()],
        ]
        .concat(),
    };
    let blocks: Vec<String> = blocks
        .iter()
        .map(|lines| {
            lines
                .iter()
                .flat_map(|line| [line.trim_end(), "\n"])
                .collect()
        })
        .collect();
    out.write_all(blocks.join("\n").as_bytes())
}

struct Page<'a> {
    findings: &'a Findings<'a>,
    width: usize,
    rows: usize,
}

fn method(summary: &Summary) -> Vec<String> {
    match summary.method() {
        Method::Sampled {
            rolls,
            seed,
            engine,
            ..
        } => vec![
            format!("sampled from {} rolls", grouped(rolls)),
            format!("seed {seed}"),
            format!("engine {}", engine.name()),
        ],
        _ if summary.truncated() > 0.0 => {
            vec![
                "exact".to_owned(),
                format!("but for {:.0e} cut from explosions", summary.truncated()),
            ]
        }
        _ => vec!["exact".to_owned()],
    }
}

/// The mean, with its margin of error if it has one.
fn mean(summary: &Summary) -> String {
    if summary.margin() > 0.0 {
        format!("{} ±{}", decimal(summary.mean()), decimal(summary.margin()))
    } else {
        decimal(summary.mean())
    }
}

fn highest(summary: &Summary) -> String {
    value(summary.max()) + if summary.truncated() > 0.0 { "+" } else { "" }
}

fn bar(share: f64, columns: usize) -> String {
    let eighths = (share * 8.0 * columns as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn figures(summary: &Summary) -> Vec<String> {
    vec![
        mean(summary),
        decimal(summary.stddev()),
        value(summary.quantile(0.5)),
        value(summary.min()),
        highest(summary),
    ]
}

const FIGURES: [&str; 5] = ["mean", "deviation", "median", "min", "max"];

impl Page<'_> {
    fn heading(&self, title: &str, summary: &Summary) -> Vec<String> {
        let mut parts = method(summary);
        match format!("{}: {}", clipped(title, self.width - 1), parts[0]) {
            joined if joined.width() <= self.width => parts[0] = joined,
            _ => parts.insert(0, clipped(title, self.width)),
        }
        wrapped(&parts, ", ", self.width)
    }

    fn histogram(&self, title: &str, summary: &Summary) -> Vec<String> {
        let (rows, shown) = (bins::rows(&[summary], self.rows), self.findings.args.show);
        let others = [Measure::AtLeast, Measure::AtMost]
            .into_iter()
            .take(self.width.saturating_sub(24) / 14)
            .filter(|_| summary.min().is_some());
        let measures: Vec<Measure> = [Measure::Exactly].into_iter().chain(others).collect();
        let mut table = vec![
            ["value"]
                .into_iter()
                .chain(measures.iter().map(|measure| measure.name()))
                .map(str::to_owned)
                .collect::<Vec<_>>(),
        ];
        for row in &rows {
            let chances = measures
                .iter()
                .map(|&measure| row.cells[0].get(measure).map(percent).unwrap_or_default());
            table.push(
                [clipped(&row.label, self.width - 10)]
                    .into_iter()
                    .chain(chances)
                    .collect(),
            );
        }
        let mut lines = aligned(&table, false);
        let room = self.width.saturating_sub(lines[0].width() + 2).min(60);
        let tallest = rows
            .iter()
            .filter_map(|row| row.cells[0].get(shown))
            .fold(f64::MIN_POSITIVE, f64::max);
        for (line, row) in lines[1..].iter_mut().zip(&rows) {
            let (cell, has_fractions) = (&row.cells[0], self.findings.args.fractions);
            let end = if has_fractions {
                cell.fraction.clone().unwrap_or_default()
            } else {
                bar(cell.get(shown).unwrap_or(0.0) / tallest, room)
            };
            line.extend(["  ", &end]);
        }
        [self.heading(title, summary), lines, self.footer(summary)].concat()
    }

    fn footer(&self, summary: &Summary) -> Vec<String> {
        let mut parts: Vec<String> = summary
            .success()
            .map(|success| format!("success {}", percent(success)))
            .into_iter()
            .collect();
        let mut percentiles = Vec::new();
        if summary.min().is_some() {
            parts.extend(
                FIGURES
                    .iter()
                    .zip(figures(summary))
                    .take(3)
                    .map(|(name, figure)| format!("{name} {figure}")),
            );
            parts.push(format!(
                "range {} to {}",
                value(summary.min()),
                highest(summary)
            ));
            percentiles.extend(self.findings.args.percentiles.iter().map(|percent| {
                format!("{percent}%: {}", value(summary.quantile(percent / 100.0)))
            }));
            percentiles
                .iter_mut()
                .take(1)
                .for_each(|first| first.insert_str(0, "percentiles "));
        }
        parts.extend(
            (summary.errors() > 0.0).then(|| format!("errors {}", percent(summary.errors()))),
        );
        let mut notes: Vec<String> = Vec::new();
        if let Method::Sampled { rolls, .. } = summary.method() {
            let margin = 100.0 * 1.96 * (0.25 / rolls as f64).sqrt();
            notes.extend([
                "margin of error".to_owned(),
                "(95% confidence):".to_owned(),
                format!("±{} points", decimal(margin)),
                "on each chance".to_owned(),
            ]);
        }
        let binned = summary.bin_width().map(|width| {
            clipped(
                &format!(
                    "too many different outcomes: binned {} wide",
                    decimal(width)
                ),
                self.width,
            )
        });
        [
            wrapped(&parts, ", ", self.width),
            wrapped(&percentiles, ", ", self.width),
            wrapped(&notes, " ", self.width),
            binned.into_iter().collect(),
        ]
        .concat()
    }

    /// A table whose first column is repeated in as many blocks as the width needs.
    fn split(&self, table: &[Vec<String>], left_first: bool) -> Vec<Vec<String>> {
        let part = |columns: std::ops::Range<usize>| {
            let rows: Vec<Vec<String>> = table
                .iter()
                .map(|row| {
                    row[..1]
                        .iter()
                        .chain(row.iter().take(columns.end).skip(columns.start))
                        .cloned()
                        .collect()
                })
                .collect();
            aligned(&rows, left_first)
        };
        let (mut blocks, mut start) = (Vec::new(), 1);
        while start < table[0].len() {
            let end = (start + 2..=table[0].len())
                .take_while(|&end| part(start..end)[0].width() <= self.width)
                .last()
                .unwrap_or(start + 1);
            blocks.push(part(start..end));
            start = end;
        }
        blocks
    }

    fn columns(&self, series: &[(&str, &Summary)]) -> Vec<Vec<String>> {
        let (summaries, shown): (Vec<&Summary>, _) = (
            series.iter().map(|&(_, summary)| summary).collect(),
            self.findings.args.show,
        );
        let mut table = vec![
            [shown.name().to_owned()]
                .into_iter()
                .chain(series.iter().map(|(title, _)| clipped(title, 20)))
                .collect::<Vec<_>>(),
        ];
        for row in bins::rows(&summaries, self.rows) {
            let chance = |cell: &bins::Cell| {
                cell.fraction
                    .clone()
                    .filter(|_| shown == Measure::Exactly)
                    .or_else(|| cell.get(shown).map(percent))
                    .unwrap_or_default()
            };
            table.push(
                [row.label.clone()]
                    .into_iter()
                    .chain(row.cells.iter().map(chance))
                    .collect(),
            );
        }
        self.split(&table, false)
    }

    fn summaries(&self, series: &[(&str, &Summary)]) -> Vec<String> {
        let mut table = vec![
            [""].into_iter()
                .chain(FIGURES)
                .chain(["method"])
                .map(str::to_owned)
                .collect::<Vec<_>>(),
        ];
        table.extend(series.iter().map(|(title, summary)| {
            [
                vec![clipped(title, 20)],
                figures(summary),
                method(summary)[..1].to_vec(),
            ]
            .concat()
        }));
        self.split(&table, true).join(&String::new())
    }

    /// How the last result of each formula fares against that of each later one.
    fn contests(&self) -> Vec<String> {
        let answers = &self.findings.answers;
        let mut table = vec![["", "beats", "ties", "loses"].map(str::to_owned).to_vec()];
        for (first, second) in (0..answers.len()).flat_map(|first| {
            answers[first + 1..]
                .iter()
                .map(move |second| (&answers[first], second))
        }) {
            let contest = first.report.last().against(second.report.last());
            let [first, second] =
                [first, second].map(|answer| clipped(answer.title(answer.report.last()), 20));
            table.push(
                [format!("{first} against {second}")]
                    .into_iter()
                    .chain([contest.wins, contest.ties, contest.losses].map(percent))
                    .collect(),
            );
        }
        self.split(&table, true).join(&String::new())
    }

    fn sweep(&self, answers: &[Answer<'_>], result: usize) -> Vec<String> {
        let (swept, first) = (self.findings.swept(), &answers[0].report.results()[result]);
        let (place, binding) = swept[0];
        let mut table = Vec::new();
        if let Some(&(_, across)) = swept.get(1) {
            let corner = format!(
                "{} \\ {}",
                clipped(&binding.name, 12),
                clipped(&across.name, 12)
            );
            table.push(
                [corner]
                    .into_iter()
                    .chain(across.values.clone().map(|value| value.to_string()))
                    .collect(),
            );
            for row in answers.chunk_by(|a, b| a.params[place] == b.params[place]) {
                let figures = row
                    .iter()
                    .map(|answer| headline(&answer.report.results()[result]))
                    .map(if first.success().is_some() {
                        percent
                    } else {
                        decimal
                    });
                table.push(
                    [row[0].params[place].to_string()]
                        .into_iter()
                        .chain(figures)
                        .collect(),
                );
            }
        } else {
            let success = |summary: &Summary| summary.success().map(percent);
            let names = if first.success().is_some() {
                &["success"][..]
            } else {
                &FIGURES
            };
            let texts = bins::rows(
                &answers
                    .iter()
                    .map(|answer| &answer.report.results()[result])
                    .collect::<Vec<_>>(),
                8,
            );
            let texts: Vec<&bins::Row> = texts
                .iter()
                .filter(|row| row.cells[0].get(Measure::AtLeast).is_none())
                .collect();
            table.push(
                [clipped(&binding.name, 12)]
                    .into_iter()
                    .chain(names.iter().map(|&name| name.to_owned()))
                    .chain(texts.iter().map(|row| row.label.clone()))
                    .collect(),
            );
            for (index, answer) in answers.iter().enumerate() {
                let summary = &answer.report.results()[result];
                let chances = texts
                    .iter()
                    .filter_map(|row| row.cells[index].get(Measure::Exactly).map(percent))
                    .collect();
                table.push(
                    [
                        vec![answer.params[place].to_string()],
                        success(summary).map_or_else(|| figures(summary), |success| vec![success]),
                        chances,
                    ]
                    .concat(),
                );
            }
        }
        let what = if swept.len() == 1 {
            ""
        } else if first.success().is_some() {
            ", chance of success"
        } else {
            ", mean"
        };
        // If any was sampled, the heading says so.
        let speaker = answers
            .iter()
            .map(|answer| &answer.report.results()[result])
            .find(|summary| summary.method() != Method::Exact)
            .unwrap_or(first);
        [
            self.heading(&format!("{}{what}", answers[0].title(first)), speaker),
            self.split(&table, false).join(&String::new()),
        ]
        .concat()
    }
}
