"""deepdata mutate. The fuzz target of that name checks its properties on any input."""

import gzip

from cli.support import CORPUS, SAMPLE, Case


class Mutate(Case):
    def mutants(self, path, count):
        return [self.output("mutate", "--seed", seed, path) for seed in range(count)]

    def test_seeds_give_valid_files_and_break_each_kind_of_rule(self):
        mutants = self.mutants(SAMPLE, 200)
        self.assertNotIn(SAMPLE.read_bytes(), mutants)
        self.assertGreater(len(set(mutants)), 180)
        files = [self.file(f"{seed}.data", data) for seed, data in enumerate(mutants)]
        reports = [report["findings"] for report in self.lines("validate", "--json", *files, status=1)]
        errors = [{finding["code"] for finding in report if finding["severity"] == "error"} for report in reports]
        self.assertTrue(70 < errors.count(set()) < 130, errors.count(set()))
        kinds = {
            "accidents": {"truncated", "zeroed-bytes", "writer-interrupted", "crlf"},
            "grammar": {"bad-tag", "bad-kind", "number-too-large", "count-too-large"},
            "fields": {"bad-flags", "bad-mask", "bad-interface-flag", "bad-coverage-type"},
            "text": {"nul-in-string", "bad-name", "bad-goal-path"},
            "ids": {"bad-id", "duplicate-id", "undefined-id"},
            "owners": {"shared-csd", "unowned-csd", "shared-css", "unowned-css"},
            "lists": {"slot-count-mismatch", "coverage-count-mismatch"},
            "graph": {"root-called", "unreachable", "clique-entries"},
            "sums": {"calls-mismatch", "call-seqs-sum", "quanta-sum"},
        }
        self.assertEqual([kind for kind, codes in kinds.items() if not any(codes & found for found in errors)], [])

    def test_the_seed_and_the_contents_decide_the_bytes(self):
        first = self.output("mutate", "--seed", 1, SAMPLE)
        self.assertEqual(self.output("mutate", "-", stdin=gzip.compress(SAMPLE.read_bytes())), first)
        self.run_tool("mutate", SAMPLE, "-o", "out.data")
        self.assertEqual((self.dir / "out.data").read_bytes(), first)
        self.assertNotEqual(self.output("mutate", "--seed", 2**32 + 1, SAMPLE), first)

    def test_a_damaged_profile_is_changed_too(self):
        for name in ["missing-bytes", "truncated.header", "bad-flags.coverage"]:
            path = CORPUS / f"invalid/{name}.data"
            mutants = self.mutants(path, 10)
            self.assertNotIn(path.read_bytes(), mutants)
            self.assertGreater(len(set(mutants)), 4)

    def test_what_is_no_profile_is_refused(self):
        for name, code in [("invalid/empty-file.data", "empty-file"), ("invalid/not-a-profile.data", "not-a-profile"),
                           ("valid/dialect-6.procrep", "wrong-file")]:
            complaint = self.run_tool("mutate", CORPUS / name, "-o", "out.data", status=1).err
            self.assertIn(f"error[{code}]", complaint)
            self.assertIn("mutate needs a file that starts as a Deep.data does", complaint)
            self.assertEqual(list(self.dir.iterdir()), [])

    def test_a_bad_seed_or_the_input_as_output_is_refused(self):
        path = self.file("in.data", SAMPLE.read_bytes())
        self.assertIn("--seed", self.run_tool("mutate", "--seed", "x", path, "-o", "out.data", status=2).err)
        self.run_tool("mutate", path, "-o", path, status=2)
        self.assertEqual(path.read_bytes(), SAMPLE.read_bytes())
