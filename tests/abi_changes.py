"""tools/abi.py accepts each way of growing that docs/library.md allows, and refuses the others."""

import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest

TOP = pathlib.Path(__file__).resolve().parent.parent
STUB = """#include "deepdata.h"
dd_status first(dd_findings *findings, dd_repair_report *report, const dd_options *options) { return DD_OK; }
void second(void) {}
"""
RESERVED = r"DD_RESERVED\((\d+), (\d+)\);"


class Changes(unittest.TestCase):
    def run_on_stub(self, action, folder):
        subprocess.run(["gcc", "-g", "-shared", "-fPIC", "-Iinclude", "stub.c", "-o", "stub.so"], cwd=folder, check=True)
        return subprocess.run([sys.executable, TOP / "tools/abi.py", action, "stub.so", "include", "baseline"],
                              cwd=folder, capture_output=True, text=True)

    def check(self, name, old, new, compatible):
        with self.subTest(new), tempfile.TemporaryDirectory() as temporary:
            folder = pathlib.Path(temporary)
            shutil.copytree(TOP / "include", folder / "include")
            (folder / "stub.c").write_text(STUB)
            self.assertEqual(self.run_on_stub("record", folder).returncode, 0)
            path = next(folder.rglob(name))
            changed, count = re.subn(old, new, path.read_text(), count=1)
            self.assertEqual(count, 1)
            path.write_text(changed)
            result = self.run_on_stub("check", folder)
            self.assertEqual((result.returncode, "would break" in result.stderr),
                             (0, False) if compatible else (1, True), result.stdout + result.stderr)

    def test_growth_passes(self):
        self.check("findings.h", "DD_CODE_COUNT =", "DD_NEW_CODE, DD_CODE_COUNT =", True)
        self.check("base.h", "} dd_status", "DD_NEW_STATUS } dd_status", True)
        self.check("base.h", RESERVED, r"uint64_t limit; DD_RESERVED(\1 - 1, \2 - 1); const char *name;", True)
        self.check("repair.h", RESERVED, r"uint32_t a, b; DD_RESERVED(\1 - 1, \2);", True)
        self.check("stub.c", "void second", "void third(void) {} void second", True)

    def test_a_break_fails(self):
        self.check("findings.h", "DD_CRLF,", "DD_NEW_CODE, DD_CRLF,", False)
        self.check("findings.h", "DD_CODE_COUNT = 256", "DD_CODE_COUNT = 257", False)
        self.check("base.h", RESERVED, r"uint64_t limit; DD_RESERVED(\1, \2);", False)
        self.check("repair.h", RESERVED, r"DD_RESERVED(\1 - 1, \2);", False)
        self.check("repair.h", r"(?s)(uint64_t pds;)(.*?)(uint64_t csds;)", r"\3\2\1", False)
        self.check("repair.h", r"(?s)uint64_t pds;(.*?)" + RESERVED, r"uint64_t a, pds;\1DD_RESERVED(\2 - 1, \3);", False)
        self.check("stub.c", r"second\(void\)", "second(int added)", False)
        self.check("stub.c", "void second", "static void second", False)


if __name__ == "__main__":
    unittest.main()
