//! Why the command failed, and showing errors and warnings under the formula.

use std::io::{self, Write};
use std::ops::Range;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::CommandFactory;
use dicevm::{Error, Location, Style, Warning};
use serde::Serialize;
use serde_json::json;

use crate::args::{Cli, Options};
use crate::terminal;

pub enum Failure {
    /// An error, and the program that it is in.
    Formula(String, Error),
    File(String),
    Output(io::Error),
    Usage(String),
    /// What went wrong is in the output already.
    Reported,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    pub fn formula(text: &str, error: Error) -> Self {
        Self::Formula(text.to_owned(), error)
    }

    /// Says what went wrong as far as that is still possible, and gives the exit code.
    pub fn report(self, options: &Options, out: &mut impl Write) -> ExitCode {
        let said = match self {
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => {
                writeln!(io::stderr(), "error: cannot write the output: {error}")
            }
            Self::Usage(message) => {
                let _ = Cli::command()
                    .error(
                        clap::error::ErrorKind::InvalidValue,
                        Style::Plain.escape(&message),
                    )
                    .print();
                return ExitCode::from(2);
            }
            Self::Formula(_, error) if options.json => {
                write_json(out, &json!({ "error": Notice::of_error(&error) }))
            }
            Self::Formula(text, error) => {
                Notice::of_error(&error).show(options, Level::ERROR, &text)
            }
            Self::File(message) if options.json => write_json(
                out,
                &json!({ "error": { "kind": "file", "message": message, "span": [0, 0] } }),
            ),
            Self::File(message) => {
                writeln!(io::stderr(), "error: {}", Style::Plain.escape(&message))
            }
            Self::Reported => Ok(()),
        };
        let _ = said.and_then(|()| out.flush());
        ExitCode::FAILURE
    }
}

pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// An error or a warning, as JSON has it.
#[derive(Serialize)]
pub struct Notice<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    message: String,
    span: [usize; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(flatten)]
    place: Option<Place<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    #[serde(skip)]
    text: &'a str,
}

impl<'a> Notice<'a> {
    fn new(
        message: String,
        span: Range<usize>,
        hint: Option<impl ToString>,
        location: Option<Location<'a>>,
    ) -> Self {
        let place = location.map(|place| Place {
            file: place.file(),
            line: place.line(),
            column: place.column(),
            text: place.text(),
        });
        Self {
            kind: None,
            message,
            span: [span.start, span.end],
            hint: hint.map(|hint| hint.to_string()),
            place,
        }
    }

    fn of_error(error: &'a Error) -> Self {
        Self {
            kind: Some(error.kind().name()),
            ..Self::new(
                error.to_string(),
                error.span(),
                error.hint(),
                error.location(),
            )
        }
    }

    pub fn of_warning(warning: &'a Warning) -> Self {
        Self::new(
            warning.to_string(),
            warning.span(),
            warning.hint(),
            warning.location(),
        )
    }

    /// The warning that a share of the runs failed with `error`.
    pub fn of_failures(share: &str, error: &'a Error) -> Self {
        Self {
            message: format!("{share} of runs fail: {error}"),
            ..Self::of_error(error)
        }
    }

    pub fn warn(&self, options: &Options, program: &str) {
        // A warning that cannot be written is no reason to withhold the result.
        let _ = self.show(options, Level::WARNING, program);
    }

    fn show(&self, options: &Options, level: Level<'_>, program: &str) -> io::Result<()> {
        let (line, number, span) = excerpt(
            self.place.as_ref().map_or(program, |place| place.text),
            self.span[0]..self.span[1],
        );
        let (message, hint) = (
            terminal::clipped(&self.message, 300),
            self.hint
                .as_deref()
                .map(|hint| terminal::clipped(hint, 1000)),
        );
        let snippet = (!line.is_empty()).then(|| {
            Snippet::source(&line)
                .line_start(number)
                .annotation(AnnotationKind::Primary.span(span))
        });
        let report = [
            annotate_snippets::Group::with_title(level.primary_title(&message))
                .elements(snippet)
                .elements(hint.map(|hint| Level::HELP.message(hint))),
        ];
        let renderer = if terminal::uses_color(options, &io::stderr()) {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        writeln!(io::stderr(), "{}", renderer.term_width(400).render(&report))
    }
}

/// The line in which `span` starts, made harmless and cut down to its neighbourhood; its number; and the span in it.
fn excerpt(text: &str, span: Range<usize>) -> (String, usize, Range<usize>) {
    const NEAR: usize = 48;
    let (before, rest) = text.split_at_checked(span.start).unwrap_or((text, ""));
    let number = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    let rest = rest.split(['\n', '\r']).next().unwrap_or("");
    let (marked, after) = rest.split_at_checked(span.len()).unwrap_or((rest, ""));
    let before = before
        .rsplit(['\n', '\r'])
        .next()
        .unwrap_or("")
        .trim_start_matches('\u{feff}');
    let before = before
        .char_indices()
        .rev()
        .nth(NEAR)
        .filter(|&(start, _)| start > 0)
        .map_or_else(
            || before.to_owned(),
            |(start, _)| format!("…{}", &before[start..]),
        );
    let (before, marked) = (
        Style::Plain.escape(&before),
        terminal::clipped(marked, NEAR),
    );
    (
        format!("{before}{marked}{}", terminal::clipped(after, NEAR)),
        number,
        before.len()..before.len() + marked.len(),
    )
}
