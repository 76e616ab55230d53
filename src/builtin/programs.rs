//! What some well-known programs do with their words: which command they run.

use super::word::{Piece, Word};

/// A program that runs the command that follows its own options.
struct Wrapper {
    names: &'static str,
    /// The options that take a value: letters, and then long names.
    valued: &'static str,
    /// The options that make it run something else, or somewhere else, in the same form.
    opaque: &'static str,
    /// The words between its options and the command.
    operands: usize,
}

const fn wrapper(
    names: &'static str,
    valued: &'static str,
    opaque: &'static str,
    operands: usize,
) -> Wrapper {
    Wrapper {
        names,
        valued,
        opaque,
        operands,
    }
}

#[rustfmt::skip]
const WRAPPERS: [Wrapper; 12] = [
    wrapper("env", "uaP unset argv0", "SC split-string chdir", 0),
    wrapper("sudo doas", "ughpCrtTU user group host prompt close-from role type command-timeout other-user", "siDRe shell login chdir chroot edit", 0),
    wrapper("command builtin nohup setsid busybox unbuffer", "", "", 0),
    wrapper("exec", "a", "", 0),
    wrapper("nice ionice", "nc adjustment class classdata", "", 0),
    wrapper("timeout gtimeout", "sk signal kill-after", "", 1),
    wrapper("time", "fo format output", "", 0),
    wrapper("stdbuf", "ioe input output error", "", 0),
    wrapper("caffeinate", "tw", "", 0),
    wrapper("flock", "wE timeout wait conflict-exit-code", "c command", 1),
    wrapper("taskset chrt chroot", "", "", 1),
    wrapper("xargs", "IJnPdELsaRS max-args max-procs delimiter max-chars arg-file process-slot-var", "", 0),
];

const SHELLS: &str = "sh bash dash zsh ksh ash";
/// Each may run a text in a way that is not followed here. A keyword is one that the parser took for a program.
const OPAQUE: &str = "eval trap alias enable fc su watch parallel script fish csh tcsh pwsh powershell coproc select function \
    if then elif else fi for while until do done case esac { } ! [[";
/// With any option, so does each of these.
const OPAQUE_WITH_OPTIONS: &str = "hash bind compgen complete";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

pub enum Runs {
    Command(Vec<Word>),
    Line(String),
    /// The commands in a file.
    File(Word),
    Unknown,
}

/// What the program `name` runs in turn. `is_open` says that more words follow, which are not known.
pub fn runs(name: &str, words: &[Word], is_open: bool) -> Vec<Runs> {
    let has_option = |letters: &str| {
        words
            .iter()
            .map(Word::text)
            .any(|word| word.starts_with('-') && word.contains(|own| letters.contains(own)))
    };
    let joined = || Vec::from_iter(words.iter().map(Word::text)).join(" ");
    match name {
        // What can be read of it is judged too, so that a question does not stand in for a denial.
        "eval" => vec![Runs::Unknown, Runs::Line(joined())],
        "command"
            if words
                .first()
                .is_some_and(|word| matches!(&*word.text(), "-v" | "-V")) =>
        {
            Vec::new()
        }
        "mapfile" | "readarray" if has_option("C") => vec![Runs::Unknown],
        "jobs" if has_option("x") => vec![Runs::Unknown],
        "source" | "." => vec![
            words
                .iter()
                .find(|word| word.text() != "--")
                .cloned()
                .map_or(Runs::Unknown, Runs::File),
        ],
        "find" => by_find(words),
        _ if is_among(OPAQUE, name)
            || (is_among(OPAQUE_WITH_OPTIONS, name) && has_option("pxCFW")) =>
        {
            vec![Runs::Unknown]
        }
        _ if is_among(SHELLS, name) => Vec::from_iter(by_shell(words)),
        _ => {
            let wrapper = WRAPPERS
                .iter()
                .find(|wrapper| is_among(wrapper.names, name));
            Vec::from_iter(wrapper.and_then(|wrapper| wrapper.runs(name, words, is_open)))
        }
    }
}

/// Whether `option`, such as `-n` or `--adj`, is one of `listed`. A long one may be cut short.
fn is_listed(listed: &str, option: &str) -> bool {
    let mut names = listed.split(' ');
    let letters = names.next().unwrap_or_default();
    match option.strip_prefix("--") {
        Some(long) => names.any(|name| name.starts_with(long)),
        None => option
            .chars()
            .nth(1)
            .is_some_and(|letter| letters.contains(letter)),
    }
}

/// The options of a command, each with its value if it has one, and the words after them.
struct Options<'a> {
    all: Vec<(String, String)>,
    rest: &'a [Word],
}

