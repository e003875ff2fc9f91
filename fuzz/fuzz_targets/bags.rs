//! Any bytes as a bag.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

use dicevm::Dialect;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let long = str::from_utf8(bytes).map(oracle::stretched);
    let dialect = Dialect::ALL[bytes.len() % Dialect::ALL.len()];
    oracle::check_bag(long.as_ref().map_or(bytes, String::as_bytes), dialect);
});
