//! The compiler's state, and appending to the code's tables.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use rustc_hash::FxHashMap;

use super::Compiler;
use super::names::Names;
use super::reach::Site;
use crate::arith::Scalar;
use crate::error::{Error, Fault, Span};
use crate::limits::{Limit, descend};
use crate::program::note::{Lead, Note, Shape};
use crate::program::{Code, Op};
use crate::syntax::Dialect;

pub(super) type Compiled<T> = Result<T, Error>;

pub(super) struct Emitter<'a, 'c> {
    pub arena: &'a Bump,
    pub compiler: &'a Compiler,
    pub text: &'a str,
    pub dialect: Dialect,
    pub code: &'c mut Code,
    pub names: Names<'a>,
    /// The instructions to rewrite if the dice of the terms being compiled are wanted.
    pub sites: ArenaVec<'a, Site>,
    /// The height of the stack.
    pub height: u32,
    depth: usize,
    /// What counts against the instruction limit besides instructions: table entries, and the work of checking them.
    pub overhead: u64,
    /// Whether the statement so far can raise an error.
    pub may_fail: bool,
    /// Whether an unused definition is being checked, with arguments of which nothing is known.
    pub checking: bool,
    /// The statement whose text hints rewrite.
    pub statement: Span,
    texts: FxHashMap<&'a str, usize>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub fn new(arena: &'a Bump, compiler: &'a Compiler, text: &'a str, code: &'c mut Code) -> Self {
        Self {
            arena,
            compiler,
            text,
            dialect: code.dialect,
            code,
            names: Names::new(arena),
            sites: ArenaVec::new_in(arena),
            height: 0,
            depth: 0,
            overhead: 0,
            may_fail: false,
            checking: false,
            statement: Span::default(),
            texts: FxHashMap::default(),
        }
    }

    pub fn pc(&self) -> u32 {
        self.code.ops.len() as u32
    }

    /// Appends an instruction and gives its index.
    pub fn emit(&mut self, op: Op, span: Span) -> u32 {
        self.code.ops.push(op);
        self.code.spans.push(span);
        self.height = self.height.wrapping_add_signed(op.effect());
        self.code.height = self.code.height.max(self.height as usize);
        self.pc() - 1
    }

    /// Points the jump at `from` at the last instruction, or past it, as the jump's own rule has it.
    pub fn land(&mut self, from: u32) {
        let distance = self.pc() - 1 - from;
        if let Op::Let(len)
        | Op::Repeat(len)
        | Op::Until(len)
        | Op::If(len)
        | Op::ElseIf(len)
        | Op::Else(len) = &mut self.code.ops[from as usize]
        {
            *len = distance;
        }
    }

    /// Ends the scopes that the `Let`s at `opened` began.
    pub fn close(&mut self, opened: &[u32], span: Span) {
        for &from in opened.iter().rev() {
            self.emit(Op::End, span);
            self.land(from);
        }
    }

    pub fn constant(&mut self, value: Scalar, span: Span) {
        let op = value
            .as_int()
            .and_then(|whole| whole.try_into().ok())
            .map_or_else(
                || {
                    self.code.constants.push(value);
                    Op::Const(self.code.constants.len() as u32 - 1)
                },
                Op::Int,
            );
        self.emit(op, span);
    }

    /// Equal texts get one index, so that comparing texts is comparing indices.
    pub fn intern(&mut self, text: &'a str) -> usize {
        self.overhead += text.len() as u64 / 64;
        *self.texts.entry(text).or_insert_with(|| {
            self.code.texts.push(text.into());
            self.code.texts.len() - 1
        })
    }

    /// Notes that the code from `first` on is a term.
    pub fn note(&mut self, first: u32, span: Span, shape: Shape) {
        let last = self.pc() - 1;
        self.code.notes.push(Note {
            first,
            last,
            span,
            label: Span::default(),
            shape,
            lead: Lead::Nothing,
        });
    }

    pub fn last_note(&mut self) -> &mut Note {
        self.code
            .notes
            .last_mut()
            .expect("every term leaves a note")
    }

    pub fn fault(&self, fault: impl Into<Fault>, span: Span) -> Error {
        Error::fault(fault, &self.code.limits, span)
    }

    pub fn check_size(&self, span: Span) -> Compiled<()> {
        // Brackets leave a note and no instruction, so notes count too.
        let size = self.code.ops.len().max(self.code.notes.len() / 2) as u64 + self.overhead;
        self.code
            .limits
            .allow(Limit::Instructions, size)
            .map_err(|limit| self.fault(limit, span))
    }

    /// Compiles one level of nesting.
    pub fn nested<T>(
        &mut self,
        span: Span,
        compile: impl FnOnce(&mut Self) -> Compiled<T>,
    ) -> Compiled<T> {
        self.depth += 1;
        self.code
            .limits
            .allow(Limit::Depth, self.depth as u64)
            .map_err(|limit| self.fault(limit, span))?;
        let compiled = descend(self.depth, || compile(self));
        self.depth -= 1;
        compiled
    }
}
