#!/usr/bin/env python3
"""A small reader of Deep.data, after spec/format.md. It prints what `deepdata conformance --totals` asks for.

It checks no rule but those that it trips over.
"""

import sys
from collections import Counter, defaultdict

# The counters in the order of the file and of the output, each with its bit in the mask.
COUNTERS = {"exits": 0x2, "fails": 0x4, "redos": 0x40, "excps": 0x80, "quanta": 0x100, "call_seqs": 0x8, "allocs": 0x10, "words": 0x20}
END, CSS, CSD, PS, PD = range(5)


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            sys.exit("the file is cut short")
        return self.data[self.at - size:self.at]

    def number(self) -> int:
        groups = [self.take(1)[0]]
        while groups[-1] >= 0x80:
            groups += self.take(1)
        return sum((group & 0x7F) << 7 * nth for nth, group in enumerate(reversed(groups)))

    def skip(self, fields: str, times: int = 1) -> None:
        """Passes over numbers (n), strings (s) and bytes (b)."""
        for _ in range(times):
            for field in fields:
                size = 1 if field == "b" else self.number()
                self.take(0 if field == "n" else size)


def skip_static(r: Reader, tag: int, version: int, coverage: int) -> None:
    kind = r.take(1)[0]
    if tag == CSS:
        r.skip("ns" * (kind == 0) + "s" * (version >= 9) + "ns")
        return
    r.skip("s" * (kind == 2) + "sssnn" + "snb")
    r.skip("n", r.number())
    if coverage:
        r.skip("snn" if coverage == 1 else "sn", r.number())


def read_pd(r: Reader, coverage: int) -> int:
    """Returns the id of its procedure."""
    ps, slots = r.number(), r.number()
    r.skip("n", r.number() if coverage == 2 else 0)
    for _ in range(slots):
        is_list = r.take(1)[0] != 0
        while r.number() != 0 and is_list:
            pass
    return ps


def read_sums(r: Reader) -> dict[int, Counter[str]]:
    version = [b"Mercury deep profiler data version %d\n" % known for known in (8, 9)].index(r.take(37)) + 8
    r.skip("s")
    coverage = r.take(40)[1] >> 4 & 3
    r.skip("n", 5)
    calls: list[tuple[int, dict[str, int]]] = []
    ps_of: dict[int, int] = {}
    while r.at < len(r.data) and (tag := r.take(1)[0]) != END:
        record = r.number()
        if tag == CSD:
            callee, mask = r.number(), r.number()
            calls.append((callee, {name: r.number() for name, bit in COUNTERS.items() if mask & bit}))
        elif tag == PD:
            ps_of[record] = read_pd(r, coverage)
        else:
            skip_static(r, tag, version, coverage)
    sums: dict[int, Counter[str]] = defaultdict(Counter)
    for callee, counters in calls:
        sums[ps_of[callee]].update(counters)
    return sums


with open(sys.argv[1], "rb") as file:
    for procedure, total in read_sums(Reader(file.read())).items():
        print(procedure, *(total[name] for name in COUNTERS))
