"""`make bench`: time as a ratio to md5sum's on the same file, and peak memory as a multiple of it.

The large files are kept in the folder. Delete them to have them built again.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import shapes
from bench_files import Files, real_profile

RUNS = os.environ.get("BENCH_RUNS", "5")
WRITING_COMMANDS = ["canonicalize", "merge", "repair"]
TODAYS = ["mutual", "overlap-b"]
TODAYS_COMMANDS = ["validate", "validate --pair", "top", "canonicalize"]
DONOR_PROCEDURES = [3_000, 30_000, 100_000]
FOLDER_FILES = 200
RUNS_OF = {"parse": ["parse", "parse-in1", "parse-in2", "parse-run1", "parse-run2"], "higher": ["higher-in1", "killed-full", "overlap-a", "overlap-b"]}


class Row(NamedTuple):
    """A command, and the state of the file that it gets."""

    command: str
    state: str


ROWS = [
    Row("validate", "healthy"),
    Row("validate", "cut"),
    Row("validate", "holed"),
    Row("validate", "renumbered"),
    Row("validate", "permuted"),
    Row("validate --strict --pair", "paired"),
    Row("roundtrip", "healthy"),
    Row("canonicalize", "healthy"),
    Row("merge", "healthy"),
    Row("repair", "cut"),
    Row("stats", "healthy"),
    Row("top", "healthy"),
    Row("graph", "healthy"),
]

SHAPES: list[tuple[str, Callable[[int], bytes], list[str]]] = [
    ("one chain", shapes.chain, ["validate", "canonicalize", "merge"]),
    ("one list", shapes.long_list, ["validate", "canonicalize", "merge"]),
    ("identical siblings", shapes.siblings, ["validate", "canonicalize", "merge"]),
    ("one clique", shapes.clique, ["validate", "canonicalize", "merge"]),
    ("random order", shapes.shuffled, ["validate", "canonicalize", "merge"]),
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
    with tempfile.NamedTemporaryFile() as results:
        subprocess.run(["hyperfine", "-N", "--ignore-failure", "--warmup", "1", "--runs", RUNS, "--export-json",
                        results.name, command], check=True, capture_output=True)
        [result] = json.loads(Path(results.name).read_text())["results"]
    if not set(result["exit_codes"]) <= {0, 1, 3}:
        sys.exit(f"{command} failed")
    return Figures(result["min"], result["median"])


def run_once(command: str) -> tuple[int, float, int]:
    """Returns the exit status, the seconds, and the peak memory in bytes."""
    done = subprocess.run(["time", "-f", "%e %M", *command.split()], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=False)
    seconds, kibibytes = done.stderr.split()[-2:]
    return done.returncode, float(seconds), int(kibibytes) * 1024


def command_line(tool: str, command: str, path: Path) -> str:
    return f"{tool} {command} {path}" + " -o /dev/null" * (command in WRITING_COMMANDS)


def expected_status(row: Row) -> int:
    return 3 if row.command == "repair" else int(row.state in ("cut", "holed"))


def run_checked(tool: str, row: Row, path: Path) -> tuple[float, int]:
    """Returns the seconds and the peak memory. A command that gives up early is quick, so its status must be right."""
    command = command_line(tool, row.command, path)
    status, seconds, peak = run_once(command)
    if status != expected_status(row):
        sys.exit(f"{command} exited with {status}, not {expected_status(row)}")
    return seconds, peak


def measure_row(tool: str, title: str, row: Row, path: Path) -> None:
    os.sync()
    command, size = command_line(tool, row.command, path), path.stat().st_size
    (_, peak), md5, ours = run_checked(tool, row, path), timed(f"md5sum {path}"), timed(command)
    ratio = ours.best / md5.best
    print(f"{title:<44}{size / 1e6:>6.0f}{ours.best:>9.3f}{ratio:>10.2f}{ours.median / md5.median:>10.2f}"
          f"{peak / size:>7.2f} x", flush=True)


def chosen_rows(pattern: str) -> list[tuple[str, str, Row]]:
    """Returns the title, the source and the row of each measurement whose title matches."""
    sources = ["real"] * real_profile().exists() + ["generated"]
    rows = [(f"{source} {row.command} {row.state}", source, row) for source in sources for row in ROWS
            if source == "generated" or row.state != "paired"]
    return [row for row in rows if re.search(pattern, row[0])]


def measure_profiles(files: Files, pattern: str) -> None:
    rows = chosen_rows(pattern)
    if rows:
        print(f"The best of {RUNS} runs on ten million CSDs, with the file in the page cache. Memory is the peak resident size.")
        print(f"{'':<44}{'MB':>6}{'seconds':>9}{'x md5sum':>10}{'(median)':>10}{'memory':>9}")
    for title, source, row in rows:
        measure_row(files.tool, title, row, files.path(source, row.state))


def measure_todays(tool: str, pattern: str) -> None:
    """A usual profile is small, and nearly all statics."""
    folder = Path(os.environ.get("DEEPDATA_REAL", "build/real"), "healthy")
    rows = [(f"today {command} {name}", command, folder / f"{name}.data") for name in TODAYS for command in TODAYS_COMMANDS]
    rows = [row for row in rows if re.search(pattern, row[0]) and row[2].exists()]
    if rows:
        print(f"\nProfiles of today's Mercury\n{'':<44}{'MB':>6}{'seconds':>9}{'x md5sum':>10}")
    for title, command, path in rows:
        read = [path, path.with_suffix(".procrep")] if "--pair" in command else [path]
        md5, ours = timed(f"md5sum {' '.join(map(str, read))}").best, timed(command_line(tool, command, path)).best
        print(f"{title:<44}{sum(file.stat().st_size for file in read) / 1e6:>6.0f}{ours:>9.3f}{ours / md5:>10.2f}", flush=True)


def measure_folder(files: Files, pattern: str) -> None:
    """The folder holds links to today's profiles, each in turn. md5sum reads them on one core."""
    title = f"today validate folder of {FOLDER_FILES}"
    profiles = sorted(Path(os.environ.get("DEEPDATA_REAL", "build/real"), "healthy").resolve().glob("*.data"))
    if not profiles or not re.search(pattern, title):
        return
    with tempfile.TemporaryDirectory(dir=files.folder) as folder:
        links = [Path(folder, f"{number:03}.data") for number in range(FOLDER_FILES)]
        for number, link in enumerate(links):
            link.symlink_to(profiles[number % len(profiles)])
        md5, ours = timed(f"md5sum {' '.join(map(str, links))}").best, timed(f"{files.tool} validate {folder}").best
        print(f"{title:<44}{sum(link.stat().st_size for link in links) / 1e6:>6.0f}{ours:>9.3f}{ours / md5:>10.2f}", flush=True)


