"""Each test stands for a kind of damage, or for a promise of repair's report."""

import functools
import io
import json
import random
import tarfile

import codec
import comparison
import injuries
import rules
import samples
from cli.repair_support import RepairCase, label_of, start_of_statics
from cli.support import CORPUS, SAMPLE, TOOL, TOP, shared
from comparison import CALL_SEQS, Original

MANDELBROT_CALL_SEQS = 202_594_363


def case(name):
    return (CORPUS / f"cases/{name}.data").read_bytes()


def invalid(name):
    return (CORPUS / f"invalid/{name}.data").read_bytes()


@functools.cache
def mandelbrot():
    return Original("mandelbrot", shared("healthy/mandelbrot.data").read_bytes())


def injured(data, *applied):
    return injuries.apply(data, list(applied))[0].file()


def total_of_main(data):
    profile = Original("profile", data)
    [main] = (key for key, ps in profile.tables["ps"].items() if ps.fields["label"]["name"] == b"main")
    return comparison.total_below(profile.summary, profile.summary.labels[main - 1])


class OneByte(RepairCase):
    def assert_restored(self, data, good):
        """The edit is right, but nothing proves that."""
        out, report = self.repaired(data)
        self.assertTrue(out == good)
        self.assertEqual(report["outcome"], "unconfirmed")

    def test_two_procedures_with_one_id(self):
        self.assert_restored(case("ps-id"), case("ps-id-good"))

    def test_two_real_procedures_with_one_id(self):
        self.assert_restored(injured(mandelbrot().data, injuries.flip(9262, 6)), mandelbrot().data)

    def test_a_real_record_that_looks_like_another_run(self):
        self.assert_restored(injured(mandelbrot().data, injuries.overwrite(641, b"\2")), mandelbrot().data)

    def test_a_record_that_looks_like_another_run(self):
        self.assert_restored(case("mixed"), case("mixed-good"))

    def test_a_bit_of_the_header(self):
        for name in ["header-namelen", "header-magic"]:
            with self.subTest(name):
                self.assert_restored(case(name), case("header-good"))

    def test_validate_names_the_changed_byte(self):
        for name, good in [("ps-id", "ps-id-good"), ("mixed", "mixed-good"), ("header-namelen", "header-good"),
                           ("header-magic", "header-good")]:
            with self.subTest(name):
                [(at, wrong, right)] = [(at, a, b) for at, (a, b) in enumerate(zip(case(name), case(good))) if a != b]
                [finding] = self.findings(case(name))
                self.assertIn(at, range(finding["offset"], finding["offset"] + finding["size"]))
                self.assertEqual(finding["message"].split("; ")[-1],
                                 f"one edit makes the file whole: byte {at} ({at:#x}) should be {right:02x}, not {wrong:02x}")

    def test_validate_names_an_added_or_dropped_byte(self):
        at = codec.write(samples.sample()).at("ps", 5, "tag")
        for injury, words in [(injuries.insert(at, b"\x77"), f"byte {at} ({at:#x}) should not be there"),
                              (injuries.remove("drop", at, 1), f"03 is missing before byte {at} ({at:#x})")]:
            with self.subTest(injury.description):
                data = injured(SAMPLE.read_bytes(), injury)
                [finding] = self.findings(data)
                self.assertIn(f"one edit makes the file whole: {words}", finding["message"])
                self.assert_restored(data, SAMPLE.read_bytes())

    def test_a_bit_that_misspells_a_catch_is_found_from_its_calls(self):
        good = self.generated(770118, 140, "--version", 8)
        flip = injuries.flip(good.index(b"builtin_catch"), 2)
        self.assertIn("calls-mismatch", self.codes(injured(good, flip)))
        self.assert_restored(injured(good, flip), good)

    def test_a_byte_that_a_cost_gained_is_not_joined_to_it(self):
        w = codec.write(samples.sample())
        data = injured(bytes(w.data), injuries.insert(w.at("csd", 2, "words"), b"\x45"))
        words = [r.get("words", 0) for r in codec.decode(self.repaired(data)[0]) if r["record"] == "csd"]
        self.assertNotIn(0x45 << 7 | 4, words)

    def test_no_edit_is_named_where_several_fit(self):
        [finding] = self.findings(invalid("bad-goal-path"))
        self.assertNotIn("one edit", finding["message"])


