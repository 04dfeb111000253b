name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      new-baseline:
        description: Skip the comparison, so that this run becomes the baseline
        type: boolean
        default: false

permissions:
  actions: read # to download the last good night's report
  contents: read

defaults:
  run:
    shell: bash

jobs:
  soak:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/arena

      - name: Soak
        run: |
          mkdir out
          arena soak --minutes 10 --json out/soak.json --html out/soak.html \
            --junit out/soak.xml --hlog out/soak.hlog --markdown out/soak.md

      - name: Compare with the last good night
        if: ${{ !cancelled() && !inputs.new-baseline && hashFiles('out/soak.json') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          last=$(gh run list --workflow nightly.yml --branch "$GITHUB_REF_NAME" --status success \
            --limit 1 --json databaseId --jq '.[0].databaseId // empty')
          if [ -z "$last" ]; then
            echo "There is no earlier good night to compare with." > out/compare.md
            exit
          fi
          gh run download "$last" --name soak --dir last
          arena compare last/soak.json out/soak.json --html out/compare.html --markdown out/compare.md

      - name: Write the job summary
        if: ${{ always() && hashFiles('out/soak.md') != '' }}
        run: |
          shopt -s nullglob
          cat out/soak.md out/compare*.md >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the reports
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: soak
          path: out
          overwrite: true
