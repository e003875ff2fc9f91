//! Well-formed programs: fused and plain code agree, a result is within its bounds, and a roll can be replayed.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

use dicevm::{Compiler, Formula};

libfuzzer_sys::fuzz_target!(|input: (u8, Formula)| {
    let (seed, formula) = input;
    oracle::check_text(
        Compiler::new().dialect(formula.dialect),
        &formula.text,
        seed.into(),
    );
});