class LocalDamage(RepairCase):
    def test_two_bytes_cost_at_most_two_records(self):
        _, out, outcome = self.judged(mandelbrot(), [injuries.overwrite(1102, b"\xbe\x3c")])
        self.assertEqual(outcome.lost.total(), 0)
        self.assertLessEqual((mandelbrot().summary.call_set - rules.summarize(out).call_set).total(), 2)

    def test_main_keeps_its_total_after_a_small_hole(self):
        _, out, outcome = self.judged(mandelbrot(), [injuries.remove("hole", 2401, 30)])
        self.assertEqual(outcome.lost.total(), 0)
        self.assertAlmostEqual(total_of_main(out) / total_of_main(mandelbrot().data), 1, delta=0.00005)

    def test_main_keeps_its_total_when_a_hole_joins_two_contexts(self):
        _, out, _ = self.judged(mandelbrot(), [injuries.remove("hole", 2230, 30)])
        self.assertAlmostEqual(total_of_main(out) / total_of_main(mandelbrot().data), 1, delta=0.00005)

    def test_a_false_id_after_a_hole_is_not_taken_for_swapped_blocks(self):
        _, out, _ = self.judged(mandelbrot(), [injuries.remove("hole", 3849, 30)])
        self.assertEqual(total_of_main(out), total_of_main(mandelbrot().data))

    def test_main_keeps_the_calls_that_a_joined_context_does_not_list(self):
        _, out, _ = self.judged(mandelbrot(), [injuries.remove("hole", 3595, 30)])
        self.assertEqual(total_of_main(out), total_of_main(mandelbrot().data))

    def test_a_context_joined_from_two_gives_neither_name_to_the_other(self):
        """Each hole runs from just after one context's id to just after a later one's."""
        original = Original("generated", self.generated(3, 150))
        starts = [pd.at + 2 for key, pd in sorted(original.tables["pd"].items()) if 1 < key < 128]
        for start, end in zip(starts[::2], starts[2::2]):
            with self.subTest(start=start):
                self.judged(original, [injuries.remove("hole", start, end - start)])

    def test_a_block_that_was_written_twice_is_undone_exactly(self):
        good, rng = self.generated(4, 150), random.Random(4)
        for _ in range(30):
            at, size = rng.randrange(120, len(good) - 900), rng.randrange(400, 900)
            with self.subTest(at=at, size=size):
                self.assertTrue(self.repaired(injured(good, injuries.repeat(at, size)), status=0)[0] == good)

    def test_a_whole_call_just_before_a_hole_keeps_its_name(self):
        self.assert_survivors_kept(mandelbrot(), [injuries.remove("hole", 2401, 30)])

    def test_a_header_bit_and_a_hole_invent_nothing(self):
        _, out, _ = self.judged(mandelbrot(), [injuries.flip(93, 5), injuries.remove("hole", 4000, 100)])
        result = rules.summarize(out)
        self.assertLessEqual(result.total(CALL_SEQS), MANDELBROT_CALL_SEQS)
        kept = result.counter_set & mandelbrot().summary.counter_set
        self.assertGreaterEqual(comparison.sum_of(kept.elements(), "call_seqs"), 0.999 * MANDELBROT_CALL_SEQS)

    def test_a_hole_from_the_measurements_into_the_names_is_called_one(self):
        original = Original("generated", self.generated(2, 60))
        start = start_of_statics(original)
        for before in range(20, 60, 7):
            with self.subTest(before=before):
                self.assertEqual(self.codes(injured(original.data, injuries.remove("hole", start - before, 1000)))[0], "missing-bytes")

    def test_a_wrapped_call_far_from_the_damage_keeps_its_counts(self):
        profile = samples.sample()
        codec.tables(profile)["csd"][8].update(redos=400)
        original = Original("wrapped", codec.encode(profile))
        self.assertIn("counter-wrapped", self.codes(original.data))
        _, _, outcome = self.judged(original, [injuries.zero(original.tables["csd"][11].at + 2, 40)])
        self.assertEqual(outcome.lost.total(), 0)

    def test_a_large_hole_costs_no_whole_call(self):
        original = Original("generated", self.output("generate", "--nodes", 300000, "--procs", 300))
        start, end = len(original.data) * 2 // 100, len(original.data) * 95 // 100
        damaged, _, outcome = self.judged(original, [injuries.remove("hole", start, end - start)])
        self.assertEqual(self.codes(damaged.file.file())[0], "missing-bytes")
        self.assertGreater(outcome.untouched, 17000)
        self.assertEqual(outcome.lost.total(), 0)

    def test_a_hole_among_the_names_may_change_a_static_coverage_count(self):
        data = self.output("generate", "--seed", 151505045, "--nodes", 1035, "--coverage", "static")
        self.file("holed.data", data[:24885] + data[24885 + 33:])
        [report] = self.lines("repair", "--json", "holed.data", "-o", "out.data", status=3)
        self.assertEqual(([action["code"] for action in report["actions"]], report["outcome"]), (["missing-bytes", "undefined-id"], "unconfirmed"))

    def test_no_cost_stands_below_a_call_that_was_never_made(self):
        for name, data in [("per-call-sort", case("per-call-sort")), ("header-sector", case("header-sector")),
                           ("missing-bytes", invalid("missing-bytes"))]:
            with self.subTest(name):
                csds = codec.tables(codec.decode(self.repaired(data)[0]))["csd"].values()
                calls = [c.get("exits", 0) + c.get("fails", 0) + c.get("excps", 0) - c.get("redos", 0) for c in csds]
                self.assertGreater(min(calls), 0)

    def test_a_link_has_one_exit_and_no_call_seqs(self):
        before = [comparison.counters_of(r) for r in codec.decode(invalid("unreachable")) if r["record"] == "csd"]
        after = [counters for counters, _ in rules.summarize(self.repaired(invalid("unreachable"))[0]).calls]
        self.assertEqual(set(after) - set(before), {comparison.counters_of({"exits": 1})})


