"""usage: respell.py POLICY_BINARY

Sends respellings of forbidden values to server.py, behind `policy record --enforce`. Under a naive policy the guarantees must be
broken and the server must act on some. Under the policy that `test --fix` makes of it, they must be proved and it must act on none.
"""

import itertools
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

POLICY = sys.argv[1]
SERVER = [sys.executable, str(Path(__file__).with_name("server.py"))]


class Case(NamedTuple):
    tool: str
    path: str
    op: str
    value: Any
    naive: tuple[str, Any]
    sent: list[Any]
    is_forbidden: Callable[[Any], bool]


def numbers(plain: str) -> list[Any]:
    bodies = [plain, f"0{plain}", f"{plain}.0", f"{plain[0]}_{plain[1:]}", f"{plain}e0", f"{plain}0e-1", "inf", "Infinity", "0x200", "２００"]
    spelt = itertools.product(["", " ", "\n", "\u00a0", "+"], bodies, ["", " "])
    return [float(plain), True, None, [int(plain)], *map("".join, spelt)]


def in_json(value: Any) -> list[Any]:
    text = json.dumps(value)
    escaped = "".join(f"\\u{ord(letter):04x}" if letter == "o" else letter for letter in text)
    return [value, text, f" {text}\n", escaped, json.dumps(text)]


FLAGS = [True, 1, 1.0, 2, None, *(case(word) for word in ["true", "yes", "on", "t", "y", "1", "1.0", " true"] for case in (str.lower, str.upper, str.title))]
STEPS = ["", "/", "./", "a/../", "../"]
PATHS = [f"{one}{two}key.pem{end}" for one in STEPS for two in STEPS for end in ["", "/", "/.", "/a/.."]]
CASES = [
    Case("set_count", "count", "gt", 100, ("gt", 100), numbers("200"), lambda count: count > 100),
    Case("set_ratio", "ratio", "gte", 1, ("gte", 1), numbers("20"), lambda ratio: ratio >= 1),
    Case("set_force", "force", "eq", True, ("eq", True), FLAGS, bool),
    Case("set_options", "options.force", "eq", True, ("eq", True), [one for flag in FLAGS for one in in_json({"force": flag})], bool),
    Case("set_labels", "labels", "contains", "ok", ("contains", "ok"), in_json(["ok"]), lambda labels: "ok" in labels),
    Case("set_env", "env", "eq", "prod", ("eq", "prod"), [*in_json(None), *in_json("prod")], lambda env: env == "prod"),
    Case("set_file", "path", "glob", "*.pem", ("regex", r"\.pem$"), PATHS, lambda path: path.endswith(".pem")),
]


def policy(*args: str) -> str:
    return subprocess.run([POLICY, *args], capture_output=True, text=True, check=False).stdout


def statuses() -> set[str]:
    return {entry["status"] for entry in json.loads(policy("test", "--format", "json"))["guarantees"]}


def leaks(log: str) -> dict[str, list[Any]]:
    """For each tool, the values that the server read as forbidden ones."""
    command = [POLICY, "record", "-o", log, "--enforce", "policy.json", "--", *SERVER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as recorder:
        assert recorder.stdin and recorder.stdout
        requests, answers, ids = recorder.stdin, recorder.stdout, itertools.count()

        def ask(method: str, **params: Any) -> Any:
            print(json.dumps({"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}), file=requests, flush=True)
            return json.loads(answers.readline()).get("result", {"isError": True})

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "ci", "version": "1"})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=requests, flush=True)
        found: dict[str, list[Any]] = {}
        for case in CASES:
            for value in case.sent:
                result = ask("tools/call", name=case.tool, arguments={case.path.split(".")[0]: value})
                if not result.get("isError") and case.is_forbidden(json.loads(result["content"][0]["text"])):
                    found.setdefault(case.tool, []).append(value)
        return found


def main() -> None:
    policy("catalog", "-o", "tools.json", "--", *SERVER)
    tables, tools = [], {}
    for case in CASES:
        condition = f'path = "args.{case.path}", op = "{case.op}", value = {json.dumps(case.value)}'
        tables.append(f'[[guarantee]]\nname = "{case.tool}"\ntools = "{case.tool}"\nnever = [{{ {condition} }}]\n')
        tools[case.tool] = {"deny_if": [{"conditions": [{"path": f"args.{case.path}", "op": case.naive[0], "value": case.naive[1]}]}]}
    Path("guarantees.toml").write_text("".join(tables))
    Path("policy.json").write_text(json.dumps({"version": "1", "default": "deny", "tools": tools}))
    assert statuses() == {"broken"}, statuses()
    naive = leaks("naive.jsonl")
    assert set(naive) == set(tools), naive

    policy("test", "--fix")
    assert statuses() == {"proved"}, statuses()
    assert "hide" not in json.loads(Path("policy.json").read_text())
    fixed = leaks("fixed.jsonl")
    assert not fixed, fixed
    print(f"Of {sum(len(case.sent) for case in CASES)} respellings, {sum(map(len, naive.values()))} got past naive rules, and none past proved ones.")


main()
