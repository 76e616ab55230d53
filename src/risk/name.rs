//! What a tool's name says that it does.

use super::category::Category;
use super::vocabulary::VOCABULARY;
use super::words::split;

/// The category that some words point to.
pub struct Guess {
    pub category: Category,
    /// The words that decided.
    pub words: String,
    pub basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// A clear verb, or a verb with its object.
    Verb,
    /// A word that may be a noun here.
    NounVerb,
    Noun,
}

pub fn read(name: &str) -> Option<Guess> {
    // A client's prefix names the server, which says nothing of the action: `mcp__deploy__get_logs`.
    let own = name.rsplit_once("__").map(|(_, own)| own);
    let whole = split(name);
    own.and_then(|own| read_words(&split(own), &whole))
        .or_else(|| read_words(&whole, &whole))
        .or_else(|| whole.iter().find_map(|word| run_together(word)))
}

/// As `read`, for a name whose first `prefix` words name the server.
pub fn read_after(name: &str, prefix: usize) -> Option<Guess> {
    let whole = split(name);
    let own = whole.get(prefix..).unwrap_or_default();
    match read_words(own, &whole) {
        Some(guess) if own.len() > 1 || guess.category == Category::Read => Some(guess),
        // A lone word may need the prefix as its verb or its object: `deploy_release`, `payment_create`.
        guess => guess
            .into_iter()
            .chain(read(name))
            .max_by_key(|guess| guess.category),
    }
}

/// A verb and its object with nothing between them: `deletefile`.
fn run_together(word: &str) -> Option<Guess> {
    const SHORTEST: usize = 4;
    for at in (SHORTEST..=word.len().checked_sub(SHORTEST)?).rev() {
        let Some((verb, object)) = word.split_at_checked(at) else {
            continue;
        };
        // Only a risky verb counts, so that a wrong split cannot make a tool look harmless.
        let is_risky = VOCABULARY.verbs.of(verb) > Some(Category::Write);
        if is_risky
            && !VOCABULARY.words.endings.starts(object)
            && let Some(guess) = action(&[verb.to_owned(), object.to_owned()], &[])
        {
            return Some(Guess {
                basis: Basis::NounVerb,
                ..guess
            });
        }
    }
    None
}

/// `whole` is the name that `words` are the end of.
fn read_words(words: &[String], whole: &[String]) -> Option<Guess> {
    let clauses: Vec<&[String]> = words
        .split(|word| VOCABULARY.words.conjunctions.has(word))
        .collect();
    let first = action(clauses.first()?, whole);
    // After a read with an object, a lone noun-verb is a second object: `get_charge_and_refund`.
    let lists_objects = clauses[0].len() > 1
        && first
            .as_ref()
            .is_some_and(|first| first.category == Category::Read);
    let mut actions = Vec::new();
    for clause in &clauses[1..] {
        let Some(guess) = action(clause, whole) else {
            continue;
        };
        let is_object = lists_objects && clause.len() == 1 && guess.basis != Basis::Verb;
        if !is_object {
            actions.push(guess);
        }
    }
    // The first clause goes last, so that it wins a tie.
    actions.extend(first);
    let riskiest = actions.into_iter().max_by_key(|guess| guess.category);
    riskiest.or_else(|| noun(words))
}

/// A word as a verb, in a name or sentence made of `whole`.
pub fn verb(word: &str, whole: &[String]) -> Option<Guess> {
    let mut settings = VOCABULARY
        .settings
        .iter()
        .filter(|setting| setting.words.has(word));
    let setting = settings.find(|setting| {
        whole
            .iter()
            .any(|other| other != word && setting.near.has(other))
    });
    let clear = VOCABULARY.verbs.of(word);
    let category = setting
        .map(|setting| setting.category)
        .or(clear)
        .or_else(|| VOCABULARY.noun_verbs.of(word))?;
    Some(Guess {
        category,
        words: word.to_owned(),
        basis: if clear.is_some() {
            Basis::Verb
        } else {
            Basis::NounVerb
        },
    })
}

/// A verb, and its position in its clause.
struct PlacedVerb {
    at: usize,
    guess: Guess,
}

