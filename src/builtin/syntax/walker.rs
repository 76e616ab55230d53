//! The state of a walk over one parsed line.

use tree_sitter::Node;

use crate::builtin::shell::Shell;

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk())
        .collect()
}

pub struct Walker<'a, 'l> {
    pub source: &'a str,
    pub shell: &'a mut Shell<'l>,
    pub depth: usize,
}

impl<'a> Walker<'a, '_> {
    pub(super) fn text(&self, node: Node) -> &'a str {
        self.between(node.start_byte(), node.end_byte())
    }

    pub(super) fn between(&self, start: usize, end: usize) -> &'a str {
        self.source.get(start..end).unwrap_or("`")
    }

    pub(super) fn doubt_if(&mut self, is_in_doubt: bool) {
        if is_in_doubt {
            self.shell.give_up();
        }
    }
}
