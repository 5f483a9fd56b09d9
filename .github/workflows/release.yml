name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # Each kind of package is tried in the real client before any is published.
  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: v2.11.2
          install-only: true
      - run: sudo apt-get update && sudo apt-get install -y tmux
      # Ubuntu lets only root make the namespaces that the tests run in.
      - run: go mod download && sudo env "PATH=$PATH" "GOMODCACHE=$(go env GOMODCACHE)" go test -tags e2e -count=1 -timeout 30m ./e2e -run TestPackages -packages

  release:
    needs: [test, packages]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write # for npm's provenance
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the release notes are the commits since the last tag
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: v2.11.2
          install-only: true
      - run: packaging/build --publish
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          PACKAGES_TOKEN: ${{ secrets.PACKAGES_TOKEN }} # may push to homebrew-tap and scoop-bucket
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