/// The action of one clause: its first verb, unless a later word shows that to be a noun.
fn action(clause: &[String], whole: &[String]) -> Option<Guess> {
    let known = &VOCABULARY.words;
    let mut verbs = clause.iter().enumerate().filter_map(|(at, word)| {
        let guess = verb(word, whole)?;
        Some(PlacedVerb { at, guess })
    });
    let mut held = verbs.next()?;
    for next in verbs {
        // What follows a preposition is the object: `wait_for_run_to_complete`.
        let is_object = known.prepositions.find(&clause[held.at..next.at]).is_some();
        if !is_object && (is_prefix(&held, &next, clause) || yields(&held, &next, clause)) {
            held = next;
        }
    }
    let PlacedVerb { at, guess } = held;
    // A word that may be a noun is one if only a reading word follows it.
    if let [last] = &clause[at + 1..]
        && known.readers.has(last)
        && guess.basis == Basis::NounVerb
        && !known.leading.has(&guess.words)
    {
        return Some(Guess {
            category: Category::Read,
            words: last.clone(),
            basis: Basis::NounVerb,
        });
    }
    Some(phrase(clause, at).unwrap_or(guess))
}

/// Whether the verb held so far is a server's name before a riskier action: `fetch_run_script`.
fn is_prefix(held: &PlacedVerb, next: &PlacedVerb, clause: &[String]) -> bool {
    let known = &VOCABULARY.words;
    let names_a_thing = clause.last().is_some_and(|last| {
        known.readers.has(last)
            || known.attributes.has_noun(last)
            || VOCABULARY.nouns.of(last) == Some(Category::Read)
    });
    if next.at != held.at + 1 || known.never_prefixes.has(&held.guess.words) || names_a_thing {
        return false;
    }
    let has_object = next.at + 1 < clause.len();
    let has_target = clause
        .last()
        .is_some_and(|last| known.targets.has_noun(last));
    let with_object = phrase(clause, next.at);
    let action = with_object.as_ref().unwrap_or(&next.guess);
    let is_action = action.basis == Basis::Verb
        || (has_object && (has_target || known.leading.has(&action.words)));
    is_action && action.category > held.guess.category
}

/// Whether the verb held so far gives way to a later one.
fn yields(held: &PlacedVerb, next: &PlacedVerb, clause: &[String]) -> bool {
    let starts = held.at == 0;
    let ends = next.at + 1 == clause.len();
    let (held, next) = (&held.guess, &next.guess);
    let riskier = next.category > held.category;
    let reads_something = clause
        .last()
        .is_some_and(|last| last.ends_with('s') || VOCABULARY.words.readers.has(last));
    match (held.basis, next.basis, held.category) {
        // `get_last_delete` reads, but `update_delete` ends in its real action.
        (Basis::Verb, basis, Category::Read) => {
            let is_action = basis == Basis::Verb || VOCABULARY.words.leading.has(&next.words);
            VOCABULARY.words.subjects.has(&held.words) && is_action && ends && riskier
        }
        (Basis::Verb, basis, _) => basis == Basis::Verb && ends && riskier,
        // `list_delete_markers` lists, and `list_remove_item` removes.
        (_, Basis::Verb, Category::Read) => riskier && (ends || !reads_something),
        // `refund_get` reads, and `run_validate` runs.
        (_, Basis::Verb, _) if next.category == Category::Read => {
            !VOCABULARY.words.leading.has(&held.words) && VOCABULARY.words.getters.has(&next.words)
        }
        (_, Basis::Verb, _) => riskier || held.category == Category::Write,
        // `view_drop` drops, and `list_trash` lists.
        (_, _, Category::Read) => ends && riskier && VOCABULARY.words.leading.has(&next.words),
        // `message_trash`, `gitlab_issue_close`.
        _ => riskier && (!starts || ends) && !VOCABULARY.words.leading.has(&held.words),
    }
}

/// The verb at `at` together with the head of its object, which follows it or, as in `payment_create`, precedes it.
pub fn phrase(clause: &[String], at: usize) -> Option<Guess> {
    let after = clause[at + 1..]
        .split(|word| VOCABULARY.words.prepositions.has(word))
        .next()
        .unwrap_or_default();
    let object = if after.is_empty() {
        &clause[..at]
    } else {
        after
    };
    let heads = [
        object
            .iter()
            .rfind(|word| !VOCABULARY.words.suffixes.has_noun(word)),
        object.last(),
    ];
    VOCABULARY
        .phrases
        .iter()
        .filter(|phrase| phrase.verbs.has(&clause[at]))
        .find_map(|phrase| {
            let head = heads
                .into_iter()
                .flatten()
                .find(|head| phrase.objects.has_noun(head))?;
            Some(Guess {
                category: phrase.category,
                words: format!("{} {head}", clause[at]),
                basis: Basis::Verb,
            })
        })
}

pub fn noun(words: &[String]) -> Option<Guess> {
    words.iter().rev().find_map(|word| {
        Some(Guess {
            category: VOCABULARY.nouns.of(word)?,
            words: word.clone(),
            basis: Basis::Noun,
        })
    })
}
