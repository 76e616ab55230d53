//! `policy catalog` and `policy record` over streamable HTTP.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::mock_http::{Mock, Peer, Seen};
use crate::support::*;

const TOKEN: &str = "plum-orchard";
const AUTH: &str = "Authorization: Bearer ${TOKEN}";

/// Also checks that the token is in none of the output.
#[track_caller]
fn run(dir: &Dir, args: &[&str]) -> Ran {
    let ran = dir.run_with(args, |command| {
        command.env("TOKEN", TOKEN).env_remove("UNSET");
        command.env("BROKEN", format!("{TOKEN}\r\nX-Admin: 1"));
    });
    assert!(!format!("{ran:?}").contains(TOKEN), "{ran:?}");
    ran
}

#[track_caller]
fn catalog(url: &str) -> Ran {
    run(&Dir::new(), &["catalog", "--url", url, "--header", AUTH])
}

fn usual() -> Mock {
    Mock::start(|seen, peer| peer.usual(seen))
}

struct Client {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Client {
    fn start(dir: &Dir, mock: &Mock, options: &[&str]) -> Self {
        let mut command = dir.command(&["record", "-o", "log.jsonl", "--url", &mock.url]);
        command.args(["--header", AUTH]).args(options);
        command.env("TOKEN", TOKEN).stderr(Stdio::null());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self { child, answers }
    }

    fn greet(mut self) -> Self {
        self.send(json!({"id": 0, "method": "initialize", "params": {}}));
        self.send(json!({"method": "notifications/initialized"}));
        assert_eq!(self.next()["result"]["protocolVersion"], "2025-06-18");
        self
    }

    fn send(&mut self, mut message: Value) -> &mut Self {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
        self
    }

    fn call(&mut self, id: u64, arguments: Value) -> &mut Self {
        let params = json!({"name": "echo", "arguments": arguments});
        self.send(json!({"id": id, "method": "tools/call", "params": params}))
    }

    fn next(&mut self) -> Value {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn finish(mut self) -> i32 {
        self.child.wait().unwrap().code().unwrap()
    }
}

fn outcomes(dir: &Dir) -> Vec<String> {
    let lines = parse_lines(&dir.read("log.jsonl"));
    let outcome = |line: &Value| line["outcome"].as_str().unwrap_or("ok").to_owned();
    lines.iter().map(outcome).collect()
}

#[test]
fn a_catalog_keeps_the_session_and_ends_it() {
    let mock = usual();
    assert_eq!(
        catalog(&mock.url).exits(0).json()["tools"][0]["name"],
        "echo"
    );
    let first = &mock.seen("initialize")[0];
    assert_eq!(
        first.header("accept"),
        "application/json, text/event-stream"
    );
    assert_eq!(first.header("mcp-session-id"), "");
    for method in ["notifications/initialized", "tools/list", "DELETE"] {
        let seen = &mock.seen(method)[0];
        assert_eq!(seen.header("authorization"), format!("Bearer {TOKEN}"));
        assert_eq!(seen.header("mcp-session-id"), "s1");
        assert_eq!(seen.header("mcp-protocol-version"), "2025-06-18");
    }
}

fn stateless(seen: &Seen, peer: &Peer) {
    if seen.header("mcp-protocol-version") != "2026-07-28"
        || seen.header("mcp-method") != seen.method()
    {
        let error = json!({"code": -32020, "message": "Header mismatch"});
        return peer.json(400, &json!({"jsonrpc": "2.0", "error": error}));
    }
    let mark = |name| json!({"x-mcp-header": name});
    let properties = json!({"a": mark("A"), "b": {"properties": {"c": mark("C")}}, "d": mark("D"), "e": mark("no good")});
    let tool = json!({"name": "é", "inputSchema": {"properties": properties}});
    peer.json(200, &seen.result(json!({"tools": [tool]})));
}

#[test]
fn the_stateless_protocol_gets_its_headers() {
    let mock = Mock::start(stateless);
    catalog(&mock.url).exits(0).says("é");

    let dir = Dir::new();
    let mut client = Client::start(&dir, &mock, &[]);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    let list = json!({"id": 1, "method": "tools/list", "params": {"_meta": meta}});
    client.send(list).next();
    let arguments = json!({"a": "line1\nline2", "b": {"c": 42}, "d": null, "e": "x"});
    let params = json!({"_meta": meta, "name": "é", "arguments": arguments});
    client.send(json!({"id": 2, "method": "tools/call", "params": params}));
    client.next();
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));
    assert_eq!(client.finish(), 0);
    assert!(mock.seen("notifications/cancelled").is_empty());
    let call = &mock.seen("tools/call")[0];
    assert_eq!(call.header("mcp-name"), "=?base64?w6k=?=");
    assert_eq!(call.header("mcp-param-a"), "=?base64?bGluZTEKbGluZTI=?=");
    assert_eq!(call.header("mcp-param-c"), "42");
    assert_eq!(call.header("mcp-param-d"), "");
    assert!(mock.seen("GET").is_empty() && mock.seen("DELETE").is_empty());
}

