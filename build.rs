//! Turns the word lists in `src/risk/*.toml` into Rust constants, so that no run has to parse them.
//!
//! A table becomes a struct, a string `Words`, and a list a slice. The structs are declared where each file is included,
//! so a misspelt or missing key is a compile error.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use toml_edit::{DocumentMut, Item, Table, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each file's stem, and the struct that it becomes.
const FILES: [(&str, &str); 4] = [
    ("vocabulary", "Vocabulary"),
    ("roles", "Roles"),
    ("reach", "ReachWords"),
    ("wording", "Lists"),
];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    for (stem, name) in FILES {
        let path = format!("src/risk/{stem}.toml");
        println!("cargo::rerun-if-changed={path}");
        let code = translate(&path, name).map_err(|error| format!("{path}: {error}"))?;
        fs::write(out.join(format!("{stem}.rs")), code)?;
    }
    Ok(())
}

fn translate(path: &str, name: &str) -> Result<String> {
    let document: DocumentMut = fs::read_to_string(path)?.parse()?;
    structure(name, &document)
}

fn structure(name: &str, table: &Table) -> Result<String> {
    let mut code = format!("{name} {{\n");
    for (key, item) in table {
        code += &format!("{key}: {},\n", field(name, key, item)?);
    }
    Ok(code + "}")
}

fn field(parent: &str, key: &str, item: &Item) -> Result<String> {
    Ok(match item {
        Item::Table(table) => structure(&struct_name(parent, key), table)?,
        Item::ArrayOfTables(tables) => {
            let name = struct_name(parent, key);
            let items = tables.iter().map(|table| structure(&name, table));
            format!("&[{}]", items.collect::<Result<Vec<_>>>()?.join(", "))
        }
        Item::Value(Value::Array(items)) => {
            let texts: Option<Vec<&str>> = items.iter().map(Value::as_str).collect();
            format!("&{:?}", texts.ok_or(format!("`{key}` must hold strings"))?)
        }
        Item::Value(Value::String(text)) if key == "category" => {
            format!("Category::{}", capitalised(text.value()))
        }
        Item::Value(Value::String(text)) => words(text.value()),
        _ => return Err(format!("`{key}` must be a string, a list or a table").into()),
    })
}

fn words(text: &str) -> String {
    let words = Vec::from_iter(text.split_ascii_whitespace());
    let literal = |word: &&str| format!("b\"{}\"", word.as_bytes().escape_ascii());
    let literals = Vec::from_iter(BTreeSet::from_iter(words.iter().map(literal)));
    let matches = if literals.is_empty() {
        "|_| false".to_owned()
    } else {
        format!("|word| matches!(word, {})", literals.join(" | "))
    };
    let text = words.join(" ");
    format!("Words {{ text: {text:?}, matches: {matches} }}")
}

/// The struct of the table under `key`.
fn struct_name(parent: &str, key: &str) -> String {
    let name = match (parent, key) {
        ("Vocabulary", "verbs" | "noun_verbs" | "nouns" | "unspaced") => "ByCategory",
        ("Vocabulary", "phrases") => "Phrase",
        ("Vocabulary", "settings") => "Setting",
        ("Vocabulary", "words") => "Grammar",
        ("Roles", "path" | "url" | "host" | "bucket" | "mail" | "command" | "sql" | "git_ref") => {
            "RoleWords"
        }
        _ => key,
    };
    capitalised(name)
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().map(|letter| letter.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}
