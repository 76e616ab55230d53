"""Large policies, a policy whose guards hold, a large suite to mutate, and files at the size limits."""
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generate import entry, limit, write_policy

VERBS = ["get", "list", "create", "update", "run"]
TEAMS = ["billing", "search", "mobile", "support", "growth", "platform", "design", "legal", "research"]


def tools(count: int) -> dict[str, Any]:
    """Each has a list, a pattern of its own and a limit."""
    names = [f"{VERBS[number % 5]}_item_{number}" for number in range(count)]
    return {name: {"require": entry("env", "in", ["dev", "staging"]), "deny_if": entry("path", "regex", f"(^|/)private_{name}(/|$)"), "limits": limit(name, 10)}
            for name in names}


def write_large_policy(folder: Path, count: int) -> None:
    """policy.json with its catalog, and wider.json, which differs in one line."""
    folder.mkdir(exist_ok=True)
    rules = tools(count)
    write_policy(folder / "policy.json", rules)
    schema = {"type": "object", "properties": {"env": {"type": "string"}, "path": {"type": "string"}}}
    catalog = [{"name": name, "description": f"{name.split('_')[0].title()} an item.", "inputSchema": schema} for name in rules]
    (folder / "tools.json").write_text(json.dumps(catalog, indent=2))
    rules["run_item_4"]["limits"][0]["max"] = 11
    write_policy(folder / "wider.json", rules)


@dataclass
class Guarded:
    """A tool with one guarded argument."""

    name: str
    description: str
    argument: str
    schema: dict[str, str]
    rules: dict[str, Any]


def guarded_tools(team: str, variant: int) -> list[Guarded]:
    """One tool of each kind in docs/recipes.md. Every pattern names the team, so that no answer serves twice."""
    def text(description: str) -> dict[str, str]:
        return {"type": "string", "description": description}

    def matching(argument: str, *patterns: str) -> dict[str, Any]:
        return {"require": entry(argument, "regex", patterns[variant % len(patterns)])}

    folder = matching("path", rf"^/srv/{team}/", rf"^/srv/{team}(/[\w-][\w.-]*)+$", rf"^/home/{team}/(docs|src)/.+\.(md|txt)$")
    if variant % 3 != 1:
        folder["deny_if"] = entry("path", "regex", r"(^|[/\\])\.\.([/\\]|$)")
    host = matching("url", rf"^https://{team}\.example\.com(/|$)", rf"^https://([a-z0-9-]+\.)*{team}\.example\.org(:443)?/")
    branch = matching("branch", rf"^{team}/[a-z0-9][a-z0-9-]*$", rf"^(feature|fix)/{team}-\d{{1,5}}$")
    command = matching("command", rf"^(git (status|diff|log)|make {team}( \w+)?)$", rf"^npm (test|run {team})( \w[\w./-]*)*$")
    sql = matching("sql", rf"(?i)^\s*select\s[^;]*\sfrom {team}\b[^;]*$", rf"(?i)^select\s[\w\s,*]+\sfrom {team}\.\w+( limit \d+)?;?$")
    sql["deny_if"] = entry("sql", "regex", r"(?i)into\b")
    budget = {
        "require": entry("amount", "gte", 1) + entry("amount", "lte", 200 + variant),
        "limits": [{"counter": f"{team}_refunded", "window": "day", "max": 1000, "increment_from": "args.amount"},
                   {"counter": f"{team}_refunds", "window": "day", "max": 50}],
    }
    return [
        Guarded(f"write_{team}_file", "Write a file.", "path", text("The file's absolute path"), folder),
        Guarded(f"fetch_{team}_page", "Fetch a web page.", "url", text("The page's URL"), host),
        Guarded(f"push_{team}_branch", "Push commits to a git branch.", "branch", text("The branch to push to"), branch),
        Guarded(f"run_{team}_command", "Run a shell command.", "command", text("The command line"), command),
        Guarded(f"query_{team}_database", "Run SQL on a PostgreSQL database.", "sql", text("The SQL statement"), sql),
        Guarded(f"refund_{team}_payment", "Refund a payment.", "amount", {"type": "number", "description": "In dollars"}, budget),
    ]


def write_guarded_policy(folder: Path, count: int) -> None:
    """policy.json with its catalog. It has no hole, so lint must finish every search."""
    folder.mkdir(exist_ok=True)
    guarded = [tool for variant, team in enumerate(TEAMS) for tool in guarded_tools(team, variant)][:count]
    write_policy(folder / "policy.json", {tool.name: {"limits": limit(tool.name, 10), **tool.rules} for tool in guarded})
    catalog = []
    for tool in guarded:
        schema = {"type": "object", "properties": {tool.argument: tool.schema}, "required": [tool.argument]}
        catalog.append({"name": tool.name, "description": tool.description, "inputSchema": schema})
    (folder / "tools.json").write_text(json.dumps(catalog, indent=2))


