#!/usr/bin/env python3
"""Times the release binary beside its peers, checks every answer, and prints a Markdown table.

usage: benches/run.py [--no-peers] [FOLDER]

It needs hyperfine on PATH, and for the peers opa, conftest and jq. The workload takes 5 GB, in FOLDER if that is given
(where it is kept for the next run) and else in a temporary folder.
"""
import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import growth
import streams
import workloads

HERE = Path(__file__).resolve().parent
POLICY = HERE.parent / "target" / "release" / "policy"
Check = Callable[[str], bool]


@dataclass
class Measure:
    seconds: float
    mebibytes: float

    def time(self) -> str:
        return f"{self.seconds:.2f} s" if self.seconds >= 0.2 else f"{self.seconds * 1000:.1f} ms"


def prepare(work: Path) -> None:
    if (work / "ready").exists():
        return
    for name, calls in (("1m", 1_000_000), ("10m", 10_000_000)):
        subprocess.run([sys.executable, HERE / "generate.py", work / name, str(calls)], check=True)
    # OPA reads only the first line of JSON Lines.
    (work / "1m" / "calls.json").write_text("[" + ",".join((work / "1m" / "stateless.jsonl").read_text().splitlines()) + "]")
    workloads.write_guarded_policy(work / "guarded", 50)
    workloads.write_guarantees(work / "guarantees", 100)
    workloads.write_unfixed(work / "unfixed", 100)
    growth.write_all(work)
    workloads.write_large_policy(work / "1k", 1_000)
    workloads.write_large_policy(work / "10k", 10_000)
    workloads.write_suite(work / "suite", 50, 100_000)
    subprocess.run([POLICY, "test", "--update"], cwd=work / "suite", check=True, stdout=subprocess.DEVNULL)
    for tools in (50, 500):
        for job in ("mutate", "generate"):
            workloads.write_suite(work / f"{job}-{tools}", tools, 200 * tools)
            subprocess.run([POLICY, "test", "--update"], cwd=work / f"{job}-{tools}", check=True, stdout=subprocess.DEVNULL)
    for items in (300, 3_000):
        workloads.write_long_list(work / f"list-{items}", items)
        workloads.write_denied_list(work / f"denied-{items}", items)
        subprocess.run([POLICY, "test", "--update"], cwd=work / f"denied-{items}", check=True, stdout=subprocess.DEVNULL)
    workloads.write_extremes(work / "extremes")
    streams.write_all(work / "streams")
    (work / "ready").touch()


def measure(work: Path, command: str, runs: int, is_right: Check, event: Path | None = None) -> Measure:
    """The median of `runs` whole processes, and the highest resident memory."""
    options = ["--shell=none", "--ignore-failure", f"--runs={runs}", f"--warmup={min(runs - 1, 2)}", "--output=./answer", "--export-json=times.json"]
    if event:
        options.append(f"--input={event}")
    subprocess.run(["hyperfine", *options, command], cwd=work, check=True, capture_output=True)
    if not is_right((work / "answer").read_text()):
        sys.exit(f"wrong answer from: {command}")
    result = json.loads((work / "times.json").read_text())["results"][0]
    return Measure(result["median"], max(result["memory_usage_byte"]) / 2**20)


def says(text: str) -> Check:
    return lambda answer: text in answer


