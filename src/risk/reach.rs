//! What a tool does with the thing that an argument names, so that two arguments can be compared.

use super::category::Category;
use super::evidence;
use super::role::Role;
use super::words::{Words, split, word_lists};

/// In order: each does more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It lists, checks or names the thing.
    Glance,
    Read,
    Change,
    Delete,
}

/// Whether a tool takes all that lies below a path along with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    None,
    /// It moves or deletes what a path names, which may be a folder.
    Named,
    /// It is for deleting folders.
    Folders,
}

// A plural of each word counts too.
word_lists! {
    /// Words of a tool's name.
    const TOOLS: Tools {
        glances: "list ls search find glob info stat exists tree metadata size count explain validate format lint
            check describe estimate parse watch",
        files: "file dir directory folder path fs",
        folders: "dir directory folder mkdir cwd",
        changes_files: "write edit append patch save overwrite mkdir touch move mv rename copy cp rm rmdir unlink
            chmod",
        reads_files: "read cat view head tail",
        sends_files: "upload attach import load send share print",
        moves: "move mv rename",
        fetches: "fetch download navigate request http browse browser crawl scrape screenshot curl visit goto page
            web tab url",
        posts: "post put patch send upload webhook submit",
        mails: "send forward reply share invite compose deliver dispatch",
        changes_branches: "push commit merge reset rebase cherry revert file update delete remove force",
        lands_commits: "push commit merge reset rebase cherry revert",
        changes_data: "write insert update delete create alter mutation migration migrate ddl dml",
        /// These mark a thing, and do not make or change it.
        marks: "pin unpin react reaction star unstar mark watch subscribe unsubscribe join leave follow vote",
        proposes: "request pr mr checkout switch workflow pipeline protection",
        /// Without a catalog, two tools take the same argument if their names end in the same one of these.
        objects: "file directory folder command shell sql query url email mail branch",
    }
}

word_lists! {
    /// Words of an argument's name.
    const ARGUMENTS: Arguments {
        sources: "source src from input old template attachment start head sender reply",
        targets: "destination dest dst target to output out outfile outdir new save",
        plain: "path file filename filepath name dir directory folder absolute relative full url uri endpoint
            branch ref refspec remote page",
        /// A tool with such an argument works somewhere else than one without.
        elsewhere: "owner bucket container pod host drive",
    }
}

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
        let (tools, arguments) = (&TOOLS, &ARGUMENTS);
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
        let (tools, arguments) = (&TOOLS, &ARGUMENTS);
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

    /// Whether the tool's name suggests that it acts on things of this role.
    pub fn is_about(&self, role: Role) -> bool {
        has(
            &self.tool,
            match role {
                Role::Path(_) => &TOOLS.files,
                Role::Url | Role::Host => &TOOLS.fetches,
                Role::Mail { .. } => &TOOLS.mails,
                Role::GitRef => &TOOLS.lands_commits,
                Role::Sql(_) => &TOOLS.changes_data,
                Role::Command(_) | Role::Bucket | Role::Scope => return false,
            },
        )
    }

    /// `has_trees` says that its definition speaks of folders, or of recursion.
    pub fn removal(&self, has_trees: bool) -> Removal {
        match self.change() {
            Reach::Delete if has_trees => Removal::Folders,
            Reach::Delete => Removal::Named,
            _ if has(&self.tool, &TOOLS.moves) => Removal::Named,
            _ => Removal::None,
        }
    }

    /// Its name says that it changes data.
    pub fn is_for_writing(&self) -> bool {
        has(&self.tool, &TOOLS.changes_data)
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
            Category::Read if has(&self.tool, &TOOLS.glances) => Reach::Glance,
            Category::Read | Category::Other => Reach::Read,
            Category::Write if has(&self.tool, &TOOLS.marks) => Reach::Read,
            _ => self.change(),
        }
    }

    /// It names what the tool works on, unlike `log_path` or `avatar_url`.
    fn is_plain(&self) -> bool {
        let words = &ARGUMENTS;
        self.argument.iter().all(|word| {
            words.plain.has_noun(word)
                || words.sources.has_noun(word)
                || words.targets.has_noun(word)
        })
    }

    /// It is `source`, `destination` or the like, on a tool that moves or copies files.
    pub fn is_end_of_a_move(&self) -> bool {
        let (tools, arguments) = (&TOOLS, &ARGUMENTS);
        let is_end =
            |word: &String| arguments.sources.has_noun(word) || arguments.targets.has_noun(word);
        let copies = self.tool.iter().any(|word| word == "copy");
        self.argument.iter().all(is_end)
            && (has(&self.tool, &tools.moves) || copies)
            && has(&self.tool, &tools.files)
    }

    /// Their names end in the same word, as `scale_workload` and `delete_workload` do.
    pub fn acts_on_the_same_as(&self, other: &str) -> bool {
        let object = |words: &[String]| {
            words
                .last()
                .map(|last| last.trim_end_matches('s').to_owned())
        };
        object(&self.tool) == object(&split(other))
    }

    pub fn names_a_folder(&self) -> bool {
        has(&self.argument, &TOOLS.folders) || has(&self.tool, &TOOLS.folders)
    }

    /// `file` of `read_files`, if the tool's name ends in a thing that has a role.
    pub fn object(&self) -> Option<&str> {
        let last = self.tool.last()?;
        let is_object = self.tool.len() > 1 && TOOLS.objects.has_noun(last);
        is_object.then(|| last.trim_end_matches('s'))
    }
}

/// Whether a tool with this argument works on another machine or service.
pub fn leads_elsewhere(argument: &str) -> bool {
    has(&split(argument), &ARGUMENTS.elsewhere)
}
