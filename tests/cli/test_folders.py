"""`validate` on folders, and its formats for CI, each read back as its own specification says."""

import gzip
import json
import lzma
import os
import pathlib
import re
import unittest
import urllib.parse

import codec
import samples
from cli.support import CORPUS, SAMPLE, TOOL, Case

GOOD = SAMPLE.read_bytes()
BAD = (CORPUS / "invalid/slot-kind-mismatch.data").read_bytes()
DATA, PROCREP = ((CORPUS / f"pairs/healthy.{ending}").read_bytes() for ending in ["data", "procrep"])

# In the order in which they are checked, each with its first code.
NIGHT = {"Deep.data.exe.run1": (GOOD, None), "a/b/empty.data": (b"", "empty-file"), "a/bad.data.gz": (gzip.compress(BAD), "slot-kind-mismatch"),
         "a/headless.data": (GOOD[40:], "damaged-start"), "a/renamed": (GOOD, None), "a/renamed.xz": (lzma.compress(BAD), "slot-kind-mismatch"),
         "b.procrep": (PROCREP, None), "z.data.xz": (lzma.compress(GOOD), None)}
UNRELATED = {"README": b"Mercury deep profiler data of last night\n", "a/empty": b"", "a/log.gz": gzip.compress(b"log"),
             "a/cut.gz": b"\x1f\x8b\x08", "x.data.old": b"old", "metadata": b"{}", "x.database": b""}


def annotations(out):
    """Parses workflow commands as the runner does. The last line may be the tally."""
    def decoded(text, special):
        for character in special + "%":
            text = text.replace(f"%{ord(character):02X}", character)
        return text
    for line in out.splitlines():
        if not re.fullmatch(r"\d+ files?: [a-z0-9, ]+", line):
            _, head, message = line.split("::", 2)
            level, properties = head.split(" ", 1)
            yield {"level": level, "message": decoded(message, "\r\n"),
                   **{key: decoded(value, "\r\n:,") for key, value in (each.split("=", 1) for each in properties.split(","))}}


