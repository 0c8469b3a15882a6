"""Runs the built fuzz targets. fuzz/fuzz.mk calls it; docs/fuzzing.md has the commands."""

from __future__ import annotations  # The image of ClusterFuzzLite may have an older Python.

import argparse
import os
import re
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

CORPUS = Path("corpus")
WORK = Path("build/fuzz-work")
PRUNED = WORK / "pruned"
DICTIONARY = "fuzz/engines/deepdata.dict"
SLOWEST_RUN_SECONDS = 10
FIXED_SEED = 1
# The entropic schedule spends half of a short run on ranking rare features.
SCHEDULE = "entropic=0"
# An input allocates little, and its replay shows whole stacks. With fewer frames, leaks go unseen.
FAST_ASAN = "malloc_context_size=2:quarantine_size_mb=16"


@dataclass
class Target:
    name: str
    options: argparse.Namespace

    @property
    def program(self) -> str:
        return f"{self.options.programs}/{self.name}"

    @property
    def takes_profiles(self) -> bool:
        return self.name in os.environ["PROFILE_TARGETS"].split()

    @property
    def corpus_name(self) -> str:
        return "profiles" if self.takes_profiles else self.name

    @property
    def longest_input(self) -> int:
        return 6000 if self.takes_files or self.name in ("pair", "procrep_module") else 600 if "procrep" in self.name else 300

    @property
    def takes_files(self) -> bool:
        return self.takes_profiles or self.name in ("assemble", "procrep")

    def seed_folders(self) -> list[Path]:
        folders = [CORPUS / kind / self.corpus_name for kind in ["seeds", "fuzz", "regressions"]]
        folders += [CORPUS / "valid", CORPUS / "invalid"] if self.takes_files else []
        return [folder for folder in folders if folder.is_dir()]

    def seeds(self) -> list[Path]:
        return sorted(path for folder in self.seed_folders() for path in folder.iterdir())

    def folder(self, purpose: str, empty: bool = True) -> Path:
        folder = WORK / purpose / self.name
        if empty:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def run(command: list[str], **extra_environment: str) -> tuple[bool, str]:
    environment = {k: v for k, v in os.environ.items() if not k.endswith("SAN_OPTIONS")}
    done = subprocess.run(command, env={**environment, **extra_environment}, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    return done.returncode == 0, done.stdout.decode(errors="replace")


def last_number(pattern: str, text: str) -> int:
    return int((["0"] + re.findall(pattern, text))[-1])


def summary(target: Target, runs: int, seconds: int, edges: int) -> str:
    return f"{target.name:<16} {runs:>10} runs {runs // max(seconds, 1):>8}/s   coverage {edges} edges"


def failure(target: Target, log: str, inputs: list[Path]) -> str:
    reasons = re.findall(r".*(?:property failed|runtime error|SUMMARY|definitely lost|Invalid).*", log)
    lines = [f"{target.name}: FAILED", *(reasons[:3] or log.splitlines()[-15:])]
    return "\n  ".join(lines + [f"replay with: {target.program} {path}" for path in inputs[:3]])


def libfuzzer_plan(target: Target) -> list[str]:
    """A repeatable run leaves out what varies: earlier finds, a folder's order, and compared addresses."""
    if not target.options.runs:
        return [f"-max_total_time={target.options.seconds}", str(target.folder("corpus", empty=False)),
                *map(str, target.seed_folders())]
    return [f"-runs={target.options.runs}", f"-seed={FIXED_SEED}", "-use_cmp=0",
            f"-seed_inputs={','.join(map(str, target.seeds()))}"]


def afl_plan(target: Target) -> list[str]:
    """A repeatable run takes its inputs in turn (-Z), since AFL++ otherwise favours those that it timed as quick."""
    if not target.options.runs:
        return ["-V", str(target.options.seconds)]
    return ["-E", str(target.options.runs), "-s", str(FIXED_SEED), "-Z"]


def libfuzzer(target: Target) -> tuple[bool, str]:
    found = target.folder("libfuzzer-findings", empty=False)
    passed, log = run([
        target.program, f"-dict={DICTIONARY}", f"-max_len={target.longest_input}", f"-timeout={SLOWEST_RUN_SECONDS}",
        f"-artifact_prefix={found}/", f"-{SCHEDULE}", "-print_final_stats=1", *libfuzzer_plan(target)],
        ASAN_OPTIONS=FAST_ASAN)
    runs = last_number(r"number_of_executed_units: (\d+)", log)
    line = summary(target, runs, last_number(r"Done \d+ runs in (\d+)", log), last_number(r"cov: (\d+)", log))
    inputs = [Path(path) for path in re.findall(r"Test unit written to (\S+)", log)]
    return passed, line if passed else failure(target, log, inputs)


def afl(target: Target) -> tuple[bool, str]:
    seeds, out = target.folder("afl-seeds"), target.folder("afl-findings")
    for number, seed in enumerate(target.seeds()):
        shutil.copy(seed, seeds / str(number))
    (seeds / "least").write_bytes(b"\0")
    mutator = {"AFL_CUSTOM_MUTATOR_LIBRARY": "build/afl-mutator.so"} if target.name in os.environ["MUTATED_TARGETS"].split() else {}
    switches = ["NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES",
                "BENCH_UNTIL_CRASH", "CRASHING_SEEDS_AS_NEW_CRASH", "FAST_CAL"]
    passed, log = run(["afl-fuzz", "-i", str(seeds), "-o", str(out), "-x", DICTIONARY,
                       *afl_plan(target), "-G", str(target.longest_input),
                       "-t", str(SLOWEST_RUN_SECONDS * 1000), "--", target.program],
                      **mutator, **{f"AFL_{switch}": "1" for switch in switches})
    inputs = sorted(out.glob("default/crashes/id*")) + sorted(out.glob("default/hangs/id*"))
    if inputs or not passed:
        return False, failure(target, run([target.program, str(inputs[0])])[1] if inputs else log, inputs)
    stats = (out / "default/fuzzer_stats").read_text()
    return True, summary(target, *(last_number(rf"{key} +: (\d+)", stats) for key in ["execs_done", "run_time", "edges_found"]))


def replay(target: Target) -> tuple[bool, str]:
    seeds = target.seeds()
    passed, log = run([*target.options.runner.split(), target.program, *map(str, seeds)])
    last = [Path(path) for path in re.findall(r"replaying (.*)", log)[-1:]]
    return passed, f"{target.name:<16} {len(seeds)} inputs replayed" if passed else failure(target, log, last)


def minimise(target: Target) -> tuple[bool, str]:
    smallest = target.folder("minimised") / "input"
    shutil.copy(target.options.input, smallest)
    if run([target.program, str(smallest)])[0]:
        return False, f"{target.name} does not fail on {target.options.input}"
    run([target.program, "-minimize_crash=1", f"-max_total_time={target.options.seconds}",
         f"-exact_artifact_path={smallest}", target.options.input])
    return True, (f"{smallest} has {smallest.stat().st_size} bytes. Once it passes, keep it in "
                  f"{CORPUS / 'regressions' / target.corpus_name}/")


def select(target: Target) -> tuple[bool, str]:
    """Adds, from all that was found, a few inputs that reach what the samples and those kept miss."""
    kept = PRUNED / target.corpus_name
    kept.mkdir(parents=True, exist_ok=True)
    samples = [path for path in target.seeds() if path.parent.parent.name != "fuzz"]
    for number, sample in enumerate(samples):
        shutil.copy(sample, kept / f"sample-{number}")
    sources = [target.folder("corpus", empty=False), *target.seed_folders()]
    passed, log = run([target.program, "-set_cover_merge=1", "-use_counters=0", str(kept), *map(str, sources)])
    for path in list(kept.iterdir()):
        if path.name.startswith("sample-"):
            path.unlink()
        else:
            path.rename(kept / path.name[:12])
    line = f"{target.name:<16} {len(list(kept.iterdir()))} inputs in {target.corpus_name}"
    return passed, line if passed else failure(target, log, [])


def export(target: Target) -> tuple[bool, str]:
    """Lays a target out as OSS-Fuzz expects it."""
    out = Path(os.environ["OUT"])
    shutil.copy(target.program, out / target.name)
    shutil.copy(DICTIONARY, out / f"{target.name}.dict")
    (out / f"{target.name}.options").write_text(f"[libfuzzer]\nmax_len = {target.longest_input}\n{SCHEDULE}\n")
    with zipfile.ZipFile(out / f"{target.name}_seed_corpus.zip", "w") as archive:
        for seed in target.seeds():
            archive.write(seed, f"{seed.parent.name}-{seed.name}")
    return True, f"{target.name:<16} exported"


ACTIONS: dict[str, Callable[[Target], tuple[bool, str]]] = {
    "libfuzzer": libfuzzer, "afl": afl, "replay": replay, "minimise": minimise, "prune": select, "export": export}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=ACTIONS)
    parser.add_argument("--programs", required=True, help="the folder of the built targets")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--runs", type=int, default=0, help="fuzz this often from a fixed seed, whatever the time")
    parser.add_argument("--runner", default="", help="a command to replay under")
    parser.add_argument("--input", help="the input to minimise")
    parser.add_argument("targets", nargs="+")
    options = parser.parse_args()
    if options.action == "minimise" and (len(options.targets) != 1 or not options.input):
        parser.error("give one FUZZ_TARGET and an INPUT")
    targets = [Target(name, options) for name in options.targets]
    all_passed = True
    pruning = options.action == "prune"  # Targets share folders, so they take turns.
    if pruning:
        shutil.rmtree(PRUNED, ignore_errors=True)
    with ThreadPoolExecutor(1 if pruning else len(os.sched_getaffinity(0))) as pool:
        for passed, text in pool.map(ACTIONS[options.action], targets):
            print(text, flush=True)
            all_passed &= passed
    if pruning and all_passed:
        shutil.rmtree(CORPUS / "fuzz")
        shutil.move(PRUNED, CORPUS / "fuzz")
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
