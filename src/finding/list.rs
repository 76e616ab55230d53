//! The rules, by group, in the order of the rules page.

use super::rule::{Group, Rule, Severity};

/// Declares a constant for each rule, and lists them all. A field that is left out has its default.
macro_rules! rules {
    ($([$group:ident] $($rule:ident { $($field:ident: $value:expr,)* })*)*) => {
        $($(pub const $rule: &Rule = &Rule { group: Group::$group, $($field: $value,)* ..Rule::DEFAULT };)*)*

        pub static ALL: &[&Rule] = &[$($($rule,)*)*];
    };
}

const LIMITED_RUNS: &str = r#""run_case": {
  "limits": [{"counter": "run_case_rate", "window": "minute", "max": 10}]
}"#;
const GUARDED_RUNS: &str = r#""run_case": {
  "require": [{"conditions": [{"path": "args.env", "op": "in", "value": ["dev", "staging"]}]}],
  "limits": [{"counter": "run_case_rate", "window": "minute", "max": 10}]
}"#;

rules! {

// What makes a policy invalid. The loader finds these.
[Validity]

INVALID_JSON {
    name: "invalid-json",
    level: Severity::Error,
    finds: "The file does not parse as JSON, or is empty.",
    why: "A gateway cannot load it. A byte-order mark, UTF-16 and CRLF are fine; comments and trailing commas are \
          not.",
    bad: r#"{"version": "1", "default": "deny", "tools": {"get_status": {},}}"#,
    good: r#"{"version": "1", "default": "deny", "tools": {"get_status": {}}}"#,
}

DUPLICATE_KEY {
    name: "duplicate-key",
    level: Severity::Error,
    finds: "An object has the same key twice.",
    why: "A JSON parser keeps one of the two, so the rules that a reviewer read may not be the rules that run. A \
          merge of two branches that each added the tool is the usual cause.",
    bad: r#""get_status": {
  "limits": [{"counter": "status_rate", "window": "minute", "max": 10}]
},
"get_status": {}"#,
    good: r#""get_status": {
  "limits": [{"counter": "status_rate", "window": "minute", "max": 10}]
}"#,
}

UNKNOWN_KEY {
    name: "unknown-key",
    level: Severity::Error,
    finds: "An object has a key that the format does not know.",
    why: "A gateway may skip the key, and the restriction with it: with `\"defualt\": \"deny\"`, one allows \
          everything. The help also translates `rate_limit`, `action`, `reason` and `rules`, which come from a FAQ \
          and an older YAML dialect.",
    bad: r#""get_status": {
  "limts": [{"counter": "status_rate", "window": "minute", "max": 10}]
}"#,
    good: r#""get_status": {
  "limits": [{"counter": "status_rate", "window": "minute", "max": 10}]
}"#,
    fixes: Some("corrects a misspelling that can be only one key, and rewrites a `rate_limit` as `limits`."),
}

SCHEMA {
    name: "schema",
    level: Severity::Error,
    finds: "A value has the wrong type or spelling, or a required key is missing.",
    why: "A gateway may refuse the policy, or read the value in a way that nobody meant.",
    bad: r#""get_status": {
  "limits": [{"counter": "status_rate", "window": "minuet", "max": 10}]
}"#,
    good: r#""get_status": {
  "limits": [{"counter": "status_rate", "window": "minute", "max": 10}]
}"#,
    fixes: Some("corrects a misspelling that can be only one keyword."),
}

INVALID_REGEX {
    name: "invalid-regex",
    level: Severity::Error,
    finds: "A pattern is not valid in RE2, Go's dialect, or is past the size limit.",
    why: "The gateway refuses the whole policy. RE2 has no lookahead, lookbehind or backreferences.",
    bad: r#""read_file": {
  "require": [{"conditions": [{"path": "args.path", "op": "regex", "value": "^(?!.*secret)"}]}]
}"#,
    good: r#""read_file": {
  "deny_if": [{"conditions": [{"path": "args.path", "op": "regex", "value": "secret"}]}]
}"#,
}

// Tools that may do more harm than their rules allow for.
[Risk]

EXECUTE_WITHOUT_LIMITS {
    name: "execute-without-limits",
    level: Severity::Error,
    finds: "A callable execute tool has no limit, of its own or in `all_tools`.",
    why: "An agent in a retry loop, or one that follows injected instructions, can run code or start processes as \
          fast as the server answers.",
    bad: r#""run_case": {}"#,
    good: LIMITED_RUNS,
    fixes: Some("adds a limit of 10 calls a minute."),
}

WRITE_WITHOUT_LIMITS {
    name: "write-without-limits",
    level: Severity::Warning,
    finds: "A callable write tool has no limit, of its own or in `all_tools`.",
    why: "Each write can be undone, but not ten thousand of them: a looping agent floods a tracker, a channel or a \
          database.",
    bad: r#""create_issue": {}"#,
    good: r#""create_issue": {
  "limits": [{"counter": "create_issue_rate", "window": "minute", "max": 30}]
}"#,
    fixes: Some("adds a limit of 30 calls a minute."),
}

