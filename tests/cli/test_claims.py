"""The last line of repair and the status of compare say only what is known."""

import random

import codec
import injuries
from cli.repair_support import RepairCase, start_of_statics
from cli.support import CORPUS, SAMPLE, real
from comparison import Original


def path(name):
    return CORPUS / f"cases/{name}.data"


def case(name):
    return path(name).read_bytes()


def injured(data, *applied):
    return injuries.apply(data, list(applied))[0].file()


class Outcomes(RepairCase):
    def outcome(self, data, status=3):
        return self.repaired(data, status=status)[1]["outcome"]

    def test_an_edit_is_made_and_left_unconfirmed(self):
        for name in ["two-flips", "name-byte-lost", "intact-is-false"]:
            with self.subTest(name):
                out, report = self.repaired(case(name))
                self.assertEqual((report["outcome"], len(report["actions"])), ("unconfirmed", 1))
                self.assertEqual(out == case("good"), name == "intact-is-false")

    def test_only_a_cut_or_a_hole_after_the_last_measurement_leaves_them_intact(self):
        good = self.generated(1, 600, "--procs", 300)
        at = start_of_statics(Original("good", good)) + 3000
        noise, cut = injuries.overwrite(at, random.Random(1).randbytes(200)), injuries.cut(at + 4000)
        for applied, outcome in [([cut], "measurements-intact"), ([injuries.remove("hole", at, 4097)], "measurements-intact"),
                                 ([injuries.kill(at, injuries.offset_of_sizes(good))], "measurements-intact"),
                                 ([cut, injuries.convert("crlf")], "measurements-intact"),
                                 ([noise], "unconfirmed"), ([noise, cut], "unconfirmed"), ([injuries.flip(3, 0), cut], "unconfirmed")]:
            with self.subTest([injury.description for injury in applied]):
                self.assertEqual(self.outcome(injured(good, *applied)), outcome)

    def test_static_coverage_counts_are_measurements_too(self):
        self.assertEqual(self.outcome(self.generated(1, 300, "--coverage", "static")[:-800]), "share-missing")

    def test_a_clock_rate_of_0_outlasts_a_cut(self):
        data = (CORPUS / "valid/zero-ticks.data").read_bytes()
        self.assertEqual(codec.decode(self.repaired(data[:-100])[0])[0]["ticks_per_second"], 0)

    def test_a_raised_total_is_given_as_the_headers_word(self):
        last = self.run_tool("repair", path("total-raised"), "-o", "out.data", status=3).out.splitlines()[-1]
        self.assertIn("by the header's word, which damage may have changed, 524808 of 685924", last)
        self.assertRegex(self.run_tool("top", "out.data").out, "too low, or after damage too high; by the header's word")

    def test_a_loss_is_still_known_after_any_cut(self):
        quick = codec.decode(case("good"))
        quick[0]["user_quanta"] = 0
        quick = [{key: value for key, value in record.items() if key != "quanta"} for record in quick]
        for data in [case("good")[:2500], codec.encode(quick)[:2500], injured(case("good"), injuries.remove("hole", 2000, 500))]:
            once = self.repaired(data)[0]
            for end in range(start_of_statics(Original("once", once)), len(once), 397):
                with self.subTest(end=end):
                    twice, report = self.repaired(once[:end])
                    self.assertIn(report["outcome"], ["share-missing", "share-unknown"])
                    self.assertTrue(self.lines("stats", "--json", "-", stdin=twice)[0]["lost"])

    def test_the_same_holds_of_a_file_that_0_2_0_repaired(self):
        out, report = self.repaired(case("repaired-then-cut"))
        self.assertEqual(report["outcome"], "share-unknown")
        self.run_tool("compare", "--by", "words", "--max-increase", 5, path("good"), self.file("out", out), status=2)

    def test_lost_names_alone_are_no_loss_after_another_cut(self):
        once = self.repaired(case("good")[:-2000])[0]
        self.assertEqual(self.outcome(once[:-500]), "measurements-intact")

    def test_an_earlier_loss_counts_in_a_later_report(self):
        once, first = self.repaired(case("good")[:2500])
        _, second = self.repaired(injured(once, injuries.flip(3, 0)))
        keys = ["call_seqs_kept", "call_seqs_total"]
        self.assertEqual([second["outcome"], *map(second["summary"].get, keys)], ["share-missing", *map(first["summary"].get, keys)])

    def test_text_conversions_with_and_without_a_mark(self):
        text = SAMPLE.read_bytes().decode("latin-1")
        for encoding in ["utf-8-sig", "utf-16-be", "utf-16-le"]:
            with self.subTest(encoding):
                self.assertEqual(self.repaired(text.encode(encoding), status=0)[0], SAMPLE.read_bytes())
                self.assertEqual(self.repaired(text[:300].encode(encoding))[0], self.repaired(SAMPLE.read_bytes()[:300])[0])


