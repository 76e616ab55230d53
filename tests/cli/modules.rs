//! Modules depend one way, in the order of the table in docs/design.md.

use std::fs;
use std::path::Path;

use crate::support::ROOT;

fn sources(folder: &Path, found: &mut Vec<String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources(&path, found);
        } else if path.extension().unwrap() == "rs" && !path.ends_with("laws.rs") {
            let name = path.strip_prefix(format!("{ROOT}/src")).unwrap();
            found.push(name.to_str().unwrap().replace('\\', "/"));
        }
    }
}

fn code(name: &str) -> String {
    let text = fs::read_to_string(format!("{ROOT}/src/{name}")).unwrap_or_default();
    text.split("mod tests {").next().unwrap().to_owned()
}

/// The words that follow `prefix`, also between braces.
fn named_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let is_no_letter = |c: char| !c.is_alphanumeric() && c != '_';
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let items = match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        };
        names.extend(
            items
                .iter()
                .filter_map(|item| item.trim().split(is_no_letter).next()),
        );
    }
    names
}

#[test]
fn each_module_uses_only_those_above_it() {
    let design = fs::read_to_string(format!("{ROOT}/docs/design.md")).unwrap();
    let table = design
        .split("## ")
        .find(|part| part.starts_with("The modules"));
    let cells = table
        .unwrap()
        .lines()
        .filter_map(|row| row.split('|').nth(1));
    let order = Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    let place = |module: &str| order.iter().position(|own| *own == module);
    let mut names = Vec::new();
    sources(&Path::new(ROOT).join("src"), &mut names);
    for name in &names {
        let parts = Vec::from_iter(name.trim_end_matches(".rs").split('/'));
        if ["lib", "main", "testing", "fuzzing"].contains(&parts[0]) {
            continue;
        }
        let own = place(parts[0]).unwrap_or_else(|| panic!("the table lacks {name}"));
        let text = code(name);
        for used in named_after(&text, "crate::") {
            assert!(place(used).is_none_or(|at| at <= own), "{name} uses {used}");
        }
        for used in named_after(&text, "crate::commands::") {
            let is_another = parts[0] == "commands" && ![parts[1], "options"].contains(&used);
            assert!(!is_another, "{name} uses the command {used}");
        }
        let (folder, file) = name.rsplit_once('/').unwrap_or_default();
        for used in named_after(&text, "use super::") {
            let other = code(&format!("{folder}/{used}.rs"));
            let is_mutual =
                named_after(&other, "use super::").contains(&file.trim_end_matches(".rs"));
            assert!(!is_mutual, "{name} and {used} import each other");
        }
    }
}
