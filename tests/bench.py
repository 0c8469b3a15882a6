"""`make bench`: time as a ratio to md5sum's on the same file, and peak memory as a multiple of it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import shapes

TOOL, WORK = sys.argv[1], Path(sys.argv[2])
RUNS = os.environ.get("BENCH_RUNS", "5")

# The arguments, and the most time and memory that the command may take on the large file.
COMMANDS: dict[str, tuple[str, float, float | None]] = {
    "validate": ("validate", 2, 2.5),
    "roundtrip": ("roundtrip", 4, 5),
    "canonicalize": ("canonicalize -o /dev/null", 10, 6),
    "repair": ("repair -o /dev/null", 12, 6),
    "stats": ("stats", 10, None),
    "top": ("top", 10, None),
    "graph": ("graph", 10, None),
}

SHAPES = [
    ("one chain", shapes.chain, ["validate", "canonicalize"]),
    ("one list", shapes.long_list, ["validate", "canonicalize"]),
    ("identical siblings", shapes.siblings, ["validate", "canonicalize"]),
    ("one clique", shapes.clique, ["validate", "canonicalize"]),
    ("random order", shapes.shuffled, ["validate", "canonicalize"]),
    ("a fault in each call", shapes.faults, ["validate", "repair"]),
    ("repeated ids", shapes.repeated_ids, ["validate"]),
    ("noise", shapes.noise, ["repair"]),
    ("zeros", shapes.zeros, ["repair"]),
]


@dataclass
class Figures:
    best: float
    median: float


def timed(command: str) -> Figures:
    results = WORK / "hyperfine.json"
    subprocess.run(["hyperfine", "-N", "--ignore-failure", "--warmup", "1", "--runs", RUNS, "--export-json",
                    str(results), command], check=True, capture_output=True)
    [result] = json.loads(results.read_text())["results"]
    if not set(result["exit_codes"]) <= {0, 1, 3}:
        sys.exit(f"{command} failed")
    return Figures(result["min"], result["median"])


def peak_bytes(command: str) -> int:
    done = subprocess.run(["time", "-f", "%M", *command.split()], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=False)
    return int(done.stderr.split()[-1]) * 1024


def command_for(name: str, path: Path) -> str:
    return f"{TOOL} {COMMANDS[name][0]} {path}"


def measure_profile(title: str, path: Path, judged: bool) -> None:
    cut = WORK / "cut.data"
    cut.write_bytes(path.read_bytes()[:path.stat().st_size * 9 // 10])
    os.sync()
    print(f"\n{title}, {path.stat().st_size / 1e6:.1f} MB; repair gets it cut at 90%")
    print(f"{'':<14}{'seconds':>8}{'x md5sum':>10}{'(median)':>10}{'MB/s':>7}{'memory':>9}")
    for name, (_, most_time, most_memory) in COMMANDS.items():
        file = cut if name == "repair" else path
        command, size = command_for(name, file), file.stat().st_size
        md5, ours, memory = timed(f"md5sum {file}"), timed(command), peak_bytes(command) / size
        ratio = ours.best / md5.best
        met = ratio <= most_time and memory <= (most_memory or memory)
        limits = f"at most {most_time} x" + (f" and {most_memory} x" if most_memory else "")
        print(f"{name:<14}{ours.best:>8.3f}{ratio:>10.2f}{ours.median / md5.median:>10.2f}{size / 1e6 / ours.best:>7.0f}"
              f"{memory:>7.2f} x" + (f"   {'met' if met else 'MISSED'}: {limits}" if judged else ""), flush=True)


def measure_shapes() -> None:
    print("\nAwkward shapes of a million calls (or 100 MB), and the growth from a tenth of that")
    print(f"{'':<36}{'seconds':>8}{'growth':>8}{'MB':>8}{'growth':>8}")
    for title, make, names in SHAPES:
        paths = [WORK / "small.data", WORK / "large.data"]
        for path, count in zip(paths, [10**5, 10**6]):
            path.write_bytes(make(count))
        for name in names:
            (t0, m0), (t1, m1) = ((timed(c).best, peak_bytes(c)) for c in (command_for(name, p) for p in paths))
            print(f"{title:<22}{name:<14}{t1:>8.3f}{t1 / t0:>8.1f}{m1 / 1e6:>8.0f}{m1 / m0:>8.1f}", flush=True)


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    print(f"The best of {RUNS} runs, with the file in the page cache. Memory is the peak resident size.")
    for nodes in [10**7, 10**6]:
        path = WORK / "generated.data"
        subprocess.run([TOOL, "generate", "--nodes", str(nodes), "-o", str(path)], check=True)
        measure_profile(f"Generated, {nodes:,} CSDs", path, nodes == 10**7)
    real = Path(os.environ.get("DEEPDATA_PROFILES", "../shared/profiles")) / "healthy/large.data"
    if real.exists():
        measure_profile(real.name, real, False)
    measure_shapes()


main()