class Reach(RepairCase):
    """Damage costs only the records that it touches."""

    def test_a_false_jump_gives_no_estimate(self):
        self.assertNotIn("missing-bytes", self.codes(case("hole-size")))
        self.assertEqual(self.repaired(case("hole-size"))[1]["summary"]["missing_bytes"], 0)

    def test_a_sector_that_begins_like_another_file(self):
        large = Original("large", case("large"))
        self.assertEqual(case("procrep-sector"), injured(large.data, injuries.overwrite(2048, case("procrep-sector")[2048:2560])))
        for other in [case("procrep-sector")[2048:], case("good"), SAMPLE.read_bytes()]:
            for at in [512, 2048, 20480, 34816]:
                with self.subTest(other[:30], at=at):
                    _, _, outcome = self.judged(large, [injuries.overwrite(at, other[:512])])
                    self.assertLessEqual(outcome.lost.total(), 1)

    def test_a_whole_real_procrep_after_a_cut_is_still_another_file(self):
        data = real("healthy/mutual.data").read_bytes()[:1500] + real("healthy/mutual.procrep").read_bytes()
        self.assertEqual(self.codes(data), ["truncated", "joined-files"])

    def test_a_false_length_costs_one_record(self):
        _, report = self.repaired(case("string-length"))
        self.assertEqual((report["summary"]["calls"], report["summary"]["names_lost"]), (1500, 1))

    def test_a_flood_of_damage_ends_the_search_and_says_so(self):
        header = case("good")[:1000]
        noise = bytes(random.Random(1).choices(range(5), k=3 * 10**6))
        self.assertIn("the search for records gave up", " ".join(f["message"] for f in self.findings(header + noise)))

    def test_a_flipped_bit_in_a_procrep_may_be_damage(self):
        self.assertIn("another build than the profile, or one of the two is damaged",
                      self.run_tool("validate", "--pair", path("pair-procrep-flipped"), status=1).out)


class Gate(RepairCase):
    def gate(self, name, *args, **options):
        return self.run_tool("compare", "--max-increase", 5, *args, path("good"), path(name), **options)

    def test_each_metric_must_pass(self):
        for by in [["--by", "words", "--by", "call_seqs"], ["--by", "call_seqs,words"]]:
            self.assertRegex(self.gate("words-tripled", *by, status=1).out.splitlines()[-1], "FAIL.*words: fail")
        self.gate("words-tripled", "--by", "call_seqs,allocs")
        [report] = self.lines("compare", "--json", "--max-increase", 5, "--by", "call_seqs,words", path("good"), path("words-tripled"), status=1)
        self.assertEqual((report["verdict"], report["by"]), ("fail", "words"))
        self.assertEqual([(m["by"], m["verdict"]) for m in report["metrics"]], [("call_seqs", "pass"), ("words", "fail")])

    def test_quanta_are_compared_as_time(self):
        self.assertRegex(self.gate("ticks-10", "--by", "quanta", status=1).out, r"microseconds in all: .*\(\+900\.00%\)")
        faster = codec.decode(case("good"))
        for record in faster:
            record.update({key: 2 * record[key] for key in ["ticks_per_second", "user_quanta", "quanta"] if key in record})
        self.run_tool("compare", "--by", "quanta", "--max-increase", 0, path("good"), self.file("faster", codec.encode(faster)))

    def test_no_time_is_no_evidence(self):
        for old, new, words in [(path("no-quanta"), path("no-quanta"), "neither run has any"), (SAMPLE, CORPUS / "valid/zero-ticks.data", "no clock rate")]:
            self.assertIn(words, self.run_tool("compare", "--by", "quanta", "--max-increase", 5, old, new, status=2).err)

    def test_a_run_that_collapsed(self):
        for by in ["call_seqs", "words"]:
            self.assertIn("fell by", self.gate("collapsed", "--by", by, status=2).err)
        self.gate("collapsed", "--max-decrease", 99, status=2)
        self.gate("collapsed", "--max-decrease", 99.9)
        self.run_tool("compare", path("good"), path("collapsed"))

    def test_a_run_of_another_program(self):
        self.assertIn("another program", self.gate("other-program", "--max-decrease", 100, status=2).err)

    def test_real_programs_are_told_apart_although_they_share_the_library(self):
        for old, new, status in [("mutual", "tabling", 2), ("wrap-base", "quit-full", 2), ("classes", "classes-O5", 0), ("parse-run1", "parse-run2", 0)]:
            self.run_tool("compare", "--max-increase", 10**6, "--max-decrease", 100, real(f"healthy/{old}.data"), real(f"healthy/{new}.data"), status=status)

    def test_a_run_that_ended_inside_calls_is_compared_only_with_its_like(self):
        whole, early = real("healthy/quit-full.data"), real("special/quit.data")
        for old, new in [(whole, early), (early, whole)]:
            self.assertIn("quit.data: no verdict", self.run_tool("compare", "--max-increase", 500, old, new, status=2).err)
        self.run_tool("compare", "--max-increase", 5, early, early)
        self.assertTrue(self.lines("top", "--json", early)[0]["ended_early"])


class Places(RepairCase):
    def test_a_hole_that_leaves_a_zero_is_no_end_token_and_costs_no_call_site(self):
        data = injured(case("mixed-good"), injuries.remove("hole", 367, 30))
        self.assertEqual(self.codes(data), ["missing-bytes"])
        self.assertNotIn("lost one", " ".join(a["message"] for a in self.repaired(data)[1]["actions"] if "call site with" in a["message"]))

    def test_a_bit_just_after_a_long_record_is_found(self):
        profile = codec.decode(case("mixed-good"))
        long = next(r for r in profile if r["record"] == "css" and r["kind"] == "normal" and r["id"] > 8)
        long["type_subst"] = b"x" * 1100
        good = codec.encode(profile)
        end = codec.decode_with_offsets(good)[1][profile.index(long)]
        self.assertEqual(self.repaired(injured(good, injuries.flip(end, 4)))[0], good)

    def test_a_catch_does_not_keep_call_seqs_that_the_header_lacks(self):
        profile = codec.decode(self.generated(0, 563, "--version", 8))
        good = sum(r.get("call_seqs", 0) for r in profile[1:])
        catch = codec.tables(profile)["csd"][310]
        catch["call_seqs"] += 11136
        out, _ = self.repaired(codec.encode(profile)[:-3])
        self.assertLessEqual(sum(r.get("call_seqs", 0) for r in codec.decode(out)[1:]), good)
