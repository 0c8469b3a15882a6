#!/bin/bash
# Builds the fuzz targets for OSS-Fuzz and ClusterFuzzLite, from CC, CFLAGS, LIB_FUZZING_ENGINE and
# OUT. The image needs make, python3, libjansson-dev, libxxhash-dev, libarchive-dev and zlib1g-dev.
set -eu
cd "$(dirname "$0")/.."

build=$(mktemp -d "${WORK:-/tmp}/deepdata-XXXXXX")
trap 'rm -rf "$build"' EXIT

# Only libFuzzer has the function that the mutator's hook falls back on.
hook=""
[ "${FUZZING_ENGINE:-libfuzzer}" != libfuzzer ] || hook="$build/fuzz/hook_libfuzzer.o"

# The engines are C++, and the machines that run the targets have no libjansson.
mkdir -p "$OUT"
make -s -j"$(nproc)" B="$build" CC="$CC" CFLAGS="$CFLAGS" FUZZ_LD="${CXX:-$CC} ${CXXFLAGS:-$CFLAGS}" \
    ENGINE_OBJ= ENGINE_LINK="$LIB_FUZZING_ENGINE" MUTATOR_OBJ="$hook" JANSSON=-l:libjansson.a fuzz-export
