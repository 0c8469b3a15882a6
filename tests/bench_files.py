"""The benchmark's large profiles, each built when it is first needed and then kept."""

import math
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import codec

CSDS = 10**7
HUGE_BYTES = 2_200_000_000
CSDS_FOR_A_PROCEDURE = 5

# A hole is as long as one that a failed write leaves.
HOLE_BYTES = 4097

NUMBERINGS = {"renumbered": "reversed", "permuted": "random"}


def real_profile() -> Path:
    return Path(os.environ.get("DEEPDATA_PROFILES", "../shared/profiles")) / "healthy/large.data"


def csds_in(path: Path) -> int:
    with path.open("rb") as file:
        return int(codec.decode(file.read(4096))[0]["sizes"]["csd"])  # type: ignore[no-untyped-call]


def write_cut(healthy: Path, out: Path) -> None:
    shutil.copyfile(healthy, out)
    os.truncate(out, healthy.stat().st_size * 9 // 10)


def write_holed(healthy: Path, out: Path) -> None:
    data = memoryview(healthy.read_bytes())
    with out.open("wb") as file:
        file.writelines([data[:len(data) // 2], data[len(data) // 2 + HOLE_BYTES:]])


def without_statics(data: bytes) -> bytes:
    """The statics start with the root's PS, whose label is the first to name the runtime."""
    return data[:data.index(b"\3\1\0\x0fMercury runtime")]


@dataclass
class Files:
    tool: str
    folder: Path

    def path(self, source: str, state: str = "healthy") -> Path:
        """A file gets its name only when it is whole, so that an interrupted build is not reused."""
        path = self.folder / (f"{source}.data" if state == "healthy" else f"{source}-{state}.data")
        if not path.exists():
            self.write(source, state, path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
        return path

    def write(self, source: str, state: str, out: Path) -> None:
        if state in NUMBERINGS:
            self.repeat_tree(self.path(source), 1, NUMBERINGS[state], out)
        elif state == "cut":
            write_cut(self.path(source), out)
        elif state == "holed":
            write_holed(self.path(source), out)
        elif state == "paired":
            named = out.with_suffix(".data")  # The procrep's name follows from this one.
            subprocess.run([self.tool, "generate", "--pair", "--nodes", str(CSDS), "-o", named], check=True)
            named.rename(out)
        elif state == "huge-cut":
            self.write_huge_cut(source, out)
        elif source == "real":
            self.repeat_tree(real_profile(), math.ceil(CSDS / csds_in(real_profile())), "runtime", out)
        else:
            subprocess.run([self.tool, "generate", "--nodes", str(CSDS), "-o", out], check=True)

    def nameless_run_and_donor(self, procs: int) -> tuple[Path, Path]:
        """Writes two runs of one executable, of which the first is cut before its statics."""
        recipe = f"generate --procs {procs} --program-seed 1 --nodes {CSDS_FOR_A_PROCEDURE * procs}".split()
        cut, donor = self.folder / "nameless.data", self.folder / "donor.data"
        for seed, path in enumerate([cut, donor], start=1):
            subprocess.run([self.tool, *recipe, "--seed", str(seed), "-o", path], check=True)
        cut.write_bytes(without_statics(cut.read_bytes()))
        return cut, donor

    def write_huge_cut(self, source: str, out: Path) -> None:
        """The statics are written only once, so a tenth is added to make sure of the size."""
        healthy = self.path(source)
        self.repeat_tree(healthy, math.ceil(1.1 * HUGE_BYTES / healthy.stat().st_size), "runtime", out)
        os.truncate(out, HUGE_BYTES)

    def repeat_tree(self, profile: Path, copies: int, numbering: str, out: Path) -> None:
        program, code = self.folder.resolve() / "repeat_tree", Path(__file__).parent / "helpers/repeat_tree.c"
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-O2", code, "-o", program], check=True)
        with out.open("wb") as file:
            subprocess.run([program, profile, str(copies), numbering], stdout=file, check=True)
