//! What an argument's name and description say of the values that it takes.

use super::words::{Words, split, word_lists};
use crate::model::CatalogTool;

word_lists! {
    /// The words that tell what values an argument takes. A plural counts too.
    const LISTS: Lists {
        /// It is counted in whole units, even where the schema says `number`.
        whole: "cent pence penny satoshi wei minor smallest integer int whole count quantity qty num token row item
            limit page byte seat unit replica instance copy copie message result record line character char step retry
            retrie ms millisecond",
        /// It is a measure, which has fractions.
        measured: "amount total price cost spend sum value fee dollar usd euro eur gbp pound hour gb kg eth btc",
        /// A description that says so outweighs `whole`.
        fractional: "decimal fraction fractional float",
        /// In the same clause, these turn that round.
        negations: "no not never without zero",
        /// The server reads it as a pattern, so a `*` in a rule may be meant as it stands.
        patterns: "glob pattern wildcard regex regexp expression filter index indices scope permission action
            origin topic subject selector match include exclude cron schedule search pathspec refspec principal channel
            version",
        /// Tools that take a name such as `*.example.com`.
        wildcard_hosts: "cert certificate dns record zone cors tls ingress route",
        /// Leaving it out adds nothing, where leaving out a choice lets the server choose.
        extras: "cc bcc reply assignee reviewer label tag milestone attachment proxy webhook callback coupon header
            flag cookie",
        /// A description with one of these says that the same is true.
        nothing: "none nothing nobody",
        /// Each item of the list is a mail address, or one word of a command.
        addresses: "to cc bcc recipient email attendee invitee",
        command_words: "arg argv argument command cmd",
        whole_commands: "argv command cmd",
        /// On two tools, an argument with this name may well mean two things.
        vague: "name id key type title status state value action method mode operation format kind description data number tag label
            text body message content query q",
        /// It holds a query in a search language, or picks the records to act on.
        searches: "jql cql kql soql wiql q query search filter selector where condition criteria",
    }
}

/// Phrases that say that a second SQL statement is refused. "Runs one statement" does not promise that.
const ONE_STATEMENT: &[&str] = &[
    "multiple statements are not",
    "multiple statements are rejected",
    "multiple statements are refused",
    "no multiple statements",
    "rejects multiple statements",
    "only one statement",
    "only a single statement",
];

pub struct Wording<'a> {
    tool: Vec<String>,
    name: Vec<String>,
    described: Vec<String>,
    description: &'a str,
    tool_description: &'a str,
}

fn has_any(list: &Words, words: &[String]) -> bool {
    words.iter().any(|word| list.has_noun(word))
}

impl<'a> Wording<'a> {
    pub fn new(tool: &str, entry: Option<&'a CatalogTool>, keys: &[String]) -> Self {
        let property = entry.and_then(|entry| entry.property(keys));
        let description = property.map_or("", |property| property.description());
        Self {
            tool: split(tool),
            name: keys.last().map(|key| split(key)).unwrap_or_default(),
            described: split(description),
            description,
            tool_description: entry.map_or("", |entry| &entry.description),
        }
    }

    /// Whether an amount has fractions. None if neither its wording nor the name of its `counter` tells.
    pub fn has_fractions(&self, counter: &str) -> Option<bool> {
        let counter = split(counter);
        let shows_a_fraction = self
            .description
            .as_bytes()
            .windows(3)
            .any(|three| matches!(three, [b'0'..=b'9', b'.', b'0'..=b'9']));
        // "Dollars and cents" has fractions, and "in cents, so 1250 is 12.50" has none.
        let says = |phrase| self.description.to_lowercase().contains(phrase);
        if says("in cents") {
            return Some(false);
        }
        if has_any(&LISTS.fractional, &self.described) {
            return Some(!self.denies_fractions());
        }
        if has_any(&LISTS.whole, &self.name) {
            return Some(false);
        }
        if shows_a_fraction || says("and cents") || says("and pence") {
            return Some(true);
        }
        if has_any(&LISTS.whole, &self.described) || has_any(&LISTS.whole, &counter) {
            return Some(false);
        }
        let is_measured = has_any(&LISTS.measured, &self.name)
            || has_any(&LISTS.measured, &self.described)
            || has_any(&LISTS.measured, &counter);
        if is_measured {
            return Some(true);
        }
        (says("number of") || says("how many")).then_some(false)
    }

