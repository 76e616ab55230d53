//! A scratch folder to run the binary in, and short ways to write policies.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use serde_json::{Value, json};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Dir(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Dir {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a `policy.json` for these tools.
    pub fn with_tools(tools: Value) -> Self {
        let dir = Self::new();
        dir.json("policy.json", &policy(tools));
        dir
    }

    /// With a copy of all that is in `folder`.
    pub fn copy_of(folder: &str) -> Self {
        let dir = Self::new();
        let mut folders = vec![PathBuf::from(folder)];
        while let Some(next) = folders.pop() {
            for entry in fs::read_dir(next).unwrap() {
                let path = entry.unwrap().path();
                if path.is_dir() {
                    folders.push(path);
                } else {
                    let name = path.strip_prefix(folder).unwrap().to_str().unwrap();
                    dir.write(name, fs::read(&path).unwrap());
                }
            }
        }
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn json(&self, name: &str, value: &Value) -> &Self {
        self.write(name, format!("{value:#}\n"))
    }

    /// A line for each item.
    pub fn lines(&self, name: &str, items: Value) -> &Self {
        self.write(
            name,
            items
                .as_array()
                .unwrap()
                .iter()
                .map(|item| format!("{item}\n"))
                .collect::<String>(),
        )
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_policy"));
        command.current_dir(self.0.path()).args(args);
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "NO_COLOR",
            "CLICOLOR_FORCE",
            "GIT_DIR",
            "GIT_INDEX_FILE",
            "GIT_WORK_TREE",
        ] {
            command.env_remove(name);
        }
        command
    }

    /// `line` is split at spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.run_with(&line.split(' ').collect::<Vec<_>>(), |_| {})
    }

    pub fn run_with(&self, args: &[&str], prepare: impl FnOnce(&mut assert_cmd::Command)) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(args));
        prepare(command.timeout(std::time::Duration::from_secs(120)));
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn run_in(&self, folder: &str, line: &str) -> Ran {
        self.run_with(&line.split(' ').collect::<Vec<_>>(), |command| {
            command.current_dir(self.path(folder));
        })
    }

    pub fn git(&self, line: &str) -> &Self {
        let mut git = Command::new("git");
        git.current_dir(self.0.path())
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE")
            .env_remove("GIT_WORK_TREE");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
            "-c",
            "core.autocrlf=false",
        ]);
        let output = git.args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {line}: {output:?}");
        self
    }

    /// The rule of each finding of `policy lint`.
    pub fn rules(&self) -> Vec<String> {
        strings(&self.run("lint --format json").json()["findings"], "rule")
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(
            self.out.contains(part) || self.err.contains(part),
            "no `{part}` in:\n{}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

pub fn parse_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// One field of each item; an absent one is empty.
pub fn strings(list: &Value, key: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap_or_default().to_owned())
        .collect()
}

pub fn policy(tools: Value) -> Value {
    json!({ "version": "1", "default": "deny", "tools": tools })
}

pub fn limit(counter: &str, max: i64, window: &str) -> Value {
    json!({ "counter": counter, "window": window, "max": max })
}

/// A list of one entry with one condition.
pub fn when(key: &str, op: &str, value: Value) -> Value {
    json!([{ "conditions": [{ "path": format!("args.{key}"), "op": op, "value": value }] }])
}

/// `run_case` twice a minute outside production, and `get_status` freely.
pub fn runner() -> Value {
    json!({
        "get_status": {},
        "run_case": { "require": when("env", "in", json!(["dev", "staging"])), "limits": [limit("runs", 2, "minute")] },
    })
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// `cargo test` builds it beside the binary.
pub fn mock_server() -> String {
    let name = format!("examples/mock-server{}", std::env::consts::EXE_SUFFIX);
    Path::new(env!("CARGO_BIN_EXE_policy"))
        .with_file_name(name)
        .to_str()
        .unwrap()
        .to_owned()
}

/// A catalog's entry. An argument is required unless it has a default, and a bare word stands for its type.
pub fn tool(name: &str, arguments: Value) -> Value {
    let (mut properties, mut required) = (json!({}), Vec::new());
    for (key, schema) in arguments.as_object().unwrap() {
        properties[key] = if schema.is_string() {
            json!({ "type": schema })
        } else {
            schema.clone()
        };
        required.extend(schema.get("default").is_none().then_some(key));
    }
    json!({ "name": name, "inputSchema": { "type": "object", "properties": properties, "required": required } })
}

impl Dir {
    pub fn allows(&self, tool: &str, args: &Value) -> bool {
        self.run_with(&["eval", tool, &args.to_string()], |_| {})
            .code
            == 0
    }
}
