//! A command's words, from the parser's nodes: quotes, escapes and substitutions.

use tree_sitter::Node;

use super::walker::{Walker, children};
use crate::builtin::word::{Piece, Word};

/// Whether `text`, in which a backslash escapes, would run a command.
pub fn has_substitution(text: &str) -> bool {
    let plain = text
        .replace(r"\\", "_")
        .replace("\\\n", "")
        .replace(r"\$", "_")
        .replace(r"\`", "_");
    ["`", "$(", "$[", "${ ", "${|", "@P"]
        .iter()
        .any(|opening| plain.contains(opening) && (*opening != "@P" || plain.contains("${")))
}

impl<'a> Walker<'a, '_> {
    /// The text that joins two nodes into one word. None if they are two.
    pub(super) fn glue(&self, left: Node, right: Node) -> Option<&'a str> {
        let gap = self.between(left.end_byte(), right.start_byte());
        let plain = gap
            .replace("\\\n", "")
            .replace("\\ ", "")
            .replace("\\\t", "");
        let is_spaced = self.text(right).starts_with([' ', '\t']);
        (plain.is_empty() && !is_spaced).then_some(gap)
    }

    pub(super) fn words(&mut self, nodes: &[Node]) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let mut pieces = Vec::new();
            let before = index.checked_sub(1).map(|before| nodes[before]);
            let glue = before.and_then(|before| self.glue(before, *node));
            let gap = before.map_or("", |before| {
                self.between(before.end_byte(), node.start_byte())
            });
            self.doubt_if(gap.replace("\\\n", "").contains('\n') && !gap.contains("<<"));
            pieces.extend(glue.map(|glue| self.bare(glue)).unwrap_or_default());
            pieces.extend(self.pieces(*node));
            match words.last_mut().filter(|_| glue.is_some()) {
                Some(word) => word.0.extend(pieces),
                None => words.push(Word(pieces)),
            }
        }
        // A `$` that the parser left alone may yet open a variable with what follows it.
        let is_open = |word: &Word| {
            word.0
                .windows(2)
                .any(|pair| matches!(pair, [Piece::Bare(left), _] if left.ends_with('$')))
        };
        self.doubt_if(words.iter().any(is_open));
        words
    }

    fn pieces(&mut self, node: Node) -> Vec<Piece> {
        let text = self.text(node).trim_start_matches([' ', '\t']);
        match node.kind() {
            "raw_string" => vec![Piece::Quoted(
                self.between(node.start_byte() + 1, node.end_byte() - 1)
                    .to_owned(),
            )],
            "ansi_c_string" if !text.contains('\\') => vec![Piece::Quoted(
                text.trim_start_matches("$'")
                    .trim_end_matches('\'')
                    .to_owned(),
            )],
            "ansi_c_string" => {
                // The parser takes the second backslash of `\\'` for an escape of the quote.
                self.doubt_if(
                    text.contains(r"\\'") || text.contains(['`', '(']) && text.contains('['),
                );
                vec![Piece::Computed {
                    source: text.to_owned(),
                    may_split: false,
                }]
            }
            "string" => self.quoted(node, node.end_byte() - text.len() + 1, node.end_byte() - 1),
            "command_name" | "concatenation" | "variable_assignment" | "translated_string" => {
                let mut parts = children(node);
                parts.retain(|part| node.kind() != "translated_string" || part.is_named());
                let words = self.words(&parts);
                self.doubt_if(words.len() > 1);
                words.into_iter().flat_map(|word| word.0).collect()
            }
            "brace_expression" => self.bare(text),
            _ if text == "$$" => vec![Piece::Computed {
                source: text.to_owned(),
                may_split: false,
            }],
            _ if node.child_count() == 0 => self.bare(text),
            kind => {
                self.node(node, &[]);
                let is_known = matches!(text, "$HOME" | "${HOME}" | "$PWD" | "$TMPDIR");
                let may_split =
                    !is_known && !matches!(kind, "process_substitution" | "arithmetic_expansion");
                vec![Piece::Computed {
                    source: text.to_owned(),
                    may_split,
                }]
            }
        }
    }

    /// Text outside quotes.
    fn bare(&mut self, text: &str) -> Vec<Piece> {
        let (mut pieces, mut characters) = (Vec::new(), text.chars().peekable());
        while let Some(character) = characters.next() {
            let opens_variable = character == '$' && characters.peek().is_some();
            self.doubt_if(opens_variable || "`'\" \t\n;&|<>()".contains(character));
            match (character, pieces.last_mut()) {
                ('\\', _) => pieces.extend(
                    characters
                        .next()
                        .filter(|next| *next != '\n')
                        .map(|next| Piece::Quoted(next.into())),
                ),
                (_, Some(Piece::Bare(last))) => last.push(character),
                _ => pieces.push(Piece::Bare(character.into())),
            }
        }
        pieces
    }

    /// The text of `node` from `start` to `end`, which is read as between double quotes.
    pub(super) fn quoted(&mut self, node: Node, mut start: usize, end: usize) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let computed = children(node)
            .into_iter()
            .filter(|child| child.is_named() && !child.kind().ends_with("_content"));
        for child in computed.map(Some).chain([None]) {
            // The parser gives it the spaces before it.
            let source = child.map_or("", |child| self.text(child).trim_start());
            let plain = self.between(
                start,
                child.map_or(end, |child| child.end_byte() - source.len()),
            );
            self.doubt_if(has_substitution(plain));
            let mut text = String::new();
            let mut characters = plain.chars().peekable();
            while let Some(character) = characters.next() {
                let escaped =
                    characters.next_if(|next| character == '\\' && "$`\"\\\n".contains(*next));
                let opens_variable = character == '$'
                    && characters
                        .peek()
                        .is_some_and(|next| next.is_alphanumeric() || "_{@*".contains(*next));
                self.doubt_if(opens_variable && node.kind() == "string");
                text.extend(
                    escaped
                        .or(Some(character))
                        .filter(|_| escaped != Some('\n')),
                );
            }
            pieces.push(Piece::Quoted(text));
            if let Some(child) = child {
                self.node(child, &[]);
                pieces.push(Piece::Computed {
                    source: source.to_owned(),
                    may_split: source.contains('@'),
                });
                start = child.end_byte();
            }
        }
        pieces
    }
}
