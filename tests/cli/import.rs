//! `policy import`, and redaction.

use crate::support::*;

fn call(id: u32, tool: &str, args: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": tool, "arguments": args } })
}

fn result(id: u32, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}

fn error(id: u32) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32602, "message": "no" } })
}

/// Each line as its tool and outcome.
fn outcomes(ran: &Ran) -> Vec<String> {
    parse_lines(&ran.out)
        .iter()
        .map(|line| {
            format!(
                "{} {}",
                line["tool"].as_str().unwrap(),
                line["outcome"].as_str().unwrap_or("ok")
            )
        })
        .collect()
}

#[test]
fn wire_traffic_is_paired_across_colliding_ids_rounds_and_tasks() {
    let mut again = call(3, "asks", json!({ "a": 1 }));
    again["params"]["requestState"] = json!("s");
    let log = json!([
        call(0, "samples", json!({})), { "jsonrpc": "2.0", "id": 0, "method": "sampling/createMessage" }, call(1, "fast", json!(null)), error(1),
        result(0, json!({ "role": "assistant", "content": {} })), result(0, json!({ "content": [], "isError": true })),
        call(2, "asks", json!({ "a": 1 })), result(2, json!({ "resultType": "input_required", "requestState": "s" })), again, result(3, json!({ "content": [] })),
        [call(4, "task", json!({})), call(5, "cancelled", json!({}))], result(4, json!({ "task": { "taskId": "t" } })),
        { "jsonrpc": "2.0", "id": 6, "method": "tasks/result", "params": { "taskId": "t" } }, result(6, json!({ "isError": true })),
        call(7, "", json!({})), call(8, "odd", json!("text")),
    ]);
    let dir = Dir::new();
    let ran = dir
        .lines("wire.log", log)
        .run("import wire.log")
        .exits(0)
        .says("wire.log:15: the call names no tool")
        .says("not an object")
        .says("--interval");
    assert_eq!(
        outcomes(&ran),
        [
            "samples tool_error",
            "fast rpc_error",
            "asks ok",
            "task tool_error",
            "cancelled pending"
        ]
    );
    assert_eq!(
        parse_lines(&dir.run("import wire.log --interval 2s").out)[4]["at"],
        "1970-01-01T00:00:08Z"
    );
}

#[test]
fn a_prefixed_log_gives_times_and_servers() {
    let line = |second: u32, server: &str, side: &str, message: Value| {
        format!(
            "2026-03-01T10:00:0{second}.000Z [{server}] [info] Message from {side}: {message} {{ metadata: undefined }}\n"
        )
    };
    let cut = line(
        5,
        "db",
        "client",
        call(9, "lost", json!({ "text": "long" })),
    );
    let log = [
        line(3, "db", "client", call(1, "late", json!({}))),
        line(1, "fs", "client", call(1, "other", json!({}))),
        line(4, "db", "server", error(1)),
        format!("{}\n", &cut[..130]),
    ]
    .concat();
    let dir = Dir::new();
    dir.write("a.log", [log.as_bytes(), b"caf\xe9\n"].concat())
        .write(
            "b.log",
            line(2, "db", "client", call(1, "early", json!({}))),
        );
    dir.run("import a.log").exits(2).says("`db`, `fs`");
    dir.run("import a.log --server git").exits(2);
    assert_eq!(
        outcomes(
            &dir.run("import a.log b.log --server db")
                .exits(0)
                .says("cut short")
                .says("UTF-8")
        ),
        ["early pending", "late rpc_error"]
    );
    dir.write(
        "new.log",
        "2026-10-01T10:00:03.000Z [db] [info] Message from client: method=\"tools/call\" id=2 params\n",
    )
    .run("import new.log")
    .exits(2)
    .says("no tool names");
    dir.write("notes.txt", "hello\n")
        .run("import notes.txt")
        .exits(2)
        .says("no known log format");
}

