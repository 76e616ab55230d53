//! The arguments through which a tool does more than its own job: to the machine that the server runs on, or to data that it only reads.

use super::category::Category;
use super::reach::{Reach, leads_elsewhere};
use super::role::{Role, System};
use super::role_words::ROLES;
use super::slots::Described;
use super::words::{Words, split, word_lists};
use crate::schema::{ItemPath, Property};
use crate::text::json::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    WritesFile,
    SendsFile,
    MountsFolder,
    /// A pipeline may end in `$out` or `$merge`.
    WritesData,
}

// A plural of each word counts too.
word_lists! {
    const WORDS: Lists {
        saving: "save saved saving output out outfile outdir download downloaded export exported dump written",
        sending: "upload uploaded attach attached attachment",
        senders: "upload attach send submit share publish deploy drop",
        contents: "content contents data base bytes body",
        mounts: "volume mount bind",
        containers: "container docker podman",
        /// The path is on another machine, or in a service.
        remote: "remote container pod sandbox bucket drive dropbox vault repository repo cloud",
        local: "local absolute disk filesystem",
        /// Its name can be that of a path.
        names: "attachment output out destination dest target source src",
    }
}

impl Described<'_> {
    pub fn powers(&self) -> Vec<(ItemPath, Power)> {
        let Some(entry) = self.entry else {
            return Vec::new();
        };
        let all = entry
            .all_arguments(2, 64)
            .into_iter()
            .filter(|(path, _)| !path.has_items());
        all.filter_map(|(path, property)| self.power(&path, &property).map(|power| (path, power)))
            .collect()
    }

    fn power(&self, path: &ItemPath, property: &Property) -> Option<Power> {
        let (entry, name) = (self.entry?, split(path.keys().last()?));
        let last = name.last()?;
        let has = |list: &Words, words: &[String]| words.iter().any(|word| list.has_noun(word));
        let about_tool = || [split(self.name), split(&entry.description.to_lowercase())].concat();
        if WORDS.mounts.has_noun(last) {
            let is_list = property.may_be(Kind::Array) || property.may_be(Kind::Object);
            return (is_list
                && self.category > Category::Read
                && has(&WORDS.containers, &about_tool()))
            .then_some(Power::MountsFolder);
        }
        if last == "pipeline" {
            let is_mongo = about_tool().iter().any(|word| word.starts_with("mongo"));
            return (is_mongo && property.may_be(Kind::Array) && self.category < Category::Write)
                .then_some(Power::WritesData);
        }
        // Most arguments end here, before the dearer questions.
        if !(ROLES.path.names.has_noun(last)
            || WORDS.names.has_noun(last)
            || name.concat().ends_with("filename"))
            || !property.takes_text()
        {
            return None;
        }
        let described = split(property.description());
        let is_named_so = ROLES.path.names.has_noun(last)
            && (has(&WORDS.saving, &name) || has(&WORDS.sending, &name));
        let is_attached =
            WORDS.sending.has_noun(last) && described.iter().any(|word| word.starts_with("path"));
        let is_path =
            is_named_so || is_attached || matches!(self.role(path, &[]), Some(Role::Path(_)));
        let is_local = has(&WORDS.local, &name) || has(&WORDS.local, &described);
        let is_elsewhere = || {
            self.is_hosted()
                || has(&WORDS.remote, &described)
                || has(&WORDS.remote, &split(self.name))
                || entry.root().keys().into_iter().any(leads_elsewhere)
        };
        if !is_path || has(&WORDS.remote, &name) || (!is_local && is_elsewhere()) {
            return None;
        }
        // Beside a file's content, its name is only a label.
        let has_content = entry
            .root()
            .keys()
            .into_iter()
            .any(|key| has(&WORDS.contents, &split(key)));
        let is_label = has_content
            && name.concat() == "filename"
            && !is_local
            && !described.iter().any(|word| word == "path");
        let says = |list| has(list, &name) || has(list, &described[..described.len().min(24)]);
        if says(&WORDS.sending) || (has(&WORDS.senders, &split(self.name)) && !says(&WORDS.saving))
        {
            // Where the call brings its files with it, a path names one of those.
            let brings_files = || {
                let is_content = |path: &ItemPath| {
                    path.has_items()
                        && path
                            .keys()
                            .last()
                            .is_some_and(|key| WORDS.contents.has_noun(key))
                };
                entry
                    .all_arguments(3, 64)
                    .iter()
                    .any(|(path, _)| is_content(path))
            };
            (!is_label
                && (is_local
                    || says(&WORDS.sending)
                    || (last.starts_with("path") && !brings_files())))
            .then_some(Power::SendsFile)
        } else {
            let is_its_file = property.is_required
                && matches!(&*name.concat(), "filepath" | "filename")
                && matches!(self.category, Category::Write | Category::Destructive);
            let is_changed = is_its_file
                || self.usage(path).reach(Role::Path(System::Unix)) >= Some(Reach::Change);
            let is_download = has(&WORDS.saving, &split(self.name)) && has(&WORDS.local, &name);
            let is_saved = (is_download || says(&WORDS.saving))
                && !matches!(name[0].as_str(), "source" | "src" | "input");
            (is_saved || (is_changed && !is_label)).then_some(Power::WritesFile)
        }
    }
}