class DamagedStart(RepairCase):
    def test_zeros_in_the_header_cost_no_whole_record(self):
        good = Original("header-good", case("header-good"))
        for name, injury in [("header-flags-sizes", injuries.zero(49, 40)), ("header-sector", injuries.zero(0, 512))]:
            with self.subTest(name):
                self.assertEqual(injured(good.data, injury), case(name))
                self.assertEqual(self.codes(case(name)), ["damaged-start"])
                self.assert_survivors_kept(good, [injury])

    def test_a_file_that_starts_with_a_record_has_lost_its_totals(self):
        good = Original("generated", self.generated(1, 60))
        root = good.tables["pd"][1].at
        self.assertEqual([(f["code"], f["offset"]) for f in self.findings(good.data[root:])], [("damaged-start", 0)])
        self.assertEqual(self.repaired(good.data[root:])[1]["outcome"], "unconfirmed")
        self.assertEqual(self.repaired(good.data[start_of_statics(good):])[1]["outcome"], "share-unknown")

    def test_lost_ticks_are_assumed_and_said_to_be(self):
        out, report = self.repaired(case("header-sector"))
        self.assertEqual(codec.decode(out)[0]["ticks_per_second"], 100)
        self.assertRegex(" ".join(action["message"] for action in report["actions"]), r"assumed [a-z ]*100 ticks per second")

    def test_a_flipped_coverage_bit_adds_no_loss_to_a_killed_run(self):
        data = shared("damaged/killed-late.data").read_bytes()
        expected = self.repaired(data)[0]
        for bit in [4, 5]:
            with self.subTest(bit=bit):
                flip = injuries.flip(injuries.offset_of_sizes(data) - 7, bit)
                self.assertTrue(self.repaired(injured(data, flip))[0] == expected)

    def assert_file_and_pipe_agree(self, data, out):
        path = self.file("damaged.data", data)
        self.assertEqual(self.codes(data), ["damaged-start"])
        self.assertEqual(self.lines("validate", "--json", path, status=1)[0]["findings"], self.findings(data))
        self.assertTrue(self.output("repair", path, status=3) == out)

    def test_first_blocks_missing_or_zeroed(self):
        for version, coverage in [(9, "dynamic"), (8, "none"), (9, "static")]:
            original = Original("generated", self.generated(1, 8000, "--procs", 200, "--version", version, "--coverage", coverage))
            self.assertGreater(start_of_statics(original), 120_000)
            for injury in [injuries.remove("hole", 0, 4096), injuries.zero(0, 4096),
                           injuries.remove("hole", 0, 100_000), injuries.zero(0, 100_000)]:
                with self.subTest(injury.description, version=version, coverage=coverage):
                    _, out, outcome = self.judged(original, [injury])
                    self.assertEqual((outcome.lost.total(), outcome.names_lost.total()), (0, 0))
                    header = codec.decode(out[:300])[0]
                    self.assertEqual((header["version"], header["flags"]), (version, original.header["flags"]))
                    self.assert_file_and_pipe_agree(injured(original.data, injury), out)

    def test_noise_and_other_formats_are_not_profiles(self):
        text, archive = (TOP / "spec/format.md").read_text(), io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.add(TOP / "spec", "spec")
        rng = random.Random(1)
        for name, data in [("noise", rng.randbytes(1 << 20)), ("short noise", rng.randbytes(300)), ("zeros", bytes(1 << 20)),
                           ("zeros, then noise", bytes(100_000) + rng.randbytes(100_000)),
                           ("small numbers", bytes(rng.choices(range(5), k=100_000))),
                           ("text", text.encode()), ("UTF-16 text", text.encode("utf-16")), ("tar", archive.getvalue()),
                           ("text form", self.run_tool("dump", "--json", SAMPLE).stdout),
                           ("executable", (TOP / TOOL).read_bytes()[:2 << 20])]:
            with self.subTest(name):
                code = "compressed" if name == "tar" else "not-a-profile"
                self.assertEqual(self.codes(data), [code])
                self.assertIn(f"[{code}]", self.run_tool("repair", self.file("other", data), "-o", "out", status=1).err)
                self.assertFalse((self.dir / "out").exists())


