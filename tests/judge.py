"""Injures healthy profiles at random, repairs them, and compares each repair with its original.

The tool is only run, to generate and to repair. A seed decides a case, given the same generator and
the same settings of DEEPDATA_PROFILES and DEEPDATA_REAL. The exit status is 1 if a limit is missed.
"""

import argparse
import functools
import json
import math
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import codec
import comparison
import injuries
import rules
from comparison import Case, Original, Outcome, Record
from rules import Counts

SEEDS_IN_A_SERIES = 10**6
SEEDS_FOR_AN_ORIGINAL = 100
MOST_SHARE_LOST = 0.03
MOST_REAL_BYTES = 4 * 10**6
MOST_SECONDS = 60
SMALL_SAMPLE = 1000
TIMED_OUT = 124
MANDELBROT_MEASUREMENTS = range(98, 4802)
FIRST_HOLE, HOLE_SIZE = 700, 30

Result = TypeVar("Result")


class Row(NamedTuple):
    """A case counts in a row if its measure is above `tolerance`. `limit` is a share of all cases."""

    title: str
    measure: Callable[[Outcome], float]
    limit: float | None = None
    tolerance: float = 0


ROWS = [
    Row("(a) lost over 3% of the untouched calls", Outcome.share_lost, 0.001, MOST_SHARE_LOST),
    Row("(b) credited a wrong real procedure", lambda o: o.wrong_credits.total(), 0.0015),
    Row("(c) made a false claim", lambda o: bool(o.false_claim), 0.0005),
    Row("(d) raised call_seqs", lambda o: o.raised.get("call_seqs", 0), 0.002),
    Row("    raised quanta", lambda o: o.raised.get("quanta", 0)),
    Row("    raised allocs", lambda o: o.raised.get("allocs", 0)),
    Row("    raised words", lambda o: o.raised.get("words", 0)),
    Row("(e) false counts under placeholders", lambda o: o.false_under_placeholders.total()),
    Row("(f) crash, odd status or invalid output", lambda o: bool(o.failure), 0),
    Row("(g) lost untouched names", lambda o: o.names_lost.total()),
    Row("lost any untouched call", lambda o: o.lost.total()),
    Row("kept unseen false counters", lambda o: o.unseen.total()),
    Row("    in a torn record", lambda o: o.torn),
    Row("exit 1", lambda o: o.status == 1),
    Row("gave the original's very bytes", lambda o: o.is_exact),
]
FAULT_ROWS = ROWS[:10]


@dataclass
class Verdict:
    seed: int
    description: str
    kind: str
    measures: dict[str, float]

    def counts_in(self, row: Row) -> bool:
        return self.measures[row.title] > row.tolerance


@functools.cache
def real_paths() -> list[Path]:
    """The largest are left out, since the judge would take seconds over each case."""
    today = sorted(Path(os.environ["DEEPDATA_REAL"], "healthy").glob("*.data")) if os.environ.get("DEEPDATA_REAL") else []
    old = [old_path(name) for name in ["mandelbrot.data", "recursive.data"] if os.environ.get("DEEPDATA_PROFILES")]
    return [path for path in today + old if path.stat().st_size <= MOST_REAL_BYTES]


def old_path(name: str) -> Path:
    return Path(os.environ["DEEPDATA_PROFILES"], "healthy", name)


@functools.lru_cache(maxsize=2)
def real_original(path: Path) -> Original:
    """The measurements are a hundredth of a real profile, so half of the injuries aim at them."""
    original = Original(path.name, path.read_bytes())
    original.focus = min(ps.at for ps in original.tables["ps"].values())
    return original


@functools.lru_cache(maxsize=2)
def generated_original(tool: str, number: int) -> Original:
    calls = injuries.log_uniform(random.Random(f"original {number}"), 100, 3000)
    coverage = ["dynamic", "none", "static"][number % 3]
    recipe = f"generate --seed {number} --nodes {calls} --version {codec.version_for(number)} --coverage {coverage}"
    return Original(recipe, subprocess.run([tool, *recipe.split(), "-o", "-"], capture_output=True, check=True).stdout)