def write_suite(folder: Path, count: int, calls: int) -> None:
    """Calls that never reach a limit, so that many mutants must see all of them. The expectations are left to --update."""
    (folder / "traces").mkdir(parents=True, exist_ok=True)
    rules, rng = tools(count), random.Random(1)
    policy = {"version": "1", "default": "deny", "all_tools": {"limits": limit("all", 200)}, "tools": rules}
    (folder / "policy.json").write_text(json.dumps(policy, indent=2))
    names = list(rules)
    with open(folder / "traces" / "calls.jsonl", "w") as trace:
        for _ in range(calls):
            args = {"env": rng.choice(["dev", "dev", "prod"]), "path": f"/srv/{rng.randrange(1000)}"}
            print(json.dumps({"at": "+1s", "tool": rng.choice(names), "args": args}), file=trace)


def write_long_list(folder: Path, count: int) -> None:
    """One `in` list. The trace tries every other item, so half of the mutants survive."""
    (folder / "traces").mkdir(parents=True, exist_ok=True)
    items = [f"project-{number}" for number in range(count)]
    write_policy(folder / "policy.json", {"get_project": {"require": entry("name", "in", items)}})
    with open(folder / "traces" / "calls.jsonl", "w") as trace:
        for name in items[::2]:
            print(json.dumps({"tool": "get_project", "args": {"name": name}, "expect": "allow"}), file=trace)
        print(json.dumps({"tool": "get_project", "args": {"name": "other"}, "expect": "deny"}), file=trace)


def write_denied_list(folder: Path, count: int) -> None:
    """As `write_long_list`, for a `not_in` list on a tool with a limit. The expectations are left to --update."""
    (folder / "traces").mkdir(parents=True, exist_ok=True)
    items = [f"project-{number}" for number in range(count)]
    write_policy(folder / "policy.json", {"get_project": {"require": entry("name", "not_in", items), "limits": limit("get_project", 10)}})
    calls = [json.dumps({"tool": "get_project", "args": {"name": name}}) for name in [*items[::2], "other"]]
    (folder / "traces" / "calls.jsonl").write_text("\n".join(calls))


def write_extremes(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    write_policy(folder / "policy.json", {"get": {"deny_if": entry("text", "regex", "(?i)drop.{0,40}table"), "limits": limit("get", 10)}})
    (folder / "argument.jsonl").write_text(json.dumps({"tool": "get", "args": {"text": "é\n" * 2_500_000}, "expect": "allow"}))
    with open(folder / "grants.json", "w") as trace:
        calls = (f'{{"tool":"get","at":"+10ms","grant":"g{number}","expect":"allow"}}' for number in range(1_000_000))
        trace.write("[" + ",".join(calls) + "]")


def write_guarantees(folder: Path, count: int) -> None:
    """A policy of `count` tools, and 20 guarantees that hold of every one of them."""
    folder.mkdir(exist_ok=True)
    tools = {}
    for number in range(count):
        name = f"publish_{number}"
        require = [
            {"path": "args.path", "op": "regex", "value": f"^/srv/app/team{number}/"},
            {"path": "args.url", "op": "regex", "value": rf"^https://team{number}\.example\.com/"},
            {"path": "args.branch", "op": "regex", "value": f"^team{number}/[a-z-]+$"},
            {"path": "args.amount", "op": "gte", "value": 1},
            {"path": "args.amount", "op": "lte", "value": 50},
        ]
        deny_if = [{"conditions": [{"path": "args.path", "op": "regex", "value": pattern}]} for pattern in (r"\.\.", r"(^|/)\.env")]
        tools[name] = {"require": [{"conditions": require}], "deny_if": deny_if, "limits": limit(name, 10)}
    write_policy(folder / "policy.json", tools)

    def about(claim: str, argument: str, op: str, value: object) -> str:
        return f'{claim} = [{{ path = "args.{argument}", op = "{op}", value = {json.dumps(value)} }}]'

    claims = [about("always", "path", "under", folder) for folder in ("/srv", "/srv/app")]
    claims += [about("never", "path", "under", folder) for folder in ("/etc", "/srv/other", "/home")]
    claims += [about("never", "path", "glob", glob) for glob in ("**/.env", "**/.env.*")]
    claims += [about("always", "url", "host", ["*.example.com"]), about("always", "url", "glob", "https://*")]
    claims += [about("never", "url", "host", [host]) for host in ("other.test", "localhost")]
    claims += [about("never", "branch", "in", ["main", "master"]), about("never", "branch", "glob", "release/*")]
    claims += [about("always", "amount", "lte", 50), about("never", "amount", "lt", 1), "callable = true"]
    for window, minutes in (("minute", 1), ("day", 1440)):
        calls = 10 * count * minutes
        claims.append(f'at_most = {{ max = {calls}, window = "{window}" }}')
        claims.append(f'at_most = {{ max = {50 * calls}, window = "{window}", of = "args.amount" }}')
    tables = [f'[[guarantee]]\nname = "Guarantee {number}"\n{claim}\n' for number, claim in enumerate(claims)]
    (folder / "guarantees.toml").write_text("\n".join(tables))


def write_unfixed(folder: Path, count: int) -> None:
    """The same guarantees, with a catalog and a policy that has none of their rules yet."""
    write_guarantees(folder, count)
    names = [f"publish_{number}" for number in range(count)]
    write_policy(folder / "policy.json", {name: {} for name in names})
    properties = {"path": {"type": "string"}, "url": {"type": "string"}, "branch": {"type": "string"}, "amount": {"type": "integer"}}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    (folder / "tools.json").write_text(json.dumps([{"name": name, "inputSchema": schema} for name in names]))