DESTRUCTIVE_UNGUARDED {
    name: "destructive-unguarded",
    level: Severity::Error,
    finds: "A destructive tool is callable with neither an argument rule nor a limit of its own.",
    why: "One confused or manipulated call deletes something for good.",
    bad: r#""list_tables": {},
"drop_table": {}"#,
    good: r#"{"version": "1", "default": "deny", "hide": ["drop_table"], "tools": {"list_tables": {}}}"#,
}

FINANCIAL_UNGUARDED {
    name: "financial-unguarded",
    level: Severity::Error,
    finds: "A financial tool is callable with neither an argument rule nor a limit of its own.",
    why: "An agent can move any sum to anyone, any number of times.",
    bad: r#""create_refund": {}"#,
    good: r#""create_refund": {
  "require": [{"conditions": [
    {"path": "args.amount", "op": "gte", "value": 1},
    {"path": "args.amount", "op": "lte", "value": 5000}
  ]}]
}"#,
}

FINANCIAL_WITHOUT_CAP {
    name: "financial-without-cap",
    level: Severity::Warning,
    finds: "A financial tool is guarded, but no amount is bounded, per call or per window.",
    why: "Five calls a minute is no protection when one call can empty the account.",
    bad: r#""create_refund": {
  "limits": [{"counter": "refund_rate", "window": "minute", "max": 5}]
}"#,
    good: r#""create_refund": {
  "require": [{"conditions": [
    {"path": "args.amount", "op": "gte", "value": 1},
    {"path": "args.amount", "op": "lte", "value": 5000}
  ]}],
  "limits": [{"counter": "refund_rate", "window": "minute", "max": 5}]
}"#,
}

LOOSE_LIMIT {
    name: "loose-limit",
    level: Severity::Warning,
    finds: "The tightest limit of a write, execute, destructive or financial tool sustains over ten times the \
          recommended rate.",
    why: "A limit that no agent can reach satisfies a checklist and stops nothing. Destructive and financial tools \
          are held to the rate of execute tools. Weighted limits are not rates, and do not count here.",
    bad: r#""run_case": {
  "limits": [{"counter": "run_case_rate", "window": "minute", "max": 100000}]
}"#,
    good: LIMITED_RUNS,
}

EXECUTE_WITHOUT_CONDITIONS {
    name: "execute-without-conditions",
    level: Severity::Note,
    finds: "An execute tool has no argument rule.",
    why: "A limit says how often something runs, not what runs or where. Tools with nothing to restrict are left alone: \
          those that take no arguments, or only a place on a screen.",
    bad: LIMITED_RUNS,
    good: GUARDED_RUNS,
    yields_to: &[UNGUARDED_SIBLING, EXECUTE_WITHOUT_LIMITS, FREEFORM_ARGUMENT, EMPTY_REQUIRE],
}

FREEFORM_ARGUMENT {
    name: "freeform-argument",
    level: Severity::Warning,
    finds: "The catalog shows a command, code or query argument on a callable execute tool, and no condition reads \
          it.",
    why: "Whoever can steer the agent can run anything that the server can.",
    bad: r#""run_shell": {
  "limits": [{"counter": "shell_rate", "window": "minute", "max": 10}]
}"#,
    good: r#""run_shell": {
  "require": [{"conditions": [{"path": "args.command", "op": "in", "value": ["make test", "make lint"]}]}],
  "limits": [{"counter": "shell_rate", "window": "minute", "max": 10}]
}"#,
    catalog: Some(r#"[{"name": "run_shell", "inputSchema": {"properties": {"command": {"type": "string"}}}}]"#),
    needs_catalog: true,
}

EXPOSES_SECRETS {
    name: "exposes-secrets",
    level: Severity::Warning,
    finds: "A callable tool whose job is to return credentials or the environment has no argument rule.",
    why: "It only reads, but what it returns lands in the agent's context, and can be sent on from there. A limit \
          does not help, since one call is enough.",
    bad: r#""get_status": {},
"get_env": {}"#,
    good: r#"{"version": "1", "default": "deny", "hide": ["get_env"], "tools": {"get_status": {}}}"#,
}

DEFAULT_ALLOW {
    name: "default-allow",
    level: Severity::Warning,
    finds: "`default` is `allow`.",
    why: "Every tool that the server adds in an update is open before anyone has looked at it.",
    bad: r#"{"version": "1", "default": "allow", "tools": {"get_status": {}}}"#,
    good: r#"{"version": "1", "default": "deny", "tools": {"get_status": {}}}"#,
}