class FolderCase(Case):
    def fill(self, files, folder="night"):
        for name, data in files.items():
            (self.dir / folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.file(f"{folder}/{name}", data)

    def night(self):
        self.fill({**UNRELATED, **{name: data for name, (data, _) in reversed(NIGHT.items())}})
        os.mkfifo(self.dir / "night/pipe.data")
        for link, target in [("a/up", ".."), ("again", "a"), ("loop", "loop"), ("astray", "nowhere")]:
            (self.dir / "night" / link).symlink_to(target)

    def checked(self, *args, **options):
        return [(line["file"], line["valid"]) for line in self.lines("validate", "--json", *args, **options)]

    def sarif(self, *args, **options):
        log = json.loads(self.run_tool("validate", "--format", "sarif", *args, **options).stdout)
        self.assertEqual((log["version"], len(log["runs"])), ("2.1.0", 1))
        return log["runs"][0]


class Folders(FolderCase):
    FAILING = [(f"night/{name}", code) for name, (_, code) in NIGHT.items() if code]
    TALLY = "8 files: 4 valid, 4 invalid\n"

    def test_each_format_has_the_same_findings_tally_and_status(self):
        self.night()
        text = self.run_tool("validate", "night", status=1).out
        self.assertEqual((re.findall(r"(?m)^(\S+):0x\w+: error\[(.*?)\]", text), text[-len(self.TALLY):]), (self.FAILING, self.TALLY))
        for option in [["--json"], ["--format", "json"]]:
            done = self.run_tool("validate", *option, "night/", status=1)
            self.assertEqual([(line["file"], line["valid"]) for line in map(json.loads, done.out.splitlines())],
                             [(f"night/{name}", not code) for name, (_, code) in NIGHT.items()])
            self.assertEqual(done.err, self.TALLY)
        github = self.run_tool("validate", "--format", "github", "night", status=1).out
        self.assertEqual(([(a["file"], a["title"]) for a in annotations(github)], github[-len(self.TALLY):]), (self.FAILING, self.TALLY))
        run = self.sarif("night", status=1)
        self.assertEqual([(r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], r["ruleId"]) for r in run["results"]], self.FAILING)
        self.assertEqual(run["properties"]["tally"], {"valid": 4, "invalid": 4, "not_checked": 0})
        self.assertEqual(run["invocations"], [{"executionSuccessful": True, "exitCode": 1, "toolExecutionNotifications": []}])

    def test_quiet_prints_only_what_fails(self):
        self.night()
        out = self.run_tool("validate", "-q", "night", status=1).out
        self.assertEqual((re.findall(r"(?m)^\S+: (valid|invalid)", out), out[-len(self.TALLY):]), (["invalid"] * 4, self.TALLY))
        self.fill({"a.data": GOOD, "b.data": (CORPUS / "valid/end-token.data").read_bytes()}, "fine")
        self.assertEqual(self.run_tool("validate", "-q", "fine").out, "")
        self.assertEqual(self.checked("-q", "--strict", "fine", status=1), [("fine/b.data", False)])

    def test_named_files_get_no_tally(self):
        self.assertEqual(self.run_tool("validate", SAMPLE).out, f"{SAMPLE}: valid\n")

    def test_a_folder_without_a_profile_gets_no_answer(self):
        self.fill(UNRELATED, "other")
        self.fill({"a.data": GOOD})
        for form in ["text", "json", "github", "sarif"]:
            done = self.run_tool("validate", "--format", form, "night", "other", status=2)
            self.assertIn("this folder holds no profile", done.out + done.err)

    def test_a_link_with_a_profiles_name_must_lead_somewhere(self):
        self.fill({"a.data": GOOD})
        (self.dir / "night/b.data").symlink_to("gone")
        self.assertTrue(self.run_tool("validate", "night", status=2).out.endswith("2 files: 1 valid, 0 invalid, 1 not checked\n"))

    @unittest.skipIf(os.geteuid() != 0, "it takes root to become another user")
    def test_what_cannot_be_read_is_not_passed_over(self):
        self.fill({"a.data": GOOD, "closed/b.data": BAD, "secret": BAD})
        for name, mode in [(".", 0o755), ("night/closed", 0o700), ("night/secret", 0o600)]:
            (self.dir / name).chmod(mode)
        tool = self.file("tool", pathlib.Path(TOOL).read_bytes())
        tool.chmod(0o755)
        self.assertEqual(self.checked("night", status=2, user=65534, tool=tool),
                         [("night/a.data", True), ("night/closed", False), ("night/secret", False)])

    def test_two_formats_at_once(self):
        self.assertIn("only one", self.run_tool("validate", "--json", "--format", "sarif", SAMPLE, status=2).err)


