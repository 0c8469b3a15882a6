# Drops the inputs that reach nothing new from the corpus that cflite_batch.yml keeps.
name: Prune the fuzz corpus
on:
  schedule:
    - cron: '17 13 * * *'
  workflow_dispatch:
permissions: read-all
concurrency: fuzz-corpus
jobs:
  prune:
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: address
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: address
          mode: prune
          fuzz-seconds: 600