UNCLASSIFIED_TOOL {
    name: "unclassified-tool",
    level: Severity::Note,
    finds: "A tool is in the category `other`, and has no limit.",
    why: "Nothing is known of what it does, so no other risk rule looks at it.",
    bad: r#""frobnicate": {}"#,
    good: r#""frobnicate": {
  "limits": [{"counter": "frobnicate_rate", "window": "minute", "max": 60}]
}"#,
}

// Rules that do not say what their author meant.
[Mistakes]

WILDCARD_NAME {
    name: "wildcard-name",
    level: Severity::Error,
    finds: "A name under `tools` or `hide` holds a `*`, or is written as a pattern.",
    why: "Names are exact, so `delete_*` hides nothing and its rules guard nothing. Only `\"*\"` alone in `hide` \
          is special.",
    bad: r#"{"version": "1", "default": "deny", "hide": ["delete_*"], "tools": {"get_status": {}}}"#,
    good: r#"{"version": "1", "default": "deny", "hide": ["delete_file"], "tools": {"get_status": {}}}"#,
}

UNKNOWN_TOOL {
    name: "unknown-tool",
    level: Severity::Warning,
    finds: "A name under `tools` or `hide` is not in the catalog.",
    why: "Rules for a misspelt or renamed tool do not apply to the real one, which the default then decides.",
    bad: r#""read_fiel": {}"#,
    good: r#""read_file": {}"#,
    catalog: Some(r#"[{"name": "read_file", "inputSchema": {"properties": {"path": {"type": "string"}}}}]"#),
    needs_catalog: true,
}

UNKNOWN_ARGUMENT {
    name: "unknown-argument",
    level: Severity::Warning,
    finds: "A path names an argument that the tool's input schema does not have, or holds an index or a wildcard.",
    why: "The argument is always missing, so a `deny_if` on it never denies and a `require` on it denies every \
          call. A schema without `properties` says nothing, and is not held against a path.",
    bad: r#""read_file": {
  "deny_if": [{"conditions": [{"path": "args.file", "op": "contains", "value": ".ssh"}]}]
}"#,
    good: r#""read_file": {
  "deny_if": [{"conditions": [{"path": "args.path", "op": "contains", "value": ".ssh"}]}]
}"#,
    catalog: Some(r#"[{"name": "read_file", "inputSchema": {"properties": {"path": {"type": "string"}}}}]"#),
    needs_catalog: true,
}

TYPE_MISMATCH {
    name: "type-mismatch",
    level: Severity::Warning,
    finds: "An operator or value cannot fit the type that the tool's input schema gives the argument.",
    why: "A comparison never holds for a string, nor a pattern for a number or a list, so the condition has the \
          same result for every well-formed call.",
    bad: r#""read_files": {
  "deny_if": [{"conditions": [{"path": "args.paths", "op": "regex", "value": "^/etc/passwd$"}]}]
}"#,
    good: r#""read_files": {
  "deny_if": [{"conditions": [{"path": "args.paths", "op": "contains", "value": "/etc/passwd"}]}]
}"#,
    catalog: Some(r#"[{"name": "read_files", "inputSchema": {"properties": {"paths": {"type": "array"}}}}]"#),
    needs_catalog: true,
}

HIDDEN_AND_LISTED {
    name: "hidden-and-listed",
    level: Severity::Warning,
    finds: "A tool is both in `hide` and under `tools`.",
    why: "Hiding wins, so its rules never run, and a reader of `tools` believes that it can be called.",
    bad: r#"{"version": "1", "default": "deny", "hide": ["get_key"], "tools": {"get_key": {}, "get_status": {}}}"#,
    good: r#"{"version": "1", "default": "deny", "hide": ["get_key"], "tools": {"get_status": {}}}"#,
}

DENIES_EVERYTHING {
    name: "denies-everything",
    level: Severity::Warning,
    finds: "No call can be allowed.",
    why: "A snippet that hides or blocks one tool, pasted as the whole policy under `\"default\": \"deny\"`, \
          switches the server off.",
    bad: r#"{"version": "1", "default": "deny", "hide": ["drop_table"]}"#,
    good: r#"{"version": "1", "default": "deny", "hide": ["drop_table"], "tools": {"list_tables": {}}}"#,
    yields_to: &[UNSATISFIABLE],
}

SHARED_COUNTER {
    name: "shared-counter",
    level: Severity::Warning,
    finds: "One counter has different `max` values, or one call charges it twice.",
    why: "Limits with the same counter, window and scope count together. A limit copied from another tool without \
          a new name lets that tool's calls use up this one's quota.",
    bad: r#""get_user": {
  "limits": [{"counter": "rate", "window": "minute", "max": 10}]
},
"list_users": {
  "limits": [{"counter": "rate", "window": "minute", "max": 100}]
}"#,
    good: r#""get_user": {
  "limits": [{"counter": "get_user_rate", "window": "minute", "max": 10}]
},
"list_users": {
  "limits": [{"counter": "list_users_rate", "window": "minute", "max": 100}]
}"#,
}

