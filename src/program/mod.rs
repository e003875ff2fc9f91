//! A compiled program: 8-byte instructions, with spans and wide operands in side tables.

mod disassemble;
mod explain;
pub(crate) mod fused;
pub(crate) mod note;
mod op;
mod range;

use std::fmt;
use std::sync::Arc;

pub(crate) use op::{Leave, Op, Take};
pub(crate) use range::Range;
use smallvec::SmallVec;

use crate::arith::Scalar;
use crate::dice::{HasOperands, Pool, Reducer, Step};
use crate::error::{Error, Fault, File, Span, Warning};
use crate::limits::Limits;
use crate::syntax::Dialect;

/// A formula compiled to bytecode. It is immutable, cheap to clone, and can be shared between threads.
///
/// ```
/// use dicevm::{Program, Vm};
///
/// let program = Program::compile("4d6kh3")?;
/// let mut vm = Vm::seeded(7);
/// let total = program.run(&mut vm)?.as_i64().unwrap();
/// assert!((3..=18).contains(&total));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    pub(crate) code: Arc<Code>,
}

/// The tables of a program. Those of a short formula fit inline, so compiling it allocates little.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub fused: fused::Fused,
    pub ops: SmallVec<[Op; 12]>,
    /// The place of each instruction.
    pub spans: SmallVec<[Span; 12]>,
    pub constants: Vec<Scalar>,
    pub texts: Vec<Box<str>>,
    pub pools: SmallVec<[Pool; 2]>,
    pub steps: Vec<Step>,
    pub reducers: SmallVec<[Reducer; 2]>,
    /// The bag values that the program mentions, and then its results.
    pub statements: SmallVec<[Statement; 1]>,
    /// How many of the statements come from bags.
    pub from_bags: usize,
    /// The names of the first slots.
    pub params: Vec<String>,
    /// The greatest height of the stack.
    pub height: usize,
    pub notes: Vec<note::Note>,
    pub watches: Vec<note::Watch>,
    pub warnings: Vec<Warning>,
    pub source: Box<str>,
    /// Each bag, with the offset at which its spans start.
    pub files: Vec<(u32, Arc<File>)>,
    pub dialect: Dialect,
    pub limits: Limits,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// Its instructions, of which the last is a `Store`.
    pub ops: std::ops::Range<usize>,
    pub span: Span,
    pub name: Option<Span>,
    pub comment: Option<Span>,
    /// The bounds on its value if that is a number; `None` if it is always a text.
    pub range: Option<Range>,
    pub may_be_text: bool,
    /// Whether it is a comparison of totals.
    pub is_check: bool,
    /// Whether a later statement uses it.
    pub is_used: bool,
    /// Whether it can raise an error other than passing a run's limit.
    pub may_fail: bool,
}

impl Code {
    pub fn results(&self) -> &[Statement] {
        &self.statements[self.from_bags..]
    }

    /// The slot of statement `index`.
    pub fn slot_of(&self, index: usize) -> usize {
        self.params.len() + index
    }

    /// The bag that `span` is in, and where its spans start.
    pub fn file_of(&self, span: Span) -> Option<(&Arc<File>, u32)> {
        self.files
            .iter()
            .rev()
            .find(|(base, _)| *base <= span.start)
            .map(|(base, file)| (file, *base))
    }

    pub fn typed(&self, span: Span) -> &str {
        match self.file_of(span) {
            Some((file, base)) => &file.text[span.relative_to(base).range()],
            None => &self.source[span.range()],
        }
    }

    /// Moves an error whose span is in a bag into that bag.
    pub fn locate(&self, error: Error) -> Error {
        match self.file_of(error.place()) {
            Some((file, base)) => error.in_file(file, base),
            None => error,
        }
    }

    pub fn locate_warning(&self, warning: Warning) -> Warning {
        match self.file_of(warning.place()) {
            Some((file, base)) => warning.in_file(file, base),
            None => warning,
        }
    }

