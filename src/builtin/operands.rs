//! Which files some well-known programs read and change, among those that their words name.

use super::programs::after_git_options;
use super::word::Word;

/// How a program changes a file that a word names.
pub enum Changes<'a> {
    Content(Word),
    /// Its content, if it is a file and not the program's script.
    Existing(&'a Word),
    /// The name itself, and not where a link leads.
    Entry(&'a Word),
    /// It puts `sources` at `target`, or into it if that is a folder.
    Copy {
        sources: Vec<&'a Word>,
        target: Word,
        follows_link: bool,
    },
}

/// A command, with git's subcommand as a part of its name.
struct Command<'a> {
    name: String,
    words: &'a [Word],
}

impl<'a> Command<'a> {
    fn new(name: &str, words: &'a [Word]) -> Self {
        match after_git_options(name, words).unwrap_or(words) {
            [verb, words @ ..] if name == "git" => Self {
                name: format!("git {}", verb.text()),
                words,
            },
            _ => Self {
                name: name.to_owned(),
                words,
            },
        }
    }

    fn options(&self) -> impl Iterator<Item = String> {
        self.words
            .iter()
            .map(Word::text)
            .take_while(|text| text != "--")
            .filter(|text| text.starts_with('-'))
    }

    fn has(&self, options: &[&str]) -> bool {
        self.options().any(|own| options.contains(&own.as_str()))
    }

    /// The words that are no options, nor the value of one of `valued`.
    fn operands(&self, valued: &[&str]) -> Vec<&'a Word> {
        let end = self
            .words
            .iter()
            .position(|word| word.text() == "--")
            .unwrap_or(self.words.len());
        let is_value =
            |at: usize| at > 0 && at <= end && valued.contains(&&*self.words[at - 1].text());
        let operands = self
            .words
            .iter()
            .enumerate()
            .filter(|(at, word)| *at > end || !(word.text().starts_with('-') || is_value(*at)));
        operands.map(|(_, word)| word).collect()
    }

    fn value_of(&self, short: &str, long: &str) -> Option<Word> {
        let letter = short.chars().last()?;
        // A short option may end a cluster, as in `-sSo FILE`.
        let ends_in_it = |text: &str| {
            let cluster = text
                .strip_prefix('-')
                .and_then(|rest| rest.strip_suffix(letter));
            text == long
                || cluster
                    .is_some_and(|others| others.chars().all(|other| other.is_ascii_alphabetic()))
        };
        let after_option = self
            .words
            .windows(2)
            .find(|pair| ends_in_it(&pair[0].text()));
        let joined = |start: String, mark| {
            self.words
                .iter()
                .find(|word| word.text().starts_with(&start))?
                .after(mark)
        };
        after_option
            .map(|pair| pair[1].clone())
            .or_else(|| joined(format!("{long}="), '='))
            .or_else(|| joined(format!("{short}="), '='))
            .or_else(|| joined(short.to_owned(), letter))
    }

    fn is_in_place(&self) -> bool {
        let is_short = |letters: &str| {
            letters
                .trim_start_matches(['n', 'r', 'E', 'p', 's', 'l', '0'])
                .starts_with('i')
        };
        self.options().any(|text| {
            text.starts_with("--in-place") || text == "--inplace" || is_short(&text[1..])
        })
    }

    /// What it copies, and where to.
    fn copied(&self) -> Option<(Vec<&'a Word>, Word)> {
        if !matches!(
            &*self.name,
            "cp" | "mv" | "ln" | "install" | "rsync" | "git mv"
        ) {
            return None;
        }
        if self.name == "rsync" {
            let mut sources = self.operands(&["--exclude", "--include", "-e"]);
            return sources.pop().cloned().map(|target| (sources, target));
        }
        let mut sources = self.operands(&["-t", "--target-directory", "-m"]);
        let last = || {
            if sources.len() > 1 {
                sources.pop().cloned()
            } else {
                Some(Word::literal("."))
            }
        };
        self.value_of("-t", "--target-directory")
            .or_else(last)
            .map(|target| (sources, target))
    }
}