INCREMENT_UNGUARDED {
    name: "increment-unguarded",
    level: Severity::Warning,
    finds: "An `increment_from` argument may be below 1.",
    why: "The gateway cuts a fraction toward zero, so 0.99 is free, and a negative amount gives quota back: one \
          call with -1000000 lifts the budget for the rest of the window.",
    bad: r#""list_rows": {
  "limits": [{"counter": "rows", "window": "day", "max": 10000, "increment_from": "args.count"}]
}"#,
    good: r#""list_rows": {
  "require": [{"conditions": [{"path": "args.count", "op": "gte", "value": 1}]}],
  "limits": [{"counter": "rows", "window": "day", "max": 10000, "increment_from": "args.count"}]
}"#,
    fixes: Some("adds a `require` entry with `gte 1`."),
}

EMPTY_REQUIRE {
    name: "empty-require",
    level: Severity::Warning,
    finds: "A `require` entry has no conditions.",
    why: "An empty list always holds, so the entry looks like a guard and checks nothing. It is under `deny_if` \
          that an empty list denies every call.",
    bad: r#""get_report": {
  "require": [{"conditions": [], "on_deny": "Not in production."}]
}"#,
    good: r#""get_report": {
  "require": [{"conditions": [{"path": "args.env", "op": "in", "value": ["dev", "staging"]}]}]
}"#,
}

UNANCHORED_ALLOWLIST {
    name: "unanchored-allowlist",
    level: Severity::Warning,
    finds: "In some alternative, a `require` pattern is tied neither to the start nor to the end.",
    why: "A pattern matches anywhere, so `^web-|api-` also lets `prod-api-keys` through.",
    bad: r#""get_status": {
  "require": [{"conditions": [{"path": "args.service", "op": "regex", "value": "^web-|api-"}]}]
}"#,
    good: r#""get_status": {
  "require": [{"conditions": [{"path": "args.service", "op": "regex", "value": "^(web|api)-[a-z]+$"}]}]
}"#,
}

IMPRECISE_NUMBER {
    name: "imprecise-number",
    level: Severity::Warning,
    finds: "An integer does not survive as a double.",
    why: "The gateway compares doubles, so a rule for one long identifier also holds for its neighbours.",
    bad: r#""get_channel": {
  "require": [{"conditions": [{"path": "args.id", "op": "eq", "value": 9007199254740993}]}]
}"#,
    good: r#""get_channel": {
  "require": [{"conditions": [{"path": "args.id", "op": "eq", "value": "9007199254740993"}]}]
}"#,
}

UNUSED_IGNORE {
    name: "unused-ignore",
    level: Severity::Warning,
    finds: "An ignore in the configuration matches nothing, and every file that it covers was linted.",
    why: "It would silence the next real finding of that rule, for a reason that no longer applies.",
    bad: GUARDED_RUNS,
    good: r#""run_case": {
  "require": [{"conditions": [{"path": "args.env", "op": "in", "value": ["dev", "staging"]}]}]
}"#,
    config: Some(r#"[[ignore]]
rule = "execute-without-limits"
tool = "run_case"
reason = "The runner has its own queue.""#),
}

// Mistakes that take the solver to find.
[Analysis]

UNSATISFIABLE {
    name: "unsatisfiable",
    level: Severity::Warning,
    finds: "The conditions of an entry, or all the entries of a tool, can never be met together.",
    why: "All conditions of an entry must hold at once. Under `deny_if` a contradiction guards nothing; under \
          `require` it denies every call.",
    bad: r#""get_report": {
  "deny_if": [{"conditions": [
    {"path": "args.env", "op": "eq", "value": "prod"},
    {"path": "args.env", "op": "eq", "value": "live"}
  ]}]
}"#,
    good: r#""get_report": {
  "deny_if": [{"conditions": [{"path": "args.env", "op": "in", "value": ["prod", "live"]}]}]
}"#,
}

REDUNDANT_RULE {
    name: "redundant-rule",
    level: Severity::Note,
    finds: "An entry or limit can be removed, and the policy stays equivalent.",
    why: "It is often a sign that the rule does not say what was meant: a daily limit that the hourly one never \
          lets anyone reach. On a tool with over 100 entries, only an entry that repeats another is found.",
    bad: r#""get_report": {
  "limits": [
    {"counter": "hourly", "window": "hour", "max": 10},
    {"counter": "daily", "window": "day", "max": 1000}
  ]
}"#,
    good: r#""get_report": {
  "limits": [
    {"counter": "hourly", "window": "hour", "max": 10},
    {"counter": "daily", "window": "day", "max": 100}
  ]
}"#,
    yields_to: &[UNSATISFIABLE, EMPTY_REQUIRE, SHARED_COUNTER, DEAD_RULE],
}

