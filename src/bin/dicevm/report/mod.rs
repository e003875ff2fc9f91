//! Odds as tables, JSON and charts, and rolls as records that can be checked.

mod bins;
mod chart;
mod compare;
mod csv;
mod error;
mod figures;
mod findings;
mod json;
mod listing;
mod notice;
mod number;
mod raw;
mod record;
mod study;
mod table;
mod text;
mod verify;

pub use bins::Measure;
pub use error::ReportError;
pub use findings::Findings;
pub use notice::Notice;
pub use record::{Recipe, nth_seed};
pub use study::{Approach, Study};
pub use table::clipped;
pub use verify::{Check, Verdict, verify};
