//! A panic on any thread ends the run with exit code 2, so that a bug never reads as a pass or as a finding.

use std::io::{self, Write};
use std::panic::{self, UnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

/// How long the run gets to unwind: to remove its temporary files, end its server and finish its log.
const GRACE: Duration = Duration::from_secs(2);

/// The exit code of `run`, or 2 if any thread has panicked by its end.
pub fn guard(run: impl FnOnce() -> u8 + UnwindSafe) -> u8 {
    static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
    panic::set_hook(Box::new(|panic| {
        if HAS_PANICKED.swap(true, Ordering::SeqCst) {
            return;
        }
        // The panic's own message may quote a call, and so a secret.
        let place = panic
            .location()
            .map(|place| format!(" at {place}"))
            .unwrap_or_default();
        writeln!(
            io::stderr(),
            "error: `policy` failed{place}. This is a bug. Please report it."
        )
        .ok();
        // Other threads may wait for this one for ever.
        let end = || {
            thread::sleep(GRACE);
            process::exit(2)
        };
        if thread::Builder::new().spawn(end).is_err() {
            process::exit(2);
        }
    }));
    match panic::catch_unwind(run) {
        Ok(code) if !HAS_PANICKED.load(Ordering::SeqCst) => code,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use std::env;

    use super::*;

    /// A hook is for the whole process, so the test runs itself again for each case.
    #[test]
    fn a_panic_on_any_thread_gives_exit_code_2_and_one_line() {
        let bug = || -> u8 { panic!("secret") };
        if let Ok(case) = env::var("PANIC_CASE") {
            let code = guard(|| match &*case {
                "main" => bug(),
                "pool" => crate::work::each(&[0, 1], |_| bug())[0],
                "unnoticed" => thread::spawn(bug).join().unwrap_or(0),
                _ => {
                    thread::spawn(bug);
                    loop {
                        thread::park();
                    }
                }
            });
            process::exit(code.into());
        }
        for case in ["main", "pool", "unnoticed", "awaited"] {
            let mut command = assert_cmd::Command::new(env::current_exe().unwrap());
            command
                .args(["a_panic_on_any_thread", "--nocapture"])
                .env("PANIC_CASE", case);
            let ran = command.timeout(60 * GRACE).assert().code(2);
            let said = String::from_utf8_lossy(&ran.get_output().stderr);
            assert!(
                said.lines().count() == 1
                    && said.contains("This is a bug")
                    && !said.contains("secret"),
                "{case}: {said}"
            );
        }
    }
}