DENY_BYPASS {
    name: "deny-bypass",
    level: Severity::Warning,
    finds: "A `deny_if` bound on a number is passed by the same amount as a string, and nothing else stops it.",
    why: "Comparisons hold only for numbers, so `\"20000\"` is not greater than 10000. Real servers then turn the \
          string into a number and act on it.",
    bad: r#""list_rows": {
  "deny_if": [{"conditions": [{"path": "args.count", "op": "gt", "value": 100}]}]
}"#,
    good: r#""list_rows": {
  "require": [{"conditions": [{"path": "args.count", "op": "lte", "value": 100}]}]
}"#,
}

// Calls that get past what a policy plainly meant.
[Holes]

PATH_ESCAPE {
    name: "path-escape",
    level: Severity::Warning,
    finds: "A path or URL is held to a folder, and `..` leads out of it.",
    why: "The gateway compares text, and the server resolves it. `/srv/app/../secrets` starts with `/srv/app/` and lies \
          elsewhere. No pattern can stop a symbolic link or a redirect that leads out.",
    bad: r#""read_file": {
  "require": [{"conditions": [{"path": "args.path", "op": "regex", "value": "^/srv/app/"}]}]
}"#,
    good: r#""read_file": {
  "require": [{"conditions": [{"path": "args.path", "op": "regex", "value": "^/srv/app/"}]}],
  "deny_if": [{"conditions": [{"path": "args.path", "op": "regex", "value": "(^|[/\\\\])\\.\\.([/\\\\]|$)"}]}]
}"#,
    fixes: Some("adds a `deny_if` entry for `..` segments."),
}

LOOSE_BOUNDARY {
    name: "loose-boundary",
    level: Severity::Warning,
    finds: "A rule names one folder, host, bucket or mail domain, and lets in another whose name looks like it.",
    why: "A name that is not closed at both ends matches longer ones, which anyone can register: \
          `docs.example.com.other.test`, `docs.example.com@other.test`, `notexample.com`. An unescaped dot matches any \
          character, and in `^dev|staging$` each anchor holds for one alternative only.",
    bad: r#""fetch_page": {
  "require": [{"conditions": [{"path": "args.url", "op": "regex", "value": "^https://docs\\.example\\.com"}]}]
}"#,
    good: r#""fetch_page": {
  "require": [{"conditions": [{"path": "args.url", "op": "regex", "value": "^https://docs\\.example\\.com(/|$)"}]}]
}"#,
    fixes: Some("escapes the dots and closes the name, or else adds a `require` entry that does."),
    yields_to: &[UNANCHORED_ALLOWLIST],
}

COMMAND_CHAINING {
    name: "command-chaining",
    level: Severity::Warning,
    finds: "A rule allows only some commands, and a second one or a redirection can ride along.",
    why: "A shell runs what follows `;`, `&`, `|` or a line break, and what stands in `$(…)` or backticks. List the \
          characters that an argument may have, not those that it may not. No pattern can stop a command's own options, \
          such as `find -exec`.",
    bad: r#""run_command": {
  "require": [{"conditions": [{"path": "args.command", "op": "regex", "value": "^git (status|log)"}]}],
  "limits": [{"counter": "commands", "window": "minute", "max": 10}]
}"#,
    good: r#""run_command": {
  "require": [{"conditions": [{"path": "args.command", "op": "regex", "value": "^git (status|log)( \\w[\\w./-]*)*$"}]}],
  "limits": [{"counter": "commands", "window": "minute", "max": 10}]
}"#,
    yields_to: &[UNANCHORED_ALLOWLIST],
}

SQL_WRITE {
    name: "sql-write",
    level: Severity::Warning,
    finds: "The rules on a SQL argument deny plain writes, and let a write through in another form.",
    why: "A write can follow a `;`, hide in `WITH` or `EXPLAIN ANALYZE`, be a `SELECT … INTO`, or use a verb that the list \
          forgot. Where the catalog names the database, only what it runs counts. No pattern can stop a function that \
          writes, so give the server a read-only account too.",
    bad: r#""query": {
  "require": [{"conditions": [{"path": "args.sql", "op": "regex", "value": "(?i)^select\\s"}]}],
  "limits": [{"counter": "queries", "window": "minute", "max": 10}]
}"#,
    good: r#""query": {
  "require": [{"conditions": [{"path": "args.sql", "op": "regex", "value": "(?i)^select\\s[^;]*$"}]}],
  "deny_if": [{"conditions": [{"path": "args.sql", "op": "regex", "value": "(?i)into\\b"}]}],
  "limits": [{"counter": "queries", "window": "minute", "max": 10}]
}"#,
    yields_to: &[DENY_RESPELLED],
}

