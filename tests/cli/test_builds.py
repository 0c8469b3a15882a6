"""How `compare` pairs the procedures of two builds. DEEPDATA_SEED gives other generated builds."""

import collections
import os
import random
import re

import codec
import samples
from cli.support import Case, real

LINE_IN_NAME = re.compile(rb"(?:(?<=_m_)\d+$)|(?:(?<=__)\d+(?=__\d))")
COPY_NUMBER = re.compile(rb"(?<=__ho)\d+")


def rebuilt(profile, rng):
    """The same run, after comments were added and removed here and there and the copies were renumbered."""
    procs = [r for r in profile if r["record"] == "ps"]
    names = b"\0".join(ps["label"]["name"] for ps in procs)
    numbers = sorted(set(COPY_NUMBER.findall(names)))
    new_number = dict(zip(numbers, rng.sample(range(1, len(numbers) + 4), len(numbers))))
    lines = {r["line"] for r in profile if "line" in r} | {int(n) for ps in procs for n in LINE_IN_NAME.findall(ps["label"]["name"])}
    new_line, last, odds = {0: 0}, 0, rng.choice([0.02, 0.2, 0.9])
    for line in sorted(lines - {0}):
        new_line[line] = new_line[last] + (rng.randint(1, 30) if rng.random() < odds else line - last)
        last = line

    def moved(record):
        record = {**record, "line": new_line[record["line"]]} if "line" in record else record
        if "label" in record:
            name = LINE_IN_NAME.sub(lambda m: b"%d" % new_line[int(m[0])], record["label"]["name"])
            record["label"] = {**record["label"], "name": COPY_NUMBER.sub(lambda m: b"%d" % new_number[m[0]], name)}
        return record

    return [moved(record) for record in profile]


def tagged(profile, extra):
    """Each procedure's own words become its PS id times 1,000 plus `extra`, so a row shows whom it holds."""
    t = codec.tables(profile)
    first = {t["pd"][csd["callee"]]["ps"]: csd["id"] for csd in t["csd"].values()}
    words = {csd: 1000 * ps + extra for ps, csd in first.items()}
    return [{**r, "allocs": 0, "words": words.get(r["id"], 0)} if r["record"] == "csd" else r for r in profile]


def build(procs):
    """Each procedure is its own cost and those that it calls. A name that is no key costs nothing."""
    b = samples.Builder(coverage=0)
    for name in dict.fromkeys([*procs, *(callee for _, *callees in procs.values() for callee in callees)]):
        b.proc(name, procs.get(name, [0])[1:])

    def run(caller, slot, name):
        cost, *callees = procs.get(name, [0])
        b.call(caller, slot, (caller, slot, name), name, exits=1, call_seqs=1, words=cost)
        for i, callee in enumerate(callees):
            run((caller, slot, name), i, callee)

    for top in procs:
        if not any(top in callees for callees in procs.values()):
            run("root", 0, top)
    return codec.encode(b.build())


class Builds(Case):
    def rows(self, old, new, *args):
        files = [self.file(name, x) if isinstance(x, bytes) else x for name, x in [("old", old), ("new", new)]]
        return self.lines("compare", "--json", "--limit", 0, *args, *files)[0]["procedures"]

    def changes(self, old, new):
        """The own costs that changed, by the row's name, with a + after that of a sum."""
        rows = self.rows(build(old), build(new), "--by", "words")
        return {row["name"].partition("/")[0].removeprefix("demo.") + "+" * bool(row["sum"]): (row["own"]["old"], row["own"]["new"])
                for row in rows if row["own"]["change"]}


