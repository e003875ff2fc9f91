//! Well-formed programs: the vm, the exact engine and the lane engine give the same odds.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formula = oracle::formula(bytes);
    if let Some(program) = oracle::compile(&formula) {
        oracle::check_engines(&program, &formula.values(), 1);
    }
});
