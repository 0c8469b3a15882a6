"""The guide's commands for mdprof_test, on a stand-in that takes its files and fails as mdprof does."""

import os
import pathlib
import re
import subprocess

from cli.support import PLAIN_TOOL, TOOL, TOP, Case
from cli.test_docs import GUIDE, examples

STAND_IN = f"""#!/bin/sh
throw() {{ printf 'Uncaught Mercury exception:\\nSoftware Error: %s\\n' "$1" >&2; exit 1; }}
for file; do :; done
case $file in *.data) ;; *) throw "no .data at the end of the name";; esac
[ -f "${{file%.data}}.procrep" ] || {{ echo "no procrep" >&2; exit 1; }}
case $("{PLAIN_TOOL}" validate --pair "$file" | grep -v another-build | grep -o "[a-z]*:0x[^ ]* [^ ]*") in
    procrep:*"error[bad-kind]"*) throw "bad kind";;
    data:*"warning[initialise-label]"*) throw "unknown special predicate";;
    data:*"error["*) echo "error reading $file" >&2; exit 1;;
    *"warning[flow-mismatch]"*) page="AN EXCEPTION";;
esac
if [ "$1 $SERVER_NAME" = "--test localhost" ]; then mkdir -p pages && echo "$page" > pages/coverage; fi
"""


class Guide(Case):
    def shell(self, script):
        path = f"{self.dir}:{pathlib.Path(TOOL).parent}:{os.environ['PATH']}"
        return subprocess.run(["bash", "-c", script], cwd=self.dir, env={**os.environ, "PATH": path},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout

    def test_the_commands_find_and_shrink_what_makes_it_throw(self):
        self.file("mdprof_test", STAND_IN.encode()).chmod(0o755)
        job = re.search(r"(?s)\n## Test your own reader\n(.*?)\n## ", GUIDE.read_text())[1]
        self.shell("\n".join(command for command, _ in examples(job) if command.startswith(("cat > crashes", "chmod"))))
        suite, fuzzing, pages = re.findall(r"(?s)```sh\n(.*?)```", job)

        failures = re.findall(r"(?m)^FAIL (\w+) .* (\S+)$", self.shell(suite))
        self.assertEqual(failures, [("crashes", "valid/initialise-label.data"),
                                    *(("crashes", f"invalid/{path.name}") for path in sorted(TOP.glob("corpus/invalid/bad-kind.*.procrep")))])

        self.assertRegex(self.shell(fuzzing), r"seeds/mutant-\d+.data crashes")
        self.assertIn("Software Error: bad kind", self.shell("mdprof_test --verify-profile crash.data"))
        self.assertLess(sum(path.stat().st_size for path in self.dir.glob("crash.*")), 600)

        self.assertEqual(self.shell(pages), "")
        self.assertEqual(self.shell(pages.replace("small.data", str(TOP / "corpus/pairs/flow-mismatch.data"))), "pages/coverage\n")
