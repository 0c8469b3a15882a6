#!/bin/bash
# Builds the fuzz targets for ClusterFuzzLite and OSS-Fuzz. They copy this script to $SRC/build.sh,
# and run it in the project's top folder. FUZZ_TARGET, if it is set, narrows the targets.
set -eu

build=$(mktemp -d "${WORK:-/tmp}/deepdata-XXXXXX")
trap 'rm -rf "$build"' EXIT

# Only libFuzzer has the function that the mutator's hook falls back on.
hook=""
[ "${FUZZING_ENGINE:-libfuzzer}" != libfuzzer ] || hook="$build/fuzz/engines/hook_libfuzzer.o"

# MemorySanitizer takes whatever Jansson or a codec writes for uninitialised.
left_out=""
[ "${SANITIZER:-}" != memory ] || left_out="assemble unpack"

# The engines are C++, and the machines that run the targets need not have Jansson or the codecs.
mkdir -p "$OUT"
make -s -j"$(nproc)" B="$build" CC="$CC" CFLAGS="$CFLAGS" FUZZ_LD="$CXX $CXXFLAGS" \
    ENGINE_OBJ= ENGINE_LINK="$LIB_FUZZING_ENGINE" MUTATOR_OBJ="$hook" LEFT_OUT="$left_out" \
    JANSSON=-l:libjansson.a UNPACK_LIBS="-l:libz.a -l:liblzma.a -l:libzstd.a -l:libbz2.a" \
    fuzz-export