class DamagedStartAndMore(RepairCase):
    def setUp(self):
        super().setUp()
        self.original = Original("generated", self.generated(5, 400))

    def test_a_damaged_version_loses_no_call(self):
        for injury in [injuries.flip(35, 3), injuries.overwrite(36, b"7?"), injuries.repeat(35, 1)]:
            with self.subTest(injury.description):
                _, _, outcome = self.judged(self.original, [injury, injuries.zero(len(self.original.data) - 500, 40)])
                self.assertEqual(outcome.lost.total(), 0)

    def test_a_cut_file_whose_first_line_looks_like_that_of_2001(self):
        _, _, outcome = self.judged(self.original, [injuries.cut(3000), injuries.remove("drop", 26, 11)])
        self.assertEqual(outcome.lost.total(), 0)

    def test_a_word_size_that_is_read_backwards_limits_the_coverage_counts(self):
        profile = samples.sample(word_size=4)
        codec.tables(profile)["pd"][3]["coverage"][1] = 2**32
        data = injured(codec.encode(profile), injuries.remove("drop", 30, 6))
        self.assertEqual(self.codes(data), ["damaged-start", "counter-range"])
        self.assertEqual(codec.decode(self.repaired(data)[0])[0]["flags"] & 0xff, 4)

    def test_calls_alone_after_a_first_line_like_that_of_2001(self):
        _, _, outcome = self.judged(self.original, [injuries.cut(3000), injuries.remove("drop", 26, 1500)])
        self.assertEqual(outcome.lost.total(), 0)

    def test_a_repeated_start_is_no_second_file_when_its_header_is_damaged(self):
        _, _, outcome = self.judged(self.original, [injuries.repeat(0, 900), injuries.flip(60, 1)])
        self.assertEqual(outcome.lost.total(), 0)

    def test_a_total_that_garbage_reached_is_not_believed(self):
        header = injuries.offset_of_sizes(self.original.data) + 32
        data = bytearray(self.original.data[:3000])
        data[header - 1:header + 4] = b"\x55\x64\x01\x7f\xff"
        self.assertEqual(self.repaired(bytes(data))[1]["outcome"], "share-unknown")


