"""Measures the fuzzers and the tests: plants one-token bugs in a copy of the library, and lists
those that go unnoticed. `make mutants` calls it; docs/fuzzing.md has the options."""

import argparse
import hashlib
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

COPY = Path("build/mutants")
LONGEST_STEP_SECONDS = 1800
MAKE = ["make", "-s", f"-j{len(os.sched_getaffinity(0))}"]

REPLACEMENTS = {
    "<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"], "==": ["!="], "!=": ["=="],
    "&&": ["||"], "||": ["&&"], "!": [""], "+": ["-"], "-": ["+"], "*": ["+"], "/": ["*"], "%": ["/"],
    "&": ["|"], "|": ["&"], "<<": [">>"], ">>": ["<<"], "+=": ["-=", "="], "-=": ["+=", "="],
    "|=": ["&=", "="], "&=": ["|=", "="], "++": ["--"], "--": ["++"], "true": ["false"], "false": ["true"],
    "break": ["continue"], "continue": ["break"], "dd_min": ["dd_max"], "dd_max": ["dd_min"],
}
# Comments, literals and includes match whole, so that nothing inside them is taken for a token.
TOKEN = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\#include[^\n]*|\w+"""
                   r"|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?", re.DOTALL)


@dataclass(frozen=True)
class Mutant:
    path: Path
    offset: int
    old: str
    new: str

    def __str__(self) -> str:
        before = self.path.read_text()[:self.offset].split("\n")
        return f"{self.path.relative_to(COPY)}:{len(before)}:{len(before[-1]) + 1}: '{self.old}' to '{self.new}'"


def mutants_of(path: Path) -> Iterator[Mutant]:
    for token in TOKEN.finditer(path.read_text()):
        old = token.group()
        for new in [str(int(old) + 1)] if old.isdigit() else REPLACEMENTS.get(old, []):
            yield Mutant(path, token.start(), old, new)


@contextmanager
def planted(mutant: Mutant) -> Iterator[None]:
    text = mutant.path.read_text()
    mutant.path.write_text(text[:mutant.offset] + mutant.new + text[mutant.offset + len(mutant.old):])
    try:
        yield
    finally:
        mutant.path.write_text(text)


def run(command: list[str]) -> tuple[bool, str]:
    """Runs in the copy, and fails on a hang. Without -g, equal code gives equal objects."""
    environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MFLAGS", "B", "FUZZ_TARGET")}
    with subprocess.Popen(command, cwd=COPY, env={**environment, "CFLAGS": "-O2"}, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True) as process:
        try:
            output = process.communicate(timeout=LONGEST_STEP_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            return False, "timed out"
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode == 0, output


def make_copy() -> None:
    """The fuzzers' objects come along with their times, so that they need no second build."""
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(".", COPY, ignore=shutil.ignore_patterns("build", ".git"))
    if Path("build/libfuzzer").is_dir():
        shutil.copytree("build/libfuzzer", COPY / "build/libfuzzer")


def object_code() -> bytes | None:
    """A digest of the library's objects, or None if they do not compile."""
    if not run([*MAKE, "build/libdeepdata.a"])[0]:
        return None
    objects = sorted(path for path in COPY.glob("build/src/*/*.o") if path.parent.name != "cli")
    return hashlib.sha256(b"".join(path.read_bytes() for path in objects)).digest()


def trial(options: argparse.Namespace) -> tuple[str, str]:
    """Says what noticed a fault, if anything did, and gives its output. Each trial starts from the
    committed corpus, so that none profits from an earlier one."""
    shutil.rmtree(COPY / "build/fuzz-work", ignore_errors=True)
    passed, output = run([*MAKE, "fuzz", f"FUZZ_SECONDS={options.seconds}", f"FUZZ_TARGET={options.targets}"])
    if not passed:
        return "fuzzing", output
    passed, output = run(["sh", "-c", options.tests])
    return "nothing" if passed else "the tests", output


def campaign(candidates: list[Mutant], options: argparse.Namespace) -> Iterator[tuple[Mutant, str]]:
    original = object_code()
    fuzzers = [*MAKE, "libfuzzer-programs", f"FUZZ_TARGET={options.targets}"]
    for mutant in candidates:
        with planted(mutant):
            if object_code() in (None, original) or not run(fuzzers)[0]:
                continue
            finder, output = trial(options)
        names = ", ".join(re.findall(r"(?m)^(\w+): FAILED", output))
        print(f"{mutant}: found by {finder}" + (f" ({names})" if names else ""), flush=True)
        yield mutant, finder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--files", required=True, help="a pattern for the files to change")
    parser.add_argument("--targets", required=True, help="the fuzz targets, with spaces between")
    parser.add_argument("--seconds", type=int, required=True, help="for each fuzz target")
    parser.add_argument("--tests", required=True, help="a shell command that runs the tests")
    options = parser.parse_args()
    make_copy()
    paths = sorted(path for path in COPY.glob(options.files) if path.parent.name != "cli")
    candidates = [mutant for path in paths for mutant in mutants_of(path)]
    if not candidates:
        parser.error(f"{options.files} matches nothing to change in the library")
    random.Random(options.seed).shuffle(candidates)
    finder, output = trial(options)
    if finder != "nothing":
        sys.exit(f"{output}\nmutants: {finder} failed with no bug planted")
    results = [result for _, result in zip(range(options.count), campaign(candidates, options))]
    finders = [finder for _, finder in results]
    print(f"\nmutants: {len(results)}, found by fuzzing: {finders.count('fuzzing')}, "
          f"by the tests: {finders.count('the tests')}, survivors: {finders.count('nothing')}")
    for mutant, finder in results:
        if finder == "nothing":
            print(f"  {mutant}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