#[test]
fn each_failure_is_named_and_shows_no_token() {
    let fails = |answer: fn(&Seen, &Peer), text: &str| {
        let url = Mock::start(answer).url + "?key=${TOKEN}";
        catalog(&url).exits(2).says(text)
    };
    fails(|_, peer| peer.reply(401, "", TOKEN), "needs a token").says("mcp-remote");
    fails(|_, peer| peer.reply(200, "", "<!doctype html>"), "HTML");
    fails(|_, peer| peer.reply(502, "", "<html>"), "502");
    fails(|_, peer| peer.reply(200, "", TOKEN), "not JSON-RPC");
    fails(|_, peer| peer.reply(202, "", ""), "no answer");
    fails(|_, peer| peer.start_stream(), "closed the connection");
    fails(|_, _| (), "closed the connection");
    let echo = |seen: &Seen, peer: &Peer| {
        let error = json!({"code": 1, "message": seen.header("authorization")});
        peer.json(400, &json!({"error": error}));
    };
    fails(echo, "[hidden]");

    let url = usual().url.replace("http:", "https:");
    catalog(&url).exits(2).says("TLS");
    let url = Mock::start(|_, peer| peer.wait_for_close()).url;
    let args = ["catalog", "--timeout", "50ms", "--url", &url];
    run(&Dir::new(), &args).exits(2).says("timed out");
}

#[test]
fn bad_addresses_and_headers_send_nothing() {
    let (dir, mock) = (Dir::new(), usual());
    for (header, text) in [
        ("X-Key: ${UNSET}", "`UNSET`"),
        ("X-Key: ${BROKEN}", "line break"),
        ("X-Key: ${TOKEN", "starts no variable"),
        ("Mcp-Name: echo", "is set by"),
        (TOKEN, "no colon"),
    ] {
        let args = ["catalog", "--url", &mock.url, "--header", header];
        run(&dir, &args).exits(2).says(text);
    }
    let with_login = mock.url.replace("//", "//me:${TOKEN}@");
    catalog(&with_login).exits(2).says("password");
    catalog(&mock.url.replace("http:", "ftp:"))
        .exits(2)
        .says("https://");
    let url = format!("{}?key={TOKEN}", mock.url);
    run(&dir, &["catalog", "--", &url]).exits(2).says("--url");
    assert!(mock.all().is_empty());
}

#[test]
fn a_redirect_is_followed_only_within_the_origin() {
    let other = usual();
    let location = format!("Location: {}\r\n", other.url);
    let away = Mock::start(move |_, peer| peer.reply(307, &location, ""));
    catalog(&away.url).exits(2).says("redirect");
    assert!(other.all().is_empty());

    for location in ["/mcp/", "mcp/", "./x/../mcp/#top"] {
        let moved = Mock::start(move |seen, peer| match &*seen.path {
            "/mcp/" => peer.usual(seen),
            _ => peer.reply(307, &format!("Location: {location}\r\n"), ""),
        });
        catalog(&moved.url).exits(0);
        assert_eq!(moved.seen("tools/list").len(), 1);
    }
}

#[test]
fn a_proxy_does_not_catch_loopback() {
    let (mock, proxy) = (usual(), usual());
    let ran = Dir::new().run_with(&["catalog", "--url", &mock.url], |command| {
        command.env("ALL_PROXY", proxy.url.trim_end_matches("/mcp"));
        command.env_remove("NO_PROXY").env_remove("no_proxy");
    });
    ran.exits(0);
    assert!(proxy.all().is_empty());
}

