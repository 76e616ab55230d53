//! Links the binary at a fixed address on Linux.
//!
//! Otherwise the loader corrects every pointer in our tables at each start, which takes a third of a hook's whole run.
//! Libraries, the heap and the stack still get random addresses.

use std::env;

fn main() {
    let has = |key: &str, word: &str| env::var(key).is_ok_and(|value| value.contains(word));
    let is_dynamic = !has("CARGO_CFG_TARGET_FEATURE", "crt-static");
    if has("TARGET", "-linux-gnu") && is_dynamic {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
