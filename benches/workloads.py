"""The workloads that have no peer: large policies, a large suite to mutate, and files at the size limits."""
import json
import random
from pathlib import Path
from typing import Any

from generate import entry, limit, write_policy

VERBS = ["get", "list", "create", "update", "run"]


def tools(count: int) -> dict[str, Any]:
    """Each has a list, a pattern of its own and a limit."""
    names = [f"{VERBS[number % 5]}_item_{number}" for number in range(count)]
    return {name: {"require": entry("env", "in", ["dev", "staging"]), "deny_if": entry("path", "regex", f"^/etc/{name}/"), "limits": limit(name, 10)}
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


def write_extremes(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    write_policy(folder / "policy.json", {"get": {"deny_if": entry("text", "regex", "(?i)drop.{0,40}table"), "limits": limit("get", 10)}})
    (folder / "argument.jsonl").write_text(json.dumps({"tool": "get", "args": {"text": "é\n" * 2_500_000}, "expect": "allow"}))
    with open(folder / "grants.json", "w") as trace:
        calls = (f'{{"tool":"get","at":"+10ms","grant":"g{number}","expect":"allow"}}' for number in range(1_000_000))
        trace.write("[" + ",".join(calls) + "]")