#[test]
fn a_claude_code_transcript_gives_each_call_once_across_forks() {
    let entry = |block: Value| json!({ "type": "assistant", "timestamp": "2026-10-01T10:00:00Z", "message": { "content": [block] } });
    let used = |id: &str, name: &str| {
        entry(json!({ "type": "tool_use", "id": id, "name": name, "input": { "x": 1 } }))
    };
    let dir = Dir::new();
    dir.lines(
        "a.jsonl",
        json!([
            used("1", "mcp__db__read__all"),
            used("2", "Bash"),
            entry(json!({ "type": "tool_result", "tool_use_id": "1", "is_error": true }))
        ]),
    );
    dir.lines(
        "b.jsonl",
        json!([used("1", "mcp__db__read__all"), used("3", "mcp__db__write")]),
    );
    assert_eq!(
        outcomes(&dir.run("import a.jsonl b.jsonl").exits(0)),
        ["read__all tool_error", "write pending"]
    );
}

#[test]
fn a_codex_rollout_prefers_the_event_to_the_function_call() {
    let entry = |payload: Value| json!({ "timestamp": "2026-10-01T10:00:00Z", "type": "event_msg", "payload": payload });
    let started = |id: &str| {
        entry(
            json!({ "type": "function_call", "call_id": id, "namespace": "mcp__db", "name": "a_b", "arguments": "{}" }),
        )
    };
    let log = json!([
        started("1"),
        entry(
            json!({ "type": "mcp_tool_call_end", "call_id": "1", "invocation": { "server": "db", "tool": "a.b" }, "result": { "Err": "Mcp error: -32602" } })
        ),
        started("2"),
        entry(
            json!({ "type": "item_completed", "item": { "type": "McpToolCall", "id": "2", "server": "db", "tool": "a.b", "result": {} } })
        ),
        started("3"),
    ]);
    assert_eq!(
        outcomes(
            &Dir::new()
                .lines("r.jsonl", log)
                .run("import r.jsonl")
                .exits(0)
        ),
        ["a.b rpc_error", "a.b ok", "a.b pending"]
    );
}

#[test]
fn the_two_spans_of_a_call_are_one_line() {
    let attribute = |key: &str, value: Value| json!({ "key": key, "value": value });
    let span = |id: &str, parent: &str, kind: u8, attributes: Value| {
        let span = json!({ "traceId": "t", "spanId": id, "parentSpanId": parent, "kind": kind, "name": "tools/call get", "startTimeUnixNano": "1790848801000000000", "attributes": attributes });
        json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": [span] }] }] })
    };
    let args = json!({ "kvlistValue": { "values": [attribute("n", json!({ "intValue": "3" }))] } });
    let log = json!([
        span(
            "s1",
            "c1",
            2,
            json!([attribute("gen_ai.tool.call.arguments", args)])
        ),
        span("c1", "", 3, json!([])),
        span(
            "c2",
            "",
            3,
            json!([attribute("error.type", json!({ "stringValue": "-32602" }))])
        ),
    ]);
    insta::assert_snapshot!(
        Dir::new()
            .lines("spans.jsonl", log)
            .run("import spans.jsonl")
            .exits(0)
            .says("args_recorded")
            .out
    );
}

#[test]
fn an_archive_is_read_from_json_or_events_and_its_headers_stay_out() {
    let entry = |request: Value, content: Value| {
        let request = json!({ "method": "POST", "url": "https://user:pw@example.com/mcp?key=k", "headers": [{ "name": "Authorization", "value": "tok" }], "postData": { "text": request.to_string() } });
        json!({ "startedDateTime": "2026-01-05T09:00:00.250+01:00", "request": request, "response": { "content": content } })
    };
    let events = format!(
        "data:\r\n\r\nevent: message\r\ndata: {}\r\n\r\n",
        result(1, json!({ "isError": true }))
    );
    let encoded = json!({ "text": data_encoding::BASE64.encode(error(2).to_string().as_bytes()), "encoding": "base64" });
    let har = json!({ "log": { "entries": [entry(call(1, "a", json!({})), json!({ "text": events })), entry(call(2, "b", json!({})), encoded)] } });
    insta::assert_snapshot!(
        Dir::new()
            .json("a.har", &har)
            .run("import a.har --server example.com")
            .exits(0)
            .out
    );
}

#[test]
fn secrets_are_replaced_by_key_by_shape_and_by_path() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let args = json!({
        "Password": "p", "db": { "apiKey": "k", "url": "postgres://me:pw@host/db" }, "env": [{ "name": "AWS_SECRET_ACCESS_KEY", "value": "v" }],
        "command": format!("curl -H 'Authorization: Bearer abc' https://x/{token}"), "customer": [{ "email": "e" }],
        "max_tokens": 5, "page_token": "next", "author": "me", "key": "user:1", "path": "/srv/task-0123456789abcdefghijklm",
    });
    let dir = Dir::new();
    dir.lines("a.log", json!([call(1, "t", args.clone())]));
    insta::assert_snapshot!(format!(
        "{:#}",
        dir.run("import a.log --redact args.customer.email")
            .exits(0)
            .says("Redacted 7")
            .json()["args"]
    ));
    assert_eq!(dir.run("import a.log --no-redact").json()["args"], args);
}

