//! Any bytes as a bag.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

use dicevm::Dialect;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| oracle::check_bag(
    bytes,
    Dialect::ALL[bytes.len() % Dialect::ALL.len()]
));
