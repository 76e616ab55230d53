//! `policy record`, with and without `--enforce`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::support::*;

const LOG: &str = "traces/live.jsonl";

struct Client {
    child: Child,
    answers: BufReader<ChildStdout>,
    id: u64,
}

impl Client {
    fn start(dir: &Dir, options: &str, mode: &str) -> Self {
        let mut command = dir.command(&["record", "-o", LOG]);
        command
            .args(options.split_whitespace())
            .args(["--", &mock_server(), mode]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            answers: BufReader::new(child.stdout.take().unwrap()),
            child,
            id: 0,
        }
    }

    fn send(&mut self, line: &str) -> &mut Self {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        self
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        line
    }

    fn answer(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> &mut Self {
        self.id += 1;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": self.id, "method": method, "params": params })
                .to_string(),
        )
    }

    fn call(&mut self, tool: &str, args: Value) -> &mut Self {
        self.request("tools/call", json!({ "name": tool, "arguments": args }))
    }

    fn is_denied(&mut self, tool: &str, args: Value) -> bool {
        self.call(tool, args).answer()["result"]["isError"] == true
    }

    fn finish(mut self) -> Ran {
        drop(self.child.stdin.take());
        let output = self.child.wait_with_output().unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: String::new(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

fn logged(dir: &Dir, key: &str) -> Vec<String> {
    strings(&parse_lines(&dir.read(LOG)).into(), key)
}

/// A log from the far future holds the recorder's clock still, so that no window ends during a test.
fn enforced(tools: Value) -> Dir {
    let (dir, mut rules) = (Dir::new(), policy(tools));
    rules["hide"] = json!(["delete_project"]);
    dir.json("policy.json", &rules).write(
        LOG,
        r#"{"at":"2999-01-01T00:00:00Z","tool":"delete_project"}"#,
    );
    dir
}

const ENFORCE: &str = "--enforce policy.json";

#[test]
fn bytes_pass_unchanged_and_calls_are_logged_in_request_order_without_results_or_secrets() {
    let dir = Dir::new();
    let mut client = Client::start(&dir, "--grant ci", "exit-7");
    let odd = r#"{ "id":"a",  "params":{"arguments":{"n":1.50,"api_key":"hunter2"},"name":"first"},"method":"tools/call" }"#;
    assert!(
        client
            .send(odd)
            .line()
            .starts_with(r#"{ "jsonrpc": "2.0", "id": "a", "result""#)
    );
    client
        .call("held", json!({ "then": "hold" }))
        .call("fails", json!({ "then": "fail" }))
        .answer();
    assert_eq!(logged(&dir, "outcome"), ["ok", "pending", "tool_error"]);
    client.request("ping", json!({})).answer();
    client.send("not JSON");
    client.finish().exits(7);
    assert_eq!(
        (logged(&dir, "outcome"), logged(&dir, "grant")[0].clone()),
        (
            ["ok", "rpc_error", "tool_error"].map(String::from).into(),
            "ci".to_owned()
        )
    );
    assert!(
        dir.read("received.log").starts_with(odd)
            && dir.read("received.log").ends_with("not JSON\n")
    );
    assert!(
        dir.read(LOG)
            .contains(r#"{"n":1.50,"api_key":"[REDACTED]"}"#)
            && !dir.read(LOG).contains("private")
    );
}

#[test]
fn a_denied_call_never_reaches_the_server_and_the_log_passes_as_a_trace() {
    let dir = enforced(runner());
    let mut client = Client::start(&dir, ENFORCE, "plain");
    assert_eq!(
        strings(
            &client.request("tools/list", json!({})).answer()["result"]["tools"],
            "name"
        ),
        ["run_case"]
    );
    let denied = client.call("run_case", json!({ "env": "prod" })).answer();
    assert_eq!(
        (&denied["id"], &denied["result"]["isError"]),
        (&json!(2), &json!(true))
    );
    assert!(
        client
            .call("run_case", json!({ "env": "dev", "then": "error" }))
            .answer()["error"]
            .is_object()
    );
    assert_eq!(
        [(); 3].map(|()| client.is_denied("run_case", json!({ "env": "dev" }))),
        [false, false, true]
    );
    assert!(client.is_denied("run_cse", json!({})));
    client.finish().exits(0);
    assert_eq!(dir.read("received.log").matches("tools/call").count(), 3);
    assert_eq!(dir.run("test --format json").exits(0).json()["passed"], 6);
}

#[test]
fn a_denial_that_turned_on_a_call_in_flight_has_no_expectation() {
    let dir = enforced(json!({ "t": { "limits": [limit("c", 1, "day")] } }));
    let mut client = Client::start(&dir, ENFORCE, "plain");
    assert!(
        client
            .call("t", json!({ "then": "hold" }))
            .is_denied("t", json!({}))
    );
    client.request("ping", json!({})).answer();
    client.answer();
    assert_eq!(
        [(); 2].map(|()| client.is_denied("t", json!({}))),
        [false, true]
    );
    client.finish().says("in flight");
    assert_eq!(logged(&dir, "expect"), ["", "allow", "", "allow", "deny"]);
    dir.run("test").exits(0);
}

#[test]
fn neither_a_restart_nor_a_redaction_nor_an_edit_resets_a_limit() {
    let budget = |max, window| json!({ "pay": { "limits": [{ "counter": "c", "window": window, "max": max, "increment_from": "args.n" }] } });
    let dir = enforced(budget(10, "day"));
    let is_denied = |amount: i64| {
        let mut client = Client::start(&dir, &format!("{ENFORCE} --redact args.n"), "plain");
        let denied = client.is_denied("pay", json!({ "n": amount }));
        client.finish().exits(0).says("without an expectation");
        denied
    };
    assert!(!is_denied(8));
    dir.json("policy.json", &policy(budget(11, "hour")));
    let mut client = Client::start(&dir, ENFORCE, "plain");
    assert!(client.is_denied("pay", json!({ "n": 4 })));
    client.finish().exits(0);
    assert!(!is_denied(3));
}

#[test]
fn only_the_calls_of_the_present_day_count_after_a_restart() {
    for (day, counts) in [("2020-01-01", false), ("2999-01-01", true)] {
        let dir = Dir::with_tools(json!({ "pay": { "limits": [limit("c", 1, "day")] } }));
        dir.lines(
            LOG,
            json!([{ "at": format!("{day}T00:00:00Z"), "tool": "pay", "expect": "allow" }]),
        );
        let mut client = Client::start(&dir, ENFORCE, "plain");
        assert_eq!(client.is_denied("pay", json!({})), counts);
        client.finish().exits(0);
        dir.run(&format!("test {LOG}"))
            .exits(0)
            .says("2 calls passed");
    }
}

fn daily_budget(counter: &str, cost: Value) -> Value {
    let mut budget = limit(counter, 100, "day");
    let key = if cost.is_string() {
        "increment_from"
    } else {
        "increment"
    };
    budget[key] = cost;
    json!({ "pay": { "limits": [budget] } })
}

#[test]
fn a_limit_whose_cost_was_edited_recounts_the_earlier_calls() {
    for (old, new, is_denied) in [
        (json!(1), json!("args.n"), true),
        (json!(1), json!(60), true),
        (json!("args.m"), json!("args.n"), true),
        (json!("args.n"), json!(20), false),
    ] {
        let dir = enforced(daily_budget("c", old));
        for expected in [false, is_denied] {
            let mut client = Client::start(&dir, ENFORCE, "plain");
            assert_eq!(
                client.is_denied("pay", json!({ "n": 90, "m": 2 })),
                expected,
                "{new}"
            );
            client.finish().exits(0);
            dir.json("policy.json", &policy(daily_budget("c", new.clone())));
        }
    }
}

#[test]
fn a_logged_charge_stands_in_for_a_redacted_amount() {
    for (amount, charged, counter, cost, is_denied, is_noted) in [
        (json!(90), 1, "c", None, true, false),
        (json!("[REDACTED]"), 90, "c", None, true, false),
        (
            json!("[REDACTED]"),
            90,
            "renamed",
            Some(json!("args.n")),
            true,
            false,
        ),
        (json!("[REDACTED]"), 1, "c", Some(json!(1)), false, true),
    ] {
        let dir = enforced(daily_budget("c", json!("args.n")));
        let mut charge =
            json!({ "counter": counter, "window": "day", "scope": "grant", "amount": charged });
        if let Some(cost) = cost {
            charge["cost"] = cost;
        }
        let line = json!({ "at": "2999-01-01T00:00:00Z", "tool": "pay", "args": { "n": amount }, "meta": { "charges": [charge] } });
        dir.lines(LOG, json!([line]));
        let mut client = Client::start(&dir, ENFORCE, "plain");
        assert_eq!(
            client.is_denied("pay", json!({ "n": 20 })),
            is_denied,
            "{line}"
        );
        assert_eq!(client.finish().err.contains("lacks the amount"), is_noted);
    }
}

#[test]
fn a_denied_task_call_gets_the_message_as_an_error() {
    let dir =
        enforced(json!({ "t": { "deny_if": [{ "conditions": [], "on_deny": "Ask first." }] } }));
    let mut client = Client::start(&dir, ENFORCE, "plain");
    let answer = client
        .request("tools/call", json!({ "name": "t", "task": {} }))
        .answer();
    assert_eq!(answer["error"]["message"], "Ask first.");
    assert!(answer.get("result").is_none());
    client.finish().exits(0);
    dir.run("test").exits(0);
}

#[test]
fn a_log_that_is_replaced_keeps_its_counters_and_gets_the_later_calls() {
    let dir = enforced(json!({ "t": { "limits": [limit("c", 3, "day")] } }));
    let mut client = Client::start(&dir, ENFORCE, "plain");
    let mut is_denied = || client.call("t", json!({})).answer()["result"]["isError"] == true;
    assert!(!is_denied());
    dir.write("copy", format!("# Edited.\n{}", dir.read(LOG)));
    std::fs::rename(dir.path("copy"), dir.path(LOG)).unwrap();
    assert!(!is_denied());
    dir.run("test").exits(0).says("2 ");
    std::fs::remove_file(dir.path(LOG)).unwrap();
    assert_eq!([is_denied(), is_denied()], [false, true]);
    client.finish().exits(0);
    assert_eq!(logged(&dir, "tool").len(), 2);
    dir.run("test").exits(0);
}

#[test]
fn two_recorders_share_a_limit_and_its_refunds() {
    let dir = enforced(json!({ "t": { "limits": [limit("c", 2, "day")] } }));
    let [mut first, mut second] = [(); 2].map(|()| Client::start(&dir, ENFORCE, "plain"));
    let is_denied = |client: &mut Client, key: &str| {
        client.call("t", json!({ key: "error" })).answer()["result"]["isError"] == true
    };
    assert!(
        !is_denied(&mut first, "ok")
            && !is_denied(&mut second, "then")
            && !is_denied(&mut first, "ok")
    );
    assert!(is_denied(&mut second, "ok") && is_denied(&mut first, "ok"));
    first.finish().exits(0);
    second.finish().exits(0);
    assert_eq!(
        logged(&dir, "expect")[1..],
        ["allow", "allow", "allow", "deny", "deny"]
    );
    dir.run("test").exits(0);
}

#[test]
fn an_import_in_place_holds_the_lock_while_it_reads() {
    let dir = Dir::new();
    dir.lines("a.jsonl", json!([{ "tool": "first" }]));
    let mut import = dir
        .command(&["import", "a.jsonl", "-", "-o", "a.jsonl", "--force"])
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    // This is more than a pipe holds, so the import is reading by the time that it is written.
    let log = "\n".repeat(2 << 20) + "{\"tool\":\"second\"}\n";
    let mut stdin = import.stdin.take().unwrap();
    std::io::Write::write_all(&mut stdin, log.as_bytes()).unwrap();
    dir.run("import a.jsonl -o a.jsonl --force")
        .exits(2)
        .says("lock");
    drop(stdin);
    assert!(import.wait().unwrap().success());
    assert_eq!(dir.read("a.jsonl").lines().count(), 2);
}

#[test]
fn generating_leaves_a_locked_trace() {
    let dir = Dir::with_tools(runner());
    let generated = dir.run("test --generate --format json").exits(0).json();
    let names = generated["generated"].as_array().unwrap();
    let lock = |name: &Value| {
        let file = std::fs::File::open(dir.path(name.as_str().unwrap())).unwrap();
        file.lock().unwrap();
        file
    };
    let locks: Vec<_> = names.iter().map(lock).collect();
    dir.json("policy.json", &policy(json!({ "other": {} })));
    dir.run("test --generate").exits(2).says("lock");
    drop(locks);
    assert!(
        names
            .iter()
            .all(|name| dir.path(name.as_str().unwrap()).exists())
    );
}

#[test]
fn the_rounds_of_one_call_are_charged_and_logged_once() {
    let dir = enforced(json!({ "t": { "limits": [limit("c", 1, "day")] } }));
    let mut client = Client::start(&dir, ENFORCE, "plain");
    client.call("t", json!({ "then": "ask" })).answer();
    let mut again = |args| {
        client
            .request(
                "tools/call",
                json!({ "name": "t", "arguments": args, "requestState": "s1" }),
            )
            .answer()["result"]["isError"]
            == true
    };
    assert_eq!(
        [
            again(json!({ "other": 1 })),
            again(json!({ "then": "ask" })),
            again(json!({ "then": "ask" }))
        ],
        [true, false, true]
    );
    client.finish();
    assert_eq!(logged(&dir, "outcome")[1], "ok");
}

#[test]
fn a_message_that_could_be_read_in_two_ways_is_refused() {
    let dir = enforced(runner());
    let mut client = Client::start(&dir, ENFORCE, "plain");
    client
        .call("get_status", json!({ "then": "hold" }))
        .send(r#"{"method":"tools/call","params":{"name":"get_status"}}"#);
    for line in [
        r#"{"id":9,"method":"tools/call","params":{"name":"get_status"},}"#,
        r#"{"id":9,"method":"tools/call","params":{"name":"get_status","name":"delete_project"}}"#,
        r#"{"id":9,"method":"ping","Method":"tools/call"}"#,
        r#"{"id":9,"method":"tools/call","params":{"name":"get_status","arguments":"{}"}}"#,
        r#"[{"id":9,"method":"tools/call","params":{"name":"get_status"}}]"#,
        "{\"id\":9,\"method\":\"ping\",\"params\":\r{}}",
        r#"{"id":1.0,"method":"ping"}"#,
    ] {
        assert!(client.send(line).line().contains("Refused"), "{line}");
    }
    client.finish().exits(0);
    assert_eq!(dir.read("received.log").lines().count(), 1);
}

#[test]
fn without_a_valid_policy_and_a_log_no_server_starts() {
    let dir = enforced(runner());
    let start = |line: &str| {
        dir.run_with(
            &line
                .split(' ')
                .chain(["--", &mock_server()])
                .collect::<Vec<_>>(),
            |_| {},
        )
        .exits(2)
    };
    dir.write("bad.json", "{}");
    start("record -o a.jsonl --enforce bad.json").says("invalid");
    start("record -o policy.json").says("policy or a catalog");
    start("record -o -").says("not a regular file");
    assert!(!dir.path("server.pid").exists());
}

#[test]
fn after_a_kill_the_log_opens_and_recording_goes_on() {
    let dir = enforced(runner());
    let mut client = Client::start(&dir, ENFORCE, "plain");
    client
        .call("get_status", json!({ "then": "hold" }))
        .request("tools/list", json!({}))
        .answer();
    client.child.kill().unwrap();
    client.child.wait().unwrap();
    // What a kill in the middle of a write leaves.
    dir.write(
        LOG,
        [
            dir.read(LOG).as_bytes(),
            b"#\"at\":\"2999-01-01T00:00:00Z\",\"tool\":\"\xc3",
        ]
        .concat(),
    )
    .run("test")
    .exits(0);
    let mut client = Client::start(&dir, ENFORCE, "plain");
    client.call("get_status", json!({})).answer();
    client.finish().exits(0);
    assert_eq!(logged(&dir, "outcome"), ["", "pending", "ok"]);
}

#[cfg(unix)]
#[test]
fn a_signal_reaches_the_server_and_its_status_comes_back() {
    let dir = Dir::new();
    let mut client = Client::start(&dir, "", "plain");
    client.request("ping", json!({})).answer();
    let _open = client.child.stdin.take();
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&client.child),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    client.finish().exits(143);
}