#[test]
fn expectations_are_filled_in_except_where_redaction_would_change_them() {
    let dir = Dir::with_tools(
        json!({ "login": { "require": when("token", "regex", json!("^t-")) }, "get_status": {} }),
    );
    dir.lines(
        "a.log",
        json!([
            call(1, "login", json!({ "token": "t-1" })),
            call(2, "get_status", json!({})),
            call(3, "get_statu", json!({}))
        ]),
    );
    dir.run("import a.log --policy policy.json -o traces/a.jsonl")
        .exits(0)
        .says("redaction would change");
    assert_eq!(
        strings(&parse_lines(&dir.read("traces/a.jsonl")).into(), "expect"),
        ["", "allow", "deny"]
    );
    dir.run("test").exits(0);
    dir.run("import a.log -o traces/a.jsonl")
        .exits(2)
        .says("--force");
}

#[test]
fn a_trace_out_of_order_is_sorted_and_keeps_its_keys() {
    let lines = json!([
        { "at": "2026-01-05T10:00:00Z", "tool": "b", "repeat": 2, "grant": "ci", "meta": { "k": 1 } },
        { "at": "+1s", "tool": "c", "name": "last", "expect": "deny", "message": "not list" },
        { "at": "2026-01-05T09:00:00Z", "tool": "a", "args_recorded": false },
    ]);
    insta::assert_snapshot!(
        Dir::new()
            .lines("t.jsonl", lines)
            .run("import t.jsonl")
            .exits(0)
            .out
    );
}

#[test]
fn no_part_of_a_named_secret_is_left_in_a_text() {
    let texts = json!([
        "postgres://u:p@HUSH@h/db",
        "postgres://u:ab/HUSH@h/db",
        "DB_PASSWORD=\"one HUSH\"",
        "password = 'HUSH'",
        "a: 1\ndb_password: HUSH\n",
        "{\\\"password\\\": \\\"HUSH\\\"}",
        "Server=x;Pwd=HUSH;",
        format!("%3Dghp_{}", "HUSH".repeat(9)),
        ["--password", "HUSH"],
    ]);
    let plain = json!([
        "https://host:8080/@me",
        "reset my password: it is lost",
        "TOKEN=$FROM_ENV",
        ["password", "email"]
    ]);
    let ran = Dir::new()
        .lines(
            "a.log",
            json!([call(1, "t", json!({ "texts": texts, "plain": plain }))]),
        )
        .run("import a.log --redact args.emial");
    assert!(
        !ran.out.contains("HUSH") && ran.json()["args"]["plain"] == plain,
        "{}",
        ran.out
    );
    ran.says("No call has `args.emial`");
}

#[test]
fn no_call_is_lost_to_its_wrapping_or_its_arguments() {
    let wrapped = json!({ "time": "2026-01-05T06:00:00Z", "message": format!("got {}", call(1, "quoted", json!({}))) });
    let repeated = r#"2026/01/05 09:00:00 +0200 {"id":2,"method":"tools/call","params":{"name":"twice","arguments":{"x":1,"x":2}}}"#;
    let lines = parse_lines(
        &Dir::new()
            .write("a.log", format!("{repeated}\n{wrapped}\n"))
            .run("import a.log")
            .exits(0)
            .says("repeat a key")
            .out,
    );
    assert_eq!(
        [
            &lines[0]["tool"],
            &lines[1]["at"],
            &lines[1]["args_recorded"]
        ],
        [
            &json!("quoted"),
            &json!("2026-01-05T07:00:00Z"),
            &json!(false)
        ]
    );
}

fn span(id: &str, parent: &str, kind: u8, name: &str) -> Value {
    let method = json!({ "key": "mcp.method.name", "value": { "stringValue": "tools/call" } });
    let span = json!({ "traceId": "t", "spanId": id, "parentSpanId": parent, "kind": kind, "name": name, "attributes": [method] });
    json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": [span] }] }] })
}

