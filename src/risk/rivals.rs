//! The arguments that undo a rule on another argument of the same tool.

use super::arguments::is_amount;
use super::category::Category;
use super::role::Role;
use super::slots::{Described, Slot};
use super::words::{Words, split, word_lists};
use crate::schema::ItemPath;
use crate::text::json::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defeat {
    /// It does the same job: `bcc` beside `to`, `channel_name` beside `channel_id`, `in_trash` beside `archived`.
    Doubles,
    /// It is a flag that switches the scope off: `allNamespaces`.
    Lifts,
    /// It stands for the whole request, or for its target: `raw`, `manifest`, `connectionString`.
    Replaces,
    /// A name is unique only within it: `owner` beside `repo`.
    Contains,
    /// It is added to a command: `args`.
    Extends,
    /// It says who gets an amount, or what that is worth.
    Prices,
}

// A plural of each word counts too.
word_lists! {
    const WORDS: Lists {
        /// Endings that only say how a thing is named.
        forms: "id name key slug number url uri handle list",
        everything: "all any every across cross global",
        whole_requests: "raw manifest yaml kubeconfig dsn",
        /// Before one of `addresses`, these make it the server's target.
        targets: "connection conn base api database db server endpoint",
        addresses: "string url uri",
        command_words: "arg argv argument flag",
        recipients: "to cc bcc recipient",
        payees: "to payee recipient destination dest beneficiary receiver address iban",
        currencies: "currency asset coin denom",
        /// Flags in one list do the same.
        removing: "archive archived trash trashed delete deleted purge",
        forcing: "force forced overwrite",
        publishing: "public publish published",
    }
}

/// A name in the second list is unique only within one in the first.
const CONTAINERS: [(&str, &str); 4] = [
    (
        "owner org organization organisation workspace",
        "repo repository",
    ),
    ("database db dataset schema keyspace", "table collection"),
    ("bucket", "key object"),
    ("cluster context", "namespace"),
];
/// In a sentence that names another argument.
const OVERRIDING: [&str; 9] = [
    "overrid",
    "instead of",
    "precedence",
    "alternative to",
    "in place of",
    "either",
    "mutually exclusive",
    "ignored if",
    "ignored when",
];

/// The words of an argument's name, without an ending such as `id`, and in the singular.
pub fn stem(path: &ItemPath) -> Vec<String> {
    let mut words = path.keys().last().map(|key| split(key)).unwrap_or_default();
    if words.len() > 1 {
        words.pop_if(|last| WORDS.forms.has_noun(last));
    }
    words
        .iter()
        .map(|word| word.trim_end_matches('s').to_owned())
        .collect()
}

/// An argument, as the search compares it.
struct Named<'s, 'a> {
    slot: &'s Slot<'a>,
    key: String,
    words: Vec<String>,
    stem: Vec<String>,
}

impl<'s, 'a> Named<'s, 'a> {
    fn new(slot: &'s Slot<'a>) -> Self {
        let key = slot.path.keys().pop().unwrap_or_default();
        Self {
            words: split(&key),
            stem: stem(&slot.path),
            key,
            slot,
        }
    }

    fn has(&self, list: &Words) -> bool {
        self.words.iter().any(|word| list.has_noun(word))
    }

    fn is(&self, names: &str) -> bool {
        matches!(self.stem.as_slice(), [.., last] if names.split(' ').any(|name| name == last))
    }

    fn is_flag(&self) -> bool {
        self.slot.property.kinds() == [Kind::Bool]
    }

    fn says_it_overrides(&self, other: &Self) -> bool {
        let description = self.slot.property.description();
        description.split(['.', ';']).any(|sentence| {
            let mut names = sentence.split(|c: char| !c.is_alphanumeric() && c != '_');
            names.any(|name| name == other.key)
                && OVERRIDING
                    .iter()
                    .any(|phrase| sentence.to_lowercase().contains(phrase))
        })
    }
}