class TextConversions(RepairCase):
    def test_replaced_bytes_and_a_damaged_first_line(self):
        for coverage in ["none", "static", "dynamic"]:
            with self.subTest(coverage):
                original = Original("generated", self.generated(1, 1200, "--coverage", coverage))
                _, _, outcome = self.judged(original, [injuries.remove("drop", 30, 3), injuries.convert("u+fffd")])
                self.assertEqual(outcome.lost.total(), 0)

    def test_replaced_bytes_cost_only_the_calls_that_held_them(self):
        for seed in range(12):
            with self.subTest(seed=seed):
                original = Original("generated", self.generated(seed, 300, "--coverage", ["none", "static", "dynamic"][seed % 3]))
                _, _, outcome = self.judged(original, [injuries.convert("u+fffd")])
                self.assertGreater(outcome.untouched, 10)
                self.assertEqual(outcome.lost.total(), 0)

    def test_each_is_named(self):
        for name, words in [("latin1", "Latin-1"), ("utf8", "U+FFFD"), ("utf16", "UTF-16")]:
            with self.subTest(name):
                [finding] = self.findings(case(name))
                self.assertEqual(finding["code"], "text-conversion")
                self.assertIn(words, finding["message"])

    def test_latin_1_is_undone_exactly(self):
        self.assertEqual(self.repaired(case("latin1"), status=0)[0], case("header-good"))

    def test_utf_16_with_crlf_is_undone_exactly(self):
        expected = case("utf16").decode("utf-16").replace("\r\n", "\n").encode("latin-1")
        self.assertEqual(self.repaired(case("utf16"), status=0)[0], expected)

    def test_replaced_bytes_leave_no_false_count(self):
        damaged, _, outcome = self.judged(Original("header-good", case("header-good")), [injuries.convert("u+fffd")])
        self.assertEqual(damaged.file.file(), case("utf8"))
        self.assertEqual(outcome.unseen.total(), 0)

    def test_replaced_bytes_are_not_taken_for_holes_larger_than_the_file(self):
        self.assertLess(self.repaired(case("utf8"))[1]["summary"]["missing_bytes"], len(case("header-good")))


class DamagedStaticAndDonor(RepairCase):
    def test_a_misspelled_name_and_a_cut(self):
        out, report = self.repaired(case("donor-refused"), "--donor", CORPUS / "cases/ps-id-good.data")
        t = codec.tables(codec.decode(out))
        [costly] = (csd for csd in t["csd"].values() if csd.get("call_seqs") == 1_000_000)
        self.assertEqual(t["ps"][t["pd"][costly["callee"]]["ps"]]["label"]["name"], b"hot")
        self.assertEqual(report["summary"]["names_lost"], 0)

    def test_a_hole_that_splices_two_statics(self):
        out, report = self.repaired(case("donor-refused-hole"), "--donor", CORPUS / "cases/donor-refused-hole-donor.data", status=0)
        ours, donors = ({label_of(ps) for ps in codec.tables(codec.decode(data))["ps"].values()}
                        for data in [out, case("donor-refused-hole-donor")])
        self.assertEqual(ours, donors)
        self.assertEqual((report["outcome"], report["summary"]["names_lost"]), ("restored", 0))