    /// "No decimals", "a zero-decimal currency", "fractions are not allowed".
    fn denies_fractions(&self) -> bool {
        let is_denial = |words: &[String]| {
            has_any(&LISTS.fractional, words) && has_any(&LISTS.negations, words)
        };
        let clauses = self.description.split([',', '.', ';', '(']);
        clauses.map(split).any(|words| is_denial(&words))
    }

    /// The catalog says that the server refuses a second SQL statement.
    pub fn takes_one_statement(&self) -> bool {
        let prose = format!("{} {}", self.description, self.tool_description).to_lowercase();
        ONE_STATEMENT.iter().any(|phrase| prose.contains(phrase))
    }

    pub fn takes_patterns(&self) -> bool {
        const SIGNS: [&str; 4] = ["*", "glob", "wildcard", "pattern"];
        let description = self.description.to_lowercase();
        has_any(&LISTS.patterns, &self.name)
            || SIGNS.iter().any(|sign| description.contains(sign))
            || description.contains("regex")
            || description.contains("regular expression")
    }

    pub fn takes_wildcard_hosts(&self) -> bool {
        has_any(&LISTS.wildcard_hosts, &self.tool)
    }

    /// A call without it does less, not something else.
    pub fn is_an_extra(&self) -> bool {
        has_any(&LISTS.extras, &self.name) || has_any(&LISTS.nothing, &self.described)
    }

    pub fn is_vague(&self) -> bool {
        self.name.iter().all(|word| LISTS.vague.has_noun(word))
    }

    pub fn is_a_search(&self) -> bool {
        has_any(&LISTS.searches, &self.name)
    }

    pub fn lists_addresses(&self) -> bool {
        has_any(&LISTS.addresses, &self.name)
    }

    pub fn lists_command_words(&self) -> bool {
        has_any(&LISTS.command_words, &self.name)
    }

    /// As a list, its first word is the program.
    pub fn names_the_program(&self) -> bool {
        self.name
            .last()
            .is_some_and(|last| LISTS.whole_commands.has(last))
    }

    pub fn mentions_windows(&self) -> bool {
        let is_windows = |word: &String| word == "windows" || word == "powershell";
        self.description.contains('\\') || self.described.iter().chain(&self.tool).any(is_windows)
    }

    /// The word that the description gives as the default, as in "Defaults to main." or "Size (default: 20)".
    pub fn stated_default(&self) -> Option<&'a str> {
        const BEFORE: [&str; 6] = [
            "defaults to ",
            "default is ",
            "default: ",
            "default = ",
            "default to ",
            "(default ",
        ];
        const AFTER: [&str; 5] = [
            " by default",
            " if omitted",
            " when omitted",
            " if not ",
            " (default)",
        ];
        let lower = self.description.to_ascii_lowercase();
        let following = |phrase: &&str| {
            let rest = &self.description[lower.find(phrase)? + phrase.len()..];
            rest.split_whitespace().find(|word| *word != "the")
        };
        let preceding = |phrase: &&str| {
            self.description[..lower.find(phrase)?]
                .split_whitespace()
                .next_back()
        };
        let word = BEFORE
            .iter()
            .find_map(following)
            .or_else(|| AFTER.iter().find_map(preceding))?;
        // "The repository's default branch" names no value.
        if word.ends_with("'s") || word.ends_with("’s") {
            return None;
        }
        Some(
            word.trim_end_matches(['.', ',', ';', ')'])
                .trim_matches(['"', '\'', '`', '(']),
        )
    }
}
