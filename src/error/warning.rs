//! Formulas that have a meaning, but perhaps not the intended one.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Error, File, Location, Span};

/// A part of a formula that may not mean what its author meant.
///
/// ```
/// let program = dicevm::Program::compile("8d6 d4")?;
/// assert!(program.warnings()[0].hint().unwrap().to_string().contains("8d6+d4"));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(Error);

impl Warning {
    pub(crate) fn new(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self(Error::invalid(span, message, hint))
    }

    /// An error that a dialect lets pass.
    pub(crate) fn tolerated(error: Error) -> Self {
        Self(error)
    }

    pub(crate) fn as_error_mut(&mut self) -> &mut Error {
        &mut self.0
    }

    pub(crate) fn place(&self) -> Span {
        self.0.place()
    }

    pub(crate) fn in_file(self, file: &Arc<File>, base: u32) -> Self {
        Self(self.0.in_file(file, base))
    }

    /// The bytes in doubt, in the program as typed or, if there is a [`location`](Self::location), in that bag.
    pub fn span(&self) -> Range<usize> {
        self.0.span()
    }

    /// How to write each reading. Formulas in a hint stand between backticks.
    pub fn hint(&self) -> Option<impl fmt::Display + '_> {
        self.0.hint()
    }

    /// The place in a bag, if the warning is about one.
    pub fn location(&self) -> Option<Location<'_>> {
        self.0.location()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
