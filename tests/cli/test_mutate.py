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
        for name, code in [("invalid/empty-file.data", "empty-file"), ("invalid/not-a-profile.data", "not-a-profile"), ("invalid/crlf.procrep", "crlf")]:
            complaint = self.run_tool("mutate", CORPUS / name, "-o", "out.data", status=1).err
            self.assertIn(f"error[{code}]", complaint)
            self.assertIn("mutate needs a file that starts as a profile or a procrep does", complaint)
            self.assertEqual(list(self.dir.iterdir()), [])

    def test_a_bad_seed_or_the_input_as_output_is_refused(self):
        path = self.file("in.data", SAMPLE.read_bytes())
        self.assertIn("--seed", self.run_tool("mutate", "--seed", "x", path, "-o", "out.data", status=2).err)
        self.run_tool("mutate", path, "-o", path, status=2)
        self.assertEqual(path.read_bytes(), SAMPLE.read_bytes())

    def test_a_count_gives_a_folder_with_the_file_of_each_seed(self):
        for path in [SAMPLE, CORPUS / "valid/dialect-6.procrep"]:
            for _ in range(2):
                self.run_tool("mutate", "--seed", 7, "--count", 3, path, "-o", path.stem)
            self.assertEqual({file.name: file.read_bytes() for file in (self.dir / path.stem).iterdir()},
                             {f"mutant-{seed}{path.suffix}": self.output("mutate", "--seed", seed, path) for seed in (7, 8, 9)})
        self.assertIn("is a folder", self.run_tool("mutate", "--count", 3, SAMPLE, "-o", "-", status=2).err)
        self.assertIn("cannot make the folder", self.run_tool("mutate", "--count", 3, SAMPLE, "-o", self.file("taken", b""), status=2).err)

    def test_a_procrep_keeps_its_block_sizes_and_breaks_each_kind_of_rule(self):
        for dialect in ["5b", "5c", "6"]:
            self.run_tool("mutate", "--count", 150, CORPUS / f"valid/dialect-{dialect}.procrep", "-o", dialect)
        reports = [line for line in self.lines("validate", "--json", "5b", "5c", "6", status=1) if "findings" in line]
        codes = [finding["code"] for report in reports for finding in report["findings"]]
        self.assertTrue(150 < sum(report["valid"] for report in reports) < 300)
        self.assertLessEqual({"bad-kind", "bad-string-ref", "bad-variable", "count-too-large", "duplicate-name", "truncated"}, set(codes))
        self.assertLess(codes.count("bad-block-size"), 45)


class Pairs(Case):
    def setUp(self):
        super().setUp()
        self.run_tool("generate", "--pair", "--nodes", 30, "-o", "x.data")

    def test_the_files_stay_of_one_build(self):
        self.run_tool("mutate", "--pair", "--count", 60, "x.data", "-o", "seeds")
        lines = self.lines("validate", "--pair", "--json", "seeds", status=1)
        self.assertNotIn("another-build", {finding["code"] for line in lines for finding in line.get("findings", [])})
        self.assertGreater(sum("resolved" in line for line in lines), 30)
        self.run_tool("mutate", "--pair", "--seed", 60, "x.data", "-o", "y.data")
        for ending in ["data", "procrep"]:
            self.assertEqual((self.dir / f"y.{ending}").read_bytes(), (self.dir / f"seeds/mutant-60.{ending}").read_bytes())

    def test_what_is_no_pair_is_refused(self):
        self.file("y.data", SAMPLE.read_bytes())
        self.assertIn("y.procrep", self.run_tool("mutate", "--pair", "y.data", "-o", "out.data", status=2).err)
        self.file("y.procrep", (self.dir / "x.procrep").read_bytes())
        self.assertIn("error[another-build]", self.run_tool("mutate", "--pair", "y.data", "-o", "out.data", status=1).err)
        self.assertIn("FILE is the profile", self.run_tool("mutate", "--pair", "x.procrep", "-o", "out.data", status=2).err)
        self.assertIn("must end in .data", self.run_tool("mutate", "--pair", "x.data", "-o", "out", status=2).err)
        self.assertEqual(list(self.dir.glob("out*")), [])

    def test_no_input_and_no_lone_procrep_is_replaced(self):
        real = (CORPUS / "pairs/healthy.procrep").read_bytes()
        self.file("lone.procrep", real)
        self.assertIn("would replace a procrep", self.run_tool("mutate", "--pair", "x.data", "-o", "lone.data", status=2).err)
        self.assertEqual(((self.dir / "lone.procrep").read_bytes(), (self.dir / "lone.data").exists()), (real, False))
        self.file("x.data.gz", gzip.compress((self.dir / "x.data").read_bytes()))
        self.assertIn("x.procrep: the output would replace an input", self.run_tool("mutate", "--pair", "x.data.gz", "-o", "x.data", status=2).err)
