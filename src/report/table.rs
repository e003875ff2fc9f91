//! Fitting text to a width. Wide characters count double.

use std::io::{self, Write};
use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::trace::{Style, isolated};

/// A user's text as one harmless line of at most `most` columns.
///
/// ```
/// assert_eq!(dicevm::report::clipped("力の\nダイス", 6), "力の …");
/// ```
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

/// Joins `parts` into as few lines of `width` columns as hold them, and writes those.
pub(super) fn write_wrapped(
    out: &mut dyn Write,
    parts: &[String],
    separator: &str,
    width: usize,
) -> io::Result<()> {
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            Some(line) if line.width() + separator.len() + part.width() <= width => {
                line.extend([separator, part]);
            }
            _ => lines.push(clipped(part, width)),
        }
    }
    lines
        .iter()
        .try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

const GAP: &str = "  ";

/// Rows that each have a label and cells, set in columns to the right.
#[derive(Default)]
pub(super) struct Table {
    /// Each row's label and cells, separated by tabs, which clipped text never holds.
    rows: Vec<String>,
    widths: Vec<usize>,
    has_labels_left: bool,
}

impl Table {
    pub fn with_labels_left() -> Self {
        Self {
            has_labels_left: true,
            ..Self::default()
        }
    }

    pub fn push(&mut self, label: &str, cells: impl IntoIterator<Item: AsRef<str>>) {
        let mut row = label.to_owned();
        for cell in cells {
            row.extend(["\t", cell.as_ref()]);
        }
        for (column, cell) in row.split('\t').enumerate() {
            match self.widths.get_mut(column) {
                Some(width) => *width = cell.width().max(*width),
                None => self.widths.push(cell.width()),
            }
        }
        self.rows.push(row);
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let columns = 1..self.widths.len();
        self.rows
            .iter()
            .map(move |row| self.line(row, columns.clone()))
    }

    fn line(&self, row: &str, columns: Range<usize>) -> String {
        let mut cells = row.split('\t').zip(&self.widths);
        let padding = |cell: &str, width: usize| " ".repeat(width - cell.width());
        // Right-to-left text would otherwise reverse the order of the columns after it.
        let shown = |cell: &str| isolated(cell.to_owned());
        let mut line = match cells.next() {
            Some((label, &width)) if self.has_labels_left => shown(label) + &padding(label, width),
            Some((label, &width)) => padding(label, width) + &shown(label),
            None => String::new(),
        };
        for (cell, &width) in cells.skip(columns.start - 1).take(columns.len()) {
            line.extend([GAP, &padding(cell, width), &shown(cell)]);
        }
        line
    }

    /// Writes the table in as many blocks as `width` needs, with the labels repeated in each.
    pub fn write(&self, out: &mut dyn Write, width: usize) -> io::Result<()> {
        let mut start = 1;
        while start < self.widths.len() {
            let mut used = self.widths[0];
            let fits = |column: &&usize| {
                used += GAP.len() + **column;
                used <= width
            };
            let end = start + self.widths[start..].iter().take_while(fits).count().max(1);
            if start > 1 {
                writeln!(out)?;
            }
            for row in &self.rows {
                writeln!(out, "{}", self.line(row, start..end).trim_end())?;
            }
            start = end;
        }
        Ok(())
    }
}
