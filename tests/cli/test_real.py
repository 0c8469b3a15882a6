"""What today's Mercury writes: its real profiles, and made-up files of the same kinds."""

import csv
import json
from collections import Counter

import codec
import comparison
import rules
import samples
from cli.repair_support import RepairCase
from cli.support import CORPUS, real

METRICS = {"callseqs": "call_seqs", "quanta": "quanta", "words": "words", "allocs": "allocs"}


def mdprofs_rows(profile):
    with profile.with_suffix(".totals.tsv").open() as table:
        return [(row["procedure"], int(row["calls"]), *(int(row[f"{kind}_{metric}"]) for metric in METRICS for kind in ["own", "total"]))
                for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)]


def counters(data):
    return Counter(map(comparison.counters_of, codec.tables(codec.decode(data))["csd"].values()))


class Healthy(RepairCase):
    def test_the_folder_passes_strictly_with_its_procreps(self):
        count = len(list(real("healthy").glob("*.data")))
        self.assertGreater(count, 40)
        self.assertIn(f"{2 * count} files: {2 * count} valid", self.run_tool("validate", "--strict", "--pair", real("healthy")).out)

    def test_top_gives_mdprofs_figures(self):
        for profile in sorted(real("healthy").glob("*.data")):
            with self.subTest(profile.name):
                rows = [(r["name"], r["calls"], *(r[kind][metric] for metric in METRICS.values() for kind in ["own", "total"]))
                        for r in self.lines("top", "--json", "--limit", 0, profile) if r["module"] != "Mercury runtime"]
                self.assertEqual(sorted(rows), sorted(row for row in mdprofs_rows(profile) if not row[0].startswith("Mercury runtime")))

    def test_a_quantum_is_five_ticks(self):
        self.assertEqual(self.lines("stats", "--json", real("healthy/wrap-base.data"))[0]["seconds"], 6.75)


class Special(RepairCase):
    def finding_and_repair(self, name, code, status=3):
        """Returns the message of the only finding, the repaired file and the report."""
        data = real(f"special/{name}.data").read_bytes()
        [finding] = self.findings(data)
        self.assertEqual(finding["code"], code)
        return finding["message"], *self.repaired(data, status=status)

    def test_a_killed_writer_leaves_a_start_of_the_whole_run(self):
        whole = rules.summarize(real("healthy/killed-full.data").read_bytes())
        for name, outcome, calls in [("killed-1", "share-missing", 36382), ("killed-2", "share-missing", 168725),
                                     ("killed-3", "measurements-intact", 238701), ("killed-ulimit-late", "measurements-intact", 238701)]:
            with self.subTest(name):
                message, out, report = self.finding_and_repair(name, "writer-interrupted")
                self.assertNotIn("assertion", message)
                self.assertEqual((report["outcome"], report["summary"]["calls"]), (outcome, calls))
                self.assertEqual(rules.summarize(out).total(comparison.CALL_SEQS), whole.total(comparison.CALL_SEQS))
                self.assertEqual("convert --coverage none" in report["coverage_advice"], outcome == "share-missing")

    def test_the_runtimes_assertion_is_named(self):
        for name, missing in [("abort", 21333), ("abort-late", 317)]:
            with self.subTest(name):
                message, _, report = self.finding_and_repair(name, "writer-interrupted")
                self.assertIn("assertion, which no rerun avoids", message)
                self.assertEqual(report["summary"]["call_seqs_total"] - report["summary"]["call_seqs_kept"], missing)
                self.assertIn("assertion", self.findings(real(f"special/{name}.procrep").read_bytes())[0]["message"])

    def test_a_memoed_nondet_procedure_is_named(self):
        message, out, _ = self.finding_and_repair("abort-unwritten", "unwritten-procs")
        self.assertIn("memoed nondet", message)
        self.assertEqual(counters(out), counters(real("special/abort-unwritten.data").read_bytes()))

    def test_blocks_of_two_runs_are_one_finding(self):
        message, _, report = self.finding_and_repair("overlap-4", "mixed-profiles")
        self.assertIn("may be of either run", message)
        self.assertEqual(report["summary"]["missing_bytes"], 0)
        self.assertIn("may still be of both runs", report["actions"][0]["message"])

    def test_another_runs_tail_is_taken_off(self):
        message, out, _ = self.finding_and_repair("overlap-5", "mixed-profiles")
        self.assertIn("a whole profile ends here, and the 1462196 bytes after it are another run's tail", message)
        self.assertTrue(out == real("special/overlap-5.data").read_bytes()[:-1462196])

    def test_open_calls_are_counted_and_left_alone(self):
        path = real("special/quit.data")
        message, out, _ = self.finding_and_repair("quit", "open-calls", status=0)
        self.assertIn("quit.leave/3-0): the run ended here, with 56 calls", message)
        self.assertTrue(out == path.read_bytes())
        self.run_tool("validate", "--strict", "--allow", "open-calls", "--pair", path)
        calls = {row["name"]: row["calls"] for row in self.lines("top", "--json", "--limit", 0, path)}
        self.assertEqual([calls[f"quit.{name}"] for name in ["main/2-0", "middle/6-0", "step/5-0", "burn/2+1-0"]], [1, 51, 50001, 505010])

    def test_a_wrap_that_nothing_proves_draws_no_finding(self):
        data = real("special/wrap-big.data").read_bytes()
        self.assertEqual(self.codes(data), [])
        self.assertTrue(self.output("repair", "-", stdin=data) == data)