class Edits(Builds):
    def test_a_comment_changes_nothing_and_a_slow_lambda_stands_out(self):
        old = {"lambda_demo_m_12": [1], "lambda_demo_m_13": [2], "lambda2_demo_m_13": [3], "lambda_demo_m_14": [4]}
        new = {"lambda_demo_m_13": [1], "lambda_demo_m_14": [2], "lambda2_demo_m_14": [3], "lambda_demo_m_15": [4]}
        self.assertEqual(self.changes(old, new), {})
        self.assertEqual(self.changes(old, {**new, "lambda2_demo_m_14": [30]}), {"lambda2_demo_m_14": (3, 30)})
        self.assertEqual(self.changes(old, {**new, "lambda_demo_m_14": [20, "f"]}), {"lambda_demo_m_14": (2, 20)})

    def test_lambdas_are_told_apart_by_their_calls(self):
        old = {"lambda_demo_m_12": [1, "f"], "lambda_demo_m_13": [2, "g"]}
        new = {"lambda_demo_m_12": [20, "g"], "lambda_demo_m_13": [5, "h"]}
        self.assertEqual(self.changes(old, new), {"lambda_demo_m_12": (2, 20), "lambda_demo_m+": (1, 5)})

    def test_copies_follow_their_callers(self):
        old = {"main": [0, "start", "t__ho2", "t__ho3"], "t__ho2": [1, "u__ho4"], "t__ho3": [2, "u__ho5"], "u__ho4": [3], "u__ho5": [4]}
        new = {"main": [0, "start", "t__ho4", "t__ho3"], "t__ho4": [1, "u__ho6"], "t__ho3": [2, "u__ho4"], "u__ho6": [3], "u__ho4": [40],
               "start": [0, "t__ho2"], "t__ho2": [7]}
        self.assertEqual(self.changes(old, new), {"t__ho2": (0, 7), "u__ho4": (4, 40)})

    def test_copies_stay_paired_when_their_source_is_edited(self):
        old = {"main": [0, "t__ho1", "t__ho2"], "t__ho1": [1], "t__ho2": [2]}
        new = {"main": [0, "t__ho2", "t__ho3"], "t__ho2": [10, "f"], "t__ho3": [20, "f"]}
        self.assertEqual(self.changes(old, new), {"t__ho2": (1, 10), "t__ho3": (2, 20)})

    def test_a_sum_holds_each_cost_once(self):
        old = build({"main": [0, "t__ho1"], "t__ho1": [1, "t__ho2"], "t__ho2": [2, "f"], "f": [100]})
        new = build({"main": [0, "t__ho1", "t__ho2"], "t__ho1": [4, "t__ho3"], "t__ho2": [8, "t__ho4"], "t__ho3": [16, "f"], "t__ho4": [32], "f": [100]})
        [row] = [row for row in self.rows(old, new, "--by", "words") if row["sum"]]
        self.assertEqual((row["name"], row["sum"]), ("demo.t", {"old": 2, "new": 4}))
        self.assertEqual([row[key][side] for key in ("own", "total") for side in ("old", "new")], [3, 60, 103, 160])
        self.assertRegex(self.run_tool("compare", "old", "new").out, r"(?s)demo.t \(sum\)\n.*\(sum\) adds up")

    def test_two_runs_of_one_build_need_no_sums(self):
        self.assertEqual(self.changes({"t__ho1": [1], "t__ho2": [2]}, {"t__ho1": [1], "t__ho2": [20]}), {"t__ho2": (2, 20)})


class Generated(Builds):
    def programs(self, rng, count):
        for n in range(count):
            seed = rng.randrange(10**9)
            if n % 5:
                yield codec.decode(self.generated(seed, 150, "--procs", 70, "--coverage", "none"))
            else:
                self.run_tool("generate", "--pair", "--seed", seed, "--nodes", 150, "--procs", 45, "-o", f"{n}.data")
                yield codec.decode((self.dir / f"{n}.data").read_bytes())

    def test_moved_lines_and_renumbered_copies_change_nothing(self):
        rng = random.Random(os.environ.get("DEEPDATA_SEED", 1))
        for profile in self.programs(rng, 50):
            builds = [self.file(f"build{n}", codec.encode(rebuilt(profile, rng))) for n in range(5)]
            for old, new in ((a, b) for a in builds for b in builds if a != b):
                self.assertEqual(self.rows(old, new), [])

    def test_no_pair_is_wrong_and_most_are_made(self):
        rng = random.Random(os.environ.get("DEEPDATA_SEED", 2))
        made_up = collections.Counter()
        for profile in self.programs(rng, 30):
            for row in self.rows(codec.encode(tagged(profile, 1)), codec.encode(rebuilt(tagged(profile, 2), rng)), "--by", "words"):
                parts = row["sum"]["old"] if row["sum"] else 1
                self.assertEqual(row["own"]["change"], 0 if row["name"].startswith("Mercury") else parts, row)
                made_up["summed" if row["sum"] else "paired"] += parts * bool(row["sum"] or row["old_name"] != row["new_name"])
        self.assertGreater(made_up["paired"], 3 * made_up["summed"])


class Real(Builds):
    def changed(self, old, new):
        return {row["name"]: row["total"]["change"] for row in self.rows(real(f"healthy/{old}.data"), real(f"healthy/{new}.data"))}

    def test_one_added_comment(self):
        self.assertEqual(self.changed("lambda-old", "lambda-new"), {})

    def test_one_slow_lambda(self):
        grown = ["lambdas.lambda_lambdas_m_15/2+1-0", "lambdas.burn/2+1-0", "lambdas.total/3+1-0", "lambdas.main/2-0", "Mercury runtime.Mercury runtime/0-0"]
        for old in ["lambda-old", "lambda-new"]:
            self.assertEqual(self.changed(old, "lambda-slow"), {**dict.fromkeys(grown, 2_700_000), "int.+/3+1-0": 900_000, "int.-/3+1-0": 900_000})

    def test_one_added_copy(self):
        self.assertEqual(self.changed("ho-old", "ho-new"), {"hospec.total__ho1/3+1-0": 101, "list.ulength_acc/3-0": -101})

    def test_thousands_of_renumbered_copies(self):
        path = real("healthy/higher-O5.data")
        self.assertEqual(self.rows(path, codec.encode(rebuilt(codec.decode(path.read_bytes()), random.Random(3)))), [])
