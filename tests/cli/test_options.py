import re

from cli.support import SAMPLE, Case

ADD_UP = {("repair", "donor"), ("repair", "copy"), ("compare", "by"), ("conformance", "refusal"), ("diff", "ignore")}


class Repeats(Case):
    def test_no_option_replaces_its_earlier_value(self):
        commands = re.findall(r"^  ([a-z]+)  ", self.run_tool("--help").out, re.M)
        self.assertGreaterEqual(len(commands), 18)
        for command in commands:
            for option in re.findall(r"^  (?:-., |    )--([a-z-]+) [^ ]", self.run_tool(command, "--help").out, re.M):
                if option != "allow" and (command, option) not in ADD_UP:
                    done = self.run_tool(command, f"--{option}", "1", f"--{option}=2", SAMPLE, status=2)
                    self.assertIn(f"--{option} is given twice", done.err)
        self.assertIn("--output is given twice", self.run_tool("repair", SAMPLE, "-o", "a", "--output", "b", status=2).err)

    def test_flags_and_allow_may_be_repeated(self):
        self.run_tool("validate", "-q", "-q", "--allow", "call-seqs-sum", "--allow", "call-seqs-sum", SAMPLE)

    def test_an_option_that_another_would_void_is_refused(self):
        for args, word in [(["export", "--format", "callgrind", "--depth", 3], "no stacks"),
                           (["top", "--total", "--by", "calls"], "ranks by a cost")]:
            self.assertIn(word, self.run_tool(*args, SAMPLE, status=2).err)
