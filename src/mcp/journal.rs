//! The trace that a recorder appends to. It can be read after a kill at any moment.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::files;
use crate::model::{Keyword, Outcome};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::quote;
use crate::text::{line_start, newline_of};
use crate::trace::{CALL_LIMIT, Draft, Line, TraceReader, read_ahead};

/// The room for an outcome with its quotes, which is that of the longest.
const FIELD: usize = "\"tool_error\"".len();
/// An outcome is kept within one page, since a kill does not tear such a write.
const PAGE: u64 = 4096;

pub struct Journal {
    path: PathBuf,
    file: File,
    end: u64,
    newline: &'static str,
}

/// The place of a line's outcome, which is overwritten when the server answers.
#[derive(Clone, Copy)]
pub struct OutcomeField {
    offset: u64,
}

fn padded(outcome: Outcome) -> String {
    format!("{:<FIELD$}", format!("\"{}\"", outcome.name()))
}

/// Opens or creates the file, for this recorder alone.
fn open_locked(path: &Path) -> Result<File> {
    let name = quote(&files::name_of(path));
    let failed = |error: io::Error| files::io_error("write", path, &error);
    if files::is_stdin(path) || fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return fail(
            format!("cannot record to {name}: it is not a regular file"),
            "Name a file such as `traces/live.jsonl`.",
        );
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    let file = OpenOptions::new()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
        .map_err(failed)?;
    files::lock(path, &file)?;
    Ok(file)
}

/// How an existing log ends.
struct LogEnd {
    newline: &'static str,
    /// The text after the last line end.
    last_line: String,
    /// Where that text starts in the file.
    last_line_start: u64,
}

fn read_to_end(name: &str, file: &File, mut visit: impl FnMut(&Line)) -> Result<LogEnd> {
    let mut reader = TraceReader::new(name, file);
    let mut newline = None;
    let mut last_line = String::new();
    let mut length = 0;
    read_ahead(&mut reader, |batch| {
        for line in batch.lines() {
            visit(&line);
        }
        if newline.is_none() && batch.text.contains('\n') {
            newline = Some(newline_of(&batch.text));
        }
        if !batch.text.is_empty() {
            last_line = batch.text[line_start(&batch.text, usize::MAX)..].to_owned();
        }
        length += batch.text.len();
    })?;
    let encoding = reader.encoding();
    if !encoding.is_utf8() {
        return fail(
            format!("cannot append to {}: it is UTF-16", quote(name)),
            "Save it as UTF-8, or name another file.",
        );
    }
    Ok(LogEnd {
        newline: newline.unwrap_or("\n"),
        last_line_start: (encoding.mark().len() + length - last_line.len()) as u64,
        last_line,
    })
}

impl Journal {
    /// Takes the lock, and shows `visit` each call that the file holds already.
    pub fn open(path: &Path, visit: impl FnMut(&Line)) -> Result<Self> {
        let failed = |error: io::Error| files::io_error("write", path, &error);
        let file = open_locked(path)?;
        let old = read_to_end(&files::name_of(path), &file, visit)?;
        let mut journal = Self {
            path: path.to_owned(),
            end: file.metadata().map_err(failed)?.len(),
            file,
            newline: old.newline,
        };
        if old.last_line.starts_with("#\"at\"") {
            // A kill cut this line short. It can go, since its call was never forwarded.
            journal.end = old.last_line_start;
            journal.file.set_len(journal.end).map_err(failed)?;
        } else if !old.last_line.is_empty() {
            journal
                .write_at(journal.end, journal.newline)
                .map_err(failed)?;
            journal.end += journal.newline.len() as u64;
        }
        Ok(journal)
    }

    /// The line is on disk when this returns. Only a line with an outcome can be settled later.
    pub fn append(&mut self, draft: &Draft, outcome: Option<Outcome>) -> io::Result<OutcomeField> {
        self.check_untouched()?;
        let line = draft.to_string();
        let members = &line[1..line.len() - 1];
        let mut text = format!("#{members}");
        let mut offset = 0;
        if let Some(outcome) = outcome {
            text.push_str(",\"outcome\":");
            let to_next_page = PAGE - (self.end + text.len() as u64) % PAGE;
            if to_next_page < FIELD as u64 {
                text.push_str(&" ".repeat(to_next_page as usize));
            }
            offset = self.end + text.len() as u64;
            text.push_str(&padded(outcome));
        }
        text.push('}');
        if text.len() > CALL_LIMIT {
            return Err(io::Error::other("the line would be larger than 64 MiB"));
        }
        text.push_str(self.newline);
        if let Err(error) = self.write_comment_as_call(&text) {
            self.file.set_len(self.end).ok();
            return Err(error);
        }
        self.end += text.len() as u64;
        Ok(OutcomeField { offset })
    }

    /// The `#` becomes `{` last, so that a kill leaves a comment and never half a call.
    fn write_comment_as_call(&mut self, comment: &str) -> io::Result<()> {
        self.write_at(self.end, comment)?;
        self.write_at(self.end, "{")?;
        self.file.sync_data()
    }

    pub fn settle(&mut self, field: OutcomeField, outcome: Outcome) -> io::Result<()> {
        self.check_untouched()?;
        self.write_at(field.offset, &padded(outcome))
    }

    /// Fails if an editor or git has replaced the file, since later lines would be lost.
    fn check_untouched(&self) -> io::Result<()> {
        if files::is_at(&self.path, &self.file)? && self.file.metadata()?.len() == self.end {
            Ok(())
        } else {
            Err(io::Error::other("something else has changed the file"))
        }
    }

    fn write_at(&mut self, offset: u64, text: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(text.as_bytes())
    }
}
