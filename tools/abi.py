"""Records the library's ABI, or checks it against the record.

usage: abi.py record|check LIBRARY HEADER_FOLDER BASELINE

abidiff would object to a field that takes the place of reserved space. So whatever lies in the
baseline's reserved space is removed from both descriptions first. The size of each struct and all
its older fields are still compared.
"""

import pathlib
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET

ABIDW = ["abidw", "--drop-private-types", "--exported-interfaces-only", "--no-corpus-path", "--no-comp-dir-path",
         "--no-show-locs", "--no-elf-needed", "--no-parameter-names", "--type-id-style", "hash"]


def describe(library: str, headers: str) -> bytes:
    return subprocess.run([*ABIDW, "--headers-dir", headers, library], check=True, stdout=subprocess.PIPE).stdout


def offset(member: ET.Element) -> int:
    return int(member.attrib["layout-offset-in-bits"])


def reserved_ranges(abi: ET.Element) -> dict[str, range]:
    """Maps a struct's name to the bit offsets of its DD_RESERVED."""
    arrays = {array.get("id"): array.attrib for array in abi.iter("array-type-def")}
    ranges = {}
    for struct in abi.iter("class-decl"):
        members = {member[0].get("name"): member for member in struct.findall("data-member")}
        if "reserved_words" in members:
            last = members["reserved_pointers"]
            end = offset(last) + int(arrays[last[0].get("type-id")]["size-in-bits"])
            ranges[struct.attrib["name"]] = range(offset(members["reserved_words"]), end)
    return ranges


def write_without(ranges: dict[str, range], abi: ET.Element, path: str) -> str:
    for struct in abi.iter("class-decl"):
        for member in struct.findall("data-member"):
            if offset(member) in ranges.get(struct.attrib["name"], ()):
                struct.remove(member)
    ET.ElementTree(abi).write(path)
    return path


def check(old: ET.Element, new: ET.Element) -> int:
    ranges = reserved_ranges(old)
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_without(ranges, abi, f"{folder}/{name}") for name, abi in (("old", old), ("new", new))]
        return subprocess.run(["abidiff", "--no-added-syms", "--no-default-suppression", *paths]).returncode


def main(action: str, library: str, headers: str, baseline: str) -> None:
    present = describe(library, headers)
    if action == "record":
        pathlib.Path(baseline).write_bytes(present)
    elif check(ET.parse(baseline).getroot(), ET.fromstring(present)) != 0:
        sys.exit("This change would break built programs. docs/library.md says how the API may grow.")


if __name__ == "__main__":
    if len(sys.argv) != 5 or sys.argv[1] not in ("record", "check"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