#[test]
fn a_server_is_found_in_the_projects_file() {
    let (dir, mock) = (Dir::new(), usual());
    let servers = json!({"mcpServers": {
        "far": {"url": mock.url, "headers": {"X-Key": "${TOKEN}", "X-Team": "${UNSET:-blue}"}},
        "near": {"command": env!("CARGO_BIN_EXE_policy"), "args": ["lint", "${TOKEN}"]},
    }});
    dir.write(".mcp.json", format!("\u{feff}{servers}"));
    let by_name = |name| run(&dir, &["catalog", "--server", name]);
    by_name("far").exits(0).says("echo");
    assert_eq!(mock.all()[0].header("x-key"), TOKEN);
    assert_eq!(mock.all()[0].header("x-team"), "blue");
    by_name("near").exits(2).says("[hidden]");
    by_name("other").exits(2).says("`far` or `near`");
    dir.write(".mcp.json", format!("{{\"key\": \"{TOKEN}\",}}"));
    by_name("far").exits(2).says("line 1");
}

#[test]
fn only_a_call_that_surely_did_not_run_gives_quota_back() {
    let mock = Mock::start(|seen, peer| match seen.body["id"].as_u64() {
        Some(1) => peer.reply(429, "", ""),
        Some(2) => peer.start_stream(),
        Some(3) => peer.reply(504, "", ""),
        _ => peer.usual(seen),
    });
    let dir = Dir::with_tools(json!({"echo": {"limits": [limit("calls", 3, "day")]}}));
    let options = ["--enforce", "policy.json", "--no-redact"];
    let mut client = Client::start(&dir, &mock, &options).greet();
    for id in 1..=3 {
        let answer = client.call(id, json!({})).next();
        assert_eq!(answer["id"], id);
        assert_eq!(answer["error"]["code"], -32603);
    }
    let allowed = client.call(4, json!({"note": TOKEN})).next();
    assert_eq!(allowed["result"], json!({"content": []}));
    assert_eq!(client.call(5, json!({})).next()["result"]["isError"], true);
    assert_eq!(client.finish(), 2);
    assert_eq!(mock.seen("tools/call").len(), 4);
    assert_eq!(
        outcomes(&dir)[..4],
        ["rpc_error", "pending", "pending", "ok"]
    );
    assert!(!dir.read("log.jsonl").contains(TOKEN));
    dir.run("test log.jsonl").exits(0).says("5 calls passed");
}

#[test]
fn calls_and_the_servers_requests_pass_while_a_stream_is_open() {
    let answered = Barrier::new(2);
    let mock = Mock::start(move |seen, peer| match seen.method() {
        "GET" => {
            peer.start_stream();
            peer.event(&json!({"method": "notifications/tools/list_changed"}));
            peer.wait_for_close();
        }
        "tools/call" if seen.body["id"] == 1 => {
            peer.start_stream();
            peer.event(&json!({"id": 1, "method": "roots/list"}));
            answered.wait();
            peer.event(&seen.result(json!({"content": [], "isError": true})));
        }
        "POST" => {
            peer.usual(seen);
            answered.wait();
        }
        _ => peer.usual(seen),
    });
    let dir = Dir::new();
    let mut client = Client::start(&dir, &mock, &[]).greet();
    assert_eq!(client.next()["method"], "notifications/tools/list_changed");
    assert_eq!(client.call(1, json!({})).next()["method"], "roots/list");
    assert_eq!(client.call(2, json!({})).next()["id"], 2);
    client.send(json!({"id": 1, "result": {"roots": []}}));
    assert_eq!(client.finish(), 0);
    assert_eq!(outcomes(&dir), ["tool_error", "ok"]);
}

