"""Measures the fuzzers and the tests: plants one-token bugs in a copy of the library, and lists
those that go unnoticed. `make mutants` calls it; docs/fuzzing.md has the options."""

import argparse
import hashlib
import os
import random
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

COPY = Path("build/mutants")
LONGEST_STEP_SECONDS = 1800
MOST_KIBIBYTES = 8 << 20
# Without -g, equal code gives equal objects. At -O1 they compile sooner.
CFLAGS = "-O1"
SANITIZE = f"FUZZ_SANITIZE='{CFLAGS} -fsanitize=address,undefined -fno-sanitize-recover=all'"
MAKE = f"make -s -j{len(os.sched_getaffinity(0))}"
FINDERS = ["replay", "unit tests", "fuzzing", "command-line tests", "other tests"]

REPLACEMENTS = {
    "<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"], "==": ["!="], "!=": ["=="],
    "&&": ["||"], "||": ["&&"], "!": [""], "+": ["-"], "-": ["+"], "*": ["+"], "/": ["*"], "%": ["/"],
    "&": ["|"], "|": ["&"], "<<": [">>"], ">>": ["<<"], "+=": ["-=", "="], "-=": ["+=", "="],
    "|=": ["&=", "="], "&=": ["|=", "="], "++": ["--"], "--": ["++"], "true": ["false"], "false": ["true"],
    "break": ["continue"], "continue": ["break"], "dd_min": ["dd_max"], "dd_max": ["dd_min"],
}
# For each part of the library, the fuzz targets and the modules of tests/cli that cover it, nearest
# first. The first pattern that matches decides.
TARGETS_FOR = {
    "*procrep*": ("procrep procrep_body procrep_strings procrep_module sources", "procrep"),
    "pair/pair.c": ("pair sources", "procrep flow"),
    "pair/*": ("pair", "flow"),
    "report/lines.c": ("sources", "procrep exports"),
    "report/goals.c": ("sources", "procrep show"),
    "report/builds.c": ("builds", "builds compare"),
    "report/pairing.c": ("builds", "builds compare"),
    "report/kin.*": ("builds", "builds compare"),
    "report/choose.c": ("graph", "graph"),
    "report/draw*": ("graph", "graph runners"),
    "report/picture.h": ("graph", "graph"),
    "report/find.*": ("show", "show"),
    "report/procedure.c": ("show", "show"),
    "report/sites.*": ("show", "show"),
    "report/names.*": ("exports show graph", "exports show"),
    "report/census.c": ("reports", "reports"),
    "report/caveats.c": ("reports", "claims reports"),
    "report/callgrind.c": ("exports", "exports"),
    "report/pprof.c": ("exports", "exports"),
    "report/folded.c": ("exports", "exports"),
    "report/stacks.*": ("exports", "exports"),
    "report/*": ("reports exports show graph", "reports exports"),
    "synth/shrink*": ("shrink", "shrink"),
    "synth/mutate*": ("mutate", "mutate"),
    "synth/re*": ("mutate shrink", "mutate shrink"),
    "synth/bodies*": ("pair", "writing flow"),
    "synth/interpret.c": ("pair", "writing flow"),
    "synth/*": ("generate pair", "writing"),
    "canonical/convert.c": ("convert", "convert writing"),
    "canonical/merge*": ("merge", "merge"),
    "canonical/diff*": ("diff", "canonical"),
    "canonical/match.c": ("canonicalize roundtrip procrep", "canonical"),
    "canonical/*": ("canonicalize diff", "canonical"),
    "repair/*": ("injury repair", "repair_cases claims repair"),
    "read/*": ("injury agree", "repair_cases validate repair"),
    "witness/*": ("injury repair", "witnesses"),
    "recover/*": ("injury agree", "repair_cases validate repair"),
    "check/paths.c": ("agree pair", "validate"),
    "check/identify.*": ("header", "validate wrappings"),
    "check/causes.c": ("agree injury", "validate repair_cases"),
    "check/*": ("agree validate injury", "validate counting real"),
    "base/sort*": ("support", "canonical"),
    "base/task*": ("support validate", "validate"),
    "base/output*": ("numbers support roundtrip", "output"),
    "base/cursor*": ("numbers agree procrep_body", "validate"),
    "base/text*": ("names", "runners validate"),
    "base/*": ("agree header validate procrep injury", "validate"),
    "data/goal_path*": ("names", "validate"),
    "data/label*": ("names agree canonicalize", "validate reports"),
    "data/spelling*": ("names show", "show reports"),
    "data/origin*": ("builds show", "builds show"),
    "data/open_calls*": ("agree injury", "counting real"),
    "data/ports*": ("names agree reports", "counting"),
    "data/placeholders*": ("reports injury pair", "claims repair_cases"),
    "data/lookup*": ("agree pair injury", "validate repair_cases"),
    "data/*": ("agree roundtrip injury reports canonicalize", "validate counting canonical"),
}
# Comments, literals and includes match whole, so that nothing inside them is taken for a token.
TOKEN = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\#include[^\n]*|\w+"""
                   r"|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?", re.DOTALL)


class BuildError(Exception):
    """A program does not build, although the library does."""


