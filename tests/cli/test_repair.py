import random

import codec
import comparison
import injuries
import rules
import samples
from cli.repair_support import RepairCase, is_placeholder, label_of, start_of_statics
from cli.support import CORPUS, SAMPLE, shared
from comparison import Original
from injuries import BLOCK, Injured, Injury

UNREADABLE = {"empty-file", "old-version", "new-version", "not-a-profile"}
WITHOUT_RECORDS = {"truncated.header", "count-too-large.header"}


def credits_of(data):
    """The counters and the callee's label of each call but the links that repair makes."""
    t = codec.tables(codec.decode(data))
    calls = [(comparison.counters_of(csd), label_of(t["ps"][t["pd"][csd["callee"]]["ps"]])) for csd in t["csd"].values()]
    return [call for call in calls if call[0] not in comparison.LINKS]


class Contract(RepairCase):
    def test_every_invalid_sample_is_mended_or_refused(self):
        for path in sorted((CORPUS / "invalid").glob("*.data")):
            with self.subTest(path.name):
                if path.name.startswith("compressed"):  # Only the library refuses these.
                    continue
                if path.name.split(".")[0] in UNREADABLE or path.stem in WITHOUT_RECORDS:
                    self.run_tool("repair", path, "-o", "out", status=1)
                    self.assertEqual(list(self.dir.iterdir()), [])
                    continue
                out, report = self.repaired(path.read_bytes(), status=(0, 3))
                self.assertEqual(report["lost"], any(action["lost"] for action in report["actions"]))
                self.assertNotEqual(report["actions"], [])
                self.assertEqual("placeholders" in self.codes(out), b"lost+found" in out)

    def test_valid_files_come_out_byte_for_byte(self):
        for path in (CORPUS / "valid").glob("*.data"):
            self.assertEqual(self.output("repair", path), path.read_bytes())

    def test_what_comes_back_byte_for_byte_is_restored_only_if_that_is_proved(self):
        proved = ["writer-interrupted.whole", "crlf", "duplicate-id", "data-after-end.padding", "text-conversion.latin-1",
                  "text-conversion.utf-16", "text-conversion.utf-16-big-endian"]
        plausible = ["table-size.small", "table-size.huge", "calls-mismatch.call-seqs", "wrong-layout.version",
                     "wrong-layout.coverage", "bad-flags.coverage", "bad-flags.compression", "bad-flags.top-bit", "bad-tag",
                     "bad-id.root", "bad-kind.site", "bad-name.special", "shared-csd", "callee-mismatch", "damaged-start.line"]
        for name in proved + plausible:
            with self.subTest(name):
                out, report = self.repaired((CORPUS / f"invalid/{name}.data").read_bytes(), status=0 if name in proved else 3)
                self.assertEqual((out, report["outcome"]), (SAMPLE.read_bytes(), "restored" if name in proved else "unconfirmed"))

    def test_a_call_that_stands_before_its_caller_stays_the_only_one_in_its_slot(self):
        good = codec.decode(self.generated(3, 200))
        for at in [i for i, record in enumerate(good) if record["record"] == "csd"][20:60]:
            moved = [*good[:at - 8], good[at], *good[at - 8:at], *good[at + 1:]]
            out, _ = self.repaired(codec.encode(moved)[:-1])
            self.assertTrue(rules.is_valid(out), at)

    def test_small_contexts_of_a_huge_procedure_are_repaired_in_proportion(self):
        b = samples.Builder(coverage=0)
        b.proc("huge", ["leaf"] * 1000)
        b.proc("leaf")
        b.proc("caller", ["huge"])
        for i in range(100):
            b.call("root", 0, ("caller", i), "caller")
            b.call(("caller", i), 0, ("huge", i), "huge")
            b.call(("huge", i), 0, ("leaf", i), "leaf")
            del b.nodes["huge", i]["slots"][1:]
        data = codec.encode(b.build())
        out, report = self.repaired(data)
        self.assertEqual(report["summary"]["call_seqs_kept"], 300)
        self.assertLess(len(out), 5 * len(data))

    def test_a_context_of_procedure_0_is_reported_as_a_loss(self):
        profile = samples.sample()
        for key in [5, 8]:
            codec.tables(profile)["pd"][key]["ps"] = 0
        self.assertEqual(self.repaired(codec.encode(profile))[1]["outcome"], "unconfirmed")

    def test_crlf_is_undone_where_the_original_has_a_cr_before_an_lf(self):
        profile = samples.sample()
        profile[0]["program"] = b"a\r\nb\r"
        good = codec.encode(profile)
        self.assertEqual(self.repaired(good.replace(b"\n", b"\r\n"), status=0)[0], good)

    def test_broken_rules_keep_every_count_with_its_procedure(self):
        for name in ["shared-csd", "unowned-csd", "shared-css", "unowned-css", "slot-count-mismatch", "root-called",
                     "slot-kind-mismatch", "callee-mismatch", "clique-entries", "bad-goal-path", "unreachable"]:
            with self.subTest(name):
                # With a second fault no single edit mends the file, so it has to be salvaged.
                data = (CORPUS / f"invalid/{name}.data").read_bytes().replace(b"c5;", b"???")
                self.assertCountEqual(credits_of(self.repaired(data)[0]), credits_of(data))

    def test_loss_stays_visible(self):
        data = (CORPUS / "invalid/writer-interrupted.early.data").read_bytes()
        out, report = self.repaired(data)
        before, after = codec.decode(data), codec.decode(out)
        kept = sum(r.get("call_seqs", 0) for r in before[1:])
        self.assertEqual([report["summary"][key] for key in ["call_seqs_kept", "call_seqs_total"]],
                         [kept, before[0]["call_seqs"]])
        self.assertEqual([after[0][key] for key in codec.TOTALS], [before[0][key] for key in codec.TOTALS])
        t = codec.tables(after)
        self.assertEqual([c["call_seqs"] for c in t["csd"].values()
                          if b"lost_calls" in t["ps"][t["pd"][c["callee"]]["ps"]]["label"]["name"]],
                         [before[0]["call_seqs"] - kept])

    def test_the_other_of_two_joined_profiles_is_located(self):
        good, other = SAMPLE.read_bytes(), self.generated(1, 100)
        out, report = self.repaired(good + other)
        self.assertEqual((out, report["skipped"]), (good, [{"offset": len(good), "size": len(other)}]))

    def test_a_dry_run_only_reports(self):
        done = self.run_tool("repair", "--dry-run", CORPUS / "invalid/missing-bytes.data", "-o", "out", status=3)
        self.assertRegex(done.out, r"(?s)lossy\[missing-bytes\].*skipped 0x.*call_seqs.*nothing written")
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_neither_input_nor_donor_is_replaced(self):
        cut, donor = self.file("cut", SAMPLE.read_bytes()[:500]), self.file("donor", SAMPLE.read_bytes())
        for victim in [cut, donor]:
            self.run_tool("repair", "--donor", donor, cut, "-o", victim, status=2)
        self.assertEqual((cut.read_bytes(), donor.read_bytes()), (SAMPLE.read_bytes()[:500], SAMPLE.read_bytes()))

    def test_noise_and_zeros_after_a_header_hold_nothing(self):
        header = codec.encode(codec.decode(SAMPLE.read_bytes())[:1])
        for body in [random.Random(1).randbytes(4 << 20), bytes(4 << 20)]:
            self.run_tool("repair", "--dry-run", "-", stdin=header + body, status=1)


