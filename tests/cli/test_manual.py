"""The man page and the completion offer just what the tool takes."""

import re

from cli.support import SAMPLE, TOOL, TOP, Case

MAN_PAGE = (TOP / "packaging/deepdata.1.scd").read_text()
DESCRIBED_ONCE = {"--help", "--output", "--allow", "--max-input", "--max-repeats"}


class InStep(Case):
    def setUp(self):
        super().setUp()
        self.commands = re.findall(r"(?m)^  ([a-z]+) ", self.run_tool("--help").out)

    def options(self, command):
        """Maps each option to the name of its value, which is empty for a flag."""
        return dict(re.findall(r"(?m)^  (?:-\w,|   ) (--[a-z-]+) (\S*)", self.run_tool(command, "--help").out))

    def completions(self, *words):
        script = (f'. {TOP}/packaging/deepdata.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '_deepdata "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"')
        return self.run_tool("-c", script, "bash", TOOL, *words, tool="bash").out.split()

    def test_the_man_page_has_each_command_with_its_options(self):
        section = re.search(r"(?s)# COMMANDS\n(.*?)\n# ", MAN_PAGE)[1]
        entries = dict(re.findall(r"(?m)^\*([a-z]+)\* (.*)", section))
        self.assertEqual(list(entries), self.commands)
        for command, synopsis in entries.items():
            self.assertEqual(set(re.findall(r"--[a-z-]+", synopsis)), set(self.options(command)) - DESCRIBED_ONCE, command)
        for option in DESCRIBED_ONCE:
            self.assertIn(f"*{option}*", MAN_PAGE)

    def test_completion_offers_each_command_and_option(self):
        self.assertEqual(self.completions(""), [*self.commands, "--help", "--version"])
        for command in self.commands:
            self.assertEqual(self.completions(command, "--"), list(self.options(command)))

    def test_completion_offers_the_choices_that_a_wrong_value_is_told_of(self):
        needed = {"convert": [SAMPLE, "-o", "out"], "generate": ["--pair", "-o", "out.data"], "compare": [SAMPLE, SAMPLE],
                  "show": ["--proc", "main", SAMPLE], "export": ["--format", "folded", SAMPLE]}
        tried = 0
        for command in self.commands:
            for option, value in self.options(command).items():
                if "|" in value or value in ("FORMAT", "METRIC", "MODE", "none"):
                    others = [SAMPLE] if option == "--format" else needed.get(command, [SAMPLE])
                    told = self.run_tool(command, *others, option, "?", status=2).err
                    choices = re.search(r"takes (?:a whole number from )?(.*), not", told)[1]
                    self.assertCountEqual(self.completions(command, option, ""), re.split(", | or | to ", choices), (command, option))
                    tried += 1
        self.assertGreater(tried, 10)
