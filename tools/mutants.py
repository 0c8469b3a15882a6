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
from fnmatch import fnmatch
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
# The fuzz targets that cover each part of the library. The first pattern that matches decides.
TARGETS_FOR = {
    "*procrep*": "procrep procrep_body procrep_strings procrep_module sources",
    "pair/pair.c": "pair sources",
    "check/paths.c": "pair",
    "check/flow*": "pair",
    "synth/bodies*": "pair",
    "synth/interpret.c": "pair",
    "report/lines.c": "sources",
    "report/goals.c": "sources",
    "report/builds.c": "builds",
    "report/choose.c": "graph",
    "report/draw*": "graph",
    "report/find.*": "show",
    "report/procedure.c": "show",
    "report/*": "exports reports show graph",
    "synth/shrink*": "shrink",
    "synth/mutate*": "mutate",
    "synth/*": "generate pair",
    "canonical/convert.c": "convert",
    "canonical/diff*": "diff",
    "canonical/match.c": "canonicalize roundtrip procrep",
    "canonical/*": "canonicalize diff convert",
    "repair/*": "injury repair reports",
    "recover/*": "injury agree repair",
    "check/identify.c": "header",
    "check/causes.c": "injury agree",
    "check/*": "agree injury validate mutate",
    "base/sort*": "support",
    "base/task*": "support validate",
    "base/output*": "numbers support roundtrip",
    "base/cursor*": "numbers agree procrep_body",
    "base/text*": "names",
    "base/*": "agree header validate procrep injury",
    "data/goal_path*": "names",
    "data/label*": "names agree canonicalize",
    "data/spelling*": "names show",
    "data/*": "agree roundtrip names injury reports canonicalize",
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
    place: str  # As in "src/data/store.c:12:5".

    def __str__(self) -> str:
        return f"{self.place}: '{self.old}' to '{self.new}'"

    def targets_for(self, targets: list[str]) -> list[str]:
        name = str(self.path.relative_to(COPY / "src"))
        targets_for = next(names for pattern, names in TARGETS_FOR.items() if fnmatch(name, pattern))
        return [target for target in targets_for.split() if target in targets]


def mutants_of(path: Path) -> Iterator[Mutant]:
    text = path.read_text()
    for token in TOKEN.finditer(text):
        old, start = token.group(), token.start()
        for new in [str(int(old) + 1)] if old.isdigit() else REPLACEMENTS.get(old, []):
            line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            yield Mutant(path, start, old, new, f"{path.relative_to(COPY)}:{line}:{column}")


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


def update_copy() -> None:
    """Files that are the same keep their times, so that an earlier campaign's objects still serve."""
    COPY.mkdir(parents=True, exist_ok=True)
    subprocess.run(["rsync", "--recursive", "--checksum", "--executability", "--delete", "--exclude=/build",
                    "--exclude=/.git", ".", str(COPY)], check=True)


def object_code() -> bytes | None:
    """A digest of the library's objects, or None if they do not compile."""
    if not run([*MAKE, "build/libdeepdata.a"])[0]:
        return None
    objects = sorted(path for path in COPY.glob("build/src/*/*.o") if path.parent.name != "cli")
    return hashlib.sha256(b"".join(path.read_bytes() for path in objects)).digest()


def trial(targets: list[str], seconds: int, tests: str) -> tuple[str, str]:
    """Says what first noticed a fault, if anything did, and gives its output. Each trial starts from
    the committed corpus, so that none profits from an earlier one."""
    shutil.rmtree(COPY / "build/fuzz-work", ignore_errors=True)
    for target in targets:
        passed, output = run([*MAKE, "fuzz", f"FUZZ_SECONDS={seconds}", f"FUZZ_TARGET={target}"])
        if not passed:
            return "fuzzing" if f"{target}: FAILED" in output else "the compiler", output
    passed, output = run(["sh", "-c", tests])
    return "nothing" if passed else "the tests", output


def campaign(candidates: list[Mutant], options: argparse.Namespace) -> Iterator[tuple[Mutant, str]]:
    original = object_code()
    for mutant in candidates:
        with planted(mutant):
            if object_code() in (None, original):
                continue
            finder, output = trial(mutant.targets_for(options.targets.split()), options.seconds, options.tests)
        if finder != "the compiler":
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
    parser.add_argument("--places", default="", help="try only the tokens at these places, with spaces between")
    options = parser.parse_args()
    update_copy()
    paths = sorted(path for path in COPY.glob(options.files) if path.parent.name != "cli")
    candidates = [mutant for path in paths for mutant in mutants_of(path)
                  if not options.places or mutant.place in options.places.split()]
    if not candidates:
        parser.error(f"{options.files} matches nothing to change in the library")
    random.Random(options.seed).shuffle(candidates)
    targets_for = {target for mutant in candidates for target in mutant.targets_for(options.targets.split())}
    finder, output = trial(sorted(targets_for), 1, options.tests)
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