class Pairs(FolderCase):
    def test_each_procrep_is_checked_once_with_its_profile(self):
        self.fill({"Deep.data.exe.run1": DATA, "Deep.procrep.exe.run1": PROCREP, "Deep.data.exe.run2.gz": gzip.compress(DATA),
                   "Deep.procrep.exe.run2.xz": lzma.compress(PROCREP), "alone.procrep": PROCREP, "x.data": DATA, "x.procrep": PROCREP})
        lines = self.lines("validate", "--pair", "--json", "night")
        self.assertEqual([(line["file"][6:], "flow" in line) for line in lines], [
            ("Deep.data.exe.run1", False), ("Deep.procrep.exe.run1", True), ("Deep.data.exe.run2.gz", False),
            ("Deep.procrep.exe.run2.xz", True), ("x.data", False), ("x.procrep", True), ("alone.procrep", False)])
        self.assertEqual(self.checked("--pair", *sorted(self.dir.glob("night/Deep*"))), [(str(self.dir / line["file"]), True) for line in lines[:4]])

    def test_a_shared_procrep_counts_once_and_a_missing_one_fails(self):
        self.fill({"x.data": DATA, "x.data.gz": gzip.compress(GOOD), "x.procrep": PROCREP, "y.data": DATA})
        self.assertTrue(self.run_tool("validate", "--pair", "night", status=2).out.endswith("4 files: 3 valid, 1 invalid\n"))
        *_, missing = annotations(self.run_tool("validate", "--pair", "--format", "github", "night", status=2).out)
        self.assertIn("night/y.procrep: --pair needs this procrep for night/y.data", missing["message"])

    def test_a_procrep_is_known_however_its_path_is_spelled(self):
        self.fill({"x.data": DATA, "x.procrep": PROCREP, "y.data": DATA, "y.procrep": PROCREP})
        self.assertEqual(len(self.checked("--pair", "night/x.data", "night/y.data", "./night//y.procrep")), 4)

    def test_one_procrep_serves_every_run_and_is_read_once(self):
        self.fill({"a.data": DATA, "b.data": (CORPUS / "pairs/flow-mismatch.data").read_bytes(), "c.data": GOOD, "c.procrep": b"unread", "d.data": BAD})
        lines = self.lines("validate", "--pair", "--procrep", "-", "--json", "night", stdin=PROCREP, status=1)
        self.assertEqual([(line["file"], [finding["code"] for finding in line["findings"]], "flow" in line) for line in lines], [
            ("-", [], False), ("night/a.data", [], True), ("night/b.data", ["flow-mismatch"], True),
            ("night/c.data", ["another-build"], False), ("night/d.data", ["slot-kind-mismatch"], False)])

    def test_one_procrep_that_is_no_good_fails_and_the_runs_are_still_checked(self):
        self.fill({"a.data": DATA})
        for name, status in [(self.file("cut.procrep", PROCREP[:-9]), 1), ("absent.procrep", 2), ("night/a.data", 1)]:
            self.assertEqual(self.checked("--pair", "--procrep", name, "night", status=status), [(str(name), False), ("night/a.data", True)])
        self.assertIn("needs --pair", self.run_tool("validate", "--procrep", "cut.procrep", "night", status=2).err)

    def test_procreps_alone_make_no_pair(self):
        self.fill({"Deep.procrep": PROCREP})
        self.run_tool("validate", "night")
        self.assertIn("holds no profile", self.run_tool("validate", "--pair", "night", status=2).err)

    def test_two_files_named_together(self):
        self.fill({"run": DATA, "bodies": PROCREP, "a.data": DATA, "b.procrep": PROCREP}, ".")
        for data, procrep, stdin in [("run", "bodies", b""), ("a.data", "b.procrep", b""), ("-", "bodies", DATA), ("run", "-", PROCREP)]:
            for operands in [(data, procrep), (procrep, data)]:
                lines = self.lines("validate", "--pair", "--json", *operands, stdin=stdin)
                self.assertEqual([(line["file"], "flow" in line) for line in lines], [(data, False), (procrep, True)])
        self.assertIn("a.procrep", self.run_tool("validate", "--pair", "a.data", "run", status=2).err)


