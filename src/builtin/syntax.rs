//! Finding the simple commands of a shell line.
//!
//! The parser is made for editors, and takes some texts for less than bash does. So each piece that it calls plain text is checked
//! to be so, and whatever is in doubt makes the line a script.

use tree_sitter::{Node, ParseOptions, Parser};

use super::action::Action;
use super::places::Places;
use super::shell::Shell;
use super::word::{Piece, Word};

/// In bytes. A longer line is a script.
const LONGEST_LINE: usize = 1 << 20;
const DEEPEST: usize = 400;
/// The most lines that one line may hand to other shells.
const MOST_LINES: usize = 64;
/// The parser reports once for each hundred steps.
const MOST_REPORTS: usize = 2000;

/// Every program that `line` starts is in a `Shell`, or there is a `Script`.
pub fn of_line(line: &str, places: &Places) -> Vec<Action> {
    let mut shell = Shell::new(line, places);
    shell
        .inner_lines
        .push((line.to_owned(), shell.folders.clone()));
    let mut lines = 0;
    while let Some((source, folders)) = shell.inner_lines.pop() {
        lines += 1;
        shell.folders = folders;
        if lines > MOST_LINES || walk(&source, &mut shell).is_none() {
            shell.give_up();
        }
    }
    shell.actions
}

fn walk(source: &str, shell: &mut Shell) -> Option<()> {
    // To the parser these are spaces, and to bash they are letters.
    let is_odd = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if source.len() > LONGEST_LINE {
        return None;
    }
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()?;
    let mut reports = 0;
    let mut is_too_long = |_: &_| {
        reports += 1;
        reports > MOST_REPORTS
    };
    let options = ParseOptions::new().progress_callback(&mut is_too_long);
    let mut read = |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options))?;
    let mut walker = Walker {
        source,
        shell,
        depth: 0,
    };
    for statement in children(tree.root_node())
        .into_iter()
        .filter(|node| !node.has_error())
    {
        walker.node(statement, &[]);
    }
    (!tree.root_node().has_error() && !source.contains(is_odd)).then_some(())
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk())
        .collect()
}

/// Whether `text`, in which a backslash escapes, would run a command.
fn has_substitution(text: &str) -> bool {
    let plain = text
        .replace(r"\\", "_")
        .replace("\\\n", "")
        .replace(r"\$", "_")
        .replace(r"\`", "_");
    ["`", "$(", "$[", "${ ", "${|", "@P"]
        .iter()
        .any(|opening| plain.contains(opening) && (*opening != "@P" || plain.contains("${")))
}

struct Walker<'a, 'l> {
    source: &'a str,
    shell: &'a mut Shell<'l>,
    depth: usize,
}