/// None if a computed word leaves it open where they end.
fn options<'a>(words: &'a [Word], valued: &str) -> Option<Options<'a>> {
    let (mut all, mut rest) = (Vec::new(), words);
    while let [word, after @ ..] = rest
        && word.text().starts_with('-')
    {
        let text = Some(word.text()).filter(|_| word.is_literal())?;
        rest = after;
        if text == "--" {
            break;
        }
        let mut last = text
            .split_once('=')
            .map_or((text.clone(), None), |(name, value)| {
                (name.to_owned(), Some(value.to_owned()))
            });
        for (at, letter) in text
            .char_indices()
            .skip(1)
            .filter(|_| !text.starts_with("--"))
        {
            let tail = &text[at + letter.len_utf8()..];
            last = (
                format!("-{letter}"),
                Some(tail.to_owned()).filter(|tail| !tail.is_empty()),
            );
            if is_listed(valued, &last.0) || tail.is_empty() {
                break;
            }
            all.push((last.0.clone(), tail.to_owned()));
        }
        if let ((name, None), [value, after @ ..]) = (&last, rest)
            && is_listed(valued, name)
        {
            last.1 = Some(Some(value.text()).filter(|_| !value.may_split() && !value.is_glob())?);
            rest = after;
        }
        all.push((last.0, last.1.unwrap_or_default()));
    }
    Some(Options { all, rest })
}

impl Wrapper {
    fn runs(&self, name: &str, words: &[Word], is_open: bool) -> Option<Runs> {
        let Some(Options { all, mut rest }) = options(words, self.valued) else {
            return Some(Runs::Unknown);
        };
        let is_assignment =
            |word: &Word| word.after('=').is_some() && matches!(name, "env" | "sudo" | "time");
        let own = rest
            .iter()
            .skip(self.operands)
            .take_while(|word| is_assignment(word))
            .count()
            + self.operands;
        let skipped = rest.split_off(..own.min(rest.len())).unwrap_or_default();
        let is_opaque = all.iter().any(|(option, _)| is_listed(self.opaque, option));
        // An option may follow an operand, as in `flock file -c line`.
        let has_more_options = rest
            .first()
            .is_some_and(|word| word.text().starts_with('-'));
        if is_opaque
            || has_more_options
            || skipped.iter().any(Word::may_split)
            || (rest.is_empty() && is_open)
        {
            return Some(Runs::Unknown);
        }
        let mut command = rest.to_vec();
        if name == "xargs" && !command.is_empty() {
            for (_, mark) in all
                .iter()
                .filter(|(option, _)| is_listed("IiJ replace", option))
            {
                command = command
                    .iter()
                    .map(|word| word.replacing(if mark.is_empty() { "{}" } else { mark }))
                    .collect();
            }
            command.push(more_words());
        }
        (!command.is_empty()).then_some(Runs::Command(command))
    }
}

/// Stands for the words that `xargs` reads.
fn more_words() -> Word {
    Word(vec![Piece::Computed {
        source: String::new(),
        may_split: true,
    }])
}

fn by_find(words: &[Word]) -> Vec<Runs> {
    let mut all = Vec::from_iter(words.iter().any(Word::may_split).then_some(Runs::Unknown));
    let mut rest = words.iter();
    while rest.any(|word| matches!(&*word.text(), "-exec" | "-execdir" | "-ok" | "-okdir")) {
        let (mut command, mut before) = (Vec::new(), String::new());
        for word in rest.by_ref() {
            let text = word.text();
            if text == ";" || (text == "+" && before == "{}") {
                break;
            }
            command.push(word.replacing("{}"));
            before = text;
        }
        all.push(Runs::Command(command));
    }
    all
}

fn by_shell(words: &[Word]) -> Option<Runs> {
    let (mut letters, mut rest) = (String::new(), words.iter());
    while let Some(word) = rest.next() {
        let text = word.text();
        match text.strip_prefix(['-', '+']) {
            _ if !word.is_literal() && (letters.contains('c') || word.may_split()) => break,
            Some("-version" | "-help") if letters.is_empty() => return None,
            Some("-rcfile" | "-init-file") => break,
            Some(long) if long.starts_with('-') => {}
            Some(own) => {
                letters += own;
                // Each of these takes the name of a setting.
                if own
                    .matches(['o', 'O'])
                    .any(|_| rest.next().is_none_or(|name| !name.is_literal()))
                {
                    break;
                }
            }
            None if letters.contains('c') => return Some(Runs::Line(text)),
            None if letters.contains('s') => break,
            None => return Some(Runs::File(word.clone())),
        }
    }
    Some(Runs::Unknown)
}

/// The words of a git command from its subcommand on, if options stand before that.
pub fn after_git_options<'a>(name: &str, words: &'a [Word]) -> Option<&'a [Word]> {
    let Options { all, rest } =
        options(words, "Cc git-dir work-tree namespace config-env").filter(|_| name == "git")?;
    (!all.is_empty() && !rest.is_empty()).then_some(rest)
}
