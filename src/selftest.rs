//! The corpus of scripted rolls, built into the library so that an installed copy can check itself.
//!
//! A case is a line `dialect | formula | faces | expected`. Faces are parted by commas, and `-` is none. What is
//! expected is `error KIND`, `shows TEXT`, or the results' values parted by `; `, and then `warns` if it warns.
//! `<U+00A0>` in a formula stands for that character.

use crate::{Compiler, Error, Face, Format, Roll, Script, Vm};

pub(crate) const TABLES: [&str; 5] = [
    include_str!("../tests/corpus/core.rolls"),
    include_str!("../tests/corpus/modifiers.rolls"),
    include_str!("../tests/corpus/programs.rolls"),
    include_str!("../tests/corpus/dialects.rolls"),
    include_str!("../tests/corpus/typed.rolls"),
];

/// The outcome of [`selftest`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SelfTest {
    /// How many cases gave what they should.
    pub passed: usize,
    /// Each case that did not, with what it gave.
    pub failures: Vec<String>,
}

/// Rolls the built-in cases with scripted faces, and compares each with its known answer.
///
/// ```
/// assert!(dicevm::selftest().failures.is_empty());
/// ```
pub fn selftest() -> SelfTest {
    let mut vm = Vm::seeded(0);
    let (passed, failed): (Vec<_>, Vec<_>) = TABLES
        .into_iter()
        .flat_map(cases)
        .map(|case| case.check(&mut vm))
        .partition(Result::is_ok);
    SelfTest {
        passed: passed.len(),
        failures: failed.into_iter().filter_map(Result::err).collect(),
    }
}

pub(crate) struct Case<'a> {
    pub dialect: &'a str,
    pub formula: String,
    pub faces: &'a str,
    pub expected: &'a str,
}

pub(crate) fn cases(table: &str) -> impl Iterator<Item = Case<'_>> {
    table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| {
            let mut fields = line.split(" | ");
            let [dialect, formula, faces, expected] = [(); 4].map(|()| fields.next().unwrap_or(""));
            Case {
                dialect,
                formula: unescaped(formula),
                faces,
                expected,
            }
        })
}

fn unescaped(formula: &str) -> String {
    let mut parts = formula.split("<U+");
    let first = parts.next().unwrap_or("").to_owned();
    parts
        .filter_map(|part| part.split_once('>'))
        .fold(first, |mut text, (code, rest)| {
            text.extend(u32::from_str_radix(code, 16).ok().and_then(char::from_u32));
            text + rest
        })
}

impl Case<'_> {
    pub fn compile(&self) -> Result<crate::Program, Error> {
        Compiler::new()
            .dialect(self.dialect.parse()?)
            .compile(&self.formula)
    }

    pub fn script(&self) -> Script {
        let faces = self
            .faces
            .split(',')
            .map(str::trim)
            .filter(|&face| face != "-" && !face.is_empty());
        Script::new(faces.map(|face| face.parse().map_or_else(|_| Face::from(face), Face::Number)))
    }

    pub fn check(&self, vm: &mut Vm) -> Result<(), String> {
        vm.supply(self.script());
        let found = match self.compile().and_then(|program| program.roll(vm)) {
            Ok(roll) if self.expected.starts_with("shows ") => {
                format!(
                    "shows {}",
                    Format::new().mark_supplied(false).outcome(roll.last())
                )
            }
            Ok(roll) => values(&roll),
            Err(error) => format!("error {}", error.kind()),
        };
        if found == self.expected {
            Ok(())
        } else {
            Err(format!(
                "{} [{}]: expected {}, found {found}",
                self.formula, self.faces, self.expected
            ))
        }
    }
}

fn values(roll: &Roll) -> String {
    let values: Vec<String> = roll
        .results()
        .map(|result| format!("{:?}", result.value()))
        .collect();
    values.join("; ")
        + if roll.warnings().next().is_some() {
            " warns"
        } else {
            ""
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_answer_is_noticed() {
        let check = |line| cases(line).next().unwrap().check(&mut Vm::seeded(0));
        assert_eq!(check("default | 2d6 | 3,5 | 8"), Ok(()));
        assert!(check("default | 2d6 | 3,5 | 9").is_err());
        assert!(check("default | 2d6 | 3,5 | 8 warns").is_err());
        assert!(check("default | 2d6 | 3,5 | error dice").is_err());
    }

    /// Every table of the manual that has `example`, `faces` and `gives` columns, in the dialect of its heading.
    #[test]
    fn the_manual_s_examples_hold() {
        let (mut checked, mut failures, mut vm) = (0, Vec::new(), Vm::seeded(0));
        for page in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/spec")).unwrap() {
            let text = std::fs::read_to_string(page.unwrap().path()).unwrap();
            let (mut dialect, mut is_examples) = ("default", false);
            for line in text.lines() {
                if let Some(heading) = line.strip_prefix("## ") {
                    dialect = heading.parse::<crate::Dialect>().unwrap_or_default().name();
                }
                is_examples = line.starts_with('|')
                    && (is_examples || line.ends_with("| example | faces | gives |"));
                let cells: Vec<&str> = line
                    .trim_matches('|')
                    .split('|')
                    .map(|cell| cell.trim())
                    .collect();
                if let (true, [.., formula, faces, expected]) = (is_examples, &cells[..])
                    && let Some(formula) = formula
                        .strip_prefix('`')
                        .and_then(|formula| formula.strip_suffix('`'))
                {
                    checked += 1;
                    let case = Case {
                        dialect,
                        formula: formula.to_owned(),
                        faces,
                        expected: &expected.replace('`', ""),
                    };
                    failures.extend(case.check(&mut vm).err());
                }
            }
        }
        assert!(failures.is_empty(), "{failures:#?}");
        assert!(checked > 150, "only {checked} examples were found");
    }
}