#[test]
fn nested_spans_are_one_call_and_an_onward_call_is_another() {
    let dir = Dir::new();
    dir.lines(
        "client.jsonl",
        json!([
            span("b", "a", 3, "send tools/call db_get"),
            span("a", "", 3, "tools/call db_get")
        ]),
    );
    dir.lines(
        "server.jsonl",
        json!([
            span("f", "e", 1, "tools/call get"),
            span("e", "d", 1, "delegate get"),
            span("d", "c", 2, "tools/call db_get"),
            span("c", "b", 2, "tools/call db_get"),
        ]),
    );
    for logs in [
        "client.jsonl",
        "server.jsonl",
        "client.jsonl server.jsonl",
        "server.jsonl client.jsonl server.jsonl",
    ] {
        assert_eq!(outcomes(&dir.run(&format!("import {logs}"))), ["db_get ok"]);
    }
    dir.lines(
        "more.jsonl",
        json!([
            span("g", "d", 3, "tools/call db_get"),
            span("x", "y", 3, "tools/call ring"),
            span("y", "x", 3, "tools/call ring"),
        ]),
    );
    assert_eq!(
        outcomes(&dir.run("import server.jsonl more.jsonl")),
        ["db_get ok", "db_get ok", "ring ok"]
    );
}

fn codex_start(id: &str, name: &str) -> Value {
    json!({ "type": "function_call", "call_id": id, "name": name, "arguments": "{}" })
}

fn codex_end(id: &str, tool: &str) -> Value {
    json!({ "type": "mcp_tool_call_end", "call_id": id, "invocation": { "server": "my-db", "tool": tool }, "result": { "Ok": {} } })
}

fn rollout(session: Value, payloads: &[Value]) -> Value {
    let entries = payloads
        .iter()
        .map(|payload| json!({ "type": "event_msg", "payload": payload }));
    [json!({ "type": "session_meta", "payload": session })]
        .into_iter()
        .chain(entries)
        .collect()
}

#[test]
fn an_interrupted_codex_call_gets_its_true_names_and_a_resource_is_no_call() {
    let log = [
        codex_start("1", "mcp__my_db__add_row"),
        json!({ "type": "function_call_output", "call_id": "1", "output": "aborted by user" }),
        codex_start("2", "read_mcp_resource"),
        codex_end("2", "read_mcp_resource"),
        codex_start("3", "mcp__my_db__add_row"),
        codex_end("3", "add-row"),
    ];
    let dir = Dir::new();
    dir.lines("all.jsonl", rollout(json!({}), &log))
        .lines("first.jsonl", rollout(json!({}), &log[..2]));
    assert_eq!(
        outcomes(&dir.run("import all.jsonl")),
        ["add-row pending", "add-row ok"]
    );
    dir.run("import first.jsonl --server my-db")
        .exits(0)
        .says("`_` may stand for `-`");
}

#[test]
fn a_codex_fork_adds_only_its_own_calls() {
    let dir = Dir::new();
    dir.lines(
        "parent.jsonl",
        rollout(json!({ "id": "p" }), &[codex_end("1", "get")]),
    );
    dir.lines(
        "other.jsonl",
        rollout(json!({ "id": "o" }), &[codex_end("1", "get")]),
    );
    let calls = [codex_start("1", "mcp__my_db__get"), codex_end("2", "put")];
    dir.lines(
        "fork.jsonl",
        rollout(json!({ "id": "f", "forked_from_id": "p" }), &calls),
    );
    assert_eq!(
        outcomes(&dir.run("import fork.jsonl parent.jsonl other.jsonl")),
        ["get ok", "put ok", "get ok"]
    );
}

#[test]
fn a_codex_rollout_without_a_wrapper_is_read() {
    let output =
        json!({ "type": "function_call_output", "call_id": "2", "output": "{\"isError\":true}" });
    let log = json!([
        codex_start("1", "shell"),
        codex_start("2", "db__get"),
        output
    ]);
    assert_eq!(
        outcomes(&Dir::new().lines("r.jsonl", log).run("import r.jsonl")),
        ["get tool_error"]
    );
}

