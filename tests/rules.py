"""The verdict of spec/rules.md, and the counts and canonical form of a valid file, from fuzz/reference/.

That checker shares no code with the library. It is compiled on first use, which takes a second.
"""

import ctypes
import functools
import os
import shlex
import struct
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A label is a 64-bit hash, or one of these. A remainder is a placeholder that holds the difference
# between the header's totals and the calls that were kept.
PLACEHOLDER, REMAINDER = 0, 1

# Counters are in the order of codec.COUNTERS. A call is its counters and its callee's label.
Counts = tuple[int, ...]
Call = tuple[Counts, int]


class Numbers(ctypes.Structure):
    _fields_ = [("items", ctypes.c_void_p), ("count", ctypes.c_size_t)]


@dataclass
class Summary:
    """The arrays of tests/helpers/summary.c, each unpacked only if it is asked for."""

    packed_calls: bytes
    packed_edges: bytes
    packed_labels: bytes
    packed_coverage: bytes

    @functools.cached_property
    def calls(self) -> list[Call]:
        """The call of CSD n is at index n - 1."""
        return [(row[:8], row[8]) for row in struct.iter_unpack("9Q", self.packed_calls)]

    @functools.cached_property
    def call_set(self) -> Counter[Call]:
        return Counter(self.calls)

    @functools.cached_property
    def counter_set(self) -> Counter[Counts]:
        return Counter(counters for counters, _ in self.calls)

    @functools.cached_property
    def edges(self) -> list[tuple[int, int]]:
        """The caller and callee of CSD n are at index n - 1."""
        return list(struct.iter_unpack("2Q", self.packed_edges))

    @functools.cached_property
    def labels(self) -> list[int]:
        """The label of PS n is at index n - 1."""
        return memoryview(self.packed_labels).cast("Q").tolist()

    @functools.cached_property
    def coverage_set(self) -> Counter[Counts]:
        """The coverage counts of each record that has any."""
        numbers = iter(memoryview(self.packed_coverage).cast("Q"))
        return Counter(tuple(next(numbers) for _ in range(count)) for count in numbers)

    def total(self, counter: int) -> int:
        return sum(memoryview(self.packed_calls).cast("Q")[counter::9])


@functools.cache
def checker() -> ctypes.CDLL:
    sources = [ROOT / "tests/helpers/summary.c", *sorted(ROOT.glob("fuzz/reference/*.c"))]
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/checker.so"
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-std=c11", "-O2", "-shared", "-fPIC",
                        "-fno-semantic-interposition", f"-I{ROOT}/fuzz", *sources, "-o", path], check=True)
        library = ctypes.CDLL(path)
    library.is_valid.restype = library.summarize.restype = ctypes.c_bool
    library.canonical_form.restype = ctypes.c_size_t
    return library


def is_valid(data: bytes) -> bool:
    return bool(checker().is_valid(data, ctypes.c_size_t(len(data))))


def canonical(data: bytes) -> bytes | None:
    """Returns None for a file that is not valid, or whose order takes the reference too long to find."""
    find = functools.partial(checker().canonical_form, data, ctypes.c_size_t(len(data)))
    form = ctypes.create_string_buffer(find(None, ctypes.c_size_t(0)))
    return form.raw if find(form, ctypes.c_size_t(len(form))) else None


def summarize(data: bytes) -> Summary | None:
    """Returns None for a file that is not valid."""
    arrays = (Numbers * 4)()
    if not checker().summarize(data, ctypes.c_size_t(len(data)), arrays):
        return None
    summary = Summary(*(ctypes.string_at(array.items, 8 * array.count) for array in arrays))
    checker().release_summary(arrays)
    return summary
