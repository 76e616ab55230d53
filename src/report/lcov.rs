//! Coverage as an LCOV tracefile. Each goal is a branch of its line, and a line is hit when all of its goals are.

use super::root::Root;
use crate::commands::test::PolicyCoverage;
use crate::replay::goals::Goal;
use crate::text::words::visible;

pub fn render(policies: &[PolicyCoverage]) -> String {
    let root = Root::find();
    policies
        .iter()
        .map(|policy| record(policy, &root))
        .collect()
}

fn record(policy: &PolicyCoverage, root: &Root) -> String {
    let mut text = format!("TN:\nSF:{}\n", visible(&root.path_to(&policy.file)));
    let mut least_hit: Vec<&Goal> = Vec::new();
    for line in policy.goals.chunk_by(|a, b| a.line == b.line) {
        for (branch, goal) in line.iter().enumerate() {
            text += &format!("BRDA:{},0,{branch},{}\n", goal.line, goal.hits);
        }
        least_hit.extend(line.iter().min_by_key(|goal| goal.hits));
    }
    text += &format!("BRF:{}\nBRH:{}\n", policy.share.total, policy.share.covered);
    for goal in &least_hit {
        text += &format!("DA:{},{}\n", goal.line, goal.hits);
    }
    let lines_hit = least_hit.iter().filter(|goal| goal.hits > 0).count();
    text + &format!("LF:{}\nLH:{lines_hit}\nend_of_record\n", least_hit.len())
}
