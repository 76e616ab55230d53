//! The commands that a client's file starts, whichever client it is for.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::text::Source;
use crate::text::json::comments;

/// By the keys that lead to each, the policy that it gives to `record --enforce`, as it is written. Empty if the file is not JSON or TOML.
pub fn launches(source: &Source) -> BTreeMap<Vec<String>, Option<String>> {
    let json = serde_json::from_str(&comments::strict(&source.text)).ok();
    let root: Value = json
        .or_else(|| toml::from_str(&source.text).ok())
        .unwrap_or_default();
    let mut found = BTreeMap::new();
    let mut ahead = vec![(Vec::new(), &root)];
    while let Some((keys, value)) = ahead.pop() {
        if value.get("command").or(value.get("url")).is_some() {
            found.insert(keys.clone(), enforced(value));
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            ahead.push((
                [keys.as_slice(), std::slice::from_ref(key)].concat(),
                member,
            ));
        }
    }
    found
}

fn enforced(server: &Value) -> Option<String> {
    let lists = [&server["command"], &server["args"]].map(|one| {
        one.as_array()
            .map_or(std::slice::from_ref(one), Vec::as_slice)
    });
    let mut words = Vec::new();
    for text in lists.into_iter().flatten().filter_map(Value::as_str) {
        // A whole command line, as `sh -c` takes one.
        if text.contains(" --enforce") {
            words.extend(text.split_whitespace());
        } else {
            words.push(text);
        }
    }
    let mut own = words
        .into_iter()
        .skip_while(|word| *word != "record")
        .take_while(|word| *word != "--");
    let option = own.find(|word| word.starts_with("--enforce"))?;
    option
        .strip_prefix("--enforce=")
        .or_else(|| own.next())
        .map(str::to_owned)
}
