//! What a value looks like: a URL, a mail address, a path or an identifier.

use super::role_words::ROLES;

/// `turnOn` or `editor.action.save`, as an application names its own commands.
pub fn is_identifier(value: &str) -> bool {
    let is_hump = |pair: &[u8]| matches!(pair, [b'a'..=b'z', b'A'..=b'Z']);
    let is_dotted = value.matches('.').count() > 1;
    !value.contains([' ', '/']) && (is_dotted || value.as_bytes().windows(2).any(is_hump))
}

pub fn has_scheme(value: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '+')
    };
    value
        .split_once("://")
        .is_some_and(|(scheme, _)| is_scheme(scheme))
}

pub fn has_mail_domain(value: &str) -> bool {
    let is_domain = |domain: &str| domain.contains('.') && !domain.contains([':', '/', ' ']);
    value
        .rsplit_once('@')
        .is_some_and(|(_, domain)| is_domain(domain))
}

/// `/var/log`, `D:\data` or `\\nas\drop`, which can be nothing but a path.
pub fn is_system_path(value: &str) -> bool {
    let top = value
        .strip_prefix('/')
        .and_then(|rest| rest.split_once('/'));
    let share = value.strip_prefix(r"\\");
    let is_rooted = top
        .is_some_and(|(top, below)| ROLES.files.system_folders.has(top) && !below.is_empty())
        || share.is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
        || (has_drive(value) && value.contains('\\'));
    is_rooted && !value.contains(' ')
}

/// `playbooks/site.yml`.
pub fn is_file_in_a_folder(value: &str) -> bool {
    value.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.contains('/') && !stem.contains(' ') && is_file_extension(extension)
    })
}

pub fn is_file_extension(word: &str) -> bool {
    ROLES.files.extensions.has(word)
}

pub fn has_drive(value: &str) -> bool {
    matches!(value.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
}

/// Whether `value` starts at a drive, a home, or one of the usual top folders.
pub fn is_on_disk(value: &str) -> bool {
    let top = value
        .strip_prefix('/')
        .and_then(|rest| rest.split('/').next());
    has_drive(value)
        || value.starts_with("~/")
        || top.is_some_and(|top| ROLES.path.values.has(&top.to_lowercase()))
}
