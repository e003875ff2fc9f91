//! An error or a warning, as JSON has it.

use std::ops::Range;

use dicevm::{Error, Location, Report, Warning};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::number::percent;

#[derive(Clone)]
pub enum Notice {
    Error(Error),
    Warning(Warning),
    /// A share of the runs failed with the error.
    Failures(f64, Error),
}

impl Notice {
    /// A report's warnings, and one for the runs that failed.
    pub(super) fn of_report(report: &Report) -> Vec<Self> {
        let last = report.last();
        let failures = last
            .error()
            .map(|error| Self::Failures(last.errors(), error.clone()));
        let warnings = report.warnings().iter().cloned().map(Self::Warning);
        warnings.chain(failures).collect()
    }

    pub fn message(&self) -> String {
        match self {
            Self::Error(error) => error.to_string(),
            Self::Warning(warning) => warning.to_string(),
            Self::Failures(share, error) => format!("{} of runs fail: {error}", percent(*share)),
        }
    }

    pub fn span(&self) -> Range<usize> {
        match self {
            Self::Error(error) | Self::Failures(_, error) => error.span(),
            Self::Warning(warning) => warning.span(),
        }
    }

    pub fn hint(&self) -> Option<String> {
        match self {
            Self::Error(error) | Self::Failures(_, error) => error.hint().map(|h| h.to_string()),
            Self::Warning(warning) => warning.hint().map(|hint| hint.to_string()),
        }
    }

    pub fn location(&self) -> Option<Location<'_>> {
        match self {
            Self::Error(error) | Self::Failures(_, error) => error.location(),
            Self::Warning(warning) => warning.location(),
        }
    }
}

impl Serialize for Notice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Self::Error(error) | Self::Failures(_, error) = self {
            map.serialize_entry("kind", error.kind().name())?;
        }
        map.serialize_entry("message", &self.message())?;
        map.serialize_entry("span", &[self.span().start, self.span().end])?;
        if let Some(hint) = self.hint() {
            map.serialize_entry("hint", &hint)?;
        }
        if let Some(location) = self.location() {
            map.serialize_entry("file", location.file())?;
            map.serialize_entry("line", &location.line())?;
            map.serialize_entry("column", &location.column())?;
        }
        map.end()
    }
}