    /// The error for a fault of the instruction at `pc`.
    #[cold]
    pub fn error(&self, fault: Fault, pc: usize) -> Error {
        self.locate(Error::fault(fault, &self.limits, self.spans[pc]))
    }

    pub fn whole_span(&self) -> Span {
        Span::new(0, self.source.len())
    }

    #[inline]
    pub fn check_params(&self, params: &[i64]) -> Result<(), Error> {
        if params.len() == self.params.len() {
            return Ok(());
        }
        Err(Error::counted(
            Fault::Parameters,
            self.params.len() as u64,
            self.whole_span(),
        ))
    }

    /// Whether a statement's value succeeded, given the verdict that rides with it.
    #[inline]
    pub fn success(&self, statement: &Statement, value: Scalar, verdict: bool) -> Option<bool> {
        statement.is_check.then(|| {
            if self.dialect.checks_totals() {
                verdict
            } else {
                value.is_true()
            }
        })
    }

    /// Calls `visit` with each slot that the instruction at `pc` reads.
    pub fn visit_slots(&self, pc: usize, mut visit: impl FnMut(u32)) {
        match self.ops[pc] {
            Op::Load(_, slot) | Op::Raise(slot) => visit(slot),
            Op::Roll(index) => {
                let pool = &self.pools[index as usize];
                pool.count
                    .slot()
                    .into_iter()
                    .chain(pool.die.computed_sides())
                    .for_each(&mut visit);
                pool.unchecked
                    .clone()
                    .for_each(|step| self.steps[step as usize].visit_slots(&mut visit));
            }
            Op::Step(index) => self.steps[index as usize].visit_slots(&mut visit),
            Op::Reduce(_, index) => self.reducers[index as usize].visit_slots(&mut visit),
            _ => {}
        }
    }
}

impl Program {
    /// The text that was compiled.
    pub fn source(&self) -> &str {
        &self.code.source
    }

    /// The dialect that it was read in.
    pub fn dialect(&self) -> Dialect {
        self.code.dialect
    }

    /// The names of the parameters, in the order in which [`run_with`](Self::run_with) takes their values.
    pub fn params(&self) -> impl ExactSizeIterator<Item = &str> {
        self.code.params.iter().map(String::as_str)
    }

    /// What may not mean what its author meant, in the order of the text.
    pub fn warnings(&self) -> &[Warning] {
        &self.code.warnings
    }

    /// Whole numbers below and above every number that the last result can be, where the compiler can prove any.
    /// They may be wider than the values that occur.
    ///
    /// ```
    /// # use dicevm::Program;
    /// assert_eq!(Program::compile("4d6kh3")?.bounds(), (Some(3), Some(18)));
    /// assert_eq!(Program::compile("2d6!")?.bounds(), (Some(2), None));
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn bounds(&self) -> (Option<i64>, Option<i64>) {
        self.code
            .statements
            .last()
            .and_then(|last| last.range)
            .map_or((None, None), Range::bounds)
    }

    /// What the program does in plain words, a line for each statement. The wording is not promised.
    ///
    /// ```
    /// let words = dicevm::Program::compile("4d6kh3")?.explain();
    /// assert_eq!(words, "the sum of four 6-sided dice, keeping the highest 3 (from 3 to 18)");
    /// # Ok::<(), dicevm::Error>(())
    /// ```
    pub fn explain(&self) -> String {
        explain::explain(&self.code)
    }

    /// The bytecode, an instruction to a line, for people to read. Its form is not promised.
    pub fn disassemble(&self) -> impl fmt::Display + '_ {
        disassemble::Listing(&self.code)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("source", &self.source())
            .field("dialect", &self.dialect())
            .finish_non_exhaustive()
    }
}

/// What a stack of `cells` and so many `dice` count against [`Limit::Scratch`](crate::Limit::Scratch).
pub(crate) const fn scratch_bytes(cells: usize, dice: usize) -> u64 {
    32 * cells as u64 + 24 * dice as u64
}
