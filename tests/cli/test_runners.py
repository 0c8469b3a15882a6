"""No text from a file, and no file name, becomes a command to a CI runner or breaks a picture."""
import json
import re
import subprocess
import xml.dom.minidom

from cli.support import CORPUS, Case

COMMAND = re.compile(r"^\s*::[\w-].*::|##\[|##vso\[", re.M)
TEXTS = ["::error::x", " \u3000::error a", "::y", "##[error]x", "###vso[task.complete]", "##", "#", "[error]",
         "x" * 90 + "##[a]b", "\n::error::x", "a\ufffe\uffff"]
REPORTS = [["top"], ["top", "--modules"], ["top", "--json"], ["stats"], ["stats", "--json"], ["dump"], ["dump", "--json"],
           ["graph"], ["graph", "--format", "tree"], ["export", "--format", "folded"], ["export", "--format", "callgrind"],
           ["validate"], ["validate", "--json"], ["validate", "--format", "sarif"], ["repair", "--dry-run"],
           ["compare", CORPUS / "cases/good.data"], ["diff", CORPUS / "cases/good.data"], ["show", "--proc", "nothing"]]


class Runners(Case):
    def check(self, *args):
        done = self.run_tool(*args, status=(0, 1, 2, 3))
        self.assertIsNone(COMMAND.search(done.out + "\n" + done.err), args)
        return done

    def renamed(self, first, second):
        """A valid profile in which modules and files start with `first`, and names with `second`."""
        records = self.lines("dump", "--json", CORPUS / "cases/good.data")

        def rename(node):
            if isinstance(node, dict) and re.match("Mercury runtime|builtin_|__", node.get("name", "")):
                return  # The rules know these by name.
            for key, value in node.items() if isinstance(node, dict) else enumerate(node):
                if isinstance(value, (dict, list)):
                    rename(value)
                elif key in ("module", "def_module", "file", "program"):
                    node[key] = first
                elif key == "name":
                    node[key] = second + value

        rename(records)
        return self.output("assemble", "-", stdin="".join(json.dumps(record) + "\n" for record in records).encode())

    def test_no_report_has_a_command(self):
        files = [(CORPUS / "cases/log-command.data").read_bytes()]
        files += [self.renamed(a, b) for a, b in zip(TEXTS, TEXTS[1:] + TEXTS[:1])]
        for data in files:
            path = self.file("x.data", data)
            for args in REPORTS:
                self.check(*args, path)
            for row in self.lines("top", "--json", "--limit", 3, path):
                self.assertEqual(self.check("show", "--proc", row["name"], path).returncode, 0)
                self.check("show", "--json", "--proc", row["name"], path)
            self.assertEqual(self.output("assemble", "-", stdin=self.run_tool("dump", "--json", path).stdout), data)

    def test_no_file_name_is_a_command(self):
        data = (CORPUS / "cases/log-command.data").read_bytes()
        for name in TEXTS:
            self.check("top", name)
            for contents in [data, data[:-30]]:
                self.file(name, contents)
                for args in REPORTS:
                    self.check(*args, name)

    def test_no_procrep_has_a_command(self):
        self.run_tool("generate", "--pair", "--nodes", 50, "-o", "x.data")
        plain = (self.dir / "x.procrep").read_bytes()
        for text in [b"::a::", b"##[a]", b"##vso["]:
            self.file("x.procrep", re.sub(rb"(?<!^)[a-z_]{%d}(?=[a-z_0-9]*\0)" % len(text), text, plain))
            self.assertIn(f"\\x{text[0]:x}", self.check("dump", "x.procrep").out)
            self.check("validate", "--pair", "x.data")

    def test_graphviz_makes_well_formed_svg(self):
        dot = self.run_tool("graph", "-", stdin=self.renamed("a\ufffe", "b\uffff")).stdout
        svg = subprocess.run(["dot", "-Tsvg"], input=dot, stdout=subprocess.PIPE, check=True).stdout
        self.assertIn("a\\xef\\xbf\\xbe.b\\xef\\xbf\\xbf", xml.dom.minidom.parseString(svg).toxml())
