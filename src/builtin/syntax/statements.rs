//! Lists, pipelines, loops and branches: which commands run, and in which folder.

use std::collections::BTreeSet;

use foldhash::HashSet;
use tree_sitter::Node;

use super::walker::{Walker, children, field};
use super::words::has_substitution;

const DEEPEST: usize = 400;

impl Walker<'_, '_> {
    /// The parser hangs a command's `redirects` on the whole list or pipeline that ends in it.
    pub(super) fn node(&mut self, node: Node, redirects: &[Node]) {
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

    /// `a && b || c` is nested to the left. What follows `&&` runs where the command before it ended, unless `||` skipped that.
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
        let (mut ends, mut may_be_skipped) = (None, false);
        while let Some(part) = parts.pop() {
            if matches!(part.kind(), "&&" | "||" | "!") {
                let ends = ends.get_or_insert(self.shell.folders.clone());
                ends.add(self.shell.folders.clone());
                if part.kind() != "&&" || may_be_skipped {
                    self.shell.folders.add(ends.clone());
                }
                may_be_skipped = part.kind() == "||";
            }
            self.node(part, if parts.is_empty() { redirects } else { &[] });
        }
        self.shell.folders.add(ends.unwrap_or(start));
    }

    /// Anything but a simple command.
    pub(super) fn other(&mut self, node: Node) {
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
                let listed = field(node, "value");
                let values = self.words(&listed);
                self.shell.operands("", &values);
                if let Some(variable) = node.child_by_field_name("variable") {
                    self.shell.bind(self.text(variable), &values);
                }
                let listed: HashSet<Node> = listed.into_iter().collect();
                let mut body = children(node);
                body.retain(|child| !listed.contains(child));
                self.rounds(&body);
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

    /// A loop that changes folder is walked again from each folder in which a round may end.
    fn rounds(&mut self, body: &[Node]) {
        let before = self.shell.folders.clone();
        body.iter().for_each(|part| self.node(*part, &[]));
        if self.shell.folders == before {
            return;
        }
        let (mut starts, mut tried) = (self.shell.folders.clone(), BTreeSet::new());
        starts.add(before);
        // It may also reach a folder that some program has made.
        starts.is_open = true;
        let outer = std::mem::replace(&mut self.shell.is_repeating, true);
        while self.shell.next_round(&mut starts, &mut tried) {
            body.iter().for_each(|part| self.node(*part, &[]));
        }
        self.shell.is_repeating = outer;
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
}
