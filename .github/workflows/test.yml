# The checks of .ci/run. In place of Wine, the tests run on Windows itself.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - run: go build -o "${{ runner.temp }}/programs/" ./cmd/...
      - run: go test ./...
        env:
          GLIDEPATH_PROGRAMS: ${{ runner.temp }}/programs
      - run: go test -race -short ./...
        if: runner.os == 'Linux'

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: golangci/golangci-lint-action@v9
        with:
          version: v2.12.2
      - run: for system in darwin windows; do GOOS=$system go vet ./...; done
      - run: node --test plugin/test/*.test.mjs
      - run: npx --yes --package typescript@5.9.3 tsc --project plugin --checkJs --noEmit
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: v2.11.2
          args: check
      - run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

  real-client:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - run: sudo apt-get update && sudo apt-get install -y tmux prometheus syncthing
      # Ubuntu lets only root make the namespaces that the tests run in.
      - run: go mod download && sudo env "PATH=$PATH" "GOMODCACHE=$(go env GOMODCACHE)" go test -tags e2e -count=1 -timeout 40m ./e2e
