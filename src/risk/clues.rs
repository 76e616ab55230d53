//! Judging an argument's role from its name, its description, its tool and the values that rules name.

use super::looks::{
    has_drive, has_mail_domain, has_scheme, is_file_in_a_folder, is_identifier, is_on_disk,
    is_system_path,
};
use super::role::{Database, Role, Shell, System};
use super::role_words::{ROLES, RoleWords};
use super::words::{Words, split};
use crate::model::CatalogTool;
use crate::schema::Property;

/// All that is known of one argument.
pub struct Clues<'a> {
    /// The words of its name, without a closing "name" as in `bucket_name`.
    name: Vec<String>,
    /// The words of its description and its `format`.
    described: Vec<String>,
    /// What its description says that it is: "folder" of "The working folder of the command".
    subject: Option<String>,
    /// The words of its tool's name and description.
    tool: Vec<String>,
    entry: Option<&'a CatalogTool>,
    /// Both descriptions, in lower case.
    prose: String,
    /// It takes one of a list of values.
    is_choice: bool,
    /// Texts that the policy's rules name.
    values: &'a [String],
    /// A rule requires some of `values`. A text of any kind may be denied for holding a path.
    is_required_to_match: bool,
}

impl<'a> Clues<'a> {
    pub fn new(
        tool: &str,
        entry: Option<&'a CatalogTool>,
        keys: &[String],
        values: &'a [String],
    ) -> Self {
        let property = entry.and_then(|entry| entry.property(keys));
        Self::of(tool, entry, keys, property.as_ref(), values)
    }

    /// As `new`, for an argument that may lie within a list.
    pub fn of(
        tool: &str,
        entry: Option<&'a CatalogTool>,
        keys: &[String],
        property: Option<&Property>,
        values: &'a [String],
    ) -> Self {
        let written = property.map_or("", Property::description);
        let format = property.map_or("", Property::format);
        let description = format!("{format} {written}").to_lowercase();
        let tool_description = entry
            .map(|entry| entry.description.to_lowercase())
            .unwrap_or_default();
        let mut name = keys.last().map(|key| split(key)).unwrap_or_default();
        if name.len() > 1 {
            name.pop_if(|last| ROLES.names.endings.has(last));
        }
        Self {
            name,
            described: split(&description),
            subject: subject(written),
            tool: [
                split(tool),
                split(&tool.to_lowercase()),
                split(&tool_description),
            ]
            .concat(),
            entry,
            prose: format!("{description} {tool_description}"),
            is_choice: property.is_some_and(Property::is_choice),
            values,
            is_required_to_match: false,
        }
    }

    pub fn required_to_match(self, is_required_to_match: bool) -> Self {
        Self {
            is_required_to_match,
            ..self
        }
    }

    /// None unless the clues are clear.
    pub fn role(&self) -> Option<Role> {
        if self.is_choice || self.is_resolved() {
            None
        } else if self.is_sql() {
            Some(Role::Sql(self.database()))
        } else if self.is_command() {
            Some(Role::Command(self.shell()))
        } else if self.is_url() {
            Some(Role::Url)
        } else if self.is_mail() {
            let is_plural = self.last_word().ends_with('s');
            let takes_several = is_plural || ROLES.dialects.lists.find(&self.described).is_some();
            Some(Role::Mail { takes_several })
        } else if self.is_git_ref() {
            Some(Role::GitRef)
        } else if self.is_bucket() {
            Some(Role::Bucket)
        } else if self.is_path() {
            Some(Role::Path(self.system()))
        } else if self.is_named(&ROLES.host) {
            Some(Role::Host)
        } else if self.is_scope() {
            Some(Role::Scope)
        } else {
            None
        }
    }

    /// Whether the tool reads or writes one file at this path, so that a folder would only make it fail.
    pub fn is_one_file(&self) -> bool {
        let files = &ROLES.files;
        self.has_anywhere(&files.nouns)
            && self.mentions(&files.verbs)
            && !self.has_anywhere(&files.folders)
    }

