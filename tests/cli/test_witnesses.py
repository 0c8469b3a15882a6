"""A donor gives back the statics, and copies mend each other."""

import random

import codec
from cli.repair_support import RepairCase
from cli.support import real

PROGRAM = ["--program-seed", 5, "--procs", 150]


def end_of_measurements(data):
    profile, ends = codec.decode_with_offsets(data[:60000])
    return ends[[r["record"] for r in profile].index("ps") - 1]


def flipped(data, *places):
    changed = bytearray(data)
    for at in places:
        changed[at] ^= 1 << at % 7
    return bytes(changed)


def blocks(data, start, size):
    """The same stretch as a hole, as zeros and as noise."""
    return [data[:start] + filling + data[start + size:] for filling in [b"", bytes(size), random.Random(start).randbytes(size)]]


class Donor(RepairCase):
    def setUp(self):
        super().setUp()
        self.good = self.generated(1, 600, *PROGRAM)
        self.donor = self.file("donor.data", self.generated(2, 600, *PROGRAM))
        self.statics = end_of_measurements(self.good)

    def outcome(self, data, status, *donors):
        out, report = self.repaired(data, "--donor", self.donor, *donors, status=status)
        self.assertTrue(out == self.good)
        return report["outcome"]

    def test_a_cut_or_a_hole_is_restored_and_changed_bytes_are_unconfirmed(self):
        hole, zeros, noise = blocks(self.good, self.statics + 3000, 300)
        self.assertEqual([self.outcome(data, 0) for data in [hole, self.good[:-200]]], ["restored"] * 2)
        self.assertEqual([self.outcome(data, 3) for data in [zeros, noise]], ["unconfirmed"] * 2)
        self.assertIn("your word", self.run_tool("repair", "--dry-run", "--donor", self.donor, "-", stdin=hole).out)

    def test_many_flips_among_the_statics(self):
        for seed in range(10):
            places = random.Random(seed).sample(range(self.statics, len(self.good)), 40)
            self.assertEqual(self.outcome(flipped(self.good, *places), 3), "unconfirmed")

    def test_a_flip_that_breaks_no_rule_is_reported_and_mended(self):
        at = self.good.index(b"main", self.statics)
        data = self.good[:at] + b"l" + self.good[at + 1:]
        self.assertEqual(self.codes(data), [])
        [finding] = self.lines("validate", "--json", "--donor", self.donor, self.file("bad.data", data), status=1)[0]["findings"]
        self.assertEqual(finding["code"], "donor-mismatch")
        self.assertIn(at, range(finding["offset"], finding["offset"] + finding["size"]))
        self.assertEqual(self.outcome(data, 3), "unconfirmed")

    def test_a_healthy_file_stays_as_it_is(self):
        self.assertEqual(self.outcome(self.good, 0, "--donor", self.donor), "valid")
        self.run_tool("validate", "--donor", self.donor, "-", stdin=self.good)

    def test_a_hole_that_begins_in_the_last_measurement_is_not_restored(self):
        for back in range(1, 4):
            data = self.good[:self.statics - back] + self.good[self.statics + 500:]
            self.repaired(data, "--donor", self.donor, status=3)

    def test_another_programs_run_is_refused_wherever_it_stands(self):
        other = self.file("other.data", self.generated(1, 600, "--program-seed", 6, "--procs", 140))
        for command in [["validate"], ["repair", "--dry-run"], ["repair", "--dry-run", "--donor", self.donor]]:
            self.assertIn("same executable", self.run_tool(*command, "--donor", other, "-", stdin=self.good, status=2).err)

    def test_a_hole_among_static_coverage_counts_is_never_called_harmless(self):
        good = self.generated(1, 200, "--program-seed", 5, "--procs", 20, "--coverage", "static")
        donor = self.file("static.data", self.generated(2, 200, "--program-seed", 5, "--procs", 20, "--coverage", "static"))
        profile, ends = codec.decode_with_offsets(good)
        for end in [end for record, end in zip(profile, ends) if record.get("points")][:-2]:
            report = self.repaired(good[:end - 1] + good[end + 39:], "--donor", donor)[1]
            self.assertIn(report["outcome"], ["unconfirmed", "share-missing"])

    def test_a_repaired_file_is_no_witness(self):
        repaired = self.file("repaired.data", self.repaired(self.good[:self.statics + 3000])[0])
        for option in ["--donor", "--copy"]:
            self.assertIn("repaired", self.run_tool("repair", "--dry-run", option, repaired, "-", stdin=self.good[:-99], status=2).err)

    def test_real_runs(self):
        good = real("healthy/parse-in1.data").read_bytes()
        places = random.Random(1).sample(range(end_of_measurements(good), len(good)), 200)
        self.assertTrue(self.repaired(flipped(good, *places), "--donor", real("healthy/parse-in2.data"))[0] == good)
        report = self.repaired(real("special/killed-3.data").read_bytes(), "--donor", real("healthy/higher-in1.data"))[1]
        self.assertEqual(report["summary"]["names_lost"], 0)

    def test_real_programs_are_told_apart_without_table_sizes(self):
        profile = real("healthy/mutual.data").read_bytes()
        sizes = profile.index(b"mutual") + len(b"mutual") + 8
        killed = profile[:sizes] + bytes(32) + profile[sizes + 32:1900000]
        for name in ["parse", "tabling", "nondet"]:
            self.run_tool("repair", "--dry-run", "--donor", real(f"healthy/{name}.data"), "-", stdin=killed, status=2)


