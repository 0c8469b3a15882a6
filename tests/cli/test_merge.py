"""deepdata merge. The fuzz target of that name checks its properties on any input."""

import collections
import gzip
import os
import random

import codec
import meaning
import samples
from cli.support import CORPUS, PLAIN_TOOL, SAMPLE, Case, real

METRICS = ["quanta", "call_seqs", "allocs", "words"]


def run_of(*calls):
    """A run of a program in which main calls p, and p and q can call both. A call names two contexts, such as p2."""
    b = samples.Builder()
    b.proc("main", ["p"])
    b.proc("p", ["p", "q"], points=1)
    b.proc("q", ["p", "q"])
    b.call("root", 0, "main", "main")
    for caller, callee in [("main", "p"), *map(str.split, calls)]:
        b.call(caller, callee[0] == "q", callee, callee[0] if callee not in b.nodes else None)
    return b.build()


class Merging(Case):
    def merged(self, *runs, **options):
        files = [self.file(f"{i}.data", run if isinstance(run, bytes) else codec.encode(run)) for i, run in enumerate(runs)]
        return self.output("merge", *files, **options)

    def canonical(self, data, **options):
        return self.output("canonicalize", "-", stdin=data, **options)

    def figures(self, runs, kind, **options):
        sums = collections.Counter()
        for data in runs:
            for row in self.lines("top", "--json", "--limit", 0, "-", stdin=data, **options):
                if kind in row:
                    sums.update({(row["name"], metric): row[kind][metric] for metric in METRICS})
                    sums[row["name"], "calls"] += row["calls"]
        return +sums

    def contexts(self, data):
        return codec.decode(data[:200])[0]["sizes"]["pd"]

    def check_laws(self, runs, **options):
        """Returns the sum of the runs."""
        result = self.merged(*runs, **options)
        self.assertEqual(self.figures([result], "own", **options), self.figures(runs, "own", **options))
        regrouped = self.merged(runs[-1], self.merged(*reversed(runs[:-1]), **options), **options)
        self.assertEqual(self.canonical(regrouped, **options), self.canonical(result, **options))
        doubled = self.merged(result, result, **options)
        self.assertEqual(self.figures([doubled], "total", **options), self.figures([result, result], "total", **options))
        self.assertEqual(self.contexts(doubled), self.contexts(result))
        self.assertLessEqual(self.contexts(self.merged(runs[0], runs[0], **options)), self.contexts(runs[0]))
        return result

    def assert_flows(self, data, procrep, **options):
        [_, run] = self.lines("validate", "--strict", "--allow", "static-coverage", "--allow", "open-calls", "--json", "--pair",
                              "--procrep", procrep, "-", stdin=data, **options)
        self.assertGreater(run["flow"]["checked"], 0)


