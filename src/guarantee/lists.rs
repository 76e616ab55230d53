//! "Some item of this list is such that …", in the conditions that a policy has.
//!
//! A policy sees an item only by comparing it with a constant. So an item that equals none of the constants can be swapped for any
//! other such item without the policy noticing, and one of them stands for all.

use crate::analysis::{Answer, Solver};
use crate::model::{ArgPath, Choices, Formula, Test, Value};
use crate::text::json::Kind;

/// Every value that some test compares with, and every value within those.
pub struct Constants(Vec<Value>);

impl Constants {
    pub fn of<'a>(tests: impl Iterator<Item = &'a Test>) -> Self {
        let mut unread = Vec::new();
        for test in tests {
            match test {
                Test::Contains(item) => unread.push(item),
                _ => unread.extend(test.constants()),
            }
        }
        let mut constants = Vec::new();
        while let Some(constant) = unread.pop() {
            match constant {
                Value::Array(items) => unread.extend(items),
                Value::Object(members) => unread.extend(members.iter().map(|(_, member)| member)),
                _ => {}
            }
            constants.push(constant.clone());
        }
        constants.sort();
        constants.dedup();
        Self(constants)
    }

    /// Where a formula about one item finds it.
    pub fn item_path() -> ArgPath {
        ArgPath::of(["item".to_owned()])
    }

    /// A formula that an allowed call can meet if one has a list at `path` with an item that meets `such_that`.
    pub fn some_item(
        &self,
        path: &ArgPath,
        such_that: &Formula,
        solver: &mut Solver,
    ) -> Answer<Formula> {
        let item = Self::item_path();
        let is_constant = Formula::test(&item, Test::In(Choices::new(self.0.clone())));
        let mut cases = vec![!Formula::any([Formula::absent(&item), is_constant])];
        cases.extend(
            self.0
                .iter()
                .map(|constant| Formula::test(&item, Test::Eq(constant.clone()))),
        );
        let mut alternatives = Vec::new();
        for case in cases {
            if let Some(args) = such_that.and(case).solve(solver)?
                && let Some(found) = item.find(args.view())
            {
                alternatives.push(Formula::test(path, Test::Contains(found.build())));
            }
        }
        // `contains` also looks into a text.
        Ok(Formula::any(alternatives).and(!Formula::text(path)))
    }

    /// A formula that an allowed call can meet if one has no list at `path`.
    pub fn no_list(&self, path: &ArgPath) -> Formula {
        let lists = self
            .0
            .iter()
            .filter(|constant| constant.kind() == Kind::Array);
        let is_known_list = Formula::test(path, Test::In(Choices::new(lists.cloned().collect())));
        let has_item = self
            .0
            .iter()
            .map(|item| Formula::test(path, Test::Contains(item.clone())));
        !Formula::any([
            is_known_list,
            Formula::any(has_item).and(!Formula::text(path)),
        ])
    }
}
