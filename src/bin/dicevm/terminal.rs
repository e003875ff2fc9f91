//! What is known of the terminal.

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use dicevm::Style;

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
