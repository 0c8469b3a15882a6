#!/bin/bash
# Installs from the tarball and from a clone, and uses what is installed as a stranger would.
set -euo pipefail
top=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

use_library() {
    export PKG_CONFIG_PATH=$1/lib/pkgconfig
    read -ra flags <<<"$(pkg-config --cflags --libs deepdata)"
    # shellcheck disable=SC2016 # the backquotes are Markdown
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$top/docs/library.md" >example.c
    cc -std=c11 -Wall -Wextra -Wpedantic -Werror example.c "${flags[@]}" -o shared
    cc -static example.c "${flags[@]}" -o static
    c++ -x c++ -std=c++20 -Wall -Wpedantic -Werror -Wno-missing-field-initializers example.c "${flags[@]}" -o c++
    readelf -d shared | grep -F "[libdeepdata.so.1]" >/dev/null
    for program in shared static c++; do
        LD_LIBRARY_PATH=$1/lib "./$program" <"$top/corpus/valid/sample.data" | grep -x "list.map/2-0 80015" >/dev/null
    done
    # The library exports just what the headers declare, each with a symbol version.
    diff <(nm -D --defined-only "$1/lib/libdeepdata.so" | awk '$2 != "A" { sub(/_[0-9.]+$/, "", $3); print $3 }' | sort) \
        <(cat "$1"/include/deepdata/*.h | sed -n 's/^DD_API [^(]*[ *]\(dd_[a-z_]*\)(.*/\1@@DEEPDATA/p' | sort)
}

use_tool() {
    "$1/bin/deepdata" validate "$top/corpus/valid/sample.data"
    DEEPDATA=$1/bin/deepdata DEEPDATA_PLAIN=$1/bin/deepdata PYTHONPATH=$top/tests python3 -B -m unittest -q cli.test_mdprof
    "$1/bin/deepdata" conformance --lenient --totals python3 "$1/share/doc/deepdata/docs/reader.py" | tail -n 1
    grep -qF '\fBvalidate\fR' "$1/share/man/man1/deepdata.1"
    cmp "$1/share/bash-completion/completions/deepdata" "$2/packaging/deepdata.bash"
    for folder in docs spec; do
        diff -r "$1/share/doc/deepdata/$folder" "$2/$folder"
    done
}

# tests/cli/test_docs.py checks the anchors, which installing does not change.
follow_links() {
    local page target status=0
    while IFS=: read -r page target; do
        [ -e "$(dirname "$page")/$target" ] || { echo "$page: the link to $target leads nowhere" >&2; status=1; }
    done < <(grep -roP --include='*.md' '\]\(\K[^)#:]+(?=[)#])' "$1/share/doc/deepdata")
    return "$status"
}

check_installed() {
    local source=$1 prefix=$scratch/$2-prefix
    make -s -C "$source" -j"$(nproc)" install PREFIX="$prefix" "${@:3}"
    (cd "$scratch"; use_library "$prefix"; use_tool "$prefix" "$source")
    follow_links "$prefix"
    make -s -C "$source" install PREFIX=/usr DESTDIR="$scratch/staged"
    grep -qx prefix=/usr "$scratch/staged/usr/lib/pkgconfig/deepdata.pc"
    make -s -C "$source" uninstall PREFIX=/usr DESTDIR="$scratch/staged"
    [ -z "$(find "$scratch/staged" ! -type d)" ]
}

make -s dist
tar -xzf build/deepdata-*.tar.gz -C "$scratch"
check_installed "$scratch"/deepdata-*/ tarball CC=clang CFLAGS=-O0 LDFLAGS=-Wl,-z,now
readelf -p .comment -d "$scratch/tarball-prefix/lib/libdeepdata.so" >"$scratch/elf"
grep -q clang "$scratch/elf"
grep -q NOW "$scratch/elf"

git clone -q . "$scratch/clone"
check_installed "$scratch/clone" clone CFLAGS=-O0
echo "Installed from the tarball and from a clone."