/// Empty for a program that is not known here, which may yet change any file.
pub fn changes<'a>(name: &str, words: &'a [Word]) -> Vec<Changes<'a>> {
    let command = Command::new(name, words);
    let operands = |valued| command.operands(valued).into_iter();
    let output = |short, long| Vec::from_iter(command.value_of(short, long).map(Changes::Content));
    if let Some((sources, target)) = command.copied() {
        let moved = sources
            .iter()
            .copied()
            .filter(|_| command.name.ends_with("mv"))
            .map(Changes::Entry);
        let copy = Changes::Copy {
            sources: sources.clone(),
            target,
            follows_link: name == "cp",
        };
        return moved.chain([copy]).collect();
    }
    match &*command.name {
        "rm" | "rmdir" | "unlink" | "mkdir" => operands(&["-m"]).map(Changes::Entry).collect(),
        "git rm" if !command.has(&["--cached"]) => operands(&[]).map(Changes::Entry).collect(),
        "git checkout" | "git restore" if !command.has(&["--staged"]) => {
            operands(&[]).map(Changes::Existing).collect()
        }
        "find" if command.has(&["-delete"]) => operands(&[]).map(Changes::Existing).collect(),
        "tee" | "sponge" => operands(&[]).cloned().map(Changes::Content).collect(),
        "touch" | "truncate" | "shred" | "chmod" | "chown" => operands(&["-r", "-s", "-d", "-t"])
            .cloned()
            .map(Changes::Content)
            .collect(),
        "sed" | "perl" | "yq" if command.is_in_place() => {
            operands(&[]).map(Changes::Existing).collect()
        }
        "patch" => operands(&["-i"]).take(1).map(Changes::Existing).collect(),
        "gzip" | "gunzip" | "xz" | "bzip2"
            if !command
                .options()
                .any(|text| text.contains(['c', 'k', 'l', 't'])) =>
        {
            operands(&[]).map(Changes::Existing).collect()
        }
        "dd" => operands(&[])
            .filter(|word| word.text().starts_with("of="))
            .filter_map(|word| word.after('='))
            .map(Changes::Content)
            .collect(),
        "git clone" => operands(&["-b", "--branch", "--depth", "-o", "-c"])
            .skip(1)
            .map(Changes::Entry)
            .collect(),
        "git worktree"
            if command
                .words
                .first()
                .is_some_and(|verb| verb.text() == "add") =>
        {
            operands(&["-b", "-B"])
                .skip(1)
                .take(1)
                .map(Changes::Entry)
                .collect()
        }
        "curl" | "sort" | "policy" => output("-o", "--output"),
        "wget" => output("-O", "--output-document"),
        "unzip" => output("-d", "-d"),
        "tar" if words.first().is_some_and(|mode| mode.text().contains('x')) => {
            output("-C", "--directory")
        }
        _ => Vec::new(),
    }
}

/// It may list a folder, and of a file it sees only the name.
pub fn reads_no_content(name: &str, words: &[Word]) -> bool {
    let command = Command::new(name, words);
    matches!(
        &*command.name,
        "ls" | "stat" | "du" | "chmod" | "git check-ignore" | "git ls-files"
    ) || (command.name == "git rm" && command.has(&["--cached"]))
        || (name == "find"
            && !command
                .options()
                .any(|text| text.starts_with("-exec") || text.starts_with("-ok")))
}

/// Those of `words` that may name a file to read: not a pattern, what is left out, or the target of a copy.
pub fn read<'a>(name: &str, words: &'a [Word]) -> Vec<&'a Word> {
    let command = Command::new(name, words);
    let is_search = matches!(&*command.name, "grep" | "egrep" | "rg" | "git grep");
    // An option may take the next word, and then the pattern is a later one. That only leaves it among the files.
    let is_pattern_given = command.options().any(|text| {
        text.contains(['e', 'f'])
            && (!text.starts_with("--")
                || text.starts_with("--regexp")
                || text.starts_with("--file"))
    });
    let pattern = command.operands(&[]).first().copied().filter(|first| {
        is_search
            && !is_pattern_given
            && !command.has(&["-g", "--glob", "--include"])
            && first.is_literal()
    });
    let target = command
        .copied()
        .map(|(sources, _)| (sources, command.operands(&[]).pop()))
        .and_then(|(sources, last)| {
            last.filter(|last| !sources.iter().any(|source| std::ptr::eq(*source, *last)))
        });
    let is_left_out = |at: usize| {
        words[at].text().starts_with("--exclude=")
            || (at > 0 && words[at - 1].text() == "--exclude")
    };
    let is_skipped = |word: &Word| {
        pattern
            .into_iter()
            .chain(target)
            .any(|other| std::ptr::eq(other, word))
    };
    words
        .iter()
        .enumerate()
        .filter(|(at, word)| !is_left_out(*at) && !is_skipped(word))
        .map(|(_, word)| word)
        .collect()
}
