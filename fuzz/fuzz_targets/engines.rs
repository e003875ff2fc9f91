//! Well-formed programs: the vm, the exact engine and the lane engine give the same odds.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

use dicevm::{Compiler, Formula};

libfuzzer_sys::fuzz_target!(|formula: Formula| {
    if let Ok(program) = Compiler::new()
        .dialect(formula.dialect)
        .limits(oracle::LIMITS)
        .compile(&formula.text)
    {
        oracle::check_engines(&program, 1);
    }
});
