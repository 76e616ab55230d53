//! Reading files within the size limits, and writing them whole or not at all.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::text::encoding::{Decoder, Encoding, Fault};
use crate::text::words::quote;
use crate::text::{Source, Span};

pub const MIB: usize = 1 << 20;
/// The most that a policy, catalog or configuration may hold.
pub const DOCUMENT_LIMIT: usize = 16 * MIB;

pub type Input = Box<dyn Read + Send>;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path as reports show it: with forward slashes on every system.
pub fn name_of(path: &Path) -> String {
    if is_stdin(path) {
        return "<stdin>".to_owned();
    }
    let name = match path.strip_prefix(".") {
        Ok(rest) if !rest.as_os_str().is_empty() => rest.to_string_lossy(),
        _ => path.to_string_lossy(),
    };
    if cfg!(windows) {
        name.replace('\\', "/")
    } else {
        name.into_owned()
    }
}

pub fn io_error(verb: &str, path: &Path, error: &io::Error) -> Error {
    io_error_as(verb, path, &name_of(path), error)
}

/// As `io_error`, with the file called `name`.
pub fn io_error_as(verb: &str, path: &Path, name: &str, error: &io::Error) -> Error {
    let system_text = error.to_string();
    let (cause, help) = match error.kind() {
        ErrorKind::NotFound if path.is_symlink() => (
            "it is a broken link",
            "Point the link at a file, or remove it.",
        ),
        ErrorKind::NotFound => ("there is no such file or folder", "Check the path."),
        _ if path.is_dir() && error.kind() != ErrorKind::PermissionDenied => (
            "it is a folder, not a file",
            "Name a file, or rename the folder.",
        ),
        ErrorKind::PermissionDenied => (
            "permission denied",
            "Check the permissions of the file and its folder.",
        ),
        ErrorKind::StorageFull => ("the disk is full", "Free some space and try again."),
        _ => (system_text.as_str(), "Check the path and the disk."),
    };
    Diagnostic::error(format!("cannot {verb} {}: {cause}", quote(name)), help)
        .in_file(name)
        .into()
}

pub fn open(path: &Path) -> Result<Input> {
    open_as(path, &name_of(path))
}

/// As `open`, with the file called `name` in errors.
pub fn open_as(path: &Path, name: &str) -> Result<Input> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| {
        io_error_as("read", path, name, &error)
    })?))
}

pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    read_bytes_as(path, &name_of(path), limit)
}

/// As `read_bytes`, with the file called `name` in errors.
pub fn read_bytes_as(path: &Path, name: &str, limit: usize) -> Result<Vec<u8>> {
    read_all(open_as(path, name)?, path, name, limit)
}

/// As `read_bytes_as`, from a file that is open already.
pub fn read_all(input: Input, path: &Path, name: &str, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    input
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| io_error_as("read", path, name, &error))?;
    if bytes.len() > limit {
        return Err(too_large(name, limit));
    }
    Ok(bytes)
}

pub fn too_large(name: &str, limit: usize) -> Error {
    let message = format!(
        "{} is larger than the limit of {} MiB",
        quote(name),
        limit / MIB
    );
    Diagnostic::error(message, "Check that it is the right file, or split it.")
        .in_file(name)
        .into()
}

pub struct Text {
    pub source: Arc<Source>,
    pub encoding: Encoding,
}

pub fn decode(name: &str, bytes: &[u8]) -> Result<Text> {
    let (mut decoder, mut text) = (Decoder::new(bytes), String::new());
    let result = decoder.read(bytes.len() + 1, &mut text);
    let source = Source::new(name, text);
    match result {
        Ok(()) => Ok(Text {
            source,
            encoding: decoder.encoding(),
        }),
        Err(fault) => Err(decoding_error(&fault, decoder.encoding(), &source)),
    }
}

pub fn write_text(path: &Path, text: &str, encoding: Encoding) -> Result<()> {
    write(path, &[encoding.mark(), encoding.encode(text)].concat())
}

pub fn read_text(path: &Path) -> Result<Text> {
    decode(&name_of(path), &read_bytes(path, DOCUMENT_LIMIT)?)
}

/// `before` is the text that was decoded up to the fault.
pub fn decoding_error(fault: &Fault, encoding: Encoding, before: &Arc<Source>) -> Error {
    let (name, end) = (quote(&before.name), Span::at(before.text.len()));
    let form = if encoding.is_utf8() {
        "UTF-8"
    } else {
        "UTF-16"
    };
    let resave = "Save the file as UTF-8.";
    match fault {
        Fault::Io(error) => return io_error("read", Path::new(&before.name), error),
        Fault::Malformed => Diagnostic::error(format!("{name} is not valid {form}"), resave).label(
            before,
            end,
            "the next byte is not text, or is in another encoding such as Windows-1252",
        ),
        Fault::Cut => Diagnostic::error(
            format!("{name} ends in the middle of a {form} character"),
            resave,
        )
        .label(before, end, "cut short here"),
    }
    .into()
}

/// Whether `path` still leads to the open `file`.
pub fn is_at(path: &Path, file: &File) -> io::Result<bool> {
    Ok(same_file::Handle::from_path(path)? == same_file::Handle::from_file(file.try_clone()?)?)
}

