import collections
import random

import codec
import samples
from cli.support import CORPUS, SAMPLE, Case, real, shared


def program(costs, **counters):
    """A run in which main calls each named procedure so many times. One with 0 is linked and never runs."""
    b = samples.Builder(coverage=0)
    for name in costs:
        b.proc(name)
    b.proc("main", list(costs))
    b.call("root", 0, "main", "main", exits=1, call_seqs=1, **counters)
    for slot, (name, calls) in enumerate(costs.items()):
        if calls:
            b.call("main", slot, name, name, exits=calls, call_seqs=calls)
    return codec.encode(b.build())


def at_line(line):
    return f"IntroducedFrom__pred__main__{line}__1"


def own_costs(data):
    t = codec.tables(codec.decode(data))
    own = collections.Counter()
    for csd in t["csd"].values():
        own[tuple(t["ps"][t["pd"][csd["callee"]]["ps"]]["label"].values())] += csd.get("words", 0)
    return own


class Compare(Case):
    def run_on(self, old, new, *args, **options):
        return self.run_tool("compare", *args, self.file("old", old), self.file("new", new), **options)

    def report(self, old, new, *args, **options):
        return self.lines("compare", "--json", "--limit", 0, *args, self.file("old", old), self.file("new", new), **options)[0]

    def pairs(self, old, new):
        rows = self.report(program(old), program(new))["procedures"]
        return {(row["own"]["old"], row["own"]["new"]) for row in rows if row["own"]["change"]}

    def test_the_table(self):
        out = self.run_on(program({"a": 1000, "b": 999, "c": 5}), program({"a": 3500, "b": 999, "d": 7})).out
        self.assertEqual([line.split() for line in out.splitlines()[:6]], [line.split() for line in [
            "call_seqs in all: 2,005 before, 4,507 now, +2,502 (+124.79%)",
            "old own new own change in total procedure",
            "1,000 3,500 +2,500 +250.0% +2,500 demo.a/2-0",
            "0 7 +7 new +7 demo.d/2-0 (new only)",
            "5 0 -5 -100.0% -5 demo.c/2-0 (old only)",
            "0 0 0 +0.0% +2,502 Mercury runtime.Mercury runtime/0-0"]])

    def test_changes_are_those_of_the_files(self):
        rng = random.Random(15)
        for _ in range(6):
            layout = ["--procs", 60, "--program-seed", rng.randrange(1000)]
            old, new = (self.generated(rng.randrange(1000), 400, *layout) for _ in range(2))
            before, after = own_costs(old), own_costs(new)
            report = self.report(old, new, "--by", "words")
            found = [(row["own"]["old"], row["own"]["new"]) for row in report["procedures"] if row["own"]["change"]]
            self.assertCountEqual(found, [(before[key], after[key]) for key in {*before, *after} if before[key] != after[key]])
            self.assertEqual([abs(b - a) for a, b in found], sorted((abs(b - a) for a, b in found), reverse=True))
            self.assertEqual((report["whole"]["old"], report["whole"]["new"]), (before.total(), after.total()))

    def test_a_run_whose_time_would_allow_a_wrap_gives_no_verdict(self):
        def run(calls, quanta):
            profile = codec.decode(program({"a": calls}))
            profile[0].update(user_quanta=quanta, instrument_quanta=0)
            return codec.encode(profile)
        base, wrapped = run(10**8, 40), run(43 * 10**8 % 2**32, 1720)
        for old, new in [(base, wrapped), (wrapped, base), (run(2 * 10**6, 0), wrapped)]:
            done = self.run_on(old, new, "--max-increase", 5, status=2)
            self.assertIn("may have wrapped", done.err)
            self.assertIn("86.00 s", done.out)
        self.run_on(base, run(10**8, 400), "--max-increase", 5)
        self.run_on(base, run(40 * 10**8, 1720), "--max-increase", 5, status=1)
        report = self.report(base, run(10**8, 41))
        self.assertEqual((report["old"]["seconds"], report["new"]["seconds"]), (2.0, 2.05))

    def test_a_real_wrap_does_not_pass(self):
        done = self.run_tool("compare", "--max-increase", 5, real("healthy/wrap-base.data"), real("special/wrap-big.data"), status=2)
        self.assertIn("run time: 6.75 s before, 283.20 s now", done.out)
        self.assertRegex(done.err, "wrap-big.data: no verdict, since a counter may have wrapped")

    def test_the_gate(self):
        old = program({"a": 999})
        for calls, limit, status in [(1002, "0.3", 0), (1003, "0.3", 1), (999, "0", 0), (1000, "0%", 1), (100, "0", 0)]:
            with self.subTest(calls=calls, limit=limit):
                out = self.run_on(old, program({"a": calls}), "--max-increase", limit, status=status).out
                self.assertIn("FAIL" if status else "pass", out.splitlines()[-1])
        self.run_on(old, program({"a": 10**9}))
        for limit in ["-1", "nan", "1e3", "", "5x", "."]:
            self.assertIn("percentage", self.run_on(old, old, "--max-increase", limit, status=2).err)

    def test_growth_from_nothing(self):
        args = ["--by", "quanta", "--max-increase", 1000]
        self.assertIn("has no quanta", self.run_on(program({}), program({}, quanta=1), *args, status=1).err)
        self.assertIsNone(self.report(program({}), program({}, quanta=1), *args, status=1)["whole"]["percent"])

    def test_a_lambda_whose_line_moved_is_the_same(self):
        self.assertEqual(self.pairs({at_line(9): 1, at_line(14): 2}, {at_line(14): 10, at_line(100): 20}), {(1, 10), (2, 20)})

    def test_lambdas_that_did_not_run_keep_the_others_in_order(self):
        self.assertEqual(self.pairs({at_line(9): 1, at_line(14): 0}, {at_line(10): 0, at_line(15): 20}), {(1, 0), (0, 20)})

    def test_a_new_lambda_does_not_take_the_place_of_an_old_one(self):
        old = {at_line(10): 1, at_line(14): 2}
        self.assertEqual(self.pairs(old, {at_line(12): 5, at_line(15): 10, at_line(19): 20}), {(3, 35)})
        old[at_line(20)] = 4
        self.assertEqual(self.pairs(old, {at_line(14): 2, at_line(20): 4, at_line(30): 50}), {(7, 56)})

    def test_a_renumbered_specialisation_is_the_same(self):
        name = "TypeSpecOf__pred__f__[T = int]_0_%d"
        self.assertEqual(self.pairs({name % 1: 3}, {name % 7: 4}), {(3, 4)})

    def test_no_verdict_on_figures_that_may_be_too_low(self):
        good = self.generated(1, 500)
        repaired = self.output("repair", "-", stdin=good[:3000], status=3)
        wrapped = program({"a": 5}, allocs=2 * 10**9, words=7)
        for unsure, key in [(repaired, "lost"), (wrapped, "counter_wrapped")]:
            for side, files in [("old", (unsure, good)), ("new", (good, unsure))]:
                with self.subTest(key=key, side=side):
                    self.assertIn("no verdict", self.run_on(*files, "--max-increase", 1, status=2).err)
                    report = self.report(*files, status=2)
                    self.assertEqual((report["verdict"], report[side][key]), ("none", True))

    def test_a_wrap_that_is_undone_gets_a_verdict(self):
        wrapped = (CORPUS / "cases/wrap-ports.data").read_bytes()
        less = codec.decode(wrapped)
        [call] = (record for record in less if record.get("exits", 0) + record.get("fails", 0) == 5 * 10**9)
        less[0]["call_seqs"] = (less[0]["call_seqs"] - call["call_seqs"] + 2) % 2**32
        call.update(exits=1, fails=1, call_seqs=2)
        report = self.report(codec.encode(less), wrapped, "--max-increase", 400, status=1)
        self.assertEqual(report["procedures"][0]["own"]["new"], 5 * 10**9)

    def test_an_invalid_file_is_not_a_slowdown(self):
        self.assertIn("needs a valid", self.run_tool("compare", SAMPLE, CORPUS / "invalid/shared-csd.data", status=2).err)

    def test_a_real_profile_equals_itself_in_another_numbering(self):
        data = shared("healthy/mandelbrot.data").read_bytes()
        report = self.report(data, self.output("canonicalize", "-", stdin=data), "--max-increase", 0)
        self.assertEqual((report["changed"], report["whole"]["new"]), (0, 202_594_363))
