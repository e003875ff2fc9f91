//! The rows of a histogram or a chart: outcomes, binned if they are too many, with a cell for each result.

use dicevm::{Chance, Summary};

use super::number;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Measure {
    Exactly,
    AtLeast,
    AtMost,
}

impl Measure {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exactly => "exactly",
            Self::AtLeast => "at least",
            Self::AtMost => "at most",
        }
    }
}

#[derive(Clone, Default)]
pub struct Cell {
    exactly: f64,
    /// At least and at most, for a row of numbers.
    tails: Option<(f64, f64)>,
    /// The fraction, if the row is one outcome.
    pub fraction: Option<String>,
}

impl Cell {
    pub fn get(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Exactly => Some(self.exactly),
            Measure::AtLeast => self.tails.map(|tails| tails.0),
            Measure::AtMost => self.tails.map(|tails| tails.1),
        }
    }
}

pub struct Row {
    pub label: String,
    pub cells: Vec<Cell>,
}

/// A row's label, and the highest number in it.
type Edge = (String, f64);

fn number_of(chance: &Chance<'_>) -> Option<f64> {
    chance.value().as_f64()
}

/// About `most` rows of numbers at most, and then as many of texts.
pub fn rows(summaries: &[&Summary], most: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let edges = edges(summaries, most);
    rows.extend(edges.iter().map(|(label, _)| Row {
        label: label.clone(),
        cells: Vec::new(),
    }));
    for summary in summaries {
        let mut numbers = summary
            .outcomes()
            .filter(|chance| number_of(chance).is_some())
            .peekable();
        let mut at_most = 0.0;
        for (row, (_, high)) in rows.iter_mut().zip(&edges) {
            let at_least = numbers.peek().and_then(Chance::at_least).unwrap_or(0.0);
            let inside: Vec<Chance<'_>> =
                std::iter::from_fn(|| numbers.next_if(|chance| number_of(chance) <= Some(*high)))
                    .collect();
            at_most = inside.last().and_then(Chance::at_most).unwrap_or(at_most);
            let fraction = if let [only] = inside[..] {
                only.fraction()
            } else {
                None
            };
            row.cells.push(Cell {
                exactly: inside
                    .iter()
                    .fold(0.0, |sum, chance| sum + chance.probability()),
                tails: Some((at_least, at_most)),
                fraction,
            });
        }
    }
    let first_text = rows.len();
    for (column, summary) in summaries.iter().enumerate() {
        for chance in summary
            .outcomes()
            .filter(|chance| number_of(chance).is_none())
        {
            let is_full = rows.len() - first_text >= most;
            let label = number::value(Some(chance.value()));
            let place = rows[first_text..]
                .iter()
                .position(|row| row.label == label)
                .map(|place| first_text + place);
            let place = place
                .or_else(|| (rows.len() - first_text > most).then(|| rows.len() - 1))
                .unwrap_or_else(|| {
                    rows.push(Row {
                        label: if is_full { "others".to_owned() } else { label },
                        cells: vec![Cell::default(); summaries.len()],
                    });
                    rows.len() - 1
                });
            let cell = &mut rows[place].cells[column];
            cell.fraction = (cell.exactly == 0.0).then(|| chance.fraction()).flatten();
            cell.exactly += chance.probability();
        }
    }
    rows
}

fn edges(summaries: &[&Summary], most: usize) -> Vec<Edge> {
    /// Tails with no more than this are gathered into the first and last rows.
    const TAIL: f64 = 1e-4;
    let mut values: Vec<(f64, Chance<'_>)> = summaries
        .iter()
        .flat_map(|summary| summary.outcomes())
        .filter_map(|chance| Some((number_of(&chance)?, chance)))
        .collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    values.dedup_by_key(|value| value.0);
    let (Some(&(least, _)), Some(&(greatest, _))) = (values.first(), values.last()) else {
        return Vec::new();
    };
    let is_whole = values
        .iter()
        .all(|(number, _)| number.fract() == 0.0 && number.abs() < 1e15);
    // A few whole numbers that cannot come up are shown as gaps, as the 6 of an exploding d6 is.
    let has_few_gaps = is_whole && greatest - least < (most as f64).min(1.5 * values.len() as f64);
    if values.len() <= most && !has_few_gaps {
        return values
            .iter()
            .map(|(number, chance)| (number::value(Some(chance.value())), *number))
            .collect();
    }
    let ends = |share: f64| {
        summaries
            .iter()
            .filter_map(move |summary| summary.quantile(share)?.as_f64())
    };
    let (low, high) = (
        ends(TAIL).fold(greatest, f64::min),
        ends(1.0 - TAIL).fold(least, f64::max),
    );
    let (low, high) = if has_few_gaps || low >= high {
        (least, greatest)
    } else {
        (low, high)
    };
    let rough = high / most as f64 - low / most as f64;
    let unit = 10_f64.powf(
        rough
            .max(if is_whole { 1.0 } else { f64::MIN_POSITIVE })
            .log10()
            .floor(),
    );
    let width = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|step| step * unit)
        .find(|&width| width > rough)
        .unwrap_or(10.0 * unit);
    let (first, last) = ((low / width).floor(), (high / width).floor());
    let bins = ((last - first) as usize).min(most + 1);
    let edge = |bin: usize| {
        let (start, next) = (
            (first + bin as f64) * width,
            (first + bin as f64 + 1.0) * width,
        );
        let end = if is_whole {
            next - 1.0
        } else {
            next.next_down()
        };
        let label = match (
            number::decimal(start),
            number::decimal(if is_whole { end } else { next }),
        ) {
            (start, _) if bin == bins && greatest > end => format!("{start} up"),
            (_, end) if bin == 0 && least < start => {
                format!("{} {end}", if is_whole { "up to" } else { "under" })
            }
            (start, end) if start == end => start,
            (start, end) => format!("{start}{}{end}", if is_whole { ".." } else { "..<" }),
        };
        (label, if bin == bins { f64::INFINITY } else { end })
    };
    (0..=bins).map(edge).collect()
}