class Laws(Merging):
    def test_generated_runs(self):
        for seed in range(6):
            program = ["--program-seed", seed, "--procs", 12 + 9 * seed, "--coverage", ["none", "static", "dynamic"][seed % 3]]
            self.check_laws([self.generated(100 * seed + i, 300, *program) for i in range(3)])

    def test_generated_pairs_still_obey_their_procrep(self):
        for seed in range(4):
            for i in range(3):
                self.run_tool("generate", "--pair", "--program-seed", seed, "--procs", 30, "--seed", i, "--nodes", 400,
                              "--coverage", ["static", "dynamic"][seed % 2], "-o", f"run{i}.data")
            self.assert_flows(self.check_laws([(self.dir / f"run{i}.data").read_bytes() for i in range(3)]), "run0.procrep")

    def test_real_runs(self):
        for names in [["parse", "parse-in1", "parse-in2", "parse-run1"], ["higher-in1", "overlap-b"], ["quit-full", "../special/quit"],
                      ["mutual", "mutual"], ["nondet", "nondet"], ["compare", "compare"]]:
            with self.subTest(names[0]):
                result = self.check_laws([real(f"healthy/{name}.data").read_bytes() for name in names], tool=PLAIN_TOOL)
                self.assert_flows(result, real(f"healthy/{names[0]}.procrep"), tool=PLAIN_TOOL)

    def test_totals_add_up_without_mutual_recursion(self):
        rng = random.Random(3)
        for _ in range(8):
            runs = []
            for _ in range(3):
                b = samples.Builder()
                for name, sites in [("a", ["b", "higher-order", "a"]), ("b", ["higher-order", "c"]), ("c", ["method"])]:
                    b.proc(name, sites)
                made = [("root", "root")]
                for n in range(40):
                    caller, proc = rng.choice(made)
                    slot = rng.randrange(len(b.nodes[caller]["slots"]))
                    callee = {("a", 0): "b", ("a", 2): "a", ("b", 1): "c"}.get((proc, slot))
                    counters = dict(exits=n + 1, call_seqs=n + 1, allocs=n + 2, words=3 * n + 6)
                    if (proc, slot) == ("a", 2) and not b.nodes[caller]["slots"][slot]["csds"]:
                        b.call(caller, slot, caller, **counters)
                    elif callee is None or not b.nodes[caller]["slots"][slot]["csds"]:
                        made.append((n, callee or rng.choice("abc")))
                        b.call(caller, slot, *made[-1], **counters)
                runs.append(codec.encode(b.build()))
            self.assertEqual(self.figures([self.merged(*runs)], "total"), self.figures(runs, "total"))

    def test_one_run_means_what_it_did(self):
        run = codec.encode(run_of("p q", "q p2", "p2 q2", "q2 p2"))
        self.assertEqual(self.canonical(self.merged(run)), self.canonical(run))

    def test_a_join_forces_others(self):
        unrolled, cyclic = run_of("p q", "q p2", "p2 q2", "q2 p3"), run_of("p q", "q p")
        expected = codec.decode(codec.encode(cyclic))
        for csd, count in zip(codec.tables(expected)["csd"].values(), [2, 2, 3, 3]):
            csd.update(exits=count, call_seqs=count)
        expected[0].update(call_seqs=10, instrument_quanta=4, user_quanta=18)
        for runs in [(unrolled, cyclic), (cyclic, unrolled)]:
            self.assertTrue(meaning.same_meaning(codec.decode(self.merged(*runs)), expected))

    def test_contexts_that_nothing_joins_stay_apart(self):
        self.assertEqual(self.contexts(self.merged(run_of("p q", "q p2"), run_of("p p2", "p2 q"))), 7)

    def test_runs_from_the_last_release_with_two_ways_of_counting_unify(self):
        runs = [samples.one_call(samples.UNIFY, "special", exits=5, **counted) for counted in [{}, {"call_seqs": 5}]]
        self.check_laws([codec.encode(run) for run in runs])

    def test_the_programs_name_is_the_same_in_any_order(self):
        runs = [samples.sample(), samples.sample()]
        runs[0][0].update(program=b"/usr/bin/demo")
        self.assertEqual({codec.decode(self.merged(*order))[0]["program"] for order in [runs, runs[::-1]]}, {b"./demo"})


