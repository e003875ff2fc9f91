//! Why there is no report.

use std::{fmt, io};

use crate::Error;

/// Why odds could not be found or written, or records could not be read.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReportError {
    /// A formula has no odds.
    Formula {
        /// The formula's text, which the error's span indexes.
        formula: String,
        /// What went wrong.
        error: Error,
    },
    /// The study asks for something that it may not, such as a sweep of three ranges.
    Request(String),
    /// The output would be too large.
    TooLarge(String),
    /// The text is not a list of records.
    Records(String),
    /// The output could not be written.
    Output(io::Error),
}

impl From<io::Error> for ReportError {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl fmt::Display for ReportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Formula { error, .. } => error.fmt(f),
            Self::Request(message) | Self::TooLarge(message) | Self::Records(message) => {
                f.write_str(message)
            }
            Self::Output(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ReportError {}