def measure_runs(files: Files, pattern: str) -> None:
    """Each folder holds links to the real runs of one executable, each in turn."""
    healthy = Path(os.environ.get("DEEPDATA_REAL", "build/real"), "healthy").resolve()
    for name, runs in RUNS_OF.items():
        if not healthy.exists() or not re.search(pattern, f"merge {name}"):
            continue
        with tempfile.TemporaryDirectory(dir=files.folder) as folder:
            for number in range(FOLDER_FILES):
                Path(folder, f"{number:03}.data").symlink_to(healthy / f"{runs[number % len(runs)]}.data")
            checking = timed(f"{files.tool} validate {folder}").best
            print(f"\n{f'{FOLDER_FILES} runs of {name}':<44}{'peak MB':>8}{'seconds':>9}{'x validate':>12}")
            for title, rest in [("merge", "-o /dev/null"), ("validate --pair --procrep", f"{healthy / runs[0]}.procrep")]:
                command = f"{files.tool} {title} {rest} {folder}"
                status, _, peak = run_once(command)
                if status != 0:
                    sys.exit(f"{command} exited with {status}")
                seconds = timed(command).best
                print(f"{title:<44}{peak / 1e6:>8.0f}{seconds:>9.3f}{seconds / checking:>12.2f}", flush=True)


def measure_shapes(files: Files, pattern: str) -> None:
    rows = [(title, make, command) for title, make, commands in SHAPES for command in commands
            if re.search(pattern, f"shape {title} {command}")]
    if rows:
        print("\nAwkward shapes of a million calls (or 100 MB), and the growth from a tenth of that")
        print(f"{'':<36}{'seconds':>8}{'growth':>8}{'MB':>8}{'growth':>8}")
    for title, make, command in rows:
        (t0, m0), (t1, m1) = (measure_shape(files, command, make(count)) for count in [10**5, 10**6])
        print(f"{title:<22}{command:<14}{t1:>8.3f}{t1 / t0:>8.1f}{m1 / 1e6:>8.0f}{m1 / m0:>8.1f}", flush=True)


def measure_shape(files: Files, command: str, data: bytes) -> tuple[float, int]:
    path = files.folder / "shape.data"
    path.write_bytes(data)
    line = command_line(files.tool, command, path)
    return timed(line).best, run_once(line)[2]


def measure_donors(files: Files, pattern: str) -> None:
    sizes = [procs for procs in DONOR_PROCEDURES if re.search(pattern, f"donor {procs}")]
    if sizes:
        print("\nRepair of a run that is cut before its statics, with a donor and without")
        print(f"{'procedures':<12}{'seconds':>8}{'without':>9}{'us each':>9}{'inferred':>10}{'lost':>8}")
    for procs in sizes:
        measure_donor(files, procs)


def measure_donor(files: Files, procs: int) -> None:
    """A matcher that gives up is quick, so the row also shows how many names came back."""
    cut, donor = files.nameless_run_and_donor(procs)
    alone = command_line(files.tool, "repair", cut)
    command = f"{alone} --donor {donor}"
    seconds = timed(command).best
    summary = json.loads(subprocess.run([*command.split(), "--json"], capture_output=True, check=False).stdout)["summary"]
    print(f"{procs:<12}{seconds:>8.3f}{timed(alone).best:>9.3f}{seconds / procs * 1e6:>9.1f}"
          f"{summary['names_inferred']:>10}{summary['names_lost']:>8}", flush=True)


def huge_file(files: Files) -> Path:
    return files.path("real" if real_profile().exists() else "generated", "huge-cut")


def measure_huge(files: Files) -> None:
    path = huge_file(files)
    seconds, peak = run_checked(files.tool, Row("repair", "cut"), path)
    print(f"repair of a cut file of {path.stat().st_size / 1e9:.1f} GB: {seconds:.1f} s, {peak / 1e9:.2f} GB")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", default="", metavar="REGEX",
                        help="run only the rows that match, such as 'real validate', 'repair cut', '^shape' or '^donor'")
    parser.add_argument("--huge", action="store_true", help="only repair a cut file of 2.2 GB")
    parser.add_argument("--build", action="store_true", help="build the files and measure nothing")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    files = Files(options.tool, options.folder)
    if options.build:
        paths = [huge_file(files)] if options.huge else [files.path(source, row.state) for _, source, row in chosen_rows(options.rows)]
        print(*dict.fromkeys(paths), sep="\n")
    elif options.huge:
        measure_huge(files)
    else:
        measure_profiles(files, options.rows)
        measure_todays(files.tool, options.rows)
        measure_folder(files, options.rows)
        measure_runs(files, options.rows)
        measure_shapes(files, options.rows)
        measure_donors(files, options.rows)


if __name__ == "__main__":
    main()