#[test]
fn a_desktop_message_cut_at_any_place_keeps_its_tool_and_outcome() {
    let mut log = String::new();
    for id in 0..60 {
        let rows = json!(vec![
            json!({ "id": 7, "name": "a\",}", "in": [[1], { "isError": false }] });
            40
        ]);
        let request = format!(
            r#"{{"method":"tools/call","params":{{"name":"add","arguments":{{"rows":{rows}}}}},"jsonrpc":"2.0","id":{id}}}"#
        );
        let answer = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":{{"content":{rows},"isError":true}}}}"#
        );
        for (side, text) in [("client", request), ("server", answer)] {
            let (start, end) = (&text[..200 + id], &text[text.len() - 200 - id * 7 % 60..]);
            log += &format!(
                "[db] [info] Message from {side}: {start}...[9 chars truncated]...{end} {{ metadata: undefined }}\n"
            );
        }
    }
    let ran = Dir::new()
        .write("a.log", log)
        .run("import a.log")
        .says("no arguments for 60 calls");
    assert_eq!(outcomes(&ran), ["add tool_error"; 60]);
}

#[test]
fn a_call_in_both_desktop_logs_is_one_and_a_later_sessions_is_another() {
    let line = |time: &str, side: &str, message: Value| {
        format!("2026-03-01T10:{time}Z [info] [db] Message from {side}: {message}\n")
    };
    let asked = |time: &str| line(time, "client", call(2, "get", json!({})));
    let dir = Dir::new();
    dir.write("mcp.log", asked("00:00.999"));
    dir.write(
        "db.log",
        asked("00:01.001") + &line("00:02", "server", error(2)) + &asked("30:00"),
    );
    for logs in ["mcp.log db.log", "db.log mcp.log"] {
        assert_eq!(
            outcomes(&dir.run(&format!("import {logs}"))),
            ["get rpc_error", "get pending"]
        );
    }
}

#[test]
fn a_task_takes_its_last_status_unless_its_result_is_fetched() {
    let mut log = Vec::new();
    for (id, status) in [
        (1, "failed"),
        (2, "completed"),
        (3, "cancelled"),
        (4, "failed"),
    ] {
        let task = json!({ "taskId": id.to_string(), "status": status });
        log.extend([
            call(id, status, json!({})),
            result(id, json!({ "task": { "taskId": task["taskId"] } })),
            json!({ "method": "notifications/tasks/status", "params": task }),
        ]);
    }
    log.extend([
        json!({ "id": 5, "method": "tasks/result", "params": { "taskId": "4" } }),
        error(5),
    ]);
    assert_eq!(
        outcomes(&Dir::new().lines("a.log", log.into()).run("import a.log")),
        [
            "failed tool_error",
            "completed ok",
            "cancelled pending",
            "failed rpc_error"
        ]
    );
}

#[test]
fn each_run_of_codex_exec_gives_its_calls_once() {
    let event = |kind: &str, tool: &str, status: &str, result: Value| {
        let item = json!({ "id": "item_1", "type": "mcp_tool_call", "server": "s", "tool": tool, "arguments": {}, "status": status, "result": result });
        json!({ "type": kind, "item": item })
    };
    let start = json!({ "type": "thread.started", "thread_id": "t" });
    let dir = Dir::new();
    let log = json!([
        start,
        event("item.started", "first", "in_progress", Value::Null),
        start,
        { "type": "item.completed", "item": { "id": "item_0", "type": "agent_message" } },
        event("item.started", "second", "in_progress", Value::Null),
        event("item.completed", "second", "failed", json!({ "content": [] })),
    ]);
    let lines = parse_lines(&dir.lines("a.jsonl", log).run("import a.jsonl").out).into();
    assert_eq!(strings(&lines, "tool"), ["first", "second"]);
    assert_eq!(strings(&lines, "outcome"), ["pending", "tool_error"]);
}

#[test]
fn claude_codes_messages_may_be_one_array() {
    let message = |block| json!({ "type": "assistant", "message": { "content": [block] } });
    let log = json!([
        { "type": "system" },
        message(json!({ "type": "tool_use", "id": "a", "name": "mcp__s__pay", "input": { "n": 2 } })),
        message(json!({ "type": "tool_result", "tool_use_id": "a", "is_error": true })),
        { "type": "result", "result": "Done" },
    ]);
    let line = Dir::new().json("a.json", &log).run("import a.json").json();
    assert_eq!(
        line,
        json!({ "tool": "pay", "args": { "n": 2 }, "outcome": "tool_error" })
    );
}
