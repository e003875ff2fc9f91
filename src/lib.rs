//! Dice.

mod analyze;
mod arith;
pub mod chat;
mod compile;
mod dice;
mod error;
mod exact;
#[cfg(feature = "arbitrary")]
mod generate;
mod lanes;
mod limits;
mod program;
mod rng;
mod selftest;
mod stats;
mod syntax;
mod trace;
mod value;
mod vm;

pub use analyze::Analysis;
pub use compile::{Bag, Compiler};
pub use dice::Color;
pub use error::{Error, ErrorKind, Location, Warning};
#[cfg(feature = "arbitrary")]
pub use generate::Formula;
pub use limits::{Limit, Limits};
pub use program::Program;
pub use rng::system_seed;
pub use selftest::{SelfTest, selftest};
pub use stats::{Chance, Contest, Engine, Method, Report, Summary};
pub use syntax::Dialect;
pub use trace::{Die, Format, Outcome, Role, Roll, Style, Term, TermKind, roll};
pub use value::Value;
pub use vm::{Face, FaceSource, Request, Results, Script, Vm};
