# Grows the corpus. It is kept between runs as an artifact, so it needs no secret or other repository.
# ClusterFuzzLite names an artifact after its target alone, and a run may use a name only once. So each
# sanitizer has a run of its own, which starts from the corpus that the one before it left.
name: Fuzz nightly
on:
  schedule:
    - cron: '17 0 * * *'
    - cron: '17 2 * * *'
    - cron: '17 4 * * *'
  workflow_dispatch:
    inputs:
      sanitizer:
        description: The sanitizer to fuzz under
        type: choice
        options: [address, undefined, memory]
        default: address
permissions: read-all
concurrency: fuzz-corpus
env:
  CHOSEN_SANITIZER: >-
    ${{ inputs.sanitizer
    || github.event.schedule == '17 2 * * *' && 'undefined'
    || github.event.schedule == '17 4 * * *' && 'memory'
    || 'address' }}
jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ env.CHOSEN_SANITIZER }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ env.CHOSEN_SANITIZER }}
          mode: batch
          fuzz-seconds: 3600