DENY_OMITTED {
    name: "deny-omitted",
    level: Severity::Warning,
    finds: "A `deny_if` entry is passed by leaving its argument out, and the server then chooses the value.",
    why: "A missing argument fails every test, even `neq` and `not_in`, so the entry does not deny. That is a hole if \
          the catalog's default is a denied value, or if the entry lists what is allowed and no default is on that \
          list. An argument that the catalog requires is not reported.",
    bad: r#""get_logs": {
  "deny_if": [{"conditions": [{"path": "args.env", "op": "not_in", "value": ["dev", "staging"]}]}]
}"#,
    good: r#""get_logs": {
  "require": [{"conditions": [{"path": "args.env", "op": "in", "value": ["dev", "staging"]}]}]
}"#,
    catalog: Some(r#"[{"name": "get_logs", "inputSchema": {"properties": {"env": {"default": "prod"}}}}]"#),
    fixes: Some("adds a `deny_if` entry for the missing argument, if the catalog describes it."),
}

DEAD_RULE {
    name: "dead-rule",
    level: Severity::Warning,
    finds: "A condition is written so that no ordinary call triggers it, and what it was meant to deny gets through.",
    why: "In JSON `\\b` is a backspace, and a word boundary is `\\\\b`. `*.pem` is plain text under `in`, and `/*` in a \
          pattern is a run of slashes. In a pattern, `C:\\data` holds `\\d`. On a list, `contains` compares whole items. \
          A value outside the catalog's `enum` is never sent.",
    bad: r#""read_file": {
  "deny_if": [{"conditions": [{"path": "args.name", "op": "in", "value": ["*.pem", "*.key"]}]}]
}"#,
    good: r#""read_file": {
  "deny_if": [{"conditions": [{"path": "args.name", "op": "regex", "value": "(?i)\\.(pem|key)$"}]}]
}"#,
    fixes: Some("corrects the value, or adds a `deny_if` entry that says what was meant."),
    yields_to: &[UNSATISFIABLE],
}

BUDGET_OVERRUN {
    name: "budget-overrun",
    level: Severity::Warning,
    finds: "Amounts with fractions can exceed an `increment_from` budget by more than a tenth.",
    why: "The gateway cuts the fraction off each amount, so 1.99 counts as 1, and a budget of 1,000 lets 1,990 through. \
          Each call gains less than 1, so a limit on the number of calls bounds the excess. An amount that the catalog \
          or its name shows to be whole, such as `amount_cents`, is not reported.",
    bad: r#""create_refund": {
  "require": [{"conditions": [{"path": "args.amount", "op": "gte", "value": 1}]}],
  "limits": [{"counter": "refunded_usd", "window": "day", "max": 1000, "increment_from": "args.amount"}]
}"#,
    good: r#""create_refund": {
  "require": [{"conditions": [{"path": "args.amount", "op": "gte", "value": 1}]}],
  "limits": [
    {"counter": "refunded_usd", "window": "day", "max": 1000, "increment_from": "args.amount"},
    {"counter": "refunds", "window": "day", "max": 100}
  ]
}"#,
    yields_to: &[INCREMENT_UNGUARDED],
}

DENY_RESPELLED {
    name: "deny-respelled",
    level: Severity::Warning,
    finds: "A value is denied, and the same thing gets through in another spelling.",
    why: "The gateway compares text. To a server `drop` is `DROP`, `EXAMPLE.com.` is `example.com`, `refs/heads/main` is \
          `main`, and `./.env` and `x/../.env` are `.env`. Windows also ignores case, and takes either slash. No pattern \
          can stop another name for the same thing, such as a symbolic link, so prefer to list what is allowed.",
    bad: r#""read_file": {
  "deny_if": [{"conditions": [{"path": "args.path", "op": "eq", "value": ".env"}]}]
}"#,
    good: r#""read_file": {
  "deny_if": [{"conditions": [{"path": "args.path", "op": "regex", "value": "(^|/)\\.env(/|$)"}]}]
}"#,
    fixes: Some("makes the condition cover the other spellings, or adds a `deny_if` entry that does."),
    yields_to: &[UNKNOWN_ARGUMENT, DEAD_RULE],
}