    /// It is named like a path, and nothing shows that it is none. A proof goes by this, where lint needs to be sure.
    pub fn may_be_path(&self) -> bool {
        !self.is_choice
            && !self.is_resolved()
            && self.name_is(&ROLES.path.names)
            && !self.is_something_else(&ROLES.path)
            && !self.is_in_a_store()
    }

    pub fn speaks_of_trees(&self) -> bool {
        self.has_anywhere(&ROLES.files.trees)
    }

    fn last_word(&self) -> &str {
        self.name.last().map_or("", String::as_str)
    }

    fn name_is(&self, names: &Words) -> bool {
        names.has_noun(self.last_word())
    }

    fn subject_is(&self, names: &Words) -> bool {
        self.subject
            .as_ref()
            .is_some_and(|subject| names.has_noun(subject))
    }

    fn is_described_as(&self, words: &Words) -> bool {
        self.described.iter().any(|word| words.has_noun(word))
    }

    /// In its description, or in its tool's name or description.
    fn mentions(&self, words: &Words) -> bool {
        self.is_described_as(words) || self.tool.iter().any(|word| words.has_noun(word))
    }

    fn has_anywhere(&self, words: &Words) -> bool {
        self.name_is(words) || self.mentions(words)
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.prose.contains(phrase))
    }

    fn has_no_prose(&self) -> bool {
        self.prose.trim().is_empty()
    }

    /// The server reads it just as it is written.
    pub fn is_resolved(&self) -> bool {
        self.entry.is_some_and(|entry| entry.is_resolved)
    }

    pub fn is_choice(&self) -> bool {
        self.is_choice
    }

    /// Whether it is named as one thing among many, or as a place in a listing.
    pub fn is_id(&self) -> bool {
        self.name_is(&ROLES.names.ids)
    }

    pub fn is_free_text(&self) -> bool {
        ROLES.names.free_text.has(self.last_word())
    }

    fn is_something_else(&self, role: &RoleWords) -> bool {
        self.is_described_as(&role.others) || role.others.find(&self.name).is_some()
    }

    /// By a clear name, or by a loose one and its description.
    fn is_named(&self, role: &RoleWords) -> bool {
        let is_described = self.is_described_as(&role.signs);
        if self.name_is(&role.names) {
            is_described || !self.is_something_else(role)
        } else {
            self.name_is(&role.loose_names) && is_described && !self.is_something_else(role)
        }
    }

    fn a_value(&self, is_so: impl Fn(&str) -> bool) -> bool {
        self.values.iter().any(|value| is_so(value))
    }

    fn a_value_starts_with(&self, words: &Words) -> bool {
        self.a_value(|value| {
            let mut runs = value.split(|c: char| !c.is_ascii_alphabetic());
            let first = runs.find(|run| !run.is_empty());
            first.is_some_and(|word| words.has(&word.to_ascii_lowercase()))
        })
    }

    fn is_sql(&self) -> bool {
        let sql = &ROLES.sql;
        if sql.names.find(&self.name).is_some() {
            return true;
        }
        let is_loosely_named = self.name_is(&sql.loose_names);
        let has_verbs = self.a_value_starts_with(&sql.values);
        if self.is_described_as(&sql.signs) {
            return is_loosely_named || has_verbs;
        }
        if !has_verbs || self.names_another_query_language() {
            return false;
        }
        self.mentions(&sql.signs)
            || ROLES.names.queries.has(self.last_word())
            || (is_loosely_named && self.has_no_prose())
    }

    /// Many that start with `SELECT` cannot write, and most have a name such as SOQL or WQL.
    fn names_another_query_language(&self) -> bool {
        let is_language =
            |word: &String| word.len() > 2 && word.ends_with("ql") && !word.ends_with("sql");
        self.mentions(&ROLES.sql.others)
            || self.says(ROLES.phrases.no_sql)
            || self.described.iter().chain(&self.tool).any(is_language)
    }

    pub fn database(&self) -> Database {
        let dialects = &ROLES.dialects;
        let mut named = Vec::new();
        for (database, words) in [
            (Database::Postgres, &dialects.postgres),
            (Database::MySql, &dialects.mysql),
            (Database::Sqlite, &dialects.sqlite),
            (Database::SqlServer, &dialects.sql_server),
            (Database::Other, &dialects.other_database),
        ] {
            if self.mentions(words) {
                named.push(database);
            }
        }
        match named.as_slice() {
            [only] => *only,
            // A word is letters only.
            [] if self
                .prose
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| word == "d1") =>
            {
                Database::Sqlite
            }
            [] if self.says(ROLES.phrases.sql_server) => Database::SqlServer,
            _ => Database::Unnamed,
        }
    }

    fn is_command(&self) -> bool {
        let command = &ROLES.command;
        if self.denies_a_shell() {
            return false;
        }
        let names_a_shell =
            self.mentions(&ROLES.dialects.powershell) || self.says(ROLES.phrases.shell);
        let runs_programs =
            self.a_value_starts_with(&command.values) || self.shell() != Shell::Posix;
        let is_run = self.mentions(&command.signs);
        let is_other = self.mentions(&command.others);
        if self.name_is(&command.names) || self.name.concat() == "commandline" {
            let takes_a_name = self.subject_is(&ROLES.names.endings) || self.a_value(is_identifier);
            let may_be_a_line = runs_programs || (is_run && !takes_a_name);
            return names_a_shell || (may_be_a_line && !is_other);
        }
        if is_other {
            return false;
        }
        if self.name_is(&command.loose_names) || self.subject_is(&command.names) {
            return names_a_shell || (runs_programs && is_run);
        }
        names_a_shell && self.a_value_starts_with(&command.values) && self.is_only_argument()
    }

    fn is_only_argument(&self) -> bool {
        self.entry
            .is_some_and(|entry| entry.root().keys().len() == 1)
    }

    /// "No shell", "never via a shell", "is not passed to a shell".
    fn denies_a_shell(&self) -> bool {
        let grammar = &ROLES.grammar;
        let is_negated = |(at, _)| {
            let mut before = self.prose[..at].split_whitespace().rev();
            let word = before.find(|word| !grammar.before_shell.has(word));
            word.is_some_and(|word| grammar.negations.has(word.trim_start_matches('(')))
        };
        self.says(ROLES.phrases.no_shell) || self.prose.match_indices("shell").any(is_negated)
    }

    fn shell(&self) -> Shell {
        let dialects = &ROLES.dialects;
        let is_cmdlet = |value: &str| {
            let verb = value.split_once('-').map(|(verb, _)| verb.to_lowercase());
            verb.is_some_and(|verb| dialects.cmdlet_verbs.has(&verb))
        };
        if self.mentions(&dialects.powershell) || self.a_value(is_cmdlet) {
            Shell::Pwsh
        } else if self.prose.contains("cmd.exe")
            || self.mentions(&dialects.windows)
            || self.a_value_starts_with(&dialects.cmd_programs)
        {
            Shell::Cmd
        } else {
            Shell::Posix
        }
    }

    fn is_url(&self) -> bool {
        if self.a_value(has_scheme) {
            // Free text may start with a link too.
            return !self.is_free_text();
        }
        let is_a_path =
            self.name_is(&ROLES.path.names) || self.a_value(|value| value.starts_with('/'));
        self.is_named(&ROLES.url) && !is_a_path
    }

    fn is_mail(&self) -> bool {
        let mail = &ROLES.mail;
        if self.is_named(mail) || (self.a_value(has_mail_domain) && !self.is_free_text()) {
            return true;
        }
        self.name_is(&mail.loose_names)
            && self.mentions(&mail.signs)
            && !self.is_something_else(mail)
    }

    fn is_git_ref(&self) -> bool {
        // `base_ref` is git's, and `customer_ref` is not.
        let is_other_ref = matches!(self.name.as_slice(), [.., kind, last] if last == "ref" && !ROLES.names.ref_kinds.has(kind));
        self.is_named(&ROLES.git_ref) && (!is_other_ref || self.mentions(&ROLES.git_ref.signs))
    }

    pub fn owns_a_repository(&self) -> bool {
        self.name_is(&ROLES.bucket.loose_names)
            && !self.has_no_prose()
            && self.mentions(&ROLES.bucket.signs)
    }

    fn is_bucket(&self) -> bool {
        let bucket = &ROLES.bucket;
        if !self.name_is(&bucket.loose_names) {
            return self.is_named(bucket);
        }
        // The `owner` of a repository is an account, and that of a ticket is a person.
        let beside_a_repository = |entry: &CatalogTool| {
            let mut names = entry.root().keys().into_iter();
            names.any(|name| bucket.signs.find(&split(name)).is_some())
        };
        self.mentions(&bucket.signs) || self.entry.is_none_or(beside_a_repository)
    }

    fn is_scope(&self) -> bool {
        let scopes = &ROLES.names.scopes;
        match self.name.as_slice() {
            [.., word, last] if last == "id" || last == "key" => scopes.has(word),
            _ => scopes.has(self.last_word()),
        }
    }

    fn is_path(&self) -> bool {
        let path = &ROLES.path;
        let is_other_tree =
            self.mentions(&ROLES.files.other_trees) || self.says(ROLES.phrases.other_trees);
        if is_other_tree && !self.has_anywhere(&ROLES.files.on_disk) {
            return false;
        }
        if !self.name_is(&path.names) {
            return self.is_path_by_another_name();
        }
        if self.last_word().starts_with("path") && path.signs.find(&self.name).is_none() {
            return self.is_bare_path_a_file();
        }
        self.is_described_as(&path.signs) || !self.is_described_as(&path.others)
    }

    /// Unlike `file` or `dir`, a bare `path` is often something else.
    fn is_bare_path_a_file(&self) -> bool {
        let path = &ROLES.path;
        if self.is_described_as(&ROLES.files.places) {
            return true;
        }
        if self.is_something_else(path) {
            return false;
        }
        if self.mentions(&path.signs) {
            return true;
        }
        if self.has_no_prose() {
            !self.mentions(&path.others)
        } else {
            self.a_value(is_on_disk)
        }
    }

    fn is_path_by_another_name(&self) -> bool {
        let path = &ROLES.path;
        let has_folders = self.a_value(|value| value.contains(['/', '\\']));
        if self.is_free_text() {
            return false;
        }
        if has_folders && self.subject_is(&ROLES.files.places) {
            return true;
        }
        if self.is_something_else(path) {
            return false;
        }
        let is_loosely_named = self.name_is(&path.loose_names);
        if self.is_described_as(&path.names) {
            return is_loosely_named || has_folders || self.a_value(is_on_disk);
        }
        if self.a_value(is_on_disk) && (is_loosely_named || self.mentions(&path.signs)) {
            return true;
        }
        if has_folders && is_loosely_named && self.mentions(&path.names) {
            return true;
        }
        let is_relative = has_folders && self.described.iter().any(|word| word == "relative");
        let looks_like_one = self.a_value(is_system_path) || self.a_value(is_file_in_a_folder);
        (is_relative || (looks_like_one && self.is_required_to_match)) && !self.is_in_a_store()
    }

    fn is_in_a_store(&self) -> bool {
        // A word is letters only, so `s3` is looked for in the prose.
        self.has_anywhere(&ROLES.files.stores) || self.prose.contains("s3")
    }

    pub fn system(&self) -> System {
        let is_windows = |value: &str| {
            has_drive(value) || (value.contains('\\') && value.len() > 3 && !value.contains('/'))
        };
        if self.a_value(is_windows) || self.mentions(&ROLES.dialects.windows) {
            System::Windows
        } else {
            System::Unix
        }
    }
}

/// The last word of the phrase that `description` opens with.
fn subject(description: &str) -> Option<String> {
    let opening = description.split([',', '.', ';', ':', '(']).next()?;
    let words = split(opening).into_iter();
    words
        .take_while(|word| !ROLES.grammar.after_subject.has(word))
        .last()
}