class OpenCalls(RepairCase):
    def test_one_chain_is_a_warning_and_its_calls_count(self):
        data = codec.encode(samples.quitting())
        [finding] = self.findings(data)
        self.assertEqual((finding["code"], finding["severity"], finding["procedure"]), ("open-calls", "warning", "demo.leave/2-0"))
        self.assertIn("53 calls", finding["message"])
        self.assertEqual(self.output("repair", "-", stdin=data), data)
        rows = self.lines("top", "--json", "-", stdin=data)
        self.assertEqual({row["name"]: (row["calls"], row["wrapped"]) for row in rows if row["module"] == "demo"},
                         {"demo.main/2-0": (1, False), "demo.done/2-0": (9, False), "demo.loop/2-0": (51, False), "demo.leave/2-0": (4, False)})

    def test_anything_but_one_chain_from_the_root_is_an_error(self):
        for reason, change in {
            "it starts below the root": {"main": {"exits": 1, "call_seqs": 1}},
            "it is broken": {"loop": {"exits": 1, "call_seqs": 1}},
            "it forks": {"done": {"exits": 1, "call_seqs": 2}},
            "a cycle stands apart from it": {"done_again": {"exits": 6, "call_seqs": 7}},
            "a context is left more often than entered": {"leave": {"exits": 2, "call_seqs": 4}},
            "the root is left twice": {"main": {"call_seqs": 2}},
            "another call has too many exits": {"done": {"exits": 3, "call_seqs": 2}},
            "a count is written as 0": {"main": {"exits": 0, "call_seqs": 1}},
        }.items():
            with self.subTest(reason):
                data = codec.encode(samples.quitting(**change))
                self.assertEqual(self.codes(data)[0], "calls-mismatch")
                self.assertFalse(rules.is_valid(data))

    def test_the_headers_sum_must_hold(self):
        profile = samples.quitting()
        profile[0]["call_seqs"] += 1000
        codes = self.codes(codec.encode(profile), "--allow", "call-seqs-sum")
        self.assertIn("calls-mismatch", codes)
        self.assertNotIn("open-calls", codes)

    def test_repair_of_a_cut_keeps_their_counts(self):
        w = codec.write(samples.quitting())
        for end in [w.at("ps", 1, "tag"), w.at("ps", 3, "tag"), len(w.data) - 5]:
            self.assertEqual(counters(self.repaired(bytes(w.data[:end]))[0]), counters(bytes(w.data)))


class Causes(RepairCase):
    def test_a_longer_runs_tail_wherever_it_starts(self):
        short, long = (self.generated(seed, nodes, "--program-seed", 1, "--procs", 60) for seed, nodes in [(1, 300), (2, 900)])
        for shift in range(40):
            with self.subTest(shift):
                data = short + long[len(short) + shift:]
                self.assertIn("another run's tail", self.findings(data)[0]["message"])
                self.assertTrue(self.repaired(data)[0] == short)

    def test_a_file_that_ends_between_two_calls_may_have_met_the_assertion(self):
        profile = samples.sample()
        profile[0]["sizes"] = dict.fromkeys(codec.TABLES, 0)
        w = codec.write(profile)
        for end, is_named in [(w.at("csd", 8, "tag"), True), (w.at("csd", 8, "mask"), False), (w.at("ps", 3, "tag"), False)]:
            self.assertEqual("assertion" in self.findings(bytes(w.data[:end]))[0]["message"], is_named)
        self.assertIn("No rerun helps", " ".join(self.run_tool("explain", "writer-interrupted").out.split()))

    def test_unwritten_procedures_may_be_memoed(self):
        self.assertIn("memoed nondet", self.run_tool("validate", CORPUS / "invalid/unwritten-procs.data", status=1).out)

    def test_one_goal_path_twice_needs_no_procrep(self):
        self.assertEqual(self.codes((CORPUS / "cases/one-goal-path-twice.data").read_bytes()), ["duplicate-goal-path"])
        for paths, codes in [((b"s1-2;c1;", b"s1-na;c1;"), ["duplicate-goal-path"]), ((b"s1-2;c1;", b"s2-2;c1;"), []),
                             ((b"c9;", b"c9;c1;"), [])]:
            profile = samples.sample()
            for css, path in zip([3, 4], paths):
                codec.tables(profile)["css"][css]["goal_path"] = path
            self.assertEqual(self.codes(codec.encode(profile)), codes)

    def test_a_repair_that_lost_calls_gives_the_cure_for_mdprofs_coverage_pages(self):
        for coverage, is_advised in [("dynamic", True), ("none", False)]:
            self.file("cut.data", self.generated(1, 1000, "--coverage", coverage)[:5000])
            out = self.run_tool("repair", "cut.data", "-o", "saved.data", status=3).out
            self.assertEqual("deepdata convert --coverage none saved.data -o plain.data" in out, is_advised)
            if is_advised:
                self.run_tool("convert", "--coverage", "none", "saved.data", "-o", "plain.data", status=3)
                self.assertEqual(json.loads(self.run_tool("stats", "--json", "plain.data").out)["coverage"], "none")
