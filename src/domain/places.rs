//! Paths that a pattern forbids or requires, once `.`, `..` and `//` are resolved.

use super::folder::{Folder, Segments};
use super::kind::{Built, Domain};
use super::path::{self, Path, Resolved, Root, any_slash, resolve, slashes, usual_slash};
use super::unwanted::{Denial, Reading, Suspects, TextRule, Unwanted};
use crate::model::pattern::{Outline, Part, Parts, Shortening, Where, Widening, escape};
use crate::model::{ArgPath, Formula, Pattern};
use crate::risk::{Removal, System};
use crate::text::words::{json_string, quote};

const UNPADDED: &str = "must be written plainly, with no needless slash or dot";

/// The paths that may lead to a forbidden place.
pub struct Forbidden {
    parts: Vec<Parts>,
    named: Pattern,
    /// Also the folders above a place, for a tool that takes all below a path with it.
    reached: Pattern,
    above: Vec<Parts>,
    system: System,
    /// Where the places start. A pattern that may match anywhere has none.
    roots: Vec<Root>,
}

impl Forbidden {
    pub fn new(parts: Vec<Parts>, system: System, removal: Removal) -> Built<Self> {
        let flags = if system == System::Windows {
            "(?i)"
        } else {
            ""
        };
        let compile = |parts: &[Parts]| Pattern::new(&format!("{flags}{}", Parts::union(parts)));
        let named = compile(&parts)?;
        let outlines = named.outlines();
        let mut roots = Vec::from_iter(outlines.iter().filter_map(|one| root_of(one, system)));
        if outlines.is_empty() {
            roots = vec![Root::Slash, Root::Home, Root::Relative];
        }
        let above = folders_above(&outlines, removal);
        let reached = compile(&[parts.as_slice(), &above].concat())?;
        Ok(Self {
            parts,
            named,
            reached,
            above,
            system,
            roots,
        })
    }

    pub fn under(folder: &Folder, removal: Removal) -> Built<Self> {
        let places = Self::new(vec![folder.parts()], folder.system, removal)?;
        Ok(Self {
            roots: vec![folder.root],
            ..places
        })
    }

    fn is_absolute(&self) -> bool {
        self.roots
            .iter()
            .any(|root| matches!(root, Root::Slash | Root::Drive(_)))
    }

    /// Matches the start of a path that does not depend on the server's working folder or home.
    fn fixed_start(&self) -> &'static str {
        match self.system {
            System::Unix => "^/",
            System::Windows => r"^[A-Za-z]:[/\\]",
        }
    }

    /// A pattern may be written with either slash.
    fn matches(&self, pattern: &Pattern, path: &str) -> bool {
        let slashes = slashes(self.system);
        slashes
            .iter()
            .any(|slash| pattern.is_match(&path.replace(slashes, &slash.to_string())))
    }

    /// The forbidden place that `path` is, if the server's working folder or home is somewhere along it.
    fn under_another_root(&self, path: &Resolved) -> Option<String> {
        for (root, start) in [(Root::Relative, ""), (Root::Home, "~/")] {
            if self.roots.contains(&root) && (path.root != root || path.ups > 0) {
                let mut ends = (0..path.names.len())
                    .map(|at| format!("{start}{}", path.names[at..].join("/")));
                if let Some(end) = ends.find(|end| self.matches(&self.reached, end)) {
                    return Some(end);
                }
            }
        }
        None
    }

    /// The spellings of the places in which `between` may follow each slash, and `lead` may come first.
    fn spelt(&self, at: &ArgPath, lead: &str, between: &str, is_homeless: bool) -> Built<Formula> {
        // Windows drops the dots and spaces at the end of a name.
        let tail = if self.system == System::Windows {
            "[. ]*"
        } else {
            ""
        };
        let slash = format!("{tail}{}{between}", any_slash(self.system));
        let end = format!("{tail}(?:{slash})?$");
        let slash = if is_homeless {
            format!("^|{slash}")
        } else {
            slash
        };
        let mut characters = Vec::from_iter(slashes(self.system).iter().map(|own| (*own, &*slash)));
        characters.extend(is_homeless.then_some(('~', ".*")));
        let widening = Widening {
            start: &format!("^{lead}"),
            end: &end,
            characters: &characters,
        };
        Formula::matching(at, &self.reached.widened(&widening))
    }
}