def original_for(tool: str, seed: int) -> Original:
    """Neighbouring seeds share an original, because decoding one costs more than a case. Every other one is real."""
    number = seed // SEEDS_FOR_AN_ORIGINAL
    if real_paths() and number % 2 == 1:
        return real_original(random.Random(f"source {number}").choice(real_paths()))
    return generated_original(tool, number // 2)


def case_for(tool: str, seed: int) -> Case:
    """Draws again until the injuries break a rule, so that every seed counts."""
    original, rng = original_for(tool, seed), random.Random(seed)
    while True:
        case = Case(original, *injuries.apply(original.data, injuries.draw(rng, original.data, original.focus)))
        if not rules.is_valid(case.file.file()):
            return case


def repair(tool: str, data: bytes) -> subprocess.CompletedProcess[bytes]:
    """The profiles pass through files, since a pipe would take longer than the repair."""
    command = [tool, "repair", "--json", "-", "-o", "-"]
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as result:
        source.write(data)
        source.seek(0)
        try:
            done = subprocess.run(command, stdin=source, stdout=result, stderr=subprocess.PIPE, timeout=MOST_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, TIMED_OUT, b"", b"The repair ran out of time.\n")
        result.seek(0)
        return subprocess.CompletedProcess(command, done.returncode, result.read(), done.stderr)


def outcome_of(case: Case, done: subprocess.CompletedProcess[bytes]) -> Outcome:
    claim = json.loads(done.stderr)["outcome"] if done.returncode in (0, 3) else ""
    return comparison.compare(case, done.returncode, claim, done.stdout)


def describe(case: Case) -> str:
    return "; ".join(injury.description for injury in case.injuries) + f" [{case.original.name}]"


def keep_files(folder: Path, seed: int, case: Case, output: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in [("original", case.original.data), ("injured", case.file.file()), ("repaired", output)]:
        (folder / f"{seed}-{name}.data").write_bytes(data)


def judge_seed(tool: str, keep: Path | None, seed: int) -> Verdict:
    case = case_for(tool, seed)
    done = repair(tool, case.file.file())
    outcome = outcome_of(case, done)
    kind = case.injuries[0].kind if len(case.injuries) == 1 else "several"
    verdict = Verdict(seed, describe(case), kind, {row.title: row.measure(outcome) for row in ROWS})
    if keep and any(verdict.counts_in(row) for row in ROWS if row.limit is not None):
        keep_files(keep, seed, case, done.stdout)
    return verdict


def in_parallel(work: Callable[[int], Result], numbers: range, jobs: int) -> list[Result]:
    """The checker is compiled first, so that the workers inherit it."""
    rules.checker()
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        return pool.map(work, numbers, chunksize=SEEDS_FOR_AN_ORIGINAL)


def worst_first(row: Row, verdicts: list[Verdict]) -> list[Verdict]:
    return sorted((v for v in verdicts if v.counts_in(row)), key=lambda v: -v.measures[row.title])


def shown_measure(row: Row, measure: float) -> str:
    return f"{measure:.1%}" if row.tolerance else f"{int(measure):,}"


def is_met(row: Row, verdicts: list[Verdict]) -> bool:
    """A small sample cannot show a rate of 0.1%, so it may have twice its share, rounded up to a whole case."""
    cases = len(verdicts) * (2 if len(verdicts) < SMALL_SAMPLE else 1)
    return row.limit is None or sum(v.counts_in(row) for v in verdicts) <= math.ceil(row.limit * cases)


def print_table(verdicts: list[Verdict]) -> None:
    print(f"{f'Of {len(verdicts):,} injuries that break a rule':<42}{'cases':>7}{'share':>9}{'worst':>16}{'its seed':>10}")
    for row in ROWS:
        count, worst = sum(v.counts_in(row) for v in verdicts), max(verdicts, key=lambda v: v.measures[row.title])
        measure = worst.measures[row.title]
        limit = "" if row.limit is None else "  met" if is_met(row, verdicts) else "  MISSED"
        print(f"{row.title:<42}{count:>7}{count / len(verdicts):>9.2%}{shown_measure(row, measure):>16}"
              f"{worst.seed if measure else '':>10}{limit}".rstrip())


def print_failing(row: Row, verdicts: list[Verdict], most: int) -> None:
    failing = worst_first(row, verdicts)
    if failing and most:
        kinds = ", ".join(f"{kind} {count}" for kind, count in Counter(v.kind for v in failing).most_common())
        print(f"\n{row.title.strip()}: {kinds}")
        for verdict in failing[:most]:
            print(f"  {verdict.seed:>8}  {shown_measure(row, verdict.measures[row.title])}  {verdict.description}")


def judge_series(options: argparse.Namespace) -> bool:
    first = options.seed * SEEDS_IN_A_SERIES
    work = functools.partial(judge_seed, options.tool, options.keep)
    verdicts = in_parallel(work, range(first, first + options.count), options.jobs)
    print_table(verdicts)
    for row in FAULT_ROWS:
        print_failing(row, verdicts, options.show)
    return all(is_met(row, verdicts) for row in ROWS)


def shown_csd(profile: Original, csd: Record) -> str:
    label = profile.callee_records(csd)[1].fields["label"]
    name = (label["module"] + b"." + label["name"]).decode(errors="replace")
    counters = " ".join(f"{key}={csd.fields[key]}" for key in comparison.COUNTER_NAMES if key in csd.fields)
    return f"{profile.name} at {csd.at}: CSD {csd.fields['id']} to {name}/{label['arity']}-{label['mode']}: {counters}"


def print_csds(title: str, count: int, profile: Original, csds: Iterable[Record], most: int) -> None:
    """Calls with equal counters cannot be told apart, so more than `count` of them may be listed."""
    if count:
        print(f"{title}: {count}, among these")
        for csd in list(csds)[:most]:
            print(" ", shown_csd(profile, csd))


def with_counters(profile: Original, csds: Iterable[Record], wanted: Counter[Counts]) -> Iterator[Record]:
    return (csd for csd in csds if profile.call(csd)[0] in wanted)


def print_original_side(case: Case, outcome: Outcome, most: int) -> None:
    original, untouched = Original("original", case.original.data), case.untouched_csds()
    touched = [csd for csd in original.tables["csd"].values() if not case.holds(csd)]
    print_csds("Calls that the injuries touched", len(touched), original, touched, most)
    for title, counts in [(f"(a) Lost, of {len(untouched)} untouched calls", outcome.lost), ("(g) Names lost", outcome.names_lost)]:
        print_csds(title, counts.total(), original, with_counters(original, untouched, counts), most)
    moved = comparison.only_counters(outcome.wrong_credits) & original.summary.counter_set
    print_csds("(b) Calls whose counters went to another procedure, or were repeated", moved.total(), original,
               with_counters(original, original.tables["csd"].values(), moved), most)


def print_repaired_side(repaired: Original, outcome: Outcome, most: int) -> None:
    csds = repaired.tables["csd"].values()
    wrong = (csd for csd in csds if repaired.call(csd) in outcome.wrong_credits)
    print_csds("(b) Wrong credits", outcome.wrong_credits.total(), repaired, wrong, most)
    for title, counts in [("(e) False counts under placeholders", outcome.false_under_placeholders), ("Unseen", outcome.unseen)]:
        print_csds(title, counts.total(), repaired, with_counters(repaired, csds, counts), most)


def judge_one(options: argparse.Namespace) -> bool:
    case = case_for(options.tool, options.only)
    done = repair(options.tool, case.file.file())
    outcome = outcome_of(case, done)
    if options.keep:
        keep_files(options.keep, options.only, case, done.stdout)
    print(f"{describe(case)}\n{done.stderr.decode(errors='replace')}Exit status {done.returncode}\n")
    print_original_side(case, outcome, options.show)
    if rules.is_valid(done.stdout):
        print_repaired_side(Original("repaired", done.stdout), outcome, options.show)
    if outcome.false_claim:
        print(f"(c) The claim {outcome.false_claim} is false")
    for name, amount in outcome.raised.items():
        print(f"(d) The sum of {name} rose by {amount:,}")
    if outcome.failure:
        print("(f)", outcome.failure)
    return all(row.measure(outcome) <= row.tolerance for row in ROWS if row.limit is not None)


def is_flip_undone(tool: str, bit: int) -> bool | None:
    """Returns None for a flip that breaks no rule."""
    data = real_original(old_path("mandelbrot.data")).data
    injured = injuries.apply(data, [injuries.flip(*divmod(bit, 8))])[0].file()
    return None if rules.is_valid(injured) else repair(tool, injured).stdout == data


def judge_flips(options: argparse.Namespace) -> bool:
    bits = range(8 * MANDELBROT_MEASUREMENTS.start, 8 * MANDELBROT_MEASUREMENTS.stop, options.stride)
    results = in_parallel(functools.partial(is_flip_undone, options.tool), bits, options.jobs)
    undone, breaking = results.count(True), len(results) - results.count(None)
    print(f"Of {len(bits)} flipped bits, {breaking} break a rule, and {undone} of those ({undone / breaking:.1%}) "
          "come back as the original's very bytes. At least 97% should.")
    for bit in [bit for bit, result in zip(bits, results) if result is False][:options.show]:
        print(f"  not undone: bit {bit % 8} of byte {bit // 8}")
    return undone >= 0.97 * breaking


def undue_fall_of_main(tool: str, at: int) -> int:
    """Returns how much further the total of main falls than by the calls that a hole touches."""
    original = real_original(old_path("mandelbrot.data"))
    [main] = (original.summary.labels[key - 1] for key, ps in original.tables["ps"].items() if ps.fields["label"]["name"] == b"main")
    touched = (csd for csd in original.tables["csd"].values() if at - len(csd.data) < csd.at < at + HOLE_SIZE)
    least = comparison.total_below(original.summary, main) - sum(csd.fields.get("call_seqs", 0) for csd in touched)
    repaired = rules.summarize(repair(tool, original.data[:at] + original.data[at + HOLE_SIZE:]).stdout)
    return int(least - (comparison.total_below(repaired, main) if repaired else 0))


def judge_holes(options: argparse.Namespace) -> bool:
    offsets = range(FIRST_HOLE, MANDELBROT_MEASUREMENTS.stop - HOLE_SIZE + 1, options.stride)
    falls = in_parallel(functools.partial(undue_fall_of_main, options.tool), offsets, options.jobs)
    failing = [(fall, at) for fall, at in zip(falls, offsets) if fall > 0]
    print(f"After {len(failing)} of {len(offsets)} holes of {HOLE_SIZE} bytes, main falls by more than the calls in the hole.")
    for fall, at in sorted(failing, reverse=True)[:options.show]:
        print(f"  the hole at {at}: {fall:,} call_seqs too many")
    return not failing


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("count", type=int, nargs="?", default=0, help="how many random injuries to judge")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the seeds of the cases start at N million")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the files of cases that count against a limit")
    parser.add_argument("--only", type=int, metavar="SEED", help="judge one case, and say what was wrong")
    parser.add_argument("--show", type=int, default=5, metavar="N", help="list this many failures of each kind")
    parser.add_argument("--flips", action="store_true", help="flip single bits in mandelbrot's measurements")
    parser.add_argument("--holes", action="store_true", help="make small holes in mandelbrot's measurements")
    parser.add_argument("--stride", type=int, default=1, metavar="N", help="try every Nth flip or hole; an odd N reaches all eight bits")
    options = parser.parse_args()
    if (options.flips or options.holes) and not os.environ.get("DEEPDATA_PROFILES"):
        parser.error("--flips and --holes need DEEPDATA_PROFILES")
    if not (options.count or options.flips or options.holes or options.only is not None):
        parser.error("give a count, --only, --flips or --holes")
    return options


def main() -> int:
    options = parse_options()
    if options.only is not None:
        return 0 if judge_one(options) else 1
    parts = [(options.count, judge_series), (options.flips, judge_flips), (options.holes, judge_holes)]
    results = [judge(options) for is_wanted, judge in parts if is_wanted]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