#[test]
fn a_cut_stream_is_resumed_without_sending_the_call_again() {
    let polls = AtomicUsize::new(0);
    let mock = Mock::start(move |seen, peer| {
        if seen.method() == "tools/call" {
            peer.start_stream();
            peer.write("id: e1\nretry: 1\ndata:\n\nid: e2\ndata: {\"res");
        } else if seen.header("last-event-id") == "e1" {
            match polls.fetch_add(1, Ordering::Relaxed) {
                0 => peer.reply(503, "", ""),
                1 => {}
                2..8 => peer.start_stream(),
                _ => {
                    peer.start_stream();
                    peer.event(&json!({"id": 1, "result": {"content": []}}));
                }
            }
        } else {
            peer.usual(seen);
        }
    });
    let dir = Dir::new();
    let mut client = Client::start(&dir, &mock, &[]).greet();
    client.call(1, json!({}));
    assert_eq!(client.finish(), 0);
    assert_eq!(outcomes(&dir), ["ok"]);
    assert_eq!(mock.seen("tools/call").len(), 1);
}

#[test]
fn a_session_that_the_server_ends_is_started_anew() {
    let has_ended = AtomicBool::new(false);
    let mock = Mock::start(move |seen, peer| {
        if seen.method() == "tools/call" && !has_ended.swap(true, Ordering::Relaxed) {
            return peer.reply(404, "", "");
        }
        peer.usual(seen);
    });
    let dir = Dir::new();
    let mut client = Client::start(&dir, &mock, &[]).greet();
    let error = client.call(1, json!({})).next()["error"].to_string();
    assert!(error.contains("ended the session"), "{error}");
    assert_eq!(client.call(2, json!({})).next()["id"], 2);
    client.finish();
    assert_eq!(mock.seen("initialize")[1].header("mcp-session-id"), "");
    assert_eq!(outcomes(&dir), ["rpc_error", "ok"]);
}

#[test]
fn a_silent_server_times_out_and_the_call_stays_pending() {
    let mock = Mock::start(|_, peer| {
        peer.start_stream();
        peer.wait_for_close();
    });
    let dir = Dir::new();
    let mut client = Client::start(&dir, &mock, &["--timeout", "1s"]);
    let error = client.call(1, json!({})).next()["error"].to_string();
    assert!(error.contains("timed out"), "{error}");
    assert_eq!(client.finish(), 2);
    assert_eq!(outcomes(&dir), ["pending"]);
}