class LargeSums(Merging):
    COUNTS = dict(exits=2**32 - 5, call_seqs=2**32 - 5, allocs=2**31, words=2**32 - 1)

    def large(self, **counts):
        return samples.one_call({}, "normal", **counts)

    def test_they_are_exact_in_every_command(self):
        data = self.merged(*[self.large(**self.COUNTS)] * 3)
        header, *_ = profile = codec.decode(data)
        self.assertEqual({name: codec.tables(profile)["csd"][2][name] for name in self.COUNTS}, {k: 3 * v for k, v in self.COUNTS.items()})
        self.assertEqual((header["call_seqs"], header["flags"], self.codes(data)), (3 * (2**32 - 4), 0x2008, []))
        self.assertEqual(self.figures([data], "own")["demo.callee/2-0", "words"], 3 * (2**32 - 1))
        self.assertIn(f" {3 * (2**32 - 5)}\n", self.run_tool("export", "--format", "folded", "-", stdin=data).out)
        self.assertNotIn("wrapped", self.run_tool("stats", "-", stdin=data).out)
        self.run_tool("roundtrip", "-", stdin=data)
        self.assertEqual(self.output("assemble", "-", stdin=self.run_tool("dump", "--json", "-", stdin=data).stdout), data)
        self.assertTrue(meaning.same_meaning(codec.decode(self.canonical(data)), profile))

    def test_only_a_sum_that_needs_it_is_marked(self):
        for words, flags in [(2**31 - 1, 0x2108), (2**31, 0x2008)]:
            self.assertEqual(codec.decode(self.merged(*[self.large(exits=1, call_seqs=1, allocs=1, words=words)] * 2))[0]["flags"], flags)

    def test_coverage_counts_outgrow_small_words(self):
        profile = samples.sample(word_size=4)
        codec.tables(profile)["pd"][3].update(coverage=[1, 2**32 - 1])
        data = self.merged(profile, profile)
        self.assertIn([2, 2**33 - 2], [pd.get("coverage") for pd in codec.tables(codec.decode(data))["pd"].values()])
        self.assertEqual(self.codes(data), [])

    def test_damage_to_one_still_shows(self):
        for change, code in [({"exits": 2**34}, "calls-mismatch"), ({"exits": 2 * (2**32 - 5) + 2**32}, "calls-mismatch"),
                             ({"exits": 2**32 - 10, "call_seqs": 2**32 - 10}, "call-seqs-sum"), ({"words": 2**48}, "counter-range")]:
            profile = codec.decode(self.merged(*[self.large(**self.COUNTS)] * 2))
            codec.tables(profile)["csd"][2].update(change)
            self.assertEqual(self.codes(codec.encode(profile)), [code])

    def test_repair_keeps_the_counts_of_one_and_makes_none_of_a_damaged_run(self):
        data = (CORPUS / "valid/sum-of-runs.data").read_bytes()
        unmarked = codec.decode(data)
        unmarked[0]["flags"] |= 0x100
        self.assertEqual(self.output("repair", "-", stdin=codec.encode(unmarked), status=3), data)
        for size in [len(data) - 30, 200]:
            repaired = self.output("repair", "-", stdin=data[:size], status=3)
            self.assertEqual(sum(count for (_, metric), count in self.figures([repaired], "own").items() if metric == "call_seqs"), 80664 * 10**7)
        for name in ["counter-range", "counter-range.header", "counter-range.coverage"]:
            self.assertTrue(codec.decode(self.output("repair", CORPUS / f"invalid/{name}.data", status=3))[0]["flags"] & 0x100)

    def test_one_whose_start_is_lost_keeps_its_counts(self):
        data = self.merged(*[self.large(**self.COUNTS)] * 3)
        header_size = len(codec.encode(codec.decode(data)[:1]))
        for size in [1, 10, 30, 40, 45, 47, 64, header_size]:
            for damaged in [data[size:], bytes(size) + data[size:], b"\xff" * size + data[size:]]:
                repaired = self.output("repair", "-", stdin=damaged, status=3)
                self.assertEqual(self.figures([repaired], "own")["demo.callee/2-0", "words"], 3 * (2**32 - 1), size)
        run = SAMPLE.read_bytes()
        for damaged in [run[10:], run[64:], run[:44] + bytes(8) + run[52:]]:
            self.assertEqual(codec.decode(self.output("repair", "-", stdin=damaged, status=3))[0]["flags"], 0x2108)

    def test_the_gate_allows_for_the_noise_in_their_time(self):
        for name, quanta in [("old", 1000), ("noisy", 1400), ("slow", 2500)]:
            run = self.large(**self.COUNTS)
            run[0].update(user_quanta=quanta, instrument_quanta=0)
            self.file(f"{name}.data", self.merged(*[run] * 8))
        self.run_tool("compare", "--max-increase", 5, "old.data", "noisy.data")
        self.assertIn("may have wrapped", self.run_tool("compare", "--max-increase", 5, "old.data", "slow.data", status=2).err)

    def test_the_limit_is_refused(self):
        profile = self.large(exits=1, call_seqs=1, allocs=1, words=2**47)
        profile[0]["flags"] = 0x2008
        self.file("a.data", codec.encode(profile))
        self.assertIn("would reach 2^48", self.run_tool("merge", "a.data", "a.data", "-o", "out.data", status=2).err)
        self.assertEqual(os.listdir(self.dir), ["a.data"])

    def test_a_wrap_in_a_run_stays_known(self):
        proved = self.large(exits=2**32 - 1, fails=6, call_seqs=5)
        data = self.merged(proved, proved)
        self.assertEqual((self.figures([data], "own")["demo.callee/2-0", "call_seqs"], self.codes(data)), (2 * (2**32 + 5), ["counter-wrapped"]))
        path = CORPUS / "valid/counter-wrapped.words.data"
        self.assertIn(f"{path}: note[counter-wrapped]", self.run_tool("merge", SAMPLE, SAMPLE, path, "-o", "out.data", status=3).err)


