//! Keeps the memory of the last roll for the next.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use super::record::Record;

thread_local! {
    /// The last record that the thread dropped.
    static SPARE: Cell<Option<Box<Record>>> = const { Cell::new(None) };
}

/// A record that is handed on, emptied, when it is dropped.
#[derive(Clone)]
pub(super) struct Reused(Option<Box<Record>>);

impl Reused {
    #[inline]
    pub fn new() -> Self {
        let fresh = || Record {
            terms: Vec::with_capacity(8),
            dice: Vec::with_capacity(16),
            ..Record::default()
        };
        let spare = SPARE.try_with(Cell::take).ok().flatten();
        Self(Some(spare.unwrap_or_else(|| Box::new(fresh()))))
    }
}

impl Deref for Reused {
    type Target = Record;

    #[inline]
    fn deref(&self) -> &Record {
        self.0.as_ref().expect("it is taken only in `drop`")
    }
}

impl DerefMut for Reused {
    #[inline]
    fn deref_mut(&mut self) -> &mut Record {
        self.0.as_mut().expect("it is taken only in `drop`")
    }
}

impl Drop for Reused {
    #[inline]
    fn drop(&mut self) {
        /// A thread does not hold on to more entries than this.
        const MOST_KEPT: usize = 512;
        let Record {
            terms,
            dice,
            roots,
            sources,
            texts,
            warnings,
        } = &mut **self;
        if terms.capacity() + dice.capacity() <= MOST_KEPT
            && texts.is_empty()
            && warnings.is_empty()
        {
            terms.clear();
            dice.clear();
            roots.clear();
            sources.take();
            // The thread may be ending, and then the record is just freed.
            let _ = SPARE.try_with(|spare| self.0 = spare.replace(self.0.take()));
        }
    }
}
