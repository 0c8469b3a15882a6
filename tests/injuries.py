"""Seeded random injuries to a profile, which keep track of where the original's bytes went.

Each injury is placed by an offset in the original, so that it can also be applied alone.
"""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import codec

BLOCK = 4096
MOST_SMALL_BYTES = 64


class Run(NamedTuple):
    """The `size` bytes from `origin` in the original now stand at `at`, unless they were overwritten."""

    origin: int
    at: int
    size: int


@dataclass(frozen=True)
class Injured:
    """An injured file. A text conversion comes last, so `data` and `runs` are as they were before it."""

    data: bytes
    runs: tuple[Run, ...] = ()
    conversion: Callable[[bytes], bytes] | None = None

    def __add__(self, other: "Injured") -> "Injured":
        moved = tuple(run._replace(at=run.at + len(self.data)) for run in other.runs)
        return Injured(self.data + other.data, self.runs + moved)

    def part(self, start: int, end: int | None = None) -> "Injured":
        data = self.data[start:end]
        spans = [(run, max(run.at, start), min(run.at + run.size, start + len(data))) for run in self.runs]
        return Injured(data, tuple(Run(run.origin + low - run.at, low - start, high - low)
                                   for run, low, high in spans if low < high))

    def overwritten(self, at: int, new: bytes) -> "Injured":
        return Injured(self.data[:at] + new[:len(self.data) - at] + self.data[at + len(new):], self.runs)

    def places(self, origin: int) -> Iterator[int]:
        """Yields each offset at which a byte of the original would now be."""
        return (at + origin - first for first, at, size in self.runs if first <= origin < first + size)

    def holds(self, origin: int, record: bytes) -> bool:
        """Whether a record of the original is still there, unchanged and in a row."""
        for first, at, size in self.runs:
            if first <= origin < first + size and self.data.startswith(record, at + origin - first):
                return self.conversion is None or self.conversion(record) == record
        return False

    def file(self) -> bytes:
        return self.conversion(self.data) if self.conversion else self.data


@dataclass(frozen=True)
class Injury:
    """`change` is given the file and the offset that `origin` has in it by then."""

    kind: str
    description: str
    origin: int | None
    change: Callable[[Injured, int], Injured]


def log_uniform(rng: random.Random, least: int, most: int) -> int:
    return min(most, int(math.exp(rng.uniform(math.log(least), math.log(most + 1)))))


def flip(at: int, bit: int) -> Injury:
    return Injury("flip", f"bit {bit} of byte {at} flipped", at,
                  lambda file, now: file.overwritten(now, bytes([file.data[now] ^ 1 << bit])))


def overwrite(at: int, new: bytes) -> Injury:
    return Injury("overwrite", f"{len(new)} bytes overwritten at {at}", at, lambda file, now: file.overwritten(now, new))


def insert(at: int, new: bytes) -> Injury:
    return Injury("insert", f"{len(new)} bytes inserted at {at}", at,
                  lambda file, now: file.part(0, now) + Injured(new) + file.part(now))


def remove(kind: str, at: int, size: int) -> Injury:
    return Injury(kind, f"{size} bytes removed at {at}", at, lambda file, now: file.part(0, now) + file.part(now + size))


def zero(at: int, size: int) -> Injury:
    return Injury("zeros", f"{size} bytes zeroed at {at}", at, lambda file, now: file.overwritten(now, bytes(size)))


def swap(at: int, size: int, distance: int) -> Injury:
    def change(file: Injured, now: int) -> Injured:
        other = now + distance
        return (file.part(0, now) + file.part(other, other + size) + file.part(now + size, other)
                + file.part(now, now + size) + file.part(other + size))
    return Injury("swap", f"{size} bytes at {at} swapped with those at {at + distance}", at, change)


def repeat(at: int, size: int) -> Injury:
    return Injury("repeat", f"{size} bytes at {at} repeated", at, lambda file, now: file.part(0, now + size) + file.part(now))


def cut(at: int) -> Injury:
    return Injury("cut", f"cut at {at}", at, lambda file, now: file.part(0, now))


