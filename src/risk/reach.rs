//! What a tool does with the thing that an argument names, so that two arguments can be compared.

use super::category::Category;
use super::evidence;
use super::role::Role;
use super::words::{Words, split};

/// In order: each does more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It lists, checks or names the thing.
    Glance,
    Read,
    Change,
    Delete,
}

struct Tools {
    glances: Words,
    files: Words,
    folders: Words,
    changes_files: Words,
    reads_files: Words,
    sends_files: Words,
    moves: Words,
    fetches: Words,
    posts: Words,
    mails: Words,
    changes_branches: Words,
    changes_data: Words,
    proposes: Words,
    objects: Words,
}

struct Arguments {
    sources: Words,
    targets: Words,
    plain: Words,
    elsewhere: Words,
}

struct ReachWords {
    tools: Tools,
    arguments: Arguments,
}

static WORDS: ReachWords = include!(concat!(env!("OUT_DIR"), "/reach.rs"));

fn has(name: &[String], words: &Words) -> bool {
    name.iter().any(|word| words.has_noun(word))
}

/// One argument of one tool, by their names.
pub struct Usage<'a> {
    tool_name: &'a str,
    tool: Vec<String>,
    argument: Vec<String>,
    category: Category,
}

impl<'a> Usage<'a> {
    pub fn new(tool: &'a str, category: Category, keys: &[String]) -> Self {
        Self {
            tool_name: tool,
            tool: split(tool),
            argument: keys.last().map(|key| split(key)).unwrap_or_default(),
            category,
        }
    }

    /// None where the names do not tell.
    pub fn reach(&self, role: Role) -> Option<Reach> {
        let ReachWords { tools, arguments } = &WORDS;
        let says = |words| has(&self.tool, words);
        let is_source = has(&self.argument, &arguments.sources);
        let is_read = self.category == Category::Read;
        match role {
            Role::Path(_) => self.reach_of_path(),
            Role::Command(_) | Role::Sql(_) if says(&tools.glances) => Some(Reach::Glance),
            Role::Command(_) | Role::Sql(_) => Some(Reach::Change),
            Role::Url if !self.is_plain() => None,
            Role::Url if says(&tools.glances) => Some(Reach::Glance),
            Role::Url if says(&tools.posts) && !is_read => Some(Reach::Change),
            Role::Url => says(&tools.fetches).then_some(Reach::Read),
            Role::Mail { .. } if is_source || is_read => None,
            Role::Mail { .. } => says(&tools.mails).then_some(Reach::Change),
            Role::GitRef if is_source || is_read || says(&tools.proposes) => None,
            Role::GitRef if !self.is_plain() => None,
            Role::GitRef if says(&tools.changes_branches) => Some(self.change()),
            Role::GitRef => Some(Reach::Glance),
            Role::Host | Role::Bucket | Role::Scope => None,
        }
    }

    fn reach_of_path(&self) -> Option<Reach> {
        let ReachWords { tools, arguments } = &WORDS;
        let says = |words| has(&self.tool, words);
        let is_for_files =
            says(&tools.files) || says(&tools.changes_files) || says(&tools.reads_files);
        if !self.is_plain() || !is_for_files {
            None
        } else if says(&tools.moves) {
            Some(Reach::Change)
        } else if says(&tools.sends_files) {
            // Which end is on this machine is not clear.
            None
        } else if has(&self.argument, &arguments.sources) {
            Some(Reach::Read)
        } else if self.category == Category::Read && says(&tools.glances) {
            Some(Reach::Glance)
        } else if self.category == Category::Read {
            let saves = has(&self.argument, &arguments.targets) && !says(&tools.reads_files);
            Some(if saves { Reach::Change } else { Reach::Read })
        } else if matches!(self.category, Category::Write | Category::Destructive) {
            Some(self.change())
        } else {
            None
        }
    }

    /// A catalog also calls a tool that overwrites destructive, so only the name tells a deletion.
    fn change(&self) -> Reach {
        if self.named_category() == Category::Destructive {
            Reach::Delete
        } else {
            Reach::Change
        }
    }

    /// Its name says that it changes data.
    pub fn is_for_writing(&self) -> bool {
        has(&self.tool, &WORDS.tools.changes_data)
            || matches!(
                self.named_category(),
                Category::Write | Category::Destructive
            )
    }

    fn named_category(&self) -> Category {
        evidence::weigh(self.tool_name, None).category
    }

    /// What the tool's category alone says.
    pub fn rough_reach(&self) -> Reach {
        match self.category {
            Category::Read if has(&self.tool, &WORDS.tools.glances) => Reach::Glance,
            Category::Read | Category::Other => Reach::Read,
            _ => self.change(),
        }
    }

    /// It names what the tool works on, unlike `log_path` or `avatar_url`.
    fn is_plain(&self) -> bool {
        let words = &WORDS.arguments;
        self.argument.iter().all(|word| {
            words.plain.has_noun(word)
                || words.sources.has_noun(word)
                || words.targets.has_noun(word)
        })
    }

    /// It is `source`, `destination` or the like, on a tool that moves or copies files.
    pub fn is_end_of_a_move(&self) -> bool {
        let ReachWords { tools, arguments } = &WORDS;
        let is_end =
            |word: &String| arguments.sources.has_noun(word) || arguments.targets.has_noun(word);
        let copies = self.tool.iter().any(|word| word == "copy");
        self.argument.iter().all(is_end)
            && (has(&self.tool, &tools.moves) || copies)
            && has(&self.tool, &tools.files)
    }

    /// Their names end in the same word, as `scale_workload` and `delete_workload` do.
    pub fn acts_on_the_same_as(&self, other: &str) -> bool {
        self.tool.last() == split(other).last()
    }

    pub fn names_a_folder(&self) -> bool {
        has(&self.argument, &WORDS.tools.folders) || has(&self.tool, &WORDS.tools.folders)
    }

    /// `file` of `read_files`, if the tool's name ends in a thing that has a role.
    pub fn object(&self) -> Option<&str> {
        let last = self.tool.last()?;
        let is_object = self.tool.len() > 1 && WORDS.tools.objects.has_noun(last);
        is_object.then(|| last.trim_end_matches('s'))
    }
}

/// Whether a tool with this argument works on another machine or service.
pub fn leads_elsewhere(argument: &str) -> bool {
    has(&split(argument), &WORDS.arguments.elsewhere)
}
