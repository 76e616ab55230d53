//! Where text goes: reports to stdout or a file, errors to stderr.

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use anstream::stream::RawStream;
use clap::ColorChoice;

use super::args::Reporting;
use super::protected;
use crate::commands::options::Destination;
use crate::report::{Format, Paint, Render, drawing, escape};
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::text::words::{quote, visible};
use crate::{files, paths, workspace};

#[derive(Clone, Copy)]
pub struct Terminal {
    stdout_paint: Paint,
    stderr_paint: Paint,
}

impl Terminal {
    pub fn new(choice: ColorChoice) -> Self {
        Self {
            stdout_paint: paint_for(&io::stdout(), choice),
            stderr_paint: paint_for(&io::stderr(), choice),
        }
    }

    /// A reader that has seen enough, as `head` has, changes nothing about the result.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(text.as_bytes());
        match written.and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(files::io_error("write", Path::new("<stdout>"), &error))
            }
            _ => Ok(()),
        }
    }

    /// One line on stderr.
    pub fn say(&self, line: &str) {
        let line = escape::text(&visible(line)) + "\n";
        io::stderr().write_all(line.as_bytes()).ok();
    }

    pub fn say_all(&self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        for line in lines {
            self.say(line.as_ref());
        }
    }

    pub fn error(&self, error: &Diagnostic) {
        let text = drawing::draw(error, self.stderr_paint);
        io::stderr().write_all(text.as_bytes()).ok();
    }

    /// A result on stdout, and its errors on stderr.
    pub fn show(&self, result: &impl Render, format: Format) -> Result<()> {
        let printed = self.print(&result.render(format, self.stdout_paint));
        for error in result.errors() {
            self.error(error);
        }
        printed
    }

    /// Follows `--format` and `--output`. `inputs` are the files that `--output` must not replace.
    pub fn report(
        &self,
        result: &impl Render,
        reporting: &Reporting,
        inputs: &[PathBuf],
    ) -> Result<()> {
        let file = named_file(reporting.output.as_deref());
        let shown = match (file, reporting.format) {
            (None, Some(format)) => format,
            _ => usual_format(),
        };
        // The files are written even if stdout fails.
        let printed = self.show(result, shown);
        if let Some(path) = file {
            let format = reporting.format.unwrap_or(Format::of_file(path));
            write_report(path, &result.render(format, Paint::Plain), inputs)?;
        }
        if shown == Format::Github || reporting.format == Some(Format::Github) {
            append_step_summary(result)?;
        }
        printed
    }

    /// Writes JSON text to stdout, or to a file whose name it returns.
    /// An existing file goes only with `--force`, or if `replaceable` says so.
    pub fn deliver(
        &self,
        text: &str,
        destination: &Destination,
        replaceable: impl Fn(&Path) -> bool,
    ) -> Result<Option<String>> {
        let text = escape::json(text);
        let Some(path) = named_file(destination.output.as_deref()) else {
            self.print(&text)?;
            return Ok(None);
        };
        let name = files::name_of(path);
        files::create_folder_of(path)?;
        let has_content = fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0);
        if has_content && protected::has_locked_line(path)? {
            return fail(
                format!(
                    "{} has a locked line, so it is not replaced",
                    quote(&files::name_of(path))
                ),
                "Name another file. To add calls to a trace, give it to `policy import` as a log too.",
            );
        }
        if has_content && !destination.force && !replaceable(path) {
            return fail(
                format!("{} exists already", quote(&name)),
                "Name another file, or replace it with `--force`.",
            );
        }
        files::write(path, text.as_bytes())?;
        Ok(Some(name))
    }
}

fn paint_for(stream: &impl RawStream, choice: ColorChoice) -> Paint {
    let has_colour = match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => AutoStream::choice(stream) != anstream::ColorChoice::Never,
    };
    if has_colour {
        Paint::Colour
    } else {
        Paint::Plain
    }
}

/// `--output -` means stdout.
fn named_file(output: Option<&Path>) -> Option<&Path> {
    output.filter(|path| !files::is_stdin(path))
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn usual_format() -> Format {
    if variable("GITHUB_ACTIONS").is_some_and(|value| value != "false") {
        Format::Github
    } else {
        Format::Human
    }
}

fn append_step_summary(result: &impl Render) -> Result<()> {
    let Some(path) = variable("GITHUB_STEP_SUMMARY") else {
        return Ok(());
    };
    let Some(summary) = result.step_summary() else {
        return Ok(());
    };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(summary.as_bytes()))
        .map_err(|error| files::io_error("write", Path::new(&path), &error))
}

pub fn write_report(path: &Path, text: &str, inputs: &[PathBuf]) -> Result<()> {
    files::create_folder_of(path)?;
    let is_input = path.exists()
        && (workspace::is_conventional(path)
            || inputs.iter().any(|input| paths::is_same_file(path, input)));
    let name = quote(&files::name_of(path));
    if is_input {
        return fail(
            format!("the report would replace {name}, which is an input"),
            "Name another file.",
        );
    }
    if let Some(content) = protected::content_of(path)? {
        return fail(
            format!("the report would replace {name}, which looks like {content}"),
            "Name another file for the report, or remove this one first.",
        );
    }
    files::write(path, text.as_bytes())
}
