#!/bin/sh
# Prints the C source that defines suite_files (src/cli/suite.h), from the files of corpus/ that are named.
set -eu
cd "$(dirname "$0")/../corpus"
echo '#include "suite.h"'
echo 'const suite_file suite_files[] = {'
for name; do
    printf '{{"%s", {(const uint8_t[]){' "$name"
    od -An -v -tu1 "$name" | sed 's/[0-9][0-9]*/&,/g'
    printf '0}, %d}}, "%s"},\n' "$(wc -c <"$name")" "$(awk -v name="$name" '$1 == name { print $2 }' expected.tsv)"
done
echo '{{NULL, {NULL, 0}}, NULL}};'
