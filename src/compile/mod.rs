//! From a tree to bytecode: resolves names, settles types, checks limits and works out each value's range.
//!
//! Dialects, defaults and the order of modifiers end here. Nothing in the arena outlives [`Compiler::compile`].

mod bag;
mod call;
mod emit;
mod expr;
mod fuse;
mod guards;
mod hints;
mod info;
mod names;
mod plan;
mod pool;
mod reach;
mod statement;

use std::str::FromStr;
use std::sync::Arc;

pub use bag::Bag;
use bumpalo::Bump;
use emit::Emitter;

use crate::error::{Error, Span};
use crate::limits::{Limit, Limits};
use crate::program::{Code, Program};
use crate::syntax::Dialect;

/// The settings under which formulas are compiled. One compiler serves any number of formulas.
///
/// ```
/// use dicevm::{Compiler, Dialect, Vm};
///
/// let attack = Compiler::new().dialect(Dialect::Roll20).param("str").compile("1d20+str")?;
/// let total = attack.run_with(&mut Vm::new(), &[3])?.as_i64().unwrap();
/// assert!((4..=23).contains(&total));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    pub(crate) dialect: Dialect,
    pub(crate) limits: Limits,
    params: Vec<String>,
    bags: Vec<Bag>,
    pub(crate) trailing_words: bool,
}

impl Compiler {
    /// The default dialect and limits, with no parameters and no bags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads formulas and bags in `dialect`.
    #[must_use]
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = dialect;
        self
    }

    /// Holds programs, and their runs, to `limits`.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Declares a name that gets a whole number at each run. One that cannot be a name is an error of `compile`.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>) -> Self {
        self.params.push(name.into());
        self
    }

    /// Lets formulas use the names in `bag`. A later bag sees, and hides, the names of earlier ones.
    #[must_use]
    pub fn bag(mut self, bag: &Bag) -> Self {
        self.bags.push(bag.clone());
        self
    }

    /// Compiles `text`.
    ///
    /// # Errors
    /// If the text or a bag cannot be read, cannot mean anything, or passes a limit.
    pub fn compile(&self, text: &str) -> Result<Program, Error> {
        let compiled = self.compile_in(self.dialect, text);
        let mut program = compiled.map_err(|error| self.finish_error(text, error))?;
        let code = Arc::get_mut(&mut program.code).expect("the only owner");
        self.finish_warnings(text, code);
        Ok(program)
    }

    pub(crate) fn compile_in(&self, dialect: Dialect, text: &str) -> Result<Program, Error> {
        if let Err(limit) = self.limits.allow(Limit::Text, text.len() as u64) {
            return Err(Error::fault(
                limit,
                &self.limits,
                first_character_past(text, self.limits.get(limit)),
            ));
        }
        let mut shared = Arc::new(Code {
            source: text.into(),
            dialect,
            limits: self.limits.clone(),
            ..Code::default()
        });
        let code = Arc::get_mut(&mut shared).expect("the only owner");
        code.notes.reserve(8);
        let arena = Bump::with_capacity(960);
        match Emitter::new(&arena, self, text, code).program() {
            Ok(()) => code.fused = fuse::fuse(code),
            Err(error) => return Err(code.locate(error)),
        }
        Ok(Program { code: shared })
    }
}

/// The character that holds byte `offset`, which is inside `text`.
fn first_character_past(text: &str, offset: u64) -> Span {
    let start = (0..=offset as usize)
        .rev()
        .find(|&index| text.is_char_boundary(index))
        .unwrap_or(0);
    Span::new(
        start,
        start + text[start..].chars().next().map_or(0, char::len_utf8),
    )
}

impl Program {
    /// Compiles `text` in the default dialect. [`Compiler`] has the options.
    ///
    /// # Errors
    /// If the text cannot be read, cannot mean anything, or passes a limit.
    pub fn compile(text: &str) -> Result<Self, Error> {
        Compiler::new().compile(text)
    }
}

impl FromStr for Program {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::compile(text)
    }
}
