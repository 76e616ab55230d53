//! How long a request may wait. Only a message is a sign of life: white space and comments could go on for ever.

use std::cell::Cell;
use std::io::{self, Read};
use std::time::{Duration, Instant};

pub struct Deadline {
    /// How long the server may send no message. None is for ever.
    pub patience: Option<Duration>,
    last_heard: Cell<Instant>,
}

impl Deadline {
    pub fn new(patience: Option<Duration>) -> Self {
        Self {
            patience,
            last_heard: Cell::new(Instant::now()),
        }
    }

    pub fn renew(&self) {
        self.last_heard.set(Instant::now());
    }

    pub fn time_left(&self) -> Option<Duration> {
        Some(
            self.patience?
                .saturating_sub(self.last_heard.get().elapsed()),
        )
    }

    pub fn has_passed(&self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }
}

/// Ends a body at the first bytes after `is_over` comes to hold.
pub struct Until<R, F> {
    pub body: R,
    pub is_over: F,
}

impl<R: Read, F: Fn() -> bool> Read for Until<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (self.is_over)() {
            return Ok(0);
        }
        self.body.read(buffer)
    }
}
