//! The baseline for the time that a process takes.

fn main() {}