def replaced_from(at, new):
    return Injury("replace", f"all from {at} on replaced", None, lambda file, _: file.part(0, at) + Injured(new))


def without_some_statics(original, at):
    """Whole records are left out, as when the runtime does not know of a module."""
    starts = sorted(r.at for table in ["ps", "css"] for r in original.tables[table].values() if at <= r.at < at + 2000)
    return injuries.remove("unwritten", starts[0], starts[-1] - starts[0])


class InjuriesThatTheJudgeDoesNotDraw(RepairCase):
    def check(self, make_injury):
        """`make_injury` gets a run, the bytes of another run of its executable, and an offset in its measurements."""
        for seed in [1, 5, 15]:
            with self.subTest(seed=seed):
                recipe = ["--program-seed", seed, "--procs", 300, "--version", codec.version_for(seed),
                          "--coverage", ["dynamic", "dynamic", "none"][seed % 3]]
                original = Original("generated", self.generated(seed, 3000, *recipe))
                at = random.Random(seed).randrange(BLOCK, start_of_statics(original) - 2 * BLOCK)
                injury = make_injury(original, self.generated(seed + 1000, 3000, *recipe), at)
                self.assert_survivors_kept(original, [injury], least_share=0.995)

    def test_joined_to_another_run(self):
        self.check(lambda original, other, _: replaced_from(len(original.data), other))

    def test_cut_and_then_joined(self):
        self.check(lambda _, other, at: replaced_from(at, other))

    def test_a_block_of_another_run(self):
        self.check(lambda _, other, at: injuries.overwrite(at - at % BLOCK, other[at - at % BLOCK:][:BLOCK]))

    def test_the_rest_from_another_run(self):
        self.check(lambda _, other, at: replaced_from(at - at % BLOCK, other[at - at % BLOCK:]))

    def test_procedures_never_written(self):
        self.check(lambda original, *_: without_some_statics(original, (start_of_statics(original) + len(original.data)) // 2))


def names_by_call(profile):
    """The label of the callee of each call, in file order; None for a placeholder."""
    t = codec.tables(profile)
    procs = [t["ps"][t["pd"][csd["callee"]]["ps"]] for csd in t["csd"].values()]
    return [None if is_placeholder(ps) else label_of(ps) for ps in procs]


class Donors(RepairCase):
    def named(self, data, donor, truth):
        """How many procedures have a name after repair. All but the guesses must have the right one."""
        out, report = self.repaired(data, "--donor", donor, status=(0, 3))
        guesses = " ".join(name["name"] for name in report["inferred"] if "guess" in name["evidence"]).encode()
        pairs = set(zip(names_by_call(codec.decode(out)), names_by_call(codec.decode(truth)), strict=True))
        self.assertEqual([pair for pair in pairs if pair[0] not in (None, pair[1]) and pair[0][3] not in guesses], [])
        self.assertEqual(rules.summarize(out).counter_set, rules.summarize(truth).counter_set)
        self.assertEqual(len(report["inferred"]), report["summary"]["names_inferred"])
        return len({name for name, _ in pairs if name}) + 1  # Nothing calls the root.

    def test_generated_runs_of_one_program(self):
        for seed in range(6):
            recipe = ["--program-seed", seed, "--procs", 120, "--coverage", ["dynamic", "static", "none"][seed % 3]]
            truth, donor = self.generated(1, 800, *recipe), self.file("donor", self.generated(2, 50, *recipe))
            cut = truth[:start_of_statics(Original("truth", truth)) + 300 * (seed % 2)]
            self.assertGreater(self.named(cut, donor, truth), 40)
            stranger = self.file("stranger", self.generated(seed + 100, 800, *recipe[2:]))
            done = self.run_tool("repair", "--donor", stranger, "-", "-o", "out", stdin=cut, status=2)
            self.assertIn("not a profile of the same executable", done.err)
            self.assertFalse((self.dir / "out").exists())

    def test_one_damaged_static_does_not_refuse_the_right_donor(self):
        recipe = ["--program-seed", 3, "--procs", 2000]
        truth, donor = self.generated(1, 4000, *recipe), self.file("donor", self.generated(2, 50, *recipe))
        for table, field, value in [("ps", "line", 99999), ("ps", "file", b"damaged.m"), ("css", "goal_path", b"c99;")]:
            with self.subTest(field):
                profile = codec.decode(truth)
                [record for record in profile if record["record"] == table][20][field] = value
                cut = codec.encode(profile)[:-len(truth) // 4]
                without_donor = self.repaired(cut)[1]["summary"]["names_kept"]
                self.assertGreater(self.named(cut, donor, truth), without_donor)

    def test_a_damaged_donor_is_refused(self):
        bad = CORPUS / "invalid/truncated.between.data"
        self.assertIn("cannot be the donor", self.run_tool("repair", "--dry-run", "--donor", bad, bad, status=2).err)

    def test_real_profiles(self):
        truth = shared("healthy/v9-dynamic.data").read_bytes()
        stranger = self.file("stranger", self.generated(1, 20000))
        for data in [shared("damaged/killed-early.data").read_bytes(), truth[:4802]]:
            self.assertGreaterEqual(self.named(data, shared("healthy/recursive.data"), truth), 80)
            self.run_tool("repair", "--dry-run", "--donor", stranger, "-", stdin=data, status=2)


class RealDamage(RepairCase):
    def test_what_survived_is_kept(self):
        for name, source in [("killed-early", "v9-dynamic"), ("killed-late", "v9-dynamic"), ("hole-in-names", "v9-dynamic"),
                             ("killed-in-measurements", "recursive"), ("hole-in-measurements", "recursive")]:
            with self.subTest(name):
                data = shared(f"damaged/{name}.data").read_bytes()
                original = Original(source, shared(f"healthy/{source}.data").read_bytes())
                if "killed" in name:
                    injury = injuries.kill(len(data), injuries.offset_of_sizes(data))
                else:
                    start = next(at for at, byte in enumerate(data) if byte != original.data[at])
                    injury = injuries.remove("hole", start, len(original.data) - len(data))
                self.assertTrue(injuries.apply(original.data, [injury])[0].file() == data)
                self.assert_survivors_kept(original, [injury], least_share=1 if "killed" in name else 0.999)

    def test_the_format_of_2001_is_refused(self):
        self.assertIn("old-version", self.run_tool("repair", shared("damaged/format-of-2001.data"), "-o", "out", status=1).err)
        self.assertEqual(list(self.dir.iterdir()), [])


class Totals(RepairCase):
    def test_a_damaged_header_is_not_taken_for_a_wrap(self):
        w = codec.write(samples.sample())
        w.data[w.at("header", "ticks_per_second")] ^= 0x80
        self.assertEqual(self.repaired(bytes(w.data))[1]["summary"]["call_seqs_total"], 80664)

    def test_damage_that_runs_from_the_sizes_into_the_ticks_is_not_restored_exactly(self):
        w = codec.write(samples.sample())
        ticks = w.at("header", "ticks_per_second")
        for junk in [bytes(9), bytes(33), b"\x55" * 2, b"\x55" * 20, b"\x55" * 33, b"\x55\0\0\0\0"]:
            with self.subTest(junk=junk):
                out, report = self.repaired(bytes(w.data[:ticks + 1 - len(junk)] + junk + w.data[ticks + 1:]))
                self.assertEqual(codec.decode(out)[0], codec.decode(bytes(w.data))[0])
                self.assertEqual(report["outcome"], "unconfirmed")

    def test_unusual_ticks_stay_where_the_sizes_were_never_written(self):
        w = codec.write(samples.sample())
        ticks = w.at("header", "ticks_per_second")
        w.data[ticks] = 60
        self.assertEqual(self.repaired(bytes(w.data[:ticks - 32] + bytes(32) + w.data[ticks:]), status=0)[0], w.data)

    def test_no_wrap_is_guessed_for_a_loss_from_a_wrapped_run(self):
        b = samples.Builder()
        b.proc("main")
        b.call("root", 0, "first", "main", exits=5, fails=7, call_seqs=3 * 10**9)
        b.call("root", 0, "second", "main", exits=2 * 10**9, call_seqs=2 * 10**9)
        out, report = self.repaired(codec.encode(b.build()))
        self.assertEqual([report["summary"][key] for key in ["call_seqs_kept", "call_seqs_total", "call_seqs_share"]],
                         [2 * 10**9, 2 * 10**9, None])
        self.assertEqual((report["outcome"], rules.summarize(out).total(comparison.CALL_SEQS)), ("share-unknown", 2 * 10**9))

    def test_an_impossible_count_of_quanta_costs_no_other(self):
        profile = samples.sample()
        codec.tables(profile)["csd"][2]["quanta"] = 2**32 - 1
        after = codec.decode(self.repaired(codec.encode(profile))[0])
        self.assertEqual((after[0]["user_quanta"], [r["quanta"] for r in after if "quanta" in r]), (9, [3, 4]))

    def test_made_up_call_sites_have_paths_of_their_own(self):
        t = codec.tables(codec.decode(self.repaired((CORPUS / "invalid/writer-interrupted.early.data").read_bytes())[0]))
        for ps in t["ps"].values():
            self.assertEqual(len({t["css"][site]["goal_path"] for site in ps["sites"]}), len(ps["sites"]))
