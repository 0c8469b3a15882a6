"""Runs the examples in the README and in docs/. In their output, ... stands for anything."""

import os
import pathlib
import re
import subprocess
import tempfile

from cli.support import CORPUS, TOOL, TOP, Case, real

PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]
GUIDE = TOP / "docs/guide.md"


def examples(text):
    """Lists each command, with any here-document, and the output that is shown for it."""
    return [example for block in re.findall(r"(?s)```console\n(.*?)```", text)
            for example in re.findall(r"(?m)^\$ (.*<<'EOF'\n(?:.*\n)*?EOF|.*)\n((?:(?!\$ ).*\n)*)", block)]


def anchors(page):
    """Names the headings as GitHub does."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", prose)]


class Docs(Case):
    def shell(self, command, folder):
        path = f"{pathlib.Path(TOOL).parent}:{os.environ['PATH']}"
        return subprocess.run(["bash", "-c", command], cwd=folder, env={**os.environ, "PATH": path},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def check_examples(self, text, folder):
        for command, shown in examples(text):
            with self.subTest(command):
                self.assertRegex(self.shell(command, folder).stdout,
                                 r"(?s)\A" + ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown))) + r"\Z")
        return len(examples(text))

    def new_folder(self):
        return pathlib.Path(tempfile.mkdtemp(dir=self.dir))

    def test_examples_print_what_they_show(self):
        count = 0
        for page in PAGES:
            if page != GUIDE:
                folder = self.new_folder()
                (folder / "corpus").symlink_to(CORPUS)
                (folder / "docs").symlink_to(TOP / "docs")
                count += self.check_examples(page.read_text(), folder)
        self.assertGreater(count, 20)

    def test_each_job_of_the_guide_works_in_an_empty_folder(self):
        jobs = GUIDE.read_text().split("\n## ")[2:]
        self.assertEqual(len(jobs), 7)
        for job in jobs:
            self.assertGreater(self.check_examples(job, self.new_folder()), 2)

    def test_the_ci_job_fails_on_damage_and_on_a_slowdown(self):
        [workflow] = re.findall(r"(?s)```yaml\n(.*?)```", GUIDE.read_text())
        steps = re.findall(r"(?m)^ +run: (deepdata .*)", workflow)
        usual, slow = (self.generated(1, nodes, "--procs", 40) for nodes in (300, 600))
        self.file("baseline.data", usual)
        (self.dir / "profiles").mkdir()
        for benchmark, other, statuses, shown in [(usual, usual, [0, 0], "2 files: 2 valid"),
                                                  (usual, usual[:-9], [1, 0], "::error file=profiles/other.data,title=truncated::"),
                                                  (slow, usual, [0, 1], "FAIL")]:
            with self.subTest(shown):
                self.file("profiles/benchmark.data", benchmark)
                self.file("profiles/other.data", other)
                done = [self.shell(step, self.dir) for step in steps]
                self.assertEqual([step.returncode for step in done], statuses)
                self.assertIn(shown, "".join(step.stdout for step in done))

    def test_the_steps_that_need_mercury_find_the_files_that_a_run_writes(self):
        """A script stands in for mmc, and the program that it makes leaves a real pair under today's names."""
        pair = real("healthy/mutual")
        self.file("mmc", f"""#!/bin/sh
[ "$1 $2" = "--make --deep-profiling" ] || exit 1
for ending in data procrep; do echo "cp {pair}.$ending $3_on_2026-08-22_at_14-52-26.$ending"; done > "$3"
chmod +x "$3"
""".encode()).chmod(0o755)
        [steps] = re.findall(r"(?s)```sh\n(mmc .*?)```", GUIDE.read_text())
        [job] = re.findall(r"run: \|\n((?: {10}.*\n)+)", GUIDE.read_text())
        done = self.shell(f"set -e; PATH=.:$PATH\n{steps}{job}deepdata validate profiles/benchmark.data", self.dir)
        self.assertEqual((done.returncode, done.stdout.count(": valid")), (0, 3), done.stdout)

    def test_links_lead_somewhere(self):
        for page in PAGES + sorted(TOP.glob("spec/*.md")):
            for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), (page.name, name))
                if anchor:
                    self.assertIn(anchor, anchors(target), (page.name, name))

    def test_every_command_has_help_and_is_documented(self):
        manual = "".join(page.read_text() for page in PAGES)
        for command in re.findall(r"(?m)^  ([a-z]+) ", self.run_tool("--help").out):
            text = self.run_tool(command, "--help").out
            self.assertRegex(text, f"Example:\n  .*deepdata {command}")
            for word in [f"deepdata {command}", *re.findall(r"--[a-z-]+", text)]:
                self.assertIn(word, manual)

    def test_a_mistyped_command_gets_a_suggestion(self):
        for typed, meant in [("valdiate", "validate"), ("canonicalise", "canonicalize"), ("stat", "stats"), ("canon", "canonicalize")]:
            self.assertIn(f"did you mean '{meant}'", self.run_tool(typed, status=2).err)
        self.assertNotIn("did you mean", self.run_tool("frobnicate", status=2).err)
        self.assertIn("deepdata validate", self.run_tool(CORPUS / "valid/tiny.data", status=2).err)