UNGUARDED_SIBLING {
    name: "unguarded-sibling",
    level: Severity::Warning,
    finds: "An argument is restricted, and another that does the same or more is left open.",
    why: "An agent that `write_file` refuses can call `edit_file`, and one that may not mail a stranger can put them in \
          `cc`. Open reads beside confined writes are a normal choice, and are not reported. Without a catalog, only \
          tools whose names end alike are compared.",
    bad: r#""read_file": {
  "require": [{"conditions": [{"path": "args.path", "op": "regex", "value": "^/srv/docs/\\w+\\.md$"}]}]
},
"read_text_file": {}"#,
    good: r#""read_file": {
  "require": [{"conditions": [{"path": "args.path", "op": "regex", "value": "^/srv/docs/\\w+\\.md$"}]}]
},
"read_text_file": {
  "require": [{"conditions": [{"path": "args.path", "op": "regex", "value": "^/srv/docs/\\w+\\.md$"}]}]
}"#,
    catalog: Some(r#"[
  {"name": "read_file", "inputSchema": {"properties": {"path": {"type": "string"}}, "required": ["path"]}},
  {"name": "read_text_file", "inputSchema": {"properties": {"path": {"type": "string"}}, "required": ["path"]}}
]"#),
    fixes: Some("copies the sibling's rules, if a catalog shows that they fit the open argument."),
    yields_to: &[UNKNOWN_ARGUMENT, UNKNOWN_TOOL, EMPTY_REQUIRE],
}

DEFEATED_RULE {
    name: "defeated-rule",
    level: Severity::Warning,
    finds: "An argument is restricted, and an open argument of the same tool undoes that.",
    why: "The open one may do the same job (`bcc`), switch the scope off (`allNamespaces`), replace the request or its target \
          (`manifest`, `connectionString`), or complete it (`owner` beside `repo`, `args` beside `command`, the payee or the \
          currency beside a capped amount). Any condition on it shows that it was thought about.",
    bad: r#""get_pods": {
  "require": [{"conditions": [{"path": "args.namespace", "op": "eq", "value": "dev"}]}]
}"#,
    good: r#""get_pods": {
  "require": [{"conditions": [{"path": "args.namespace", "op": "eq", "value": "dev"}]}],
  "deny_if": [{"conditions": [{"path": "args.allNamespaces", "op": "exists", "value": true}]}]
}"#,
    catalog: Some(r#"[{"name": "get_pods", "inputSchema": {"properties": {"namespace": {"type": "string"}, "allNamespaces": {"type": "boolean"}}}}]"#),
    needs_catalog: true,
    yields_to: &[UNKNOWN_ARGUMENT, UNGUARDED_SIBLING],
}

OPEN_REACH {
    name: "open-reach",
    level: Severity::Warning,
    finds: "A tool writes, uploads or mounts the host's files through an argument that has no rule.",
    why: "A screenshot that is saved as `~/.profile` runs at the next login, and an attachment can be a private key. A MongoDB \
          pipeline, which can write a collection, counts too. This is only a note on a tool that has no argument rule at all.",
    bad: r#""get_report": {
  "require": [{"conditions": [{"path": "args.team", "op": "eq", "value": "sales"}]}]
}"#,
    good: r#""get_report": {
  "require": [{"conditions": [{"path": "args.team", "op": "eq", "value": "sales"}]}],
  "deny_if": [{"conditions": [{"path": "args.output_file", "op": "exists", "value": true}]}]
}"#,
    catalog: Some(r#"[{"name": "get_report", "inputSchema": {"properties": {"team": {"type": "string"}, "output_file": {"type": "string"}}}}]"#),
    needs_catalog: true,
    yields_to: &[UNKNOWN_ARGUMENT, UNGUARDED_SIBLING],
}

DENYLIST_BYPASS {
    name: "denylist-bypass",
    level: Severity::Warning,
    finds: "A shell command, SQL or a host is held only by a list of what is denied, and a call gets round it.",
    why: "`rm -r -f` is `rm -rf`, a statement can be put together as it runs, and `127.1` is `localhost`. There is always another \
          way, so `--fix` does not lengthen the list. On the built-in shell, where such lists are the custom, this is a note.",
    bad: r#""fetch_page": {
  "deny_if": [{"conditions": [{"path": "args.url", "op": "regex", "value": "(?i)localhost|127\\.0\\.0\\.1"}]}]
}"#,
    good: r#""fetch_page": {
  "require": [{"conditions": [{"path": "args.url", "op": "regex", "value": "^https://docs\\.example\\.com(/|$)"}]}]
}"#,
    yields_to: &[UNKNOWN_ARGUMENT, DEAD_RULE, DENY_RESPELLED, SQL_WRITE, COMMAND_CHAINING],
}

OPEN_ENDED_ALLOWLIST {
    name: "open-ended-allowlist",
    level: Severity::Warning,
    finds: "A rule requires a value to hold what is allowed, and more can stand beside it.",
    why: "`OR` adds a project to a search, a comma adds an address, and a list that `contains` one item may have others. \
          `git diff --output=…` writes a file. A filter that only has to exist may be empty, and so pick everything.",
    bad: r#""search_issues": {
  "require": [{"conditions": [{"path": "args.jql", "op": "regex", "value": "^project = DOCS\\b"}]}]
}"#,
    good: r#""search_issues": {
  "require": [{"conditions": [{"path": "args.jql", "op": "regex", "value": "^project = DOCS AND text ~ \"[\\w ]+\"$"}]}]
}"#,
    yields_to: &[UNKNOWN_ARGUMENT, UNANCHORED_ALLOWLIST, COMMAND_CHAINING, LOOSE_BOUNDARY],
}

