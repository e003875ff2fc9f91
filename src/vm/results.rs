//! Every result of a run, read from where the run left it.

use std::fmt;

use super::scratch::Scratch;
use crate::code::Code;
use crate::syntax::same_name;
use crate::value::Value;

/// The results of [`Program::run_all`](crate::Program::run_all), in the order of the program.
///
/// ```
/// use dicevm::{Program, Script, Vm};
///
/// let program = Program::compile("attack = 1d20+5; damage = 2d6")?;
/// let mut vm = Vm::with_faces(Script::new([12, 3, 4]));
/// let results = program.run_all(&mut vm)?;
/// assert_eq!(results.named("attack").and_then(|value| value.as_i64()), Some(17));
/// assert_eq!(results.iter().last(), Some((Some("damage"), 7.into())));
/// # Ok::<(), dicevm::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Results<'a> {
    pub(super) code: &'a Code,
    pub(super) scratch: &'a Scratch,
}

/// The value of statement `index` after a run.
#[inline]
pub(super) fn value<'a>(code: &'a Code, scratch: &Scratch, index: usize) -> Value<'a> {
    let cell = scratch.stack[code.slot_of(index)];
    Value {
        scalar: cell.value,
        texts: &code.texts,
        success: code.ir.statements[index].succeeded(cell.value, cell.verdict),
    }
}

impl<'a> Results<'a> {
    /// Each result's name, if it has one, and value.
    pub fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Option<&'a str>, Value<'a>)> + ExactSizeIterator + use<'a>
    {
        let Self { code, scratch } = *self;
        let statements = code.ir.statements.iter().enumerate();
        statements.skip(code.ir.from_bags).map(move |(index, own)| {
            let name = own.name.map(|name| code.source.typed(name));
            (name, value(code, scratch, index))
        })
    }

    /// The result with this name, in any letter case.
    pub fn named(&self, name: &str) -> Option<Value<'a>> {
        self.iter()
            .find(|(own, _)| own.is_some_and(|own| same_name(own, name)))
            .map(|(_, value)| value)
    }
}

impl fmt::Debug for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