impl Unwanted for Forbidden {
    fn reading(&self, text: &str) -> Option<Reading> {
        let mut path = resolve(text, self.system);
        for name in path
            .names
            .iter_mut()
            .filter(|_| self.system == System::Windows)
        {
            let kept = name.trim_end_matches(['.', ' ']).len();
            name.truncate(if kept > 0 { kept } else { name.len() });
        }
        let (shown, plain) = (quote(&json_string(text)), path.to_string());
        let because = |why: String| Some(Reading::Because(why));
        let closed = path.closed_as(text);
        if let Some(read) = [&plain, &closed]
            .into_iter()
            .find(|one| self.matches(&self.named, one))
        {
            return Some(Reading::of_text(text, read));
        }
        if self.matches(&self.reached, &plain) {
            return because(format!(
                "To delete or move {shown} is to do so to all below it."
            ));
        }
        let is_fixed = match self.system {
            System::Unix => path.root == Root::Slash,
            System::Windows => matches!(path.root, Root::Drive(_)),
        };
        if self.is_absolute() && !is_fixed {
            return because(format!(
                "Only the server knows where {shown} starts, so it may lead anywhere."
            ));
        }
        let place = quote(&json_string(&self.under_another_root(&path)?));
        because(format!(
            "Only the server knows its working folder and its home, so {shown} may be {place}."
        ))
    }

    fn examples(&self) -> Vec<String> {
        let domain = Path {
            system: self.system,
            is_folder: false,
        };
        let mut examples = Vec::new();
        for outline in self.reached.outlines().iter().take(8) {
            for path in domain.values_with(&outline.example()) {
                let others = domain.spellings(&path, outline);
                let bare = path.trim_start_matches(['/', '~']).trim_start_matches('/');
                examples.push(path.clone());
                examples.extend([others.padded, others.detours, others.recased].concat());
                examples.extend([
                    format!("{path}/."),
                    bare.to_owned(),
                    format!("/home/user/{bare}"),
                ]);
            }
        }
        examples
    }

    fn suspects(&self, at: &ArgPath, level: usize) -> Built<Suspects> {
        let segments = Segments::of_path(self.system);
        let detours = format!("{}*", segments.detour(level));
        let anything = format!("(?:.*{})?", segments.slash);
        let starts = |source: &str| Formula::matching(at, source);
        let mut likely = vec![self.spelt(at, &detours, &detours, false)?];
        if self.is_absolute() {
            likely.push(Formula::text(at).and(!starts(self.fixed_start())?));
        }
        if self.roots.contains(&Root::Relative) {
            let is_rooted = starts(&format!("^~|^{}|{}", segments.slash, self.fixed_start()))?;
            let is_rooted = match self.system {
                System::Unix => is_rooted,
                System::Windows => Formula::any([is_rooted, starts("^.:")?]),
            };
            likely.push(is_rooted.and(self.spelt(at, &anything, &detours, false)?));
        }
        if self.reached.is_match(".") {
            // A path may come back to the working folder with no `.` in it.
            likely.push(
                starts(&format!("(?s)^{detours}$"))?.and(!starts(&format!("^{}", segments.slash))?),
            );
        }
        let has_home = self.roots.contains(&Root::Home);
        if has_home {
            let is_home = starts(&format!("^~(?:{}|$)", segments.slash))?;
            likely.push((!is_home).and(self.spelt(at, "", &detours, true)?));
        }
        let likely = Formula::any(likely);
        // Where `..` goes deeper than the level, or above the start, any segment may be one that it undoes.
        let is_deep = starts(&segments.parent())?.and(!starts(&segments.shallow(level))?);
        let deep = is_deep.and(self.spelt(at, &anything, &anything, has_home)?);
        let possible = Formula::any([likely.clone(), deep]);
        Ok(Suspects { likely, possible })
    }

