#!/usr/bin/env python3
"""Runs a reader on each file of the conformance suite, and tabulates what it does.

Exits 0 if every file went as expected, 1 if not, and 2 if the reader cannot be run.
corpus/README.md describes the suite.
"""

import argparse
import contextlib
import csv
import os
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

CORPUS = Path(__file__).resolve().parents[1] / "corpus"
OUTCOMES = ["accepts", "refuses", "crashes", "hangs"]
GROUPS = ["healthy", "unusual", "invalid", "compressed"]
# A shell reports a signal as 128 plus its number.
SIGNAL_STATUSES = range(129, 128 + signal.NSIG)
SANITIZERS = ["ASAN_OPTIONS", "UBSAN_OPTIONS", "MSAN_OPTIONS"]


@dataclass
class Case:
    file: str
    finding: str

    @property
    def group(self) -> str:
        if self.file.startswith("valid/"):
            return "healthy" if self.finding == "-" else "unusual"
        return "compressed" if self.finding == "compressed" else "invalid"


def cases(ending: str) -> list[Case]:
    with open(CORPUS / "expected.tsv", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t")
        return [Case(row["file"], row["finding"]) for row in rows if row["file"].endswith(ending)]


def expected(group: str, lenient: bool) -> list[str]:
    if group in ["healthy", "unusual"]:
        return ["accepts"]
    return ["accepts", "refuses"] if lenient or group == "compressed" else ["refuses"]


def command_for(reader: list[str], path: Path) -> list[str]:
    if any("{}" in word for word in reader):
        return [word.replace("{}", str(path)) for word in reader]
    return [*reader, str(path)]


def environment() -> dict[str, str]:
    """Makes sanitizers abort, since their usual exit status would pass for a refusal."""
    fatal = {name: f"{os.environ.get(name, '')}:halt_on_error=1:abort_on_error=1" for name in SANITIZERS}
    return {**os.environ, **fatal}


def exit_status(command: list[str], seconds: float) -> int | None:
    """Returns None if the time runs out. Leaves none of the reader's processes behind."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL, env=environment(), start_new_session=True) as process:
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def outcome_of(status: int | None, refusals: list[int] | None) -> str:
    if status is None:
        return "hangs"
    if status == 0:
        return "accepts"
    refused = status in refusals if refusals else status > 0 and status not in SIGNAL_STATUSES
    return "refuses" if refused else "crashes"


def describe(status: int | None) -> str:
    if status is None:
        return "timed out"
    return f"signal {-status}" if status < 0 else f"exit {status}"


def print_table(counts: Counter[tuple[str, str]], lenient: bool) -> None:
    print(" " * 10 + "".join(f"{outcome:>9}" for outcome in OUTCOMES) + "  expected")
    for group in GROUPS:
        row = [counts[group, outcome] for outcome in OUTCOMES]
        if any(row):
            print(f"{group:<10}" + "".join(f"{count:>9}" for count in row), "", " or ".join(expected(group, lenient)))


def run_suite(options: argparse.Namespace) -> int:
    """Returns how many files did not go as expected."""
    counts: Counter[tuple[str, str]] = Counter()
    surprises = 0
    for case in cases(".procrep" if options.procrep else ".data"):
        status = exit_status(command_for(options.reader, CORPUS / case.file), options.timeout)
        outcome = outcome_of(status, options.refusal)
        counts[case.group, outcome] += 1
        surprise = outcome not in expected(case.group, options.lenient)
        surprises += surprise
        if surprise or options.all:
            print(f"{'FAIL' if surprise else 'ok':<5}{outcome:<9}{describe(status):<11}{case.file}", flush=True)
    print_table(counts, options.lenient)
    print(f"{counts.total() - surprises} of {counts.total()} files went as expected")
    return surprises


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, usage="%(prog)s [OPTION]... READER [ARGUMENT]...")
    parser.add_argument("--procrep", action="store_true", help="use the Deep.procrep files, not the Deep.data ones")
    parser.add_argument("--lenient", action="store_true", help="let the reader accept invalid files")
    parser.add_argument("--refusal", type=int, action="append", metavar="STATUS",
                        help="only this exit status is a refusal, and any other failure a crash; may be repeated")
    parser.add_argument("--timeout", type=float, default=10, metavar="SECONDS", help="for each file (default 10)")
    parser.add_argument("--all", action="store_true", help="list every file, not only the failures")
    parser.add_argument("reader", nargs=argparse.REMAINDER, metavar="READER",
                        help="a command; the file's path replaces {} in it, or else follows it")
    options = parser.parse_args()
    options.reader = options.reader[1:] if options.reader[:1] == ["--"] else options.reader
    if not options.reader:
        parser.error("name the reader to run")
    if not 0 < options.timeout < float("inf"):
        parser.error("--timeout must be a number above 0")
    return options


def main() -> int:
    options = parse_options()
    try:
        return 1 if run_suite(options) else 0
    except OSError as error:
        print(f"conformance: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
