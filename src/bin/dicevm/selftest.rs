//! `dicevm selftest`.

use std::io::Write;

use crate::args::Options;
use crate::failure::{Failure, write_json};

pub fn run(options: &Options, out: &mut impl Write) -> Result<(), Failure> {
    let dicevm::SelfTest {
        passed, failures, ..
    } = dicevm::selftest();
    if options.json {
        write_json(
            out,
            &serde_json::json!({ "passed": passed, "failed": failures.len(), "failures": failures }),
        )?;
    } else {
        failures
            .iter()
            .try_for_each(|failure| writeln!(out, "{failure}"))?;
        writeln!(out, "{passed} passed, {} failed", failures.len())?;
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}
