//! Running git, and reading what it prints.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use crate::paths;
use crate::text::diagnostic::{Diagnostic, Result, fail};
use crate::text::words::{quote, shorten};

/// The top of the repository that holds the working folder.
pub fn top() -> Result<PathBuf> {
    let output = run(Path::new("."), &["rev-parse", "--show-cdup"])?;
    if !output.status.success() {
        return fail(
            format!("`--base` needs a git repository: {}", complaint(&output)),
            "Run it inside one, or compare two files.",
        );
    }
    let way = paths::from_bytes(output.stdout.trim_ascii_end());
    Ok(paths::absolute(&way))
}

/// The id of the last commit that `revision` and `HEAD` share.
pub fn merge_base(top: &Path, revision: &str) -> Result<String> {
    let commit = format!("{revision}^{{commit}}");
    let verify = [
        "-c",
        "core.warnAmbiguousRefs=true",
        "rev-parse",
        "--verify",
        "--end-of-options",
        &commit,
    ];
    let output = run(top, &verify)?;
    // git only warns, and prefers a tag, which the author of a change may have pushed.
    if String::from_utf8_lossy(&output.stderr).contains("is ambiguous") {
        return fail(
            format!("the revision {} is ambiguous", quote(revision)),
            "Name it in full, like `refs/remotes/origin/main` or `refs/heads/main`.",
        );
    }
    let cause = match printed(&output) {
        None => "is not in this repository",
        Some(id) => match line(top, &["merge-base", &id, "HEAD"])? {
            Some(base) => return Ok(base),
            None => "shares no history with `HEAD`",
        },
    };
    let message = format!("the revision {} {cause}", quote(revision));
    if line(top, &["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true") {
        return fail(
            format!("{message}, which is a shallow clone"),
            "Fetch it with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`. In GitHub Actions, give actions/checkout `fetch-depth: 0`.",
        );
    }
    fail(
        message,
        "Check the name, or run `git fetch`. A remote branch is named like `origin/main`.",
    )
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    File,
    Link,
    /// Or a submodule, whose files the commit does not hold.
    Folder,
}

pub(super) struct Listed {
    /// From the top of the repository.
    pub path: PathBuf,
    pub kind: Kind,
    pub id: String,
}

/// Everything in a commit.
pub(super) fn list(top: &Path, commit: &str) -> Result<Vec<Listed>> {
    let output = listing(top, &["ls-tree", "-r", "-t", "-z", "--full-tree", commit])?;
    Ok(records(&output)
        .filter_map(|record| listed(record, 2))
        .collect())
}

/// The files and links in the index.
pub(super) fn list_staged(top: &Path) -> Result<Vec<Listed>> {
    let output = listing(top, &["ls-files", "-z", "--stage"])?;
    Ok(records(&output)
        .filter_map(|record| listed(record, 1))
        .collect())
}

/// The files that a sparse checkout need not put on the disk, named from the top.
pub fn sparse_files(top: &Path) -> Result<Vec<PathBuf>> {
    let output = listing(top, &["ls-files", "-z", "-t"])?;
    let names = records(&output).filter_map(|record| record.strip_prefix(b"S "));
    Ok(names.map(paths::from_bytes).collect())
}

/// The files and links that were added, changed or deleted since `commit`, untracked ones too, named from the top.
pub fn changed_since(top: &Path, commit: &str) -> Result<Vec<PathBuf>> {
    let diff = [
        "diff",
        "-z",
        "--name-only",
        "--no-renames",
        "--ignore-submodules=dirty",
        commit,
        "--",
    ];
    let tracked = listing(top, &diff)?;
    let untracked = listing(top, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    let names = records(&tracked).chain(records(&untracked));
    Ok(names.map(paths::from_bytes).collect())
}

/// The absolute paths in the working folder's repository that git neither tracks nor ignores.
pub(super) fn untracked() -> Result<Vec<PathBuf>> {
    let arguments = ["ls-files", "-z", "--others", "--exclude-standard", ":/"];
    let output = run(Path::new("."), &arguments)?;
    if !output.status.success() {
        return fail(
            format!("`--tracked` needs a git repository: {}", complaint(&output)),
            "Run it inside one, or leave out `--tracked`.",
        );
    }
    let names = records(&output.stdout).map(paths::from_bytes);
    Ok(names.map(|name| paths::absolute(&name)).collect())
}

fn listing(top: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = run(top, arguments)?;
    if !output.status.success() {
        return Err(unreadable("the files", &complaint(&output)).into());
    }
    Ok(output.stdout)
}

fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing
        .split(|byte| *byte == 0)
        .filter(|record| !record.is_empty())
}

/// A record is three words, of which the first is the mode, then a tab and the path.
fn listed(record: &[u8], id_column: usize) -> Option<Listed> {
    let tab = memchr::memchr(b'\t', record)?;
    let header = str::from_utf8(&record[..tab]).ok()?;
    let kind = match header.split(' ').next()? {
        "120000" => Kind::Link,
        "040000" | "160000" => Kind::Folder,
        _ => Kind::File,
    };
    Some(Listed {
        path: paths::from_bytes(&record[tab + 1..]),
        kind,
        id: header.split(' ').nth(id_column)?.to_owned(),
    })
}

/// One git process, which gives the content of each object that it is asked for.
pub(super) struct Objects {
    git: Running,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    pub fn open(top: &Path) -> Result<Self> {
        let mut git = Running(spawn(
            top,
            &["cat-file", "--batch=%(objectsize)"],
            Stdio::null(),
        )?);
        let answers = git
            .0
            .stdout
            .take()
            .ok_or_else(|| cannot_run(io::ErrorKind::BrokenPipe.into()))?;
        let answers = BufReader::new(answers);
        Ok(Self { git, answers })
    }

    /// None if git lacks the object, or it has more than `limit` bytes.
    pub fn content(&mut self, id: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
        let questions = self.git.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{id}\n").as_bytes())?;
        // An answer is the size and the content, each ended by a line feed, or else the line `ID missing`.
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let Ok(size) = header.trim_end().parse::<usize>() else {
            return Ok(None);
        };
        if size > limit {
            io::copy(
                &mut (&mut self.answers).take(size as u64 + 1),
                &mut io::sink(),
            )?;
            return Ok(None);
        }
        let mut content = vec![0; size + 1];
        self.answers.read_exact(&mut content)?;
        content.pop();
        Ok(Some(content))
    }
}

/// The files that git tracks although it is told to ignore them. Paths are absolute.
pub(super) fn tracked_though_ignored(top: &Path) -> BTreeSet<PathBuf> {
    let arguments = [
        "ls-files",
        "-z",
        "--cached",
        "--ignored",
        "--exclude-standard",
    ];
    let output = listing(top, &arguments).unwrap_or_default();
    let names = records(&output).map(paths::from_bytes);
    names.map(|name| top.join(name)).collect()
}

fn line(top: &Path, arguments: &[&str]) -> Result<Option<String>> {
    Ok(printed(&run(top, arguments)?))
}

/// What git printed, or none if it failed.
fn printed(output: &Output) -> Option<String> {
    let text = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    output.status.success().then_some(text)
}

/// The content of one object, as git prints it.
pub(super) struct Blob(Running);

impl Blob {
    pub fn open(top: &Path, id: &str) -> Result<Self> {
        Ok(Self(Running(spawn(
            top,
            &["cat-file", "blob", id],
            Stdio::null(),
        )?)))
    }
}

impl Read for Blob {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match &mut self.0.0.stdout {
            Some(stdout) => stdout.read(buffer)?,
            None => 0,
        };
        // A failure must not read as a shorter file.
        if length == 0 && !buffer.is_empty() && !self.0.0.wait()?.success() {
            return Err(io::Error::other("git cannot read it"));
        }
        Ok(length)
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn cannot_run(error: io::Error) -> Diagnostic {
    Diagnostic::error(
        format!("cannot run `git`: {error}"),
        "Install git, or compare two files.",
    )
}

fn spawn(folder: &Path, arguments: &[&str], stderr: Stdio) -> Result<Child> {
    let mut git = Command::new("git");
    // A hook's variables hold only in the folder where it started: elsewhere they would move the top.
    if let Some(repository) = paths::repository_of(&paths::absolute(folder)) {
        git.env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE");
        // `git commit FILE` gives its hook an index of its own, by a path from the top of that repository.
        if let Some(index) = std::env::var_os("GIT_INDEX_FILE")
            && paths::repository_of(&paths::absolute(Path::new("."))) == Some(repository)
        {
            git.env("GIT_INDEX_FILE", repository.join(index));
        }
    }
    let child = git
        .current_dir(folder)
        // Its warnings are read, so they must not be translated.
        .env("LC_ALL", "C")
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(stderr)
        .spawn()
        .map_err(cannot_run)?;
    Ok(child)
}

fn run(folder: &Path, arguments: &[&str]) -> Result<Output> {
    let git = spawn(folder, arguments, Stdio::piped())?;
    Ok(git.wait_with_output().map_err(cannot_run)?)
}

fn complaint(output: &Output) -> String {
    shorten(String::from_utf8_lossy(&output.stderr).trim(), 400)
}

pub(super) fn unreadable(what: &str, why: &str) -> Diagnostic {
    Diagnostic::error(
        format!("git cannot read {what} at the merge base: {why}"),
        "Run `git fetch`, and try again.",
    )
}
