#!/usr/bin/env python3
"""Long sessions for the recorder, and a large log to import. usage: streams.py FOLDER [DIVISOR]

DIVISOR makes each of the large inputs that many times smaller.
"""
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

from generate import write_policy

LIMITS = [{"counter": "calls", "window": "day", "max": 10**9}, {"counter": "spent", "window": "day", "max": 10**12, "increment_from": "args.amount"}]


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def request(number: int, arguments: dict[str, object]) -> str:
    return compact({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": "pay", "arguments": arguments}})


def write_requests(path: Path, count: int) -> None:
    """With `cat` for a server, none is answered, so all stay in flight."""
    path.write_text("".join(request(number, {"amount": 1 + number % 90}) + "\n" for number in range(count)))


def write_enforced_log(path: Path, lines: int, grants: int, day: str = "2100-01-01") -> None:
    """By default it is dated in the future, so that its counters hold on whichever day it is used."""
    with open(path, "w") as log:
        for number in range(lines):
            amount = 1 + number % 90
            charges = [{"counter": "calls", "window": "day", "scope": "grant", "amount": 1, "cost": 1},
                       {"counter": "spent", "window": "day", "scope": "grant", "amount": amount, "cost": "args.amount"}]
            line = {"at": f"{day}T00:00:00Z", "grant": f"g{number % grants}", "tool": "pay", "args": {"amount": amount},
                    "expect": "allow", "meta": {"charges": charges}, "outcome": "ok"}
            print(compact(line), file=log)


def write_wire_log(path: Path, size: int) -> None:
    """Requests and their answers, as Claude Desktop logs them, in just under `size` bytes."""
    rng, number = random.Random(1), 0
    with open(path, "w") as log:
        while size > 1000:
            number += 1
            head = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(1767607200 + number)) + " [shop] [info] Message from"
            call = request(number, {"amount": rng.randrange(6000), "path": f"/srv/orders/{rng.randrange(10000):04}.yaml"})
            answer = compact({"jsonrpc": "2.0", "id": number, "result": {"content": [{"type": "text", "text": "The order is paid. " * 5}]}})
            size -= log.write(f"{head} client: {call}\n{head} server: {answer}\n")


def write_hook_project(folder: Path, policy: Path, logged: int) -> None:
    """The starter, one event, and a log of today that holds `logged` more calls like that event's first."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    subprocess.run([policy, "init", "--builtin"], cwd=folder, check=True, capture_output=True)
    event = {"hook_event_name": "PreToolUse", "cwd": str(folder), "tool_name": "Bash", "tool_input": {"command": "cargo test 2>&1 | tail -n 20"}}
    (folder / "event.json").write_text(compact(event))
    subprocess.run([policy, "hook", "--client", "codex"], cwd=folder, input=compact(event), text=True, check=True)
    log = next(folder.glob(".policy/logs/builtin/*.jsonl"))
    line = log.read_text().splitlines(keepends=True)[-1]
    with open(log, "a") as file:
        file.write(line * logged)


def write_all(folder: Path, divisor: int = 1) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_policy(folder / "policy.json", {"pay": {"limits": LIMITS}})
    write_requests(folder / "few.requests", 1_000)
    write_requests(folder / "many.requests", 20_000 // divisor)
    write_enforced_log(folder / "grants.jsonl", 100_000 // divisor, 100_000)
    write_enforced_log(folder / "long.jsonl", 1_000_000 // divisor, 20)
    write_enforced_log(folder / "past.jsonl", 1_000_000 // divisor, 20, day="2026-01-01")
    write_wire_log(folder / "small.log", 51 * 2**20 // divisor)
    write_wire_log(folder / "large.log", 511 * 2**20 // divisor)


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1)
