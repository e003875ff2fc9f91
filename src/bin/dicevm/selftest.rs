//! `dicevm selftest`.

use std::io::Write;

use serde_json::json;

use crate::args::Options;
use crate::failure::{Failure, write_json};

pub fn run(options: &Options, out: &mut impl Write) -> Result<(), Failure> {
    let tested = dicevm::selftest();
    let failures = &tested.failures;
    if options.json {
        let object = json!({
            "passed": tested.passed,
            "failed": failures.len(),
            "failures": failures,
        });
        write_json(out, &object)?;
    } else {
        for failure in failures {
            writeln!(out, "{failure}")?;
        }
        writeln!(out, "{} passed, {} failed", tested.passed, failures.len())?;
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}
