//! What is known of the terminal, and fitting text to it.

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use dicevm::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::args::Options;

pub fn uses_color(options: &Options, stream: &impl RawStream) -> bool {
    match options.color {
        clap::ColorChoice::Auto => AutoStream::choice(stream) != ColorChoice::Never,
        choice => choice == clap::ColorChoice::Always,
    }
}

/// The style for standard output.
pub fn style(options: &Options) -> Style {
    if uses_color(options, &std::io::stdout()) {
        Style::Ansi
    } else {
        Style::Plain
    }
}

/// The columns and rows of standard output, or usual ones if it is no terminal.
pub fn size() -> (usize, usize) {
    let measured = terminal_size::terminal_size_of(std::io::stdout())
        .map(|(width, height)| (width.0.into(), height.0.into()));
    let columns = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let (width, height) = measured.unwrap_or((80, 50));
    (columns.unwrap_or(width).clamp(20, 500), height)
}

/// A user's text as one harmless line of at most `most` columns.
pub fn clipped(text: &str, most: usize) -> String {
    let text = Style::Plain.escape(text);
    if text.width() <= most {
        return text;
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < most
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Sets cells in columns, to the right but for the first if `left_first`. Wide characters count double.
pub fn aligned(rows: &[Vec<String>], left_first: bool) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns)
        .map(|column| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.width())
                .max()
                .unwrap_or(0)
        })
        .collect();
    let cell = |(column, (cell, width)): (usize, (&String, &usize))| {
        let padding = " ".repeat(width - cell.width());
        if column == 0 && left_first {
            format!("{cell}{padding}")
        } else {
            padding + cell
        }
    };
    rows.iter()
        .map(|row| {
            row.iter()
                .zip(&widths)
                .enumerate()
                .map(cell)
                .collect::<Vec<_>>()
                .join("  ")
        })
        .collect()
}

/// Joins `parts` into as few lines of `width` columns as hold them.
pub fn wrapped(parts: &[String], separator: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines
            .last_mut()
            .filter(|line| line.width() + separator.len() + part.width() <= width)
        {
            Some(line) => line.extend([separator, part]),
            None => lines.push(clipped(part, width)),
        }
    }
    lines
}