// What is wrong with an agent client's permission file.
[Exports]

EXPORT_WIDER {
    name: "export-wider",
    level: Severity::Error,
    finds: "A client's file grants a tool more than the policy does.",
    why: r#"The policy hides `drop_table`, but `"allow": ["mcp__db__*"]` in `.claude/settings.json` runs it unasked.
A tool that the policy denies must be denied, and one under a condition or limit must at least ask.

Write the policy's rules into the file with `policy export -o`, or widen the policy.

`policy export --check` reports this, and so does `policy lint` for the files under `exports`."#,
}

EXPORT_DEAD_RULE {
    name: "export-dead-rule",
    level: Severity::Warning,
    finds: "A rule for this server in a client's file matches no tool.",
    why: "Claude Code spells `run.case` as `run_case`, so a deny of `mcp__db__run.case` does nothing.
Nor does a glob in one of Codex's lists, or a name that the server does not have.

Correct or remove the rule, or write the rules afresh with `policy export -o`.

`policy export --check` reports this, and so does `policy lint` for the files under `exports`.",
}

HOOK_FAILS_OPEN {
    name: "hook-fails-open",
    level: Severity::Error,
    finds: "A call can get past the installed hook.",
    why: r#"A client runs the call if its hook is killed or too slow, unless the hook has `"onFailure": "block"`. It also does so if the
hook's `matcher` leaves the tool out, if the command hides the exit code, or if hooks are turned off.

`policy hook --install CLIENT` writes the hook afresh."#,
}

SERVER_WITHOUT_POLICY {
    name: "server-without-policy",
    level: Severity::Warning,
    is_optional: true,
    finds: "A server in `.mcp.json` has no policy, where others have one.",
    why: "The hook finds a server's policy by its `name` in `.policy.toml`. A server that is new, renamed or misspelt there is not held to one.

Write its policy with `policy init`, and give it a `[[server]]` with its `name`. To leave it open knowingly, ignore this rule with
the server's name as the `tool`.",
}

// What `policy lint --snapshot` adds.
[Snapshots]

SNAPSHOT {
    name: "snapshot",
    level: Severity::Error,
    finds: "A finding in the snapshot no longer occurs.",
    why: "While its line stays in the snapshot, the finding could come back unnoticed. Remove the line with \
          `policy lint --snapshot FILE --update`.",
}

// What `policy test` finds.
[Tests]

EXPECTATION {
    name: "expectation",
    level: Severity::Error,
    finds: "A call in a trace does not get the decision that it expects.",
    why: "The policy no longer does what the trace says. Fix the policy. If the new decision is meant, write it in with \
          `policy test --update`, which leaves locked lines as they are.",
}

BROKEN_GUARANTEE {
    name: "broken-guarantee",
    level: Severity::Error,
    finds: "The policy does not keep a guarantee.",
    why: "The finding shows how it is broken. Change the policy until the guarantee is proved, or correct the guarantee \
          if it promises more than was meant.",
}

UNKNOWN_GUARANTEE {
    name: "unknown-guarantee",
    level: Severity::Error,
    finds: "A guarantee could be neither proved nor broken.",
    why: "What it forbids may still be allowed, so the run fails. The finding says what stopped the proof.",
}

UNCOVERED {
    name: "uncovered",
    level: Severity::Note,
    finds: "No checked call exercises this part of the policy.",
    why: "It could be wrong, and every trace would still pass. `policy test --coverage` reports this. Add such a call \
          with an expectation, or let `policy test --generate` write one.",
}

MISFIT_CALL {
    name: "misfit-call",
    level: Severity::Note,
    finds: "Only a call that does not fit the tool's schema was found to reach this part of the policy.",
    why: "The rule may never decide a call that the server takes. Check its path and its value against the schema.",
}

MIN_COVERAGE {
    name: "min-coverage",
    level: Severity::Error,
    finds: "The traces cover less of the policy than `--min-coverage` asks for.",
    why: "Add the calls that the `uncovered` notes ask for, or let `policy test --generate` write them.",
}

SURVIVING_MUTANT {
    name: "surviving-mutant",
    level: Severity::Error,
    finds: "This part of the policy can change without a trace failing.",
    why: "`policy test --mutate` made a small change that alters a decision, and nothing noticed. It is a warning if the \
          change only denies more. Add the lines that the finding shows to a trace, or run `policy test --generate`.",
}

UNDECIDED_MUTANT {
    name: "undecided-mutant",
    level: Severity::Note,
    finds: "No trace notices this change, which may or may not alter a decision.",
    why: "The analysis could not tell, so it is an error only under `--strict`. Add a call that the change would decide \
          differently, or simplify the rule.",
}

}
