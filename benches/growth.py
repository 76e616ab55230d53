"""Work that is measured at two sizes, to show that ten times the input takes about ten times as long."""
import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generate import entry, limit, write_policy


def write_lines(path: Path, lines: list[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def allowed(names: list[str]) -> list[dict[str, Any]]:
    return [{"tool": name, "args": {"env": "dev"}, "at": "+1m", "expect": "allow"} for name in names]


def servers(folder: Path, count: int) -> None:
    """A repository with a `[[server]]`, a guarantee and a trace for each policy, and then an edit of one line."""
    for number in range(count):
        write_lines(folder / f"s{number}/traces/a.jsonl", allowed(["get_item"]))
        write_policy(folder / f"s{number}/policy.json", {"get_item": {"require": entry("env", "in", ["dev", f"qa{number}"])}})
        (folder / f"s{number}/guarantees.toml").write_text('[[guarantee]]\nname = "It works"\ncallable = true\n')
    (folder / ".policy.toml").write_text("".join(f'[[server]]\npolicy = "s{number}/policy.json"\n' for number in range(count)))
    for words in ("init -q -b main", "add -A", "-c user.name=bench -c user.email=bench@example.test -c gc.auto=0 commit -qm base"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    write_policy(folder / "s0/policy.json", {"get_item": {"require": entry("env", "in", ["dev", "qa0", "prod"])}})


def open_tools(folder: Path, count: int) -> None:
    """With an old policy that has none of them, and a trace of as many other names."""
    write_policy(folder / "policy.json", {f"get_item_{number}": {"limits": limit(f"c{number}", 10)} if number % 2 else {} for number in range(count)})
    write_policy(folder / "old.json", {})
    write_lines(folder / "traces/a.jsonl", [{"tool": f"remove_thing_{number}", "expect": "deny"} for number in range(count)])


def total(folder: Path, count: int) -> None:
    names = [f"get_item_{number}" for number in range(count)]
    write_policy(folder / "policy.json", {name: {"limits": limit(name, 10)} for name in names})
    write_lines(folder / "traces/a.jsonl", allowed(names))
    (folder / "guarantees.toml").write_text(f'[[guarantee]]\nname = "A total"\nat_most = {{ max = {10 * count}, window = "minute" }}\n')


def shared_counter(folder: Path, count: int) -> None:
    names = [f"get_item_{number}" for number in range(count)]
    write_policy(folder / "policy.json", {name: {"require": entry("env", "eq", "dev"), "limits": limit("shared", 10)} for name in names})
    write_lines(folder / "traces/a.jsonl", allowed(names))


def hidden(folder: Path, count: int) -> None:
    names = [f"delete_item_{number}" for number in range(count)]
    (folder / "policy.json").write_text(json.dumps({"version": "1", "default": "allow", "hide": names}, indent=2))
    write_lines(folder / "traces/a.jsonl", [{"tool": name, "expect": "deny"} for name in names[::2]])


def entries(folder: Path, count: int) -> None:
    """With an old policy that has one entry more."""
    rules = [entry("name", "eq", f"project-{number}")[0] for number in range(count + 1)]
    write_policy(folder / "policy.json", {"get_project": {"deny_if": rules[1:]}})
    write_policy(folder / "old.json", {"get_project": {"deny_if": rules}})
    write_lines(folder / "traces/a.jsonl", [{"tool": "get_project", "args": {"name": f"project-{number}"}, "expect": "deny"} for number in range(1, count, 2)])


def rare_tools(folder: Path, count: int) -> None:
    write_lines(folder / "traces/a.jsonl", [{"tool": f"update_item_{number}", "args": {"path": f"/srv/{number}/a.txt"}, "at": "+1m"} for number in range(count)])


@dataclass
class Growth:
    title: str
    write: Callable[[Path, int], None]
    small: int
    command: str
    # A part of the right answer.
    says: str

    def folder(self, count: int) -> str:
        return f"growth/{self.write.__name__}-{count}"


ALL = [
    Growth("Lint policies, each with a `[[server]]`", servers, 200, "lint", "no findings"),
    Growth("The gate, for one edited line among them", servers, 200, "diff --base main --fail-on wider", "prod"),
    Growth("Export tools to Codex", open_tools, 300, "export --to codex --server s", "enabled_tools"),
    Growth("Diff new tools", open_tools, 300, "diff old.json policy.json", "wider"),
    Growth("Replay as many unknown names as there are tools", open_tools, 1000, "test", "0 failed"),
    Growth("Mutate tools under one `at_most`", total, 50, "test --mutate", "Tried"),
    Growth("Mutate tools that share a counter", shared_counter, 50, "test --mutate", "Tried"),
    Growth("Cover tools that share a counter", shared_counter, 200, "test --coverage", "0 failed"),
    Growth("Mutate hidden names", hidden, 1000, "test --mutate", "Tried"),
    Growth("Lint entries of one tool", entries, 100, "lint", "no findings"),
    Growth("Diff them", entries, 100, "diff old.json policy.json", "project-0"),
    Growth("Mutate them", entries, 50, "test --mutate", "Tried"),
    Growth("Learn rarely used tools", rare_tools, 100, "init --traces traces", "update_item_1"),
]


def write_all(work: Path) -> None:
    for case in ALL:
        for count in (case.small, 10 * case.small):
            folder = work / case.folder(count)
            if not folder.exists():
                folder.mkdir(parents=True)
                case.write(folder, count)
