#!/bin/sh
# Installs the missing Debian packages for: build, test (the default) or all.
set -eu

build="gcc make libc6-dev libjansson-dev zlib1g-dev liblzma-dev libzstd-dev libbz2-dev libxxhash-dev scdoc"
test="$build libcmocka-dev python3 graphviz golang-go valgrind jq xz-utils zstd bzip2"
all="$test clang clang-format clang-tidy shellcheck libclang-rt-14-dev llvm afl++ gcovr hyperfine time"
all="$all gcc-multilib g++ pkg-config git abigail-tools rsync flake8 mypy"

case "${1:-test}" in
build) wanted=$build ;;
test) wanted=$test ;;
all) wanted="$all musl-tools" ;;
*)
    echo "usage: $0 [build|test|all]" >&2
    exit 2
    ;;
esac

missing=""
for package in $wanted; do
    if [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
        missing="$missing $package"
    fi
done
[ -n "$missing" ] || exit 0

sudo=""
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing:$missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