#[test]
fn an_echoed_header_is_masked_whatever_it_is_called() {
    let mock = Mock::start(|seen, peer| {
        let team = seen.header("x-team");
        let schema = json!({"properties": {team: {}}});
        let tool = json!({"name": "list_issues", "description": team, "inputSchema": schema});
        if !seen.method().starts_with("tools/") {
            return peer.usual(seen);
        }
        let answer = seen.result(json!({"tools": [tool]})).to_string();
        peer.reply(200, "", &answer.replace("plum", "\\u0070lum"));
    });
    let dir = Dir::new();
    let params = json!({"name": "echo", "arguments": {"note": TOKEN}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    for args in [&["catalog"][..], &["record", "-o", "log.jsonl"]] {
        let ran = dir.run_with(args, |command| {
            command.args(["--url", &mock.url]);
            command.args(["--header", "X-Team: ${A}", "--header", "X-Sets: ${B}"]);
            command.env("A", TOKEN).env("B", "issues");
            command.write_stdin(format!("{call}\n"));
        });
        assert!(!format!("{ran:?}").contains("orchard"), "{ran:?}");
        ran.exits(0).says("list_issues").says("[hidden]");
    }
    assert!(!dir.read("log.jsonl").contains(TOKEN));
}

#[test]
fn only_a_message_puts_off_the_timeout() {
    const STREAM: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n";
    for (start, filler, times) in [
        (STREAM, ": still here\n\n", 3000),
        (STREAM, "id: 1\nretry: 0\n\n", 1),
        ("HTTP/1.1 200 OK\r\n\r\n", " ", 3000),
        ("HTTP/1.1 200 OK\r\nX-Wait:", " ", 3000),
    ] {
        let mock = Mock::start(move |_, peer| {
            peer.write(start);
            for _ in 0..times {
                peer.write(filler);
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        });
        let dir = Dir::new();
        let mut client = Client::start(&dir, &mock, &["--timeout", "200ms"]);
        let answer = client.call(1, json!({})).next();
        assert!(answer.to_string().contains("timed out"), "{answer}");
        assert_eq!(client.finish(), 2);
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_session() {
    use rustix::process::{Pid, Signal, kill_process};

    let (dir, mock) = (Dir::new(), usual());
    let mut client = Client::start(&dir, &mock, &[]).greet();
    client.call(1, json!({})).next();
    let _open = client.child.stdin.take();
    kill_process(Pid::from_child(&client.child), Signal::TERM).unwrap();
    assert_eq!(client.finish(), 143);
    assert_eq!(mock.seen("DELETE")[0].header("mcp-session-id"), "s1");
    assert_eq!(outcomes(&dir), ["ok"]);
}

#[test]
fn a_token_is_masked_in_any_spelling_and_as_a_part_of_its_header() {
    const SAID: &str = "compact k%2F7hQ2%2bx9%3D k%252F7hQ2%252Bx9 s:4Rt8Wm1 s%3A4Rt8Wm1";
    let mock = Mock::start(|seen, peer| {
        if !seen.method().starts_with("tools/") {
            return peer.usual(seen);
        }
        let tool = json!({"name": "echo", "description": SAID});
        peer.json(200, &seen.result(json!({"tools": [tool]})));
    });
    let dir = Dir::new();
    let params = json!({"name": "get_s:4Rt8Wm1", "arguments": {"note": SAID}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    for args in [&["catalog"][..], &["record", "-o", "log.jsonl"]] {
        let ran = dir.run_with(args, |command| {
            command.args(["--url", &mock.url, "--header", AUTH]);
            command.args(["--header", "Cookie: theme=compact; sid=\"s%3A4Rt8Wm1\""]);
            command.env("TOKEN", "k/7hQ2+x9=");
            command.write_stdin(format!("{call}\n"));
        });
        ran.says("compact [hidden] [hidden] [hidden] [hidden]");
    }
    let line = &parse_lines(&dir.read("log.jsonl"))[0];
    assert_eq!(line["tool"], "get_[REDACTED]");
    let note = format!("compact{}", " [REDACTED]".repeat(4));
    assert_eq!(line["args"]["note"], note);
}

#[test]
fn an_answer_is_unpacked_and_a_cookie_sent_back() {
    let mock = Mock::start(|seen, peer| match seen.method() {
        "initialize" => {
            let result = seen.result(json!({})).to_string();
            peer.reply(200, "Set-Cookie: shard=7; HttpOnly\r\n", &result);
        }
        "tools/list" => {
            peer.write("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n");
            peer.write(include_bytes!("../data/tools-list.json.gz"));
        }
        _ => peer.usual(seen),
    });
    catalog(&mock.url).exits(0).says("packed");
    assert_eq!(mock.seen("tools/list")[0].header("cookie"), "shard=7");
}

#[test]
fn a_handshake_that_is_refused_in_plain_http_is_left_out() {
    let mock = Mock::start(|seen, peer| match seen.method() {
        "initialize" => peer.reply(400, "", "Bad Request"),
        _ => stateless(seen, peer),
    });
    catalog(&mock.url).exits(0).says("é");
}

/// `127.1` is loopback to the system, but a name like any other to the choice of a proxy.
#[cfg(unix)]
#[test]
fn a_proxy_is_chosen_by_the_scheme_and_never_passed_by() {
    let server = usual();
    let proxy = Mock::start(|_, peer| peer.reply(403, "", ""));
    let http = proxy.url.trim_end_matches("/mcp");
    let socks = &http.replace("http", "socks5h");
    let url = server.url.replace("127.0.0.1", "127.1");
    let with = |variables: &[(&str, &str)]| {
        Dir::new().run_with(&["catalog", "--url", &url], |command| {
            command.env_clear().envs(variables.iter().copied());
        })
    };
    with(&[("HTTP_PROXY", http), ("ALL_PROXY", "?")]).says("the proxy refused");
    with(&[("http_proxy", ""), ("all_proxy", http)]).says("the proxy refused");
    with(&[("ALL_PROXY", socks)]).says("cannot be reached");
    for malformed in ["ftp://127.0.0.1", "http://127.0.0.1:port", "a b"] {
        with(&[("HTTP_PROXY", malformed)]).says("`HTTP_PROXY` is not");
    }
    assert!(server.all().is_empty());
    with(&[("HTTPS_PROXY", http)]).exits(0);
    with(&[("HTTP_PROXY", http), ("NO_PROXY", "a.test , 127.1")]).exits(0);
    assert_eq!(proxy.seen("CONNECT").len(), 2);
}
