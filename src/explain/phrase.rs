//! A piece of an explanation.

use crate::arith::Compare;

/// A phrase is cut after so many characters.
pub(super) const LONGEST: usize = 2000;

#[derive(Clone)]
pub(super) struct Phrase {
    pub words: String,
    /// Whether it needs brackets inside another.
    pub is_loose: bool,
}

impl Phrase {
    pub fn tight(mut words: String) -> Self {
        if words.len() > LONGEST
            && let Some((end, _)) = words.char_indices().nth(LONGEST)
        {
            words.replace_range(end.., "…");
        }
        let is_loose = false;
        Self { words, is_loose }
    }

    pub fn loose(words: String) -> Self {
        Self {
            is_loose: true,
            ..Self::tight(words)
        }
    }

    /// As it stands inside another phrase.
    pub fn enclosed(&self) -> String {
        self.bracketed_if(self.is_loose)
    }

    /// As it stands where a single number is expected.
    pub fn as_number(&self) -> String {
        self.bracketed_if(self.words.contains(' '))
    }

    fn bracketed_if(&self, needs_brackets: bool) -> String {
        match needs_brackets {
            true => format!("({})", self.words),
            false => self.words.clone(),
        }
    }
}

pub(super) fn related(relation: Compare, to: &str) -> String {
    let words = match relation {
        Compare::Lt => "less than",
        Compare::Le => "at most",
        Compare::Gt => "more than",
        Compare::Ge => "at least",
        Compare::Eq => "equal to",
        Compare::Ne => "other than",
    };
    format!("{words} {to}")
}
