//! Which server to talk to: from the command line, or by its name in `.mcp.json`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use serde_json::Value;

use super::http::Endpoint;
use super::secrets::Secrets;
use super::stdio::Launch;
use crate::files::{self, DOCUMENT_LIMIT};
use crate::text::diagnostic::{Result, fail};
use crate::text::words::{list, quote};

const PROJECT_FILE: &str = ".mcp.json";

pub enum Server {
    Local(Launch),
    Remote(Endpoint),
}

impl Server {
    pub fn from_command(words: &[OsString]) -> Result<Self> {
        let program = words.first().map(|word| word.to_string_lossy());
        let program = program.unwrap_or_default().to_lowercase();
        if program.starts_with("http://") || program.starts_with("https://") {
            return fail(
                "what follows `--` is a URL, not a command",
                "Give a remote server as `--url URL`, with no `--`.",
            );
        }
        Ok(Self::Local(Launch {
            words: words.to_vec(),
            ..Launch::default()
        }))
    }

    /// Each header is `Name: value`.
    pub fn from_url(url: &str, headers: &[String]) -> Result<Self> {
        let pairs: Option<Vec<_>> = headers.iter().map(|line| line.split_once(':')).collect();
        let Some(pairs) = pairs else {
            return fail(
                "a `--header` has no colon",
                "Write it as `--header 'Authorization: Bearer ${TOKEN}'`.",
            );
        };
        Endpoint::new(url, &pairs).map(Self::Remote)
    }

    /// The tokens that the server is given, which no trace may hold.
    pub fn credentials(&self) -> impl Iterator<Item = &str> {
        match self {
            Self::Local(launch) => launch.secrets.credentials(),
            Self::Remote(endpoint) => endpoint.secrets.credentials(),
        }
    }

    /// No error shows a line of the file, since people keep tokens in it.
    pub fn from_project(name: &str) -> Result<Self> {
        let entry = project_entry(name)?;
        let place = format!("{} in `{PROJECT_FILE}`", quote(name));
        if entry["type"] == "sse" || entry["type"] == "ws" {
            return fail(
                format!("{place} uses a transport other than stdio and streamable HTTP"),
                "Give its streamable HTTP address as `--url`, or use a bridge such as `mcp-remote`.",
            );
        }
        if let Some(url) = entry["url"].as_str() {
            let headers = strings_by_name(&entry, "headers", &place)?;
            let pairs: Vec<_> = headers.iter().map(|(k, v)| (&**k, &**v)).collect();
            return Endpoint::new(url, &pairs).map(Self::Remote);
        }
        launch(&entry, &place).map(Self::Local)
    }
}

fn project_entry(name: &str) -> Result<Value> {
    let bytes = files::read_bytes(Path::new(PROJECT_FILE), DOCUMENT_LIMIT)?;
    let Ok(text) = files::decode(PROJECT_FILE, &bytes) else {
        return fail(format!("`{PROJECT_FILE}` is not text"), "Save it as UTF-8.");
    };
    let root: Value = serde_json::from_str(&text.source.text).or_else(|error| {
        let message = format!("`{PROJECT_FILE}` is not JSON: {error}");
        fail(message, "Correct it there.")
    })?;
    let servers = root["mcpServers"].as_object();
    if let Some(entry) = servers.and_then(|servers| servers.get(name)) {
        return Ok(entry.clone());
    }
    let help = match servers {
        Some(servers) if !servers.is_empty() => {
            let names = servers.keys().take(20);
            format!("Choose {}.", list(names, "or"))
        }
        _ => "Add it under `mcpServers`.".to_owned(),
    };
    fail(
        format!("`{PROJECT_FILE}` has no server {}", quote(name)),
        help,
    )
}

fn launch(entry: &Value, place: &str) -> Result<Launch> {
    let Some(program) = entry["command"].as_str() else {
        return fail(
            format!("{place} has neither a `command` nor a `url`"),
            "Give it one of them, as a string.",
        );
    };
    let Ok(args) = serde_json::from_value::<Option<Vec<String>>>(entry["args"].clone()) else {
        return fail(
            format!("the `args` of {place} are malformed"),
            "Write a list of strings.",
        );
    };
    let mut secrets = Secrets::default();
    let mut words = vec![secrets.expand(program, place)?.into()];
    for arg in args.unwrap_or_default() {
        words.push(secrets.expand(&arg, place)?.into());
    }
    let mut env = Vec::new();
    for (name, template) in strings_by_name(entry, "env", place)? {
        let value = secrets.expand(&template, place)?;
        secrets.add(&name, &value);
        env.push((name, value));
    }
    Ok(Launch {
        words,
        env,
        secrets,
    })
}

fn strings_by_name(entry: &Value, key: &str, place: &str) -> Result<BTreeMap<String, String>> {
    match serde_json::from_value::<Option<_>>(entry[key].clone()) {
        Ok(strings) => Ok(strings.unwrap_or_default()),
        Err(_) => fail(
            format!("the `{key}` of {place} is malformed"),
            "Write an object whose values are strings.",
        ),
    }
}