impl<'a> Described<'a> {
    /// Those of `all`, its arguments, that undo a rule on the one at `guarded`.
    pub fn rivals<'s>(
        &self,
        all: &'s [Slot<'a>],
        guarded: &ItemPath,
    ) -> Vec<(&'s Slot<'a>, Defeat)> {
        let (outer, mut rivals) = (guarded.outer(), Vec::new());
        let Some(own) = all
            .iter()
            .find(|slot| slot.path.outer() == outer)
            .map(Named::new)
        else {
            return rivals;
        };
        for other in all
            .iter()
            .filter(|slot| !slot.path.has_items() && slot.path != own.slot.path)
        {
            let keys = other.path.keys();
            // At the top, or beside it.
            if outer.keys().starts_with(&keys[..keys.len() - 1]) && !outer.keys().starts_with(&keys)
            {
                rivals.extend(
                    self.defeat(&own, &Named::new(other))
                        .map(|how| (other, how)),
                );
            }
        }
        rivals
    }

    fn defeat(&self, own: &Named, other: &Named) -> Option<Defeat> {
        let property = &other.slot.property;
        if own.is_flag() {
            let is_alike = [&WORDS.removing, &WORDS.forcing, &WORDS.publishing]
                .into_iter()
                .any(|list| own.has(list) && other.has(list));
            return (other.is_flag()
                && is_alike
                && !other.words.iter().any(|word| word == "include"))
            .then_some(Defeat::Doubles);
        }
        if other.is_flag() {
            let described = split(property.description());
            let lifts = |words: &[String]| {
                words.windows(2).any(|pair| {
                    WORDS.everything.has(&pair[0]) && own.is(pair[1].trim_end_matches('s'))
                })
            };
            return (lifts(&other.words) || lifts(&described)).then_some(Defeat::Lifts);
        }
        if self.category == Category::Financial && is_amount(&own.key) {
            let names_currency = other.has(&WORDS.currencies)
                || split(property.description())
                    .first()
                    .is_some_and(|first| WORDS.currencies.has(first));
            let names_payee = other.has(&WORDS.payees)
                && property.is_required
                && !other.is("tag memo country type email");
            return (property.may_be(Kind::String) && (names_currency || names_payee))
                .then_some(Defeat::Prices);
        }
        let is_mail = |one: &Named| {
            one.has(&WORDS.recipients)
                && !one.words.iter().any(|word| word == "reply")
                && (one.stem.len() == 1 || one.is("email recipient"))
        };
        let is_another_form = own.stem == other.stem
            && !property.is_required
            && (!own.slot.property.is_required || property.kinds() == [Kind::Array]);
        let is_whole = matches!(other.words.as_slice(), [first, ..] if first == "raw")
            || matches!(other.words.as_slice(), [.., last] if WORDS.whole_requests.has_noun(last));
        let is_target = matches!(other.words.as_slice(), [.., kind, last] if WORDS.targets.has(kind) && WORDS.addresses.has(last));
        let names_a_place = own.slot.role.is_some() || is_mail(own);
        if is_another_form
            || (is_mail(own) && is_mail(other) && [own, other].iter().any(|one| one.is("cc bcc")))
        {
            Some(Defeat::Doubles)
        } else if property.is_choice() {
            None
        } else if own.says_it_overrides(other)
            || other.says_it_overrides(own)
            || (names_a_place && is_whole)
            || (is_target && matches!(own.slot.role, Some(Role::Scope | Role::Host | Role::Bucket)))
        {
            Some(Defeat::Replaces)
        } else if own.is("command cmd program executable binary")
            && other
                .words
                .last()
                .is_some_and(|last| WORDS.command_words.has_noun(last))
        {
            Some(Defeat::Extends)
        } else {
            let holds = CONTAINERS
                .iter()
                .any(|(outer, inner)| other.is(outer) && own.is(inner));
            (holds
                && property.is_required
                && other.stem[..other.stem.len() - 1] == own.stem[..own.stem.len() - 1])
                .then_some(Defeat::Contains)
        }
    }
}
