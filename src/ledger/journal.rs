//! A trace that several processes append to. It can be read after a kill at any moment.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::files;
use crate::model::{Keyword, Outcome};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::text::{Position, line_start, newline_of};
use crate::trace::{CALL_LIMIT, Draft, Line, TraceReader, read_ahead};

/// The room for an outcome with its quotes, which is that of the longest.
const FIELD: usize = "\"tool_error\"".len();
/// An outcome is kept within one page, since a kill does not tear such a write.
const PAGE: u64 = 4096;

pub struct Journal {
    pub path: PathBuf,
    file: Arc<File>,
    pub progress: Progress,
}

/// How much of the file has been read or written.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    pub end: u64,
    lines: u32,
    has_crlf: bool,
    last_call: Landmark,
}

/// The start of a line, which holds its time. While it is in its place, the file has only been appended to.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Landmark {
    offset: u64,
    start: String,
}

impl Landmark {
    fn new(offset: u64, line: &str) -> Self {
        Self {
            offset,
            start: line.chars().take(32).collect(),
        }
    }
}

/// The place of a line's outcome, which is overwritten when the server answers.
pub struct OutcomeField {
    line: Landmark,
    offset: u64,
}

/// No other process writes while this lives.
pub struct Lock(Arc<File>);

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

fn padded(outcome: Outcome) -> String {
    format!("{:<FIELD$}", format!("\"{}\"", outcome.name()))
}

