# Fuzzes each change, starting from the corpus that cflite_batch.yml keeps.
name: Fuzz a change
on:
  pull_request:
  push:
    branches: [main]
permissions: read-all
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        sanitizer: [address, undefined, memory]
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ matrix.sanitizer }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ matrix.sanitizer }}
          mode: code-change
          fuzz-seconds: 600
      # ClusterFuzzLite's own upload keeps only one sanitizer's inputs for each target.
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: failing-inputs-${{ matrix.sanitizer }}
          path: out/artifacts
          if-no-files-found: ignore