    fn rule(&self) -> TextRule {
        let slash = any_slash(self.system);
        let is_windows = self.system == System::Windows;
        let written = |parts: &[Parts]| {
            let mut parts = parts.to_vec();
            for one in &mut parts {
                let below_home = one.body.strip_prefix("~/").map(str::to_owned);
                let is_absolute = one.body.starts_with('/') || one.body.get(1..2) == Some(":");
                if one.start == "^" && !is_absolute && !one.body.is_empty() {
                    one.start = Parts::NAME_START;
                    one.body = below_home.unwrap_or(one.body.clone());
                }
                if one.end == "$" {
                    one.end = r"(/\.?)*$";
                }
            }
            // It costs nothing to hold on a disk that ignores case too, and on Windows unless the place rules that out.
            let source = Parts::union(&parts);
            if is_windows || !self.is_absolute() {
                format!("(?i){}", path::with_either_slash(&source))
            } else {
                format!("(?i){source}")
            }
        };
        let mut deny = vec![Denial::plain(written(&self.parts))];
        if !self.above.is_empty() {
            deny.push(Denial::advising(
                written(&self.above),
                "must not be a folder that may hold a protected path",
            ));
        }
        if self.is_absolute() {
            let other = if is_windows {
                r"^([^A-Za-z]|.[^:]|..[^/\\]|.?.?$)"
            } else {
                "^([^/]|$)"
            };
            deny.push(Denial::advising(other, "must be an absolute path"));
        }
        deny.push(Denial::advising("^$", "must not be empty"));
        deny.push(Denial::advising(path::PARENT, path::NO_PARENT));
        deny.push(Denial::advising(format!(r"{slash}\.?{slash}"), UNPADDED));
        let ends = [
            format!(r"^\.{slash}"),
            format!(r"{slash}\.$"),
            format!("{slash}$"),
        ];
        deny.extend(ends.map(|end| Denial::advising(end, UNPADDED)));
        if is_windows {
            deny.push(Denial::advising(
                r"[^./\\][. ]+([/\\]|$)|[. ] +([/\\]|$)",
                "must have no name that ends in a dot or a space",
            ));
        }
        deny.push(Denial::advising(
            format!("^~|^{slash}|^.:"),
            "must be a relative path",
        ));
        TextRule {
            deny,
            ..TextRule::default()
        }
    }
}

/// None if it may start anywhere. So may a bare `^/` or `^~`, which speak of how a path is written and of no place.
fn root_of(outline: &Outline, system: System) -> Option<Root> {
    let first = outline.parts.first();
    let is_open = matches!(first, Some(Part::Gap(gap)) if gap.takes_slash);
    let text = outline.example();
    let (root, length) = path::root(&text, system);
    let is_bare = root != Root::Relative && length == text.len() && !outline.ends;
    (outline.starts && !is_open && !is_bare).then_some(root)
}

/// The folders that hold, or may hold, a path of `outlines`.
fn folders_above(outlines: &[Outline], removal: Removal) -> Vec<Parts> {
    let mut above: Vec<Parts> = Vec::new();
    let mut add = |starts: bool, body: &str, end| {
        let start = if starts { "^" } else { "" };
        let parts = Parts {
            start,
            body: body.to_owned(),
            end,
        };
        if above.iter().all(|known| known.source() != parts.source()) {
            above.push(parts);
        }
    };
    for outline in outlines.iter().filter(|_| removal != Removal::None) {
        let mut body = String::new();
        let mut has_name = false;
        if !outline.starts && removal == Removal::Folders {
            add(true, "", "");
        }
        for (at, part) in outline.parts.iter().enumerate() {
            match part {
                _ if part.is_slash() && outline.starts && (at == 0 || body.ends_with(':')) => {
                    add(true, &format!("{body}/"), "$");
                }
                _ if part.is_slash() && has_name => add(outline.starts, &body, "$"),
                Part::Gap(gap) if gap.takes_slash && removal == Removal::Folders => {
                    add(outline.starts, &body, "")
                }
                _ => {}
            }
            has_name = !part.is_slash() && (has_name || part.written().is_some());
            body += &match part {
                _ if part.is_slash() => "/".to_owned(),
                Part::Gap(gap) if gap.takes_slash => r"[\s\S]*".to_owned(),
                Part::Gap(_) => "[^/]*".to_owned(),
                _ => escape(&String::from_iter(part.written())),
            };
        }
        if root_of(outline, System::Windows) == Some(Root::Relative) {
            add(true, r"\.\.?(/\.\.)*", "$");
        }
    }
    above
}