impl<'a> Walker<'a, '_> {
    fn text(&self, node: Node) -> &'a str {
        self.between(node.start_byte(), node.end_byte())
    }

    fn between(&self, start: usize, end: usize) -> &'a str {
        self.source.get(start..end).unwrap_or("`")
    }

    fn doubt_if(&mut self, is_in_doubt: bool) {
        if is_in_doubt {
            self.shell.give_up();
        }
    }

    /// The parser hangs a command's `redirects` on the whole list or pipeline that ends in it.
    fn node(&mut self, node: Node, redirects: &[Node]) {
        self.depth += 1;
        match node.kind() {
            _ if self.depth > DEEPEST => self.shell.give_up(),
            "command" | "declaration_command" | "unset_command" | "variable_assignments" => {
                self.command(&children(node), redirects)
            }
            "variable_assignment" => self.command(&[node], redirects),
            "test_command" if !self.text(node).starts_with("[[") => self.test(node, redirects),
            "redirected_statement" => {
                let mut all = children(node);
                let body = node.child_by_field_name("body");
                all.retain(|child| Some(*child) != body);
                all.extend(redirects);
                match body {
                    Some(body) => self.node(body, &all),
                    None => self.command(&[], &all),
                }
            }
            "list" | "negated_command" => self.list(node, redirects),
            "pipeline" => {
                let all = children(node);
                for (index, child) in all.iter().enumerate() {
                    let is_last = index + 1 == all.len();
                    let before = self.shell.folders.clone();
                    self.captured(!is_last, |walker| {
                        walker.node(*child, if is_last { redirects } else { &[] })
                    });
                    // Whether `cd` lasts there depends on the shell, and on how the parser grouped it.
                    self.shell.folders.add(before);
                }
            }
            _ => {
                let words = self.redirects(redirects);
                self.doubt_if(!words.is_empty());
                self.other(node);
                self.after_here_documents(redirects);
            }
        }
        self.depth -= 1;
    }

    fn captured(&mut self, is_captured: bool, walk: impl FnOnce(&mut Self)) {
        let outer = self.shell.is_captured;
        self.shell.is_captured |= is_captured;
        walk(self);
        self.shell.is_captured = outer;
    }

    /// `a && b || c` is nested to the left. What follows `&&` runs where the command before it ended.
    fn list(&mut self, node: Node, redirects: &[Node]) {
        let (mut parts, mut first) = (Vec::new(), node);
        while first == node || first.kind() == "list" {
            let own = children(first);
            let Some((left, rest)) = own.split_first() else {
                break;
            };
            parts.extend(rest.iter().rev());
            first = *left;
        }
        parts.push(first);
        let start = self.shell.folders.clone();
        let mut ends = None;
        while let Some(part) = parts.pop() {
            if matches!(part.kind(), "&&" | "||" | "!") {
                let ends = ends.get_or_insert(self.shell.folders.clone());
                ends.add(self.shell.folders.clone());
                if part.kind() != "&&" {
                    self.shell.folders.add(ends.clone());
                }
            }
            self.node(part, if parts.is_empty() { redirects } else { &[] });
        }
        self.shell.folders.add(ends.unwrap_or(start));
    }

    /// Anything but a simple command.
    fn other(&mut self, node: Node) {
        let (text, before) = (self.text(node), self.shell.folders.clone());
        match node.kind() {
            "comment" => {
                let lead = self.between(0, node.start_byte());
                let is_joined = lead
                    .strip_suffix([' ', '\t', '\n', ';', '&', '|', '('])
                    .is_none_or(|rest| rest.ends_with('\\'));
                self.doubt_if(is_joined && !lead.is_empty());
            }
            "command_substitution"
                if text.trim_start().starts_with(['`']) || text.starts_with("$`") =>
            {
                let inner = text
                    .trim_start_matches([' ', '$'])
                    .strip_prefix('`')
                    .and_then(|rest| rest.strip_suffix('`'));
                // Between backticks, backslashes are read twice, and quotes hide no backtick.
                let inner = inner.filter(|inner| !inner.contains(['`', '\\']));
                self.doubt_if(inner.is_none());
                self.shell
                    .inner_lines
                    .extend(inner.map(|inner| (format!("{{ {inner}\n}} | :"), before)));
            }
            "subshell" | "command_substitution" | "process_substitution" => {
                self.captured(node.kind() != "subshell", |walker| walker.each_child(node));
                self.shell.folders = before;
            }
            "file_redirect" | "herestring_redirect" | "heredoc_redirect" => {
                self.command(&[], &[node])
            }
            "function_definition" => {
                // It may be called from anywhere.
                self.shell.folders.is_open = true;
                let start = self.shell.folders.clone();
                self.captured(true, |walker| walker.each_child(node));
                self.shell.folders.is_open = before.is_open || self.shell.folders != start;
            }
            "for_statement" | "c_style_for_statement" | "while_statement" => {
                let values = self.words(&field(node, "value"));
                self.shell.operands("", &values);
                if let Some(variable) = node.child_by_field_name("variable") {
                    self.shell.variables.bind(self.text(variable), &values);
                }
                let rest = Vec::from_iter(
                    children(node)
                        .into_iter()
                        .filter(|child| !field(node, "value").contains(child)),
                );
                rest.iter().for_each(|child| self.node(*child, &[]));
                if self.shell.folders != before {
                    // Each round may start somewhere else.
                    self.shell.folders.add(before);
                    let had_doubt = std::mem::replace(&mut self.shell.folders.is_open, true);
                    self.doubt_if(!had_doubt && text.contains('>') && !text.contains(">/dev/null"));
                }
            }
            "if_statement" | "elif_clause" | "else_clause" | "case_statement" | "case_item" => {
                let mut all = before;
                for child in children(node) {
                    if matches!(child.kind(), "elif_clause" | "else_clause" | "case_item") {
                        self.shell.folders.add(all.clone());
                    }
                    self.node(child, &[]);
                    all.add(self.shell.folders.clone());
                }
                self.shell.folders = all;
            }
            "string" => drop(self.words(&[node])),
            // Within `${…}`, `$((…))` or `[[ … ]]`, single quotes may hide nothing.
            _ if node.child_count() == 0 => self.doubt_if(
                node.is_named()
                    && (has_substitution(text) || text.contains("<(") || text.contains(">(")),
            ),
            _ => {
                self.doubt_if(
                    node.kind() == "expansion" && (text.contains("@P") || text.starts_with("${ ")),
                );
                self.each_child(node);
            }
        }
    }

    fn each_child(&mut self, node: Node) {
        for child in children(node) {
            self.node(child, &[]);
        }
    }

    /// `[ … ]` is a command like any other, though the parser reads it as an expression.
    fn test(&mut self, node: Node, redirects: &[Node]) {
        let (mut leaves, mut ahead) = (Vec::new(), vec![node]);
        while let Some(next) = ahead.pop() {
            if next == node
                || (next.kind().ends_with("_expression") && next.kind() != "brace_expression")
            {
                ahead.extend(children(next).into_iter().rev());
            } else {
                leaves.push(next);
            }
        }
        self.command(&leaves, redirects);
    }

    fn command(&mut self, parts: &[Node], redirects: &[Node]) {
        let (mut own, parts): (Vec<Node>, Vec<Node>) = parts
            .iter()
            .partition(|part| part.kind().ends_with("_redirect"));
        own.extend(redirects);
        let (comments, mut parts): (Vec<Node>, Vec<Node>) =
            parts.into_iter().partition(|part| part.kind() == "comment");
        comments.into_iter().for_each(|comment| self.other(comment));
        parts.extend(self.redirects(&own));
        parts.sort_by_key(Node::start_byte);
        let assignments = parts
            .iter()
            .take_while(|part| part.kind() == "variable_assignment")
            .count();
        let words = self.words(&parts);
        let assignments = words
            .iter()
            .take(assignments)
            .take_while(|word| word.after('=').is_some())
            .count();
        let is_saved = own
            .iter()
            .any(|redirect| self.text(*redirect).contains(">("));
        self.captured(is_saved, |walker| {
            walker
                .shell
                .command(&words[..assignments], &words[assignments..])
        });
        self.after_here_documents(&own);
    }

    /// Returns the command's own words that the parser took for parts of them.
    fn redirects<'t>(&mut self, redirects: &[Node<'t>]) -> Vec<Node<'t>> {
        let mut words = Vec::new();
        for redirect in redirects {
            match redirect.kind() {
                "file_redirect" => words.extend(self.file_redirect(*redirect)),
                "heredoc_redirect" => {
                    self.here_document(*redirect);
                    words.extend(field(*redirect, "argument"));
                    words.extend(self.redirects(&field(*redirect, "redirect")));
                }
                "herestring_redirect" => {
                    let text = self.words(&Vec::from_iter(
                        children(*redirect).into_iter().filter(Node::is_named),
                    ));
                    self.shell.operands("", &text);
                }
                _ => self.other(*redirect),
            }
        }
        words
    }

    fn file_redirect<'t>(&mut self, redirect: Node<'t>) -> Vec<Node<'t>> {
        let mut targets = field(redirect, "destination");
        let operator = children(redirect)
            .into_iter()
            .find(|child| !child.is_named())
            .map_or("", |child| child.kind());
        if operator.ends_with('-') {
            return targets;
        }
        let joined = targets
            .windows(2)
            .take_while(|pair| self.glue(pair[0], pair[1]).is_some())
            .count();
        let rest = targets.split_off(targets.len().min(joined + 1));
        let is_pipe = matches!(targets.as_slice(), [only] if only.kind() == "process_substitution");
        for target in self.words(&targets).iter().filter(|_| !is_pipe) {
            let is_descriptor = operator.ends_with('&')
                && target.is_literal()
                && target
                    .text()
                    .chars()
                    .all(|c| c.is_ascii_digit() || c == '-');
            if !is_descriptor {
                self.shell.redirect(
                    target,
                    if operator.contains('>') {
                        Action::Write
                    } else {
                        Action::Read
                    },
                );
            }
        }
        rest
    }

    /// The parser puts what follows `<<END` on its line within the redirect.
    fn after_here_documents(&mut self, redirects: &[Node]) {
        for redirect in redirects
            .iter()
            .filter(|redirect| redirect.kind() == "heredoc_redirect")
        {
            let pipelines = children(*redirect)
                .into_iter()
                .filter(|child| child.kind() == "pipeline");
            let right = field(*redirect, "right");
            for next in pipelines
                .filter(|one| !right.contains(one))
                .chain(right.iter().copied())
            {
                let before = self.shell.folders.clone();
                self.node(next, &[]);
                self.shell.folders.add(before);
            }
        }
    }

    fn here_document(&mut self, redirect: Node) {
        let part = |kind| {
            children(redirect)
                .into_iter()
                .find(|child| child.kind() == kind)
        };
        let (Some(start), Some(end)) = (part("heredoc_start"), part("heredoc_end")) else {
            return self.shell.give_up();
        };
        let is_quoted = self.text(start).contains(['\'', '"', '\\']);
        let mark = self.text(start).replace(['\'', '"', '\\'], "");
        // The parser also ends it at a line that only starts with the mark, or is indented.
        let after = self.between(end.end_byte(), self.source.len());
        let whole = self.between(start.end_byte(), end.end_byte());
        let whole = if is_quoted {
            whole.to_owned()
        } else {
            whole.replace(r"\\", "_").replace("\\\n", "")
        };
        let strips_tabs = part("<<-").is_some();
        let mut lines = whole.split('\n').skip(1).skip_while(|line| {
            mark != if strips_tabs {
                line.trim_start_matches('\t')
            } else {
                line
            }
        });
        let ends_there = lines.next().is_some()
            && lines.next().is_none()
            && (after.is_empty() || after.starts_with('\n'));
        self.doubt_if(
            !ends_there
                || !mark
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_-.".contains(c)),
        );
        // Where it has taken the first lines for words of the command, they are not read as bash reads them.
        let first_line = self.between(
            start.end_byte(),
            part("heredoc_body").unwrap_or(end).start_byte(),
        );
        self.doubt_if(first_line.trim_end().contains('\n'));
        if let (Some(body), false) = (part("heredoc_body"), is_quoted) {
            self.quoted(body, body.start_byte(), body.end_byte());
        }
    }

    /// The text that joins two nodes into one word. None if they are two.
    fn glue(&self, left: Node, right: Node) -> Option<&'a str> {
        let gap = self.between(left.end_byte(), right.start_byte());
        let plain = gap
            .replace("\\\n", "")
            .replace("\\ ", "")
            .replace("\\\t", "");
        let is_spaced = self.text(right).starts_with([' ', '\t']);
        (plain.is_empty() && !is_spaced).then_some(gap)
    }

    fn words(&mut self, nodes: &[Node]) -> Vec<Word> {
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
                let is_known = matches!(text, "$HOME" | "${HOME}" | "$PWD" | "$TMPDIR" | "$$");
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
    fn quoted(&mut self, node: Node, mut start: usize, end: usize) -> Vec<Piece> {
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
