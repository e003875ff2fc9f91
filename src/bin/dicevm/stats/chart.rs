//! Odds as an SVG chart: bars for one result, and lines for several or for a sweep.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::bins;
use super::number::decimal;
use super::{Findings, headline};
use crate::terminal::clipped;

/// The palette of Okabe and Ito, whose colours most colour-blind readers can tell apart.
const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const FONT: &str = "sans-serif";
const WIDTH: u32 = 760;
const PLOT_HEIGHT: u32 = 400;
const LEGEND_ROW: u32 = 22;

struct Chart {
    x_title: String,
    y_title: String,
    /// The label of each place along the x axis.
    places: Vec<String>,
    series: Vec<(String, Vec<f64>)>,
    is_percent: bool,
    has_bars: bool,
}

/// A user's text for a chart. The drawing library escapes markup; XML has no way at all to hold these two.
fn label(text: &str, most: usize) -> String {
    clipped(text, most).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn of_outcomes(findings: &Findings<'_>) -> Chart {
    let (series, shown) = (findings.series(), findings.args.show);
    let rows = bins::rows(
        &series
            .iter()
            .map(|&(_, summary)| summary)
            .collect::<Vec<_>>(),
        60,
    );
    let chances = |column: usize| {
        rows.iter()
            .map(|row| row.cells[column].get(shown).unwrap_or(f64::NAN))
            .collect()
    };
    Chart {
        x_title: "result".to_owned(),
        y_title: format!("chance of {} this", shown.name()),
        places: rows.iter().map(|row| row.label.clone()).collect(),
        series: series
            .iter()
            .enumerate()
            .map(|(column, (title, _))| ((*title).to_owned(), chances(column)))
            .collect(),
        is_percent: true,
        has_bars: series.len() == 1
            || rows
                .iter()
                .any(|row| row.cells[0].get(bins::Measure::AtLeast).is_none()),
    }
}

/// The last range runs along the x axis, and each value of the first, if there are two, has a line.
fn of_sweep(findings: &Findings<'_>) -> Chart {
    let swept = findings.swept();
    let (along, outer) = (
        swept[swept.len() - 1].1,
        swept.first().filter(|_| swept.len() == 2),
    );
    let places: Vec<String> = along
        .values
        .clone()
        .map(|value| value.to_string())
        .collect();
    let line = |answers: &[super::Answer<'_>]| {
        let title = answers[0].title(answers[0].report.last());
        let title = outer.map_or_else(
            || title.to_owned(),
            |(place, binding)| format!("{} = {}: {title}", binding.name, answers[0].params[*place]),
        );
        (
            title,
            answers
                .iter()
                .map(|answer| headline(answer.report.last()))
                .collect(),
        )
    };
    let is_percent = findings
        .answers
        .iter()
        .all(|answer| answer.report.last().success().is_some());
    Chart {
        x_title: along.name.clone(),
        y_title: if is_percent {
            "chance of success"
        } else {
            "mean"
        }
        .to_owned(),
        series: findings
            .by_formula()
            .flat_map(|answers| answers.chunks(places.len()))
            .map(line)
            .collect(),
        places,
        is_percent,
        has_bars: false,
    }
}

pub fn draw(findings: &Findings<'_>) -> Result<String, String> {
    let (chart, mut svg) = (
        if findings.swept().is_empty() {
            of_outcomes(findings)
        } else {
            of_sweep(findings)
        },
        String::new(),
    );
    chart.draw(&mut svg).map_err(|error| error.to_string())?;
    Ok(svg)
}

impl Chart {
    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let titles: Vec<String> = self
            .series
            .iter()
            .map(|(title, _)| label(title, 90))
            .collect();
        let entry = (titles
            .iter()
            .map(|title| title.chars().count())
            .max()
            .unwrap_or(0) as u32
            * 8
            + 50)
            .min(WIDTH - 80);
        let across = (WIDTH - 80) / entry;
        let legend_height = (titles.len() as u32).div_ceil(across) * LEGEND_ROW + 12;
        let root =
            SVGBackend::with_string(svg, (WIDTH, PLOT_HEIGHT + legend_height)).into_drawing_area();
        root.fill(&WHITE)?;
        let (legend, plot) = root.split_vertically(legend_height);
        for (index, title) in (0..).zip(&titles) {
            let (x, y) = (
                (76 + index % across * entry) as i32,
                (22 + index / across * LEGEND_ROW) as i32,
            );
            legend.draw(&Rectangle::new(
                [(x, y - 6), (x + 18, y + 5)],
                COLORS[index as usize % COLORS.len()].filled(),
            ))?;
            legend.draw_text(
                title,
                &TextStyle::from((FONT, 18)).pos(Pos::new(HPos::Left, VPos::Center)),
                (x + 25, y),
            )?;
        }

        let heights = || {
            self.series
                .iter()
                .flat_map(|(_, heights)| heights)
                .copied()
                .filter(|height| height.abs() < 1e300)
        };
        let (low, high) = (heights().fold(0.0, f64::min), heights().fold(0.0, f64::max));
        let high = if high > low {
            high + (high - low) * 0.04
        } else {
            low + 1.0
        };
        let places = self.places.len();
        let mut chart = ChartBuilder::on(&plot)
            .margin(12)
            .margin_right(24)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(-0.6..places as f64 - 0.4, low..high)?;
        let widest = self
            .places
            .iter()
            .map(|place| place.chars().count())
            .max()
            .unwrap_or(1)
            .min(16);
        let x_label = |x: &f64| {
            self.places
                .get(x.round() as usize)
                .filter(|_| (x - x.round()).abs() < 1e-6 && *x > -0.5)
                .map_or_else(String::new, |place| label(place, 16))
        };
        let y_label = |y: &f64| {
            if self.is_percent {
                format!("{}%", decimal(y * 100.0))
            } else {
                decimal(*y)
            }
        };
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(225, 225, 225))
            .x_labels((places + 1).min(660 / (8 * widest + 10)))
            .y_labels(8)
            .x_label_formatter(&x_label)
            .y_label_formatter(&y_label)
            .x_desc(label(&self.x_title, 60))
            .y_desc(&self.y_title)
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 17))
            .draw()?;

        for (index, (_, heights)) in self.series.iter().enumerate() {
            let color = COLORS[index % COLORS.len()];
            let points = heights
                .iter()
                .enumerate()
                .map(|(place, &height)| (place as f64, height))
                .filter(|(_, height)| height.abs() < 1e300);
            if self.has_bars {
                let width = 0.84 / self.series.len() as f64;
                let left = index as f64 * width - 0.42;
                chart.draw_series(points.filter(|&(_, y)| y > 0.0).map(|(x, y)| {
                    Rectangle::new([(x + left, 0.0), (x + left + width, y)], color.filled())
                }))?;
            } else {
                chart.draw_series(LineSeries::new(points.clone(), color.stroke_width(2)))?;
                chart.draw_series(
                    points
                        .filter(|_| places <= 100)
                        .map(|point| Circle::new(point, 3, color.filled())),
                )?;
            }
        }
        Ok(root.present()?)
    }
}