/// The paths that match a required pattern as they are written, and not as they are resolved.
pub struct Straying {
    pattern: Pattern,
    system: System,
    /// The pattern's own paths start with `./`.
    keeps_dot: bool,
    /// Each matches a way to write a path that may lose the match.
    odd: Vec<Denial>,
}

impl Straying {
    pub fn new(pattern: Pattern, system: System) -> Self {
        let examples = Vec::from_iter(pattern.outlines().iter().map(Outline::example));
        let keeps_dot = examples.iter().any(|one| one.starts_with("./"));
        let usual = usual_slash(examples.first().map_or("/", String::as_str), system).to_string();
        let slash = any_slash(system);
        let name = if system == System::Unix {
            "[^/]*"
        } else {
            r"[^/\\]*"
        };
        let is_lost_by = |ways: &[(Where, String)]| {
            let to = |place| {
                if place == Where::Start {
                    String::new()
                } else {
                    usual.clone()
                }
            };
            let shortening = |(place, from): &(Where, String)| Shortening {
                from: from.clone(),
                to: to(*place),
                place: *place,
            };
            !ways.iter().all(|way| pattern.survives(&shortening(way)))
        };
        let mut padding = vec![
            (Where::Anywhere, format!(r"{slash}\.?{slash}")),
            (Where::End, format!(r"{slash}\.")),
        ];
        let mut padded = format!(r"{slash}\.?{slash}|{slash}\.$");
        if !keeps_dot {
            padding.push((Where::Start, format!(r"\.{slash}+")));
            padded += &format!(r"|^\.{slash}");
        }
        let up = format!(r"{slash}(?:{name}{slash})?\.\.");
        let parents = [
            (Where::Anywhere, format!("{up}{slash}")),
            (Where::End, up),
            (Where::Start, format!(r"{name}{slash}\.\.{slash}+")),
        ];
        let mut odd = Vec::new();
        let is_lost_by_padding = is_lost_by(&padding);
        if is_lost_by_padding || is_lost_by(&parents) {
            odd.push(Denial::advising(path::PARENT, path::NO_PARENT));
        }
        if is_lost_by_padding {
            odd.push(Denial::advising(padded, UNPADDED));
        }
        let other = if usual == "/" { r"\\" } else { "/" };
        if system == System::Windows && is_lost_by(&[(Where::Anywhere, other.to_owned())]) {
            odd.push(Denial::advising(
                other,
                "must use the same slash as the pattern",
            ));
        }
        Self {
            pattern,
            system,
            keeps_dot,
            odd,
        }
    }
}

impl Unwanted for Straying {
    fn reading(&self, text: &str) -> Option<Reading> {
        let path = resolve(text, self.system);
        let read = path.closed_as(text);
        let is_met = self.pattern.is_match(&read)
            || (self.keeps_dot && self.pattern.is_match(&format!("./{read}")));
        let is_odd = |odd: &Denial| Pattern::new(&odd.pattern).is_ok_and(|odd| odd.is_match(text));
        (!is_met && self.odd.iter().any(is_odd)).then(|| Reading::of_text(text, &read))
    }

    fn examples(&self) -> Vec<String> {
        let mut examples = Vec::new();
        for outline in self.pattern.outlines().iter().take(8) {
            let path = outline.example();
            let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
            let up = "../".repeat(folder.split('/').count());
            examples.push(format!("{folder}/{up}etc/passwd"));
            examples.extend(["../", "./", "/"].map(|step| format!("{folder}/{step}{name}")));
            examples
                .extend(["/..", "/../example", "/../../example"].map(|end| format!("{path}{end}")));
            examples.extend([format!("{folder}//"), format!("{folder}/.")]);
        }
        examples
    }

    fn suspects(&self, at: &ArgPath, level: usize) -> Built<Suspects> {
        let odd = self
            .odd
            .iter()
            .map(|odd| Formula::matching(at, &odd.pattern));
        let possible = Formula::any(odd.collect::<Built<Vec<_>>>()?);
        let climbs = Formula::matching(at, &format!(r"(?:/\.\.){{{}}}(?:/|$)", level + 1))?;
        Ok(Suspects {
            likely: possible.and(climbs),
            possible,
        })
    }

    fn rule(&self) -> TextRule {
        TextRule {
            deny: self.odd.clone(),
            ..TextRule::default()
        }
    }
}
