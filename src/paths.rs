//! Arithmetic on paths, which leaves links as they are.

use std::path::{Component, Path, PathBuf};

/// The text of a path that `absolute` would leave as it is. Most are such, and a large repository has very many.
fn clean_text(path: &Path) -> Option<&str> {
    let text = path.to_str().filter(|_| cfg!(unix))?;
    let mut names = text.strip_prefix('/')?.split('/');
    names
        .all(|name| !matches!(name, "" | "." | ".."))
        .then_some(text)
}

pub fn absolute(path: &Path) -> PathBuf {
    if clean_text(path).is_some() {
        return path.to_owned();
    }
    let path = if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    };
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut clean = PathBuf::new();
    for part in whole.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    clean
}

pub fn here() -> PathBuf {
    absolute(Path::new("."))
}

/// The way from the folder `base` to `path`. Both are absolute.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    if let Some((path, base)) = clean_text(path).zip(base.to_str())
        && let Some(way) = path
            .strip_prefix(base)
            .and_then(|rest| rest.strip_prefix('/'))
    {
        return way.into();
    }
    // One of the two may have been named through a link, as every temporary folder is on macOS.
    if !path.starts_with(base)
        && let Some(real_path) = in_real_folder(path)
        && let Ok(real_base) = base.canonicalize()
        && real_path.starts_with(&real_base)
    {
        return way_to(&real_path, &real_base);
    }
    way_to(path, base)
}

fn way_to(path: &Path, base: &Path) -> PathBuf {
    let shared = path
        .components()
        .zip(base.components())
        .take_while(|(a, b)| a == b)
        .count();
    if shared == 0 {
        return path.to_owned();
    }
    base.components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(path.components().skip(shared))
        .collect()
}

/// `path` with the links among its folders followed.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// An absolute path as the user would type it in the absolute `folder`.
pub fn from_folder(path: &Path, folder: &Path) -> PathBuf {
    let way = relative(path, folder);
    if way.as_os_str().is_empty() {
        ".".into()
    } else {
        way
    }
}

/// The top of the git working tree that holds the absolute `path`.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both, and opening a pipe would wait for its writer.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// A path as git prints it.
pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
