"""Injures profiles as real ones are injured, and measures what repair gets back.

`make repair-rates` prints the table in docs/repair.md.
"""

import collections
import random
import subprocess
import sys

import codec

BLOCK = 4096


def unsized(data):
    at = codec.write(codec.decode(data[:300])[:1]).at("header", "csd")
    return data[:at] + bytes(32) + data[at + 32:]


class Original:
    """A healthy profile, with the place of each record."""

    def __init__(self, data):
        self.data = data
        self.profile, ends = codec.decode_with_offsets(data)
        self.places = list(zip(self.profile[1:], ends, ends[1:]))
        self.statics = next(start for r, start, _ in self.places if r["record"] == "ps")

    def outside(self, ranges):
        return [r for r, start, end in self.places if all(end <= low or start >= high for low, high in ranges)]


def label_of(ps):
    return tuple(ps["label"].values())


def is_placeholder(ps):
    return ps["label"]["module"] == b"lost+found"


def counters_of(csd):
    return tuple(csd.get(key, 0) for key in codec.COUNTERS)


def facts(profile, records=None):
    """What `records`, or all, say: counts, credits, edges, coverage and names. A fact that needs a
    record outside `records` is left out, and so is one that names a placeholder."""
    t = codec.tables(profile if records is None else records)
    name = {key: label_of(ps) for key, ps in t["ps"].items() if not is_placeholder(ps)}
    node = {key: name[pd["ps"]] for key, pd in t["pd"].items() if pd["ps"] in name}
    gap = {key for key, pd in t["pd"].items() if pd["ps"] in t["ps"] and b"lost_calls" in t["ps"][pd["ps"]]["label"]["name"]}
    calls = {key: csd for key, csd in t["csd"].items() if any(counters_of(csd)) and csd["callee"] not in gap}
    return {
        "counts": collections.Counter(map(counters_of, calls.values())),
        "credits": collections.Counter((node[c["callee"]], counters_of(c)) for c in calls.values() if c["callee"] in node),
        "edges": collections.Counter((node[key], node[calls[c]["callee"]], counters_of(calls[c]))
                                     for key in node for c in codec.entries(t["pd"][key])
                                     if c in calls and calls[c]["callee"] in node),
        "coverage": collections.Counter(tuple(pd["coverage"]) for pd in t["pd"].values() if any(pd.get("coverage", []))),
        "names": collections.Counter(name.values()),
    }


def score(original, lost_ranges, repaired):
    """For each kind of fact: how many survived the damage, how many of those repair kept, and how
    many it gives that the original never had."""
    truth, result = facts(original.profile), facts(codec.decode(repaired))
    survived = facts(original.profile, original.outside(lost_ranges))
    return {kind: (survived[kind].total(), (survived[kind] & result[kind]).total(), (result[kind] - truth[kind]).total())
            for kind in truth}


def overwritten(data, at, size, new):
    return data[:at] + new + data[at + size:], [(at, at + size)]


def injuries(original, other, rng):
    """Yields the name, the damaged bytes and the ranges of the original that are gone."""
    data, size = original.data, len(original.data)
    dynamic = rng.randrange(BLOCK, original.statics - 2 * BLOCK)
    static = rng.randrange(original.statics, size - 2 * BLOCK)
    for part, at in [("measurements", dynamic), ("names", static)]:
        yield f"killed in the {part}", unsized(data[:at]), [(at, size)]
        yield f"cut in the {part}", data[:at], [(at, size)]
        yield f"hole in the {part}", *overwritten(data, at, BLOCK + 1, b"")
        yield f"zeroed block in the {part}", *overwritten(data, at, BLOCK, bytes(BLOCK))
        yield f"garbage in the {part}", *overwritten(data, at, 500, rng.randbytes(500))
    yield "zeroed tail", *overwritten(data, static, size - static, bytes(size - static))
    yield "joined to another run", data + other, []
    yield "cut, then joined", data[:dynamic] + other, [(dynamic, size)]
    at = dynamic // BLOCK * BLOCK
    yield "a block of another run", *overwritten(data, at, BLOCK, other[at:at + BLOCK])
    yield "the rest from another run", *overwritten(data, at, size - at, other[at:])
    unwritten = [(start, end) for r, start, end in original.places if r["record"] in ("ps", "css") and static <= start < static + 2000]
    yield "procedures never written", *overwritten(data, unwritten[0][0], unwritten[-1][1] - unwritten[0][0], b"")


def measure(tool, seeds):
    totals = collections.defaultdict(lambda: collections.defaultdict(lambda: (0, 0, 0)))

    def run(*args, data=b""):
        done = subprocess.run([tool, *map(str, args), "-o", "-"], input=data, capture_output=True)
        assert done.returncode == (3 if args[0] == "repair" else 0), done.stderr.decode()
        return done.stdout

    for seed in seeds:
        recipe = ["generate", "--program-seed", seed, "--procs", 300, "--nodes", 3000, "--version", 8 + seed % 2,
                  "--coverage", ["dynamic", "dynamic", "none"][seed % 3], "--seed"]
        original, other = Original(run(*recipe, seed)), run(*recipe, seed + 1000)
        for name, damaged, lost in injuries(original, other, random.Random(seed)):
            for kind, figures in score(original, lost, run("repair", "-", data=damaged)).items():
                totals[name][kind] = tuple(map(sum, zip(totals[name][kind], figures)))
    return totals


if __name__ == "__main__":
    print("| Damage | Counts | Edges | Coverage | Names | False counts |\n|---|---|---|---|---|---|")
    for injury, kinds in measure(sys.argv[1], range(int(sys.argv[2]))).items():
        rates = [f"{100 * kinds[k][1] / kinds[k][0]:.2f}%" if kinds[k][0] else "-" for k in ["counts", "edges", "coverage", "names"]]
        print("|", " | ".join([injury, *rates, str(max(kinds["counts"][2], kinds["credits"][2]))]), "|")