class Text(FolderCase):
    NAME = "a,b:c%0A\n::error::d ##[error]\x1b[31m{0}#?é.data"
    WORDS = "%0A::x ##[group] {0} [click](http://x) \\[y\\](z)"

    def setUp(self):
        super().setUp()
        profile = samples.sample()
        codec.tables(profile)["ps"][7]["label"].update(name=self.WORDS.encode() + b"\n")
        codec.tables(profile)["pd"][7]["slots"][0].update(kind="method")
        self.fill({self.NAME: codec.encode(profile)})
        (self.dir / "night" / ("gone" + self.NAME)).symlink_to("nowhere")
        [self.finding] = self.findings(codec.encode(profile))

    def test_github(self):
        done = self.run_tool("validate", "--format", "github", "night", status=2)
        found, gone = annotations(done.out)
        self.assertEqual((found["level"], found["file"]), ("error", "night/" + self.NAME.replace("\x1b", "\\x1b").replace("##", "\\x23#")))
        self.assertIn(f":{self.finding['offset']:#x}: {self.finding['message']}\nTry: deepdata repair", found["message"])
        self.assertEqual((gone["title"], done.err, "\x1b" in done.out), ("not checked", "", False))

    def test_sarif(self):
        run = self.sarif("night", self.dir / "night" / self.NAME, status=2)
        relative, absolute = run["results"]
        place = relative["locations"][0]["physicalLocation"]
        self.assertRegex(place["artifactLocation"]["uri"], r"\A[A-Za-z0-9%./]+\Z")
        self.assertEqual(urllib.parse.unquote(place["artifactLocation"]["uri"]), "night/" + self.NAME)
        self.assertEqual(absolute["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], (self.dir / "night" / self.NAME).as_uri())
        self.assertEqual(place["region"], {"startLine": 1, "byteOffset": self.finding["offset"], "byteLength": self.finding["size"]})
        self.assertEqual(relative["relatedLocations"][0]["physicalLocation"]["region"]["byteOffset"], self.finding["other_offset"])
        text = relative["message"]["text"]
        self.assertNotRegex(re.sub(r"\\[][\\]|\{\{|\}\}", "", text), r"[][{}]")
        self.assertEqual(re.sub(r"\\([][\\])|([{}])\2", r"\1\2", text), self.finding["message"])
        self.assertFalse(run["invocations"][0]["executionSuccessful"])

    def test_brackets_that_make_no_link_stay_as_they_are(self):
        profile = samples.sample()
        codec.tables(profile)["pd"][11].update(coverage=[1])
        [result] = self.sarif(self.file("x.data", codec.encode(profile)), status=1)["results"]
        self.assertIn("demo.size/2+1-0 [T = int]", result["message"]["text"])

    def test_the_rules_are_the_explanations(self):
        run = self.sarif("night", status=2)
        rules = run["tool"]["driver"]["rules"]
        self.assertEqual(rules[run["results"][0]["ruleIndex"]]["id"], "slot-kind-mismatch")
        for rule, explained in zip(rules, self.lines("explain", "--json"), strict=True):
            self.assertEqual((rule["id"], rule["defaultConfiguration"]["level"]), (explained["code"], explained["severity"]))
            for key in ["meaning", "cause", "mdprof", "remedy"]:
                self.assertIn(explained[key], rule["help"]["text"])

    def test_github_gets_ten_annotations_of_a_level_and_each_files_first_error_first(self):
        profile = samples.wide(12)
        for ps in list(codec.tables(profile)["ps"].values())[1:]:
            ps.update(in_interface=2)
        self.fill({"0.data": (CORPUS / "valid/end-token.data").read_bytes(), "1.data": codec.encode(profile), "::2.data": BAD}, "many")
        lines = self.run_tool("validate", "--format", "github", "many", status=1).out.splitlines()
        found = list(annotations("\n".join(line for line in lines if line.startswith("::"))))
        self.assertEqual([(a["level"], a.get("file")) for a in found], [
            ("error", "many/1.data"), ("error", "many/::2.data"), *[("error", "many/1.data")] * 7, ("error", None),
            ("warning", "many/0.data"), ("notice", "many/1.data")])
        self.assertEqual(found[9]["message"], "2 more errors follow in the log")
        self.assertEqual(sum(line.startswith("error[bad-interface-flag]: many/1.data:0x") for line in lines), 2)

    def test_a_fingerprint_follows_a_finding_that_moves(self):
        def fingerprints(program, names):
            profile = samples.sample()
            profile[0].update(program=program)
            for key in names:
                codec.tables(profile)["csd"][key].update(fails=0)
            results = self.sarif(self.file("x.data", codec.encode(profile)))["results"]
            return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]
        before = fingerprints(b"a", [2, 3, 4, 5, 6])
        self.assertEqual((len(set(before)), fingerprints(b"a longer name", [2, 3, 4, 5, 6])), (5, before))
        self.assertEqual(fingerprints(b"a", [3, 4, 5, 6]), before[1:])

    def test_levels_and_repeats(self):
        profile = samples.wide(3)
        for csd in codec.tables(profile)["csd"].values():
            csd.update(fails=0)
        args = ["--max-repeats", 2, self.file("zeros.data", codec.encode(profile))]
        for allowed, levels in [([], ["warning"] * 2), (["--allow", "zero-counter"], ["note"] * 2)]:
            found = list(annotations(self.run_tool("validate", "--format", "github", *allowed, *args).out))
            self.assertEqual([a["level"] for a in found], [level.replace("note", "notice") for level in [*levels, "note"]])
            self.assertIn("7 more", found[-1]["message"])
            run = self.sarif(*allowed, *args)
            self.assertEqual([result["level"] for result in run["results"]], levels)
            self.assertIn("7 more zero-counter", run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"])
