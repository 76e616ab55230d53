//! Redirects and here-documents.

use tree_sitter::Node;

use super::walker::{Walker, children, field};
use crate::builtin::action::Action;

impl Walker<'_, '_> {
    /// Returns the command's own words that the parser took for parts of them.
    pub(super) fn redirects<'t>(&mut self, redirects: &[Node<'t>]) -> Vec<Node<'t>> {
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
    pub(super) fn after_here_documents(&mut self, redirects: &[Node]) {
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
}