def kill(at: int, sizes_at: int) -> Injury:
    """The runtime fills in the header's four sizes last, so a killed writer leaves them 0."""
    return Injury("kill", f"writer killed at {at}", at,
                  lambda file, now: file.overwritten(sizes_at, bytes(32)).part(0, now))


CONVERSIONS: dict[str, Callable[[bytes], bytes]] = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "latin-1": lambda data: data.decode("latin-1").encode(),
    "u+fffd": lambda data: data.decode(errors="replace").encode(),
    "utf-16": lambda data: b"\xff\xfe" + data.decode("latin-1").encode("utf-16-le"),
}


def convert(kind: str) -> Injury:
    return Injury(kind, f"converted as text ({kind})", None, lambda file, _: replace(file, conversion=CONVERSIONS[kind]))


WEIGHTS = {"flip": 20, "overwrite": 14, "drop": 10, "insert": 10, "hole": 12, "zeros": 12, "swap": 6, "repeat": 6,
           "cut": 3, "kill": 3, **dict.fromkeys(CONVERSIONS, 1)}


def offset_of_sizes(data: bytes) -> int:
    reader = codec.Reader(data, len(codec.MAGIC) + 2)
    reader.text()
    return int(reader.at) + 8


def draw_offset(rng: random.Random, data: bytes, focus: int | None) -> int:
    """The header is tiny but everything depends on it, so it gets a share of its own."""
    if rng.random() < 0.06:
        return rng.randrange(offset_of_sizes(data) + 40)
    return rng.randrange(focus if focus and rng.random() < 0.5 else len(data))


def draw_stretch(rng: random.Random, at: int, file_size: int) -> tuple[int, int]:
    """Some stretches begin at a block's edge, as a disk's faults do, so that first blocks get lost too."""
    size = log_uniform(rng, 1, file_size * 95 // 100)
    start = min(at, file_size - size)
    return start - start % rng.choice([1, 1, 1, 1, 1, 1, 512, BLOCK]), size


def draw_swap(rng: random.Random, at: int, file_size: int) -> Injury:
    size = log_uniform(rng, 1, file_size // 4)
    start = min(at, file_size - 2 * size)
    return swap(start, size, log_uniform(rng, size, file_size - start - size) if rng.random() < 0.5 else size)


def draw_injury(rng: random.Random, data: bytes, focus: int | None) -> Injury:
    [kind] = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
    at, small = draw_offset(rng, data, focus), log_uniform(rng, 1, MOST_SMALL_BYTES)
    makers: dict[str, Callable[[], Injury]] = {
        "flip": lambda: flip(at, rng.randrange(8)),
        "overwrite": lambda: overwrite(at, rng.randbytes(small)),
        "drop": lambda: remove("drop", at, small),
        "insert": lambda: insert(at, rng.randbytes(small)),
        "hole": lambda: remove("hole", *draw_stretch(rng, at, len(data))),
        "zeros": lambda: zero(*draw_stretch(rng, at, len(data))),
        "swap": lambda: draw_swap(rng, at, len(data)),
        "repeat": lambda: repeat(*draw_stretch(rng, at, len(data))),
        "cut": lambda: cut(at),
        "kill": lambda: kill(at, offset_of_sizes(data)),
    }
    return convert(kind) if kind in CONVERSIONS else makers[kind]()


def draw(rng: random.Random, data: bytes, focus: int | None = None) -> list[Injury]:
    """Draws one to three injuries, of which half aim at the first `focus` bytes if that is given.
    A writer is killed before anything else befalls its file, and a text conversion comes last."""
    drawn = [draw_injury(rng, data, focus) for _ in range(rng.choice([1, 1, 2, 3]))]
    placed = sorted((injury for injury in drawn if injury.origin is not None), key=lambda injury: injury.kind != "kill")
    return placed + [injury for injury in drawn if injury.origin is None][:1]


def apply(data: bytes, injuries: list[Injury]) -> tuple[Injured, list[Injury]]:
    """Returns the file and the injuries that took place. One whose place is already gone is left out."""
    file, applied = Injured(data, (Run(0, 0, len(data)),)), []
    for injury in injuries:
        now = 0 if injury.origin is None else next(file.places(injury.origin), None)
        if now is not None:
            file = injury.change(file, now)
            applied.append(injury)
    return file, applied