def run_all(work: Path, with_peers: bool) -> None:
    def show(title: str, result: Measure, base: Measure | None = None) -> Measure:
        ratio = f"{result.seconds / base.seconds:.1f} ×" if base else ""
        print(f"| {title} | {result.time()} | {result.mebibytes:,.0f} MiB | {ratio} |", flush=True)
        return result

    def row(title: str, command: str, runs: int, is_right: Check, base: Measure | None = None) -> Measure:
        return show(title, measure(work, command, runs, is_right), base)

    def peer(title: str, command: str, runs: int, is_right: Check, base: Measure) -> None:
        if with_peers:
            row(f"– {title}", command, runs, is_right, base)

    policy, lint_rules, replay_rules = (shlex.quote(str(path)) for path in (POLICY, HERE / "lint.rego", HERE / "replay.rego"))
    print("| Work | Time | Peak memory | Time, against the first of its group |\n|---|--:|--:|--:|")
    base = row("**Replay 1,000,000 calls, limits on**", f"{policy} test 1m/stateful.jsonl", 10, says("1,000,000 calls passed, 0 failed"))
    peer("OPA, without limits", f"opa eval -f raw -d {replay_rules} -i 1m/calls.json data.replay.summary", 1,
         lambda answer: json.loads(answer) == {"calls": 1_000_000, "failed": 0}, base)
    peer("`jq -c .tool`", "jq -c .tool 1m/stateless.jsonl", 3, lambda answer: answer.count("\n") == 1_000_000, base)
    row("– 10,000,000 calls", f"{policy} test 10m/stateful.jsonl", 3, says("10,000,000 calls passed, 0 failed"), base)

    one = "1m/policies/p0001.policy.json"
    base = row("**Lint one policy**", f"{policy} lint {one}", 200, says("Checked 1 policy"))
    peer("Conftest", f"conftest test --no-color -p {lint_rules} {one}", 30, says(" 0 failures"), base)
    base = row("**Lint 50 guarded tools with a catalog**", f"{policy} lint guarded/policy.json", 50, says("no findings"))
    peer("Conftest, on the one policy above", f"conftest test --no-color -p {lint_rules} {one}", 30, says(" 0 failures"), base)
    base = row("**Lint 1,000 policies**", f"{policy} lint 1m/policies", 20, lambda answer: answer.count("error[execute-without-limits]") == 100)
    peer("Conftest", f"conftest test --no-color -p {lint_rules} 1m/policies", 5, says(" 100 failures"), base)
    base = row("**Lint 1,000 tools with a catalog**", f"{policy} lint 1k/policy.json", 20, says("no findings"))
    row("– 10,000 tools", f"{policy} lint 10k/policy.json", 10, says("no findings"), base)

    def hook(command: str, logged: int) -> Measure:
        folder = work / "hook"
        streams.write_hook_project(folder, POLICY, logged)
        return measure(folder, command, 200, lambda answer: answer == "", folder / "event.json")

    base = show("**The hook, with the starter**", hook(f"{policy} hook --client codex", 0))
    show("– after 1,000,000 calls today", hook(f"{policy} hook --client codex", 1_000_000), base)
    if with_peers:
        show("– bash with `jq` and `grep`", hook(shlex.quote(str(HERE / "hook.sh")), 0), base)

    row("**Write the rules for 20 guarantees over 100 tools**", f"{policy} test unfixed --fix --diff", 5, says("on_deny"))
    row("**Prove 20 guarantees over 100 tools**", f"{policy} test guarantees", 10, says("20 guarantees"))
    row("**Diff one line in 10,000 tools**", f"{policy} diff 10k/policy.json 10k/wider.json --catalog 10k/tools.json", 10,
        lambda answer: answer.startswith("wider") and answer.count("wider (") == 1)
    row("**Mutate 50 tools under 100,000 calls**", f"{policy} test --mutate suite/traces", 3, says("100,000 calls passed, 0 failed. Tried"))
    base = row("**Mutate 50 tools under 10,000 calls**", f"{policy} test --mutate mutate-50/traces", 5, says("Tried 957 mutants: 352 caught"))
    row("– 500 tools under 100,000 calls", f"{policy} test --mutate mutate-500/traces", 3, says("Tried 9,507 mutants"), base)
    base = row("**Generate traces for 50 tools under 10,000 calls**", f"{policy} test --generate generate-50/traces", 5, says("51 generated traces"))
    row("– 500 tools under 100,000 calls", f"{policy} test --generate generate-500/traces", 3, says("501 generated traces"), base)
    base = row("**Mutate a list of 300 items**", f"{policy} test --mutate list-300/traces", 10, says("Tried 304 mutants: 153 caught"))
    row("– 3,000 items", f"{policy} test --mutate list-3000/traces", 5, says("Tried 3,004 mutants: 1,503 caught"), base)
    base = row("**Mutate a list of 300 denied items, with a limit**", f"{policy} test --mutate denied-300/traces", 10, says("Tried 310 mutants"))
    row("– 3,000 items", f"{policy} test --mutate denied-3000/traces", 5, says("Tried 3,010 mutants"), base)
    row("**Replay one 20 MB argument**", f"{policy} test extremes/argument.jsonl", 5, says("1 call passed"))
    row("**Replay a one-line array of 1,000,000 grants**", f"{policy} test extremes/grants.json", 5, says("1,000,000 calls passed"))

    def record(log: str, requests: str) -> str:
        """The recorder appends to a copy of `log`. Its server sends each request back, and answers none."""
        recorder = f"{policy} record --enforce streams/policy.json -o streams/live.jsonl -- cat"
        return shlex.join(["sh", "-c", f"cat {log} > streams/live.jsonl && {recorder} < {requests}"])

    def forwards(calls: int) -> Check:
        return lambda answer: answer.count("tools/call") == calls

    base = row("**Enforce with 1,000 calls in flight**", record("/dev/null", "streams/few.requests"), 5, forwards(1_000))
    row("– 20,000 calls in flight", record("/dev/null", "streams/many.requests"), 3, forwards(20_000), base)
    row("– 1,000 calls, after starting on 100,000 grants", record("streams/grants.jsonl", "streams/few.requests"), 5, forwards(1_000), base)
    base = row("**Replay an enforced log of 1,000,000 lines**", f"{policy} test streams/long.jsonl", 5, says("1,000,000 calls passed"))
    for title, log in (("if they are all today's", "long"), ("if they are of earlier days", "past")):
        row(f"– start the recorder on it, {title}", f"{policy} record --enforce streams/policy.json -o streams/{log}.jsonl -- echo started", 5, says("started"), base)
    base = row("**Import a 51 MiB log**", f"{policy} import streams/small.log", 5, lambda answer: answer.count("\n") > 100_000)
    row("– 511 MiB", f"{policy} import streams/large.log", 3, lambda answer: answer.count("\n") > 1_000_000, base)


def run_growth(work: Path) -> None:
    print("\n| Work | Items | Time | Ten times as many | Ratio |\n|---|--:|--:|--:|--:|")
    for case in growth.ALL:
        command = f"{shlex.quote(str(POLICY))} {case.command}"
        small, large = (measure(work / case.folder(count), command, 5, says(case.says)) for count in (case.small, 10 * case.small))
        print(f"| {case.title} | {case.small:,} | {small.time()} | {large.time()} | {large.seconds / small.seconds:.1f} × |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--quiet", "--release", "--locked", "--target-dir", "target"], cwd=HERE.parent, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.folder or Path(scratch)).resolve()
        prepare(work)
        run_all(work, not arguments.no_peers)
        run_growth(work)


if __name__ == "__main__":
    main()
