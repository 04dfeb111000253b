name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5 # with it, the tests run a real client through --exec
        with:
          node-version: 22
      - run: go vet ./...
      - run: go install ./cmd/arena
      - name: Run bots, a script and a match
        run: | # a shared runner's timing proves nothing, so times are not checked
          bots() {
            arena bots --serve --count 5 --duration 5s --require 'arrival off' --require 'input_ack off' --require 'tick off' "$@"
          }
          bots
          bots --script examples/chaser.js --require 'custom.coins>=1'
          arena smoke --players 2 --seconds 5
      - name: Test
        run: CI='' go test ./... # tests whose peer is missing skip here, and run on Linux