@dataclass(frozen=True)
class Mutant:
    path: Path
    offset: int
    old: str
    new: str
    place: str  # As in "src/data/store.c:12:5".

    def __str__(self) -> str:
        return f"{self.place}: '{self.old}' to '{self.new}'"

    def covered_by(self) -> tuple[str, str]:
        name = str(self.path.relative_to(COPY / "src"))
        return next(names for pattern, names in TARGETS_FOR.items() if fnmatch(name, pattern))


@dataclass(frozen=True)
class Step:
    """One way to notice a bug. `build` and `check` are shell commands."""
    finder: str
    name: str
    build: str
    check: str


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


def run(command: str) -> tuple[bool, str]:
    """Runs in the copy, and fails on a hang."""
    environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MFLAGS", "B", "FUZZ_TARGET")}
    with subprocess.Popen(command, shell=True, cwd=COPY, env={**environment, "CFLAGS": CFLAGS},
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          start_new_session=True) as process:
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
    if not run(f"{MAKE} build/libdeepdata.a")[0]:
        return None
    objects = sorted(path for path in COPY.glob("build/src/*/*.o") if "cli" not in path.parts)
    return hashlib.sha256(b"".join(path.read_bytes() for path in objects)).digest()


def limited(seconds: int, command: str) -> str:
    """Ends an endless loop early. The limit is on processor time, so a busy machine does not count."""
    return f"ulimit -t {seconds}; ulimit -v {MOST_KIBIBYTES}; {command}"


def steps_for(mutant: Mutant, options: argparse.Namespace) -> Iterator[Step]:
    """The cheapest come first. Each builds only what it needs."""
    covering, modules = mutant.covered_by()
    targets = [target for target in covering.split() if target in options.targets.split()]
    for target in targets:
        yield Step("replay", target, f"{MAKE} build/fuzz/{target}",
                   limited(15, f"{MAKE} run-replay FUZZ_TARGET={target}"))
    for source in sorted(COPY.glob("tests/unit/test_*.c")):
        program = f"build/tests/unit/{source.stem}"
        yield Step("unit tests", source.stem, f"{MAKE} {program}", limited(30, program))
    for target in targets:
        # Each starts from the committed corpus, so that no mutant profits from an earlier one.
        make = f"{MAKE} {SANITIZE} FUZZ_TARGET={target}"
        yield Step("fuzzing", target, f"{make} libfuzzer-programs",
                   f"rm -rf build/fuzz-work; {make} fuzz FUZZ_SECONDS={options.seconds}")
    for module in modules.split():
        yield Step("command-line tests", module, f"{MAKE} build/deepdata",
                   limited(120, f"cd tests && python3 -B -m unittest --failfast cli.test_{module}"))
    yield Step("other tests", options.tests, "true", options.tests)


def first_failure(steps: Iterable[Step]) -> tuple[Step | None, str]:
    """The first step whose check fails, if one does, and its output."""
    for step in steps:
        built, output = run(step.build)
        if not built:
            raise BuildError(output)
        passed, output = run(step.check)
        if not passed:
            return step, output
    return None, ""


def campaign(candidates: list[Mutant], options: argparse.Namespace) -> Iterator[tuple[Mutant, Step | None]]:
    original = object_code()
    if original is None:
        sys.exit("mutants: the library does not compile")
    for mutant in candidates:
        with planted(mutant):
            if object_code() in (None, original):
                continue
            try:
                step = first_failure(steps_for(mutant, options))[0]
            except BuildError as error:
                print(f"{mutant}: left out, since it does not build\n{error}", flush=True)
                continue
        print(f"{mutant}: " + (f"found by {step.finder} ({step.name})" if step else "survived"), flush=True)
        yield mutant, step


def report(results: dict[Mutant, Step | None]) -> None:
    finders = [step.finder for step in results.values() if step]
    survivors = [mutant for mutant, step in results.items() if not step]
    counts = ", ".join(f"{finder}: {finders.count(finder)}" for finder in FINDERS)
    print(f"\nmutants: {len(results)}, found by {counts}, survivors: {len(survivors)}",
          *survivors, sep="\n  ", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--files", required=True, help="a pattern for the files to change")
    parser.add_argument("--targets", required=True, help="the fuzz targets, with spaces between")
    parser.add_argument("--seconds", type=int, required=True, help="for each fuzz target")
    parser.add_argument("--tests", required=True, help="a shell command that runs the other tests")
    parser.add_argument("--places", default="", help="try only the tokens at these places, with spaces between")
    options = parser.parse_args()
    update_copy()
    paths = sorted(path for path in COPY.glob(options.files) if "cli" not in path.parts)
    candidates = [mutant for path in paths for mutant in mutants_of(path)
                  if not options.places or mutant.place in options.places.split()]
    if not candidates:
        parser.error(f"{options.files} matches nothing to change in the library")
    random.Random(options.seed).shuffle(candidates)
    results = {}
    with suppress(KeyboardInterrupt):  # The order is random, so a campaign that is cut short is still a sample.
        for mutant, step in islice(campaign(candidates, options), options.count):
            results[mutant] = step
    report(results)
    step, output = first_failure(dict.fromkeys(step for step in results.values() if step))
    if step:
        sys.exit(f"{output}\nmutants: the counts are void: {step.finder} ({step.name}) failed with no bug planted")
    return 0


if __name__ == "__main__":
    sys.exit(main())
