#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mcp_policy::fuzzing::event(bytes));