impl Journal {
    /// Creates the file if it is missing.
    pub fn open(path: &Path) -> Result<Self> {
        if files::is_stdin(path) || fs::metadata(path).is_ok_and(|old| !old.is_file()) {
            return fail(
                format!(
                    "cannot record to {}: it is not a regular file",
                    quote(&files::name_of(path))
                ),
                "Name a file such as `traces/live.jsonl`.",
            );
        }
        let open = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            OpenOptions::new()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(path)
        };
        Ok(Self {
            file: Arc::new(open().map_err(|error| files::io_error("write", path, &error))?),
            path: path.to_owned(),
            progress: Progress::default(),
        })
    }

    /// Waits for it. If an editor or git has replaced the file, the new one is taken, since lines in the old one would be lost.
    pub fn lock(&mut self) -> Result<Lock> {
        const MOST_TRIES: usize = 100;
        for _ in 0..MOST_TRIES {
            self.file
                .lock()
                .map_err(|error| files::io_error("lock", &self.path, &error))?;
            let lock = Lock(Arc::clone(&self.file));
            if files::is_at(&self.path, &self.file).unwrap_or(false) {
                return Ok(lock);
            }
            self.file = Self::open(&self.path)?.file;
        }
        Err(files::io_error(
            "lock",
            &self.path,
            &io::Error::other("something keeps replacing it"),
        ))
    }

    /// Whether the file still holds what was read when there was this much `progress`.
    pub fn has(&self, progress: &Progress) -> bool {
        let is_line_end = |at| self.holds(at, "\n") || self.holds(at, "\r");
        self.holds(progress.last_call.offset, &progress.last_call.start)
            && progress.end.checked_sub(1).is_none_or(is_line_end)
    }

    /// Shows `visit` each call that is new, with the place of its outcome if that is pending. The lock is held.
    pub fn catch_up(&mut self, mut visit: impl FnMut(&Line, Option<OutcomeField>)) -> Result<()> {
        let (path, mut file) = (self.path.clone(), &*self.file);
        let failed = |error: io::Error| files::io_error("write", &path, &error);
        let length = file.seek(SeekFrom::End(0)).map_err(failed)?;
        if length == self.progress.end {
            return Ok(());
        }
        let mut read = self.progress.clone();
        let mut position = Position {
            line: read.lines as usize + 1,
            column: 1,
        };
        let mut start = [0; 3];
        file.seek(SeekFrom::Start(read.end)).map_err(failed)?;
        file.read_exact(&mut start).ok();
        file.seek(SeekFrom::Start(read.end)).map_err(failed)?;
        // The reader leaves out a byte-order mark.
        read.end += if start == *"\u{feff}".as_bytes() {
            3
        } else {
            0
        };

        let mut reader = TraceReader::new(&files::name_of(&path), file).starting_at(position);
        let mut unended = String::new();
        read_ahead(&mut reader, |batch| {
            let landmark = |line: &Line| {
                Landmark::new(
                    read.end + line.json().span().start as u64,
                    line.json().raw(),
                )
            };
            for line in batch.lines() {
                let outcome = (line.outcome() == Outcome::Pending)
                    .then(|| line.json().get("outcome"))
                    .flatten();
                let field = outcome.map(|outcome| OutcomeField {
                    line: landmark(&line),
                    offset: read.end + outcome.span().start as u64,
                });
                visit(&line, field);
            }
            if let Some(last) = batch.last_line() {
                read.last_call = landmark(&last);
            }
            if position.line == 1 {
                read.has_crlf = newline_of(&batch.text) == "\r\n";
            }
            if !batch.text.is_empty() {
                unended = batch.text[line_start(&batch.text, usize::MAX)..].to_owned();
            }
            position = position.after(&batch.text);
            read.end += batch.text.len() as u64;
        })?;
        if !reader.encoding().is_utf8() {
            return fail(
                format!(
                    "cannot append to {}: it is UTF-16",
                    quote(&files::name_of(&path))
                ),
                "Save it as UTF-8, or name another file.",
            );
        }
        read.lines = u32::try_from(position.line - 1).unwrap_or(u32::MAX);
        self.progress = read;
        self.end_last_line(&unended, length).map_err(failed)
    }

    fn end_last_line(&mut self, unended: &str, length: u64) -> io::Result<()> {
        if !unended.is_empty() && (unended.starts_with("#\"at\"") || "#\"at\"".starts_with(unended))
        {
            // A kill cut this line short. It can go, since its call never ran.
            self.progress.end -= unended.len() as u64;
            self.file.set_len(self.progress.end)?;
        } else if !unended.is_empty() {
            self.write_at(length, self.newline())?;
            self.progress.end = length + self.newline().len() as u64;
            self.progress.lines = self.progress.lines.saturating_add(1);
        }
        Ok(())
    }

    fn newline(&self) -> &'static str {
        if self.progress.has_crlf { "\r\n" } else { "\n" }
    }

    /// Only a line with an outcome can be settled later. `is_synced` makes it outlast a loss of power, and not only a kill.
    pub fn append(
        &mut self,
        draft: &Draft,
        outcome: Option<Outcome>,
        is_synced: bool,
    ) -> io::Result<OutcomeField> {
        let (line, end) = (draft.to_string(), self.progress.end);
        let members = &line[1..line.len() - 1];
        let mut text = format!("#{members}");
        let mut offset = 0;
        if let Some(outcome) = outcome {
            text.push_str(",\"outcome\":");
            let to_next_page = PAGE - (end + text.len() as u64) % PAGE;
            if to_next_page < FIELD as u64 {
                text.push_str(&" ".repeat(to_next_page as usize));
            }
            offset = end + text.len() as u64;
            text.push_str(&padded(outcome));
        }
        text.push('}');
        if text.len() > CALL_LIMIT {
            return Err(io::Error::other("the line would be larger than 64 MiB"));
        }
        text.push_str(self.newline());
        // The `#` becomes `{` last, so that a kill leaves a comment and never half a call.
        let written = self
            .write_at(end, &text)
            .and_then(|()| self.write_at(end, "{"));
        if let Err(error) = written.and_then(|()| {
            if is_synced {
                self.file.sync_data()
            } else {
                Ok(())
            }
        }) {
            self.file.set_len(end).ok();
            return Err(error);
        }
        self.progress.end += text.len() as u64;
        self.progress.lines = self.progress.lines.saturating_add(1);
        self.progress.last_call = Landmark::new(end, &line);
        Ok(OutcomeField {
            line: self.progress.last_call.clone(),
            offset,
        })
    }

    /// None if its line is no longer there.
    pub fn outcome(&self, field: &OutcomeField) -> Option<Outcome> {
        let mut all = Outcome::ALL.iter().map(|(_, outcome)| *outcome);
        all.find(|outcome| self.holds(field.offset, &padded(*outcome)))
            .filter(|_| self.holds(field.line.offset, &field.line.start))
    }

    pub fn settle(&mut self, field: &OutcomeField, outcome: Outcome) -> io::Result<()> {
        if self.outcome(field) != Some(Outcome::Pending) {
            return Err(io::Error::other("its line has moved"));
        }
        self.write_at(field.offset, &padded(outcome))
    }

    fn holds(&self, offset: u64, text: &str) -> bool {
        let (mut file, mut found) = (&*self.file, vec![0; text.len()]);
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut found))
            .is_ok()
            && found == text.as_bytes()
    }

    fn write_at(&self, offset: u64, text: &str) -> io::Result<()> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(text.as_bytes())
    }
}
