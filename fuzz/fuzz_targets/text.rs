//! Any text, in every dialect.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

use dicevm::{Compiler, Dialect};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = oracle::stretched(&String::from_utf8_lossy(bytes));
    for &dialect in Dialect::ALL {
        oracle::check_text(Compiler::new().dialect(dialect), &text, bytes.len() as u64);
    }
});
