//! The words that tell what role an argument plays.

use super::words::Words;

/// `roles.toml` says what each list is.
pub struct RoleWords {
    pub names: Words,
    pub loose_names: Words,
    pub signs: Words,
    pub others: Words,
    pub values: Words,
}

pub struct Dialects {
    pub powershell: Words,
    pub cmdlet_verbs: Words,
    pub cmd_programs: Words,
    pub windows: Words,
    pub postgres: Words,
    pub mysql: Words,
    pub sqlite: Words,
    pub sql_server: Words,
    pub other_database: Words,
    pub lists: Words,
}

pub struct Files {
    pub nouns: Words,
    pub verbs: Words,
    pub folders: Words,
    pub places: Words,
    pub system_folders: Words,
    pub extensions: Words,
    pub other_trees: Words,
    pub on_disk: Words,
    pub stores: Words,
}

pub struct Names {
    pub endings: Words,
    pub free_text: Words,
    pub ids: Words,
    pub queries: Words,
    pub scopes: Words,
    pub ref_kinds: Words,
}

pub struct Phrases {
    pub shell: &'static [&'static str],
    pub no_shell: &'static [&'static str],
    pub sql_server: &'static [&'static str],
    pub other_trees: &'static [&'static str],
    pub no_sql: &'static [&'static str],
}

pub struct Grammar {
    pub negations: Words,
    pub before_shell: Words,
    pub after_subject: Words,
}

pub struct Roles {
    pub path: RoleWords,
    pub url: RoleWords,
    pub host: RoleWords,
    pub bucket: RoleWords,
    pub mail: RoleWords,
    pub command: RoleWords,
    pub sql: RoleWords,
    pub git_ref: RoleWords,
    pub names: Names,
    pub phrases: Phrases,
    pub grammar: Grammar,
    pub dialects: Dialects,
    pub files: Files,
}

pub static ROLES: Roles = include!(concat!(env!("OUT_DIR"), "/roles.rs"));
