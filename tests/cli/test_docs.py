"""Runs the examples in the README and in docs/. In their output, ... stands for anything."""

import os
import pathlib
import re
import subprocess

from cli.support import CORPUS, TOOL, TOP, Case

PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]


class Docs(Case):
    def shell(self, command):
        path = f"{pathlib.Path(TOOL).parent}:{os.environ['PATH']}"
        return subprocess.run(["bash", "-c", command], cwd=self.dir, env={**os.environ, "PATH": path},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout

    def test_examples_print_what_they_show(self):
        (self.dir / "corpus").symlink_to(CORPUS)
        blocks = [block for page in PAGES for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text())]
        examples = [example for block in blocks for example in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)]
        self.assertGreater(len(examples), 20)
        for command, shown in examples:
            with self.subTest(command):
                self.assertRegex(self.shell(command), r"(?s)\A" + ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown))) + r"\Z")

    def test_links_lead_somewhere(self):
        for page in PAGES + sorted(TOP.glob("spec/*.md")):
            for target in re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), (page.name, target))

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