class OddRuns(Merging):
    def test_two_runs_that_ended_inside_calls(self):
        data = self.check_laws([codec.encode(samples.quitting())] * 2)
        self.assertEqual(self.codes(data), ["open-calls"])

    def test_a_repaired_files_loss_stays_known(self):
        program = ["--program-seed", 4, "--procs", 40]
        whole, other = (self.generated(seed, 600, *program) for seed in (1, 2))
        self.file("donor.data", other)
        repairs = [self.output("repair", "-", stdin=whole[:at] + whole[at + 700:], status=3) for at in (900, 2500, 5000)]
        repairs.append(self.output("repair", "--donor", "donor.data", "-", stdin=whole[:6000], status=3))
        runs = [whole, *repairs, other]
        result = self.merged(*runs)
        costs = [{key: count for key, count in self.figures(files, "own").items() if key[1] != "calls"} for files in ([result], runs)]
        self.assertEqual(*costs)
        self.assertEqual(self.canonical(self.merged(self.merged(*repairs[::-1]), other, whole)), self.canonical(result))
        self.assertEqual(self.codes(result), ["placeholders"])
        self.assertIn("lacks measurements", self.run_tool("top", "-", stdin=result).out)

    def test_a_loss_of_unknown_size_stays_unknown_beside_a_known_one(self):
        whole = self.generated(1, 600, "--procs", 40)
        self.file("donor.data", whole)
        known, unknown = (self.output("repair", "--donor", "donor.data", "-", stdin=data, status=3) for data in [whole[:6000], whole[900:]])
        for runs, metrics in [([known, known], ["allocs", "words"]), ([known, unknown], METRICS), ([unknown, known], METRICS)]:
            self.assertEqual(self.lines("stats", "--json", "-", stdin=self.merged(*runs))[0]["of_survivors"], metrics)

    def test_runs_without_any_name_are_not_taken_for_one_program(self):
        for name, seed in [("a", 1), ("b", 2)]:
            data = self.generated(1, 300, "--program-seed", seed, "--procs", 20)
            self.file(f"{name}.data", self.output("repair", "-", stdin=data[:3000], status=3))
        self.assertRegex(self.run_tool("merge", "a.data", "b.data", "-o", "out.data", status=1).err, "b.data.*--donor")
        self.run_tool("merge", "a.data", "a.data", "-o", "out.data")


class Files(Merging):
    def test_a_folder_gives_its_runs_and_not_its_procreps(self):
        (self.dir / "runs/more").mkdir(parents=True)
        self.file("runs/a.data", SAMPLE.read_bytes())
        self.file("runs/a.procrep", (CORPUS / "valid/dialect-6.procrep").read_bytes())
        self.file("runs/more/b.data.gz", gzip.compress(SAMPLE.read_bytes()))
        out = self.run_tool("merge", "runs", "-", "-o", "runs/all.data", stdin=SAMPLE.read_bytes()).out
        self.assertEqual(out, "wrote runs/all.data: the sum of 3 files, with 241,992 call_seqs in 10 contexts\n")
        self.assertIn("would replace an input", self.run_tool("merge", "runs", "-o", "runs/all.data", status=2).err)

    def test_what_does_not_belong_is_refused_by_name(self):
        def changed(table, key, **values):
            profile = samples.sample()
            (profile[0] if table == "header" else codec.tables(profile)[table][key]).update(values)
            return codec.encode(profile)
        good, larger = SAMPLE.read_bytes(), samples.sample()
        larger.append({**codec.tables(larger)["ps"][2], "id": 12, "line": 99})
        larger[0].pop("sizes", None)
        for data, words in [(changed("header", 0, ticks_per_second=1000), "ticks per second is 1000"), (good[:-9], "error[truncated]"),
                            (changed("css", 3, line=77), "another executable"), (codec.encode(larger), "another executable"),
                            (codec.encode(samples.tiny()), "another executable"), (codec.encode(samples.sample(version=8)), "version is 8"),
                            (codec.encode(samples.sample(coverage=0)), "coverage mode is 0"), (gzip.compress(good)[:-4], "bad-compression"),
                            (self.output("repair", "-", stdin=good[:-200], status=3), "--donor")]:
            self.file("odd.data", data)
            self.assertRegex(self.run_tool("merge", SAMPLE, SAMPLE, "odd.data", "-o", "out.data", status=1).err, "odd.data.*" + words.replace("[", r"\["))
            self.assertIn("odd.data", self.run_tool("merge", "odd.data", SAMPLE, "-o", "out.data", status=1).err)
            self.assertEqual(os.listdir(self.dir), ["odd.data"])
        self.assertIn("absent.data", self.run_tool("merge", SAMPLE, "absent.data", "-o", "out.data", status=2).err)
        self.assertIn("holds no profile", self.run_tool("merge", CORPUS / "totals", "-o", "out.data", status=2).err)
