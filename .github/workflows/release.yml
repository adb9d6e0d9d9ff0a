name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # DuckDB and SQLite need cgo, so each platform builds on its own kind of machine.
  # The oldest Ubuntu on offer gives the binary that the most systems can run.
  build:
    strategy:
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make test CI= # not every runner has a browser
      - run: make dist VERSION="$GITHUB_REF_NAME"
      - name: Run the archive
        run: |
          tar -C "$RUNNER_TEMP" -xzf dist/*.tar.gz
          "$RUNNER_TEMP"/bro-audit_*/bro-audit report --demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