fn try_lock(path: &Path, file: &File) -> std::result::Result<(), TryLockError> {
    file.try_lock()?;
    // The last holder may have replaced the file since it was opened.
    if is_at(path, file).map_err(TryLockError::Error)? {
        Ok(())
    } else {
        Err(TryLockError::WouldBlock)
    }
}

fn in_use(path: &Path) -> Error {
    let name = name_of(path);
    Diagnostic::error(
        format!(
            "another recorder or `policy` command holds the lock on {}",
            quote(&name)
        ),
        "Wait for it to end, or name another file.",
    )
    .in_file(&name)
    .into()
}

/// Opens and locks a file that is to be replaced or removed. None if there is no regular file.
pub fn lock_existing(path: &Path) -> Result<Option<File>> {
    if !path.is_file() {
        return Ok(None);
    }
    // NFS locks only a file that is open for writing, but replacing one takes no such right.
    let writable = OpenOptions::new().read(true).write(true).open(path);
    let file = writable
        .or_else(|_| File::open(path))
        .map_err(|error| io_error("write", path, &error))?;
    match try_lock(path, &file) {
        Err(TryLockError::WouldBlock) => Err(in_use(path)),
        // No recorder starts on a disk without locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(Some(file)),
    }
}

pub fn remove(path: &Path) -> Result<()> {
    let _lock = lock_existing(path)?;
    fs::remove_file(path).map_err(|error| io_error("remove", path, &error))
}

/// A new version of a file. The old one stays until `commit`, whatever happens in between.
pub struct Replacement {
    path: PathBuf,
    /// Locked, if there is one.
    old: Option<File>,
    draft: BufWriter<NamedTempFile>,
}

impl Replacement {
    pub fn begin(path: &Path) -> Result<Self> {
        let failed = |error| io_error("write", path, &error);
        // The link's target is replaced, so that the link stays a link.
        let target = if path.is_symlink() {
            fs::canonicalize(path).map_err(failed)?
        } else {
            path.to_owned()
        };
        let draft = draft_beside(&target).map_err(failed)?;
        Ok(Self {
            old: lock_existing(path)?,
            path: target,
            draft: BufWriter::new(draft),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The old content. Windows lets only the holder of the lock read it.
    pub fn read_old(&self) -> Result<Input> {
        let Some(old) = &self.old else {
            return open(&self.path);
        };
        match old
            .try_clone()
            .and_then(|mut old| old.rewind().map(|()| old))
        {
            Ok(old) => Ok(Box::new(old)),
            Err(error) => Err(io_error("read", &self.path, &error)),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft
            .write_all(bytes)
            .map_err(|error| io_error("write", &self.path, &error))
    }

    pub fn commit(self) -> Result<()> {
        // A recorder may have created the file meanwhile.
        let _lock = match self.old {
            Some(old) => Some(old),
            None => lock_existing(&self.path)?,
        };
        persist(self.draft, &self.path).map_err(|error| io_error("write", &self.path, &error))
    }
}

fn persist(draft: BufWriter<NamedTempFile>, path: &Path) -> io::Result<()> {
    let mut draft = draft.into_inner().map_err(io::IntoInnerError::into_error)?;
    draft.as_file().sync_all()?;
    // Unlike `NamedTempFile::persist`, this replaces a file that is still open on Windows too.
    fs::rename(draft.path(), path)?;
    draft.disable_cleanup(true);
    Ok(())
}

fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let old = fs::metadata(target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = target
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new()
        .prefix(".policy-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft)
}

/// Replaces a text file by what `change` makes of it, in the same encoding, and says whether that differs. A missing one is created.
pub fn edit(path: &Path, change: impl Fn(Option<&Arc<Source>>) -> Result<String>) -> Result<bool> {
    if !path.is_file() {
        // A refusal leaves no new folder behind.
        change(None)?;
    }
    create_folder_of(path)?;
    // Holding the lock from before the read keeps another run's edit from being lost.
    let mut replacement = Replacement::begin(path)?;
    let bytes;
    if path.is_file() {
        let name = name_of(path);
        let old = read_all(replacement.read_old()?, path, &name, DOCUMENT_LIMIT)?;
        let Text { source, encoding } = decode(&name, &old)?;
        bytes = [encoding.mark(), encoding.encode(&change(Some(&source))?)].concat();
        if bytes == old {
            return Ok(false);
        }
    } else {
        bytes = change(None)?.into_bytes();
    }
    replacement.write(&bytes)?;
    replacement.commit()?;
    Ok(true)
}

/// Call this before asking what is at `path`: `new/../policy.json` leads nowhere until `new` exists.
pub fn create_folder_of(path: &Path) -> Result<()> {
    match path.parent() {
        Some(folder) => {
            fs::create_dir_all(folder).map_err(|error| io_error("create", folder, &error))
        }
        None => Ok(()),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // A device or a pipe cannot be replaced, and holds nothing to lose.
    if fs::metadata(path).is_ok_and(|old| !old.is_file() && !old.is_dir()) {
        return fs::write(path, bytes).map_err(|error| io_error("write", path, &error));
    }
    create_folder_of(path)?;
    let mut replacement = Replacement::begin(path)?;
    replacement.write(bytes)?;
    replacement.commit()
}
