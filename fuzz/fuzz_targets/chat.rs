//! Any messages, in every style and at many lengths.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

use dicevm::Style;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (style, length) = (
        Style::ALL[bytes.len() % Style::ALL.len()],
        47 * (bytes.len() % 9),
    );
    let talk = oracle::stretched(&String::from_utf8_lossy(bytes));
    oracle::check_chat(&talk, style, length);
});