class Copies(RepairCase):
    def setUp(self):
        super().setUp()
        self.good = self.generated(1, 600, *PROGRAM)

    def merged(self, first, *others, status, donor=()):
        options = [word for nth, data in enumerate(others) for word in ["--copy", self.file(f"copy{nth}", data)]]
        out, report = self.repaired(first, *options, *donor, status=status)
        return out == self.good, report["outcome"]

    def test_each_copy_fills_the_others_damage(self):
        for first in blocks(self.good, 0, 700) + blocks(self.good, 2000, 700):
            for second in blocks(self.good, 5000, 900) + [self.good[:9000]]:
                self.assertEqual(self.merged(first, second, status=0), (True, "restored"))

    def test_two_spellings_need_a_third_witness(self):
        at = self.good.index(b"main", end_of_measurements(self.good))
        misspelled = self.good[:at] + b"l" + self.good[at + 1:]
        self.assertEqual(self.merged(misspelled, self.good, status=3), (False, "unconfirmed"))
        self.assertEqual(self.merged(self.good, misspelled, status=3), (True, "unconfirmed"))
        self.assertEqual(self.merged(misspelled, self.good, self.good[:-500], status=0), (True, "restored"))
        donor = ["--donor", self.file("donor.data", self.generated(2, 50, *PROGRAM))]
        self.assertEqual(self.merged(misspelled, self.good, status=3, donor=donor), (True, "unconfirmed"))

    def test_the_rules_decide_between_two_counts(self):
        profile = codec.decode(self.good)
        next(r for r in profile[1:] if 1 < r.get("exits", 0) == r.get("call_seqs") < 100)["exits"] ^= 1
        self.assertEqual(self.merged(codec.encode(profile), self.good, status=0), (True, "restored"))

    def test_damage_that_all_copies_share_is_not_restored(self):
        for data in blocks(self.good, 2000, 700):
            self.assertEqual(self.merged(data, data[:-300], status=3), (False, "share-missing"))

    def test_a_file_that_confirms_no_measurement_is_not_restored(self):
        statics = end_of_measurements(self.good)
        for first in [bytes(statics) + self.good[statics:], b"no profile"]:
            self.assertEqual(self.merged(first, self.good, status=3), (True, "unconfirmed"))

    def test_a_converted_file_is_no_copy(self):
        plain = self.file("plain.data", self.output("convert", "--coverage", "none", "-", stdin=self.good, status=(0, 3)))
        self.run_tool("repair", "--dry-run", "--copy", plain, "-", stdin=self.good, status=2)

    def test_another_run_is_refused_and_no_copy_is_overwritten(self):
        other = self.file("other.data", self.generated(2, 600, *PROGRAM))
        self.assertIn("--donor", self.run_tool("repair", "--copy", other, "-", "-o", "out", stdin=self.good, status=2).err)
        copy = self.file("copy.data", self.good[:-9])
        self.run_tool("repair", "--copy", copy, "-", "-o", copy, stdin=self.good, status=2)
        self.assertEqual(copy.read_bytes(), self.good[:-9])

    def test_real_runs_that_differ_only_in_time_are_no_copies(self):
        self.run_tool("repair", "--dry-run", "--copy", real("healthy/parse-run1.data"), real("healthy/parse-run2.data"), status=2)