class Report(RepairCase):
    def text(self, data, *args, output="out.data"):
        return self.run_tool("repair", *args, "-", "-o", output, stdin=data, status=(0, 3)).out

    def assert_ending(self, data, words, outcome, share, *args):
        self.assertRegex(self.text(data, *args).splitlines()[-1], rf"\Awrote out\.data: {words}\Z")
        report = json.loads(self.text(data, "--json", *args))
        self.assertEqual(report["outcome"], outcome)
        self.assertAlmostEqual(report["summary"]["call_seqs_share"], share)

    def test_restored_exactly(self):
        self.assert_ending(invalid("crlf"), "restored exactly", "restored", 1)

    def test_measurements_intact(self):
        self.assert_ending(invalid("truncated.between"), r"all measurements are intact, with \d+ names unknown", "measurements-intact", 1)

    def test_unconfirmed(self):
        self.assert_ending(invalid("unwritten-procs"), "unconfirmed: no measurement was found missing, but any count or name may have "
                           "changed, with 2 names unknown", "unconfirmed", 1)

    def test_a_perfect_donor_rescue_does_not_read_like_a_loss(self):
        self.assert_ending(invalid("truncated.between"), "restored exactly", "restored", 1, "--donor", SAMPLE)

    def test_a_share_is_missing(self):
        """The header has 99 call_seqs, and the one call that is left has 2."""
        self.assert_ending(case("per-call-sort"), r"by the header's word, .* 97 of 99 call_seqs are missing \(97\.97% of the run\).*",
                           "share-missing", 2 / 99)

    def test_the_share_cannot_be_known(self):
        for name in ["wrap-killed", "wrap-killed2", "header-sector"]:
            with self.subTest(name):
                self.assert_ending(case(name), "measurements are missing, and their share of the run cannot be known.*", "share-unknown", None)

    def test_no_share_is_called_missing_when_every_call_is_kept(self):
        self.assertNotIn(" 0 of", self.text(invalid("bad-id.padded-zero")))

    def test_the_size_of_a_hole_is_estimated(self):
        original = Original("generated", self.generated(1, 8000, "--procs", 600))
        for at, size in [(20_000, 4097), (20_000, 50_000), (start_of_statics(original) + 10_000, 4097)]:
            with self.subTest(at=at, size=size):
                data = injured(original.data, injuries.remove("hole", at, size))
                estimate = self.repaired(data)[1]["summary"]["missing_bytes"]
                self.assertAlmostEqual(estimate, size, delta=size / 3)
                self.assertIn(f"about {estimate} bytes were missing", self.text(data))

    def test_other_damage_gets_no_estimate(self):
        for name in ["zeroed-bytes", "garbled-bytes", "truncated.number"]:
            with self.subTest(name):
                self.assertEqual(self.repaired(invalid(name))[1]["summary"]["missing_bytes"], 0)
                self.assertNotIn("bytes were missing", self.text(invalid(name)))

    def test_an_action_has_the_offset_of_the_record_that_it_changed(self):
        context = Original("sample", SAMPLE.read_bytes()).tables["pd"][7]
        _, report = self.repaired(invalid("slot-kind-mismatch"))
        self.assertEqual([action["offset"] for action in report["actions"]], [context.at])

    def test_a_donor_is_advised_only_for_lost_names(self):
        self.assertIn("--donor", self.text(invalid("truncated.between")))
        self.assertNotIn("--donor", self.text(invalid("truncated.between"), "--donor", SAMPLE))
        self.assertNotIn("--donor", self.text(invalid("joined-files")))

    def test_a_name_for_mdprof_is_advised_only_where_the_output_lacks_one(self):
        self.assertRegex(self.text(invalid("crlf"), output="out"), r"mdprof needs .*\.data.*\.procrep")
        self.assertNotIn("mdprof", self.text(invalid("crlf")))
        self.assertNotIn("mdprof", self.text(invalid("crlf"), "--dry-run", output="out"))

    def test_the_advice_in_json_is_also_given_only_where_it_applies(self):
        self.assertIn("mdprof needs", self.text(invalid("crlf"), "--json", output="out"))
        self.assertNotIn("mdprof needs", self.text(invalid("crlf"), "--json"))
